//! Moves and deletes files and folders, read-only ones too, and across disks.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::{Error, Result};

/// A path without links, as git records it, even if the end of it is missing.
pub fn real(path: &Path) -> PathBuf {
    let resolve = |above: &Path| {
        let below = path.strip_prefix(above).ok()?;
        Some(dunce::canonicalize(above).ok()?.join(below).components().collect())
    };
    path.ancestors().find_map(resolve).unwrap_or_else(|| path.to_owned())
}

/// Deletes a file, a link or a whole folder, if it is there.
pub fn remove(path: &Path) -> Result<()> {
    let Ok(found) = path.symlink_metadata() else { return Ok(()) };
    if !found.is_dir() {
        return fs::remove_file(path).map_err(Error::at(path));
    }
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            unlock_all(path).and_then(|()| fs::remove_dir_all(path)).map_err(Error::at(path))
        }
        removed => removed.map_err(Error::at(path)),
    }
}

pub fn is_program(path: &Path) -> bool {
    #[cfg(unix)]
    let may_run =
        |found: fs::Metadata| std::os::unix::fs::PermissionsExt::mode(&found.permissions()) & 0o111 != 0;
    #[cfg(not(unix))]
    let may_run = |_| true;
    path.is_file() && path.metadata().is_ok_and(may_run)
}

/// Moves a file, a link or a folder, and overwrites nothing.
///
/// Two folders are joined. Whatever else is in the way stays, and the newcomer gets a number after its name.
pub fn relocate(from: &Path, to: &Path) -> Result<()> {
    let is_folder = |path: &Path| path.symlink_metadata().is_ok_and(|found| found.is_dir());
    if is_folder(from) && is_folder(to) {
        for entry in fs::read_dir(from).map_err(Error::at(from))? {
            let name = entry.map_err(Error::at(from))?.file_name();
            relocate(&from.join(&name), &to.join(name))?;
        }
        return fs::remove_dir(from).map_err(Error::at(from));
    }
    let to = free_path(to);
    if let Some(parent) = to.parent() {
        fs::create_dir_all(parent).map_err(Error::at(parent))?;
    }
    let moved = match fs::rename(from, &to) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => {
            let folders = [Some(from), from.parent(), to.parent()];
            folders.into_iter().flatten().try_for_each(unlock).and_then(|()| fs::rename(from, &to))
        }
        moved => moved,
    };
    match moved {
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            // Half a copy would be taken for the whole.
            copy(from, &to).inspect_err(|_| drop(remove(&to))).map_err(Error::at(from))?;
            from.parent().map_or(Ok(()), unlock).map_err(Error::at(from))?;
            remove(from)
        }
        moved => moved.map_err(Error::at(from)),
    }
}

/// The path itself or, if that is taken, the first free one with a number after it.
pub fn free_path(path: &Path) -> PathBuf {
    let mut candidate = path.to_owned();
    let mut number = 1;
    while candidate.symlink_metadata().is_ok() {
        number += 1;
        let mut name = path.as_os_str().to_owned();
        name.push(format!("-{number}"));
        candidate = name.into();
    }
    candidate
}

/// Copies a file or a folder, with links as links. Sockets and pipes hold nothing, and are left out.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    let found = from.symlink_metadata()?;
    if found.is_symlink() {
        return link(&from.read_link()?, to);
    }
    if found.is_file() {
        return fs::copy(from, to).map(drop);
    }
    if found.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(name))?;
        }
    }
    Ok(())
}

/// Copies a file, with its mode and the time that it was written.
pub fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    let mut source = fs::File::open(from)?;
    let found = source.metadata()?;
    let mut copy = fs::File::create(to)?;
    io::copy(&mut source, &mut copy)?;
    copy.set_modified(found.modified()?)?;
    copy.set_permissions(found.permissions())
}

fn unlock_all(folder: &Path) -> io::Result<()> {
    unlock(folder)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            unlock_all(&entry.path())?;
        }
    }
    Ok(())
}

/// Lets the owner list and change a folder.
pub fn unlock(path: &Path) -> io::Result<()> {
    let found = path.symlink_metadata()?;
    if !found.is_dir() {
        return Ok(());
    }
    let mut permissions = found.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        permissions.set_mode(permissions.mode() | 0o700);
    }
    #[cfg(windows)]
    permissions.set_readonly(false);
    fs::set_permissions(path, permissions)
}

#[cfg(unix)]
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if target.is_dir() { symlink_dir(target, path) } else { symlink_file(target, path) }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn a_move_joins_folders_and_overwrites_no_file() {
        let shop =
            Shop::new("mkdir -p a/deep b/deep; echo 1 > a/deep/x; echo 2 > b/deep/x; ln -s x a/deep/y");
        relocate(&shop.root.join("a"), &shop.root.join("b")).unwrap();
        assert_eq!(shop.sh("test ! -e a; cd b/deep; cat x x-2; readlink y"), "2\n1\nx");
    }

    #[test]
    fn a_move_to_another_disk_keeps_links_and_modes() {
        use std::os::unix::fs::MetadataExt;
        let shop = Shop::new("mkdir a; echo 1 > a/x; chmod 700 a/x; ln -s gone a/y");
        let other = tempfile::tempdir_in("/dev/shm").unwrap();
        assert_ne!(other.path().metadata().unwrap().dev(), shop.root.metadata().unwrap().dev());
        relocate(&shop.root.join("a"), &other.path().join("a")).unwrap();
        let look = format!("test ! -e a; cd {}/a; cat x; stat -c %a x; readlink y", other.path().display());
        assert_eq!(shop.sh(&look), "1\n700\ngone");
    }
}
