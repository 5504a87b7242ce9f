//! Rollbacks: a proposal, the votes, and the decision.

use super::answers;
use super::coding::Coding;
use super::names::{self, LEAD, PERSON, Role, Series};
use super::planning::Planning;
use super::step::StepBuilder;
use crate::document::{Document, with_field};
use crate::text::excerpt;
use crate::{Documents, Facts, Next, Question, Step, Turn};

/// Supporters needed among the three agents.
const MAJORITY: u32 = 2;

pub(super) struct Rollback {
    pub number: u32,
    /// `None` is the person.
    pub proposer: Option<Role>,
    pub status: String,
    pub plan: u32,
    /// The turn that proposed it.
    pub turn: Option<String>,
    /// The failing result that the proposing turn was to fix.
    pub answers: Option<String>,
    pub changed_code: bool,
    pub body: String,
    pub votes: Vec<Vote>,
}

pub(super) struct Vote {
    pub voter: &'static str,
    pub support: Option<bool>,
    pub reasons: String,
}

impl Rollback {
    /// The number of the plan that these leave a trip with. Its first plan is 1.
    pub fn plan_after(all: &[Self]) -> u32 {
        1 + all.iter().filter(|rollback| rollback.carried()).count() as u32
    }

    pub fn all(documents: &Documents) -> Vec<Self> {
        Series::ROLLBACK.numbers(documents).into_iter().map(|number| Self::read(documents, number)).collect()
    }

    fn read(documents: &Documents, number: u32) -> Self {
        let document = Document::parse(&documents[&Series::ROLLBACK.path(number)]);
        let vote = |voter: &'static str| {
            let body = Document::parse(documents.get(&names::vote(number, voter))?).body;
            let (support, reasons) =
                answers::vote(&body).map(|stated| (stated.value, stated.reasons)).unzip();
            Some(Vote { voter, support, reasons: reasons.unwrap_or(body) })
        };
        Self {
            number,
            proposer: document.field("author").and_then(Role::parse),
            status: document.field("status").unwrap_or("proposed").to_lowercase(),
            plan: document.number("plan").unwrap_or(1),
            turn: document.field("turn").map(str::to_owned),
            answers: document.field("answers").map(str::to_owned),
            changed_code: document.number("files changed").is_some_and(|files| files > 0),
            votes: names::ROLES.into_iter().chain([PERSON]).filter_map(vote).collect(),
            body: document.body,
        }
    }

    pub fn path(&self) -> String {
        Series::ROLLBACK.path(self.number)
    }

    pub fn vote_paths(&self) -> Vec<String> {
        self.votes.iter().map(|vote| names::vote(self.number, vote.voter)).collect()
    }

    pub fn is_open(&self) -> bool {
        self.status == "proposed"
    }

    pub fn carried(&self) -> bool {
        self.status == "approved"
    }

    fn vote(&self, voter: &str) -> Option<&Vote> {
        self.votes.iter().find(|vote| vote.voter == voter)
    }

    /// The agents in favour. A proposer is one of them, and has no second vote.
    pub fn support(&self) -> u32 {
        let supports = |role: &Role| {
            self.proposer == Some(*role)
                || self.vote(role.name()).is_some_and(|vote| vote.support == Some(true))
        };
        Role::ALL.into_iter().filter(supports).count() as u32
    }
}

