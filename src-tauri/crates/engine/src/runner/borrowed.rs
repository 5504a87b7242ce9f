//! A loop in the person's own checkout, where nothing is ever undone and their edits are never committed.
//!
//! Each turn or run of the checks is a visit. What was uncommitted when it began is the person's,
//! unless an earlier visit is known to have left exactly that.

use std::collections::BTreeMap;
use std::time::{Duration, SystemTime};

use tripdeck_protocol::text::listed_briefly;
use tripdeck_protocol::{Access, Submission, Turn, loops};

use super::desk::Spot;
use super::inspection::{Author, Inspection};
use super::{Flow, Halt, Lane, Runner};
use crate::config::FILE_NAME;
use crate::store::{Borrowed, Visit};
use crate::{Needs, Result};

/// An agent may write for a moment after its runner's last sign of life.
const LAST_BREATH: Duration = Duration::from_millis(300);

impl Lane {
    /// The person may have begun something that a commit would get in the way of.
    pub fn check_undisturbed(&self) -> Flow {
        let (folder, branch) = (self.checkout.path.display(), &self.run.record.branch);
        let cause = match self.checkout.unfinished_operation()? {
            Some(what) => format!("A {what} is unfinished in {folder}. Finish it, then resume."),
            None if self.checkout.head(&self.objects)?.0.as_ref() != Some(branch) => {
                format!(
                    "{folder} is no longer on the branch {branch}. Switch back and resume, or resume to go on where it is."
                )
            }
            None => return Ok(()),
        };
        Err(Halt::Waiting(Needs::Resume, cause))
    }

    fn committed_code(&self) -> Result<String> {
        self.run.code_tree(&self.objects, &self.head())
    }
}

impl Runner {
    pub(super) fn begin_visit(&self, access: Access) -> Flow {
        let lane = self.first();
        lane.check_undisturbed()?;
        self.settle_head(lane)?;
        let (now, committed) = (lane.checkout.snapshot(&lane.objects)?, lane.committed_code()?);
        let mut known: Borrowed = self.run.store.get_or_default()?;
        let dirty = lane.objects.changed_paths(&committed, &now)?;
        for left in [&mut known.unfinished, &mut known.litter] {
            left.retain(|path, content| dirty.contains(path) && lane.objects.entry(&now, path) == *content);
        }
        let persons = dirty
            .into_iter()
            .filter(|path| !known.unfinished.contains_key(path) && !known.litter.contains_key(path));
        let (persons, builds) = (persons.collect(), access.keeps_changes());
        // The turn that goes on with unfinished work answers for it too.
        let unfinished: Vec<String> = known.unfinished.keys().filter(|_| builds).cloned().collect();
        let start = if unfinished.is_empty() {
            now
        } else {
            lane.objects.with_paths_of(&now, &unfinished, &committed)?
        };
        // No commit has the user's edits, and their `git gc` would prune this tree.
        lane.objects.save(&lane.run.own_ref("visits"), &start, &[], "The checkout as a turn found it")?;
        Ok(self.run.store.put(&Borrowed { visit: Some(Visit { start, persons, builds }), ..known })?)
    }

    /// Remembers what a visit leaves uncommitted as the loop's own.
    pub(super) fn end_visit(&self) -> Result<()> {
        self.end_visit_at(None)
    }

    /// The same after a crash: what was written once the runner was dead is the person's.
    pub(super) fn end_visit_at(&self, death: Option<SystemTime>) -> Result<()> {
        let lane = self.first();
        let mut known: Borrowed =
            if lane.checkout.borrowed { self.run.store.get_or_default()? } else { return Ok(()) };
        let Some(visit) = known.visit.take() else { return Ok(()) };
        // Git may have pruned the tree of a visit that was cut short weeks ago.
        if lane.objects.tree_of(&visit.start).is_ok() {
            let now = lane.inspected.take().map_or_else(|| lane.checkout.snapshot(&lane.objects), Ok)?;
            let written = |path: &str| {
                lane.checkout.path.join(path).symlink_metadata().and_then(|found| found.modified()).ok()
            };
            let in_time = |path: &str| {
                death.zip(written(path)).is_none_or(|(death, written)| written <= death + LAST_BREATH)
            };
            let changes = lane.objects.changes(&visit.start, &now)?.into_iter();
            let own = changes.filter(|change| {
                (visit.builds || change.added || known.litter.contains_key(&change.path))
                    && !visit.persons.contains(&change.path)
                    && in_time(&change.path)
            });
            let own: BTreeMap<_, _> =
                own.map(|change| (change.path.clone(), lane.objects.entry(&now, &change.path))).collect();
            let (litter, unfinished): (BTreeMap<_, _>, BTreeMap<_, _>) =
                own.into_iter().partition(|(path, _)| !visit.builds || known.litter.contains_key(path));
            known.litter.extend(litter);
            known.unfinished.extend(unfinished);
        }
        self.run.store.put(&known)
    }

