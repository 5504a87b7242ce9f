//! The planning phase, replayed from its first draft up to the first file that is missing.

use std::collections::{BTreeMap, BTreeSet};

use super::adoption::Handover;
use super::answers;
use super::due::{Due, Stage};
use super::names::{self, Artifact, PERSON, Role, Series};
use super::plan::Position;
use super::review::Review;
use super::rollback::Rollback;
use super::view::Answer;
use crate::document::Document;
use crate::text::listed;
use crate::{Documents, Facts, Next, Output, Place, Question, Turn};

/// Review rounds per plan, after which disagreements are moderated.
pub(super) const MAX_ROUNDS: u32 = 3;

/// `Err` is the first thing that has not happened yet.
type Replay<T = ()> = Result<T, Box<Due>>;

/// One reviewer's "Request revision" on one artifact.
#[derive(Debug, Clone)]
pub(super) struct Objection {
    pub artifact: Artifact,
    /// `None` is the person.
    pub reviewer: Option<Role>,
    pub round: u32,
    pub concerns: Vec<String>,
}

impl Objection {
    pub fn reviewer_name(&self) -> &'static str {
        self.reviewer.map_or(PERSON, Role::name)
    }
}

pub(super) struct Planning<'a> {
    documents: &'a Documents,
    facts: &'a Facts,
    /// The carried rollbacks, each with its votes.
    rollbacks: Vec<(String, Vec<String>)>,
    iteration: u32,
    versions: [u32; 3],
    /// The last round that began. Rounds number upward across rollbacks.
    pub round: u32,
    /// Everyone who has reviewed each version that was put up for review.
    pub reviewed_by: BTreeMap<Artifact, Vec<&'static str>>,
    /// The final versions of every plan that was fixed.
    pub approved: BTreeSet<Artifact>,
    /// The stages that the current plan needed.
    pub used: BTreeSet<Stage>,
    /// What the current plan's last round left unresolved, if it reached the cap.
    pub forced: Vec<Objection>,
    /// The current plan's reviews, in order.
    pub reviews: Vec<String>,
}

impl<'a> Planning<'a> {
    pub fn new(documents: &'a Documents, facts: &'a Facts, rollbacks: &[Rollback], iteration: u32) -> Self {
        let carried = rollbacks.iter().filter(|rollback| rollback.carried());
        Self {
            documents,
            facts,
            rollbacks: carried.map(|rollback| (rollback.path(), rollback.vote_paths())).collect(),
            iteration,
            versions: [0; 3],
            round: 0,
            reviewed_by: BTreeMap::new(),
            approved: BTreeSet::new(),
            used: BTreeSet::new(),
            forced: Vec::new(),
            reviews: Vec::new(),
        }
    }

    fn latest(&self, owner: Role) -> Artifact {
        Artifact { owner, version: self.versions[owner as usize] }
    }

    pub fn artifacts(&self) -> [Artifact; 3] {
        Role::ALL.map(|owner| self.latest(owner))
    }

    /// Replays plans 1 to `current`; `Ok` means that the last is fixed.
    pub fn replay(&mut self, current: u32, coding_has_begun: bool) -> Replay {
        for plan in 1..=current {
            self.used.clear();
            self.forced.clear();
            self.reviews.clear();
            let handover = if plan == 1 { Handover::read(self.documents) } else { None };
            if let Some(handover) = &handover {
                // Its last versions stand in for the drafts.
                (self.versions, self.round) =
                    (handover.versions.map(|last| last.saturating_sub(1)), handover.round);
            }
            self.drafts(plan)?;
            if handover.is_none_or(|handover| !handover.is_fixed) {
                self.rounds()?;
                self.persons_gate(self.facts.ask_plan && plan == current && !coding_has_begun)?;
            }
            self.approved.extend(self.artifacts());
        }
        Ok(())
    }

