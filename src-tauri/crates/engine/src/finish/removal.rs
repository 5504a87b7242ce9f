//! Removes and restores worktrees. A removal loses nothing: the branch, the run's records, uncommitted work and
//! whatever else cannot be made again all stay.

use std::path::{Path, PathBuf};

use tripdeck_git::{Changeset, Checkout, Objects, Use, folders};

use crate::files::{self, Durability};
use crate::run::Run;
use crate::store::{Finish, Lock, Setup};
use crate::{Code, Kind, Problem, Removal, Repository, Result};

impl Repository {
    pub fn remove(&self, name: &str) -> Result<Removal> {
        // The folder that this was started in may be the one that goes.
        let run = self.in_primary().own(name)?;
        if run.record.in_place {
            return Err(Problem::new(
                Code::Refused,
                format!("`{name}` runs in your own checkout, and has no worktree to remove."),
            )
            .hint(format!("`tripdeck discard {name}` forgets it.")));
        }
        let _run = run.hold()?;
        run.remove_worktrees()
    }

    /// Brings back the worktrees and, of a loop or a ticket, whichever documents are missing.
    pub fn restore(&self, name: &str) -> Result<()> {
        let run = self.own(name)?;
        let _run = run.hold()?;
        if run.record.kind == Kind::Trip && run.has_worktree() && run.finish()?.removed.is_none() {
            return Err(Problem::new(
                Code::Refused,
                format!("The worktree of `{name}` is there: {}.", run.worktree().display()),
            ));
        }
        run.restore_worktrees()?;
        run.restore_documents(false)
    }
}

impl Run {
    /// Needs the run's lock.
    pub(crate) fn remove_worktrees(&self) -> Result<Removal> {
        let lanes = self.lanes();
        lanes.iter().try_for_each(Self::check_no_operation)?;
        self.end_tryout()?;
        self.end_takeover()?;
        self.make_state_private()?;
        self.copy_documents()?;
        let mut all = Removal::default();
        for lane in lanes {
            lane.remove_scratch()?;
            let Removal { saved_ref, kept } = lane.remove_worktree()?;
            all.saved_ref = all.saved_ref.or(saved_ref);
            all.kept.extend(kept.iter().map(|path| format!("{}{path}", lane.prefix())));
        }
        Ok(all)
    }

    /// What a rebase has yet to do is in the worktree alone, and it could not end if its branch had moved.
    pub(crate) fn check_no_operation(&self) -> Result<()> {
        if self.bare_checkout(self.worktree()).unfinished_operation().ok().flatten() != Some("rebase") {
            return Ok(());
        }
        let cause = format!("A rebase is unfinished in {}.", self.worktree().display());
        Err(Problem::new(Code::Refused, cause).hint("Finish it, or run `git rebase --abort` there."))
    }

    /// Refuses if a checkout other than the run's own has its branch.
    pub(super) fn check_branch_free(&self) -> Result<()> {
        let Some(branch) = self.branch() else { return Ok(()) };
        let Some((folder, used)) = self.git.user_of(branch)?.filter(|(folder, _)| *folder != self.worktree())
        else {
            return Ok(());
        };
        let (cause, hint) = match used {
            Use::CheckedOut => {
                (format!("The branch {branch} is checked out"), "Switch to another branch there first.")
            }
            Use::Operation(what) => {
                (format!("A {what} of {branch} is unfinished"), "Finish or abort it first.")
            }
        };
        Err(Problem::new(Code::Refused, format!("{cause} in {}.", folder.display())).hint(hint))
    }

