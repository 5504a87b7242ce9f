//! A role's E2E scenarios are its own: no other role may change them, and the runner runs their command itself.

use std::sync::Arc;

use tripdeck_evidence::{is_manifest, judges_by_name};
use tripdeck_git::TreeId;
use tripdeck_protocol::text::{last_lines, listed_briefly};
use tripdeck_protocol::{ScenarioRights, Submission, system};

use super::permissions::UNREADABLE;
use super::task::{Task, the_role};
use crate::checks::scenarios;
use crate::exec::{AttemptLog, Flow};
use crate::run::records::Scenarios;
use crate::run::store::Accepted;
use crate::sys::Result;
use crate::worktree::{Author, Edit, Worktree};

/// Notes what a turn that writes scenarios has changed. Its code is in `tree`.
pub(super) fn note(worktree: &Worktree, Accepted { turn, work, .. }: &Accepted, tree: &TreeId) -> Result<()> {
    let lane = &worktree.lane;
    if lane.run.protocol().scenario_rights(turn) != ScenarioRights::Writes {
        return Ok(());
    }
    // Manifests and the project's other files are everybody's.
    let is_own = |path: &&String| {
        !is_manifest(path) && (worktree.objects.entry(&worktree.accepted(), path).is_none() || is_test(path))
    };
    lane.store.update(|scenarios: &mut Scenarios| {
        scenarios.written.extend(work.changed.iter().map(|path| (path.clone(), tree.clone())));
        scenarios.own.extend(work.changed.iter().filter(is_own).cloned());
    })
}

fn is_test(path: &str) -> bool {
    judges_by_name(path) && !path.ends_with("Makefile")
}

/// Undoes a turn's changes to another role's scenarios, and says so as feedback.
pub(super) fn undo_edits(
    task: &Task,
    changed: &[String],
    edit: &Edit,
    log: &AttemptLog,
) -> Result<Option<String>> {
    let Some(checkout) = task.workdir.checkouts.first() else { return Ok(None) };
    let Worktree { lane, objects, .. } = checkout.worktree;
    if lane.run.protocol().scenario_rights(task.turn) != ScenarioRights::None {
        return Ok(None);
    }
    let own = lane.store.get_or_default::<Scenarios>()?.own;
    // After a rewind, a path may be free again.
    let is_protected = |path: &&String| own.contains(*path) && objects.entry(&edit.from, path).is_some();
    let paths: Vec<String> = changed.iter().filter(is_protected).cloned().collect();
    if paths.is_empty() {
        return Ok(None);
    }
    let name = the_role(task.turn);
    let undone =
        checkout.undo_paths(edit, &paths, Author { id: &task.turn.id, name: &name, log: Some(log) })?;
    Ok(Some(format!(
        "{undone} Only its author may change {}. Make the code pass it or, if it is wrong, say so in `questions`.",
        listed_briefly(&paths)
    )))
}

/// Runs the commands that a passing report stands on, and returns feedback unless they bear it out.
pub(super) fn verify(task: &Task, work: &Submission, log: &Arc<AttemptLog>) -> Flow<Option<String>> {
    let storage = task.turns.storage;
    let lines = storage.run.protocol().evidence(task.turn, work);
    if lines.is_empty() {
        return Ok(None);
    }
    for line in &lines {
        if !system::is_readable(line) {
            return Ok(Some(format!("Your report stands on the command `{line}`. {UNREADABLE}")));
        }
        if !storage.run.record.settings.system.system_changes_authorized
            && let Some(how) = system::changes_system(line)
        {
            return Ok(Some(format!("Your command `{line}` {how}. Name one that stays within the project.")));
        }
    }
    log.note("Tripdeck runs the E2E command itself.");
    let failed = scenarios::run(task.turns.benches, storage.worktrees.main_of(task.turn), &lines, log)?;
    Ok(failed.map(|failed| {
        format!(
            "You reported no failure, but when Tripdeck ran `{}` in a clean checkout it {}:\n{}\n\
             Report a failure if the product is wrong, or have the scenarios fixed if they are.",
            failed.command,
            failed.failure.unwrap_or_default(),
            last_lines(&failed.log, 60)
        )
    }))
}
