//! The migration for macOS, where version 0.1 kept its settings and data in `~/Library`.

use std::io::ErrorKind;
use std::path::Path;

use super::{Code, Problem, Result, files};

const SETTINGS: &str = "Library/Preferences/tripdeck";
const DATA: &str = "Library/Application Support/tripdeck";

/// A folder that is there already stays as it is, and so does the former one.
pub(super) fn bring_over(home: &Path, settings: &Path, data: &Path) -> Result<()> {
    for (from, to) in [(home.join(SETTINGS), settings), (home.join(DATA), data)] {
        // One outside the home may be a throw-away folder that a script has named.
        if !from.is_dir() || to.exists() || !to.starts_with(home) {
            continue;
        }
        files::make_parent(to)?;
        match std::fs::rename(&from, to) {
            // Otherwise another Tripdeck has just moved it.
            Err(error) if error.kind() != ErrorKind::NotFound => {
                let cause = format!("{} cannot be moved to {}: {error}.", from.display(), to.display());
                return Err(Problem::new(Code::System, cause).hint("Move it there yourself."));
            }
            _ => {}
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::sh;

    fn files_after(before: &str, data: Option<&Path>) -> String {
        let guard = tempfile::tempdir().unwrap();
        let home = guard.path();
        sh(home, &format!("mkdir -p '{SETTINGS}' '{DATA}/plugins'; echo old > '{SETTINGS}/config.toml'"));
        sh(home, &format!("echo old > '{DATA}/plugins/mine'; {before}"));
        for _ in 0..2 {
            let usual = home.join(".local/share/tripdeck");
            bring_over(home, &home.join(".config/tripdeck"), data.unwrap_or(&usual)).unwrap();
        }
        sh(home, "grep -r . . | LC_ALL=C sort").trim().to_owned()
    }

    #[test]
    fn both_folders_move_whole() {
        assert_eq!(
            files_after("true", None),
            "./.config/tripdeck/config.toml:old\n./.local/share/tripdeck/plugins/mine:old"
        );
    }

    #[test]
    fn nothing_is_overwritten_or_moved_out_of_the_home() {
        let outside = tempfile::tempdir().unwrap();
        let newer = "mkdir -p .config/tripdeck; echo new > .config/tripdeck/config.toml";
        assert_eq!(
            files_after(newer, Some(&outside.path().join("tripdeck"))),
            format!(
                "./.config/tripdeck/config.toml:new\n./{DATA}/plugins/mine:old\n./{SETTINGS}/config.toml:old"
            )
        );
    }
}
