//! A person's requests become documents and commits, like the agents' work.
//!
//! Their words go in block quotes, where nothing is read as a decision, and never in a commit message.

use super::due::{Stage, State};
use super::names::{self, Artifact, PERSON, PLAN, Role, Series};
use super::plan::{FrontMatter, Position};
use super::publish::plan_review_head;
use super::step::StepBuilder;
use super::view::Decision;
use crate::document::Head;
use crate::request::{concern, concerns, dialogue, filled, words};
use crate::text::{excerpt, listed, listed_briefly, pattern, quoted};
use crate::{Comment, Documents, Facts, Next, Note, Question, Request, Step};

pub(super) fn answer(documents: &Documents, facts: &Facts, request: &Request) -> Result<Step, String> {
    let state = State::read(documents, facts);
    let position = FrontMatter::parse(documents.get(PLAN).map_or("", String::as_str)).position();
    let mut step = StepBuilder::new(documents, facts, PERSON);
    let sentence = match request {
        Request::Approve => review_plan(&mut step, &state, &[])?,
        Request::Revise { text } => {
            let on_each = |artifact: Artifact| Comment::on(&artifact.name(), text);
            review_plan(&mut step, &state, filled(&state.planning.artifacts().map(on_each))?)?
        }
        Request::Comments { comments } if question(&state) == Some(Question::Plan) => {
            review_plan(&mut step, &state, filled(comments)?)?
        }
        Request::Comments { comments } => comment(&mut step, documents, filled(comments)?)?,
        Request::Note { text } => {
            note(&mut step, documents, None, &quoted(words(text, "what they should know")?), text)
        }
        Request::Changes { text, comments } => {
            review_code(&mut step, documents, &state, facts, concerns(text, comments)?, None)?;
            "Request changes to the code".to_owned()
        }
        Request::Answers { questions, text } => {
            step.amend(
                "Questions Answered",
                &format!("Asked: {} Answered: {text}", excerpt(questions, 1000)),
            );
            note(
                &mut step,
                documents,
                None,
                &dialogue(questions, words(text, "what you have decided")?),
                text,
            );
            "Answer the team's questions".to_owned()
        }
        Request::Resolve { branch, commit, conflicts, .. } => {
            let text = format!(
                "This file conflicts with {branch}. Resolve it so that the intent of both sides is kept."
            );
            let conflict = |path: &String| concern(&Comment::on(path, &text), true);
            let gist = format!("Conflicts with {branch}: {}", listed_briefly(conflicts));
            review_code(
                &mut step,
                documents,
                &state,
                facts,
                (conflicts.iter().map(conflict).collect(), &gist),
                Some(commit),
            )?;
            "Send the merge conflicts to the Constructor".to_owned()
        }
        Request::Rollback { reason } => propose(&mut step, documents, &state, words(reason, "why")?)?,
        Request::Vote { support, reason } => vote(&mut step, &state, *support, words(reason, "why")?)?,
        Request::Followup { text } => {
            if position != Some(Position::done()) || state.rollbacks.iter().any(|rollback| rollback.is_open())
            {
                return Err("a follow-up needs a trip that is done, and this one is not".to_owned());
            }
            follow_up(&mut step, documents, &state, words(text, "what you want")?)
        }
    };
    Ok(step.finish(&sentence))
}

pub(super) fn edits(documents: &Documents, facts: &Facts, what: &Note) -> Step {
    let mut step = StepBuilder::new(documents, facts, PERSON);
    step.event(&what.event, &what.target, &what.impact);
    step.finish(&what.sentence)
}

fn question(state: &State) -> Option<Question> {
    match state.due.next {
        Next::Wait(question, _) | Next::Blocked(Some(question), _) | Next::AtLimit(question, ..) => {
            Some(question)
        }
        _ => None,
    }
}

/// A section for each artifact that was commented on, in which `opening` comes before the concerns.
fn sections(
    comments: &[Comment],
    artifacts: &[Artifact],
    opening: &str,
) -> Result<(Vec<Artifact>, String), String> {
    let names: Vec<String> = artifacts.iter().map(|artifact| artifact.name()).collect();
    if let Some(stray) = comments.iter().find(|comment| !names.contains(&comment.on)) {
        return Err(format!("`{}` is not among {}", stray.on, listed(&names)));
    }
    let on = |artifact: Artifact| comments.iter().filter(move |comment| comment.on == artifact.name());
    let about: Vec<Artifact> =
        artifacts.iter().copied().filter(|artifact| on(*artifact).next().is_some()).collect();
    let section = |artifact: &Artifact| {
        let concerns: Vec<String> = on(*artifact).map(|comment| concern(comment, false)).collect();
        format!("## {}\n\n{opening}{}", artifact.name(), concerns.join("\n\n"))
    };
    let text = about.iter().map(section).collect::<Vec<_>>().join("\n\n");
    Ok((about, text))
}

fn decision(decision: Decision) -> String {
    format!("**Decision**: {}\n\n", decision.label())
}

