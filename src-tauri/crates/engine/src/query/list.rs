//! The list of runs. It looks into no worktree, and one run that cannot be read hides no other.

use std::collections::HashSet;
use std::path::Path;

use rayon::prelude::*;
use tripdeck_protocol::Documents;

use super::{Place, Subject, status};
use crate::repository::{Engine, Folder, Kind, Repository};
use crate::run::{DocumentPlace, Store};
use crate::sys::{Problem, Result};
use crate::wire::{RunSummary, Status};

/// The most recently changed first.
pub fn runs(repository: &Repository) -> Result<Vec<RunSummary>> {
    let mut runs: Vec<RunSummary> =
        repository.stored_names()?.par_iter().filter_map(|name| stored(repository, name)).collect();
    let mut names: HashSet<String> = runs.iter().map(|run| run.name.clone()).collect();
    let mut folders = repository.folders()?;
    folders.retain(|(_, folder)| names.insert(folder.name()));
    runs.par_extend(folders.into_par_iter().map(|(kind, folder)| of_folder(kind, folder)));

    let changed = |run: &RunSummary| run.updated_at.as_ref()?.parse::<jiff::Timestamp>().ok();
    runs.sort_by_cached_key(|run| (std::cmp::Reverse(changed(run)), run.name.clone()));
    Ok(runs)
}

pub fn entry(repository: &Repository, name: &str) -> Result<Option<RunSummary>> {
    if let Some(summary) = stored(repository, name) {
        return Ok(Some(summary));
    }
    let found = repository.folders()?.into_iter().find(|(_, folder)| folder.name() == name);
    Ok(found.map(|(kind, folder)| of_folder(kind, folder)))
}

/// With `with_workspace`, also the runs that span the workspace or, in the workspace's own folder, all its runs.
pub fn around(engine: &Engine, place: &Place, with_workspace: bool) -> Result<Vec<RunSummary>> {
    let neighbours = if with_workspace { place.neighbours(engine) } else { None };
    let mut all = match (&place.repository, &neighbours) {
        (Err(_), Some(_)) => Vec::new(),
        (here, _) => runs(&here.clone()?)?,
    };
    let spans_workspace = |run: &RunSummary| {
        engine.kind(&run.kind).is_some_and(|kind| kind.descriptor.documents == DocumentPlace::Workspace)
    };
    for other in neighbours.iter().flatten() {
        all.extend(runs(other)?.into_iter().filter(|run| place.repository.is_err() || spans_workspace(run)));
    }
    Ok(all)
}

fn stored(repository: &Repository, name: &str) -> Option<RunSummary> {
    let summary = match repository.find_own(name).transpose()? {
        // One whose documents have left the user's checkout, as on another branch, is not in their way.
        Ok(run) if run.record.in_place && run.documents().are_lost() => return None,
        found => found.and_then(|run| status::for_list(&run)),
    };
    let path = Store::runs(&repository.git.common_dir).join(name);
    Some(summary.unwrap_or_else(|problem| unreadable(repository.engine.kinds[0], &path, problem)))
}

fn of_folder(kind: &'static Kind, folder: Folder) -> RunSummary {
    let path = folder.path.clone();
    Subject::Folder(kind, folder).summary().unwrap_or_else(|problem| unreadable(kind, &path, problem))
}

fn unreadable(kind: &Kind, path: &Path, problem: Problem) -> RunSummary {
    let mut summary = status::bare(kind.name(), path);
    kind.views.summarize_folder(
        &Folder { path: path.to_owned(), worktree: None },
        &Documents::new(),
        &mut summary,
    );
    RunSummary {
        status: Status::Blocked,
        reason: Some(problem.to_string()),
        needs: None,
        suggestions: problem.suggestions,
        ..summary
    }
}
