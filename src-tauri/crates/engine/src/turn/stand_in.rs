//! While a role's agent is at a usage limit, its fallback takes the turn. That is never hidden.

use tripdeck_protocol::Turn;

use crate::config::Agent;
use crate::exec::Throttle;
use crate::run::Run;
use crate::run::records::{StandIn, StandIns};
use crate::sys::Result;

/// The first that has no limit now, or else the one whose limit ends first. `agents` is never empty.
pub(super) fn choose<'a>(agents: &'a [Agent], throttle: &Throttle) -> &'a Agent {
    agents.iter().min_by_key(|agent| throttle.limited_until(&agent.name)).unwrap_or(&agents[0])
}

/// Whether another than `agent` could take the turn now.
pub(super) fn is_available(agents: &[Agent], agent: &Agent, throttle: &Throttle) -> bool {
    agents.iter().any(|other| other.name != agent.name && throttle.limited_until(&other.name).is_none())
}

/// Call this before a turn's result is stored.
pub(super) fn record(run: &Run, turn: &Turn, agent: &Agent) -> Result<()> {
    let own = run.config.choice(&turn.role).agent;
    if agent.name == own {
        return run.store.update(|StandIns(turns): &mut StandIns| drop(turns.remove(&turn.id)));
    }

    let stand_in = StandIn {
        role: turn.role.clone(),
        agent: agent.name.clone(),
        instead_of: own,
        has_judged: run.duties(&turn.task, &turn.role).judges,
    };
    let impact = stand_in.sentence();
    run.store.update(|StandIns(turns): &mut StandIns| drop(turns.insert(turn.id.clone(), stand_in)))?;
    run.store.note("agent-replaced", &turn.id, impact, "Log a turn that a fallback took")
}
