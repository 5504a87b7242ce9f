//! `plan.md`: front matter, the Initial Idea, Plan Amendments and Progress.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use crate::document::split_front_matter;

/// A step identifier, as in `planning/moderation`.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Position {
    pub phase: String,
    pub step: String,
}

impl Position {
    pub fn new(phase: &str, step: &str) -> Self {
        Self { phase: phase.to_owned(), step: step.to_owned() }
    }

    pub fn done() -> Self {
        Self::new("complete", "done")
    }

    pub fn followup() -> Self {
        Self::new("complete", "followup")
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}/{}", self.phase, self.step)
    }
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct FrontMatter {
    pub instruction: Option<String>,
    pub phase: Option<String>,
    pub step: Option<String>,
    pub iteration: Option<u32>,
    pub updated_at: Option<String>,
    /// The step with the phase before it, if it is written so.
    pub written_step: Option<String>,
    pub blocked: Option<String>,
}

/// A title that somebody has put on top, the front matter, and the rest.
fn parts(plan: &str) -> (&str, &str, &str) {
    let top = plan.trim_start();
    let below = match top.split_once('\n') {
        Some((_, rest)) if !top.starts_with('-') => rest.trim_start(),
        _ => top,
    };
    let title = &plan[..plan.len() - below.len()];
    split_front_matter(below).map_or(("", "", plan), |(yaml, rest)| (title, yaml, rest))
}

/// The value on a key's own line, as text.
fn value_on_line(yaml: &str, wanted: &str) -> Option<String> {
    let mut pairs = yaml.lines().filter_map(|line| line.split_once(':'));
    let (_, value) = pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case(wanted))?;
    match serde_saphyr::from_str::<BTreeMap<String, Option<String>>>(&format!("value: {value}")) {
        Ok(mut entry) => entry.remove("value")?,
        // Scripts put an instruction between quotes without escaping those in it, which is not YAML.
        Err(_) => Some(value.trim().trim_matches('"').to_owned()),
    }
}

impl FrontMatter {
    pub fn parse(plan: &str) -> Self {
        let (_, yaml, _) = parts(plan);
        let values: BTreeMap<String, Value> = serde_saphyr::from_str(yaml).unwrap_or_default();
        let get = |wanted: &str| {
            match values.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(wanted)) {
                Some((_, Value::String(text))) => Some(text.clone()),
                Some((_, Value::Null)) => None,
                // To YAML `no` is false and `007` is 7, and one broken line must not hide the others.
                _ => value_on_line(yaml, wanted),
            }
        };
        let word = |key| get(key).map(|text| text.trim().to_lowercase()).filter(|text| !text.is_empty());
        Self {
            instruction: get("instruction"),
            phase: word("phase"),
            written_step: get("step"),
            blocked: get("blocked"),
            step: word("step")
                .map(|step| step.split_once('/').map_or(step.as_str(), |(_, bare)| bare).into()),
            iteration: word("iteration").and_then(|text| text.parse().ok()),
            updated_at: get("updated_at"),
        }
    }

    pub fn position(&self) -> Option<Position> {
        Some(Position::new(self.phase.as_ref()?, self.step.as_ref()?))
    }
}

pub(super) const AMENDMENTS: &str = "## Plan Amendments";
pub(super) const PROGRESS: &str = "## Progress";

pub(super) fn new(instruction: &str, now: &str) -> String {
    // A JSON string is a YAML string, once the characters that only YAML breaks on are escaped too.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    let quoted: String = Value::from(instruction).to_string().chars().map(escape).collect();
    let idea = if instruction.trim().is_empty() { "_(No instruction provided)_" } else { instruction.trim() };
    format!(
        "---\ninstruction: {quoted}\nphase: planning\nstep: not-started\niteration: 0\nupdated_at: {now}\n---\n\n\
         # Trip Plan\n\n## Initial Idea\n\n{idea}\n\n{AMENDMENTS}\n\n{PROGRESS}\n"
    )
}

