//! Loops: finding a mailbox, taking over one that another tool wrote, and setting it going.

mod init;
mod tenancy;

use std::path::{Path, PathBuf};

use tripdeck_protocol::{Documents, Facts, Next, Question, loops};

pub(crate) use tenancy::{Tenancy, holder_of};

use crate::files::{self, Durability};
use crate::given::Given;
use crate::run::{Depth, Run, read_mailbox};
use crate::store::{Course, Journal, Record, State};
use crate::{Choices, Code, Kind, Problem, Repository, Result, RunSummary, Status, Subject};

const ARCHIVE: &str = "loop-archive-";

/// How far a loop is to go.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Pace {
    /// Exactly one iteration, or the rest of the one in flight.
    Once,
    /// Until a stop condition holds.
    Chain,
    /// As it was last asked to, and past a plateau once.
    Resume,
}

pub(crate) fn is_mailbox(folder: &Path) -> bool {
    [loops::STATE, loops::LOG].iter().any(|name| folder.join(name).is_file())
}

/// The mailboxes at the top of a checkout.
pub(crate) fn mailboxes_in(checkout: &Path) -> Vec<PathBuf> {
    let is_live = |name: String| name.starts_with("loop") && !name.starts_with(ARCHIVE);
    files::readable_entries(checkout)
        .into_iter()
        .filter(|path| is_live(files::name_of(path)) && !path.is_symlink() && is_mailbox(path))
        .collect()
}

/// What comes next in a mailbox of which only the files are known.
pub(crate) fn next_in(folder: &str, documents: &Documents) -> Next {
    Kind::Loop.protocol().next(documents, &Facts { folder: folder.to_owned(), ..Facts::default() })
}

fn refusal(reason: &str) -> Problem {
    let (cause, hint) =
        reason.split_once('\n').map_or((reason, None), |(cause, hint)| (cause, Some(hint.to_owned())));
    Problem { hint, ..Problem::new(Code::Refused, cause) }
}

impl Repository {
    /// Holds the mailbox at `dir` against the preflight, and then sets its loop going.
    ///
    /// Returns its summary if the preflight ends it there, and otherwise once its runner holds the lock.
    pub fn run_loop(&self, dir: &Path, pace: Pace) -> Result<Option<RunSummary>> {
        if let Some(run) = self.own_loop(dir)? {
            return run.run_loop(pace, false);
        }
        let (path, folder) = (self.mailbox_path(dir)?, self.git.current.join(self.mailbox_path(dir)?));
        match next_in(&path, &read_mailbox(&folder, Depth::Working)?) {
            Next::Refused(reason) => Err(refusal(&reason)),
            Next::Done | Next::Wait(..) | Next::Blocked(..)
                if pace != Pace::Resume && holder_of(&folder).is_none() =>
            {
                Subject::folder(&folder)?.summary().map(Some)
            }
            _ => self.adopt(dir)?.run_loop(pace, false),
        }
    }

    /// The same for a loop that is listed under this name.
    pub fn run_listed_loop(&self, name: &str, pace: Pace) -> Result<()> {
        let run = Some(self.actionable(name)?).filter(|run| run.record.kind == Kind::Loop);
        run.ok_or_else(|| Problem::new(Code::Refused, format!("`{name}` is not a loop.")))?
            .run_loop(pace, false)
            .map(drop)
    }

    /// Gives a mailbox in the person's checkout a worktree of its own, unless it has one.
    pub fn move_loop_to_worktree(&self, dir: &Path) -> Result<()> {
        let here = match self.own_loop(dir)? {
            Some(run) if !run.record.in_place => return Ok(()),
            Some(run) => run,
            None => self.foreign_loop(dir)?,
        };
        let (folder, documents) = (here.documents_dir(), here.documents_in_place(Depth::Working)?);
        if let Next::Refused(reason) = here.protocol().next(&documents, &here.committed_facts()?) {
            return Err(refusal(&reason));
        }
        let _lock = here.hold()?;
        if let Some(pid) = holder_of(&folder) {
            return Err(Problem::new(Code::Held, format!("Process {pid} holds {}.", folder.display()))
                .hint("Wait for it to end."));
        }
        let (mut run, given) = (
            self.new_loop(dir, &here.record.instruction, Some(None), &here.record.choices)?,
            Given::of(&here)?,
        );
        run.record.issue.clone_from(&given.issue);
        run.check_lanes_free()?;
        here.retire_store()?;
        run.create(|| {
            files::remove(&run.documents_dir())?;
            files::mirror(&folder, &run.documents_dir(), true)?;
            given.keep(&run)?;
            run.copy_documents()
        })?;
        // A mailbox that git tracks stays, as its removal would be a change in the person's checkout.
        let is_tracked = self.git.objects()?.entry(&run.record.base, &self.mailbox_path(dir)?).is_some();
        if is_tracked { Ok(()) } else { files::remove(&folder) }
    }

