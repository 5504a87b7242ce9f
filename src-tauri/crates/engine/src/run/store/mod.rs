//! A run's folder under the git common directory: all that its documents have no place for.
//!
//! ```text
//! tripdeck/runs/NAME/
//!   run.json       what the run is, and its configuration
//!   state.json     how its last runner left it
//!   lock           held by the runner; the lock, not a file, says that one is alive
//!   shift          also held by its processes, so that the next runner can wait for them
//!   runner.log     what its runners and operations have done, and why any failed
//!   reserve        room on the disk that the runner holds against its filling up
//!   busy.json      there while the worktree may have a runner's unfinished work
//!   restoring      there while the worktree is being checked out again
//!   setup.json     what set-up did; `excludes` is the ignore file made from it
//!   uncounted.json other paths for that file, such as what Try it left; `trying.json` is there while that runs
//!   ignored.json   the ignored paths that turns have made
//!   made.json      when set-up ran, which tells the files that it can make again
//!   submodules.json  the submodules' files before a turn, while that can write to them
//!   fork.json      where its own commits begin on its branch; `bases.json` has the bases that dropped some
//!   summaries.json what the agents said of their changes, for the commit that lands
//!   notes.json     rows that the event log is still owed
//!   finish.json    its merge, pull request and removal; `kept/` and `modules/` have what a removed worktree held
//!   remarks.json   its pull request's open threads and failed CI, as last read
//!   carried.json   which reviews outlast a newer base
//!   checked.json   which checks have passed on which code, and which are flaky; `passes/` has each pass
//!   results.json   how the checks last ended, for plugins; `produced/` has the files that they wrote
//!   evidence.json  the verdict on the code, the builders' reasons, and the disputes that the user has accepted
//!   stand-ins.json the turns that a fallback has taken
//!   scenarios.json the files of the role that writes the E2E scenarios
//!   asked.json     what turns have asked, and the user's answers
//!   threads.json   the user's comments on code and plans, with the answers
//!   refused.json   what its sandboxes have refused; `granted.json` has the user's answers
//!   port.json      the ports that it had last
//!   taken-over     there while the user has the worktree
//!   given/         the files and the issue that it was started with
//!   screenshots/   what each test turn has attached
//!   withdrawn/     the user's notes for each turn that they had repeated
//!   tryout/        the lock and the log of the product, while the user tries it
//!   seen.json      how much of the code the user has looked at
//!   rulings.json   what plugins have found and asked, and the user's answers; `plugins/` has their bytes
//!   waivers.json   the findings that the user has let through
//!   journal.json   a step whose documents git does not hold, while those are being written
//!   documents/     copies of those documents; `memory/` likewise
//!   borrowed.json  which changes in the user's checkout are the run's; `index/` is its own git index
//!   lanes/REPO/    what is about one worktree, with anchor.json, for each lane in a workspace
//!   requests/      the user's requests, until they are committed; also the files `pause` and `stop`
//!   accepted/      validated turns, until they are committed
//!   attempts/      each attempt's record, prompt and transcript
//!   saved/         patches of whatever was undone, and the `.git` of repositories made in the worktree
//! ```
//!
//! A kind of run may add files of its own.

mod accepted;
mod attempts;
mod queue;
mod redo_notes;
mod reserve;
mod saved;

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tripdeck_protocol::Note;

pub use accepted::{Accepted, AcceptedTurns};
pub use attempts::{Actor, Attempt, AttemptState, Attempts, TranscriptPage};
pub use queue::{BranchOp, Queue, Queued};
pub use redo_notes::RedoNotes;
pub use reserve::Reserve;
pub use saved::Saved;

use super::records::{Notes, Stored};
use super::{Record, RunName, State, Status};
use crate::sys::files::{self, Durability};
use crate::sys::{Lock, Problem, Result, threads};

/// The version of everything in a run's folder.
pub const FORMAT_VERSION: u32 = 1;

/// What the user can tell a runner without any document.
#[derive(Clone, Copy)]
pub enum Signal {
    Pause,
    Stop,
}

#[derive(Debug, Clone)]
pub struct Store {
    pub dir: PathBuf,
}

impl Store {
    /// Tripdeck's folder in a repository.
    pub fn home(common_dir: &Path) -> PathBuf {
        common_dir.join("tripdeck")
    }

    pub fn runs(common_dir: &Path) -> PathBuf {
        Self::home(common_dir).join("runs")
    }

    /// Where the records and the unsaved work of discarded runs are kept.
    pub fn discarded(common_dir: &Path) -> PathBuf {
        Self::home(common_dir).join("discarded")
    }

    /// Waits its turn to add or remove a worktree, which git cannot do twice at once.
    pub fn lock_worktrees(common_dir: &Path) -> Result<Lock> {
        Lock::wait_for(&Self::home(common_dir).join("worktrees.lock"))
    }

    pub fn of(common_dir: &Path, name: &RunName) -> Self {
        Self::at(Self::runs(common_dir).join(&**name))
    }

    pub fn at(dir: PathBuf) -> Self {
        Self { dir }
    }

