//! The results of the runner's checks, as every protocol writes them down.

use crate::CheckResult;
use crate::text::{fenced, last_lines, lines, listed_briefly, one_line, section};

pub(crate) const DISPUTED: &str = "is disputed";

fn label(result: &CheckResult) -> String {
    one_line(
        &result.repo.as_ref().map_or_else(|| result.name.clone(), |repo| format!("{repo} {}", result.name)),
    )
}

/// The names of those that failed.
pub(crate) fn failed(results: &[CheckResult]) -> Vec<String> {
    results.iter().filter(|result| result.failure.is_some()).map(label).collect()
}

/// What to log when none failed. It names those that ran, which may be only a plugin's, or none.
pub(crate) fn what_passed(results: &[CheckResult]) -> String {
    let ran: Vec<String> = results.iter().filter(|result| !result.skipped).map(label).collect();
    if ran.is_empty() { "No check ran".to_owned() } else { format!("Passed: {}", listed_briefly(&ran)) }
}

pub(crate) fn report(results: &[CheckResult]) -> String {
    format!("**Result**: {}{}", if failed(results).is_empty() { "Pass" } else { "Fail" }, sections(results))
}

/// A section for each check, each after a blank line.
pub(crate) fn sections(results: &[CheckResult]) -> String {
    let mut body = String::new();
    for result in results {
        let outcome = result.failure.as_deref().unwrap_or(if result.skipped { "skipped" } else { "passed" });
        let session = fenced(&format!("$ {}\n{}", result.command, result.log), "text");
        body += &format!("\n\n## {}: {}\n\n{session}", label(result), one_line(outcome));
    }
    body
}

/// Each check of a report as a line, as in `lint: passed`.
pub(crate) fn outcomes(report: &str) -> Vec<String> {
    lines(report).iter().filter(|line| line.heading.is_some()).map(|line| line.plain()).collect()
}

/// The lines of those that failed.
pub(crate) fn failures(report: &str) -> Vec<String> {
    outcomes(report)
        .into_iter()
        .filter(|outcome| ![": passed", ": skipped"].iter().any(|end| outcome.ends_with(end)))
        .collect()
}

/// Those lines, each with the end of what the check printed.
pub(crate) fn complaints(report: &str) -> String {
    let complaint = |line: &String| {
        let session =
            section(report, &[line.trim_start_matches(|c: char| !c.is_alphabetic()).to_lowercase().as_str()]);
        let session = session.unwrap_or_default();
        let printed: Vec<&str> = session.lines().filter(|line| !line.starts_with("```")).collect();
        format!("{line}\n{}", last_lines(&printed.join("\n"), 12))
    };
    failures(report).iter().map(complaint).collect::<Vec<_>>().join("\n")
}

pub(crate) fn passed(report: &str) -> bool {
    report.starts_with("**Result**: Pass")
}

pub(crate) fn is_dispute(report: &str) -> bool {
    failures(report).iter().any(|line| line.ends_with(DISPUTED))
}
