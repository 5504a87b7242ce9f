//! Reads runs for the front ends, whoever began them. Reading changes nothing and waits for nothing.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tripdeck_protocol::trip::{self, EVENT_LOG, PLAN, ROOTS};
use tripdeck_protocol::{Documents, Event, Facts, Finding, loops, ticket};

use crate::loops::{holder_of, is_mailbox, mailboxes_in, next_in};
use crate::run::{Depth, Run, read_mailbox, read_trip};
use crate::store::{Rulings, Store};
use crate::{
    Attempt, AttemptState, Code, JSON_VERSION, Kind, Needs, Problem, Repository, Result, RunDetail,
    RunSummary, Status, TranscriptPage, files,
};

/// A run to look at.
pub struct Subject(Origin);

enum Origin {
    Own(Box<Run>),
    /// Only documents: another tool's trip or loop, or one that was merged from another clone.
    Folder {
        kind: Kind,
        path: PathBuf,
        worktree: Option<(PathBuf, String)>,
    },
}

/// What somebody who follows a run needs, again and again.
pub struct Progress {
    pub summary: RunSummary,
    pub attempts: Vec<Attempt>,
    pub events: Vec<Event>,
    /// Whether a person's request has yet to be taken up.
    pub has_requests: bool,
}

impl Repository {
    /// Every run of this repository, the most recently changed first.
    pub fn runs(&self) -> Result<Vec<RunSummary>> {
        let own = |folder: &PathBuf| {
            let found = self
                .listed_own(&files::name_of(folder))
                .and_then(|run| run.map(|run| run.summary()).transpose());
            found.unwrap_or_else(|problem| Some(unreadable(folder, &problem)))
        };
        let mut runs: Vec<RunSummary> =
            files::entries(&Store::runs(&self.git.common_dir))?.par_iter().filter_map(own).collect();
        let (mut names, mut others): (HashSet<String>, _) =
            (runs.iter().map(|run| run.name.clone()).collect(), self.folders()?);
        others.retain(|(name, _)| names.insert(name.clone()));
        runs.par_extend(others.par_iter().filter_map(|(_, subject)| match &subject.0 {
            Origin::Folder { path, .. } => {
                Some(subject.summary().unwrap_or_else(|problem| unreadable(path, &problem)))
            }
            Origin::Own(_) => None,
        }));
        let changed = |run: &RunSummary| run.updated_at.as_ref()?.parse::<jiff::Timestamp>().ok();
        runs.sort_by_cached_key(|run| (std::cmp::Reverse(changed(run)), run.name.clone()));
        Ok(runs)
    }

    /// A loop whose mailbox has left the person's checkout, as on another branch, is not in their way.
    fn listed_own(&self, name: &str) -> Result<Option<Run>> {
        Ok(self.find_own(name)?.filter(|run| !(run.record.in_place && run.has_lost_documents())))
    }

    /// The trip folders in trips' worktrees, then those in the primary checkout, then the mailboxes.
    fn folders(&self) -> Result<Vec<(String, Subject)>> {
        let mut found = Vec::new();
        for (worktree, branch) in self.git.worktrees()? {
            let Some(name) = branch.strip_prefix("trip/") else { continue };
            let folder = ROOTS.iter().map(|root| worktree.join(root).join(name)).find(|path| path.is_dir());
            found.extend(folder.map(|path| (path, Some((worktree, branch.clone())))));
        }
        let merged = ROOTS
            .iter()
            .flat_map(|root| std::fs::read_dir(self.git.root.join(root)).into_iter().flatten().flatten());
        // A link, which could lead out of the repository, is no folder here.
        found.extend(
            merged
                .filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()))
                .map(|entry| (entry.path(), None)),
        );
        let trips = found.into_iter().map(|(path, worktree)| (Kind::Trip, path, worktree));
        let mailboxes =
            [&self.git.current, &self.git.root].into_iter().flat_map(|checkout| mailboxes_in(checkout));
        let all = trips.chain(mailboxes.map(|path| (Kind::Loop, path, None)));
        Ok(all
            .map(|(kind, path, worktree)| {
                (files::name_of(&path), Subject(Origin::Folder { kind, path, worktree }))
            })
            .collect())
    }

    pub fn subject(&self, name: &str) -> Result<Subject> {
        if let Some(run) = self.find_own(name)? {
            return Ok(Subject(Origin::Own(Box::new(run))));
        }
        let mut names: Vec<String> = files::entries(&Store::runs(&self.git.common_dir))?
            .iter()
            .map(|path| files::name_of(path))
            .collect();
        for (found, subject) in self.folders()? {
            if found == name {
                return Ok(subject);
            }
            names.push(found);
        }
        let is_meant = |found: &&String| {
            *found != name && strsim::osa_distance(&found.to_lowercase(), &name.to_lowercase()) <= 1
        };
        let guess = names.iter().find(is_meant).map(|meant| format!("Did you mean `{meant}`? "));
        let cause = format!("There is no run named `{name}` in {}.", self.git.root.display());
        Err(Problem::new(Code::NotFound, cause)
            .hint(format!("{}`tripdeck list` shows the runs here.", guess.unwrap_or_default())))
    }

    /// The run whose documents are in `folder`, if it is one of this repository's own.
    pub fn subject_at(&self, folder: &Path) -> Option<Subject> {
        let folder = dunce::canonicalize(folder).ok()?;
        let run = self.find_own(&files::name_of(&folder)).ok()??;
        (run.documents_dir() == folder).then(|| Subject(Origin::Own(Box::new(run))))
    }

    pub fn summary(&self, name: &str) -> Result<RunSummary> {
        self.subject(name)?.summary()
    }

    pub fn transcript(&self, name: &str, turn: &str, number: u32, cursor: u32) -> Result<TranscriptPage> {
        self.own(name)?.store.transcript(turn, number, cursor)
    }
}

