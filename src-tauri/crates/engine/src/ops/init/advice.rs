//! Why a command cannot be kept, and what would make it work.

use tripdeck_protocol::pattern;
use tripdeck_protocol::text::{listed, listed_briefly};
use tripdeck_sandbox::{Grant, GrantKey};

use super::text::value;
use crate::checks::Tried;
use crate::config::detect::manners;
use crate::exec::{missing_tool, never_ends};

/// `None` if it is fine. `refused` is what the sandbox has last refused.
pub(super) fn of(line: &str, tried: &Tried, refused: &[Grant]) -> Option<(String, Option<String>)> {
    // A package manager prints the script that it starts.
    let said = format!("{line}\n{}", tried.outcome.log);
    if !tried.edited.is_empty() {
        let instead = manners::instead_of_rewriting(&said).unwrap_or("a command that only compares");
        return Some((
            format!("rewrites {}", listed_briefly(&tried.edited)),
            Some(format!("Use {instead}.")),
        ));
    }
    let failure = tried.outcome.failure.clone()?;
    if tried.refusal.is_some() {
        let names: Vec<String> = refused.iter().map(Grant::to_string).collect();
        let keys: Vec<String> = refused.iter().map(as_key).collect();
        return Some((
            format!("needs {}", listed(&names)),
            Some(format!("Grant that under [sandbox]: {}.", listed(&keys))),
        ));
    }
    if never_ends(&failure) {
        let flag = manners::flag_against_watching(&said).map(|flag| format!("Add `{flag}`."));
        return Some((failure, flag.or(Some("Use a command that runs once, and ends.".to_owned()))));
    }
    if let Some(tool) = missing_tool(&said) {
        return Some((
            format!("needs `{tool}`, which is not installed"),
            Some("Install it, so that it is on your PATH.".to_owned()),
        ));
    }
    if let Some(line) = said
        .lines()
        .find(|line| pattern!(r"(?i)ECONNREFUSED|connection refused|could not connect").is_match(line))
    {
        let port = pattern!(r"(?:port[ =]|:)(\d{4,5})\b").captures(line).map(|found| found[1].to_owned());
        let advice = format!(
            "Start it, and grant it under [sandbox]: `ports = [{}]`.",
            port.as_deref().unwrap_or("PORT")
        );
        return Some(("needs a service that is not running".to_owned(), Some(advice)));
    }
    Some((failure, None))
}

fn as_key(grant: &Grant) -> String {
    let value = if grant.key == GrantKey::Ports { grant.value.clone() } else { value(&grant.value) };
    format!("`{} = [{value}]`", grant.key.name())
}
