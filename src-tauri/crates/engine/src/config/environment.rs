//! Whether a worktree is ready to run in: env files, dependencies, ports and shared state.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::detect::suggested_setup;
use crate::sys::env_file;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EnvironmentCheck {
    pub name: String,
    pub status: String,
    pub details: String,
    pub action: String,
}

impl EnvironmentCheck {
    pub fn is_ok(&self) -> bool {
        self.status == "ok"
    }
}

/// What is wrong, and what to do about it.
type Fault = Option<(String, String)>;

/// `own_ports` are the variables that a run sets itself, whatever the env files say.
pub fn check_environment(worktree: &Path, primary: &Path, own_ports: &[String]) -> Vec<EnvironmentCheck> {
    let check = |name: &str, status: &str, fine: &str, fault: Fault| {
        let status = if fault.is_some() { status } else { "ok" };
        let (details, action) = fault.unwrap_or_else(|| (fine.to_owned(), String::new()));
        EnvironmentCheck { name: name.to_owned(), status: status.to_owned(), details, action }
    };
    vec![
        check("env_files", "missing", "No env file is missing", env_files(worktree, primary)),
        check("dependencies", "missing", "No dependency folder is missing", dependencies(worktree)),
        check("ports", "conflict", "No configured port is in use", ports(worktree, own_ports)),
        check("shared_state", "conflict", "No lock is in the way", shared_state(worktree)),
    ]
}

fn first_of<'a>(folder: &Path, names: &[&'a str]) -> Option<&'a str> {
    names.iter().copied().find(|name| folder.join(name).exists())
}

fn env_files(worktree: &Path, primary: &Path) -> Fault {
    let expected = worktree.join(".env.example").exists() || primary.join(".env").exists();
    let action = match primary.join(".env").exists() {
        true => {
            "Copy it from the primary checkout, as `copy = [\".env\"]` under [worktree] does for every run"
        }
        false => "Copy .env.example to .env, and fill it in",
    };
    (expected && first_of(worktree, &env_file::USUAL).is_none())
        .then(|| ("The worktree has no .env".to_owned(), action.to_owned()))
}

fn dependencies(worktree: &Path) -> Fault {
    let ecosystems: [(&[&str], &[&str]); 5] = [
        (&["package.json"], &["node_modules", ".pnp.cjs"]),
        (&["requirements.txt", "pyproject.toml", "Pipfile"], &[".venv", "venv"]),
        (&["Gemfile"], &["vendor/bundle"]),
        (&["composer.json"], &["vendor"]),
        (&["mix.exs"], &["deps"]),
    ];
    let (manifest, folders) =
        ecosystems.iter().find_map(|(names, folders)| Some((first_of(worktree, names)?, folders)))?;
    if first_of(worktree, folders).is_some() {
        return None;
    }
    let usual = match manifest {
        "requirements.txt" => "python3 -m venv .venv && .venv/bin/pip install -r requirements.txt",
        "pyproject.toml" => "python3 -m venv .venv && .venv/bin/pip install -e .",
        "Pipfile" => "PIPENV_VENV_IN_PROJECT=1 pipenv install",
        "Gemfile" => "BUNDLE_PATH=vendor/bundle bundle install",
        "composer.json" => "composer install",
        "mix.exs" => "mix deps.get",
        _ => "npm install",
    };
    let install = suggested_setup(worktree).unwrap_or_else(|| usual.to_owned());
    let action = format!("Run `{install}` there, or make it the set-up command for every run");
    Some((format!("{manifest} is there, but {}/ is not", folders[0]), action))
}

pub fn is_port_taken(port: u16) -> bool {
    TcpListener::bind((Ipv4Addr::LOCALHOST, port)).is_err_and(|error| error.kind() == ErrorKind::AddrInUse)
}

fn ports(worktree: &Path, own: &[String]) -> Fault {
    let is_port = |name: &String| (name == "PORT" || name.ends_with("_PORT")) && !own.contains(name);
    let taken: Vec<String> = env_file::USUAL
        .iter()
        .flat_map(|name| env_file::read(&worktree.join(name)))
        .filter(|(name, value)| is_port(name) && value.parse().is_ok_and(is_port_taken))
        .map(|(_, port)| port)
        .collect();
    (!taken.is_empty()).then(|| {
        (
            format!("In use already: port {}", taken.join(", ")),
            "Use another port here, or list its variable under `ports` in [worktree]".to_owned(),
        )
    })
}

fn shared_state(worktree: &Path) -> Fault {
    let found = first_of(worktree, &[".lock", "tmp/pids", ".cache/lock"])?;
    Some((format!("{found} exists"), "Remove it if nothing is running here".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn statuses(worktree: &Path, primary: &Path) -> Vec<String> {
        check_environment(worktree, primary, &[])
            .into_iter()
            .map(|check| format!("{}:{}", check.name, check.status))
            .collect()
    }

    #[test]
    fn the_environment_check_covers_env_files_dependencies_ports_and_shared_state() {
        let (worktree, primary) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
        let (worktree, primary) = (worktree.path(), primary.path());
        assert_eq!(
            statuses(worktree, primary),
            ["env_files:ok", "dependencies:ok", "ports:ok", "shared_state:ok"]
        );
        for path in [primary.join(".env"), worktree.join("package.json"), worktree.join(".lock")] {
            std::fs::write(path, "").unwrap();
        }
        assert_eq!(
            statuses(worktree, primary),
            ["env_files:missing", "dependencies:missing", "ports:ok", "shared_state:conflict"]
        );
        let server = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        std::fs::write(
            worktree.join(".env"),
            format!("API_PORT=\"{}\"\r\n", server.local_addr().unwrap().port()),
        )
        .unwrap();
        assert_eq!(
            statuses(worktree, primary)[..3],
            ["env_files:ok", "dependencies:missing", "ports:conflict"]
        );
    }
}
