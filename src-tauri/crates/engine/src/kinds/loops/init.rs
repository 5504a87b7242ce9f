//! Makes a new mailbox, in the user's checkout or in a worktree of its own.

use std::path::Path;

use tripdeck_git::folders::free_path;
use tripdeck_protocol::text::{listed_briefly, slug};
use tripdeck_protocol::{Documents, loops};

use super::control::{self, Pace};
use super::mailbox::{self, MailboxPlace};
use super::record::{Checkout, branch_of, check_cap, new_run};
use super::{is_loop, lock};
use crate::ops;
use crate::ops::start::{self, Creation};
use crate::query::status;
use crate::repository::{OwnRun, Repository, TaskRun};
use crate::run::operation::{Move, OperationKind};
use crate::run::{Depth, RunName};
use crate::sys::{Code, Lock, Problem, RequestOption, Result, Suggestion, clock};
use crate::wire::{NewFix, NewLoop, RunSummary};

/// Where the mailboxes of quick fixes are, out of the way.
const FIXES: &str = ".tripdeck/fixes";
/// The same for the backlog's loops.
const TASKS: &str = ".tripdeck/loops";
/// A quick fix asks the user after one, but a task is made while nobody is there.
const FIX_TASK_ITERATIONS: u32 = 3;

pub fn init(repository: &Repository, new: &NewLoop) -> Result<RunSummary> {
    make(repository, new, checkout_of(repository, new)?, None, false)
}

pub fn start(repository: &Repository, new: &NewLoop, once: bool) -> Result<RunSummary> {
    make(repository, new, checkout_of(repository, new)?, Some(Pace::of(once)), false)
}

pub fn start_fix(repository: &Repository, fix: &NewFix) -> Result<RunSummary> {
    let NewFix { name, text, base, material, choices } = fix.clone();
    let name = RunName::parse(&name.unwrap_or_else(|| free_fix_name(repository, &text)))?;
    let new = NewLoop {
        dir: format!("{FIXES}/{name}"),
        goal: text,
        max_iterations: Some(1),
        worktree: true,
        base,
        archive: false,
        material,
        choices,
    };
    make(repository, &new, checkout_of(repository, &new)?, Some(Pace::Chain), true)
}

pub(super) fn start_task(repository: &Repository, task: TaskRun) -> Result<()> {
    let TaskRun { kind, name, text, base, branch, material, choices } = task;
    let quick = kind == "fix";
    let new = NewLoop {
        dir: format!("{}/{name}", if quick { FIXES } else { TASKS }),
        goal: text.to_owned(),
        max_iterations: quick.then_some(FIX_TASK_ITERATIONS),
        worktree: true,
        material,
        choices,
        ..NewLoop::default()
    };
    make(repository, &new, Checkout::Own((base, Some(branch))), Some(Pace::Chain), quick).map(drop)
}

fn checkout_of(repository: &Repository, new: &NewLoop) -> Result<Checkout> {
    Ok(if new.worktree {
        Checkout::Own(start::starting_point(&repository.git, new.base.as_deref())?)
    } else {
        Checkout::Users
    })
}

fn free_fix_name(repository: &Repository, text: &str) -> String {
    let git = &repository.git;
    let stem = format!("fix-{}", slug(text).trim_start_matches("fix-")).trim_end_matches('-').to_owned();
    let is_free = |name: &String| {
        !repository.has(name)
            && git.refs.branch(&branch_of(name)).is_none()
            && !git.current.join(FIXES).join(name).exists()
    };
    [stem.clone()]
        .into_iter()
        .chain((2..).map(|number| format!("{stem}-{number}")))
        .find(is_free)
        .unwrap_or_default()
}

