//! Reading and writing files so that a crash leaves either the old content or the new.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tripdeck_protocol::{Documents, text};

use crate::{Code, Problem, Result, fail_points, platform};

/// The most that one document may hold. Real ones are a few hundred times smaller.
pub(crate) const LARGEST_DOCUMENT: u64 = 4 * 1024 * 1024;

/// How far a write must have come before it returns.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Durability {
    OnDisk,
    /// For what is only shown, or is in git a moment later.
    Cached,
}

pub(crate) fn make_dir(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(Problem::at(path))
}

/// Makes a folder, new or not, one that only the user can enter.
pub(crate) fn make_private_dir(path: &Path) -> Result<()> {
    make_dir(path)?;
    platform::make_private(path).map_err(Problem::at(path))
}

/// A file that is there keeps its mode.
pub(crate) fn write(path: &Path, bytes: &[u8], durability: Durability) -> Result<()> {
    path.parent().map(make_dir).transpose()?;
    let temporary = path.with_added_extension(format!("{}.tmp", std::process::id()));
    let attempt = || {
        let mut file = File::create(&temporary)?;
        if let Some(before) = path.symlink_metadata().ok().filter(fs::Metadata::is_file) {
            file.set_permissions(before.permissions())?;
        }
        file.write_all(bytes)?;
        if durability == Durability::OnDisk {
            file.sync_data()?;
        }
        fs::rename(&temporary, path)
    };
    attempt().inspect_err(|_| drop(fs::remove_file(&temporary))).map_err(Problem::at(path))?;
    fail_points::reach("wrote", path);
    Ok(())
}

pub(crate) fn write_json(path: &Path, value: &impl Serialize, durability: Durability) -> Result<()> {
    write(path, &serde_json::to_vec_pretty(value).map_err(Problem::at(path))?, durability)
}

/// `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        other => other.map(Some).map_err(Problem::at(path)),
    }
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    read(path)?.map(|bytes| serde_json::from_slice(&bytes).map_err(Problem::at(path))).transpose()
}

pub(crate) fn read_text(path: &Path) -> Result<Option<String>> {
    let unreadable =
        || Problem::new(Code::Refused, format!("{} is not text.", path.display())).hint("Save it as UTF-8.");
    read(path)?.map(|bytes| text::decode(&bytes).ok_or_else(unreadable)).transpose()
}

/// Removes a file, a link or a whole folder, if it is there.
pub(crate) fn remove(path: &Path) -> Result<()> {
    if path.symlink_metadata().is_ok() {
        tripdeck_git::folders::remove(path)?;
        fail_points::reach("removed", path);
    }
    Ok(())
}

/// A folder's entries in order of name; none if there is no such folder.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths: Vec<PathBuf> = read_dir(folder)?.iter().map(fs::DirEntry::path).collect();
    paths.sort();
    Ok(paths)
}

/// The same where nothing is decided by an entry's absence, so that a folder which cannot be read is passed over.
pub(crate) fn readable_entries(folder: &Path) -> Vec<PathBuf> {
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

/// When a file was last written, in the form of [`crate::host::instant`].
pub(crate) fn written_at(path: &Path) -> Option<String> {
    let time = jiff::Timestamp::try_from(path.metadata().ok()?.modified().ok()?).ok()?;
    Some(format!("{time:.3}"))
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The Markdown files below a folder, links aside. Those that `wanted` turns down are listed as empty.
pub(crate) fn read_documents(folder: &Path, wanted: impl Fn(&str) -> bool) -> Result<Documents> {
    read_documents_in(folder, |_| true, wanted)
}

/// The same, in those of the folders below that `enters` allows.
pub(crate) fn read_documents_in(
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
                    documents.insert(name, lenient(&bytes.unwrap_or_default()));
                }
                _ => {}
            }
        }
    }
    Ok(documents)
}

/// Copies the plain files below `from` that `to` lacks or, with `newer`, has an older version of.
pub(crate) fn mirror(from: &Path, to: &Path, newer: bool) -> Result<()> {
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
    write(to, &fs::read(from).map_err(Problem::at(from))?, Durability::Cached)
}

/// Text as far as it can be read, so that one damaged file spoils only itself.
pub(crate) fn lenient(bytes: &[u8]) -> String {
    text::decode(bytes).unwrap_or_else(|| String::from_utf8_lossy(bytes).replace("\r\n", "\n"))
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
