//! Reads any trip, whoever wrote it, into what the front ends show. What is unclear stays `None`.

use super::answers;
use super::due::{Stage, State};
use super::names;
use super::names::{Artifact, EVENT_LOG, PERSON, PLAN, Role, Series};
use super::plan::{self, FrontMatter};
use super::review::Review;
use super::rollback::Rollback;
use super::view::*;
use crate::document::Document;
use crate::text::pattern;
use crate::view::tripdeck_for_lead;
use crate::{Documents, Facts};
use crate::{Event, StepState, StepView, events};

/// Needs only the text of `plan.md` and the event log; other documents count by their paths.
pub fn summary(documents: &Documents) -> TripSummary {
    let text = |path| documents.get(path).map_or("", String::as_str);
    let front = FrontMatter::parse(text(PLAN));
    let artifacts = Artifact::all(documents);
    let versions = |owner| artifacts.iter().filter(|a| a.owner == owner).map(|a| a.version).collect();
    TripSummary {
        phase: front.phase,
        step: front.step,
        iteration: front.iteration,
        instruction: front.instruction,
        updated_at: front.updated_at,
        directions: versions(Role::Planner),
        models: versions(Role::Architect),
        designs: versions(Role::Constructor),
        events: events::rows(text(EVENT_LOG)).count() as u32,
    }
}

/// Tripdeck leads its own trips. An agent is the lead there only to answer a follow-up.
pub(super) fn events(documents: &Documents, is_own: bool) -> Vec<Event> {
    let mut all = events::parse(documents.get(EVENT_LOG).map_or("", String::as_str));
    for event in &mut all {
        if is_own && !["followup-handled", "followup-routed"].contains(&event.event.as_str()) {
            event.agent = tripdeck_for_lead(&event.agent);
        }
    }
    all
}

/// Without `facts`, as for another tool's trip, the steps follow what `plan.md` claims.
pub fn view(documents: &Documents, facts: Option<&Facts>) -> TripView {
    let unknown = Facts::default();
    let state = State::read(documents, facts.unwrap_or(&unknown));
    let text = |path| documents.get(path).map_or("", String::as_str);
    let stage =
        if facts.is_some() { state.due.stage } else { claimed_stage(text(PLAN)).unwrap_or(state.due.stage) };
    let mut view = TripView {
        steps: steps(&state, stage, facts.is_some_and(|facts| facts.ask_plan)),
        artifacts: Artifact::all(documents).into_iter().map(|a| artifact(a, &documents[&a.path()])).collect(),
        reviews: Vec::new(),
        responses: Vec::new(),
        rollbacks: state.rollbacks.iter().map(|found| rollback(found, facts)).collect(),
        reports: Vec::new(),
        amendments: plan::section(text(PLAN), plan::AMENDMENTS),
        events: events(documents, facts.is_some()),
    };
    if stage >= Stage::Build {
        // Other tools leave "draft" in the head of a plan that was built.
        for role in Role::ALL {
            if let Some(last) = view.artifacts.iter_mut().rfind(|artifact| artifact.kind == role.kind()) {
                last.status = Some("approved".to_owned());
            }
        }
    }
    let placed = |path: &str| {
        [PLAN, EVENT_LOG].contains(&path)
            || Artifact::from_path(path).is_some()
            || view.rollbacks.iter().any(|r| r.path == path || r.votes.iter().any(|vote| vote.path == path))
    };
    let others: Vec<_> = documents.iter().filter(|(path, _)| !placed(path)).collect();
    for (path, text) in others {
        let document = Document::parse(text);
        let record = state.coding.records.iter().find(|record| record.path() == *path);
        let is_stamped = facts.is_some() && document.field("tree").is_some();
        let current = if is_stamped { record.map(|record| state.coding.holds(record)) } else { None };
        if let Some(found) = review(path, &document, &view.artifacts, current) {
            view.reviews.push(found);
        } else if let Some(found) = response(path, &document) {
            view.responses.push(found);
        } else {
            view.reports.push(report(
                path,
                document,
                record.map(|record| record.series).or(Series::NOTE.number(path).map(|_| Series::NOTE)),
                current,
            ));
        }
    }
    view.reviews
        .sort_by_key(|r| (r.number, r.round, Role::parse(&r.reviewer).is_none(), Role::parse(&r.reviewer)));
    view.responses.sort_by_key(|response| response.round);
    let logged_at = |path: &str| view.events.iter().position(|event| event.target == path);
    view.reports.sort_by_cached_key(|report| logged_at(&report.path));
    view
}

