//! Sets a loop going, and takes up a mailbox that another tool wrote.

use std::path::Path;

use tripdeck_protocol::{Next, Question, Request, loops};

use super::mailbox::{self, MailboxPlace, refusal};
use super::record::{self, Checkout};
use super::{KIND, LoopProgress, is_loop, lock};
use crate::checks::waived::is_failure_waived;
use crate::config::Choices;
use crate::ops::start::{self, Creation};
use crate::ops::{self, control, reload};
use crate::query::{Subject, status};
use crate::repository::{Control, Folder, Operation, OwnRun, Repository, TaskRun};
use crate::run::operation::OperationKind;
use crate::run::records::Journal;
use crate::run::{Attachments, Depth, Run, State, Status, facts, uncommitted};
use crate::sys::files::{self, Durability};
use crate::sys::{Code, Problem, RequestOption, Result, Suggestion};
use crate::wire::RunSummary;

/// How far a loop is to go.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Pace {
    /// Exactly one iteration, or the rest of the one in flight.
    Once,
    /// Until a stop condition holds.
    Chain,
    /// As it was last asked to, and past a plateau once.
    Resume,
}

impl Pace {
    pub fn of(once: bool) -> Self {
        if once { Self::Once } else { Self::Chain }
    }
}

pub(super) struct LoopControl {
    /// Making a loop needs this module, which therefore cannot name it.
    pub start_task: fn(&Repository, TaskRun) -> Result<()>,
}

impl Control for LoopControl {
    fn task_kinds(&self, _: &Path) -> Vec<String> {
        ["fix", "loop"].map(str::to_owned).into()
    }

    fn task_kind_of<'a>(&self, run: &'a Run) -> &'a str {
        if run.record.quick { "fix" } else { "loop" }
    }

    fn start_task(&self, repository: &Repository, task: TaskRun) -> Result<()> {
        (self.start_task)(repository, task)
    }

    fn set_cap(&self, run: &Run, cap: u32) -> Result<Option<&'static str>> {
        write_cap(run, cap)?;
        Ok(None)
    }

    fn takes_settings_late(&self) -> bool {
        true
    }

    fn check_available(&self, run: &Run) -> Result<()> {
        lock::check_free(run)
    }

    fn adopt(&self, operation: &Operation, folder: &Folder) -> Result<Option<OwnRun>> {
        adopt_folder(operation, folder).map(Some)
    }

    fn resume_folder(&self, operation: &Operation, folder: &Folder) -> Result<()> {
        set_going(&adopt_folder(operation, folder)?, Pace::Resume, false).map(drop)
    }

    fn resume(&self, run: &OwnRun, reload: bool) -> Result<bool> {
        set_going(run, Pace::Resume, reload)?;
        Ok(true)
    }

    fn before_request(&self, run: &OwnRun, request: &Request, has_lock: bool) -> Result<()> {
        if has_lock && !matches!(request, Request::Note { .. }) {
            reload::apply(&on_current_branch(run)?, false)?;
        }
        Ok(())
    }
}

pub fn run(repository: &Repository, name: &str, once: bool) -> Result<()> {
    ops::perform(repository, name, OperationKind::Resume, |operation| {
        set_going(&listed_loop(operation)?, Pace::of(once), false).map(drop)
    })
}

/// Needs the run's lock.
fn write_cap(run: &Run, cap: u32) -> Result<()> {
    record::check_cap(cap)?;
    let path = run.documents().dir().join(loops::STATE);
    let state = files::read_text(&path)?
        .ok_or_else(|| Problem::refused(format!("`{}` has no STATE.md with a cap in it.", run.name())))?;
    files::write(&path, loops::with_cap(&state, cap).as_bytes(), Durability::OnDisk)
}

fn listed_loop(operation: &Operation) -> Result<OwnRun> {
    let run = control::steerable(operation)?;
    if is_loop(&run) { Ok(run) } else { Err(Problem::refused(format!("`{}` is not a loop.", run.name()))) }
}

