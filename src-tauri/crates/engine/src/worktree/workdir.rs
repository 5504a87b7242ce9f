//! Where a turn or a check works: the run's worktrees, checkouts of its own, or an empty folder.

use std::ffi::OsString;
use std::path::PathBuf;

use tripdeck_agents::Wishes;
use tripdeck_git::{Checkout, CommitId, TreeId};
use tripdeck_protocol::text::listed_briefly;

use super::{Author, Worktree};
use crate::config::Agent;
use crate::exec::sandbox::{Job, Program, Use};
use crate::exec::{AttemptLog, Executor};
use crate::run::Lane;
use crate::sys::Result;

pub struct Workdir<'a> {
    /// The first checkout, if there is any.
    pub folder: PathBuf,
    pub checkouts: Vec<WorkdirCheckout<'a>>,
}

impl<'a> Workdir<'a> {
    pub fn of(checkouts: Vec<WorkdirCheckout<'a>>) -> Self {
        Self { folder: checkouts.first().map(|first| first.git.path.clone()).unwrap_or_default(), checkouts }
    }

    pub fn in_worktrees(worktrees: impl IntoIterator<Item = &'a Worktree>) -> Self {
        Self::of(worktrees.into_iter().map(WorkdirCheckout::of).collect())
    }

    /// The lanes' own worktrees among its checkouts.
    pub fn worktrees(&self) -> impl Iterator<Item = &'a Worktree> {
        self.checkouts.iter().filter(|checkout| checkout.scratch.is_none()).map(|checkout| checkout.worktree)
    }

    pub fn is_worktree(&self) -> bool {
        self.worktrees().next().is_some()
    }

    /// Gives a program these checkouts.
    fn open(&self, executor: &Executor, program: &mut Program, usage: Use) -> Result<()> {
        for WorkdirCheckout { worktree, git, .. } in &self.checkouts {
            worktree.forget_files();
            executor.launcher.checkouts.add(program, &worktree.lane, git, usage)?;
        }
        Ok(())
    }

    /// Lets it read the worktrees of the lanes that have no checkout here.
    pub fn open_other_lanes(&self, executor: &Executor, program: &mut Program) -> Result<()> {
        let is_here =
            |lane: &Lane| self.checkouts.iter().any(|checkout| checkout.worktree.lane.id == lane.id);
        for lane in executor.run.lanes().iter().filter(|lane| !is_here(lane) && lane.has_worktree()) {
            executor.launcher.checkouts.add(
                program,
                lane,
                &lane.bare_checkout(lane.worktree.clone()),
                Use::Read,
            )?;
        }
        Ok(())
    }

    /// A program with an agent's sandbox. One in an empty folder sees nothing of the repository.
    pub fn for_agent(
        &self,
        executor: &Executor,
        command: Vec<OsString>,
        agent: (&Agent, &Wishes),
        usage: Use,
    ) -> Result<Program> {
        let run = &executor.run;
        let mut program =
            executor.launcher.prepare(command, &self.folder, Job { agent: Some(agent), ..Job::default() })?;
        program.sandbox.readable([self.folder.clone(), run.store.saved().folder()]);
        program.sandbox.writable(run.record.workspace.iter().map(|workspace| &workspace.paths.memory));
        if !self.checkouts.is_empty() {
            self.open(executor, &mut program, usage)?;
            self.open_other_lanes(executor, &mut program)?;
        }
        Ok(program)
    }

    /// A shell line of the project's, which may write the code.
    pub fn shell(&self, executor: &Executor, line: &str, job: Job) -> Result<Program> {
        let mut program = executor.launcher.prepare_shell(line, &self.folder, job)?;
        self.open(executor, &mut program, if job.is_set_up { Use::SetUp } else { Use::Write })?;
        for WorkdirCheckout { worktree, git, scratch } in &self.checkouts {
            if scratch.is_some() && worktree.lane.is_in_workspace() {
                program.set(worktree.lane.worktree_variable(), &git.path);
            }
        }
        Ok(program)
    }

    /// Saves and drops whatever of the run's was not accepted, and returns the patches.
    pub fn stash_changes(&self, label: &str, log: Option<&AttemptLog>) -> Result<Vec<PathBuf>> {
        let mut patches = Vec::new();
        for checkout in &self.checkouts {
            if checkout.scratch.is_some() || checkout.worktree.ownership().may_drop_changes() {
                let edit = checkout.snapshot()?;
                patches.extend(checkout.undo(&edit, label, log)?);
            }
        }
        Ok(patches)
    }
}