    fn remove_worktree(&self) -> Result<Removal> {
        let (finish, worktree) = (self.finish()?, self.worktree());
        let mut removal = finish.removed.clone().unwrap_or_default();
        let mut moves = Vec::new();
        if self.has_worktree() {
            let objects = self.git.objects()?;
            // As in the user's own checkout, a repository that they have made in it stays whole.
            let checkout = Checkout { borrowed: true, ..self.checkout(worktree.clone())? };
            let tree = self.save_uncommitted(&checkout, &objects, &mut removal)?;
            let mut paths = self.irreplaceable(&tree)?;
            let keeps_submodule =
                paths.iter().any(|path| objects.is_submodule(&tree, &path.to_string_lossy()));
            removal.kept.extend(super::listed(&paths));
            paths.extend(self.doubtful_files(&paths)?);
            if let Ok(tip) = self.tip(&objects) {
                self.give_submodule_commits((&self.diff_base(&objects)?, &tip), &self.git.root)?;
            }
            moves.extend(paths.iter().map(|path| (worktree.join(path), self.kept_folder().join(path))));
            let modules = checkout.modules_dir()?;
            if modules.exists() && (keeps_submodule || checkout.has_submodule_commits()?) {
                moves.push((modules, self.kept_modules()));
            }
        } else if !files::entries(&worktree)?.is_empty() {
            return Err(self.not_a_worktree());
        } else if let Some(modules) = self.git.orphaned_modules(&worktree) {
            moves.push((modules, self.kept_modules()));
        }
        self.local.put(&Finish { removed: Some(removal.clone()), ..finish })?;
        for (from, to) in &moves {
            let is_submodule = from.join(".git").is_file();
            folders::relocate(from, to)?;
            // Should this be cut short, a missing folder would read as the submodule's deletion.
            if is_submodule {
                files::make_dir(from)?;
            }
        }
        let _repository = Lock::worktrees(&self.git.common_dir)?;
        self.git.remove_worktree(&worktree)?;
        Ok(removal)
    }

    /// Keeps what no commit has under a ref, and returns the tree of the worktree's files.
    fn save_uncommitted(
        &self,
        checkout: &Checkout,
        objects: &Objects,
        removal: &mut Removal,
    ) -> Result<String> {
        checkout.seed_index()?;
        // It fails in the middle of a conflict, whose sides are commits anyway.
        let staged = checkout.staged_tree().ok();
        checkout.see_all_files()?;
        let files = checkout.snapshot(objects)?;
        let (on, head) = checkout.head(objects)?;
        if self.branch_tip(objects).is_ok() {
            self.catch_up(objects)?;
        }
        let accepted = if self.lane.is_some() { self.tip(objects)? } else { head.clone() };
        let tree = match self.record.documents.as_ref().filter(|_| checkout.forced.is_none()) {
            Some(mailbox) => objects.with_folder_of(&files, mailbox, &accepted)?,
            None => files.clone(),
        };
        let known = [objects.tree_of(&head)?, objects.tree_of(&accepted)?, tree.clone(), files.clone()];
        let staged = staged.filter(|staged| !known.contains(staged));
        if tree == known[1] && on.as_deref() == self.branch() && staged.is_none() {
            return Ok(files);
        }
        let saved = self.own_ref("saved");
        let mut parents = vec![accepted];
        if on.as_deref() != self.branch() {
            parents.push(head.clone());
        }
        parents.extend(staged.map(|tree| objects.commit(&tree, &[&head], "What was staged")).transpose()?);
        // What an earlier removal saved may never have been put back.
        parents.extend(objects.reference(&saved));
        parents.dedup();
        let message = format!("Keep the uncommitted work of {}", self.record.name);
        objects.save(&saved, &tree, &parents.iter().map(String::as_str).collect::<Vec<_>>(), &message)?;
        removal.saved_ref = Some(saved);
        Ok(files)
    }

    /// A commit that the user made in one of the worktree's submodules is nowhere else yet. If the change between
    /// two trees points to one, another checkout's submodule gets it.
    pub(super) fn give_submodule_commits(&self, (from, to): (&str, &str), checkout: &Path) -> Result<()> {
        if !self.has_worktree() {
            return Ok(());
        }
        let objects = self.git.objects()?;
        for submodule in self.bare_checkout(self.worktree()).submodules()? {
            let [before, after] = [from, to].map(|tree| objects.entry(tree, &submodule.path));
            if let Some(commit) = after.filter(|commit| Some(commit) != before.as_ref()) {
                submodule.give_commit(&commit, checkout, &self.landed_ref())?;
            }
        }
        Ok(())
    }

    pub(super) fn kept_folder(&self) -> PathBuf {
        self.local.dir.join("kept")
    }

