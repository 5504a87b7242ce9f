//! The runner runs the checks itself. An agent's word that they pass is not evidence.

use tripdeck_agents::Ending;
use tripdeck_protocol::text::listed;
use tripdeck_protocol::{Access, CheckResult};

use super::desk::Desk;
use super::inspection::Author;
use super::{Flow, Halt, Lane, Runner};
use crate::config::CheckTable;
use crate::finish::Making;
use crate::store::{AttemptLog, Checked, Setup};
use crate::{AttemptState, Needs};

/// How much of a failing check's output is published, and so reaches the agent that fixes it.
const PUBLISHED_LINES: usize = 200;

/// What a check is told of the change.
pub(super) struct Scope {
    pub base: String,
    pub changed: Vec<String>,
}

impl Scope {
    pub fn of(Lane { run, objects, .. }: &Lane, base: &str, commit: &str) -> crate::Result<Self> {
        Ok(Self {
            base: base.to_owned(),
            changed: objects
                .changed_paths(&run.code_tree(objects, base)?, &run.code_tree(objects, commit)?)?,
        })
    }
}

/// The checks whose last pass still holds. A failure is never reused, since its cause may be the machine's.
fn reusable<'a>(lane: &'a Lane, scope: &Scope, known: &Checked, tree: &str) -> Vec<&'a String> {
    let holds = |name: &str, check: &CheckTable| {
        let since = known.passed.get(name).and_then(|passed| lane.objects.changed_paths(passed, tree).ok());
        !lane.checkout.borrowed && since.is_some_and(|since| since.is_empty() || !check.is_about(&since))
    };
    let due = || lane.run.config.checks.iter().filter(|(_, check)| check.is_about(&scope.changed));
    // One that names no paths may build what a later one uses.
    let all_hold = due().all(|(name, check)| holds(name, check));
    due()
        .filter(|(name, check)| all_hold || (!check.paths.is_empty() && holds(name, check)))
        .map(|(name, _)| name)
        .collect()
}

impl Runner {
    pub(super) async fn run_checks(&self, id: &str) -> Flow {
        let Some(_place) = self.wait_to_start(None, &self.main_desk(None), true).await? else {
            return Ok(());
        };
        let log = self.begin(id, ("lead", "checks"), "Run the checks", None)?;
        let mut results = Vec::new();
        for lane in &self.lanes {
            let repo = lane.run.lane.as_ref().map(|lane| lane.repo.clone());
            let own = self.logged(&log, self.check_lane(lane, id, &log)).await?;
            results.extend(own.into_iter().map(|result| CheckResult { repo: repo.clone(), ..result }));
        }
        Self::end_with(&log, &results)?;
        self.due()?;
        let step = self.run.protocol().checked(&self.documents.borrow(), &self.facts()?, &results);
        self.keep_documents(&step, None).await
    }

    pub(super) fn end_with(log: &AttemptLog, results: &[CheckResult]) -> crate::Result<()> {
        let failed = results
            .iter()
            .filter_map(|result| Some(format!("{}: {}", result.name, result.failure.as_ref()?)));
        let failed: Vec<String> = failed.collect();
        log.end(if failed.is_empty() { AttemptState::Accepted } else { AttemptState::Failed }, &failed)
    }

    async fn check_lane(&self, lane: &Lane, id: &str, log: &AttemptLog) -> Flow<Vec<CheckResult>> {
        let desk = Desk::of(vec![super::desk::Spot::of(lane)]);
        let result = |name: &str, line: &str, failure| CheckResult {
            repo: None,
            name: name.to_owned(),
            command: line.to_owned(),
            failure,
            log: log.last_words(PUBLISHED_LINES),
            skipped: false,
        };
        let mut results = self.check_with_plugins(lane, id)?;
        let (manifests, setup) = (lane.survey()?.manifests, lane.setup()?);
        let installed = setup.last.as_ref() == Some(&manifests);
        if lane.run.installs() && (setup.first != manifests || !installed) {
            lane.unlink()?;
            if let Some(line) = lane.install_command()? {
                let failure =
                    if installed { None } else { self.run_setup(&desk.spots[0], &line, log).await? };
                // A set-up that failed may have removed what the one before it installed.
                let last = Some(if failure.is_none() { manifests } else { Vec::new() });
                lane.run.local.put(&Setup { last, ..lane.setup()? })?;
                results.push(result("set-up", &line, failure));
            }
        }
        if lane.run.config.checks.is_empty() && results.is_empty() {
            return Ok(results);
        }
        let mut scope = Scope::of(lane, &lane.run.diff_base(&lane.objects)?, &lane.accepted())?;
        scope.changed.extend(self.uncommitted()?);
        let (tree, mut known) = (lane.survey()?.tree, self.known_checks(lane, &scope.base)?);
        let reusable = reusable(lane, &scope, &known, &tree);
        let making = (!lane.checkout.borrowed).then(|| Making::begin(&lane.run)).transpose()?;
        for (name, check) in &lane.run.config.checks {
            results.push(match reusable.contains(&name) {
                true => CheckResult {
                    log: "It has passed on this code already.".to_owned(),
                    ..result(name, &check.line(), None)
                },
                false => self.run_check(&desk, (name, check), &scope, log).await?,
            });
        }
        making.map(Making::end).transpose()?;
        // Only now, since one check may use what an earlier one built.
        if let Some(trespass) =
            self.inspect(&desk, Access::Run, Author { id, name: "A check", log: Some(log) })?.trespass
        {
            results.push(CheckResult {
                log: trespass,
                ..result("all checks", "git status", Some("edited tracked files".to_owned()))
            });
            return Ok(results);
        }
        let passed = results.iter().filter(|result| result.failure.is_none() && !result.skipped);
        known.passed = passed.map(|result| (result.name.clone(), tree.clone())).collect();
        known.doubted = self.failing_on_base(lane, &results, &scope, &mut known, log).await?;
        lane.run.local.update(|stored: &mut Checked| stored.clone_from(&known))?;
        match results.iter().find(|result| known.doubted.contains(&result.name)) {
            Some(first) => {
                Err(Halt::Waiting(Needs::Base, self.about_base(lane, &known.doubted, &scope, first)))
            }
            None => Ok(results),
        }
    }

