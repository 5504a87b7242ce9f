//! What the engine says without being asked.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{RunDetail, RunSummary, TranscriptAddition};

/// `root` is that of a repository. An event can be missed, so keep a slow timer too.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum EngineEvent {
    /// These runs of a watched repository have changed, come or gone.
    RunsChanged { root: String, runs: Vec<String> },
    /// A run's entry in the list, which is absent if the run is gone. Only for a watch with `rows`.
    Listed { root: String, run: String, summary: Option<Box<RunSummary>> },
    /// A followed run's details, ahead of `runs-changed`. They are left out while it changes quickly.
    Detailed { root: String, run: String, detail: Box<RunDetail> },
    /// More of the transcript that was last read of a followed run, ahead of `runs-changed`. A flood is left out.
    Transcribed { root: String, run: String, addition: TranscriptAddition },
    /// Any of them may have.
    ListChanged { root: String },
    /// Its tasks, its merge queue or its limits have changed. A change to a run can change a task too.
    BacklogChanged { root: String },
    /// What an operation that this client asked for is doing now. The next takes its place.
    Step { root: String, run: String, text: String },
    /// The same for what the user should be able to read afterwards.
    Progress { root: String, run: String, text: String },
    /// An operation that this client asked for has stored a request. Should the run refuse that later, it names this id.
    Queued { root: String, run: String, request: String },
}
