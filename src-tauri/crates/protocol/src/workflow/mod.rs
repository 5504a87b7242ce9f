//! Workflows: a team's own protocol, as roles and steps in a TOML file. `docs/workflows.md` has the format.

mod course;
mod definition;
mod describe;
mod journal;
mod leader;
mod load;
mod patterns;
mod publish;
mod race;
mod requests;
mod turns;
mod validate;
mod view;

pub use definition::{Action, Definition, Role, Stage};
pub use journal::EVENT_LOG;
pub use load::{LoadError, is_name, load, role_names};
pub use patterns::{Patterns, path_globs};
pub use view::*;

use crate::{
    AcceptanceCriterion, CheckResult, Documents, Event, Facts, Finding, Next, Note, OpenConcern, Protocol,
    Published, Request, Standing, Step, Submission, Turn, events,
};
use course::Course;
use journal::Kind;

/// The names and texts of those that come with Tripdeck.
pub const SHIPPED: [(&str, &str); 3] = [
    ("race", include_str!("../../workflows/race.toml")),
    ("secure", include_str!("../../workflows/secure.toml")),
    ("tests-first", include_str!("../../workflows/tests-first.toml")),
];

/// What the runner knows about a workflow's run beyond its documents.
#[derive(Debug, Clone, Default)]
pub struct WorkflowFacts {
    pub name: String,
    pub definition: Definition,
    /// The paths that the run has changed.
    pub changed: Vec<String>,
    /// The names under `[checks]`.
    pub checks: Vec<String>,
    /// The project's template for a commit's subject.
    pub subject: Option<String>,
}

/// The protocol that follows any workflow.
pub struct Workflow;

impl Protocol for Workflow {
    fn name(&self) -> &'static str {
        "workflow"
    }

    fn next(&self, documents: &Documents, facts: &Facts) -> Next {
        leader::next(documents, facts)
    }

    fn validate(&self, _: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Vec<String> {
        validate::findings(facts, turn, work)
    }

    fn strays(&self, turn: &Turn, work: &Submission) -> Vec<String> {
        validate::strays(turn, work)
    }

    /// A later step may be the one that can fix it.
    fn leaves_failure(&self, turn: &Turn, work: &Submission) -> bool {
        turn.fact("must_fix").is_some() && turn.fact("has_later_writer").is_none() && work.changed.is_empty()
    }

    fn leaves_to_later_turn(&self, turn: &Turn, path: &str) -> bool {
        turn.fact("has_later_writer").is_some() && !turns::writable(turn).matches(path)
    }

    fn needs_failing_test(&self, documents: &Documents, facts: &Facts) -> bool {
        let Ok(course) = Course::read(documents, facts) else { return false };
        let step = course.definition.failing_checks();
        step.is_some_and(|index| course.applies(index) && course.is_built_after(index))
    }

    fn concerns(&self, documents: &Documents, facts: &Facts) -> Vec<OpenConcern> {
        Course::read(documents, facts).map(|course| describe::concerns(&course)).unwrap_or_default()
    }

    fn criteria(&self, documents: &Documents, facts: &Facts) -> Vec<AcceptanceCriterion> {
        Course::read(documents, facts).map(|course| describe::criteria(&course)).unwrap_or_default()
    }

    fn publish(&self, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Step {
        publish::turn(documents, facts, turn, work)
    }

    fn checked(&self, documents: &Documents, facts: &Facts, results: &[CheckResult]) -> Step {
        publish::checks(documents, facts, results)
    }

    fn tried(&self, documents: &Documents, facts: &Facts, standings: &[Standing]) -> Step {
        race::tried(documents, facts, standings)
    }

    fn noted(&self, documents: &Documents, facts: &Facts, notes: &[Note]) -> Step {
        publish::notes(documents, facts, notes)
    }

    fn edited(&self, documents: &Documents, facts: &Facts, what: &Note, _: &[String]) -> Step {
        requests::edits(documents, facts, what)
    }

    fn answer(&self, documents: &Documents, facts: &Facts, request: &Request) -> Result<Step, String> {
        requests::answer(documents, facts, request)
    }

    fn events(&self, documents: &Documents) -> Vec<Event> {
        events::parse(documents.get(EVENT_LOG).map_or("", String::as_str))
    }

    fn published(&self, documents: &Documents, _: &Facts) -> Vec<Published> {
        let published = |record: journal::Record| {
            let kind = match record.kind {
                Kind::Report | Kind::Entry => "report",
                Kind::Verdict => "verdict",
                _ => return None,
            };
            Some(Published {
                kind: kind.to_owned(),
                text: documents[&record.path].clone(),
                path: record.path,
            })
        };
        journal::read(documents).unwrap_or_default().into_iter().filter_map(published).collect()
    }

    fn audit(&self, documents: &Documents, _: Option<&Facts>) -> Vec<Finding> {
        let damaged =
            |file| Finding { error: true, file, message: "The fields at its top are damaged.".to_owned() };
        journal::read(documents).err().map(damaged).into_iter().collect()
    }

    fn describe(&self, documents: &Documents, facts: &Facts) -> (String, String) {
        let course = Course::read(documents, facts);
        course.map_or_else(
            |_| (facts.instruction.clone(), String::new()),
            |course| describe::pull_request(&course),
        )
    }
}
