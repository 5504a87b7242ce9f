//! Where a run stands, as text for a person.

use console::style;
use tripdeck_engine::text::{excerpt, one_line};
use tripdeck_engine::ticket::{TicketSummary, TicketView};
use tripdeck_engine::trip::TripView;
use tripdeck_engine::{AttemptState, LoopView, Needs, RunDetail, RunSummary, Status, StepState, StepView};

use crate::output::{cost, heading, line, role, safe, status, table};

/// Labelled lines of a run's details. Those with no value are left out.
type Rows = Vec<(&'static str, Option<String>)>;

pub fn position(run: &RunSummary) -> String {
    let trip =
        run.trip.as_ref().and_then(|trip| Some(format!("{}/{}", trip.phase.as_ref()?, trip.step.as_ref()?)));
    let cap = run
        .r#loop
        .as_ref()
        .and_then(|state| state.max_iterations)
        .map(|cap| format!(" of {cap}"))
        .unwrap_or_default();
    let iteration =
        run.r#loop.as_ref().and_then(|state| Some(format!("iteration {}{cap}", state.iteration?)));
    safe(&one_line(
        &trip
            .or(iteration)
            .or(run.ticket.as_ref().map(|ticket| ticket.stage.clone()))
            .unwrap_or_else(|| "-".to_owned()),
    ))
}

/// Its position or, once it has finished, what has become of its code, which tells more than its last step.
fn progress(run: &RunSummary) -> String {
    let fate = match run.needs {
        _ if run.status != Status::Done => None,
        _ if !run.conflicts.is_empty() => Some("conflicts"),
        Some(Needs::Merge) => Some("ready to merge"),
        Some(Needs::Comments) => Some("has comments"),
        _ if run.merged.is_some() => Some("merged"),
        _ => run.pull_request.as_ref().map(|_| "pull request"),
    };
    fate.map_or_else(|| position(run), str::to_owned)
}

pub fn started(run: &RunSummary) {
    let lanes = run.ticket.iter().flat_map(|ticket| &ticket.lanes).map(|lane| (&lane.branch, &lane.worktree));
    let mut places: Vec<_> = [(&run.branch, &run.worktree)].into_iter().chain(lanes).collect();
    places.dedup();
    for (index, (branch, worktree)) in places.into_iter().enumerate() {
        let from =
            run.started_from.get(index).map(|base| format!(" from {}", safe(base))).unwrap_or_default();
        let branch = branch.as_ref().map(|branch| format!(" on the branch {branch},")).unwrap_or_default();
        line(format!(
            "Started {}{from}{branch} in {}",
            style(&run.name).bold(),
            worktree.as_deref().unwrap_or_default()
        ));
    }
}

/// Where a run stands, why, and what to type next.
pub fn outcome(run: &RunSummary) {
    let name = safe(&run.name);
    let spent =
        run.cost_usd.map(|usd| format!(", {}", cost(Some(usd), run.cost_estimated))).unwrap_or_default();
    let scripted = if run.scripted { ", scripted rehearsal" } else { "" };
    line(format!(
        "{} is {} ({}{spent}{scripted})",
        style(&name).bold(),
        status(run.status).bold(),
        // A ticket's last stage would only repeat its status.
        if run.ticket.is_some() { progress(run) } else { position(run) }
    ));
    if let Some(reason) = &run.reason {
        line(safe(reason));
    }
    let next = match (run.needs, run.status) {
        _ if run.taken_over => vec![format!("handback {name}")],
        (Some(Needs::Answers), _) => {
            vec![format!("answer {name} \"your answers\""), format!("approve {name}")]
        }
        (Some(Needs::Base), _) => {
            ["approve", "update", "resume"].map(|verb| format!("{verb} {name}")).to_vec()
        }
        (Some(Needs::Update), _) => vec![format!("update {name}")],
        (Some(Needs::Comments), _) => vec![format!("comments {name}")],
        (Some(Needs::Plan | Needs::HumanCheck | Needs::Release | Needs::Policy), _) => {
            vec![format!("approve {name}"), format!("revise {name} \"what should change\"")]
        }
        (Some(Needs::Direction), _) => vec![format!("revise {name} \"how it should go on\"")],
        (None, Status::Idle) => vec![format!("resume {name}")],
        (Some(Needs::Vote), _) => vec![format!("vote {name} support|oppose \"why\"")],
        (Some(Needs::Merge), _) if !run.conflicts.is_empty() => vec![format!("resolve {name}")],
        (Some(Needs::Merge), _) => ["diff", "merge", "pr"].map(|verb| format!("{verb} {name}")).to_vec(),
        (Some(Needs::Resume | Needs::Cap | Needs::Claim), _) | (_, Status::Paused | Status::Stopped) => {
            vec![format!("resume {name}")]
        }
        _ => Vec::new(),
    };
    if matches!(run.needs, Some(Needs::Plan | Needs::Vote | Needs::Release)) {
        line(format!("The documents are in {}", safe(&run.path)));
    }
    for command in next {
        line(format!("  {}", style(format!("tripdeck {command}")).cyan()));
    }
}

pub fn list(runs: &[RunSummary]) {
    if runs.is_empty() {
        return line(
            "There are no runs here yet. Start one with `tripdeck trip start`, `loop init` or `ticket start`.",
        );
    }
    let row = |run: &RunSummary| {
        let about = run.reason.as_ref().filter(|_| run.status != Status::Done).or(run.about.as_ref());
        let about = safe(&excerpt(about.map_or("", String::as_str), 120));
        vec![
            safe(&run.name),
            status(run.status).to_string(),
            progress(run),
            cost(run.cost_usd, run.cost_estimated),
            about,
        ]
    };
    let rows = [heading(&["RUN", "STATUS", "STEP", "COST", "ABOUT"])].into_iter().chain(runs.iter().map(row));
    table(&rows.collect::<Vec<_>>());
}

pub fn detail(detail: &RunDetail) {
    let run = &detail.summary;
    outcome(run);
    let (steps, mut rows): (&[StepView], Rows) =
        match (&detail.trip, &detail.r#loop, detail.ticket.as_ref().zip(run.ticket.as_ref())) {
            (Some(trip), ..) => (&trip.steps, trip_rows(trip)),
            (_, Some(view), _) => (&view.steps, loop_rows(view)),
            (.., Some((view, summary))) => (&view.steps, ticket_rows(view, summary)),
            _ => (&[], Vec::new()),
        };
    let step = |step: &StepView| match step.state {
        StepState::Done => format!("{} {}", style("✓").green(), step.label),
        StepState::Current => style(format!("● {}", step.label)).bold().to_string(),
        StepState::Skipped => style(format!("– {}", step.label)).dim().to_string(),
        StepState::Pending => style(format!("○ {}", step.label)).dim().to_string(),
    };
    line(format!("\n{}\n", steps.iter().map(step).collect::<Vec<_>>().join("  ")));
    rows.insert(0, ("Instruction", run.about.as_deref().map(|text| excerpt(text, 300))));
    let open = detail.findings.iter().filter(|found| found.open);
    rows.extend(open.map(|found| ("Finding", Some(format!("{}: {}", found.finding.plugin, found.finding)))));
    rows.extend(detail.screenshots.iter().map(|screenshot| ("Screenshot", Some(screenshot.path.clone()))));
    rows.extend([
        ("Issue", run.issue.clone()),
        ("Attached", Some(detail.attachments.join(", ")).filter(|names| !names.is_empty())),
        ("Branch", run.branch.clone()),
        ("Merged into", run.merged.as_ref().map(|merged| merged.into.clone())),
        ("Pull request", run.pull_request.clone()),
        ("Worktree", run.worktree.clone().filter(|_| run.ticket.is_none())),
        ("Documents", Some(run.path.clone())),
    ]);
    for (label, value) in rows {
        value.inspect(|value| line(format!("{}{}", style(format!("{label:<13}")).dim(), safe(value))));
    }
    for attempt in detail.attempts.iter().filter(|attempt| attempt.state == AttemptState::Running) {
        line(format!(
            "{}  {}: {}",
            role(&attempt.role),
            attempt.title,
            safe(attempt.activity.as_deref().unwrap_or("starting"))
        ));
    }
}

fn holding(what: String, current: Option<bool>) -> String {
    if current == Some(false) { format!("{what} (stale)") } else { what }
}

fn trip_rows(trip: &TripView) -> Rows {
    let latest = |kind| {
        trip.artifacts.iter().rfind(|artifact| artifact.kind == kind).map(|artifact| artifact.name.clone())
    };
    let plan: Vec<String> = ["direction", "model", "design"].into_iter().filter_map(latest).collect();
    let result = |kind| {
        let report = trip.reports.iter().rfind(|report| report.kind == kind)?;
        let evidence =
            report.evidence.as_ref().map(|evidence| format!("; evidence: {evidence}")).unwrap_or_default();
        Some(holding(report.result.clone()?, report.current) + &evidence)
    };
    let review =
        trip.reviews.iter().rfind(|review| review.number.is_some() && review.reviewer == "architect");
    let review = review.and_then(|review| {
        Some(holding(review.sections.first()?.decision?.label().to_owned(), review.current))
    });
    vec![
        ("Plan", Some(plan.join(", ")).filter(|plan| !plan.is_empty())),
        ("Checks", result("checks")),
        ("Code review", review),
        ("E2E test", result("test")),
    ]
}

fn loop_rows(view: &LoopView) -> Rows {
    const SHOWN: usize = 10;
    let recent = view.iterations.iter().skip(view.iterations.len().saturating_sub(SHOWN));
    let row = recent.map(|iteration| {
        let failing: Vec<&str> = iteration
            .criteria
            .iter()
            .filter(|found| !found.passed)
            .map(|found| found.name.as_str())
            .collect();
        let failing =
            if failing.is_empty() { String::new() } else { format!("; failing: {}", failing.join(", ")) };
        let (verdict, repair) = (
            iteration.verdict.as_deref().unwrap_or("no verdict yet"),
            if iteration.repair { " (repair)" } else { "" },
        );
        ("Iteration", Some(format!("{}{repair}: {verdict}{failing}", iteration.number)))
    });
    row.collect()
}

fn ticket_rows(view: &TicketView, summary: &TicketSummary) -> Rows {
    let last = |kind: &str| {
        let file = view.files.iter().rfind(|file| file.kind == kind)?;
        Some(holding(
            format!("{} ({})", file.verdict.as_deref().unwrap_or("unclear"), file.path),
            file.current,
        ))
    };
    let kinds = [
        ("Plan review", "plan-review"),
        ("Reproduction", "repro"),
        ("Checks", "checks"),
        ("Review", "review"),
        ("Tests", "tests"),
        ("QA", "qa"),
        ("CI", "ci"),
    ];
    let lanes = summary.lanes.iter().map(|lane| {
        let claim = lane.claim.as_ref().map(|claim| format!(", claimed by {claim}")).unwrap_or_default();
        (
            "Lane",
            Some(format!(
                "{}:{} in {}{claim}",
                lane.repo,
                lane.role,
                lane.worktree.as_deref().unwrap_or("a removed worktree")
            )),
        )
    });
    let shut = summary.missing.iter().map(|reason| ("Gate shut", Some(reason.clone())));
    lanes.chain(kinds.map(|(label, kind)| (label, last(kind)))).chain(shut).collect()
}

pub fn followup_answer(detail: &RunDetail) {
    let last = detail
        .trip
        .iter()
        .flat_map(|trip| &trip.reports)
        .rfind(|report| ["request", "followup"].contains(&report.kind.as_str()));
    if let Some(report) = last.filter(|report| report.kind == "followup") {
        line(format!("\nThe Lead's answer:\n{}", safe(&report.body)));
    }
}
