//! What reviewers and testers raised without blocking the work.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::text::{excerpt, lines, pattern, section};

const LONGEST: usize = 1000;

/// The headings under which a report has such remarks.
const HEADINGS: [&str; 7] =
    ["non-blocking", "findings", "defects", "not verified", "notes", "concerns", "observations"];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct OpenConcern {
    pub role: String,
    pub text: String,
    pub proposal: Option<String>,
    /// The document that has it.
    pub path: String,
}

impl OpenConcern {
    pub(crate) fn new(role: &str, path: &str, text: &str) -> Self {
        Self { role: role.to_owned(), text: excerpt(text, LONGEST), proposal: None, path: path.to_owned() }
    }

    /// One for each list item or paragraph under those headings. `None` if the report has none of the headings.
    pub(crate) fn all_in(role: &str, path: &str, report: &str) -> Option<Vec<Self>> {
        let has_heading = |line: &crate::text::Line| {
            line.heading.is_some()
                && HEADINGS.iter().any(|name| line.plain().to_lowercase().starts_with(name))
        };
        lines(report).iter().find(|line| has_heading(line))?;
        let mut all = Vec::new();
        for heading in HEADINGS {
            let label = if heading == "not verified" { "Not verified: " } else { "" };
            let items = items(&section(report, &[heading]).unwrap_or_default());
            all.extend(items.iter().map(|item| Self::new(role, path, &format!("{label}{item}"))));
        }
        Some(all)
    }
}

fn items(text: &str) -> Vec<String> {
    let is_nothing = pattern!(r"(?i)^\W*(?:(?:none|nothing|n/a|no \w+)(?: found| noted)?\W*$|$|lanes:)");
    let parts = pattern!(r"(?m)\n\s*\n|^(?:[-*+]|\d+[.)])\s+").split(text);
    parts.filter(|part| !is_nothing.is_match(part)).map(|part| part.replace("**", "")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_is_a_concern_and_an_empty_section_has_none() {
        let report = "Fine.\n\n### Findings\n- **Nit** `a.py:1` is long,\n  too long\n- Slow\n\n### Defects\nNone.\n\n### Not verified\nSafari.\n\n### Verdict\nPass";
        let all = OpenConcern::all_in("qa", "qa.md", report).unwrap();
        let texts: Vec<String> = all.into_iter().map(|concern| concern.text).collect();
        assert_eq!(texts, ["Nit `a.py:1` is long, too long", "Slow", "Not verified: Safari."]);
        assert_eq!(OpenConcern::all_in("qa", "qa.md", "## Notes\nNone"), Some(Vec::new()));
        assert_eq!(OpenConcern::all_in("qa", "qa.md", "It works."), None);
    }
}