    pub fn accepted(&self) -> AcceptedTurns<'_> {
        AcceptedTurns(self)
    }

    pub fn attempts(&self) -> Attempts {
        Attempts(self.dir.join("attempts"))
    }

    pub fn queue(&self) -> Queue {
        Queue(self.dir.join("requests"))
    }

    pub fn redo_notes(&self, turn: &str) -> RedoNotes {
        RedoNotes(self.dir.join("withdrawn").join(turn))
    }

    pub fn reserve(&self) -> Reserve {
        Reserve(self.dir.join("reserve"))
    }

    pub fn saved(&self) -> Saved {
        Saved(self.dir.join("saved"))
    }

    pub fn excludes(&self) -> PathBuf {
        self.dir.join("excludes")
    }

    pub fn log(&self) -> PathBuf {
        self.dir.join("runner.log")
    }

    pub fn plugins(&self) -> PathBuf {
        self.dir.join("plugins")
    }

    pub fn screenshots(&self) -> PathBuf {
        self.dir.join("screenshots")
    }

    /// A path in here, as the event log names it on any machine.
    pub fn shown(&self, path: &Path) -> String {
        let common_dir = self.dir.ancestors().nth(3).unwrap_or(&self.dir);
        path.strip_prefix(common_dir).unwrap_or(path).display().to_string()
    }

    pub fn path_of<T: Stored>(&self) -> PathBuf {
        self.dir.join(T::FILE)
    }

    pub fn has<T: Stored>(&self) -> bool {
        self.path_of::<T>().exists()
    }

    pub fn get<T: Stored>(&self) -> Result<Option<T>> {
        files::read_json(&self.path_of::<T>())
    }

    pub fn get_or_default<T: Stored + Default>(&self) -> Result<T> {
        Ok(self.get()?.unwrap_or_default())
    }

    pub fn put<T: Stored>(&self, value: &T) -> Result<()> {
        files::write_json(&self.path_of::<T>(), value, Durability::OnDisk)
    }

    pub fn remove<T: Stored>(&self) -> Result<()> {
        files::remove(&self.path_of::<T>())
    }

    /// Changes a record, and writes it only if it then differs. `change` must not call this again.
    pub fn update<T: Stored + Default + Clone + PartialEq, R>(
        &self,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        static ONE_THREAD_AT_A_TIME: Mutex<()> = Mutex::new(());
        let _turn = threads::lock(&ONE_THREAD_AT_A_TIME);
        let before: T = self.get_or_default()?;
        let mut after = before.clone();
        let result = change(&mut after);
        if after != before {
            self.put(&after)?;
        }
        Ok(result)
    }

    /// Owes the run's event log a row.
    pub fn note(&self, event: &str, target: &str, impact: String, sentence: &str) -> Result<()> {
        tracing::info!("{event} {target}: {impact}");
        let note = Note {
            event: event.to_owned(),
            target: target.to_owned(),
            impact,
            sentence: sentence.to_owned(),
        };
        self.update(|Notes(notes): &mut Notes| {
            notes.push(note);
            // What led to it may be done again after a crash.
            notes.dedup();
        })
    }

    pub fn put_record(&self, record: &Record) -> Result<()> {
        let mut record = record.clone();
        record.settings.remove_credentials();
        self.put(&record)
    }

    /// The run's record, unless a newer Tripdeck wrote it.
    pub fn record(&self) -> Result<Option<Record>> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = self.path_of::<Record>();
        let Some(bytes) = files::read(&path)? else { return Ok(None) };
        let Versioned { version } = serde_json::from_slice(&bytes).map_err(Problem::at(&path))?;
        if version > FORMAT_VERSION {
            let name = files::name_of(&self.dir);
            let cause = format!(
                "The run `{name}` was stored in format {version}; this Tripdeck reads {FORMAT_VERSION}."
            );
            return Err(Problem::refused(cause).hint("Upgrade Tripdeck. Nothing was changed."));
        }
        serde_json::from_slice(&bytes).map_err(Problem::at(&path))
    }

    /// How the last runner left the run. A record that is cut short was being written when it died.
    pub fn state(&self) -> Result<Option<State>> {
        let bytes = files::read(&self.path_of::<State>())?;
        Ok(bytes.map(|bytes| serde_json::from_slice(&bytes).unwrap_or_else(|_| State::running())))
    }

    /// `None` if a runner has it.
    pub fn try_lock(&self) -> Result<Option<Lock>> {
        let deadline = Instant::now() + Duration::from_secs(10);
        loop {
            let lock = Lock::try_take(&self.dir.join("lock"))?;
            // A runner stores its last status just before it lets go, and a loaded machine may part the two.
            let is_leaving = || matches!(self.state(), Ok(Some(state)) if state.status != Status::Running);
            if lock.is_some() || !is_leaving() || Instant::now() > deadline {
                return Ok(lock);
            }
        }
    }

    /// The same with no patience.
    pub fn lock_if_free(&self) -> Result<Option<Lock>> {
        Lock::if_free(&self.dir.join("lock"))
    }

    pub fn is_locked(&self) -> bool {
        Lock::is_held(&self.dir.join("lock"))
    }

    fn signal_path(&self, signal: Signal) -> PathBuf {
        self.queue().0.join(match signal {
            Signal::Pause => "pause",
            Signal::Stop => "stop",
        })
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        files::write(&self.signal_path(signal), b"", Durability::Cached)
    }

    pub fn is_signalled(&self, signal: Signal) -> bool {
        self.signal_path(signal).exists()
    }

    pub fn clear_signals(&self) -> Result<()> {
        files::remove(&self.signal_path(Signal::Pause))?;
        files::remove(&self.signal_path(Signal::Stop))
    }
}
