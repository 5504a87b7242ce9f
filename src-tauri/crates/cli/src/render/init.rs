//! What `init` has tried and written.

use console::style;
use tripdeck_engine::{Initialized, SettingsView, TriedCommand};

use super::output::{line, safe};

pub fn report(Initialized { view, tried, hook_fault, tables }: &Initialized) {
    if !tried.is_empty() {
        line("");
    }
    tried.iter().for_each(command);
    hook_fault.iter().for_each(|fault| line(safe(fault)));
    if !tried.is_empty() {
        line("");
    }

    let path = &view.path;
    let has_check = tried.iter().any(|tried| tried.key.starts_with("checks.") && tried.fault.is_none());
    if view.exists && tried.is_empty() {
        suggestions(view);
    } else if view.exists {
        line(safe(&format!("{path} exists, and was left as it is. To keep what has passed, add:\n{tables}")));
    } else if tried.iter().all(|tried| !tried.key.starts_with("checks.")) {
        line(format!("Wrote {path}. The committed files call for no check, so add your own under [checks]."));
    } else if tried.iter().all(|tried| tried.fault.is_none()) {
        line(format!("Wrote {path}, with all of those."));
    } else if has_check {
        line(format!("Wrote {path}. What has not passed is there as a comment."));
    } else {
        line(format!(
            "Wrote {path}. No check has passed, so [checks] is there as a comment, and runs find these again."
        ));
    }
}

fn command(tried: &TriedCommand) {
    let mark = if tried.fault.is_none() { style("kept    ").green() } else { style("left out").yellow() };
    let time = tried.seconds.map(|seconds| format!("{seconds:.1} s")).unwrap_or_default();
    line(format!(
        "{mark} {time:>8}  {}",
        safe(&format!("{}: {} (from {})", tried.key, tried.command, tried.source))
    ));
    if let Some(fault) = &tried.fault {
        let reason = format!("It {fault}. {}", tried.advice.as_deref().unwrap_or_default());
        line(format!("{:19}{}", "", safe(reason.trim_end())));
        tried.output.lines().for_each(|said| line(format!("{:21}{}", "", style(safe(said)).dim())));
    }
}

fn suggestions(view: &SettingsView) {
    let SettingsView { settings: current, suggestions: found, path, .. } = view;
    let is_new = |command: &String| current.checks.iter().all(|other| other.command != *command);
    let checks = found.checks.iter().filter(|check| is_new(&check.command));
    let mut lines: Vec<String> =
        checks.map(|check| format!("  checks.{} = {:?}", check.name, check.command)).collect();
    if current.setup.is_none() {
        lines.extend(found.setup.iter().map(|setup| format!("  worktree.setup = {setup:?}")));
    }
    if current.copy.is_empty() && !found.copy.is_empty() {
        lines.push(format!("  worktree.copy = {:?}", found.copy));
    }
    let more = if lines.is_empty() { "" } else { " The project's files also suggest:" };
    line(format!("{path} exists, and was left as it is.{more}"));
    lines.iter().for_each(|text| line(safe(text)));
}