/// Returns its summary if the preflight ends it there.
pub fn run_mailbox(
    repository: &Repository,
    dir: &str,
    in_worktree: bool,
    once: bool,
) -> Result<Option<RunSummary>> {
    let place = MailboxPlace::of(&repository.git, Path::new(dir))?;
    let has_started = ops::perform_as(repository, &place.name, OperationKind::Resume, |operation| {
        if in_worktree {
            move_to_worktree(operation, &place)?;
        }
        if let Some(run) = own_loop(repository, &place)? {
            ops::check_not_taken_over(&run)?;
            return set_going(&run, Pace::of(once), false);
        }
        match mailbox::next_in(&place.dir, &mailbox::read(&place.folder, Depth::Working)?) {
            Next::Refused(reason, remedies) => Err(refusal(&reason, remedies)),
            Next::Done | Next::Wait(..) | Next::Blocked(..) if lock::holder_of(&place.folder).is_none() => {
                Ok(false)
            }
            _ => set_going(&adopt(operation, repository, &place)?, Pace::of(once), false),
        }
    })?;
    if has_started {
        return Ok(None);
    }
    match own_loop(repository, &place)? {
        Some(run) => status::for_list(&run).map(Some),
        None => Subject::Folder(&KIND, Folder { path: place.folder, worktree: None }).summary().map(Some),
    }
}

/// The run whose mailbox is at that place, or at the same one in a worktree of its own.
fn own_loop(repository: &Repository, place: &MailboxPlace) -> Result<Option<OwnRun>> {
    let is_it = |run: &OwnRun| {
        let has_moved = !run.record.in_place
            && (run.record.documents.as_ref() == Some(&place.dir) || !mailbox::is_mailbox(&place.folder));
        is_loop(run) && (run.documents().dir() == place.folder || has_moved)
    };
    Ok(repository.find_own(&place.name)?.filter(is_it))
}

/// Another tool's mailbox as a run, of which nothing is stored yet.
fn as_run(repository: &Repository, place: &MailboxPlace) -> Result<OwnRun> {
    let mission = loops::summary(&mailbox::read(&place.folder, Depth::Summary)?).mission.unwrap_or_default();
    record::new_run(repository, place, &mission, Checkout::Users, Choices::default())
}

/// It runs in the checkout that it lies in.
fn adopt_folder(operation: &Operation, folder: &Folder) -> Result<OwnRun> {
    let repository = Repository::open(&operation.repository.engine, &folder.path)?;
    adopt(operation, &repository, &MailboxPlace::of(&repository.git, &folder.path)?)
}

/// Nothing in the mailbox changes.
fn adopt(operation: &Operation, repository: &Repository, place: &MailboxPlace) -> Result<OwnRun> {
    let run = as_run(repository, place)?;
    lock::check_free(&run)?;
    let gone = repository
        .find_own(&place.name)?
        .filter(|earlier| earlier.record.in_place && earlier.documents().are_lost());
    let moves = Vec::from_iter(gone.map(|earlier| start::retirement(&earlier)));
    Creation { moves, ..Creation::default() }.create(operation, &run, || Ok(()), || Ok(()))?;
    Ok(run)
}

/// Gives a mailbox in the user's checkout a worktree of its own, unless it has one.
fn move_to_worktree(operation: &Operation, place: &MailboxPlace) -> Result<()> {
    let repository = &operation.repository;
    let stored = own_loop(repository, place)?;
    let here = match &stored {
        Some(run) if !run.record.in_place => return Ok(()),
        Some(run) => run.clone(),
        None => as_run(repository, place)?,
    };
    if let Next::Refused(reason, remedies) =
        here.protocol().next(&here.documents().read_in_place(Depth::Working)?, &facts::committed(&here)?)
    {
        return Err(refusal(&reason, remedies));
    }
    let _lock = stored.as_ref().map(|run| run.lock()).transpose()?;
    if let Some(pid) = lock::holder_of(&place.folder) {
        return Err(Problem::new(
            Code::Held,
            format!("Process {pid} has locked {}.", place.folder.display()),
        )
        .hint("Wait for it to end."));
    }

    let attachments = if stored.is_some() { Attachments::of(&here)? } else { Attachments::default() };
    let run = record::new_run(
        repository,
        place,
        &here.record.instruction,
        Checkout::Own(start::starting_point(&repository.git, None)?),
        here.record.choices.clone(),
    )?;
    let run = run.changed(|record| record.issue = attachments.issue.clone());
    let copy = || {
        files::remove(&run.documents().dir())?;
        files::mirror(&place.folder, &run.documents().dir(), true)
    };
    let moves = Vec::from_iter(stored.as_ref().map(|run| start::retirement(run)));
    Creation { attachments, moves, ..Creation::default() }.create(operation, &run, copy, || Ok(()))?;

    // A mailbox that git tracks stays, as its removal would be a change in the user's checkout.
    if run.git.objects.entry(&run.record.base, &place.dir).is_some() {
        Ok(())
    } else {
        files::remove(&place.folder)
    }
}

