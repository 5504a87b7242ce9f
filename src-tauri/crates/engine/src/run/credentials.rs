//! A run's record holds no key. The agents' settings that may have one are read again for each start.

use std::collections::BTreeSet;

use crate::config::Config;
use crate::store::{Frozen, Record, Store};
use crate::{Code, Host, Problem, Result};

use super::Run;

impl Frozen {
    /// The agents with variables, and those of the user's own settings, whose arguments are as private.
    pub fn private_agents(host: &Host, config: &Config) -> Result<BTreeSet<String>> {
        let own = host.personal()?.agents;
        let private =
            config.agents.iter().filter(|(name, table)| !table.env.is_empty() || own.contains_key(*name));
        Ok(private.map(|(name, _)| name.clone()).collect())
    }

    pub fn remove_credentials(&mut self) {
        for (_, table) in
            self.config.agents.iter_mut().filter(|(name, _)| self.private_agents.contains(*name))
        {
            table.env.clear();
            table.command.iter_mut().for_each(|words| words.truncate(1));
        }
    }
}

/// Takes the keys out of a record that was stored with them, unless a runner has it. `None` if nothing changed.
pub(crate) fn remove_stored(host: &Host, store: &Store, record: &Record) -> Result<Option<Record>> {
    let private_agents = Frozen::private_agents(host, &record.frozen.config)?;
    if private_agents.is_subset(&record.frozen.private_agents) {
        return Ok(None);
    }
    let Some(_lock) = store.lock_if_free()? else { return Ok(None) };
    // A resume may have changed it just before it let go of the lock.
    let Some(mut record) = store.record()? else { return Ok(None) };
    record.frozen.private_agents.extend(private_agents);
    store.put_record(&record)?;
    store.record()
}

impl Run {
    /// The run with those agents as the settings have them now. One that it needs must still be there.
    pub fn with_credentials(&self) -> Result<Self> {
        let mut run = self.clone();
        if self.record.frozen.private_agents.is_empty() {
            return Ok(run);
        }
        let mut now = self.host.config(&self.home())?.agents;
        let mut roles = self.roles();
        roles.push("lead");
        for name in &self.record.frozen.private_agents {
            match now.remove(name) {
                Some(table) => drop(run.config.agents.insert(name.clone(), table)),
                None if roles.iter().any(|role| self.config.choice(role).agent == *name) => {
                    let cause =
                        format!("[agents.{name}] is no longer in the settings, and its keys are not stored.");
                    let hint = format!(
                        "Put it back, or take the settings as they are with `tripdeck resume {}`.",
                        self.record.name
                    );
                    return Err(Problem::new(Code::MissingAgent, cause).hint(hint));
                }
                None => {}
            }
        }
        Ok(run)
    }
}
