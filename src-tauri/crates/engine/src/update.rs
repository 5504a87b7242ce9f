//! Brings runs up to date with a base that has moved. The runner does the merging.

use std::collections::HashSet;
use std::path::PathBuf;

use crate::finish::MergeSearch;
use crate::run::Run;
use crate::store::{Order, Queued};
use crate::{Code, Problem, Repository, Result, Status, Updated};

/// The repositories and branches that one command has fetched already; `None` if it fetches nothing.
type Fetched = Option<HashSet<(PathBuf, String)>>;

impl Repository {
    pub fn update(&self, name: &str, fetch: bool) -> Result<Updated> {
        self.own(name)?.update(&mut fetch.then(HashSet::new))
    }

    /// Every run that is neither merged nor removed; a ticket's worktrees go by themselves. One that cannot be updated keeps no other from it.
    pub fn update_all(&self, fetch: bool) -> Result<Vec<Updated>> {
        let mut fetched = fetch.then(HashSet::new);
        let open = self.runs()?.into_iter().filter(|run| {
            run.own
                && !run.in_place
                && run.branch.is_some()
                && run.merged.is_none()
                && (run.removed.is_none() || (run.ticket.is_some() && run.pull_request.is_some()))
        });
        let update = |run: crate::RunSummary| {
            self.own(&run.name).and_then(|own| own.update(&mut fetched)).unwrap_or_else(|problem| Updated {
                run: run.name,
                bases: Vec::new(),
                running: false,
                problem: Some(problem.to_string()),
            })
        };
        Ok(open.map(update).collect())
    }
}

impl Run {
    fn update(&self, fetched: &mut Fetched) -> Result<Updated> {
        let (name, summary) = (&self.record.name, self.summary()?);
        self.check_own_worktree("Pull there, as you would at any other time.")?;
        self.check_not_taken_over()?;
        if let Some(merged) = summary.merged {
            return Err(Problem::new(
                Code::Refused,
                format!("`{name}` is merged into {} already.", merged.into),
            )
            .hint(format!("`tripdeck followup {name}` goes on from there.")));
        }
        let (mut orders, mut landed, mut is_open) = (Vec::new(), None, false);
        for lane in self.lanes() {
            let (objects, (label, commit)) = (lane.git.objects()?, lane.newest_base(fetched)?);
            // Its pull request may have been merged since anybody looked.
            let base = lane.diff_base(&objects)?;
            let (finish, tip) = (lane.finish()?, lane.tip(&objects)?);
            if !lane.change(&objects, &base, &tip)?.is_empty() {
                if MergeSearch::new(&lane, &objects, &finish)?.is_all_in(&tip, &commit)? {
                    landed = Some(label);
                    continue;
                }
                is_open = true;
            }
            // A base that is behind the run's own has dropped commits, unless the user chose to start ahead of it.
            let is_there = base == commit || (lane.is_stacked_on(&base) && objects.contains(&base, &commit));
            orders.extend((!is_there).then(|| Order {
                repo: lane.repo().to_owned(),
                commit,
                label,
                rewinds: None,
            }));
        }
        if let Some(base) = landed.filter(|_| !is_open) {
            return Err(Problem::new(Code::Refused, format!("All of the code of `{name}` is in {base} already."))
.hint(format!("`tripdeck comments {name}` reads whether its pull request is merged, and `tripdeck remove {name}` removes it.")));
        }
        let mut bases: Vec<String> = orders.iter().map(|order| order.label.clone()).collect();
        bases.dedup();
        // A run that the person holds back takes the merge, and stays as it is.
        let goes_on = ![Status::Paused, Status::Stopped, Status::Idle].contains(&summary.status);
        let running = summary.status == Status::Running || (goes_on && !orders.is_empty());
        if !orders.is_empty() {
            self.check_ready(&[])?;
            orders.into_iter().try_for_each(|order| self.store.enqueue(&Queued::Order(order)))?;
            self.wake(goes_on)?;
        }
        Ok(Updated { run: name.clone(), bases, running, problem: None })
    }

    /// Fetches a branch, and returns its commit if the remote has one of that name.
    pub(crate) fn fetch_branch(&self, remote: &str, branch: &str) -> Result<Option<String>> {
        let (theirs, tracking) = (format!("refs/heads/{branch}"), format!("refs/remotes/{remote}/{branch}"));
        let fetch = || {
            self.git
                .is_on_remote(remote, branch)?
                .then(|| self.git.fetch(remote, &theirs, &tracking))
                .transpose()
        };
        fetch().map_err(|error| {
            let cause = format!("{remote}/{branch} could not be fetched, so nothing was changed. {error}");
            Problem::new(Code::System, cause).hint("Try again when it can be reached.")
        })
    }

    /// The remote's base branch if the run is bound for it, or the local one only lags. Otherwise the local one.
    fn newest_base(&self, fetched: &mut Fetched) -> Result<(String, String)> {
        let (Some(branch), Some(_)) = (&self.record.base_branch, self.branch()) else {
            return Err(Problem::new(
                Code::Refused,
                format!("`{}` has no branch of its own, or did not start from one.", self.record.name),
            )
            .hint("Merge what you need in its worktree yourself."));
        };
        // A pull request from a fork conflicts with the upstream's base, which the fork's may lag behind.
        let is_proposed = self.lane.is_some() || self.finish()?.pull_request.is_some();
        let remote = if is_proposed { self.base_remote(branch) } else { self.git.remote_for(branch) };
        let remote = remote.map(|remote| (format!("refs/remotes/{remote}/{branch}"), remote));
        if let Some((tracking, remote)) = &remote
            && let Some(fetched) = fetched
                .as_mut()
                .filter(|done| !done.contains(&(self.git.common_dir.clone(), tracking.clone())))
        {
            self.fetch_branch(remote, branch).map_err(|problem| {
                problem.hint("Try again when it can be reached, or use --no-fetch to take what is here.")
            })?;
            fetched.insert((self.git.common_dir.clone(), tracking.clone()));
        }
        let objects = self.git.objects()?;
        let local = objects.tip(branch).map(|commit| (branch.clone(), commit));
        let theirs = remote.and_then(|(tracking, remote)| {
            Some((format!("{remote}/{branch}"), objects.reference(&tracking)?))
        });
        // Whatever is merged in goes out with the next push.
        let finish = self.finish()?;
        let is_held_here = finish.held.is_some_and(|(at, _)| objects.tip(&self.record.branch) == Some(at));
        let is_bound_there = is_proposed && !is_held_here;
        match (local, theirs) {
            (Some(local), Some(theirs)) => {
                Ok(if is_bound_there || (local.1 != theirs.1 && objects.contains(&theirs.1, &local.1)) {
                    theirs
                } else {
                    local
                })
            }
            (local, theirs) => local.or(theirs).ok_or_else(|| {
                if let Some(now) = objects.renamed(branch) {
                    return Problem::new(
                        Code::NotFound,
                        format!("The base, {branch}, was renamed to {now}."),
                    )
                    .hint(format!(
                        "`tripdeck merge {} --into {now}` merges the run there.",
                        self.record.name
                    ));
                }
                Problem::new(Code::NotFound, format!("The base, {branch}, is gone."))
                    .hint("Merge what you need in the run's worktree yourself.")
            }),
        }
    }
}
