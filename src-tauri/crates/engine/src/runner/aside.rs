//! Runs checks on code that is in no worktree: the base, or the tree that a merge would give.

use std::path::Path;

use tripdeck_git::Checkout;
use tripdeck_protocol::CheckResult;

use super::checks::Scope;
use super::desk::{Desk, Spot};
use super::{Flow, Lane, Runner, runtime};
use crate::project::Survey;
use crate::run::Run;
use crate::settings::suggested_setup;
use crate::store::{AttemptLog, Checked, Lock};
use crate::tickets::DEPENDENCIES;
use crate::{Code, Problem, Result, files};

/// Runs a lane's checks on `merged`, its merge with `base`, and returns those that fail. Needs the run's lock.
///
/// With `validates`, the plugins' validators see the run's code too.
pub(crate) fn check_merged(
    run: &Run,
    repo: &str,
    (base, merged): (&str, &str),
    validates: bool,
) -> Result<Vec<CheckResult>> {
    run.check_ready(&[])?;
    run.store.clear_signals()?;
    if run.lanes().len() > 1 {
        run.restore_worktrees()?;
    }
    let runner = Runner { is_in_charge: false, ..Runner::new(run.clone(), None)? };
    let _watchdog = tripdeck_agents::Watchdog::start(None);
    let check = async {
        const ID: &str = "merge-checks";
        let (_place, mut results) = (runner.wait_for_place().await?, Vec::new());
        let log = runner.begin(ID, ("lead", "checks"), "Check the merged tree", None)?;
        for lane in runner.lanes_of(Some(repo)) {
            lane.load()?;
            results.extend(if validates { runner.check_with_plugins(lane, ID)? } else { Vec::new() });
            let names: Vec<&String> = lane.run.config.checks.keys().collect();
            results.extend(
                runner
                    .logged(
                        &log,
                        runner.check_aside(lane, merged, &names, &Scope::of(lane, base, merged)?, &log),
                    )
                    .await?,
            );
        }
        Runner::end_with(&log, &results)?;
        Flow::Ok(results.into_iter().filter(|result| result.failure.is_some()).collect())
    };
    runtime(&run.git.root)?.block_on(check).map_err(|halt| Problem::new(Code::System, halt.status().2))
}

impl Runner {
    /// The failed checks that end in the same way on the base. One that ends otherwise there has the run's change to blame.
    pub(super) async fn failing_on_base(
        &self,
        lane: &Lane,
        results: &[CheckResult],
        scope: &Scope,
        known: &mut Checked,
        log: &AttemptLog,
    ) -> Flow<Vec<String>> {
        // The trial would see a provider's change, and blame the base for it.
        for other in self.providers(lane) {
            if other.survey()?.tree != other.objects.tree_of(&other.run.diff_base(&other.objects)?)? {
                return Ok(Vec::new());
            }
        }
        let is_doubtful = |result: &&CheckResult| {
            let check = lane.run.config.checks.get(&result.name);
            result.failure.is_some()
                && check.is_some_and(|check| check.try_on_base != Some(false))
                && !known.to_mend.contains(&result.name)
        };
        let failed: Vec<&CheckResult> = results.iter().filter(is_doubtful).collect();
        // What the person was asked about may have been mended since.
        known.on_base.retain(|name, _| !known.doubted.contains(name));
        let untried: Vec<&String> = failed
            .iter()
            .map(|result| &result.name)
            .filter(|name| !known.on_base.contains_key(*name))
            .collect();
        if !untried.is_empty() {
            log.note(&format!("What failed is tried on the base, {:.10}.", scope.base));
            let there = self.check_aside(lane, &scope.base, &untried, scope, log).await?;
            known.on_base.extend(there.into_iter().map(|result| (result.name, result.failure)));
        }
        let alike =
            failed.into_iter().filter(|result| known.on_base.get(&result.name) == Some(&result.failure));
        Ok(alike.map(|result| result.name.clone()).collect())
    }

