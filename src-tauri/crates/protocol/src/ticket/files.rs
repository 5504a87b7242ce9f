//! A ticket's files, parsed once.

use super::names::{Kind, Names};
use super::report::{self, Verdict};
use crate::document::{Document, Head};
use crate::text::pattern;
use crate::{Documents, Event, Facts, events, results};

/// What the person said, by what it does.
pub(super) const PLAN_APPROVAL: &str = "plan approval";
pub(super) const PLAN_REVISION: &str = "plan revision";
pub(super) const ESCALATION: &str = "escalation";
pub(super) const CHANGES: &str = "changes";
pub(super) const RELEASE_APPROVAL: &str = "release approval";
pub(super) const NOTE: &str = "note";
pub(super) const ANSWERS: &str = "answers";

/// One numbered file.
pub(super) struct Record {
    pub kind: Kind,
    pub number: u32,
    pub path: String,
    pub document: Document,
}

impl Record {
    /// `None` for a kind that has no verdict.
    pub fn verdict(&self) -> Option<Result<Verdict, String>> {
        let body = &self.document.body;
        match self.kind {
            Kind::Ci => {
                let outcome = super::ci::outcome(body);
                // Only a failure sends the code back.
                Some(Ok(Verdict { label: outcome.label(), passes: outcome != super::CiOutcome::Failed }))
            }
            Kind::Checks => {
                let passes = results::passed(body);
                Some(Ok(Verdict { label: if passes { "Pass" } else { "Fail" }, passes }))
            }
            kind => Some(kind.labels()?.read(body)),
        }
    }

    pub fn fails(&self) -> bool {
        self.is(CHANGES) || self.verdict().is_some_and(|verdict| verdict.is_ok_and(|verdict| !verdict.passes))
    }

    pub fn is(&self, what: &str) -> bool {
        self.document.field("kind") == Some(what)
    }

    pub fn cycle(&self) -> Option<u32> {
        self.document.number("cycle")
    }

    pub fn list(&self, field: &str) -> Vec<String> {
        self.document
            .field(field)
            .into_iter()
            .flat_map(|value| value.split(", "))
            .map(str::to_owned)
            .collect()
    }

    /// Whether it goes back to this role in this repository, should it fail.
    pub fn concerns(&self, repo: &str, role: &str) -> bool {
        let names = self.list("lanes");
        names.is_empty() || names.iter().any(|name| report::means(name, repo, role))
    }
}

pub(super) struct Files<'a> {
    pub documents: &'a Documents,
    pub facts: &'a Facts,
    pub names: Names<'a>,
    /// By kind, then by number.
    records: Vec<Record>,
    /// The sections of the work logs: repository, role and cycle.
    sections: Vec<(&'a str, &'a str, u32)>,
}

/// The heading of a work log's section.
pub(super) fn section_heading() -> &'static regex::Regex {
    pattern!(r"(?m)^## (\S+) — cycle (\d+)$")
}

impl<'a> Files<'a> {
    pub fn read(documents: &'a Documents, facts: &'a Facts) -> Self {
        let names = Names::of(facts);
        let record = |(path, text): (&String, &String)| {
            let (kind, number) = names.parse(path)?;
            Some(Record { kind, number, path: path.clone(), document: Document::parse(text) })
        };
        let mut records: Vec<Record> = documents.iter().filter_map(record).collect();
        records.sort_by_key(|record| (record.kind, record.number));
        let mut files = Self { documents, facts, names, records, sections: Vec::new() };
        for (repo, role) in files.crew() {
            let log = documents.get(&names.work_log(role)).map_or("", String::as_str);
            let own = section_heading().captures_iter(log).filter(|parts| &parts[1] == repo);
            files
                .sections
                .extend(own.filter_map(|parts| Some((repo, role, parts[2].parse::<u16>().ok()?.into()))));
        }
        files
    }

    /// Each role in each repository.
    pub fn crew(&self) -> Vec<(&'a str, &'a str)> {
        let lanes = self.facts.ticket.lanes.iter();
        lanes.flat_map(|lane| lane.roles.iter().map(|role| (lane.repo.as_str(), role.as_str()))).collect()
    }

    pub fn all(&self) -> &[Record] {
        &self.records
    }

    pub fn of(&self, kind: Kind) -> impl DoubleEndedIterator<Item = &Record> {
        self.records.iter().filter(move |record| record.kind == kind)
    }

    pub fn last(&self, kind: Kind) -> Option<&Record> {
        self.of(kind).next_back()
    }

    pub fn next_number(&self, kind: Kind) -> u32 {
        self.last(kind).map_or(1, |record| record.number + 1)
    }

    pub fn said(&self, what: &'a str) -> impl DoubleEndedIterator<Item = &Record> {
        self.of(Kind::Person).filter(move |record| record.is(what))
    }

