//! Waits for the CI of a ticket's pull requests, as `gh` reports it.

mod verdict;

use std::time::{Duration, Instant};

use tripdeck_protocol::{CheckResult, ticket};

use super::{Flow, Halt, Lane, Runner};
use crate::forge::{self, Bucket, Check};
use crate::store::AttemptLog;
use crate::{Code, Result};
use verdict::{Head, Look, Obstacle, Times, Verdict};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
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
        let since = Instant::now();
        let mut results = Vec::new();
        for (repo, address) in pull_requests {
            for lane in self.lanes_of(Some(repo)) {
                let checks = self.logged(&log, self.settled_checks(lane, address, since, &log)).await?;
                if checks.is_empty() {
                    log.note(&format!("No CI ran on {address}."));
                }
                results.extend(checks.iter().map(|check| result(lane, address, check)));
            }
        }
        Self::end_with(&log, &results)?;
        let step = ticket::ci(&self.documents.borrow(), &self.facts()?, &results);
        self.keep_documents(&step, None).await?;
        // The wait may have been long, and nothing of the run could write.
        self.keep_persons_edits().await
    }

    /// The checks of the commit that was pushed, once no more are to come. There may be none.
    async fn settled_checks(
        &self,
        lane: &Lane,
        address: &str,
        since: Instant,
        log: &AttemptLog,
    ) -> Flow<Vec<Check>> {
        let limits = &self.run.config.limits;
        let mut started = since;
        let mut last: Option<(Look, Instant)> = None;
        let mut failures = 0;
        let mut backoff = FIRST_PAUSE.min(limits.ci_start.0);
        loop {
            let mut pause = backoff;
            match look_at(lane, address) {
                Err(problem) if problem.code == Code::Refused || failures + 1 >= FAILURES_IN_A_ROW => {
                    return Err(problem.into());
                }
                Err(_) => failures += 1,
                Ok(look) => {
                    failures = 0;
                    let now = Instant::now();
                    // CI cannot start before the host has noticed the push.
                    if last.as_ref().is_some_and(|(earlier, _)| earlier.head == Head::Behind) {
                        started = now;
                    }
                    let changed = match last.take() {
                        Some((earlier, changed)) if earlier == look => changed,
                        _ => now,
                    };
                    let times = Times { waited: now - started, unchanged: now - changed };
                    match verdict::of(&look, times, limits.ci_start.0) {
                        Verdict::Settled(checks) => return Ok(checks),
                        Verdict::Blocked(obstacle) => return Err(self.blocked_by(lane, address, obstacle)),
                        Verdict::Running(what) => log.note(&format!("{address} is waiting for {what}.")),
                        Verdict::MayGrow(time) => {
                            log.note(&format!("Waiting to see whether more checks start on {address}."));
                            pause = time.min(LONGEST_PAUSE);
                        }
                    }
                    last = Some((look, changed));
                }
            }
            if since.elapsed() > limits.ci_timeout.0 {
                return Err(Halt::blocked(format!(
                    "CI has not finished on {address} in {} (limits.ci_timeout). Resume to wait longer.",
                    String::from(limits.ci_timeout)
                )));
            }
            tokio::select! {
                () = self.stop.cancelled() => {}
                () = tokio::time::sleep(pause) => backoff = LONGEST_PAUSE.min(backoff * 2),
            }
            self.may_start()?;
        }
    }

    fn blocked_by(&self, lane: &Lane, address: &str, obstacle: Obstacle) -> Halt {
        Halt::blocked(match obstacle {
            Obstacle::Cancelled(names) => {
                format!(
                    "CI was cancelled on {address}: {names}. No lane can fix that.\nRun it again there, then resume."
                )
            }
            Obstacle::NeedsApproval(names) => format!(
                "CI has not started on {address}: a maintainer must approve {names} there.\nResume once that is done."
            ),
            Obstacle::Conflict => format!(
                "{address} conflicts with its base branch, and GitHub runs no pull request workflows until that is resolved.\n\
                 `tripdeck update {}` merges the base in and has the conflict resolved.",
                self.run.record.name
            ),
            Obstacle::OtherCommits => {
                let published = lane.run.finish().ok().and_then(|finish| finish.published);
                let source = published.and_then(|push| Some(format!(" {} {}", push.remote?, push.branch)));
                format!(
                    "{address} has commits that this ticket did not push, so its CI is about other code.\n\
                     Run `git pull --no-rebase{}` in {}, then resume.",
                    source.unwrap_or_default(),
                    lane.run.worktree().display()
                )
            }
        })
    }
}

fn look_at(lane: &Lane, address: &str) -> Result<Look> {
    let root = &lane.run.git.root;
    let pushed = lane.run.finish()?.published.map_or_else(|| lane.head(), |published| published.commit);
    // Read first, so that the checks are never older than the head that they are taken for.
    let standing = forge::standing(root, address)?;
    let is_open = !["MERGED", "CLOSED"].contains(&standing.state.as_str());
    let head = if standing.head_ref_oid == pushed {
        Head::Pushed
    } else if !is_open {
        Head::Closed
    } else if lane.objects.contains(&pushed, &standing.head_ref_oid) {
        Head::Behind
    } else {
        Head::Other
    };
    Ok(Look {
        head,
        conflicts: is_open && standing.mergeable == "CONFLICTING",
        checks: forge::checks(root, address)?,
        runs: forge::workflow_runs(root, address, &pushed).unwrap_or_default(),
    })
}

fn result(lane: &Lane, address: &str, check: &Check) -> CheckResult {
    let mut result = CheckResult {
        repo: Some(lane.run.repo().to_owned()),
        name: check.name.clone(),
        command: format!("gh pr checks {address}"),
        skipped: check.bucket == Bucket::Skipping,
        ..CheckResult::default()
    };
    if check.bucket == Bucket::Fail {
        let log = forge::failed_log(&lane.run.git.root, address, check);
        let log = log.as_deref().unwrap_or("Its log could not be read from here.");
        result.failure = Some("failed in CI".to_owned());
        result.log = format!("{}\n{}\n{log}", check.description, check.link).trim().to_owned();
    }
    result
}
