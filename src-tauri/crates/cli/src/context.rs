//! Where a command was given, and how it finds the run that it names.

use std::path::PathBuf;

use tripdeck_engine::{Code, Host, Repository, Request, Result, RunSummary, Subject, Workspace};

use crate::arguments::Following;
use crate::follow::Follower;
use crate::{Exit, report};

pub struct Context {
    pub host: Host,
    pub folder: PathBuf,
}

impl Context {
    pub fn repository(&self) -> Result<Repository> {
        Repository::open(&self.host, &self.folder)
    }

    /// The repository with this run: this one or, for a ticket, another of the workspace.
    pub fn holder(&self, name: &str) -> Result<Repository> {
        let here = self.repository();
        if here.as_ref().is_ok_and(|repository| repository.subject(name).is_ok()) {
            return here;
        }
        Workspace::around(&self.host, &self.folder)
            .ok()
            .and_then(|workspace| workspace.holder_of(name))
            .map_or(here, Ok)
    }

    /// This repository's runs and the workspace's tickets or, in a workspace's own folder, all its runs.
    pub fn runs(&self) -> Result<Vec<RunSummary>> {
        let (here, workspace) = (self.repository(), Workspace::around(&self.host, &self.folder));
        let mut runs = match (&here, &workspace) {
            (Err(_), Ok(_)) => Vec::new(),
            _ => here.clone()?.runs()?,
        };
        let is_other = |other: &Repository| here.as_ref().map_or(true, |here| here.info() != other.info());
        for (_, other) in
            workspace.iter().flat_map(Workspace::repositories).filter(|(_, other)| is_other(other))
        {
            runs.extend(other.runs()?.into_iter().filter(|run| here.is_err() || run.ticket.is_some()));
        }
        Ok(runs)
    }

    /// Ahead of a repository's first run, says what its configuration would have run.
    pub fn announce_first_run(&self, repository: &Repository) {
        let is_first = repository
            .runs()
            .is_ok_and(|runs| runs.iter().all(|run| !run.own || run.started_at == run.updated_at));
        if let Some(preview) = is_first.then(|| repository.preview_start().ok()).flatten() {
            report::first_run(&preview);
        }
    }

    /// A run of this repository or, failing that, a folder.
    pub fn subject(&self, name: &str) -> Result<Subject> {
        let folder = self.folder.join(name);
        match self.holder(name).and_then(|repository| repository.subject(name)) {
            Err(problem)
                if folder.is_dir() && [Code::NotFound, Code::NotARepository].contains(&problem.code) =>
            {
                let own = Repository::open(&self.host, &folder)
                    .ok()
                    .and_then(|repository| repository.subject_at(&folder));
                own.map_or_else(|| Subject::folder(&folder), Ok)
            }
            found => found,
        }
    }

    /// Does something that sets a run going, and follows it from there.
    pub fn act(
        &self,
        name: &str,
        following: Following,
        action: impl FnOnce(&Repository) -> Result<()>,
    ) -> Result<Exit> {
        let repository = self.holder(name)?;
        let follower = Follower::from_now(&repository.subject(name)?.progress()?);
        action(&repository)?;
        follower.finish(&repository, name, following)
    }

    pub fn ask(&self, name: &str, request: Request, following: Following) -> Result<Exit> {
        self.act(name, following, |repository| repository.ask(name, &request))
    }
}
