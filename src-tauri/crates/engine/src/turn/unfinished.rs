//! Keeps the code of a turn that waits for the user, and lays it out again when the turn is repeated.

use tripdeck_protocol::Turn;

use crate::run::records::Asked;
use crate::run::{Lane, Store};
use crate::sys::Result;
use crate::sys::files::{self, Durability};
use crate::worktree::{Edit, Workdir};

pub(super) fn keep(lane: &Lane, turn: &Turn, edit: Option<&Edit>) -> Result<()> {
    let path = lane.run.store.accepted().unfinished_patch(&turn.id);
    files::write_with(&path, Durability::OnDisk, |file| match edit {
        Some(edit) => Ok(lane.git.diff(&edit.from, &edit.to).write_patch(file)?),
        None => Ok(()),
    })
}

/// Returns what the agent should know.
pub(super) fn restore(store: &Store, turn: &Turn, workdir: &Workdir) -> Result<Option<String>> {
    let patch = store.accepted().unfinished_patch(&turn.id);
    let Ok(found) = patch.metadata() else { return Ok(None) };
    let is_there = match workdir.checkouts.first() {
        Some(checkout) if found.len() > 0 && !checkout.git.is_users => checkout.git.apply(&patch).is_ok(),
        _ => true,
    };
    files::remove(&patch)?;
    let cause = if store.get_or_default::<Asked>()?.answered.contains_key(&turn.id) {
        "Your turn had to wait for the user, who has answered. Make any call that was cut short again."
    } else {
        "Your turn was ended at a call that had to wait for the user. Make it again in the very same words, \
         and you will get their answer."
    };
    let state = if is_there { "are in place" } else { "no longer apply, so make them again" };
    Ok(Some(format!("{cause} Your changes so far {state}.")))
}
