//! Holds a rule against its own examples.

use serde::Deserialize;
use toml::Spanned;
use tripdeck_plugin::{FileChange, Hunk, Result, Status};

use crate::file::Mistake;
use crate::rule::{self, Kind, Rule};

pub struct Examples {
    pub catches: Vec<Spanned<Example>>,
    pub passes: Vec<Spanned<Example>>,
}

#[derive(Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "an example is a string, a list of paths, { path, text } or { path, role }")]
pub enum Example {
    /// Added text for a rule about lines, and a changed path for any other.
    Plain(String),
    Changed(Vec<String>),
    Added {
        path: String,
        text: String,
    },
    ByRole {
        path: String,
        role: String,
    },
}

/// Also compiles the rule's patterns, so that none fails later.
pub fn verify(rule: &Rule) -> std::result::Result<(), Mistake> {
    let mistake = |offset, cause: &str| Mistake::in_rule(offset, &rule.name, cause);
    for (key, pattern) in rule.patterns() {
        pattern.compile().map_err(|cause| mistake(rule.offset, &format!("`{key}` {cause}")))?;
    }
    for (examples, expected, complaint) in [
        (&rule.examples.catches, true, "this example is under `catches`, but the rule does not catch it"),
        (&rule.examples.passes, false, "this example is under `passes`, but the rule catches it"),
    ] {
        for example in examples {
            let offset = example.span().start;
            if catches(rule, example.get_ref()).map_err(|cause| mistake(offset, &cause))? != expected {
                return Err(mistake(offset, complaint));
            }
        }
    }
    Ok(())
}

fn catches(rule: &Rule, example: &Example) -> Result<bool> {
    let is_hit = |changed: &[&str]| !rule.hits_among(changed).is_empty();
    match (&rule.kind, example) {
        (Kind::Forbid { .. } | Kind::Require { .. }, example) => match example {
            Example::Plain(text) => rule::breaks(rule, &new_file("example", text), true),
            Example::Added { path, text } => rule::breaks(rule, &new_file(path, text), false),
            _ => Err("an example is the added text, or { path = \"…\", text = \"…\" }".to_owned()),
        },
        (_, Example::Plain(path)) => Ok(is_hit(&[path])),
        (_, Example::Changed(paths)) => Ok(is_hit(&paths.iter().map(String::as_str).collect::<Vec<_>>())),
        (Kind::Protect { roles, .. }, Example::ByRole { path, role }) => {
            Ok(roles.include(role) && is_hit(&[path]))
        }
        (Kind::Protect { .. }, _) => {
            Err("an example is a path, or { path = \"…\", role = \"…\" }".to_owned())
        }
        (Kind::Together { .. }, _) => Err("an example is a list of the changed paths".to_owned()),
    }
}

pub fn new_file(path: &str, text: &str) -> FileChange {
    let hunk = Hunk { old_start: 1, removed: String::new(), new_start: 1, added: text.to_owned() };
    FileChange { path: path.to_owned(), status: Status::Added, binary: false, hunks: vec![hunk] }
}