    /// In a checkout that is made, set up and removed for the purpose. If its set-up fails, that is the one result.
    async fn check_aside(
        &self,
        lane: &Lane,
        commit: &str,
        names: &[&String],
        scope: &Scope,
        log: &AttemptLog,
    ) -> Flow<Vec<CheckResult>> {
        let checks = || {
            lane.run
                .config
                .checks
                .iter()
                .filter(|(name, check)| names.contains(name) && check.is_about(&scope.changed))
        };
        if checks().next().is_none() {
            return Ok(Vec::new());
        }
        let path = lane.run.scratch_folder().join("checks");
        // An errand may be removing the whole folder.
        let _ = lane.await_errands().await;
        {
            let _lock = Lock::worktrees(&lane.run.git.common_dir)?;
            lane.run.git.remove_worktree(&path)?;
            lane.run.git.add_detached_worktree(&path, commit)?;
        }
        let checkout = Checkout { borrowed: false, index: None, ..lane.run.bare_checkout(path) };
        let desk = Desk::of(vec![Spot { lane, checkout, scratch: Some(commit.to_owned()) }]);
        let work = async {
            let mut results = Vec::from_iter(self.set_up_aside(&desk, commit, log).await?);
            for (name, check) in checks().take(if results.is_empty() { usize::MAX } else { 0 }) {
                results.push(self.run_check(&desk, (name, check), scope, log).await?);
            }
            Ok(results)
        };
        let results = work.await;
        self.remove_scratch_folders()?;
        results
    }

    /// Returns the set-up's result if it fails.
    async fn set_up_aside(
        &self,
        desk: &Desk<'_>,
        commit: &str,
        log: &AttemptLog,
    ) -> Flow<Option<CheckResult>> {
        let (spot, lane) = (&desk.spots[0], desk.spots[0].lane);
        let (table, has_links) =
            (&lane.run.config.worktree, lane.run.lane.is_some() && !lane.run.config.worktree.link.is_empty());
        let is_linked = !has_links || Survey::of(&lane.objects, commit)?.manifests == lane.setup()?.first;
        self.furnish(spot, is_linked).await?;
        let leads_back = || DEPENDENCIES.iter().any(|name| leads_back(&lane.checkout.path, name));
        let line =
            table.setup.clone().filter(|_| !(has_links && is_linked)).or_else(|| {
                suggested_setup(&desk.folder).filter(|_| !is_linked || (!has_links && leads_back()))
            });
        let Some(command) = line else {
            if !has_links && leads_back() {
                let failure = Some("is needed under [worktree], since what is installed in the worktree leads back to its own code".to_owned());
                return Ok(Some(CheckResult {
                    name: "set-up".to_owned(),
                    command: "setup".to_owned(),
                    failure,
                    ..CheckResult::default()
                }));
            }
            // Somebody installed these by hand, and without them every check would fail here.
            for (from, to) in DEPENDENCIES.map(|name| (lane.checkout.path.join(name), desk.folder.join(name)))
            {
                if from.is_dir() && to.symlink_metadata().is_err() {
                    tripdeck_git::folders::link(&from, &to).map_err(Problem::at(&to))?;
                }
            }
            return Ok(None);
        };
        let failure = self.run_shell(desk, &command, log).await?;
        Ok(failure.map(|how| CheckResult {
            name: "set-up".to_owned(),
            command,
            failure: Some(how),
            log: log.last_words(40),
            ..CheckResult::default()
        }))
    }
}

/// Whether installed packages stand for the worktree's own code, as a workspace's links and editable installs do.
fn leads_back(worktree: &Path, installed: &str) -> bool {
    let Ok((worktree, installed)) = dunce::canonicalize(worktree)
        .and_then(|real| Ok((real, dunce::canonicalize(worktree.join(installed))?)))
    else {
        return false;
    };
    let below = |folders: &[std::path::PathBuf]| -> Vec<_> {
        folders.iter().flat_map(|folder| files::readable_entries(folder)).collect()
    };
    let packages = files::readable_entries(&installed);
    let scopes: Vec<_> =
        packages.iter().filter(|path| files::name_of(path).starts_with('@')).cloned().collect();
    let sites: Vec<_> = files::readable_entries(&installed.join("lib"))
        .iter()
        .map(|python| python.join("site-packages"))
        .collect();
    let is_own = |path: &Path| {
        dunce::canonicalize(path)
            .is_ok_and(|real| real.starts_with(&worktree) && !real.starts_with(&installed))
    };
    packages.iter().chain(&below(&scopes)).any(|path| is_own(path))
        || below(&sites).iter().any(|path| {
            files::name_of(path).starts_with("__editable__")
                || (path.extension().is_some_and(|ending| ending == "pth")
                    && std::fs::read_to_string(path).is_ok_and(|text| {
                        text.lines().map(Path::new).any(|line| line.is_absolute() && is_own(line))
                    }))
        })
}
