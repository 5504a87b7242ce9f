//! Reads any mailbox for the front ends, as far as it can be read.

use super::mailbox::{GOAL, LOG, Mailbox, PLAN, REPORT, STATE, Task, VERDICT, text};
use super::state::State;
use super::verdict::{UNCOMMITTED, Verdict, Word, key};
use super::view::{Criterion, IterationView, LoopSummary, LoopView};
use super::{history, log};
use crate::document::Document;
use crate::text::{excerpt, lines, pattern};
use crate::{
    AcceptanceCriterion, CriterionState, Documents, Event, Facts, Published, StepState, StepView, results,
};

pub(super) fn last_verdict(documents: &Documents) -> Option<Verdict> {
    Verdict::parse(text(documents, VERDICT)).ok()?
}

pub fn summary(documents: &Documents) -> LoopSummary {
    let state = State::parse(text(documents, STATE));
    let verdict = last_verdict(documents);
    let number = |key| state.number(key).ok().flatten();
    LoopSummary {
        iteration: number("iteration"),
        max_iterations: number("max_iterations"),
        status: state.get("status").map(str::to_owned),
        verdict: verdict.as_ref().map(|verdict| verdict.word.label().to_owned()),
        commits: verdict.as_ref().map(Verdict::commits).unwrap_or_default(),
        scope: verdict.and_then(|verdict| verdict.scope),
        schema: number("schema"),
        mission: state.get("mission").map(str::to_owned).or_else(|| first_words(text(documents, GOAL))),
    }
}

/// What a goal is about, where STATE.md names no mission.
fn first_words(goal: &str) -> Option<String> {
    let lines = lines(goal);
    let said = lines
        .iter()
        .map(|line| line.plain())
        .find(|line| !pattern!(r"(?i)^(?:goal|mission|profile:.*|)$").is_match(line))?;
    Some(excerpt(&pattern!(r"(?i)^(?:mission|goal):").replace(&said, ""), 200))
}

/// What is said of a loop that has shipped: its commits, and what is left to follow up.
pub fn farewell(documents: &Documents) -> Option<String> {
    let verdict = last_verdict(documents).filter(|verdict| verdict.word == Word::Ship)?;
    let commits: String = verdict.commits().iter().map(|commit| format!("\ncommit: {commit}")).collect();
    let commits = if commits.is_empty() {
        " It names no commit, so its work may be uncommitted.".to_owned()
    } else {
        commits
    };
    let warning: String = verdict
        .text
        .lines()
        .filter(|line| line.contains(UNCOMMITTED))
        .map(|line| format!("\n{line}"))
        .collect();
    let follow_ups =
        [["follow-up", "follow up"], ["non-blocking", "nonblocking"]].map(|names| verdict.section(&names));
    let follow_ups = follow_ups.into_iter().flatten().collect::<Vec<_>>().join("\n");
    Some(format!(
        "The verdict is SHIP.{commits}{warning}{}{follow_ups}",
        if follow_ups.is_empty() { "" } else { "\nFollow-ups:\n" }
    ))
}

pub(super) fn criteria(documents: &Documents) -> Vec<AcceptanceCriterion> {
    let criterion = |found: Criterion| AcceptanceCriterion {
        text: found.name,
        state: if found.passed { CriterionState::Passed } else { CriterionState::Failed },
        judge: "evaluator".to_owned(),
        seen: found.seen,
        proofs: Vec::new(),
    };
    last_verdict(documents).iter().flat_map(Verdict::criteria).map(criterion).collect()
}

pub(super) fn events(documents: &Documents) -> Vec<Event> {
    let event = |entry: log::Entry| Event {
        timestamp: entry.time.unwrap_or_default(),
        event: match entry.role.as_str() {
            "lead" if entry.text.starts_with("repair:") => "repaired",
            "lead" => "built",
            "evaluator" => "evaluated",
            _ => "noted",
        }
        .to_owned(),
        agent: entry.role,
        target: format!("iteration {}", entry.iteration),
        impact: entry.text,
    };
    log::entries(text(documents, LOG)).map(event).collect()
}

pub(super) fn published(documents: &Documents) -> Vec<Published> {
    let written = [("plan", PLAN), ("report", REPORT), ("verdict", VERDICT)]
        .into_iter()
        .filter(|(_, name)| !text(documents, name).trim().is_empty());
    written
        .map(|(kind, name)| Published {
            kind: kind.to_owned(),
            path: name.to_owned(),
            text: documents[name].clone(),
        })
        .collect()
}

