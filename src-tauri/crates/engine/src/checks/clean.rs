//! A lane's clean checkout: the files of one commit, with a set-up and build output of its own.
//!
//! No agent can write it. It moves from commit to commit for as long as the runner lives, so builds stay warm.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use tripdeck_evidence::{Outcome, Reach, is_manifest, steers_build};
use tripdeck_git::{Checkout, CommitId, TreeId};
use tripdeck_sandbox::Traffic;

use super::command::PUBLISHED_LINES;
use super::home::ChecksHome;
use super::isolation::{self, Replaced};
use crate::config::detect::suggested_setup;
use crate::config::installed::{DEPENDENCIES, is_dependency, leads_back};
use crate::exec::sandbox::{Job, Program};
use crate::exec::{AttemptLog, Flow};
use crate::run::records::Manifests;
use crate::run::{Store, Survey};
use crate::sys::threads::lock;
use crate::sys::{Problem, Result, files};
use crate::worktree::{Hooks, WorkdirCheckout, Worktree, junk, scratch, setup, submodules};

/// The name of the outcome of a set-up that fails.
pub(super) const SET_UP: &str = "set-up";

pub(super) struct CleanCheckout<'a> {
    worktree: &'a Worktree,
    git: Checkout,
    home: &'a ChecksHome,
    pub state: &'a mut State,
    /// Whether a program that fails after a refusal halts the run. On a variation, a failure may be what is wanted.
    pub asks: bool,
    /// Where the hosts go that its programs reach, if it is the untouched base.
    pub learned: Option<&'a Learned>,
}

pub(super) type Learned = Arc<Mutex<BTreeSet<String>>>;

/// What is in a clean checkout.
#[derive(Default)]
pub(super) struct State {
    at: Option<CommitId>,
    installed: Option<Installed>,
    /// The tree whose build output it has.
    pub built: Option<TreeId>,
    /// When its last checks began, until what they wrote to the home is undone.
    checked_since: Option<SystemTime>,
}

/// Undoes what checks have written to the home, but for those of the providers of the lane at `index`.
pub(super) fn undo_checks(home: &ChecksHome, states: &mut [State], index: usize) -> Result<()> {
    let marks = states[index..].iter_mut().filter_map(|state| state.checked_since.take());
    let Some(mut since) = marks.min() else { return Ok(()) };
    if !home.undo(since)? {
        since = SystemTime::UNIX_EPOCH;
        home.undo(since)?;
    }
    for state in states {
        if state.installed.take_if(|installed| installed.began >= since).is_some() {
            state.built = None;
        }
    }
    Ok(())
}

struct Installed {
    /// The files that say what is installed.
    inputs: Manifests,
    command: Option<String>,
    began: SystemTime,
    /// The tree that the set-up last ran on, and what it has made.
    tree: TreeId,
    paths: Vec<String>,
}

pub(super) struct Destination<'a> {
    pub commit: &'a CommitId,
    /// The tree whose manifests count.
    pub dependencies: &'a TreeId,
    /// Whether it is a real commit, and not one of the judge's variations.
    pub is_real: bool,
}

impl<'a> CleanCheckout<'a> {
    pub fn new(worktree: &'a Worktree, home: &'a ChecksHome, state: &'a mut State) -> Self {
        let git = worktree.lane.side_checkout(scratch::clean_path(&worktree.lane));
        Self { worktree, git, home, state, asks: false, learned: None }
    }

    /// Call this between the set-up and the checks.
    pub fn begin_checks(&mut self) {
        self.state.checked_since = Some(self.home.mark());
    }

