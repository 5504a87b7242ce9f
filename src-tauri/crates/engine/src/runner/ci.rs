//! Waits for the CI of a ticket's pull requests, as `gh` reports it.

use std::time::{Duration, Instant};

use tripdeck_protocol::{CheckResult, ticket};

use super::{Flow, Halt, Lane, Runner};
use crate::gh::{self, Bucket, Check};
use crate::store::AttemptLog;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// How long a host may take to notice a push, and to list the checks of its workflows.
const SLOW_START: Duration = Duration::from_secs(90);
/// A network that is away for a moment should not end a night's run.
const FAILURES_IN_A_ROW: u32 = 4;

impl Runner {
    pub(super) async fn watch_ci(&self, id: &str, pull_requests: &[(String, String)]) -> Flow {
        self.may_start()?;
        self.expose(false)?;
        // Not even without the sandbox does anything of the run write meanwhile.
        self.lanes.iter().for_each(|lane| lane.hands_off.set(true));
        self.mark_busy(None, None)?;
        let log = self.begin(id, ("lead", "ci"), "Wait for CI", None)?;
        let (mut results, since) = (Vec::new(), Instant::now());
        for (repo, address) in pull_requests {
            for lane in self.lanes_of(Some(repo)) {
                let checks = self.logged(&log, self.settled_checks(lane, address, since, &log)).await?;
                results.extend(checks.iter().map(|check| result(lane, address, check)));
            }
        }
        Self::end_with(&log, &results)?;
        let step = ticket::ci(&self.documents.borrow(), &self.facts()?, &results);
        self.keep_documents(&step, None).await?;
        // The wait may have been long, and nothing of the run could write.
        self.keep_persons_edits().await
    }

    async fn settled_checks(
        &self,
        lane: &Lane,
        address: &str,
        since: Instant,
        log: &AttemptLog,
    ) -> Flow<Vec<Check>> {
        let (root, limit) = (&lane.run.git.root, self.run.config.limits.ci_timeout);
        let expects_checks = lane.objects.entry(&lane.head(), ".github/workflows").is_some();
        let (mut pause, mut failures) = (FIRST_PAUSE, 0);
        loop {
            let is_early = since.elapsed() < SLOW_START;
            // Just after a fix is pushed, the host still reports on the commit before it.
            let is_behind = is_early
                && gh::head(root, address)
                    .is_some_and(|head| head != lane.head() && lane.objects.contains(&lane.head(), &head));
            match gh::checks(root, address) {
                Err(problem) if failures + 1 >= FAILURES_IN_A_ROW => return Err(problem.into()),
                Err(_) => failures += 1,
                Ok(checks) => {
                    failures = 0;
                    let named = |bucket| {
                        checks
                            .iter()
                            .filter(|check| check.bucket == bucket)
                            .map(|check| check.name.as_str())
                            .collect::<Vec<_>>()
                            .join(", ")
                    };
                    let is_pending = is_behind
                        || !named(Bucket::Pending).is_empty()
                        || (checks.is_empty() && expects_checks && is_early);
                    if !is_pending && named(Bucket::Fail).is_empty() && !named(Bucket::Cancel).is_empty() {
                        let reason = format!(
                            "CI was cancelled on {address}: {}. No lane can mend that.\nRun it again there, then resume.",
                            named(Bucket::Cancel)
                        );
                        return Err(Halt::blocked(reason));
                    }
                    if !is_pending {
                        return Ok(checks);
                    }
                    log.note(&format!("{address} is not through CI yet. {}", named(Bucket::Pending)));
                }
            }
            if since.elapsed() > limit.0 {
                return Err(Halt::blocked(format!(
                    "CI has not finished on {address} in {} (limits.ci_timeout). Resume to wait longer.",
                    String::from(limit)
                )));
            }
            tokio::select! {
                () = self.stop.cancelled() => {}
                () = tokio::time::sleep(pause) => pause = LONGEST_PAUSE.min(pause * 2),
            }
            self.may_start()?;
        }
    }
}

fn result(lane: &Lane, address: &str, check: &Check) -> CheckResult {
    let failed = check.bucket == Bucket::Fail;
    let log = failed.then(|| gh::failed_log(&lane.run.git.root, &check.link)).flatten().unwrap_or_default();
    CheckResult {
        skipped: false,
        repo: Some(lane.run.repo().to_owned()),
        name: check.name.clone(),
        command: format!("gh pr checks {address}"),
        failure: failed.then(|| "failed in CI".to_owned()),
        log: format!("{}\n{}\n{log}", check.description, check.link).trim().to_owned(),
    }
}
