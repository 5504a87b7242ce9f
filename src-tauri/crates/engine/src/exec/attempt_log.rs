//! One attempt while it runs: its record and its transcript, with secrets masked.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use tripdeck_agents::{Entry, EntryKind, Observer};
use tripdeck_protocol::text::excerpt;

use super::{Cause, Flow};
use crate::config::Agent;
use crate::run::store::{Actor, Attempt, AttemptState, Attempts};
use crate::run::{Needs, Store};
use crate::sys::files::{self, Durability};
use crate::sys::{Problem, Result, Secrets, clock, threads};

/// Past this, a transcript keeps only its end.
const LARGEST_TRANSCRIPT: usize = 64 * 1024 * 1024;
const TAIL: usize = 16 * 1024;
/// Streaming text updates the record this often at most.
const ACTIVITY_INTERVAL: Duration = Duration::from_millis(250);

pub struct NewAttempt<'a> {
    pub turn: &'a str,
    pub role: &'a str,
    pub task: &'a str,
    pub title: &'a str,
    pub agent: Option<&'a Agent>,
    pub actor: Option<Actor>,
}

impl<'a> NewAttempt<'a> {
    /// Of the runner's own work.
    pub fn chore(id: &'a str, task: &'a str, title: &'a str) -> Self {
        Self { turn: id, role: "lead", task, title, agent: None, actor: None }
    }
}

pub struct AttemptLog {
    attempts: Attempts,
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

impl AttemptLog {
    pub fn begin(store: &Store, new: NewAttempt, secrets: &Secrets) -> Result<Self> {
        let attempts = store.attempts();
        let attempt = Attempt {
            turn: new.turn.to_owned(),
            number: attempts.next_number(new.turn),
            role: new.role.to_owned(),
            task: new.task.to_owned(),
            title: new.title.to_owned(),
            agent: new.agent.map(|agent| agent.name.clone()),
            state: AttemptState::Running,
            started_at: clock::instant(),
            ended_at: None,
            activity: None,
            feedback: Vec::new(),
            cost_usd: None,
            cost_estimated: new.agent.is_some_and(Agent::estimates_cost),
            tokens: None,
            saved: Vec::new(),
            actor: new.actor,
        };
        tracing::info!("{}, attempt {}: {}", attempt.turn, attempt.number, attempt.title);
        attempts.put(&attempt, Durability::Cached)?;
        let path = attempts.path(&attempt.turn, attempt.number, "jsonl");
        let live = Live {
            attempt,
            transcript: File::create(&path).map_err(Problem::writing(&path))?,
            written: 0,
            tail: String::new(),
            last_kind: None,
            saved_at: Instant::now(),
            held: String::new(),
        };
        Ok(Self { attempts, secrets: secrets.clone(), live: Mutex::new(live) })
    }

    fn live(&self) -> MutexGuard<'_, Live> {
        threads::lock(&self.live)
    }

    fn path(&self, attempt: &Attempt, extension: &str) -> PathBuf {
        self.attempts.path(&attempt.turn, attempt.number, extension)
    }

    /// Writes a further file of this attempt, and returns its path.
    pub fn attach(&self, extension: &str, text: &str) -> Result<PathBuf> {
        let path = self.path(&self.live().attempt, extension);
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

    /// Nothing of this attempt is kept, so its agent has neither built nor judged.
    pub fn leaves_no_work(&self) {
        self.live().attempt.actor = None;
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
        live.attempt.ended_at.get_or_insert_with(clock::instant);
        live.attempt.activity = live.last_line();
        live.attempt.state = state;
        live.attempt.feedback = feedback.iter().map(|text| self.secrets.mask(text)).collect();
        let Attempt { turn, number, feedback, .. } = &live.attempt;
        tracing::info!("{turn}, attempt {number}: {state:?}. {}", excerpt(&feedback.join(" "), 600));
        self.attempts.put(&live.attempt, Durability::OnDisk)
    }

    /// Ends it as accepted, or as failed for these reasons.
    pub fn end_with(&self, failures: &[String]) -> Result<()> {
        self.end(if failures.is_empty() { AttemptState::Accepted } else { AttemptState::Failed }, failures)
    }

    /// Ends it if its work has halted the run.
    pub fn end_on_halt<T>(&self, outcome: Flow<T>) -> Flow<T> {
        match &outcome {
            Ok(_) => {}
            Err(halt)
                if halt.is_intended()
                    || matches!(halt.cause, Cause::Waiting(Needs::Policy | Needs::Access)) =>
            {
                self.end(AttemptState::Cancelled, &[])?;
            }
            Err(halt) => self.end(AttemptState::Failed, std::slice::from_ref(&halt.reason))?,
        }
        outcome
    }

    fn save_progress(&self, live: &mut Live) {
        live.saved_at = Instant::now();
        // This is only for onlookers. A disk that is really full fails the attempt's end.
        let _ = self.attempts.put(&live.attempt, Durability::Cached);
    }

    fn release_held(&self, live: &mut Live) {
        if let Some(kind) = live.last_kind
            && !live.held.is_empty()
        {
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