/// With no comments it approves the plan.
fn review_plan(step: &mut StepBuilder, state: &State, comments: &[Comment]) -> Result<String, String> {
    match question(state) {
        Some(Question::Plan) => {}
        Some(Question::Vote) => return Err("it waits for your vote on a rollback, not for a plan".to_owned()),
        _ => return Err("it does not wait for a decision on its plan".to_owned()),
    }
    let round = state.planning.round + 1;
    let plan = state.planning.artifacts();
    let path = names::plan_review(round, PERSON);
    let head = |about: &[Artifact]| {
        plan_review_head(round, "Person", &about.iter().map(|a| a.name()).collect::<Vec<_>>())
    };
    if comments.is_empty() {
        let approvals =
            plan.map(|artifact| format!("## {}\n\n{}", artifact.name(), decision(Decision::Approve)));
        step.write(&path, head(&plan).above(&approvals.concat()));
        step.event("plan-approved", &path, "The user approved the plan");
        return Ok("Approve the plan for coding".to_owned());
    }
    let (about, body) = sections(comments, &plan, &decision(Decision::RequestRevision))?;
    let mut texts: Vec<&str> = comments.iter().map(|comment| comment.text.as_str()).collect();
    texts.dedup();
    step.write(&path, head(&about).above(&body));
    step.event("revision-requested", &path, &excerpt(&texts.join(" "), 200));
    step.amend("Revision Requested by the User", &texts.join(" "));
    Ok("Request a revision of the plan".to_owned())
}

fn comment(step: &mut StepBuilder, documents: &Documents, comments: &[Comment]) -> Result<String, String> {
    let (about, body) = sections(comments, &Artifact::all(documents), "")?;
    let mut authors: Vec<String> = about.iter().map(|artifact| artifact.owner.to_string()).collect();
    authors.dedup();
    Ok(note(step, documents, Some(authors.join(", ")), &body, &comments[0].text))
}

fn note(
    step: &mut StepBuilder,
    documents: &Documents,
    readers: Option<String>,
    body: &str,
    gist: &str,
) -> String {
    let number = Series::NOTE.next_number(documents);
    let path = Series::NOTE.path(number);
    let head = Head::new(&format!("Note {number}")).field("Author", "Person");
    step.write(&path, head.optional("For", readers).above(body));
    step.event("note-added", &path, &excerpt(gist, 200));
    format!("Leave note {number} for the next turns")
}

fn review_code(
    step: &mut StepBuilder,
    documents: &Documents,
    state: &State,
    facts: &Facts,
    (concerns, gist): (Vec<String>, &str),
    merges: Option<&String>,
) -> Result<(), String> {
    if state.coding.last(Series::IMPLEMENT).is_none() {
        return Err("its current plan has no code yet".to_owned());
    }
    let number = Series::PERSONS_REVIEW.next_number(documents);
    let head = Head::new(&format!("The user's code review {number}"))
        .field("Reviewer", "Person")
        .optional("Merges", merges);
    let body = format!("## code\n\n{}{}", decision(Decision::RequestRevision), concerns.join("\n\n"));
    let path = Series::PERSONS_REVIEW.path(number);
    step.write(&path, state.coding.stamped(head).tree(Some(&facts.tree)).above(&body));
    step.event("changes-requested", &path, &excerpt(gist, 200));
    Ok(())
}

fn propose(
    step: &mut StepBuilder,
    documents: &Documents,
    state: &State,
    reason: &str,
) -> Result<String, String> {
    if state.due.stage < Stage::Build {
        return Err("it is still planning, so there is nothing to roll back".to_owned());
    }
    if let Some(open) = state.rollbacks.iter().find(|rollback| rollback.is_open()) {
        return Err(format!("rollback {} is still open; it must be decided first", open.number));
    }
    let number = Series::ROLLBACK.next_number(documents);
    let head = Head::new(&format!("Rollback Proposal v{number}"))
        .field("Author", "Person")
        .field("Status", "proposed");
    let path = Series::ROLLBACK.path(number);
    step.write(&path, state.coding.stamped(head).above(&quoted(reason)));
    step.event("rollback-proposed", &path, &excerpt(reason, 200));
    Ok(format!("Propose rollback {number} to return to planning"))
}

fn vote(step: &mut StepBuilder, state: &State, support: bool, reason: &str) -> Result<String, String> {
    let open = state.rollbacks.iter().find(|rollback| rollback.is_open());
    let (Some(open), Some(Question::Vote)) = (open, question(state)) else {
        return Err("it does not wait for your vote".to_owned());
    };
    let number = open.number;
    let word = if support { "support" } else { "oppose" };
    let path = names::vote(number, PERSON);
    let head = Head::new(&format!("Vote on Rollback v{number}"));
    step.write(
        &path,
        head.field("Author", "Person").above(&format!("**Vote**: {word}\n\n{}", quoted(reason))),
    );
    let sentence = format!("Vote to {word} rollback {number}");
    step.event("rollback-voted", &path, &sentence);
    Ok(sentence)
}

fn follow_up(step: &mut StepBuilder, documents: &Documents, state: &State, text: &str) -> String {
    let number = Series::REQUEST.next_number(documents);
    // One that begins with a role's name needs no turn to route it.
    let named = pattern!(r"(?i)^(?:@(\w+)[:,]?|(\w+):)\s+\S").captures(text);
    let role = named.and_then(|parts| Role::parse(&parts.get(1).or(parts.get(2))?.as_str().to_lowercase()));
    let head = Head::new(&format!("Follow-up request {number}")).field("Author", "Person");
    let head = head.optional("Routed to", role);
    let path = Series::REQUEST.path(number);
    step.write(&path, head.field("Plan", state.coding.plan).above(&quoted(text)));
    step.move_to(&Position::followup(), state.coding.iteration());
    step.event("followup-started", &path, &excerpt(text, 200));
    format!("Make follow-up request {number}")
}
