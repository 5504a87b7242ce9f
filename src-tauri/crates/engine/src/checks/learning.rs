//! Learns which hosts a project needs, by running its set-up and its checks on the untouched base.
//!
//! That is done in a new checkout and a new home, where no agent can have left anything, and no cache hides a host.

use std::sync::Arc;

use tripdeck_sandbox::GrantKey;

use super::bench::{Bench, Benches};
use super::clean::{CleanCheckout, Destination, Learned, State};
use super::isolation::Replaced;
use super::lazy_log::LazyLog;
use crate::exec::{Cause, Executor, Flow};
use crate::run::records::Refused;
use crate::run::{Needs, Run, Store};
use crate::sys::threads::lock;
use crate::sys::{Lock, Result, files};
use crate::worktree::scratch;

const TITLE: &str = "Learn which hosts the base needs";

/// Does that once for a project's commands, before any turn.
pub fn before_work(benches: &Benches) -> Flow {
    let log = LazyLog::named(executor(benches), "hosts", TITLE);
    log.end(learn(benches, &log, &digests(benches)?[0]).map(drop))
}

/// Whether work has halted for a host that a newer base may need.
pub fn may_help<T>(executor: &Executor, outcome: &Flow<T>) -> Result<bool> {
    if !outcome.as_ref().is_err_and(|halt| halt.cause == Cause::Waiting(Needs::Access)) {
        return Ok(false);
    }
    Ok(executor.run.store.get_or_default::<Refused>()?.asked.iter().any(|grant| grant.key == GrantKey::Hosts))
}

/// Does it once more, for this very base. Says whether any host is new.
pub fn after_refusal(benches: &Benches) -> Flow<bool> {
    let log = LazyLog::named(executor(benches), "hosts", TITLE);
    log.end(learn(benches, &log, &digests(benches)?[1]))
}

/// Does work that has a log, and again if it lacked a host of the base's.
pub(super) fn around<T>(benches: &Benches, log: &LazyLog, work: impl Fn() -> Flow<T>) -> Flow<T> {
    let outcome = work();
    if may_help(executor(benches), &outcome)? && learn(benches, log, &digests(benches)?[1])? {
        work()
    } else {
        outcome
    }
}

fn executor<'a>(benches: &Benches<'a>) -> &'a Arc<Executor> {
    &benches.worktrees.first().executor
}

/// One for the commands, and one for those on these bases.
fn digests(benches: &Benches) -> Result<[String; 2]> {
    let lanes = benches.worktrees.all().iter().map(|worktree| &worktree.lane);
    let commands: Vec<_> =
        lanes.clone().map(|lane| (&lane.config.worktree.setup, &lane.config.checks)).collect();
    let bases = lanes.map(|lane| Ok(lane.diff_base()?.to_string())).collect::<Result<Vec<_>>>()?;
    let texts = [serde_json::json!(commands), serde_json::json!([commands, bases])];
    Ok(texts.map(|text| tripdeck_plugin_host::digest(text.to_string().as_bytes())))
}

/// Unless `digest` has been tried. Says whether any host is new.
fn learn(benches: &Benches, log: &LazyLog, digest: &String) -> Flow<bool> {
    let executor = executor(benches);
    let table = &executor.run.config.sandbox;
    let has_commands = benches.worktrees.all().iter().map(|worktree| &worktree.lane.config).any(|config| {
        config.worktree.setup.is_some()
            || config.checks.values().any(|check| check.try_on_base != Some(false))
    });
    if !table.is_enabled() || table.is_open() || !has_commands {
        return Ok(false);
    }
    let sandboxes = executor.launcher.sandboxes();
    let before = sandboxes.kept.access()?;
    if before.tried.contains(digest) || is_on_another_run(&executor.run) {
        return Ok(false);
    }

    // Of twenty runs, one learns and the others wait for that. Each has its place first.
    log.get()?;
    let _lock = executor.signals.wait_for(|| Lock::try_take(&sandboxes.kept.folder.join("learning.lock")))?;
    if !sandboxes.kept.access()?.tried.contains(digest) {
        let learned = Learned::default();
        let is_whole = try_bases(benches, log, &learned)?;
        let hosts = std::mem::take(&mut *lock(&learned));
        if !hosts.is_empty() {
            log.get()?.note(&format!("The base reaches {}.", Vec::from_iter(hosts.clone()).join(", ")));
        }
        let tried = digests(benches)?.into_iter().filter(|_| is_whole);
        sandboxes.kept.update(|access| {
            access.learned.extend(hosts);
            access.tried.extend(tried);
        })?;
    }
    Ok(sandboxes.kept.access()?.learned != before.learned)
}

/// Whether its base is a run's branch, with code that nobody has accepted.
fn is_on_another_run(run: &Run) -> bool {
    let stores = files::readable_entries(&Store::runs(&run.git.common_dir)).into_iter().map(Store::at);
    let mut others = stores.filter_map(|store| store.record().ok()?);
    others.any(|other| !other.in_place && run.record.base_branch.as_ref() == Some(&other.branch))
}

/// Says whether every set-up has passed, so that the checks could run.
fn try_bases(benches: &Benches, log: &LazyLog, learned: &Learned) -> Flow<bool> {
    let worktrees = benches.worktrees.all();
    let mut all = Vec::new();
    for worktree in worktrees {
        all.push(Replaced { lane: &worktree.lane, commit: worktree.lane.diff_base()? });
    }

    let mut checkouts = lock(&benches.checkouts);
    checkouts.fill_with(State::default);
    // Each lane sees the others' checkouts, in which agents' code may be.
    worktrees.iter().try_for_each(|worktree| scratch::remove_clean(&worktree.lane))?;
    benches.home.empty()?;
    let mut is_whole = true;
    for ((worktree, state), Replaced { commit, .. }) in worktrees.iter().zip(checkouts.iter_mut()).zip(&all) {
        let mut bench = Bench::between(benches, worktree, commit, commit, log)?;
        bench.tables.clone_from(&worktree.lane.config.checks);
        let mut checkout = CleanCheckout::new(worktree, &benches.home, state);
        checkout.learned = Some(learned);
        let to = Destination { commit, dependencies: &bench.base_tree, is_real: true };
        if checkout.move_to(&to, &all, log.get()?)?.is_none() {
            // A later lane's pass would stand for the lanes before it as they are now.
            bench.try_base(&checkout, &all, bench.providers.is_empty())?;
        } else {
            is_whole = false;
        }
        checkout.state.built = Some(bench.base_tree.clone());
    }

    benches.home.keep()?;
    Ok(is_whole)
}
