//! `STATE.md`: lines of `key: value` anywhere in the file, of which the last counts.

use super::Fault;
use super::mailbox::STATE;
use crate::text::{excerpt, one_line, pattern};

pub(super) struct State<'a> {
    /// Each key in lower case, with its value and its line from 0.
    entries: Vec<(String, &'a str, usize)>,
}

fn entry(line: &str) -> Option<(String, &str)> {
    let parts =
        pattern!(r"^\s*(?:[-*]\s+)?[*`]*([A-Za-z][\w -]{0,40}?)[*`]*\s*[:：][*]*(.*)$").captures(line)?;
    Some((parts[1].to_lowercase().replace([' ', '-'], "_"), parts.get(2)?.as_str().trim()))
}

impl<'a> State<'a> {
    pub fn parse(text: &'a str) -> Self {
        let numbered = |(index, line)| entry(line).map(|(key, value)| (key, value, index));
        Self { entries: text.lines().enumerate().filter_map(numbered).collect() }
    }

    fn find(&self, key: &str) -> Option<&(String, &'a str, usize)> {
        self.entries.iter().rfind(|(name, ..)| name == key)
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.find(key).map(|(_, value, _)| *value).filter(|value| !value.is_empty())
    }

    /// A value that is there and is no number is never taken for an absent one.
    pub fn number(&self, key: &str) -> Result<Option<u32>, Fault> {
        let Some((_, value, line)) = self.find(key) else { return Ok(None) };
        let number =
            value.trim_matches(['*', '`', ' ']).parse::<u32>().ok().filter(|number| *number < 1_000_000);
        number.map(Some).ok_or_else(|| Fault {
            file: STATE,
            line: line + 1,
            message: format!(
                "{key} is `{}`, which is not a whole number below a million.",
                excerpt(value, 40)
            ),
        })
    }
}

/// Sets or removes one key, in the one spelling that every reader knows, and keeps all other lines.
pub(super) fn with_key(text: &str, key: &str, value: Option<&str>) -> String {
    let state = State::parse(text);
    let mut lines: Vec<Option<String>> = text.lines().map(|line| Some(line.to_owned())).collect();
    let written = value.map(|value| format!("{key}: {}", one_line(value)));
    let Some((.., last)) = state.find(key) else {
        let first = state.entries.first().map_or(lines.len(), |(.., line)| *line);
        let block = state.entries.iter().zip(first..).take_while(|((.., line), expected)| line == expected);
        lines.insert(first + block.count(), written);
        return lines.into_iter().flatten().map(|line| line + "\n").collect();
    };
    // Under a section, a bullet such as `- Status: rejected` is somebody's note. The key then goes after it.
    let is_note = text.lines().take(*last).any(|line| line.starts_with("## "))
        && text.lines().nth(*last).is_some_and(|line| line.starts_with([' ', '\t', '-', '*']));
    if is_note && let Some(line) = &written {
        lines.push(Some(format!("\n{line}")));
    }
    // The original driver reads the first line that starts with the key, and its checker the last.
    for (.., line) in state.entries.iter().filter(|(name, ..)| name == key) {
        if (line == last && !is_note) || lines[*line].as_ref().is_some_and(|text| text.starts_with(key)) {
            lines[*line].clone_from(&written);
        }
    }
    lines.into_iter().flatten().map(|line| line + "\n").collect()
}
