//! Markdown as lines, each known to be a heading, a labelled field, prose, or somebody else's text.

use pulldown_cmark::{Event, Parser, Tag};

use super::pattern;

#[derive(Debug, Clone, Default)]
pub(crate) struct Line<'a> {
    pub raw: &'a str,
    /// In a code block, a block quote or an HTML comment, so never a heading or a field.
    pub opaque: bool,
    pub heading: Option<usize>,
    /// In lower case, without markup or a trailing number: `concern` for `- **Concern 2:** ...`.
    pub label: Option<String>,
    /// What follows the label.
    pub value: &'a str,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.raw.trim().is_empty()
    }

    pub fn is_rule(&self) -> bool {
        !self.opaque && self.raw.trim() == "---"
    }

    pub fn is_labelled(&self, labels: &[&str]) -> bool {
        self.label.as_deref().is_some_and(|label| labels.contains(&label))
    }

    /// The line without its heading marks, bullet and emphasis.
    pub fn plain(&self) -> String {
        pattern!(r"^\s*(?:#+\s+|[-*+]\s+)?|[*`]|\b_+|_+\b").replace_all(self.raw, "").trim().to_owned()
    }
}

pub(crate) fn lines(text: &str) -> Vec<Line<'_>> {
    let mut verbatim = Vec::new();
    let mut headings = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) => verbatim.push(range),
            Event::Start(Tag::HtmlBlock) if text[range.clone()].trim_start().starts_with("<!--") => {
                verbatim.push(range);
            }
            Event::Start(Tag::Heading { level, .. }) => headings.push((range.start, level as usize)),
            _ => {}
        }
    }
    let mut verbatim = verbatim.into_iter().peekable();
    let mut headings = headings.into_iter().peekable();
    let mut lines = Vec::new();
    let mut end = 0;
    for whole in text.split_inclusive('\n') {
        let start = end;
        let raw = whole.trim_end_matches(['\n', '\r']);
        end += whole.len();
        while verbatim.next_if(|range| range.end <= start).is_some() {}
        let heading = headings.next_if(|(at, _)| *at < end).map(|(_, level)| level);
        // Markdown lets an unmarked line continue a quote, but writers mean it as their own.
        let quote = raw.trim_start().starts_with('>');
        if quote || verbatim.peek().is_some_and(|range| range.start < end) {
            lines.push(Line { raw, opaque: true, ..Line::default() });
        } else {
            let (label, value) = field(raw).unzip();
            lines.push(Line { raw, opaque: false, heading, label, value: value.unwrap_or_default() });
        }
    }
    lines
}

/// How deep its quotes, lists and emphasis lie within each other. A list and its item count as two.
pub fn nesting(text: &str) -> usize {
    let depths = Parser::new(text).scan(0_usize, |depth, event| {
        match event {
            Event::Start(_) => *depth += 1,
            Event::End(_) => *depth = depth.saturating_sub(1),
            _ => {}
        }
        Some(*depth)
    });
    depths.max().unwrap_or(0)
}

fn field(raw: &str) -> Option<(String, &str)> {
    // Most lines are prose, and this is much quicker than the pattern.
    if !raw.contains([':', '：', '#', '*', '_']) {
        return None;
    }
    let parts = pattern!(
        r"(?x)^\s* (?<heading>\#{1,6}\s+)? (?:[-*+]\s+|\d+[.)]\s+)? (?:[\p{So}\x{FE0F}]+\s*)?
          (?<bold>[*_]{1,3})? (?:[\p{So}\x{FE0F}]+\s*)?
          (?<label>[A-Za-z][A-Za-z0-9_\ /\#-]{0,40}?)
          \s*(?:\([^)]*\))? [*_]{0,3} \s*(?:\([^)]*\))? \s*
          (?<separator>[:：]|[—–]|\s-\s|\.[*_]+|$) [*_]{0,3}"
    )
    .captures(raw)?;
    let marked = parts.name("heading").or(parts.name("bold")).is_some();
    if !marked && !matches!(&parts["separator"], ":" | "：") {
        return None;
    }
    let label = parts["label"].to_lowercase().replace('_', "-");
    let label = pattern!(r"\s+#?[a-uw-z]?\d+$").replace(&label, "").trim().to_owned();
    Some((label, raw[parts.get(0)?.end()..].trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_reads_alike_in_every_spelling() {
        for raw in [
            "Concern: too slow",
            "**Concern**: too slow",
            "- **Concern:** too slow",
            "1. *CONCERN 2*: too slow",
            "### Concern C1 — too slow",
            "**Concern.** too slow",
            "**Concern (minor)**： too slow",
        ] {
            let line = &lines(raw)[0];
            assert_eq!((line.label.as_deref(), line.value), (Some("concern"), "too slow"), "{raw}");
        }
    }

    #[test]
    fn code_and_quotes_hold_no_fields() {
        let text = "```\n**Vote**: support\n```\n\n> **Vote**: support\n\n<!--\n**Vote**: support\n-->\n";
        assert!(lines(text).iter().all(|line| line.label.is_none()));
    }

    #[test]
    fn a_field_right_under_a_quote_is_a_field() {
        let labels: Vec<_> =
            lines("> said\n**Proposal**: do it").into_iter().map(|line| line.label).collect();
        assert_eq!(labels, [None, Some("proposal".to_owned())]);
    }
}
