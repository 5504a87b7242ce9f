//! What the engine's lower layers need to know of a kind of run.

use std::path::{Path, PathBuf};

use tripdeck_git::{Commit, CommitId, Objects, TreeId};
use tripdeck_protocol::message::Message;
use tripdeck_protocol::{Documents, Facts, Protocol};

use super::{Depth, Lane, Record, Run, Survey};
use crate::sys::{Problem, Result, files};

pub struct Descriptor {
    /// Its name is the kind's.
    pub protocol: &'static dyn Protocol,
    /// Those that `[roles]` may name.
    pub roles: &'static [&'static str],
    /// Who resolves conflicts, as in `Constructor`.
    pub builder: &'static str,
    pub documents: DocumentPlace,
    pub code: CodePlace,
    /// Each template's name and text. A turn's prompt is `NAME/turn.md`.
    pub prompts: &'static [(&'static str, &'static str)],
    /// The tasks that may put questions to the user, and those that may attach screenshots.
    pub asking_tasks: &'static [&'static str],
    pub screenshot_tasks: &'static [&'static str],
    /// The tasks that write the code, and those whose word lets a plan or the code pass.
    pub building_tasks: &'static [&'static str],
    pub judging_tasks: &'static [&'static str],
    pub layout: &'static dyn Layout,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum DocumentPlace {
    /// In a folder of the worktree, and in each step's commit.
    Committed,
    /// In a folder of the worktree, which the user and other tools may edit. A step with a message commits it.
    Worktree,
    /// In the workspace's scratchpad, outside git.
    Workspace,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum CodePlace {
    /// One commit on the run's branch for each step.
    Branch,
    /// One commit on the branch for each slice of a step, through an index of the run's own.
    Slices,
    /// Under a private ref, with nothing on the branch until the protocol releases it.
    PrivateRef,
}

/// What a role does in one of its tasks.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Duties {
    /// It writes the code.
    pub builds: bool,
    /// Its word lets a plan or the code pass.
    pub judges: bool,
    pub may_ask: bool,
    pub takes_screenshots: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct PartInCode {
    pub builds: bool,
    pub judges: bool,
}

pub fn is_markdown_in(folder: &str, path: &str) -> bool {
    path.ends_with(".md") && Path::new(path).starts_with(folder)
}

/// Where a kind of run keeps things, and how they are recognized.
pub trait Layout: Sync {
    /// The roles that must have an agent before the run starts.
    fn needed_roles<'a>(&self, record: &'a Record) -> Vec<&'a str>;

    /// From the descriptor's lists, unless each run has tasks of its own.
    fn duties(&self, run: &Run, task: &str, _role: &str) -> Duties {
        Duties {
            builds: run.kind.building_tasks.contains(&task),
            judges: run.kind.judging_tasks.contains(&task),
            may_ask: run.kind.asking_tasks.contains(&task),
            takes_screenshots: run.kind.screenshot_tasks.contains(&task),
        }
    }

    /// Whether a role builds the code in any of its tasks, and whether the code needs its approval.
    fn part_in_code(&self, _run: &Run, _role: &str) -> Option<PartInCode> {
        None
    }

    /// Whether the runner made a commit of the lane's branch.
    fn is_own_commit(&self, lane: &Lane, commit: &Commit) -> bool {
        let folder = lane.run.record.documents.as_deref().unwrap_or_default();
        commit.message.lines().any(|line| line.starts_with("Turn: "))
            && lane.git.objects.entry(&commit.id, folder).is_some()
    }

    /// Reads the run's documents from their folder, or from that of their copies.
    fn read_documents(&self, _run: &Run, folder: &Path, depth: Depth) -> Result<Documents> {
        files::read_documents(folder, |name| self.needs_text(name, depth))
    }

    /// Whether a document's text is needed, and not only its name.
    fn needs_text(&self, _name: &str, _depth: Depth) -> bool {
        true
    }

    /// For documents that git does not hold: an entry of their folder whose absence means that they are lost.
    fn document_marker(&self, _run: &Run) -> Option<String> {
        None
    }

    /// For the same: the entries of their folder that are this run's.
    fn document_entries(&self, _run: &Run) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Adds the facts that only this kind's protocol reads. `code` has each lane with the survey of its code.
    fn add_facts(&self, _run: &Run, _code: &[(&Lane, Survey)], _facts: &mut Facts) -> Result<()> {
        Ok(())
    }

    /// Whether a commit has documents of such runs, which shows that the project keeps them.
    fn tracks_documents(&self, _lane: &Lane, _commit: &CommitId) -> bool {
        false
    }

    /// Whether a file of a commit is a document of such a run. No code may pass for one by lying among them.
    fn is_document(&self, _objects: &Objects, _commit: &CommitId, _path: &str) -> bool {
        false
    }

    /// Whether the paths that a run changes decide who must judge it.
    fn judges_by_path(&self, _run: &Run) -> bool {
        false
    }

    /// Whether a task only prepares the change, as by writing its tests, so that its summary is no headline.
    fn only_prepares(&self, _run: &Run, _task: &str) -> bool {
        false
    }

    /// What the commit that lands says. `summaries` are those of the turns that changed the code, and `request` is
    /// empty if it was answered by an earlier merge.
    fn landing_message(&self, run: &Run, request: &str, summaries: &[&str]) -> Result<Message> {
        Ok(Message::of(run.name(), request, summaries, false))
    }

    /// The role whose scratch checkout is made with the worktree, and kept from turn to turn.
    fn kept_checkout(&self, _run: &Run) -> Option<&'static str> {
        None
    }

    /// In the user's checkout: the folders of other runs, which this one must not write.
    fn other_runs_in(&self, _lane: &Lane) -> Vec<PathBuf> {
        Vec::new()
    }

    /// There too: whether a folder at the top belongs to another run, now or in `tree`.
    fn is_other_runs(&self, _lane: &Lane, _folder: &str, _tree: &TreeId) -> bool {
        false
    }

    /// Adds to the refusal of a second runner.
    fn explain_running(&self, problem: Problem) -> Problem {
        problem
    }
}
