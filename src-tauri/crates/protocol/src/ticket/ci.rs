//! The record of what the pull requests' CI has found. Only checks that ran can make it a pass.

use super::files::Files;
use super::names::Kind;
use super::release::Released;
use super::view::CiOutcome;
use crate::text::{lines, listed, listed_briefly};
use crate::{CheckResult, results};

const NO_CI: &str = "no CI ran";

impl CiOutcome {
    /// As a record's result.
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Passed => "Pass",
            Self::Failed => "Fail",
            Self::Skipped => "Skipped",
            Self::NotRun => "No CI ran",
        }
    }

    /// As a sentence about one pull request, without its full stop.
    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "CI passed",
            Self::Failed => "CI failed",
            Self::Skipped => "CI skipped every check",
            Self::NotRun => "No CI ran",
        }
    }
}

/// Each heading of a record, as its repository and how the check ended.
fn entries(record: &str) -> Vec<(&str, CiOutcome)> {
    let mut entries = Vec::new();
    for line in lines(record).iter().filter(|line| line.heading.is_some()) {
        let Some((check, ending)) = line.raw.trim_start_matches(['#', ' ']).rsplit_once(": ") else {
            continue;
        };
        let outcome = match ending.trim() {
            "passed" => CiOutcome::Passed,
            "skipped" => CiOutcome::Skipped,
            NO_CI => CiOutcome::NotRun,
            _ => CiOutcome::Failed,
        };
        entries.push((check.split(' ').next().unwrap_or_default(), outcome));
    }
    entries
}

/// One repository's. Skipped checks beside one that passed are usual, and do not count against it.
pub(super) fn outcome_in(record: &str, repo: &str) -> CiOutcome {
    let entries = entries(record);
    let mut order = [CiOutcome::Failed, CiOutcome::Passed, CiOutcome::Skipped].into_iter();
    order.find(|outcome| entries.contains(&(repo, *outcome))).unwrap_or(CiOutcome::NotRun)
}

/// The worst of any repository. It is read from the checks, since older records say "Pass" above none.
pub(super) fn outcome(record: &str) -> CiOutcome {
    let all: Vec<CiOutcome> = entries(record).iter().map(|(repo, _)| outcome_in(record, repo)).collect();
    let mut order = [CiOutcome::Failed, CiOutcome::NotRun, CiOutcome::Skipped, CiOutcome::Passed].into_iter();
    order.find(|outcome| all.contains(outcome)).unwrap_or(CiOutcome::NotRun)
}

/// The repositories that have a pull request.
pub(super) fn proposed(files: &Files) -> Vec<String> {
    let lanes = files.last(Kind::Release).map(Released::all).unwrap_or_default();
    lanes.into_iter().filter(|lane| lane.pull_request.is_some()).map(|lane| lane.repo).collect()
}

/// The record's body, and its sentence for the event log.
pub(super) fn report(files: &Files, found: &[CheckResult]) -> (String, String) {
    let repos = proposed(files);
    let mut sections = results::sections(found);
    for repo in &repos {
        if !found.iter().any(|result| result.repo.as_ref() == Some(repo)) {
            sections +=
                &format!("\n\n## {repo}: {NO_CI}\n\nNo check was reported for the commit that was pushed.");
        }
    }

    let overall = outcome(&sections);
    let sentence = if overall == CiOutcome::Failed {
        format!("CI failed: {}", listed_briefly(&results::failed(found)))
    } else if repos.iter().all(|repo| outcome_in(&sections, repo) == overall) {
        overall.words().to_owned()
    } else {
        let each = |repo: &String| format!("{} in {repo}", outcome_in(&sections, repo).words());
        repos.iter().map(each).collect::<Vec<_>>().join(". ")
    };
    let skipped: Vec<&str> =
        found.iter().filter(|result| result.skipped).map(|result| result.name.as_str()).collect();
    let body = format!("**Result**: {}{sections}", overall.label());
    if overall == CiOutcome::Passed && !skipped.is_empty() {
        return (body, format!("{sentence}, and skipped {}", listed(&skipped)));
    }
    (body, sentence)
}