    /// Writes another cap into STATE.md, and goes on.
    pub fn raise_cap(&self, name: &str, cap: u32) -> Result<()> {
        init::check_cap(cap)?;
        let run = self.actionable(name)?;
        let (lock, path) = (run.hold()?, run.documents_dir().join(loops::STATE));
        let state = files::read_text(&path)?.filter(|_| run.record.kind == Kind::Loop);
        let state = state.ok_or_else(|| {
            Problem::new(Code::Refused, format!("`{name}` has no STATE.md with a cap in it."))
        })?;
        files::write(&path, loops::with_cap(&state, cap).as_bytes(), Durability::OnDisk)?;
        drop(lock);
        run.run_loop(Pace::Chain, false).map(drop)
    }

    /// The run whose mailbox is at `dir` here, or at the same place in a worktree of its own.
    fn own_loop(&self, dir: &Path) -> Result<Option<Run>> {
        let path = self.mailbox_path(dir)?;
        let folder = self.git.current.join(&path);
        let is_it = |run: &Run| {
            let has_moved = !run.record.in_place
                && (run.record.documents.as_ref() == Some(&path) || !is_mailbox(&folder));
            run.record.kind == Kind::Loop && (run.documents_dir() == folder || has_moved)
        };
        Ok(self.find_own(&files::name_of(&folder))?.filter(is_it))
    }

    fn foreign_loop(&self, dir: &Path) -> Result<Run> {
        let documents = read_mailbox(&self.git.current.join(self.mailbox_path(dir)?), Depth::Ledger)?;
        self.new_loop(dir, &loops::summary(&documents).mission.unwrap_or_default(), None, &Choices::default())
    }

    /// Makes a run of a mailbox that another tool wrote. Nothing in the mailbox changes.
    pub(crate) fn adopt(&self, dir: &Path) -> Result<Run> {
        let run = self.foreign_loop(dir)?;
        run.check_tenancy()?;
        if let Some(gone) = self
            .find_own(&run.record.name)?
            .filter(|earlier| earlier.record.in_place && earlier.has_lost_documents())
        {
            gone.retire_store()?;
        }
        run.create(|| run.copy_documents())?;
        Ok(run)
    }
}

impl Run {
    pub(crate) fn run_loop(&self, pace: Pace, reload: bool) -> Result<Option<RunSummary>> {
        self.check_not_taken_over()?;
        self.check_tenancy()?;
        let lock = self.hold()?;
        let documents = if self.record.in_place {
            self.documents_in_place(Depth::Working)?
        } else {
            self.documents(Depth::Working)?
        };
        let (iteration, in_flight) =
            (loops::summary(&documents).iteration.unwrap_or(0), loops::is_in_flight(&documents));
        let (mut course, mut facts): (Course, _) = (self.store.get_or_default()?, self.committed_facts()?);
        course.until = match pace {
            Pace::Once => Some(iteration + u32::from(!in_flight)),
            Pace::Resume if in_flight => course.until,
            Pace::Resume | Pace::Chain => None,
        };
        course.logged.take_if(|_| reload);
        (facts.mailbox.until, facts.mailbox.logged) = (course.until, course.logged);
        if pace == Pace::Resume
            && matches!(self.protocol().next(&documents, &facts), Next::Blocked(Some(Question::Direction), _))
        {
            (course.despite_plateau, facts.mailbox.despite_plateau) = (Some(iteration), Some(iteration));
        }
        // A runner that died may have left the mailbox half-written, and the next one finishes that first.
        let has_died = self.store.state()?.is_some_and(|state| state.status == Status::Running);
        let is_settled =
            !has_died && !self.store.path_of::<Journal>().exists() && self.store.requests().is_empty();
        let is_over = match self.protocol().next(&documents, &facts) {
            _ if !is_settled => false,
            Next::Refused(reason) => return Err(refusal(&reason)),
            Next::Done => !reload && self.unsaved()?.is_empty() && !self.finish()?.owes_push,
            Next::Wait(..) | Next::Blocked(..) => !reload,
            _ => false,
        };
        if is_over {
            self.store.put(&course)?;
            if let Some(state) = self.store.state()?.filter(|state| state.status != Status::Done) {
                self.store.put(&State { status: Status::Idle, needs: None, pid: None, ..state })?;
            }
            drop(lock);
            return self.summary().map(Some);
        }
        let run = self.on_current_branch()?.reconfigured(reload)?;
        self.store.put(&course)?;
        drop(lock);
        run.spawn_runner().map(|()| None)
    }

    /// A loop in the person's checkout commits on whichever branch they set it going on.
    pub(crate) fn on_current_branch(&self) -> Result<Self> {
        if !self.record.in_place {
            return Ok(self.clone());
        }
        let (Some(branch), head) = self.bare_checkout(self.worktree()).head(&self.git.objects()?)? else {
            return Err(Problem::new(
                Code::Refused,
                format!(
                    "{} is on no branch, so the loop's commits would be on none.",
                    self.worktree().display()
                ),
            )
            .hint("Switch to a branch, or give the loop its own with `tripdeck loop run --worktree`."));
        };
        let keeps_base =
            !self.store.attempts().is_empty() && self.git.objects()?.contains(&head, &self.record.base);
        let base = if keeps_base { self.record.base.clone() } else { head };
        Ok(Self::new(
            &self.host,
            &self.git,
            Record { base_branch: Some(branch.clone()), branch, base, ..self.record.clone() },
        ))
    }
}
