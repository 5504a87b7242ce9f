//! Makes a checkout fit to work in: `[worktree]` copies, links and set-up, then the environment check.

use std::path::Path;

use tripdeck_git::folders::{self, link};
use tripdeck_protocol::text::listed_briefly;

use super::desk::{Desk, Spot};
use super::{Flow, Halt, Lane, Runner};
use crate::finish::Making;
use crate::project::{Survey, check_environment};
use crate::settings::suggested_setup;
use crate::store::{AttemptLog, Setup};
use crate::{AttemptState, Kind, Problem, Result, files, junk};

impl Runner {
    /// No agent starts before this has succeeded in each worktree. Says whether there was any to do.
    pub(super) async fn set_up_once(&self) -> Flow<bool> {
        let mut any = false;
        for lane in self.lanes.iter().filter(|lane| !lane.checkout.borrowed) {
            let before = lane.run.local.get::<Setup>()?;
            if before.as_ref().is_some_and(|setup| setup.last.is_some()) {
                continue;
            }
            let Survey { manifests, e2e, .. } = lane.survey()?;
            if before.is_none() {
                lane.run.local.put(&Setup {
                    first: manifests.clone(),
                    e2e: e2e.map(str::to_owned),
                    ..Setup::default()
                })?;
            }
            self.expose(true)?;
            self.set_up(&Spot::of(lane), "Set up the worktree").await?;
            let (setup, environment) = (
                lane.setup()?,
                check_environment(
                    &lane.checkout.path,
                    &lane.run.git.root,
                    &lane.run.config.worktree.port_variables(),
                ),
            );
            let setup = Setup { last: Some(manifests), environment, ..setup };
            self.log_environment(lane, &setup)?;
            lane.run.local.put(&setup)?;
            any = true;
        }
        Ok(any)
    }

    fn log_environment(&self, lane: &Lane, setup: &Setup) -> Result<()> {
        let (table, root) = (&lane.run.config.worktree, &lane.run.git.root);
        let faults = setup.environment.iter().filter(|check| !check.is_ok());
        let mut findings: Vec<String> =
            faults.map(|check| format!("{}: {}. {}", check.name, check.details, check.action)).collect();
        let absent = table.copy.iter().chain(&table.link).filter(|path| !root.join(path).exists());
        findings.extend(
            absent.map(|path| format!("{path} is not in the primary checkout, so the worktree lacks it")),
        );
        let mut impact = match findings.is_empty() {
            // A mailbox's log is a line for each turn, and is not for good news about anything else.
            true if self.kind() == Kind::Loop => return Ok(()),
            true => "The environment is ready".to_owned(),
            false => format!("The environment is not ready. {}", findings.join("; ")),
        };
        if !setup.excluded.is_empty() {
            impact += &format!(". Kept out of commits: {}", listed_briefly(&setup.excluded));
        }
        let target = format!("{}worktree", lane.run.prefix());
        self.run.store.note("environment-checked", &target, impact, "Check the development environment")
    }

    /// Gives a checkout its copies, its submodules and, with `is_linked`, its links.
    pub(super) async fn furnish(&self, spot: &Spot<'_>, is_linked: bool) -> Flow {
        let (lane, folder) = (spot.lane, &spot.checkout.path);
        let (table, root) = (&lane.run.config.worktree, &lane.run.git.root);
        let links = if is_linked { table.link.as_slice() } else { &[] };
        for (paths, make) in
            [(table.copy.as_slice(), copy as fn(&Path, &Path) -> std::io::Result<()>), (links, link)]
        {
            for (from, to) in paths
                .iter()
                .map(|path| (root.join(path), folder.join(path).components().collect::<std::path::PathBuf>()))
            {
                if from.exists() && to.symlink_metadata().is_err() {
                    to.parent().map(files::make_dir).transpose()?;
                    make(&from, &to).map_err(Problem::at(&to))?;
                }
            }
        }
        self.update_submodules(spot).await
    }

    pub(super) async fn update_submodules(&self, spot: &Spot<'_>) -> Flow {
        let (lane, folder) = (spot.lane, &spot.checkout.path);
        if !folder.join(".gitmodules").exists() {
            return Ok(());
        }
        let sandbox = self.commit_sandbox(lane)?.writable([folder.clone(), spot.checkout.git_dir()?]);
        while let Some(output) = self.run_git(lane, spot.checkout.submodules_command(), "", &sandbox).await? {
            // A commit that the user has not pushed yet is only in the primary checkout's submodule.
            let (tree, mut has_more) = (spot.checkout.staged_tree()?, false);
            for submodule in spot.checkout.submodules()? {
                if let Some(commit) = lane.objects.entry(&tree, &submodule.path) {
                    has_more |= submodule.take_commit(&commit, &lane.run.git.root)?;
                }
            }
            if !has_more {
                let reason =
                    format!("The submodules could not be checked out:\n{output}\nFix that, then resume.");
                return Err(Halt::blocked(reason));
            }
        }
        Ok(())
    }

