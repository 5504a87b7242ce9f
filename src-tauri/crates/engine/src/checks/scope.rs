//! Runs one of `[checks]`, and tells it what has changed.

use tripdeck_agents::Ending;
use tripdeck_git::CommitId;
use tripdeck_protocol::CheckResult;

use crate::config::CheckTable;
use crate::exec::{AttemptLog, Flow};
use crate::run::Lane;
use crate::sys::Result;
use crate::worktree::WorkdirCheckout;

/// How much of a failing check's output is published, and so reaches the agent that fixes it.
pub(super) const PUBLISHED_LINES: usize = 200;

pub(super) struct Scope {
    pub base: CommitId,
    pub changed: Vec<String>,
}

impl Scope {
    pub fn of(lane: &Lane, base: &CommitId, commit: &CommitId) -> Result<Self> {
        Ok(Self { base: base.clone(), changed: lane.change(base, commit)?.paths })
    }

    /// It is skipped if the change is none of its business.
    pub fn run_check(
        &self,
        checkout: &WorkdirCheckout,
        name: &str,
        check: &CheckTable,
        log: &AttemptLog,
    ) -> Flow<CheckResult> {
        let result = CheckResult { name: name.to_owned(), command: check.line(), ..CheckResult::default() };
        if !check.is_about(&self.changed) {
            return Ok(CheckResult { skipped: true, ..result });
        }

        let executor = &checkout.worktree.executor;
        let mut launch = checkout.alone().shell(executor, &check.run);
        launch.folder.extend(&check.cwd);
        if !launch.folder.is_dir() {
            let failure = format!("has no folder {}", check.cwd.as_deref().unwrap_or_default());
            return Ok(CheckResult { failure: Some(failure), ..result });
        }
        let list =
            log.attach("changed", &self.changed.iter().map(|path| format!("{path}\n")).collect::<String>())?;
        launch.env.push(("TRIPDECK_BASE".into(), Some(self.base.as_str().into())));
        launch.env.push(("TRIPDECK_CHANGED_FILES".into(), Some(list.into())));
        if let Some(timeout) = check.timeout {
            launch.timeout = timeout.0;
        }

        let failure = match (executor.launcher.run_logged(&launch, &result.command, log), check.timeout) {
            (Ending::TimedOut, Some(timeout)) => Some(format!("timed out after {}", String::from(timeout))),
            (ending, _) => executor.launcher.failure(ending)?,
        };
        Ok(CheckResult { failure, log: log.last_words(PUBLISHED_LINES), ..result })
    }
}
