//! A run: where it stands, and what has happened in it.

use serde::{Deserialize, Serialize};
use specta::Type;
use tripdeck_agents::Entry;
use tripdeck_protocol::loops::{LoopSummary, LoopView};
use tripdeck_protocol::ticket::{TicketSummary, TicketView};
use tripdeck_protocol::trip::{TripSummary, TripView};
use tripdeck_protocol::workflow::{WorkflowSummary, WorkflowView};
use tripdeck_protocol::{AcceptanceCriterion, Event, OpenConcern, Request};

use super::{
    Built, EnginePath, Evidence, Kind, Merged, PluginFinding, RefusedAccess, Remark, Removal, Screenshot,
    Thread, Tryout, TurnCommit,
};
use crate::sys::forge::ForgeKind;
use crate::sys::{Action, Suggestion};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Running,
    Done,
    /// A loop between iterations, or a run that another tool began and did not finish.
    #[default]
    Idle,
    Waiting,
    Paused,
    Blocked,
    Stopped,
    /// Its runner died.
    Interrupted,
}

/// What a waiting run needs from the user.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Needs {
    /// Approve or revise.
    Plan,
    /// Support or oppose the open rollback. A run blocked at its rollback cap takes a vote too.
    Vote,
    /// Take the steps of a loop's human check, then approve, or revise to redirect the loop.
    HumanCheck,
    /// Revise, to say how it should go on. At a plateau or a cap, resuming is an answer too.
    Direction,
    /// Raise the cap on a loop's iterations, or on a trip's coding iterations.
    Cap,
    /// Approve a ticket's release, or revise to send it back.
    Release,
    /// Approve what a workflow's step asks, or revise to send the work back.
    Approval,
    /// Approve what a plugin asks about or what looks like junk, or revise to refuse it.
    Policy,
    /// Somebody else has claimed a lane, or runs a loop in the checkout. Resume when they are done.
    Claim,
    /// Fix what `reason` names, then resume.
    Resume,
    /// Answer what a turn has asked, or approve to leave it to the agents.
    Answers,
    /// A check fails on the base too. Approve to have the agents fix it, or fix the base and update.
    Base,
    /// Approve what its evidence has in dispute, or revise to send the code back.
    Evidence,
    /// The sandbox has refused something, and then a program failed.
    Access,
    /// It is done, and neither merged nor in a pull request.
    Merge,
    /// Merged with its base as that is now, it fails the checks. Update it.
    Update,
    /// Its pull request has unresolved threads or failed CI. Pick those that become a follow-up.
    Comments,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct RunSummary {
    pub version: u32,
    pub name: String,
    #[specta(type = Kind)]
    pub kind: String,
    /// Whether Tripdeck began it or has run it, and so has its turns and its diff.
    pub own: bool,
    /// Whether it is a loop in the user's own checkout, which has nothing to merge or remove.
    pub in_place: bool,
    /// Whether it is a loop that was started as a quick fix.
    pub quick: bool,
    /// Whether its last runner left it done, whatever has changed since.
    pub was_done: bool,
    /// Whether the user has its worktree, and has yet to hand it back.
    pub taken_over: bool,
    /// The address of the issue that it was started from.
    pub issue: Option<String>,
    /// The instruction, the mission or the description.
    pub about: Option<String>,
    pub status: Status,
    /// Why it is not running, and the way on. Plain text, possibly several lines.
    pub reason: Option<String>,
    pub needs: Option<Needs>,
    /// The ways on from `reason`.
    pub suggestions: Vec<Suggestion>,
    pub evidence: Evidence,
    /// What reviewers and testers raised about its code without blocking it. It is empty while the run is running.
    pub concerns: Vec<OpenConcern>,
    /// What it had built when it last came to rest.
    pub built: Option<Built>,
    /// How many of the user's comments are not resolved.
    pub open_threads: u32,
    /// Changes with its code and with what it asks. An approval that names it as `seen` is for this state only.
    pub fingerprint: Option<String>,
    /// Set while it is being merged, removed or otherwise changed.
    pub operation: Option<OperationStatus>,
    /// The folder of its documents.
    pub path: String,
    pub worktree: Option<String>,
    pub branch: Option<String>,
    pub pid: Option<u32>,
    /// `None` when no agent reported a cost, which is not the same as free.
    pub cost_usd: Option<f64>,
    /// Whether any of that is a client's estimate under a subscription, and no bill.
    pub cost_estimated: bool,
    /// Whether some turns reported no cost, so that the real one is higher.
    pub cost_partial: bool,
    /// Whether the built-in scripted agent plays it, and no model.
    pub scripted: bool,
    /// Set while all of its code is in the branch that it was merged into.
    pub merged: Option<Merged>,
    /// The files in which a run that is done conflicts with its base, as that is now.
    pub conflicts: Vec<String>,
    /// Whether it was merged, and that was undone.
    pub reverted: bool,
    /// The runs that it is built on, and that are not merged yet.
    pub stacked_on: Vec<String>,
    /// What each lane of a ticket started from, as in `origin/main`.
    pub started_from: Vec<String>,
    /// The address of its pull request.
    pub pull_request: Option<String>,
    /// Set while its code is pushed to a remote on which the user must propose it.
    pub left_to_do: Option<String>,
    /// Set while its worktree is removed.
    pub removed: Option<Removal>,
    pub started_at: Option<String>,
    pub updated_at: Option<String>,
    /// The one of these four that `kind` names is set.
    pub trip: Option<TripSummary>,
    pub r#loop: Option<LoopSummary>,
    pub ticket: Option<TicketSummary>,
    pub workflow: Option<WorkflowSummary>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct RunDetail {
    pub summary: RunSummary,
    /// Every action, with whether it can be taken now.
    pub actions: Vec<Availability>,
    /// The forge whose words to use for it.
    pub forge: ForgeKind,
    /// The one of these four that the summary's `kind` names is set.
    pub trip: Option<TripView>,
    pub r#loop: Option<LoopView>,
    pub ticket: Option<TicketView>,
    pub workflow: Option<WorkflowView>,
    /// What its builders say of the change, below the summary's `built`. Markdown.
    pub description: Option<String>,
    pub criteria: Vec<AcceptanceCriterion>,
    /// Oldest first.
    pub threads: Vec<Thread>,
    /// What plugins have found, oldest first.
    pub findings: Vec<RunFinding>,
    /// Oldest first, with those whose findings have gone or changed.
    pub waivers: Vec<super::Waiver>,
    /// What plugins ask the user, while the run needs `policy`.
    pub questions: Vec<PolicyQuestion>,
    /// Every attempt at every turn, and every run of checks or set-up, oldest first.
    pub attempts: Vec<Attempt>,
    pub commits: Vec<TurnCommit>,
    /// The user's requests that wait for the turns in flight to end.
    pub pending: Vec<Request>,
    /// Why each request was refused that no longer applied when its turn came, oldest first.
    pub refusals: Vec<String>,
    /// What its sandboxes have refused, oldest first.
    pub refused_access: Vec<RefusedAccess>,
    /// The names of the files that it was started with.
    pub attachments: Vec<String>,
    pub screenshots: Vec<Screenshot>,
    pub remarks: Vec<Remark>,
    /// The product, if the user is trying it or has tried it.
    pub tryout: Option<Tryout>,
}

/// A plugin's finding in the course of a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RunFinding {
    /// What to waive it by. It is empty if it cannot be waived until plugins look again.
    pub id: String,
    pub finding: PluginFinding,
    /// The turn or the checks that it came up in.
    pub turn: String,
    pub role: String,
    /// Whether it is about a document. Otherwise its file is a path as the run's changes list it.
    pub document: bool,
    /// The text of the line that it names, as it was then.
    pub quote: Option<String>,
    /// Whether it still held when the plugin last looked.
    pub open: bool,
    pub found_at: String,
    pub waiver: Option<super::Waiver>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PolicyQuestion {
    /// Empty if Tripdeck itself asks, as about junk.
    pub plugin: String,
    /// What is held back, as in `The Constructor's change`.
    pub subject: String,
    pub reason: String,
    pub paths: Vec<String>,
}

/// One start of an agent for a turn. Checks and set-up appear too, with the role `lead`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Attempt {
    /// The turn's stable id, as in the `Turn:` line of its commit.
    pub turn: String,
    /// Counts from 1 within the turn, across resumes.
    pub number: u32,
    pub role: String,
    pub task: String,
    /// What it does, as in `Review model-v1 and design-v1`.
    pub title: String,
    pub agent: Option<String>,
    pub state: AttemptState,
    pub started_at: String,
    pub ended_at: Option<String>,
    /// The last thing that it said or did, in one line.
    pub activity: Option<String>,
    /// Why it was rejected, or how it failed.
    pub feedback: Vec<String>,
    pub cost_usd: Option<f64>,
    pub cost_estimated: bool,
    pub tokens: Option<u32>,
    /// Patches of work that was undone.
    pub saved: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum AttemptState {
    Running,
    Accepted,
    /// Sent back to the agent with feedback.
    Rejected,
    Failed,
    /// Ended by a stop, or by the runner's death.
    Cancelled,
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct TranscriptPage {
    /// Only on the first page of an agent's attempt.
    pub prompt: Option<String>,
    pub entries: Vec<Entry>,
    /// Where the next page starts. A running attempt may add to it later.
    pub cursor: u32,
    pub more: bool,
}

/// What an attempt's transcript has gained since the cursor `from`.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct TranscriptAddition {
    pub turn: String,
    pub number: u32,
    pub from: u32,
    pub page: TranscriptPage,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Availability {
    pub action: Action,
    /// Why it cannot be taken now; `None` if it can.
    pub refusal: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct OperationStatus {
    pub kind: OperationKind,
    /// What it is doing now, as a sentence.
    pub step: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum OperationKind {
    Start,
    Resume,
    Request,
    Takeover,
    Redo,
    Rewind,
    Update,
    Merge,
    Revert,
    Propose,
    Remove,
    Restore,
    Discard,
}

/// What somebody who follows a run needs, again and again.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct Progress {
    pub summary: RunSummary,
    pub attempts: Vec<Attempt>,
    pub events: Vec<Event>,
    /// The roles to show even while they wait.
    pub team: Vec<String>,
    /// Whether a request of the user's has yet to be taken up.
    pub has_requests: bool,
    pub refusals: Vec<Refusal>,
}

/// Why a request was refused when its turn came.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Refusal {
    /// As in the event `queued`.
    pub request: String,
    pub cause: String,
}

/// The `folder` and the `run` that other calls take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RunAddress {
    pub folder: EnginePath,
    /// Its name or, for documents that are no repository's run, the whole path of their folder.
    pub run: String,
}
