//! Who is told when a runner leaves: the user if they are needed, and the backlog.

use crate::exec::notice::Notice;
use crate::exec::{Cause, Halt};
use crate::run::backlog::BacklogFiles;
use crate::run::store::Signal;
use crate::run::{Needs, Run, Status};
use crate::sys::{Result, cancel};

/// A stop that the user did not ask for is an interruption, from which the backlog carries on.
pub(super) fn by_system(run: &Run, halt: Halt) -> Halt {
    if halt.cause != Cause::Stopped || !cancel::is_signalled() || run.store.is_signalled(Signal::Stop) {
        return halt;
    }
    Halt::new(
        Cause::Interrupted,
        "The system ended the run, for example at a shutdown. Unfinished turns start again when you resume.",
    )
}

pub(super) fn report(run: &Run) -> Result<()> {
    // Nothing should start while the machine shuts down.
    if cancel::is_signalled() {
        return Ok(());
    }
    let Some(state) = run.store.state()? else { return Ok(()) };
    let is_users_turn = match state.status {
        Status::Waiting | Status::Blocked => true,
        Status::Done => {
            !BacklogFiles::of(&run.git).read().is_ok_and(|backlog| backlog.will_merge(run.name()))
        }
        _ => false,
    };
    if is_users_turn {
        let needs = state.needs.or((!run.record.in_place).then_some(Needs::Merge));
        Notice::of_run(&run.git.root, run.name(), state.status, needs, state.reason.as_deref())
            .send(&run.host);
    }
    BacklogFiles::wake_for(run);
    Ok(())
}
