//! Starts a run's product for the user to try. It lasts no longer than the front end that asked, so it is no operation.

use std::sync::{Arc, mpsc};

use super::{check_has_worktrees, control, lock, start as starting};
use crate::config::Config;
use crate::repository::{OwnRun, Repository};
use crate::run::Run;
use crate::run::operation::OperationFiles;
use crate::runner::preview;
use crate::sys::{Action, Code, Problem, Result, Suggestion};

/// Returns once it is started.
pub fn start(repository: &Repository, name: &str) -> Result<()> {
    let own = repository.own(name)?;
    let _no_operation = lock(&OperationFiles::of(&repository.git.common_dir, own.name()))?;
    check_has_worktrees(&own)?;
    let run = with_present_command(&own)?;
    starting::check_ready(&run, &[])?;
    control::clear_after_crash(&run)?;
    let _run = run.store.try_lock()?.ok_or_else(|| {
        Problem::new(Code::Held, format!("`{name}` is running, and needs its worktree and its ports."))
            .hint("Pause the run first.")
            .suggest(Suggestion::act(Action::Pause, name))
    })?;
    run.preview().end()?;

    let (started, start) = mpsc::channel();
    std::thread::spawn(move || {
        if let Err(problem) = preview::serve(&run, || drop(started.send(Ok(())))) {
            let _ = started.send(Err(problem));
        }
    });
    start.recv().unwrap_or_else(|_| Err(Problem::new(Code::System, "It ended before it had started.")))
}

/// It is no gate, so the line is the one that the file has now.
fn with_present_command(run: &OwnRun) -> Result<Run> {
    let now = run.repository.engine.config(&run.home())?;
    let mut config = Config::clone(&run.config);
    config.worktree.run = now.worktree.run.clone();
    for (repo, table) in &mut config.repos {
        if let Some(own) = &mut table.worktree {
            own.run = now.in_repo(repo).worktree.run;
        }
    }
    let run = Run { config: Arc::new(config), ..Run::clone(run) };
    if run.lanes().iter().all(|lane| lane.config.worktree.run.is_none()) {
        return Err(Problem::new(Code::Config, "tripdeck.toml does not say how the product is started.")
            .hint(
                "Add a line such as `run = \"npm run dev\"` under [worktree]. It should listen on $PORT.",
            ));
    }
    Ok(run)
}
