//! A lane's claim: one line in the scratchpad, from before the first edit until after the work log.

use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tripdeck_protocol::text::{self, excerpt};

use super::names;
use crate::exec::{Cause, Flow, Halt};
use crate::run::records::Stored;
use crate::run::{Lane, Needs};
use crate::sys::{Problem, Result, files};

/// The line that this run has written, or is about to write, into a lane's claim.
#[derive(Serialize, Deserialize)]
struct Claim(String);

impl Stored for Claim {
    const FILE: &'static str = "claim.json";
}

fn path_of(lane: &Lane) -> PathBuf {
    lane.run.documents().dir().join(names(&lane.run.record).claim(lane.id.as_str()))
}

pub(super) fn take(lane: &Lane, role: &str) -> Flow {
    let path = path_of(lane);
    let line = format!("{role} {}\n", jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ"));
    files::make_parent(&path)?;
    // Stored first, so that a claim of ours is known as ours whenever a crash comes.
    lane.store.put(&Claim(line.clone()))?;
    match std::fs::File::create_new(&path).and_then(|mut file| file.write_all(line.as_bytes())) {
        Ok(()) => Ok(()),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            lane.store.remove::<Claim>()?;
            let holder = claimant(lane).unwrap_or_else(|| format!("{} is claimed.", path.display()));
            Err(Halt::new(Cause::Blocked(Needs::Claim), format!("{holder} Then resume.")))
        }
        Err(error) => Err(Problem::at(&path)(error).into()),
    }
}

/// Removes the lane's claim if it is this run's, and says whether it was.
pub(super) fn release(lane: &Lane) -> Result<bool> {
    let Some(Claim(line)) = lane.store.get()? else { return Ok(false) };
    let path = path_of(lane);
    let is_ours = files::read(&path)?.is_some_and(|found| line.as_bytes().starts_with(&found));
    if is_ours {
        files::remove(&path)?;
    }
    lane.store.remove::<Claim>()?;
    Ok(is_ours)
}

/// Who has claimed the lane, and what to do about it. A claim has no process id, so only the user can call it stale.
pub(super) fn claimant(lane: &Lane) -> Option<String> {
    let path = path_of(lane);
    let line = text::decode_lossy(&files::read(&path).ok()??);
    let since = line.split_whitespace().find_map(|word| word.parse::<jiff::Timestamp>().ok());
    let hours = since.map(|since| (jiff::Timestamp::now().as_second() - since.as_second()) / 3600);
    let age =
        hours.filter(|hours| *hours >= 2).map(|hours| format!(" It is {hours} hours old, and may be stale."));
    Some(format!(
        "The lane {} is claimed by {}.{}\nIf nobody works there any more, delete {}.",
        files::name_of(&path),
        if line.trim().is_empty() {
            "somebody who left no name".to_owned()
        } else {
            format!("`{}`", excerpt(&line, 120))
        },
        age.unwrap_or_default(),
        path.display()
    ))
}
