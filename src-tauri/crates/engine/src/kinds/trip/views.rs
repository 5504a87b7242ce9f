//! How trips are found and shown.

use std::path::{Path, PathBuf};

use tripdeck_git::Repository as Git;
use tripdeck_protocol::trip::{self, EVENT_LOG, PLAN, ROOTS, TripSummary};
use tripdeck_protocol::{Documents, Facts};

use crate::config::Config;
use crate::kinds::loops;
use crate::repository::{Actions, Approvals, Folder, Repository, Views, WatchedFolder};
use crate::run::{Depth, Run};
use crate::sys::{Action, Result};
use crate::wire::{Convert, RunDetail, RunSummary, StartPreview, Status};

pub(super) struct TripViews;

/// Where a trip's folder may be, in the worktree that is on its branch.
fn places_in(worktree: &Path, branch: &str) -> Option<[PathBuf; 2]> {
    let name = branch.strip_prefix("trip/")?;
    Some(ROOTS.map(|root| worktree.join(root).join(name)))
}

impl Views for TripViews {
    fn summarize(
        &self,
        _: &Run,
        documents: &Documents,
        _: &dyn Fn() -> Result<Facts>,
        summary: &mut RunSummary,
    ) -> Result<Approvals> {
        let trip = trip::summary(documents);
        summary.trip = Some(TripSummary { instruction: trip.instruction.or(summary.about.clone()), ..trip });
        Ok(Approvals::IfUnchanged)
    }

    fn describe(&self, documents: &Documents, facts: Option<&Facts>, detail: &mut RunDetail) {
        detail.trip = Some(trip::view(documents, facts));
    }

    fn has_code(&self, RunDetail { summary, trip, .. }: &RunDetail) -> bool {
        let is_built = trip.iter().flat_map(|trip| &trip.reports).any(|report| report.kind == "implement");
        is_built && (summary.status == Status::Done || phase(summary) != Some("planning"))
    }

    fn own_actions(&self) -> &'static [Action] {
        &[Action::Rollback, Action::Comment, Action::Raise]
    }

    fn limit_actions(&self, RunDetail { summary, trip, .. }: &RunDetail, actions: &mut Actions) {
        let is_voting =
            trip.iter().flat_map(|trip| &trip.rollbacks).any(|rollback| rollback.status == "proposed");
        actions.require(&[Action::Rollback, Action::Change], !is_voting, "A rollback is being voted on.");
        actions.require(
            &[Action::Rollback],
            summary.status == Status::Done || phase(summary) == Some("coding"),
            "It is still being planned.",
        );
    }

    fn team(&self) -> &'static [&'static str] {
        &trip::ROLES
    }

    fn preview_start(&self, _: &Repository, config: &Config, preview: &mut StartPreview) {
        preview.roles = trip::ROLES.map(|role| config.choice(role).convert()).to_vec();
    }

    /// Those in trips' worktrees, then those in the primary checkout.
    fn find_folders(&self, git: &Git) -> Result<Vec<Folder>> {
        let mut found = Vec::new();
        for (worktree, branch) in git.worktrees().list()? {
            let place = places_in(&worktree, &branch).into_iter().flatten().find(|path| path.is_dir());
            found.extend(place.map(|path| Folder { path, worktree: Some((worktree, branch)) }));
        }
        let merged = ROOTS
            .iter()
            .flat_map(|root| std::fs::read_dir(git.root.join(root)).into_iter().flatten().flatten());
        // A link, which could lead out of the repository, is no folder here.
        let merged = merged.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        found.extend(merged.map(|entry| Folder { path: entry.path(), worktree: None }));
        Ok(found)
    }

    fn watched_folders(&self, git: &Git) -> Result<Vec<WatchedFolder>> {
        let mut folders = ROOTS.map(|root| WatchedFolder::OfRuns(git.root.join(root))).to_vec();
        for places in
            git.worktrees().list()?.iter().filter_map(|(worktree, branch)| places_in(worktree, branch))
        {
            let is_begun = places.iter().any(|place| place.is_dir());
            folders.extend(
                places.into_iter().filter(|place| !is_begun || place.is_dir()).map(WatchedFolder::OfRun),
            );
        }
        Ok(folders)
    }

    fn folder_words(&self) -> Option<(&'static str, &'static str)> {
        Some(("a trip's folder", "A trip's folder contains plan.md, or directions/, models/ and designs/."))
    }

    /// Where case does not count, a mailbox has a `plan.md` too.
    fn is_folder(&self, path: &Path) -> bool {
        [PLAN, EVENT_LOG, "directions", "models", "designs"].iter().any(|mark| path.join(mark).exists())
            && !loops::is_mailbox(path)
    }

    fn read_folder(&self, path: &Path, depth: Depth) -> Result<Documents> {
        super::read_folder(path, depth)
    }

    fn summarize_folder(&self, _: &Folder, documents: &Documents, summary: &mut RunSummary) {
        let trip = trip::summary(documents);
        summary.status = if trip::is_finished(&trip, documents) { Status::Done } else { Status::Idle };
        summary.about = trip.instruction.clone();
        summary.updated_at = trip.updated_at.clone();
        summary.trip = Some(trip);
    }
}

fn phase(summary: &RunSummary) -> Option<&str> {
    summary.trip.as_ref()?.phase.as_deref()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn another_tools_trip_is_watched_before_it_is_begun_and_no_watch_covers_its_code() {
        let shop = Shop::new("");
        shop.sh("git worktree add -q -b trip/greet .worktrees/greet");
        let watched = TripViews.watched_folders(&shop.git).unwrap();
        let covers = |path: &str| {
            watched.iter().any(|(WatchedFolder::OfRun(folder) | WatchedFolder::OfRuns(folder))| {
                shop.root.join(path).starts_with(folder)
            })
        };
        assert!(covers(".worktrees/greet/.workaholic/.trips/greet/plan.md"));
        assert!(!covers(".worktrees/greet/node_modules") && !covers("node_modules"));
    }
}
