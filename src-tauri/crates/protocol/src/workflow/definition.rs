//! A workflow that has been loaded, and so is known to be sound.

use std::collections::BTreeMap;

use super::Patterns;

#[derive(Debug, Clone, Default)]
pub struct Definition {
    pub description: Option<String>,
    pub roles: BTreeMap<String, Role>,
    pub steps: Vec<Stage>,
}

#[derive(Debug, Clone, Default)]
pub struct Role {
    pub prompt: String,
    pub writes: Patterns,
}

/// One of `[[steps]]`.
#[derive(Debug, Clone)]
pub struct Stage {
    pub name: String,
    pub action: Action,
    /// It is skipped while the run changes none of these.
    pub paths: Option<Patterns>,
    /// The index of the earlier step that a failure goes back to.
    pub on_fail: Option<usize>,
    /// The run is blocked at this many failures.
    pub max: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    /// One role works, and writes a report.
    Work(String),
    /// Several roles do the same work apart, and one's is kept.
    Race {
        entrants: Vec<String>,
        referee: String,
    },
    Checks {
        must_fail: bool,
    },
    Judge(Vec<String>),
    Ask(String),
}

impl Stage {
    /// The roles that work in it, and do not judge.
    pub fn workers(&self) -> &[String] {
        match &self.action {
            Action::Work(role) => std::slice::from_ref(role),
            Action::Race { entrants, .. } => entrants,
            _ => &[],
        }
    }

    pub fn judges(&self) -> &[String] {
        match &self.action {
            Action::Judge(judges) => judges,
            Action::Race { referee, .. } => std::slice::from_ref(referee),
            _ => &[],
        }
    }

    pub fn is_work(&self) -> bool {
        !self.workers().is_empty()
    }

    pub fn applies_to(&self, changed: &[String]) -> bool {
        self.paths.as_ref().is_none_or(|paths| changed.iter().any(|path| paths.matches(path)))
    }
}

impl Definition {
    pub fn position(&self, step: &str) -> Option<usize> {
        self.steps.iter().position(|stage| stage.name == step)
    }

    /// The roles that take a turn, in the order of their first one.
    pub fn cast(&self) -> Vec<String> {
        let mut cast = Vec::new();
        for role in self.steps.iter().flat_map(|stage| stage.workers().iter().chain(stage.judges())) {
            if !cast.contains(role) {
                cast.push(role.clone());
            }
        }
        cast
    }

    /// What each role that works in a step may write.
    pub fn writable_in(&self, index: usize) -> impl Iterator<Item = &Patterns> {
        self.steps[index].workers().iter().map(|role| &self.roles[role].writes)
    }

    pub fn writes_code(&self, index: usize) -> bool {
        self.writable_in(index).any(|writes| !writes.is_empty())
    }

    /// The indices of the steps that write code.
    pub fn writers(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.steps.len()).filter(|index| self.writes_code(*index))
    }

    pub fn last_writer(&self) -> usize {
        self.writers().next_back().unwrap_or_default()
    }

    /// Where a step goes back to unless it says otherwise: to the first of the last writers that follow each other
    /// with no check, judge or question between them. Before any writer, it is the last step in which a role works.
    pub(super) fn usual_way_back(&self, index: usize) -> Option<usize> {
        let Some(last) = self.writers().rfind(|writer| *writer < index) else {
            return self.steps[..index].iter().rposition(Stage::is_work);
        };
        let in_a_row = (0..=last).rev().take_while(|earlier| self.steps[*earlier].is_work());
        in_a_row.filter(|earlier| self.writes_code(*earlier)).last()
    }

    /// The step that is given finished code to change: where the last checks go back to.
    pub fn builder_step(&self) -> usize {
        let last_checks =
            self.steps.iter().rfind(|stage| stage.action == Action::Checks { must_fail: false });
        let target = last_checks.and_then(|stage| stage.on_fail).unwrap_or_default();
        self.writers().find(|writer| *writer >= target).unwrap_or_else(|| self.last_writer())
    }

    /// The step whose checks must fail.
    pub fn failing_checks(&self) -> Option<usize> {
        self.steps.iter().position(|stage| stage.action == Action::Checks { must_fail: true })
    }
}
