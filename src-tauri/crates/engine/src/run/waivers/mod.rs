//! Which of a run's findings are waived, and what its commits and its pull request must say of that.

pub mod trailers;

use tripdeck_git::CommitId;
use tripdeck_protocol::text::{counted, excerpt};

use super::records::{Decisions, PluginFinding, RunFinding, Severity, Waiver, Waivers};
use super::{Lane, Run};
use crate::sys::Result;

const MOST_LISTED: usize = 10;

/// A run's findings beside its waivers.
pub struct Findings {
    /// Oldest first. Only one that is open has a waiver.
    pub all: Vec<(RunFinding, Option<Waiver>)>,
    pub waivers: Waivers,
}

impl Findings {
    pub fn of(run: &Run) -> Result<Self> {
        let findings = run.store.get_or_default::<Decisions>()?.findings;
        let waivers: Waivers = run.store.get_or_default()?;
        let open: Vec<&str> = findings.iter().map(|found| if found.open { &found.id } else { "" }).collect();
        let matched: Vec<Option<Waiver>> = waivers.of_each(&open).into_iter().map(|it| it.cloned()).collect();
        Ok(Self { all: findings.into_iter().zip(matched).collect(), waivers })
    }

    /// The errors that are neither fixed nor waived.
    pub fn blocking(&self) -> impl Iterator<Item = &RunFinding> {
        let unwaived = self.all.iter().filter(|(_, waiver)| waiver.is_none()).map(|(found, _)| found);
        unwaived.filter(|found| found.open && found.finding.severity == Severity::Error)
    }

    /// The reason of a run whose last attempt only plugins have rejected.
    pub fn why_held_back(&self) -> String {
        let line = |RunFinding { id, finding, .. }: &RunFinding| {
            let brief = PluginFinding { fix: None, ..finding.clone() };
            format!("\n- {} [{} {id}]", excerpt(&brief.to_string(), 400), finding.plugin)
        };
        let count = self.blocking().count();
        let mut lines: String = self.blocking().take(MOST_LISTED).map(line).collect();
        if count > MOST_LISTED {
            lines += &format!("\n- and {} more", count - MOST_LISTED);
        }
        format!(
            "The agent's last attempt is held back, since plugins report {}:{lines}\n\
             Waive what is wrong, and the run goes on with that work. Or resume, to have the agent try again.",
            counted(count, "error")
        )
    }

    /// Whether it lets anything through. A document that was saved stays saved.
    pub fn applies(&self, waiver: &Waiver) -> bool {
        waiver.document || self.all.iter().any(|(_, used)| used.as_ref() == Some(waiver))
    }

    pub fn in_force(&self) -> Vec<Waiver> {
        self.waivers.given.iter().filter(|waiver| self.applies(waiver)).cloned().collect()
    }
}

/// A finding's id as its own repository knows it, if it is about this lane's code.
pub fn id_in<'a>(lane: &Lane, id: &'a str) -> Option<&'a str> {
    id.strip_prefix(&lane.prefix())
}

/// The trailers that a commit of the lane's code must have. With `parent`, only those that its history lacks.
pub fn owed(lane: &Lane, parent: Option<&CommitId>) -> Result<Vec<String>> {
    let store = &lane.run.store;
    if !store.has::<Waivers>() {
        return Ok(Vec::new());
    }
    let findings = Findings::of(&lane.run)?;
    let mut carried = Vec::new();
    if let Some(parent) = parent {
        // Nothing is published about a change that may never be committed.
        if store.get_or_default::<Decisions>()?.held.contains_key(&lane.id) {
            return Ok(Vec::new());
        }
        carried = trailers::since(&lane.git, &lane.diff_base()?, parent)?;
    }

    let mut owed = Vec::new();
    for id in findings.waivers.withdrawn.iter().filter_map(|id| id_in(lane, id)) {
        if carried.iter().any(|waiver| waiver.id == id) {
            owed.push(trailers::of_withdrawal(id));
        }
    }
    for waiver in findings.in_force().into_iter().filter(|waiver| !waiver.document) {
        let Some(id) = id_in(lane, &waiver.id).map(str::to_owned) else { continue };
        let waiver = Waiver { id, ..waiver };
        if !carried.contains(&waiver) {
            owed.push(trailers::of(&waiver));
        }
    }
    Ok(owed)
}

/// A pull request's description, with the run's waivers first. They are indented, so that none of it is Markdown.
pub fn described(run: &Run, description: &str) -> Result<String> {
    let entry = |Waiver { plugin, finding, reason, by, at, .. }: &Waiver| {
        format!("    {plugin}: {finding}\n    Waived by {by} on {at}: {reason}\n\n")
    };
    let entries: String = Findings::of(run)?.in_force().iter().map(entry).collect();
    if description.contains(entries.trim()) {
        return Ok(description.to_owned());
    }
    Ok(format!("## Waived findings\n\n{entries}{description}"))
}
