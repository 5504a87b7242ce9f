//! The runner as a process: it takes the run's locks, says so to whoever started it, and stays
//! until the cycle halts with no request left.

use std::io::Write;
use std::path::Path;

use tripdeck_protocol::text::one_line;

use super::{Halt, Runner};
use crate::loops::Tenancy;
use crate::run::Run;
use crate::store::Lock;
use crate::{Code, Host, Problem, Repository, Result};

/// The first argument of a program that is started as a runner.
pub(crate) const ARGUMENT: &str = "--internal-runner";
/// The same for one that only commits the person's requests, and leaves the status as it is.
pub(crate) const REQUESTS_ONLY: &str = "--internal-requests";
/// What a runner tells the process that started it.
pub(crate) const READY: &str = "ready";
pub(crate) const HELD: &str = "held";

/// `None` if another process has the run, its mailbox or its checkout.
fn hold(run: Run) -> Result<Option<(Lock, Runner)>> {
    let Some(lock) = run.store.try_lock()? else { return Ok(None) };
    // A resume may have changed the record just before it let go of the lock.
    let run = Run::new(&run.host, &run.git, run.store.record()?.unwrap_or(run.record)).with_credentials()?;
    run.make_state_private()?;

    match Tenancy::take(&run) {
        Err(problem) if problem.code == Code::Held => Ok(None),
        tenancy => Ok(Some((lock, Runner::new(run, tenancy?)?))),
    }
}

pub(crate) fn serve(root: &Path, name: &str) -> Result<()> {
    crate::platform::leave_terminal();
    let run = Repository::open(&Host::detect()?, root)?.own(name)?;
    let (runtime, store) = (runtime(root)?, &run.store);
    let mut starter = Some(std::io::stdout());
    // The starter may be gone by now, which is no reason not to run.
    let mut tell = |word| drop(starter.take().map(|mut pipe| writeln!(pipe, "{word}")));
    loop {
        let Some((lock, mut runner)) = hold(run.clone())? else {
            tell(HELD);
            return Ok(());
        };
        run.end_tryout()?;
        store.clear_signals()?;
        runner.ports.remember(&run);
        runner.report(None)?;
        tell(READY);
        let known = store.requests();
        let outcome = runtime.block_on(runner.live());
        // Whoever sees the status may start another loop in the checkout at once.
        runner.tenancy = None;
        runner.report(Some(&outcome))?;
        drop(lock);
        // Whoever stored a request while we held the lock started no runner for it.
        let unseen = store.requests().iter().any(|request| !known.contains(request));
        if !unseen || matches!(outcome, Err(Halt::Paused | Halt::Stopped)) {
            return Ok(());
        }
    }
}

pub(crate) fn serve_requests(root: &Path, name: &str) -> Result<()> {
    let Some((lock, runner)) = hold(Repository::open(&Host::detect()?, root)?.own(name)?)? else {
        println!("{HELD}");
        return Ok(());
    };
    for lane in runner.run.lanes() {
        lane.settle_tryout()?;
        // The product may still be running.
        if runner.run.tryout_store().is_locked() {
            lane.begin_tryout()?;
        }
    }
    let outcome = runtime(root)?.block_on(runner.take_requests());
    drop((runner, lock));
    match outcome {
        Err(Halt::Blocked(_, reason) | Halt::Waiting(_, reason) | Halt::Refused(reason)) => {
            Err(Problem::new(Code::System, one_line(&reason)))
        }
        _ => {
            println!("{READY}");
            Ok(())
        }
    }
}

pub(crate) fn runtime(root: &Path) -> Result<tokio::runtime::Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Problem::at(root))
}
