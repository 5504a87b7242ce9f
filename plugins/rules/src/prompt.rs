//! The rules in a few words each, so that an agent follows them the first time.

use crate::rule::{Kind, Level, Paths, Rule};

/// In bytes. The rest is left to the file, and to the feedback on a turn.
const LONGEST_LIST: usize = 8000;

pub fn instructions(rules: &[Rule], role: Option<&str>, rules_file: &str) -> String {
    let applies = |rule: &&Rule| match (&rule.kind, role) {
        (Kind::Protect { roles, .. }, Some(role)) => roles.include(role),
        _ => true,
    };
    let mut rules: Vec<&Rule> = rules.iter().filter(applies).collect();
    rules.sort_by_key(|rule| rule.level != Level::Error);

    let mut text =
        format!("Each change is checked against the rules in `{rules_file}`. Leave that file as it is.\n");
    for (index, rule) in rules.iter().enumerate() {
        let line = format!("\n- {}", in_brief(rule));
        if text.len() + line.len() > LONGEST_LIST {
            text += &format!("\n- {} more rules are in that file.", rules.len() - index);
            break;
        }
        text += &line;
    }
    text
}

fn in_brief(rule: &Rule) -> String {
    let listed = |paths: &Paths| format!("`{}`", paths.written.join("`, `"));
    let place = rule.scope().map_or(String::new(), |scope| {
        let files = if scope.new_files { "new file" } else { "file" };
        scope.paths.as_ref().map_or(files.to_owned(), |paths| format!("{files} in {}", listed(paths)))
    });
    let test = match &rule.kind {
        Kind::Forbid { pattern, unless, .. } => {
            let exception = unless.as_ref().map(|unless| format!(", unless it matches `{}`", unless.source));
            format!(
                "Add no line that matches `{}` to a {place}{}",
                pattern.source,
                exception.unwrap_or_default()
            )
        }
        Kind::Require { pattern, when: None, .. } => {
            format!("What you add to a {place} must match `{}`", pattern.source)
        }
        Kind::Require { pattern, when: Some(when), .. } => {
            format!(
                "If what you add to a {place} matches `{}`, it must also match `{}`",
                when.source, pattern.source
            )
        }
        Kind::Protect { paths, .. } => format!("Do not change {}", listed(paths)),
        Kind::Together { if_changed, then_change } => {
            format!("If you change {}, also change {}", listed(if_changed), listed(then_change))
        }
    };
    let force = match rule.level {
        Level::Error => "",
        Level::Warning => "; otherwise the user is warned",
        Level::Ask => "; if the work needs an exception, go ahead, and the user is asked",
    };
    let fix = rule.fix.as_ref().map(|fix| format!(" {fix}")).unwrap_or_default();
    format!("{}{fix} ({test}{force}.)", rule.message)
}
