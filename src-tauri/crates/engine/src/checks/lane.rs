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