/// Says whether a runner was started. None is if the mailbox shows that it would halt at once.
pub(super) fn set_going(run: &OwnRun, pace: Pace, reloads: bool) -> Result<bool> {
    lock::check_free(run)?;
    let lock = run.lock()?;
    let store = &run.store;
    let documents = if run.record.in_place {
        run.documents().read_in_place(Depth::Working)?
    } else {
        run.documents().read(Depth::Working)?
    };
    let iteration = loops::summary(&documents).iteration.unwrap_or(0);
    let is_in_flight = loops::is_in_flight(&documents);

    let mut progress: LoopProgress = store.get_or_default()?;
    progress.until = match pace {
        Pace::Once => Some(iteration + u32::from(!is_in_flight)),
        Pace::Resume if is_in_flight => progress.until,
        Pace::Resume | Pace::Chain => None,
    };
    if reloads {
        progress.logged = None;
    }
    let mut facts = facts::committed(run)?;
    facts.mailbox.until = progress.until;
    facts.mailbox.logged = progress.logged;
    if pace == Pace::Resume
        && matches!(run.protocol().next(&documents, &facts), Next::Blocked(Some(Question::Direction), _))
    {
        progress.despite_plateau = Some(iteration);
        facts.mailbox.despite_plateau = Some(iteration);
    }

    if would_halt(run, run.protocol().next(&documents, &facts), reloads)? {
        store.put(&progress)?;
        if let Some(state) = store.state()?.filter(|state| state.status != Status::Done) {
            store.put(&State { status: Status::Idle, needs: None, pid: None, ..state })?;
        }
        return Ok(false);
    }
    let run = reload::apply(&on_current_branch(run)?, reloads)?;
    store.put(&progress)?;
    drop(lock);
    control::launch(&run)?;
    Ok(true)
}

fn would_halt(run: &Run, next: Next, reloads: bool) -> Result<bool> {
    let store = &run.store;
    // A runner that died may have left the mailbox half-written, and the next one finishes that first.
    if store.state()?.is_some_and(|state| state.status == Status::Running)
        || store.has::<Journal>()
        || !store.queue().is_empty()
    {
        return Ok(false);
    }
    Ok(match next {
        Next::Refused(reason, remedies) => return Err(refusal(&reason, remedies)),
        Next::Done => {
            !reloads && uncommitted::paths(run)?.is_empty() && !run.first_lane().finish()?.owes_push
        }
        Next::Wait(..) | Next::Blocked(..) => !reloads && !is_failure_waived(run)?,
        _ => false,
    })
}

/// A loop in the user's checkout commits on whichever branch they set it going on.
fn on_current_branch(run: &OwnRun) -> Result<OwnRun> {
    if !run.record.in_place {
        return Ok(run.clone());
    }
    let lane = run.first_lane();
    let (Some(branch), head) = lane.bare_checkout(lane.worktree.clone()).head()? else {
        return Err(Problem::refused(format!(
            "{} is on no branch, so the loop has nowhere to commit.",
            lane.worktree.display()
        ))
        .hint("Switch to a branch, or give the loop its own.")
        .suggest(Suggestion::retry(RequestOption::Worktree)));
    };
    let keeps_base = !run.store.attempts().is_empty() && run.git.objects.contains(&head, &lane.base);
    Ok(run.changed(|record| {
        record.base_branch = Some(branch.clone());
        record.branch = branch;
        if !keeps_base {
            record.base = head;
        }
    }))
}
