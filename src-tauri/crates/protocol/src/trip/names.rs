//! The roles, the artifacts, and what every file of a trip is called.

use std::fmt;

use crate::Documents;
use crate::text::capitalize;

/// Where trips lie in a checkout. New ones go in the first.
pub const ROOTS: [&str; 2] = [".workaholic/.trips", ".workaholic/trips"];

/// The folders that a new trip starts with.
pub const FOLDERS: [&str; 5] = ["directions", "models", "designs", "reviews", "rollbacks/reviews"];

/// The whole team. There is never a fourth.
pub const ROLES: [&str; 3] = ["planner", "architect", "constructor"];

pub const PLAN: &str = "plan.md";
pub const EVENT_LOG: &str = "event-log.md";
pub(super) const LEAD: &str = "lead";
pub(super) const PERSON: &str = "person";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Planner,
    Architect,
    Constructor,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Planner, Self::Architect, Self::Constructor];

    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(text.trim()))
    }

    pub fn name(self) -> &'static str {
        ROLES[self as usize]
    }

    /// The kind of artifact that this role is the author of.
    pub fn kind(self) -> &'static str {
        ["direction", "model", "design"][self as usize]
    }

    pub fn others(self) -> impl Iterator<Item = Self> {
        Self::ALL.into_iter().filter(move |role| *role != self)
    }

    /// The agent outside the pair.
    pub fn third(self, other: Self) -> Self {
        self.others().find(|role| *role != other).unwrap_or(self)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&capitalize(self.name()))
    }
}

/// One version of a direction, model or design.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Artifact {
    pub owner: Role,
    pub version: u32,
}

impl Artifact {
    /// Matches the whole name, since real trips hold look-alikes such as `review-design-v1.md`.
    pub fn from_path(path: &str) -> Option<Self> {
        let (kind, name) = path.split_once("s/")?;
        let owner = Role::ALL.into_iter().find(|role| role.kind() == kind)?;
        let digits = name.strip_prefix(kind)?.strip_prefix("-v")?.strip_suffix(".md")?;
        if digits.len() > 6 || digits.starts_with(['0', '+']) {
            return None;
        }
        let version = digits.parse().ok()?;
        Some(Self { owner, version })
    }

    pub fn all(documents: &Documents) -> Vec<Self> {
        let mut found: Vec<Self> = documents.keys().filter_map(|path| Self::from_path(path)).collect();
        found.sort();
        found
    }

    pub fn name(self) -> String {
        format!("{}-v{}", self.owner.kind(), self.version)
    }

    pub fn path(self) -> String {
        format!("{}s/{}.md", self.owner.kind(), self.name())
    }

    pub fn next(self) -> Self {
        Self { version: self.version + 1, ..self }
    }
}

pub(super) fn plan_review(round: u32, reviewer: &str) -> String {
    format!("reviews/round-{round}-{reviewer}.md")
}

pub(super) fn response(round: u32, author: Role, reviewer: &str) -> String {
    let suffix = if round > 1 { format!("-round-{round}") } else { String::new() };
    format!("reviews/response-{}-to-{reviewer}{suffix}.md", author.name())
}

pub(super) fn vote(rollback: u32, voter: &str) -> String {
    format!("rollbacks/reviews/rollback-v{rollback}-{voter}.md")
}

/// Files that are numbered from 1, each new one above the last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Series {
    pub kind: &'static str,
    prefix: &'static str,
    suffix: &'static str,
}

impl Series {
    pub const IMPLEMENT: Self = Self::new("implement", "reports/implement-", "-constructor.md");
    pub const PREPARE: Self = Self::new("prepare", "reports/prepare-", "-planner.md");
    pub const DISCOVER: Self = Self::new("discover", "reports/discover-", "-architect.md");
    pub const CHECKS: Self = Self::new("checks", "reports/checks-", ".md");
    pub const CODE_REVIEW: Self = Self::new("review-code", "reviews/code-", "-architect.md");
    pub const TEST: Self = Self::new("test", "reviews/test-", "-planner.md");
    pub const REQUEST: Self = Self::new("request", "reports/request-", "-person.md");
    pub const FOLLOWUP: Self = Self::new("followup", "reports/followup-", "-lead.md");
    pub const PERSONS_REVIEW: Self = Self::new("review-code", "reviews/code-", "-person.md");
    pub const NOTE: Self = Self::new("note", "reviews/note-", "-person.md");
    pub const ROLLBACK: Self = Self::new("rollback", "rollbacks/rollback-v", ".md");

    const fn new(kind: &'static str, prefix: &'static str, suffix: &'static str) -> Self {
        Self { kind, prefix, suffix }
    }

    pub fn path(self, number: u32) -> String {
        format!("{}{number}{}", self.prefix, self.suffix)
    }

    pub fn number(self, path: &str) -> Option<u32> {
        let number: u16 = path.strip_prefix(self.prefix)?.strip_suffix(self.suffix)?.parse().ok()?;
        Some(number.into()).filter(|number| self.path(*number) == path)
    }

    pub fn numbers(self, documents: &Documents) -> Vec<u32> {
        let mut numbers: Vec<u32> = documents.keys().filter_map(|path| self.number(path)).collect();
        numbers.sort_unstable();
        numbers
    }

    pub fn next_number(self, documents: &Documents) -> u32 {
        self.numbers(documents).last().map_or(1, |last| last + 1)
    }
}
