//! What in a worktree neither git nor a build would bring back.
//!
//! No name tells. A file can be made again if set-up was seen to make it and nothing has changed it
//! since, if it lies in a cache that says so itself, or if it is a copy of the primary checkout's.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tripdeck_git::{ObjectId, Objects, Submodule};

use super::junk;
use crate::run::records::Made;
use crate::run::{Lane, OUTBOX};
use crate::sys::{Problem, Result, files, platform};

/// Where the files of a removed worktree are kept that nothing can make again.
pub fn kept_files(lane: &Lane) -> PathBuf {
    lane.store.dir.join("kept")
}

/// The same for the history of its submodules.
pub fn kept_modules(lane: &Lane) -> PathBuf {
    lane.store.dir.join("modules")
}

/// A folder with more files of others than this is noted as a whole.
const MOST_MET: usize = 200;

/// When set-up has run in a lane's worktree.
pub struct Making(Made);

impl Making {
    fn of(lane: &Lane) -> Result<Self> {
        lane.store.get_or_default().map(Self)
    }

    /// Notes that whatever `work` writes in the worktree can be made again.
    pub fn during<T>(lane: &Lane, work: impl FnOnce() -> T) -> Result<T> {
        let checkout = lane.checkout()?;
        let ignored = checkout.ignored()?;
        let mut met = Vec::new();
        if !ignored.is_empty() {
            let (_, head) = checkout.head()?;
            let search = Search { most_named: MOST_MET, ..Search::new(lane, &head)? };
            let root = checkout.path.metadata().map_err(Problem::at(&checkout.path))?;
            for path in ignored {
                search.entry(Path::new(&path), &root, &mut met)?;
            }
        }
        lane.store.update(|made: &mut Made| made.met.extend(listed(&met)))?;
        let since = files::clock();
        let outcome = work();
        lane.store.update(|made: &mut Made| made.periods.push((since, SystemTime::now())))?;
        Ok(outcome)
    }

    fn was_running_at(&self, time: Option<SystemTime>) -> bool {
        time.is_some_and(|time| self.0.periods.iter().any(|(start, end)| (*start..=*end).contains(&time)))
    }

    fn has_made(&self, file: &Metadata, folder: Option<&Metadata>) -> bool {
        let has_written = |found: &Metadata| {
            let changed = platform::changed_at(found);
            self.was_running_at(found.created().ok().or(changed)) && self.was_running_at(changed)
        };
        if platform::changed_at(file).is_some() {
            return has_written(file);
        }
        // pnpm and uv link files from a store, so those have the store's times, and only their folder tells.
        let last_end = self.0.periods.last().map(|(_, end)| *end);
        folder.is_some_and(has_written) && file.modified().ok() <= last_end
    }
}

pub fn listed(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}

/// The paths from the worktree's root, each folder as one if all of it counts. `tree` has what git holds.
pub fn find(lane: &Lane, tree: &ObjectId) -> Result<Vec<PathBuf>> {
    let objects = &lane.git.objects;
    let checkout = lane.checkout()?;
    let has_commits = tripdeck_git::has_submodule_commits(&checkout)?;
    let mut plain_submodules = BTreeSet::new();
    for submodule in Submodule::all_in(&checkout)? {
        if has_commits || submodule.has_own_files()? {
            plain_submodules.retain(|above: &PathBuf| !Path::new(&submodule.path).starts_with(above));
        } else {
            plain_submodules.insert(PathBuf::from(submodule.path));
        }
    }
    let tracked = objects.files(tree, |_| true)?.into_iter().map(|(path, _)| path).collect();
    let mut found = Vec::new();
    Search { tracked, plain_submodules, ..Search::new(lane, tree)? }.folder(Path::new(""), &mut found)?;
    Ok(found)
}

/// The files that appeared while set-up ran, in a folder that it did not make. The user may have
/// written one at that very time, so they are kept too, though not named.
pub(super) fn doubtful(lane: &Lane, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let checkout = lane.checkout()?;
    let made = Making::of(lane)?;
    let mut paths: Vec<PathBuf> = checkout.ignored()?.into_iter().map(PathBuf::from).collect();
    let mut doubtful = Vec::new();
    while let Some(path) = paths.pop() {
        let place = checkout.path.join(&path);
        let name = path.to_string_lossy();
        if name == OUTBOX || lane.run.is_document(&name) || named.iter().any(|other| path.starts_with(other))
        {
            continue;
        }
        let found = place.symlink_metadata().map_err(Problem::at(&place))?;
        if found.is_file() && made.has_made(&found, None) && !junk::is_cached_bytecode(&name) {
            doubtful.push(path);
        } else if found.is_dir()
            && !made.was_running_at(found.created().ok())
            && !junk::is_tagged_cache(&place)
        {
            let entries = files::entries(&place)?;
            paths.extend(entries.iter().filter_map(|entry| Some(path.join(entry.file_name()?))));
        }
    }
    Ok(doubtful)
}

