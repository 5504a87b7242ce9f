//! A run belongs to the repository that it is found in.
//!
//! Its record names folders. If the repository has moved, those follow it. If it is a copy, they are its own, and
//! nothing leads back to the original.

use std::path::{Path, PathBuf};

use tripdeck_git::{Link, Repository as Git, folders};

use super::{Descriptor, Lane, Record, Run, Store, place};
use crate::sys::{Action, Code, Host, Problem, Result, Suggestion, files, platform};

/// Opens a stored run, and repairs it first if anything has moved.
pub fn open(host: &Host, git: &Git, kind: &'static Descriptor, mut record: Record) -> Result<Run> {
    let mut is_changed = false;
    if let Some(moved) = Move::of(git, &record) {
        moved.apply(host, &mut record)?;
        is_changed = true;
    }
    let mut run = Run::new(host, git, kind, record);
    for (index, lane) in run.lanes().iter().enumerate().filter(|(_, lane)| !lane.is_in_place()) {
        if let Some(worktree) = true_place(lane)? {
            run = run.with_record(|record| set_worktree(record, index, &lane.git, &worktree));
            is_changed = true;
        }
    }
    if is_changed {
        run.store.put_record(&run.record)?;
    }
    Ok(run)
}

/// Where a lane's worktree is, or is to be made again, if that is not where its record says.
fn true_place(lane: &Lane) -> Result<Option<PathBuf>> {
    if !lane.git.common_dir.is_dir() {
        let name = lane.run.name();
        let cause =
            format!("`{name}` also works in {}, which has moved or is gone.", lane.git.root.display());
        return Err(Problem::new(Code::NotFound, cause)
            .hint("Move it back, or discard the run.")
            .suggest(Suggestion::act(Action::Discard, name)));
    }
    let worktrees = lane.git.worktrees();
    Ok(match worktrees.relink(&lane.worktree)? {
        Link::Ours => None,
        Link::Foreign => Some(new_place(&lane.run.host, &lane.git, &lane.worktree)),
        Link::None if lane.worktree.exists() => None,
        Link::None => worktrees.moved_from(&lane.worktree, &lane.branch),
    })
}

fn new_place(host: &Host, git: &Git, worktree: &Path) -> PathBuf {
    folders::free_path(&place::default_dir(host, git).join(files::name_of(worktree)))
}

fn set_worktree(record: &mut Record, lane: usize, git: &Git, worktree: &Path) {
    if lane == 0 {
        record.worktree = place::recorded(git, worktree);
    }
    if let Some(shared) = &mut record.workspace {
        shared.lanes[lane].worktree = worktree.display().to_string();
    }
}

/// The way from where a repository was to where it is.
struct Move<'a> {
    git: &'a Git,
    old_root: PathBuf,
    is_copy: bool,
}

impl<'a> Move<'a> {
    fn of(git: &'a Git, record: &Record) -> Option<Self> {
        let first = record.workspace.as_ref().and_then(|shared| shared.lanes.first());
        let Some(was) = record.git_dir.as_ref().or(first.map(|lane| &lane.common_dir)) else {
            let old_root = record.root.clone().filter(|root| *root != git.root)?;
            let found = Git::discover(&old_root).ok();
            let is_ours = found.as_ref().is_some_and(|other| other.common_dir == git.common_dir);
            return (!is_ours).then_some(Self { git, old_root, is_copy: found.is_some() });
        };
        if *was == git.common_dir {
            return None;
        }
        let old_root = first.map(|lane| lane.root.clone()).or(record.root.clone());
        // The old path may be a link to the new one, or a second mount of it.
        let is_copy =
            Store::of(was, &record.name).has::<Record>() && !platform::is_same_folder(was, &git.common_dir);
        Some(Self { git, old_root: old_root.or_else(|| Some(was.parent()?.to_owned()))?, is_copy })
    }

