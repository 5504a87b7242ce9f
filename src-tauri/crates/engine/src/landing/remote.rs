//! Pushes a run's code, and only ever to a remote branch that this run has created.
//!
//! Each push is recorded before it is made, and names the commit that the branch must still be at. So neither a
//! crash nor somebody who pushes at the same moment can make a branch count as the run's own.

use std::collections::BTreeMap;

use tripdeck_git::CommitId;

use crate::run::Lane;
use crate::run::records::{Finish, Push};
use crate::sys::forge::Route;
use crate::sys::{Code, Problem, RequestOption, Result, Suggestion};

/// A branch that the run may push to.
pub(super) struct Destination {
    pub remote: String,
    pub branch: String,
    /// Its commit on the remote. `None` if it is yet to be created.
    pub tip: Option<CommitId>,
}

pub struct LaneRemote<'a> {
    lane: &'a Lane,
}

impl<'a> LaneRemote<'a> {
    pub fn of(lane: &'a Lane) -> Self {
        Self { lane }
    }

    /// Fetches a branch, and returns its commit if the remote has one of that name.
    pub fn fetch_branch(&self, remote: &str, branch: &str) -> Result<Option<CommitId>> {
        let remotes = self.lane.git.remotes();
        let fetch = || {
            if !remotes.has_branch(remote, branch)? {
                return Ok(None);
            }
            remotes
                .fetch(remote, &format!("refs/heads/{branch}"), &format!("refs/remotes/{remote}/{branch}"))
                .map(Some)
        };
        fetch().map_err(|error: tripdeck_git::Error| {
            let cause = format!("{remote}/{branch} could not be fetched, so nothing was changed. {error}");
            Problem::new(Code::System, cause).hint("Try again when it can be reached.")
        })
    }

    /// `None` if there is no remote.
    pub(crate) fn route(&self, base: &str) -> Option<Route> {
        let published = self.lane.finish().ok().and_then(|finish| finish.last_push);
        let pushed_to = published.and_then(|published| self.remote_of(&published, base));
        Route::find(&self.lane.git, &self.lane.branch, base, pushed_to.as_deref())
    }

    /// The git remote that a pull request into `base` goes into. For a fork, that is its upstream.
    pub(crate) fn base_remote(&self, base: &str) -> Option<String> {
        self.route(base).map(|route| route.base_remote)
    }

    /// Where a push went. One that was recorded without its remote went to the remote of the base.
    fn remote_of(&self, push: &Push, base: &str) -> Option<String> {
        let Some(remote) = &push.remote else { return self.lane.git.remotes().of_branch(base) };
        if self.lane.git.remotes().names().contains(remote) {
            return Some(remote.clone());
        }
        // It was renamed, as `gh repo fork` does.
        Route::find(&self.lane.git, &self.lane.branch, base, None).map(|route| route.push_remote)
    }

    /// Completes the record of a push that arrived, although Tripdeck did not live to hear so.
    pub(super) fn recover_push(&self) -> Result<()> {
        let Some(push) = self.lane.finish()?.pushing else { return Ok(()) };
        let Some(remote) =
            push.remote.as_ref().filter(|remote| self.lane.git.remotes().names().contains(remote))
        else {
            return Ok(());
        };
        let Some(tip) = self.remote_branches(remote, &push.branch)?.remove(&push.branch) else {
            return Ok(());
        };
        if tip != push.commit {
            // Somebody may have added to it since.
            self.lane.git.remotes().fetch_pushed(remote, &push.branch)?;
            if !self.lane.git.objects.contains(&tip, &push.commit) {
                return Ok(());
            }
        }
        self.record_push(push)
    }

