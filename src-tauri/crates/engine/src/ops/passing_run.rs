//! A run that is never stored. Checks need one, also where the user has started none.

use tripdeck_git::CommitId;

use super::start::{self, NewRun};
use crate::config::{Config, ConfigSnapshot, Trust, UserConfig};
use crate::repository::Repository;
use crate::run::{Record, Run, Store};
use crate::sys::{Lock, Problem, Result, files};

/// The settings for checks by a project's configuration. No agent starts, so none needs the user's consent.
pub(super) fn settings(repository: &Repository, project: Config) -> Result<ConfigSnapshot> {
    let Repository { engine, git, .. } = repository;
    let project = Config { agents: Default::default(), roles: Default::default(), ..project };
    Trust::of(&engine.host, &git.root).check(&project)?;
    Ok(ConfigSnapshot {
        config: UserConfig::load(&engine.host)?.over(project),
        ..engine.snapshot(&git.root, None)?
    })
}

pub(super) fn with<T>(
    repository: &Repository,
    base: CommitId,
    settings: ConfigSnapshot,
    work: impl FnOnce(&Run) -> Result<T>,
) -> Result<T> {
    let kind = repository
        .engine
        .kinds
        .first()
        .ok_or_else(|| Problem::refused("There is no kind of run."))?
        .descriptor;
    let new = NewRun { kind, name: "tripdeck-check", instruction: "", choices: Default::default() };
    with_own(repository, new, base, settings, work)
}

/// Those of one name take turns.
pub(super) fn with_own<T>(
    repository: &Repository,
    new: NewRun,
    base: CommitId,
    settings: ConfigSnapshot,
    work: impl FnOnce(&Run) -> Result<T>,
) -> Result<T> {
    let Repository { engine, git, .. } = repository;
    let kind = new.kind;
    let folder = Store::home(&git.common_dir).join(new.name);
    let record = Record {
        in_place: true,
        worktree: git.current.display().to_string(),
        ..new.record_at(git, base, None, settings)?
    };

    let run = Run { store: Store::at(folder), ..Run::new(&engine.host, git, kind, record) };
    start::check_sandbox(&run)?;
    run.make_state_private()?;

    let _lock = Lock::wait_for(&run.store.dir.with_extension("lock"))?;
    files::remove(&run.store.dir)?;
    let value = work(&run)?;
    files::remove(&run.store.dir)?;
    Ok(value)
}
