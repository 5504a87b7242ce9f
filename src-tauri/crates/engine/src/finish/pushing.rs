//! Pushes a run's code, and only ever to a remote branch that this run has created.
//!
//! Each push is recorded before it is made, and names the commit that the branch must still be at. So neither a
//! crash nor somebody who pushes at the same moment can make a branch count as the run's own.

use std::collections::BTreeMap;

use crate::forge::Route;
use crate::run::Run;
use crate::store::{Finish, Published};
use crate::{Code, Problem, Result};

/// A branch that the run may push to.
pub(super) struct Destination {
    pub remote: String,
    pub branch: String,
    /// Its commit on the remote. `None` if it is yet to be created.
    pub tip: Option<String>,
}

impl Run {
    /// `None` if there is no remote.
    pub(crate) fn route(&self, base: &str) -> Option<Route> {
        let published = self.finish().ok().and_then(|finish| finish.published);
        let pushed_to = published.and_then(|published| self.remote_of(&published, base));
        Route::find(&self.git, &self.record.branch, base, pushed_to.as_deref())
    }

    /// The git remote that a pull request into `base` goes into. For a fork, that is its upstream.
    pub(crate) fn base_remote(&self, base: &str) -> Option<String> {
        self.route(base).map(|route| route.base_remote)
    }

    /// Where a push went. One that was recorded without its remote went to the remote of the base.
    fn remote_of(&self, push: &Published, base: &str) -> Option<String> {
        let Some(remote) = &push.remote else { return self.git.remote_for(base) };
        if self.git.remotes().contains(remote) {
            return Some(remote.clone());
        }
        // It was renamed, as `gh repo fork` does.
        Route::find(&self.git, &self.record.branch, base, None).map(|route| route.push_remote)
    }

    /// Completes the record of a push that arrived, although Tripdeck did not live to hear so.
    pub(super) fn recover_push(&self) -> Result<()> {
        let Some(push) = self.finish()?.pushing else { return Ok(()) };
        let Some(remote) = push.remote.as_ref().filter(|remote| self.git.remotes().contains(remote)) else {
            return Ok(());
        };
        let Some(tip) = self.remote_branches(remote, &push.branch)?.remove(&push.branch) else {
            return Ok(());
        };
        if tip != push.commit {
            // Somebody may have added to it since.
            self.git.fetch_pushed(remote, &push.branch)?;
            if !self.git.objects()?.contains(&tip, &push.commit) {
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
        let finish = self.finish()?;
        let mut own: Vec<&Published> = finish.published.iter().chain(&finish.earlier_pushes).collect();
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
                self.record.name
            ),
        )
        .hint("Choose another with --branch."))
    }

    /// Whether a branch that the run pushed has since been set back, or deleted and made again from the base.
    fn is_replaced(&self, remote: &str, push: &Published, tip: &str) -> Result<bool> {
        if tip == push.commit {
            return Ok(false);
        }
        self.git.fetch_pushed(remote, &push.branch)?;
        let objects = self.git.objects()?;
        Ok(objects.contains(&push.commit, tip) || objects.contains(&self.diff_base(&objects)?, tip))
    }

    pub(super) fn push(&self, destination: &Destination, commit: &str, code_only: bool) -> Result<()> {
        let Destination { remote, branch, tip } = destination;
        if let Some(tip) = tip
            && !self.git.objects()?.contains(commit, tip)
        {
            return Err(self.would_lose_commits(destination));
        }
        let push = Published {
            remote: Some(remote.clone()),
            branch: branch.clone(),
            commit: commit.to_owned(),
            code_only,
        };
        self.local.put(&Finish { pushing: Some(push.clone()), ..self.finish()? })?;

        self.git.push(remote, commit, branch, tip.as_deref()).map_err(|error| {
            Problem::new(Code::System, format!("{branch} was not pushed to {remote}. {error}"))
                .hint("Fix what git reports, and try again. \"Stale info\" only means that somebody pushed at the same moment.")
        })?;
        self.record_push(push)
    }

    fn would_lose_commits(&self, Destination { remote, branch, .. }: &Destination) -> Problem {
        let cause = format!(
            "{branch} was not pushed to {remote}: it has commits that the run lacks, and those are never overwritten."
        );
        let mut hint = format!(
            "Run `git pull --no-rebase {remote} {branch}` in {}, then resume.",
            self.worktree().display()
        );
        if self.record.ticket.is_none() {
            hint += " Or choose another branch with --branch.";
        }
        Problem::new(Code::Refused, cause).hint(hint)
    }

    fn record_push(&self, push: Published) -> Result<()> {
        let mut finish = self.finish()?;
        finish.earlier_pushes.extend(finish.published.take());
        finish.earlier_pushes.retain(|earlier| earlier.branch != push.branch);
        self.local.put(&Finish { published: Some(push), pushing: None, ..finish })
    }

    fn remote_branches(&self, remote: &str, prefix: &str) -> Result<BTreeMap<String, String>> {
        self.git.pushed_branches(remote, prefix).map_err(|error| {
            Problem::new(Code::System, format!("The branches of {remote} could not be read. {error}"))
                .hint("Nothing was pushed. Try again when it can be reached.")
        })
    }
}
