//! Tickets: roles hand off through files, in lanes, up to a release gate.
//!
//! The documents are the scratchpad's files for one key. [`planning`] and [`cycles`] replay them to
//! the first thing that is missing, and [`release`] holds the gate.

mod audit;
mod ci;
mod cycles;
mod describe;
mod files;
mod leader;
mod names;
mod plan;
mod planning;
mod publish;
mod read;
mod release;
mod report;
mod requests;
mod step;
mod turns;
mod validate;
mod view;

pub use describe::message;
pub use names::{Names, check_key, dev_role, twin_key};
pub use publish::{ci, released};
pub use read::{has_lost_its_plan, summary, view};
pub use release::{Released, is_green};
pub use view::*;

use crate::{
    AcceptanceCriterion, CheckResult, Documents, Event, Facts, Finding, Input, Next, Note, OpenConcern,
    Protocol, Published, Request, Step, Submission, Turn,
};
use files::Files;

/// What a comment calls the plan, or a bug's brief.
pub const PLAN: &str = "plan";

/// The roles beside the lanes' own.
pub const REVIEWER: &str = "reviewer";
pub const RELEASER: &str = "releaser";
pub const ROLES: [&str; 5] = ["architect", REVIEWER, "tester", "qa", RELEASER];
pub const DEV_ROLES: [&str; 2] = ["backend-dev", "frontend-dev"];

/// What the runner knows about a ticket beyond its files.
#[derive(Debug, Clone, Default)]
pub struct TicketFacts {
    pub key: String,
    pub kind: TicketKind,
    /// Providers first.
    pub lanes: Vec<LaneFacts>,
    /// How often each stage may fail before a person is asked.
    pub cap: u32,
    pub ask_release: bool,
}

#[derive(Debug, Clone, Default)]
pub struct LaneFacts {
    pub repo: String,
    /// They share the worktree, and take turns in this order.
    pub roles: Vec<String>,
    pub worktree: Option<String>,
    pub branch: Option<String>,
}

/// The ticket protocol.
pub struct Ticket;

impl Protocol for Ticket {
    fn name(&self) -> &'static str {
        "ticket"
    }

    fn next(&self, documents: &Documents, facts: &Facts) -> Next {
        leader::due(&Files::read(documents, facts)).next
    }

    fn validate(&self, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Vec<String> {
        validate::findings(&Files::read(documents, facts), turn, work)
    }

    fn leaves_failure(&self, turn: &Turn, work: &Submission) -> bool {
        let is_from_user = |input: &Input| matches!(input, Input::Document { kind, .. } if kind == "answer");
        turn.fact("answers").is_some() && !turn.inputs.iter().any(is_from_user) && work.changed.is_empty()
    }

    fn needs_failing_test(&self, documents: &Documents, facts: &Facts) -> bool {
        let files = Files::read(documents, facts);
        files.is_bug() && files.last(names::Kind::Release).is_none()
    }

    fn concerns(&self, documents: &Documents, facts: &Facts) -> Vec<OpenConcern> {
        let files = Files::read(documents, facts);
        let reports =
            [(names::Kind::Review, REVIEWER), (names::Kind::Tests, "tester"), (names::Kind::Qa, "qa")];
        let raised = |(kind, role)| {
            let record = files.last(kind).filter(|record| !record.fails())?;
            OpenConcern::all_in(role, &record.path, &record.document.body)
        };
        reports.into_iter().filter_map(raised).flatten().collect()
    }

    fn criteria(&self, documents: &Documents, facts: &Facts) -> Vec<AcceptanceCriterion> {
        read::criteria(&Files::read(documents, facts))
    }

    fn author_of(&self, artifact: &str) -> Option<&'static str> {
        (artifact == PLAN).then_some("architect")
    }

    fn publish(&self, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Step {
        publish::turn(&Files::read(documents, facts), turn, work)
    }

    fn checked(&self, documents: &Documents, facts: &Facts, results: &[CheckResult]) -> Step {
        publish::results(&Files::read(documents, facts), names::Kind::Checks, results)
    }

    fn noted(&self, documents: &Documents, facts: &Facts, notes: &[Note]) -> Step {
        leader::notes(documents, facts, notes)
    }

    fn edited(&self, documents: &Documents, facts: &Facts, what: &Note, _: &[String]) -> Step {
        requests::edits(documents, facts, what)
    }

    fn answer(&self, documents: &Documents, facts: &Facts, request: &Request) -> Result<Step, String> {
        requests::answer(&Files::read(documents, facts), request)
    }

    fn events(&self, documents: &Documents) -> Vec<Event> {
        read::events(documents)
    }

    fn published(&self, documents: &Documents, facts: &Facts) -> Vec<Published> {
        read::published(&Files::read(documents, facts))
    }

    fn audit(&self, documents: &Documents, facts: Option<&Facts>) -> Vec<Finding> {
        facts.map(|facts| audit::audit(&Files::read(documents, facts))).unwrap_or_default()
    }

    fn describe(&self, documents: &Documents, facts: &Facts) -> (String, String) {
        describe::describe(&Files::read(documents, facts))
    }
}
