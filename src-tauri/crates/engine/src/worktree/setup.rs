//! Makes a checkout fit to work in: `[worktree]` copies, links and set-up, then the environment check.

use std::path::{Path, PathBuf};

use tripdeck_git::folders;
use tripdeck_protocol::text::listed_briefly;

use super::irreplaceable::Making;
use super::{WorkdirCheckout, Worktree, junk, submodules};
use crate::config::check_environment;
use crate::config::detect::suggested_setup;
use crate::config::installed::is_dependency;
use crate::exec::sandbox::Job;
use crate::exec::{AttemptLog, Flow, Halt, LAST_LINES, NewAttempt, cause_and_end, missing_tool};
use crate::run::records::Setup;
use crate::run::{DocumentPlace, Lane, Survey};
use crate::sys::{Problem, Result, files};

pub fn is_due(lane: &Lane) -> Result<bool> {
    Ok(lane.setup()?.last.is_none())
}

/// Notes the manifests that the run begins with. Call this before any checkout of it is set up.
pub fn begin(worktree: &Worktree) -> Result<()> {
    if worktree.lane.store.has::<Setup>() {
        return Ok(());
    }
    let Survey { manifests, e2e, .. } = worktree.survey()?;
    worktree.lane.store.put(&Setup { first: manifests, e2e: e2e.map(str::to_owned), ..Setup::default() })
}

/// No agent starts before this has succeeded in each of the run's own worktrees.
pub fn set_up_worktree(worktree: &Worktree) -> Flow {
    let lane = &worktree.lane;
    let manifests = worktree.survey()?.manifests;
    set_up(&WorkdirCheckout::of(worktree), "Set up the worktree")?;
    let table = &lane.config.worktree;
    let mut environment = check_environment(&lane.worktree, &lane.git.root, &table.port_variables());
    // A set-up that has passed may keep its packages elsewhere, as Poetry does.
    environment.retain(|check| check.is_ok() || check.name != "dependencies" || table.setup.is_none());
    let setup = Setup { last: Some(manifests), environment, ..lane.setup()? };
    log_environment(lane, &setup)?;
    Ok(lane.store.put(&setup)?)
}

fn log_environment(lane: &Lane, setup: &Setup) -> Result<()> {
    let table = &lane.config.worktree;
    let faults = setup.environment.iter().filter(|check| !check.is_ok());
    let mut findings: Vec<String> =
        faults.map(|check| format!("{}: {}. {}", check.name, check.details, check.action)).collect();
    let absent = table.copy.iter().chain(&table.link).filter(|path| !lane.git.root.join(path).exists());
    findings.extend(
        absent.map(|path| format!("{path} is not in the primary checkout, so the worktree lacks it")),
    );

    // A log that other tools share is a line for each turn, and is not for good news about anything else.
    if findings.is_empty() && lane.run.kind.documents == DocumentPlace::Worktree {
        return Ok(());
    }
    let mut impact = if findings.is_empty() {
        "The environment is ready".to_owned()
    } else {
        format!("The environment is not ready. {}", findings.join("; "))
    };
    if !setup.excluded.is_empty() {
        impact += &format!(". Kept out of commits: {}", listed_briefly(&setup.excluded));
    }
    let target = format!("{}worktree", lane.prefix());
    lane.run.store.note("environment-checked", &target, impact, "Check the development environment")
}

pub(super) fn set_up(checkout: &WorkdirCheckout, title: &str) -> Flow {
    let lane = &checkout.worktree.lane;
    let table = &lane.config.worktree;
    exclude(lane, table.copy.iter().chain(&table.link).cloned().collect())?;
    copy_and_link(checkout, !lane.setup()?.unlinked)?;
    // A workspace lane's linked packages stand in for the install, which could not write through them.
    if lane.is_in_workspace() && links(lane).iter().any(|path| is_dependency(path)) {
        return Ok(());
    }
    let Some(line) = install_command(lane)? else { return Ok(()) };

    let id = lane.id.repo().map_or("setup".to_owned(), |repo| format!("setup-{repo}"));
    let log = checkout.worktree.executor.begin(NewAttempt::chore(&id, "setup", title))?;
    let failure = log.end_on_halt(install(checkout, &line, &log))?;
    log.end_with(failure.as_slice())?;
    let Some(how) = failure else { return Ok(()) };
    Err(failed(lane, &line, &how, &log.last_words(LAST_LINES)))
}

