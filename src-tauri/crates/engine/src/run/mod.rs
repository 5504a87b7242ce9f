//! One of Tripdeck's own runs: what is stored of it, and where its documents and its lanes are.

pub mod anchor;
mod attachments;
pub mod backlog;
pub mod credentials;
mod descriptor;
mod documents;
pub mod evidence;
pub mod facts;
pub mod history;
mod ids;
mod lane;
pub mod operation;
pub mod past;
pub mod place;
mod preview;
mod record;
pub mod records;
pub mod relocation;
mod stack;
mod status;
pub mod store;
mod survey;
pub mod threads;
pub mod uncommitted;
pub mod waivers;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tripdeck_git::Repository as Git;
use tripdeck_protocol::Protocol;

pub use attachments::{Attachments, ISSUE};
pub use descriptor::{CodePlace, Descriptor, DocumentPlace, Duties, Layout, PartInCode, is_markdown_in};
pub use documents::{Depth, RunDocuments};
pub use ids::{LaneId, RunName};
pub use lane::{Lane, OUTBOX};
pub use preview::Preview;
pub use record::{LaneRecord, Record, WorkflowRecord, WorkspacePaths, WorkspaceRecord};
pub use stack::{Layer, Stack};
pub use status::{Built, Needs, State, Status};
pub use store::Store;
pub use survey::Survey;

use crate::config::{Agent, Config, PORTS, REHEARSAL_AGENT, Trust, UserConfig};
use crate::sys::files::{self, Durability};
use crate::sys::{Action, Code, Host, Lock, Problem, Result, Suggestion};

/// Joins the ids of a run's lanes into the one that front ends pass back.
pub const JOIN: &str = ",";

/// Cheap to clone. What concerns one worktree and its branch is in a [`Lane`].
#[derive(Clone)]
pub struct Run {
    pub host: Host,
    /// The repository that stores it.
    pub git: Git,
    pub store: Store,
    pub record: Arc<Record>,
    /// The configuration of its snapshot, with the user's choices.
    pub config: Arc<Config>,
    pub kind: &'static Descriptor,
}

impl Run {
    pub fn new(host: &Host, git: &Git, kind: &'static Descriptor, record: Record) -> Self {
        let mut git = git.clone();
        if let Some(root) = &record.root {
            git.root.clone_from(root);
        }
        Self {
            host: host.clone(),
            store: Store::of(&git.common_dir, &record.name),
            config: Arc::new(record.settings.config.with(&record.choices)),
            record: Arc::new(record),
            git,
            kind,
        }
    }

    /// The same run with another record, which is not stored yet.
    pub fn with_record(&self, change: impl FnOnce(&mut Record)) -> Self {
        let mut record = Record::clone(&self.record);
        change(&mut record);
        Self::new(&self.host, &self.git, self.kind, record)
    }

    /// The run with its private agents as the settings have them now, since the record has none of their keys.
    pub fn with_credentials(&self) -> Result<Self> {
        let private = &self.record.settings.private_agents;
        if private.is_empty() {
            return Ok(self.clone());
        }
        self.check_trust()?;
        let mut now = UserConfig::applied(&self.host, &self.home())?.agents;
        let mut config = Config::clone(&self.config);
        let mut roles = self.roles();
        roles.push("lead");
        for name in private {
            if let Some(table) = now.remove(name) {
                config.agents.insert(name.clone(), table);
            } else if roles.iter().any(|role| self.config.choice(role).agent == *name) {
                let cause =
                    format!("[agents.{name}] is no longer in the settings, and its keys are not stored.");
                return Err(Problem::new(Code::MissingAgent, cause)
                    .hint("Put it back, or resume the run to take the settings as they are.")
                    .suggest(Suggestion::act(Action::Resume, self.name())));
            }
        }
        Ok(Self { config: Arc::new(config), ..self.clone() })
    }

    /// Call this before anything is taken from the project's file as it is now.
    pub fn check_trust(&self) -> Result<()> {
        let further = self.record.workspace.iter().flat_map(|workspace| workspace.paths.grants());
        let trust = Trust::of(&self.host, &self.home()).with(further.collect());
        trust.check(&trust.project()?)
    }

    pub fn name(&self) -> &RunName {
        &self.record.name
    }