struct Search<'a> {
    lane: &'a Lane,
    objects: &'a Objects,
    tree: &'a ObjectId,
    tracked: BTreeSet<String>,
    made: Making,
    /// Those with nothing that their remotes lack.
    plain_submodules: BTreeSet<PathBuf>,
    /// A folder in which everything counts is one path, if it has more than this.
    most_named: usize,
}

impl<'a> Search<'a> {
    fn new(lane: &'a Lane, tree: &'a ObjectId) -> Result<Self> {
        Ok(Self {
            lane,
            objects: &lane.git.objects,
            tree,
            tracked: BTreeSet::new(),
            made: Making::of(lane)?,
            plain_submodules: BTreeSet::new(),
            most_named: 0,
        })
    }

    /// Adds what counts in a folder, and says whether all of it does.
    fn folder(&self, path: &Path, found: &mut Vec<PathBuf>) -> Result<bool> {
        let place = self.lane.worktree.join(path);
        let own = place.symlink_metadata().map_err(Problem::at(&place))?;
        let Ok(entries) = files::entries(&place) else {
            found.push(path.to_owned());
            return Ok(true);
        };
        let before = found.len();
        let mut all_count = true;
        for entry in entries {
            let below = path.join(entry.file_name().unwrap_or_default());
            all_count &= self.entry(&below, &own, found)?;
        }
        let is_tracked =
            path == Path::new("") || self.objects.entry(self.tree, &path.to_string_lossy()).is_some();
        if all_count && found.len() > before + self.most_named && !is_tracked {
            found.truncate(before);
            found.push(path.to_owned());
        }
        Ok(all_count)
    }

    fn entry(&self, path: &Path, folder: &Metadata, found: &mut Vec<PathBuf>) -> Result<bool> {
        let place = self.lane.worktree.join(path);
        let name = path.to_string_lossy();
        let is_ours = name == ".git" || name == OUTBOX;
        if is_ours || self.tracked.contains(&*name) || self.plain_submodules.contains(path) {
            return Ok(false);
        }
        let own = place.symlink_metadata().map_err(Problem::at(&place))?;
        let counts = if self.made.0.met.contains(&*name) {
            true
        } else if own.is_file() && self.lane.run.is_document(&name) {
            // Those are in the tree, or have their copies.
            false
        } else if name.ends_with("/.git") {
            true
        } else if !own.is_dir() {
            !self.comes_back(path, &own, folder)
        } else if self.objects.is_submodule(self.tree, &name) {
            files::entries(&place).map_or(true, |entries| !entries.is_empty())
        } else if junk::is_tagged_cache(&place) && self.objects.entry(self.tree, &name).is_none() {
            false
        } else {
            return self.folder(path, found);
        };
        if counts {
            found.push(path.to_owned());
        }
        Ok(counts)
    }

    fn comes_back(&self, path: &Path, file: &Metadata, folder: &Metadata) -> bool {
        let place = self.lane.worktree.join(path);
        let name = path.to_string_lossy();
        let original = self.lane.git.root.join(path);
        let table = &self.lane.config.worktree;
        let is_in =
            |paths: &[String]| paths.iter().any(|named| path.starts_with(named.trim_start_matches("./")));
        if file.is_symlink() && is_in(&table.link) && place.read_link().is_ok_and(|target| target == original)
        {
            return true;
        }
        let is_copy = || {
            if file.is_symlink() {
                return place.read_link().ok() == original.read_link().ok();
            }
            std::fs::read(&place).is_ok_and(|bytes| std::fs::read(&original).is_ok_and(|same| same == bytes))
        };
        // A socket or a pipe holds nothing.
        !(file.is_file() || file.is_symlink())
            || junk::is_cached_bytecode(&name)
            || self.made.has_made(file, Some(folder))
            || (is_in(&table.copy) && is_copy())
    }
}
