//! The machine and the user: their folders and their `PATH`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use etcetera::BaseStrategy;

use super::{Code, Problem, Result, environment, files, former_folders, platform};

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
        // On macOS too these are `~/.config` and `~/.local/share`, as other command-line tools have it.
        let folders = etcetera::choose_base_strategy().map_err(homeless)?;
        let program = std::env::current_exe().map_err(|error| {
            Problem::new(Code::System, format!("Tripdeck cannot find its own program: {error}"))
        })?;
        // Linux marks a program that was upgraded while it ran; the new one is at the old path.
        let replaced = program.to_str().and_then(|path| path.strip_suffix(" (deleted)")).map(PathBuf::from);
        let program = replaced.unwrap_or(program);
        let host = Self {
            // macOS names the link that it was started by, which leads into the app.
            program: dunce::canonicalize(&program).unwrap_or(program),
            home: folders.home_dir().to_owned(),
            config_home: folders.config_dir(),
            data_home: folders.data_dir(),
            path: std::env::var_os("PATH"),
        };
        if cfg!(target_os = "macos") {
            former_folders::bring_over(&host.home, &host.config_dir(), &host.data_dir())?;
        }
        Ok(host)
    }

    /// Starts this program again with the login shell's variables, which one that a launcher, `ssh` or `wsl` has
    /// started lacks.
    ///
    /// So agents, checks and hooks have the tools, proxies and keys that they have in a terminal. Returns if there is no need.
    pub fn restart_with_login_variables(&self) -> Result<()> {
        let has_terminal = std::env::var_os("TERM").is_some_and(|term| term != "dumb");
        // `wsl` names a terminal, and reads no profile.
        if has_terminal && std::env::var_os("WSL_DISTRO_NAME").is_none() {
            return Ok(());
        }
        self.restart_as_logged_in()
    }

    /// The same with or without a terminal.
    pub(crate) fn restart_as_logged_in(&self) -> Result<()> {
        const DONE: &str = "TRIPDECK_LOGIN_VARIABLES";
        let shell = std::env::var_os("SHELL").filter(|_| std::env::var_os(DONE).is_none());
        let Some(mut theirs) = shell.and_then(|shell| environment::of_login_shell(&shell)) else {
            return Ok(());
        };
        let folders = environment::merged_path(self.path.as_deref(), theirs.get("PATH").map(|path| &**path));
        theirs.extend(std::env::join_paths(&folders).ok().map(|path| ("PATH".to_owned(), path)));
        theirs.retain(|name, value| std::env::var_os(name).as_ref() != Some(value));
        if theirs.is_empty() {
            return Ok(());
        }
        let mut command = Command::new(&self.program);
        command.args(std::env::args_os().skip(1)).envs(theirs).env(DONE, "1");
        platform::replace_process(&mut command).map_err(Problem::at(&self.program))
    }

    /// A path as a user types it, with `~` for their home folder.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.home.join(rest))
    }

    pub(crate) fn data_dir(&self) -> PathBuf {
        self.data_home.join("tripdeck")
    }

    pub(crate) fn rehearsals_dir(&self) -> PathBuf {
        self.data_dir().join("rehearsals")
    }

    pub(crate) fn is_rehearsal(&self, root: &Path) -> bool {
        dunce::canonicalize(self.rehearsals_dir()).is_ok_and(|folder| root.starts_with(folder))
    }

    /// Where worktrees go by default. Below a hidden folder such as `.local`, Express and others would serve none of their files.
    pub(crate) fn worktrees_home(&self) -> PathBuf {
        let is_hidden = |inside: &Path| inside.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        if self.data_home.strip_prefix(&self.home).is_ok_and(is_hidden) {
            self.home.join("tripdeck-worktrees")
        } else {
            self.data_dir().join("worktrees")
        }
    }

    /// Makes the data folder, for the user alone.
    pub(crate) fn make_data_dir(&self) -> Result<()> {
        let folder = self.data_dir();
        files::make_private_dir(&folder)
            .and_then(|()| tempfile::tempfile_in(&folder).map(drop).map_err(Problem::writing(&folder)))
            .map_err(|problem| {
                problem.hint(
                    "Tripdeck keeps its caches and locks there. Make it writable, or set XDG_DATA_HOME to a folder that is.",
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
