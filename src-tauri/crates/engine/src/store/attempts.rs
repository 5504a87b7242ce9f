//! Each attempt's record, prompt and transcript. A transcript is one JSON entry per line.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tripdeck_agents::{Entry, EntryKind, Observer};
use tripdeck_protocol::text::excerpt;

use super::{Store, json_files};
use crate::config::Agent;
use crate::files::{self, Durability};
use crate::secrets::Secrets;
use crate::{Attempt, AttemptState, Code, Problem, Result, TranscriptPage, host};

/// Past this, a transcript keeps only its end.
const LARGEST_TRANSCRIPT: usize = 64 * 1024 * 1024;
const TAIL: usize = 16 * 1024;
const PAGE: usize = 256 * 1024;
/// Streaming text updates the record this often at most.
const ACTIVITY_INTERVAL: Duration = Duration::from_millis(250);

/// One attempt while it runs.
pub(crate) struct AttemptLog {
    stem: PathBuf,
    secrets: Secrets,
    live: Mutex<Live>,
}

struct Live {
    attempt: Attempt,
    transcript: File,
    written: usize,
    /// The end of the transcript as plain text, and the kind of its last entry.
    tail: String,
    last_kind: Option<EntryKind>,
    saved_at: Instant,
    /// The end of the last entry, which may turn out to begin a secret.
    held: String,
}

impl Store {
    fn attempt_stem(&self, turn: &str, number: u32) -> PathBuf {
        self.dir.join("attempts").join(format!("{turn}.{number}"))
    }

    /// Oldest first. A record that cannot be read hides only itself.
    pub fn attempts(&self) -> Vec<Attempt> {
        let records = json_files(&self.dir.join("attempts"));
        let mut attempts: Vec<Attempt> =
            records.iter().filter_map(|path| files::read_json(path).ok()?).collect();
        attempts.sort_by(|a, b| a.started_at.cmp(&b.started_at));
        attempts
    }

    /// When any attempt's record was last written.
    pub fn last_activity(&self) -> Option<String> {
        files::written_at(&self.dir.join("attempts"))
    }

    /// Ends an attempt whose runner has died, at the last time that it said anything.
    pub fn cut_short(&self, attempt: &mut Attempt) {
        let transcript = self.attempt_stem(&attempt.turn, attempt.number).with_added_extension("jsonl");
        attempt.state = AttemptState::Cancelled;
        attempt.ended_at = files::written_at(&transcript).max(Some(attempt.started_at.clone()));
    }

    pub fn put_attempt(&self, attempt: &Attempt) -> Result<()> {
        let stem = self.attempt_stem(&attempt.turn, attempt.number);
        files::write_json(&stem.with_added_extension("json"), attempt, Durability::OnDisk)
    }

    pub fn begin_attempt(
        &self,
        turn: &str,
        role: &str,
        task: &str,
        title: &str,
        agent: Option<&Agent>,
        secrets: &Secrets,
    ) -> Result<AttemptLog> {
        let taken = |number: &u32| self.attempt_stem(turn, *number).with_added_extension("json").exists();
        let number = (1..).find(|number| !taken(number)).unwrap_or(1);
        let attempt = Attempt {
            turn: turn.to_owned(),
            number,
            role: role.to_owned(),
            task: task.to_owned(),
            title: title.to_owned(),
            agent: agent.map(|agent| agent.name.clone()),
            state: AttemptState::Running,
            started_at: host::instant(),
            ended_at: None,
            activity: None,
            feedback: Vec::new(),
            cost_usd: None,
            cost_estimated: agent.is_some_and(Agent::estimates_cost),
            tokens: None,
            saved: Vec::new(),
        };
        let stem = self.attempt_stem(turn, number);
        files::write_json(&stem.with_added_extension("json"), &attempt, Durability::Cached)?;
        let path = stem.with_added_extension("jsonl");
        let transcript = File::create(&path).map_err(Problem::at(&path))?;
        let live = Live {
            attempt,
            transcript,
            written: 0,
            tail: String::new(),
            last_kind: None,
            saved_at: Instant::now(),
            held: String::new(),
        };
        Ok(AttemptLog { stem, secrets: secrets.clone(), live: Mutex::new(live) })
    }

    pub fn transcript_size(&self, turn: &str, number: u32) -> u32 {
        let found = self.attempt_stem(turn, number).with_added_extension("jsonl").metadata();
        found.map_or(0, |found| u32::try_from(found.len()).unwrap_or(u32::MAX))
    }

    pub fn transcript(&self, turn: &str, number: u32, cursor: u32) -> Result<TranscriptPage> {
        let unknown =
            || Problem::new(Code::NotFound, format!("There is no attempt {number} at the turn `{turn}`."));
        if !turn.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c)) {
            return Err(unknown());
        }
        let stem = self.attempt_stem(turn, number);
        let path = stem.with_added_extension("jsonl");
        let mut reader = BufReader::new(File::open(&path).map_err(|_| unknown())?);
        reader.seek(SeekFrom::Start(cursor.into())).map_err(Problem::at(&path))?;
        let (mut entries, mut read, mut line) = (Vec::new(), 0, Vec::new());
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
            if cursor == 0 { files::read_text(&stem.with_added_extension("prompt.md"))? } else { None };
        Ok(TranscriptPage { prompt, entries, cursor: cursor.saturating_add(read as u32), more: read >= PAGE })
    }
}

