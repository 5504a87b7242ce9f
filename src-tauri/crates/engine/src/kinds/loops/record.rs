//! What a new loop's record says, whether its mailbox is new or another tool's.

use super::DESCRIPTOR;
use super::mailbox::MailboxPlace;
use crate::config::Choices;
use crate::ops::start::{self, NewRun, StartingPoint};
use crate::repository::{OwnRun, Repository};
use crate::run::{Record, place};
use crate::sys::{Problem, Result};

pub(super) enum Checkout {
    Users,
    /// A worktree.
    Own(StartingPoint),
}

/// A loop that is not stored yet.
pub(super) fn new_run(
    repository: &Repository,
    place: &MailboxPlace,
    goal: &str,
    checkout: Checkout,
    choices: Choices,
) -> Result<OwnRun> {
    let git = &repository.git;
    let begun = NewRun { kind: &DESCRIPTOR, name: &place.name, instruction: goal, choices };
    let record = match checkout {
        Checkout::Own(base) => {
            start::with_worktree(repository, begun.record_from(repository, base)?, branch_of(&place.name))?
        }
        Checkout::Users => Record {
            worktree: place::recorded(git, &git.current),
            branch: git.current_branch().unwrap_or_default(),
            in_place: true,
            ..begun.record(repository, None)?
        },
    };
    repository.run_of(Record { documents: Some(place.dir.clone()), ..record })
}

pub(super) fn branch_of(name: &str) -> String {
    format!("loop/{name}")
}

pub(super) fn check_cap(cap: u32) -> Result<()> {
    match cap {
        1..1_000_000 => Ok(()),
        _ => Err(Problem::refused(format!("{cap} is not a valid cap on iterations."))
            .hint("Give a number from 1 to 999999.")),
    }
}
