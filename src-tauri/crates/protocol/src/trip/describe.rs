//! A finished trip as a pull request's title and description, which are always English.

use super::view::ReviewView;
use crate::text::{
    LONGEST_SECTION, Language, capitalize, demoted, excerpt, foreign_prose, quoted, sections, title,
};
use crate::{Documents, Facts, results};

pub(super) fn describe(documents: &Documents, facts: &Facts) -> (String, String) {
    let (trip, Facts { instruction, folder, .. }) = (super::view(documents, Some(facts)), facts);
    let english = |text: &str, path: &str| {
        let fits = text.chars().count() <= LONGEST_SECTION
            && foreign_prose(text, Language::English, instruction).is_none();
        if fits { demoted(text) } else { format!("See `{folder}/{path}`.") }
    };
    let last = |kind: &str| trip.reports.iter().rfind(|report| report.kind == kind);
    let review =
        trip.reviews.iter().rfind(|review| review.number.is_some() && review.reviewer == "architect");
    let mut evidence = Vec::new();
    match last("checks").filter(|checks| checks.current == Some(true)) {
        Some(checks) => {
            evidence.extend(results::outcomes(&checks.body).iter().map(|line| format!("- Check {line}")))
        }
        None => evidence.push("- No checks are configured".to_owned()),
    }
    let decision = review.and_then(|review| review.sections.first()?.decision);
    evidence.extend(decision.map(|decision| format!("- The Architect's review: {}", decision.label())));
    evidence.extend(last("test").and_then(|test| {
        Some(format!(
            "- The Planner's E2E test: {} (evidence: {})",
            test.result.as_ref()?,
            test.evidence.as_ref()?
        ))
    }));
    let course = [
        ("Request", Some(quoted(&instruction.chars().take(LONGEST_SECTION).collect::<String>()))),
        ("Verification", Some(evidence.join("\n"))),
        (
            "Concerns that did not block",
            review.and_then(|review| Some(english(&concerns(review)?, &review.path))),
        ),
        ("How the plan changed", Some(english(&trip.amendments, "plan.md"))),
    ];
    let artifacts = ["direction", "model", "design"].into_iter().filter_map(|kind| {
        let artifact = trip.artifacts.iter().rfind(|artifact| artifact.kind == kind)?;
        let content = artifact
            .body
            .rsplit_once("\n## Review Notes")
            .map_or(artifact.body.as_str(), |(content, _)| content);
        let name = format!("{} (v{})", capitalize(kind), artifact.version);
        Some((name, Some(english(content.trim(), &artifact.path))))
    });
    let body = sections(course.map(|(name, text)| (name.to_owned(), text)).into_iter().chain(artifacts));
    let footer = format!(
        "Written by coding agents in a Tripdeck trip. Every version, review and vote is in `{folder}/`."
    );
    (title(&facts.name, instruction), format!("{body}\n\n---\n\n{footer}"))
}

fn concerns(review: &ReviewView) -> Option<String> {
    let all = review.sections.iter().flat_map(|section| &section.concerns);
    let item = |concern: &super::Concern| {
        format!(
            "- {} Proposal: {}",
            excerpt(&concern.concern, 600),
            excerpt(concern.proposal.as_deref().unwrap_or("none"), 600)
        )
    };
    Some(all.map(item).collect::<Vec<_>>().join("\n")).filter(|list| !list.is_empty())
}
