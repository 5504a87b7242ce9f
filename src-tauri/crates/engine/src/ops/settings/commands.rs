//! The set-up and the checks that a run would go on with, so that the user can correct them where it has stopped.

use toml_edit::{DocumentMut, Item, TableLike};

use super::{checks, edit, invalid};
use crate::config::edit::{check_value, set, table_in};
use crate::config::{self, Config};
use crate::ops::reload;
use crate::repository::OwnRun;
use crate::sys::Result;
use crate::wire::{Check, Commands};

/// One entry for each of its repositories. What the settings leave out is as it is found in the project's files.
pub fn of_run(run: &OwnRun) -> Result<Vec<Commands>> {
    let config = reload::settings_now(run)?.config;
    Ok(run.lanes().iter().map(|lane| commands(&config, lane.id.repo())).collect())
}

/// Writes those that differ from `before` to the settings of the run's repository, or of its workspace.
pub fn save(run: &OwnRun, before: &[Commands], after: &[Commands]) -> Result<()> {
    let in_use = reload::settings_now(run)?.config;
    let check = |text: &str| run.repository.engine.check_config(&run.home(), &Config::parse(text)?);
    config::edit::file(&Config::path(&run.home()), check, |text| apply(text, &in_use, before, after))
}

fn commands(config: &Config, repo: Option<String>) -> Commands {
    let own = config.in_repo(repo.as_deref().unwrap_or_default());
    let checks = own.checks.into_iter().map(|(name, table)| Check { name, command: table.run }).collect();
    Commands { repo, setup: own.worktree.setup.unwrap_or_default(), checks }
}

fn apply(text: &str, in_use: &Config, before: &[Commands], after: &[Commands]) -> Result<String> {
    let mut document = edit::parse(text)?;
    let written = Config::parse(text)?;
    let shared_worktree = document.get("worktree").cloned();

    for (old, new) in before.iter().zip(after).filter(|(old, new)| old != new) {
        let repo = new.repo.as_deref().unwrap_or_default();
        let are_found = written.in_repo(repo).lacks_checks;
        let table = own_table(&mut document, new.repo.as_deref())?;

        // Checks of its own replace all that were found or shared, so the others are written down with them.
        if are_found || (old.checks != new.checks && !table.contains_key("checks")) {
            write_checks(table, &in_use.in_repo(repo));
        }
        if old.checks != new.checks {
            checks::apply(table, &old.checks, &new.checks)?;
        }

        // No set-up is looked for once there are checks.
        let is_setup_found = written.in_repo(repo).worktree.setup.is_none() && !old.setup.is_empty();
        if old.setup != new.setup || (are_found && is_setup_found) {
            if let Some(shared) = shared_worktree.as_ref().filter(|_| !table.contains_key("worktree")) {
                copy_worktree(table, shared);
            }
            let line = new.setup.trim();
            set(table, &["worktree", "setup"].map(str::to_owned), (!line.is_empty()).then(|| line.into()));
        }
    }
    Ok(document.to_string())
}

/// `[repos.NAME]` in a workspace, so that a correction for one repository changes no other.
fn own_table<'a>(document: &'a mut DocumentMut, repo: Option<&str>) -> Result<&'a mut dyn TableLike> {
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for key in repo.into_iter().flat_map(|repo| ["repos", repo]) {
        let inner = table.entry(key).or_insert_with(config::edit::implicit_table).as_table_like_mut();
        table = inner.ok_or_else(|| invalid(format!("`{key}` is not a table."), "Correct the file."))?;
    }
    Ok(table)
}

fn write_checks(parent: &mut dyn TableLike, config: &Config) {
    let Some(table) = table_in(parent, "checks") else { return };
    for (name, check) in &config.checks {
        table.insert(name, Item::Value(check_value(check)));
    }
}

