//! Lets a test kill the runner at every point where a crash would matter. Release builds have none of this.
//!
//! `TRIPDECK_FAIL_POINTS` names a file with the points that were reached so far. The runner adds
//! the first that is not in it, and kills itself. Resuming it again and again so meets every point.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

static ARMED: AtomicBool = AtomicBool::new(false);
/// The same act is another point in each step of a run.
static STAGE: Mutex<String> = Mutex::new(String::new());

pub(crate) fn enter(stage: impl FnOnce() -> String) {
    if cfg!(debug_assertions) && std::env::var_os("TRIPDECK_FAIL_POINTS").is_some() {
        *STAGE.lock().unwrap_or_else(PoisonError::into_inner) = stage();
        ARMED.store(true, Ordering::Relaxed);
    }
}

pub(crate) fn reach(act: &str, path: &std::path::Path) {
    let Some(file) =
        ARMED.load(Ordering::Relaxed).then(|| std::env::var_os("TRIPDECK_FAIL_POINTS")).flatten()
    else {
        return;
    };
    // An attempt's number and a saved patch's go up with each kill, which would never end.
    let name = crate::files::name_of(path);
    let name: Vec<&str> = name
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .split('.')
        .filter(|part| part.parse::<u32>().is_err())
        .collect();
    let point =
        format!("{}: {act} {}\n", STAGE.lock().unwrap_or_else(PoisonError::into_inner), name.join("."));
    let reached = std::fs::read_to_string(&file).unwrap_or_default();
    if !reached.contains(&point) && std::fs::write(&file, reached + &point).is_ok() {
        #[cfg(unix)]
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    }
}
