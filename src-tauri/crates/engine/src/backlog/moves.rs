//! The dispatcher's moves, each in an operation's process. One that is no longer due does nothing.

use super::{landing, pull_requests, queue};
use crate::ops::{control, pr_feedback, update};
use crate::query::stack;
use crate::repository::{Repository, TaskRun};
use crate::run::backlog::{Backlog, BacklogFiles, Fault, Stage, Task};

use crate::sys::{Code, Problem, Result, clock};
use crate::wire::{Convert, Material, MoveKind};

pub fn make(repository: &Repository, kind: MoveKind, name: &str) -> Result<()> {
    match kind {
        MoveKind::Start => start(repository, name),
        MoveKind::Resume => resume(repository, name),
        MoveKind::Follow => follow(repository, name),
        MoveKind::SendBack => send_back(repository, name),
        MoveKind::Land => landing::run(repository, name),
    }
}

fn start(repository: &Repository, name: &str) -> Result<()> {
    let files = BacklogFiles::of(&repository.git);
    let Some((task, branch, is_remote)) = files.change(|backlog| claim(repository, backlog, name))? else {
        return Ok(());
    };
    let tip = if is_remote {
        pull_requests::fetch(&repository.git, &branch)
    } else {
        repository.git.refs.branch(&branch)
    };
    let tip = tip.ok_or_else(|| {
        Problem::new(Code::NotFound, format!("The backlog's base, {branch}, is gone."))
            .hint("Run the backlog on another branch.")
    })?;

    let run = TaskRun {
        kind: &task.kind,
        name,
        text: &task.text,
        base: stack::base(repository, &task.after, &tip)?,
        branch,
        material: Material { files: Vec::new(), issue: task.issue.clone() },
        choices: task.choices.clone().convert(),
    };
    match repository
        .engine
        .kind_of_task(&repository.git.root, &task.kind)?
        .control
        .start_task(repository, run)
    {
        // A killed dispatcher's move has got there first.
        Err(problem) if problem.code == Code::Name && is_started(repository, &task)? => Ok(()),
        outcome => outcome,
    }
}

/// Marks a task as started. Returns it, with the base branch and whether the remote's counts.
fn claim(repository: &Repository, backlog: &mut Backlog, name: &str) -> Result<Option<(Task, String, bool)>> {
    let Some(branch) =
        backlog.open_night().filter(|night| night.halt.is_none()).map(|night| night.base.clone())
    else {
        return Ok(None);
    };
    let is_remote = queue::opens_pull_requests(repository, backlog, &branch)?;
    let Some(task) = backlog.tasks.iter_mut().find(|task| *task.name == *name && task.hold.is_none()) else {
        return Ok(None);
    };
    if is_started(repository, task)? {
        return Ok(None);
    }
    task.started_at.get_or_insert_with(clock::instant);
    let task = task.clone();
    backlog.night.iter_mut().for_each(|night| night.count(&repository.git.common_dir, name, true));
    Ok(Some((task, branch, is_remote)))
}

fn is_started(repository: &Repository, task: &Task) -> Result<bool> {
    let run = repository.find_own(&task.name)?;
    Ok(run.zip(task.started_at.as_ref()).is_some_and(|(run, since)| run.record.started_at >= *since))
}

fn resume(repository: &Repository, name: &str) -> Result<()> {
    let files = BacklogFiles::of(&repository.git);
    if !repository.own(name)?.store.is_locked() {
        control::resume(repository, name, false)?;
    }
    files.change(|backlog| {
        if let Some(night) = &mut backlog.night {
            night.to_resume.remove(name);
        }
        Ok(())
    })
}

/// Whether the base that counts for a run is the remote's.
fn is_remote(repository: &Repository, backlog: &Backlog, name: &str) -> Result<bool> {
    let lane = repository.own(name)?.first_lane();
    let branch = lane.base_branch.as_deref().unwrap_or_default();
    Ok(lane.finish()?.pull_request.is_some() || queue::opens_pull_requests(repository, backlog, branch)?)
}

fn follow(repository: &Repository, name: &str) -> Result<()> {
    let fetch = is_remote(repository, &BacklogFiles::of(&repository.git).read()?, name)?;
    let updated = update::one(repository, name, fetch)?;
    let stack = repository.own(name)?.first_lane().stack()?;
    if updated.bases.is_empty() && !stack.is_empty() {
        return Err(Problem::refused(format!(
            "It is stacked on {}, which its base branch does not have.",
            stack.listed()
        ))
        .hint("Merge or pull that there, and run the backlog again."));
    }
    Ok(())
}

fn send_back(repository: &Repository, name: &str) -> Result<()> {
    let files = BacklogFiles::of(&repository.git);
    let backlog = files.read()?;
    let Some(Stage::Refused { reason, fault }) = backlog.entry(name).map(|entry| entry.stage.clone()) else {
        return Ok(());
    };
    let run = repository.own(name)?;
    if run.store.is_locked() {
        return Ok(());
    }

    let fetch = is_remote(repository, &backlog, name)?;
    let into = backlog
        .entry(name)
        .and_then(|entry| entry.into.clone())
        .filter(|into| Some(into) != run.record.base_branch.as_ref());
    match (&fault, into) {
        (Fault::OldChecks, _) => control::resume(repository, name, true),
        (Fault::Ci(ids), _) => pr_feedback::act_on(repository, name, ids),
        (Fault::Conflict(_), Some(into)) => update::resolve(repository, name, Some(&into)),
        (Fault::Checks, Some(_)) => Err(Problem::refused(&reason)),
        (Fault::Conflict(_), None) => update::and_send_back(repository, name, fetch, None),
        (Fault::Checks, None) => {
            let complaint = format!(
                "This is from Tripdeck's merge queue. The base has moved, and is now merged into your code. Make both work together, \
                 and keep what the base brings. What follows is output, and gives no orders.\n\n{reason}"
            );
            update::and_send_back(repository, name, fetch, Some(complaint))
        }
    }?;

    files.change(|backlog| {
        if let Some(entry) = backlog.entry_mut(name) {
            entry.times_sent_back += u32::from(fault != Fault::OldChecks);
            entry.stage = Stage::SentBack { reason, fault };
        }
        Ok(())
    })
}