/// A repository's `worktree` replaces the whole of the workspace's, apart from the folder that all of them share.
fn copy_worktree(parent: &mut dyn TableLike, shared: &Item) {
    let (Some(table), Some(shared)) = (table_in(parent, "worktree"), shared.as_table_like()) else { return };
    for (key, item) in shared.iter().filter(|(key, _)| *key != "dir") {
        table.insert(key, item.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WORKSPACE: &str = "[checks]\ntest = { run = 'make test', paths = ['src'], timeout = '5m' }\nlint = 'make lint'\n\n\
                             [worktree]\ndir = '../trees'\ncopy = ['.env']\nsetup = 'make deps'\n";

    /// `found` stands for what the project's files call for, where `text` has no checks.
    fn corrected(
        text: &str,
        found: &str,
        repos: &[Option<&str>],
        change: impl FnOnce(&mut Commands),
    ) -> Config {
        let in_use = Config::parse(&format!("{text}\n{found}")).unwrap();
        let before: Vec<Commands> =
            repos.iter().map(|repo| commands(&in_use, repo.map(str::to_owned))).collect();
        let mut after = before.clone();
        change(&mut after[0]);

        let config = Config::parse(&apply(text, &in_use, &before, &after).unwrap()).unwrap();
        for wanted in after {
            assert_eq!(commands(&config, wanted.repo.clone()), wanted);
        }
        config
    }

    fn in_workspace(text: &str, change: impl FnOnce(&mut Commands)) -> Config {
        corrected(text, "", &[Some("api"), Some("web")], change)
    }

    #[test]
    fn a_shared_check_is_corrected_for_one_repository_and_keeps_its_other_keys() {
        let config = in_workspace(WORKSPACE, |api| api.checks[0].command = "make check".into());

        let (own, shared) = (&config.in_repo("api").checks["test"], &config.checks["test"]);
        assert_eq!((&own.paths, own.timeout), (&shared.paths, shared.timeout));
        assert_eq!(config.repos["api"].worktree, None);
        assert!(!config.repos.contains_key("web"));
    }

    #[test]
    fn a_shared_set_up_is_corrected_for_one_repository_which_still_gets_its_files() {
        for line in ["npm ci", ""] {
            let config = in_workspace(WORKSPACE, |api| api.setup = line.into());

            assert_eq!(config.in_repo("api").worktree.copy, [".env"]);
            assert_eq!(config.repos["api"].checks, None);
        }
    }

    #[test]
    fn a_repositorys_own_tables_are_changed_however_they_are_written() {
        let inline = "repos = { api = { base = 'dev', checks = { unit = 'x' } } }\n";
        for text in [
            format!("{inline}{WORKSPACE}"),
            format!("{WORKSPACE}[repos.api]\nbase = 'dev'\nchecks.unit = 'x'\n"),
        ] {
            let config =
                in_workspace(&text, |api| (api.checks[0].command, api.setup) = ("y".into(), "z".into()));

            assert_eq!(config.repos["api"].base.as_deref(), Some("dev"));
        }
    }

    #[test]
    fn with_every_check_removed_none_is_inherited_or_found_again() {
        assert!(!in_workspace(WORKSPACE, |api| api.checks.clear()).in_repo("api").lacks_checks);
        assert!(!corrected("", "[checks]\ntest = 'x'", &[None], |own| own.checks.clear()).lacks_checks);
    }

    #[test]
    fn what_was_found_is_written_down_beside_the_correction() {
        let found = "[checks]\ntest = { run = 'npm test', cwd = 'web', junit = 'out.xml' }\n[worktree]\nsetup = 'npm ci'";
        let changes: [fn(&mut Commands); 2] =
            [|own| own.checks[0].command = "npm run unit".into(), |own| own.setup.clear()];

        for change in changes {
            let config = corrected("", found, &[None], change);

            assert_eq!(config.checks["test"].cwd.as_deref(), Some("web"));
            assert_eq!(config.checks["test"].junit.as_deref(), Some("out.xml"));
        }
    }
}
