//! The leader's own steps: it alone opens gates, and it logs why.

use super::adoption;
use super::due::{Stage, State};
use super::names::{Artifact, EVENT_LOG, LEAD, PLAN};
use super::notes::deliver_notes;
use super::plan::{self, FrontMatter, Position};
use super::planning::{MAX_ROUNDS, Objection};
use super::step::StepBuilder;
use crate::document::{Document, with_field};
use crate::events;
use crate::text::{capitalize, excerpt, listed};
use crate::{Documents, Facts, Next, Note, Step};

pub(super) fn next(documents: &Documents, facts: &Facts) -> Next {
    if let Some(step) = adoption::step(documents, facts) {
        return Next::Step(step);
    }
    let Some(plan) = documents.get(PLAN) else { return Next::Step(begin(documents, facts)) };
    let front = FrontMatter::parse(plan);
    let Some(from) = front.position() else {
        let reason = "plan.md has no phase and step in its front matter. Restore it from git, then resume.";
        return Next::Blocked(None, reason.to_owned());
    };
    let state = State::read(documents, facts);
    let mut step = StepBuilder::new(documents, facts, LEAD);
    let restamped = update_statuses(&mut step, documents, &state);
    match &state.due.position {
        Some(to) if *to != from || front.iteration != Some(state.iteration()) => {
            step.move_to(to, state.iteration());
            let sentence = log_transition(&mut step, &state, facts, &from, to);
            let gate = match to.step.as_str() {
                "concurrent-launch" => Some("plan".to_owned()),
                "done" => Some("done".to_owned()),
                _ => None,
            };
            Next::Step(Step { gate, ..step.finish(&sentence) })
        }
        _ if restamped && state.due.stage == Stage::Approval => {
            step.event(
                "plan-ready",
                PLAN,
                &format!("The agents have settled on {}; the user is asked to approve", plan_names(&state)),
            );
            Next::Step(step.finish("Ask the user to approve the plan"))
        }
        _ => match state.due.next {
            Next::Turns(turns) => {
                Next::Turns(turns.into_iter().map(|turn| deliver_notes(documents, turn)).collect())
            }
            other => other,
        },
    }
}

fn begin(documents: &Documents, facts: &Facts) -> Step {
    let mut step = StepBuilder::new(documents, facts, LEAD);
    step.write(PLAN, plan::new(&facts.instruction, &facts.now));
    if !documents.contains_key(EVENT_LOG) {
        step.write(EVENT_LOG, events::empty("Trip"));
    }
    step.event("trip-started", PLAN, "The trip has its worktree, branch and plan");
    step.finish("Start the trip with its plan and event log")
}

pub(super) fn notes(documents: &Documents, facts: &Facts, notes: &[Note]) -> Step {
    let mut step = StepBuilder::new(documents, facts, LEAD);
    for note in notes {
        step.event(&note.event, &note.target, &note.impact);
    }
    step.finish(notes.last().map_or("Log what the runner observed", |note| &note.sentence))
}

fn plan_names(state: &State) -> String {
    listed(&state.planning.artifacts().map(Artifact::name))
}

/// Brings Status and Reviewed-by up to date, and says whether any changed.
fn update_statuses(step: &mut StepBuilder, documents: &Documents, state: &State) -> bool {
    let mut changed = false;
    for artifact in Artifact::all(documents) {
        let text = &documents[&artifact.path()];
        // Another tool's artifacts have no Origin, and stay as that tool wrote them.
        if Document::parse(text).field("origin").is_none() {
            continue;
        }
        let reviewers = state.planning.reviewed_by.get(&artifact);
        let status = match reviewers {
            _ if state.planning.approved.contains(&artifact) => "approved",
            Some(_) => "under-review",
            None => "draft",
        };
        let reviewers: Vec<String> = reviewers.into_iter().flatten().map(|name| capitalize(name)).collect();
        let updated = with_field(&with_field(text, "Status", status), "Reviewed-by", &reviewers.join(", "));
        if updated != *text {
            step.write(&artifact.path(), updated);
            changed = true;
        }
    }
    changed
}

/// Logs the gate that was passed and the step that begins, and returns the commit's sentence.
fn log_transition(
    step: &mut StepBuilder,
    state: &State,
    facts: &Facts,
    from: &Position,
    to: &Position,
) -> String {
    let round = state.planning.round;
    let iteration = state.iteration();
    let passed = match from.step.as_str() {
        _ if from == to || (from.phase != "planning" && to.phase == "planning") => None,
        "artifact-generation" => Some("All three drafts are in"),
        "one-turn-review" => Some("Every review of the round is in"),
        "respond-to-feedback" => Some("Every request for revision is answered"),
        "moderation" => Some("Every disagreement is moderated"),
        "concurrent-launch" => Some("The implementation, the E2E scenarios and the discovery are in"),
        _ => None,
    };
    if let Some(impact) = passed {
        step.event("gate-passed", &from.to_string(), impact);
    }
    let sentence = match to.step.as_str() {
        "artifact-generation" if state.coding.plan > 1 => {
            "Return to planning with three new drafts".to_owned()
        }
        "artifact-generation" => "Ask the three agents for their drafts".to_owned(),
        "one-turn-review" => format!("Open review round {round}"),
        "respond-to-feedback" => format!("Ask the authors to answer review round {round}"),
        "moderation" if !state.planning.forced.is_empty() => force_convergence(step, &state.planning.forced),
        "moderation" => "Hand the escalation to the third agent".to_owned(),
        "concurrent-launch" => {
            let how = if state.planning.used.contains(&Stage::Moderate) {
                "after moderation"
            } else {
                "by agreement"
            };
            step.event("consensus-reached", PLAN, &format!("The plan is final {how}: {}", plan_names(state)));
            "Finalize the plan and launch the coding phase".to_owned()
        }
        "review-and-testing" => "Send the code to review and testing".to_owned(),
        "followup" => "Take the finished trip up again".to_owned(),
        "done" => {
            let impact = format!("The code review and the E2E result are valid for tree {}", facts.tree);
            step.event("gate-passed", &from.to_string(), &impact);
            if *from == Position::followup() {
                step.event("followup-completed", PLAN, "The follow-up is handled");
            }
            step.progress("Review and testing passed on the same code");
            "Complete the trip now that review and testing have passed".to_owned()
        }
        _ => format!("Begin coding iteration {iteration}"),
    };
    if let Next::Turns(turns) = &state.due.next
        && let Some(failing) = turns.iter().find_map(|turn| turn.fact("answers"))
    {
        step.event("iteration-started", failing, &format!("Iteration {iteration} answers its findings"));
    }
    if from != to {
        let event = if from.phase == to.phase { "step-started" } else { "phase-transition" };
        step.event(event, &to.to_string(), &sentence);
    }
    sentence
}

fn force_convergence(step: &mut StepBuilder, unresolved: &[Objection]) -> String {
    let describe = |objection: &Objection| {
        let concerns = excerpt(&objection.concerns.join("; "), 400);
        format!(
            "{} against {} ({concerns})",
            capitalize(objection.reviewer_name()),
            objection.artifact.name()
        )
    };
    let items = unresolved.iter().map(describe).collect::<Vec<_>>().join("; ");
    let rationale =
        format!("{MAX_ROUNDS} review rounds brought no consensus, so the agent outside each pair decides");
    step.amend(
        "Forced Convergence",
        &format!("Unresolved: {items}. Rationale: {rationale}, and the plan is then final."),
    );
    step.event("forced-convergence", PLAN, &format!("{rationale}. Unresolved: {items}"));
    format!("Force convergence after {MAX_ROUNDS} review rounds")
}
