//! What a person has the runner itself do to the code: take in a newer base, or go back to an earlier step.

use std::path::Path;

use tripdeck_git::Tip;
use tripdeck_protocol::{Note, Request};

use super::commit::Refusal;
use super::desk::Spot;
use super::{Flow, Halt, Lane, Runner};
use crate::finish::MergeSearch;
use crate::store::{Carried, Order, Queued, Setup, Summaries};
use crate::{Needs, files};

impl Runner {
    /// `path` is the order's file, which is used up.
    pub(super) async fn obey(&self, order: &Order, path: &Path) -> Flow {
        let Some(lane) = self.lanes_of(Some(&order.repo)).pop() else {
            return Ok(self.drop_request(path, "its lane is gone")?);
        };
        self.run.end_tryout()?;
        self.clear_worktrees(true).await?;
        match &order.rewinds {
            Some(saved) => self.rewind(lane, order, saved, path).await,
            None => self.take_in(lane, order, path).await,
        }
    }

    /// Has each lane whose work is merged go on from the base as it is now. Says whether there was any.
    pub(super) fn order_landed_bases(&self) -> Flow<bool> {
        let mut any = false;
        for Lane { run, objects, .. } in self.lanes.iter().filter(|lane| !lane.checkout.borrowed) {
            let (Some(base), Some(_)) = (&run.record.base_branch, run.branch()) else { continue };
            let finish = run.finish()?;
            let search = MergeSearch::new(run, objects, &finish)?;
            if search.is_forges()
                && let Some(remote) = run.base_remote(base)
            {
                run.fetch_branch(&remote, base)?;
            }
            if let Some(Tip { label, commit, .. }) = search.base_with_landed_step()? {
                let order = Order { repo: run.repo().to_owned(), commit, label, rewinds: None };
                self.run.store.enqueue(&Queued::Order(order))?;
                any = true;
            }
        }
        Ok(any)
    }

    async fn rewind(&self, lane: &Lane, order: &Order, saved: &str, path: &Path) -> Flow {
        let code = match lane.run.code_at(&order.commit) {
            Ok(code) => code,
            Err(problem) => return Ok(self.drop_request(path, &problem.message)?),
        };
        if lane.objects.reference(saved).is_none() {
            lane.run.git.set_ref(saved, &lane.accepted())?;
        }
        let later = lane.run.turns_after(&lane.objects, &order.commit)?;
        lane.run
            .local
            .update(|Summaries(all): &mut Summaries| all.retain(|summary| !later.contains(&summary.turn)))?;
        let what = Note {
            event: "code-rewound".to_owned(),
            target: format!("{}{}", lane.run.prefix(), order.label),
            impact: format!("The later work is saved as {saved}"),
            sentence: format!("Rewind the code to {}", order.label),
        };
        self.replace_code(lane, (&code, None), &what, path).await
    }

    async fn take_in(&self, lane: &Lane, Order { commit, label, .. }: &Order, path: &Path) -> Flow {
        let (run, objects) = (&lane.run, &lane.objects);
        if run.diff_base(objects)? == *commit {
            return Ok(files::remove(path)?);
        }
        let trial = run.on_base(objects, commit)?;
        let has_landed = run.close_landing(objects, commit)?;
        // A lane's links stand in for its set-up, and the checks see to a manifest that has changed.
        if lane.links().is_empty() {
            run.local
                .get::<Setup>()?
                .filter(|_| trial.conflicts.is_empty())
                .map(|setup| run.local.put(&Setup { last: None, ..setup }))
                .transpose()?;
        }
        if !trial.conflicts.is_empty() {
            let (branch, commit, repo) =
                (label.clone(), commit.clone(), run.lane.as_ref().map(|lane| lane.repo.clone()));
            return self
                .answer(&Request::Resolve { branch, commit, conflicts: trial.conflicts, repo }, path)
                .await;
        }
        let (before, base, code) = (
            run.span_to(&lane.accepted())?,
            run.code_tree(objects, commit)?,
            run.code_tree(objects, &trial.tree)?,
        );
        let is_all_merged = has_landed && base == code;
        let is_same = is_all_merged || run.git.is_same_change((&before.from, &before.to), (&base, &code))?;
        let stored = run.local.get::<Carried>()?.unwrap_or_default();
        let reviewed = run.review_id_now(objects, &before.to)?;
        let kept = Some(stored.clone()).filter(|kept| kept.tree == reviewed).unwrap_or_default();
        let earlier = kept.earlier.into_iter().chain([reviewed]).filter(|_| is_same).collect();
        run.local.put(&Carried { tree: run.review_id(objects, &code, commit)?, earlier })?;
        let impact = match is_same {
            _ if is_all_merged => "The run's work is merged there, so it goes on from the base as it is now",
            _ if base == code => "The run has no changes of its own, and goes on from there",
            true => "The run's own diff is unchanged, so its reviews and tests hold. The checks run again",
            false => "The run's own diff has changed with it, so it is checked, reviewed and tested again",
        };
        let what = Note {
            event: "base-merged".to_owned(),
            target: format!("{}{label} at {commit:.10}", run.prefix()),
            impact: impact.to_owned(),
            sentence: format!("Merge {label} into the run"),
        };
        let outcome = self.replace_code(lane, (&code, Some(commit)), &what, path).await;
        if run.diff_base(objects)? != *commit {
            run.local.put(&stored)?;
        }
        outcome
    }

    /// Lays other code into the worktree, and keeps it as the person's doing.
    async fn replace_code(
        &self,
        lane: &Lane,
        (code, merges): (&str, Option<&str>),
        what: &Note,
        path: &Path,
    ) -> Flow {
        self.expose(true)?;
        let (start, _) = self.snapshot(&Spot::of(lane))?;
        let tree = lane.with_documents_of(code, &start)?;
        lane.lay_in(&start, &tree)?;
        let paths = lane.objects.changed_paths(&start, &tree)?;
        let step = self.run.protocol().edited(&self.documents.borrow(), &self.facts()?, what, &paths);
        lane.merge_next(merges)?;
        let kept = self.keep(&step, Some((lane, &tree)), Some(path)).await;
        lane.merge_next(None)?;
        // No agent could mend this, and every later request would wait behind it.
        if let Err(Refusal::Code(output)) = &kept {
            self.drop_request(path, "the pre-commit hook rejects that code")?;
            let reason = format!(
                "The pre-commit hook rejects the code that \"{}\" would bring, so that was not done:\n{output}\nResume to go on without it. Or mend what it names, and ask again.",
                what.sentence
            );
            return Err(Halt::Waiting(Needs::Resume, reason));
        }
        kept.map_err(|refusal| refusal.into_halt(&format!("\"{}\"", what.sentence)))?;
        // One that stayed at its old commit would be committed as the user's edit.
        self.update_submodules(&Spot::of(lane)).await
    }
}
