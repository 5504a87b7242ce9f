//! Answers a client's permission requests from the role's limits.

use std::path::{Component, Path, PathBuf};

use tripdeck_agents::{Action, Rules, Sandbox, ToolCall};
use tripdeck_protocol::text::capitalize;
use tripdeck_protocol::{Place, Turn, system};

use super::call_gate::{CallGate, Interruption};
use crate::run::{OUTBOX, Run};
use crate::worktree::{Workdir, setup};

pub(super) const UNREADABLE: &str =
    "This cannot be read as a shell command, so it cannot be judged. Write it more plainly.";

pub(super) struct Permissions {
    role: String,
    commands: bool,
    folder: PathBuf,
    /// The sandbox's rules say where a turn may write, also where the sandbox itself is off.
    sandbox: Sandbox,
    /// The repository, if the turn may not look at it.
    hidden: Option<PathBuf>,
    system_changes: bool,
    /// Whether ignored folders hold the run's state, as a workspace's do, and the user's checkout may.
    guards_ignored: bool,
    /// A dependency folder that is linked from the primary clone.
    link: Option<String>,
    plugins: CallGate,
}

impl Permissions {
    pub fn new(run: &Run, turn: &Turn, workdir: &Workdir, sandbox: Sandbox, plugins: CallGate) -> Self {
        let lanes = workdir
            .checkouts
            .iter()
            .map(|checkout| &checkout.worktree.lane)
            .filter(|lane| lane.is_in_workspace());
        Self {
            role: capitalize(&turn.role),
            commands: turn.commands,
            folder: workdir.folder.clone(),
            guards_ignored: run.record.workspace.is_some() || run.record.in_place,
            link: lanes.flat_map(setup::links).next().cloned(),
            plugins,
            sandbox,
            hidden: (turn.place == Place::Empty).then(|| run.git.root.clone()),
            system_changes: run.record.settings.system.system_changes_authorized,
        }
    }

    /// What a plugin ended the turn for, if one did.
    pub fn interruption(&self) -> Option<Interruption> {
        self.plugins.interruption()
    }

    /// The file that a path leads to, as far as it exists.
    fn resolve(&self, path: &Path) -> PathBuf {
        let mut resolved = PathBuf::new();
        for part in self.folder.join(path).components() {
            match part {
                Component::ParentDir => drop(resolved.pop()),
                _ => resolved.push(part),
            }
            resolved = dunce::canonicalize(&resolved).unwrap_or(resolved);
        }
        resolved
    }

    fn judge_by_role(&self, call: &ToolCall) -> Result<(), String> {
        let mut paths = call.paths.iter().map(|path| self.resolve(path));
        let is_provisioned =
            |path: &Path| self.system_changes && system::is_system_path(&path.to_string_lossy());
        let is_hidden = |path: &PathBuf| {
            self.hidden.as_ref().is_some_and(|root| path.starts_with(root)) && !path.starts_with(&self.folder)
        };
        match &call.action {
            Action::Run(line) => self.judge_command(line),
            Action::Write => {
                match paths.find(|path| !self.sandbox.is_writable(path) && !is_provisioned(path)) {
                    Some(path) => {
                        Err(format!("The {} may not write {} in this turn.", self.role, path.display()))
                    }
                    None => Ok(()),
                }
            }
            Action::Read if paths.any(|path| is_hidden(&path)) => {
                Err("This draft comes from the request alone, without exploring the codebase.".to_owned())
            }
            Action::SwitchMode => Err("The session's mode is Tripdeck's to set.".to_owned()),
            Action::Read | Action::Other => Ok(()),
        }
    }

    fn judge_command(&self, line: &str) -> Result<(), String> {
        if !self.commands {
            return Err(format!(
                "The {} runs no commands in this turn. Read files and your inputs instead.",
                self.role
            ));
        }
        if !system::is_readable(line) {
            return Err(UNREADABLE.to_owned());
        }
        if system::publishes(line) {
            return Err("Pushing and pull requests are the user's decision.".to_owned());
        }
        if self.guards_ignored && system::cleans_ignored_files(line) {
            return Err("`git clean -x` would delete ignored folders that hold plans, proofs and other work. Name the paths to clean.".to_owned());
        }
        if let Some(link) = &self.link
            && system::formats(line)
        {
            return Err(format!(
                "No formatter runs here while {link} is a link: it would rewrite what the primary clone shares. Format by hand."
            ));
        }
        match system::changes_system(line) {
            Some(how) if !self.system_changes => Err(format!(
                "This command {how}, and system changes are not authorized. Use a project-local alternative."
            )),
            _ => Ok(()),
        }
    }
}

impl Rules for Permissions {
    fn allows_commands(&self) -> bool {
        self.commands
    }

    fn judge(&self, call: &ToolCall) -> Result<(), String> {
        self.judge_by_role(call)?;
        let from_folder =
            |path: PathBuf| path.strip_prefix(&self.folder).map_or_else(|_| path.clone(), Path::to_owned);
        let paths = call.paths.iter().map(|path| from_folder(self.resolve(path))).collect();
        let call = ToolCall { action: call.action.clone(), paths };
        // Handing in its outputs is the turn itself, which no policy is asked about.
        let hands_in = !call.paths.is_empty() && call.paths.iter().all(|path| path.starts_with(OUTBOX));
        if hands_in && matches!(call.action, Action::Read | Action::Write) {
            Ok(())
        } else {
            self.plugins.judge(&call)
        }
    }
}
