//! A run's folder under the git common directory: all that its documents have no place for.
//!
//! ```text
//! tripdeck/runs/NAME/
//!   run.json       what the run is, and its frozen configuration
//!   state.json     how its last runner left it
//!   lock           held by the runner; the lock, not a file, says that one is alive
//!   shift          also held by its processes, so that the next runner can wait for them
//!   runner.log     what its runners have printed to standard error
//!   reserve        room on the disk that the runner holds against its filling up
//!   busy.json      there while the worktree may hold a runner's unfinished work
//!   setup.json     what set-up did; `excludes` is the ignore file made from it
//!   uncounted.json other paths for that file, such as what Try it left; `trying.json` is there while that runs
//!   ignored.json   the ignored paths that turns have made
//!   made.json      when set-up and the checks ran, which tells the files that they can make again
//!   submodules.json  the submodules' files before a turn, while that can write to them
//!   fork.json      where its own commits begin on its branch; `bases.json` has the bases that dropped some
//!   summaries.json what the agents said of their changes, for the commit that lands
//!   notes.json     rows that the event log is still owed
//!   finish.json    its merge, pull request and removal; `kept/` and `modules/` have what a removed worktree held
//!   remarks.json   its pull request's open threads and failed CI, as last read
//!   carried.json   which reviews outlast a newer base
//!   checked.json   which checks have passed on which code, and how they end on the base
//!   asked.json     what planning turns have asked, and the person's answers
//!   port.json      the ports that it had last
//!   taken-over     there while the person has the worktree
//!   given/         the files and the issue that it was started with
//!   screenshots/   what each test turn has attached
//!   withdrawn/     the person's note for each attempt that they cancelled
//!   tryout/        the lock and the log of the product, while the person tries it
//!   seen.json      how much of the code the person has looked at
//!   rulings.json   what plugins have found and asked, and the person's answers; `plugins/` has their bytes
//!   journal.json   a step of a loop or a ticket, while its documents are being written
//!   documents/     copies of those documents, which git does not hold; `memory/` likewise
//!   course.json    how far a loop was asked to go
//!   borrowed.json  which changes in the person's checkout are a loop's; `index/` is its git index
//!   lanes/REPO/    what is about one worktree, with claim.json and anchor.json, for each lane of a ticket
//!   requests/      a person's requests, until they are committed; also the files `pause` and `stop`
//!   accepted/      validated turns, until they are committed
//!   attempts/      each attempt's record, prompt and transcript
//!   saved/         patches of whatever was undone, and the `.git` of repositories made in the worktree
//! ```

mod attempts;
mod damage;
mod lock;
mod records;
mod reserve;

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tripdeck_protocol::{Note, Request};

pub(crate) use attempts::AttemptLog;
pub(crate) use lock::Lock;
pub(crate) use records::*;

use crate::files::{self, Durability};
use crate::{Code, Problem, Result, host};

/// The version of everything in a run's folder.
pub(crate) const FORMAT_VERSION: u32 = 1;

/// A file that a run has one of.
pub(crate) trait Stored: Serialize + DeserializeOwned {
    const FILE: &'static str;
}

/// What a person can tell a runner without any document.
#[derive(Clone, Copy)]
pub(crate) enum Signal {
    Pause,
    Stop,
}

#[derive(Debug, Clone)]
pub(crate) struct Store {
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

    pub fn of(common_dir: &Path, name: &str) -> Self {
        Self { dir: Self::runs(common_dir).join(name) }
    }

    pub fn path_of<T: Stored>(&self) -> PathBuf {
        self.dir.join(T::FILE)
    }

    pub fn get<T: Stored>(&self) -> Result<Option<T>> {
        files::read_json(&self.path_of::<T>())
    }

    pub fn get_or_default<T: Stored + Default>(&self) -> Result<T> {
        Ok(self.get()?.unwrap_or_default())
    }

    /// Changes a record, and writes it only if it then differs.
    pub fn update<T: Stored + Default + Clone + PartialEq, R>(
        &self,
        change: impl FnOnce(&mut T) -> R,
    ) -> Result<R> {
        let before: T = self.get_or_default()?;
        let mut after = before.clone();
        let result = change(&mut after);
        if after != before {
            self.put(&after)?;
        }
        Ok(result)
    }

    /// Owes the run's log a row.
    pub fn note(&self, event: &str, target: &str, impact: String, sentence: &str) -> Result<()> {
        let Notes(mut notes) = self.get_or_default()?;
        notes.push(Note {
            event: event.to_owned(),
            target: target.to_owned(),
            impact,
            sentence: sentence.to_owned(),
        });
        // What led to it may be done again after a crash.
        notes.dedup();
        self.put(&Notes(notes))
    }

