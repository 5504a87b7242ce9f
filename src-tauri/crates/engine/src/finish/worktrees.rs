//! Lists, removes and restores worktrees. A removal loses nothing: the branch, the run's records,
//! uncommitted work and ignored files that cannot be rebuilt all stay.

use std::path::{Path, PathBuf};

use tripdeck_git::Repository as Git;

use crate::files::{self, Durability};
use crate::project::{check_environment, is_rebuildable};
use crate::run::Run;
use crate::store::{Finish, Lock, Setup};
use crate::{Code, Kind, Problem, Removal, Repository, Result, RunSummary, WorktreeInfo};

impl Repository {
    /// This walks every worktree to measure it, so it is slow.
    pub fn worktrees(&self) -> Result<Vec<WorktreeInfo>> {
        let mut all = Vec::new();
        for summary in self.runs()?.into_iter().filter(|summary| !summary.in_place) {
            let lanes =
                self.find_own(&summary.name).ok().flatten().map(|run| run.lanes()).unwrap_or_default();
            for lane in &lanes {
                let folder = lane.has_worktree().then(|| lane.worktree());
                let contents = match folder {
                    Some(_) => lane.unsaved().and_then(|unsaved| Ok((unsaved, lane.irreplaceable()?))),
                    None => Ok(Default::default()),
                };
                let branches = (lane.record.branch.clone(), lane.record.base_branch.clone());
                all.push(WorktreeInfo {
                    own: true,
                    ..measure(&lane.git, &summary, folder.as_deref(), branches, contents)?
                });
            }
            if let (true, Some(branch), Some(folder)) =
                (lanes.is_empty(), &summary.branch, summary.worktree.as_deref().map(Path::new))
            {
                let contents = Git::uncommitted(folder, None)
                    .map(|paths| (paths.into_iter().map(|(path, _)| path).collect(), Vec::new()));
                all.push(measure(
                    &self.git,
                    &summary,
                    Some(folder),
                    (branch.clone(), self.git.current_branch()),
                    contents.map_err(Problem::from),
                )?);
            }
        }
        Ok(all)
    }

