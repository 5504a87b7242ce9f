//! What each kind of process may write. Everything that comes from the project or an agent starts here.

use std::ffi::OsString;
use std::path::Path;

use tripdeck_agents::{Launch, Sandbox};
use tripdeck_git::REPOSITORY_VARIABLES;

use super::desk::Desk;
use super::{Lane, OUTBOX, Runner};
use crate::config::{FILE_NAME, expand};
use crate::start::WORKTREES;
use crate::store::Store;
use crate::{Result, files};

impl Runner {
    /// Temporary files, caches and what the person allowed. The repository and Tripdeck's own state
    /// are named although read-only is the default, since they may lie under a writable folder.
    pub(super) fn read_only_sandbox(&self, also_writable: Vec<std::path::PathBuf>) -> Result<Sandbox> {
        let (host, home) = (&self.run.host, self.run.home());
        let own = [host.data_dir(), host.config_dir()];
        // Only what exists can be mounted. Where these cannot be made, no agent can make them either.
        own.iter().for_each(|folder| drop(files::make_dir(folder)));
        let allowed = self.run.config.sandbox.writable.iter().map(|path| expand(path, host, &home));
        let sandbox = Sandbox::new(&host.home, &host.cache_home).writable(allowed).writable(also_writable);
        let lanes = self
            .lanes
            .iter()
            .flat_map(|lane| [&lane.run.git.root, &lane.run.git.common_dir, &lane.checkout.path]);
        let state = self
            .run
            .record
            .ticket
            .iter()
            .flat_map(|ticket| [&ticket.paths.scratchpad, &ticket.paths.worktrees]);
        // Other runs' worktrees are in there, unless the user has put them straight among the temporary files.
        let worktrees = Some(self.run.worktree_dir()).filter(|dir| !std::env::temp_dir().starts_with(dir));
        Ok(sandbox.read_only(own).read_only(worktrees).read_only(lanes.chain(state).chain([&home]).cloned()))
    }

    /// Opens a desk's code for writing, but not its link to git or the run's documents.
    pub(super) fn opened(&self, sandbox: Sandbox, desk: &Desk) -> Sandbox {
        desk.spots.iter().fold(sandbox, |sandbox, spot| {
            let folder = &spot.checkout.path;
            let closed = [".git", OUTBOX]
                .into_iter()
                .chain(self.run.record.documents.as_deref())
                .map(|name| folder.join(name));
            sandbox.writable([folder.clone()]).read_only(closed).read_only(self.persons_own(spot.lane))
        })
    }

    /// In the person's checkout: the configuration, and the folders of other runs.
    fn persons_own(&self, lane: &Lane) -> Vec<std::path::PathBuf> {
        let folder = Some(&lane.checkout.path).filter(|_| lane.checkout.borrowed);
        let named = folder
            .into_iter()
            .flat_map(|folder| [FILE_NAME, ".tripdeck", WORKTREES, ".troika"].map(|name| folder.join(name)));
        let mailboxes = folder.into_iter().flat_map(|folder| crate::loops::mailboxes_in(folder));
        let worktrees =
            Some(self.run.worktree_dir()).filter(|dir| folder.is_some_and(|folder| dir.starts_with(folder)));
        named
            .chain(worktrees)
            .chain(mailboxes.filter(|mailbox| *mailbox != self.run.documents_dir()))
            .collect()
    }

    /// For a commit's hooks: the worktree, objects and this run's branch, but nothing that git would
    /// later run outside the sandbox, nor the person's branches.
    pub(super) fn commit_sandbox(&self, lane: &Lane) -> Result<Sandbox> {
        let (common, own) = (&lane.run.git.common_dir, lane.checkout.git_dir()?);
        let closed = [
            "config",
            "hooks",
            "info",
            "modules",
            "worktrees",
            "HEAD",
            "index",
            "packed-refs",
            "refs/heads",
            "refs/tags",
        ];
        let branches =
            lane.run.branch().map(|branch| common.join("refs/heads").join(branch).with_file_name(""));
        branches.iter().chain([&common.join("hooks")]).try_for_each(|folder| files::make_dir(folder))?;
        let keys =
            std::env::var_os("GNUPGHOME").map_or_else(|| self.run.host.home.join(".gnupg"), Into::into);
        Ok(self
            .read_only_sandbox(vec![keys])?
            .writable([lane.checkout.path.clone(), common.clone()])
            .read_only(closed.map(|name| common.join(name)))
            .read_only([Store::home(common), lane.checkout.path.join(".git")])
            .read_only(self.persons_own(lane))
            .read_only(["commondir", "gitdir", "config.worktree"].map(|name| own.join(name)))
            .writable(
                [own]
                    .into_iter()
                    .chain(branches)
                    .chain(lane.checkout.index.iter().map(|index| index.with_file_name(""))),
            ))
    }

    pub(super) fn launch(&self, command: Vec<OsString>, folder: &Path, sandbox: &Sandbox) -> Launch {
        // Whatever is launched may write, so the last inspection no longer tells.
        let is_git = command.first().is_some_and(|program| program == "git");
        if !is_git {
            self.first().inspected.take();
        }
        for lane in self.lanes.iter().filter(|lane| !is_git || lane.has_hooks()) {
            lane.checkout.forget_files();
        }
        let removed = REPOSITORY_VARIABLES.map(|name| (name.into(), None));
        // Nobody is at a terminal, and a reader's `git status` must not take the index from the runner.
        let set = [("GIT_TERMINAL_PROMPT", "0"), ("GIT_OPTIONAL_LOCKS", "0")];
        Launch {
            command,
            folder: folder.to_owned(),
            env: removed
                .into_iter()
                .chain(set.map(|(name, value)| (name.into(), Some(value.into()))))
                .chain(self.variables.iter().map(|(name, value)| (name.into(), Some(value.clone()))))
                .collect(),
            sandbox: self.run.config.sandbox.enabled.then(|| sandbox.clone()),
            timeout: self.run.config.limits.turn_timeout.0,
            cancel: self.stop.clone(),
        }
    }
}

/// The way out, if some output shows that the sandbox refused a write. The output itself names the path.
pub(super) fn denial_hint(output: &str) -> &'static str {
    match output.to_lowercase().contains("read-only file system") || output.contains("EROFS") {
        true => {
            "The sandbox refused a write there. If it is meant to happen, add the path to `writable` under [sandbox], and resume with --reload.\n"
        }
        false => "",
    }
}