    pub fn put<T: Stored>(&self, value: &T) -> Result<()> {
        files::write_json(&self.path_of::<T>(), value, Durability::OnDisk)
    }

    pub fn put_record(&self, record: &Record) -> Result<()> {
        let mut record = record.clone();
        record.frozen.remove_credentials();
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
            let message = format!(
                "The run `{name}` was stored in format {version}; this Tripdeck reads {FORMAT_VERSION}."
            );
            return Err(Problem::new(Code::Refused, message).hint("Upgrade Tripdeck. Nothing was changed."));
        }
        serde_json::from_slice(&bytes).map_err(Problem::at(&path))
    }

    pub fn excludes(&self) -> PathBuf {
        self.dir.join("excludes")
    }

    fn signal_path(&self, signal: Signal) -> PathBuf {
        self.dir.join("requests").join(["pause", "stop"][signal as usize])
    }

    pub fn signal(&self, signal: Signal) -> Result<()> {
        files::write(&self.signal_path(signal), b"", Durability::Cached)
    }

    pub fn is_signalled(&self, signal: Signal) -> bool {
        self.signal_path(signal).exists()
    }

    pub fn clear_signals(&self) -> Result<()> {
        [Signal::Pause, Signal::Stop]
            .into_iter()
            .try_for_each(|signal| files::remove(&self.signal_path(signal)))
    }

    pub fn enqueue(&self, request: &Queued) -> Result<()> {
        let name = format!(
            "{}-{}-{:04}.json",
            host::instant().replace(':', "-"),
            std::process::id(),
            self.requests().len()
        );
        files::write_json(&self.dir.join("requests").join(name), request, Durability::OnDisk)
    }

    /// The files of the requests that wait, oldest first.
    pub fn requests(&self) -> Vec<PathBuf> {
        json_files(&self.dir.join("requests"))
    }

    pub fn pending(&self) -> Vec<Request> {
        self.requests().iter().filter_map(|path| files::read_json(path).ok()?).collect()
    }

    pub fn screenshots(&self) -> PathBuf {
        self.dir.join("screenshots")
    }

    /// The file that tells the runner to cancel an attempt, and holds the person's note.
    pub fn withdrawal(&self, turn: &str, attempt: u32) -> PathBuf {
        self.dir.join("withdrawn").join(turn).join(format!("{attempt:04}"))
    }

    /// The notes of all the attempts at a turn that were cancelled so.
    pub fn withdrawal_notes(&self, turn: &str) -> Vec<String> {
        let notes = files::readable_entries(&self.withdrawal(turn, 0).with_file_name(""));
        notes.iter().filter_map(|path| files::read_text(path).ok()?).collect()
    }

    /// Where a validated turn's record is; the patch of its code has the same stem.
    pub fn accepted_path(&self, turn: &str) -> PathBuf {
        self.dir.join("accepted").join(format!("{turn}.json"))
    }

    /// Where the files of its folder output are.
    pub fn attachments(&self, turn: &str) -> PathBuf {
        self.accepted_path(turn).with_extension("files")
    }

    pub fn forget_accepted(&self, turn: &str) -> Result<()> {
        let record = self.accepted_path(turn);
        [record.clone(), record.with_extension("patch"), self.attachments(turn)]
            .iter()
            .try_for_each(|path| files::remove(path))
    }

    /// Gives up a validated turn, and returns where its code is saved if it has any.
    pub fn shelve_accepted(&self, turn: &str) -> Result<Option<PathBuf>> {
        let patch = files::read(&self.accepted_path(turn).with_extension("patch"))?;
        let saved = patch.map(|bytes| self.save_patch(turn, &bytes)).transpose()?;
        self.forget_accepted(turn).map(|()| saved)
    }

    /// A new name for something that is undone.
    pub fn next_saved(&self, label: &str) -> PathBuf {
        let folder = self.dir.join("saved");
        folder.join(format!("{:03}-{label}", files::readable_entries(&folder).len() + 1))
    }

    /// Keeps a patch under a new name, and returns its path.
    pub fn save_patch(&self, label: &str, patch: &[u8]) -> Result<PathBuf> {
        let path = self.next_saved(label).with_added_extension("patch");
        files::write(&path, patch, Durability::OnDisk).map(|()| path)
    }
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    files::readable_entries(folder)
        .into_iter()
        .filter(|path| path.extension().is_some_and(|end| end == "json"))
        .collect()
}
