//! The stored records. Within a format version, a new field needs a default and none changes meaning.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tripdeck_protocol::system::Detection;
use tripdeck_protocol::text::Language;
use tripdeck_protocol::ticket::TicketKind;
use tripdeck_protocol::{Note, Request, Step, Submission, Turn};

use super::Stored;
use crate::config::Config;
use crate::plugins::Pin;
use crate::{
    Choices, EnvironmentCheck, Kind, Merged, Needs, PolicyQuestion, Remark, Removal, RunFinding, Status,
    WorkspacePaths,
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub version: u32,
    pub name: String,
    pub kind: Kind,
    pub instruction: String,
    pub started_at: String,
    /// The primary checkout, only where it is not the folder above the git directory.
    pub root: Option<PathBuf>,
    /// The git directory that the paths here go with. In any other, the repository was moved or copied.
    #[serde(default)]
    pub git_dir: Option<PathBuf>,
    /// When that was made. A move on the same disk keeps this, and a copy does not.
    #[serde(default)]
    pub git_dir_made: Option<SystemTime>,
    /// From the primary checkout, if it is inside that.
    pub worktree: String,
    pub branch: String,
    /// Whether that is the person's own checkout.
    pub in_place: bool,
    /// Whether it is a trip that was begun elsewhere.
    pub adopted: bool,
    /// Whether it is a loop that was started as a quick fix.
    pub quick: bool,
    /// The address of the issue that it was started from.
    pub issue: Option<String>,
    /// The folder of the run's documents, from the worktree. A ticket's lie outside it.
    pub documents: Option<String>,
    /// The commit that the run started from, and the branch that was meant by it.
    pub base: String,
    pub base_branch: Option<String>,
    /// Whether the user chose a commit that this branch did not have, and so has not dropped.
    #[serde(default)]
    pub stacked: bool,
    /// Whether its reviews name their base as well as their tree. See [`crate::run::Run::review_id`].
    #[serde(default)]
    pub reviews_name_base: bool,
    pub choices: Choices,
    pub frozen: Frozen,
    pub ticket: Option<TicketRecord>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct TicketRecord {
    pub key: String,
    pub kind: TicketKind,
    pub paths: WorkspacePaths,
    /// The run's own worktree, branch and base are those of the first.
    pub lanes: Vec<LaneRecord>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LaneRecord {
    pub repo: String,
    pub roles: Vec<String>,
    /// The primary clone, and its git directory.
    pub root: PathBuf,
    pub common_dir: PathBuf,
    pub worktree: String,
    /// Empty for a worktree that is detached.
    pub branch: String,
    pub base: String,
    pub base_branch: Option<String>,
    /// The commit that the worktree began at, which is the base except for a pull request's review.
    pub start: String,
    /// What the user knows that commit as, as in `origin/main`.
    #[serde(default)]
    pub started_from: Option<String>,
    /// The dependency folders that were found in the primary clone, to be linked.
    pub dependencies: Vec<String>,
}

/// What was read from the primary checkout at the start, so that no agent can change its own gates.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Frozen {
    /// Goes up with each reload.
    pub revision: u32,
    pub config: Config,
    pub language: Language,
    pub system: Detection,
    /// The project's own prompt templates, by name.
    pub prompts: BTreeMap<String, String>,
    /// The project's own dev roles, each with its instructions.
    pub roles: BTreeMap<String, String>,
    /// A ticket's workspace profile.
    pub profile: Option<String>,
    pub plugins: Vec<Pin>,
    /// The agents whose variables and arguments are not stored.
    #[serde(default)]
    pub private_agents: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct State {
    pub status: Status,
    pub reason: Option<String>,
    pub needs: Option<Needs>,
    pub pid: Option<u32>,
    pub cost_usd: Option<f64>,
    pub cost_estimated: bool,
    pub updated_at: String,
    /// The branch's commit when the runner left.
    pub head: Option<String>,
    /// What its approvals were then about.
    #[serde(default)]
    pub review_id: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Busy {
    /// Whether anything of the run could write to the worktree. If not, changes there are the person's.
    pub exposed: bool,
    /// The repositories of the lanes that were only waiting all the same.
    #[serde(default)]
    pub spared: Vec<String>,
    /// The id of the step that is being committed.
    pub committing: Option<String>,
    /// The file that this step uses up, from the run's folder.
    pub consumes: Option<PathBuf>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Setup {
    /// The manifests, with their content ids, that set-up first ran on and last succeeded on.
    pub first: Vec<(String, String)>,
    pub last: Option<Vec<(String, String)>>,
    /// Copied, linked and generated paths, which are never committed.
    pub excluded: Vec<String>,
    pub environment: Vec<EnvironmentCheck>,
    /// The E2E framework that the run began with.
    pub e2e: Option<String>,
    /// Whether a lane has its own dependencies, in place of links to the primary clone's.
    pub unlinked: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Notes(pub Vec<Note>);

/// A validated turn. Once this is on disk, the turn is never paid for again.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Accepted {
    pub turn: Turn,
    pub work: Submission,
    /// If it changed any code: the tree that it began with, and the one with its changes.
    pub trees: Option<(String, String)>,
}

/// A step whose documents are being written. Writing them again does no harm.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Journal {
    pub step: Step,
    /// The file that it uses up, from the run's folder.
    pub consumes: Option<PathBuf>,
}

/// How far a loop was asked to go, and how far it has come.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Course {
    pub until: Option<u32>,
    pub despite_plateau: Option<u32>,
    pub logged: Option<u32>,
}

/// Which uncommitted changes in the person's checkout are not the person's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Borrowed {
    /// Set while something of the run can write there.
    pub visit: Option<Visit>,
    /// What an unfinished turn wrote, and what testing left: each path with the id of its content.
    pub unfinished: BTreeMap<String, Option<String>>,
    pub litter: BTreeMap<String, Option<String>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Visit {
    /// The tree that changes are measured from.
    pub start: String,
    /// The paths with the person's uncommitted edits.
    pub persons: Vec<String>,
    /// Whether the changes are meant to stay.
    pub builds: bool,
}

/// The line that this run has written, or is about to write, into a lane's claim.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Claim(pub String);

/// The commit of a lane's branch that its saved work lies on.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Anchor(pub String);

/// Where the run's own commits begin on its branch.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Fork {
    /// The branch's commit that this is about.
    pub seen: String,
    /// The commit below the run's first.
    pub start: String,
    /// The base that it has merged in last, or else `start`. Its diff is measured from this.
    pub base: String,
}

/// The bases that a run has had, whose dropped commits are still in its branch's history.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FormerBases(pub BTreeSet<String>);

/// When set-up and the checks have run in a worktree. What they wrote then, they can write again.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Made {
    pub periods: Vec<(SystemTime, SystemTime)>,
    /// The ignored files of others that they met, and may have rewritten.
    pub met: BTreeSet<String>,
}