/// With no pace, it is idle until it is run.
fn make(
    repository: &Repository,
    new: &NewLoop,
    checkout: Checkout,
    pace: Option<Pace>,
    quick: bool,
) -> Result<RunSummary> {
    if new.goal.trim().is_empty() {
        return Err(Problem::refused("The goal is blank.").hint("Say what the loop should achieve."));
    }
    let cap = new.max_iterations.unwrap_or(loops::DEFAULT_CAP);
    check_cap(cap)?;
    let place = MailboxPlace::of(&repository.git, Path::new(&new.dir))?;

    let run = new_run(repository, &place, &new.goal, checkout, start::choices(&new.choices))?;
    repository.engine.check_config(&run.home(), &run.config)?;
    if pace.is_some() {
        start::check_ready(&run, &run.roles())?;
        lock::check_free(&run)?;
    }
    let attachments = start::attachments(&repository.git.root, &new.material)?;
    let run = run.changed(|record| {
        record.quick = quick;
        record.issue = attachments.issue.clone();
    });

    ops::perform_as(repository, &place.name, OperationKind::Start, |operation| {
        let (moves, _earlier) = make_room(&run, &place, new.archive)?;
        let documents = loops::init(&run.record.instruction, cap);
        if moves.iter().all(|(from, _)| *from != place.folder) {
            check_not_there(&run.documents().dir(), &documents)?;
            check_no_source(&run, &place)?;
        }
        let launch = || pace.map_or(Ok(()), |pace| control::set_going(&run, pace, false).map(drop));
        Creation { attachments, moves, documents }.create(operation, &run, || Ok(()), launch)
    })?;
    status::for_list(&run)
}

/// What is in a mailbox is neither reviewed nor merged as code.
fn check_no_source(run: &OwnRun, place: &MailboxPlace) -> Result<()> {
    let mut tracked = run.git.objects.names(&run.record.base, &place.dir);
    tracked.retain(|name| !name.starts_with('.'));
    if tracked.is_empty() || tracked.iter().any(|name| name == loops::STATE) {
        return Ok(());
    }
    let cause = format!("{} is a project folder that contains {}.", place.dir, listed_briefly(&tracked));
    Err(Problem::new(Code::Name, cause)
        .hint("A mailbox needs a folder of its own.")
        .suggest(Suggestion::retry_with(RequestOption::Folder, "loop-NAME")))
}

/// Another tool's goal, or whatever else is in the folder, is not ours to write over.
fn check_not_there(folder: &Path, documents: &Documents) -> Result<()> {
    let taken = documents
        .keys()
        .map(|name| folder.join(name))
        .find(|path| path.metadata().is_ok_and(|found| found.len() > 0));
    let Some(path) = taken else { return Ok(()) };
    Err(Problem::new(Code::Name, format!("{} is there already.", path.display()))
        .hint("Move it away, or choose another folder.")
        .suggest(Suggestion::retry(RequestOption::Folder)))
}

/// A mailbox is never reused: it is archived if the user says so, and refused if not.
///
/// Returns what must be moved aside, and the lock of the earlier run that is among it.
fn make_room(run: &OwnRun, place: &MailboxPlace, archives: bool) -> Result<(Vec<Move>, Option<Lock>)> {
    let is_there = place.folder.join(loops::STATE).exists();
    let is_committed = !run.record.in_place
        && run.git.objects.entry(&run.record.base, &format!("{}/{}", place.dir, loops::STATE)).is_some();
    if is_committed || (is_there && !archives) {
        return Err(holds_a_loop(place, !is_committed)?);
    }
    let mut moves = Vec::new();
    if is_there {
        lock::check_free(run)?;
        let archive = place.folder.with_file_name(format!("{}{}", mailbox::ARCHIVE, &clock::now()[..10]));
        moves.push((place.folder.clone(), free_path(&archive)));
    }

    let Some(earlier) = run.repository.find_own(&place.name)? else { return Ok((moves, None)) };
    let gives_way = if earlier.record.in_place {
        earlier.documents().dir() == place.folder || earlier.documents().are_lost()
    } else {
        is_loop(&earlier) && run.record.in_place && earlier.first_lane().finish()?.removed.is_some()
    };
    if !gives_way {
        start::check_free(run)?;
    }
    moves.push(start::retirement(&earlier));
    Ok((moves, Some(earlier.lock()?)))
}

fn holds_a_loop(place: &MailboxPlace, can_be_archived: bool) -> Result<Problem> {
    let status = loops::summary(&mailbox::read(&place.folder, Depth::Summary)?)
        .status
        .unwrap_or_else(|| "unknown".to_owned());
    let problem =
        Problem::new(Code::Name, format!("{} already contains a loop, whose status is {status}.", place.dir))
            .suggest(Suggestion::retry_with(RequestOption::Folder, "loop-NAME"));
    Ok(if can_be_archived && status != "running" {
        problem
            .hint("Use a sibling folder, or move this one aside.")
            .suggest(Suggestion::retry(RequestOption::Archive))
    } else {
        problem.hint("Use a sibling folder.")
    })
}