    pub fn remove(&self, name: &str) -> Result<Removal> {
        let run = self.own(name)?;
        if run.record.in_place {
            return Err(Problem::new(
                Code::Refused,
                format!("`{name}` runs in your own checkout, and has no worktree to remove."),
            )
            .hint("Delete its mailbox, or move it aside with `tripdeck loop init --archive`."));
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

/// `contents` has the unsaved and the irreplaceable paths.
fn measure(
    git: &Git,
    run: &RunSummary,
    folder: Option<&Path>,
    (branch, base): (String, Option<String>),
    contents: Result<(Vec<String>, Vec<String>)>,
) -> Result<WorktreeInfo> {
    let objects = git.objects()?;
    let tips = objects.tip(&branch).zip(base.as_ref().and_then(|base| objects.tip(base)));
    let (ahead, behind) = tips.and_then(|(tip, base)| objects.ahead_behind(&tip, &base)).unzip();
    let problem = contents.as_ref().err().map(Problem::to_string);
    let (unsaved, irreplaceable) = contents.unwrap_or_default();
    Ok(WorktreeInfo {
        size_kb: folder.map_or(0, |folder| u32::try_from(size(folder).div_ceil(1024)).unwrap_or(u32::MAX)),
        environment: folder.map(|folder| check_environment(folder, &git.root, &[])).unwrap_or_default(),
        own: false,
        running: run.status == crate::Status::Running,
        run: run.name.clone(),
        repo: files::name_of(&git.root),
        path: folder.map(|folder| folder.display().to_string()),
        branch,
        base,
        ahead,
        behind,
        unsaved,
        irreplaceable,
        problem,
    })
}

impl Run {
    /// Needs the run's lock.
    pub(crate) fn remove_worktrees(&self) -> Result<Removal> {
        self.end_tryout()?;
        self.end_takeover()?;
        self.copy_documents()?;
        let mut all = Removal::default();
        for lane in self.lanes() {
            lane.remove_scratch()?;
            let Removal { saved_ref, kept } = lane.remove_worktree()?;
            all.saved_ref = all.saved_ref.or(saved_ref);
            all.kept.extend(kept.iter().map(|path| format!("{}{path}", lane.prefix())));
        }
        Ok(all)
    }

    fn remove_worktree(&self) -> Result<Removal> {
        let (finish, worktree) = (self.finish()?, self.worktree());
        let (mut removal, mut moving) = (finish.removed.clone().unwrap_or_default(), Vec::new());
        if self.has_worktree() {
            let (checkout, objects) = (self.checkout(worktree.clone())?, self.git.objects()?);
            checkout.seed_index()?;
            let (mut tree, (on, head)) = (checkout.snapshot(&objects)?, checkout.head(&objects)?);
            self.catch_up(&objects)?;
            let accepted = if self.lane.is_some() { self.tip(&objects)? } else { head };
            if let Some(mailbox) = self.record.documents.as_ref().filter(|_| checkout.forced.is_none()) {
                tree = objects.with_folder_of(&tree, mailbox, &accepted)?;
            }
            if tree != objects.tree_of(&accepted)? || on.as_deref() != self.branch() {
                let saved = format!("refs/tripdeck/saved/{}", self.record.name);
                self.git.keep(
                    &saved,
                    &tree,
                    &accepted,
                    &format!("Keep the uncommitted work of {}", self.record.name),
                )?;
                removal.saved_ref = Some(saved);
            }
            moving = self.irreplaceable()?;
            removal.kept.extend(moving.iter().cloned());
        } else if !files::entries(&worktree).is_empty() {
            return Err(self.not_a_worktree());
        }
        self.local.put(&Finish { removed: Some(removal.clone()), ..finish })?;
        moving.iter().try_for_each(|path| relocate(&worktree.join(path), &self.kept_folder().join(path)))?;
        let _repository = Lock::worktrees(&self.git.common_dir)?;
        self.git.remove_worktree(&worktree)?;
        Ok(removal)
    }

    fn kept_folder(&self) -> PathBuf {
        self.local.dir.join("kept")
    }

    /// What git does not hold, and neither set-up nor a build would bring back.
    fn irreplaceable(&self) -> Result<Vec<String>> {
        let worktree = self.worktree();
        let comes_back = |path: &str| {
            let here = worktree.join(path);
            let is_copy = || {
                here.is_file() && std::fs::read(&here).ok() == std::fs::read(self.git.root.join(path)).ok()
            };
            is_rebuildable(path) || self.is_document(path) || here.is_symlink() || is_copy()
        };
        Ok(self.checkout(worktree.clone())?.ignored()?.into_iter().filter(|path| !comes_back(path)).collect())
    }

    /// Makes removed or deleted worktrees again, with whatever their removal kept. Needs the run's lock.
    pub(crate) fn restore_worktrees(&self) -> Result<()> {
        if self.record.in_place {
            return Ok(());
        }
        let were_there = self.lanes().iter().all(Self::has_worktree);
        self.lanes().iter().try_for_each(Self::restore_worktree)?;
        // A loop's branch may hold its mailbox as it was when it last shipped.
        if were_there { Ok(()) } else { self.restore_documents(self.record.kind == Kind::Loop) }
    }

    fn restore_worktree(&self) -> Result<()> {
        let (finish, worktree) = (self.finish()?, self.worktree());
        if !self.has_worktree() {
            if !files::entries(&worktree).is_empty() {
                return Err(self.not_a_worktree());
            }
            let objects = self.git.objects()?;
            let (tip, _repository) = (self.branch_tip(&objects)?, Lock::worktrees(&self.git.common_dir)?);
            match self.branch() {
                Some(branch) => self.git.readd_worktree(&worktree, branch)?,
                None => self.git.add_detached_worktree(&worktree, &tip)?,
            }
            let checkout = self.checkout(worktree.clone())?;
            let _ = checkout.backdate();
            checkout.seed_index()?;
            self.catch_up(&objects)?;
            self.lane
                .as_ref()
                .map(|_| Ok::<_, Problem>(checkout.restore(&self.tip(&objects)?)?))
                .transpose()?;
            self.local
                .get::<Setup>()?
                .map(|setup| self.local.put(&Setup { last: None, ..setup }))
                .transpose()?;
        }
        let Some(removal) = &finish.removed else { return Ok(()) };
        for path in
            removal.kept.iter().filter(|path| self.kept_folder().join(path).symlink_metadata().is_ok())
        {
            relocate(&self.kept_folder().join(path), &worktree.join(path))?;
        }
        self.local.put(&Finish { removed: None, ..finish.clone() })?;
        let Some(saved) = &removal.saved_ref else { return Ok(()) };
        let (patch, checkout) = (self.store.dir.join("restore.patch"), self.checkout(worktree)?);
        let bytes = self.git.patch(&format!("{saved}^"), saved)?;
        files::write(&patch, &bytes, Durability::Cached)?;
        let applied = if bytes.is_empty() {
            Ok(())
        } else {
            checkout.apply(&patch).and_then(|()| checkout.stage_tree("HEAD"))
        };
        files::remove(&patch)?;
        applied.map_err(|error| {
            Problem::new(
                Code::Refused,
                format!("The worktree is back, but its uncommitted work no longer applies: {error}"),
            )
            .hint(format!("It is safe in {saved}; take it with `git cherry-pick --no-commit {saved}`."))
        })
    }
}

fn relocate(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(files::make_dir).transpose()?;
    std::fs::rename(from, to).map_err(Problem::at(from))
}

fn size(folder: &Path) -> u64 {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| {
            entry.metadata().ok().map(|found| if found.is_dir() { size(&entry.path()) } else { found.len() })
        })
        .sum()
}
