//! What becomes of a run that is done: a merge or a pull request, and the removal of its worktree.

mod discard;
mod irreplaceable;
mod landed;
mod merge;
mod message;
mod outgoing;
mod pull_request;
mod pushing;
mod remarks;
mod removal;
mod reviewed;
mod worktrees;

use std::path::{Path, PathBuf};

use tripdeck_git::{FileChange, Objects};
use tripdeck_protocol::text::listed_briefly;
use tripdeck_protocol::{Next, loops, trip};

pub(crate) use irreplaceable::Making;
pub(crate) use landed::MergeSearch;
use message::own_message;

use crate::files::{self, Durability};
use crate::run::{Depth, Run};
use crate::store::{Finish, Lock, Store};
use crate::{Code, Kind, Problem, Proposal, PullRequestOptions, Repository, Result, Status};

impl Repository {
    /// Lets the person edit a text in git's editor, on this process's terminal.
    pub fn edit_message(&self, draft: &str) -> Result<String> {
        let (editor, file) = (
            self.git.editor()?,
            Store::home(&self.git.common_dir).join(format!("MESSAGE-{}.md", std::process::id())),
        );
        files::write(&file, format!("{draft}\n").as_bytes(), Durability::Cached)?;
        let status =
            std::process::Command::new("sh").args(["-c", &format!("{editor} \"$0\"")]).arg(&file).status();
        let text = files::read_text(&file);
        files::remove(&file)?;
        match status.map_err(Problem::at(&file))?.success() {
            true => Ok(text?.unwrap_or_default()),
            false => Err(Problem::new(
                Code::Refused,
                format!("The editor, `{editor}`, failed, so nothing was done."),
            )
            .hint("Give the message with --message.")),
        }
    }

    pub fn proposal(&self, name: &str) -> Result<Proposal> {
        let run = self.own(name)?;
        let obstacle = run.approved_lanes(false).err();
        let (message, body) = (run.message()?, run.description()?);
        let has_moved = |lane: &Run| {
            let objects = lane.git.objects().ok()?;
            Some(
                !lane.config.checks.is_empty()
                    && !objects
                        .contains(&lane.branch_tip(&objects).ok()?, &lane.target(None, &objects).ok()?.1),
            )
        };
        let (proposes_code_only, branch) = run.publication(&PullRequestOptions::default())?;
        let can_waive = obstacle.is_some() && run.check_waivable().is_ok();
        let mut files = Vec::new();
        for (_, span) in run.spans().unwrap_or_default() {
            files.extend(span.git.file_changes(&span.from, &span.to)?);
        }
        let (additions, deletions) = line_counts(&files);
        let is_proposed = run.record.ticket.is_none() && run.finish()?.pull_request.is_some();
        let code_only = if is_proposed { proposes_code_only } else { run.leaves_history_out(None) };
        Ok(Proposal {
            messages: run.merge_messages(&message, can_waive),
            files: files.len().try_into().unwrap_or(u32::MAX),
            additions,
            deletions,
            title: message.subject,
            body,
            into: run.record.base_branch.clone(),
            can_waive,
            obstacle: obstacle.map(|problem| problem.to_string()),
            checks_first: run.lanes().iter().any(|lane| has_moved(lane) == Some(true)),
            code_only,
            branch: Some(branch).filter(|branch| *branch != run.record.branch),
        })
    }
}

impl Run {
    /// The body of its pull request.
    fn description(&self) -> Result<String> {
        let (_, body) = self.protocol().describe(&self.documents(Depth::Whole)?, &self.committed_facts()?);
        Ok(self.with_issue(&body))
    }

    /// Takes the run's lock, and notes what the user has done to its branch since a runner looked.
    fn hold_to_land(&self) -> Result<Lock> {
        let lock = self.hold()?;
        if self.record.ticket.is_none() {
            self.catch_up(&self.git.objects()?)?;
        }
        Ok(lock)
    }

    /// Whether it lands as one commit of code: as chosen, as configured, or unless the base keeps such documents.
    fn leaves_history_out(&self, chosen: Option<bool>) -> bool {
        let usual = || {
            self.record.quick
                || self.config.publish.code_only.unwrap_or_else(|| !self.base_tracks_documents())
        };
        chosen.unwrap_or_else(usual)
    }

    /// The same for a pull request. A ticket's branch is such a commit already.
    fn is_code_only(&self, chosen: Option<bool>) -> bool {
        self.record.documents.is_some() && self.leaves_history_out(chosen)
    }

    fn base_tracks_documents(&self) -> bool {
        let Ok(objects) = self.git.objects() else { return false };
        let base = self.record.base_branch.as_ref().and_then(|branch| objects.tip(branch));
        let base = base.unwrap_or_else(|| self.record.base.clone());
        let has_mailbox = |folder: &str| {
            objects.names(&base, folder).iter().any(|name| {
                let has =
                    |file| objects.entry(&base, format!("{folder}/{name}/{file}").trim_start_matches('/'));
                has(loops::STATE).is_some() && has(loops::GOAL).is_some()
            })
        };
        let beside = self.record.documents.as_ref().and_then(|folder| folder.rsplit_once('/'));
        match self.record.kind {
            Kind::Trip => trip::ROOTS.iter().any(|root| objects.entry(&base, root).is_some()),
            Kind::Loop => has_mailbox("") || beside.is_some_and(|(folder, _)| has_mailbox(folder)),
            Kind::Ticket => false,
        }
    }

