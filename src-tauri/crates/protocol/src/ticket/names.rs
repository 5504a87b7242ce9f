//! What every file of a ticket is called, from the scratchpad.
//!
//! `plans/`, `proofs/` and `lanes/` hold what the handoff contract names, and nothing else. What
//! Tripdeck keeps beyond that is in `tripdeck/NAME/`.

use super::report::Labels;
use crate::Facts;
use crate::text::pattern;

/// Why `key` cannot name a ticket, if it cannot. It becomes part of file and branch names.
pub fn check_key(key: &str) -> Result<(), String> {
    let safe = pattern!(r"^[A-Za-z0-9]+(?:[._-][A-Za-z0-9]+)*$").is_match(key) && !key.ends_with(".lock");
    if !safe || key.len() > 64 {
        return Err(
            "a key has up to 64 letters and digits, with single hyphens, dots or underscores between them"
                .to_owned(),
        );
    }
    // `T-review-1` would own `plans/T-review-1.md`, which is a report of the ticket `T`.
    if pattern!(r"-(?:(?:review|repro|tests|qa)-\d+|dev)$").is_match(key) {
        return Err("its plan would have the name of another ticket's report".to_owned());
    }
    Ok(())
}

/// The one key that cannot be used beside this one: `T-plan-review-1.md` is a file of both `T` and `T-plan`.
pub fn twin_key(key: &str) -> String {
    key.strip_suffix("-plan").map_or_else(|| format!("{key}-plan"), str::to_owned)
}

/// Files that are numbered from 1, each new one above the highest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// A version of the plan, which is itself rewritten in place.
    PlanVersion,
    PlanReview,
    Repro,
    Checks,
    Review,
    Tests,
    Qa,
    Person,
    ReleaseNotes,
    Release,
    Ci,
}

impl Kind {
    pub const ALL: [Self; 11] = [
        Self::PlanVersion,
        Self::PlanReview,
        Self::Repro,
        Self::Checks,
        Self::Review,
        Self::Tests,
        Self::Qa,
        Self::Person,
        Self::ReleaseNotes,
        Self::Release,
        Self::Ci,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::PlanVersion => "plan",
            Self::PlanReview => "plan-review",
            Self::Repro => "repro",
            Self::Checks => "checks",
            Self::Review => "review",
            Self::Tests => "tests",
            Self::Qa => "qa",
            Self::Person => "person",
            Self::ReleaseNotes => "release-notes",
            Self::Release => "release",
            Self::Ci => "ci",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::PlanVersion => "Plan",
            Self::PlanReview => "Plan review",
            Self::Repro => "Reproduction",
            Self::Checks => "Checks",
            Self::Review => "Review",
            Self::Tests => "Tests",
            Self::Qa => "QA",
            Self::Person => "From the user",
            Self::ReleaseNotes => "Release notes",
            Self::Release => "Release",
            Self::Ci => "CI",
        }
    }

    /// The verdicts that it may end in, if it is a role's report.
    pub fn labels(self) -> Option<Labels> {
        match self {
            Self::PlanReview | Self::Review => Some(Labels::Review),
            Self::Tests | Self::Qa => Some(Labels::Result),
            Self::Repro => Some(Labels::Reproduction),
            _ => None,
        }
    }

    /// The report that a task writes.
    pub fn of_task(task: &str) -> Option<Self> {
        let tasks = [
            ("review-plan", Self::PlanReview),
            ("reproduce", Self::Repro),
            ("review-code", Self::Review),
            ("test", Self::Tests),
            ("qa", Self::Qa),
            ("release", Self::ReleaseNotes),
        ];
        tasks.into_iter().find(|(name, _)| *name == task).map(|(_, kind)| kind)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Names<'a> {
    pub key: &'a str,
    /// The run's name, which is the key except for the review of a pull request.
    pub run: &'a str,
}

impl<'a> Names<'a> {
    pub(super) fn of(facts: &'a Facts) -> Self {
        Self { key: &facts.ticket.key, run: &facts.name }
    }

    pub(super) fn plan(self) -> String {
        format!("plans/{}.md", self.key)
    }

    pub(super) fn work_log(self, role: &str) -> String {
        format!("plans/{}-{role}.md", self.key)
    }

    pub fn proofs(self) -> String {
        format!("proofs/{}", self.key)
    }

    pub fn claim(self, repo: &str) -> String {
        format!("lanes/{repo}-{}", self.key)
    }

    pub fn own_folder(self) -> String {
        format!("tripdeck/{}", self.run)
    }

    pub(super) fn event_log(self) -> String {
        format!("{}/event-log.md", self.own_folder())
    }

    fn prefix(self, kind: Kind) -> String {
        match kind.labels() {
            Some(_) => format!("plans/{}-{}-", self.key, kind.name()),
            None => format!("{}/{}-", self.own_folder(), kind.name()),
        }
    }

    pub(super) fn numbered(self, kind: Kind, number: u32) -> String {
        format!("{}{number}.md", self.prefix(kind))
    }

    /// Parses against the known key, since `T-plan-review-1.md` also ends in `-review-1.md`.
    pub(super) fn parse(self, path: &str) -> Option<(Kind, u32)> {
        Kind::ALL.into_iter().find_map(|kind| {
            let digits = path.strip_prefix(&self.prefix(kind))?.strip_suffix(".md")?;
            if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
                return None;
            }
            let number = digits.parse::<u16>().ok()?;
            Some((kind, number.into()))
        })
    }

    /// Whether a file in `plans/` is this ticket's, which has these dev roles.
    pub fn owns(self, path: &str, roles: &[String]) -> bool {
        path == self.plan()
            || self.parse(path).is_some()
            || roles.iter().any(|role| path == self.work_log(role))
    }
}

/// The name and the instructions in a dev role's file.
pub fn dev_role(text: &str) -> Result<(String, String), String> {
    let (front, body) = crate::document::split_front_matter(text).ok_or("it has no front matter")?;
    let name = pattern!(r"(?im)^\s*name\s*:(.*)$").captures(front).ok_or("its front matter has no name")?;
    let name = name[1].trim().trim_matches(['"', '\'']).to_lowercase();
    // The ending keeps its work log apart from the numbered reports, and a misspelt role out of [roles].
    if !pattern!(r"^(?:[a-z0-9]+-)+dev$").is_match(&name) {
        return Err(format!("the name `{name}` is not letters, digits and hyphens that end in `-dev`"));
    }
    Ok((name, body.trim().to_owned()))
}
