//! Puts a validated turn before the plugins.
//!
//! The turn is on record by then, so a question or a failing plugin costs no attempt.

use tripdeck_git::{CommitId, ObjectId, TreeId};
use tripdeck_protocol::Place;
use tripdeck_protocol::text::listed_briefly;

use super::task::the_role;
use crate::exec::{AttemptLog, Flow, Halt};
use crate::landing;
use crate::plugins::{self, Objection, Origin, PluginGate, PolicyResult, Ruling, Scene, Span};
use crate::run::Needs;
use crate::run::records::{Decisions, PluginFinding};
use crate::run::store::Accepted;
use crate::sys::Result;
use crate::worktree::{Author, Edit, WorkdirCheckout, Worktree, users_checkout};

/// Both the kind of an output that proposes one, and the gate that plugins know it by.
const ROLLBACK: &str = "rollback";

/// Ends feedback that the user could overrule.
const ONLY_USER_WAIVES: &str = "If the task itself calls for what a plugin objects to, do not work around the \
     plugin. Keep that change and say why in your report. Only the user can waive a finding.";

/// Why a turn goes back to its agent.
#[derive(Default)]
pub(super) struct Objections {
    pub feedback: Vec<String>,
    /// Whether the user could overrule that with waivers.
    pub are_waivable: bool,
}

impl From<Vec<String>> for Objections {
    fn from(feedback: Vec<String>) -> Self {
        Self { feedback, are_waivable: false }
    }
}

pub(super) struct Review<'a> {
    pub plugins: &'a PluginGate,
    pub worktree: &'a Worktree,
    pub accepted: &'a Accepted,
    /// The worktree's tree, if the turn has changed any code.
    pub tree: Option<&'a TreeId>,
    pub log: Option<&'a AttemptLog>,
}

impl Review<'_> {
    /// What a policy denies is undone.
    pub fn objections(&self) -> Flow<Objections> {
        let plugins = self.plugins.plugins()?;
        if plugins.is_empty() {
            return Ok(Objections::default());
        }
        let Accepted { turn, work, .. } = self.accepted;
        let lane = &self.worktree.lane;
        let scene = Scene::of_turn(lane, turn);
        let answers = self.plugins.answers()?;
        // The user's uncommitted edits are no part of it.
        let code = match self.tree {
            Some(tree) => {
                Some(lane.git.objects.with_paths_of(&self.worktree.accepted(), &work.changed, tree)?)
            }
            None => None,
        };
        let (step, whole) = self.spans(code.as_ref())?;

        let mut result = PolicyResult::default();
        let mut feedback = self.plugins.validate_documents(self.accepted, &scene, &whole)?;
        if code.is_some() {
            // An answer about some paths is about those very contents.
            let contents = |ruling: &Ruling| {
                ruling
                    .paths
                    .iter()
                    .filter_map(|path| lane.git.objects.entry(&whole.to, path))
                    .map(|id| id.to_string())
                    .collect()
            };
            result.add(
                &answers,
                &format!("{}'s change", the_role(turn)),
                plugins.changes(&scene, &step, &whole)?,
                contents,
            );
            let origin = Origin { turn: &turn.id, role: &turn.role };
            let found = self.plugins.validate_code(lane, origin, &scene, &whole, &mut result.denials)?;
            // An error in a file that the turn did not touch is not its to fix. The checks bring it up.
            let is_own = |finding: &&PluginFinding| {
                finding.file.as_ref().is_none_or(|file| work.changed.contains(file))
            };
            feedback.extend(PluginGate::errors(found.iter().filter(is_own)));
        }
        let has_findings = !feedback.is_empty() || !result.denials.is_empty();
        let mut denied = work.changed.clone();
        denied.retain(|path| {
            result.denials.iter().any(|denial| denial.paths.is_empty() || denial.paths.contains(path))
        });

        let proposal = turn
            .outputs
            .iter()
            .find(|output| output.kind == ROLLBACK)
            .and_then(|output| work.files.get(&output.file));
        if let Some(proposal) = proposal {
            let subject = format!("{}'s proposal to roll back", the_role(turn));
            result.add(&answers, &subject, plugins.gate(&scene, ROLLBACK, &whole)?, |_| proposal.clone());
        }
        feedback.extend(result.denials.iter().map(Objection::to_string));

        let is_clear = feedback.is_empty() && result.questions.is_empty();
        self.hold_back(if is_clear { None } else { code })?;
        if let (Some(tree), Some(denial), false) = (self.tree, result.denials.first(), denied.is_empty()) {
            feedback.push(self.undo(tree, &denied, denial)?);
        }
        let are_waivable = has_findings && result.denials.iter().all(|denial| denial.refusal.is_none());
        if are_waivable {
            feedback.push(ONLY_USER_WAIVES.to_owned());
        }
        // The user is not troubled with work that goes back anyway.
        if feedback.is_empty() && !result.questions.is_empty() {
            return Err(Halt::waiting(Needs::Policy, plugins::ask_user(&lane.run.store, result)?));
        }
        Ok(Objections { feedback, are_waivable })
    }

    /// The turn's own change, and the run's with it. What a merge brings in is in neither.
    fn spans(&self, code: Option<&TreeId>) -> Result<(Span, Span)> {
        let lane = &self.worktree.lane;
        let code: ObjectId = code.map_or_else(|| self.worktree.accepted().into(), |tree| tree.clone().into());
        let mut whole = Span::to(lane, &code)?;
        let mut step = Span { from: self.worktree.survey()?.tree, ..whole.clone() };
        if let Some(commit) = self.accepted.turn.merges.as_ref().map(CommitId::new) {
            whole.from = lane.code_tree(&commit)?;
            step.from = lane.code_tree(&landing::on_base(lane, &commit)?.tree)?;
        }
        Ok((step, whole))
    }

    /// So that the user sees the change that they are asked about.
    fn hold_back(&self, code: Option<TreeId>) -> Result<()> {
        let lane = &self.worktree.lane;
        let turn = &self.accepted.turn;
        // A turn that wrote nothing beside the one that is held back does not take its place.
        let replaces = turn.access.keeps_changes() && (self.tree.is_some() || turn.place == Place::Worktree);
        lane.run.store.update(|decisions: &mut Decisions| {
            if let Some(code) = code {
                decisions.held.insert(lane.id.clone(), code);
            } else if replaces {
                decisions.held.remove(&lane.id);
            }
        })
    }

    fn undo(&self, tree: &TreeId, denied: &[String], denial: &Objection) -> Flow<String> {
        let turn = &self.accepted.turn;
        let checkout = WorkdirCheckout::of(self.worktree);
        let edit = Edit { from: self.worktree.start_tree()?, to: tree.clone() };
        let name = the_role(turn);
        let author = Author { id: &turn.id, name: &name, log: self.log };
        if !checkout.git.is_users {
            return Ok(checkout.undo_paths(&edit, denied, author)?);
        }
        self.worktree.lane.run.store.accepted().forget(&turn.id)?;
        let cause = format!("it changed {}. {denial}", listed_briefly(denied));
        Err(users_checkout::void(&checkout, &edit, author, cause.trim_end_matches('.'))?)
    }
}
