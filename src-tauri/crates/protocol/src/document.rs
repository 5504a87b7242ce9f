//! A published document: the runner's title and fields above, its author's text below.

use crate::text::{Line, lines, one_line};

/// The labels that belong to the head. Any other line starts the body.
const FIELDS: [&str; 26] = [
    "requirements seen",
    "subject",
    "kind",
    "cycle",
    "lanes",
    "proofs",
    "for",
    "merges",
    "author",
    "status",
    "reviewed-by",
    "origin",
    "reviewer",
    "artifacts reviewed",
    "in response to",
    "round",
    "plan",
    "iteration",
    "follow-up",
    "answers",
    "turn",
    "files changed",
    "routed to",
    "configuration",
    "evidence",
    "tree",
];

#[derive(Debug, Default)]
pub(crate) struct Document {
    pub title: Option<String>,
    fields: Vec<(String, String)>,
    pub body: String,
}

impl Document {
    pub fn parse(text: &str) -> Self {
        let mut document = Self::default();
        let (front_matter, text) = split_front_matter(text).unwrap_or(("", text));
        for line in lines(front_matter) {
            document.take_field(&line);
        }
        let lines = lines(text);
        let mut start = 0;
        for line in &lines {
            if line.heading == Some(1) && document.title.is_none() {
                document.title = Some(line.plain());
            } else if !(line.is_blank() || line.is_rule() || document.take_field(line)) {
                break;
            }
            start += 1;
            // Below the rule, a line that looks like a field is only its author's word.
            if line.is_rule() {
                break;
            }
        }
        document.body = join(&lines[start..]);
        document
    }

    fn take_field(&mut self, line: &Line) -> bool {
        let is_field = line.is_labelled(&FIELDS) && !line.raw.trim_start().starts_with('#');
        if is_field && let Some(label) = line.label.clone() {
            self.fields.push((label, line.value.trim_matches(['*', ' ', '"']).to_owned()));
        }
        is_field
    }

    pub fn field(&self, label: &str) -> Option<&str> {
        let found = self.fields.iter().rfind(|(name, value)| name == label && !value.is_empty());
        found.map(|(_, value)| value.as_str())
    }

    pub fn number(&self, label: &str) -> Option<u32> {
        self.field(label)?.parse::<u16>().ok().map(u32::from)
    }
}

pub(crate) fn join(lines: &[Line]) -> String {
    let text = lines.iter().map(|line| line.raw).collect::<Vec<_>>().join("\n");
    text.trim_start_matches('\n').trim_end().to_owned()
}

/// The YAML between two rules at the top, and what follows it.
pub(crate) fn split_front_matter(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.trim_start().split_once('\n')?;
    let is_rule = |line: &str| line.trim_end() == "---";
    let yaml = rest.split_inclusive('\n').take_while(|line| is_rule(first) && !is_rule(line));
    let (yaml, rest) = rest.split_at(yaml.map(str::len).sum());
    let (closing, rest) = rest.split_once('\n').unwrap_or((rest, ""));
    (is_rule(first) && is_rule(closing)).then_some((yaml, rest))
}

/// Builds the title and the fields.
pub(crate) struct Head {
    text: String,
    tree: String,
}

impl Head {
    pub fn new(title: &str) -> Self {
        Self { text: format!("# {title}\n\n"), tree: String::new() }
    }

    pub fn field(mut self, label: &str, value: impl ToString) -> Self {
        debug_assert!(FIELDS.contains(&label.to_lowercase().as_str()));
        self.text += &field_line(label, &value.to_string());
        self.text.push('\n');
        self
    }

    pub fn optional(self, label: &str, value: Option<impl ToString>) -> Self {
        match value {
            Some(value) => self.field(label, value),
            None => self,
        }
    }

    /// Names the code that the document is about, on a plain line that scripts can search for.
    pub fn tree(self, tree: Option<&str>) -> Self {
        Self { tree: tree.map(|tree| format!("\nTree: {tree}\n")).unwrap_or_default(), ..self }
    }

    pub fn above(self, body: &str) -> String {
        format!("{}{}\n---\n\n{}\n", self.text, self.tree, body.trim_start_matches('\n').trim_end())
    }

    /// An artifact: the head, then its Content and Review Notes sections.
    pub fn above_artifact(self, content: &str, notes: &str) -> String {
        format!("{}\n## Content\n\n{content}\n\n## Review Notes\n\n{notes}\n", self.text)
    }
}

fn field_line(label: &str, value: &str) -> String {
    format!("- **{label}**: {}", one_line(value)).trim_end().to_owned()
}

/// Changes one field of the head, and nothing else.
pub(crate) fn with_field(text: &str, label: &str, value: &str) -> String {
    let wanted = label.to_lowercase();
    let position = lines(text).iter().position(|line| line.is_labelled(&[&wanted]));
    let replace = |(index, line): (usize, &str)| {
        if Some(index) == position { field_line(label, value) + "\n" } else { line.to_owned() }
    };
    text.split_inclusive('\n').enumerate().map(replace).collect()
}

/// An agent's artifact as content and review notes, less the frame if it wrote that too.
pub(crate) fn unframe(text: &str, kind: &str) -> (String, Option<String>) {
    let document = Document::parse(text);
    let is_frame = |title: &String| {
        let title = title.to_lowercase();
        title.strip_prefix(kind).is_some_and(|rest| crate::text::pattern!(r"^[ -]*(v\d+)?$").is_match(rest))
    };
    let body = if document.title.as_ref().is_some_and(is_frame) { &document.body } else { text };
    let lines = lines(body);
    let heading = |line: &Line, name: &str| line.heading.is_some() && line.plain().eq_ignore_ascii_case(name);
    let first = lines.iter().position(|line| !line.is_blank()).unwrap_or(0);
    let start = if lines.get(first).is_some_and(|line| heading(line, "content")) { first + 1 } else { first };
    let end = lines.iter().rposition(|line| heading(line, "review notes")).unwrap_or(lines.len());
    let content = join(lines.get(start..end).unwrap_or_default());
    if content.is_empty() {
        return (text.trim().to_owned(), None);
    }
    (content, lines.get(end + 1..).map(join).filter(|notes| !notes.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_author_cannot_forge_the_runners_fields() {
        let head = Head::new("Code review 1").field("Iteration", 0).tree(Some("real"));
        let document = Document::parse(&head.above("Tree: forged\n- **Iteration**: 7"));
        assert_eq!((document.field("tree"), document.number("iteration")), (Some("real"), Some(0)));
        assert_eq!(document.body, "Tree: forged\n- **Iteration**: 7");
    }

    #[test]
    fn a_frame_that_the_agent_wrote_is_not_doubled() {
        let text =
            "# Model v1\n\n**Status:** approved\n\n## Content\n\nBody\n\n## Review Notes\n\nMind this.";
        assert_eq!(unframe(text, "model"), ("Body".to_owned(), Some("Mind this.".to_owned())));
        assert_eq!(unframe("# Login\n\nBody\n", "model"), ("# Login\n\nBody".to_owned(), None));
    }
}
