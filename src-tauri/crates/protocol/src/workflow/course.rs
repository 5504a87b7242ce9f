//! Which steps are finished and which is due, from the journal alone.
//!
//! There is no cursor. A step is finished while its last result is newer than all that sent the work back to it or
//! before it, and the first step that is not finished is due. So no path through a workflow can skip a judge.

use super::journal::{self, Kind, Outcome, Record};
use super::{Action, Definition, Stage};
use crate::{Documents, Facts};

pub(super) struct Course<'a> {
    pub definition: &'a Definition,
    pub facts: &'a Facts,
    pub records: Vec<Record>,
    /// For each record that sends the work back, its index and that of the step.
    returns: Vec<(usize, usize)>,
}

impl<'a> Course<'a> {
    /// The error is the path of a damaged document.
    pub fn read(documents: &Documents, facts: &'a Facts) -> Result<Self, String> {
        let definition = &facts.workflow.definition;
        let mut course = Self { definition, facts, records: journal::read(documents)?, returns: Vec::new() };
        // A step that a reload has renamed is unknown, and then all the work is due again.
        let target = |record: &Record| record.route.as_ref().and_then(|step| definition.position(step));
        course.returns = (0..course.records.len())
            .filter(|index| course.sends_back(*index))
            .map(|index| (index, target(&course.records[index]).unwrap_or(0)))
            .collect();
        Ok(course)
    }

    /// A failure lapses if the code or the settings change before any role has taken it up.
    fn sends_back(&self, index: usize) -> bool {
        let record = &self.records[index];
        if !matches!(record.outcome, Some(Outcome::Failed | Outcome::Disputed)) {
            return record.kind == Kind::Request;
        }
        let mut later = self.records[index + 1..].iter();
        match later.find(|later| later.kind != Kind::Note && !later.is_beside(record)) {
            Some(next) => !matches!(next.kind, Kind::Checks | Kind::Verdict | Kind::Approval | Kind::Done),
            None => record.is_current(self.facts),
        }
    }

