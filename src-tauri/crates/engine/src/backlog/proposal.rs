//! Has one agent split a goal into tasks. They are held until the user accepts them.

use tripdeck_protocol::Consultation;
use tripdeck_protocol::task_list::{self, Earlier};

use super::import;
use crate::ops::consult;
use crate::ops::start::{self, NewRun};
use crate::repository::Repository;
use crate::run::Descriptor;
use crate::run::backlog::Hold;
use crate::sys::{Problem, Result};
use crate::turn::templates;
use crate::wire::{AddedTasks, TaskOptions};

const MOST_PROPOSED: usize = 50;

static CONSULTATION: Consultation =
    Consultation { name: "tasks", role: "planner", title: "Propose tasks", fault };

static DESCRIPTOR: Descriptor = consult::descriptor(&CONSULTATION, "Planner", templates!["tasks/turn.md"]);

/// The agent in `options` also makes the proposal.
pub fn run(repository: &Repository, goal: &str, options: &TaskOptions) -> Result<AddedTasks> {
    if goal.trim().is_empty() {
        return Err(Problem::refused("The goal is blank.").hint("Say what the tasks should achieve."));
    }
    // Whatever the options would be refused for is refused before anything is paid.
    super::tasks::check_options(repository, options)?;
    let new = NewRun {
        kind: &DESCRIPTOR,
        name: "tripdeck-plan",
        instruction: goal,
        choices: start::choices(&options.choices),
    };
    let (answer, spent) = consult::ask(repository, new, &CONSULTATION)?;

    let mut added = import::from_list(
        repository,
        &task_list::parse(&answer).map_err(Problem::refused)?,
        options,
        Some(Hold::Proposed),
    )?;
    added.notes.extend(spent.usd.map(|usd| format!("The proposal has cost ${usd:.2}.")));
    Ok(added)
}

fn fault(answer: &str) -> Option<String> {
    let tasks = match task_list::parse(answer) {
        Ok(list) => list.tasks,
        Err(cause) => return Some(cause),
    };
    if !(1..=MOST_PROPOSED).contains(&tasks.len()) {
        return Some(format!("Write a numbered list of 1 to {MOST_PROPOSED} tasks."));
    }
    tasks.iter().enumerate().find_map(|(index, task)| {
        let is_in_order =
            task.after.iter().all(|earlier| matches!(earlier, Earlier::Listed(other) if *other < index));
        (!is_in_order || task.name.is_some() || task.kind.is_some()).then(|| {
            format!(
                "Line {}: the only remark is `(after 1, 2)`, with the numbers of earlier tasks.",
                task.line
            )
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_proposal_is_a_list_whose_tasks_come_only_after_earlier_ones() {
        assert_eq!(fault("1. One\n2. Two (after 1)"), None);
        for answer in [
            "Nothing to do.",
            "1. One (after 2)\n2. Two",
            "1. One (after 9)",
            "1. One (after x)",
            "1. One (name: x)",
        ] {
            assert!(fault(answer).is_some(), "{answer}");
        }
    }
}
