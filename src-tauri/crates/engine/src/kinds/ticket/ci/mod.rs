//! Waits for the CI of a ticket's pull requests, as their forge reports it.

mod verdict;

use std::time::{Duration, Instant};

use tripdeck_protocol::{CheckResult, ticket};

use crate::checks;
use crate::exec::{AttemptLog, Flow, Halt, NewAttempt};
use crate::run::Lane;
use crate::storage::{Storage, user_edits};
use crate::sys::forge::{self, Bucket, Check, Forge, ForgeKind, State};
use crate::sys::{Action, Code, Result, Suggestion};
use crate::worktree::{Event, Worktree};
use verdict::{Head, Look, Obstacle, Times, Verdict};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A network that is away for a moment should not end a night's run.
const FAILURES_IN_A_ROW: u32 = 4;

/// `pull_requests` has each one's repository and address.
pub(super) fn wait(storage: &Storage, id: &str, pull_requests: &[(String, String)]) -> Flow {
    storage.executor.signals.may_start()?;
    storage.worktrees.tell_all(&Event::Rests)?;
    let log = storage.executor.begin(NewAttempt::chore(id, "ci", "Wait for CI"))?;
    let since = Instant::now();
    let mut results = Vec::new();
    for (repo, address) in pull_requests {
        for worktree in storage.worktrees.all().iter().filter(|worktree| worktree.lane.id.as_str() == repo) {
            let forge =
                log.end_on_halt(forge::of_address(&worktree.lane.git, address).map_err(Into::into))?;
            let checks = log.end_on_halt(settled_checks(worktree, &*forge, address, since, &log))?;
            if checks.is_empty() {
                log.note(&format!("No CI ran on {address}."));
            }
            results.extend(checks.iter().map(|check| result(&worktree.lane, &*forge, address, check)));
        }
    }
    checks::end_log(&log, &results)?;
    storage
        .save_documents(&storage.ask(|_, documents, facts| ticket::ci(documents, facts, &results))?, None)?;
    // The wait may have been long.
    user_edits::save_all(storage).map(drop)
}

/// The checks of the commit that was pushed, once no more are to come. There may be none.
fn settled_checks(
    worktree: &Worktree,
    forge: &dyn Forge,
    address: &str,
    since: Instant,
    log: &AttemptLog,
) -> Flow<Vec<Check>> {
    let limits = &worktree.lane.config.limits;
    let signals = &worktree.executor.signals;
    let mut started = since;
    let mut last: Option<(Look, Instant)> = None;
    let mut failures = 0;
    let mut backoff = FIRST_PAUSE.min(limits.ci_start.0);
    loop {
        let mut pause = backoff;
        match look_at(worktree, forge, address) {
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
                match verdict::of(
                    &look,
                    Times { waited: now - started, unchanged: now - changed },
                    limits.ci_start.0,
                ) {
                    Verdict::Settled(checks) => return Ok(checks),
                    Verdict::Blocked(obstacle) => return Err(blocked_by(&worktree.lane, address, obstacle)),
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
            let limit = String::from(limits.ci_timeout);
            return Err(Halt::blocked(format!(
                "CI has not finished on {address} in {limit} (the CI timeout). Resume to wait longer."
            )));
        }
        signals.sleep(pause);
        signals.may_start()?;
        backoff = LONGEST_PAUSE.min(backoff * 2);
    }
}

fn blocked_by(lane: &Lane, address: &str, obstacle: Obstacle) -> Halt {
    match obstacle {
        Obstacle::Cancelled(names) => Halt::blocked(format!(
            "CI was cancelled on {address}: {names}. No lane can fix that.\nRun it again there, then resume."
        )),
        Obstacle::NeedsApproval(names) => Halt::blocked(format!(
            "CI has not started on {address}: a maintainer must approve {names} there.\nResume once that is done."
        )),
        Obstacle::Manual(names) => Halt::blocked(format!(
            "CI on {address} goes no further until somebody starts {names} there.\nResume once that is done."
        )),
        Obstacle::Conflict => {
            let effect = match ForgeKind::of_address(address) {
                ForgeKind::GitHub => "GitHub runs no pull request workflows",
                ForgeKind::GitLab => "it cannot be merged",
            };
            Halt::blocked(format!(
                "{address} conflicts with its base branch, and {effect} until that is resolved.\n\
                 Update the run to merge the base and have the conflict resolved."
            ))
            .suggest(Suggestion::act(Action::Update, lane.run.name()))
        }
        Obstacle::OtherCommits => {
            let push = lane.finish().ok().and_then(|finish| finish.last_push);
            let source = push.and_then(|push| Some(format!(" {} {}", push.remote?, push.branch)));
            Halt::blocked(format!(
                "{address} has commits that this ticket did not push, so its CI is about other code.\n\
                 Run `git pull --no-rebase{}` in {}, then resume.",
                source.unwrap_or_default(),
                lane.worktree.display()
            ))
        }
    }
}

fn look_at(worktree: &Worktree, forge: &dyn Forge, address: &str) -> Result<Look> {
    let pushed = worktree.lane.finish()?.last_push.map_or_else(|| worktree.head(), |push| push.commit);
    // Read first, so that the checks are never older than the head that they are taken for.
    let standing = forge.standing(address)?;
    let is_open = standing.state == State::Open;
    let head = if standing.head == pushed.as_str() {
        Head::Pushed
    } else if !is_open {
        Head::Closed
    } else if standing.is_behind(&pushed, &worktree.objects) {
        Head::Behind
    } else {
        Head::Other
    };
    Ok(Look {
        head,
        conflicts: is_open && standing.conflicts,
        checks: forge.checks(address)?,
        runs: forge.workflow_runs(address, pushed.as_str()),
    })
}

fn result(lane: &Lane, forge: &dyn Forge, address: &str, check: &Check) -> CheckResult {
    let mut result = CheckResult {
        repo: lane.id.repo(),
        name: check.name.clone(),
        command: forge.checks_command(address),
        skipped: check.bucket == Bucket::Skipping,
        ..CheckResult::default()
    };
    if check.bucket == Bucket::Fail {
        let log = forge.failed_log(address, check);
        let log = log.as_deref().unwrap_or("Its log could not be read from here.");
        result.failure = Some("failed in CI".to_owned());
        result.log = format!("{}\n{}\n{log}", check.description, check.link).trim().to_owned();
    }
    result
}