    /// Where a path is now, if it has come along: inside the repository, or inside a folder above that.
    fn follow(&self, path: &Path) -> Option<PathBuf> {
        for (level, (old, new)) in self.old_root.ancestors().zip(self.git.root.ancestors()).enumerate() {
            if let Ok(below) = path.strip_prefix(old) {
                let now: PathBuf = new.join(below).components().collect();
                return (level == 0 || (now != path && now.exists())).then_some(now);
            }
            if old.file_name() != new.file_name() {
                break;
            }
        }
        None
    }

    fn apply(&self, host: &Host, record: &mut Record) -> Result<()> {
        let name = record.name.clone();
        // What a copy has not brought along is the original's.
        let follow = |path: &Path| match self.follow(path) {
            Some(now) => Ok(now),
            None if self.is_copy => Err(self.shared(&name, path)),
            None => Ok(path.to_owned()),
        };
        // A repository that has come from another disk looks like a copy whose original has moved on.
        let may_be_copy = record.git_dir_made.is_some() && record.git_dir_made != place::made_at(self.git);
        let worktree_now = |git: &Git, old: &Path| -> Result<PathBuf> {
            if let Some(now) = self.follow(old) {
                return Ok(now);
            }
            let is_ours = old.exists() && !self.is_copy;
            if is_ours && !may_be_copy {
                return Ok(old.to_owned());
            }
            let now = new_place(host, git, old);
            if is_ours {
                files::make_dir(&place::default_dir(host, git))?;
                folders::copy(old, &now).map_err(Problem::at(&now))?;
            }
            Ok(now)
        };
        record.git_dir = Some(self.git.common_dir.clone());
        record.git_dir_made = place::made_at(self.git);
        record.root = record.root.as_ref().map(|_| self.git.root.clone());
        let old = self.old_root.join(&record.worktree);
        let Some(shared) = &mut record.workspace else {
            let worktree = if record.in_place { follow(&old)? } else { worktree_now(self.git, &old)? };
            set_worktree(record, 0, self.git, &worktree);
            return Ok(());
        };

        let paths = &mut shared.paths;
        let old_workspace = paths.workspace.clone();
        let workspace = follow(&old_workspace)?;
        let inside = |path: &Path| path.strip_prefix(&old_workspace).ok().map(|below| workspace.join(below));
        let in_workspace = |path: &Path| match self.follow(path) {
            None if workspace != old_workspace => inside(path),
            followed => followed,
        };
        paths.scratchpad = in_workspace(&paths.scratchpad).map_or_else(|| follow(&paths.scratchpad), Ok)?;
        for path in [&mut paths.profile, &mut paths.memory] {
            *path = in_workspace(path).unwrap_or(path.clone());
        }
        paths.worktrees = match in_workspace(&paths.worktrees) {
            Some(now) => now,
            None if self.is_copy => place::default_dir(host, self.git),
            None => paths.worktrees.clone(),
        };
        paths.workspace.clone_from(&workspace);
        for (index, lane) in shared.lanes.iter_mut().enumerate() {
            lane.common_dir =
                if index == 0 { self.git.common_dir.clone() } else { follow(&lane.common_dir)? };
            lane.root = follow(&lane.root)?;
            let git = Git::at(&lane.root, &lane.common_dir);
            let old = Path::new(&lane.worktree);
            lane.worktree =
                in_workspace(old).map_or_else(|| worktree_now(&git, old), Ok)?.display().to_string();
        }
        record.worktree = shared.lanes[0].worktree.clone();
        Ok(())
    }

    fn shared(&self, name: &str, path: &Path) -> Problem {
        let original = self.old_root.display();
        let cause = format!(
            "This repository is a copy of {original}, and `{name}` also works in {}, which was not copied with it.",
            path.display()
        );
        Problem::new(Code::NotFound, cause)
            .hint(format!("Continue it in {original}, or discard it here."))
            .suggest(Suggestion::act(Action::Discard, name))
    }
}
