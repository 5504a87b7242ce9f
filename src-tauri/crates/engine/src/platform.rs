//! All that the engine does differently on Unix and on Windows.

pub(crate) use system::*;

#[cfg(unix)]
mod system {
    use std::path::Path;

    /// The words before a shell line.
    pub(crate) const SHELL: [&str; 2] = ["sh", "-c"];

    pub(crate) fn link(from: &Path, to: &Path) -> std::io::Result<()> {
        std::os::unix::fs::symlink(from, to)
    }

    /// The bytes that can still be written in a folder, where the system tells.
    pub(crate) fn free_space(folder: &Path) -> Option<u64> {
        rustix::fs::statvfs(folder).ok().map(|disk| disk.f_bavail.saturating_mul(disk.f_frsize))
    }

    pub(crate) fn is_alive(pid: u32) -> bool {
        let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
        pid.is_some_and(|pid| rustix::process::test_kill_process(pid) != Err(rustix::io::Errno::SRCH))
    }

    /// Keeps the terminal's Ctrl-C and hang-up away. It fails only for a process that leads its group.
    pub(crate) fn leave_terminal() {
        let _ = rustix::process::setsid();
    }

    /// Returns only if it fails.
    pub(crate) fn replace_process(command: &mut std::process::Command) -> std::io::Result<()> {
        Err(std::os::unix::process::CommandExt::exec(command))
    }

    /// Resolves when the system asks the process to end.
    pub(crate) async fn termination() {
        match tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
            Ok(mut signal) => signal.recv().await.unwrap_or_default(),
            Err(_) => std::future::pending().await,
        }
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    use std::path::Path;

    pub(crate) const SHELL: [&str; 2] = ["cmd", "/C"];

    pub(crate) fn link(from: &Path, to: &Path) -> std::io::Result<()> {
        if from.is_dir() { symlink_dir(from, to) } else { symlink_file(from, to) }
    }

    pub(crate) fn free_space(_: &Path) -> Option<u64> {
        None
    }

    /// Taking a live process for dead would be the worse error.
    pub(crate) fn is_alive(_: u32) -> bool {
        true
    }

    pub(crate) fn leave_terminal() {}

    pub(crate) fn replace_process(command: &mut std::process::Command) -> std::io::Result<()> {
        std::process::exit(command.status()?.code().unwrap_or(1))
    }

    pub(crate) async fn termination() {
        std::future::pending().await
    }
}