fn claimed_stage(plan: &str) -> Option<Stage> {
    let position = FrontMatter::parse(plan).position()?;
    Some(match (position.phase.as_str(), position.step.as_str()) {
        ("complete", _) => Stage::Done,
        ("coding", "review-and-testing") => Stage::CodeReview,
        ("coding", _) => Stage::Build,
        (_, "one-turn-review") => Stage::Review,
        (_, "respond-to-feedback") => Stage::Respond,
        (_, "moderation") => Stage::Moderate,
        _ => return None,
    })
}

fn steps(state: &State, current: Stage, ask_plan: bool) -> Vec<StepView> {
    let labels = [
        (Stage::Draft, "Draft"),
        (Stage::Review, "Review"),
        (Stage::Respond, "Respond"),
        (Stage::Moderate, "Moderate"),
        (Stage::Approval, "Approve"),
        (Stage::Build, "Build"),
        (Stage::CodeReview, "Code review"),
        (Stage::Test, "Test"),
        (Stage::Done, "Done"),
    ];
    let step = |(stage, label): (Stage, &str)| {
        let optional = matches!(stage, Stage::Respond | Stage::Moderate);
        let is_voting = state.rollbacks.iter().any(Rollback::is_open);
        let state = match stage.cmp(&current) {
            std::cmp::Ordering::Equal if stage == Stage::Done && is_voting => StepState::Pending,
            std::cmp::Ordering::Greater => StepState::Pending,
            std::cmp::Ordering::Equal if stage != Stage::Done => StepState::Current,
            _ if optional && !state.planning.used.contains(&stage) => StepState::Skipped,
            _ => StepState::Done,
        };
        StepView { label: label.to_owned(), state }
    };
    labels.into_iter().filter(|(stage, _)| ask_plan || *stage != Stage::Approval).map(step).collect()
}

/// The role that a field such as `Architect (structural review)` begins with.
fn actor(document: &Document, label: &str) -> Option<String> {
    document.field(label)?.split(|c: char| !c.is_alphabetic()).next().map(str::to_lowercase)
}

fn artifact(artifact: Artifact, text: &str) -> ArtifactView {
    let document = Document::parse(text);
    let field = |label| document.field(label).map(str::to_owned);
    ArtifactView {
        path: artifact.path(),
        name: artifact.name(),
        kind: artifact.owner.kind().to_owned(),
        version: artifact.version,
        author: actor(&document, "author"),
        status: field("status"),
        reviewed_by: field("reviewed-by"),
        origin: field("origin"),
        body: document.body.strip_prefix("## Content\n").unwrap_or(&document.body).trim_start().to_owned(),
    }
}

