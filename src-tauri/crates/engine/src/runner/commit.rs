//! Makes one commit, hooks and all. One that fails leaves no trace.

use std::ffi::OsString;

use tripdeck_agents::{Sandbox, Tail, run_program};
use tripdeck_protocol::text::listed_briefly;

use super::{Flow, Halt, Lane, Runner};
use crate::{Needs, fail_points};

pub(super) enum Refusal {
    /// The pre-commit hook rejected a commit that has code in it, with this output.
    Code(String),
    /// Signing failed, or a hook rejected the message or the documents.
    Other(String),
    Halt(Halt),
}

impl<T: Into<Halt>> From<T> for Refusal {
    fn from(error: T) -> Self {
        Self::Halt(error.into())
    }
}

impl Refusal {
    pub fn into_halt(self, what: &str) -> Halt {
        match self {
            Self::Halt(halt) => halt,
            Self::Code(output) | Self::Other(output) => Halt::Waiting(
                Needs::Resume,
                format!(
                    "Git would not commit {what}:\n{output}\nMend the hook or the signing, then resume. No work is lost."
                ),
            ),
        }
    }
}

/// What goes into a commit: a tree, and some files as they lie on top of it.
pub(super) struct Content<'a> {
    pub tree: &'a str,
    pub files: &'a [String],
    /// Whether any of it is an agent's code, which a hook's rejection can go back to.
    pub has_code: bool,
}

impl Runner {
    pub(super) async fn commit(
        &self,
        lane: &Lane,
        content: Content<'_>,
        message: &str,
    ) -> Result<(), Refusal> {
        let (checkout, parent) = (&lane.checkout, lane.head());
        checkout.stage_tree(&lane.objects.tree_of(content.tree)?)?;
        checkout.stage(content.files)?;
        let committed = self.commit_staged(lane, message, content.has_code).await;
        let tip = checkout.head(&lane.objects)?.1;
        // A stop or a failing post-commit hook may come after the commit itself was made.
        if let (Err(refusal), true) = (committed, tip == parent) {
            checkout.stage_tree(&tip)?;
            return Err(refusal);
        }
        let mut paths = lane.objects.changed_paths(&parent, &tip)?;
        if checkout.borrowed {
            let meant = lane.objects.changed_paths(&parent, content.tree)?;
            let extra: Vec<String> =
                paths.extract_if(.., |path| !meant.contains(path) && !content.files.contains(path)).collect();
            if !extra.is_empty() {
                checkout.take_back(&tip, &parent)?;
                let extra = listed_briefly(&extra);
                return Err(Refusal::Other(format!(
                    "A hook added {extra}, which is not the loop's to commit."
                )));
            }
        }
        if !lane.has_hooks() {
            checkout.note_staged(lane.objects.tree_of(&tip)?);
        }
        checkout.settle_own_index(&paths)?;
        lane.move_head(tip);
        Ok(())
    }

    async fn commit_staged(&self, lane: &Lane, message: &str, has_code: bool) -> Result<(), Refusal> {
        let checkout = &lane.checkout;
        // With nothing to confine or to wait for, a sandbox would only double the time.
        if lane.commits_plainly()? {
            let committed = checkout.commit(message);
            fail_points::reach("ran git in", &checkout.path);
            return committed.map_err(|error| Refusal::Other(self.secrets.mask(&error.to_string())));
        }
        let sandbox = self.commit_sandbox(lane)?;
        let mut last_message = checkout.message_begun();
        let mut failure = self.run_git(lane, checkout.commit_command(), message, &sandbox).await?;
        // A formatter may have rewritten files, and then passed or failed. Either way its version counts.
        let reformatted =
            if lane.has_hooks() { checkout.changed_after_staging(&lane.head())? } else { Vec::new() };
        if !reformatted.is_empty() {
            checkout.stage(&reformatted)?;
            last_message = checkout.message_begun();
            // Hooks that have passed are not run again. One that failed has yet to pass anything.
            let command =
                if failure.is_none() { checkout.amend_command() } else { checkout.commit_command() };
            failure = self.run_git(lane, command, message, &sandbox).await?;
        }
        let Some(output) = failure else { return Ok(()) };
        let is_pre_commits =
            lane.has_hooks() && checkout.message_begun() == last_message && !output.contains("index.lock");
        if has_code && is_pre_commits {
            return Err(Refusal::Code(output));
        }
        Err(Refusal::Other(output))
    }

    /// Puts a lane's work past the pre-commit hook without committing it, and returns the tree that passed.
    pub(super) async fn pass_hook(&self, lane: &Lane, tree: &str) -> Result<String, Refusal> {
        if !lane.has_hooks() {
            return Ok(tree.to_owned());
        }
        let (checkout, sandbox, mut tree) = (&lane.checkout, self.commit_sandbox(lane)?, tree.to_owned());
        let mut failure = None;
        // As in a commit, the version of a formatter that fails gets a try of its own.
        for _ in 0..2 {
            failure = self.run_git(lane, checkout.pre_commit_command(), "", &sandbox).await?;
            checkout.stage(&checkout.changed_after_staging(&lane.head())?)?;
            let before = std::mem::replace(&mut tree, checkout.staged_tree()?);
            if failure.is_none() || before == tree {
                break;
            }
        }
        failure.map_or(Ok(tree), |output| Err(Refusal::Code(output)))
    }

    /// Runs a git command that may run hooks, and returns its output if it fails.
    pub(super) async fn run_git(
        &self,
        lane: &Lane,
        command: Vec<OsString>,
        input: &str,
        sandbox: &Sandbox,
    ) -> Flow<Option<String>> {
        let (output, mut launch) = (Tail::default(), self.launch(command, &lane.checkout.path, sandbox));
        launch
            .env
            .extend(lane.checkout.index.iter().map(|index| ("GIT_INDEX_FILE".into(), Some(index.into()))));
        let ending = run_program(&launch, input, &output).await;
        fail_points::reach("ran git in", &lane.checkout.path);
        let said = self.secrets.mask(&output.into_text());
        Ok(self
            .failure(ending)?
            .map(|how| if said.trim().is_empty() { format!("git {how}") } else { said.trim().to_owned() }))
    }
}
