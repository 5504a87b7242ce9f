//! What agents can reach, and what they have been refused.

use std::path::Path;

use tripdeck_protocol::text::listed_briefly;

use crate::config::{self, ProjectSandboxes, Trust, UserConfig};
use crate::run::records::{Granted, Refused};
use crate::run::{Needs, Run};
use crate::sys::{Host, Result};
use crate::wire::{Grant, GrantKey, Reach, RefusedAccess, Widening};

pub fn refused(run: &Run) -> Result<Vec<RefusedAccess>> {
    let Refused { mut all, mut asked, .. } = run.store.get_or_default()?;
    if all.is_empty() {
        return Ok(Vec::new());
    }
    let waits = run.store.state()?.is_some_and(|state| state.needs == Some(Needs::Access));
    asked.retain(|_| waits);
    all.extend(asked.iter().filter(|grant| !all.contains(grant)).cloned().collect::<Vec<_>>());

    let access = ProjectSandboxes::of(&run.host, &run.home()).access()?;
    let mut granted = run.store.get_or_default::<Granted>()?.granted;
    granted.extend(access.granted.into_iter().chain(run.config.sandbox.grants()));
    granted.extend(access.learned.iter().map(|host| GrantKey::Hosts.of(host)));
    all.retain(|grant| asked.contains(grant) || !granted.contains(grant));
    let entry =
        |grant: Grant| RefusedAccess { text: grant.to_string(), asked: asked.contains(&grant), grant };
    Ok(all.into_iter().map(entry).collect())
}

/// What projects ask for, and the user has not agreed to. With `all`, also what a variable agrees to for them.
pub fn widenings(projects: &[Trust], all: bool) -> Result<Vec<Widening>> {
    let mut found = Vec::new();
    for trust in projects {
        let project = trust.project()?;
        found.extend(if all { trust.not_agreed(&project) } else { trust.pending(&project) }?);
    }
    Ok(found.into_iter().map(|config::Widening { text, digest }| Widening { text, digest }).collect())
}

pub fn reach(host: &Host, root: &Path) -> Result<Reach> {
    let config = UserConfig::applied(host, root)?;
    if !config.sandbox.is_enabled() {
        return Ok(Reach {
            files: "The sandbox is off. Agents can read and change every file that you can.".to_owned(),
            network: "They have your keys, and can reach any host and service.".to_owned(),
        });
    }
    let access = ProjectSandboxes::of(host, root).access()?;
    let mut grants = config.grants();
    grants.extend(access.granted);
    let named = |keys: &[GrantKey]| -> Vec<String> {
        let wanted = grants.iter().filter(|grant| keys.contains(&grant.key));
        wanted
            .map(
                |Grant { key, value }| {
                    if *key == GrantKey::Ports { format!("port {value}") } else { value.clone() }
                },
            )
            .collect()
    };
    let also = |names: Vec<String>| {
        if names.is_empty() { String::new() } else { format!(" They also have {}.", listed_briefly(&names)) }
    };

    let files = also(named(&[GrantKey::Readable, GrantKey::Writable, GrantKey::Env]));
    let mut hosts = named(&[GrantKey::Hosts, GrantKey::Ports, GrantKey::Sockets]);
    hosts.extend(access.learned);
    Ok(Reach {
        files: format!(
            "Agents see the run's code and your toolchains, but not your other files or keys.{files}"
        ),
        network: if config.sandbox.is_open() {
            "They can reach any host, and this machine's services.".to_owned()
        } else {
            format!(
                "They reach their provider, and the hosts that set-up and the checks use on the base.{}",
                also(hosts)
            )
        },
    })
}
