//! One lane's checks: the worktree's set-up if the manifests have changed, `[checks]`, and then the plugins.

use std::sync::Arc;

use tripdeck_evidence::{Outcome, Purpose};
use tripdeck_protocol::{Access, CheckResult};

use super::bench::{Bench, Benches};
use super::clean::SET_UP;
use super::command::PUBLISHED_LINES;
use super::lazy_log::LazyLog;
use super::{base, reuse, waived};
use crate::exec::{AttemptLog, Flow};
use crate::plugins::PluginGate;
use crate::run::records::{Checked, Setup};
use crate::worktree::{WorkdirCheckout, Worktree, setup};

pub(super) struct LaneChecks<'a> {
    pub benches: &'a Benches<'a>,
    pub plugins: &'a PluginGate,
    pub worktree: &'a Worktree,
    pub id: &'a str,
    pub log: &'a Arc<AttemptLog>,
}

impl LaneChecks<'_> {
    pub fn run(&self) -> Flow<Vec<CheckResult>> {
        let lane = &self.worktree.lane;
        let log = LazyLog::begun(&self.worktree.executor, self.log);
        let setup = self.check_setup()?;
        let bench = Bench::of(self.benches, self.worktree, &log)?;
        let mut outcomes = Vec::new();
        let mut configured = Vec::new();
        if let Some(CheckResult { name, failure: failure @ Some(_), log, .. }) = setup.clone() {
            outcomes.push(Outcome { check: name, failure, log, ..Outcome::default() });
        } else if !lane.config.checks.is_empty() {
            outcomes = self.run_configured(&bench)?;
            configured = self.results(&bench, &outcomes);
        }

        // Also with no plugin on, so that one can be tried on the run later.
        if !lane.config.checks.is_empty() || self.plugins.plugins()?.sees_checks() {
            bench.show_to_plugins(&outcomes)?;
        }
        let waivers = waived::given(&lane.run)?;
        let validated = self.plugins.check(lane, &self.worktree.accepted(), self.id)?;
        let results: Vec<CheckResult> = validated.into_iter().chain(setup).chain(configured).collect();
        let has_passed = results.iter().all(|result| result.failure.is_none());
        let is_only_objection = !has_passed && outcomes.iter().all(|outcome| outcome.failure.is_none());
        let tree = self.worktree.survey()?.tree;
        lane.store.update(|known: &mut Checked| {
            known.last = Some((tree, has_passed));
            known.waivers_at_objection = is_only_objection.then_some(waivers);
        })?;
        Ok(results)
    }

    fn check_setup(&self) -> Flow<Option<CheckResult>> {
        let lane = &self.worktree.lane;
        let manifests = self.worktree.survey()?.manifests;
        let before = lane.setup()?;
        let is_installed = before.last.as_ref() == Some(&manifests);
        if !lane.installs() || (is_installed && before.first == manifests) {
            return Ok(None);
        }
        setup::unlink(lane)?;
        let Some(command) = setup::install_command(lane)? else { return Ok(None) };
        let failure = if is_installed {
            None
        } else {
            self.benches.worktrees.begin_work(Access::Run)?;
            setup::install(&WorkdirCheckout::of(self.worktree), &command, self.log)?
        };
        // A set-up that failed may have removed what the one before it installed.
        let last = Some(if failure.is_none() { manifests } else { Vec::new() });
        lane.store.put(&Setup { last, ..lane.setup()? })?;
        let log = self.log.last_words(PUBLISHED_LINES);
        Ok(Some(CheckResult { name: SET_UP.to_owned(), command, failure, log, ..CheckResult::default() }))
    }

    fn run_configured(&self, bench: &Bench) -> Flow<Vec<Outcome>> {
        let lane = &self.worktree.lane;
        let known: Checked = lane.store.get_or_default()?;
        reuse::carry_passes(bench, &known)?;
        let outcomes = bench.run_all(Purpose::Change)?;
        bench.forget_failures();

        let alike = base::failing_alike(bench, self.benches.worktrees.all(), &outcomes, &known)?;
        let doubted: Vec<String> = alike.iter().map(|outcome| outcome.check.clone()).collect();
        lane.store.update(|known: &mut Checked| {
            let passed = outcomes.iter().filter(|outcome| outcome.failure.is_none());
            known.passed = passed.map(|outcome| (outcome.check.clone(), bench.tree.clone())).collect();
            known.doubted.clone_from(&doubted);
        })?;
        if let Some(first) = alike.into_iter().next() {
            return Err(base::question(bench, &doubted, first));
        }
        Ok(outcomes)
    }

    /// With the checks that were skipped, in the order of `[checks]`.
    fn results(&self, bench: &Bench, outcomes: &[Outcome]) -> Vec<CheckResult> {
        let lane = &self.worktree.lane;
        let mut results: Vec<CheckResult> =
            outcomes.iter().cloned().map(|outcome| bench.result(outcome)).collect();
        for (name, check) in lane.config.checks.iter().filter(|(name, _)| !bench.tables.contains_key(*name)) {
            let command = check.line();
            results.push(CheckResult {
                name: name.clone(),
                command,
                skipped: true,
                ..CheckResult::default()
            });
        }
        results.sort_by_key(|result| lane.config.checks.get_index_of(&result.name).unwrap_or(usize::MAX));
        results
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::{Cause, NewAttempt};
    use crate::run::Needs;
    use crate::testing::{Shop, sh};

    /// Runs the checks on a commit that adds `basket.txt`. Each result is its name and how it ended.
    fn outcomes(checks: &str) -> Flow<Vec<String>> {
        let shop = Shop::new(&format!("[sandbox]\nenabled = false\n[checks]\n{checks}"));
        let worktrees = shop.worktrees("demo");
        let worktree = worktrees.first();
        sh(&worktree.lane.worktree, "echo 1 > basket.txt; git add .; git commit -qm Basket");
        worktree.load().unwrap();

        let benches = Benches::new(&worktrees);
        let plugins = PluginGate::new(&worktree.lane.run);
        let log = worktree.executor.begin(NewAttempt::chore("checks-1", "checks", "Run the checks")).unwrap();
        let results =
            LaneChecks { benches: &benches, plugins: &plugins, worktree, id: "checks-1", log: &log }.run()?;
        let outcome = |result: CheckResult| {
            let ending =
                if result.skipped { "skipped" } else { result.failure.as_deref().unwrap_or("passed") };
            format!("{}: {ending}", result.name)
        };
        Ok(results.into_iter().map(outcome).collect())
    }

    #[test]
    fn each_check_says_how_it_ended() {
        let checks = "a = 'test -e basket.txt'
            b = 'test ! -e basket.txt'
            c = { run = 'false', paths = ['web'] }
            d = { run = 'sleep 600', timeout = '1s', try_on_base = false }
            e = { run = 'true', cwd = 'api', try_on_base = false }";
        assert_eq!(
            outcomes(checks).unwrap(),
            [
                "a: passed",
                "b: exited with code 1",
                "c: skipped",
                "d: timed out after 1s",
                "e: has no folder api"
            ]
        );
    }

    #[test]
    fn a_check_that_edits_the_code_fails_them_all() {
        let outcomes = outcomes("format = 'echo 2 > basket.txt'").unwrap();
        assert_eq!(outcomes, ["format: passed", "all checks: edited tracked files"]);
    }

    #[test]
    fn only_a_failure_that_the_base_has_alike_is_the_users_question() {
        assert_eq!(outcomes("lint = 'exit 3'").unwrap_err().cause, Cause::Waiting(Needs::Base));
        assert_eq!(
            outcomes("lint = 'test -e basket.txt || exit 2; exit 3'").unwrap(),
            ["lint: exited with code 3"]
        );
    }
}
