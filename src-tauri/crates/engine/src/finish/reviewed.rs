//! What lands is what the diff showed. Every merge and every push is worked out and held against that here.

use tripdeck_git::{Changeset, Objects};
use tripdeck_protocol::text::listed_briefly;

use super::MergeSearch;
use crate::run::{Lineage, Run, carried_commit, real_base};
use crate::store::FormerBases;
use crate::{Code, Kind, Problem, Result};

/// A lane's reviewed change, on its way into a branch.
pub(super) struct Reviewed<'a> {
    lane: &'a Run,
    objects: &'a Objects,
    /// The run's commit.
    tip: &'a str,
    /// As in `main` or `origin/main`.
    label: &'a str,
    target: &'a str,
}

impl<'a> Reviewed<'a> {
    pub fn new(
        lane: &'a Run,
        objects: &'a Objects,
        tip: &'a str,
        (label, target): (&'a str, &'a str),
    ) -> Self {
        Self { lane, objects, tip, label, target }
    }

    /// The code of `onto` with this change and no other. That is the target, or a commit in its history.
    pub fn code_on(&self, onto: &str) -> Result<String> {
        let (lane, objects) = (self.lane, self.objects);
        self.check_ground()?;
        let finish = lane.finish()?;
        let search = MergeSearch::new(lane, objects, &finish)?;
        search.check_nothing_lost(self.label, self.target)?;
        let change = search.missing_from(self.tip, onto)?;
        self.check_shown(&change)?;
        let before = lane.code_tree(objects, onto)?;
        let trial = change.apply_to(&lane.git, &before)?;
        if !trial.conflicts.is_empty() {
            return Err(self.conflict(&trial.conflicts));
        }
        // A merge driver can write anything.
        if !change.covers(&Changeset::new(objects, &before, &trial.tree)?) {
            return Err(self.differs(&lane.change(objects, &before, &trial.tree)?.paths));
        }
        Ok(trial.tree)
    }

    /// The tree that git's own merge of the run's history gives, if its code is that.
    pub fn tree_with_history(&self) -> Result<String> {
        let code = self.code_on(self.target)?;
        self.check_history(self.tip)?;
        let trial = self.lane.git.try_merge(self.target, self.tip)?;
        let mut others = self.lane.change(self.objects, &code, &trial.tree)?.paths;
        others.extend(trial.conflicts);
        if others.is_empty() { Ok(trial.tree) } else { Err(self.differs(&others)) }
    }

    /// Refuses a commit whose pull request would show or bring anything but this change.
    pub fn check_proposal(&self, commit: &str) -> Result<()> {
        self.check_history(commit)?;
        let Some(shared) = self.objects.merge_base(self.target, commit) else {
            let cause = format!("`{}` has no history in common with {}.", self.lane.record.name, self.label);
            return Err(Problem::new(Code::Refused, cause).hint("Name another branch with --into."));
        };
        let others = self.lane.change(self.objects, &self.code_on(&shared)?, commit)?.paths;
        if others.is_empty() { Ok(()) } else { Err(self.differs(&others)) }
    }

    /// The target may have an earlier step of the run. Taking that back is a change that the diff must show.
    fn check_shown(&self, missing: &Changeset) -> Result<()> {
        let (lane, objects, label) = (self.lane, self.objects, self.label);
        let shown = lane.change(objects, &lane.diff_base(objects)?, self.tip)?;
        if shown.covers(missing) {
            return Ok(());
        }
        let problem = self.differs(&missing.paths);
        let mut bases = lane.record.base_branch.iter().flat_map(|branch| objects.tips(branch));
        if bases.any(|base| base.label == label) {
            return Err(problem);
        }
        Err(problem.hint(format!(
            "{label} has an earlier version of the run's work. Revert that merge there, and try again."
        )))
    }