/// Paths in a worktree that are nobody's work on the code, and stay out of its commits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Uncounted(pub BTreeSet<String>);

/// The ignored paths that turns have made, which a later turn may bring into the code.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct IgnoredByAgents(pub BTreeSet<String>);

/// The new files that a worktree had when Try it began. This file is touched for as long as that lasts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Trying(pub BTreeSet<String>);

/// The tree of each submodule's files before a turn that could write to them.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct SubmoduleTrees(pub BTreeMap<String, String>);

/// What the turns that changed the code have said of that, since the run was last merged.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Summaries(pub Vec<TurnSummary>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TurnSummary {
    pub turn: String,
    pub task: String,
    pub text: String,
}

/// What plugins have found and asked, and what the person has answered.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Rulings {
    pub findings: Vec<RunFinding>,
    /// The open questions, each under the key that its answer will have.
    pub questions: BTreeMap<String, PolicyQuestion>,
    /// `None` allows it, and a text is the reason for a refusal.
    pub answers: BTreeMap<String, Option<String>>,
    /// By lane, the tree with a change that is held back.
    pub held: BTreeMap<String, String>,
    /// The junk that has been sent back once, each under the key that an answer about it will have.
    #[serde(default)]
    pub sent_back: BTreeSet<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Finish {
    /// Where to look for its merge. Whether that stands is read from the repository.
    pub merged: Option<Merged>,
    /// The merges that the run has gone on from, oldest first.
    #[serde(default)]
    pub landings: Vec<Landed>,
    /// Whether `merge` made it, and not the forge.
    #[serde(default)]
    pub merged_here: bool,
    pub pull_request: Option<String>,
    /// The run's commit that was merged, and the one that was pushed.
    pub merged_at: Option<String>,
    pub pushed_at: Option<String>,
    /// What the run's diff was measured from each time.
    #[serde(default)]
    pub merged_from: Option<String>,
    #[serde(default)]
    pub pushed_from: Option<String>,
    pub removed: Option<Removal>,
    pub published: Option<Published>,
    /// A push that was begun, and is not known to have arrived.
    pub pushing: Option<Published>,
    /// The last push to each other branch that the run has created.
    #[serde(default)]
    pub earlier_pushes: Vec<Published>,
    /// Whether its pull request gets the code as soon as the run is done again.
    pub owes_push: bool,
    /// The run's commit whose merged tree failed the checks, and how.
    pub held: Option<(String, String)>,
}

