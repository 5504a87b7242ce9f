//! What the schedule needs to know of each run. It is read again only when something that it rests on has changed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Mutex;

use rayon::prelude::*;
use tripdeck_git::{CommitId, TreeId};

use crate::query::{outcome, status};
use crate::repository::Repository;
use crate::run::backlog::Backlog;
use crate::run::operation::{OperationFiles, OperationKind};
use crate::run::past::Outcome;
use crate::run::{RunName, Stack, Store};
use crate::sys::{Result, threads};
use crate::wire::{Convert, Needs, Status, Verdict};

#[derive(Debug, Clone, Default)]
pub struct Standing {
    pub status: Status,
    pub needs: Option<Needs>,
    pub reason: Option<String>,
    pub operation: Option<OperationKind>,
    pub started_at: String,
    pub updated_at: String,
    pub is_taken_over: bool,
    pub is_discarded: bool,
    /// Whether all of its code is merged, and whether at least what it had before a follow-up is.
    pub is_merged: bool,
    pub has_landed: bool,
    pub is_reverted: bool,
    pub code: TreeId,
    pub is_empty: bool,
    pub stack: Stack,
    /// If it waits because its base fails: the commit that the base branch has moved on to.
    pub newer_base: Option<CommitId>,
    pub pull_request: Option<String>,
    pub verdict: Option<Verdict>,
    pub cost_usd: Option<f64>,
    pub cost_partial: bool,
}

impl Standing {
    /// Whether it has come to rest for something that a resume may get past.
    pub fn may_resume(&self) -> bool {
        self.is_paused() || (self.needs == Some(Needs::Resume) && !self.is_taken_over)
    }

    pub fn is_paused(&self) -> bool {
        self.status == Status::Paused && !self.is_taken_over
    }
}

pub type Standings = HashMap<String, Standing>;

#[derive(Clone)]
struct Known {
    standing: Standing,
    /// What was stored of it, and whether its runner was alive.
    files: Vec<PathBuf>,
    stamp: Stamp,
    branch: String,
    tip: Option<CommitId>,
    base_branch: String,
    base_tips: Vec<CommitId>,
    /// A new commit on the base matters only if it changes one of these.
    paths: Vec<String>,
}

type Stamp = (Vec<Option<Vec<u8>>>, bool);

/// By the run's folder. The dispatcher and whoever follows it ask several times a second.
static KNOWN: Mutex<BTreeMap<PathBuf, Known>> = Mutex::new(BTreeMap::new());

/// Of each task that has a run, each run in the queue, and whatever those are stacked on.
pub fn all(repository: &Repository, backlog: &Backlog) -> Standings {
    let tasks =
        backlog.tasks.iter().filter_map(|task| Some((task.name.to_string(), task.started_at.clone()?)));
    let queued = backlog.queue.iter().map(|entry| (entry.run.clone(), entry.started_at.clone()));
    let mut wanted: HashMap<String, String> = queued.chain(tasks).collect();

    let reader = Reader { repository, tips: Mutex::default(), changes: Mutex::default() };
    // A task that is to start again has no run, whatever was stacked on its last one.
    let task_names: HashSet<&str> = backlog.tasks.iter().map(|task| &*task.name).collect();
    let mut all = Standings::new();
    while !wanted.is_empty() {
        let found: Standings = wanted
            .into_par_iter()
            .filter_map(|(name, since)| reader.read(&name, &since).map(|run| (name, run)))
            .collect();
        let below: Vec<String> = found.values().flat_map(|run| run.stack.names()).collect();
        all.extend(found);
        wanted = below
            .into_iter()
            .filter(|name| !all.contains_key(name) && !task_names.contains(name.as_str()))
            .map(|name| (name, String::new()))
            .collect();
    }
    all
}

/// The paths that have changed from one commit to a later one. `None` if that is not a later one.
type Changes = HashMap<(CommitId, CommitId), Option<Vec<String>>>;

struct Reader<'a> {
    repository: &'a Repository,
    /// Of each base branch, here and on the remotes.
    tips: Mutex<HashMap<String, Vec<CommitId>>>,
    changes: Mutex<Changes>,
}

