//! Lets one of a run's findings through, and takes that back.

use tripdeck_git::ObjectId;
use tripdeck_protocol::text;

use super::{control, perform_on};
use crate::checks::waived::is_failure_waived;
use crate::exec::Masks;
use crate::plugins::waiving::{self, NewWaiver};
use crate::repository::Repository;
use crate::run::operation::OperationKind;
use crate::run::records::{Decisions, PluginFinding, RunFinding, Waiver, Waivers};
use crate::run::waivers::{Findings, id_in};
use crate::run::{Needs, Run, State, Status};
use crate::sys::{Problem, Result, Suggestion};
use crate::wire::{self, Waived};

pub fn give(repository: &Repository, name: &str, finding: &str, reason: &str) -> Result<Waived> {
    waiving::check_is_user()?;
    perform_on(repository, name, OperationKind::Request, |_, run| {
        let findings = Findings::of(run)?;
        let (found, earlier) = find(&findings, name, finding)?;
        if let Some(Waiver { by, .. }) = earlier {
            return Err(Problem::refused(format!("{by} has waived that finding already."))
                .hint("To give another reason, withdraw that waiver first."));
        }
        let waiver = sign(run, found, reason)?;
        tracing::info!("{} waives {}: {}", waiver.by, waiver.id, waiver.reason);
        run.store.update(|waivers: &mut Waivers| {
            waivers.withdrawn.remove(&waiver.id);
            waivers.given.retain(|earlier| earlier.id != waiver.id);
            waivers.given.push(waiver.clone());
        })?;

        let findings = Findings::of(run)?;
        let errors_left = findings.blocking().count() as u32;
        let goes_on = errors_left == 0 && !run.is_taken_over() && has_halted_at_findings(run)?;
        if goes_on {
            control::go_on(run, false)?;
        } else {
            restate(run)?;
        }
        let applies = findings.applies(&waiver);
        Ok(Waived { waiver: wire::Waiver::of(waiver, applies), errors_left, goes_on })
    })
}

pub fn withdraw(repository: &Repository, name: &str, waiver: &str) -> Result<()> {
    waiving::check_is_user()?;
    perform_on(repository, name, OperationKind::Request, |operation, run| {
        let Waivers { given, .. } = run.store.get_or_default()?;
        let ids: Vec<&str> = given.iter().map(|waiver| waiver.id.as_str()).collect();
        let id = waiving::meant(waiver, &ids, "waiver", "The run's details list its waivers.")
            .map_err(|problem| problem.suggest(Suggestion::show(name)))?;
        tracing::info!("The user withdraws the waiver {id}");
        run.store.update(|waivers: &mut Waivers| {
            waivers.given.retain(|waiver| waiver.id != id);
            waivers.withdrawn.insert(id.to_owned());
        })?;
        restate(run)?;
        for lane in run.lanes() {
            let finish = lane.finish()?;
            if finish.merged.is_some() || finish.last_push.is_some() {
                return operation
                    .announce("Commits that are pushed or merged already still have the waiver.");
            }
        }
        Ok(())
    })
}

/// A finding that was fixed may be waived too, for when the user wants that change after all.
fn find<'a>(findings: &'a Findings, name: &str, typed: &str) -> Result<&'a (RunFinding, Option<Waiver>)> {
    let ids: Vec<&str> = findings.all.iter().map(|(found, _)| found.id.as_str()).collect();
    let hint = "A finding gets another id when its code changes. The run's details have the present ones.";
    let id = waiving::meant(typed, &ids, "finding", hint)
        .map_err(|problem| problem.suggest(Suggestion::show(name)))?;
    let alike = findings.all.iter().filter(|(found, _)| found.id == id);
    alike.max_by_key(|(found, _)| found.open).ok_or_else(|| Problem::refused(hint))
}

fn sign(run: &Run, found: &RunFinding, reason: &str) -> Result<Waiver> {
    let lane = run.lanes().into_iter().find(|lane| id_in(lane, &found.id).is_some());
    let lane = lane.unwrap_or_else(|| run.first_lane());
    // Its own repository knows the file without the lane's name.
    let file = found.finding.file.as_ref().map(|file| id_in(&lane, file).unwrap_or(file).to_owned());

    let code: ObjectId = match run.store.get_or_default::<Decisions>()?.held.remove(&lane.id) {
        Some(tree) => tree.into(),
        None => lane.tip()?.into(),
    };
    let bytes = file.as_ref().and_then(|file| lane.git.objects.file(&code, file)).unwrap_or_default();
    let content = text::decode_lossy(&bytes) + found.quote.as_deref().unwrap_or_default();
    let new = NewWaiver {
        id: &found.id,
        finding: &PluginFinding { file, ..found.finding.clone() },
        reason,
        content: &content,
        secrets: &Masks::of(run).documents,
    };
    Ok(Waiver { document: found.document, ..new.sign(&lane.git)? })
}

/// Findings that fail the checks halt a run at its cap, or with the question of a builder that leaves them.
fn has_halted_at_findings(run: &Run) -> Result<bool> {
    let is_at_failure = |state: State| state.status == Status::Blocked || state.needs == Some(Needs::Answers);
    Ok(blocked_with(run, Suggestion::waive(run.name()))?.is_some()
        || (run.store.state()?.is_some_and(is_at_failure) && is_failure_waived(run)?))
}

/// The run's state, if it is blocked and has this as a way on.
fn blocked_with(run: &Run, way: Suggestion) -> Result<Option<State>> {
    let is_offered = |state: &State| state.suggestions.contains(&serde_json::json!(way));
    Ok(run.store.state()?.filter(|state| state.status == Status::Blocked && is_offered(state)))
}

/// Has the reason for work that is held back name the errors that are left.
fn restate(run: &Run) -> Result<()> {
    let Some(_lock) = run.store.lock_if_free()? else { return Ok(()) };
    let Some(state) = blocked_with(run, Suggestion::ShowHeld { run: run.name().to_string() })? else {
        return Ok(());
    };
    run.store.put(&State { reason: Some(Findings::of(run)?.why_held_back()), ..state })
}
