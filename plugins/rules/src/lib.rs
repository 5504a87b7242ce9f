//! A team's own rules, from the file that `docs/rules.md` describes.
//!
//! Tripdeck hands over the file's text as a setting, so the change under review has no say in it.

mod examples;
mod file;
mod pattern;
mod prompt;
mod rule;
mod search;
#[cfg(test)]
mod tests;

use tripdeck_plugin::{
    Context, Decision, Diff, Finding, Manifest, Plugin, Result, RolePolicy, Setting, Settings, Severity,
    ToolCall, Validator, finishes, manifest,
};

use crate::rule::{Hit, Kind, Level, Rule};

/// Tripdeck takes 1,000 findings, and one rule must not crowd out the others.
const MOST_FINDINGS_OF_A_RULE: usize = 100;

pub struct Rules;

tripdeck_plugin::export!(Rules: Validator, RolePolicy);

impl Plugin for Rules {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::text("rules_file", ".tripdeck/rules.toml", "The file that has the rules"))
            .setting(Setting::text("rules", "", "The text of that file"))
    }

    fn check_settings(settings: &Settings) -> Result<()> {
        if settings.text("rules_file").is_empty() {
            return Err("`rules_file` must name a file".to_owned());
        }
        let verified = load(settings)?.iter().try_for_each(examples::verify);
        verified.map_err(|mistake| mistake.in_words(settings.text("rules_file"), settings.text("rules")))
    }
}

impl Validator for Rules {
    fn check_diff(context: &Context, diff: &Diff) -> Result<Vec<Finding>> {
        let rules_file = context.settings.text("rules_file");
        let rules = load(&context.settings)?;
        // In a run, each turn has been judged by its role.
        let rules: Vec<&Rule> =
            rules.iter().filter(|rule| is_check(context) || !rule.depends_on_role()).collect();
        let mut findings = Vec::new();
        for (rule, hits) in rules.iter().zip(rule::hits(&rules, diff, rules_file)?) {
            findings.extend(as_findings(context, rule, &hits));
        }
        // The check of a branch says that itself.
        if !is_check(context) && diff.paths().any(|path| path == rules_file) {
            let message = "This changes the team's rules. The new ones apply once it is merged.";
            findings.push(Finding::warning(message).in_file(rules_file));
        }
        Ok(findings)
    }
}

impl RolePolicy for Rules {
    fn instructions(context: &Context) -> Result<Option<String>> {
        let rules = load(&context.settings)?;
        let rules_file = context.settings.text("rules_file");
        Ok((!rules.is_empty()).then(|| prompt::instructions(&rules, context.role.as_deref(), rules_file)))
    }

    fn judge_tool_call(context: &Context, call: &ToolCall) -> Result<Decision> {
        if call.action != "write" {
            return Ok(Decision::Allow);
        }
        // The turn's outbox and what lies outside the worktree are not the project's files.
        let mut written: Vec<&str> = call.paths.iter().map(String::as_str).collect();
        written.retain(|path| !path.starts_with('/') && !path.starts_with(".tripdeck-outbox/"));
        let denial = protections(context, &written)?.into_iter().find(|it| matches!(it, Decision::Deny(_)));
        Ok(denial.unwrap_or(Decision::Allow))
    }

    fn judge_changes(context: &Context, turn: &Diff, _run: &Diff) -> Result<Vec<Decision>> {
        protections(context, &turn.paths().collect::<Vec<_>>())
    }

    /// Questions wait until the work is done, so that the user is asked once, and about the final code.
    fn judge_gate(context: &Context, gate: &str, run: &Diff) -> Result<Vec<Decision>> {
        let is_due = if is_check(context) { gate == "merge" } else { finishes(gate) };
        if !is_due {
            return Ok(Vec::new());
        }
        // A protected path that is changed by now is the user's edit, or older than the rule.
        let asks = |rule: &&Rule| match rule.kind {
            Kind::Protect { .. } => rule.level != Level::Warning && !rule.depends_on_role(),
            _ => rule.level == Level::Ask,
        };
        let rules_file = context.settings.text("rules_file");
        let rules = load_some(&context.settings, |level| level == Level::Ask || !is_check(context))?;
        let rules: Vec<&Rule> = rules.iter().filter(asks).collect();
        let mut questions = Vec::new();
        for (rule, hits) in rules.iter().zip(rule::hits(&rules, run, rules_file)?) {
            if !hits.is_empty() {
                questions.push(Decision::ask(titled(rule)).about(paths_of(&hits)));
            }
        }
        // Tripdeck itself asks about any change in its own folder.
        if !rules_file.starts_with(".tripdeck/") && run.paths().any(|path| path == rules_file) {
            questions.push(Decision::ask("This changes the team's rules.").about([rules_file]));
        }
        Ok(questions)
    }
}

