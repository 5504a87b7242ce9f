//! All that makes one kind of run differ from the others. Every method of its traits that can have a default has one.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tripdeck_git::{CommitId, Repository as Git};
use tripdeck_protocol::{Documents, Facts, Request};

use super::{Operation, OwnRun, Repository};
use crate::config::{Config, ConfigSnapshot};
use crate::run::{Depth, Descriptor, Lane, Record, Run};
use crate::runner::Enter;
use crate::sys::{Action, Host, Problem, Result, files};
use crate::wire::{Availability, Choices, Material, RunDetail, RunSummary, StartPreview};

pub struct Kind {
    /// Its protocol, its roles, and how its documents and its code are kept.
    pub descriptor: &'static Descriptor,
    /// What it adds to its runner.
    pub enter: Enter,
    pub views: &'static dyn Views,
    pub control: &'static dyn Control,
}

impl Kind {
    pub fn name(&self) -> &'static str {
        self.descriptor.protocol.name()
    }
}

/// Documents that were found by their place. Another tool may have written them.
#[derive(Debug, Clone)]
pub struct Folder {
    pub path: PathBuf,
    /// The worktree that is theirs, and its branch.
    pub worktree: Option<(PathBuf, String)>,
}

impl Folder {
    pub fn name(&self) -> String {
        files::name_of(&self.path)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum WatchedFolder {
    /// It has the name of its run.
    OfRun(PathBuf),
    /// Each folder in it has.
    OfRuns(PathBuf),
}

/// The run that a task of the backlog becomes.
pub struct TaskRun<'a> {
    pub kind: &'a str,
    pub name: &'a str,
    pub text: &'a str,
    /// The commit to start from, and the branch to merge into.
    pub base: CommitId,
    pub branch: String,
    pub material: Material,
    pub choices: Choices,
}

/// Whether the approvals of a run that is done are still about its code.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Approvals {
    Valid,
    Stale,
    /// They are if its code and its base are as its runner left them.
    IfUnchanged,
}

/// What can be done with a run, each with the first reason that was given against it.
#[derive(Default)]
pub struct Actions(BTreeMap<Action, Option<String>>);

impl Actions {
    pub fn require(&mut self, actions: &[Action], condition: bool, otherwise: &str) {
        for action in actions {
            let refusal = self.0.entry(*action).or_default();
            if !condition {
                refusal.get_or_insert_with(|| otherwise.to_owned());
            }
        }
    }

    pub fn into_list(self) -> Vec<Availability> {
        self.0.into_iter().map(|(action, refusal)| Availability { action, refusal }).collect()
    }
}

/// How a kind's runs are found and shown.
pub trait Views: Sync {
    /// Adds its own part to a summary. `facts` may be slow.
    fn summarize(
        &self,
        _run: &Run,
        _documents: &Documents,
        _facts: &dyn Fn() -> Result<Facts>,
        _summary: &mut RunSummary,
    ) -> Result<Approvals> {
        Ok(Approvals::IfUnchanged)
    }

    /// Adds its own part to the details. A folder that is no run has no facts.
    fn describe(&self, _documents: &Documents, _facts: Option<&Facts>, _detail: &mut RunDetail) {}

    /// Whether an agent has built anything yet.
    fn has_code(&self, detail: &RunDetail) -> bool {
        detail.summary.was_done
    }

