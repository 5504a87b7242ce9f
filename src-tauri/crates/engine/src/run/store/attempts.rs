//! Each attempt's record, prompt and transcript. A transcript is one JSON entry per line.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tripdeck_agents::Entry;

use crate::sys::files::{self, Durability};
use crate::sys::{Code, Problem, Result};

const PAGE: usize = 256 * 1024;

/// One start of an agent for a turn, or one run of the checks or of set-up.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    pub turn: String,
    pub number: u32,
    pub role: String,
    pub task: String,
    pub title: String,
    pub agent: Option<String>,
    pub state: AttemptState,
    pub started_at: String,
    pub ended_at: Option<String>,
    pub activity: Option<String>,
    pub feedback: Vec<String>,
    pub cost_usd: Option<f64>,
    pub cost_estimated: bool,
    pub tokens: Option<u32>,
    pub saved: Vec<String>,
    /// `None` for the runner's own work, and for an agent that has left none.
    #[serde(default)]
    pub actor: Option<Actor>,
}

/// What plugins are told of an attempt's agent, beyond its name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Actor {
    pub client: Option<String>,
    pub model: Option<String>,
    /// The role's own agent, if this one is a fallback.
    pub instead_of: Option<String>,
    pub builds: bool,
    pub judges: bool,
}

impl Attempt {
    /// Whether an agent has worked without saying what that cost.
    pub fn lacks_cost(&self) -> bool {
        self.agent.is_some() && self.cost_usd.is_none()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AttemptState {
    Running,
    Accepted,
    Rejected,
    Failed,
    Cancelled,
}

pub struct TranscriptPage {
    pub prompt: Option<String>,
    pub entries: Vec<Entry>,
    pub cursor: u32,
    pub more: bool,
}

pub struct Attempts(pub(super) PathBuf);

impl Attempts {
    /// One of an attempt's files.
    pub fn path(&self, turn: &str, number: u32, extension: &str) -> PathBuf {
        self.0.join(format!("{turn}.{number}.{extension}"))
    }

    pub fn next_number(&self, turn: &str) -> u32 {
        (1..).find(|number| !self.path(turn, *number, "json").exists()).unwrap_or(1)
    }

    /// Oldest first. A record that cannot be read hides only itself.
    pub fn all(&self) -> Vec<Attempt> {
        let records = files::json_files(&self.0);
        let mut attempts: Vec<Attempt> =
            records.iter().filter_map(|path| files::read_json(path).ok()?).collect();
        attempts.sort_by(|a, b| a.started_at.cmp(&b.started_at));
        attempts
    }

    pub fn is_empty(&self) -> bool {
        files::json_files(&self.0).is_empty()
    }

    pub fn put(&self, attempt: &Attempt, durability: Durability) -> Result<()> {
        files::write_json(&self.path(&attempt.turn, attempt.number, "json"), attempt, durability)
    }

    pub fn clear(&self) -> Result<()> {
        files::remove(&self.0)
    }

    /// When any attempt's record was last written.
    pub fn last_activity(&self) -> Option<String> {
        files::written_at(&self.0)
    }

    /// Ends an attempt whose process has died, at the last time that it said anything.
    pub fn cut_short(&self, attempt: &mut Attempt) {
        let transcript = self.path(&attempt.turn, attempt.number, "jsonl");
        attempt.state = AttemptState::Cancelled;
        attempt.ended_at = files::written_at(&transcript).max(Some(attempt.started_at.clone()));
    }

    pub fn transcript_size(&self, turn: &str, number: u32) -> u32 {
        let found = self.path(turn, number, "jsonl").metadata();
        found.map_or(0, |found| u32::try_from(found.len()).unwrap_or(u32::MAX))
    }

    pub fn transcript(&self, turn: &str, number: u32, cursor: u32) -> Result<TranscriptPage> {
        let unknown =
            || Problem::new(Code::NotFound, format!("There is no attempt {number} at the turn `{turn}`."));
        if !turn.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Err(unknown());
        }
        let path = self.path(turn, number, "jsonl");
        let mut reader = BufReader::new(File::open(&path).map_err(|_| unknown())?);
        reader.seek(SeekFrom::Start(cursor.into())).map_err(Problem::at(&path))?;

        let mut entries = Vec::new();
        let mut read = 0;
        let mut line = Vec::new();
        // A line without its end is still being written, and belongs to the next page.
        while read < PAGE
            && reader.read_until(b'\n', &mut line).map_err(Problem::at(&path))? > 0
            && line.ends_with(b"\n")
        {
            entries.extend(serde_json::from_slice::<Entry>(&line).ok());
            read += line.len();
            line.clear();
        }
        let prompt =
            if cursor == 0 { files::read_text(&self.path(turn, number, "prompt.md"))? } else { None };
        Ok(TranscriptPage { prompt, entries, cursor: cursor.saturating_add(read as u32), more: read >= PAGE })
    }
}
