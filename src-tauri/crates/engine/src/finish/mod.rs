//! What becomes of a run that is done: a merge or a pull request, and the removal of its worktree.

mod merge;
mod pull_request;
mod worktrees;

use tripdeck_git::Objects;
use tripdeck_protocol::Next;
use tripdeck_protocol::text::listed_briefly;

use crate::run::{Depth, Run};
use crate::store::Finish;
use crate::{Code, Merged, Problem, Proposal, Repository, Result, Status};

impl Repository {
    pub fn proposal(&self, name: &str) -> Result<Proposal> {
        let run = self.own(name)?;
        let obstacle = run.approved_lanes().err();
        let (title, body) = run.describe()?;
        Ok(Proposal {
            title,
            body,
            into: run.record.base_branch.clone(),
            obstacle: obstacle.map(|problem| problem.to_string()),
        })
    }
}

impl Run {
    fn describe(&self) -> Result<(String, String)> {
        Ok(self.protocol().describe(&self.documents(Depth::Whole)?, &self.committed_facts()?))
    }

    /// The uncommitted paths in its own worktrees, as far as those are there.
    pub(crate) fn unsaved(&self) -> Result<Vec<String>> {
        let mut all = Vec::new();
        for lane in self.lanes().iter().filter(|lane| !lane.record.in_place && lane.has_worktree()) {
            let paths =
                tripdeck_git::Repository::uncommitted(&lane.worktree(), Some(&lane.local.excludes()))?;
            let never_committed = lane.never_committed()?;
            let counts = |path: &String| {
                !never_committed.iter().any(|other| std::path::Path::new(path).starts_with(other))
            };
            all.extend(
                paths
                    .into_iter()
                    .map(|(path, _)| path)
                    .filter(counts)
                    .map(|path| format!("{}{path}", lane.prefix())),
            );
        }
        Ok(all)
    }

    /// Each lane that changes anything, with its branch's commit, if every approval holds for that very code.
    fn approved_lanes(&self) -> Result<Vec<(Self, String)>> {
        let name = &self.record.name;
        let refuse = |cause: String, hint: &str| Err(Problem::new(Code::Refused, cause).hint(hint));
        if self.record.in_place {
            return refuse(
                format!(
                    "`{name}` ran in your own checkout, so its commits are on {} already.",
                    self.record.branch
                ),
                "Push or merge that branch as you would any other.",
            );
        }
        if self.branch().is_none() {
            return refuse(
                format!("`{name}` only reviews somebody's pull request."),
                "Remove it when you have read the review.",
            );
        }
        let status = self.store.state()?.map(|state| state.status);
        if status == Some(Status::Running) && self.store.is_locked() {
            return Err(self.held());
        }
        let resume = format!("`tripdeck resume {name}` checks, reviews and tests the code as it is now.");
        let stale =
            || refuse(format!("The approvals of `{name}` are stale: something changed after them."), &resume);
        if self.protocol().next(&self.documents(Depth::Working)?, &self.committed_facts()?) != Next::Done
            || !self.store.requests().is_empty()
        {
            return match status {
                Some(Status::Done) => stale(),
                _ => refuse(
                    format!("`{name}` is not done."),
                    &format!("`tripdeck show {name}` says where it stands."),
                ),
            };
        }
        let unsaved = self.unsaved()?;
        if !unsaved.is_empty() {
            return refuse(
                format!(
                    "The worktree has uncommitted changes that nobody reviewed: {}.",
                    listed_briefly(&unsaved)
                ),
                &resume,
            );
        }
        let mut approved = Vec::new();
        for (lane, (_, span)) in self.lanes().into_iter().zip(self.spans()?) {
            let objects = lane.git.objects()?;
            let tip = lane.branch_tip(&objects)?;
            if lane.code_tree(&objects, &tip)? != span.to {
                return stale();
            }
            approved.extend((span.from != span.to).then_some((lane, tip)));
        }
        if approved.is_empty() {
            return refuse(
                format!("`{name}` changes no code."),
                "Ask for the change with a follow-up, or remove the run.",
            );
        }
        Ok(approved)
    }

    /// The branch to merge into, and its commit.
    fn target(&self, into: Option<&str>, objects: &Objects) -> Result<(String, String)> {
        let branch =
            into.or(self.record.base_branch.as_deref()).filter(|branch| *branch != self.record.branch);
        branch.and_then(|branch| Some((branch.to_owned(), objects.tip(branch)?))).ok_or_else(|| {
            let cause = branch.map_or("The run did not start from a branch.".to_owned(), |branch| {
                format!("There is no branch `{branch}`.")
            });
            Problem::new(Code::Refused, cause).hint("Name the branch to merge into, as with `--into main`.")
        })
    }

    pub(crate) fn finish(&self) -> Result<Finish> {
        self.local.get_or_default()
    }

    /// Where the code at `tip` was merged, by Tripdeck or by hand.
    pub(crate) fn merged(&self, finish: &Finish, objects: &Objects, tip: Option<&str>) -> Option<Merged> {
        let same_code = |at: &String| {
            tip.is_none_or(|tip| {
                tip == at || self.code_tree(objects, at).ok() == self.code_tree(objects, tip).ok()
            })
        };
        let recorded = finish.merged.clone().filter(|_| finish.merged_at.as_ref().is_some_and(same_code));
        recorded.or_else(|| {
            let into = self.record.base_branch.clone()?;
            objects.contains(&objects.tip(&into)?, tip?).then_some(Merged { into, commit: None })
        })
    }
}
