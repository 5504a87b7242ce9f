//! The user takes a run's worktrees over, and hands them back.

use super::{check_has_worktrees, check_own_worktree, control, perform_on, reload};
use crate::repository::Repository;
use crate::run::operation::OperationKind;
use crate::sys::{Action, Code, Problem, Result, Suggestion};

pub fn begin(repository: &Repository, name: &str) -> Result<()> {
    perform_on(repository, name, OperationKind::Takeover, |_, run| {
        check_own_worktree(run, "Pause it, and edit as you would at any other time.")?;
        check_has_worktrees(run)?;
        control::clear_after_crash(run)?;
        run.preview().settle()?;
        run.set_taken_over(true)?;
        control::pause(run).map(drop)
    })
}

pub fn end(repository: &Repository, name: &str) -> Result<()> {
    perform_on(repository, name, OperationKind::Resume, |_, run| {
        if run.store.is_locked() && run.is_taken_over() {
            let cause =
                format!("`{name}` is still finishing its turns, so you do not have its worktree yet.");
            return Err(Problem::new(Code::Held, cause)
                .hint("Wait for that, or stop them.")
                .suggest(Suggestion::act(Action::Stop, name)));
        }
        let lock = run.lock()?;
        let run = reload::apply(run, false)?;
        run.set_taken_over(false)?;
        drop(lock);
        control::launch(&run)
    })
}
