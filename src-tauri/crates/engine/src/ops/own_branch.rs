//! Starts a run that has a branch of its own, and commits its documents there.

use super::start::{self, Creation, NewRun, StartingPoint};
use super::{control, perform_as};
use crate::query::status;
use crate::repository::Repository;
use crate::run::operation::OperationKind;
use crate::run::{Record, WorkflowRecord};
use crate::sys::{Code, Problem, Result, files};
use crate::wire::{Material, RunSummary};

pub struct OwnBranch<'a> {
    pub new: NewRun<'a>,
    /// What such a run is called in a refusal.
    pub noun: &'a str,
    pub material: &'a Material,
    pub base: StartingPoint,
    pub branch: String,
    /// The folders that may have such runs' documents. This run's go into the first.
    pub roots: &'a [&'a str],
    /// The folders that its own begins with.
    pub folders: &'a [&'a str],
    pub workflow: Option<WorkflowRecord>,
}

impl OwnBranch<'_> {
    pub fn start(self, repository: &Repository) -> Result<RunSummary> {
        let Self { new, noun, material, base, branch, roots, folders, workflow } = self;
        let git = &repository.git;
        let name = new.name;
        start::check_plain_name(name, noun)?;
        if new.instruction.trim().is_empty() {
            return Err(Problem::refused("The instruction is blank.")
                .hint(format!("Say what the {noun} should build.")));
        }

        let attachments = start::attachments(&git.root, material)?;
        let places: Vec<String> = roots.iter().map(|root| format!("{root}/{name}")).collect();
        let record = Record {
            issue: attachments.issue.clone(),
            documents: places.first().cloned(),
            workflow,
            ..new.record_from(repository, base)?
        };
        let run = repository.run_of(start::with_worktree(repository, record, branch)?)?;
        start::check_can_run(&run)?;

        perform_as(repository, run.name(), OperationKind::Start, |operation| {
            start::check_free(&run)?;
            // Its verdicts would be taken for this run's.
            let exists = |folder: &&String| {
                git.objects.entry(&run.record.base, folder).is_some() || git.root.join(folder).exists()
            };
            if let Some(folder) = places.iter().find(exists) {
                let cause = format!("The name `{name}` is taken by an earlier {noun} in {folder}.");
                return Err(Problem::new(Code::Name, cause).hint("Choose another name."));
            }
            let make_folders = || {
                let own = run.documents().dir();
                files::make_dir(&own)?;
                folders.iter().try_for_each(|folder| files::make_dir(&own.join(folder)))
            };
            Creation { attachments, ..Creation::default() }
                .create(operation, &run, make_folders, || control::launch(&run))
        })?;
        status::for_list(&run)
    }
}
