//! Saves validated turns, one at a time, unless they bring a secret or junk, or a plugin or a hook objects.

use tripdeck_git::{CommitId, TreeId};
use tripdeck_protocol::text::capitalize;
use tripdeck_protocol::{Next, Place, Turn};

use super::questions::REASON;
use super::review::{Objections, Review};
use super::{disputes, entries, junk, replies, scenarios};
use crate::exec::{AttemptLog, Flow};
use crate::plugins::PluginGate;
use crate::run::records::{Summaries, TurnSummary};
use crate::run::store::Accepted;
use crate::storage::{NewCode, Storage};
use crate::sys::{Result, files};
use crate::worktree::commit::{Committed, Refusal};
use crate::worktree::{WorkdirCheckout, Worktree, secrets};

pub(super) struct Publisher<'a> {
    pub storage: &'a Storage<'a>,
    pub plugins: &'a PluginGate,
}

impl Publisher<'_> {
    /// The turn's record, unless it was made for another brief, as under a plan that was rolled back.
    pub fn recorded(&self, turn: &Turn) -> Result<Option<Accepted>> {
        let records = self.storage.run.store.accepted();
        let found = files::read_json::<Accepted>(&records.record(&turn.id))?;
        if found.as_ref().is_some_and(|accepted| accepted.turn.brief != turn.brief) {
            records.give_up(&turn.id)?;
            return Ok(None);
        }
        if found.is_some() {
            Ok(found)
        } else {
            entries::adopt(&self.storage.worktrees.main_of(turn).lane, turn)
        }
    }

    /// For a turn whose code, if it has any, is not in the worktree yet. Returns feedback if it must be done again.
    ///
    /// With `goes_on_here`, the next attempt follows at once in the worktree, so code that plugins object to stays there.
    pub fn publish_recorded(&self, accepted: &Accepted, goes_on_here: bool) -> Flow<Option<String>> {
        let turn = &accepted.turn;
        let store = &self.storage.run.store;
        let checkout = WorkdirCheckout::of(self.storage.worktrees.main_of(turn));
        let objections = match &accepted.trees {
            _ if turn.place == Place::Apart => self.publish_apart(accepted)?,
            None => self.vet_and_publish(accepted, None)?,
            Some((before, after)) => match self.apply_code(accepted, before, after, &checkout)? {
                Ok(tree) => self.vet_and_publish(accepted, Some(&tree))?,
                Err(cause) => {
                    vec![format!("Your earlier changes no longer apply to the code as it is now ({cause}).")]
                        .into()
                }
            },
        };
        if objections.feedback.is_empty() {
            return Ok(None);
        }

        let reason = objections.feedback.join("\n");
        if goes_on_here && objections.are_waivable {
            store.accepted().forget(&turn.id)?;
            return Ok(Some(reason));
        }
        let Some(saved) = store.accepted().give_up(&turn.id)? else { return Ok(Some(reason)) };
        if checkout.git.is_users {
            return Ok(Some(reason));
        }
        checkout.git.restore(&checkout.snapshot()?.from)?;
        let impact = format!("Its changes could not be kept, and are saved as {}", store.shown(&saved));
        store.note("turn-repeated", &turn.id, impact, "Log that a turn is repeated on the current code")?;
        Ok(Some(format!(
            "{reason}\nYour changes were dropped, and are saved in {}. Make them again here.",
            saved.display()
        )))
    }

    /// Returns the worktree's tree with the record's code in it, or why that cannot be had.
    fn apply_code(
        &self,
        accepted: &Accepted,
        before: &TreeId,
        after: &TreeId,
        checkout: &WorkdirCheckout,
    ) -> Result<std::result::Result<TreeId, String>> {
        let objects = &checkout.worktree.objects;
        let paths = &accepted.work.changed;
        checkout.alone().stash_changes("left-over", None)?;
        let now = checkout.snapshot()?.to;
        let is_like = |tree: &TreeId, path: &str| objects.entry(&now, path) == objects.entry(tree, path);
        let has_trees = objects.has(before) && objects.has(after);
        if checkout.git.is_users {
            let is_there = has_trees && paths.iter().all(|path| is_like(after, path));
            return Ok(if is_there { Ok(now) } else { Err("the files were edited since".to_owned()) });
        }

        // Some of it may have been saved already, just before a crash.
        let applied = if has_trees && paths.iter().all(|path| is_like(before, path) || is_like(after, path)) {
            checkout.git.restore(&*objects.with_paths_of(&now, paths, after)?)
        } else {
            checkout.git.apply(&self.storage.run.store.accepted().patch(&accepted.turn.id))
        };
        Ok(match applied {
            Ok(()) => Ok(checkout.git.snapshot()?),
            Err(error) => Err(error.to_string()),
        })
    }

    /// Keeps the turn's code apart, and saves only its documents. The code is vetted if a later turn adopts it.
    pub fn publish_apart(&self, accepted: &Accepted) -> Flow<Objections> {
        let worktree = self.storage.worktrees.main_of(&accepted.turn);
        if let Some((_, tree)) = &accepted.trees {
            let leaks = refuse_secrets(worktree, accepted, tree)?;
            if !leaks.is_empty() {
                return Ok(leaks.into());
            }
            entries::keep(worktree, accepted, tree)?;
        }
        let mut documents = Accepted { trees: None, ..accepted.clone() };
        documents.work.changed.clear();
        documents.work.files.remove(REASON);
        self.vet_and_publish(&documents, None)
    }

    fn vet_and_publish(&self, accepted: &Accepted, tree: Option<&TreeId>) -> Flow<Objections> {
        self.refusal(accepted, tree, None)?.map_or_else(|| self.publish(accepted, tree).map(Into::into), Ok)
    }

    /// `None` if a turn with the code in `tree` may be saved. Otherwise feedback, of which there is none if the
    /// turn is no longer due.
    pub fn refusal(
        &self,
        accepted: &Accepted,
        tree: Option<&TreeId>,
        log: Option<&AttemptLog>,
    ) -> Flow<Option<Objections>> {
        let turn = &accepted.turn;
        let worktree = self.storage.worktrees.main_of(turn);
        if !self.is_still_due(turn)? {
            self.storage.worktrees.workdir().stash_changes(&turn.id, log)?;
            self.storage.run.store.accepted().give_up(&turn.id)?;
            return Ok(Some(Objections::default()));
        }

        if let Some(tree) = tree {
            let mut feedback = refuse_secrets(worktree, accepted, tree)?;
            if feedback.is_empty() {
                feedback = junk::refuse(worktree, accepted, tree)?;
            }
            if !feedback.is_empty() {
                return Ok(Some(feedback.into()));
            }
        }
        let objections = Review { plugins: self.plugins, worktree, accepted, tree, log }.objections()?;
        Ok(Some(objections).filter(|objections| !objections.feedback.is_empty()))
    }

    /// Saves a turn that was not refused. Its code is in its worktree. Returns feedback if a hook rejects that.
    pub fn publish(&self, accepted: &Accepted, tree: Option<&TreeId>) -> Flow<Vec<String>> {
        let turn = &accepted.turn;
        let worktree = self.storage.worktrees.main_of(turn);
        let records = self.storage.run.store.accepted();
        disputes::note(&worktree.lane, turn, &accepted.work)?;
        tree.map_or(Ok(()), |tree| scenarios::note(worktree, accepted, tree))?;
        replies::note(self.storage.run, turn, &accepted.work)?;
        let saved = self.save(accepted, worktree, tree);
        if saved.is_err() {
            replies::take_back(self.storage.run, turn)?;
        }
        match saved {
            Ok(()) => {
                if !accepted.work.changed.is_empty() {
                    disputes::note_saved(worktree)?;
                }
                records.forget(&turn.id)?;
                Ok(Vec::new())
            }
            Err(Refusal::Code(output)) => {
                Ok(vec![format!("The project's pre-commit hook rejected your changes:\n{output}")])
            }
            Err(refusal) => Err(refusal.into_halt(&format!("the {}'s turn", capitalize(&turn.role)))),
        }
    }

    fn is_still_due(&self, turn: &Turn) -> Flow<bool> {
        if self.storage.are_documents_committed() {
            return Ok(true);
        }
        let is_due =
            matches!(self.storage.due()?, Next::Turns(turns) if turns.iter().any(|due| due.id == turn.id));
        Ok(is_due || !self.storage.can_change_underfoot())
    }

    fn save(&self, accepted: &Accepted, worktree: &Worktree, tree: Option<&TreeId>) -> Committed {
        let Accepted { turn, work, .. } = accepted;
        let lane = &worktree.lane;
        let mut merges = turn.merges.as_ref().map(CommitId::new);
        if merges.is_some() && merges == Some(lane.diff_base()?) {
            merges = None;
        }
        if let (Some(text), Some(_), None) = (work.summary(), tree, &turn.merges) {
            // Ahead of the commit, after which a crash would not come back here.
            lane.store.update(|Summaries(all): &mut Summaries| {
                all.retain(|earlier| earlier.turn != turn.id);
                all.push(TurnSummary {
                    turn: turn.id.clone(),
                    task: turn.task.clone(),
                    text: text.to_owned(),
                });
            })?;
        }
        let tree = match tree {
            Some(tree) => Some(self.storage.vet(NewCode { worktree, tree })?),
            // A merge that keeps our side of everything changes nothing, and is still a commit.
            None if merges.is_some() => Some(worktree.start_tree()?),
            None => None,
        };

        let step =
            self.storage.ask(|protocol, documents, facts| protocol.publish(documents, facts, turn, work))?;
        let record = lane.run.store.accepted().record(&turn.id);
        let save =
            || self.storage.save(&step, tree.as_ref().map(|tree| NewCode { worktree, tree }), Some(&record));
        if merges.is_none() {
            return save();
        }
        worktree.merge_next(merges.as_ref())?;
        let saved = save();
        worktree.merge_next(None)?;
        saved
    }
}

