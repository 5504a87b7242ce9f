//! The message of the commit that a run lands as, fit for `git log`.

use crate::text::{capitalize, commit_sentence, excerpt, one_line, pattern, title};

const WIDTH: usize = 72;
/// A sentence that cannot be cut at a clause stays whole up to this length.
const LONGEST_SUBJECT: usize = 100;
const LONGEST_PASSAGE: usize = 1500;
const MOST_ITEMS: usize = 20;
const ASKED_FOR: &str = "Asked for: ";

#[derive(Debug, Clone, PartialEq)]
pub struct Message {
    pub subject: String,
    pub body: String,
}

impl Message {
    /// The body, for a reader who has the request before them.
    pub fn without_request(&self) -> String {
        self.body
            .split("\n\n")
            .filter(|paragraph| !paragraph.starts_with(ASKED_FOR))
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    /// `summaries` are the agents' own, with the one that tells the most first.
    ///
    /// With `in_parts`, each is about one increment, so a request that fits on the line says more than any.
    pub fn of(name: &str, request: &str, summaries: &[&str], in_parts: bool) -> Self {
        let mut sentences: Vec<(String, &str)> = Vec::new();
        for summary in summaries {
            let sentence = commit_sentence(summary).map(|line| line.trim_end_matches('.').to_owned());
            if let Some(sentence) = sentence.filter(|new| sentences.iter().all(|(old, _)| old != new)) {
                sentences.push((sentence, summary));
            }
        }
        let asked = title(name, request);
        let mut paragraphs = Vec::new();
        let subject = if sentences.is_empty() || (in_parts && sentences.len() > 1 && !asked.ends_with('…'))
        {
            asked
        } else {
            let (sentence, summary) = sentences.remove(0);
            let subject = shortened(&sentence);
            if subject != sentence {
                paragraphs.push(wrapped(&format!("{sentence}.")));
            }
            let details = summary.trim().split_once("\n\n").map_or("", |(_, rest)| rest);
            if commit_sentence(details).is_none_or(|first| !first.starts_with(&sentence)) {
                paragraphs.push(wrapped(details));
            }
            subject
        };
        let items: Vec<String> =
            sentences.iter().take(MOST_ITEMS).map(|(line, _)| format!("- {line}")).collect();
        paragraphs.push(items.iter().map(|item| wrapped(item)).collect::<Vec<_>>().join("\n"));
        let request = one_line(request);
        if !request.is_empty() && !request.trim_end_matches('.').eq_ignore_ascii_case(&subject) {
            paragraphs.push(wrapped(&format!("{ASKED_FOR}{}", excerpt(&request, LONGEST_PASSAGE / 3))));
        }
        paragraphs.retain(|paragraph| !paragraph.is_empty());
        Self { subject, body: paragraphs.join("\n\n") }
    }
}

/// The sentence, or its main clause if it is too long.
fn shortened(sentence: &str) -> String {
    const SHORTEST_CLAUSE: usize = 20;
    let length = |text: &str| text.chars().count();
    if length(sentence) <= WIDTH {
        return sentence.to_owned();
    }
    let joints = [", ", "; ", ": ", ". ", " so ", " by ", " because ", " instead ", " and ", " which ", " ("];
    let clauses =
        joints.iter().flat_map(|joint| sentence.match_indices(joint)).map(|(end, _)| &sentence[..end]);
    let clause = clauses
        .filter(|clause| (SHORTEST_CLAUSE..=WIDTH).contains(&length(clause)))
        .max_by_key(|it| it.len());
    match clause {
        Some(clause) => clause.trim_end_matches(',').to_owned(),
        None if length(sentence) <= LONGEST_SUBJECT => sentence.to_owned(),
        None => excerpt(sentence, WIDTH),
    }
}

/// The start of a text in lines of git's usual width. Its own line breaks and indents stay.
pub fn wrapped(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for source in text.trim().lines() {
        if lines.iter().map(String::len).sum::<usize>() > LONGEST_PASSAGE {
            lines.push("…".to_owned());
            break;
        }
        let indent = " ".repeat(source.len() - source.trim_start().len());
        let words = excerpt(source, LONGEST_PASSAGE);
        let hanging = if words.starts_with("- ") || words.starts_with("* ") { "  " } else { "" };
        let mut line = indent.clone();
        for word in words.split(' ') {
            let has_words = !line.trim().is_empty();
            if has_words && line.chars().count() + 1 + word.chars().count() > WIDTH {
                lines.push(std::mem::replace(&mut line, format!("{indent}{hanging}")));
            } else if has_words {
                line.push(' ');
            }
            line.push_str(word);
        }
        lines.push(line.trim_end().to_owned());
    }
    lines.join("\n")
}

/// What a template for a commit's subject may hold. A capital makes the value begin with one.
pub const PLACEHOLDERS: [&str; 4] = ["{Agent}", "{agent}", "{Sentence}", "{sentence}"];

/// A commit's subject from the project's template.
pub fn subject(template: &str, agent: &str, sentence: &str) -> String {
    let value = |found: &regex::Captures| match &found[0] {
        "{Agent}" => capitalize(agent),
        "{agent}" => agent.to_lowercase(),
        "{Sentence}" => capitalize(sentence),
        _ => sentence.chars().take(1).flat_map(char::to_lowercase).chain(sentence.chars().skip(1)).collect(),
    };
    pattern!(r"\{(?:[Aa]gent|[Ss]entence)\}").replace_all(template, value).into_owned()
}

/// A message of Tripdeck's for a hook that has refused it: in the project's template, or as a Conventional Commit.
///
/// Its type is `chore` unless the agent has named one, since any other may cause a release.
pub fn reworded(message: &str, template: Option<&str>) -> String {
    let (first, rest) = message.split_once('\n').unwrap_or((message, ""));
    let own_prefix = pattern!(r"^(?:\[\w+\] |(slice\(.*?\)): |loop(?:\(.*?\))?: )?");
    let sentence = own_prefix.replace(first, "");
    let typed =
        pattern!(r"(?i)^((?:feat|fix|docs|style|refactor|perf|test|build|ci|chore)(?:\([^)]*\))?!?): (.*)");
    let line = match typed.captures(&sentence) {
        Some(parts) => format!("{}: {}", parts[1].to_lowercase(), subject("{sentence}", "", &parts[2])),
        None => subject(template.unwrap_or("chore: {sentence}"), "lead", &sentence),
    };
    let line = line.trim_end_matches('.');

    let mut paragraphs = vec![excerpt(line, WIDTH)];
    paragraphs.extend((line.chars().count() > WIDTH).then(|| wrapped(&sentence)));
    // A loop's gate looks for a line that begins so.
    let slice = own_prefix.captures(first).and_then(|parts| parts.get(1));
    paragraphs.extend(slice.map(|slice| format!("{}: has these files", slice.as_str())));
    format!("{}\n{rest}", paragraphs.join("\n\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const REQUEST: &str =
        "People complain that they are logged out whenever we deploy, which is several times a day";

    #[test]
    fn the_subject_is_the_first_summary_and_the_body_has_the_others_and_the_request() {
        let summaries =
            ["Keep sessions on the server.\n\nThey were in memory.", "wip", "Expire old sessions daily"];
        let message = Message::of("sessions", REQUEST, &summaries, false);
        assert_eq!(message.subject, "Keep sessions on the server");
        assert_eq!(
            message.body,
            "They were in memory.\n\n- Expire old sessions daily\n\n\
             Asked for: People complain that they are logged out whenever we deploy,\nwhich is several times a day"
        );
    }

    #[test]
    fn a_refused_message_gets_a_conventional_subject_and_keeps_the_rest() {
        for (before, after) in [
            ("[Planner] Draft the plan.\n\nTurn: a", "chore: draft the plan\n\nTurn: a"),
            ("Fix(Cart): Round the total\n", "fix(cart): round the total\n"),
            ("slice(cart): Add it\n\nTurn: a", "chore: add it\n\nslice(cart): has these files\n\nTurn: a"),
        ] {
            assert_eq!(reworded(before, None), after);
        }
        assert_eq!(reworded("Add it\n", Some("PAY-1 {Sentence}")), "PAY-1 Add it\n");
        let long = reworded(REQUEST, None);
        assert!(long.lines().all(|line| line.chars().count() <= WIDTH), "{long}");
        assert!(one_line(&long).ends_with(REQUEST));
    }

    #[test]
    fn a_long_summary_is_cut_at_a_clause_and_stands_whole_in_the_body() {
        let summary = "Keep sessions in the database, so that a deployment no longer logs everybody out";
        let message = Message::of("sessions", "", &[summary], false);
        assert_eq!(message.subject, "Keep sessions in the database");
        assert_eq!(message.body.replace('\n', " "), format!("{summary}."));
        assert!(message.body.lines().all(|line| line.len() <= WIDTH));
    }

    #[test]
    fn the_request_is_the_subject_without_a_summary_and_over_several_increments() {
        let alone = Message::of("greet", "Greet the visitor.", &["ok"], false);
        assert_eq!((alone.subject.as_str(), alone.body.as_str()), ("Greet the visitor", ""));
        let parts = ["Add the lexer first", "Add the parser next"];
        let whole = Message::of("loop", "Build a compiler", &parts, true);
        assert_eq!(whole.subject, "Build a compiler");
        assert_eq!(whole.body, "- Add the lexer first\n- Add the parser next");
        assert_eq!(Message::of("loop", REQUEST, &parts, true).subject, parts[0]);
    }
}