    /// Holds the replay here until every turn's required outputs are published.
    fn gate(&mut self, stage: Stage, step: &str, turns: Vec<Turn>) -> Replay {
        if !turns.is_empty() {
            self.used.insert(stage);
        }
        let published =
            |output: &Output| output.target.as_ref().is_some_and(|t| self.documents.contains_key(t));
        let mut open: Vec<Turn> = Vec::new();
        for turn in turns {
            let busy = open.iter().any(|other| other.role == turn.role);
            if !busy && !turn.outputs.iter().filter(|output| output.required).all(published) {
                let round = self.round + u32::from(stage == Stage::Draft);
                open.push(turn.during(round, self.iteration));
            }
        }
        if open.is_empty() {
            return Ok(());
        }
        Err(Box::new(Due::at(stage, Position::new("planning", step), Next::Turns(open))))
    }

    fn drafts(&mut self, plan: u32) -> Replay {
        let draft = |role: Role| {
            let artifact = self.latest(role).next();
            let title = format!("Draft {}", artifact.name());
            let turn =
                Turn::new(role.name(), "draft", plan, title).writing(role.kind(), artifact.path(), vec![]);
            let Some((proposal, votes)) = (plan as usize).checked_sub(2).map(|index| &self.rollbacks[index])
            else {
                let turn = turn.told("origin", "First draft");
                // The direction comes from the business need, not from what the code makes easy.
                let blind = Turn { place: Place::Empty, commands: false, ..turn.clone() };
                return if role == Role::Planner { blind } else { turn };
            };
            let requests = Series::REQUEST.numbers(self.documents).into_iter();
            turn.told(
                "origin",
                format!("Drafted again after rollback {}", Series::ROLLBACK.number(proposal).unwrap_or(0)),
            )
            .told("after_rollback", "yes")
            .reading("rollback", [proposal.clone()])
            .reading("vote", votes.clone())
            .reading("request", requests.map(|number| Series::REQUEST.path(number)))
            .reading_artifacts(self.artifacts())
        };
        let turns = Role::ALL.map(draft).to_vec();
        self.gate(Stage::Draft, "artifact-generation", turns)?;
        self.versions = self.versions.map(|version| version + 1);
        Ok(())
    }

    fn rounds(&mut self) -> Replay {
        // Pairs of reviewer and author. Later rounds are for those who asked for a revision.
        let mut open: Vec<(Role, Role)> = Role::ALL
            .into_iter()
            .flat_map(|reviewer| reviewer.others().map(move |author| (reviewer, author)))
            .collect();
        let mut disputes: Vec<Objection> = Vec::new();
        for round in 1..=MAX_ROUNDS {
            if open.is_empty() {
                break;
            }
            let objections = self.review_round(&open, round)?;
            if round == MAX_ROUNDS {
                self.forced = objections.clone();
                disputes.extend(objections);
                break;
            }
            let answers = self.responses(&objections)?;
            let having =
                |wanted| objections.iter().zip(&answers).filter(move |(_, a)| **a == wanted).map(|(o, _)| o);
            disputes.extend(having(Answer::Escalate).cloned());
            open = having(Answer::Accept)
                .filter(|accepted| disputes.iter().all(|other| other.artifact != accepted.artifact))
                .filter_map(|accepted| Some((accepted.reviewer?, accepted.artifact.owner)))
                .collect();
        }
        // Last of all, so that revisions of other artifacts get their review and none follows moderation.
        self.moderation(&disputes)
    }

