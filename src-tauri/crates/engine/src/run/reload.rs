//! Gives a run the configuration as it is now, in place of the one that it froze.

use tripdeck_protocol::text::listed;

use super::Run;
use crate::store::{Frozen, Setup};
use crate::{Kind, Result};

impl Run {
    /// Reads `[agents]`, `[roles]` and `[limits]` again, or with `reload` everything. Needs the run's lock.
    pub(crate) fn reconfigured(&self, reload: bool) -> Result<Self> {
        let (old, mut record) = (&self.record.frozen, self.record.clone());
        // A loop's configuration is frozen when it is first run, which may be long after it was made.
        let is_first = record.kind == Kind::Loop && self.store.attempts().is_empty();
        let config = self.host.config(&self.home())?;
        // What the person wrote in the file since is their later word.
        if config.roles != old.config.roles {
            (record.choices.agent, record.choices.roles) = (None, Vec::new());
        }
        record.choices.budget_usd.take_if(|_| config.limits.budget_usd != old.config.limits.budget_usd);
        if reload || is_first {
            let (gates, before) = (&config.gates, &old.config.gates);
            record.choices.ask_plan.take_if(|_| gates.plan != before.plan);
            record.choices.ask_rollback.take_if(|_| gates.rollback != before.rollback);
            record.choices.ask_release.take_if(|_| gates.release != before.release);
            let profile = record.ticket.as_ref().map(|ticket| ticket.paths.profile()).transpose()?.flatten();
            record.frozen = Frozen { profile, ..Frozen::read(&self.host, &self.home(), old.revision + 1)? };
        } else {
            record.frozen.private_agents = Frozen::private_agents(&self.host, &config)?;
            let frozen = &mut record.frozen.config;
            (frozen.agents, frozen.roles, frozen.limits) = (config.agents, config.roles, config.limits);
        }
        let next = Self::new(&self.host, &self.git, record);
        next.config.check()?;
        next.check_ready(&next.roles())?;
        if reload {
            note_reload(&next, old)?;
        }
        if reload || is_first { next.store_record() } else { next.store.put_record(&next.record) }?;
        Ok(next)
    }
}

fn note_reload(run: &Run, old: &Frozen) -> Result<()> {
    let new = &run.record.frozen;
    let [before, after] = [old, new].map(|frozen| {
        let mut stored = frozen.clone();
        stored.remove_credentials();
        stored.config
    });
    let mut changed = after.changed_tables(&before);
    let others = [
        ("the language", new.language != old.language),
        ("system safety", new.system != old.system),
        ("the prompts", (&new.prompts, &new.roles, &new.profile) != (&old.prompts, &old.roles, &old.profile)),
        ("the plugins' versions", new.plugins != old.plugins),
    ];
    changed.extend(others.iter().filter(|(_, differs)| *differs).map(|(what, _)| (*what).to_owned()));
    let changed = if changed.is_empty() { "nothing".to_owned() } else { listed(&changed) };
    for lane in run.lanes() {
        let before =
            lane.lane.as_ref().map_or_else(|| old.config.clone(), |lane| old.config.in_repo(&lane.repo));
        let now =
            lane.lane.as_ref().map_or_else(|| new.config.clone(), |lane| new.config.in_repo(&lane.repo));
        if let Some(setup) = lane.local.get::<Setup>()?.filter(|_| now.worktree != before.worktree) {
            lane.local.put(&Setup { last: None, ..setup })?;
        }
    }
    let impact = format!("Changed: {changed}. Earlier check results are stale");
    run.store.note(
        "configuration-reloaded",
        crate::config::FILE_NAME,
        impact,
        "Reload the configuration at the person's request",
    )
}
