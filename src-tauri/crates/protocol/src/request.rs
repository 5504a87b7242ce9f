//! What a person asks of a run, and how their words are written down.
//!
//! Their words go in block quotes, where nothing is read as a decision.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::text::{fenced, one_line, quoted};

/// What a person can ask of a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Request {
    Approve,
    Revise {
        text: String,
    },
    Rollback {
        reason: String,
    },
    Vote {
        support: bool,
        reason: String,
    },
    Followup {
        text: String,
    },
    /// For the next turn of each role.
    Note {
        text: String,
    },
    /// On artifacts. At the plan's gate they ask for a revision; otherwise they go to the author's next turn.
    Comments {
        comments: Vec<Comment>,
    },
    /// Sends the code back, with a text, comments on lines, or both.
    Changes {
        text: String,
        comments: Vec<Comment>,
    },
    /// Has this commit of another branch merged in, and its conflicts resolved.
    Resolve {
        branch: String,
        commit: String,
        conflicts: Vec<String>,
        /// The lane, in a ticket.
        repo: Option<String>,
    },
    /// To what planning turns have asked. It goes into the plan.
    Answers {
        questions: String,
        text: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Comment {
    /// An artifact's name, as in `design-v2`, or a file's path.
    pub on: String,
    /// The first and the last line.
    pub lines: Option<(u32, u32)>,
    /// The passage or the lines that it is about.
    pub quote: Option<String>,
    pub text: String,
    /// Whether the lines are on the old side of the diff.
    #[serde(default)]
    pub deleted: bool,
    /// The end of the diff that has those lines, as the run's changes name it. The default is the code as it is now.
    #[serde(default)]
    pub at: Option<String>,
    /// The thread that it replies to.
    #[serde(default)]
    pub thread: Option<u32>,
}

impl Comment {
    /// On a whole file or artifact.
    pub fn on(name: &str, text: &str) -> Self {
        Self { on: name.to_owned(), text: text.to_owned(), ..Self::default() }
    }

    /// As in `src/login.rs:40-44`.
    pub fn place(&self) -> String {
        let lines = match self.lines {
            Some((first, last)) if last > first => format!(":{first}-{last}"),
            Some((line, _)) => format!(":{line}"),
            None => String::new(),
        };
        format!("{}{lines}", one_line(&self.on))
    }
}

/// A remark as a review's concern. On code it opens with its place, as `path:first-last`.
pub(crate) fn concern(comment: &Comment, on_code: bool) -> String {
    let side = if comment.deleted { ", before the change" } else { "" };
    let place =
        if on_code { format!(" `{}`{side}", comment.place().replace('`', "'")) } else { String::new() };
    let quote = comment.quote.as_deref().filter(|quote| !quote.trim().is_empty());
    let quote = quote.map(|quote| format!("{}\n\n", fenced(quote, "text"))).unwrap_or_default();
    format!("**Concern**:{place}\n\n{quote}{}", quoted(&comment.text))
}

/// A remark on no place in particular.
fn general(text: &str) -> String {
    format!("**Concern**:\n\n{}", quoted(text))
}

pub(crate) fn words<'a>(text: &'a str, what: &str) -> Result<&'a str, String> {
    Some(text.trim()).filter(|text| !text.is_empty()).ok_or_else(|| format!("the text is blank; say {what}"))
}

pub(crate) fn filled(comments: &[Comment]) -> Result<&[Comment], String> {
    let texts = comments.iter().map(|comment| comment.text.as_str());
    texts
        .chain(comments.is_empty().then_some(""))
        .try_for_each(|text| words(text, "what should change").map(drop))?;
    Ok(comments)
}

/// A request for changes as a review's concerns, and its gist.
pub(crate) fn concerns<'a>(text: &'a str, comments: &'a [Comment]) -> Result<(Vec<String>, &'a str), String> {
    let overall = Some(text).filter(|text| !text.trim().is_empty());
    let comments = if overall.is_some() && comments.is_empty() { &[] } else { filled(comments)? };
    let all = overall.map(general).into_iter().chain(comments.iter().map(|comment| concern(comment, true)));
    Ok((all.collect(), overall.or(comments.first().map(|comment| comment.text.as_str())).unwrap_or_default()))
}

/// Questions and their answers as one text.
pub fn dialogue(questions: &str, answers: &str) -> String {
    format!("The questions:\n\n{}\n\nThe user's answers:\n\n{}", quoted(questions), quoted(answers))
}

/// A plan with such texts below it.
pub(crate) fn with_answers(plan: &str, answers: impl Iterator<Item = String>) -> String {
    let answers: Vec<String> = answers.filter(|text| !plan.contains(text.trim())).collect();
    let heading = if answers.is_empty() { "" } else { "\n\n## Answers from the user\n\n" };
    format!("{}{heading}{}\n", plan.trim(), answers.join("\n\n").trim())
}
