//! A loop as a pull request's title and description.

use super::read::{last_verdict, summary, view};
use crate::text::{demoted, quoted, sections, title};
use crate::{Documents, Facts, results};

pub(super) fn describe(documents: &Documents, facts: &Facts) -> (String, String) {
    let view = view(documents, Some(facts));
    let mission = summary(documents).mission.unwrap_or_default();
    let last = view.iterations.last();
    let checks = last.and_then(|last| last.checks.as_deref()).map(results::outcomes).unwrap_or_default();
    let criteria = last
        .iter()
        .flat_map(|last| &last.criteria)
        .map(|found| format!("- {}: {}", found.name, if found.passed { "PASS" } else { "FAIL" }));
    let evidence: Vec<String> = checks.iter().map(|line| format!("- Check {line}")).chain(criteria).collect();
    let course = view.iterations.iter().map(|it| {
        format!(
            "{}. {} ({})",
            it.number,
            it.summary.as_deref().unwrap_or("Not logged"),
            it.verdict.as_deref().unwrap_or("no verdict")
        )
    });
    let follow_ups = last_verdict(documents).and_then(|verdict| verdict.section(&["non-blocking"]));
    let body = sections([
        ("Goal", Some(quoted(&mission))),
        ("Verification", Some(evidence.join("\n"))),
        ("Iterations", Some(course.collect::<Vec<_>>().join("\n"))),
        ("Observations that did not block", follow_ups.map(|text| demoted(&text))),
    ]);
    let footer = format!(
        "Written by coding agents in a Tripdeck loop. Every plan, report and verdict is in `{}/`.",
        facts.folder
    );
    (title(&facts.name, &mission), format!("{body}\n\n---\n\n{footer}"))
}
