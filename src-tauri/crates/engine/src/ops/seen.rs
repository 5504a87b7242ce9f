//! Remembers how much of a run's code the user has looked at.

use tripdeck_git::ObjectId;

use crate::run::records::Seen;
use crate::run::{JOIN, Run};
use crate::sys::Result;

pub fn mark_looked(run: &Run, commit: &str) -> Result<()> {
    for (lane, id) in run.lanes().iter().zip(commit.split(JOIN)) {
        lane.git.objects.tree_of(&ObjectId::new(id))?;
    }
    run.store.update(|seen: &mut Seen| seen.commit = Some(commit.to_owned()))
}

pub fn mark_seen(run: &Run, path: &str, content: &str, is_seen: bool) -> Result<()> {
    run.store.update(|seen: &mut Seen| {
        if is_seen {
            seen.files.insert(path.to_owned(), content.to_owned());
        } else {
            seen.files.remove(path);
        }
    })
}