impl Reader<'_> {
    /// `None` if no run of this name has been made since that time.
    fn read(&self, name: &str, since: &str) -> Option<Standing> {
        let common_dir = &self.repository.git.common_dir;
        let name = RunName::parse(name).ok()?;
        // Before and after, so that one which begins or ends meanwhile is not missed.
        let operation = || OperationFiles::of(common_dir, &name).in_progress().map(|record| record.kind);
        let before = operation();
        let standing = match self.stored(&name) {
            Ok(Some(standing)) if standing.started_at.as_str() >= since => standing,
            Err(problem) => {
                Standing { status: Status::Blocked, reason: Some(problem.to_string()), ..Standing::default() }
            }
            Ok(_) if before.is_some() => Standing::default(),
            Ok(_) => {
                discarded(Outcome::last(common_dir, &name).filter(|past| past.started_at.as_str() >= since)?)
            }
        };
        Some(Standing { operation: before.or_else(operation), ..standing })
    }

    fn stored(&self, name: &RunName) -> Result<Option<Standing>> {
        let store = Store::of(&self.repository.git.common_dir, name);
        let known = threads::lock(&KNOWN).get(&store.dir).cloned();
        let known = match known {
            Some(known) if self.is_valid(&known, &store) => {
                Some(Known { base_tips: self.tips_of(&known.base_branch), ..known })
            }
            _ => self.read_anew(name)?,
        };
        let standing = known.as_ref().map(|known| known.standing.clone());
        let mut all = threads::lock(&KNOWN);
        all.remove(&store.dir);
        all.extend(known.map(|known| (store.dir, known)));
        Ok(standing)
    }

    fn is_valid(&self, known: &Known, store: &Store) -> bool {
        let tips = self.tips_of(&known.base_branch);
        (known.standing.needs != Some(Needs::Base) || known.base_tips == tips)
            && known.stamp == stamp(&known.files, store)
            && known.tip == self.repository.git.refs.branch(&known.branch)
            && known.base_tips.len() == tips.len()
            && known
                .base_tips
                .iter()
                .zip(&tips)
                .all(|(old, new)| old == new || self.only_adds_elsewhere(old, new, &known.paths))
    }

    fn only_adds_elsewhere(&self, old: &CommitId, new: &CommitId, paths: &[String]) -> bool {
        let objects = &self.repository.git.objects;
        let mut changes = threads::lock(&self.changes);
        let changed = changes
            .entry((old.clone(), new.clone()))
            .or_insert_with(|| objects.changed_paths(old, new).ok().filter(|_| objects.contains(new, old)));
        changed.as_ref().is_some_and(|changed| paths.iter().all(|path| changed.binary_search(path).is_err()))
    }

    fn tips_of(&self, branch: &str) -> Vec<CommitId> {
        let read = || self.repository.git.refs.tips(branch).into_iter().map(|tip| tip.commit).collect();
        threads::lock(&self.tips).entry(branch.to_owned()).or_insert_with(read).clone()
    }

    /// What it rests on is noted first, so that a change in between shows the next time.
    fn read_anew(&self, name: &RunName) -> Result<Option<Known>> {
        let Some(run) = self.repository.find_own(name)? else { return Ok(None) };
        let lane = run.first_lane();
        let files = run.status_files();
        let stamp = stamp(&files, &run.store);
        let tip = run.git.refs.branch(&lane.branch);
        let finish = lane.finish()?;
        let base_branch = finish
            .merged
            .as_ref()
            .map(|merged| merged.into.clone())
            .or(lane.base_branch.clone())
            .unwrap_or_default();
        let base_tips = self.tips_of(&base_branch);

        let summary = status::for_list(&run)?;
        let has_landed = outcome::standing_merge(&run, &summary)?.is_some();
        let change = lane.accepted_change()?;
        let mut paths = change.paths.clone();
        for landed in finish.all_landings() {
            paths
                .extend(lane.change(&landed.base, &landed.at).map(|change| change.paths).unwrap_or_default());
        }
        let base = lane.diff_base()?;
        let newer_base = run
            .git
            .refs
            .branch(&base_branch)
            .filter(|tip| summary.needs == Some(Needs::Base) && !run.git.objects.contains(&base, tip));
        let standing = Standing {
            newer_base,
            status: summary.status,
            needs: summary.needs,
            reason: outcome::obstacle(&summary),
            operation: None,
            started_at: run.record.started_at.clone(),
            updated_at: summary.updated_at.unwrap_or_default(),
            is_taken_over: summary.taken_over,
            is_discarded: false,
            is_merged: summary.merged.is_some(),
            is_reverted: !has_landed && finish.merged.is_some(),
            is_empty: change.is_empty() && run.lanes().len() == 1,
            code: change.to,
            stack: lane.stack()?,
            pull_request: summary.pull_request,
            verdict: summary.evidence.verdict,
            cost_usd: summary.cost_usd,
            cost_partial: summary.cost_partial,
            has_landed,
        };
        Ok(Some(Known {
            standing,
            files,
            stamp,
            branch: lane.branch.clone(),
            tip,
            base_branch,
            base_tips,
            paths,
        }))
    }
}

fn stamp(files: &[PathBuf], store: &Store) -> Stamp {
    (files.iter().map(|path| std::fs::read(path).ok()).collect(), store.is_locked())
}

fn discarded(past: Outcome) -> Standing {
    Standing {
        is_discarded: true,
        is_merged: past.merged.is_some(),
        has_landed: past.merged.is_some(),
        verdict: past.verdict.convert(),
        cost_usd: past.cost_since(""),
        cost_partial: past.lacks_cost_since(""),
        started_at: past.started_at,
        ..Standing::default()
    }
}
