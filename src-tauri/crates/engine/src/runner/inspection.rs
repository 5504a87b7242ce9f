//! The look that the runner takes at a desk after a turn, and the undoing of what may not stay.

use std::path::{Path, PathBuf};

use tripdeck_protocol::Access;
use tripdeck_protocol::text::listed_briefly;

use super::desk::{Desk, Spot};
use super::{Flow, Runner};
use crate::Result;
use crate::store::AttemptLog;

/// What a turn did to its desk, once everything that it may not do is undone.
#[derive(Default)]
pub(super) struct Inspection {
    /// The code paths whose changes stand.
    pub changed: Vec<String>,
    /// The tree that it began with, and the one with those changes.
    pub trees: Option<(String, String)>,
    /// Whether a change to several files was undone.
    pub undone: bool,
    /// What it changed and may not, as feedback.
    pub trespass: Option<String>,
}

/// Whose doing something is, for the log.
#[derive(Clone, Copy)]
pub(super) struct Author<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub log: Option<&'a AttemptLog>,
}

impl Runner {
    /// The tree that a checkout started from and the one that it holds now, with any commits that
    /// were made in it folded back into its files.
    pub(super) fn snapshot(&self, spot: &Spot) -> Result<(String, String)> {
        let start = match &spot.scratch {
            None => self.settle_head(spot.lane).and_then(|()| spot.lane.start_tree())?,
            Some(commit) => spot
                .checkout
                .reclaim(&spot.lane.objects, None, commit)
                .and_then(|()| spot.lane.objects.tree_of(commit))?,
        };
        Ok((start, spot.checkout.snapshot(&spot.lane.objects)?))
    }

    pub(super) fn save_patch(
        &self,
        spot: &Spot,
        (from, to): (&str, &str),
        label: &str,
        log: Option<&AttemptLog>,
    ) -> Result<PathBuf> {
        let label = if spot.lane.run.prefix().is_empty() {
            label.to_owned()
        } else {
            format!("{label}-in-{}", spot.lane.run.repo())
        };
        let patch = self.run.store.save_patch(&label, &spot.lane.run.git.patch(from, to)?)?;
        log.inspect(|log| log.saved(&patch));
        Ok(patch)
    }

    /// Saves the way from `keep` to `now` as a patch, and goes back.
    fn undo(
        &self,
        spot: &Spot,
        keep: &str,
        now: &str,
        label: &str,
        log: Option<&AttemptLog>,
    ) -> Result<Option<PathBuf>> {
        if keep == now {
            return Ok(None);
        }
        let patch = self.save_patch(spot, (keep, now), label, log)?;
        spot.checkout.restore(keep)?;
        Ok(Some(patch))
    }

    /// Saves and drops everything on a desk that was not accepted. The person's checkout stays as it is.
    pub(super) fn shelve(&self, desk: &Desk, label: &str, log: Option<&AttemptLog>) -> Result<Vec<PathBuf>> {
        let shelve = |spot: &Spot| {
            self.snapshot(spot).and_then(|(start, now)| self.undo(spot, &start, &now, label, log))
        };
        desk.spots
            .iter()
            .filter(|spot| !spot.checkout.borrowed && (spot.scratch.is_some() || !spot.lane.hands_off.get()))
            .filter_map(|spot| shelve(spot).transpose())
            .collect()
    }

    /// Saves and drops the uncommitted changes that were made after a snapshot.
    pub(super) fn undo_since(&self, spot: &Spot, earlier: &str, label: &str) -> Result<()> {
        let ((start, now), objects) = (self.snapshot(spot)?, &spot.lane.objects);
        let (uncommitted, mut paths) =
            (objects.changed_paths(&start, &now)?, objects.changed_paths(earlier, &now)?);
        paths.retain(|path| uncommitted.contains(path));
        self.undo(spot, &objects.with_paths_of(&now, &paths, earlier)?, &now, label, None).map(drop)
    }

    /// Undoes the changes to some paths of a snapshot that was just taken, and says so as feedback.
    pub(super) fn undo_paths(
        &self,
        spot: &Spot,
        (start, now): (&str, &str),
        paths: &[String],
        author: Author,
    ) -> Result<String> {
        let keep = spot.lane.objects.with_paths_of(now, paths, start)?;
        let Some(patch) = self.undo(spot, &keep, now, author.id, author.log)? else {
            return Ok(String::new());
        };
        self.log_undoing(author, paths, &patch)?;
        Ok(format!(
            "The change to {} was undone, and is saved in {}.",
            listed_briefly(paths),
            patch.display()
        ))
    }

    pub(super) fn log_undoing(&self, author: Author, paths: &[String], patch: &Path) -> Result<()> {
        let (paths, patch) = (listed_briefly(paths), self.stored_name(patch));
        let impact =
            format!("{} may not change {paths}. Undone, and saved as {}", author.name, patch.display());
        self.run.store.note("change-undone", author.id, impact, "Log a forbidden change that was undone")
    }

    /// Holds a desk against what `access` allows.
    pub(super) fn inspect(&self, desk: &Desk, access: Access, author: Author) -> Flow<Inspection> {
        let mut whole = Inspection { trespass: self.inspect_documents(author)?, ..Inspection::default() };
        for spot in &desk.spots {
            let one = match spot.checkout.borrowed {
                true => self.inspect_borrowed(spot, author)?,
                false => self.inspect_spot(spot, access, author)?,
            };
            // A turn that writes has one checkout, so only trespasses add up.
            let trespass =
                whole.trespass.into_iter().chain(one.trespass).reduce(|all, one| format!("{all} {one}"));
            whole = Inspection { trespass, ..one };
        }
        Ok(whole)
    }

    fn inspect_spot(&self, spot: &Spot, access: Access, author: Author) -> Result<Inspection> {
        let ((start, now), lane) = (self.snapshot(spot)?, spot.lane);
        let changes = lane.objects.changes(&start, &now)?;
        let is_document = |path: &str| lane.run.is_document(path);
        let code: Vec<String> =
            changes.iter().map(|change| change.path.clone()).filter(|path| !is_document(path)).collect();
        let undone = access == Access::WriteOneFile && code.len() > 1;
        let keeps = access.keeps_changes() && !undone && !code.is_empty();
        let keep = if keeps { lane.with_documents_of(&now, &start)? } else { start.clone() };
        let patch = self.undo(spot, &keep, &now, author.id, author.log)?;
        let forbidden = changes.iter().filter(|change| {
            is_document(&change.path) || access == Access::Read || (access == Access::Run && !change.added)
        });
        let forbidden: Vec<String> =
            forbidden.map(|change| format!("{}{}", lane.run.prefix(), change.path)).collect();
        if let Some(patch) = patch.filter(|_| undone || !forbidden.is_empty()) {
            self.log_undoing(author, if undone { &code } else { &forbidden }, &patch)?;
        }
        let rule = match access {
            Access::Read => "This turn may change nothing but its outputs.",
            Access::Run => {
                "Testing may leave new files, but must not edit tracked ones or the run's documents."
            }
            _ => DOCUMENTS_RULE,
        };
        let trespass = (!forbidden.is_empty())
            .then(|| format!("The change to {} was undone. {rule}", listed_briefly(&forbidden)));
        Ok(Inspection {
            changed: if keeps { code } else { Vec::new() },
            trees: keeps.then_some((start, keep)),
            undone,
            trespass,
        })
    }
}

pub(super) const DOCUMENTS_RULE: &str =
    "The run's documents are written by Tripdeck alone; write your outputs instead.";