    /// The branch `wanted`, if it is free or the run's own. Otherwise, with `may_rename`, the next such of
    /// `wanted-2`, `wanted-3` and so on.
    pub(super) fn destination(
        &self,
        remote: &str,
        base: &str,
        wanted: &str,
        may_rename: bool,
    ) -> Result<Destination> {
        let finish = self.lane.finish()?;
        let mut own: Vec<&Push> = finish.last_push.iter().chain(&finish.earlier_pushes).collect();
        own.retain(|push| self.remote_of(push, base).as_deref() == Some(remote));
        let taken = self.remote_branches(remote, wanted)?;

        let mut branch = wanted.to_owned();
        for number in 2.. {
            let tip = taken.get(&branch);
            let is_usable = match (tip, own.iter().find(|push| push.branch == branch)) {
                (Some(tip), Some(push)) => !self.is_replaced(remote, push, tip)?,
                (Some(_), None) => false,
                // Git cannot have both `release` and `release/1.0`.
                (None, _) => !taken.keys().any(|other| other.starts_with(&format!("{branch}/"))),
            };
            if is_usable && branch != base {
                return Ok(Destination { remote: remote.to_owned(), branch, tip: tip.cloned() });
            }
            if !may_rename {
                break;
            }
            branch = format!("{wanted}-{number}");
        }
        Err(Problem::new(
            Code::Refused,
            format!(
                "The push is rejected: {remote} already has a branch {wanted}, and `{}` did not create it.",
                self.lane.run.name()
            ),
        )
        .hint("Choose another branch.")
        .suggest(Suggestion::retry(RequestOption::Branch)))
    }

    /// Whether a branch that the run pushed has since been set back, or deleted and made again from the base.
    fn is_replaced(&self, remote: &str, push: &Push, tip: &CommitId) -> Result<bool> {
        if *tip == push.commit {
            return Ok(false);
        }
        self.lane.git.remotes().fetch_pushed(remote, &push.branch)?;
        let objects = &self.lane.git.objects;
        Ok(objects.contains(&push.commit, tip) || objects.contains(&self.lane.diff_base()?, tip))
    }

    pub(super) fn push(&self, destination: &Destination, commit: &CommitId, code_only: bool) -> Result<()> {
        let Destination { remote, branch, tip } = destination;
        if let Some(tip) = tip
            && !self.lane.git.objects.contains(commit, tip)
        {
            return Err(self.would_lose_commits(destination));
        }
        let push =
            Push { remote: Some(remote.clone()), branch: branch.clone(), commit: commit.clone(), code_only };
        self.lane.store.put(&Finish { pushing: Some(push.clone()), ..self.lane.finish()? })?;

        self.lane.git.remotes().push(remote, commit, branch, tip.as_ref()).map_err(|error| {
            Problem::new(Code::System, format!("{branch} was not pushed to {remote}. {error}"))
                .hint("Fix what git reports, and try again. \"Stale info\" only means that somebody pushed at the same moment.")
        })?;
        self.record_push(push)
    }

    fn would_lose_commits(&self, Destination { remote, branch, .. }: &Destination) -> Problem {
        let cause = format!(
            "{branch} was not pushed to {remote}: it has commits that the run lacks, and those are never overwritten."
        );
        let hint = format!(
            "Run `git pull --no-rebase {remote} {branch}` in {}, then resume.",
            self.lane.worktree.display()
        );
        if self.lane.is_private() {
            return Problem::refused(cause).hint(hint);
        }
        Problem::refused(cause)
            .hint(format!("{hint} Or choose another branch."))
            .suggest(Suggestion::retry(RequestOption::Branch))
    }

    fn record_push(&self, push: Push) -> Result<()> {
        let mut finish = self.lane.finish()?;
        finish.earlier_pushes.extend(finish.last_push.take());
        finish.earlier_pushes.retain(|earlier| earlier.branch != push.branch);
        self.lane.store.put(&Finish { last_push: Some(push), pushing: None, ..finish })
    }

    fn remote_branches(&self, remote: &str, prefix: &str) -> Result<BTreeMap<String, CommitId>> {
        self.lane.git.remotes().pushed_branches(remote, prefix).map_err(|error| {
            Problem::new(Code::System, format!("The branches of {remote} could not be read. {error}"))
                .hint("Nothing was pushed. Try again when it can be reached.")
        })
    }
}
