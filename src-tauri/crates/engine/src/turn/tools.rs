//! Which MCP servers a turn may use: those that the base declares, and those of the user's that its role is granted.

use std::collections::BTreeSet;
use std::path::Path;

use tripdeck_agents::{Servers, Wishes};

use crate::config::Agent;
use crate::run::Lane;
use crate::sys::Result;

const LARGEST_SETTINGS: u64 = 1024 * 1024;

pub struct Tools {
    pub wishes: Wishes,
    /// As clients spell them in the names of tools.
    pub allowed_servers: BTreeSet<String>,
}

impl Tools {
    pub fn of(lane: &Lane, role: &str, agent: &Agent, folder: &Path, commands: bool) -> Result<Self> {
        let config = &lane.run.config;
        let base = lane.diff_base()?;
        let declared = Servers::of_project(|name| lane.git.objects.file(&base, name));
        let present = Servers::of_project(|name| {
            tripdeck_sandbox::read_plain_file(&folder.join(name), LARGEST_SETTINGS).ok()
        });
        let users = agent.preset.map(|preset| preset.users_servers(&agent.machine)).transpose();
        let users = users.map_err(|fault| agent.cannot_start(&fault))?;

        let granted_servers = config.granted_servers(role);
        let mut allowed = granted_servers.clone();
        let mut servers_off: BTreeSet<String> = users.unwrap_or_default().0.into_keys().collect();
        for (name, description) in present.0 {
            // One that a turn has added or changed is nobody's choice, whatever it is called.
            if declared.0.get(&name) == Some(&description) {
                allowed.insert(name);
            } else {
                allowed.remove(&name);
                servers_off.insert(name);
            }
        }
        let wishes = Wishes {
            machine: agent.machine.clone(),
            folder: folder.to_owned(),
            model: agent.model.clone(),
            effort: agent.effort.clone(),
            is_sandboxed: config.sandbox.is_enabled(),
            servers_off: &servers_off - &allowed,
            granted_servers,
            commands,
        };
        Ok(Self { wishes, allowed_servers: allowed.iter().map(|name| Servers::tool_prefix(name)).collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Shop;

    #[test]
    fn a_server_that_a_turn_has_added_or_changed_is_off_like_the_users_own() {
        let shop = Shop::new("[roles]\nbuilder = { mcp = ['tracker'] }");
        shop.sh(r#"echo '{"mcpServers": {"kept": {}, "changed": {"command": "a"}}}' > .mcp.json; git add .; git commit -qm Servers
            echo '{"mcpServers": {"kept": {}, "changed": {"command": "b"}, "added": {}}}' > .mcp.json
            echo '{"mcpServers": {"tracker": {}, "mail": {}}}' > ../home/.claude.json"#);
        let run = shop.run("demo");
        let mut agent = run.agent("builder");
        agent.machine.variables.clear();
        let tools = |role| Tools::of(&run.first_lane(), role, &agent, &shop.root, true).unwrap();

        assert_eq!(Vec::from_iter(tools("builder").allowed_servers), ["kept", "tracker"]);
        assert_eq!(Vec::from_iter(tools("builder").wishes.servers_off), ["added", "changed", "mail"]);
        assert_eq!(Vec::from_iter(tools("reviewer").allowed_servers), ["kept"]);
    }
}
