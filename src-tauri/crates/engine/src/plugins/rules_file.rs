//! The little that the engine reads of the `rules` plugin's file. The plugin has accepted it by then.

use crate::config::{self, Pin};
use crate::sys::{Code, Problem, Result};

pub const PLUGIN: &str = "rules";
/// The plugin's setting that takes the text of its file.
pub const SETTING: &str = "rules";

/// The tables under `[[rule]]`.
pub fn rules_in(text: &str) -> Vec<toml::Value> {
    let mut tables: toml::Table = text.parse().unwrap_or_default();
    match tables.remove("rule") {
        Some(toml::Value::Array(rules)) => rules,
        _ => Vec::new(),
    }
}

/// Those under `roles` or `except_roles`.
pub fn roles_of(rule: &toml::Value) -> Vec<&str> {
    let lists = ["roles", "except_roles"].into_iter().filter_map(|key| rule.get(key));
    let names = lists.flat_map(|list| list.as_array().map_or(std::slice::from_ref(list), Vec::as_slice));
    names.filter_map(toml::Value::as_str).collect()
}

/// A rule for a misspelt role would stop nobody, and the plugin cannot know which roles there are.
pub fn check_roles(pins: &[Pin], known: impl Fn() -> Result<Vec<String>>) -> Result<()> {
    let Some(Pin { settings, .. }) = pins.iter().find(|pin| pin.name == PLUGIN) else { return Ok(()) };
    let text = |key: &str| settings.get(key).and_then(|value| value.as_str()).unwrap_or_default();
    let rules = rules_in(text(SETTING));
    let named: Vec<&str> = rules.iter().flat_map(roles_of).collect();
    if named.is_empty() {
        return Ok(());
    }
    let known = known()?;
    let known: Vec<&str> = known.iter().map(String::as_str).collect();
    match named.iter().find(|role| !config::is_role(&role.to_lowercase(), &known)) {
        Some(role) => {
            let cause = format!("{} names the role `{role}`, which no kind of run has.", text("rules_file"));
            Err(Problem::new(Code::Config, cause).hint(config::suggest(role, &known)))
        }
        None => Ok(()),
    }
}
