//! Tells a provisioning repository from an ordinary one by the names at its root.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    pub is_provisioning: bool,
    pub signals: Vec<String>,
    pub system_changes_authorized: bool,
}

impl Detection {
    /// `entries` are the names in the repository's root; a folder's ends in `/`.
    pub fn of(repository_name: &str, entries: &[String]) -> Self {
        let has = |names: &[&str]| entries.iter().any(|entry| names.contains(&entry.as_str()));
        let application = has(&["package.json", "Cargo.toml", "go.mod"]);
        let signals = [
            ("repo_name_dotfiles", repository_name.to_lowercase().contains("dotfiles")),
            ("ansible", has(&["ansible.cfg", "playbooks/"])),
            ("vagrant", has(&["Vagrantfile"])),
            ("chezmoi", entries.iter().any(|entry| entry.starts_with(".chezmoi"))),
            ("terraform", entries.iter().any(|entry| entry.ends_with(".tf"))),
            ("pulumi", has(&["Pulumi.yaml"])),
            ("nix", has(&["flake.nix", "configuration.nix"])),
            ("brewfile_standalone", has(&["Brewfile"]) && !application),
            (
                "provisioning_script",
                has(&["install.sh", "setup.sh"]) && !application && !has(&["pyproject.toml"]),
            ),
        ];
        let signals: Vec<String> =
            signals.iter().filter(|(_, found)| *found).map(|(name, _)| (*name).to_owned()).collect();
        Self { is_provisioning: !signals.is_empty(), system_changes_authorized: signals.len() >= 2, signals }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn detect(name: &str, entries: &[&str]) -> Detection {
        Detection::of(name, &entries.iter().map(|entry| (*entry).to_owned()).collect::<Vec<_>>())
    }

    #[test]
    fn system_changes_need_two_signals() {
        let one = detect("shop", &["main.tf"]);
        assert!(one.is_provisioning && !one.system_changes_authorized);
        let two = detect("My-DotFiles", &["Brewfile"]);
        assert_eq!(two.signals, ["repo_name_dotfiles", "brewfile_standalone"]);
        assert!(two.system_changes_authorized);
    }

    #[test]
    fn an_applications_install_script_is_no_signal() {
        assert_eq!(detect("shop", &["Brewfile", "install.sh", "go.mod"]), Detection::default());
        assert_eq!(detect("shop", &["setup.sh", "pyproject.toml"]), Detection::default());
    }
}
