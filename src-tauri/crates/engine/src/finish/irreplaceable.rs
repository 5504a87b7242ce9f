//! What in a worktree neither git nor a build would bring back.
//!
//! No name tells. A file can be made again if set-up or a check was seen to make it and nothing has changed it
//! since, if it lies in a cache that says so itself, or if it is a copy of the primary checkout's.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tripdeck_git::Objects;

use crate::run::Run;
use crate::runner::OUTBOX;
use crate::store::Made;
use crate::{Problem, Result, files, junk, platform};

/// Files get their times from a clock that lags by up to this.
const CLOCK_LAG: Duration = Duration::from_millis(12);

/// A folder with more files of others than this is noted as a whole.
const MOST_MET: usize = 200;

/// Set-up or the checks are running in a lane's worktree.
pub(crate) struct Making<'a> {
    lane: &'a Run,
    since: SystemTime,
}

impl<'a> Making<'a> {
    pub fn begin(lane: &'a Run) -> Result<Self> {
        let checkout = lane.checkout(lane.worktree())?;
        let (ignored, mut met) = (checkout.ignored()?, Vec::new());
        if !ignored.is_empty() {
            let tree = checkout.head(&lane.git.objects()?)?.1;
            let search = Search { most_named: MOST_MET, ..Search::new(lane, &tree)? };
            let root = checkout.path.metadata().map_err(Problem::at(&checkout.path))?;
            for path in ignored {
                search.entry(Path::new(&path), &root, &mut met)?;
            }
        }
        lane.local.update(|made: &mut Made| made.met.extend(super::listed(&met)))?;
        Ok(Self { lane, since: SystemTime::now() - CLOCK_LAG })
    }

    pub fn end(self) -> Result<()> {
        self.lane.local.update(|made: &mut Made| made.periods.push((self.since, SystemTime::now())))
    }
}

impl Made {
    fn was_running_at(&self, time: Option<SystemTime>) -> bool {
        time.is_some_and(|time| self.periods.iter().any(|(start, end)| (*start..=*end).contains(&time)))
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
        let last_end = self.periods.last().map(|(_, end)| *end);
        folder.is_some_and(has_written) && file.modified().ok() <= last_end
    }
}

impl Run {
    /// The paths from the worktree's root, each folder as one if all of it counts. `tree` has what git holds.
    pub(super) fn irreplaceable(&self, tree: &str) -> Result<Vec<PathBuf>> {
        let objects = self.git.objects()?;
        let checkout = self.bare_checkout(self.worktree());
        let has_commits = checkout.has_submodule_commits()?;
        let mut plain_submodules = BTreeSet::new();
        for submodule in checkout.submodules()? {
            if has_commits || submodule.has_own_files()? {
                plain_submodules.retain(|above: &PathBuf| !Path::new(&submodule.path).starts_with(above));
            } else {
                plain_submodules.insert(PathBuf::from(submodule.path));
            }
        }
        let tracked = objects.files(tree, |_| true)?.into_iter().map(|(path, _)| path).collect();
        let mut found = Vec::new();
        Search { tracked, plain_submodules, ..Search::new(self, tree)? }.folder(Path::new(""), &mut found)?;
        Ok(found)
    }

    /// The files that appeared while set-up or a check ran, in a folder that those did not make. The user may have
    /// written one at that very time, so they are kept too, though not named.
    pub(super) fn doubtful_files(&self, named: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let checkout = self.checkout(self.worktree())?;
        let made: Made = self.local.get_or_default()?;
        let mut paths: Vec<PathBuf> = checkout.ignored()?.into_iter().map(PathBuf::from).collect();
        let mut doubtful = Vec::new();
        while let Some(path) = paths.pop() {
            let (place, name) = (checkout.path.join(&path), path.to_string_lossy());
            if name == OUTBOX || self.is_document(&name) || named.iter().any(|other| path.starts_with(other))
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
}

struct Search<'a> {
    lane: &'a Run,
    objects: Objects,
    tree: &'a str,
    tracked: BTreeSet<String>,
    made: Made,
    /// Those with nothing that their remotes lack.
    plain_submodules: BTreeSet<PathBuf>,
    /// A folder in which everything counts is one path, if it has more than this.
    most_named: usize,
}

impl<'a> Search<'a> {
    fn new(lane: &'a Run, tree: &'a str) -> Result<Self> {
        Ok(Self {
            lane,
            objects: lane.git.objects()?,
            tree,
            tracked: BTreeSet::new(),
            made: lane.local.get_or_default()?,
            plain_submodules: BTreeSet::new(),
            most_named: 0,
        })
    }

    /// Adds what counts in a folder, and says whether all of it does.
    fn folder(&self, path: &Path, found: &mut Vec<PathBuf>) -> Result<bool> {
        let place = self.lane.worktree().join(path);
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
        let (place, name) = (self.lane.worktree().join(path), path.to_string_lossy());
        let is_ours = name == ".git" || name == OUTBOX;
        if is_ours || self.tracked.contains(&*name) || self.plain_submodules.contains(path) {
            return Ok(false);
        }
        let own = place.symlink_metadata().map_err(Problem::at(&place))?;
        let counts = if self.made.met.contains(&*name) {
            true
        } else if own.is_file() && self.lane.is_document(&name) {
            // A trip's are in the tree, and a mailbox has its copies.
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
        let (place, name) = (self.lane.worktree().join(path), path.to_string_lossy());
        let original = self.lane.git.root.join(path);
        let table = &self.lane.config.worktree;
        let is_in =
            |paths: &[String]| paths.iter().any(|named| path.starts_with(named.trim_start_matches("./")));
        if file.is_symlink() && is_in(&table.link) && place.read_link().is_ok_and(|target| target == original)
        {
            return true;
        }
        let is_copy = || match file.is_symlink() {
            true => place.read_link().ok() == original.read_link().ok(),
            false => std::fs::read(&place)
                .is_ok_and(|bytes| std::fs::read(&original).is_ok_and(|same| same == bytes)),
        };
        // A socket or a pipe holds nothing.
        !(file.is_file() || file.is_symlink())
            || junk::is_cached_bytecode(&name)
            || self.made.has_made(file, Some(folder))
            || (is_in(&table.copy) && is_copy())
    }
}
