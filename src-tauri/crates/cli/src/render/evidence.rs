//! What the checks have shown of some code.

use tripdeck_engine::Evidence;

use super::output::safe;

/// Labelled lines. Those of `in_full` disputes come with their changes.
pub fn rows(evidence: &Evidence, in_full: bool) -> Vec<(&'static str, String)> {
    let mut rows = Vec::from_iter(evidence.verdict.map(|verdict| ("Evidence", verdict.name().to_owned())));
    rows.extend(evidence.grounds.iter().map(|ground| ("", ground.clone())));
    for dispute in &evidence.disputes {
        rows.push((if dispute.accepted { "You accepted" } else { "In dispute" }, dispute.text.clone()));
        for change in dispute.changes.iter().filter(|_| in_full) {
            rows.push(("", format!("{}:{}", change.path, change.line)));
            rows.extend(change.old.lines().map(|line| ("", format!("- {line}"))));
            rows.extend(change.new.lines().map(|line| ("", format!("+ {line}"))));
        }
    }
    rows.extend(evidence.suppressions.iter().map(|line| ("Suppressed", line.clone())));
    rows
}

pub fn of_branch(evidence: &Evidence, failed_checks: &[String]) -> String {
    if !failed_checks.is_empty() {
        return safe(&format!("The checks fail, so there is no verdict.\n{}", failed_checks.join("\n")));
    }
    if evidence.verdict.is_none() {
        return "The branch has no committed change to judge.".to_owned();
    }
    let lines = rows(evidence, true).into_iter().map(|(label, text)| format!("{label:<13}{}", safe(&text)));
    lines.collect::<Vec<_>>().join("\n")
}