    fn review_round(&mut self, open: &[(Role, Role)], round_of_plan: u32) -> Replay<Vec<Objection>> {
        self.round += 1;
        let mut turns = Vec::new();
        let mut assigned = Vec::new();
        for reviewer in Role::ALL {
            let authors = open.iter().filter(|(who, _)| *who == reviewer);
            let about: Vec<Artifact> = authors.map(|(_, author)| self.latest(*author)).collect();
            if about.is_empty() {
                continue;
            }
            let name = reviewer.name();
            let path = names::plan_review(self.round, reviewer.name());
            let subjects: Vec<String> = about.iter().map(|artifact| artifact.name()).collect();
            let mut turn =
                Turn::new(name, "review-plan", self.round, format!("Review {}", listed(&subjects)))
                    .writing("review", path.clone(), subjects)
                    .reading_artifacts(about.iter().copied().chain(self.artifacts()))
                    .told("rounds_left", MAX_ROUNDS - round_of_plan);
            if round_of_plan > 1 {
                let responses =
                    about.iter().map(|artifact| names::response(self.round - 1, artifact.owner, name));
                turn = turn
                    .reading("review", [names::plan_review(self.round - 1, name)])
                    .reading("response", responses);
                turn = turn.told("again", "yes");
            }
            self.mark_reviewed(&about, self.documents.contains_key(&path).then_some(name));
            turns.push(turn);
            assigned.push((reviewer, about));
        }
        self.gate(Stage::Review, "one-turn-review", turns)?;
        let found = assigned.iter().map(|(reviewer, about)| self.objections(Some(*reviewer), about));
        Ok(found.collect::<Replay<Vec<_>>>()?.concat())
    }

    fn mark_reviewed(&mut self, artifacts: &[Artifact], reviewer: Option<&'static str>) {
        for artifact in artifacts {
            let reviewers = self.reviewed_by.entry(*artifact).or_default();
            reviewers.extend(reviewer.filter(|name| !reviewers.contains(name)));
        }
    }

    /// Reads this round's review by an agent or the person.
    fn objections(&mut self, reviewer: Option<Role>, about: &[Artifact]) -> Replay<Vec<Objection>> {
        let path = names::plan_review(self.round, reviewer.map_or(PERSON, Role::name));
        let subjects: Vec<String> = about.iter().map(|artifact| artifact.name()).collect();
        let review = Review::parse(&self.body(&path), &subjects);
        let mut objections = Vec::new();
        for (section, artifact) in review.sections.iter().zip(about) {
            // A person may comment on one artifact and leave the others be.
            if reviewer.is_none() && !section.found && review.sections.iter().any(|other| other.found) {
                continue;
            }
            let what = format!("one decision on {}", section.about);
            if !section.decision().ok_or_else(|| Due::unclear(Stage::Review, &path, &what))?.approves() {
                let concerns = section.concerns.iter().map(|concern| concern.concern.clone()).collect();
                objections.push(Objection { artifact: *artifact, reviewer, round: self.round, concerns });
            }
        }
        self.reviews.push(path);
        Ok(objections)
    }

    fn body(&self, path: &str) -> String {
        Document::parse(self.documents.get(path).map_or("", String::as_str)).body
    }

    fn response_path(&self, objection: &Objection) -> String {
        names::response(self.round, objection.artifact.owner, objection.reviewer_name())
    }

    /// Each author answers every request, and writes one new version if it accepts any.
    fn responses(&mut self, objections: &[Objection]) -> Replay<Vec<Answer>> {
        let turns =
            Role::ALL.into_iter().filter_map(|author| self.respond_turn(author, objections)).collect();
        self.gate(Stage::Respond, "respond-to-feedback", turns)?;
        let mut all = Vec::new();
        for objection in objections {
            let path = self.response_path(objection);
            let stated = answers::response(&self.body(&path));
            let answer = stated.map(|stated| stated.value);
            let answer = answer.filter(|answer| *answer != Answer::NoChange || objection.reviewer.is_none());
            let answer = answer
                .ok_or_else(|| Due::unclear(Stage::Respond, &path, "whether it accepts or escalates"))?;
            if answer == Answer::Accept {
                let revised = objection.artifact.next();
                if !self.documents.contains_key(&revised.path()) {
                    let reason = format!(
                        "{path} accepts a revision, but {} is missing. Add it, then resume.",
                        revised.path()
                    );
                    return Err(Box::new(Due::in_place(Stage::Respond, Next::Blocked(None, reason))));
                }
                self.versions[revised.owner as usize] = revised.version;
            }
            all.push(answer);
        }
        Ok(all)
    }

