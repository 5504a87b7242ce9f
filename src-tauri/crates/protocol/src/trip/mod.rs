//! Trips: a Planner, an Architect and a Constructor plan, review each other, build and test.
//!
//! The state is never stored apart from the documents. [`planning`] replays them to the first file
//! that is missing, [`coding`] asks which results hold for the code as it is, and [`leader`] brings
//! `plan.md` in step with what they find.

mod adoption;
mod answers;
mod audit;
pub mod by_hand;
mod coding;
mod concerns;
mod criteria;
mod describe;
mod due;
mod leader;
mod names;
mod notes;
mod plan;
mod planning;
mod publish;
mod read;
mod requests;
mod review;
mod rollback;
mod step;
mod turns;
mod validate;
mod view;

pub use adoption::{instruction, is_finished};
pub use names::{EVENT_LOG, FOLDERS, PLAN, ROLES, ROOTS};
pub use read::{summary, view};
pub use turns::ROLLBACK;
pub use view::*;

use crate::{
    AcceptanceCriterion, CheckResult, Documents, Event, Facts, Finding, Next, Note, OpenConcern, Protocol,
    Published, Request, ScenarioRights, Step, Submission, Turn,
};

/// What the runner knows about a trip beyond its documents.
#[derive(Debug, Clone, Default)]
pub struct TripFacts {
    /// The E2E framework that the project uses.
    pub e2e: Option<String>,
    pub coding_iterations: u32,
    pub rollbacks: u32,
    pub ask_rollback: bool,
    /// The template for the subjects of its commits, where the project has one.
    pub subject: Option<String>,
    /// Whether it was begun elsewhere.
    pub adopted: bool,
}

/// The trip protocol.
pub struct Trip;

impl Protocol for Trip {
    fn name(&self) -> &'static str {
        "trip"
    }

    fn next(&self, documents: &Documents, facts: &Facts) -> Next {
        leader::next(documents, facts)
    }

    fn validate(&self, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Vec<String> {
        validate::findings(documents, facts, turn, work)
    }

    fn evidence(&self, turn: &Turn, work: &Submission) -> Vec<String> {
        validate::evidence(turn, work)
    }

    fn scenario_rights(&self, turn: &Turn) -> ScenarioRights {
        if turn.task == "prepare" {
            ScenarioRights::Writes
        } else if turn.merges.is_some() || turn.fact("by_person").is_some() {
            ScenarioRights::MayChange
        } else {
            ScenarioRights::None
        }
    }

    fn leaves_failure(&self, turn: &Turn, work: &Submission) -> bool {
        turn.fact("answers").is_some()
            && self.scenario_rights(turn) == ScenarioRights::None
            && work.changed.is_empty()
            && validate::proposal(turn, work).is_none()
    }

    fn concerns(&self, documents: &Documents, facts: &Facts) -> Vec<OpenConcern> {
        concerns::open(documents, facts)
    }

    fn criteria(&self, documents: &Documents, facts: &Facts) -> Vec<AcceptanceCriterion> {
        criteria::all(documents, facts)
    }

    fn author_of(&self, artifact: &str) -> Option<&'static str> {
        let (kind, _) = artifact.split_once("-v")?;
        names::Role::ALL.into_iter().find(|role| role.kind() == kind).map(names::Role::name)
    }

    fn publish(&self, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Step {
        publish::turn(documents, facts, turn, work)
    }

    fn checked(&self, documents: &Documents, facts: &Facts, results: &[CheckResult]) -> Step {
        publish::checks(documents, facts, results)
    }

    fn noted(&self, documents: &Documents, facts: &Facts, notes: &[Note]) -> Step {
        leader::notes(documents, facts, notes)
    }

    fn edited(&self, documents: &Documents, facts: &Facts, what: &Note, _: &[String]) -> Step {
        requests::edits(documents, facts, what)
    }

    fn answer(&self, documents: &Documents, facts: &Facts, request: &Request) -> Result<Step, String> {
        requests::answer(documents, facts, request)
    }

    fn events(&self, documents: &Documents) -> Vec<Event> {
        read::events(documents, true)
    }

    fn published(&self, documents: &Documents, _: &Facts) -> Vec<Published> {
        read::published(documents)
    }

    fn audit(&self, documents: &Documents, facts: Option<&Facts>) -> Vec<Finding> {
        audit::audit(documents, facts)
    }

    fn describe(&self, documents: &Documents, facts: &Facts) -> (String, String) {
        describe::describe(documents, facts)
    }
}
