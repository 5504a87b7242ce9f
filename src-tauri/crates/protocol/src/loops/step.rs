//! Gathers the changes to a mailbox that belong together.

use super::mailbox::{DUE, LOG, STATE, Task, text};
use super::state::{State, with_key};
use super::{history, log};
use crate::{Documents, Facts, Step};

pub(super) struct StepBuilder<'a> {
    documents: &'a Documents,
    now: &'a str,
    pub iteration: u32,
    writes: Documents,
}

impl<'a> StepBuilder<'a> {
    pub fn new(documents: &'a Documents, facts: &'a Facts) -> Self {
        let iteration = State::parse(text(documents, STATE)).number("iteration").ok().flatten().unwrap_or(0);
        Self { documents, now: &facts.now, iteration, writes: Documents::new() }
    }

    fn current(&self, name: &str) -> &str {
        self.writes.get(name).map_or_else(|| text(self.documents, name), String::as_str)
    }

    pub fn write(&mut self, name: &str, text: String) {
        self.writes.insert(name.to_owned(), text);
    }

    /// Adds the iteration's next numbered file of a kind.
    pub fn keep(&mut self, kind: &str, text: String) {
        self.write(&history::next_path(self.documents, self.iteration, kind), text);
    }

    pub fn set(&mut self, key: &str, value: &str) {
        self.write(STATE, with_key(self.current(STATE), key, Some(value)));
    }

    /// Puts the iteration in flight, owing this.
    pub fn owe(&mut self, task: Task) {
        self.set("status", "running");
        self.set("verdict", "pending");
        self.set(DUE, &format!("{} {}", self.iteration, task.name()));
    }

    /// Ends the iteration with a verdict's word and its whole first line.
    pub fn settle(&mut self, word: &str, ruling: &str) {
        self.set("status", word);
        self.set("verdict", ruling);
        self.set("last_run", self.now.get(..10).unwrap_or(self.now));
        self.write(STATE, with_key(self.current(STATE), DUE, None));
    }

    pub fn log(&mut self, role: &str, text: &str) {
        let before =
            Some(self.current(LOG).trim_end()).filter(|log| !log.is_empty()).unwrap_or(log::EMPTY.trim_end());
        let gap = if before.lines().last().is_some_and(|line| line.starts_with('#')) { "\n\n" } else { "\n" };
        self.write(LOG, format!("{before}{gap}{}", log::line(self.iteration, role, text, self.now)));
    }

    pub fn finish(self, id: &str) -> Step {
        Step { id: id.to_owned(), writes: self.writes, ..Step::default() }
    }
}
