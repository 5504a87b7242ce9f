//! The files that the programs on `PATH` need.
//!
//! The folder above `bin` may be a project or the home itself. It is opened only if it is plainly one installation.
//! Otherwise only the folders that installations have are.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::{Machine, guarded};
use crate::Sandbox;

/// Beside `bin` or `shims`: a prefix's usual folders, and those of pyenv, rbenv, asdf, mise and Volta.
const BESIDE_PROGRAMS: [&str; 14] = [
    "bin",
    "lib",
    "lib64",
    "libexec",
    "include",
    "share",
    "versions",
    "version",
    "installs",
    "plugins",
    "pyenv.d",
    "rbenv.d",
    "tools",
    "install/global",
];

/// Only a virtual environment, conda, Homebrew, a JDK or Go has one of these.
const MARKS: [&str; 5] = ["pyvenv.cfg", "conda-meta", "Cellar", "lib/modules", "go.env"];

/// Variables that name a toolchain or trusted certificates.
const NAMING: [&str; 17] = [
    "JAVA_HOME",
    "GOROOT",
    "ANDROID_HOME",
    "DOTNET_ROOT",
    "FLUTTER_ROOT",
    "GEM_HOME",
    "LD_LIBRARY_PATH",
    "PKG_CONFIG_PATH",
    "PLAYWRIGHT_BROWSERS_PATH",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "CARGO_HTTP_CAINFO",
    "GIT_SSL_CAINFO",
    "PIP_CERT",
];

#[derive(Debug, Default)]
pub struct Toolchains {
    pub paths: BTreeSet<PathBuf>,
    /// No part of a toolchain, whatever it looks like.
    home: PathBuf,
    searched: BTreeSet<PathBuf>,
}

impl Toolchains {
    pub fn new(machine: &Machine) -> Self {
        Self { home: machine.home.clone(), ..Self::default() }
    }

    pub fn of(machine: &Machine) -> Self {
        let mut found = Self::new(machine);
        found.add_search_path(machine.variables.get("PATH").map_or("".as_ref(), |path| path));
        for value in NAMING.iter().filter_map(|name| machine.variables.get(*name)) {
            std::env::split_paths(value).for_each(|path| found.add(path));
        }
        found.add_managers(machine);
        found
    }

    pub fn of_program(program: &Path) -> BTreeSet<PathBuf> {
        let mut found = Self { home: std::env::home_dir().unwrap_or_default(), ..Self::default() };
        found.add_program(program);
        found.paths
    }

    pub fn add_search_path(&mut self, path: &OsStr) {
        std::env::split_paths(path).for_each(|folder| self.add_programs_in(&folder));
    }

    pub fn add_programs_in(&mut self, folder: &Path) {
        // The system's own lead nowhere else, and are thousands. Under WSL, those of Windows cannot run inside.
        let is_systems = pattern!(r"^(?:(?:/usr)?/s?bin/?$|/mnt/[a-z]/)").is_match(&folder.to_string_lossy());
        if is_systems || !folder.is_absolute() || !folder.is_dir() || !self.searched.insert(folder.to_owned())
        {
            return;
        }
        // A link may have been laid to lead to something that is no program.
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let programs: Vec<PathBuf> = entries.filter(|path| which::which(path).is_ok()).collect();
        if programs.is_empty() {
            return;
        }
        self.add(folder.to_owned());
        self.add_installation(folder);
        programs.iter().filter(|path| path.is_symlink()).for_each(|path| self.add_program(path));
    }

    /// A program or any other file or folder, with the installation that it is a part of.
    pub fn add_program(&mut self, program: &Path) {
        let Ok(real) = dunce::canonicalize(program) else { return };
        self.add(program.to_owned());
        let Some(folder) = real.parent().filter(|_| !is_always_open(&real)) else { return };
        if folder.ends_with("bin") {
            self.add_programs_in(folder);
        } else {
            self.add_installation(folder);
        }
    }

    fn add_installation(&mut self, folder: &Path) {
        // As it is named, since the links on the way must lead there inside too.
        let named = folder.with_file_name("");
        let Ok(folder) = dunce::canonicalize(folder) else { return };
        if let Some(packages) = folder.ancestors().filter(|above| above.ends_with("node_modules")).last() {
            return self.add(packages.to_owned());
        }
        if has_version(&folder) && self.is_apart(&folder) {
            return self.add(folder);
        }
        let holds_programs = ["bin", "sbin", "shims", "condabin"].iter().any(|name| folder.ends_with(name));
        let Some(prefix) = folder.parent().filter(|prefix| holds_programs && self.is_apart(prefix)) else {
            return;
        };
        if has_version(prefix) || MARKS.iter().any(|mark| prefix.join(mark).exists()) {
            self.add(prefix.to_owned());
            return self.add_programs_in(&named.join("bin"));
        }
        // That one has every program's data, keyrings among it.
        let is_users = prefix.ends_with(".local");
        for name in BESIDE_PROGRAMS.iter().filter(|name| !is_users || name.starts_with("lib")) {
            self.add(prefix.join(name));
        }
    }

