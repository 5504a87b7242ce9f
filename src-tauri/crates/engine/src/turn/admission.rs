//! The role policies have a say in who takes a turn, before anything is paid for it.

use tripdeck_protocol::text::capitalize;

use super::stand_in;
use super::task::{Task, the_role};
use crate::config::Agent;
use crate::exec::{Flow, Halt};
use crate::plugins::actors::Acting;
use crate::plugins::{self, PolicyResult, Scene, Span, TURN_GATE};
use crate::run::Needs;
use crate::sys::{Action, Result, Suggestion};

/// The role's own agent and its fallbacks. One that a policy denies is left out, so the turn waits for the others.
pub(super) fn agents(task: &Task) -> Result<Vec<Agent>> {
    let mut all = task.turns.storage.run.agents(&task.turn.role);
    for fallback in all.split_off(1) {
        match judge(task, &fallback)?.denials.first() {
            None => all.push(fallback),
            Some(denial) => tracing::info!("`{}` may not stand in. {denial}", fallback.name),
        }
    }
    Ok(all)
}

/// The one of them that takes the next attempt, unless a policy objects.
pub(super) fn choose<'a>(task: &Task, agents: &'a [Agent]) -> Flow<&'a Agent> {
    let storage = task.turns.storage;
    let agent = stand_in::choose(agents, &storage.executor.throttle);
    let result = judge(task, agent)?;
    if let Some(denial) = result.denials.first() {
        let reason = format!(
            "The {} (agent `{}`) was not started. {denial}\nChange the settings, then reload them and resume.",
            capitalize(&task.turn.role),
            agent.name
        );
        let name = storage.run.name();
        return Err(Halt::blocked(reason)
            .suggest(Suggestion::act(Action::Adjust, name))
            .suggest(Suggestion::reload(name)));
    }
    if !result.questions.is_empty() {
        return Err(Halt::waiting(Needs::Policy, plugins::ask_user(&storage.run.store, result)?));
    }
    Ok(agent)
}

fn judge(task: &Task, agent: &Agent) -> Result<PolicyResult> {
    let Task { turns, turn, .. } = *task;
    let mut result = PolicyResult::default();
    let plugins = turns.plugins.plugins()?;
    if !plugins.has_turn_gate() {
        return Ok(result);
    }
    let worktree = turns.storage.worktrees.main_of(turn);
    let lane = &worktree.lane;
    let scene = Scene::of_turn(lane, turn).by(Acting::starting(&lane.run, turn, agent));
    let rulings = plugins.gate(&scene, TURN_GATE, &Span::to(lane, &worktree.accepted())?)?;
    // An answer applies for as long as the role has that agent and that model.
    let matter =
        format!("{TURN_GATE} {} {} {}", turn.role, agent.name, agent.model.as_deref().unwrap_or_default());
    result.add(&turns.plugins.answers()?, &format!("{}'s turn", the_role(turn)), rulings, |_| matter.clone());
    Ok(result)
}
