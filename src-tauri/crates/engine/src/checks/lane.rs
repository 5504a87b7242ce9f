//! One lane's checks, in its worktree: the plugins, set-up if the manifests have changed, and `[checks]`.

use tripdeck_protocol::{Access, CheckResult};

use super::scope::{PUBLISHED_LINES, Scope};
use super::{base, cache};
use crate::exec::{AttemptLog, Flow};
use crate::plugins::PluginGate;
use crate::run::records::{Checked, Setup};
use crate::storage::Storage;
use crate::worktree::irreplaceable::Making;
use crate::worktree::{Author, WorkdirCheckout, Worktree, setup, users_checkout};

pub(super) struct LaneChecks<'a> {
    pub storage: &'a Storage<'a>,
    pub plugins: &'a PluginGate,
    pub worktree: &'a Worktree,
    pub id: &'a str,
    pub log: &'a AttemptLog,
}

impl LaneChecks<'_> {
    pub fn run(&self) -> Flow<Vec<CheckResult>> {
        let Self { worktree, log, .. } = *self;
        let lane = &worktree.lane;
        let mut results = Vec::from_iter(self.plugins.check(lane, &worktree.accepted(), self.id)?);
        results.extend(self.check_setup()?);
        if lane.config.checks.is_empty() && results.is_empty() {
            return Ok(results);
        }

        let mut scope = Scope::of(lane, &lane.diff_base()?, &worktree.accepted())?;
        scope.changed.extend(users_checkout::users_edits(worktree));
        let tree = worktree.survey()?.tree;
        let mut known = cache::load(lane, &scope.base, self.providers())?;
        let reusable = cache::reusable(lane, &known, &scope.changed, &tree);
        let run = || self.run_configured(&scope, &reusable);
        results.extend(if lane.is_in_place() { run() } else { Making::during(lane, run)? }?);

        // Only now, since one check may use what an earlier one built.
        if let Some(violation) = self.check_nothing_edited()? {
            results.push(violation);
            return Ok(results);
        }

        let passed = results.iter().filter(|result| result.failure.is_none() && !result.skipped);
        known.passed = passed.map(|result| (result.name.clone(), tree.clone())).collect();
        known.doubted = base::failing_alike(worktree, self.providers(), &results, &scope, &mut known, log)?;
        lane.store.update(|stored: &mut Checked| stored.clone_from(&known))?;
        match results.iter().find(|result| known.doubted.contains(&result.name)) {
            Some(first) => Err(base::question(lane, &known.doubted, &scope.base, first)),
            None => Ok(results),
        }
    }

    /// The lanes before this one, whose worktrees its checks may use.
    fn providers(&self) -> &[Worktree] {
        let all = self.storage.worktrees.all();
        &all[..all.iter().position(|other| other.lane.id == self.worktree.lane.id).unwrap_or(0)]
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
            setup::install(&WorkdirCheckout::of(self.worktree), &command, self.log)?
        };
        // A set-up that failed may have removed what the one before it installed.
        let last = Some(if failure.is_none() { manifests } else { Vec::new() });
        lane.store.put(&Setup { last, ..lane.setup()? })?;
        let log = self.log.last_words(PUBLISHED_LINES);
        Ok(Some(CheckResult { name: "set-up".to_owned(), command, failure, log, ..CheckResult::default() }))
    }

    fn run_configured(&self, scope: &Scope, reusable: &[&String]) -> Flow<Vec<CheckResult>> {
        let checkout = WorkdirCheckout::of(self.worktree);
        let mut results = Vec::new();
        for (name, check) in &self.worktree.lane.config.checks {
            results.push(if reusable.contains(&name) {
                let log = "It has passed on this code already.".to_owned();
                CheckResult { name: name.clone(), command: check.line(), log, ..CheckResult::default() }
            } else {
                scope.run_check(&checkout, name, check, self.log)?
            });
        }
        Ok(results)
    }

    fn check_nothing_edited(&self) -> Flow<Option<CheckResult>> {
        let author = Author { id: self.id, name: "A check", log: Some(self.log) };
        let violations = self
            .storage
            .inspect(&WorkdirCheckout::of(self.worktree).alone(), Access::Run, author)?
            .violations;
        if violations.is_empty() {
            return Ok(None);
        }
        Ok(Some(CheckResult {
            name: "all checks".to_owned(),
            command: "git status".to_owned(),
            failure: Some("edited tracked files".to_owned()),
            log: violations.join(" "),
            ..CheckResult::default()
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::exec::{Cause, NewAttempt};
    use crate::run::Needs;
    use crate::testing::{NoHooks, Shop, sh};

    /// Runs the checks on a commit that adds `basket.txt`. Each result is its name and how it ended.
    fn outcomes(checks: &str) -> Flow<Vec<String>> {
        let shop = Shop::new(&format!("[sandbox]\nenabled = false\n[checks]\n{checks}"));
        let worktrees = shop.worktrees("demo");
        let worktree = worktrees.first();
        sh(&worktree.lane.worktree, "echo 1 > basket.txt; git add .; git commit -qm Basket");
        worktree.load().unwrap();
        worktrees.begin_work(Access::Run).unwrap();

        let storage = Storage::new(&worktrees, &NoHooks);
        let plugins = PluginGate::new(&worktree.lane.run);
        let log = storage.executor.begin(NewAttempt::chore("checks-1", "checks", "Run the checks")).unwrap();
        let results =
            LaneChecks { storage: &storage, plugins: &plugins, worktree, id: "checks-1", log: &log }.run()?;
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
