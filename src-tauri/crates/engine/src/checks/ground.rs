//! When the base is tried: before a run's first turn, and when a host may be missing.
//!
//! That shows a broken environment before anything is paid for, fills the checks' caches, and teaches the sandbox
//! which hosts the project needs.

use std::cell::Cell;
use std::sync::Arc;

use tripdeck_sandbox::GrantKey;

use super::bench::Benches;
use super::clean::Learned;
use super::lazy_log::LazyLog;
use super::trial::{BaseTrial, Onlooker, Tried, hook_settings};
use crate::exec::{Cause, Executor, Flow, Halt, WATCHES, missing_tool};
use crate::run::backlog::BacklogFiles;
use crate::run::records::{Checked, Refused};
use crate::run::{Lane, Needs, Run, Store};
use crate::sys::threads::lock;
use crate::sys::{Lock, Result, files};
use crate::worktree::setup;

/// So many trials are remembered.
const MOST_TRIED: usize = 200;

/// Tries each base once, and stops the run if its environment is broken.
///
/// A run that has begun is not stopped, since its own change may be what fixes the base.
pub fn before_work(benches: &Benches) -> Flow {
    let ground = Ground::of(benches)?;
    let log = new_log(benches);
    let has_begun = ground.executor.run.store.attempts().all().iter().any(|attempt| attempt.agent.is_some());
    if has_begun {
        return log.end(ground.learn(&log, &ground.commands).map(drop));
    }
    // That code has just passed the checks, and may teach the sandbox nothing.
    if ground.is_unseen {
        return Ok(());
    }
    log.end(ground.once(&log, &ground.on_bases, &Questions::default()))
}

/// Tries the base whether or not that has been done, for an onlooker who has no run.
pub(super) fn try_again(benches: &Benches, onlooker: &dyn Onlooker) -> Flow {
    let ground = Ground::of(benches)?;
    let log = new_log(benches);
    log.get()?;
    let _lock = ground.lock()?;
    log.end(ground.try_out(&log, onlooker))
}

/// Whether work has halted for a host that a newer base may need.
pub fn may_help<T>(executor: &Executor, outcome: &Flow<T>) -> Result<bool> {
    if !outcome.as_ref().is_err_and(|halt| halt.cause == Cause::Waiting(Needs::Access)) {
        return Ok(false);
    }
    Ok(executor.run.store.get_or_default::<Refused>()?.asked.iter().any(|grant| grant.key == GrantKey::Hosts))
}

/// Tries this very base. Says whether any host is new.
pub fn after_refusal(benches: &Benches) -> Flow<bool> {
    let ground = Ground::of(benches)?;
    let log = new_log(benches);
    log.end(ground.learn(&log, &ground.on_bases))
}

/// Does work that has a log, and again if it lacked a host of the base's.
pub(super) fn around<T>(benches: &Benches, log: &LazyLog, work: impl Fn() -> Flow<T>) -> Flow<T> {
    let outcome = work();
    if !may_help(&benches.worktrees.first().executor, &outcome)? {
        return outcome;
    }
    let ground = Ground::of(benches)?;
    if ground.learn(log, &ground.on_bases)? { work() } else { outcome }
}

fn new_log<'a>(benches: &Benches<'a>) -> LazyLog<'a> {
    LazyLog::named(&benches.worktrees.first().executor, "base", "Try the set-up and the checks on the base")
}

struct Ground<'a> {
    benches: &'a Benches<'a>,
    executor: &'a Arc<Executor>,
    /// Whether the base has no code that only an agent has seen.
    is_trusted: bool,
    /// Whether the backlog has put such code there.
    is_unseen: bool,
    learns: bool,
    has_commands: bool,
    /// The digests of the commands, and of those on these bases.
    commands: String,
    on_bases: String,
}

impl<'a> Ground<'a> {
    fn of(benches: &'a Benches<'a>) -> Result<Self> {
        let executor = &benches.worktrees.first().executor;
        let table = &executor.run.config.sandbox;
        let is_unseen = has_unseen_code(&benches.worktrees.first().lane)?;
        let is_trusted = !is_unseen && !is_on_another_run(&executor.run);
        let learns = is_trusted && table.is_enabled() && !table.is_open();

        let mut commands = Vec::new();
        let mut bases = Vec::new();
        let mut has_commands = false;
        for worktree in benches.worktrees.all() {
            let config = &worktree.lane.config;
            let base = worktree.lane.diff_base()?;
            let hooks = hook_settings(worktree, &base);
            has_commands |= config.worktree.setup.is_some()
                || config.checks.values().any(|check| check.try_on_base != Some(false))
                || !hooks.is_empty();
            commands.push((&config.worktree.setup, &config.checks, hooks));
            bases.push(base.to_string());
        }
        let texts = [serde_json::json!([commands, learns]), serde_json::json!([commands, learns, bases])];
        let [commands, on_bases] =
            texts.map(|text| tripdeck_plugin_host::digest(text.to_string().as_bytes()));
        Ok(Self { benches, executor, is_trusted, is_unseen, learns, has_commands, commands, on_bases })
    }

    fn is_tried(&self, digest: &String) -> Result<bool> {
        Ok(self.executor.launcher.sandboxes().kept.access()?.tried.contains(digest))
    }

    /// Of twenty runs, one tries the base and the others wait for that.
    fn lock(&self) -> Flow<Lock> {
        let folder = &self.executor.launcher.sandboxes().kept.folder;
        files::make_private_dir(folder)?;
        self.executor.signals.wait_for(|| Lock::try_take(&folder.join("base.lock")))
    }