    fn respond_turn(&self, author: Role, objections: &[Objection]) -> Option<Turn> {
        let own: Vec<&Objection> = objections.iter().filter(|o| o.artifact.owner == author).collect();
        let artifact = own.first()?.artifact;
        let mut turn = Turn::new(
            author.name(),
            "respond",
            self.round,
            format!("Answer the reviews of {}", artifact.name()),
        )
        .reading_artifacts([artifact])
        .told("origin", format!("Revised after round {}", self.round));
        for objection in own {
            let reviewer = objection.reviewer_name();
            turn = turn.reading("review", [names::plan_review(self.round, reviewer)]).with_output(Output {
                kind: "response".to_owned(),
                file: format!("response-to-{reviewer}.md"),
                required: true,
                about: vec![artifact.name(), reviewer.to_owned()],
                target: Some(self.response_path(objection)),
            });
            if objection.reviewer.is_none() {
                turn = turn.told("to_person", "yes");
            }
        }
        Some(turn.reading_artifacts(self.artifacts()).with_output(Output {
            kind: author.kind().to_owned(),
            file: format!("{}.md", author.kind()),
            required: false,
            about: Vec::new(),
            target: Some(artifact.next().path()),
        }))
    }

    /// The agent outside each pair writes the next version. Two disputes over one artifact take turns.
    fn moderation(&mut self, disputes: &[Objection]) -> Replay {
        let mut waiting: Vec<&Objection> = disputes.iter().collect();
        while !waiting.is_empty() {
            let mut owners = BTreeSet::new();
            let (now, later): (Vec<_>, Vec<_>) =
                waiting.into_iter().partition(|d| owners.insert(d.artifact.owner));
            let turns = now.iter().filter_map(|dispute| self.moderate_turn(dispute)).collect();
            self.gate(Stage::Moderate, "moderation", turns)?;
            for owner in owners {
                self.versions[owner as usize] += 1;
            }
            waiting = later;
        }
        Ok(())
    }

    fn moderate_turn(&self, dispute: &Objection) -> Option<Turn> {
        let forced = !self.forced.is_empty() && dispute.round == self.round;
        let author = dispute.artifact.owner;
        let reviewer = dispute.reviewer?;
        let current = self.latest(author);
        let moderator = author.third(reviewer);
        let title = format!("Moderate {} between {author} and {reviewer}", current.name());
        // Past the cap there is no response; the author's last one states its position.
        let response = names::response(dispute.round - u32::from(forced), author, reviewer.name());
        let how = if forced { "Forced moderation" } else { "Moderation" };
        let turn = Turn::new(moderator.name(), "moderate", current.next().name(), title)
            .writing(author.kind(), current.next().path(), vec![])
            .reading_artifacts([current])
            .reading("review", [names::plan_review(dispute.round, reviewer.name())])
            .reading("response", [response])
            .reading_artifacts(self.artifacts())
            .told("author", author)
            .told("reviewer", reviewer)
            .told("origin", format!("{how} between {author} and {reviewer} after round {}", dispute.round));
        Some(if forced { turn.told("forced", "yes") } else { turn })
    }

    /// The person's review is a round of its own, and a revision comes back to the person.
    fn persons_gate(&mut self, must_ask: bool) -> Replay {
        while self.documents.contains_key(&names::plan_review(self.round + 1, PERSON)) {
            self.round += 1;
            let about = self.artifacts();
            self.mark_reviewed(&about, Some(PERSON));
            let objections = self.objections(None, &about)?;
            if objections.is_empty() {
                return Ok(());
            }
            self.responses(&objections)?;
        }
        if !must_ask {
            return Ok(());
        }
        let plan = listed(&self.artifacts().map(Artifact::name));
        let reason = format!("The plan ({plan}) waits for you to approve it or ask for a revision.");
        Err(Box::new(Due::in_place(Stage::Approval, Next::Wait(Question::Plan, reason))))
    }
}
