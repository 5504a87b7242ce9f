//! A failed result stands for its tree. If only plugins failed it, and the user has waived that since, it lapses.

use crate::run::records::{Asked, Checked, Decisions, Waivers};
use crate::run::waivers::Findings;
use crate::run::{Lane, Run};
use crate::sys::{Result, files};

/// The ids of the run's waivers, to be noted before the plugins are asked.
pub(super) fn given(run: &Run) -> Result<Vec<String>> {
    let Waivers { given, .. } = run.store.get_or_default()?;
    Ok(given.into_iter().map(|waiver| waiver.id).collect())
}

/// Whether the checks would now pass on the code that they failed on.
pub fn is_failure_waived(run: &Run) -> Result<bool> {
    // Work that is held back goes on first, and is checked in its turn.
    if !run.store.has::<Waivers>() || !run.store.get_or_default::<Decisions>()?.held.is_empty() {
        return Ok(false);
    }
    let waivers = given(run)?;
    let mut has_new_waiver = false;
    for lane in run.lanes() {
        let checked: Checked = lane.store.get_or_default()?;
        if has_failed(&lane, &checked)? {
            let Some(before) = checked.waivers_at_objection else { return Ok(false) };
            has_new_waiver |= before != waivers;
        }
    }
    Ok(has_new_waiver && Findings::of(run)?.blocking().next().is_none())
}

/// Whether there is a lane whose code only plugins fail.
pub fn could_be_waived(run: &Run) -> Result<bool> {
    for lane in run.lanes() {
        let checked: Checked = lane.store.get_or_default()?;
        if checked.waivers_at_objection.is_some() && has_failed(&lane, &checked)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_failed(lane: &Lane, checked: &Checked) -> Result<bool> {
    let Some((tree, false)) = &checked.last else { return Ok(false) };
    Ok(*tree == lane.code_tree(&*lane.tip()?)?)
}

/// Has the checks be due again, in the place of a builder's turn. Says whether they are.
pub fn let_lapse(run: &Run) -> Result<bool> {
    if !is_failure_waived(run)? {
        return Ok(false);
    }
    // Whatever the builder has asked about that failure is answered.
    for turn in run.store.update(|asked: &mut Asked| std::mem::take(&mut asked.open))?.keys() {
        let patch = run.store.accepted().unfinished_patch(turn);
        if patch.metadata().is_ok_and(|found| found.len() == 0) {
            files::remove(&patch)?;
        }
    }
    for lane in run.lanes() {
        lane.store.update(|checked: &mut Checked| {
            if checked.waivers_at_objection.take().is_some() {
                checked.last = None;
                checked.lapsed += 1;
            }
        })?;
    }
    Ok(true)
}
