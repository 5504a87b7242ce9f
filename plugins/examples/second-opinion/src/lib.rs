use tripdeck_plugin::actors::{self, Actor, Agent};
use tripdeck_plugin::{Context, Decision, Diff, Manifest, Plugin, Result, RolePolicy};

pub struct SecondOpinion;

tripdeck_plugin::export!(SecondOpinion: RolePolicy);

impl Plugin for SecondOpinion {
    fn manifest() -> Manifest {
        tripdeck_plugin::manifest!().sees_actors()
    }
}

impl RolePolicy for SecondOpinion {
    /// Every gate is checked. The first is `turn`, before any agent is paid.
    fn judge_gate(_context: &Context, _gate: &str, _run: &Diff) -> Result<Vec<Decision>> {
        // Who is meant to act, and who really does: a fallback may stand in, or the roles may have changed.
        let mut turns = actors::earlier();
        if let Some(Actor::Agent(turn)) = actors::current() {
            turns.push(turn);
        }
        let planned =
            actors::roles().into_iter().map(|role| (role.name, role.agent, role.builds, role.judges));
        let real = turns.into_iter().map(|turn| (turn.role, turn.agent, turn.builds, turn.judges));
        let all: Vec<_> = planned.chain(real).collect();

        for (builder, built_by, ..) in all.iter().filter(|(_, _, builds, _)| *builds) {
            for (judge, judged_by, ..) in all.iter().filter(|(.., judges)| *judges) {
                if may_be_one_model(built_by, judged_by) {
                    let model = built_by.model.as_ref().unwrap_or(&built_by.name);
                    let reason = format!("The {judge} must be another model than the {builder}, `{model}`.");
                    return Ok(vec![Decision::deny(reason)]);
                }
            }
        }
        Ok(Vec::new())
    }
}

/// An agent that is given no model may choose any of its client's.
fn may_be_one_model(one: &Agent, other: &Agent) -> bool {
    match (&one.model, &other.model) {
        (Some(one), Some(other)) => one == other,
        _ => one.name == other.name || (one.client.is_some() && one.client == other.client),
    }
}
