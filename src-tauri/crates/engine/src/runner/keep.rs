//! Makes a step last, as one act as far as a crash can tell.
//!
//! | | Code | Documents |
//! |---|---|---|
//! | trip | in the step's commit | in the same commit |
//! | loop | a commit for each slice | files, through the journal; committed when it ships |
//! | ticket | under the lane's private ref | files, through the journal |

use std::path::{Path, PathBuf};

use tripdeck_protocol::text::{encode_like, listed_briefly};
use tripdeck_protocol::{Documents, Step, loops};

use super::commit::{Content, Refusal};
use super::desk::Spot;
use super::inspection::{Author, DOCUMENTS_RULE};
use super::{Flow, Halt, Lane, Runner};
use crate::files::{self, Durability};
use crate::run::Depth;
use crate::store::{Course, Journal};
use crate::{Kind, Needs, Result};

/// How often hooks may change the code under commits of documents alone before a person is asked.
const RESTLESS_HOOKS: u32 = 3;

/// A lane, and the tree with its new code.
pub(super) type NewCode<'a> = Option<(&'a Lane, &'a str)>;

/// Files with what they held before a step wrote them.
struct Overwritten(Vec<(PathBuf, Option<Vec<u8>>)>);

impl Overwritten {
    fn by(writes: &Documents, folder: &Path) -> Result<Self> {
        let write = |(name, text): (&String, &String)| {
            let (path, before) = (folder.join(name), files::read(&folder.join(name))?);
            let bytes = encode_like(before.as_deref().unwrap_or_default(), text);
            files::write(&path, &bytes, Durability::Cached).map(|()| (path, before))
        };
        writes.iter().map(write).collect::<Result<_>>().map(Self)
    }

    fn put_back(self) -> Result<()> {
        self.0.into_iter().try_for_each(|(path, bytes)| match bytes {
            Some(bytes) => files::write(&path, &bytes, Durability::Cached),
            None => files::remove(&path),
        })
    }
}

impl Runner {
    pub(super) async fn keep_documents(&self, step: &Step, consumes: Option<&Path>) -> Flow {
        self.keep(step, None, consumes).await.map_err(|refusal| refusal.into_halt("the run's documents"))
    }

    /// Keeps a step, and removes the file that it came from.
    pub(super) async fn keep(
        &self,
        step: &Step,
        code: NewCode<'_>,
        consumes: Option<&Path>,
    ) -> std::result::Result<(), Refusal> {
        if self.kind() != Kind::Trip {
            return self.keep_unmarked(step, code, consumes).await;
        }
        self.mark_busy(Some(&step.id), consumes)?;
        let (lane, before) = (self.first(), self.first().survey()?.tree);
        // While nothing of the run writes, what is in the worktree is the person's, unless a hook puts it there now.
        let is_persons = lane.hands_off.get() || !self.exposed.get();
        let files =
            (is_persons && lane.has_hooks()).then(|| lane.checkout.snapshot(&lane.objects)).transpose()?;
        let kept = self.keep_unmarked(step, code, consumes).await;
        files.map(|files| self.undo_since(&Spot::of(lane), &files, "left-over")).transpose()?;
        kept?;
        self.mark_busy(None, None)?;
        // Each such change makes the approvals stale, whose renewal is again a commit of documents.
        let restless = code.is_none() && self.first().survey()?.tree != before;
        self.restless_hooks.set(if restless { self.restless_hooks.get() + 1 } else { 0 });
        if self.restless_hooks.get() >= RESTLESS_HOOKS {
            let reason = "A git hook changes the code on every commit, so no approval can hold. Mend the hook, then resume.";
            return Err(Refusal::Halt(Halt::Waiting(Needs::Resume, reason.to_owned())));
        }
        Ok(())
    }

    /// The same without telling the next runner that the worktree is disposable, as the person's edits are not.
    pub(super) async fn keep_unmarked(
        &self,
        step: &Step,
        code: NewCode<'_>,
        consumes: Option<&Path>,
    ) -> std::result::Result<(), Refusal> {
        match (self.kind(), code) {
            (Kind::Trip, _) => {
                self.commit_with_documents(step, code.map(|(_, tree)| tree)).await?;
                return Ok(consumes.map_or(Ok(()), files::remove)?);
            }
            (Kind::Loop, Some((lane, tree))) => self.commit_slices(lane, step, tree).await?,
            (Kind::Ticket, Some((lane, tree))) => lane.save(tree, &step.message)?,
            (_, None) => {}
        }
        let consumes =
            consumes.and_then(|path| path.strip_prefix(&self.run.store.dir).ok()).map(Path::to_owned);
        let journal = Journal { step: step.clone(), consumes };
        self.run.store.put(&journal)?;
        self.write_journal(&journal).await
    }

    async fn commit_with_documents(
        &self,
        step: &Step,
        code: Option<&str>,
    ) -> std::result::Result<(), Refusal> {
        let (lane, folder) = (self.first(), self.run.documents_dir());
        let (overwritten, head) = (Overwritten::by(&step.writes, &folder)?, lane.head());
        let files = self.in_checkout(step.writes.keys());
        let content = Content { tree: code.unwrap_or(&head), files: &files, has_code: code.is_some() };
        if let Err(refusal) = self.commit(lane, content, &step.message).await {
            overwritten.put_back()?;
            return Err(refusal);
        }
        // A hook may have formatted them.
        for name in step.writes.keys() {
            let text = files::lenient(&files::read(&folder.join(name))?.unwrap_or_default());
            self.documents.borrow_mut().insert(name.clone(), text);
        }
        Ok(())
    }