    pub fn stage(&self, index: usize) -> &'a Stage {
        &self.definition.steps[index]
    }

    /// A step's records, oldest first.
    pub fn of_step(&self, index: usize) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        let name = &self.stage(index).name;
        self.records.iter().filter(move |record| record.step == *name && record.kind != Kind::Request)
    }

    pub fn last_of(&self, index: usize, kind: Kind) -> Option<&Record> {
        self.of_step(index).rfind(|record| record.kind == kind)
    }

    /// The last record that bears on the course of the run.
    pub fn last(&self) -> Option<&Record> {
        self.records.iter().rfind(|record| record.kind != Kind::Note)
    }

    /// The last result of any step's checks, if it is about the code as it is.
    pub fn current_checks(&self) -> Option<&Record> {
        self.records.iter().rfind(|record| record.kind == Kind::Checks && record.is_current(self.facts))
    }

    pub fn was_done(&self) -> bool {
        self.records.iter().any(|record| record.kind == Kind::Done)
    }

    /// What has sent the work back to this step or an earlier one since the record with this number, each with its step.
    fn returns_since(&self, index: usize, number: u32) -> impl Iterator<Item = (&Record, usize)> {
        let returns = self.returns.iter().map(|(record, target)| (&self.records[*record], *target));
        returns.filter(move |(record, target)| *target <= index && record.number > number)
    }

    /// The same, since a role last worked in this step.
    pub fn unanswered(&self, index: usize) -> Vec<(&Record, usize)> {
        self.returns_since(index, self.worked_at(index).unwrap_or(0)).collect()
    }

    /// An adopted entry was built without whatever was said after the race began.
    fn worked_at(&self, index: usize) -> Option<u32> {
        let last = self.of_step(index).rfind(|record| record.kind.is_work())?;
        let is_entry = |record: &&Record| record.kind == Kind::Entry && record.round == last.round;
        let first_entry = self.of_step(index).find(is_entry).filter(|_| last.kind == Kind::Adoption);
        Some(first_entry.unwrap_or(last).number)
    }

    /// Whether nothing has sent the work back past a step's result.
    fn stands(&self, index: usize, record: &Record) -> bool {
        self.returns_since(index, record.number).next().is_none()
    }

    /// The verdicts of a step's last round, unless the work was sent back since for another reason.
    pub fn last_round(&self, index: usize) -> Vec<&Record> {
        let Some(last) = self.last_of(index, Kind::Verdict) else { return Vec::new() };
        let is_past = self.returns_since(index, last.number).next().is_some();
        self.of_step(index).filter(|record| !is_past && record.is_beside(last)).collect()
    }

    /// What a judge said last in that round, if it is about the code as it is.
    pub fn current_verdict(&self, index: usize, judge: &str) -> Option<&Record> {
        let last = self.last_round(index).into_iter().rfind(|record| record.author == judge);
        last.filter(|record| record.is_current(self.facts))
    }

    pub fn applies(&self, index: usize) -> bool {
        let is_called_for = self.unanswered(index).iter().any(|(_, target)| *target == index);
        match self.stage(index).action {
            Action::Checks { .. } if self.facts.checks.is_none() => false,
            _ => is_called_for || self.stage(index).applies_to(&self.facts.workflow.changed),
        }
    }

    /// With `is_final`, its result must be about the code as it is.
    pub fn is_finished(&self, index: usize, is_final: bool) -> bool {
        let counts = |record: &Record| {
            record.has_passed() && self.stands(index, record) && (!is_final || record.is_current(self.facts))
        };
        match &self.stage(index).action {
            Action::Work(_) | Action::Race { .. } => {
                self.worked_at(index).is_some() && self.unanswered(index).is_empty()
            }
            // Once the code is there, the evidence shows whether the tests fail without it.
            Action::Checks { must_fail: true } if self.is_built_after(index) => true,
            Action::Checks { .. } => self.last_of(index, Kind::Checks).is_some_and(counts),
            Action::Ask(_) => self.last_of(index, Kind::Approval).is_some_and(counts),
            Action::Judge(judges) => {
                let round = self.last_round(index);
                judges
                    .iter()
                    .all(|judge| round.iter().rfind(|it| it.author == *judge).is_some_and(|it| counts(it)))
            }
        }
    }

    pub fn is_built_after(&self, index: usize) -> bool {
        self.definition.writers().any(|writer| writer > index && self.worked_at(writer).is_some())
    }

    /// `None` if every step is finished.
    pub fn due(&self) -> Option<usize> {
        let steps = &self.definition.steps;
        let is_open = |index: &usize, is_final| self.applies(*index) && !self.is_finished(*index, is_final);
        let tail = self.definition.last_writer() + 1;
        if let Some(index) = (0..tail).find(|index| is_open(index, false)) {
            return Some(index);
        }
        // The code is complete. After its checks, the judges who saw only a part of it see the whole.
        let checks_end =
            (tail..steps.len()).find(|index| !matches!(steps[*index].action, Action::Checks { .. }));
        let checks_end = checks_end.unwrap_or(steps.len());
        let early_judges = (0..tail).filter(|index| matches!(steps[*index].action, Action::Judge(_)));
        (tail..checks_end)
            .chain(early_judges)
            .chain(checks_end..steps.len())
            .find(|index| is_open(index, true))
    }

    /// How often a step has failed since the user last said how to go on. Judges side by side count once.
    pub fn failures(&self, index: usize) -> u32 {
        let redirection =
            self.records.iter().rfind(|record| record.kind == Kind::Request && record.merges.is_none());
        let since = redirection.map_or(0, |record| record.number);
        let failed =
            self.of_step(index).filter(|it| it.number > since && it.outcome == Some(Outcome::Failed));
        let mut rounds: Vec<u32> = failed.map(|record| record.round).collect();
        rounds.dedup();
        rounds.len() as u32
    }

    /// The failures that are the last thing to have happened, and that no role has taken up.
    pub fn open_failures(&self) -> Vec<&Record> {
        let Some(last) = self.last() else { return Vec::new() };
        let returns = self.returns.iter().map(|(record, _)| &self.records[*record]);
        returns
            .filter(|record| record.number == last.number || record.is_beside(last))
            .filter(|record| record.outcome == Some(Outcome::Failed))
            .collect()
    }

    /// The round that a step's next result of this kind has.
    pub fn next_round(&self, index: usize, kind: Kind) -> u32 {
        self.last_of(index, kind).map_or(1, |last| last.round + 1)
    }
}
