//! What becomes of a run that is done: a merge or a pull request, and the removal of its worktree.

mod merge;
mod pull_request;
mod pushing;
mod remarks;
mod worktrees;

use tripdeck_git::Objects;
use tripdeck_protocol::Next;
use tripdeck_protocol::text::listed_briefly;
use tripdeck_protocol::trip::by_hand;

use crate::files::{self, Durability};
use crate::run::{Depth, Run};
use crate::store::{Finish, Store};
use crate::{Code, Merged, Problem, Proposal, PullRequestOptions, Repository, Result, Status};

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
        let (title, body) = run.describe()?;
        let has_moved = |lane: &Run| {
            let objects = lane.git.objects().ok()?;
            Some(
                !lane.config.checks.is_empty()
                    && !objects
                        .contains(&lane.branch_tip(&objects).ok()?, &lane.target(None, &objects).ok()?.1),
            )
        };
        let (code_only, branch) = run.publication(&PullRequestOptions::default())?;
        let can_waive = obstacle.is_some() && run.check_waivable().is_ok();
        Ok(Proposal {
            messages: run.merge_messages(&title, can_waive),
            title,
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
    fn describe(&self) -> Result<(String, String)> {
        let (title, body) =
            self.protocol().describe(&self.documents(Depth::Whole)?, &self.committed_facts()?);
        Ok((title, self.with_issue(&body)))
    }

    /// Whether it is published as one commit without its documents. A ticket has none in git.
    fn is_code_only(&self, chosen: Option<bool>) -> bool {
        self.record.documents.is_some()
            && chosen.unwrap_or(self.config.publish.code_only || self.record.quick)
    }

    /// The tree of a commit of the run, with its documents' folder as the base has it.
    fn code_alone(&self, objects: &Objects, commit: &str, base: &str) -> Result<String> {
        Ok(objects.with_folder_of(commit, self.record.documents.as_deref().unwrap_or_default(), base)?)
    }

    /// A subject in the project's form.
    fn subject(&self, sentence: &str) -> String {
        let template = self.config.commits.subject.as_ref();
        template.map_or_else(|| sentence.to_owned(), |template| by_hand::subject(template, "lead", sentence))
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

    /// After a squash git cannot tell what the run changed since, and a second merge would lose its deletions.
    pub(crate) fn check_not_squashed(&self) -> Result<()> {
        let squashed = self.lanes().iter().map(Self::squashed_into).collect::<Result<Option<Vec<_>>>>()?;
        squashed.and_then(|all| all.into_iter().next()).map_or(Ok(()), |into| Err(self.is_squashed(&into)))
    }

    fn is_squashed(&self, into: &str) -> Problem {
        Problem::new(
            Code::Refused,
            format!(
                "`{}` went into {into} without its history, so later changes to it cannot be merged safely.",
                self.record.name
            ),
        )
        .hint(format!("Make them in a new run from {into}."))
    }

    fn squashed_into(&self) -> Result<Option<String>> {
        let Finish { merged: Some(merged), merged_at: Some(at), pull_request, .. } = self.finish()? else {
            return Ok(None);
        };
        let objects = self.git.objects()?;
        let has = |commit: &str| objects.tip(&merged.into).is_some_and(|tip| objects.contains(&tip, commit));
        let stands = pull_request.is_some() || merged.commit.as_deref().is_some_and(has);
        Ok((stands && !has(&at)).then_some(merged.into))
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

/// A message of the person's, unless it says nothing.
fn own_message(message: Option<&String>) -> Result<Option<String>> {
    let blank = || {
        Problem::new(Code::Refused, "The message is blank.")
            .hint("Write a subject, or leave the message out.")
    };
    message
        .map(|text| {
            Some(text.replace("\r\n", "\n").trim().to_owned())
                .filter(|text| !text.is_empty())
                .ok_or_else(blank)
        })
        .transpose()
}
