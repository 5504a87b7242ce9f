//! Where new worktrees go: outside the checkout.
//!
//! Inside it, Node, Cargo and ESLint climb into the primary checkout for what a worktree lacks, and the user's
//! own test runner collects the run's tests.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tripdeck_git::Repository as Git;
use tripdeck_git::folders::real;

use crate::config::{self, Config};
use crate::sys::{Host, Result, files};

/// The folder in a checkout where other tools make worktrees.
pub const WORKTREES: &str = ".worktrees";

/// When a repository's git directory was made, where the system tells.
pub fn made_at(git: &Git) -> Option<SystemTime> {
    git.common_dir.metadata().and_then(|found| found.created()).ok()
}

/// The folder for a repository's worktrees, unless its configuration names one.
pub fn default_dir(host: &Host, git: &Git) -> PathBuf {
    // With the time, so that a new clone in the place of a deleted one does not meet that one's worktrees.
    let made = made_at(git).and_then(|time| jiff::Timestamp::try_from(time).ok()).unwrap_or_default();
    let id = tripdeck_plugin_host::digest(format!("{} {made}", git.common_dir.display()).as_bytes());
    real(&host.worktrees_home().join(format!("{}-{id:.8}", files::name_of(&git.root))))
}

/// The folder for a repository's new worktrees.
pub fn worktrees_dir(host: &Host, git: &Git, config: &Config) -> Result<PathBuf> {
    let Some(named) = &config.worktree.dir else { return Ok(default_dir(host, git)) };
    let dir = real(&config::expand(named.trim(), host, &git.root));
    let fault = if dir == git.root {
        "is the checkout itself"
    } else if dir.starts_with(&git.common_dir) {
        "is inside git's own folder"
    } else if dir.ancestors().any(Path::is_file) {
        "is a file, or is below one"
    } else {
        return Ok(dir);
    };
    let hint =
        format!("Name a folder such as \"../{}-worktrees\", or remove the key.", files::name_of(&git.root));
    Err(config::wrong(format!("worktree.dir is {named:?}, which {fault}"), hint))
}

/// A worktree's path as a run's record has it: from the primary checkout if it is in that, and otherwise whole.
pub fn recorded(git: &Git, worktree: &Path) -> String {
    worktree.strip_prefix(&git.root).unwrap_or(worktree).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    fn dir_for(shop: &Shop, named: &str) -> Result<PathBuf> {
        let config = Config::parse(&format!("[worktree]\ndir = {named:?}"))?;
        worktrees_dir(&shop.host, &shop.git, &config)
    }

    #[test]
    fn a_named_folder_is_taken_from_the_checkout_or_the_home() {
        let shop = Shop::new("");
        assert_eq!(dir_for(&shop, "../near").unwrap(), shop.root.with_file_name("near"));
        assert_eq!(dir_for(&shop, "~/far").unwrap(), shop.root.with_file_name("home").join("far"));
    }

    #[test]
    fn a_folder_that_cannot_hold_worktrees_is_refused() {
        let shop = Shop::new("");
        for (named, cause) in [
            (".", "the checkout itself"),
            (".git/x", "git's own folder"),
            ("README.md/x", "is a file"),
            (" ", "blank"),
        ] {
            let said = dir_for(&shop, named).unwrap_err().to_string();
            assert!(said.contains("worktree.dir") && said.contains(cause), "{said}");
        }
    }
}
