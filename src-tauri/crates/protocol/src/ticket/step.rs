//! Gathers one actor's files and log rows.

use super::names::Names;
use crate::text::one_line;
use crate::{Documents, Facts, Step, events};

/// Tripdeck itself, as an author.
pub(super) const LEAD: &str = "lead";
pub(super) const PERSON: &str = "person";

pub(super) struct StepBuilder<'a> {
    documents: &'a Documents,
    facts: &'a Facts,
    actor: &'a str,
    writes: Documents,
}

impl<'a> StepBuilder<'a> {
    pub fn new(documents: &'a Documents, facts: &'a Facts, actor: &'a str) -> Self {
        Self { documents, facts, actor, writes: Documents::new() }
    }

    pub fn write(&mut self, path: &str, text: String) {
        self.writes.insert(path.to_owned(), text);
    }

    pub fn event(&mut self, event: &str, target: &str, impact: &str) {
        let path = Names::of(self.facts).event_log();
        let mut log = self
            .writes
            .get(&path)
            .or(self.documents.get(&path))
            .cloned()
            .unwrap_or_else(|| events::empty("Ticket"));
        events::append(&mut log, [&self.facts.now, self.actor, event, target, impact]);
        self.write(&path, log);
    }

    /// The message is that of the private commit which saves a lane's work, if the step has any.
    pub fn finish(self, id: &str, sentence: &str) -> Step {
        let message = format!("[{}] {}\n\nTurn: {id}\n", self.actor, one_line(sentence));
        Step { id: id.to_owned(), writes: self.writes, message, ..Step::default() }
    }
}
