//! Holds a trip's documents, as they lie, against the rules that its turns are held to.

use super::due::{Stage, State};
use super::names::{EVENT_LOG, PERSON, PLAN};
use super::plan::{FrontMatter, Position};
use super::{read, validate};
use crate::{Documents, Facts, Finding};

/// With `facts`, as for Tripdeck's own trips, it also checks that "done" holds for the code.
pub(super) fn audit(documents: &Documents, facts: Option<&Facts>) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut note = |error, file: &str, message: &str| {
        findings.push(Finding { error, file: file.to_owned(), message: message.to_owned() });
    };
    let position = documents.get(PLAN).map(|plan| FrontMatter::parse(plan).position());
    match &position {
        None => note(true, PLAN, "The file is missing."),
        Some(None) => note(true, PLAN, "The front matter has no phase and step."),
        Some(Some(_)) => {}
    }
    if !documents.contains_key(EVENT_LOG) {
        note(true, EVENT_LOG, "The file is missing.");
    }
    let view = read::view(documents, facts);
    for artifact in
        view.artifacts.iter().filter(|artifact| artifact.author.is_none() || artifact.status.is_none())
    {
        note(false, &artifact.path, "The Author or the Status field is missing.");
    }
    for review in view.reviews.iter().filter(|review| review.reviewer != PERSON) {
        let about: Vec<String> = review.sections.iter().map(|section| section.about.clone()).collect();
        if about.is_empty() {
            note(facts.is_some(), &review.path, "No decision on an artifact or on the code was found.");
            continue;
        }
        for message in validate::review(&review.body, &about, review.round.is_some()) {
            note(true, &review.path, &message);
        }
    }
    for response in view.responses.iter().filter(|response| response.answer.is_none()) {
        note(facts.is_some(), &response.path, "It is unclear whether it accepts or escalates.");
    }
    for vote in
        view.rollbacks.iter().flat_map(|rollback| &rollback.votes).filter(|vote| vote.support.is_none())
    {
        note(true, &vote.path, "It is unclear whether it supports or opposes.");
    }
    let unfinished = facts.is_some_and(|facts| State::read(documents, facts).due.stage != Stage::Done);
    if position.flatten() == Some(Position::done()) && unfinished {
        note(
            true,
            PLAN,
            "It says done, but the checks, review and test are not all valid for the current code.",
        );
    }
    findings
}
