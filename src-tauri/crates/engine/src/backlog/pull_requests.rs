//! Where the base is protected, the queue opens a pull request and follows it. Merging it is left to the forge's rules.

use std::time::Duration;

use tripdeck_git::{CommitId, Repository as Git};
use tripdeck_protocol::text::{counted, listed_briefly};

use crate::ops::{pr_feedback, pull_request};
use crate::repository::OwnRun;
use crate::run::backlog::{Entry, Fault, Stage};
use crate::sys::forge::{self, Bucket, Route, State};
use crate::sys::{Result, clock};
use crate::wire::{Proposed, PullRequestOptions};

/// The branch as the remote has it. With no network, that is the one that was fetched last.
pub(super) fn fetch(git: &Git, branch: &str) -> Option<CommitId> {
    let Some(route) = Route::find(git, branch, branch, None) else { return git.refs.branch(branch) };
    let tracking = format!("refs/remotes/{}/{branch}", route.base_remote);
    let fetched = git.remotes().fetch(&route.base_remote, &format!("refs/heads/{branch}"), &tracking);
    fetched.ok().or_else(|| git.refs.get(&tracking))
}

pub(super) fn open(run: &OwnRun, entry: &Entry) -> Result<Stage> {
    let options = PullRequestOptions {
        into: entry.into.clone(),
        code_only: entry.code_only,
        ..PullRequestOptions::default()
    };
    let Proposed { addresses, left_to_do } = pull_request::open(&run.repository, run.name(), options, None)?;
    let Some(first) = addresses.first() else { return Ok(Stage::Declined { reason: left_to_do.join("\n") }) };
    let reason = format!("Its {} waits for CI: {}", forge::name_of(first), addresses.join(", "));
    Ok(Stage::Proposed { reason, since: clock::instant(), is_settled: false })
}

/// `None` if it is merged.
pub(super) fn follow(run: &OwnRun, entry: &Entry) -> Result<Option<Stage>> {
    let since = match &entry.stage {
        Stage::Proposed { since, .. } => since.clone(),
        _ => clock::instant(),
    };
    let waited = since
        .parse::<jiff::Timestamp>()
        .map_or(0, |time| jiff::Timestamp::now().as_millisecond() - time.as_millisecond());
    let waited = Duration::from_millis(waited.try_into().unwrap_or(0));
    let is_overdue = waited >= run.config.limits.ci_timeout.0;

    let address = run.first_lane().finish()?.pull_request.unwrap_or_default();
    Ok(match read(run, &address, waited) {
        Ok(News::Merged) => None,
        Ok(News::Other(stage)) => Some(stage),
        Ok(News::Open { reason, is_settled }) => {
            Some(Stage::Proposed { reason, since, is_settled: is_settled || is_overdue })
        }
        // The network may be back in a minute.
        Err(problem) => {
            let was_settled = matches!(entry.stage, Stage::Proposed { is_settled: true, .. });
            let reason = format!("Its {} could not be read. {problem}", forge::name_of(&address));
            Some(Stage::Proposed { reason, since, is_settled: was_settled || is_overdue })
        }
    })
}

enum News {
    Merged,
    Open { reason: String, is_settled: bool },
    Other(Stage),
}

fn read(run: &OwnRun, address: &str, waited: Duration) -> Result<News> {
    let lane = run.first_lane();
    let name = forge::name_of(address);
    let forge = forge::of_address(&lane.git, address)?;
    // Read first, so that the remarks are never older than the head that they are taken for.
    let standing = forge.standing(address)?;
    let remarks = pr_feedback::read(run)?;
    match standing.state {
        State::Open => {}
        State::Merged => {
            fetch(&lane.git, &standing.base);
            return Ok(News::Merged);
        }
        State::Closed => {
            return Ok(News::Other(Stage::Failed {
                reason: format!("Its {name} was closed without a merge: {address}"),
            }));
        }
    }
    if lane.finish()?.last_push.is_some_and(|push| standing.is_behind(&push.commit, &lane.git.objects)) {
        return Ok(News::Open { reason: format!("Its {name} waits for CI: {address}"), is_settled: false });
    }
    if standing.conflicts {
        let reason = format!("Its {name} conflicts with {}.", standing.base);
        return Ok(News::Other(Stage::Refused { reason, fault: Fault::Conflict(Vec::new()) }));
    }

    let (failed, threads): (Vec<_>, Vec<_>) = remarks.into_iter().partition(|remark| remark.is_ci);
    if !failed.is_empty() {
        let names: Vec<String> = failed.iter().map(|remark| format!("`{}`", remark.author)).collect();
        let reason = format!("Its {name} fails {} in CI: {address}", listed_briefly(&names));
        let ids: Vec<String> =
            failed.into_iter().filter(|remark| !remark.handled).map(|remark| remark.id).collect();
        return Ok(News::Other(if ids.is_empty() {
            Stage::Failed { reason }
        } else {
            Stage::Refused { reason, fault: Fault::Ci(ids) }
        }));
    }

    let checks = forge.checks(address)?;
    // A failure that has come since the remarks were read is theirs the next time.
    let is_pending = checks.iter().any(|check| matches!(check.bucket, Bucket::Pending | Bucket::Fail));
    if is_pending || waited < run.config.limits.ci_start.0 {
        return Ok(News::Open { reason: format!("Its {name} waits for CI: {address}"), is_settled: false });
    }
    // Anybody may have written a thread, so only the user passes one on to the agents.
    let reason = match threads.iter().filter(|thread| !thread.handled).count() {
        0 if checks.iter().any(|check| check.bucket == Bucket::Manual) => {
            format!("Its {name} waits for somebody to start a manual job: {address}")
        }
        0 => format!("Its {name} waits to be merged: {address}"),
        count => format!("Its {name} has {}: {address}", counted(count, "unresolved thread")),
    };
    Ok(News::Open { reason, is_settled: true })
}
