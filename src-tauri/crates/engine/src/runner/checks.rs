//! The runner runs the checks itself. An agent's word that they pass is not evidence.

use tripdeck_agents::run_program;
use tripdeck_protocol::{Access, CheckResult};

use super::confinement::denial_hint;
use super::desk::Desk;
use super::inspection::Author;
use super::{Flow, Halt, Lane, Runner};
use crate::AttemptState;
use crate::store::{AttemptLog, Setup};

/// How much of a failing check's output is published, and so reaches the agent that fixes it.
const PUBLISHED_LINES: usize = 200;

impl Runner {
    pub(super) async fn run_checks(&self, id: &str) -> Flow {
        let _place = self.wait_for_place().await?;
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
        for (name, line) in &lane.run.config.checks {
            let failure = self.run_shell(&desk, line, log).await?;
            results.push(result(name, line, failure));
        }
        // Only now, since one check may use what an earlier one built.
        if let Some(trespass) =
            self.inspect(&desk, Access::Run, Author { id, name: "A check", log: Some(log) })?.trespass
        {
            results.push(CheckResult {
                log: trespass,
                ..result("all checks", "git status", Some("edited tracked files".to_owned()))
            });
        }
        Ok(results)
    }

    /// Runs a shell line with the desk open for writing, and says how it failed if it did.
    pub(super) async fn run_shell(
        &self,
        desk: &Desk<'_>,
        line: &str,
        log: &AttemptLog,
    ) -> Flow<Option<String>> {
        let sandbox = self.opened(self.read_only_sandbox(Vec::new())?, desk);
        let shell = if cfg!(windows) { ["cmd", "/C"] } else { ["sh", "-c"] };
        let command = shell.into_iter().chain([line]).map(Into::into).collect();
        log.command(line);
        let failure =
            self.failure(run_program(&self.launch(command, &desk.folder, &sandbox), "", log).await)?;
        let hint = Some(denial_hint(&log.last_words(PUBLISHED_LINES)))
            .filter(|hint| failure.is_some() && !hint.is_empty());
        hint.inspect(|hint| log.note(hint));
        Ok(failure)
    }

    /// Ends an attempt's record if its work halts the run.
    pub(super) async fn logged<T>(&self, log: &AttemptLog, work: impl Future<Output = Flow<T>>) -> Flow<T> {
        let outcome = work.await;
        match &outcome {
            Ok(_) => {}
            Err(Halt::Waiting(crate::Needs::Policy, _)) => log.end(AttemptState::Cancelled, &[])?,
            Err(Halt::Blocked(_, reason) | Halt::Waiting(_, reason) | Halt::Refused(reason)) => {
                log.end(AttemptState::Failed, std::slice::from_ref(reason))?
            }
            Err(Halt::Idle(_) | Halt::Paused | Halt::Stopped) => log.end(AttemptState::Cancelled, &[])?,
        }
        outcome
    }
}
