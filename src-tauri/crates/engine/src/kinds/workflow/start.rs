//! Starts a run of a workflow.

use super::library::Source;
use super::{DESCRIPTOR, DOCUMENTS};
use crate::ops::own_branch::OwnBranch;
use crate::ops::start::{self, NewRun, StartingPoint};
use crate::repository::Repository;
use crate::sys::Result;
use crate::wire::{NewWorkflowRun, RunSummary};

pub fn start(repository: &Repository, new: &NewWorkflowRun) -> Result<RunSummary> {
    start_at(repository, new, start::starting_point(&repository.git, new.base.as_deref())?)
}

pub(super) fn check_name(name: &str) -> Result<()> {
    start::check_plain_name(name, "run")
}

pub(super) fn start_at(
    repository: &Repository,
    new: &NewWorkflowRun,
    base: StartingPoint,
) -> Result<RunSummary> {
    let NewWorkflowRun { workflow, name, instruction, material, choices, .. } = new;
    let run = OwnBranch {
        new: NewRun { kind: &DESCRIPTOR, name, instruction, choices: start::choices(choices) },
        noun: "run",
        material,
        base,
        branch: format!("workflow/{name}"),
        roots: &[DOCUMENTS],
        folders: &[],
        workflow: Some(Source::find(&repository.git.root, workflow)?.into_record()?),
    };
    run.start(repository)
}
