//! Takes up a trip that was begun elsewhere, from what its files show.
//!
//! Where those follow the protocol, they are replayed like any others. Where they do not, as with revisions that
//! no response names, a handover document says where planning goes on, so that no file is ever written over.

use super::TripSummary;
use super::due::{Stage, State};
use super::names::{Artifact, EVENT_LOG, LEAD, PLAN, Role};
use super::plan::{self, FrontMatter, Position};
use super::step::StepBuilder;
use crate::document::{Document, Head};
use crate::text::{listed, pattern};
use crate::{Documents, Facts, Step};

const HANDOVER: &str = "reports/handover-lead.md";
const ADOPTED: &str = "trip-adopted";
const FIXED: &str = "fixed";

/// Where the first plan stood when the trip was taken up.
pub(super) struct Handover {
    /// Each role's last version, or 0.
    pub versions: [u32; 3],
    /// The last review round whose files may be there.
    pub round: u32,
    pub is_fixed: bool,
}

fn last_versions(artifacts: &[Artifact]) -> [u32; 3] {
    Role::ALL
        .map(|owner| artifacts.iter().filter(|it| it.owner == owner).map(|it| it.version).max().unwrap_or(0))
}

impl Handover {
    pub fn read(documents: &Documents) -> Option<Self> {
        let document = Document::parse(documents.get(HANDOVER)?);
        let paths = document.field("subject").unwrap_or_default().split(',');
        let artifacts: Vec<Artifact> = paths.filter_map(|path| Artifact::from_path(path.trim())).collect();
        Some(Self {
            versions: last_versions(&artifacts),
            round: document.number("round")?,
            is_fixed: document.field("status") == Some(FIXED),
        })
    }
}

/// The front matter may lag behind Progress.
pub fn is_finished(summary: &TripSummary, documents: &Documents) -> bool {
    let position =
        summary.phase.as_ref().zip(summary.step.as_ref()).map(|(phase, step)| Position::new(phase, step));
    let progress_says_so = || {
        let entries = pattern!(r"(?im)^\s*[-*] \[x\] \W*((?:planning|coding|complete)/[\w-]+)");
        let last = documents.get(PLAN).and_then(|plan| entries.captures_iter(plan).last());
        last.is_some_and(|entry| entry[1].eq_ignore_ascii_case("complete/done"))
    };
    position == Some(Position::done()) || (position != Some(Position::followup()) && progress_says_so())
}

/// What the trip was asked for, if its plan says.
pub fn instruction(documents: &Documents) -> Option<String> {
    let plan = documents.get(PLAN)?;
    let stated =
        FrontMatter::parse(plan).instruction.into_iter().chain([plan::section(plan, "## Initial Idea")]);
    stated.into_iter().find(|text| !text.trim().is_empty() && !text.starts_with("_(No instruction"))
}

/// The step that takes the trip up, unless that was done.
pub(super) fn step(documents: &Documents, facts: &Facts) -> Option<Step> {
    if !facts.trip.adopted
        || documents.get(EVENT_LOG).is_some_and(|log| log.contains(&format!("| {ADOPTED} |")))
    {
        return None;
    }
    let mut step = StepBuilder::new(documents, facts, LEAD);
    let claimed = documents.get(PLAN).and_then(|plan| FrontMatter::parse(plan).position());
    if !documents.contains_key(PLAN) {
        step.write(PLAN, plan::new(&facts.instruction, &facts.now));
    } else if claimed.is_none() {
        step.move_to(&Position::new("planning", "not-started"), 0);
    }
    let state = State::read(documents, facts);
    let versions = last_versions(&Artifact::all(documents));
    let round = documents.keys().filter_map(|path| round_of(path)).max().unwrap_or(0);
    let is_past_planning = claimed.is_some_and(|position| position.phase != "planning");
    // A turn that is due may have a colleague's output beside it already.
    let ahead = u32::from(state.due.stage == Stage::Draft);
    let reached = state.planning.artifacts();
    let fits = reached.iter().zip(versions).all(|(reached, last)| last <= reached.version + ahead)
        && round <= state.planning.round
        && (!is_past_planning || state.due.stage > Stage::Approval);
    let impact = match fits {
        true => "It was begun elsewhere, and continues from what its files show".to_owned(),
        false => {
            let is_fixed = is_past_planning && !versions.contains(&0);
            let artifacts = Role::ALL.into_iter().zip(versions).filter(|(_, version)| *version > 0);
            let paths: Vec<String> =
                artifacts.map(|(owner, version)| Artifact { owner, version }.path()).collect();
            let how = match (is_fixed, paths.len()) {
                (true, _) => format!("Coding had begun, so {} are the plan", listed(&paths)),
                (false, 3) => format!("{} are reviewed in a new round", listed(&paths)),
                _ => "The missing artifacts are drafted, and all three are reviewed".to_owned(),
            };
            let head = Head::new("Handover").field("Author", "Lead").field("Subject", paths.join(", "));
            let head = head.field("Round", round).field("Status", if is_fixed { FIXED } else { "open" });
            step.write(
                HANDOVER,
                head.above(&format!("The files do not show each step that led here. {how}.")),
            );
            format!("It was begun elsewhere. {how}")
        }
    };
    step.event(ADOPTED, PLAN, &impact);
    Some(step.finish("Take up the trip that was begun elsewhere"))
}

/// The review round whose name a file has taken.
fn round_of(path: &str) -> Option<u32> {
    let parts =
        pattern!(r"^reviews/(?:round-(\d{1,4})-|response-.*?(?:-round-(\d{1,4}))?\.md$)").captures(path)?;
    parts.get(1).or(parts.get(2)).map_or(Some(1), |round| round.as_str().parse().ok())
}
