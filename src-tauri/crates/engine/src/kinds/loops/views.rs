//! How loops are found and shown. At rest their status comes from the mailbox, which others may have written since.

use std::path::Path;

use tripdeck_git::Repository as Git;
use tripdeck_protocol::{Documents, Facts, Next, loops};

use super::{lock, mailbox};
use crate::config::Config;
use crate::query::status::{CHANGED, stand};
use crate::repository::{Actions, Approvals, Folder, Repository, Views, WatchedFolder};
use crate::run::{self, Depth, Run};
use crate::sys::{Action, Result, files};
use crate::wire::{Convert, Needs, RunDetail, RunSummary, StartPreview, Status};

pub(super) struct LoopViews;

fn rest_at(summary: &mut RunSummary, next: Next, documents: &Documents) {
    let needs = |question| run::Needs::from(question).convert();
    let remedies = if let Next::Refused(_, remedies) = &next { remedies.clone() } else { Vec::new() };
    let (status, needs, reason) = match next {
        Next::Done => (Status::Done, None, loops::farewell(documents)),
        Next::Wait(question, reason) => (Status::Waiting, Some(needs(question)), Some(reason)),
        Next::Blocked(question, reason) => (Status::Blocked, question.map(needs), Some(reason)),
        Next::Refused(reason, _) if summary.own => (Status::Stopped, Some(Needs::Resume), Some(reason)),
        Next::Refused(reason, _) | Next::Idle(reason) => (Status::Idle, None, Some(reason)),
        _ => (Status::Idle, None, None),
    };
    stand(summary, status, needs, reason);
    summary.suggestions.extend(remedies.into_iter().map(Into::into));
}

fn add_mailbox(summary: &mut RunSummary, documents: &Documents) {
    let mailbox = loops::summary(documents);
    summary.about = mailbox.mission.clone().or(summary.about.take());
    summary.r#loop = Some(mailbox);
}

impl Views for LoopViews {
    fn summarize(
        &self,
        run: &Run,
        documents: &Documents,
        facts: &dyn Fn() -> Result<Facts>,
        summary: &mut RunSummary,
    ) -> Result<Approvals> {
        add_mailbox(summary, documents);
        let is_question = matches!(summary.needs, Some(Needs::HumanCheck | Needs::Direction | Needs::Cap));
        if !is_question && ![Status::Done, Status::Idle].contains(&summary.status) {
            return Ok(Approvals::Valid);
        }
        match run.protocol().next(documents, &facts()?) {
            Next::Step(step) if summary.status == Status::Done && step.id.starts_with(loops::REOPEN) => {
                // With a branch of its own, what it says depends on whether that was merged as it is.
                if run.record.in_place {
                    stand(summary, Status::Waiting, Some(Needs::Resume), Some(CHANGED.to_owned()));
                }
                Ok(Approvals::Stale)
            }
            next => {
                rest_at(summary, next, documents);
                Ok(Approvals::Valid)
            }
        }
    }

    fn describe(&self, documents: &Documents, facts: Option<&Facts>, detail: &mut RunDetail) {
        detail.r#loop = Some(loops::view(documents, facts));
    }

    fn has_code(&self, detail: &RunDetail) -> bool {
        detail.r#loop.iter().flat_map(|view| &view.iterations).any(|iteration| iteration.report.is_some())
    }

    fn own_actions(&self) -> &'static [Action] {
        &[Action::Iterate, Action::Raise]
    }

    fn limit_actions(&self, RunDetail { summary, r#loop, .. }: &RunDetail, actions: &mut Actions) {
        actions.require(
            &[Action::Resume],
            summary.own && summary.status != Status::Idle,
            "Run another iteration to continue it.",
        );
        let is_at_plateau = r#loop.as_ref().is_some_and(|view| view.plateau);
        actions.require(
            &[Action::Resume],
            summary.needs != Some(Needs::Direction) || is_at_plateau,
            "It waits for your answer.",
        );
    }

    fn team(&self) -> &'static [&'static str] {
        &loops::ROLES
    }

    fn preview_start(&self, _: &Repository, config: &Config, preview: &mut StartPreview) {
        preview.loop_roles = loops::ROLES.map(|role| config.choice(role).convert()).to_vec();
    }

    fn find_folders(&self, git: &Git) -> Result<Vec<Folder>> {
        let paths = [&git.current, &git.root].into_iter().flat_map(|checkout| mailbox::all_in(checkout));
        Ok(paths.map(|path| Folder { path, worktree: None }).collect())
    }

    fn watched_folders(&self, git: &Git) -> Result<Vec<WatchedFolder>> {
        Ok(mailbox::all_in(&git.root).into_iter().map(WatchedFolder::OfRun).collect())
    }

    fn folder_words(&self) -> Option<(&'static str, &'static str)> {
        Some(("a loop's mailbox", "A mailbox contains STATE.md."))
    }

    fn is_folder(&self, path: &Path) -> bool {
        mailbox::is_mailbox(path)
    }

    fn read_folder(&self, path: &Path, depth: Depth) -> Result<Documents> {
        mailbox::read(path, depth)
    }

    fn summarize_folder(&self, folder: &Folder, documents: &Documents, summary: &mut RunSummary) {
        add_mailbox(summary, documents);
        summary.in_place = true;
        summary.updated_at = files::written_at(&folder.path.join(loops::STATE));
        summary.pid = lock::holder_of(&folder.path);
        match summary.pid {
            Some(_) => summary.reason = Some("Another tool has locked the mailbox.".to_owned()),
            None => rest_at(summary, mailbox::next_in(&folder.name(), documents), documents),
        }
    }
}
