//! Tells the documents that runs have committed on a branch from its code, as those runs did.

use tripdeck_git::{CommitId, TreeId};
use tripdeck_protocol::text;

use crate::repository::Repository;
use crate::sys::Result;

/// What a branch has changed.
pub(super) struct Parts {
    /// The branch's tree, with the documents as they were before it.
    pub code: TreeId,
    /// The paths of the documents that it has written, moved or deleted.
    pub documents: Vec<String>,
}

impl Parts {
    /// No file counts that was code before.
    pub fn between(repository: &Repository, shared: &CommitId, head: &CommitId) -> Result<Self> {
        let objects = &repository.git.objects;
        let is_document_in = |commit: &CommitId, path: &str| {
            let mut layouts = repository.engine.kinds.iter().map(|kind| kind.descriptor.layout);
            layouts.any(|layout| layout.is_document(objects, commit, path))
                && objects.link(commit, path).is_none()
                && !objects.is_submodule(commit, path)
        };
        let mut documents = objects.changed_paths(shared, head)?;
        documents.retain(|path| {
            let mut sides = [shared, head].into_iter().filter(|side| objects.entry(side, path).is_some());
            sides.all(|side| is_document_in(side, path))
        });
        Ok(Self { code: objects.with_paths_of(head, &documents, shared)?, documents })
    }

    /// Each document that is there in the end, with its text.
    pub fn texts(&self, repository: &Repository, head: &CommitId) -> Vec<(&str, String)> {
        let read = |path| Some((path, text::decode_lossy(&repository.git.objects.file(head, path)?)));
        self.documents.iter().map(String::as_str).filter_map(read).collect()
    }
}
