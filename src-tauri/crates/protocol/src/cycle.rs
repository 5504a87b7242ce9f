//! The vocabulary between a protocol and the runner.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::loops::LoopFacts;
use crate::text::Language;
use crate::ticket::TicketFacts;
use crate::trip::TripFacts;
use crate::workflow::WorkflowFacts;
use crate::{
    AcceptanceCriterion, Entrant, Event, Finding, OpenConcern, Published, Request, Standing, Submission, Turn,
};

/// A run's files: path within the run's folder, with `/`, to text with `\n` line ends.
pub type Documents = BTreeMap<String, String>;

/// A set of rules that the runner can carry out.
pub trait Protocol: Sync {
    /// The name that agents and JSON know it by.
    fn name(&self) -> &'static str;

    /// What is due. The same documents and facts give the same answer, and the same turn ids.
    fn next(&self, documents: &Documents, facts: &Facts) -> Next;

    /// Every reason to send a turn's outputs back; none means that they can be published.
    fn validate(&self, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Vec<String>;

    /// The changed paths that the turn had no leave to change, which are undone where that is allowed.
    fn strays(&self, _turn: &Turn, _work: &Submission) -> Vec<String> {
        Vec::new()
    }

    /// The commands that the outputs stand on, each of which must exit 0.
    fn evidence(&self, _turn: &Turn, _work: &Submission) -> Vec<String> {
        Vec::new()
    }

    fn scenario_rights(&self, _turn: &Turn) -> ScenarioRights {
        ScenarioRights::None
    }

    /// Whether a turn was to fix a failure, and hands in neither a change nor another way on.
    fn leaves_failure(&self, _turn: &Turn, _work: &Submission) -> bool {
        false
    }

    /// Whether a comment on this file is for a later turn to answer, since this one may not change it.
    fn leaves_to_later_turn(&self, _turn: &Turn, _path: &str) -> bool {
        false
    }

    /// Whether the change must bring a test that fails on the base's code.
    fn needs_failing_test(&self, _documents: &Documents, _facts: &Facts) -> bool {
        false
    }

    /// What was raised in the last reports that let the code pass.
    fn concerns(&self, _documents: &Documents, _facts: &Facts) -> Vec<OpenConcern> {
        Vec::new()
    }

    /// What the work must do, each with what the last report that judged the code says of it.
    fn criteria(&self, _documents: &Documents, _facts: &Facts) -> Vec<AcceptanceCriterion> {
        Vec::new()
    }

    /// The role that answers a comment on this part of the plan.
    fn author_of(&self, _artifact: &str) -> Option<&'static str> {
        None
    }

    /// The step that publishes validated outputs.
    fn publish(&self, documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Step;

    /// The step that publishes the results of the [`Chore`] that is due, or a [`CheckResult::dispute`].
    fn checked(&self, documents: &Documents, facts: &Facts, results: &[CheckResult]) -> Step;

    /// The step that publishes the results of a [`Chore::Trial`].
    fn tried(&self, _documents: &Documents, _facts: &Facts, _standings: &[Standing]) -> Step {
        Step::default()
    }

    /// The step that logs what the runner observed.
    fn noted(&self, documents: &Documents, facts: &Facts, notes: &[Note]) -> Step;

    /// The step that records a change to these paths which is the person's doing, and no agent's.
    fn edited(&self, documents: &Documents, facts: &Facts, what: &Note, paths: &[String]) -> Step;

    /// The step that records a person's request, or why the request does not apply now.
    fn answer(&self, documents: &Documents, facts: &Facts, request: &Request) -> Result<Step, String>;

    /// The log, oldest first.
    fn events(&self, _documents: &Documents) -> Vec<Event> {
        Vec::new()
    }

    /// The agents' documents, as far as their kinds are known.
    fn published(&self, _documents: &Documents, _facts: &Facts) -> Vec<Published> {
        Vec::new()
    }

    /// The rules that the documents break as they lie. Without facts, less can be told.
    fn audit(&self, _documents: &Documents, _facts: Option<&Facts>) -> Vec<Finding> {
        Vec::new()
    }

    /// The title and the description of a pull request.
    fn describe(&self, _documents: &Documents, facts: &Facts) -> (String, String) {
        (facts.instruction.clone(), String::new())
    }
}

/// What a turn may do to the E2E scenarios.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ScenarioRights {
    /// What it writes is its role's own.
    Writes,
    /// It carries out the user's wish or a merge, which may touch anything.
    MayChange,
    None,
}