    /// Says whether any host is new.
    fn learn(&self, log: &LazyLog, digest: &String) -> Flow<bool> {
        struct Nobody;
        impl Onlooker for Nobody {}

        if !self.learns {
            return Ok(false);
        }
        let store = &self.executor.run.store;
        let kept = &self.executor.launcher.sandboxes().kept;
        let before = kept.access()?.learned;
        let question = store.get_or_default::<Refused>()?;
        self.once(log, digest, &Nobody)?;
        // What the base was refused is not what the user is asked about.
        store.update(|refused: &mut Refused| *refused = Refused { all: refused.all.clone(), ..question })?;
        Ok(kept.access()?.learned != before)
    }

    /// Unless `digest` has been tried.
    fn once(&self, log: &LazyLog, digest: &String, onlooker: &dyn Onlooker) -> Flow {
        if !self.has_commands || self.is_tried(digest)? {
            return Ok(());
        }
        // Each run has its place before it waits for the lock.
        log.get()?;
        let _lock = self.lock()?;
        if self.is_tried(digest)? { Ok(()) } else { self.try_out(log, onlooker) }
    }

    /// It is remembered if every set-up passes, and the onlooker is content.
    fn try_out(&self, log: &LazyLog, onlooker: &dyn Onlooker) -> Flow {
        let learned = Learned::default();
        let is_first = !self.is_tried(&self.commands)?;
        let trial = BaseTrial {
            benches: self.benches,
            log,
            learned: self.learns.then_some(&learned),
            is_first,
            onlooker,
        };
        let outcome = trial.run();

        let hosts = std::mem::take(&mut *lock(&learned));
        if !hosts.is_empty() {
            log.get()?.note(&format!("The base reaches {}.", Vec::from_iter(hosts.clone()).join(", ")));
        }
        if self.is_trusted && outcome == Ok(true) {
            self.benches.home.keep()?;
        }
        self.executor.launcher.sandboxes().kept.update(|access| {
            access.learned.extend(hosts);
            if outcome == Ok(true) && onlooker.is_content() {
                let digests = [self.commands.clone(), self.on_bases.clone()];
                access.tried.retain(|digest| !digests.contains(digest));
                access.tried.extend(digests);
                access.tried.drain(..access.tried.len().saturating_sub(MOST_TRIED));
            }
        })?;
        outcome.map(drop)
    }
}

/// Whether its base has runs that it is stacked on, or that have merged by themselves this night.
fn has_unseen_code(lane: &Lane) -> Result<bool> {
    let backlog = BacklogFiles::of(&lane.run.git).read().unwrap_or_default();
    Ok(!lane.stack()?.is_empty() || backlog.has_unseen_code(&lane.run, &lane.diff_base()?))
}

/// Whether its base is a run's branch, with code that nobody has accepted.
fn is_on_another_run(run: &Run) -> bool {
    let stores = files::readable_entries(&Store::runs(&run.git.common_dir)).into_iter().map(Store::at);
    let mut others = stores.filter_map(|store| store.record().ok()?);
    others.any(|other| !other.in_place && run.record.base_branch.as_ref() == Some(&other.branch))
}

/// Halts the run at what no agent could fix. A check that runs and fails may be the very thing to fix.
#[derive(Default)]
struct Questions {
    /// Whether the user has let this run go on in spite of such a thing. The next run asks again.
    was_answered: Cell<bool>,
}

impl Onlooker for Questions {
    fn ended(&self, lane: &Lane, tried: Tried) -> Flow {
        let Some(failure) = &tried.outcome.failure else { return Ok(()) };
        let name = &tried.outcome.check;
        if let Some(question) = tried.refusal {
            return Err(question);
        }
        if tried.is_set_up() {
            let (line, said) =
                tried.outcome.log.trim_start_matches("$ ").split_once('\n').unwrap_or_default();
            let line = lane.config.worktree.setup.as_deref().unwrap_or(line);
            return Err(setup::failed(lane, line, failure, said));
        }

        let cause = match missing_tool(&tried.outcome.log) {
            Some(tool) if lane.config.worktree.setup.is_none() => format!(
                "`{tool}` is not installed. Checks run in a clean checkout, which has only what the set-up command installs."
            ),
            Some(tool) => {
                format!("`{tool}` is not installed. Install it, so that it is on your PATH, and resume.")
            }
            None if failure == WATCHES => format!("it {WATCHES}, and would never end."),
            None => return Ok(()),
        };
        if lane.store.get_or_default::<Checked>()?.to_fix.contains(name) {
            self.was_answered.set(true);
            return Ok(());
        }
        lane.store.update(|known: &mut Checked| known.doubted = vec![name.clone()])?;
        let line = lane.config.checks.get(name).map(|check| check.line()).unwrap_or_default();
        let reason = format!(
            "The check `{}{name}`, `{line}`, cannot run on the base: {cause}\n\
             No agent has run, so nothing has been spent. You can also correct the check's command. \
             Approve only if the task itself is to fix this.",
            lane.prefix()
        );
        Err(Halt::waiting(Needs::Base, reason).suggest(lane.run.suggest_correction()))
    }

    fn is_content(&self) -> bool {
        !self.was_answered.get()
    }

    fn hook_failed(&self, question: Halt) -> Flow {
        Err(question)
    }
}
