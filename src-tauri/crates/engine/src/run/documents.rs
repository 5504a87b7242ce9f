//! Reads a run's documents, and keeps copies of those that git does not hold.

use std::path::PathBuf;

use tripdeck_protocol::Documents;
use tripdeck_protocol::text;

use super::{DocumentPlace, Run};
use crate::sys::{Result, files};

/// How much of a run's documents is needed.
#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// Enough for a summary and the log.
    Summary,
    /// Enough to say what comes next.
    Working,
    Whole,
}

pub struct RunDocuments<'a>(&'a Run);

impl<'a> RunDocuments<'a> {
    pub(super) fn of(run: &'a Run) -> Self {
        Self(run)
    }

    pub fn dir(&self) -> PathBuf {
        match (&self.0.record.documents, &self.0.record.workspace) {
            (None, Some(workspace)) => workspace.paths.scratchpad.clone(),
            (folder, _) => self.0.first_lane().worktree.join(folder.as_deref().unwrap_or_default()),
        }
    }

    pub fn copies_dir(&self) -> PathBuf {
        self.0.store.dir.join("documents")
    }

    /// Whether they have gone from their place, so that only their copies are left.
    pub fn are_lost(&self) -> bool {
        let marker = self.0.kind.layout.document_marker(self.0);
        marker.is_some_and(|marker| {
            !self.dir().join(&marker).exists() && self.copies_dir().join(marker).exists()
        })
    }

    /// From their place or, if they are gone from it, as they were last kept.
    pub fn read(&self, depth: Depth) -> Result<Documents> {
        if self.are_lost() {
            return self.0.kind.layout.read_documents(self.0, &self.copies_dir(), depth);
        }
        self.read_in_place(depth)
    }

    pub fn read_in_place(&self, depth: Depth) -> Result<Documents> {
        if self.0.kind.documents == DocumentPlace::Committed && !self.0.first_lane().has_worktree() {
            return self.read_from_branch(depth);
        }
        self.0.kind.layout.read_documents(self.0, &self.dir(), depth)
    }

    fn read_from_branch(&self, depth: Depth) -> Result<Documents> {
        let objects = &self.0.git.objects;
        let tip = self.0.first_lane().branch_tip().ok();
        let folder = tip.and_then(|tip| objects.entry(&tip, self.0.record.documents.as_ref()?));
        let Some(folder) = folder else { return Ok(Documents::new()) };
        let mut documents = Documents::new();
        for (path, _) in objects.files(&folder, |name| name.ends_with(".md"))? {
            let bytes =
                if self.0.kind.layout.needs_text(&path, depth) { objects.file(&folder, &path) } else { None };
            documents.insert(path, text::decode_lossy(&bytes.unwrap_or_default()));
        }
        Ok(documents)
    }

    /// What is this run's in their folder, where git does not hold them.
    pub fn entries(&self) -> Result<Vec<String>> {
        self.0.kind.layout.document_entries(self.0)
    }

    /// Brings the copies up to date with whatever else was written in their place.
    pub fn copy(&self) -> Result<()> {
        self.copy_memory()?;
        for name in self.entries()? {
            files::mirror(&self.dir().join(&name), &self.copies_dir().join(&name), true)?;
        }
        Ok(())
    }

    pub fn copy_memory(&self) -> Result<()> {
        let Some(workspace) = &self.0.record.workspace else { return Ok(()) };
        files::mirror(&workspace.paths.memory, &self.0.store.dir.join("memory"), true)
    }

    /// Puts back each one that is missing from its place.
    pub fn restore_missing(&self) -> Result<()> {
        files::mirror(&self.copies_dir(), &self.dir(), false)?;
        let Some(workspace) = &self.0.record.workspace else { return Ok(()) };
        files::mirror(&self.0.store.dir.join("memory"), &workspace.paths.memory, false)
    }

    /// Puts back every one, over what is there.
    pub fn restore_all(&self) -> Result<()> {
        for copy in files::entries(&self.copies_dir())? {
            files::remove(&self.dir().join(files::name_of(&copy)))?;
        }
        self.restore_missing()
    }
}