/// What a protocol needs to know beyond its documents.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    /// Local time with its offset.
    pub now: String,
    pub name: String,
    /// The folder of the documents, from the checkout.
    pub folder: String,
    pub instruction: String,
    /// The git tree of the code, less the run's documents. Over several repositories, a list of them.
    pub tree: String,
    /// Entries of earlier such lists, with the same changes of the run's own on an older base.
    pub carried: Vec<String>,
    /// Whether that is the very code that the run began with.
    pub unchanged: bool,
    /// The revision of the configuration, if it has checks. Results of other revisions are stale.
    pub checks: Option<u32>,
    pub ask_plan: bool,
    pub language: Language,
    pub trip: TripFacts,
    pub mailbox: LoopFacts,
    pub ticket: TicketFacts,
    pub workflow: WorkflowFacts,
}

impl Facts {
    /// Whether whoever judged `tree` has seen the run's changes as they are now.
    pub(crate) fn has_changes_of(&self, tree: Option<&str>) -> bool {
        let seen = tree.unwrap_or_default().split(' ');
        let now = self.tree.split(' ');
        tree.is_some()
            && seen.clone().count() == now.clone().count()
            && seen
                .zip(now)
                .all(|(seen, now)| seen == now || self.carried.iter().any(|earlier| earlier == seen))
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    /// The leader's own step, which needs no agent.
    Step(Step),
    /// Turns to run side by side. At most one of them writes to each worktree.
    Turns(Vec<Turn>),
    /// The runner's own work, under this id.
    Chore(String, Chore),
    /// A person must decide.
    Wait(Question, String),
    /// A cap was reached or a document is unclear. A person may be able to answer a question.
    Blocked(Option<Question>, String),
    /// The limit with this key in `[limits]` is reached. The user can raise it, or answer the question.
    AtLimit(Question, &'static str, String),
    /// The documents are not this run's to write, or cannot be read. Nothing may be written.
    Refused(String, Vec<Remedy>),
    /// It has done as much as it was asked to for now.
    Idle(String),
    Done,
}

/// What the user can do about a refusal.
#[derive(Debug, Clone, PartialEq)]
pub enum Remedy {
    /// Begin a run with its documents in this folder.
    Begin(String),
    /// Resume the run of this name, and take its documents as they are.
    Reload(String),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Chore {
    /// Run the configured checks.
    Checks,
    /// Run them on each entry, and each entry's new tests on the others' code.
    Trial(Vec<Entrant>),
    /// Commit each lane, and open its pull request where that can be done.
    Release { message: String, title: String, body: String },
    /// Wait for the CI of these pull requests, each with its repository.
    Ci(Vec<(String, String)>),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Question {
    Plan,
    Vote,
    HumanCheck,
    Direction,
    Cap,
    Release,
    /// A workflow's own question, and the same as its last step.
    Approval,
    LastApproval,
}

/// One lasting change: the files to write in the run's folder, whole, and the commits that go with them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The value of the message's `Turn:` line.
    pub id: String,
    pub writes: Documents,
    /// Each attachment of the turn, with its path in the run's folder.
    pub copies: Vec<(String, String)>,
    /// The message of its commit. A loop's steps have one only when the mailbox is to be committed.
    pub message: String,
    /// A loop's commits of code, which are made first.
    pub slices: Vec<Slice>,
    /// The gate that this step opens, as plugins know it.
    pub gate: Option<String>,
}

/// Some of a turn's changed paths, as one commit.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Slice {
    pub message: String,
    pub paths: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CheckResult {
    /// The repository, in a ticket.
    pub repo: Option<String>,
    pub name: String,
    pub command: String,
    /// How it failed, as in `exited with code 1`; `None` if it passed.
    pub failure: Option<String>,
    /// Whether it was left out, since the run changes nothing that it is about.
    pub skipped: bool,
    /// The end of what it printed.
    pub log: String,
}

impl CheckResult {
    /// The name of the result that fails since no test fails on the base's code.
    pub const MISSING_TEST: &'static str = "regression test";

    /// Sends finished code back to its builder like a failed check, but no cap counts that.
    pub fn dispute(repo: Option<String>, log: String) -> Self {
        Self {
            repo,
            name: "evidence".to_owned(),
            command: "the checks, compared with those of the base".to_owned(),
            failure: Some(crate::results::DISPUTED.to_owned()),
            skipped: false,
            log,
        }
    }

    /// How it failed and its last lines, for a person.
    pub fn complaint(&self) -> String {
        let last = crate::text::last_lines(&self.log, 12);
        format!("`{}` {}:\n{last}", self.command, self.failure.as_deref().unwrap_or_default())
    }
}

/// Something for the event log that no turn reports.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub event: String,
    pub target: String,
    pub impact: String,
    /// The sentence for its commit.
    pub sentence: String,
}

impl Note {
    /// The event of a turn that has used up its attempts.
    pub const TURN_FAILED: &'static str = "turn-failed";
}