impl Subject {
    /// Any trip folder or mailbox, even outside git.
    pub fn folder(path: &Path) -> Result<Self> {
        let marks = [PLAN, EVENT_LOG, "directions", "models", "designs"];
        let kind = match (is_mailbox(path), marks.iter().any(|mark| path.join(mark).exists())) {
            (true, _) => Kind::Loop,
            (false, true) => Kind::Trip,
            (false, false) => {
                return Err(Problem::new(Code::NotFound, format!("{} is not a trip's folder or a loop's mailbox.", path.display()))
                    .hint("A trip's folder holds plan.md, or directions/, models/ and designs/. A mailbox holds STATE.md."));
            }
        };
        Ok(Self(Origin::Folder {
            kind,
            path: dunce::canonicalize(path).map_err(Problem::at(path))?,
            worktree: None,
        }))
    }

    fn kind(&self) -> Kind {
        match &self.0 {
            Origin::Own(run) => run.record.kind,
            Origin::Folder { kind, .. } => *kind,
        }
    }

    pub(crate) fn foreign_mailbox(&self) -> Option<&Path> {
        match &self.0 {
            Origin::Folder { kind: Kind::Loop, path, .. } => Some(path),
            _ => None,
        }
    }

    /// The folder of a trip that was begun elsewhere, and its worktree if it has one.
    pub(crate) fn foreign_trip(&self) -> Option<(&Path, Option<&Path>)> {
        match &self.0 {
            Origin::Folder { kind: Kind::Trip, path, worktree } => {
                Some((path, worktree.as_ref().map(|(folder, _)| folder.as_path())))
            }
            _ => None,
        }
    }

    fn documents(&self, depth: Depth) -> Result<Documents> {
        match &self.0 {
            Origin::Own(run) => run.documents(depth),
            Origin::Folder { kind: Kind::Loop, path, .. } => read_mailbox(path, depth),
            Origin::Folder { path, .. } => read_trip(path, depth),
        }
    }

    fn own(&self) -> Option<&Run> {
        match &self.0 {
            Origin::Own(run) => Some(run),
            Origin::Folder { .. } => None,
        }
    }

    fn facts(&self) -> Result<Option<Facts>> {
        self.own().map(Run::present_facts).transpose()
    }