impl AttemptLog {
    fn live(&self) -> MutexGuard<'_, Live> {
        self.live.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes a further file of this attempt, and returns its path.
    pub fn attach(&self, extension: &str, text: &str) -> Result<PathBuf> {
        let path = self.stem.with_added_extension(extension);
        files::write(&path, text.as_bytes(), Durability::Cached).map(|()| path)
    }

    pub fn note(&self, text: &str) {
        (self as &dyn Observer).say(EntryKind::Note, text);
    }

    /// Shows a command that the runner starts. What it prints is then the whole tail.
    pub fn command(&self, line: &str) {
        (self as &dyn Observer).say(EntryKind::Tool, line);
        self.live().tail.clear();
    }

    pub fn saved(&self, patch: &Path) {
        self.live().attempt.saved.push(patch.display().to_string());
    }

    pub fn tokens(&self, tokens: Option<u64>) {
        self.live().attempt.tokens = tokens.map(|count| u32::try_from(count).unwrap_or(u32::MAX));
    }

    pub fn attempt(&self) -> Attempt {
        self.live().attempt.clone()
    }

    pub fn cost_usd(&self) -> Option<f64> {
        self.live().attempt.cost_usd
    }

    /// The last lines that were said or printed.
    pub fn last_words(&self, lines: usize) -> String {
        let mut live = self.live();
        self.release_held(&mut live);
        tripdeck_protocol::text::last_lines(live.tail.trim(), lines)
    }

    /// Records how it ended. A later call corrects that, as when a hook rejects an accepted turn.
    pub fn end(&self, state: AttemptState, feedback: &[String]) -> Result<()> {
        let mut live = self.live();
        self.release_held(&mut live);
        if live.written > LARGEST_TRANSCRIPT && live.attempt.ended_at.is_none() {
            let text = format!(
                "The transcript passed {} MB and was cut. It ended:\n{}",
                LARGEST_TRANSCRIPT >> 20,
                live.tail
            );
            live.append(&Entry { kind: EntryKind::Note, text });
        }
        live.attempt.ended_at.get_or_insert_with(host::instant);
        live.attempt.activity = live.last_line();
        (live.attempt.state, live.attempt.feedback) =
            (state, feedback.iter().map(|text| self.secrets.mask(text)).collect());
        files::write_json(&self.stem.with_added_extension("json"), &live.attempt, Durability::OnDisk)
    }

    fn save_progress(&self, live: &mut Live) {
        live.saved_at = Instant::now();
        // This is only for onlookers. A disk that is really full fails the attempt's end.
        let _ = files::write_json(&self.stem.with_added_extension("json"), &live.attempt, Durability::Cached);
    }
}

impl Live {
    fn append(&mut self, entry: &Entry) {
        let mut line = serde_json::to_vec(entry).unwrap_or_default();
        line.push(b'\n');
        self.written += line.len();
        // Losing a piece of transcript is better than losing the turn.
        let _ = self.transcript.write_all(&line);
    }

    fn last_line(&self) -> Option<String> {
        let line = self.tail.lines().rfind(|line| line.chars().any(char::is_alphanumeric));
        line.map(|line| excerpt(line, 160)).or_else(|| self.attempt.activity.clone())
    }
}

impl Observer for AttemptLog {
    fn entry(&self, Entry { kind, text }: Entry) {
        let mut live = self.live();
        if live.last_kind != Some(kind) {
            self.release_held(&mut live);
        }
        let text = if streams(kind) {
            self.secrets.mask_piece(&mut live.held, &text)
        } else {
            self.secrets.mask(&text)
        };
        self.add(&mut live, Entry { kind, text });
    }

    fn cost(&self, usd: f64) {
        let mut live = self.live();
        live.attempt.cost_usd =
            Some(usd).filter(|usd| usd.is_finite() && *usd >= 0.0).or(live.attempt.cost_usd);
        self.save_progress(&mut live);
    }
}

/// Whether neighbouring entries of this kind continue each other.
fn streams(kind: EntryKind) -> bool {
    matches!(kind, EntryKind::Message | EntryKind::Thought | EntryKind::Output)
}

impl AttemptLog {
    fn release_held(&self, live: &mut Live) {
        if let Some(kind) = live.last_kind.filter(|_| !live.held.is_empty()) {
            let text = std::mem::take(&mut live.held);
            self.add(live, Entry { kind, text });
        }
    }

    fn add(&self, live: &mut Live, entry: Entry) {
        if live.written <= LARGEST_TRANSCRIPT && !entry.text.is_empty() {
            live.append(&entry);
        }
        let streams = streams(entry.kind);
        let continues = streams && live.last_kind.replace(entry.kind) == Some(entry.kind);
        if !streams {
            live.last_kind = None;
        }
        if !continues && !live.tail.ends_with('\n') {
            live.tail.push('\n');
        }
        live.tail += &entry.text;
        let excess = live.tail.ceil_char_boundary(live.tail.len().saturating_sub(TAIL));
        live.tail.drain(..excess);
        if !continues || live.saved_at.elapsed() > ACTIVITY_INTERVAL {
            live.attempt.activity = live.last_line();
            self.save_progress(live);
        }
    }
}