    fn in_checkout<'a>(&self, documents: impl Iterator<Item = &'a String>) -> Vec<String> {
        documents
            .map(|name| format!("{}/{name}", self.run.record.documents.as_deref().unwrap_or_default()))
            .collect()
    }

    /// A slice that is committed already, as before a crash, changes nothing and is passed over.
    async fn commit_slices(&self, lane: &Lane, step: &Step, code: &str) -> std::result::Result<(), Refusal> {
        for slice in &step.slices {
            let tree = lane.objects.with_paths_of(&lane.head(), &slice.paths, code)?;
            if tree != lane.objects.tree_of(&lane.head())? || lane.checkout.unfinished_operation()?.is_some()
            {
                self.commit(lane, Content { tree: &tree, files: &[], has_code: true }, &slice.message)
                    .await?;
            }
        }
        Ok(())
    }

    /// Writes a step's documents and their copies. Doing that twice does no harm.
    pub(super) async fn write_journal(
        &self,
        Journal { step, consumes }: &Journal,
    ) -> std::result::Result<(), Refusal> {
        let (store, folders) = (&self.run.store, [self.run.documents_dir(), self.run.copies_dir()]);
        for (name, path) in &step.copies {
            folders.iter().try_for_each(|folder| {
                files::mirror(&store.attachments(&step.id).join(name), &folder.join(path), true)
            })?;
        }
        let overwritten = Overwritten::by(&step.writes, &folders[0])?;
        if self.kind() == Kind::Loop
            && !step.message.is_empty()
            && let Err(refusal) = self.commit_mailbox(&step.message).await
        {
            overwritten.put_back()?;
            files::remove(&store.path_of::<Journal>())?;
            return Err(refusal);
        }
        Overwritten::by(&step.writes, &folders[1])?;
        self.run.copy_memory()?;
        if let Some(log) = step.writes.get(loops::LOG) {
            store.update(|course: &mut Course| course.logged = loops::last_iteration(log))?;
        }
        if self.kind() == Kind::Loop && !step.message.is_empty() {
            // From here on git has the mailbox, and another branch may have another.
            store.update(|course: &mut Course| course.logged = None)?;
        }
        consumes.iter().try_for_each(|file| files::remove(&store.dir.join(file)))?;
        files::remove(&store.path_of::<Journal>())?;
        Ok(self.read_documents_again()?)
    }

    /// Other files that the person keeps in the mailbox's folder are theirs to commit.
    async fn commit_mailbox(&self, message: &str) -> std::result::Result<(), Refusal> {
        let lane = self.first();
        lane.check_undisturbed()?;
        self.settle_head(lane)?;
        let (head, files) = (lane.head(), self.in_checkout(self.run.documents(Depth::Whole)?.keys()));
        let is_made = self
            .run
            .commits()?
            .first()
            .is_some_and(|last| last.commit == head && message.starts_with(&last.subject))
            && files.iter().all(|path| {
                lane.objects.file(&head, path) == std::fs::read(lane.checkout.path.join(path)).ok()
            });
        if is_made {
            return Ok(());
        }
        self.commit(lane, Content { tree: &head, files: &files, has_code: false }, message).await
    }

    /// Catches up with what a person or another tool has done since the last step.
    pub(super) fn read_documents_again(&self) -> Result<()> {
        if self.kind() != Kind::Ticket {
            self.settle_head(self.first())?;
        }
        if self.kind() != Kind::Trip {
            if self.run.has_lost_documents() && !self.run.record.in_place {
                self.run.restore_documents(false)?;
            }
            self.documents.replace(self.run.documents_in_place(Depth::Working)?);
        }
        Ok(())
    }

    /// Documents outside git's sight, after a turn that no sandbox kept from them. Returns feedback.
    pub(super) fn inspect_documents(&self, author: Author) -> Flow<Option<String>> {
        if self.kind() == Kind::Trip || self.run.config.sandbox.enabled {
            return Ok(None);
        }
        let (before, now) = (self.documents.borrow().clone(), self.run.documents_in_place(Depth::Working)?);
        let names = before.keys().chain(now.keys().filter(|name| !before.contains_key(*name)));
        let changed: Vec<String> = names
            .filter(|name| before.get(*name) != now.get(*name) && !name.starts_with("lanes/"))
            .cloned()
            .collect();
        if changed.is_empty() {
            return Ok(None);
        }
        let (folder, names) = (self.run.documents_dir(), listed_briefly(&changed));
        if self.run.record.in_place {
            self.due()?;
            let reason = format!(
                "`{}` is void: {names} changed in {} while it ran. This is your own checkout, so nothing was undone.\n\
                 Look at that, then resume.",
                author.id,
                folder.display()
            );
            return Err(Halt::Waiting(Needs::Resume, reason));
        }
        let saved = self.run.store.next_saved(author.id);
        for name in &changed {
            files::mirror(&folder.join(name), &saved.join(name), true)?;
            files::remove(&folder.join(name))?;
            match before.get(name).filter(|text| !text.is_empty()) {
                Some(text) => files::write(&folder.join(name), text.as_bytes(), Durability::Cached)?,
                None if before.contains_key(name) => {
                    files::mirror(&self.run.copies_dir().join(name), &folder.join(name), true)?
                }
                None => {}
            }
        }
        self.log_undoing(author, &changed, &saved)?;
        Ok(Some(format!("The change to {names} was undone. {DOCUMENTS_RULE}")))
    }
}