    /// The change may need the commits that it was built on. Only those that the base has dropped are left behind.
    fn check_ground(&self) -> Result<()> {
        let (name, label) = (&self.lane.record.name, self.label);
        let base = self.lane.diff_base(self.objects)?;
        if self.objects.contains(self.target, &base) {
            return Ok(());
        }
        if self.lane.is_stacked_on(&base) {
            let cause =
                format!("`{name}` was started from {}, which {label} does not have.", self.named(&base));
            let hint = format!(
                "Merge that first. Or run `tripdeck update {name}`, which has it reviewed as part of the run."
            );
            return Err(Problem::new(Code::Refused, cause).hint(hint));
        }
        let former = self.objects.former_commits(&format!("refs/heads/{label}"));
        if former.iter().any(|commit| self.objects.contains(commit, &base)) {
            return Ok(());
        }
        let is_ahead =
            |tip: &tripdeck_git::Tip| tip.label != label && self.objects.contains(&tip.commit, &base);
        match self.objects.tips(label).into_iter().find(is_ahead) {
            Some(remote) => {
                let cause = format!(
                    "`{name}` is built on commits of {} that {label} does not have yet.",
                    remote.label
                );
                Err(Problem::new(Code::Refused, cause).hint(format!("Pull {label} first.")))
            }
            None => Ok(()),
        }
    }

    /// A commit brings its whole history, so every base in that must be the target's too.
    fn check_history(&self, commit: &str) -> Result<()> {
        let (lane, objects, label) = (self.lane, self.objects, self.label);
        let fork = lane.fork(objects)?;
        let mut bases = Lineage::of(lane, objects)?.bases_merged(&lane.tip(objects)?, &fork.start)?;
        bases.push(fork.start);
        bases.extend(lane.local.get_or_default::<FormerBases>()?.0);
        let mut carried = None;
        for base in bases.iter().map(|base| real_base(objects, base)) {
            if let Some(found) = carried_commit(objects, commit, &base, self.target)? {
                carried = Some((found == base, found));
                break;
            }
        }
        let Some((is_original, foreign)) = &carried else { return Ok(()) };
        let cause = format!(
            "The history of `{}` includes {}, which {label} does not have and the run's diff does not show.",
            lane.record.name,
            self.named(foreign)
        );
        let is_unpushed = lane.record.base_branch.as_ref().filter(|branch| {
            *branch != label && objects.tip(branch).is_some_and(|local| objects.contains(&local, foreign))
        });
        let hint = match is_unpushed {
            Some(branch) => format!("Push {branch} first, if that commit is meant to be there."),
            None if commit != self.tip => "Open a new pull request without it, with --branch.".to_owned(),
            None if !is_original => format!(
                "Leave the history out with --code-only. Or drop that commit with `git rebase -i {label}` in the run's worktree, and resume."
            ),
            None => format!(
                "Leave the history out with --code-only. Or run `git rebase --onto {label} {foreign:.10}` in the run's worktree, and resume."
            ),
        };
        Err(Problem::new(Code::Refused, cause).hint(hint))
    }

    fn named(&self, commit: &str) -> String {
        let subject = self.objects.read_commit(commit).map(|found| format!(" (\"{}\")", found.subject()));
        format!("the commit {commit:.10}{}", subject.unwrap_or_default())
    }

    fn listed(&self, paths: &[String]) -> String {
        listed_briefly(&paths.iter().map(|path| format!("{}{path}", self.lane.prefix())).collect::<Vec<_>>())
    }

    fn conflict(&self, paths: &[String]) -> Problem {
        let (name, label) = (&self.lane.record.name, self.label);
        let cause =
            format!("`{name}` conflicts with {label} in {}. Nothing was changed.", self.listed(paths));
        let builder = match self.lane.record.kind {
            Kind::Trip => "Constructor",
            Kind::Loop => "Lead",
            Kind::Ticket => "lane",
        };
        let into = if self.lane.record.base_branch.as_deref() == Some(label) {
            String::new()
        } else {
            format!(" --into {label}")
        };
        let hint = format!(
            "Send it to the {builder} with `tripdeck resolve {name}{into}`, and try again when it is done."
        );
        Problem::new(Code::Conflict, cause).hint(hint)
    }

    fn differs(&self, paths: &[String]) -> Problem {
        let (name, label) = (&self.lane.record.name, self.label);
        let cause = format!(
            "`{name}` would change {label} otherwise than its diff shows, in {}. Nothing was changed.",
            self.listed(paths)
        );
        Problem::new(Code::Refused, cause)
            .hint(format!("`tripdeck update {name}` brings the run onto its base as that is now."))
    }
}
