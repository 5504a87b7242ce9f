//! The OS sandbox: bubblewrap, with everything read-only but what is named.
//!
//! Reads and the network are not limited. The PID namespace ends every descendant, even one that
//! detached itself, when the program ends or the runner dies.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// Each package manager's folder below the home folder, the variable that moves it, and its download
/// caches in there. None of those holds programs on `PATH`.
const CACHES: [(&str, &str, &[&str]); 8] = [
    (
        ".cargo",
        "CARGO_HOME",
        &["registry/", "git/", ".package-cache", ".package-cache-mutate", ".global-cache"],
    ),
    (".local/share/pnpm", "PNPM_HOME", &["store/"]),
    (".yarn", "", &["berry/cache/"]),
    (".bun", "BUN_INSTALL", &["install/cache/"]),
    ("go", "GOPATH", &["pkg/"]),
    (".m2", "", &["repository/"]),
    (".gradle", "GRADLE_USER_HOME", &["caches/"]),
    (".nuget", "", &["packages/"]),
];

/// Variables that name a cache itself.
const MOVED_CACHES: [&str; 5] =
    ["npm_config_cache", "NPM_CONFIG_CACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR", "GOMODCACHE"];

#[derive(Debug, Clone, Default)]
pub struct Sandbox {
    /// The deepest rule for a file wins, then the last.
    rules: Vec<(PathBuf, Rule)>,
}

#[derive(Debug, Clone, PartialEq)]
enum Rule {
    ReadOnly,
    Writable,
    Hidden,
    /// This other file or folder is seen there, read-only.
    Shows(PathBuf),
}

impl Sandbox {
    /// A sandbox in which only temporary files and caches can be written.
    pub fn new(home: &Path, cache_dir: &Path) -> Self {
        let named =
            |variable: &str| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
        let mut folders = vec![cache_dir.to_owned(), home.join(".cache"), home.join(".npm")];
        folders.extend(MOVED_CACHES.into_iter().filter_map(named));
        let mut files = Vec::new();
        for (usual, variable, caches) in CACHES {
            let own = Some(named(variable).unwrap_or_else(|| home.join(usual))).filter(|own| own.is_dir());
            for (own, cache) in own.iter().flat_map(|own| caches.iter().map(move |cache| (own, cache))) {
                if cache.ends_with('/') { &mut folders } else { &mut files }.push(own.join(cache));
            }
        }
        // A folder that does not exist cannot be mounted, nor made from inside.
        folders
            .iter()
            .filter(|folder| !folder.exists())
            .for_each(|folder| drop(std::fs::create_dir_all(folder)));
        let temporary = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()];
        Self::default().writable(temporary).writable(folders).writable(files)
    }

    pub fn writable(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.with(paths, &Rule::Writable)
    }

    pub fn read_only(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.with(paths, &Rule::ReadOnly)
    }

    /// A folder then looks empty, and a file cannot be opened.
    pub fn hidden(self, paths: impl IntoIterator<Item = PathBuf>) -> Self {
        self.with(paths, &Rule::Hidden)
    }

    pub fn showing(self, source: PathBuf, in_place_of: PathBuf) -> Self {
        self.with([in_place_of], &Rule::Shows(source))
    }

    /// Those that have a rule.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.rules.iter().map(|(path, _)| path.clone())
    }

    fn with(mut self, paths: impl IntoIterator<Item = PathBuf>, rule: &Rule) -> Self {
        self.rules.extend(paths.into_iter().map(|path| (path, rule.clone())));
        self
    }

    /// The rules whose paths exist, with links resolved, in the order in which they are mounted.
    fn mounts(&self) -> Vec<(PathBuf, &Rule)> {
        let existing =
            self.rules.iter().filter_map(|(path, rule)| Some((dunce::canonicalize(path).ok()?, rule)));
        let mut mounts: Vec<_> = existing.collect();
        mounts.sort_by_key(|(path, _)| path.components().count());
        // Each mount costs a start about a millisecond, and most rules only repeat what holds above them.
        let mut needed: Vec<(PathBuf, &Rule)> = Vec::new();
        for (path, rule) in mounts {
            needed.retain(|(other, _)| *other != path);
            let above = needed.iter().rfind(|(other, _)| path.starts_with(other));
            if above.map_or(&Rule::ReadOnly, |(_, rule)| rule) != rule {
                needed.push((path, rule));
            }
        }
        needed
    }

    /// Whether a path without links in it could be written from inside.
    pub fn is_writable(&self, path: &Path) -> bool {
        self.mounts()
            .iter()
            .rfind(|(mount, _)| path.starts_with(mount))
            .is_some_and(|(_, rule)| **rule == Rule::Writable)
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
        for (path, rule) in self.mounts() {
            let (option, source) = match rule {
                Rule::ReadOnly => ("--ro-bind", Some(path.as_path())),
                Rule::Writable => ("--bind-try", Some(path.as_path())),
                Rule::Shows(source) => ("--ro-bind-try", Some(source.as_path())),
                Rule::Hidden if path.is_dir() => ("--tmpfs", None),
                Rule::Hidden => ("--ro-bind", Some(Path::new("/dev/null"))),
            };
            words.push(option.into());
            words.extend(source.into_iter().chain([path.as_path()]).map(OsString::from));
        }
        words.extend(["--chdir".into(), folder.into(), "--".into()]);
        words.extend_from_slice(command);
        words
    }
}
