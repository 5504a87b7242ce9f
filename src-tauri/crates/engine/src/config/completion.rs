//! Fills in what a configuration leaves to the project: its checks, its set-up and its hooks.

use std::path::{Component, Path};

use tripdeck_git::{CommitId, Repository};

use super::detect::{self, FoundCommand};
use super::installed::{DEPENDENCIES, is_dependency, leads_back};
use super::{Config, WorktreeTable};
use crate::sys::files;

/// Returns the commands that it has added.
pub(super) fn complete(config: &mut Config, git: &Repository, base: &CommitId) -> Vec<FoundCommand> {
    let table = &mut config.worktree;
    let hooks = untracked_hooks(git, base)
        .into_iter()
        .filter(|path| !table.copy.contains(path) && !table.link.contains(path));
    table.copy.extend(hooks.collect::<Vec<_>>());
    if !config.lacks_checks {
        return Vec::new();
    }

    let found = detect::in_commit(&git.objects, base);
    let mut commands = found.commands();
    // An install could not write through a link.
    let is_linked = table.link.iter().any(|path| is_dependency(path));
    if table.setup.is_some() || is_linked {
        commands.retain(|command| command.key.starts_with("checks."));
    } else {
        table.setup = found.setup();
    }
    config.checks = found.checks.into_iter().map(|check| (check.name, check.table)).collect();
    commands
}

/// The user's hooks that lie in their checkout and in no commit, as husky's do. Without them, git would run none.
pub fn untracked_hooks(git: &Repository, base: &CommitId) -> Vec<String> {
    let Some(folder) = git.objects.has_hooks().then(|| git.setting("core.hooksPath")).flatten() else {
        return Vec::new();
    };
    let folder = folder.trim_start_matches("./").trim_end_matches('/');
    let is_inside = Path::new(folder)
        .components()
        .all(|part| matches!(part, Component::Normal(name) if name != ".git" && name != "~"));
    if folder.is_empty() || !is_inside || !git.root.join(folder).is_dir() {
        return Vec::new();
    }
    if git.objects.entry(base, folder).is_none() {
        return vec![folder.to_owned()];
    }
    let inside = files::readable_entries(&git.root.join(folder)).into_iter();
    let names = inside.map(|path| format!("{folder}/{}", files::name_of(&path)));
    names.filter(|name| git.objects.entry(base, name).is_none()).collect()
}

/// A lane gets an install of its own where the primary clone's packages would give it that clone's code.
pub(super) fn unlink_own_code(table: &mut WorktreeTable, git: &Repository) {
    if DEPENDENCIES.iter().any(|name| leads_back(&git.root, name)) {
        table.link.retain(|path| !leads_back(&git.root, path));
        table.setup = table.setup.take().or_else(|| detect::suggested_setup(&git.root));
    }
}
