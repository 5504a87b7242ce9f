//! Runs checks on any tree of a lane, and never runs the same twice.

use std::collections::HashMap;
use std::sync::Mutex;

use indexmap::IndexMap;
use tripdeck_evidence::{Change, Check, Outcome, Purpose, Trial, Trials};
use tripdeck_git::{CommitId, TreeId};
use tripdeck_protocol::CheckResult;
use tripdeck_protocol::text::listed_briefly;

use super::clean::{self, CleanCheckout, Destination, State};
use super::command;
use super::home::ChecksHome;
use super::isolation::Replaced;
use super::lazy_log::LazyLog;
use super::passes::Passes;
use super::produced::{self, Kept, Producer};
use crate::config::CheckTable;
use crate::exec::{AttemptLog, Flow, Halt, never_ends};
use crate::run::records::{CheckResults, Checked};
use crate::sys::threads::lock;
use crate::sys::{Result, files};
use crate::worktree::{Worktree, Worktrees};

/// A run's clean checkouts, and what its runner has seen in them.
pub struct Benches<'a> {
    pub(super) worktrees: &'a Worktrees,
    /// In the order of the lanes. One trial has them all.
    pub(super) checkouts: Mutex<Vec<State>>,
    pub(super) home: ChecksHome,
    /// Each outcome with whether it is certain, which a failure is only after its second run.
    seen: Mutex<HashMap<String, (Outcome, bool)>>,
}

impl<'a> Benches<'a> {
    pub fn new(worktrees: &'a Worktrees) -> Self {
        let checkouts = worktrees.all().iter().map(|_| State::default()).collect();
        let home = ChecksHome::new(&worktrees.first().lane.run);
        Self { worktrees, checkouts: Mutex::new(checkouts), home, seen: Mutex::default() }
    }
}

/// One change in one lane, with the checks that it bears on.
pub(super) struct Bench<'a> {
    benches: &'a Benches<'a>,
    log: &'a LazyLog<'a>,
    pub worktree: &'a Worktree,
    /// Its place among the lanes. Those before it are its providers, whose code its checks may use.
    index: usize,
    pub base: CommitId,
    commit: CommitId,
    /// Those of the two commits, without the run's documents.
    pub base_tree: TreeId,
    pub tree: TreeId,
    pub changed: Vec<String>,
    pub tables: IndexMap<String, CheckTable>,
    /// The code of its providers.
    pub providers: Vec<TreeId>,
}

impl<'a> Bench<'a> {
    /// For the lane's accepted work.
    pub fn of(benches: &'a Benches<'a>, worktree: &'a Worktree, log: &'a LazyLog) -> Result<Self> {
        Self::between(benches, worktree, &worktree.lane.diff_base()?, &worktree.accepted(), log)
    }

    pub fn between(
        benches: &'a Benches<'a>,
        worktree: &'a Worktree,
        base: &CommitId,
        commit: &CommitId,
        log: &'a LazyLog,
    ) -> Result<Self> {
        let lane = &worktree.lane;
        let all = benches.worktrees.all();
        let index = all.iter().position(|other| other.lane.id == lane.id).unwrap_or(0);
        let change = lane.change(base, commit)?;
        let mut tables = lane.config.checks.clone();
        tables.retain(|_, check| check.is_about(&change.paths));
        Ok(Self {
            providers: all[..index]
                .iter()
                .map(|other| other.lane.code_tree(&other.accepted()))
                .collect::<Result<_>>()?,
            base: base.clone(),
            commit: commit.clone(),
            base_tree: change.from,
            tree: change.to,
            changed: change.paths,
            benches,
            log,
            worktree,
            index,
            tables,
        })
    }

