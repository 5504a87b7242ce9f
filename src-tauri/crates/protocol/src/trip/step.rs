//! Gathers one actor's files, log rows and plan entries into one commit.

use super::by_hand::commit_message;
use super::names::{EVENT_LOG, PLAN};
use super::plan::{self, FrontMatter, Position};
use crate::events;
use crate::text::{capitalize, one_line};
use crate::{Documents, Facts, Step};

pub(super) struct StepBuilder<'a> {
    documents: &'a Documents,
    now: &'a str,
    subject: Option<&'a str>,
    actor: &'a str,
    writes: Documents,
}

impl<'a> StepBuilder<'a> {
    pub fn new(documents: &'a Documents, facts: &'a Facts, actor: &'a str) -> Self {
        Self {
            documents,
            now: &facts.now,
            subject: facts.trip.subject.as_deref(),
            actor,
            writes: Documents::new(),
        }
    }

    fn current(&self, path: &str) -> Option<&str> {
        self.writes.get(path).or(self.documents.get(path)).map(String::as_str)
    }

    pub fn write(&mut self, path: &str, text: String) {
        self.writes.insert(path.to_owned(), text);
    }

    pub fn event(&mut self, event: &str, target: &str, impact: &str) {
        let mut log = self.current(EVENT_LOG).map_or_else(|| events::empty("Trip"), str::to_owned);
        events::append(&mut log, [self.now, &capitalize(self.actor), event, target, impact]);
        self.write(EVENT_LOG, log);
    }

    fn edit_plan(&mut self, edit: impl FnOnce(&str) -> String) {
        let plan = edit(self.current(PLAN).unwrap_or_default());
        self.write(PLAN, plan);
    }

    fn position(&self) -> Position {
        let position = FrontMatter::parse(self.current(PLAN).unwrap_or_default()).position();
        position.unwrap_or_else(|| Position::new("planning", "not-started"))
    }

    pub fn progress(&mut self, what: &str) {
        let entry = format!("- [x] {} ({}) - {} ({})", self.position(), self.actor, one_line(what), self.now);
        self.edit_plan(|plan| plan::with_entry(plan, plan::PROGRESS, &entry));
    }

    pub fn amend(&mut self, title: &str, text: &str) {
        let entry = format!("- **{title}** ({}): {}", self.now, one_line(text));
        self.edit_plan(|plan| plan::with_entry(plan, plan::AMENDMENTS, &entry));
    }

    pub fn move_to(&mut self, position: &Position, iteration: u32) {
        let iteration = iteration.to_string();
        let now = self.now;
        let keys = [
            ("phase", position.phase.as_str()),
            ("step", &position.step),
            ("iteration", &iteration),
            ("updated_at", now),
        ];
        for (key, value) in keys {
            self.edit_plan(|plan| plan::with_key(plan, key, value));
        }
    }

    /// Ends a step that is no agent's turn. The log only grows, so its length makes an id.
    pub fn finish(self, sentence: &str) -> Step {
        let rows = events::rows(self.current(EVENT_LOG).unwrap_or_default()).count();
        let id = format!("{}-{rows}", self.actor);
        self.finish_turn(&id, sentence)
    }

    pub fn finish_turn(self, id: &str, sentence: &str) -> Step {
        let Position { phase, step } = self.position();
        let message =
            commit_message(self.subject, self.actor, sentence, (&phase, &step)) + &format!("Turn: {id}\n");
        Step { id: id.to_owned(), writes: self.writes, message, ..Step::default() }
    }
}
