//! Runs `[worktree] run` in each worktree, with the run's sandbox and ports, until it ends or is told to.

use std::time::Duration;

use futures::future::select_all;
use tripdeck_agents::{Ending, Watchdog};
use tripdeck_protocol::text::listed_briefly;

use super::desk::{Desk, Spot};
use super::{Runner, STOP_POLL, runtime};
use crate::run::Run;
use crate::store::Signal;
use crate::{AttemptState, Code, Problem, Result, files};

/// The id of its log.
pub(crate) const TRYOUT: &str = "try";
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);

/// Calls `started` once it can be seen to run.
pub(crate) fn try_out(run: Run, started: impl FnOnce()) -> Result<()> {
    let store = run.tryout_store();
    let _lock = store.try_lock()?.ok_or_else(|| Problem::new(Code::Held, "It is being tried already."))?;
    store.clear_signals()?;
    files::remove(&store.dir.join("attempts"))?;
    let runner = Runner { is_in_charge: false, ..Runner::new(run, None)? };
    runner.ports.remember(&runner.run);
    let (_watchdog, mut launches) = (Watchdog::start(None), Vec::new());
    for lane in &runner.lanes {
        if let Some(line) = &lane.run.config.worktree.run {
            let launch = runner.shell(&Desk::of(vec![Spot::of(lane)]), line)?;
            lane.run.begin_tryout()?;
            launches.push((line, tripdeck_agents::Launch { timeout: NO_LIMIT, ..launch }));
        }
    }
    let (log, runtime) = (
        store.begin_attempt(TRYOUT, "person", TRYOUT, "Try it", None, &runner.secrets)?,
        runtime(&store.dir)?,
    );
    started();
    let listen = async {
        while !store.is_signalled(Signal::Stop) {
            runner.lanes.iter().for_each(|lane| lane.run.touch_tryout());
            tokio::time::sleep(STOP_POLL).await;
        }
        runner.stop.cancel();
        std::future::pending().await
    };
    let all = async {
        // One part of a product is of no use without the others.
        let (first, _, others) =
            select_all(launches.iter().map(|(line, launch)| Box::pin(runner.run_logged(launch, line, &log))))
                .await;
        runner.stop.cancel();
        futures::future::join_all(others).await;
        first
    };
    let ending = runtime.block_on(async {
        tokio::select! { ending = all => ending, never = listen => never }
    });
    for lane in &runner.lanes {
        lane.run.touch_tryout();
        let left = lane.run.left_by_tryout()?;
        if !left.is_empty() {
            log.note(&format!(
                "It left {}. That stays in the worktree, and is not committed.",
                listed_briefly(&left)
            ));
        }
        lane.run.settle_tryout()?;
    }
    match ending {
        Ending::Finished => log.end(AttemptState::Accepted, &[]),
        Ending::Failed(how) | Ending::Unavailable(how) => {
            log.end(AttemptState::Failed, &[format!("It {how}.")])
        }
        _ => log.end(AttemptState::Cancelled, &[]),
    }
}
