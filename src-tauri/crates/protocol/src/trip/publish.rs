//! Turns validated outputs into the trip's documents, log rows and commit message.

use super::answers;
use super::due::State;
use super::names::{Artifact, LEAD, Role, Series};
use super::review::Review;
use super::step::StepBuilder;
use crate::document::{Head, unframe};

use super::validate::{accepts_any, evidence, proposal};
use super::view::Answer;
use crate::results;
use crate::text::{capitalize, excerpt, listed};
use crate::{CheckResult, Documents, Facts, Output, Step, Submission, Turn};

/// One published document and its row in the log.
struct Entry {
    text: String,
    event: &'static str,
    /// An English sentence, which serves as the commit's where the agent gave none.
    impact: String,
}

pub(super) fn turn(documents: &Documents, facts: &Facts, turn: &Turn, work: &Submission) -> Step {
    let publisher = Publisher { turn, work, plan: State::read(documents, facts).coding.plan };
    let mut entries = Vec::new();
    if let Some(text) = proposal(turn, work) {
        let number = Series::ROLLBACK.next_number(documents);
        entries.push((Series::ROLLBACK.path(number), publisher.rollback(number, text)));
    } else {
        for output in &turn.outputs {
            let unasked = !output.required && !accepts_any(turn, work);
            if let (Some(target), Some(text), false) = (&output.target, work.files.get(&output.file), unasked)
            {
                entries.push((target.clone(), publisher.entry(output, target, text)));
            }
        }
    }
    let own = if work.undone { None } else { work.sentence() };
    let sentence =
        own.or_else(|| Some(entries.last()?.1.impact.clone())).unwrap_or_else(|| turn.title.clone());
    let mut step = StepBuilder::new(documents, facts, &turn.role);
    for (path, entry) in entries {
        step.event(entry.event, &path, &entry.impact);
        step.write(&path, entry.text);
    }
    step.progress(&sentence);
    step.finish_turn(&turn.id, &sentence)
}

struct Publisher<'a> {
    turn: &'a Turn,
    work: &'a Submission,
    plan: u32,
}