fn load(settings: &Settings) -> Result<Vec<Rule>> {
    load_some(settings, |_| true)
}

fn load_some(settings: &Settings, is_wanted: impl Fn(Level) -> bool) -> Result<Vec<Rule>> {
    let text = settings.text("rules");
    file::read(text, is_wanted).map_err(|mistake| mistake.in_words(settings.text("rules_file"), text))
}

/// Outside a run there is no role, and no turn to undo.
fn is_check(context: &Context) -> bool {
    context.protocol == "check"
}

fn titled(rule: &Rule) -> String {
    format!("{} [{}]", rule.message, rule.name)
}

/// A finding on that path has the same words, so that a waiver from a run is good for the check of its branch.
fn denial(rule: &Rule) -> String {
    rule.fix.iter().fold(titled(rule), |words, fix| format!("{words} {fix}"))
}

fn paths_of<'a>(hits: &[Hit<'a>]) -> Vec<&'a str> {
    let mut paths: Vec<&str> = hits.iter().map(|hit| hit.path).collect();
    paths.dedup();
    paths
}

/// What the `protect` rules say to a role that changes these paths.
fn protections(context: &Context, changed: &[&str]) -> Result<Vec<Decision>> {
    if is_check(context) {
        return Ok(Vec::new());
    }
    let mut decisions = Vec::new();
    for rule in load(&context.settings)? {
        let Kind::Protect { roles, .. } = &rule.kind else { continue };
        let applies = context.role.as_ref().map_or(!rule.depends_on_role(), |role| roles.include(role));
        let paths = paths_of(&rule.hits_among(changed));
        if !applies || paths.is_empty() {
            continue;
        }
        match rule.level {
            Level::Error => decisions.push(Decision::deny(denial(&rule)).about(paths)),
            // Only now is it known who made the change.
            Level::Ask if rule.depends_on_role() => decisions.push(Decision::ask(titled(&rule)).about(paths)),
            Level::Ask | Level::Warning => {}
        }
    }
    Ok(decisions)
}

fn as_findings(context: &Context, rule: &Rule, hits: &[Hit]) -> Vec<Finding> {
    let (severity, remark) = match (&rule.kind, rule.level) {
        _ if rule.depends_on_role() => {
            (Severity::Warning, " Not enforced here, since it applies to some roles only.")
        }
        (_, Level::Warning) => (Severity::Warning, ""),
        (_, Level::Ask) => (Severity::Warning, " This needs a person's approval."),
        // No agent may change that path back, so an error could not be fixed.
        (Kind::Protect { .. }, Level::Error) if !is_check(context) => (Severity::Warning, ""),
        (_, Level::Error) => (Severity::Error, ""),
    };
    let is_denied = matches!((&rule.kind, rule.level), (Kind::Protect { .. }, Level::Error));
    let (message, fix) = if is_denied { (denial(rule), None) } else { (titled(rule), rule.fix.clone()) };
    let finding = |hit: &Hit, remark: &str| Finding {
        line: hit.line,
        fix: fix.clone(),
        ..Finding::new(severity, format!("{message}{remark}")).in_file(hit.path)
    };
    let (shown, rest) = hits.split_at(hits.len().min(MOST_FINDINGS_OF_A_RULE));
    let mut findings: Vec<Finding> = shown.iter().map(|hit| finding(hit, remark)).collect();
    if let Some(next) = rest.first() {
        // It stands for many places, so it is on none of them.
        let summary = finding(next, &format!("{remark} {} more places are not listed.", rest.len()));
        findings.push(Finding { line: None, ..summary });
    }
    findings
}
