//! A layout as bubblewrap's mounts, on an empty root.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use crate::layout::Layout;
use crate::policy::Rule;

/// Files that root owns seem to be nobody's inside, and ssh refuses to include such a file.
const SSH_INCLUDES: &str = "/etc/ssh/ssh_config.d";

pub(super) fn add(command: &mut Command, layout: &Layout) -> io::Result<()> {
    let (root, others): (Vec<_>, Vec<_>) =
        layout.places.iter().partition(|(place, _)| place.parent().is_none());
    root.iter().for_each(|(place, rule)| mount(command, place, rule));
    command.args(["--dev", "/dev", "--proc", "/proc"]);
    for (place, rule) in others {
        if let Some((folder, inside)) = in_private_folder(layout, place) {
            let is_file = layout.source_of(place).is_some_and(|source| !source.is_dir());
            make_mount_point(folder, inside, is_file).map_err(|error| at(&folder.join(inside), &error))?;
        }
        mount(command, place, rule);
    }
    for (link, target) in &layout.links {
        match in_private_folder(layout, link) {
            Some((folder, inside)) => {
                make_link(folder, inside, target).map_err(|error| at(&folder.join(inside), &error))?;
            }
            None => drop(command.arg("--symlink").arg(target).arg(link)),
        }
    }
    if layout.is_real(Path::new(SSH_INCLUDES))
        && fs::read_dir(SSH_INCLUDES).is_ok_and(|mut it| it.next().is_some())
    {
        command.args(["--tmpfs", SSH_INCLUDES]);
    }

    // Last, since the mounts in them need places.
    for (place, _) in layout.places.iter().filter(|(place, rule)| *rule == Rule::Closed && !place.is_file()) {
        command.arg("--remount-ro").arg(place);
    }
    if root.is_empty() {
        command.args(["--remount-ro", "/"]);
    }
    Ok(())
}

fn mount(command: &mut Command, place: &Path, rule: &Rule) {
    let (option, source) = match rule {
        Rule::Writable if place.starts_with("/dev") => ("--dev-bind-try", Some(place)),
        Rule::Writable => ("--bind-try", Some(place)),
        Rule::Readable => ("--ro-bind-try", Some(place)),
        Rule::Shows(source) => ("--ro-bind-try", Some(source.as_path())),
        Rule::Leads(target) => ("--symlink", Some(target.as_path())),
        Rule::Private { source, is_writable: true } => ("--bind", Some(source.as_path())),
        Rule::Private { source, is_writable: false } => ("--ro-bind", Some(source.as_path())),
        Rule::Closed if place.is_file() => ("--ro-bind", Some(Path::new("/dev/null"))),
        Rule::Closed | Rule::Temporary => ("--tmpfs", None),
    };
    command.arg(option).args(source).arg(place);
}

/// The private folder that a place lies in, and its path in there.
fn in_private_folder<'a>(layout: &'a Layout, place: &'a Path) -> Option<(&'a Path, &'a Path)> {
    match layout.above(place.parent()?)? {
        (above, Rule::Private { source, .. }) => Some((source, place.strip_prefix(above).ok()?)),
        _ => None,
    }
}

/// An earlier program may have left a link on the way, which must not be followed out of the folder.
fn make_mount_point(folder: &Path, inside: &Path, is_file: bool) -> io::Result<()> {
    let mut path = folder.to_owned();
    let mut parts = inside.components().peekable();
    while let Some(part) = parts.next() {
        path.push(part);
        let wants_file = is_file && parts.peek().is_none();
        let fits = |found: fs::Metadata| if wants_file { found.is_file() } else { found.is_dir() };
        if !path.symlink_metadata().is_ok_and(fits) {
            clear(&path, fits)?;
            let made = if wants_file { fs::File::create_new(&path).map(drop) } else { fs::create_dir(&path) };
            or_made_by_another(made)?;
        }
    }
    Ok(())
}

fn make_link(folder: &Path, inside: &Path, target: &Path) -> io::Result<()> {
    make_mount_point(folder, &inside.with_file_name(""), false)?;
    let path = folder.join(inside);
    let is_right = || path.read_link().is_ok_and(|found| found == target);
    if is_right() {
        return Ok(());
    }
    clear(&path, |_| is_right())?;
    or_made_by_another(std::os::unix::fs::symlink(target, &path))
}

/// Other sandboxes are starting in the same folder, and may just have made what fits.
fn clear(path: &Path, fits: impl Fn(fs::Metadata) -> bool) -> io::Result<()> {
    let removed = match path.symlink_metadata() {
        Ok(found) if fits(found.clone()) => Ok(()),
        Ok(found) if found.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) => Err(error),
    };
    removed.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

fn or_made_by_another(made: io::Result<()>) -> io::Result<()> {
    made.or_else(|error| if error.kind() == io::ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}

fn at(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_that_a_program_left_in_its_home_leads_no_mount_point_out_of_it() {
        let [home, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(outside.path(), home.path().join(".config")).unwrap();

        make_mount_point(home.path(), Path::new(".config/git/config"), true).unwrap();

        assert!(home.path().join(".config/git/config").is_file());
        assert_eq!(fs::read_dir(outside.path()).unwrap().count(), 0);
    }
}
