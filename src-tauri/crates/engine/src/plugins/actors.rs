//! Who acts in a run, as the capability `actors` shows it.

use tripdeck_plugin_host::seen::{self, Actors};
use tripdeck_protocol::Turn;

use crate::config::Agent;
use crate::run::Run;
use crate::run::store::{Actor, Attempt};

/// Whose doing a call is about.
#[derive(Debug, Clone)]
pub enum Acting {
    User,
    /// The latest attempt at the turn with this id.
    Turn(String),
    /// An attempt that is yet to begin.
    Starting(seen::Turn),
}

impl Acting {
    pub fn starting(run: &Run, turn: &Turn, agent: &Agent) -> Self {
        Self::Starting(shown_turn(&turn.id, &turn.role, &turn.task, &agent.name, actor(run, turn, agent)))
    }
}

/// What an attempt's record keeps, since the settings may change before a plugin asks.
pub fn actor(run: &Run, turn: &Turn, agent: &Agent) -> Actor {
    let layout = run.kind.layout;
    let duties = layout.duties(run, &turn.task, &turn.role);
    let own = run.config.choice(&turn.role).agent;
    let seen::Agent { client, model, .. } = shown_agent(agent);
    Actor {
        client,
        model,
        instead_of: (own != agent.name).then_some(own),
        builds: duties.builds,
        // A builder may have a say on the plan, which makes it no judge of its own code.
        judges: duties.judges && layout.part_in_code(run, &turn.role).is_none_or(|part| part.judges),
    }
}

pub(super) fn of(run: &Run, acting: Option<&Acting>) -> Actors {
    let mut earlier: Vec<seen::Turn> =
        run.store.attempts().all().into_iter().filter_map(of_attempt).collect();
    let current = match acting {
        None => None,
        Some(Acting::User) => Some(seen::Actor::User),
        Some(Acting::Starting(turn)) => Some(seen::Actor::Agent(turn.clone())),
        Some(Acting::Turn(id)) => {
            let latest = earlier.iter().rposition(|turn| turn.id == *id);
            latest.map(|index| seen::Actor::Agent(earlier.remove(index)))
        }
    };
    Actors { current, earlier, roles: run.roles().into_iter().map(|name| role(run, name)).collect() }
}

fn role(run: &Run, name: &str) -> seen::Role {
    let part = run.kind.layout.part_in_code(run, name).unwrap_or_default();
    let mut fallbacks: Vec<seen::Agent> = run.agents(name).iter().map(shown_agent).collect();
    let agent = fallbacks.remove(0);
    seen::Role { name: name.to_owned(), agent, fallbacks, builds: part.builds, judges: part.judges }
}

fn of_attempt(attempt: Attempt) -> Option<seen::Turn> {
    Some(shown_turn(&attempt.turn, &attempt.role, &attempt.task, &attempt.agent?, attempt.actor?))
}

fn shown_turn(id: &str, role: &str, task: &str, agent: &str, actor: Actor) -> seen::Turn {
    let Actor { client, model, instead_of, builds, judges } = actor;
    let [id, role, task, name] = [id, role, task, agent].map(str::to_owned);
    seen::Turn { id, role, task, agent: seen::Agent { name, client, model }, instead_of, builds, judges }
}

fn shown_agent(agent: &Agent) -> seen::Agent {
    seen::Agent {
        name: agent.name.clone(),
        client: agent.preset.map(|preset| preset.name.to_owned()),
        model: agent.model.clone(),
    }
}
