//! What role policies object to, held against what the person has already answered.

use std::collections::BTreeMap;
use std::fmt;

use tripdeck_protocol::Request;
use tripdeck_protocol::text::{excerpt, listed_briefly};

use crate::plugins::{Guard, Ruling};
use crate::run::Run;
use crate::store::{Rulings, State};
use crate::{Code, Needs, PolicyQuestion, Problem, Result, Status, host};

/// A denial, or a question that the person has refused.
pub(crate) struct Objection {
    pub plugin: String,
    pub reason: String,
    pub paths: Vec<String>,
    /// The key of the person's answer, and their reason.
    pub refusal: Option<(String, String)>,
}

impl fmt::Display for Objection {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { plugin, reason, .. } = self;
        match &self.refusal {
            None => write!(out, "The plugin {plugin} denies it: {reason}"),
            Some((_, why)) => {
                write!(out, "The plugin {plugin} asked the person ({reason}), who refused: {why}")
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Hearing {
    pub denials: Vec<Objection>,
    pub questions: BTreeMap<String, PolicyQuestion>,
}

impl Hearing {
    /// An answer holds for as long as the plugin, its reason and `matter` stay the same.
    pub fn hear(
        &mut self,
        answers: &BTreeMap<String, Option<String>>,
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
            match (ask, answers.get(&key)) {
                (false, _) => self.denials.push(Objection { plugin, reason, paths, refusal: None }),
                (true, Some(Some(why))) => {
                    self.denials.push(Objection { plugin, reason, paths, refusal: Some((key, why.clone())) })
                }
                (true, Some(None)) => {}
                (true, None) => drop(
                    self.questions
                        .insert(key, PolicyQuestion { plugin, subject: subject.to_owned(), reason, paths }),
                ),
            }
        }
    }
}

impl Run {
    pub(crate) fn guard(&self) -> Result<Guard> {
        Guard::load(&self.host, &self.record.frozen.plugins, &self.store.dir.join("plugins"))
    }

    /// What the policies say to opening a gate on the code as it is.
    pub(crate) fn hear_gate(&self, guard: &Guard, gate: &str) -> Result<Hearing> {
        let (answers, mut hearing) = (self.store.get_or_default::<Rulings>()?.answers, Hearing::default());
        let subject = match gate {
            "plan" => "Going from the plan to the code",
            "rollback" => "Your proposal to roll back",
            "merge" => "Merging it",
            "release" => "Releasing it",
            _ => "Calling it done",
        };
        for (scene, span) in self.spans()? {
            hearing
                .hear(&answers, subject, guard.gate(&scene, gate, &span)?, |_| format!("{gate} {}", span.to));
        }
        Ok(hearing)
    }

    /// Stores the questions, and returns them in words.
    pub(crate) fn ask_person(&self, hearing: Hearing) -> Result<String> {
        let questions = self.store.update(|rulings: &mut Rulings| {
            rulings.questions.extend(hearing.questions);
            rulings.questions.clone()
        })?;
        let line = |question: &PolicyQuestion| {
            let paths = Some(&question.paths)
                .filter(|paths| !paths.is_empty())
                .map(|paths| format!(" ({})", listed_briefly(paths)));
            let PolicyQuestion { plugin, subject, reason, .. } = question;
            if plugin.is_empty() {
                return format!("{subject} waits for you. {reason}");
            }
            format!(
                "{subject} waits for you{}. The plugin {plugin} asks: {reason}",
                paths.unwrap_or_default()
            )
        };
        Ok(questions.values().map(line).collect::<Vec<_>>().join("\n"))
    }

    /// For a gate that the person opens themselves. A question joins their queue, and fails the command.
    pub(crate) fn pass_gate(&self, gate: &str) -> Result<()> {
        if self.record.frozen.plugins.is_empty() {
            return Ok(());
        }
        let (hearing, name) = (self.hear_gate(&self.guard()?, gate)?, &self.record.name);
        if let Some(denial) = hearing.denials.first() {
            return Err(Problem::new(
                Code::Refused,
                format!("The gate `{gate}` of `{name}` stays shut. {denial}"),
            )
            .hint(format!(
                "Change the code, or change the plugin's settings and run `tripdeck resume {name} --reload`."
            )));
        }
        // Whoever proposes a rollback has answered any question about it.
        if hearing.questions.is_empty() || gate == "rollback" {
            return Ok(());
        }
        let reason = self.ask_person(hearing)?;
        if let Some(state) = self.store.state()? {
            let (needs, updated_at) = (Some(Needs::Policy), host::instant());
            self.store.put(&State {
                status: Status::Waiting,
                needs,
                reason: Some(reason.clone()),
                updated_at,
                ..state
            })?;
        }
        Err(Problem::new(Code::Question, reason)
            .hint(format!("Answer with `tripdeck approve {name}`, then give this command again.")))
    }

    /// Takes an approval or a refusal as the answer to the open questions. Says whether it was one.
    pub(crate) fn answer_policy(&self, request: &Request) -> Result<bool> {
        let refusal = match request {
            Request::Approve => None,
            Request::Revise { text } if !text.trim().is_empty() => Some(text.trim().to_owned()),
            _ => return Ok(false),
        };
        if self.store.state()?.is_none_or(|state| state.needs != Some(Needs::Policy)) {
            return Ok(false);
        }
        let _lock = self.hold()?;
        let questions = self.store.update(|rulings: &mut Rulings| {
            let questions = std::mem::take(&mut rulings.questions);
            rulings.answers.extend(questions.keys().map(|key| (key.clone(), refusal.clone())));
            questions
        })?;
        for question in questions.values() {
            let answer = refusal
                .as_ref()
                .map_or("allowed it".to_owned(), |why| format!("refused: {}", excerpt(why, 200)));
            let impact =
                format!("{}: {} The person {answer}", question.subject, excerpt(&question.reason, 200));
            let target =
                if question.plugin.is_empty() { question.paths.join(" ") } else { question.plugin.clone() };
            self.store.note("policy-answered", &target, impact, "Log the person's answer to a question")?;
        }
        Ok(true)
    }
}
