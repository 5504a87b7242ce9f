//! A repository on a forge, as a remote's address or `gh` names it.

use std::fmt;
use std::time::Duration;

use super::gh::run_within;

/// In lower case, since GitHub ignores case in all three.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Project {
    pub host: String,
    pub owner: String,
    pub name: String,
}

impl Project {
    fn new(host: &str, owner: &str, name: &str) -> Option<Self> {
        let is_plain = |part: &str| {
            !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        if ![host, owner, name].into_iter().all(is_plain) || host.starts_with('-') {
            return None;
        }
        let host = host.to_lowercase();
        let is_github = ["www.github.com", "ssh.github.com"].contains(&host.as_str());
        Some(Self {
            host: if is_github { "github.com".to_owned() } else { host },
            owner: owner.to_lowercase(),
            name: name.to_lowercase(),
        })
    }

    /// `None` for a local path, and for any other address that is not a host with `OWNER/NAME`.
    pub fn of_remote(address: &str) -> Option<Self> {
        let (authority, path) = match address.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => address.split_once(':')?,
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        let (owner, name) = path.trim_matches('/').split_once('/')?;
        let project = Self::new(host, owner, name.strip_suffix(".git").unwrap_or(name))?;
        if address.starts_with("http://") || address.starts_with("https://") {
            return Some(project);
        }
        match real_ssh_host(host) {
            Some(host) => Self::new(&host, &project.owner, &project.name),
            None => Some(project),
        }
    }

    pub fn of_pull_request(address: &str) -> Option<Self> {
        Self::of_remote(address.rsplit_once("/pull/")?.0)
    }

    /// Reads `OWNER/NAME`, `HOST/OWNER/NAME` or an address, as `gh` takes them.
    pub fn named(text: &str, default_host: &str) -> Option<Self> {
        match text.split('/').collect::<Vec<_>>()[..] {
            _ if text.contains(':') => Self::of_remote(text),
            [owner, name] => Self::new(default_host, owner, name),
            [host, owner, name] => Self::new(host, owner, name),
            _ => None,
        }
    }

    /// The path of one of its resources in the REST API.
    pub fn api_path(&self, resource: &str) -> String {
        format!("repos/{}/{}/{resource}", self.owner, self.name)
    }
}

impl fmt::Display for Project {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}/{}", self.host, self.owner, self.name)
    }
}

/// The host behind an alias in the user's SSH settings. `ssh -G` only prints those, and connects to nothing.
fn real_ssh_host(alias: &str) -> Option<String> {
    let mut command = tokio::process::Command::new("ssh");
    command.args(["-G", "--", alias]);
    let output = run_within(command, "", Duration::from_secs(10)).ok()??;
    let settings = String::from_utf8_lossy(&output.stdout);
    settings.lines().find_map(|line| line.strip_prefix("hostname ")).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_address_names_the_same_project() {
        let expected = Project::new("example.invalid", "team", "shop");
        assert!(expected.is_some());
        for address in [
            "https://example.invalid/team/shop",
            "https://me:secret@Example.invalid:8443/Team/Shop.git/",
            "git@example.invalid:team/shop.git",
            "ssh://git@example.invalid:2222/team/shop.git",
        ] {
            assert_eq!(Project::of_remote(address), expected, "{address}");
        }
        assert_eq!(Project::of_pull_request("https://example.invalid/team/shop/pull/7"), expected);
        assert_eq!(Project::named("team/shop", "example.invalid"), expected);
        assert_eq!(Project::named("example.invalid/team/shop", "other.invalid"), expected);
    }

    #[test]
    fn a_path_or_an_odd_address_names_none() {
        for address in [
            "../team/shop.git",
            "/srv/a:team/shop.git",
            "file:///team/shop.git",
            "https://example.invalid/group/team/shop.git",
            "https://example.invalid/team/{repo}",
            "-oOption:team/shop",
        ] {
            assert_eq!(Project::of_remote(address), None, "{address}");
        }
    }
}
