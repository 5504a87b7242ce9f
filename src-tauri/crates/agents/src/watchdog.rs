//! Shells that wait on a pipe from the runner and, when it closes, kill what the runner has started.
//!
//! They find it by a mark in the environment, where `/proc` tells, so even outside its process group.

use std::fs::File;
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};

/// The variable with the mark, which every descendant inherits.
pub(crate) const TREE: &str = "TRIPDECK_PROCESS_TREE";

/// How all marks of this process begin.
static OURS: LazyLock<String> = LazyLock::new(|| {
    format!("{}-{}-", std::process::id(), std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros())
});

pub(crate) fn new_mark() -> String {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    format!("{}{}-", *OURS, COUNT.fetch_add(1, Ordering::Relaxed))
}

/// A process shows no environment while it changes its program, so one look is not enough.
fn shell(first: &str, mark: &str) -> Command {
    let script = format!(
        "read _; {first}
         for look in 1 2 3 4 5 6; do
           strays=$(grep -lsz '^{TREE}={mark}' /proc/[0-9]*/environ | cut -d/ -f3)
           if [ -n \"$strays\" ]; then kill -KILL $strays; elif [ $look != 1 ]; then break; fi
         done"
    );
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

/// Watches one program that has no sandbox to end its descendants.
pub(crate) fn for_program(group: u32, mark: &str) -> Option<tokio::process::Child> {
    tokio::process::Command::from(shell(&format!("kill -KILL -{group}"), mark)).spawn().ok()
}

/// Ends all programs of this process, should it die before it drops this.
///
/// A sandbox or a program's own watchdog takes a moment to set up, and misses a death within that moment.
pub struct Watchdog(Option<Child>);

impl Watchdog {
    /// It keeps `held` open until its work is done, and with that any lock on the file.
    pub fn start(held: Option<File>) -> Self {
        Self(shell(":", &OURS).stdout(held.map_or_else(Stdio::null, Stdio::from)).spawn().ok())
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.0.take().map(|mut shell| shell.kill().and_then(|()| shell.wait()));
    }
}
