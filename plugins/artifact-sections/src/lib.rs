//! Requires headings in documents, and something under each.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag, TagEnd};
use tripdeck_plugin::{
    Context, Document, Finding, Manifest, Plugin, Result, RolePolicy, Setting, SettingKind, Settings,
    Validator, manifest,
};

pub struct ArtifactSections;

tripdeck_plugin::export!(ArtifactSections: Validator, RolePolicy);

impl Plugin for ArtifactSections {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::required(
                "sections",
                SettingKind::Table,
                "The headings that each kind of document needs, as in design = [\"Risks\"]. Kinds include \
                 direction, model, design, review, report, plan, verdict, ticket-plan and ticket-report",
            ))
            .setting(Setting::severity("severity", "What a missing or empty section is"))
    }

    fn check_settings(settings: &Settings) -> Result<()> {
        match settings
            .table("sections")
            .iter()
            .find(|(_, names)| names.iter().any(|name| key(name).is_empty()))
        {
            Some((kind, _)) => Err(format!("a section of `{kind}` has no name")),
            None => Ok(()),
        }
    }
}

impl RolePolicy for ArtifactSections {
    fn instructions(context: &Context) -> Result<Option<String>> {
        let kinds = context.settings.table("sections").iter().filter(|(_, names)| !names.is_empty());
        let lines: String =
            kinds.map(|(kind, names)| format!("\n- `{kind}`: {}", names.join("; "))).collect();
        let opening =
            "If you write a document of one of these kinds, give it these headings, with text under each.";
        Ok((!lines.is_empty()).then(|| format!("{opening}\n{lines}")))
    }
}

impl Validator for ArtifactSections {
    fn check_document(context: &Context, document: &Document) -> Result<Vec<Finding>> {
        let sections = sections(&document.text);
        let severity = context.settings.severity("severity");
        let kinds = context.settings.table("sections").iter();
        let required =
            kinds.filter(|(kind, _)| kind.eq_ignore_ascii_case(&document.kind)).flat_map(|(_, names)| names);
        let finding = |name: &String| {
            let found = sections.iter().filter(|section| key(&section.title) == key(name));
            match found.max_by_key(|section| section.has_content) {
                Some(section) if section.has_content => None,
                Some(section) => Some(
                    Finding::new(severity, format!("The section \"{name}\" is empty."))
                        .at(&document.path, section.line)
                        .fix("Fill it in, or say why nothing applies."),
                ),
                None => Some(
                    Finding::new(severity, format!("The {} has no section \"{name}\".", document.kind))
                        .fix(format!("Add it under the heading `## {name}`.")),
                ),
            }
        };
        Ok(required.filter_map(finding).collect())
    }
}

struct Section {
    level: HeadingLevel,
    title: String,
    line: u32,
    /// Whether there is more than headings in it.
    has_content: bool,
}

fn sections(text: &str) -> Vec<Section> {
    let mut closed = Vec::new();
    let mut open = Vec::<Section>::new();
    let mut in_heading = false;
    let line_ends: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                closed.extend(open.extract_if(.., |section| section.level >= level));
                let line = line_ends.partition_point(|end| *end < range.start) as u32 + 1;
                open.push(Section { level, title: String::new(), line, has_content: false });
                in_heading = true;
            }
            Event::End(TagEnd::Heading(_)) => in_heading = false,
            Event::Text(words) | Event::Code(words) => match open.last_mut() {
                Some(section) if in_heading => section.title += &words,
                _ => open.iter_mut().for_each(|section| section.has_content = true),
            },
            _ => {}
        }
    }
    closed.into_iter().chain(open).collect()
}

/// A title without its case, punctuation or number.
fn key(title: &str) -> String {
    let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.skip_while(|word| word.chars().all(char::is_numeric)).collect::<Vec<_>>().join(" ").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_are_read_as_markdown_and_hold_their_subsections() {
        let text = "## 2.1 **Risks**:\n### Money\nLots.\n\n```\n## Fenced\n```\n\nRollout\n---\n<!-- later -->\n## End\n";
        let mut found: Vec<_> =
            sections(text).iter().map(|it| (it.line, key(&it.title), it.has_content)).collect();
        found.sort();
        let expected = [(1, "risks", true), (2, "money", true), (9, "rollout", false), (12, "end", false)];
        assert_eq!(found, expected.map(|(line, title, filled)| (line, title.to_owned(), filled)));
    }
}
