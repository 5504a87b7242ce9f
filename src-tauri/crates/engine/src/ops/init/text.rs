//! The tables that `init` writes. What has not passed is there as a comment, with the reason.

use tripdeck_protocol::text::one_line;

use crate::config::detect::Found;
use crate::config::edit::check_value;
use crate::wire::TriedCommand;

pub(super) fn value(text: &str) -> String {
    toml_edit::Value::from(text).to_string()
}

pub(super) fn tables(found: &Found, tried: &[TriedCommand], copy: &[String]) -> String {
    let of = |key: &str| tried.iter().find(|tried| tried.key == key);
    let setup = of("worktree.setup");
    let mut text = String::new();
    if !found.checks.is_empty() {
        // An empty table would switch them off. Without one, a run finds them again, and says what they lack.
        let has_passed = |tried: &TriedCommand| tried.key.starts_with("checks.") && tried.fault.is_none();
        text += if tried.iter().any(has_passed) { "\n[checks]\n" } else { "\n# [checks]\n" };
    }
    for check in &found.checks {
        let key = toml_edit::Key::new(&check.name).to_string();
        text.extend(
            of(&format!("checks.{}", check.name))
                .map(|tried| entry(&key, &check_value(&check.table).to_string(), tried)),
        );
    }
    if setup.is_some() || !copy.is_empty() {
        text += "\n[worktree]\n";
    }
    text.extend(setup.map(|setup| entry("setup", &value(&setup.command), setup)));
    if !copy.is_empty() {
        text += &format!("copy = {}\n", toml_edit::Array::from_iter(copy));
    }
    text
}

fn entry(key: &str, value: &str, tried: &TriedCommand) -> String {
    let Some(fault) = &tried.fault else { return format!("{key} = {value}\n") };
    let reason = format!("This {fault}. {}", tried.advice.as_deref().unwrap_or_default());
    let comment = |text: &str| format!("# {}\n", one_line(text).replace(char::is_control, " ").trim_end());
    comment(&reason) + &comment(&format!("{key} = {value}"))
}
