//! What an agent says and does, as it happens.

use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};
use specta::Type;

/// One piece of a transcript. Neighbouring messages, thoughts or outputs continue each other.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Entry {
    pub kind: EntryKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum EntryKind {
    /// The agent's words.
    Message,
    Thought,
    /// A tool call, in one line.
    Tool,
    /// What a program or a tool printed.
    Output,
    /// A tool call that the role may not make, and why.
    Refusal,
    /// Tripdeck's own remark.
    Note,
}

/// Receives an attempt's progress.
pub trait Observer: Send + Sync {
    fn entry(&self, entry: Entry);
    /// What the attempt has cost so far, in US dollars.
    fn cost(&self, usd: f64);
}

impl dyn Observer + '_ {
    /// Passes text on without terminal escapes, which could redraw a reader's screen.
    pub fn say(&self, kind: EntryKind, text: &str) {
        // The stripper drops tabs along with other control characters, and logs need them.
        let text = text.split('\t').map(strip_ansi_escapes::strip_str).collect::<Vec<_>>().join("\t");
        if !text.is_empty() {
            self.entry(Entry { kind, text });
        }
    }
}

/// Keeps only the end of what a program prints.
#[derive(Default)]
pub struct Tail(Mutex<String>);

impl Tail {
    pub fn into_text(self) -> String {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Observer for Tail {
    fn entry(&self, entry: Entry) {
        let mut text = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *text += &entry.text;
        let excess = text.ceil_char_boundary(text.len().saturating_sub(8 * 1024));
        text.drain(..excess);
    }

    fn cost(&self, _: f64) {}
}