    /// The lanes before this one, whose worktrees its checks may use.
    pub(super) fn providers<'a>(&'a self, lane: &'a Lane) -> impl Iterator<Item = &'a Lane> {
        self.lanes.iter().take_while(move |other| other.run.repo() != lane.run.repo())
    }

    /// What was stored, as far as it is about this base, this configuration and the same code of its providers.
    fn known_checks(&self, lane: &Lane, base: &str) -> crate::Result<Checked> {
        let theirs: String =
            self.providers(lane).map(|other| Ok(other.survey()?.tree)).collect::<crate::Result<_>>()?;
        let (stored, setting): (Checked, _) =
            (lane.run.local.get_or_default()?, (format!("{base}{theirs}"), self.run.record.frozen.revision));
        Ok(if stored.setting == setting {
            stored
        } else {
            Checked { setting, to_mend: stored.to_mend, ..Checked::default() }
        })
    }

    fn about_base(&self, lane: &Lane, names: &[String], scope: &Scope, first: &CheckResult) -> String {
        let names: Vec<String> = names.iter().map(|name| format!("`{}{name}`", lane.run.prefix())).collect();

        format!(
            "{} fails on the base, {:.10}, too, so no iteration was spent on it. {}\n\
Approve to have the agents mend it. Or mend the base and update the run, or mend the machine and resume.",
            listed(&names),
            scope.base,
            first.complaint()
        )
    }

    /// Runs one of `[checks]` on a desk, unless the change is none of its business.
    pub(super) async fn run_check(
        &self,
        desk: &Desk<'_>,
        (name, check): (&str, &CheckTable),
        scope: &Scope,
        log: &AttemptLog,
    ) -> Flow<CheckResult> {
        let result = CheckResult { name: name.to_owned(), command: check.line(), ..CheckResult::default() };
        if !check.is_about(&scope.changed) {
            return Ok(CheckResult { skipped: true, ..result });
        }
        let mut launch = self.shell(desk, &check.run)?;
        launch.folder.extend(&check.cwd);
        if !launch.folder.is_dir() {
            return Ok(CheckResult {
                failure: Some(format!("has no folder {}", check.cwd.as_deref().unwrap_or_default())),
                ..result
            });
        }
        let list =
            log.attach("changed", &scope.changed.iter().map(|path| format!("{path}\n")).collect::<String>())?;
        launch.env.extend([
            ("TRIPDECK_BASE".into(), Some((&scope.base).into())),
            ("TRIPDECK_CHANGED_FILES".into(), Some(list.into())),
        ]);
        launch.timeout = check.timeout.map_or(launch.timeout, |timeout| timeout.0);
        let failure = match (self.run_logged(&launch, &result.command, log).await, check.timeout) {
            (Ending::TimedOut, Some(timeout)) => Some(format!("timed out after {}", String::from(timeout))),
            (ending, _) => self.failure(ending)?,
        };
        Ok(CheckResult { failure, log: log.last_words(PUBLISHED_LINES), ..result })
    }

    /// Ends an attempt's record if its work halts the run.
    pub(super) async fn logged<T>(&self, log: &AttemptLog, work: impl Future<Output = Flow<T>>) -> Flow<T> {
        let outcome = work.await;
        match &outcome {
            Ok(_) => {}
            Err(Halt::Waiting(Needs::Policy, _)) => log.end(AttemptState::Cancelled, &[])?,
            Err(Halt::Blocked(_, reason) | Halt::Waiting(_, reason) | Halt::Refused(reason)) => {
                log.end(AttemptState::Failed, std::slice::from_ref(reason))?
            }
            Err(Halt::Idle(_) | Halt::Paused | Halt::Stopped) => log.end(AttemptState::Cancelled, &[])?,
        }
        outcome
    }
}
