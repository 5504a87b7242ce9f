//! The pieces of a trip that the original scripts write and read, for those who keep one by hand.

use serde::Serialize;

use super::plan::{self, FrontMatter};
use crate::events;
use crate::message::subject;
use crate::text::{capitalize, one_line};

/// With the original's defaults for what is missing.
#[derive(Debug, Serialize)]
pub struct PlanFields {
    phase: String,
    step: String,
    iteration: u32,
    instruction: String,
    updated_at: String,
    blocked: String,
}

pub fn new_plan(instruction: &str, now: &str) -> String {
    plan::new(instruction, now)
}

pub fn plan_fields(plan: &str) -> PlanFields {
    let front = FrontMatter::parse(plan);
    let word =
        |value: Option<String>| value.filter(|word| !word.is_empty()).unwrap_or_else(|| "unknown".to_owned());
    PlanFields {
        phase: word(front.phase),
        step: word(front.written_step.map(|step| step.trim().to_lowercase())),
        iteration: front.iteration.unwrap_or(0),
        instruction: front.instruction.unwrap_or_default(),
        updated_at: front.updated_at.unwrap_or_default(),
        blocked: front.blocked.unwrap_or_default(),
    }
}

pub fn new_log() -> String {
    events::empty("Trip")
}

/// The log with one more row: its time, agent, event, target and impact.
pub fn with_event(log: &str, cells: [&str; 5]) -> String {
    let mut log = if log.trim().is_empty() { format!("{log}{}", new_log()) } else { log.to_owned() };
    events::append(&mut log, cells);
    log
}

/// Without a template the subject is `[Agent] sentence`, with the sentence as it is given.
pub fn commit_message(
    template: Option<&str>,
    agent: &str,
    sentence: &str,
    (phase, step): (&str, &str),
) -> String {
    let (agent, sentence) = (one_line(agent), one_line(sentence));
    let subject = template.map_or_else(
        || format!("[{}] {sentence}", capitalize(&agent)),
        |template| subject(template, &agent, &sentence),
    );
    format!("{subject}\n\nPhase: {}\nStep: {}\n", one_line(phase), one_line(step))
}
