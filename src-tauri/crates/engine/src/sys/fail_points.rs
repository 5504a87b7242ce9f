//! Lets a test kill a runner or an operation at every point where a crash would matter. Release builds have none of this.
//!
//! A variable names a file with the points that were reached so far. The process adds the first that is not in it,
//! and kills itself. Starting it again and again so meets every point.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::threads::lock;

/// Before the first, nothing is a point.
static STAGE: Mutex<Option<Stage>> = Mutex::new(None);

struct Stage {
    name: String,
    file: PathBuf,
    /// An operation begins anew each time, so its acts can be counted. A runner goes on where the last one died.
    acts: Option<u32>,
}

/// The same act is another point in each step of a run.
pub fn enter(step: &str) {
    begin("TRIPDECK_FAIL_POINTS", step, None);
}

pub fn enter_operation(name: &str) {
    begin("TRIPDECK_OPERATION_FAIL_POINTS", name, Some(0));
}

fn begin(variable: &str, name: &str, acts: Option<u32>) {
    if cfg!(debug_assertions)
        && let Some(file) = std::env::var_os(variable)
    {
        *lock(&STAGE) = Some(Stage { name: name.to_owned(), file: file.into(), acts });
    }
}

pub fn reach(act: &str, path: &Path) {
    let Some(stage) = &mut *lock(&STAGE) else { return };
    stage.acts = stage.acts.map(|count| count + 1);
    let number = stage.acts.map(|count| format!(" {count}")).unwrap_or_default();
    // An attempt's number, a request's time and a saved patch's number change with each kill, which would never end.
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(|c| !c.is_ascii_digit()).collect();
    let point = format!("{}{number}: {act} {name}\n", stage.name);
    let reached = std::fs::read_to_string(&stage.file).unwrap_or_default();
    if !reached.contains(&point) && std::fs::write(&stage.file, reached + &point).is_ok() {
        #[cfg(unix)]
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    }
}
