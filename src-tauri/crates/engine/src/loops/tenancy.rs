//! One runner for each mailbox, and one loop for each checkout.
//!
//! The mailbox is locked as the original driver locks it, with a folder `.lock` that holds a `pid`.

use std::path::PathBuf;
use std::time::SystemTime;

use crate::files::{self, Durability};
use crate::platform::is_alive;
use crate::run::Run;
use crate::store::Lock;
use crate::{Code, Kind, Problem, Result};

const LOCK: &str = ".lock";

/// Held until it is dropped.
pub(crate) struct Tenancy {
    mailbox_lock: PathBuf,
    /// Only the person's checkout can be wanted by two loops.
    checkout: Option<Lock>,
    /// When the last loop in this checkout was last seen alive.
    pub last_beat: Option<SystemTime>,
}

/// The process that holds a mailbox, if it is alive.
pub(crate) fn holder_of(mailbox: &std::path::Path) -> Option<u32> {
    let pid = files::lenient(&files::read(&mailbox.join(LOCK).join("pid")).ok()??);
    pid.trim().parse().ok().filter(|pid| is_alive(*pid))
}

impl Run {
    fn checkout_lock(&self) -> Option<PathBuf> {
        let git_dir = self.bare_checkout(self.worktree()).git_dir().ok().filter(|_| self.record.in_place)?;
        Some(git_dir.join("tripdeck-loop/lock"))
    }

    /// The process of another tool in its mailbox. The id of our own dead runner may since have been reused.
    fn other_driver(&self) -> Option<u32> {
        let own = self.store.state().ok().flatten().and_then(|state| state.pid);
        holder_of(&self.documents_dir()).filter(|pid| Some(*pid) != own)
    }

    /// Fails if another process has a loop's mailbox or its checkout. It writes nothing.
    pub(crate) fn check_tenancy(&self) -> Result<()> {
        let (name, dir) = (&self.record.name, self.record.documents.as_deref().unwrap_or_default());
        if self.record.kind != Kind::Loop || self.store.is_locked() {
            return Ok(());
        }
        if let Some(pid) = self.other_driver() {
            return Err(Problem::new(Code::Held, format!("Process {pid} holds the mailbox {dir}, by its {LOCK}/pid.")).hint(
                "Wait for it, or give another goal a mailbox and a checkout of its own: `tripdeck loop init GOAL --dir loop-NAME --worktree`.",
            ));
        }
        if self.checkout_lock().is_some_and(|path| Lock::is_held(&path)) {
            return Err(Problem::new(Code::Held, format!("Another loop is running in {}.", self.worktree().display()))
                .hint(format!("Wait for it, or give `{name}` a checkout of its own: `tripdeck loop run --dir {dir} --worktree`.")));
        }
        Ok(())
    }
}

impl Tenancy {
    /// `None` unless the run is a loop. The caller has the run's own lock.
    pub fn take(run: &Run) -> Result<Option<Self>> {
        if run.record.kind != Kind::Loop {
            return Ok(None);
        }
        let held = || Problem::new(Code::Held, "Another process has the loop's mailbox or its checkout.");
        let path = run.checkout_lock();
        let last_beat =
            path.as_ref().and_then(|path| path.metadata().and_then(|found| found.modified()).ok());
        let checkout = path.map(|path| Lock::try_take(&path)?.ok_or_else(held)).transpose()?;
        run.restore_worktrees()?;
        let mailbox_lock = run.documents_dir().join(LOCK);
        if run.other_driver().is_some() {
            return Err(held());
        }
        if mailbox_lock.exists() && run.store.state()?.is_none_or(|state| state.pid.is_none()) {
            let impact = format!("A stale {LOCK}, whose process is gone, was reclaimed");
            run.store.note("lock-reclaimed", LOCK, impact, "Log a stale lock")?;
        }
        files::remove(&mailbox_lock)?;
        match std::fs::create_dir(&mailbox_lock) {
            Ok(()) => files::write(
                &mailbox_lock.join("pid"),
                format!("{}\n", std::process::id()).as_bytes(),
                Durability::Cached,
            )?,
            Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => return Err(held()),
            // The preflight says what is wrong with a mailbox that is not there.
            Err(_) => {}
        }
        Ok(Some(Self { mailbox_lock, checkout, last_beat }))
    }

    pub fn beat(&self) {
        self.checkout.iter().for_each(Lock::beat);
    }
}

impl Drop for Tenancy {
    fn drop(&mut self) {
        // One that stays is stale, and the next runner reclaims it.
        let _ = files::remove(&self.mailbox_lock);
    }
}