    pub fn plan(&self) -> Option<&'a str> {
        self.documents.get(&self.names.plan()).map(String::as_str).filter(|plan| !plan.trim().is_empty())
    }

    pub fn plan_version(&self) -> u32 {
        self.next_number(Kind::PlanVersion) - 1
    }

    pub fn is_on_plan(&self, record: &Record) -> bool {
        record.document.number("plan") == Some(self.plan_version())
    }

    /// Whether it is on the bug path, which a person can leave once.
    pub fn is_bug(&self) -> bool {
        self.facts.ticket.kind == super::TicketKind::Bug && self.said(ESCALATION).next().is_none()
    }

    /// The last cycle in which anybody has worked, or 0.
    pub fn cycle(&self) -> u32 {
        self.sections.iter().map(|(.., cycle)| *cycle).max().unwrap_or(0)
    }

    pub fn cycle_of(&self, repo: &str, role: &str) -> u32 {
        let own = self.sections.iter().filter(|section| (section.0, section.1) == (repo, role));
        own.map(|(.., cycle)| *cycle).max().unwrap_or(0)
    }

    /// Whether a result is about this cycle and these changes. What Tripdeck did itself must be about this very code.
    pub fn holds(&self, record: &Record) -> bool {
        let is_current =
            record.cycle() == Some(self.cycle()) && self.facts.has_changes_of(record.document.field("tree"));
        (is_current || self.outlasts_merge(record))
            && (![Kind::Checks, Kind::Release, Kind::Ci].contains(&record.kind)
                || record.document.field("tree") == Some(&self.facts.tree))
            && (record.kind != Kind::Checks || record.document.number("configuration") == self.facts.checks)
            && (record.kind != Kind::Qa
                || record.document.field("requirements seen") == Some(&self.requirements_mark()))
    }

    /// After a resolved conflict the checks and the reviewer see the code again. The tester's and QA's passes stand.
    fn outlasts_merge(&self, record: &Record) -> bool {
        let is_merge = |sent: &Record| sent.document.field("merges").is_some();
        let is_on_its_code = |sent: &Record| sent.document.field("tree") == record.document.field("tree");
        let mut causes =
            self.records.iter().filter(|sent| sent.cycle() == record.cycle() && sent.fails()).peekable();
        let first_checks = || self.of(Kind::Checks).find(|checks| checks.cycle() == Some(self.cycle()));
        [Kind::Tests, Kind::Qa].contains(&record.kind)
            && record.cycle().map(|cycle| cycle + 1) == Some(self.cycle())
            && causes.peek().is_some()
            && causes.all(|sent| is_merge(sent) && is_on_its_code(sent))
            && first_checks().is_some_and(|checks| self.facts.has_changes_of(checks.document.field("tree")))
    }

    /// Whether all work since the last release only fixes its CI or resolves a conflict, and so needs no new words.
    pub fn only_repairs_release(&self) -> bool {
        let Some(release) = self.last(Kind::Release) else { return false };
        let is_since = |record: &&Record| record.cycle() >= release.cycle();
        let wishes: Vec<&Record> = self.said(CHANGES).filter(is_since).collect();
        let has_cause = !wishes.is_empty() || self.of(Kind::Ci).filter(is_since).any(Record::fails);
        has_cause && wishes.iter().all(|sent| sent.document.field("merges").is_some())
    }

    pub fn requirements(&self) -> Vec<String> {
        super::plan::requirements(self.plan().unwrap_or_default())
    }

    /// Changes with the requirements' words, since a proof is of what a requirement said then. It is FNV-1a.
    pub fn requirements_mark(&self) -> String {
        let text = self.requirements().join("\n");
        format!(
            "{:08x}",
            text.bytes()
                .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
        )
    }

    /// The highest-numbered counts or none does, so an old approval cannot outlive a newer objection.
    pub fn current(&self, kind: Kind) -> Option<&Record> {
        self.last(kind).filter(|record| self.holds(record))
    }

    /// A head that places a file in the ticket.
    pub fn head(&self, kind: Kind, author: &str) -> Head {
        let title = format!("{} — {} {}", self.names.key, kind.title(), self.next_number(kind));
        Head::new(&title)
            .field("Author", author)
            .field("Plan", self.plan_version())
            .field("Cycle", self.cycle())
    }

    pub fn events(&self) -> Vec<Event> {
        events::parse(self.documents.get(&self.names.event_log()).map_or("", String::as_str))
    }

    pub fn has_logged(&self, event: &str, target: &str) -> bool {
        self.events().iter().any(|row| row.event == event && row.target == target)
    }

    /// The proofs of the highest-numbered QA report that are still there.
    pub fn proofs(&self, requirement: u32) -> Vec<String> {
        let named = self.last(Kind::Qa).map(|qa| qa.list("proofs")).unwrap_or_default();
        let paths = named.into_iter().map(|name| format!("{}/{name}", self.names.proofs()));
        paths
            .filter(|path| {
                super::plan::proves(path) == Some(requirement) && self.documents.contains_key(path)
            })
            .collect()
    }
}