/// The way from one tree of a checkout to another.
#[derive(Clone)]
pub struct Edit {
    pub from: TreeId,
    pub to: TreeId,
}

/// One repository's checkout in a working folder.
#[derive(Clone)]
pub struct WorkdirCheckout<'a> {
    pub worktree: &'a Worktree,
    pub git: Checkout,
    /// The commit that it is at, if it is a scratch checkout and not the lane's worktree.
    pub scratch: Option<CommitId>,
}

impl<'a> WorkdirCheckout<'a> {
    pub fn of(worktree: &'a Worktree) -> Self {
        Self { worktree, git: worktree.checkout.clone(), scratch: None }
    }

    pub fn alone(&self) -> Workdir<'a> {
        Workdir::of(vec![self.clone()])
    }

    /// From the tree that it started with to its files now, with any commits of an agent's folded back into those.
    pub fn snapshot(&self) -> Result<Edit> {
        let from = match &self.scratch {
            None => {
                self.worktree.settle_head()?;
                self.worktree.start_tree()?
            }
            Some(commit) => {
                self.git.reclaim(None, commit)?;
                self.worktree.objects.tree_of(commit)?
            }
        };
        Ok(Edit { from, to: self.git.snapshot()? })
    }

    pub fn save_patch(&self, edit: &Edit, label: &str, log: Option<&AttemptLog>) -> Result<PathBuf> {
        let lane = &self.worktree.lane;
        let label =
            if lane.prefix().is_empty() { label.to_owned() } else { format!("{label}-in-{}", lane.id) };
        let patch = lane.run.store.saved().patch(&label, &lane.git.diff(&edit.from, &edit.to))?;
        tracing::info!("Saved {}", patch.display());
        if let Some(log) = log {
            log.saved(&patch);
        }
        Ok(patch)
    }

    /// Saves an edit as a patch, and goes back to before it. `edit.to` must be a snapshot that was just taken.
    pub fn undo(&self, edit: &Edit, label: &str, log: Option<&AttemptLog>) -> Result<Option<PathBuf>> {
        if edit.from == edit.to {
            return Ok(None);
        }
        let patch = self.save_patch(edit, label, log)?;
        self.git.restore(&edit.from)?;
        Ok(Some(patch))
    }

    /// Saves and drops the uncommitted changes that were made after an earlier snapshot.
    pub fn undo_since(&self, earlier: &TreeId, label: &str) -> Result<()> {
        let objects = &self.worktree.objects;
        let Edit { from, to } = self.snapshot()?;
        let uncommitted = objects.changed_paths(&from, &to)?;
        let mut paths = objects.changed_paths(earlier, &to)?;
        paths.retain(|path| uncommitted.contains(path));
        self.undo(&Edit { from: objects.with_paths_of(&to, &paths, earlier)?, to }, label, None).map(drop)
    }

    /// Undoes some paths of an edit, and says so as feedback.
    pub fn undo_paths(&self, edit: &Edit, paths: &[String], author: Author) -> Result<String> {
        let rest = self.worktree.objects.with_paths_of(&edit.to, paths, &edit.from)?;
        let Some(patch) = self.undo(&Edit { from: rest, to: edit.to.clone() }, author.id, author.log)? else {
            return Ok(String::new());
        };
        author.log_undoing(&self.worktree.lane.run.store, paths, &patch)?;
        Ok(format!(
            "The change to {} was undone, and is saved in {}.",
            listed_briefly(paths),
            patch.display()
        ))
    }
}

#[cfg(test)]
mod tests {
    use tripdeck_protocol::Access;

    use crate::testing::Shop;
    use crate::worktree::Event;

    #[test]
    fn the_runs_changes_are_saved_and_dropped_and_the_users_stay() {
        let shop = Shop::new("");
        let worktrees = shop.worktrees("demo");
        let file = worktrees.first().checkout.path.join("new.txt");
        std::fs::write(&file, "1\n").unwrap();
        let stash = || worktrees.workdir().stash_changes("unfinished", None).unwrap();

        assert!(stash().is_empty() && file.exists());
        worktrees.begin_work(Access::Read).unwrap();
        assert!(stash().is_empty() && file.exists());
        worktrees.begin_work(Access::Write).unwrap();
        worktrees.tell_all(&Event::WaitBegins).unwrap();
        assert!(stash().is_empty() && file.exists());

        worktrees.tell_all(&Event::WaitEnds).unwrap();
        let patches = stash();
        assert!(!file.exists());
        assert_eq!(shop.sh(&format!("git apply {}; cat new.txt", patches[0].display())), "1");
    }
}
