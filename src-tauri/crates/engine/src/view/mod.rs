//! What the engine tells its front ends, and what they ask of it. Times are RFC 3339.

mod code;
mod plugins;
mod settings;
mod start;

use serde::{Deserialize, Serialize};
use specta::Type;
use tripdeck_agents::{Entry, Login};
use tripdeck_protocol::Request;
use tripdeck_protocol::loops::{LoopSummary, LoopView};
use tripdeck_protocol::ticket::{TicketSummary, TicketView};
use tripdeck_protocol::trip::{TripSummary, TripView};

pub use code::*;
pub use plugins::*;
pub use settings::*;
pub use start::*;

/// The version of the JSON that `show` and `list` print. Fields are added, never changed.
pub const JSON_VERSION: u32 = 1;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Running,
    Done,
    /// A loop between iterations, or a run that another tool began and did not finish.
    Idle,
    Waiting,
    Paused,
    Blocked,
    Stopped,
    /// Its runner died.
    Interrupted,
}

/// What a waiting run needs from a person.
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
    /// Raise the loop's cap on iterations.
    Cap,
    /// Approve a ticket's release, or revise to send it back.
    Release,
    /// Approve what a plugin asks about or what looks like junk, or revise to refuse it.
    Policy,
    /// Somebody else has claimed a lane, or runs a loop in the checkout. Resume when they are done.
    Claim,
    /// Mend what `reason` names, then resume.
    Resume,
    /// Answer what a planning turn has asked, or approve to leave it to the agents.
    Answers,
    /// A check fails on the base too. Approve to have the agents mend it, or mend the base and update.
    Base,
    /// It is done, and neither merged nor in a pull request.
    Merge,
    /// Merged with its base as that is now, it fails the checks. Update it.
    Update,
    /// Its pull request has unresolved threads or failed CI. Pick those that become a follow-up.
    Comments,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct RunSummary {
    pub version: u32,
    pub name: String,
    pub kind: Kind,
    /// Whether Tripdeck began it or has run it, and so has its turns and its diff.
    pub own: bool,
    /// Whether it is a loop in the person's own checkout, which has nothing to merge or remove.
    pub in_place: bool,
    /// Whether it is a loop that was started as a quick fix.
    pub quick: bool,
    /// Whether its last runner left it done, whatever has changed since.
    pub was_done: bool,
    /// Whether the person has its worktree, and has yet to hand it back.
    pub taken_over: bool,
    /// The address of the issue that it was started from.
    pub issue: Option<String>,
    /// The instruction, the mission or the description.
    pub about: Option<String>,
    pub status: Status,
    /// Why it is not running, and the way on. Plain text, possibly several lines.
    pub reason: Option<String>,
    pub needs: Option<Needs>,
    /// The folder of its documents.
    pub path: String,
    pub worktree: Option<String>,
    pub branch: Option<String>,
    pub pid: Option<u32>,
    /// `None` when no agent reported a cost, which is not the same as free.
    pub cost_usd: Option<f64>,
    /// Whether any of that is a client's estimate under a subscription, and no bill.
    pub cost_estimated: bool,
    /// Whether the built-in scripted agent plays it, and no model.
    pub scripted: bool,
    /// Set while all of its code is in the branch that it was merged into.
    pub merged: Option<Merged>,
    /// The files in which a run that is done conflicts with its base, as that is now.
    pub conflicts: Vec<String>,
    /// What each lane of a ticket started from, as in `origin/main`.
    pub started_from: Vec<String>,
    /// The address of its pull request.
    pub pull_request: Option<String>,
    /// Set while its worktree is removed.
    pub removed: Option<Removal>,
    pub started_at: Option<String>,
    pub updated_at: Option<String>,
    /// The one of these three that `kind` names is set.
    pub trip: Option<TripSummary>,
    pub r#loop: Option<LoopSummary>,
    pub ticket: Option<TicketSummary>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct RunDetail {
    pub summary: RunSummary,
    /// The one of these three that the summary's `kind` names is set.
    pub trip: Option<TripView>,
    pub r#loop: Option<LoopView>,
    pub ticket: Option<TicketView>,
    /// What plugins have found, oldest first.
    pub findings: Vec<RunFinding>,
    /// What plugins ask the person, while the run needs `policy`.
    pub questions: Vec<PolicyQuestion>,
    /// Every attempt at every turn, and every run of checks or set-up, oldest first.
    pub attempts: Vec<Attempt>,
    pub commits: Vec<TurnCommit>,
    /// The person's requests that wait for the turns in flight to end.
    pub pending: Vec<Request>,
    /// The names of the files that it was started with.
    pub attachments: Vec<String>,
    pub screenshots: Vec<Screenshot>,
    pub remarks: Vec<Remark>,
    /// The product, if the person is trying it or has tried it.
    pub tryout: Option<Tryout>,
}

/// A plugin's finding in the course of a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RunFinding {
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

#[derive(Debug, Clone, Serialize, Type)]
pub struct TranscriptPage {
    /// Only on the first page of an agent's attempt.
    pub prompt: Option<String>,
    pub entries: Vec<Entry>,
    /// Where the next page starts. A running attempt may add to it later.
    pub cursor: u32,
    pub more: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct RepositoryInfo {
    /// The primary checkout; it identifies the repository.
    pub root: String,
    pub name: String,
    /// Whether it is a rehearsal's scratch repository.
    pub rehearsal: bool,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct Diagnosis {
    pub version: u32,
    /// Git, the sandbox and, inside a repository, its configuration.
    pub tools: Vec<ToolStatus>,
    pub agents: Vec<AgentStatus>,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct ToolStatus {
    pub name: String,
    pub ok: bool,
    /// What was found, or what is wrong and how to mend it.
    pub detail: String,
}

#[derive(Debug, Clone, Serialize, Type)]
pub struct AgentStatus {
    pub name: String,
    /// As in `Claude Code`.
    pub title: String,
    /// Where its program is, if it is installed.
    pub path: Option<String>,
    /// The command that installs it.
    pub install: Option<String>,
    /// A variable in the environment whose key it would bill instead of a subscription.
    pub api_key_variable: Option<String>,
    /// Set where it is an installed preset, and the logins were checked.
    pub login: Option<Login>,
}