    pub fn protocol(&self) -> &'static dyn Protocol {
        self.kind.protocol
    }

    /// The roles that must have an agent before it starts.
    pub fn roles(&self) -> Vec<&str> {
        self.kind.layout.needed_roles(&self.record)
    }

    pub fn duties(&self, task: &str, role: &str) -> Duties {
        self.kind.layout.duties(self, task, role)
    }

    pub fn agent(&self, role: &str) -> Agent {
        Agent::of_role(role, &self.config, &self.host, &self.home())
    }

    /// Those that may take a role's turns, in order: its own agent, and that one's fallbacks.
    pub fn agents(&self, role: &str) -> Vec<Agent> {
        let fallbacks = Agent::fallbacks_of(role, &self.config, &self.host, &self.home());
        [self.agent(role)].into_iter().chain(fallbacks).collect()
    }

    pub fn is_scripted(&self) -> bool {
        self.roles().iter().any(|role| self.config.choice(role).agent == REHEARSAL_AGENT)
    }

    /// Never empty. Those that others depend on come first.
    pub fn lanes(&self) -> Vec<Lane> {
        match &self.record.workspace {
            Some(workspace) => workspace.lanes.iter().map(|lane| Lane::in_workspace(self, lane)).collect(),
            None => vec![Lane::only(self)],
        }
    }

    pub fn first_lane(&self) -> Lane {
        match self.record.workspace.as_ref().and_then(|workspace| workspace.lanes.first()) {
            Some(lane) => Lane::in_workspace(self, lane),
            None => Lane::only(self),
        }
    }

    /// The lane that a listed path is in, with its place among the lanes, and the path within it.
    pub fn lane_with<'a>(&self, path: &'a str) -> Option<(usize, Lane, &'a str)> {
        let within =
            |(index, lane): (usize, Lane)| path.strip_prefix(&lane.prefix()).map(|rest| (index, lane, rest));
        self.lanes().into_iter().enumerate().find_map(within)
    }

    pub fn documents(&self) -> RunDocuments<'_> {
        RunDocuments::of(self)
    }

    pub fn preview(&self) -> Preview<'_> {
        Preview::of(self)
    }

    /// The folder that has its `tripdeck.toml`.
    pub fn home(&self) -> PathBuf {
        match &self.record.workspace {
            Some(workspace) => workspace.paths.workspace.clone(),
            None => self.git.root.clone(),
        }
    }

    /// The way out of a check or a set-up that is wrong.
    pub fn suggest_correction(&self) -> Suggestion {
        Suggestion::CorrectCommands { run: self.name().to_string() }
    }

    /// Whether a path in a worktree lies in the folder of the run's documents.
    pub fn is_document(&self, path: &str) -> bool {
        self.record.documents.as_ref().is_some_and(|folder| Path::new(path).starts_with(folder))
    }

    /// A description with the link to the run's issue below it.
    pub fn with_issue(&self, text: &str) -> String {
        match &self.record.issue {
            Some(address) => format!("{text}\n\nIssue: {address}"),
            None => text.to_owned(),
        }
    }

    /// What its programs are told: its name and its ports and, in a workspace, that one's paths and each worktree.
    pub fn variables(&self, first_port: u16) -> Vec<(String, OsString)> {
        let lanes = self.lanes();
        let mut all = vec![("TRIPDECK_RUN".to_owned(), self.name().to_string().into())];
        if let Some(workspace) = &self.record.workspace {
            all.extend(workspace.paths.variables().map(|(name, path)| (name.to_owned(), path.into())));
            all.extend(lanes.iter().map(|lane| (lane.worktree_variable(), lane.worktree.clone().into())));
        }
        let names: indexmap::IndexSet<String> =
            lanes.iter().flat_map(|lane| lane.config.worktree.port_variables()).collect();
        let ports = names.into_iter().zip(first_port..first_port + PORTS);
        all.extend(ports.map(|(name, port)| (name, port.to_string().into())));
        all.push(("TRIPDECK_PORT".to_owned(), first_port.to_string().into()));
        all
    }

    /// Transcripts, prompts and copied `.env` files are for no other user to read.
    pub fn make_state_private(&self) -> Result<()> {
        self.host.make_data_dir()?;
        files::make_private_dir(&self.host.worktrees_home())?;
        files::make_private_dir(&Store::home(&self.git.common_dir))
    }

    /// Keeps runners away for as long as the lock lives.
    pub fn lock(&self) -> Result<Lock> {
        self.store.try_lock()?.ok_or_else(|| self.already_running())
    }

    pub fn already_running(&self) -> Problem {
        let name = self.name();
        let pid = self.store.state().ok().flatten().and_then(|state| state.pid);
        let process = pid.map(|pid| format!(" as process {pid}")).unwrap_or_default();
        let problem = Problem::new(Code::Held, format!("`{name}` is already running{process}."))
            .hint("Wait for it, or stop it.")
            .suggest(Suggestion::Follow { run: name.to_string() })
            .suggest(Suggestion::act(Action::Stop, name));
        self.kind.layout.explain_running(problem)
    }

    /// The small files, of which one changes whenever its status does.
    pub fn status_files(&self) -> Vec<PathBuf> {
        let finishes = self.lanes().into_iter().map(|lane| lane.store.path_of::<records::Finish>());
        [self.store.path_of::<State>(), self.takeover_path()].into_iter().chain(finishes).collect()
    }

    fn takeover_path(&self) -> PathBuf {
        self.store.dir.join("taken-over")
    }

    /// Whether the user has its worktrees, and has yet to hand them back.
    pub fn is_taken_over(&self) -> bool {
        self.takeover_path().exists()
    }

    pub fn set_taken_over(&self, is_taken_over: bool) -> Result<()> {
        if is_taken_over {
            files::write(&self.takeover_path(), b"", Durability::OnDisk)
        } else {
            files::remove(&self.takeover_path())
        }
    }
}