    /// As the judge sees it, from the base or from another tree.
    pub fn change(&self, from: &TreeId) -> Result<Change<'a>> {
        let check = |(name, table): (&String, &CheckTable)| Check { name: name.clone(), line: table.line() };
        Ok(Change::between(
            &self.worktree.lane.git,
            from,
            &self.tree,
            self.tables.iter().map(check).collect(),
        )?)
    }

    /// Every check on the new code, or on the base.
    pub fn run_all(&self, purpose: Purpose) -> Flow<Vec<Outcome>> {
        let tree = if purpose == Purpose::Change { &self.tree } else { &self.base_tree };
        let checks = self.tables.keys().map(String::as_str).collect();
        self.run(&Trial { purpose, tree, dependencies: tree, checks })
    }

    pub fn result(&self, outcome: Outcome) -> CheckResult {
        let command = self.tables.get(&outcome.check).map_or_else(|| outcome.check.clone(), CheckTable::line);
        let Outcome { check: name, failure, log, .. } = outcome;
        CheckResult { name, command, failure, log, ..CheckResult::default() }
    }

    /// What plugins may see of these outcomes on the new code.
    pub fn results(&self, outcomes: &[Outcome]) -> CheckResults {
        let lane = &self.worktree.lane;
        let passed = outcomes.iter().filter(|outcome| outcome.failure.is_none());
        CheckResults {
            tree: self.tree.clone(),
            base: self.base_tree.clone(),
            revision: lane.run.record.settings.revision,
            outcomes: outcomes.to_vec(),
            skipped: lane
                .config
                .checks
                .keys()
                .filter(|name| !self.tables.contains_key(*name))
                .cloned()
                .collect(),
            produced: passed.filter_map(|outcome| self.kept(&outcome.check).files()).flatten().collect(),
        }
    }

    /// Stores that in the place of what they saw of other code.
    pub fn show_to_plugins(&self, outcomes: &[Outcome]) -> Result<()> {
        let lane = &self.worktree.lane;
        let results = self.results(outcomes);
        lane.store.put(&results)?;
        produced::remove_others(lane, &results.produced)
    }

    fn kept(&self, name: &str) -> Kept<'a> {
        Kept::of(&self.worktree.lane, &self.own_key(&self.tree, name))
    }

    /// Whether the files of a check are wanted from this trial.
    fn keeps_files(&self, trial: &Trial, name: &str) -> bool {
        *trial.tree == self.tree && self.tables.get(name).is_some_and(|check| !check.produces.is_empty())
    }

    /// Takes a check's pass on an earlier tree for one on the new code.
    pub fn carry_pass(&self, name: &str, earlier: &TreeId) -> Result<()> {
        let passes = Passes::of_lane(&self.worktree.lane);
        let pass = passes.get(&self.own_key(earlier, name)).filter(|_| *earlier != self.tree);
        pass.map_or(Ok(()), |pass| passes.put(&self.own_key(&self.tree, name), &pass))
    }

    /// The machine may be fixed by the time that this code is checked again.
    pub fn forget_failures(&self) {
        let keys: Vec<String> = self.tables.keys().map(|name| self.own_key(&self.tree, name)).collect();
        lock(&self.benches.seen).retain(|key, (outcome, _)| outcome.failure.is_none() || !keys.contains(key));
    }

    fn shared_key(&self, tree: &TreeId, name: &str) -> String {
        let config = &self.worktree.lane.config;
        serde_json::json!([
            tree,
            name,
            self.tables.get(name),
            config.worktree,
            config.sandbox,
            self.providers
        ])
        .to_string()
    }

    fn own_key(&self, tree: &TreeId, name: &str) -> String {
        let lane = &self.worktree.lane;
        format!(
            "{} {} {} {}",
            lane.id,
            self.base,
            lane.run.record.settings.revision,
            self.shared_key(tree, name)
        )
    }

    /// A pass that was carried over from other code, or seen on a variation, lacks its files and does not count.
    fn known(&self, trial: &Trial, name: &str) -> Option<Outcome> {
        let lacks_files = self.keeps_files(trial, name) && self.kept(name).files().is_none();
        self.remembered(trial, name).filter(|outcome| outcome.failure.is_some() || !lacks_files)
    }

    fn remembered(&self, trial: &Trial, name: &str) -> Option<Outcome> {
        let lane = &self.worktree.lane;
        let key = self.own_key(trial.tree, name);
        let seen = lock(&self.benches.seen).get(&key).cloned();
        let seen = seen.filter(|(_, is_certain)| *is_certain || trial.purpose.expects_failure());
        seen.map(|(outcome, _)| outcome).or_else(|| Passes::of_lane(lane).get(&key)).or_else(|| {
            (trial.purpose == Purpose::Base)
                .then(|| Passes::shared(lane).get(&self.shared_key(trial.tree, name)))?
        })
    }

    fn all_known(&self, trial: &Trial) -> Option<Vec<Outcome>> {
        trial.checks.iter().map(|name| self.known(trial, name)).collect()
    }

    fn remember(&self, trial: &Trial, outcome: &Outcome) -> Result<()> {
        let lane = &self.worktree.lane;
        let key = self.own_key(trial.tree, &outcome.check);
        Passes::of_lane(lane).put(&key, outcome)?;
        if matches!(trial.purpose, Purpose::Base | Purpose::BaseNow) {
            Passes::shared(lane).put(&self.shared_key(trial.tree, &outcome.check), outcome)?;
        }
        let is_certain = outcome.failure.is_none() || !trial.purpose.expects_failure();
        lock(&self.benches.seen).insert(key, (outcome.clone(), is_certain));
        Ok(())
    }

    /// Checks may look at `HEAD` and at `git status`, so a variation gets a commit too.
    fn commit_of(&self, tree: &TreeId) -> Result<CommitId> {
        let objects = &self.worktree.objects;
        Ok(match tree {
            _ if *tree == self.tree => self.commit.clone(),
            _ if *tree == self.base_tree => self.base.clone(),
            _ => objects.commit(tree, &[&self.commit], &objects.read_commit(&self.commit)?.message)?,
        })
    }

    /// Puts the other lanes' checkouts at their accepted work, with a provider's built as its checks build it.
    fn prepare_others(&self, checkouts: &mut [State], all: &[Replaced]) -> Flow {
        let log = self.log.get()?;
        for (index, state) in checkouts.iter_mut().enumerate().filter(|(index, _)| *index != self.index) {
            let Replaced { lane, commit } = &all[index];
            let tree = lane.code_tree(commit)?;
            if state.built.as_ref() == Some(&tree) {
                continue;
            }
            // Whatever fails here is reported by that lane's own checks.
            let to = Destination { commit, dependencies: &tree, is_real: true };
            let was_varied = state.built.take().is_some();
            let mut checkout =
                CleanCheckout::new(&self.benches.worktrees.all()[index], &self.benches.home, state);
            if checkout.move_to(&to, all, log)?.is_none() && index < self.index && was_varied {
                for (name, check) in &lane.config.checks {
                    command::run(
                        &self.worktree.executor,
                        checkout.shell(&check.run, all)?,
                        (name, check),
                        false,
                        log,
                    )?;
                }
            }
            checkout.state.built = Some(tree);
        }
        Ok(())
    }

    fn try_out(&self, trial: &Trial) -> Flow<Vec<Outcome>> {
        let log = self.log.get()?;
        let commit = self.commit_of(trial.tree)?;
        let lanes = self.benches.worktrees.all().iter().enumerate();
        let at =
            |index, other: &Worktree| if index == self.index { commit.clone() } else { other.accepted() };
        let all: Vec<Replaced> =
            lanes.map(|(index, other)| Replaced { lane: &other.lane, commit: at(index, other) }).collect();

        let mut checkouts = lock(&self.benches.checkouts);
        clean::undo_checks(&self.benches.home, &mut checkouts, self.index)?;
        self.prepare_others(&mut checkouts, &all)?;
        let mut checkout = CleanCheckout::new(self.worktree, &self.benches.home, &mut checkouts[self.index]);
        checkout.state.built = Some(trial.tree.clone());
        checkout.asks = trial.purpose == Purpose::Change;
        log.note(&format!("The checks run in a clean checkout of {}.", trial.purpose.description()));
        let is_real = [&self.tree, &self.base_tree].contains(&trial.tree);
        let to = Destination { commit: &commit, dependencies: trial.dependencies, is_real };
        if let Some(failure) = checkout.move_to(&to, &all, log)? {
            return Ok(vec![failure]);
        }

        checkout.begin_checks();
        let mut outcomes = Vec::new();
        for name in &trial.checks {
            // One that names no paths may build what a later one uses.
            let known = self.known(trial, name).filter(|_| !self.tables[*name].paths.is_empty());
            outcomes.push(known.map_or_else(|| self.run_check(&checkout, trial, name, &all, log), Ok)?);
        }
        let edited = if *trial.tree == self.tree { checkout.edited()? } else { Vec::new() };
        if !edited.is_empty() {
            let log = format!("A check may not edit the code. It changed {}.", listed_briefly(&edited));
            let failure = Some("edited tracked files".to_owned());
            outcomes.push(Outcome { check: "all checks".to_owned(), failure, log, ..Outcome::default() });
            return Ok(outcomes);
        }
        outcomes.iter().try_for_each(|outcome| self.remember(trial, outcome))?;
        Ok(outcomes)
    }

    fn on_base(&self) -> Trial<'_> {
        Trial {
            purpose: Purpose::Base,
            tree: &self.base_tree,
            dependencies: &self.base_tree,
            checks: Vec::new(),
        }
    }

    /// Runs one check in a checkout that is at the base.
    pub fn run_on_base(&self, checkout: &CleanCheckout, name: &str, all: &[Replaced]) -> Flow<Outcome> {
        self.run_check(checkout, &self.on_base(), name, all, self.log.get()?)
    }

    pub fn remember_on_base(&self, outcome: &Outcome) -> Result<()> {
        self.remember(&self.on_base(), outcome)
    }

    /// One that fails, and not by taking too long, runs once more. If it then passes, it is flaky.
    fn run_check(
        &self,
        checkout: &CleanCheckout,
        trial: &Trial,
        name: &str,
        all: &[Replaced],
        log: &AttemptLog,
    ) -> Flow<Outcome> {
        let Worktree { lane, objects, executor, .. } = self.worktree;
        let check = &self.tables[name];
        // In a variation, a file that the change adds or deletes may not be there.
        let is_listed =
            |path: &&String| *trial.tree == self.tree || objects.entry(trial.tree, path).is_some();
        let list = self.changed.iter().filter(is_listed).map(|path| format!("{path}\n"));
        let list = log.attach("changed", &list.collect::<String>())?;
        let run = || {
            let mut program = checkout.shell(&check.run, all)?;
            program.set("TRIPDECK_BASE", self.base.as_str());
            program.set("TRIPDECK_CHANGED_FILES", &list);
            program.sandbox.readable([&list]);
            if !self.keeps_files(trial, name) {
                return command::run(executor, program, (name, check), checkout.asks, log);
            }
            let root = program.folder.clone();
            let producer = Producer { name, check, root: &root, objects, tree: trial.tree };
            producer.clear()?;
            let mut outcome = command::run(executor, program, (name, check), checkout.asks, log)?;
            if outcome.failure.is_none() {
                outcome.failure = producer.keep(&self.kept(name), &executor.masks.output)?;
            }
            Ok(outcome)
        };

        let began = files::clock();
        let first = run()?;
        let is_flaky = || Ok::<_, Halt>(lane.store.get_or_default::<Checked>()?.flaky.contains(name));
        if first.failure.as_deref().is_none_or(never_ends)
            || (trial.purpose.expects_failure() && !is_flaky()?)
        {
            return Ok(first);
        }
        log.note("It runs once more, in case it is flaky.");
        // A snapshot that the first run has written would make the second pass.
        checkout.remove_extras(false, Some(began))?;
        self.benches.home.undo(began + files::CLOCK_LAG)?;
        let mut second = run()?;
        if second.failure.is_none() {
            lane.store.update(|checked: &mut Checked| checked.flaky.insert(name.to_owned()))?;
            second.log =
                format!("It is flaky: it {} at first.\n{}", first.failure.unwrap_or_default(), second.log);
        }
        Ok(second)
    }
}

impl Trials for Bench<'_> {
    type Error = Halt;

    fn run(&self, trial: &Trial) -> Flow<Vec<Outcome>> {
        if let Some(outcomes) = self.all_known(trial) {
            return Ok(outcomes);
        }
        if trial.purpose != Purpose::Base {
            return self.try_out(trial);
        }

        // Of twenty runs from one commit, one tries it and the others wait for that. Each has its place first.
        self.log.get()?;
        let shared = Passes::shared(&self.worktree.lane);
        let _lock = self.worktree.executor.signals.wait_for(|| shared.try_lock(trial.tree.as_str()))?;
        self.all_known(trial).map_or_else(|| self.try_out(trial), Ok)
    }
}