    fn as_workdir(&self) -> WorkdirCheckout<'a> {
        let scratch = Some(self.state.at.clone().unwrap_or_default());
        WorkdirCheckout { worktree: self.worktree, git: self.git.clone(), scratch }
    }

    /// Starts a shell line here. `all` are the checkouts of the run's lanes.
    pub fn shell(&self, line: &str, all: &[Replaced]) -> Result<Program> {
        self.program(line, all, false)
    }

    fn program(&self, line: &str, all: &[Replaced], is_set_up: bool) -> Result<Program> {
        let executor = &self.worktree.executor;
        let home = self.home.path()?;
        let mut program =
            self.as_workdir().alone().shell(executor, line, Job { is_set_up, ..self.job(&home) })?;
        isolation::apply(executor, &mut program, all)?;
        Ok(self.learning(program))
    }

    /// The pre-commit hook, if there is one.
    pub fn hook(&self) -> Result<Option<Program>> {
        let hooks = Hooks { checkout: &self.git, ..self.worktree.hooks() };
        Ok(hooks.program("pre-commit", self.job(&self.home.path()?))?.map(|program| self.learning(program)))
    }

    fn job<'home>(&self, home: &'home Path) -> Job<'home> {
        Job { checks_home: Some(home), is_learning: self.learned.is_some(), ..Job::default() }
    }

    fn learning(&self, mut program: Program) -> Program {
        if let Some(learned) = self.learned.cloned() {
            program.watch(move |traffic| {
                if let Traffic::Reached(host) = traffic {
                    lock(&learned).insert(host);
                }
            });
        }
        program
    }

    /// Returns the set-up's outcome if that fails.
    pub fn move_to(&mut self, to: &Destination, all: &[Replaced], log: &AttemptLog) -> Flow<Option<Outcome>> {
        let objects = &self.worktree.objects;
        let tree = objects.tree_of(to.commit)?;
        let changed = match self.state.at.take() {
            Some(from) if self.git.move_to(to.commit).is_ok() => objects.changed_paths(&from, &tree)?,
            _ => {
                self.make(to.commit)?;
                Vec::new()
            }
        };
        self.state.at = Some(to.commit.clone());

        let inputs = self.inputs(to.dependencies)?;
        let outdated = self.state.installed.take_if(|installed| installed.inputs != inputs);
        // Other lanes have used the home since, and need what they have left there.
        if let Some(outdated) = outdated.filter(|_| all.len() == 1) {
            self.home.undo(outdated.began)?;
        }
        // What was built from a file that is gone, or with other flags, would pass for up to date.
        let outdates_build =
            |path: &String| steers_build(path) || (to.is_real && objects.entry(&tree, path).is_none());
        self.remove_extras(self.state.installed.is_none() || changed.iter().any(outdates_build), None)?;
        self.remove_bytecode(&changed)?;

        match &self.state.installed {
            None => {
                let command = self.link_or_choose_install(to.dependencies)?;
                let paths = self.git.extras(true)?;
                self.state.installed =
                    Some(Installed { inputs, command, began: self.home.mark(), tree, paths });
            }
            Some(installed) => {
                submodules::update(&self.as_workdir())?;
                let builds = |line: &String| Reach::of(objects, &tree, line).builds_code();
                if installed.tree == tree || !installed.command.as_ref().is_some_and(builds) {
                    return Ok(None);
                }
            }
        }
        self.install(to.commit, all, log)
    }

    fn make(&mut self, commit: &CommitId) -> Result<()> {
        let git = &self.worktree.lane.git;
        self.state.installed = None;
        let lock = Store::lock_worktrees(&git.common_dir)?;
        git.worktrees().remove(&self.git.path)?;
        git.worktrees().add_empty(&self.git.path, commit)?;
        drop(lock);
        Ok(self.git.move_to(commit)?)
    }

    fn inputs(&self, tree: &TreeId) -> Result<Manifests> {
        let objects = &self.worktree.objects;
        let mut found = objects.files(tree, |name| is_manifest(name) || name.ends_with(".txt"))?;
        found.retain(|(path, _)| is_manifest(path));
        let line = self.worktree.lane.config.worktree.setup.as_deref().unwrap_or_default();
        let named = line.split_whitespace().map(|word| word.trim_start_matches("./"));
        let named = named.filter_map(|path| Some((path.to_owned(), objects.entry(tree, path)?)));
        found.extend(named.filter(|(_, id)| objects.size(id).is_some()));
        Ok(found)
    }

    /// Brings in what `[worktree]` copies and links, and returns the command that installs the rest.
    fn link_or_choose_install(&self, dependencies: &TreeId) -> Flow<Option<String>> {
        let lane = &self.worktree.lane;
        let table = &lane.config.worktree;
        let can_run = |line: &String| line.split(' ').next().is_some_and(|word| which::which(word).is_ok());
        let suggested = suggested_setup(&self.git.path).filter(can_run);
        if lane.is_in_workspace() && table.link.iter().any(|path| is_dependency(path)) {
            let install = table.setup.clone().or(suggested);
            let is_as_linked =
                Survey::of(&self.worktree.objects, dependencies)?.manifests == lane.setup()?.first;
            let leads_back = table.link.iter().any(|name| leads_back(&lane.git.root, name));
            let keeps_links = is_as_linked && !(leads_back && install.is_some());
            setup::copy_and_link(&self.as_workdir(), keeps_links)?;
            return Ok(install.filter(|_| !keeps_links));
        }

        setup::copy_and_link(&self.as_workdir(), true)?;
        let is_by_hand =
            |name: &&str| lane.worktree.join(name).is_dir() && !self.git.path.join(name).exists();
        let by_hand: Vec<&str> = DEPENDENCIES.into_iter().filter(is_by_hand).collect();
        let command = table.setup.clone().or(suggested.filter(|_| !by_hand.is_empty()));
        // Nothing says how to install the user's own packages again.
        for name in by_hand.iter().filter(|_| command.is_none() && lane.is_in_place()) {
            let link = self.git.path.join(name);
            tripdeck_git::folders::link(&lane.worktree.join(name), &link).map_err(Problem::at(&link))?;
        }
        Ok(command)
    }

    fn install(&mut self, commit: &CommitId, all: &[Replaced], log: &AttemptLog) -> Flow<Option<Outcome>> {
        let Some(mut installed) = self.state.installed.take() else { return Ok(None) };
        if let Some(line) = &installed.command {
            let launcher = &self.worktree.executor.launcher;
            let before = self.git.extras(true)?;
            let ran = launcher.run_logged(&self.program(line, all, true)?, line, log)?;
            if self.asks {
                let what = format!("the set-up command `{line}` failed");
                launcher.refusals.ask(&ran.lacks, &what, &log.last_words(PUBLISHED_LINES), None)?;
            }
            let failure = launcher.failure(ran.ending)?;
            if failure.is_some() {
                let log = format!("$ {line}\n{}", log.last_words(PUBLISHED_LINES));
                return Ok(Some(Outcome { check: SET_UP.to_owned(), failure, log, ..Outcome::default() }));
            }
            installed.paths.extend(self.git.extras(true)?.into_iter().filter(|path| !before.contains(path)));
            // It may have rewritten a lock file.
            self.git.move_to(commit)?;
        }
        self.state.installed = Some(Installed { tree: self.worktree.objects.tree_of(commit)?, ..installed });
        Ok(None)
    }

    /// Removes what checks have left, if it is younger than `since`. Caches that say so themselves stay.
    pub fn remove_extras(&self, ignored_too: bool, since: Option<SystemTime>) -> Result<()> {
        let installed = self.state.installed.iter().flat_map(|installed| &installed.paths).map(Path::new);
        for name in self.git.extras(ignored_too)? {
            let path = self.git.path.join(&name);
            let is_installed =
                installed.clone().any(|own| own.starts_with(&name) || Path::new(&name).starts_with(own));
            if !is_installed
                && !junk::is_tagged_cache(&path)
                && (since.is_none() || files::modified(&path) >= since)
            {
                files::remove(&path)?;
            }
        }
        Ok(())
    }

    /// Python takes a file for unchanged if it has the same size, and was written in the same second.
    fn remove_bytecode(&self, changed: &[String]) -> Result<()> {
        let root = tripdeck_git::folders::real(&self.git.path);
        for path in changed.iter().filter(|path| path.ends_with(".py")) {
            let cache = root.join(path).with_file_name("__pycache__");
            let is_plain = dunce::canonicalize(&cache).is_ok_and(|real| real == cache);
            if is_plain {
                files::remove(&cache)?;
            }
        }
        Ok(())
    }

    /// Undoes the edits to tracked files, and says which there were.
    pub fn undo_edits(&self, commit: &CommitId) -> Result<Vec<String>> {
        let edited = self.edited()?;
        if !edited.is_empty() {
            self.git.move_to(commit)?;
        }
        Ok(edited)
    }

    /// The tracked files that differ from the commit.
    pub fn edited(&self) -> Result<Vec<String>> {
        Ok(self.git.edited()?)
    }
}