pub fn view(documents: &Documents, facts: Option<&Facts>) -> LoopView {
    let mailbox = Mailbox::read(documents).ok();
    let events = events(documents);
    let (last, due) = mailbox.as_ref().map_or((0, None), |mailbox| (mailbox.iteration, mailbox.due));
    let verdict = match (&mailbox, due) {
        (Some(mailbox), None | Some(Task::Retire)) => mailbox.verdict().ok().flatten(),
        _ => None,
    };
    // A typing error in STATE.md must not make a page of a million rows.
    let numbers = last.saturating_sub(999).max(1)..=last;
    let mut iterations: Vec<IterationView> =
        numbers.map(|number| iteration(documents, facts, &events, number)).collect();
    if let Some(current) = iterations.last_mut() {
        current.repair |= due == Some(Task::Repair);
        if due.is_none() && current.evaluation.is_none() {
            let written =
                |name| Some(text(documents, name).to_owned()).filter(|text| !text.trim().is_empty());
            (current.plan, current.report) = (written(PLAN), written(REPORT));
            verdict.iter().for_each(|verdict| judge(current, verdict, facts));
        }
    }
    let mut criteria: Vec<String> = Vec::new();
    for criterion in iterations.iter_mut().flat_map(|iteration| &mut iteration.criteria) {
        match criteria.iter().find(|name| key(name) == key(&criterion.name)) {
            Some(name) => criterion.name.clone_from(name),
            None => criteria.push(criterion.name.clone()),
        }
    }
    let checking = facts
        .zip(mailbox.as_ref())
        .is_some_and(|(facts, mailbox)| facts.checks.is_some() && mailbox.checks(facts).is_none());
    let at = match (due, verdict.as_ref().map(|verdict| verdict.word)) {
        (Some(Task::Evaluate), _) if checking => 1,
        (Some(Task::Evaluate), _) | (None, Some(Word::NeedsHuman | Word::Blocked)) => 2,
        (Some(Task::Retire), _) => 3,
        (None, Some(Word::Ship)) => 4,
        _ => 0,
    };
    let first = if iterations.last().is_some_and(|iteration| iteration.repair) && (at > 0 || due.is_some()) {
        "Repair"
    } else {
        "Lead"
    };
    let mut steps = StepView::in_order(&[first, "Checks", "Evaluate", "Ship"], at);
    if facts.is_none_or(|facts| facts.checks.is_none()) {
        steps[1].state = StepState::Skipped;
    }
    LoopView {
        steps,
        goal: text(documents, GOAL).to_owned(),
        plateau: mailbox
            .as_ref()
            .zip(verdict.as_ref())
            .is_some_and(|(mailbox, verdict)| mailbox.plateau(verdict).is_some()),
        human_check: verdict
            .filter(|verdict| verdict.word == Word::NeedsHuman)
            .and_then(|verdict| verdict.human_check()),
        iterations,
        criteria,
        events,
    }
}

fn iteration(documents: &Documents, facts: Option<&Facts>, events: &[Event], number: u32) -> IterationView {
    let kept = |name| documents.get(&history::path(number, name)).cloned();
    let target = format!("iteration {number}");
    let logged = |role| events.iter().rfind(|event| event.target == target && event.agent == role);
    let checks = history::last(documents, number, "checks").map(|text| Document::parse(text));
    let checked_tree = checks.as_ref().and_then(|checks| checks.field("tree"));
    let checks_current = checked_tree.zip(facts).map(|(tree, facts)| tree == facts.tree);
    let checks = checks.map(|checks| checks.body);
    let word = |event: &Event| {
        pattern!(r"^(?:VERDICT:\s*)?(SHIP|ITERATE|NEEDS_HUMAN|BLOCKED)\b")
            .captures(&event.impact)
            .map(|parts| parts[1].to_owned())
    };
    let mut view = IterationView {
        number,
        repair: logged("lead").is_some_and(|event| event.event == "repaired"),
        summary: logged("lead").map(|event| event.impact.clone()),
        plan: kept("plan"),
        report: kept("report").or_else(|| kept("repair")),
        checks_passed: checks.as_deref().map(results::passed),
        checks,
        checks_current,
        verdict: logged("evaluator").and_then(word),
        remarks: history::series(documents, number, "person")
            .iter()
            .map(|path| Document::parse(&documents[path]).body)
            .collect(),
        ..IterationView::default()
    };
    if let Some(verdict) =
        history::last(documents, number, "verdict").and_then(|text| Verdict::parse(text).ok()?)
    {
        judge(&mut view, &verdict, facts);
    }
    view
}

fn judge(view: &mut IterationView, verdict: &Verdict, facts: Option<&Facts>) {
    view.verdict = Some(verdict.word.label().to_owned());
    view.scope.clone_from(&verdict.scope);
    view.evaluation = Some(verdict.prose());
    view.current = verdict.tree().zip(facts).map(|(tree, facts)| facts.has_changes_of(Some(tree)));
    view.criteria = verdict.criteria();
}