/// What the oldest open proposal needs, if there is one.
pub(super) fn due(
    documents: &Documents,
    facts: &Facts,
    rollbacks: &[Rollback],
    planning: &Planning,
    coding: &Coding,
) -> Option<Next> {
    let open = rollbacks.iter().find(|rollback| rollback.is_open())?;
    if let Some(vote) = open.votes.iter().find(|vote| vote.support.is_none()) {
        let path = names::vote(open.number, vote.voter);
        let reason = format!("{path} does not clearly state a vote. Correct the file, then resume.");
        return Some(Next::Blocked(None, reason));
    }
    if open.vote(PERSON).is_some() {
        return Some(Next::Step(decide(documents, facts, rollbacks, open)));
    }
    // Failed proposals count too, or a turn that keeps proposing would repeat for ever.
    let voted_on =
        rollbacks.iter().filter(|r| r.proposer.is_some() && (r.carried() || r.status == "rejected"));
    if let Some(proposer) = open.proposer
        && voted_on.count() as u32 >= facts.trip.rollbacks
    {
        let reason = format!(
            "The limit on rollback proposals ({}) is reached, and the {proposer} proposes another in {}:\n- {}\n\
             Decide it with your vote, or raise the limit on rollbacks and resume.",
            facts.trip.rollbacks,
            open.path(),
            excerpt(&open.body, 300),
        );
        return Some(Next::AtLimit(Question::Vote, "rollbacks", reason));
    }
    let voters =
        Role::ALL.into_iter().filter(|role| open.proposer != Some(*role) && open.vote(role.name()).is_none());
    let turns: Vec<Turn> = voters.map(|voter| vote_turn(voter, open, planning, coding)).collect();
    if !turns.is_empty() {
        return Some(Next::Turns(turns));
    }
    if facts.trip.ask_rollback || open.proposer.is_none() {
        let reason =
            format!("{} of 3 agents support rollback {}. Your vote decides.", open.support(), open.number);
        return Some(Next::Wait(Question::Vote, reason));
    }
    Some(Next::Step(decide(documents, facts, rollbacks, open)))
}

fn vote_turn(voter: Role, open: &Rollback, planning: &Planning, coding: &Coding) -> Turn {
    let turn = Turn::new(voter.name(), "vote", open.number, format!("Vote on rollback {}", open.number))
        .writing("vote", names::vote(open.number, voter.name()), vec![format!("rollback-v{}", open.number)])
        .reading("rollback", [open.path()])
        .reading_artifacts(planning.artifacts())
        .told("number", open.number)
        .told("proposer", open.proposer.map_or(PERSON, Role::name));
    let turn = coding.with_results(turn, &[Series::IMPLEMENT, Series::CODE_REVIEW, Series::TEST]);
    turn.with_changes().during(planning.round, coding.iteration())
}

fn decide(documents: &Documents, facts: &Facts, rollbacks: &[Rollback], open: &Rollback) -> Step {
    let number = open.number;
    let support = open.support();
    let person = open.vote(PERSON).and_then(|vote| vote.support);
    let carried = person.unwrap_or(support >= MAJORITY);
    let mut step = StepBuilder::new(documents, facts, LEAD);
    let mut set_status = |rollback: &Rollback, status| {
        step.write(&rollback.path(), with_field(&documents[&rollback.path()], "Status", status));
    };
    let outcome = if carried { "approved" } else { "rejected" };
    set_status(open, outcome);
    for other in rollbacks.iter().filter(|other| carried && other.is_open() && other.number != number) {
        set_status(other, "superseded");
    }
    let agents_voted = open.votes.iter().any(|vote| vote.voter != PERSON);
    let overruled = agents_voted && carried != (support >= MAJORITY);
    let basis = match person {
        None => format!("{support} of 3 agents supported it"),
        Some(_) if overruled => {
            format!("the user overruled the agents' majority; {support} of 3 supported it")
        }
        Some(_) if agents_voted => {
            format!("the user agreed with the agents' majority; {support} of 3 supported it")
        }
        Some(_) => "the user decided it at the cap, without the agents' votes".to_owned(),
    };
    let effect = if carried { "All three draft again, and the code stays" } else { "The plan stands" };
    let impact = format!("Rollback {number} {outcome}: {basis}. {effect}.");
    step.event("rollback-decided", &open.path(), &impact);
    step.amend(if overruled { "Majority Overruled" } else { "Rollback Decided" }, &impact);
    step.finish(&format!("Record that rollback {number} was {outcome}"))
}
