//! All that there is to say of a branch, in one form for the terminal, for SARIF and for annotations.

use tripdeck_engine::{BranchCheck, BranchFinding, FindingSource, PluginFinding, Severity, Verdict, Waiver};

/// What stands for the plugin in a note of Tripdeck's own.
const OWN: &str = "tripdeck";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Level {
    Error,
    Warning,
    Waived,
    Notice,
}

pub struct Note {
    pub level: Level,
    /// The plugin's name.
    pub rule: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub text: String,
    /// What to waive it by.
    pub id: Option<String>,
}

impl Note {
    pub fn own(level: Level, file: Option<&String>, text: String) -> Self {
        Self { level, rule: OWN.to_owned(), file: file.cloned(), line: None, text, id: None }
    }
}

/// `rules` names the commit whose rules applied.
pub fn of_plugins(check: &BranchCheck, rules: &str) -> Vec<Note> {
    let mut notes: Vec<Note> =
        check.findings.iter().chain(&check.waived).map(|it| of_finding(it, rules)).collect();
    for Waiver { id, by, finding, .. } in &check.unused_waivers {
        let text =
            format!("The waiver {id} by {by} is not used, since its finding has gone or changed: {finding}");
        notes.push(Note::own(Level::Notice, None, text));
    }
    for path in &check.changed_rules {
        let text = format!(
            "This branch changes the rules. It was checked by those of {rules}, and its own apply once it is merged."
        );
        notes.push(Note::own(Level::Warning, Some(path), text));
    }
    notes
}

fn of_finding(BranchFinding { id, finding, source, waiver }: &BranchFinding, rules: &str) -> Note {
    let PluginFinding { plugin, severity, file, line, message, fix } = finding;
    let mut sentences = vec![message.clone()];
    let mut level = if *severity == Severity::Error { Level::Error } else { Level::Warning };
    match waiver {
        Some(Waiver { by, at, reason, applies: true, .. }) => {
            level = Level::Waived;
            sentences.push(format!("Waived by {by} on {at}: {reason}"));
        }
        Some(Waiver { by, .. }) => sentences.push(format!(
            "Its waiver by {by} was not honoured, since the tripdeck.toml of {rules} lacks `waivers = true` under [ci]."
        )),
        None if *source == FindingSource::Ask => sentences.push("A run would wait for approval here.".to_owned()),
        None => sentences.extend(fix.clone()),
    }
    Note {
        level,
        rule: plugin.clone(),
        file: file.clone(),
        line: *line,
        text: sentences.join(" "),
        id: Some(id.clone()),
    }
}

pub fn of_evidence(check: &BranchCheck) -> Vec<Note> {
    // What a check prints stays in the log. These notes are published.
    let failure = |text: &String| {
        let headline = text.split(":\n").next().unwrap_or_default();
        Note::own(Level::Error, None, format!("A check fails. {headline}."))
    };
    let mut notes: Vec<Note> = check.failed_checks.iter().map(failure).collect();
    if let Some(evidence) = check.evidence.as_ref().filter(|it| it.verdict == Some(Verdict::Disputed)) {
        let file = evidence.disputes.iter().flat_map(|dispute| &dispute.files).next();
        let texts: Vec<&str> = evidence.disputes.iter().map(|dispute| dispute.text.as_str()).collect();
        notes.push(Note::own(Level::Error, file, format!("The evidence is disputed. {}", texts.join("\n"))));
    }
    notes
}
