//! A mailbox as a whole: how one begins, and where one stands.

use std::collections::BTreeSet;

use super::state::{State, with_key};
use super::verdict::Verdict;
use super::{Fault, history, log};
use crate::document::Document;
use crate::text::{excerpt, one_line, pattern};
use crate::{Documents, Facts, results};

pub const GOAL: &str = "GOAL.md";
pub const STATE: &str = "STATE.md";
pub const LOG: &str = "LOG.md";
pub(super) const PLAN: &str = "PLAN.md";
pub(super) const REPORT: &str = "REPORT.md";
pub(super) const VERDICT: &str = "VERDICT.md";
pub(super) const REPAIRS: &str = ".repairs";
pub const FILES: [&str; 7] = [GOAL, STATE, LOG, PLAN, REPORT, VERDICT, REPAIRS];

pub const DEFAULT_CAP: u32 = 10;

/// Tripdeck's key in STATE.md: the iteration in flight and what it owes, as in `3 evaluate`.
pub(super) const DUE: &str = "tripdeck_due";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Task {
    Lead,
    Repair,
    Evaluate,
    Retire,
}

impl Task {
    const ALL: [Self; 4] = [Self::Lead, Self::Repair, Self::Evaluate, Self::Retire];

    pub fn name(self) -> &'static str {
        match self {
            Self::Lead => "lead",
            Self::Repair => "repair",
            Self::Evaluate => "evaluate",
            Self::Retire => "retire",
        }
    }
}

/// What the person said, by what it does.
pub(super) const REDIRECTION: &str = "redirection";
pub(super) const CONFIRMATION: &str = "confirmation";
pub(super) const NOTE: &str = "note";
pub(super) const ANSWERS: &str = "answers";

/// The files of a new mailbox.
pub fn init(goal: &str, cap: u32) -> Documents {
    let goal = goal.trim();
    // One unbroken passage, since the collision check looks for the mission in GOAL.md.
    let is_prose = |line: &&str| !line.starts_with('#') && !line.trim().is_empty();
    let first: Vec<&str> = goal.lines().skip_while(|line| !is_prose(line)).take_while(is_prose).collect();
    let first = if first.is_empty() { one_line(goal) } else { one_line(&first.join(" ")) };
    let mission = pattern!(r"^.*?(?:[.!?](?:\s|$)|[。！？])")
        .find(&first)
        .map_or(first.as_str(), |found| found.as_str().trim());
    let state = format!(
        "schema: 1\niteration: 0\nmax_iterations: {cap}\nstatus: ready\nmission: {mission}\n\n\
         ## Approaches tried and rejected\n\n## Key decisions and rationale\n"
    );
    let lacking = ["Definition of done", "Constraints"]
        .into_iter()
        .filter(|title| !goal.contains(&format!("# {title}")));
    let sections: String = lacking.map(|title| format!("\n## {title}\n")).collect();
    let goal = format!("# Goal\n\nprofile: software\n\n{goal}\n{sections}");
    let written = [(GOAL, goal), (STATE, state), (LOG, log::EMPTY.to_owned())];
    let empty = [PLAN, REPORT, VERDICT].map(|name| (name, String::new()));
    written.into_iter().chain(empty).map(|(name, text)| (name.to_owned(), text)).collect()
}

/// Whether Tripdeck has begun an iteration and not finished it.
pub fn is_in_flight(documents: &Documents) -> bool {
    Mailbox::read(documents).is_ok_and(|mailbox| mailbox.due.is_some())
}

/// STATE.md with another cap.
pub fn with_cap(state: &str, cap: u32) -> String {
    with_key(state, "max_iterations", Some(&cap.to_string()))
}

pub(super) fn text<'a>(documents: &'a Documents, name: &str) -> &'a str {
    documents.get(name).map_or("", String::as_str)
}

pub(super) struct Mailbox<'a> {
    pub documents: &'a Documents,
    pub state: State<'a>,
    pub iteration: u32,
    pub cap: u32,
    /// What the iteration in flight owes.
    pub due: Option<Task>,
}

