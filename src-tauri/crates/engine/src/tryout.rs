//! Starts a run's product for the person to try. It lasts no longer than the front end that asked.

use std::fs::File;
use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant, SystemTime};

use crate::run::Run;
use crate::runner::{self, TRYOUT};
use crate::store::{FirstPort, Signal, Store, Trying};
use crate::{AttemptState, Code, EntryKind, Problem, Repository, Result, TranscriptPage, Tryout, files};

const STOP_PATIENCE: Duration = Duration::from_secs(30);
/// The product may write for a moment after its last sign of life.
const LAST_BREATH: Duration = Duration::from_millis(200);
/// How much of the log's end comes with a run's details.
const TAIL: u32 = 32 * 1024;

impl Repository {
    /// Returns once it is started.
    pub fn try_out(&self, name: &str) -> Result<()> {
        let mut run = self.own(name)?;
        if !run.lanes().iter().all(Run::has_worktree) {
            return Err(run.worktree_is_gone());
        }
        // It is no gate, so the line is the one that the file has now.
        let now = self.host.config(&run.home())?;
        run.config.worktree.run = now.worktree.run;
        for (repo, table) in &mut run.config.repos {
            table.worktree.iter_mut().for_each(|own| {
                own.run = now.repos.get(repo).and_then(|table| table.worktree.as_ref()?.run.clone())
            });
        }
        if run.lanes().iter().all(|lane| lane.config.worktree.run.is_none()) {
            return Err(Problem::new(Code::Config, "tripdeck.toml does not say how the product is started.")
                .hint(
                    "Add a line such as `run = \"npm run dev\"` under [worktree]. It should listen on $PORT.",
                ));
        }
        run.check_ready(&[])?;
        run.recover()?;
        let _run = run.store.try_lock()?.ok_or_else(|| {
            Problem::new(Code::Held, format!("`{name}` is running, and needs its worktree and its ports."))
                .hint(format!("`tripdeck pause {name}` frees them."))
        })?;
        run.end_tryout()?;
        let (started, start) = mpsc::channel();
        std::thread::spawn(move || {
            if let Err(problem) = runner::try_out(run, || drop(started.send(Ok(())))) {
                drop(started.send(Err(problem)));
            }
        });
        start.recv().unwrap_or_else(|_| Err(Problem::new(Code::System, "It ended before it had started.")))
    }

    /// Returns when nothing of it is left running.
    pub fn end_tryout(&self, name: &str) -> Result<()> {
        self.own(name)?.end_tryout()
    }

    pub fn tryout(&self, name: &str) -> Result<Option<Tryout>> {
        Ok(self.own(name)?.tryout())
    }

    pub fn tryout_log(&self, name: &str, cursor: u32) -> Result<TranscriptPage> {
        self.own(name)?.tryout_store().transcript(TRYOUT, 1, cursor)
    }

    /// The variables that the run's programs get, for a terminal of the person's.
    pub fn environment(&self, name: &str) -> Result<Vec<(String, String)>> {
        let Some(run) = self.find_own(name)? else { return self.subject(name).map(|_| Vec::new()) };
        let variables = run.variables(runner::first_port(&run)?).into_iter();
        Ok(variables.map(|(name, value)| (name, value.to_string_lossy().into_owned())).collect())
    }
}

impl Run {
    pub(crate) fn tryout_store(&self) -> Store {
        Store { dir: self.store.dir.join("tryout") }
    }

    pub(crate) fn end_tryout(&self) -> Result<()> {
        let (store, deadline) = (self.tryout_store(), Instant::now() + STOP_PATIENCE);
        while store.is_locked() {
            if Instant::now() > deadline {
                return Err(Problem::new(
                    Code::Held,
                    format!("The product of `{}` was told to stop, and has not.", self.record.name),
                )
                .hint("End the `tripdeck try` or the window that started it."));
            }
            store.signal(Signal::Stop)?;
            std::thread::sleep(Duration::from_millis(50));
        }
        self.lanes().iter().try_for_each(Self::settle_tryout)
    }

    /// Notes a lane's new files, to tell those that the product adds. While the user has the worktree, all are theirs.
    pub(crate) fn begin_tryout(&self) -> Result<()> {
        if self.record.in_place || self.is_taken_over() {
            return Ok(());
        }
        self.local.put(&Trying(self.checkout(self.worktree())?.own_untracked()?.into_iter().collect()))
    }

    /// Ctrl-C or closing the window ends it without a word, so the note says until when it ran.
    pub(crate) fn touch_tryout(&self) {
        // At worst a file of the product's is taken for the user's, which is the safe error.
        let _ =
            File::open(self.local.path_of::<Trying>()).and_then(|file| file.set_modified(SystemTime::now()));
    }

    /// The files that have appeared in a lane's worktree while the product ran.
    pub(crate) fn left_by_tryout(&self) -> Result<Vec<String>> {
        let Some(Trying(before)) = self.local.get()?.filter(|_| self.has_worktree()) else {
            return Ok(Vec::new());
        };
        let written = |path: &Path| path.symlink_metadata().and_then(|found| found.modified()).ok();
        let end = written(&self.local.path_of::<Trying>()).map(|time| time + LAST_BREATH);
        let mut paths = self.checkout(self.worktree())?.own_untracked()?;
        paths.retain(|path| !before.contains(path) && written(&self.worktree().join(path)) <= end);
        Ok(paths.iter().map(|path| path.trim_end_matches('/').to_owned()).collect())
    }

    /// Keeps those out of the commits from now on.
    pub(crate) fn settle_tryout(&self) -> Result<()> {
        self.leave_out(&self.left_by_tryout()?, "Try it left these")?;
        files::remove(&self.local.path_of::<Trying>())
    }

    pub(crate) fn tryout(&self) -> Option<Tryout> {
        let store = self.tryout_store();
        let (running, attempt) = (store.is_locked(), store.attempts().pop()?);
        let FirstPort(first) = self.store.get().ok()??;
        // Providers come first, so the last lane is the one that a person opens.
        let name =
            self.lanes().last().and_then(|lane| lane.config.worktree.port_variables().into_iter().next());
        let port = self.variables(first).into_iter().find(|(other, _)| Some(other) == name.as_ref());
        let page = store.transcript(TRYOUT, 1, store.transcript_size(TRYOUT, 1).saturating_sub(TAIL)).ok()?;
        let text = |entry: crate::Entry| {
            if entry.kind == EntryKind::Tool { format!("$ {}\n", entry.text) } else { entry.text }
        };
        Some(Tryout {
            running,
            started_at: attempt.started_at,
            url: format!(
                "http://localhost:{}",
                port.map_or_else(|| first.to_string(), |(_, port)| port.display().to_string())
            ),
            log: page.entries.into_iter().map(text).collect(),
            failure: Some(attempt.feedback.join(" ")).filter(|_| attempt.state == AttemptState::Failed),
        })
    }
}
