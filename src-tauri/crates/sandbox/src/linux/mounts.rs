//! A layout as bubblewrap's mounts, on an empty root.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::{fs, io};

use crate::layout::Layout;
use crate::policy::Rule;
use crate::private_folder::{make_link, make_place};

/// Files that root owns seem to be nobody's inside, and ssh refuses to include such a file.
const SSH_INCLUDES: &str = "/etc/ssh/ssh_config.d";

pub(super) fn add(command: &mut Command, layout: &Layout) -> io::Result<()> {
    let (root, others): (Vec<_>, Vec<_>) =
        layout.places.iter().partition(|(place, _)| place.parent().is_none());
    root.iter().for_each(|(place, rule)| mount(command, place, rule));
    command.args(["--dev", "/dev", "--proc", "/proc"]);
    let mut pinned = BTreeSet::new();
    for (place, rule) in others {
        // A mount cannot be renamed. Any other folder could, and would leave room for a new file at this place.
        for folder in layout.writable_folders_to(place).into_iter().filter(|folder| pinned.insert(*folder)) {
            mount(command, folder, &Rule::Writable);
        }
        if let Some((folder, inside)) = layout.private_folder_of(place) {
            let is_file = layout.source_of(place).is_some_and(|source| !source.is_dir());
            make_place(folder, inside, is_file)?;
        }
        mount(command, place, rule);
    }
    for (link, target) in &layout.links {
        match layout.private_folder_of(link) {
            Some((folder, inside)) => make_link(folder, inside, target)?,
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