fn refuse_secrets(
    worktree: &Worktree,
    Accepted { turn, work, .. }: &Accepted,
    tree: &TreeId,
) -> Result<Vec<String>> {
    let public: Vec<CommitId> = turn.merges.iter().map(CommitId::new).chain([worktree.accepted()]).collect();
    let feedback = |path| {
        format!(
            "{path} has the value of one of the user's secrets in it. Take it out, and read it from the environment."
        )
    };
    Ok(secrets::find(worktree, tree, &work.changed, &public)?.iter().map(feedback).collect())
}

#[cfg(test)]
mod tests {
    use tripdeck_protocol::{Access, Submission};

    use super::*;
    use crate::testing::{NoHooks, Shop, sh, turn};

    /// Publishes a turn whose script makes `path`. Returns the feedback, and the code on the run's branch.
    fn published(shop: &Shop, script: &str, path: &str) -> (String, String) {
        let worktrees = shop.worktrees("demo");
        let storage = Storage::new(&worktrees, &NoHooks);
        let worktree = worktrees.first();
        let before = worktree.start_tree().unwrap();
        worktrees.begin_work(Access::Write).unwrap();
        sh(&worktree.lane.worktree, script);
        let after = WorkdirCheckout::of(worktree).snapshot().unwrap().to;

        let work = Submission { changed: vec![path.to_owned()], ..Submission::default() };
        let accepted =
            Accepted { turn: turn("build-1", Access::Write), work, trees: Some((before, after.clone())) };
        let publisher = Publisher { storage: &storage, plugins: &PluginGate::new(&worktree.lane.run) };
        let feedback = publisher.vet_and_publish(&accepted, Some(&after)).unwrap().feedback;
        (feedback.join("\n"), shop.sh("git diff --name-only main toy/demo -- ':!.toy'"))
    }

