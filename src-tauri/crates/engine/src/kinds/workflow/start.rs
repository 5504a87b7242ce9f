//! Starts a run of a workflow.

use super::library::Source;
use super::{DESCRIPTOR, DOCUMENTS};
use crate::ops::start::{self, Creation, NewRun, StartingPoint};
use crate::ops::{self, control};
use crate::query::status;
use crate::repository::Repository;
use crate::run::Record;
use crate::run::operation::OperationKind;
use crate::sys::{Code, Problem, Result, files};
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
    let git = &repository.git;
    let name = &new.name;
    let workflow = Source::find(&git.root, &new.workflow)?.into_record()?;
    check_name(name)?;
    if new.instruction.trim().is_empty() {
        return Err(Problem::refused("The instruction is blank.").hint("Say what the run should build."));
    }

    let attachments = start::attachments(&git.root, &new.material)?;
    let folder = format!("{DOCUMENTS}/{name}");
    let begun = NewRun {
        kind: &DESCRIPTOR,
        name,
        instruction: &new.instruction,
        choices: start::choices(&new.choices),
    };
    let record = Record {
        issue: attachments.issue.clone(),
        documents: Some(folder.clone()),
        workflow: Some(workflow),
        ..begun.record_from(repository, base)?
    };
    let run = repository.run_of(start::with_worktree(repository, record, format!("workflow/{name}"))?)?;
    start::check_can_run(&run)?;

    ops::perform_as(repository, run.name(), OperationKind::Start, |operation| {
        start::check_free(&run)?;
        // Its verdicts would be taken for this run's.
        if git.objects.entry(&run.record.base, &folder).is_some() {
            let cause = format!("The name `{name}` is taken by an earlier run in {folder}.");
            return Err(Problem::new(Code::Name, cause).hint("Choose another name."));
        }
        let make_folder = || files::make_dir(&run.documents().dir());
        Creation { attachments, ..Creation::default() }
            .create(operation, &run, make_folder, || control::launch(&run))
    })?;
    status::for_list(&run)
}
