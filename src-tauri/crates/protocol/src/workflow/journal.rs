//! A run's state is a numbered series of documents in `steps/`. Each says what happened, and about which code.

use crate::document::{Document, Head};
use crate::text::{capitalize, one_line, pattern};
use crate::{Documents, Facts, Step, events, message};

pub const EVENT_LOG: &str = "event-log.md";
const FOLDER: &str = "steps";
pub(super) const USER: &str = "person";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Report,
    /// The report of one who races.
    Entry,
    /// One who races has used up its attempts.
    Withdrawal,
    /// What the checks showed of each entry.
    Trial,
    Choice,
    /// The winner's code has become the run's.
    Adoption,
    Checks,
    Verdict,
    /// The user's yes to a step's question, and to a judge's human check.
    Approval,
    Confirmation,
    /// The user sends the work back.
    Request,
    /// The user's words for later turns, which change nothing in the course of the run.
    Note,
    Done,
}

impl Kind {
    const NAMES: [(Self, &'static str); 13] = [
        (Self::Report, "report"),
        (Self::Entry, "entry"),
        (Self::Withdrawal, "withdrawal"),
        (Self::Trial, "trial"),
        (Self::Choice, "choice"),
        (Self::Adoption, "adoption"),
        (Self::Checks, "checks"),
        (Self::Verdict, "verdict"),
        (Self::Approval, "approval"),
        (Self::Confirmation, "confirmation"),
        (Self::Request, "request"),
        (Self::Note, "note"),
        (Self::Done, "done"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// Whether a role has worked on the run's own code or plan.
    pub fn is_work(self) -> bool {
        matches!(self, Self::Report | Self::Adoption)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Passed,
    Failed,
    /// The evidence sends the code back, which no cap counts.
    Disputed,
    NeedsHuman,
    Blocked,
}

impl Outcome {
    const NAMES: [(Self, &'static str); 5] = [
        (Self::Passed, "passed"),
        (Self::Failed, "failed"),
        (Self::Disputed, "disputed"),
        (Self::NeedsHuman, "needs-human"),
        (Self::Blocked, "blocked"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

fn named<T: Copy>(names: &[(T, &str)], name: &str) -> Option<T> {
    names.iter().find(|(_, known)| *known == name).map(|(value, _)| *value)
}

#[derive(Debug, Clone)]
pub(super) struct Record {
    /// Its place in the series. It is 0 until it is written.
    pub number: u32,
    pub path: String,
    pub kind: Kind,
    pub step: String,
    pub author: String,
    pub round: u32,
    pub outcome: Option<Outcome>,
    /// The step that it sends the work back to or, in a choice, the winner.
    pub route: Option<String>,
    /// A commit that is to be merged in.
    pub merges: Option<String>,
    /// The revision of the settings that the checks ran with.
    pub configuration: Option<u32>,
    pub tree: Option<String>,
    pub body: String,
}

impl Record {
    pub fn new(kind: Kind, step: &str, author: &str, body: impl Into<String>) -> Self {
        Self {
            number: 0,
            path: String::new(),
            kind,
            step: step.to_owned(),
            author: author.to_owned(),
            round: 1,
            outcome: None,
            route: None,
            merges: None,
            configuration: None,
            tree: None,
            body: body.into(),
        }
    }

    pub fn has_passed(&self) -> bool {
        self.outcome == Some(Outcome::Passed)
    }

    /// Whether both are verdicts that were given side by side.
    pub fn is_beside(&self, other: &Self) -> bool {
        [self.kind, other.kind] == [Kind::Verdict; 2]
            && (&self.step, self.round) == (&other.step, other.round)
    }

    /// Whether it is about the code as it is. A judgement outlasts an update that leaves the run's own diff the same.
    pub fn is_current(&self, facts: &Facts) -> bool {
        match self.kind {
            Kind::Checks => self.tree.as_ref() == Some(&facts.tree) && self.configuration == facts.checks,
            Kind::Done => self.tree.as_ref() == Some(&facts.tree),
            _ => facts.has_changes_of(self.tree.as_deref()),
        }
    }

    fn parse(number: u32, path: &str, text: &str) -> Option<Self> {
        let document = Document::parse(text);
        let field = |label| document.field(label).map(str::to_owned);
        let outcome = match document.field("status") {
            Some(name) => Some(named(&Outcome::NAMES, name)?),
            None => None,
        };
        Some(Self {
            number,
            path: path.to_owned(),
            kind: named(&Kind::NAMES, document.field("kind")?)?,
            step: field("subject").unwrap_or_default(),
            author: field("author")?,
            round: document.number("round")?,
            outcome,
            route: field("routed to"),
            merges: field("merges"),
            configuration: document.number("configuration"),
            tree: field("tree"),
            body: document.body.clone(),
        })
    }

    fn text(&self) -> String {
        let step = Some(&self.step).filter(|step| !step.is_empty());
        Head::new(&format!("{} from {}", capitalize(self.kind.name()), self.author))
            .field("Kind", self.kind.name())
            .optional("Subject", step)
            .field("Author", &self.author)
            .field("Round", self.round)
            .optional("Status", self.outcome.map(Outcome::name))
            .optional("Routed to", self.route.as_ref())
            .optional("Merges", self.merges.as_ref())
            .optional("Configuration", self.configuration)
            .tree(self.tree.as_deref())
            .above(&self.body)
    }
}

fn numbered(documents: &Documents) -> impl Iterator<Item = (u32, &String, &String)> {
    documents.iter().filter_map(|(path, text)| {
        let number = pattern!(r"^steps/(\d{1,9})-[^/]*\.md$").captures(path)?[1].parse().ok()?;
        Some((number, path, text))
    })
}

/// Oldest first. The error is the path of a document that cannot be read, since passing over it could lose a veto.
pub(super) fn read(documents: &Documents) -> Result<Vec<Record>, String> {
    let parse = |(number, path, text): (u32, &String, &String)| {
        Record::parse(number, path, text).ok_or_else(|| path.clone())
    };
    let mut records = numbered(documents).map(parse).collect::<Result<Vec<_>, _>>()?;
    records.sort_by_key(|record| record.number);
    Ok(records)
}

/// Gathers records and rows of the log into one commit.
pub(super) struct Writer<'a> {
    facts: &'a Facts,
    author: &'a str,
    last_number: u32,
    log: String,
    writes: Documents,
}

impl<'a> Writer<'a> {
    pub fn new(documents: &Documents, facts: &'a Facts, author: &'a str) -> Self {
        Self {
            facts,
            author,
            last_number: numbered(documents).map(|(number, ..)| number).max().unwrap_or(0),
            log: documents.get(EVENT_LOG).cloned().unwrap_or_else(|| events::empty("Workflow")),
            writes: Documents::new(),
        }
    }

    /// Adds a record, with its row in the log.
    pub fn add(&mut self, record: &Record, impact: &str) {
        self.last_number += 1;
        let mut parts = vec![record.step.as_str(), &record.author, record.kind.name()];
        parts.retain(|part| !part.is_empty() && *part != crate::TRIPDECK);
        parts.dedup();
        self.writes.insert(format!("{FOLDER}/{:03}-{}.md", self.last_number, parts.join("-")), record.text());
        self.log(record.kind.name(), &record.step, impact);
    }

    pub fn log(&mut self, event: &str, target: &str, impact: &str) {
        events::append(&mut self.log, [&self.facts.now, &capitalize(self.author), event, target, impact]);
    }

    /// Ends a step that is no agent's turn. The log only grows, so its length makes an id.
    pub fn finish(self, sentence: &str) -> Step {
        let id = format!("{}-{}", self.author, events::rows(&self.log).count());
        self.finish_turn(&id, sentence)
    }

    pub fn finish_turn(mut self, id: &str, sentence: &str) -> Step {
        let template = self.facts.workflow.subject.as_deref().unwrap_or("[{Agent}] {Sentence}");
        let subject = message::subject(template, self.author, &one_line(sentence));
        let message = format!("{subject}\n\nWorkflow: {}\nTurn: {id}\n", self.facts.workflow.name);
        self.writes.insert(EVENT_LOG.to_owned(), self.log);
        Step { id: id.to_owned(), writes: self.writes, message, ..Step::default() }
    }
}
