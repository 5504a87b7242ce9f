//! What each kind of program may write.

use std::path::{Path, PathBuf};

use tripdeck_agents::Sandbox;
use tripdeck_git::Checkout;

use crate::config::{FILE_NAME, expand};
use crate::run::place::WORKTREES;
use crate::run::{Lane, OUTBOX, Run, Store};
use crate::sys::{Result, files};

pub fn read_only(run: &Run) -> Sandbox {
    read_only_but(run, Vec::new())
}

/// Temporary files, caches, what the user allowed, and `writable`. The repository and Tripdeck's own state
/// are named although read-only is the default, since they may lie under a writable folder.
pub fn read_only_but(run: &Run, writable: Vec<PathBuf>) -> Sandbox {
    let host = &run.host;
    let home = run.home();
    let mut closed = vec![host.data_dir(), host.config_dir()];
    // Only what exists can be mounted. Where these cannot be made, no agent can make them either.
    closed.iter().for_each(|folder| drop(files::make_dir(folder)));
    // Other runs' worktrees are in there, unless the user has put them straight among the temporary files.
    let worktrees = run.first_lane().worktrees_dir();
    if !std::env::temp_dir().starts_with(&worktrees) {
        closed.push(worktrees);
    }
    for lane in run.lanes() {
        closed.extend([lane.git.root, lane.git.common_dir, lane.worktree]);
    }
    if let Some(workspace) = &run.record.workspace {
        closed.extend([workspace.paths.scratchpad.clone(), workspace.paths.worktrees.clone()]);
    }
    let allowed = run.config.sandbox.writable.iter().map(|path| expand(path, host, &home));
    let sandbox = Sandbox::new(&host.home, &host.cache_home).writable(allowed).writable(writable);
    sandbox.read_only(closed).read_only([home])
}

/// Opens a checkout's code for writing, but not its link to git or the run's documents.
pub fn with_checkout(sandbox: Sandbox, lane: &Lane, folder: &Path) -> Sandbox {
    let closed = [".git", OUTBOX].into_iter().chain(lane.run.record.documents.as_deref());
    sandbox
        .writable([folder.to_owned()])
        .read_only(closed.map(|name| folder.join(name)))
        .read_only(users_own(lane))
}

/// In the user's checkout: the configuration, and the folders of other runs.
fn users_own(lane: &Lane) -> Vec<PathBuf> {
    if !lane.is_in_place() {
        return Vec::new();
    }
    let mut closed: Vec<PathBuf> =
        [FILE_NAME, ".tripdeck", WORKTREES, ".troika"].map(|name| lane.worktree.join(name)).into();
    if lane.worktrees_dir().starts_with(&lane.worktree) {
        closed.push(lane.worktrees_dir());
    }
    closed.extend(lane.run.kind.layout.other_runs_in(lane));
    closed
}

/// For a commit's hooks: the worktree, objects and this run's branch, but nothing that git would
/// later run outside the sandbox, nor the user's branches.
pub fn for_commit(lane: &Lane, checkout: &Checkout) -> Result<Sandbox> {
    let common = &lane.git.common_dir;
    let own = checkout.git_dir()?;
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
    let branches = lane.branch_name().map(|branch| common.join("refs/heads").join(branch).with_file_name(""));
    branches.iter().chain([&common.join("hooks")]).try_for_each(|folder| files::make_dir(folder))?;
    let keys = std::env::var_os("GNUPGHOME").map_or_else(|| lane.run.host.home.join(".gnupg"), Into::into);
    let index_folder = checkout.index.as_ref().map(|index| index.with_file_name(""));
    Ok(read_only_but(&lane.run, vec![keys])
        .writable([checkout.path.clone(), common.clone()])
        .read_only(closed.map(|name| common.join(name)))
        .read_only([Store::home(common), checkout.path.join(".git")])
        .read_only(users_own(lane))
        .read_only(["commondir", "gitdir", "config.worktree"].map(|name| own.join(name)))
        .writable([own].into_iter().chain(branches).chain(index_folder)))
}

/// The way out, if some output shows that the sandbox refused a write. The output itself names the path.
pub fn denial_hint(output: &str) -> Option<&'static str> {
    let is_denied = output.to_lowercase().contains("read-only file system") || output.contains("EROFS");
    is_denied.then_some(
        "The sandbox refused a write there. If it is meant to happen, add the path to `writable` under [sandbox], and resume with the settings reloaded.\n",
    )
}
