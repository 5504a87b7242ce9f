//! Reads a run's documents, and keeps copies of those that git does not hold.

use std::path::{Path, PathBuf};

use tripdeck_protocol::ticket::Names;
use tripdeck_protocol::{Documents, loops, trip};

use super::Run;
use crate::store::TicketRecord;
use crate::{Kind, Result, files};

/// How much of a run's documents is needed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    /// Enough for a summary and the log.
    Ledger,
    /// Enough to say what comes next.
    Working,
    Whole,
}

impl Depth {
    pub fn takes(self, trip_document: &str) -> bool {
        self != Self::Ledger || [trip::PLAN, trip::EVENT_LOG].contains(&trip_document)
    }
}

fn read_into(documents: &mut Documents, root: &Path, name: &str) -> Result<()> {
    documents.extend(files::read(&root.join(name))?.map(|bytes| (name.to_owned(), files::lenient(&bytes))));
    Ok(())
}

fn read_folder_into(documents: &mut Documents, root: &Path, folder: &str) -> Result<()> {
    let found = files::read_documents(&root.join(folder), |_| true)?;
    documents.extend(found.into_iter().map(|(name, text)| (format!("{folder}/{name}"), text)));
    Ok(())
}

pub(crate) fn read_trip(folder: &Path, depth: Depth) -> Result<Documents> {
    // A list reads thousands of trips, and counts only their artifacts.
    let enters = |name: &str| depth != Depth::Ledger || trip::FOLDERS[..3].contains(&name);
    files::read_documents_in(folder, enters, |path| depth.takes(path))
}

pub(crate) fn read_mailbox(folder: &Path, depth: Depth) -> Result<Documents> {
    let mut documents = Documents::new();
    loops::FILES.iter().try_for_each(|name| read_into(&mut documents, folder, name))?;
    let history = if depth == Depth::Whole {
        vec![loops::HISTORY.to_owned()]
    } else {
        loops::recent_folders(&documents)
    };
    history.iter().try_for_each(|name| read_folder_into(&mut documents, folder, name))?;
    Ok(documents)
}

impl Run {
    /// A trip's folder, a loop's mailbox or a ticket's scratchpad.
    pub fn documents_dir(&self) -> PathBuf {
        match &self.record.ticket {
            Some(ticket) => ticket.paths.scratchpad.clone(),
            None => self.worktree().join(self.record.documents.as_deref().unwrap_or_default()),
        }
    }

    pub fn copies_dir(&self) -> PathBuf {
        self.store.dir.join("documents")
    }

    pub fn names<'a>(&'a self, ticket: &'a TicketRecord) -> Names<'a> {
        Names { key: &ticket.key, run: &self.record.name }
    }

    /// Whether the documents have gone from their place, so that only their copies are left.
    pub fn has_lost_documents(&self) -> bool {
        let mark = self
            .record
            .ticket
            .as_ref()
            .map_or(loops::STATE.to_owned(), |ticket| self.names(ticket).own_folder());
        !self.documents_dir().join(&mark).exists() && self.copies_dir().join(mark).exists()
    }

    /// The documents in their place or, if they are gone from it, as they were last kept.
    pub fn documents(&self, depth: Depth) -> Result<Documents> {
        self.documents_in(
            &if self.has_lost_documents() { self.copies_dir() } else { self.documents_dir() },
            depth,
        )
    }

    pub fn documents_in_place(&self, depth: Depth) -> Result<Documents> {
        self.documents_in(&self.documents_dir(), depth)
    }

    fn documents_in(&self, folder: &Path, depth: Depth) -> Result<Documents> {
        match (&self.record.ticket, self.record.kind) {
            (Some(ticket), _) => self.scratchpad(ticket, folder),
            (None, Kind::Loop) => read_mailbox(folder, depth),
            (None, _) if self.has_worktree() => read_trip(folder, depth),
            (None, _) => self.committed_documents(depth),
        }
    }