impl Finish {
    /// The last merge, whether or not the run has gone on from it.
    pub fn last_landing(&self) -> Option<Landed> {
        Some(Landed {
            base: self.merged_from.clone()?,
            at: self.merged_at.clone()?,
            merged: self.merged.clone(),
        })
    }

    /// Every merge, oldest first.
    pub fn all_landings(&self) -> Vec<Landed> {
        let mut all = self.landings.clone();
        all.extend(self.last_landing().filter(|last| self.landings.iter().all(|other| other.at != last.at)));
        all
    }
}

/// The run's change from `base` to its commit `at`, which was merged.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Landed {
    pub base: String,
    pub at: String,
    pub merged: Option<Merged>,
}

/// What was last pushed, and to which branch of the remote.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Published {
    pub remote: Option<String>,
    pub branch: String,
    pub commit: String,
    pub code_only: bool,
}

/// What a pull request had to be answered for, when it was last read.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remarks(pub Vec<Remark>);

/// What a newer base has left standing. It counts only while the code is `tree`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Carried {
    pub tree: String,
    /// The trees in which the run's own changes were the same.
    pub earlier: Vec<String>,
}

/// What planning turns have asked, by their ids.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Asked {
    pub open: BTreeMap<String, String>,
    /// The questions with their answers.
    pub answered: BTreeMap<String, String>,
}

impl Asked {
    /// The open ones, as one text.
    pub fn questions(&self) -> String {
        self.open.values().map(String::as_str).collect::<Vec<_>>().join("\n\n")
    }
}

/// What is known of each check, by its name.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Checked {
    /// The base and the revision of the configuration that the next two are about.
    pub setting: (String, u32),
    /// The tree that it last passed on.
    pub passed: BTreeMap<String, String>,
    /// How it ended on the base; `None` for a pass.
    pub on_base: BTreeMap<String, Option<String>>,
    /// Those that the person is asked about, and those that they have left to the agents.
    pub doubted: Vec<String>,
    pub to_mend: Vec<String>,
}

/// The first of the ports that the run had last.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct FirstPort(pub u16);

/// What a person asks of the runner itself. It waits among the requests, and is about one lane.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Order {
    pub repo: String,
    pub commit: String,
    /// What the person knows that commit as.
    pub label: String,
    /// The ref that saves the later work, if the code is to go back to the commit. Otherwise that is merged in.
    pub rewinds: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
pub(crate) enum Queued {
    Request(Request),
    Order(Order),
}

/// How much of the code the person has looked at.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Seen {
    pub commit: Option<String>,
    /// Each path with the id of the content that was seen.
    pub files: BTreeMap<String, String>,
}

macro_rules! stored {
    ($($record:ty => $file:literal),* $(,)?) => { $(impl Stored for $record { const FILE: &'static str = $file; })* };
}

stored! {
    Anchor => "anchor.json",
    Asked => "asked.json",
    Borrowed => "borrowed.json",
    Busy => "busy.json",
    Carried => "carried.json",
    Checked => "checked.json",
    Claim => "claim.json",
    Course => "course.json",
    Finish => "finish.json",
    FirstPort => "port.json",
    Fork => "fork.json",
    FormerBases => "bases.json",
    IgnoredByAgents => "ignored.json",
    Journal => "journal.json",
    Made => "made.json",
    Notes => "notes.json",
    Record => "run.json",
    Remarks => "remarks.json",
    Rulings => "rulings.json",
    Seen => "seen.json",
    Setup => "setup.json",
    State => "state.json",
    SubmoduleTrees => "submodules.json",
    Summaries => "summaries.json",
    Trying => "trying.json",
    Uncounted => "uncounted.json",
}