    fn shop() -> Shop {
        Shop::new("[sandbox]\nenabled = false")
    }

    #[test]
    fn a_turns_code_is_committed_under_its_id() {
        let shop = shop();
        assert_eq!(
            published(&shop, "echo 1 > basket.txt", "basket.txt"),
            (String::new(), "basket.txt".to_owned())
        );
        assert!(shop.sh("git log -1 --format=%B toy/demo").contains("Turn: build-1"));
    }

    #[test]
    fn junk_goes_back_and_is_not_committed() {
        let (feedback, code) = published(&shop(), "truncate -s 11M dump.db", "dump.db");
        assert!(feedback.contains("dump.db is 11 MB"), "{feedback}");
        assert_eq!(code, "");
    }

    #[test]
    fn code_that_a_hook_rejects_goes_back_with_the_hooks_words() {
        let shop = shop();
        let hook = r"#!/bin/sh\ntest ! -e basket.txt || { echo No baskets.; exit 1; }";
        shop.sh(&format!(
            "git config --unset core.hooksPath; mkdir -p .git/hooks; cd .git/hooks; printf '{hook}' > pre-commit; chmod +x pre-commit"
        ));
        let (feedback, code) = published(&shop, "echo 1 > basket.txt", "basket.txt");
        assert!(
            feedback.contains("hook rejected your changes") && feedback.contains("No baskets."),
            "{feedback}"
        );
        assert_eq!(code, "");
    }
}