/// The user's question about a set-up that fails before any agent could be to blame.
pub fn failed(lane: &Lane, line: &str, how: &str, said: &str) -> Halt {
    let is_found = lane.run.record.settings.found.iter().any(|found| found.command == line);
    let way_out = match missing_tool(said) {
        Some(tool) => {
            format!("`{tool}` is not installed. Install it, so that it is on your PATH, and resume.")
        }
        None if lane.is_in_place() => "Fix the cause and resume.".to_owned(),
        None => "Fix the cause and resume, or commit a fix on the base and update the run.".to_owned(),
    };
    let other = if is_found {
        "Tripdeck detected that command automatically. If it is wrong, replace it with your own."
    } else {
        "If the command is wrong, correct it."
    };
    let said = cause_and_end(said);
    let place = lane.id.repo().map(|repo| format!(" in {repo}")).unwrap_or_default();
    let reason = format!("The set-up command `{line}`{place} {how}:\n{said}\n{way_out} {other}");
    Halt::blocked(reason).suggest(lane.run.suggest_correction())
}

/// Gives a checkout its copies, its submodules and, with `with_links`, its links.
pub fn copy_and_link(checkout: &WorkdirCheckout, with_links: bool) -> Flow {
    let lane = &checkout.worktree.lane;
    let place = |paths: &[String], make: fn(&Path, &Path) -> std::io::Result<()>| -> Result<()> {
        for path in paths {
            let from = lane.git.root.join(path);
            let to: PathBuf = checkout.git.path.join(path).components().collect();
            if from.exists() && to.symlink_metadata().is_err() {
                files::make_parent(&to)?;
                make(&from, &to).map_err(Problem::at(&to))?;
            }
        }
        Ok(())
    };
    // What a link in the primary checkout leads to is copied, and links within that stay links.
    place(&lane.config.worktree.copy, |from, to| folders::copy(&dunce::canonicalize(from)?, to))?;
    if with_links {
        place(&lane.config.worktree.link, folders::link)?;
    }
    submodules::update(checkout)
}

/// Runs the set-up command, and says how it failed if it did. What it makes is never committed.
pub fn install(checkout: &WorkdirCheckout, line: &str, log: &AttemptLog) -> Flow<Option<String>> {
    let worktree = checkout.worktree;
    let workdir = checkout.alone();
    let executor = &worktree.executor;
    let run = || {
        let mut program = workdir.shell(executor, line, Job { is_set_up: true, ..Job::default() })?;
        workdir.open_other_lanes(executor, &mut program)?;
        executor.launcher.run_logged(&program, line, log)
    };
    let ran = if checkout.scratch.is_some() { run() } else { Making::during(&worktree.lane, run)? }?;
    let said = log.last_words(LAST_LINES);
    let failure = executor.launcher.failure(ran.ending)?;

    // File by file, so that an agent may still add its own beside them, except in a folder that is junk anyway.
    let accepted = worktree.accepted();
    let root = |path: &str| {
        let junk = junk::generated_in(&checkout.git.path, path)?;
        worktree.objects.entry(&accepted, &junk).is_none().then_some(junk)
    };
    let made = checkout.git.untracked()?.into_iter().map(|path| root(&path).unwrap_or(path));
    exclude(&worktree.lane, made.collect())?;
    workdir.stash_changes("setup", Some(log))?;
    executor.launcher.refusals.ask(
        &ran.lacks,
        &format!("the set-up command `{line}` failed"),
        &said,
        None,
    )?;
    Ok(failure)
}

/// The linked folders that are in place.
pub fn links(lane: &Lane) -> Vec<&String> {
    let is_linked_folder = |path: PathBuf| path.is_symlink() && path.is_dir();
    lane.config
        .worktree
        .link
        .iter()
        .filter(|path| is_linked_folder(lane.worktree.join(path.trim_end_matches('/'))))
        .collect()
}

/// The configured set-up or, where a lane's links had to go, the one that its manifests call for.
pub fn install_command(lane: &Lane) -> Result<Option<String>> {
    let suggested = if lane.setup()?.unlinked { suggested_setup(&lane.worktree) } else { None };
    Ok(lane.config.worktree.setup.clone().or(suggested))
}

/// A workspace lane whose manifests have changed can no longer share the primary clone's dependencies.
pub fn unlink(lane: &Lane) -> Result<()> {
    if !lane.is_in_workspace() || lane.config.worktree.link.is_empty() {
        return Ok(());
    }
    lane.store.update(|setup: &mut Setup| setup.unlinked = true)?;
    links(lane)
        .into_iter()
        .try_for_each(|path| files::remove(&lane.worktree.join(path.trim_end_matches('/'))))
}

fn exclude(lane: &Lane, paths: Vec<String>) -> Result<()> {
    lane.store.update(|setup: &mut Setup| {
        // Without a trailing slash, so that the rule covers a link to a folder too.
        setup
            .excluded
            .extend(paths.iter().map(|path| path.trim_start_matches("./").trim_end_matches('/').to_owned()));
        setup.excluded.sort();
        setup.excluded.dedup();
    })?;
    lane.write_excludes()
}
