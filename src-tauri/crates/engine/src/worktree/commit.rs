//! Makes one commit, hooks and all. One that fails leaves no trace.

use tripdeck_git::{ObjectId, TreeId};
use tripdeck_protocol::text::listed_briefly;

use super::Worktree;
use super::hooks::run_git_as_user;
use crate::exec::{Flow, Halt};
use crate::run::Needs;
use crate::run::waivers::{self, trailers};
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
    let Worktree { checkout, executor, .. } = worktree;
    let waivers = waivers::owed(&worktree.lane, Some(&worktree.head()))?;
    // With no signer to wait for or to end, watching it would only double the time.
    if worktree.commits_plainly()? {
        let committed = checkout.commit(&trailers::added_to(new.message, &waivers));
        fail_points::reach("ran git in", &checkout.path);
        return committed.map_err(|error| Refusal::Other(executor.masks.output.mask(&error.to_string())));
    }
    if let Some(output) = pass_pre_commit(worktree)? {
        return Err(if new.has_code { Refusal::Code(output) } else { Refusal::Other(output) });
    }
    let hooks = worktree.hooks();
    let message = hooks.pass_own_message(new.message, "message")?.map_err(Refusal::Other)?;
    // After the hooks, which an agent may have changed.
    let message = trailers::added_to(&message, &waivers);
    if let Some(output) = run_git_as_user(executor, checkout, checkout.commit_command()?, &message)? {
        return Err(Refusal::Other(output));
    }
    hooks.run("post-commit", &[])?;
    Ok(())
}

/// Puts a staged tree past the pre-commit hook without committing it, and returns the tree that passed.
pub fn pass_hook(worktree: &Worktree, tree: &TreeId) -> Committed<TreeId> {
    if !worktree.has_hooks() {
        return Ok(tree.clone());
    }
    match pass_pre_commit(worktree)? {
        None => Ok(worktree.checkout.staged_tree()?),
        Some(output) => Err(Refusal::Code(output)),
    }
}

/// Returns its output if it fails. A formatter's version of the files counts, and gets a try of its own if it failed.
fn pass_pre_commit(worktree: &Worktree) -> Flow<Option<String>> {
    let checkout = &worktree.checkout;
    let mut failure = None;
    for _ in 0..2 {
        let before = checkout.staged_tree()?;
        failure = worktree.hooks().run("pre-commit", &[])?;
        checkout.stage(&checkout.changed_after_staging(&worktree.head())?)?;
        if failure.is_none() || checkout.staged_tree()? == before {
            break;
        }
    }
    Ok(failure)
}