impl<'a> Mailbox<'a> {
    pub fn read(documents: &'a Documents) -> Result<Self, Fault> {
        let state = State::parse(text(documents, STATE));
        let absent =
            || Fault { file: STATE, line: 1, message: "There is no line `iteration: N`.".to_owned() };
        let iteration = state.number("iteration")?.ok_or_else(absent)?;
        let cap = state.number("max_iterations")?.unwrap_or(DEFAULT_CAP);
        // Another tool that has gone on since has left the key behind, with its old number.
        let due = Task::ALL
            .into_iter()
            .find(|task| state.get(DUE) == Some(&format!("{iteration} {}", task.name())));
        Ok(Self { documents, state, iteration, cap, due })
    }

    pub fn text(&self, name: &str) -> &'a str {
        text(self.documents, name)
    }

    /// How it shows that another session has taken the mailbox for something else.
    pub fn collision(&self, facts: &Facts) -> Option<String> {
        let squeezed = |text: &str| text.split_whitespace().collect::<String>();
        if let Some(mission) = self
            .state
            .get("mission")
            .filter(|mission| !squeezed(self.text(GOAL)).contains(&squeezed(mission)))
        {
            return Some(format!(
                "the mission in STATE.md, \"{}\", is not in GOAL.md",
                excerpt(mission, 120)
            ));
        }
        let last = log::last_iteration(self.text(LOG)).unwrap_or(0);
        if last > self.iteration {
            return Some(format!("LOG.md is at iteration {last}, and STATE.md at {}", self.iteration));
        }
        let written = facts.mailbox.logged.filter(|written| last < *written)?;
        Some(format!(
            "LOG.md ends at iteration {last}, although Tripdeck has written iteration {written} to it"
        ))
    }

    /// The verdict on the current iteration. One that says it is from an earlier one is none.
    pub fn verdict(&self) -> Result<Option<Verdict>, Fault> {
        let verdict = Verdict::parse(self.text(VERDICT))?;
        Ok(verdict.filter(|verdict| verdict.iteration().is_none_or(|own| own >= self.iteration)))
    }

    /// The criteria that both this verdict and the one before it fail, if they fail no others.
    pub fn plateau(&self, verdict: &Verdict) -> Option<BTreeSet<String>> {
        let earlier = history::last(self.documents, self.iteration.checked_sub(1)?, "verdict")?;
        let earlier = Verdict::parse(earlier).ok()??.failing();
        Some(earlier).filter(|failing| !failing.is_empty() && *failing == verdict.failing())
    }

    /// The paths of what the person said in an iteration, of one kind.
    pub fn remarks(&self, iteration: u32, kind: &str) -> Vec<String> {
        let mut paths = history::series(self.documents, iteration, "person");
        paths.retain(|path| Document::parse(&self.documents[path]).field("kind") == Some(kind));
        paths
    }

    /// The report of the checks, if they have run on this code under this configuration.
    pub fn checks(&self, facts: &Facts) -> Option<String> {
        let checks = Document::parse(history::last(self.documents, self.iteration, "checks")?);
        let holds =
            checks.field("tree") == Some(&facts.tree) && checks.number("configuration") == facts.checks;
        holds.then_some(checks.body)
    }

    /// Whether an iteration's code was sent back for its evidence.
    pub fn is_disputed(&self, iteration: u32) -> bool {
        let checks = history::last(self.documents, iteration, "checks");
        checks.is_some_and(|text| results::is_dispute(&Document::parse(text).body))
    }

    /// Whether a SHIP is about the changes as they are, and no check stands against it.
    pub fn upholds(&self, verdict: &Verdict, facts: &Facts) -> bool {
        facts.has_changes_of(verdict.tree())
            && (facts.checks.is_none() || self.checks(facts).is_some_and(|report| results::passed(&report)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mission_of_a_new_mailbox_is_in_its_goal_wherever_the_headings_stand() {
        for (goal, mission) in [
            ("Add login\n## Details\nUse OAuth.", "Add login"),
            ("# Login\r\n\r\nAdd a\r\nform\r\n\r\nUse OAuth.", "Add a form"),
            ("# Add login", "# Add login"),
        ] {
            let documents = init(goal, DEFAULT_CAP);
            let mailbox = Mailbox::read(&documents).unwrap();
            assert_eq!(mailbox.state.get("mission"), Some(mission));
            assert_eq!(mailbox.collision(&Facts::default()), None);
        }
    }
}