impl Publisher<'_> {
    fn entry(&self, output: &Output, target: &str, text: &str) -> Entry {
        match (output.kind.as_str(), Artifact::from_path(target)) {
            (_, Some(artifact)) => self.artifact(artifact, text),
            ("review", _) => self.review(output, text),
            ("response", _) => self.response(output, text),
            ("vote", _) => self.vote(text),
            ("test-report", _) => self.test_report(text),
            _ => self.report(text),
        }
    }

    fn head(&self, title: &str) -> Head {
        Head::new(title).field("Author", capitalize(&self.turn.role))
    }

    fn number(&self) -> &str {
        self.turn.fact("number").unwrap_or_default()
    }

    /// Places a coding document where its turn began, which is the code that it saw.
    fn stamped(&self, head: Head) -> Head {
        head.field("Plan", self.plan)
            .field("Iteration", self.turn.iteration)
            .optional("Follow-up", self.turn.fact("followup"))
            .optional("Answers", self.turn.fact("answers"))
            .optional("Files changed", self.turn.access.keeps_changes().then_some(self.work.changed.len()))
            .tree(self.turn.fact("tree"))
    }

    fn artifact(&self, artifact: Artifact, text: &str) -> Entry {
        let kind = artifact.owner.kind();
        let name = artifact.name();
        let (content, notes) = unframe(text, kind);
        let text = self
            .head(&format!("{} v{}", capitalize(kind), artifact.version))
            .field("Status", "draft")
            .field("Reviewed-by", "")
            .field("Origin", self.turn.fact("origin").unwrap_or("Draft"))
            .above_artifact(
                &content,
                notes.as_deref().unwrap_or("Reviews of this version are in `reviews/`."),
            );
        let (event, impact) = match self.turn.task.as_str() {
            "draft" => ("artifact-created", format!("Draft the {kind} as {name}")),
            "moderate" => {
                ("artifact-moderated", format!("Settle the disagreement over the {kind} in {name}"))
            }
            _ => ("artifact-revised", format!("Revise the {kind} as {name} after review")),
        };
        Entry { text, event, impact }
    }

    fn review(&self, output: &Output, text: &str) -> Entry {
        let review = Review::parse(text, &output.about);
        let verdicts = review.sections.iter().map(|section| {
            let subject = if section.about == "code" { "the code" } else { &section.about };
            let approves = section.decision().is_some_and(|decision| decision.approves());
            if approves { format!("approve {subject}") } else { format!("request a revision of {subject}") }
        });
        let verdicts = capitalize(&listed(&verdicts.collect::<Vec<_>>()));
        let reviewer = capitalize(&self.turn.role);
        if self.turn.task == "review-code" {
            let head = Head::new(&format!("Code review {}", self.number())).field("Reviewer", reviewer);
            let impact = format!("{verdicts} after analytical review");
            return Entry {
                text: self.stamped(head).above(text),
                event: "analytical-review-complete",
                impact,
            };
        }
        let round = self.turn.round;
        let text = plan_review_head(round, &reviewer, &output.about).above(text);
        Entry { text, event: "review-submitted", impact: format!("{verdicts} in round {round}") }
    }

    fn response(&self, output: &Output, text: &str) -> Entry {
        let [artifact, reviewer] = [0, 1].map(|index| output.about.get(index).map_or("", String::as_str));
        let reviewer = capitalize(reviewer);
        let (event, impact) = match answers::response(text).map(|stated| stated.value) {
            Some(Answer::Accept) => {
                ("revision-accepted", format!("Accept the {reviewer}'s request on {artifact}"))
            }
            Some(Answer::Escalate) => {
                ("escalated", format!("Escalate the {reviewer}'s request on {artifact}"))
            }
            _ => ("response-submitted", format!("Explain why {artifact} needs no change")),
        };
        let head = self.head(&format!("Response to {reviewer}")).field("In response to", artifact);
        Entry { text: head.field("Round", self.turn.round).above(text), event, impact }
    }

    fn vote(&self, text: &str) -> Entry {
        let supports = answers::vote(text).is_some_and(|stated| stated.value);
        Entry {
            text: self.head(&format!("Vote on Rollback v{}", self.number())).above(text),
            event: "rollback-voted",
            impact: format!(
                "Vote to {} rollback {}",
                if supports { "support" } else { "oppose" },
                self.number()
            ),
        }
    }

    fn rollback(&self, number: u32, text: &str) -> Entry {
        let head = self.head(&format!("Rollback Proposal v{number}")).field("Status", "proposed");
        Entry {
            text: self.stamped(head.field("Turn", &self.turn.id)).above(text),
            event: "rollback-proposed",
            impact: format!("Propose rollback {number} to return to planning"),
        }
    }

    fn test_report(&self, text: &str) -> Entry {
        let result = answers::test_result(text).map(|stated| stated.value);
        let evidence = if evidence(self.turn, self.work).is_empty() {
            "the Planner's word; Tripdeck ran no E2E command"
        } else {
            "Tripdeck ran the E2E command on this tree, and it exited 0"
        };
        let head = self.head(&format!("E2E test {}", self.number())).field("Evidence", evidence);
        Entry {
            text: self.stamped(head).above(text),
            event: "e2e-test-complete",
            impact: format!(
                "Report the end-to-end result: {}",
                result.map_or("unclear", |result| result.label())
            ),
        }
    }

    fn report(&self, text: &str) -> Entry {
        let fixing = self.turn.fact("answers").is_some();
        let iteration = self.turn.iteration;
        let mut route = None;
        let (title, event, impact) = match self.turn.task.as_str() {
            "implement" if fixing => (
                "Implementation",
                "implementation-complete",
                format!("Fix the findings in iteration {iteration}"),
            ),
            "implement" => ("Implementation", "implementation-complete", self.turn.title.clone()),
            "prepare" => ("E2E preparation", "test-plan-created", self.turn.title.clone()),
            "discover" => {
                ("Discovery", "codebase-discovered", "Map the codebase ahead of the review".to_owned())
            }
            _ => {
                route = if self.work.undone {
                    Some(Role::Constructor)
                } else {
                    answers::route(text).unwrap_or(None)
                };
                match route {
                    Some(role) => {
                        ("Follow-up", "followup-routed", format!("Route the follow-up to the {role}"))
                    }
                    None => ("Follow-up", "followup-handled", "Handle the follow-up directly".to_owned()),
                }
            }
        };
        let head = self.head(&format!("{title} {}", self.number())).optional("Routed to", route);
        let undone = "_The edits that this describes touched several files. They were undone, \
                      and the request went to the Constructor._\n\n";
        let body = format!("{}{text}", if self.work.undone { undone } else { "" });
        Entry { text: self.stamped(head).above(&body), event, impact }
    }
}

pub(super) fn plan_review_head(round: u32, reviewer: &str, about: &[String]) -> Head {
    let head = Head::new(&format!("Round {round} review by {reviewer}")).field("Reviewer", reviewer);
    head.field("Artifacts reviewed", about.join(", ")).field("Round", round)
}

pub(super) fn checks(documents: &Documents, facts: &Facts, results: &[CheckResult]) -> Step {
    let number = Series::CHECKS.next_number(documents);
    let failed = results::failed(results);
    let body = results::report(results);
    let head = Head::new(&format!("Checks {number}"))
        .field("Author", "Lead")
        .optional("Configuration", facts.checks);
    let head = State::read(documents, facts).coding.stamped(head).tree(Some(&facts.tree));
    let (event, impact, sentence) = match failed.as_slice() {
        [] => ("checks-passed", results::what_passed(results), "Record that no check failed"),
        names => (
            "checks-failed",
            excerpt(&format!("Failed: {}", listed(names)), 300),
            "Record that the checks failed",
        ),
    };
    let mut step = StepBuilder::new(documents, facts, LEAD);
    let path = Series::CHECKS.path(number);
    step.write(&path, head.above(&body));
    step.event(event, &path, &impact);
    step.finish_turn(&format!("checks-{number}"), sentence)
}
