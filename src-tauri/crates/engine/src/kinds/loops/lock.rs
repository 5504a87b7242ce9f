//! One runner for each mailbox, and one loop for each checkout.
//!
//! The mailbox is locked as the original driver locks it, with a folder `.lock` that holds a `pid`.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tripdeck_protocol::text;

use crate::run::Run;
use crate::sys::files::{self, Durability};
use crate::sys::{Code, Lock, Problem, RequestOption, Result, Suggestion, platform};
use crate::worktree::restoration;

pub(super) const FOLDER: &str = ".lock";

/// Held until it is dropped.
pub(super) struct LoopLock {
    in_mailbox: PathBuf,
    /// Only the user's checkout can be wanted by two loops.
    checkout: Option<Lock>,
    /// When the last loop in this checkout was last seen alive.
    pub last_beat: Option<SystemTime>,
}

impl LoopLock {
    /// Needs the run's own lock.
    pub fn take(run: &Run) -> Result<Self> {
        let path = checkout_lock(run);
        let last_beat = path.as_deref().and_then(files::modified);
        let checkout = match path {
            Some(path) => Some(Lock::try_take(&path)?.ok_or_else(|| checkout_is_held(run))?),
            None => None,
        };
        restoration::restore_all(run)?;
        check_no_other_driver(run)?;

        let in_mailbox = run.documents().dir().join(FOLDER);
        if in_mailbox.exists() && run.store.state()?.is_none_or(|state| state.pid.is_none()) {
            run.store.note(
                "lock-reclaimed",
                FOLDER,
                format!("A stale {FOLDER}, whose process is gone, was reclaimed"),
                "Log a stale lock",
            )?;
        }
        files::remove(&in_mailbox)?;
        match std::fs::create_dir(&in_mailbox) {
            Ok(()) => files::write(
                &in_mailbox.join("pid"),
                format!("{}\n", std::process::id()).as_bytes(),
                Durability::Cached,
            )?,
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
                return Err(Problem::new(Code::Held, "Another process has just taken the loop's mailbox.")
                    .hint("Wait for it to end."));
            }
            // The preflight says what is wrong with a mailbox that is not there.
            Err(_) => {}
        }
        Ok(Self { in_mailbox, checkout, last_beat })
    }

    pub fn beat(&self) {
        self.checkout.iter().for_each(Lock::beat);
    }
}

impl Drop for LoopLock {
    fn drop(&mut self) {
        // One that stays is stale, and the next runner reclaims it.
        let _ = files::remove(&self.in_mailbox);
    }
}

/// The process that holds a mailbox, if it is alive.
pub(super) fn holder_of(mailbox: &Path) -> Option<u32> {
    let pid = text::decode_lossy(&files::read(&mailbox.join(FOLDER).join("pid")).ok()??);
    pid.trim().parse().ok().filter(|pid| platform::is_alive(*pid))
}

/// Fails if another process has a loop's mailbox or its checkout. It writes nothing.
pub(super) fn check_free(run: &Run) -> Result<()> {
    if run.store.is_locked() {
        return Ok(());
    }
    check_no_other_driver(run)?;
    if checkout_lock(run).is_some_and(|path| Lock::is_held(&path)) {
        Err(checkout_is_held(run))
    } else {
        Ok(())
    }
}

pub(super) fn suggest_own_checkout(problem: Problem) -> Problem {
    problem
        .suggest(Suggestion::retry_with(RequestOption::Folder, "loop-NAME"))
        .suggest(Suggestion::retry(RequestOption::Worktree))
}

fn checkout_lock(run: &Run) -> Option<PathBuf> {
    if !run.record.in_place {
        return None;
    }
    let lane = run.first_lane();
    Some(lane.bare_checkout(lane.worktree.clone()).git_dir().ok()?.join("tripdeck-loop/lock"))
}

fn checkout_is_held(run: &Run) -> Problem {
    Problem::new(Code::Held, format!("Another loop is running in {}.", run.first_lane().worktree.display()))
        .hint(format!("Wait for it, or give `{}` a checkout of its own.", run.name()))
        .suggest(Suggestion::retry(RequestOption::Worktree))
}

fn check_no_other_driver(run: &Run) -> Result<()> {
    // The id of our own dead runner may since have been reused.
    let own = run.store.state().ok().flatten().and_then(|state| state.pid);
    let Some(pid) = holder_of(&run.documents().dir()).filter(|pid| Some(*pid) != own) else { return Ok(()) };
    let dir = run.record.documents.as_deref().unwrap_or_default();
    let problem = Problem::new(
        Code::Held,
        format!("Process {pid} has locked the mailbox {dir} (see its {FOLDER}/pid)."),
    );
    Err(suggest_own_checkout(
        problem.hint("Wait for it, or give another goal a mailbox and a checkout of its own."),
    ))
}