    pub(super) fn inspect_borrowed(&self, spot: &Spot, author: Author) -> Flow<Inspection> {
        let (lane, Borrowed { visit, litter, .. }) = (spot.lane, self.run.store.get_or_default()?);
        let Some(Visit { persons, builds, .. }) = visit else { return Ok(Inspection::default()) };
        lane.check_undisturbed()?;
        let (start, now) = self.snapshot(spot)?;
        lane.inspected.replace(Some(now.clone()));
        // What the person has committed meanwhile, and litter that was cleared away, is no change.
        let uncommitted = lane.objects.changed_paths(&lane.committed_code()?, &now)?;
        let mut changes = lane.objects.changes(&start, &now)?;
        changes.retain(|change| uncommitted.contains(&change.path) || persons.contains(&change.path));
        changes.retain(|change| !self.is_beyond_the_loop(&change.path, &start));
        let theirs: Vec<String> =
            changes.iter().map(|change| change.path.clone()).filter(|path| persons.contains(path)).collect();
        if !theirs.is_empty() {
            let cause = format!("{} changed, which had your uncommitted edits", listed_briefly(&theirs));
            return Err(self.void(spot, (&start, &now), author, &cause)?);
        }
        if !builds {
            changes.retain(|change| !change.added && !litter.contains_key(&change.path));
        }
        let changed: Vec<String> = changes.into_iter().map(|change| change.path).collect();
        if !builds && !changed.is_empty() {
            let cause = format!(
                "{} changed, although nothing may change the code while it is judged",
                listed_briefly(&changed)
            );
            return Err(self.void(spot, (&start, &now), author, &cause)?);
        }
        Ok(Inspection {
            trees: (!changed.is_empty()).then_some((start, now)),
            changed,
            ..Inspection::default()
        })
    }

    /// The person's uncommitted files, which the checks and the Evaluator see and no commit has.
    pub(super) fn uncommitted(&self) -> Result<Vec<String>> {
        let visit =
            if self.run.record.in_place { self.run.store.get_or_default::<Borrowed>()?.visit } else { None };
        let is_code =
            |visit: &Visit, path: &String| path != FILE_NAME && !self.is_beyond_the_loop(path, &visit.start);
        Ok(visit
            .iter()
            .flat_map(|visit| visit.persons.iter().filter(move |path| is_code(visit, path)))
            .cloned()
            .collect())
    }

    /// Other loops' mailboxes come and go, and in the sandbox only the person can have changed the configuration.
    fn is_beyond_the_loop(&self, path: &str, start: &str) -> bool {
        let (lane, top) = (self.first(), path.split('/').next().unwrap_or(path));
        let has = |name: &str| {
            let file = format!("{top}/{name}");
            lane.checkout.path.join(&file).is_file() || lane.objects.entry(start, &file).is_some()
        };
        (top.starts_with("loop") && has(loops::STATE) && has(loops::GOAL))
            || (top == FILE_NAME
                && self.run.config.sandbox.enabled
                && lane.objects.entry(start, top).is_some())
    }

    /// What appeared while the code was tested may be the person's new file, so no turn may commit it.
    /// One that only rewrites it again, as by running the tests, has not changed the code.
    pub(super) fn spare_litter(
        &self,
        spot: &Spot,
        trees: (&str, &str),
        turn: &Turn,
        work: &mut Submission,
        author: Author,
    ) -> Flow {
        let (litter, strays) =
            (self.run.store.get_or_default::<Borrowed>()?.litter, self.run.protocol().strays(turn, work));
        let mut meant: Vec<String> = work.changed.extract_if(.., |path| litter.contains_key(path)).collect();
        meant.retain(|path| !strays.contains(path));
        if meant.is_empty() {
            return Ok(());
        }
        self.run.store.update(|known: &mut Borrowed| {
            known.visit.iter_mut().for_each(|visit| visit.persons.extend_from_slice(&meant))
        })?;
        Err(self.void(
            spot,
            trees,
            author,
            &format!("it would commit {}, which was there before it began", listed_briefly(&meant)),
        )?)
    }

    /// Changes outside a turn's paths may be the person's, made meanwhile. The agent gets one chance to take
    /// back its own, and what is still there after that is left to the person.
    pub(super) fn disown(
        &self,
        spot: &Spot,
        trees: (&str, &str),
        strays: &[String],
        author: Author,
        is_first: bool,
    ) -> Flow<String> {
        if is_first {
            self.save_patch(spot, trees, author.id, author.log)?;
            return Ok(
                "Take back only what you changed yourself. Anything else is the person's, and must stay."
                    .to_owned(),
            );
        }
        self.run.store.update(|known: &mut Borrowed| {
            known.visit.iter_mut().for_each(|visit| visit.persons.extend_from_slice(strays))
        })?;
        Err(self.void(
            spot,
            trees,
            author,
            &format!("{} changed, outside the paths that it may change", listed_briefly(strays)),
        )?)
    }

    /// The turn counts for nothing, and the person decides what becomes of its changes.
    pub(super) fn void(&self, spot: &Spot, trees: (&str, &str), author: Author, cause: &str) -> Result<Halt> {
        let patch = self.save_patch(spot, trees, author.id, author.log)?;
        Ok(Halt::Waiting(
            Needs::Resume,
            format!(
                "`{}` is void: {cause}. This is your own checkout, so nothing was undone or committed.\n\
                 All that changed meanwhile is in {}, which `git apply --reverse` takes back.\n\
                 Keep, commit or take back those changes, then resume. What stays uncommitted counts as yours.",
                author.id,
                patch.display()
            ),
        ))
    }
}
