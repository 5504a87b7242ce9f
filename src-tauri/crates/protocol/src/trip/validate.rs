//! What an agent's outputs must be before they are published. Each finding is written to the agent.

use super::answers::{self, TestResult};
use super::names::{Artifact, PERSON};
use super::review::{Review, Section};
use super::turns::ROLLBACK;
use super::view::{Answer, Decision};
use crate::text::{Language, excerpt, foreign_prose};
use crate::{Documents, Facts, Output, Submission, Turn};

const DECISIONS: &str =
    "\"Approve with observations\", \"Approve with minor suggestions\" or \"Request revision\"";

/// The rollback proposal, if the turn may make one and did. It then needs no other output.
pub(super) fn proposal<'a>(turn: &Turn, work: &'a Submission) -> Option<&'a String> {
    let may_propose = turn.outputs.iter().any(|output| output.file == ROLLBACK);
    if may_propose { work.files.get(ROLLBACK) } else { None }
}

pub(super) fn findings(documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Vec<String> {
    if let Some(text) = proposal(turn, work) {
        return language(documents, facts, text)
            .map(|finding| format!("{ROLLBACK}: {finding}"))
            .into_iter()
            .collect();
    }
    let mut all = Vec::new();
    for output in turn.outputs.iter().filter(|output| output.target.is_some() || output.required) {
        let found = match work.files.get(&output.file) {
            Some(text) => {
                [form(facts, turn, output, text), language(documents, facts, text).into_iter().collect()]
                    .concat()
            }
            None if output.required => {
                vec![format!("This required output ({}) is missing or blank. Write it.", output.kind)]
            }
            None if is_artifact(output) && accepts_any(turn, work) => {
                vec![format!(
                    "You accepted a request for revision, so write the whole revised {} here.",
                    output.kind
                )]
            }
            None => Vec::new(),
        };
        all.extend(found.into_iter().map(|finding| format!("{}: {finding}", output.file)));
    }
    // A trip that was begun elsewhere may have all its code already.
    if turn.fact("must_change").is_some()
        && work.changed.is_empty()
        && (facts.unchanged || !facts.trip.adopted)
    {
        all.push(
            "No file was changed. Implement the design in the working folder, or propose a rollback."
                .to_owned(),
        );
    }
    all
}

/// The command that was named with the scenarios, whatever the report says, and the report's own.
pub(super) fn evidence(turn: &Turn, work: &Submission) -> Vec<String> {
    let text = work.text("test-report");
    let result =
        answers::test_result(text).map(|stated| stated.value).filter(|_| proposal(turn, work).is_none());
    let prepared = turn.fact("e2e_command").map(str::to_owned);
    let mut lines: Vec<String> = match result {
        Some(TestResult::Pass) => prepared.into_iter().chain(answers::e2e_command(text)).collect(),
        Some(TestResult::Skipped) => prepared.into_iter().collect(),
        _ => Vec::new(),
    };
    lines.dedup();
    lines
}

fn is_artifact(output: &Output) -> bool {
    output.target.as_deref().and_then(Artifact::from_path).is_some()
}

pub(super) fn accepts_any(turn: &Turn, work: &Submission) -> bool {
    let responses = turn.outputs.iter().filter(|output| output.kind == "response");
    responses
        .filter_map(|output| answers::response(work.files.get(&output.file)?))
        .any(|s| s.value == Answer::Accept)
}

fn language(documents: &Documents, facts: &Facts, text: &str) -> Option<String> {
    let by_person = |(path, text): &(&String, &String)| {
        path.ends_with("-person.md") || text.contains("**Author**: Person")
    };
    let persons_words =
        documents.iter().filter(by_person).fold(facts.instruction.clone(), |all, (_, text)| all + text);
    let line = foreign_prose(text, facts.language, &persons_words)?;
    let wanted = if facts.language == Language::Japanese { "Japanese or English" } else { "English" };
    Some(format!(
        "Write your own prose in {wanted}; quotes and code may stay as they are. This line is not: {line}"
    ))
}

fn form(facts: &Facts, turn: &Turn, output: &Output, text: &str) -> Vec<String> {
    let finding = match output.kind.as_str() {
        "review" => return review(text, &output.about, turn.task == "review-plan"),
        "response" => response(output, text),
        "vote" => match answers::vote(text) {
            None => Some("Begin with one line, `**Vote**: support` or `**Vote**: oppose`.".to_owned()),
            Some(stated) => stated.reasons.is_empty().then(|| "Give the reasons for your vote.".to_owned()),
        },
        "test-report" => test_report(facts, text),
        "report" if turn.task == "followup" => answers::route(text).err().map(|name| {
            format!("There is no agent \"{name}\", and none can be added. Route to constructor, architect or planner.")
        }),
        _ => None,
    };
    finding.into_iter().collect()
}

pub(super) fn review(text: &str, about: &[String], of_plan: bool) -> Vec<String> {
    let review = Review::parse(text, about);
    let mut findings: Vec<String> = review.sections.iter().filter_map(section).collect();
    if review.all_concerns().next().is_none() {
        findings.push(
            "The review raises no concern. Name at least one concern or trade-off, even when you approve, \
             as `**Concern**: ...` followed by `**Proposal**: ...`."
                .to_owned(),
        );
    }
    for concern in review.all_concerns().filter(|concern| concern.proposal.is_none()) {
        let words = excerpt(&concern.concern, 60);
        findings
            .push(format!("The concern \"{words}\" has no proposal. Follow it with `**Proposal**: ...`."));
    }
    let all_approve =
        review.sections.iter().all(|section| section.decision().is_some_and(Decision::approves));
    if all_approve && review.overall == Some(Decision::RequestRevision) {
        findings.push(
            "The overall decision requests a revision, but no section does. Say of which artifact."
                .to_owned(),
        );
    }
    if of_plan && review.coherence.is_none() {
        findings
            .push("End with a `## Coherence` section on how the three artifacts fit together.".to_owned());
    }
    findings
}

fn section(section: &Section) -> Option<String> {
    let about = &section.about;
    Some(match section.decision() {
        None if !section.found => format!(
            "There is no decision on {about}. Add a section `## {about}` with `**Decision**: ` and {DECISIONS}."
        ),
        None => format!(
            "The section on {about} does not state exactly one decision. Write `**Decision**: ` and {DECISIONS}."
        ),
        Some(Decision::Approve) => format!("The decision on {about} is a bare approval. Use {DECISIONS}."),
        Some(Decision::RequestRevision) if section.concerns.is_empty() => {
            format!(
                "You request a revision of {about} but raise no concern in its section. Say what must change."
            )
        }
        Some(_) => return None,
    })
}

fn response(output: &Output, text: &str) -> Option<String> {
    let to_person = output.about.last().is_some_and(|reviewer| reviewer == PERSON);
    match answers::response(text).filter(|stated| to_person || stated.value != Answer::NoChange) {
        None => {
            let other = if to_person { "No change" } else { "Escalate" };
            Some(format!(
                "Begin with one line, `**Decision**: Accept and revise` or `**Decision**: {other}`."
            ))
        }
        Some(stated) if stated.value != Answer::Accept && stated.reasons.is_empty() => {
            Some("Give your reasons for not revising.".to_owned())
        }
        Some(_) => None,
    }
}

fn test_report(facts: &Facts, text: &str) -> Option<String> {
    let Some(stated) = answers::test_result(text) else {
        let results = "Pass, Fail, Skipped or Fix scenarios";
        return Some(format!(
            "Begin with one line, `**Result**: ` and {results}, which no later line contradicts."
        ));
    };
    match (stated.value, &facts.trip.e2e) {
        (TestResult::Pass, _) => None,
        (TestResult::Skipped, Some(framework)) => {
            Some(format!("This project has E2E tests ({framework}), so they cannot be skipped. Run them."))
        }
        (result, _) => {
            stated.reasons.is_empty().then(|| format!("Give the reasons for \"{}\".", result.label()))
        }
    }
}