    /// Which it has of the actions that not every kind has.
    fn own_actions(&self) -> &'static [Action] {
        &[]
    }

    fn limit_actions(&self, _detail: &RunDetail, _actions: &mut Actions) {}

    /// The roles to show even while they wait.
    fn team(&self) -> &'static [&'static str] {
        &[]
    }

    fn preview_start(&self, _repository: &Repository, _config: &Config, _preview: &mut StartPreview) {}

    fn find_folders(&self, _git: &Git) -> Result<Vec<Folder>> {
        Ok(Vec::new())
    }

    /// Those that may come to exist too. None may be a worktree's code.
    fn watched_folders(&self, _git: &Git) -> Result<Vec<WatchedFolder>> {
        Ok(Vec::new())
    }

    /// What its folder is called and how one is recognized, as in `a mailbox` and `A mailbox holds STATE.md.`
    fn folder_words(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    fn is_folder(&self, _path: &Path) -> bool {
        false
    }

    fn read_folder(&self, path: &Path, _depth: Depth) -> Result<Documents> {
        files::read_documents(path, |_| true)
    }

    fn summarize_folder(&self, _folder: &Folder, _documents: &Documents, _summary: &mut RunSummary) {}
}

/// What a kind adds to the operations on its runs.
pub trait Control: Sync {
    /// The kinds of task that become such a run.
    fn task_kinds(&self, _root: &Path) -> Vec<String> {
        Vec::new()
    }

    /// Which of those a run would be.
    fn task_kind_of<'a>(&self, run: &'a Run) -> &'a str {
        &run.record.kind
    }

    /// The roles that a project's own files add to those of its descriptor.
    fn project_roles(&self, _root: &Path) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Adds to a record what a run of this kind of task takes from the project's files, as they are now.
    fn complete_record(&self, _root: &Path, _task_kind: &str, _record: &mut Record) -> Result<()> {
        Ok(())
    }

    /// Refuses a name that no such run can have.
    fn check_name(&self, _name: &str) -> Result<()> {
        Ok(())
    }

    fn start_task(&self, _repository: &Repository, task: TaskRun) -> Result<()> {
        Err(Problem::refused(format!("A {} cannot be a task.", task.kind)))
    }

    /// Gives a run another cap on its rounds of work. Returns the key of `[limits]` for that, if one holds it.
    fn set_cap(&self, run: &Run, _cap: u32) -> Result<Option<&'static str>> {
        Err(Problem::refused(format!("`{}` has no cap.", run.name())))
    }

    /// Adds what it reads from a project beyond `tripdeck.toml`.
    fn add_settings(&self, _root: &Path, _snapshot: &mut ConfigSnapshot) -> Result<()> {
        Ok(())
    }

    /// Whether a run takes all its settings when it is first set going, which may be long after it was made.
    fn takes_settings_late(&self) -> bool {
        false
    }

    /// If `folder` is in a workspace: that one's repositories.
    fn workspace_repositories(&self, _host: &Host, _folder: &Path) -> Option<Vec<Git>> {
        None
    }

    /// Fails if another process has something that the run needs, apart from its lock.
    fn check_available(&self, _run: &Run) -> Result<()> {
        Ok(())
    }

    /// A better reason than that a new lane's branch or folder exists.
    fn explain_taken(&self, _lane: &Lane) -> Option<Problem> {
        None
    }

    /// Makes a run of a folder, if a request to it is reason enough.
    fn adopt(&self, _operation: &Operation, _folder: &Folder) -> Result<Option<OwnRun>> {
        Ok(None)
    }

    fn resume_folder(&self, _operation: &Operation, folder: &Folder) -> Result<()> {
        Err(Problem::refused(format!("{} cannot be resumed here.", folder.path.display())))
    }

    /// Says whether it has resumed the run in a way of its own.
    fn resume(&self, _run: &OwnRun, _reload: bool) -> Result<bool> {
        Ok(false)
    }

    /// The protocol would take the request. With `has_lock`, no runner has the run.
    fn before_request(&self, _run: &OwnRun, _request: &Request, _has_lock: bool) -> Result<()> {
        Ok(())
    }

    /// The request that sends a lane's code back to whoever builds it.
    fn send_back(&self, _lane: &Lane, text: String) -> Request {
        Request::Changes { text, comments: Vec::new() }
    }

    fn before_discard(&self, _lane: &Lane) -> Result<()> {
        Ok(())
    }
}