    /// Commits the user's edits and logs their word, unless the approvals hold anyway. Says whether it did.
    fn waive_review(&self) -> Result<bool> {
        let lock = self.hold()?;
        if self.approved_lanes(false).is_ok() {
            return Ok(false);
        }
        self.check_waivable()?;
        let impact = "The person asked for a merge without a new review of what has changed since".to_owned();
        self.store.note(
            "review-waived",
            &self.record.branch,
            impact,
            "Log that the person waived a new review",
        )?;
        drop(lock);
        self.wake(false).map(|()| true)
    }

    /// Only a new review can be waived, of a run that was done.
    fn check_waivable(&self) -> Result<()> {
        let name = &self.record.name;
        let refuse = |cause: String, hint: String| Err(Problem::new(Code::Refused, cause).hint(hint));
        if self.record.in_place || self.branch().is_none() {
            return self.approved_lanes(false).map(drop);
        }
        if self.store.state()?.is_none_or(|state| state.status != Status::Done)
            || !self.store.requests().is_empty()
        {
            return refuse(
                format!("`{name}` is not done, so more is missing than a review of your edits."),
                format!("`tripdeck show {name}` says where it stands."),
            );
        }
        match self.record.ticket.is_some() && !self.unsaved()?.is_empty() {
            true => refuse(
                format!("The lanes of `{name}` have uncommitted changes."),
                "Commit them on the lanes' branches first.".to_owned(),
            ),
            false => Ok(()),
        }
    }

    /// The uncommitted paths in its own worktrees, as far as those are there.
    pub(crate) fn unsaved(&self) -> Result<Vec<String>> {
        let mut all = Vec::new();
        for lane in self.lanes().iter().filter(|lane| !lane.record.in_place && lane.has_worktree()) {
            let listed =
                tripdeck_git::Repository::uncommitted(&lane.worktree(), Some(&lane.local.excludes()))?;
            let mut paths: Vec<String> = listed.into_iter().map(|(path, _)| path).collect();
            if paths.is_empty() {
                continue;
            }
            // Git also lists a file that it would merely store with other line ends.
            let objects = lane.git.objects()?;
            let head = lane.bare_checkout(lane.worktree()).head(&objects)?.1;
            let changed = objects.changed_paths(&head, &lane.present_tree()?)?;
            paths.retain(|path| changed.binary_search(path).is_ok() || lane.worktree().join(path).is_dir());
            let mut uncounted = lane.never_committed()?;
            uncounted.extend(lane.left_by_tryout()?);
            paths.retain(|path| !uncounted.iter().any(|other| Path::new(path).starts_with(other)));
            all.extend(paths.iter().map(|path| format!("{}{path}", lane.prefix())));
        }
        Ok(all)
    }

    /// Each lane that changes anything, with its branch's commit, if every approval holds for that very code or is waived.
    fn approved_lanes(&self, is_waived: bool) -> Result<Vec<(Self, String)>> {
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
        for lane in self.lanes() {
            lane.branch_tip(&lane.git.objects()?)?;
        }
        let verb = if self.is_taken_over() { "handback" } else { "resume" };
        let resume = format!(
            "`tripdeck {verb} {name}` checks, reviews and tests the code as it is now. `tripdeck merge {name} --without-review` takes your word for it."
        );
        let stale =
            || refuse(format!("The approvals of `{name}` are stale: something changed after them."), &resume);
        if (!is_waived
            && self.protocol().next(&self.documents(Depth::Working)?, &self.committed_facts()?) != Next::Done)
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
        for lane in self.lanes().iter().filter(|lane| !unsaved.is_empty() && lane.has_worktree()) {
            for submodule in lane.bare_checkout(lane.worktree()).submodules()? {
                let path = format!("{}{}", lane.prefix(), submodule.path);
                if unsaved.contains(&path) {
                    let cause =
                        format!("The submodule {path} has changes that the run's branch does not have.");
                    return refuse(
                        cause,
                        &format!("Commit them in the submodule, or take them back. Then {resume}"),
                    );
                }
            }
        }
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
            if lane.code_tree(&objects, &tip)? != span.to && !is_waived {
                return stale();
            }
            approved.extend((span.from != span.to).then_some((lane, tip)));
        }
        if approved.is_empty() {
            for lane in self.lanes() {
                let (objects, finish) = (lane.git.objects()?, lane.finish()?);
                if let Ok((into, target)) = lane.target(None, &objects) {
                    MergeSearch::new(&lane, &objects, &finish)?.check_nothing_lost(&into, &target)?;
                }
            }
            if let Some(merged) = self.summary()?.merged {
                let cause = format!("All that `{name}` changes is in {} already.", merged.into);
                return refuse(cause, &format!("`tripdeck remove {name}` removes its worktree."));
            }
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
            if let Some((old, new)) = branch.and_then(|branch| Some((branch, objects.renamed(branch)?))) {
                let cause = format!("The branch {old} was renamed to {new}.");
                return Problem::new(Code::Refused, cause).hint(format!("Name it with `--into {new}`."));
            }
            let cause = branch.map_or("The run did not start from a branch.".to_owned(), |branch| {
                format!("There is no branch `{branch}`.")
            });
            Problem::new(Code::Refused, cause).hint("Name the branch to merge into, as with `--into main`.")
        })
    }

    pub(crate) fn finish(&self) -> Result<Finish> {
        self.local.get_or_default()
    }
}

/// The lines that are added and deleted.
fn line_counts(files: &[FileChange]) -> (u32, u32) {
    let counts = files.iter().filter_map(|file| file.lines);
    counts.fold((0, 0), |(added, deleted), (more, fewer)| {
        (added.saturating_add(more), deleted.saturating_add(fewer))
    })
}

fn listed(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}
