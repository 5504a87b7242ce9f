//! The smaller records in a run's folder, by what they are about.

mod access;
mod dialogue;
mod evidence;
mod landing;
mod threads;
mod waivers;
mod worktree;

pub use access::*;
pub use dialogue::*;
pub use evidence::*;
pub use landing::*;
pub use threads::*;
pub use waivers::*;
pub use worktree::*;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Record, State};

/// A file that a run or a lane has one of. Within a format version, a new field needs a default and none changes meaning.
pub trait Stored: Serialize + DeserializeOwned {
    const FILE: &'static str;
}

macro_rules! stored {
    ($($record:ty => $file:literal),* $(,)?) => { $(impl Stored for $record { const FILE: &'static str = $file; })* };
}

stored! {
    Asked => "asked.json",
    Carried => "carried.json",
    CheckResults => "results.json",
    Checked => "checked.json",
    CrashMarker => "busy.json",
    Decisions => "rulings.json",
    FilesBeforePreview => "trying.json",
    Finish => "finish.json",
    FirstPort => "port.json",
    Fork => "fork.json",
    FormerBases => "bases.json",
    Granted => "granted.json",
    IgnoredByAgents => "ignored.json",
    Journal => "journal.json",
    Judged => "evidence.json",
    LaneBase => "anchor.json",
    Made => "made.json",
    Notes => "notes.json",
    Record => "run.json",
    Refused => "refused.json",
    Remarks => "remarks.json",
    Scenarios => "scenarios.json",
    Seen => "seen.json",
    Setup => "setup.json",
    SharedFiles => "borrowed.json",
    StandIns => "stand-ins.json",
    State => "state.json",
    SubmoduleTrees => "submodules.json",
    Summaries => "summaries.json",
    Threads => "threads.json",
    Uncounted => "uncounted.json",
    Waivers => "waivers.json",
}
