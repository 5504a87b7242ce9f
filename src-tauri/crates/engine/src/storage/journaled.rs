//! Documents that are plain files. A step goes into a journal first, so that it can be written again after a crash.

use tripdeck_git::CommitId;
use tripdeck_protocol::Documents;
use tripdeck_protocol::text::listed_briefly;

use super::documents::{DocumentStore, Overwritten, Saving, in_checkout};
use super::{NewCode, StorageHooks};
use crate::exec::Halt;
use crate::run::records::Journal;
use crate::run::{Depth, DocumentPlace, Needs, Run, history};
use crate::sys::Result;
use crate::sys::files::{self, Durability};
use crate::worktree::commit::{self, Committed, NewCommit};
use crate::worktree::{Author, DOCUMENTS_RULE, Worktree, Worktrees, users_checkout};

pub(super) struct JournaledDocuments;

impl DocumentStore for JournaledDocuments {
    fn version(&self, _: &Worktrees) -> Option<CommitId> {
        None
    }

    fn catch_up(&self, worktrees: &Worktrees) -> Result<bool> {
        let worktree = worktrees.first();
        let run = &worktree.lane.run;
        if run.kind.documents == DocumentPlace::Worktree {
            worktree.settle_head()?;
        }
        if !run.record.in_place && run.documents().are_lost() {
            run.documents().restore_missing()?;
        }
        Ok(true)
    }

    fn save(&self, saving: &Saving) -> Committed<Option<Documents>> {
        if let Some(NewCode { worktree, tree }) = saving.code {
            commit::commit(
                worktree,
                &NewCommit { tree, files: &[], has_code: true, message: &saving.step.message },
            )?;
        }
        let journal = Journal { step: saving.step.clone(), consumes: saving.consumed() };
        saving.run().store.put(&journal)?;
        write(saving.worktrees, saving.hooks, &journal)?;
        self.catch_up(saving.worktrees)?;
        Ok(None)
    }
}

/// Writes a step's documents and their copies. Doing that twice does no harm.
pub(super) fn write(
    worktrees: &Worktrees,
    hooks: &dyn StorageHooks,
    Journal { step, consumes }: &Journal,
) -> Committed {
    let run = &worktrees.first().lane.run;
    let store = &run.store;
    let place = run.documents().dir();
    let copies = run.documents().copies_dir();
    for (name, path) in &step.copies {
        for folder in [&place, &copies] {
            files::mirror(&store.accepted().attachments(&step.id).join(name), &folder.join(path), true)?;
        }
    }

    let overwritten = Overwritten::by(&step.writes, &place)?;
    if run.kind.documents == DocumentPlace::Worktree
        && !step.message.is_empty()
        && let Err(refusal) = commit_documents(worktrees.first(), &step.message)
    {
        overwritten.put_back()?;
        store.remove::<Journal>()?;
        return Err(refusal);
    }
    Overwritten::by(&step.writes, &copies)?;
    run.documents().copy_memory()?;
    hooks.after_writing(run, step)?;

    if let Some(file) = consumes {
        files::remove(&store.dir.join(file))?;
    }
    Ok(store.remove::<Journal>()?)
}

/// Other files that the user keeps in their folder are theirs to commit.
fn commit_documents(worktree: &Worktree, message: &str) -> Committed {
    let run = &worktree.lane.run;
    users_checkout::check_undisturbed(worktree)?;
    worktree.settle_head()?;
    let head = worktree.head();
    let files = in_checkout(run, &run.documents().read(Depth::Whole)?);

    let commits = history::turn_commits(run)?;
    let is_of = |turn: &str| message.lines().any(|line| line.strip_prefix("Turn: ") == Some(turn));
    let is_last = commits.first().is_some_and(|last| last.commit == head && is_of(&last.turn));
    let is_committed = |path: &String| {
        worktree.objects.file(&head, path) == std::fs::read(worktree.checkout.path.join(path)).ok()
    };
    if is_last && files.iter().all(is_committed) {
        return Ok(());
    }
    commit::commit(worktree, &NewCommit { tree: &head, files: &files, has_code: false, message })
}

pub(super) fn changed_since(run: &Run, before: &Documents) -> Result<Vec<String>> {
    let now = run.documents().read_in_place(Depth::Working)?;
    let names = before.keys().chain(now.keys().filter(|name| !before.contains_key(*name)));
    Ok(names.filter(|name| before.get(*name) != now.get(*name)).cloned().collect())
}

pub(super) fn void(run: &Run, changed: &[String], author: Author) -> Halt {
    let reason = format!(
        "`{}` was rejected: {} changed in {} while it ran. This is your own checkout, so nothing was undone.\n\
         Review those changes, then resume.",
        author.id,
        listed_briefly(changed),
        run.documents().dir().display()
    );
    Halt::waiting(Needs::Resume, reason)
}

/// Saves the changed documents, puts back what they were, and says so as feedback.
pub(super) fn undo(run: &Run, before: &Documents, changed: &[String], author: Author) -> Result<String> {
    let folder = run.documents().dir();
    let saved = run.store.saved().new_path(author.id);
    for name in changed {
        let path = folder.join(name);
        files::mirror(&path, &saved.join(name), true)?;
        files::remove(&path)?;
        match before.get(name) {
            // Such as a proof, which is listed without its content.
            Some(text) if text.is_empty() => {
                files::mirror(&run.documents().copies_dir().join(name), &path, true)?
            }
            Some(text) => files::write(&path, text.as_bytes(), Durability::Cached)?,
            None => {}
        }
    }
    author.log_undoing(&run.store, changed, &saved)?;
    Ok(format!("The change to {} was undone. {DOCUMENTS_RULE}", listed_briefly(changed)))
}