/// Sets one key of the front matter, and keeps everything else.
pub(super) fn with_key(plan: &str, key: &str, value: &str) -> String {
    let (title, yaml, rest) = parts(plan);
    let line = format!("{key}: {value}");
    let mut lines: Vec<&str> = yaml.lines().collect();
    let has_key =
        |line: &&str| line.split_once(':').is_some_and(|(name, _)| name.trim().eq_ignore_ascii_case(key));
    match lines.iter().position(has_key) {
        Some(index) => lines[index] = &line,
        None => lines.push(&line),
    }
    format!("{title}---\n{}\n---\n{rest}", lines.join("\n"))
}

/// The lines under a heading. The last such heading counts, as the Initial Idea may hold any text.
fn section_range(lines: &[&str], heading: &str) -> Option<std::ops::Range<usize>> {
    let start = lines.iter().rposition(|line| line.trim().eq_ignore_ascii_case(heading))? + 1;
    let length = lines[start..].iter().take_while(|line| !line.starts_with("## ")).count();
    Some(start..start + length)
}

pub(super) fn section(plan: &str, heading: &str) -> String {
    let lines: Vec<&str> = plan.lines().collect();
    section_range(&lines, heading).map(|range| lines[range].join("\n").trim().to_owned()).unwrap_or_default()
}

/// Adds a list item at the end of a section.
pub(super) fn with_entry(plan: &str, heading: &str, entry: &str) -> String {
    let lines: Vec<&str> = plan.lines().collect();
    let Some(range) = section_range(&lines, heading) else {
        return format!("{}\n\n{heading}\n\n{entry}\n", plan.trim_end());
    };
    let gap = if lines[range.clone()].iter().all(|line| line.trim().is_empty()) { "\n\n" } else { "\n" };
    let before = lines[..range.end].join("\n");
    let after = lines[range.end..].join("\n");
    format!("{}{gap}{entry}\n\n{after}", before.trim_end()).trim_end().to_owned() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_title_on_top_hides_nothing_and_stays() {
        let plan = with_key("\n# 計画\n\n---\nPhase:  Coding \nstep: x\nown: kept\n---\nText", "step", "y");
        assert_eq!(plan, "\n# 計画\n\n---\nPhase:  Coding \nstep: y\nown: kept\n---\nText");
        assert_eq!(FrontMatter::parse(&plan).position(), Some(Position::new("coding", "y")));
    }

    #[test]
    fn a_value_is_text_whatever_it_looks_like() {
        for (written, expected) in [
            ("007", Some("007")),
            ("no", Some("no")),
            ("12 # a note", Some("12")),
            ("'a'", Some("a")),
            (r#""a #b: 日本""#, Some("a #b: 日本")),
            ("a\n  b", Some("a b")),
            ("null", None),
        ] {
            let front = FrontMatter::parse(&format!("---\ninstruction: {written}\n---\n"));
            assert_eq!(front.instruction.as_deref(), expected, "{written}");
        }
    }

    #[test]
    fn a_line_that_is_not_yaml_hides_no_other() {
        for instruction in [r#"Add a "dark" theme"#, r"Read C:\src", r#"Rename "a": b"#] {
            let plan = format!(
                "---\ninstruction: \"{instruction}\"\nphase: coding # now\nstep: x\niteration: 2\n---\n"
            );
            let front = FrontMatter::parse(&plan);
            assert_eq!(front.instruction.as_deref(), Some(instruction));
            assert_eq!(front.position(), Some(Position::new("coding", "x")));
            assert_eq!(front.iteration, Some(2));
        }
    }

    #[test]
    fn any_instruction_comes_back_whole_and_moves_nothing() {
        let instruction = "Add a \"dark\"\ttheme \\ 日本語\u{85}\n---\nstep: done\n## Progress\n```";
        let plan =
            with_entry(&with_key(&new(instruction, "now"), "step", "moderation"), PROGRESS, "- [x] one");
        let front = FrontMatter::parse(&plan);
        assert_eq!(front.instruction.as_deref(), Some(instruction));
        assert_eq!(front.position(), Some(Position::new("planning", "moderation")));
        assert!(plan.ends_with("## Plan Amendments\n\n## Progress\n\n- [x] one\n"));
    }
}