    pub fn summary(&self) -> Result<RunSummary> {
        let (kind, path, worktree) = match &self.0 {
            Origin::Own(run) => return run.close_summary(),
            Origin::Folder { kind, path, worktree } => (*kind, path, worktree),
        };
        let (documents, mut run) = (self.documents(Depth::Ledger)?, RunSummary::bare(kind, path));
        (run.worktree, run.branch) =
            worktree.as_ref().map(|(folder, branch)| (folder.display().to_string(), branch.clone())).unzip();
        if kind == Kind::Loop {
            run.updated_at = files::written_at(&path.join(loops::STATE));
            run.pid = holder_of(path);
            match run.pid {
                Some(_) => run.reason = Some("Another tool's driver holds the mailbox.".to_owned()),
                None => run.rest_at(next_in(&run.name, &documents), &documents),
            }
            let summary = loops::summary(&documents);
            return Ok(RunSummary {
                in_place: true,
                about: summary.mission.clone(),
                r#loop: Some(summary),
                ..run
            });
        }
        let trip = trip::summary(&documents);
        Ok(RunSummary {
            status: if trip::is_finished(&trip, &documents) { Status::Done } else { Status::Idle },
            about: trip.instruction.clone(),
            updated_at: trip.updated_at.clone(),
            trip: Some(trip),
            ..run
        })
    }

    fn attempts(&self, status: Status) -> Vec<Attempt> {
        let Some(Run { store, .. }) = self.own() else { return Vec::new() };
        let mut attempts = store.attempts();
        let is_orphan =
            |attempt: &&mut Attempt| attempt.state == AttemptState::Running && status != Status::Running;
        attempts.iter_mut().filter(is_orphan).for_each(|attempt| store.cut_short(attempt));
        attempts
    }

    pub fn detail(&self) -> Result<RunDetail> {
        let summary = self.summary()?;
        let (documents, facts, kind) = (self.documents(Depth::Whole)?, self.facts()?, self.kind());
        let rulings: Rulings =
            self.own().map(|run| run.store.get_or_default()).transpose()?.unwrap_or_default();
        let asks = summary.needs == Some(Needs::Policy);
        Ok(RunDetail {
            trip: (kind == Kind::Trip).then(|| trip::view(&documents, facts.as_ref())),
            r#loop: (kind == Kind::Loop).then(|| loops::view(&documents, facts.as_ref())),
            ticket: facts
                .as_ref()
                .filter(|_| kind == Kind::Ticket)
                .map(|facts| ticket::view(&documents, facts)),
            findings: rulings.findings,
            questions: rulings.questions.into_values().filter(|_| asks).collect(),
            attempts: self.attempts(summary.status),
            commits: self.own().map(Run::commits).transpose()?.unwrap_or_default(),
            attachments: self
                .own()
                .map(|run| run.given().iter().map(|path| files::name_of(path)).collect())
                .unwrap_or_default(),
            screenshots: self.own().map(Run::screenshots).unwrap_or_default(),
            remarks: self.own().map(Run::remarks).transpose()?.unwrap_or_default(),
            tryout: self.own().and_then(Run::tryout),
            pending: self.own().map(|run| run.store.pending()).unwrap_or_default(),
            summary,
        })
    }

    pub fn progress(&self) -> Result<Progress> {
        // The status is read first, so that a run which has ended is seen with all its events.
        let has_requests = self.own().is_some_and(|run| !run.store.requests().is_empty());
        let summary = self.summary()?;
        let events = self.kind().protocol().events(&self.documents(Depth::Ledger)?);
        Ok(Progress { attempts: self.attempts(summary.status), summary, events, has_requests })
    }

    /// The protocol's rules that the documents break.
    pub fn check(&self) -> Result<Vec<Finding>> {
        Ok(self.kind().protocol().audit(&self.documents(Depth::Whole)?, self.facts()?.as_ref()))
    }
}

impl RunSummary {
    /// A run of which only the place is known.
    pub(crate) fn bare(kind: Kind, path: &Path) -> Self {
        Self {
            version: JSON_VERSION,
            name: files::name_of(path),
            kind,
            own: false,
            in_place: false,
            quick: false,
            was_done: false,
            taken_over: false,
            issue: None,
            about: None,
            status: Status::Idle,
            reason: None,
            needs: None,
            path: path.display().to_string(),
            worktree: None,
            branch: None,
            pid: None,
            cost_usd: None,
            cost_estimated: false,
            scripted: false,
            merged: None,
            conflicts: Vec::new(),
            started_from: Vec::new(),
            pull_request: None,
            removed: None,
            started_at: None,
            updated_at: None,
            trip: None,
            r#loop: None,
            ticket: None,
        }
    }
}

/// One run that cannot be read must not hide the others.
fn unreadable(path: &Path, problem: &Problem) -> RunSummary {
    let trip = Some(trip::TripSummary::default());
    RunSummary {
        status: Status::Blocked,
        reason: Some(problem.to_string()),
        trip,
        ..RunSummary::bare(Kind::Trip, path)
    }
}
