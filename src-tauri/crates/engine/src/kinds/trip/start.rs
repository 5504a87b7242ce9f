//! Starts a trip, or takes up one that was begun elsewhere.

use std::path::Path;

use tripdeck_protocol::trip::{self, FOLDERS, ROOTS};

use super::{DESCRIPTOR, branch_of};
use crate::config::Choices;
use crate::ops::control;
use crate::ops::own_branch::OwnBranch;
use crate::ops::start::{self, Creation, NewRun, StartingPoint};
use crate::repository::{Folder, Operation, OwnRun, Repository};
use crate::run::{Record, place};
use crate::sys::{Problem, Result, files};
use crate::wire::{NewTrip, RunSummary};
use crate::worktree::creation;

pub fn start(repository: &Repository, new: &NewTrip) -> Result<RunSummary> {
    start_at(repository, new, start::starting_point(&repository.git, new.base.as_deref())?)
}

pub(super) fn start_at(repository: &Repository, new: &NewTrip, base: StartingPoint) -> Result<RunSummary> {
    let NewTrip { name, instruction, material, choices, .. } = new;
    let trip = OwnBranch {
        new: NewRun { kind: &DESCRIPTOR, name, instruction, choices: start::choices(choices) },
        noun: "trip",
        material,
        base,
        branch: branch_of(name),
        roots: &ROOTS,
        folders: &FOLDERS,
        workflow: None,
    };
    trip.start(repository)
}

pub(super) fn check_name(name: &str) -> Result<()> {
    start::check_plain_name(name, "trip")
}

/// A trip that was begun elsewhere as a run, of which nothing is stored yet.
pub(super) fn as_run(
    repository: &Repository,
    name: &str,
    documents: Option<&Path>,
    worktree: Option<&Path>,
) -> Result<OwnRun> {
    let git = &repository.git;
    let texts =
        documents.map(|folder| files::read_documents(folder, |path| path == trip::PLAN)).transpose()?;
    let instruction = texts.as_ref().and_then(trip::instruction).unwrap_or_else(|| name.replace('-', " "));
    let begun = NewRun { kind: &DESCRIPTOR, name, instruction: &instruction, choices: Choices::default() };
    let mut record =
        start::with_worktree(repository, begun.record(&repository.in_primary(), None)?, branch_of(name))?;

    if let Some(folder) = worktree {
        record.worktree = place::recorded(git, folder);
    }
    if let Some(fork) =
        git.refs.branch(&record.branch).and_then(|tip| git.objects.merge_base(&record.base, &tip))
    {
        record.base = fork;
    }
    let root = ROOTS
        .into_iter()
        .find(|root| documents.and_then(Path::parent).is_some_and(|above| above.ends_with(root)));
    repository.run_of(Record {
        documents: Some(format!("{}/{name}", root.unwrap_or(ROOTS[0]))),
        adopted: true,
        ..record
    })
}

/// Makes it one of Tripdeck's own, and sets it going. A trip without a worktree gets one, and its folder stays as it is.
pub(super) fn adopt(operation: &Operation, folder: &Folder) -> Result<()> {
    let repository = &operation.repository;
    let root = &repository.git.root;
    let name = operation.name();
    let worktree = folder.worktree.as_ref().map(|(path, _)| path.as_path());
    if worktree == Some(root) {
        return Err(Problem::refused(format!(
            "The branch {} is checked out in {}.",
            branch_of(name),
            root.display()
        ))
        .hint("Commit there, switch to the branch that it should be merged into, and resume."));
    }
    let run = as_run(repository, name, Some(&folder.path), worktree)?;
    start::check_can_run(&run)?;
    if repository.git.refs.branch(&run.record.branch).is_none() {
        let copy = || files::mirror(&folder.path, &run.documents().dir(), true);
        return Creation::default().create(operation, &run, copy, || control::launch(&run));
    }
    // If only its branch is left, the runner checks that out again.
    creation::exclude_own_folders(&run.first_lane())?;
    start::store_record(&run)?;
    control::launch(&run)
}
