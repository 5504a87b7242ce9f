//! The user's requests, each a file until a runner has committed it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tripdeck_git::CommitId;
use tripdeck_protocol::Request;

use crate::run::LaneId;
use crate::sys::files::{self, Durability};
use crate::sys::{Problem, Result, clock};

/// What the runner itself is to do to one lane's code.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct BranchOp {
    #[serde(rename = "repo")]
    pub lane: LaneId,
    pub commit: CommitId,
    /// What the user knows that commit as.
    pub label: String,
    /// The ref that saves the later work, if the code is to go back to the commit. Otherwise that is merged in.
    pub rewinds: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Queued {
    Request(Request),
    BranchOp(BranchOp),
}

pub struct Queue(pub(super) PathBuf);

impl Queue {
    /// The id for a request that is made now. Ids sort in the order of their requests.
    pub fn new_id(&self, place: usize) -> String {
        format!("{}-{}-{place:04}", clock::instant().replace(':', "-"), std::process::id())
    }

    /// Doing this twice with one id does no harm, unless a runner has taken the request in between.
    pub fn put(&self, id: &str, request: &Queued) -> Result<()> {
        files::write_json(&self.0.join(format!("{id}.json")), request, Durability::OnDisk)
    }

    pub fn push(&self, request: &Queued) -> Result<()> {
        self.put(&self.new_id(self.files().len()), request)
    }

    /// Of the requests that wait, oldest first.
    pub fn files(&self) -> Vec<PathBuf> {
        files::json_files(&self.0)
    }

    pub fn is_empty(&self) -> bool {
        self.files().is_empty()
    }

    /// Those that are for the protocol.
    pub fn pending(&self) -> Vec<Request> {
        self.files().iter().filter_map(|path| files::read_json(path).ok()?).collect()
    }

    /// The texts of the notes whose files are not among `known`, to which they are added.
    pub fn new_notes(&self, known: &mut HashSet<PathBuf>) -> Vec<String> {
        let read = |path: PathBuf| match files::read_json(&path) {
            Ok(Some(Request::Note { text })) => Some(text),
            _ => None,
        };
        self.files().into_iter().filter(|path| known.insert(path.clone())).filter_map(read).collect()
    }

    /// Where the user's words stay once a request is refused.
    pub fn refused_path(&self, request: &Path) -> PathBuf {
        request.with_extension("refused")
    }

    pub fn refuse(&self, request: &Path, cause: &str) -> Result<()> {
        files::write(&request.with_extension("why"), cause.as_bytes(), Durability::Cached)?;
        std::fs::rename(request, self.refused_path(request)).map_err(Problem::at(request))
    }

    /// The id of each request that was refused when its turn came, with the cause. Oldest first.
    pub fn refusals(&self) -> Vec<(String, String)> {
        let mut paths = files::readable_entries(&self.0);
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "why"));
        let read = |path: &PathBuf| {
            let id = path.file_stem()?.to_string_lossy().into_owned();
            Some((id, files::read_text(path).ok()??))
        };
        paths.iter().filter_map(read).collect()
    }
}