    /// The history of its submodules.
    pub(super) fn kept_modules(&self) -> PathBuf {
        self.local.dir.join("modules")
    }

    /// Makes removed or deleted worktrees again, with whatever their removal kept. Needs the run's lock.
    pub(crate) fn restore_worktrees(&self) -> Result<()> {
        if self.record.in_place {
            return Ok(());
        }
        let were_there = self.lanes().iter().all(Self::has_worktree);
        self.lanes().iter().try_for_each(Self::restore_worktree)?;
        if were_there { Ok(()) } else { self.restore_documents(false) }
    }

    fn restore_worktree(&self) -> Result<()> {
        if !self.has_worktree() {
            self.add_worktree_again()?;
            // A loop's branch may hold its mailbox as it was when it last shipped.
            if self.record.kind == Kind::Loop {
                self.restore_documents(true)?;
            }
        }
        let (finish, worktree) = (self.finish()?, self.worktree());
        let checkout = self.checkout(worktree.clone())?;
        let saved = finish.removed.as_ref().and_then(|removal| removal.saved_ref.as_ref());
        // First, since its ignore rules may be what keeps the other files out of git.
        let applied = saved.map_or(Ok(()), |saved| self.apply_saved(&checkout, saved));
        if self.kept_folder().exists() {
            folders::relocate(&self.kept_folder(), &worktree)?;
        }
        if self.kept_modules().exists() {
            folders::relocate(&self.kept_modules(), &checkout.modules_dir()?)?;
            tripdeck_git::relink_submodules(&worktree, &checkout.git_dir()?)?;
        }
        if finish.removed.is_some() {
            self.local.put(&Finish { removed: None, ..finish })?;
        }
        applied
    }

    fn add_worktree_again(&self) -> Result<()> {
        let worktree = self.worktree();
        if !files::entries(&worktree)?.is_empty() {
            return Err(self.not_a_worktree());
        }
        self.check_branch_free()?;
        self.make_state_private()?;
        let objects = self.git.objects()?;
        let tip = self.branch_tip(&objects)?;
        let _repository = Lock::worktrees(&self.git.common_dir)?;
        if let Some(modules) = self.git.orphaned_modules(&worktree) {
            folders::relocate(&modules, &self.kept_modules())?;
        }
        match self.branch() {
            Some(branch) => {
                // The user may have deleted it once it was merged.
                if objects.tip(branch).is_none() {
                    self.git.set_ref(&format!("refs/heads/{branch}"), &tip)?;
                }
                self.git.readd_worktree(&worktree, branch)?;
            }
            None => self.git.add_detached_worktree(&worktree, &tip)?,
        }
        let checkout = self.checkout(worktree)?;
        let _ = checkout.backdate();
        checkout.seed_index()?;
        self.catch_up(&objects)?;
        if self.lane.is_some() {
            checkout.restore(&self.tip(&objects)?)?;
        }
        if let Some(setup) = self.local.get::<Setup>()? {
            self.local.put(&Setup { last: None, ..setup })?;
        }
        Ok(())
    }

    fn apply_saved(&self, checkout: &Checkout, saved: &str) -> Result<()> {
        let bytes = self.git.patch(&format!("{saved}^"), saved)?;
        let objects = self.git.objects()?;
        // A removal that was cut short has left the work where it was.
        let is_there = |commit: String| -> Result<bool> {
            let before = objects.read_commit(&commit)?.parent.unwrap_or_default();
            Ok(Changeset::new(&objects, &before, &commit)?.is_whole_in(&self.present_tree()?)?)
        };
        if bytes.is_empty() || objects.reference(saved).map_or(Ok(false), is_there)? {
            return Ok(());
        }
        let patch = self.store.dir.join("restore.patch");
        files::write(&patch, &bytes, Durability::Cached)?;
        let applied = checkout.apply(&patch).and_then(|()| checkout.stage_tree("HEAD"));
        files::remove(&patch)?;
        applied.map_err(|error| {
            Problem::new(
                Code::Refused,
                format!("The worktree is back, but its uncommitted work no longer applies: {error}"),
            )
            .hint(format!("It is safe in {saved}; take it with `git cherry-pick --no-commit -m 1 {saved}`."))
        })
    }
}
