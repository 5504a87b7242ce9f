//! Keeps agents away from paths. The check after each turn is what holds; the rest spares a wasted attempt.

use tripdeck_plugin::{
    Context, Decision, Diff, Finding, Globs, Manifest, Plugin, Result, RolePolicy, Setting, SettingKind,
    Settings, Severity, ToolCall, Validator, finishes, manifest,
};

/// Both a denial and a finding, so that a waiver from a run is good for the check of its branch.
const PROTECTED: &str = "This path is protected.";

pub struct ProtectedPaths;

tripdeck_plugin::export!(ProtectedPaths: Validator, RolePolicy);

impl Plugin for ProtectedPaths {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::required(
                "paths",
                SettingKind::Texts,
                "What no agent may change, as in .gitignore: infra/**, *.lock, !infra/README.md",
            ))
            .setting(Setting::severity("in_check", "What such a change is under `tripdeck check --base`"))
    }

    fn check_settings(settings: &Settings) -> Result<()> {
        Globs::new(settings.texts("paths")).map(drop)
    }
}

impl RolePolicy for ProtectedPaths {
    fn instructions(context: &Context) -> Result<Option<String>> {
        let patterns = context.settings.texts("paths");
        Ok((!patterns.is_empty()).then(|| {
            format!(
                "Do not add, change, move or delete files that match these `.gitignore` patterns: `{}`. \
                 Such a change is undone. If the work needs one, say so in your report.",
                patterns.join("`, `")
            )
        }))
    }

    fn judge_tool_call(context: &Context, call: &ToolCall) -> Result<Decision> {
        if call.action != "write" {
            return Ok(Decision::Allow);
        }
        // The turn's outbox and what lies outside the worktree are not the project's files.
        let is_code = |path: &&str| !path.starts_with('/') && !path.starts_with(".tripdeck-outbox/");
        let written = call.paths.iter().map(String::as_str).filter(is_code);
        let paths = protected(context, written)?;
        Ok(if paths.is_empty() { Decision::Allow } else { refusal(&paths) })
    }

    fn judge_changes(context: &Context, turn: &Diff, _run: &Diff) -> Result<Vec<Decision>> {
        if is_check(context) {
            return Ok(Vec::new());
        }
        let paths = protected(context, turn.paths())?;
        Ok(if paths.is_empty() { Vec::new() } else { vec![Decision::deny(PROTECTED).about(paths)] })
    }

    /// What is found here is a person's edit, or older than the rule. No agent may undo it, so a person decides.
    fn judge_gate(context: &Context, gate: &str, run: &Diff) -> Result<Vec<Decision>> {
        if !finishes(gate) || is_check(context) {
            return Ok(Vec::new());
        }
        let paths = protected(context, run.paths())?;
        let question = || Decision::ask(format!("The run changes protected paths: {}.", named(&paths)));
        Ok(if paths.is_empty() { Vec::new() } else { vec![question().about(paths.clone())] })
    }
}

impl Validator for ProtectedPaths {
    fn check_diff(context: &Context, diff: &Diff) -> Result<Vec<Finding>> {
        let severity =
            if is_check(context) { context.settings.severity("in_check") } else { Severity::Warning };
        let finding = |path| Finding::new(severity, PROTECTED).in_file(path);
        Ok(protected(context, diff.paths())?.into_iter().map(finding).collect())
    }
}

/// Outside a run the findings say everything, as `in_check` has them.
fn is_check(context: &Context) -> bool {
    context.protocol == "check"
}

fn protected<'a>(context: &Context, paths: impl Iterator<Item = &'a str>) -> Result<Vec<&'a str>> {
    let globs = Globs::new(context.settings.texts("paths"))?;
    Ok(paths.filter(|path| globs.matches(path)).collect())
}

fn refusal(paths: &[&str]) -> Decision {
    Decision::deny(format!("No agent may change these protected paths: {}.", named(paths)))
}

fn named(paths: &[&str]) -> String {
    const NAMED: usize = 10;
    match paths.split_at_checked(NAMED) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => paths.join(", "),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reason_stays_short_however_many_paths_it_is_about() {
        assert_eq!(named(&["a", "b"]), "a, b");
        assert!(named(&["a"; 10]).ends_with("a, a"));
        assert!(named(&["a"; 5000]).ends_with("a and 4990 more"));
    }
}
