//! Makes a step last, as one act as far as a crash can tell, and knows the documents as they then are.
//!
//! A kind's descriptor picks one [`DocumentStore`] and one [`CodeStore`].

mod code;
mod committed;
mod documents;
mod journaled;
pub mod user_edits;

use std::path::Path;
use std::sync::{Arc, Mutex};

use tripdeck_git::{CommitId, TreeId};
use tripdeck_protocol::{Access, Documents, Facts, Next, Protocol, Step};

use crate::exec::{Executor, Flow, Halt};
use crate::run::records::Journal;
use crate::run::{Depth, DocumentPlace, Run, facts};
use crate::sys::Result;
use crate::sys::threads::lock;
use crate::worktree::commit::Committed;
use crate::worktree::{Author, Inspection, Workdir, Worktree, Worktrees};
use code::CodeStore;
use documents::{DocumentStore, Saving};

/// What a kind adds to storage.
pub trait StorageHooks: Sync {
    /// Adds what only a process that has the worktrees can tell.
    fn add_facts(&self, _worktrees: &Worktrees, _facts: &mut Facts) -> Result<()> {
        Ok(())
    }

    /// For documents that git does not hold: a step's have just been written.
    fn after_writing(&self, _run: &Run, _step: &Step) -> Result<()> {
        Ok(())
    }

    /// Whether others may write this one of the run's documents while a turn runs.
    fn is_shared(&self, _document: &str) -> bool {
        false
    }
}

/// A worktree, and the tree with the new code that lies in it.
#[derive(Clone, Copy)]
pub struct NewCode<'a> {
    pub worktree: &'a Worktree,
    pub tree: &'a TreeId,
}

pub struct Storage<'a> {
    pub run: &'a Run,
    pub executor: &'a Executor,
    pub worktrees: &'a Worktrees,
    hooks: &'a dyn StorageHooks,
    document_store: Box<dyn DocumentStore>,
    code_store: &'static dyn CodeStore,
    known: Mutex<Known>,
}

/// The documents as they were last written or read. No agent can change these.
#[derive(Default)]
struct Known {
    documents: Arc<Documents>,
    version: Option<CommitId>,
}

impl<'a> Storage<'a> {
    pub fn new(worktrees: &'a Worktrees, hooks: &'a dyn StorageHooks) -> Self {
        let executor = &*worktrees.first().executor;
        let run = &executor.run;
        let document_store: Box<dyn DocumentStore> = match run.kind.documents {
            DocumentPlace::Committed => Box::new(committed::CommittedDocuments::default()),
            DocumentPlace::Worktree | DocumentPlace::Workspace => Box::new(journaled::JournaledDocuments),
        };
        Self {
            run,
            executor,
            worktrees,
            hooks,
            document_store,
            code_store: code::store(run.kind.code),
            known: Mutex::default(),
        }
    }

    pub fn documents(&self) -> Result<Arc<Documents>> {
        if lock(&self.known).version != self.document_store.version(self.worktrees) {
            self.read_documents()?;
        }
        Ok(lock(&self.known).documents.clone())
    }

    /// Takes the documents as they lie.
    pub fn read_documents(&self) -> Result<()> {
        let documents = Arc::new(self.run.documents().read_in_place(Depth::Working)?);
        *lock(&self.known) = Known { documents, version: self.document_store.version(self.worktrees) };
        Ok(())
    }

    pub fn facts(&self) -> Result<Facts> {
        let mut code = Vec::new();
        for worktree in self.worktrees.all() {
            code.push((&worktree.lane, worktree.survey()?));
        }
        let mut facts = facts::of(self.run, &code)?;
        self.hooks.add_facts(self.worktrees, &mut facts)?;
        Ok(facts)
    }

    /// Puts a question to the run's protocol.
    pub fn ask<T>(&self, question: impl FnOnce(&dyn Protocol, &Documents, &Facts) -> T) -> Result<T> {
        Ok(question(self.run.protocol(), &*self.documents()?, &self.facts()?))
    }

    /// What comes next, with whatever the user or another tool has done since the last step.
    pub fn due(&self) -> Flow<Next> {
        if self.document_store.catch_up(self.worktrees)? {
            self.read_documents()?;
        }
        match self.ask(|protocol, documents, facts| protocol.next(documents, facts))? {
            Next::Refused(reason, remedies) => Err(Halt::refused(reason, remedies)),
            next => Ok(next),
        }
    }

    /// If so, nothing but a commit changes them.
    pub fn are_documents_committed(&self) -> bool {
        self.run.kind.documents == DocumentPlace::Committed
    }

    /// Whether the user may edit the documents at any time, and so make a turn one of the past.
    pub fn can_change_underfoot(&self) -> bool {
        self.run.kind.documents == DocumentPlace::Worktree
    }

