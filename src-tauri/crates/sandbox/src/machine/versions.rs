//! The versions of tools that a project names, for a user whose shell has not switched to them.

use std::path::{Path, PathBuf};

use super::Machine;

const MISE: [&str; 5] =
    ["mise.toml", ".mise.toml", ".config/mise.toml", ".config/mise/config.toml", ".tool-versions"];

/// The folders that go first on `PATH`. Those of mise and asdf hold shims, which choose by the working folder.
pub fn project_folders(machine: &Machine, root: &Path) -> Vec<PathBuf> {
    let data = machine.folder("XDG_DATA_HOME", ".local/share");
    let mise = machine.path("MISE_DATA_DIR").unwrap_or_else(|| data.join("mise")).join("shims");
    let asdf = machine.folder("ASDF_DATA_DIR", ".asdf").join("shims");
    let mut folders = Vec::from_iter(nvm(machine, root));
    folders.extend(MISE.iter().any(|name| root.join(name).is_file()).then_some(mise));
    folders.extend(root.join(".tool-versions").is_file().then_some(asdf));

    let path = machine.variables.get("PATH").cloned().unwrap_or_default();
    let is_chosen = |folder: &PathBuf| {
        folder.ends_with("shims") && std::env::split_paths(&path).any(|own| own == *folder)
    };
    folders.retain(|folder| folder.is_dir() && !is_chosen(folder));
    folders
}

/// The newest installed Node.js that `.nvmrc` allows.
fn nvm(machine: &Machine, root: &Path) -> Option<PathBuf> {
    let nvm = machine.folder("NVM_DIR", ".nvm");
    let mut wanted = std::fs::read_to_string(root.join(".nvmrc")).ok()?;
    let first_word =
        |text: &str| Some(pattern!(r"(?m)^[\s\u{feff}]*([\w*][\w./*-]*)").captures(text)?[1].to_owned());
    // `lts/*` leads to `lts/jod`, and that to a version.
    for _ in 0..3 {
        let alias = first_word(&wanted).filter(|name| !name.contains(".."))?;
        wanted = std::fs::read_to_string(nvm.join("alias").join(&alias)).unwrap_or(alias);
    }
    let numbers = |text: &str| {
        text.trim()
            .trim_start_matches('v')
            .split('.')
            .map(|part| part.parse().ok())
            .collect::<Option<Vec<u32>>>()
    };
    let wanted = numbers(&wanted)?;
    let installed = std::fs::read_dir(nvm.join("versions/node")).ok()?.flatten();
    let versions = installed.filter_map(|entry| Some((numbers(entry.file_name().to_str()?)?, entry.path())));
    versions.filter(|(version, _)| version.starts_with(&wanted)).max().map(|(_, folder)| folder.join("bin"))
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;
    use crate::machine::TestMachine;

    fn chosen(script: &str, path: &str) -> Vec<String> {
        let installed = "mkdir -p shop .asdf/shims .nvm/alias/lts; cd .nvm; echo lts/jod > 'alias/lts/*'; echo v22.2.0 > alias/lts/jod
                         for version in 20.9.0 20.11.1 22.2.0; do mkdir -p versions/node/v$version/bin; done; cd ../shop";
        let test = TestMachine::new(&format!("{installed}; {script}"), &[("PATH", path)]);
        let home = &test.machine.home;
        let folders = project_folders(&test.machine, &home.join("shop"));
        folders.iter().map(|folder| folder.strip_prefix(home).unwrap().display().to_string()).collect()
    }

    #[test]
    fn nvmrc_names_a_version_its_start_or_an_alias() {
        for (text, version) in [("20", "20.11.1"), (r"v20.9.0\r", "20.9.0"), (r"# Ours\nlts/*", "22.2.0")] {
            assert_eq!(
                chosen(&format!("printf '{text}\\n' > .nvmrc"), ""),
                [format!(".nvm/versions/node/v{version}/bin")]
            );
        }
        assert_eq!(chosen("echo 2 > .nvmrc", ""), [""; 0]);
    }

    #[test]
    fn shims_are_added_only_where_the_project_uses_them_and_the_user_lacks_them() {
        assert_eq!(chosen("touch .tool-versions", "/usr/bin"), [".asdf/shims"]);
        assert_eq!(chosen("touch .tool-versions", "/usr/bin:~/.asdf/shims"), [""; 0]);
        assert_eq!(chosen("true", "/usr/bin"), [""; 0]);
    }
}
