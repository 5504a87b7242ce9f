//! Reading and writing files so that a crash leaves either the old content or the new.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tripdeck_protocol::{Documents, text};

use super::{Code, Problem, Result, fail_points, platform};

/// The most that one document may hold. Real ones are a few hundred times smaller.
pub const LARGEST_DOCUMENT: u64 = 4 * 1024 * 1024;

/// How far a write must have come before it returns.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    OnDisk,
    /// For what is only shown, or is in git a moment later.
    Cached,
}

pub fn make_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(Problem::writing(path))
}

pub fn make_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), make_dir)
}

/// Makes a folder, new or not, one that only the user can enter.
pub fn make_private_dir(path: &Path) -> Result<()> {
    make_dir(path)?;
    platform::make_private(path).map_err(Problem::writing(path))
}

pub fn write(path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
    write_with(path, durability, |mut file| file.write_all(bytes).map_err(Problem::writing(path)))
}

/// Has `fill` write the content, which need never be in memory. A file that is there keeps its mode.
pub fn write_with(path: &Path, durability: Durability, fill: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    make_parent(path)?;
    let create = |path: &Path| File::create_new(path);
    let temporary =
        tempfile::Builder::new().make_in(path.with_file_name(""), create).map_err(Problem::writing(path))?;
    if let Some(before) = path.symlink_metadata().ok().filter(fs::Metadata::is_file) {
        temporary.as_file().set_permissions(before.permissions()).map_err(Problem::writing(path))?;
    }
    fill(temporary.as_file())?;
    if durability == Durability::OnDisk {
        temporary.as_file().sync_data().map_err(Problem::writing(path))?;
    }
    temporary.persist(path).map_err(|failure| Problem::writing(path)(failure.error))?;
    fail_points::reach("wrote", path);
    Ok(())
}

pub fn copy(from: &Path, to: &Path, durability: Durability) -> Result<()> {
    let mut source = File::open(from).map_err(Problem::at(from))?;
    write_with(to, durability, |mut file| {
        std::io::copy(&mut source, &mut file).map(drop).map_err(Problem::writing(to))
    })
}

pub fn write_json(path: &Path, value: &impl Serialize, durability: Durability) -> Result<()> {
    write(path, &serde_json::to_vec_pretty(value).map_err(Problem::at(path))?, durability)
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some).map_err(Problem::at(path)),
    }
}

pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read(path)?.map(|bytes| serde_json::from_slice(&bytes).map_err(Problem::at(path))).transpose()
}

pub fn read_text(path: &Path) -> Result<Option<String>> {
    let unreadable =
        || Problem::new(Code::Refused, format!("{} is not text.", path.display())).hint("Save it as UTF-8.");
    read(path)?.map(|bytes| text::decode(&bytes).ok_or_else(unreadable)).transpose()
}

/// Removes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        tripdeck_git::folders::remove(path)?;
        fail_points::reach("removed", path);
    }
    Ok(())
}

/// A folder's entries in order of name; none if there is no such folder.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = read_dir(folder)?.iter().map(fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

/// The same where nothing is decided by an entry's absence, so that a folder which cannot be read is passed over.
pub fn readable_entries(folder: &Path) -> Vec<PathBuf> {
    entries(folder).unwrap_or_default()
}

fn read_dir(folder: &Path) -> Result<Vec<fs::DirEntry>> {
    match fs::read_dir(folder).and_then(Iterator::collect) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(Vec::new())
        }
        other => other.map_err(Problem::at(folder)),
    }
}

/// The JSON files in a folder, in order of name.
pub fn json_files(folder: &Path) -> Vec<PathBuf> {
    let mut paths = readable_entries(folder);
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "json"));
    paths
}

/// Files get their times from a clock that lags by up to this.
pub const CLOCK_LAG: std::time::Duration = std::time::Duration::from_millis(12);

/// No file that is written from now on gets an earlier time.
pub fn clock() -> SystemTime {
    SystemTime::now() - CLOCK_LAG
}

/// A link has its own time.
pub fn modified(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().and_then(|found| found.modified()).ok()
}

/// When a file was last written, in the form of [`super::clock::instant`].
pub fn written_at(path: &Path) -> Option<String> {
    let time = jiff::Timestamp::try_from(modified(path)?).ok()?;
    Some(super::clock::stored(time))
}

/// What the files below a folder take, rounded up.
pub fn size_kb(folder: &Path) -> u32 {
    fn size(folder: &Path) -> u64 {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let size_of = |entry: fs::DirEntry| {
            entry.metadata().map_or(0, |found| if found.is_dir() { size(&entry.path()) } else { found.len() })
        };
        entries.map(size_of).sum()
    }
    size(folder).div_ceil(1024).try_into().unwrap_or(u32::MAX)
}

/// Removes a folder only if nothing is in it.
pub fn remove_if_empty(folder: &Path) {
    let _ = fs::remove_dir(folder);
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The Markdown files below a folder, links aside. Those that `wanted` turns down are listed as empty.
pub fn read_documents(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Documents> {
    read_documents_in(folder, |_| true, wanted)
}

/// The same, in those of the folders below that `enters` allows.
pub fn read_documents_in(
    folder: &Path,
    enters: impl Fn(&str) -> bool,
    wanted: impl Fn(&str) -> bool,
) -> Result<Documents> {
    let mut documents = Documents::new();
    let mut folders = vec![(folder.to_owned(), String::new())];
    while let Some((folder, prefix)) = folders.pop() {
        for entry in read_dir(&folder)? {
            let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
            match entry.file_type() {
                Ok(kind) if kind.is_dir() && enters(&name) => folders.push((entry.path(), name + "/")),
                Ok(kind) if kind.is_file() && name.ends_with(".md") => {
                    let bytes = if wanted(&name) { read(&entry.path())? } else { None };
                    documents.insert(name, text::decode_lossy(&bytes.unwrap_or_default()));
                }
                _ => {}
            }
        }
    }
    Ok(documents)
}

/// Adds the file `name` below `root`, if it is there.
pub fn add_document(documents: &mut Documents, root: &Path, name: &str) -> Result<()> {
    documents.extend(read(&root.join(name))?.map(|bytes| (name.to_owned(), text::decode_lossy(&bytes))));
    Ok(())
}

/// Adds the Markdown files in the folder `name` below `root`.
pub fn add_documents_below(documents: &mut Documents, root: &Path, name: &str) -> Result<()> {
    let found = read_documents(&root.join(name), |_| true)?;
    documents.extend(found.into_iter().map(|(path, text)| (format!("{name}/{path}"), text)));
    Ok(())
}

/// Copies the plain files below `from` that `to` lacks or, with `newer`, has an older version of.
pub fn mirror(from: &Path, to: &Path, newer: bool) -> Result<()> {
    let Ok(found) = from.symlink_metadata() else { return Ok(()) };
    if found.is_dir() {
        // Part of a repository would be no repository.
        if from.ends_with(".git") {
            return Ok(());
        }
        return entries(from)?.iter().try_for_each(|entry| mirror(entry, &to.join(name_of(entry)), newer));
    }
    let is_older =
        |there: fs::Metadata| there.len() != found.len() || there.modified().ok() < found.modified().ok();
    if !found.is_file() || !to.symlink_metadata().map_or(true, |there| newer && is_older(there)) {
        return Ok(());
    }
    copy(from, to, Durability::Cached)
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn a_file_that_is_written_again_keeps_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("config.toml");
        fs::write(&path, "old").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        write(&path, b"new", Durability::Cached).unwrap();
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(fs::read(&path).unwrap(), b"new");
    }
}