    /// The tree that is to be saved for an agent's. Call it before the step is made.
    pub fn vet(&self, code: NewCode) -> Committed<TreeId> {
        self.code_store.vet(code)
    }

    /// Saves a step, and removes the file that it came from.
    pub fn save(&self, step: &Step, code: Option<NewCode>, consumes: Option<&Path>) -> Committed {
        self.save_as(Saving {
            worktrees: self.worktrees,
            hooks: self.hooks,
            step,
            code,
            consumes,
            is_users_edit: false,
        })
    }

    pub fn save_documents(&self, step: &Step, consumes: Option<&Path>) -> Flow {
        self.save(step, None, consumes).map_err(|refusal| refusal.into_halt("the run's documents"))
    }

    fn save_users_edit(&self, step: &Step, code: NewCode) -> Committed {
        let code = Some(code);
        self.save_as(Saving {
            worktrees: self.worktrees,
            hooks: self.hooks,
            step,
            code,
            consumes: None,
            is_users_edit: true,
        })
    }

    fn save_as(&self, mut saving: Saving) -> Committed {
        if let Some(code) = saving.code
            && self.code_store.save(code, saving.step)?
        {
            saving.code = None;
        }
        let before = self.documents()?;
        let Some(written) = self.document_store.save(&saving)? else { return Ok(self.read_documents()?) };
        let mut documents = Documents::clone(&before);
        documents.extend(written);
        *lock(&self.known) =
            Known { documents: Arc::new(documents), version: self.document_store.version(self.worktrees) };
        Ok(())
    }

    /// Finishes the step that a killed runner was writing.
    pub fn finish_journal(&self, journal: &Journal) -> Flow {
        journaled::write(self.worktrees, self.hooks, journal)
            .map_err(|refusal| refusal.into_halt("the run's documents"))
    }

    /// Compares a working folder and the documents with what `access` allows, and undoes what may not stay.
    pub fn inspect(&self, workdir: &Workdir, access: Access, author: Author) -> Flow<Inspection> {
        let violation = self.inspect_documents(author)?;
        let mut inspection = Inspection::of(workdir, access, author)?;
        inspection.violations.splice(0..0, violation);
        Ok(inspection)
    }

    /// Those that git does not see, after a turn that no sandbox kept from them.
    fn inspect_documents(&self, author: Author) -> Flow<Option<String>> {
        if self.are_documents_committed() || self.run.config.sandbox.is_enabled() {
            return Ok(None);
        }
        let before = self.documents()?;
        let mut changed = journaled::changed_since(self.run, &before)?;
        changed.retain(|name| !self.hooks.is_shared(name));
        if changed.is_empty() {
            return Ok(None);
        }
        if self.run.record.in_place {
            self.due()?;
            return Err(journaled::void(self.run, &changed, author));
        }
        Ok(Some(journaled::undo(self.run, &before, &changed, author)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{NoHooks, Shop};

    fn step(id: &str, text: &str) -> Step {
        let writes = [("notes.md".to_owned(), text.to_owned())].into();
        Step { id: id.to_owned(), writes, message: format!("Take a note\n\nTurn: {id}"), ..Step::default() }
    }

    #[test]
    fn a_step_is_one_commit_and_uses_up_the_file_that_it_came_from() {
        let shop = Shop::new("[sandbox]\nenabled = false");
        let worktrees = shop.worktrees("demo");
        let storage = Storage::new(&worktrees, &NoHooks);
        let request = storage.run.store.dir.join("request.json");
        std::fs::write(&request, "{}").unwrap();

        storage.save_documents(&step("first", "one\n"), Some(&request)).unwrap();

        assert!(!request.exists());
        assert_eq!(storage.documents().unwrap()["notes.md"], "one\n");
        let folder = &worktrees.first().lane.worktree;
        assert_eq!(crate::testing::sh(folder, "git show --format= --name-only HEAD"), ".toy/demo/notes.md");
    }

    #[test]
    fn a_step_that_git_refuses_leaves_the_documents_as_they_were() {
        let shop = Shop::new("[sandbox]\nenabled = false");
        let worktrees = shop.worktrees("demo");
        let storage = Storage::new(&worktrees, &NoHooks);
        storage.save_documents(&step("first", "one\n"), None).unwrap();
        shop.sh("git config --unset core.hooksPath; mkdir -p .git/hooks; printf '#!/bin/sh\\nexit 1' > .git/hooks/commit-msg; chmod +x .git/hooks/commit-msg");

        assert!(storage.save_documents(&step("second", "two\n"), None).is_err());

        assert_eq!(storage.documents().unwrap()["notes.md"], "one\n");
        assert_eq!(crate::testing::sh(&worktrees.first().lane.worktree, "git status --porcelain"), "");
    }
}
