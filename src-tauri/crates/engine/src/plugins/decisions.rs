//! What role policies object to, set against what the user has already answered.

use std::collections::BTreeMap;
use std::fmt;

use tripdeck_protocol::text::{excerpt, listed_briefly};

use crate::run::Store;
use crate::run::records::{Answers, Decisions, PolicyQuestion};
use crate::sys::Result;

/// A role policy's objection. What it allows has no ruling.
#[derive(Debug, Clone, PartialEq)]
pub struct Ruling {
    pub plugin: String,
    pub ask: bool,
    pub reason: String,
    pub paths: Vec<String>,
}

/// A denial, or a question that the user has refused.
pub struct Objection {
    pub plugin: String,
    pub reason: String,
    pub paths: Vec<String>,
    /// The key of the user's answer, and their reason.
    pub refusal: Option<(String, String)>,
}

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { plugin, reason, .. } = self;
        match &self.refusal {
            None => write!(out, "The plugin {plugin} denies it: {reason}"),
            Some((_, why)) => {
                write!(out, "The plugin {plugin} asked the user ({reason}), who refused: {why}")
            }
        }
    }
}

#[derive(Default)]
pub struct PolicyResult {
    pub denials: Vec<Objection>,
    /// Each under the key that its answer will have.
    pub questions: BTreeMap<String, PolicyQuestion>,
}

impl PolicyResult {
    /// An answer applies for as long as the plugin, its reason and `matter` stay the same.
    pub fn add(
        &mut self,
        answers: &Answers,
        subject: &str,
        rulings: Vec<Ruling>,
        matter: impl Fn(&Ruling) -> String,
    ) {
        for ruling in rulings {
            let key = format!(
                "{}\n{}\n{}\n{}",
                ruling.plugin,
                ruling.reason,
                ruling.paths.join(" "),
                matter(&ruling)
            );
            let Ruling { plugin, ask, reason, paths } = ruling;
            match answers.get(&key) {
                _ if !ask => self.denials.push(Objection { plugin, reason, paths, refusal: None }),
                Some(Some(why)) => {
                    self.denials.push(Objection { plugin, reason, paths, refusal: Some((key, why.clone())) });
                }
                Some(None) => {}
                None => {
                    self.questions
                        .insert(key, PolicyQuestion { plugin, subject: subject.to_owned(), reason, paths });
                }
            }
        }
    }
}

/// Stores the questions, and returns all that are open in words.
pub fn ask_user(store: &Store, result: PolicyResult) -> Result<String> {
    let questions = store.update(|decisions: &mut Decisions| {
        decisions.questions.extend(result.questions);
        decisions.questions.clone()
    })?;
    let line = |PolicyQuestion { plugin, subject, reason, paths }: &PolicyQuestion| {
        if plugin.is_empty() {
            return format!("{subject} waits for you. {reason}");
        }
        let paths = if paths.is_empty() { String::new() } else { format!(" ({})", listed_briefly(paths)) };
        format!("{subject} waits for you{paths}. The plugin {plugin} asks: {reason}")
    };
    Ok(questions.values().map(line).collect::<Vec<_>>().join("\n"))
}

/// Allows all that is asked or, with a reason, refuses it. Needs the run's lock.
pub fn answer_questions(store: &Store, refusal: Option<&str>) -> Result<()> {
    let questions = store.update(|decisions: &mut Decisions| {
        let questions = std::mem::take(&mut decisions.questions);
        decisions.answers.extend(questions.keys().map(|key| (key.clone(), refusal.map(str::to_owned))));
        questions
    })?;
    let answer = refusal.map_or("allowed it".to_owned(), |why| format!("refused: {}", excerpt(why, 200)));
    for question in questions.values() {
        let impact = format!("{}: {} The user {answer}", question.subject, excerpt(&question.reason, 200));
        let target =
            if question.plugin.is_empty() { question.paths.join(" ") } else { question.plugin.clone() };
        store.note("policy-answered", &target, impact, "Log the user's answer to a question")?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The number of denials and of questions.
    fn judge(store: &Store, ask: bool, content: &str) -> (usize, usize) {
        let ruling = Ruling {
            plugin: "guard".into(),
            ask,
            reason: "It is infra.".into(),
            paths: vec!["infra/a".into()],
        };
        let mut result = PolicyResult::default();
        let answers = store.get_or_default::<Decisions>().unwrap().answers;
        result.add(&answers, "The change", vec![ruling], |_| content.to_owned());
        let counts = (result.denials.len(), result.questions.len());
        ask_user(store, result).unwrap();
        counts
    }

    #[test]
    fn an_answer_is_about_that_very_content_and_never_lifts_a_denial() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::at(folder.path().to_owned());
        assert_eq!(judge(&store, true, "one"), (0, 1));
        answer_questions(&store, None).unwrap();
        assert_eq!(judge(&store, true, "one"), (0, 0));
        assert_eq!(judge(&store, false, "one"), (1, 0));

        assert_eq!(judge(&store, true, "two"), (0, 1));
        answer_questions(&store, Some("No")).unwrap();
        assert_eq!(judge(&store, true, "two"), (1, 0));
    }
}