    fn committed_documents(&self, depth: Depth) -> Result<Documents> {
        let objects = self.git.objects()?;
        let folder = self
            .branch_tip(&objects)
            .ok()
            .and_then(|tip| objects.entry(&tip, self.record.documents.as_ref()?));
        let Some(folder) = folder else { return Ok(Documents::new()) };
        let read = |(path, _): (String, String)| {
            let bytes = objects.file(&folder, &path).filter(|_| depth.takes(&path));
            (path, files::lenient(&bytes.unwrap_or_default()))
        };
        Ok(objects.files(&folder, |name| name.ends_with(".md"))?.into_iter().map(read).collect())
    }

    fn handoff_files(&self, ticket: &TicketRecord, root: &Path) -> Result<Vec<String>> {
        let roles: Vec<String> = ticket.lanes.iter().flat_map(|lane| lane.roles.clone()).collect();
        let all = files::entries(&root.join("plans"))?
            .into_iter()
            .map(|path| format!("plans/{}", files::name_of(&path)));
        Ok(all.filter(|path| self.names(ticket).owns(path, &roles)).collect())
    }

    /// Proofs are listed, with no text.
    fn scratchpad(&self, ticket: &TicketRecord, root: &Path) -> Result<Documents> {
        let (mut documents, names) = (Documents::new(), self.names(ticket));
        let claims = ticket.lanes.iter().map(|lane| names.claim(&lane.repo));
        self.handoff_files(ticket, root)?
            .into_iter()
            .chain(claims)
            .try_for_each(|name| read_into(&mut documents, root, &name))?;
        read_folder_into(&mut documents, root, &names.own_folder())?;
        let proofs = files::entries(&root.join(names.proofs()))?
            .into_iter()
            .filter(|path| path.metadata().is_ok_and(|found| found.len() > 0));
        documents.extend(
            proofs.map(|path| (format!("{}/{}", names.proofs(), files::name_of(&path)), String::new())),
        );
        Ok(documents)
    }

    /// What is this run's in the folder of its documents, where git does not hold those.
    pub fn document_entries(&self) -> Result<Vec<String>> {
        let folder = self.documents_dir();
        Ok(match (&self.record.ticket, self.record.kind) {
            (Some(ticket), _) => {
                let folders = [self.names(ticket).own_folder(), self.names(ticket).proofs()];
                self.handoff_files(ticket, &folder)?.into_iter().chain(folders).collect()
            }
            (None, Kind::Loop) => files::entries(&folder)?
                .iter()
                .map(|path| files::name_of(path))
                .filter(|name| name != ".lock")
                .collect(),
            (None, _) => Vec::new(),
        })
    }

    /// Brings the copies up to date with whatever else was written in their place.
    pub fn copy_documents(&self) -> Result<()> {
        let (from, to) = (self.documents_dir(), self.copies_dir());
        self.copy_memory()?;
        self.document_entries()?
            .iter()
            .try_for_each(|name| files::mirror(&from.join(name), &to.join(name), true))
    }

    pub fn copy_memory(&self) -> Result<()> {
        let memory = self.record.ticket.iter().map(|ticket| &ticket.paths.memory);
        memory.into_iter().try_for_each(|memory| files::mirror(memory, &self.store.dir.join("memory"), true))
    }

    /// Puts back each document that is missing from its place, or with `all` every one.
    pub fn restore_documents(&self, all: bool) -> Result<()> {
        if all {
            let kept = files::entries(&self.copies_dir())?;
            kept.iter()
                .try_for_each(|path| files::remove(&self.documents_dir().join(files::name_of(path))))?;
        }
        files::mirror(&self.copies_dir(), &self.documents_dir(), false)?;
        let memory = self.record.ticket.iter().map(|ticket| &ticket.paths.memory);
        memory.into_iter().try_for_each(|memory| files::mirror(&self.store.dir.join("memory"), memory, false))
    }
}