    pub(super) async fn set_up(&self, spot: &Spot<'_>, title: &str) -> Flow {
        let (lane, table) = (spot.lane, &spot.lane.run.config.worktree);
        lane.exclude(table.copy.iter().chain(&table.link).cloned().collect())?;
        self.furnish(spot, !lane.setup()?.unlinked).await?;
        // A lane's links stand in for the install, which could not write through them.
        let Some(line) =
            lane.install_command()?.filter(|_| lane.run.lane.is_none() || lane.links().is_empty())
        else {
            return Ok(());
        };
        let id = lane.run.lane.as_ref().map_or("setup".to_owned(), |lane| format!("setup-{}", lane.repo));
        let log = self.begin(&id, ("lead", "setup"), title, None)?;
        let Some(how) = self.logged(&log, self.run_setup(spot, &line, &log)).await? else {
            return Ok(log.end(AttemptState::Accepted, &[])?);
        };
        log.end(AttemptState::Failed, std::slice::from_ref(&how))?;
        Err(Halt::blocked(format!(
            "The set-up command `{line}` {how}:\n{}\nMend the cause and resume. If you change [worktree], resume with --reload.",
            log.last_words(15)
        )))
    }

    /// Runs the set-up command, and says how it failed if it did. What it makes is never committed.
    pub(super) async fn run_setup(
        &self,
        spot: &Spot<'_>,
        line: &str,
        log: &AttemptLog,
    ) -> Flow<Option<String>> {
        let desk = Desk::of(vec![Spot {
            lane: spot.lane,
            checkout: spot.checkout.clone(),
            scratch: spot.scratch.clone(),
        }]);
        let making = spot.scratch.is_none().then(|| Making::begin(&spot.lane.run)).transpose()?;
        let failure = self.run_shell(&desk, line, log).await;
        making.map(Making::end).transpose()?;
        let failure = failure?;
        // File by file, so that an agent may still add its own beside them, except in a folder that is junk anyway.
        let (folder, accepted) = (&spot.checkout.path, spot.lane.accepted());
        let root = |path: &str| {
            junk::generated_in(folder, path).filter(|root| spot.lane.objects.entry(&accepted, root).is_none())
        };
        let made = spot.checkout.untracked()?.into_iter().map(|path| root(&path).unwrap_or(path));
        spot.lane.exclude(made.collect())?;
        self.shelve(&desk, "setup", Some(log))?;
        Ok(failure)
    }
}

impl Lane {
    pub fn setup(&self) -> Result<Setup> {
        self.run.local.get_or_default()
    }

    /// The linked folders that are in place.
    pub fn links(&self) -> Vec<&String> {
        let is_linked_folder = |path: &Path| path.is_symlink() && path.is_dir();
        self.run
            .config
            .worktree
            .link
            .iter()
            .filter(|path| is_linked_folder(&self.checkout.path.join(path.trim_end_matches('/'))))
            .collect()
    }

    /// The configured set-up or, where a lane's links had to go, the one that its manifests call for.
    pub fn install_command(&self) -> Result<Option<String>> {
        let suggested = self.setup()?.unlinked.then(|| suggested_setup(&self.checkout.path)).flatten();
        Ok(self.run.config.worktree.setup.clone().or(suggested))
    }

    /// A ticket's lane whose manifests have changed can no longer share the primary clone's dependencies.
    pub fn unlink(&self) -> Result<()> {
        if self.run.lane.is_none() || self.run.config.worktree.link.is_empty() {
            return Ok(());
        }
        self.run.local.put(&Setup { unlinked: true, ..self.setup()? })?;
        self.links()
            .into_iter()
            .try_for_each(|path| files::remove(&self.checkout.path.join(path.trim_end_matches('/'))))
    }

    fn exclude(&self, paths: Vec<String>) -> Result<()> {
        let mut setup = self.setup()?;
        // Without a trailing slash, so that the rule covers a link to a folder too.
        setup
            .excluded
            .extend(paths.iter().map(|path| path.trim_start_matches("./").trim_end_matches('/').to_owned()));
        setup.excluded.sort();
        setup.excluded.dedup();
        self.run.local.put(&setup)?;
        self.run.write_excludes()
    }
}

/// What a link in the primary checkout leads to is copied, and links within that stay links.
fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    folders::copy(&dunce::canonicalize(from)?, to)
}
