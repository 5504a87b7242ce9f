//! The files that a check writes for plugins to read. They are kept with its pass, for that very tree.
//!
//! Whatever is in their place is removed before the check starts. No tracked file counts, and no link is followed.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use tripdeck_git::{Objects, TreeId};
use tripdeck_plugin_host::digest;

use crate::config::installed::is_dependency;
use crate::config::{CheckTable, patterns};
use crate::run::Lane;
use crate::run::records::ProducedFile;
use crate::sys::files::{self, Durability};
use crate::sys::{Problem, Result, Secrets};

/// Of one check.
const MOST_BYTES: u64 = 64 * 1024 * 1024;
const MOST_FILES: usize = 1000;

const FOLDER: &str = "produced";
/// Written last, so a folder without it has nothing.
const INDEX: &str = "index.json";

/// One check, in a checkout of `tree`.
pub(super) struct Producer<'a> {
    pub name: &'a str,
    pub check: &'a CheckTable,
    pub root: &'a Path,
    pub objects: &'a Objects,
    pub tree: &'a TreeId,
}

/// The files of one pass.
pub(super) struct Kept<'a> {
    lane_folder: &'a Path,
    /// From the lane's folder.
    own: String,
}

impl Producer<'_> {
    /// Call this before the check starts.
    pub fn clear(&self) -> Result<()> {
        let found = self.check.produces.iter().flat_map(|pattern| self.find(pattern));
        found.into_iter().try_for_each(|path| files::remove(&self.root.join(path)))
    }

    /// Call this when it has passed. Returns how it fails after all, if it does.
    pub fn keep(&self, kept: &Kept, secrets: &Secrets) -> Result<Option<String>> {
        let mut paths = Vec::new();
        for pattern in &self.check.produces {
            let found = self.find(pattern);
            if found.is_empty() {
                return Ok(Some(format!(
                    "did not produce {pattern} (a tracked file or a link does not count)"
                )));
            }
            paths.extend(found);
        }
        paths.sort();
        paths.dedup();
        if paths.len() > MOST_FILES {
            return Ok(Some(format!("produced more than {MOST_FILES} files")));
        }

        files::remove(&kept.folder())?;
        let mut room = MOST_BYTES;
        let mut index = Vec::new();
        for path in paths {
            let bytes = read_at_most(&self.root.join(&path), room + 1)?;
            let Some(left) = room.checked_sub(bytes.len() as u64) else {
                files::remove(&kept.folder())?;
                return Ok(Some(format!("produced more than {} MB", MOST_BYTES >> 20)));
            };
            room = left;
            let bytes = String::from_utf8(bytes)
                .map_or_else(|other| other.into_bytes(), |text| secrets.mask(&text).into());
            let copy = format!("{}/{}", kept.own, index.len());
            files::write(&kept.lane_folder.join(&copy), &bytes, Durability::OnDisk)?;
            index.push(ProducedFile {
                check: self.name.to_owned(),
                path,
                folder: parts(self.check.cwd.as_deref().unwrap_or_default()).collect::<Vec<_>>().join("/"),
                root: tripdeck_git::folders::real(self.root).display().to_string(),
                copy,
            });
        }
        files::write_json(&kept.folder().join(INDEX), &index, Durability::OnDisk)?;
        Ok(None)
    }

    /// The untracked, regular files that a pattern names, from the root.
    fn find(&self, pattern: &str) -> Vec<String> {
        let folder = parts(self.check.cwd.as_deref().unwrap_or_default());
        let plain = parts(pattern).take_while(|part| !part.contains(['*', '?', '[', '{']));
        let start: Vec<&str> = folder.clone().chain(plain).collect();
        let whole: Vec<String> =
            folder.map(globset::escape).chain(parts(pattern).map(str::to_owned)).collect();
        let Ok(wanted) = patterns(&[whole.join("/")]) else { return Vec::new() };
        if !(1..start.len()).all(|count| self.may_enter(&start[..count].join("/"))) {
            return Vec::new();
        }

        let mut found = Vec::new();
        let mut pending = vec![start.join("/")];
        while let Some(path) = pending.pop() {
            let on_disk = self.root.join(&path);
            if on_disk.symlink_metadata().is_ok_and(|entry| entry.is_file()) {
                if path != ".git" && wanted.is_match(&path) && self.objects.entry(self.tree, &path).is_none()
                {
                    found.push(path);
                }
            } else if path.is_empty() || self.may_enter(&path) {
                let names = files::readable_entries(&on_disk).into_iter().map(|entry| files::name_of(&entry));
                let above = if path.is_empty() { path } else { format!("{path}/") };
                pending
                    .extend(names.filter(|name| !is_dependency(name)).map(|name| format!("{above}{name}")));
            }
        }
        found
    }

    /// A submodule's files are tracked too.
    fn may_enter(&self, folder: &str) -> bool {
        self.root.join(folder).symlink_metadata().is_ok_and(|entry| entry.is_dir())
            && !self.objects.is_submodule(self.tree, folder)
    }
}

fn parts(path: &str) -> impl Iterator<Item = &str> + Clone {
    path.trim().split('/').filter(|part| !["", "."].contains(part))
}

fn read_at_most(path: &Path, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes)).map_err(Problem::at(path))?;
    Ok(bytes)
}

impl<'a> Kept<'a> {
    /// `key` is that of the pass.
    pub fn of(lane: &'a Lane, key: &str) -> Self {
        Self { lane_folder: &lane.store.dir, own: format!("{FOLDER}/{}", digest(key.as_bytes())) }
    }

    fn folder(&self) -> PathBuf {
        self.lane_folder.join(&self.own)
    }

    /// What cannot be read is as good as none, so the check runs again.
    pub fn files(&self) -> Option<Vec<ProducedFile>> {
        files::read_json(&self.folder().join(INDEX)).ok()?
    }
}

/// Only the files of the code that was checked last are kept.
pub(super) fn remove_others(lane: &Lane, wanted: &[ProducedFile]) -> Result<()> {
    for folder in files::entries(&lane.store.dir.join(FOLDER))? {
        if !wanted.iter().any(|file| lane.store.dir.join(&file.copy).starts_with(&folder)) {
            // Without its index it counts for nothing, however much else of it is left.
            files::remove(&folder.join(INDEX))?;
            files::remove(&folder)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
