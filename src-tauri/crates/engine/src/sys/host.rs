//! The machine and the user: their folders and their `PATH`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use etcetera::BaseStrategy;
use indexmap::IndexSet;

use super::{Code, Problem, Result, files, platform};

#[derive(Debug, Clone)]
pub struct Host {
    /// This program, which also serves as the runner.
    pub(crate) program: PathBuf,
    pub(crate) home: PathBuf,
    /// The user's folders, above Tripdeck's own.
    pub(crate) config_home: PathBuf,
    data_home: PathBuf,
    /// Where agents are looked for.
    pub(crate) path: Option<OsString>,
}

impl Host {
    pub fn detect() -> Result<Self> {
        let homeless = |_| Problem::new(Code::System, "The home folder is unknown.").hint("Set HOME.");
        let folders = etcetera::base_strategy::choose_native_strategy().map_err(homeless)?;
        let program = std::env::current_exe().map_err(|error| {
            Problem::new(Code::System, format!("Tripdeck cannot find its own program: {error}"))
        })?;
        // Linux marks a program that was upgraded while it ran; the new one is at the old path.
        let replaced = program.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from);
        Ok(Self {
            program: replaced.unwrap_or(program),
            home: folders.home_dir().to_owned(),
            config_home: folders.config_dir(),
            data_home: folders.data_dir(),
            path: std::env::var_os("PATH"),
        })
    }

    /// Starts this program again with the login shell's `PATH`, which one that a launcher has started lacks.
    ///
    /// So `gh`, the checks and git's hooks find what they find in a terminal. Returns if there is no need.
    pub fn restart_with_login_path(&self) -> Result<()> {
        const DONE: &str = "TRIPDECK_LOGIN_PATH";
        let has_terminal = std::env::var_os("TERM").is_some_and(|term| term != "dumb");
        if has_terminal || std::env::var_os(DONE).is_some() {
            return Ok(());
        }
        let theirs = std::env::var_os("SHELL").and_then(|shell| login_path(&shell));
        let ours: IndexSet<PathBuf> = self.path.iter().flat_map(std::env::split_paths).collect();
        let all: IndexSet<PathBuf> =
            theirs.iter().flat_map(std::env::split_paths).chain(ours.clone()).collect();
        if all.iter().eq(&ours) {
            return Ok(());
        }
        let Ok(path) = std::env::join_paths(&all) else { return Ok(()) };
        let mut command = Command::new(&self.program);
        command.args(std::env::args_os().skip(1)).env("PATH", path).env(DONE, "1");
        platform::replace_process(&mut command).map_err(Problem::at(&self.program))
    }

    /// A path as a user types it, with `~` for their home folder.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }

    pub(crate) fn data_dir(&self) -> PathBuf {
        self.data_home.join("tripdeck")
    }

    /// Makes that folder, for the user alone.
    pub(crate) fn make_data_dir(&self) -> Result<()> {
        let folder = self.data_dir();
        files::make_private_dir(&folder)
            .and_then(|()| tempfile::tempfile_in(&folder).map(drop).map_err(Problem::writing(&folder)))
            .map_err(|problem| {
                problem.hint(
                    "Tripdeck keeps its worktrees and locks there. Make it writable, or set XDG_DATA_HOME to a folder that is.",
                )
            })
    }

    /// A machine whose user has all their folders in `home`.
    #[cfg(test)]
    pub(crate) fn in_folder(home: &Path) -> Self {
        Self {
            // A sandbox starts with it, so the tests need it built.
            program: std::env::current_exe().unwrap().with_file_name("../tripdeck").canonicalize().unwrap(),
            home: home.to_owned(),
            config_home: home.join(".config"),
            data_home: home.join(".local/share"),
            path: std::env::var_os("PATH"),
        }
    }

    pub(crate) fn config_dir(&self) -> PathBuf {
        self.config_home.join("tripdeck")
    }
}

fn login_path(shell: &std::ffi::OsStr) -> Option<OsString> {
    const PATIENCE: Duration = Duration::from_secs(3);
    let mut command = Command::new(shell);
    // Through `env`, since a profile may print anything, and not every shell joins its PATH with colons.
    let mut child = command
        .args(["-i", "-l", "-c", "env"])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let pipe = child.stdout.take()?;
    let (sender, found) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let mut lines = std::io::BufRead::lines(std::io::BufReader::new(pipe)).map_while(std::io::Result::ok);
        sender.send(lines.find_map(|line| line.strip_prefix("PATH=").map(OsString::from)))
    });
    let path = found.recv_timeout(PATIENCE).ok().flatten();
    // It has either said what it had to, or hangs.
    let _ = child.kill().and_then(|()| child.wait());
    path
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn the_login_shells_path_is_found_behind_whatever_its_profile_prints() {
        use std::os::unix::fs::PermissionsExt;
        let folder = tempfile::tempdir().unwrap();
        let shell = folder.path().join("shell");
        std::fs::write(&shell, "#!/bin/sh\necho Welcome\nPATH=/opt/agents:/usr/bin:/bin\neval \"$4\"\n")
            .unwrap();
        std::fs::set_permissions(&shell, std::fs::Permissions::from_mode(0o755)).unwrap();
        assert_eq!(super::login_path(shell.as_os_str()).unwrap(), "/opt/agents:/usr/bin:/bin");
    }
}
