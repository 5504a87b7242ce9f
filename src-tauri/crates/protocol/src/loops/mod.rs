//! Loops: a Lead and an Evaluator iterate over a mailbox until it ships.
//!
//! The mailbox keeps the form that the original tools read and write. What they have no place for
//! is one more key in `STATE.md`, which says what the iteration in flight owes, and [`history`].

mod audit;
mod describe;
mod history;
mod leader;
mod log;
mod mailbox;
mod publish;
mod read;
mod requests;
mod slices;
mod state;
mod step;
mod turns;
mod validate;
mod verdict;
mod view;

use std::collections::BTreeSet;

pub use history::{HISTORY, recent_folders};
pub use leader::REOPEN;
pub use log::last_iteration;
pub use mailbox::{DEFAULT_CAP, FILES, GOAL, LOG, STATE, init, is_in_flight, with_cap};
pub use read::{farewell, summary, view};
pub(crate) use validate::verdict_fault;
pub(crate) use verdict::{Verdict, Word};
pub use view::*;

use crate::{
    AcceptanceCriterion, CheckResult, Documents, Event, Facts, Finding, Next, Note, OpenConcern, Protocol,
    Published, Request, Step, Submission, Turn,
};

pub const ROLES: [&str; 2] = ["lead", "evaluator"];

/// What the runner knows about a loop beyond its mailbox.
#[derive(Debug, Clone, Default)]
pub struct LoopFacts {
    /// Whether the checkout is the loop's own, so that a later change to its code undoes a SHIP.
    pub owned: bool,
    /// Whether it is a quick fix: no plan, and one iteration for each word from the person.
    pub quick: bool,
    /// The last iteration that was asked for, under `--once`.
    pub until: Option<u32>,
    /// The iteration after which the person let it go on despite a plateau.
    pub despite_plateau: Option<u32>,
    /// The last iteration that this runner has written to the log.
    pub logged: Option<u32>,
    /// The ids that have a commit in the branch's history.
    pub sliced: BTreeSet<String>,
    /// The loop's commits of code, oldest first, and the branch's commit.
    pub products: Vec<String>,
    pub head: String,
    /// The person's own changes in the checkout, while it is being judged.
    pub uncommitted: Vec<String>,
}

/// The loop protocol.
pub struct Loop;

impl Protocol for Loop {
    fn name(&self) -> &'static str {
        "loop"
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

    /// A repair that changes nothing calls for a full pass, and what the user asks for is no failure.
    fn leaves_failure(&self, turn: &Turn, work: &Submission) -> bool {
        turn.task == "lead" && turn.iteration > 1 && turn.fact("notes").is_none() && work.changed.is_empty()
    }

    fn concerns(&self, documents: &Documents, _: &Facts) -> Vec<OpenConcern> {
        let passes =
            |found: &verdict::Verdict| matches!(found.word, verdict::Word::Ship | verdict::Word::NeedsHuman);
        let prose =
            read::last_verdict(documents).filter(passes).map(|found| found.prose()).unwrap_or_default();
        OpenConcern::all_in("evaluator", mailbox::VERDICT, &prose).unwrap_or_default()
    }

    fn criteria(&self, documents: &Documents, _: &Facts) -> Vec<AcceptanceCriterion> {
        read::criteria(documents)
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

    fn edited(&self, documents: &Documents, facts: &Facts, what: &Note, paths: &[String]) -> Step {
        requests::edits(documents, facts, what, paths)
    }

    fn answer(&self, documents: &Documents, facts: &Facts, request: &Request) -> Result<Step, String> {
        requests::answer(documents, facts, request)
    }

    fn events(&self, documents: &Documents) -> Vec<Event> {
        read::events(documents)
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

/// The slice ids that a commit's message claims.
pub fn slice_ids(message: &str) -> impl Iterator<Item = &str> {
    message.lines().filter_map(|line| Some(line.strip_prefix("slice(")?.split_once("):")?.0))
}

/// Something in a file that cannot be read.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Fault {
    file: &'static str,
    line: usize,
    message: String,
}

impl std::fmt::Display for Fault {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}, line {}: {}", self.file, self.line, self.message)
    }
}
