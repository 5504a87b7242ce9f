//! The OS sandbox: bubblewrap, with everything read-only but what is named.
//!
//! Reads and the network are not limited. The PID namespace ends every descendant, even one that
//! detached itself, when the program ends or the runner dies.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Package managers' download caches, relative to the home folder. None holds programs on `PATH`.
const CACHES: [&str; 14] = [
    ".cache",
    ".npm",
    ".cargo/registry",
    ".cargo/git",
    ".cargo/.package-cache",
    ".cargo/.package-cache-mutate",
    ".cargo/.global-cache",
    ".local/share/pnpm/store",
    ".yarn/berry/cache",
    ".bun/install/cache",
    "go/pkg",
    ".m2/repository",
    ".gradle/caches",
    ".nuget/packages",
];

#[derive(Debug, Clone, Default)]
pub struct Sandbox {
    /// Each path, and whether it is writable. The deepest rule for a file wins, then the last.
    rules: Vec<(PathBuf, bool)>,
}

impl Sandbox {
    /// A sandbox in which only temporary files and caches can be written.
    pub fn new(home: &Path, cache_dir: &Path) -> Self {
        // A folder that does not exist cannot be mounted, nor made from inside.
        for folder in [cache_dir, &home.join(".npm")] {
            let _ = std::fs::create_dir_all(folder);
        }
        let temporary = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into(), cache_dir.to_owned()];
        Self::default().writable(temporary).writable(CACHES.map(|cache| home.join(cache)))
    }

    pub fn writable(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.with(paths, true)
    }

    pub fn read_only(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.with(paths, false)
    }

    fn with(mut self, paths: impl IntoIterator<Item = PathBuf>, writable: bool) -> Self {
        self.rules.extend(paths.into_iter().map(|path| (path, writable)));
        self
    }

    /// The rules whose paths exist, with links resolved, in the order in which they are mounted.
    fn mounts(&self) -> Vec<(PathBuf, bool)> {
        let real = |(path, writable): &(PathBuf, bool)| Some((dunce::canonicalize(path).ok()?, *writable));
        let mut mounts: Vec<_> = self.rules.iter().filter_map(real).collect();
        mounts.sort_by_key(|(path, _)| path.components().count());
        mounts
    }

    /// Whether a path without links in it could be written from inside.
    pub fn is_writable(&self, path: &Path) -> bool {
        self.mounts()
            .iter()
            .rfind(|(mount, _)| path.starts_with(mount))
            .is_some_and(|(_, writable)| *writable)
    }

    /// Starts an empty sandbox, and says why that fails and what to do if it does.
    pub fn probe() -> Result<(), String> {
        if !cfg!(target_os = "linux") {
            return Err("the sandbox needs Linux".to_owned());
        }
        if which::which("bwrap").is_err() {
            return Err(
                "bubblewrap is not installed (Debian and Ubuntu: sudo apt install bubblewrap)".to_owned()
            );
        }
        let words = Self::default().wrap(&["/bin/sh".into(), "-c".into(), ":".into()], Path::new("/"));
        let output = Command::new("bwrap").args(&words[1..]).stdin(Stdio::null()).output();
        match output.map_err(|error| format!("bubblewrap could not be started: {error}"))? {
            output if output.status.success() => Ok(()),
            output => Err(format!(
                "bubblewrap needs unprivileged user namespaces, and cannot start here ({})",
                String::from_utf8_lossy(&output.stderr).trim()
            )),
        }
    }

    pub(crate) fn wrap(&self, command: &[OsString], folder: &Path) -> Vec<OsString> {
        // Root would otherwise keep the capability to mount things writable again.
        let fixed =
            "bwrap --die-with-parent --unshare-pid --cap-drop ALL --ro-bind / / --dev /dev --proc /proc";
        let mut words: Vec<OsString> = fixed.split(' ').map(OsString::from).collect();
        // Root needs this one to map its own id in a nested sandbox, such as Codex's.
        #[cfg(unix)]
        if rustix::process::geteuid().is_root() {
            words.extend(["--cap-add".into(), "CAP_SETFCAP".into()]);
        }
        for (path, writable) in self.mounts() {
            words.extend([
                if writable { "--bind-try" } else { "--ro-bind" }.into(),
                path.clone().into(),
                path.into(),
            ]);
        }
        words.extend(["--chdir".into(), folder.into(), "--".into()]);
        words.extend_from_slice(command);
        words
    }
}
