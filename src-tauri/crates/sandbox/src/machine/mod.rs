//! What programs need from the user's machine: toolchains, registry settings and variables.

mod guarded;
mod registries;
mod toolchains;
mod variables;
mod versions;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;

pub use guarded::guarded_files;
pub use registries::Registries;
pub use toolchains::Toolchains;
pub use variables::{is_credential, without_login};
pub use versions::project_folders;

use crate::Sandbox;

/// A user's home folder and environment.
#[derive(Debug, Clone)]
pub struct Machine {
    pub home: PathBuf,
    pub variables: BTreeMap<String, OsString>,
}

impl Machine {
    /// With this process's environment.
    pub fn new(home: PathBuf) -> Self {
        let named = |(name, value): (OsString, _)| Some((name.into_string().ok()?, value));
        Self { home, variables: std::env::vars_os().filter_map(named).collect() }
    }

    /// A variable that is set and not empty.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.variables.get(name)?.to_str().filter(|value| !value.is_empty())
    }

    /// The path that a variable names, or else the usual one in the home folder.
    pub fn folder(&self, variable: &str, usual: &str) -> PathBuf {
        self.path(variable).unwrap_or_else(|| self.home.join(usual))
    }

    pub fn path(&self, variable: &str) -> Option<PathBuf> {
        self.variables.get(variable).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// Takes from a sandbox the variables that lead to the user's own folders and session, and every credential that
    /// is not granted. Returns the names of those credentials.
    pub fn withhold(&self, sandbox: &mut Sandbox, is_granted: impl Fn(&str) -> bool) -> Vec<String> {
        variables::withhold(self, sandbox, is_granted)
    }
}

#[cfg(test)]
pub(crate) struct TestMachine {
    pub machine: Machine,
    _folder: tempfile::TempDir,
}

#[cfg(test)]
impl TestMachine {
    /// Its home is made by a script. In a variable, `~` is that folder.
    pub fn new(script: &str, variables: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        assert!(
            std::process::Command::new("sh")
                .args(["-ec", script])
                .current_dir(&home)
                .status()
                .unwrap()
                .success()
        );
        let expanded = |(name, value): &(&str, &str)| {
            ((*name).to_owned(), value.replace('~', home.to_str().unwrap()).into())
        };
        Self {
            machine: Machine { variables: variables.iter().map(expanded).collect(), home },
            _folder: folder,
        }
    }
}