    /// What version managers read beside their programs. Each of rustup's toolchains is opened by itself, so that it
    /// can install further ones in the private home.
    fn add_managers(&mut self, machine: &Machine) {
        let rustup = machine.folder("RUSTUP_HOME", ".rustup");
        let toolchains = std::fs::read_dir(rustup.join("toolchains")).into_iter().flatten().flatten();
        toolchains.for_each(|entry| self.add(entry.path()));
        self.add(rustup.join("settings.toml"));
        // Outside the home it cannot make the folders that it expects.
        if !rustup.starts_with(&machine.home) {
            self.add(rustup);
        }
        for name in
            [".tool-versions", ".asdfrc", ".config/mise/config.toml", ".local/state/mise/trusted-configs"]
        {
            self.add(machine.home.join(name));
        }
    }

    /// Whether a folder is neither the home, nor above it, nor one that everybody shares.
    fn is_apart(&self, folder: &Path) -> bool {
        let real_home = dunce::canonicalize(&self.home).unwrap_or_default();
        !self.home.starts_with(folder) && !real_home.starts_with(folder) && folder != std::env::temp_dir()
    }

    fn add(&mut self, path: PathBuf) {
        let is_needed = |real: PathBuf| self.is_apart(&real) && !(real == path && is_always_open(&real));
        if path.is_absolute() && dunce::canonicalize(&path).is_ok_and(is_needed) {
            self.paths.insert(path);
        }
    }
}

/// Some folders of the system's have [guarded files](super::guarded_files), which a toolchain opens again.
fn is_always_open(path: &Path) -> bool {
    Sandbox::is_system_path(path) && !guarded::is_searched(path)
}

/// A project's checkout may have a version in its name too.
fn has_version(folder: &Path) -> bool {
    folder.file_name().is_some_and(|name| pattern!(r"\d\.\d").is_match(&name.to_string_lossy()))
        && !folder.join(".git").exists()
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::machine::TestMachine;

    /// Which of the files can be seen with this `PATH`.
    fn seen(path: &str, files: &str, links: &str) -> Vec<String> {
        let script = format!(
            "for file in {files}; do mkdir -p $(dirname $file); touch $file; case $file in */*bin/*|*/shims/*|*/tool) chmod +x $file; esac; done; {links}"
        );
        let test = TestMachine::new(&script, &[("PATH", path)]);
        let mut sandbox = Sandbox::default();
        sandbox.readable(Toolchains::of(&test.machine).paths);
        let layout = crate::layout::Layout::of(&sandbox);
        let is_seen = |file: &&str| layout.is_real(&test.machine.home.join(file));
        files.split_whitespace().filter(is_seen).map(str::to_owned).collect()
    }

    #[test]
    fn each_manager_brings_what_its_programs_need() {
        for (path, files) in [
            (
                "~/.nvm/versions/node/v22.1.0/bin",
                ".nvm/versions/node/v22.1.0/bin/node .nvm/versions/node/v22.1.0/etc/npmrc",
            ),
            (
                "~/.pyenv/shims",
                ".pyenv/shims/python .pyenv/libexec/pyenv .pyenv/versions/3.12.0/bin/python .pyenv/version",
            ),
            ("~/.cargo/bin", ".cargo/bin/cargo .rustup/settings.toml .rustup/toolchains/stable/bin/rustc"),
            (
                "~/.asdf/shims",
                ".asdf/shims/ruby .asdf/installs/ruby/3.3.0/bin/ruby .asdf/plugins/ruby/a .tool-versions",
            ),
            (
                "~/.local/share/mise/shims",
                ".local/share/mise/shims/go .local/share/mise/installs/go/1.23/bin/go",
            ),
            ("~/brew/bin", "brew/bin/jq brew/Cellar/jq/1.7/bin/jq brew/etc/openssl/cert.pem"),
            ("~/conda/condabin", "conda/condabin/conda conda/conda-meta/history conda/ssl/cacert.pem"),
            (
                "~/tools/node_modules/.bin",
                "tools/node_modules/.bin/tsc tools/node_modules/typescript/lib/tsc.js",
            ),
        ] {
            assert_eq!(seen(path, files, "").join(" "), files);
        }
    }

    #[test]
    fn a_folder_on_the_path_opens_nothing_of_the_users_beside_it() {
        for (path, program, private) in [
            ("~/bin", "bin/tool", "lib/notes .ssh/id"),
            ("~/.local/bin", ".local/bin/tool", ".local/share/keyrings/login"),
            ("~/.cargo/bin", ".cargo/bin/cargo", ".cargo/credentials.toml"),
            ("~/go/bin", "go/bin/gopls", "go/src/other/main.go"),
            ("~/shop-2.0/bin", "shop-2.0/bin/rails", "shop-2.0/.env shop-2.0/.git/config"),
            ("~/.ssh:~/tools", "tools/tool", ".ssh/id"),
            ("~:.:~/scripts", "scripts/tool", "taxes.txt"),
        ] {
            assert_eq!(seen(path, &format!("{program} {private}"), ""), [program]);
        }
    }

    #[test]
    fn a_link_on_the_path_leads_to_its_installation_and_that_to_its_interpreter() {
        let files = "venvs/poetry/pyvenv.cfg venvs/poetry/bin/poetry pythons/3.12.1/bin/python pythons/3.12.1/lib/os.py";
        let links = "mkdir bin; ln -s ../venvs/poetry/bin/poetry bin/; ln -s $PWD/pythons/3.12.1/bin/python venvs/poetry/bin/";
        assert_eq!(seen("~/bin", &format!("{files} venvs/other/secret"), links).join(" "), files);
    }
}