fn review(
    path: &str,
    document: &Document,
    artifacts: &[ArtifactView],
    current: Option<bool>,
) -> Option<ReviewView> {
    let parts = pattern!(r"^reviews/(round|code)-(\d+)-(planner|architect|constructor|person)\.md$")
        .captures(path)?;
    let is_code = &parts[1] == "code";
    let number = parts[2].parse().ok();
    let listed = document.field("artifacts reviewed").unwrap_or_default().to_lowercase();
    let listed: Vec<&str> = pattern!(r"[a-z]+-v\d+").find_iter(&listed).map(|name| name.as_str()).collect();
    let names = artifacts.iter().map(|artifact| artifact.name.clone());
    let about: Vec<String> = match is_code {
        true => vec!["code".to_owned()],
        false => names.filter(|name| listed.is_empty() || listed.contains(&name.as_str())).collect(),
    };
    let review = Review::parse(&document.body, &about);
    let decided = review.sections.iter().filter(|section| !section.decisions.is_empty());
    Some(ReviewView {
        path: path.to_owned(),
        reviewer: parts[3].to_owned(),
        round: if is_code { None } else { number },
        number: if is_code { number } else { None },
        current,
        sections: decided.map(|section| section.view()).collect(),
        coherence: review.coherence,
        body: document.body.clone(),
    })
}

fn response(path: &str, document: &Document) -> Option<ResponseView> {
    let parts = pattern!(r"^reviews/response-([a-z]+)-to-([a-z]+)(?:-round-(\d+))?\.md$").captures(path)?;
    Some(ResponseView {
        path: path.to_owned(),
        author: parts[1].to_owned(),
        reviewer: parts[2].to_owned(),
        round: parts.get(3).and_then(|round| round.as_str().parse().ok()).unwrap_or(1),
        about: document.field("round").and(document.field("in response to")).map(str::to_owned),
        answer: answers::response(&document.body).map(|stated| stated.value),
        body: document.body.clone(),
    })
}

fn report(path: &str, document: Document, series: Option<Series>, current: Option<bool>) -> ReportView {
    let result = series.filter(|series| [Series::CHECKS, Series::TEST].contains(series));
    ReportView {
        path: path.to_owned(),
        kind: series.map_or("other", |series| series.kind).to_owned(),
        title: document.title.clone().unwrap_or_else(|| path.to_owned()),
        author: actor(&document, "author").or_else(|| actor(&document, "reviewer")),
        iteration: document.number("iteration"),
        result: result.and_then(|_| answers::test_result(&document.body)).map(|s| s.value.label().to_owned()),
        current,
        evidence: if result.is_some() { document.field("evidence").map(str::to_owned) } else { None },
        body: document.body,
    }
}

fn rollback(rollback: &Rollback, facts: Option<&Facts>) -> RollbackView {
    let asks = rollback.proposer.is_none() || facts.is_some_and(|facts| facts.trip.ask_rollback);
    let user_decides = (rollback.is_open() && asks) || rollback.votes.iter().any(|vote| vote.voter == PERSON);
    let votes = rollback.votes.iter().map(|vote| VoteView {
        path: names::vote(rollback.number, vote.voter),
        voter: vote.voter.to_owned(),
        support: vote.support,
        body: vote.reasons.clone(),
    });
    RollbackView {
        path: rollback.path(),
        number: rollback.number,
        proposer: rollback.proposer.map_or(PERSON, Role::name).to_owned(),
        status: rollback.status.clone(),
        body: rollback.body.clone(),
        votes: votes.collect(),
        support: rollback.support(),
        user_decides,
    }
}

pub(super) fn published(documents: &Documents) -> Vec<crate::Published> {
    let view = view(documents, None);
    let artifacts = view.artifacts.into_iter().map(|artifact| (artifact.kind, artifact.path));
    let by_agent = |path: &String| !path.ends_with("-person.md");
    let reviews = view.reviews.into_iter().map(|review| ("review".to_owned(), review.path));
    let reports = view.reports.into_iter().filter_map(|report| match report.kind.as_str() {
        "test" => Some(("test-report".to_owned(), report.path)),
        "implement" | "prepare" | "discover" | "followup" => Some(("report".to_owned(), report.path)),
        _ => None,
    });
    let all = artifacts.chain(reviews).chain(reports).filter(|(_, path)| by_agent(path));
    all.map(|(kind, path)| crate::Published { kind, text: documents[&path].clone(), path }).collect()
}
