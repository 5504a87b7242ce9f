//! Makes one commit, hooks and all. One that fails leaves no trace.

use std::ffi::OsString;

use tripdeck_agents::{Sandbox, Tail};
use tripdeck_git::{Checkout, ObjectId, TreeId};
use tripdeck_protocol::text::listed_briefly;

use super::Worktree;
use crate::exec::{Flow, Halt, sandbox};
use crate::run::Needs;
use crate::sys::fail_points;

pub enum Refusal {
    /// The pre-commit hook rejected a commit that has code in it, with this output.
    Code(String),
    /// Signing failed, or a hook rejected the message or the documents.
    Other(String),
    Halt(Halt),
}

pub type Committed<T = ()> = Result<T, Refusal>;

impl<T: Into<Halt>> From<T> for Refusal {
    fn from(error: T) -> Self {
        Self::Halt(error.into())
    }
}

impl Refusal {
    pub fn into_halt(self, what: &str) -> Halt {
        match self {
            Self::Halt(halt) => halt,
            Self::Code(output) | Self::Other(output) => Halt::waiting(
                Needs::Resume,
                format!(
                    "Git would not commit {what}:\n{output}\nFix the hook or the signing, then resume. No work is lost."
                ),
            ),
        }
    }
}

/// A tree, and some files as they lie on top of it.
pub struct NewCommit<'a> {
    pub tree: &'a ObjectId,
    pub files: &'a [String],
    /// Whether any of it is an agent's code, which a hook's rejection can go back to.
    pub has_code: bool,
    pub message: &'a str,
}

pub fn commit(worktree: &Worktree, new: &NewCommit) -> Committed {
    let Worktree { checkout, objects, .. } = worktree;
    let parent = worktree.head();
    checkout.stage_tree(new.tree)?;
    checkout.stage(new.files)?;
    let committed = commit_staged(worktree, new);
    let (_, tip) = checkout.head()?;
    // A stop or a failing post-commit hook may come after the commit itself was made.
    if committed.is_err() && tip == parent {
        checkout.stage_tree(&tip)?;
        return committed;
    }

    let paths = objects.changed_paths(&parent, &tip)?;
    if checkout.is_users {
        let meant = objects.changed_paths(&parent, new.tree)?;
        let mut extra = paths.clone();
        extra.retain(|path| !meant.contains(path) && !new.files.contains(path));
        if !extra.is_empty() {
            checkout.take_back(&tip, &parent)?;
            return Err(Refusal::Other(format!(
                "A hook added {}, which is not the run's to commit.",
                listed_briefly(&extra)
            )));
        }
    }
    if !worktree.has_hooks() {
        checkout.note_staged(objects.tree_of(&tip)?)?;
    }
    checkout.settle_own_index(&paths)?;
    tracing::info!("Committed {tip:.10}: {}", new.message.lines().next().unwrap_or_default());
    worktree.move_head(tip);
    Ok(())
}

fn commit_staged(worktree: &Worktree, new: &NewCommit) -> Committed {
    let checkout = &worktree.checkout;
    // With nothing to confine or to wait for, a sandbox would only double the time.
    if worktree.commits_plainly()? {
        let committed = checkout.commit(new.message);
        fail_points::reach("ran git in", &checkout.path);
        return committed
            .map_err(|error| Refusal::Other(worktree.executor.masks.output.mask(&error.to_string())));
    }
    let sandbox = sandbox::for_commit(&worktree.lane, checkout)?;
    let mut last_message = checkout.message_begun();
    let mut failure = run_git(worktree, checkout.commit_command(), new.message, &sandbox)?;
    // A formatter may have rewritten files, and then passed or failed. Either way its version counts.
    let reformatted =
        if worktree.has_hooks() { checkout.changed_after_staging(&worktree.head())? } else { Vec::new() };
    if !reformatted.is_empty() {
        checkout.stage(&reformatted)?;
        last_message = checkout.message_begun();
        // Hooks that have passed are not run again. One that failed has yet to pass anything.
        let command = if failure.is_none() { checkout.amend_command() } else { checkout.commit_command() };
        failure = run_git(worktree, command, new.message, &sandbox)?;
    }
    let Some(output) = failure else { return Ok(()) };
    let is_pre_commits =
        worktree.has_hooks() && checkout.message_begun() == last_message && !output.contains("index.lock");
    Err(if new.has_code && is_pre_commits { Refusal::Code(output) } else { Refusal::Other(output) })
}

/// Puts a staged tree past the pre-commit hook without committing it, and returns the tree that passed.
pub fn pass_hook(worktree: &Worktree, tree: &TreeId) -> Committed<TreeId> {
    let mut tree = tree.clone();
    if !worktree.has_hooks() {
        return Ok(tree);
    }
    let checkout = &worktree.checkout;
    let sandbox = sandbox::for_commit(&worktree.lane, checkout)?;
    let mut failure = None;
    // As in a commit, the version of a formatter that fails gets a try of its own.
    for _ in 0..2 {
        failure = run_git(worktree, checkout.pre_commit_command(), "", &sandbox)?;
        checkout.stage(&checkout.changed_after_staging(&worktree.head())?)?;
        let before = std::mem::replace(&mut tree, checkout.staged_tree()?);
        if failure.is_none() || before == tree {
            break;
        }
    }
    failure.map_or(Ok(tree), |output| Err(Refusal::Code(output)))
}

/// Runs a git command that may run hooks, and returns its output if it fails.
pub(super) fn run_git(
    worktree: &Worktree,
    command: Vec<OsString>,
    input: &str,
    sandbox: &Sandbox,
) -> Flow<Option<String>> {
    run_git_in(worktree, &worktree.checkout, command, input, sandbox)
}

/// The same for any of the lane's checkouts.
pub(super) fn run_git_in(
    worktree: &Worktree,
    checkout: &Checkout,
    command: Vec<OsString>,
    input: &str,
    sandbox: &Sandbox,
) -> Flow<Option<String>> {
    let executor = &worktree.executor;
    if worktree.has_hooks() {
        worktree.checkout.forget_files();
    }
    let mut launch = executor.launcher.prepare(command, &checkout.path, sandbox);
    if let Some(index) = &checkout.index {
        launch.env.push(("GIT_INDEX_FILE".into(), Some(index.into())));
    }
    let output = Tail::default();
    let ending = executor.launcher.run(&launch, input, &output);
    fail_points::reach("ran git in", &checkout.path);
    let Some(how) = executor.launcher.failure(ending)? else { return Ok(None) };
    let said = executor.masks.output.mask(output.into_text().trim());
    tracing::warn!("Git {how}: {said}");
    Ok(Some(if said.is_empty() { format!("git {how}") } else { said }))
}
