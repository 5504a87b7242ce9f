//! Runs `[worktree] run` in each worktree, with the run's sandbox and ports, until it ends or is told to.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tripdeck_agents::{Ending, Launch, Watchdog};
use tripdeck_protocol::text::listed_briefly;

use crate::exec::{AttemptLog, Executor, NewAttempt};
use crate::run::store::{AttemptState, Signal};
use crate::run::{Preview, Run};
use crate::sys::{Code, Problem, Result, threads};
use crate::worktree::{Workdir, Worktrees};

const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);

/// Calls `on_started` once it can be seen to run.
pub fn serve(run: &Run, on_started: impl FnOnce()) -> Result<()> {
    let preview = run.preview();
    let store = preview.store();
    let _lock = store.try_lock()?.ok_or_else(|| Problem::new(Code::Held, "It is being tried already."))?;
    store.clear_signals()?;
    store.attempts().clear()?;

    let executor = Arc::new(Executor::new(run)?);
    executor.ports.remember(run);
    let worktrees = Worktrees::open(&executor)?;
    let _watchdog = Watchdog::start(None);
    let mut launches = Vec::new();
    for worktree in worktrees.all() {
        if let Some(line) = &worktree.lane.config.worktree.run {
            preview.begin(&worktree.lane)?;
            launches.push((
                line,
                Launch { timeout: NO_LIMIT, ..Workdir::in_worktrees([worktree]).shell(&executor, line) },
            ));
        }
    }
    let new = NewAttempt { role: "person", ..NewAttempt::chore(Preview::TURN, Preview::TURN, "Try it") };
    let log = AttemptLog::begin(&store, new, &executor.masks.output)?;
    on_started();

    let lanes = run.lanes();
    let beat = || lanes.iter().for_each(|lane| preview.beat(lane));
    let watch = || {
        beat();
        if store.is_signalled(Signal::Stop) {
            executor.signals.stop();
        }
    };
    let ending = threads::watched(watch, || run_until_one_ends(&executor, &launches, &log));

    beat();
    for lane in &lanes {
        let left = preview.leftovers(lane)?;
        if !left.is_empty() {
            log.note(&format!(
                "It left {}. That stays in the worktree, and is not committed.",
                listed_briefly(&left)
            ));
        }
    }
    preview.settle()?;
    match ending {
        Some(Ending::Finished) => log.end(AttemptState::Accepted, &[]),
        Some(Ending::Failed(how) | Ending::Unavailable(how)) => {
            log.end(AttemptState::Failed, &[format!("It {how}.")])
        }
        _ => log.end(AttemptState::Cancelled, &[]),
    }
}

/// One part of a product is of no use without the others. Returns how the first ended.
fn run_until_one_ends(
    executor: &Executor,
    launches: &[(&String, Launch)],
    log: &AttemptLog,
) -> Option<Ending> {
    let first = OnceLock::new();
    std::thread::scope(|scope| {
        for (line, launch) in launches {
            let first = &first;
            scope.spawn(move || {
                let ending = executor.launcher.run_logged(launch, line, log);
                first.get_or_init(|| ending);
                executor.signals.stop();
            });
        }
    });
    first.into_inner()
}
