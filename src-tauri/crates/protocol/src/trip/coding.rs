//! The coding phase and follow-ups: which results hold for the code as it is, and what is missing.

use super::answers::{self, TestResult};
use super::due::{Due, Stage};
use super::names::{LEAD, Role, Series};
use super::plan::Position;
use super::planning::Planning;
use super::review::Review;
use super::rollback::Rollback;
use super::turns::ROLLBACK;
use crate::document::{Document, Head};
use crate::text::{counted, excerpt};
use crate::{Access, Chore, Documents, Facts, Input, Next, Place, Question, Turn, results};

/// A numbered document of the coding phase.
pub(super) struct Record {
    pub series: Series,
    pub number: u32,
    pub document: Document,
}

impl Record {
    pub fn path(&self) -> String {
        self.series.path(self.number)
    }

    fn stamp(&self, label: &str) -> u32 {
        self.document.number(label).unwrap_or(0)
    }

    pub fn review(&self) -> Review {
        Review::parse(&self.document.body, &["code".to_owned()])
    }

    fn is_dispute(&self) -> bool {
        self.series == Series::CHECKS && results::is_dispute(&self.document.body)
    }

    /// What a failing result found, a line each.
    fn findings(&self) -> Vec<String> {
        let body = &self.document.body;
        let found: Vec<String> = match self.series {
            Series::CODE_REVIEW | Series::PERSONS_REVIEW => {
                self.review().all_concerns().map(|c| c.concern.clone()).collect()
            }
            Series::CHECKS => results::failures(body),
            _ => answers::test_result(body).map(|stated| stated.reasons).into_iter().collect(),
        };
        found.iter().map(|finding| excerpt(finding, 300)).collect()
    }
}

pub(super) struct Coding<'a> {
    documents: &'a Documents,
    facts: &'a Facts,
    /// Counts from 1, and goes up with each rollback that carries.
    pub plan: u32,
    pub records: Vec<Record>,
}

/// What building a turn needs beyond the coding records.
struct Context<'a> {
    planning: &'a Planning<'a>,
    rollbacks: &'a [Rollback],
}

impl<'a> Coding<'a> {
    pub fn read(documents: &'a Documents, facts: &'a Facts, plan: u32) -> Self {
        let all = [
            Series::IMPLEMENT,
            Series::PREPARE,
            Series::DISCOVER,
            Series::CHECKS,
            Series::CODE_REVIEW,
            Series::TEST,
            Series::REQUEST,
            Series::FOLLOWUP,
            Series::PERSONS_REVIEW,
        ];
        let read = |series: Series| {
            let record = move |number| Record {
                series,
                number,
                document: Document::parse(&documents[&series.path(number)]),
            };
            series.numbers(documents).into_iter().map(record)
        };
        Self { documents, facts, plan, records: all.into_iter().flat_map(read).collect() }
    }

    fn of(&self, series: Series) -> impl DoubleEndedIterator<Item = &Record> {
        self.records.iter().filter(move |record| record.series == series && record.stamp("plan") == self.plan)
    }

    pub fn last(&self, series: Series) -> Option<&Record> {
        self.of(series).next_back()
    }

    pub fn has_begun(&self) -> bool {
        self.records.iter().any(|record| record.stamp("plan") == self.plan)
    }

    /// The number of fixes so far. It goes on upward across rollbacks and follow-ups.
    pub fn iteration(&self) -> u32 {
        self.records.iter().map(|record| record.stamp("iteration")).max().unwrap_or(0)
    }

    /// The number of the current plan's last follow-up request, or 0.
    fn followup(&self) -> u32 {
        self.last(Series::REQUEST).map_or(0, |request| request.number)
    }

    /// Whether a result is about this plan, this iteration and these changes. Checks must have seen this very code.
    pub fn holds(&self, record: &Record) -> bool {
        record.stamp("plan") == self.plan
            && record.stamp("iteration") == self.iteration()
            && self.facts.has_changes_of(record.document.field("tree"))
            && (record.series != Series::CHECKS
                || (record.document.field("tree") == Some(&self.facts.tree)
                    && record.document.number("configuration") == self.facts.checks))
    }

    /// The last result counts or none does, so an old approval cannot outlive a newer objection.
    fn current(&self, series: Series) -> Option<&Record> {
        self.last(series).filter(|record| self.holds(record))
    }

    /// Adds the fields that place a document in the trip.
    pub fn stamped(&self, head: Head) -> Head {
        let followup = Some(self.followup()).filter(|number| *number > 0);
        head.field("Plan", self.plan).field("Iteration", self.iteration()).optional("Follow-up", followup)
    }

    pub fn due(&self, planning: &Planning, rollbacks: &[Rollback]) -> Due {
        let context = Context { planning, rollbacks };
        let launch = self.launch(&context);
        if !launch.is_empty() {
            return Due::at(Stage::Build, Position::new("coding", "concurrent-launch"), Next::Turns(launch));
        }
        let open = self.interrupted_fix(&context).or_else(|| self.followup_work(&context));
        let open = open.or_else(|| self.persons_changes(&context)).or_else(|| self.verification(&context));
        open.unwrap_or_else(|| {
            if !self.facts.unchanged {
                return Due::at(Stage::Done, Position::done(), Next::Done);
            }
            let reason = "The review and the test passed, but the code is back to what it was at the start. \
                          Ask for changes with a comment on the code, or propose a rollback.";
            Due::in_place(Stage::Build, Next::Blocked(None, reason.to_owned()))
        })
    }

    fn launch(&self, context: &Context) -> Vec<Turn> {
        let missing = |series| self.last(series).is_none();
        let mut turns = Vec::new();
        turns.extend(missing(Series::IMPLEMENT).then(|| self.implement(context, "Implement the design")));
        turns.extend(missing(Series::PREPARE).then(|| self.prepare(context, "Prepare the E2E scenarios")));
        turns.extend(missing(Series::DISCOVER).then(|| {
            self.turn(context, Role::Architect.name(), Series::DISCOVER, "report", "Discover the codebase")
        }));
        // One writer at a time: the first has the worktree.
        for turn in turns.iter_mut().skip(1) {
            turn.place = Place::Scratch;
        }
        turns
    }

    fn is_answered(&self, path: &str) -> bool {
        self.records.iter().any(|record| record.document.field("answers") == Some(path))
    }

    /// What the person sent the code back for, oldest first.
    fn persons_changes(&self, context: &Context) -> Option<Due> {
        let review = self.of(Series::PERSONS_REVIEW).find(|review| !self.is_answered(&review.path()))?;
        Some(self.fix(context, review, false))
    }

    /// A fix that proposed a rollback in vain is still owed, even if it changed the code on the way.
    fn interrupted_fix(&self, context: &Context) -> Option<Due> {
        context.rollbacks.iter().filter(|rollback| rollback.plan == self.plan).find_map(|rollback| {
            let path = rollback.answers.as_deref().filter(|path| !self.is_answered(path))?;
            let failing = self.records.iter().find(|record| record.path() == path)?;
            Some(self.fix(context, failing, rollback.proposer == Some(Role::Planner)))
        })
    }

    /// The lead's turn on the last request, then the turn of whichever agent it was routed to.
    fn followup_work(&self, context: &Context) -> Option<Due> {
        let request = self.last(Series::REQUEST)?;
        let answered =
            |series| self.last(series).filter(|record| record.stamp("follow-up") == request.number);
        let routed = Some(request).filter(|request| request.document.field("routed to").is_some());
        let Some(report) = routed.or_else(|| answered(Series::FOLLOWUP)) else {
            let title = format!("Handle follow-up request {}", request.number);
            let turn = self.turn(context, LEAD, Series::FOLLOWUP, "report", &title);
            let turn = self.with_results(turn, &[Series::IMPLEMENT, Series::CODE_REVIEW, Series::TEST]);
            return Some(self.turn_due(Stage::Build, Turn { access: Access::WriteOneFile, ..turn }));
        };
        let (series, stage, turn) = match Role::parse(report.document.field("routed to")?)? {
            Role::Constructor => {
                let turn = self.implement(context, "Implement the follow-up");
                (
                    Series::IMPLEMENT,
                    Stage::Build,
                    self.with_results(turn, &[Series::CODE_REVIEW, Series::TEST]),
                )
            }
            Role::Architect => (Series::CODE_REVIEW, Stage::CodeReview, self.review_code(context)),
            Role::Planner => (Series::TEST, Stage::Test, self.test(context)),
        };
        // Where the code changed, checks come first, and the ordinary order reaches these two anyway.
        let in_order = series == Series::IMPLEMENT || self.verification(context).is_none();
        (answered(series).is_none() && in_order).then(|| self.turn_due(stage, turn))
    }

    /// Checks, then the Architect's review, then the Planner's test, each gating the next.
    fn verification(&self, context: &Context) -> Option<Due> {
        if let Some(dispute) = self.current(Series::CHECKS).filter(|checks| checks.is_dispute()) {
            return Some(self.fix(context, dispute, false));
        }
        if self.facts.checks.is_some() {
            let Some(checks) = self.current(Series::CHECKS) else {
                let id = format!("checks-{}", Series::CHECKS.next_number(self.documents));
                return Some(Due::at(
                    Stage::Build,
                    self.position(self.iteration()),
                    Next::Chore(id, Chore::Checks),
                ));
            };
            if answers::test_result(&checks.document.body)
                .is_none_or(|stated| stated.value != TestResult::Pass)
            {
                return Some(self.fix(context, checks, false));
            }
        }
        let Some(review) = self.current(Series::CODE_REVIEW) else {
            return Some(self.turn_due(Stage::CodeReview, self.review_code(context)));
        };
        match review.review().sections[0].decision() {
            None => return Some(Due::unclear(Stage::CodeReview, &review.path(), "one decision")),
            Some(decision) if !decision.approves() => return Some(self.fix(context, review, false)),
            Some(_) => {}
        }
        let Some(test) = self.current(Series::TEST) else {
            return Some(self.turn_due(Stage::Test, self.test(context)));
        };
        match answers::test_result(&test.document.body).map(|stated| stated.value) {
            None => Some(Due::unclear(Stage::Test, &test.path(), "one result")),
            Some(TestResult::Pass | TestResult::Skipped) => None,
            Some(result) => Some(self.fix(context, test, result == TestResult::FixScenarios)),
        }
    }

    /// The fixes since the plan was fixed, the last follow-up began, or the person last asked for changes.
    fn fixes(&self) -> u32 {
        let floor = self.last(Series::PERSONS_REVIEW).map_or(0, |review| review.stamp("iteration"));
        let reports = self.of(Series::IMPLEMENT).chain(self.of(Series::PREPARE));
        let disputes: Vec<String> =
            self.of(Series::CHECKS).filter(|checks| checks.is_dispute()).map(Record::path).collect();
        let is_fix = |r: &&Record| {
            r.document.field("answers").is_some_and(|path| !disputes.iter().any(|dispute| dispute == path))
                && r.stamp("follow-up") == self.followup()
                && r.stamp("iteration") > floor
        };
        reports.filter(is_fix).count() as u32
    }

    fn fix(&self, context: &Context, failing: &Record, scenarios: bool) -> Due {
        let cap = self.facts.trip.coding_iterations;
        let by_person = failing.series == Series::PERSONS_REVIEW;
        if self.fixes() >= cap && !by_person && !failing.is_dispute() {
            let findings: String =
                failing.findings().iter().map(|finding| format!("\n- {finding}")).collect();
            let reason = format!(
                "The trip has reached its cap of {}. Still open, from {}:{findings}\n\
                 Raise the cap to continue, or propose a rollback.",
                counted(cap as usize, "coding iteration"),
                failing.path()
            );
            return Due::in_place(Stage::Build, Next::Blocked(Some(Question::Cap), reason));
        }
        let turn = if let Some(commit) = failing.document.field("merges") {
            let mut turn = self.implement(context, "Resolve the merge conflicts");
            // A merge is committed whole or not at all.
            turn.outputs.retain(|output| output.file != ROLLBACK);
            Turn { merges: Some(commit.to_owned()), ..turn.told("merging", "yes") }
        } else if by_person {
            let turn =
                self.implement(context, "Make the changes that the user asked for").told("by_person", "yes");
            // The user's review comes first, and then what the Architect left open.
            let turn = turn.reading(input_kind(failing.series), [failing.path()]);
            self.with_results(turn, &[Series::CODE_REVIEW])
        } else if scenarios {
            self.prepare(context, "Fix the E2E scenarios")
        } else {
            let title = failing.document.title.as_deref().unwrap_or("the review").to_lowercase();
            let turn = self.implement(context, &format!("Fix the findings of {title}"));
            self.with_results(turn, if failing.series == Series::TEST { &[Series::CODE_REVIEW] } else { &[] })
        };
        let turn = turn.reading(input_kind(failing.series), [failing.path()]).told("answers", failing.path());
        self.turn_due(Stage::Build, Turn { iteration: self.iteration() + 1, ..turn })
    }

    fn position(&self, iteration: u32) -> Position {
        if self.followup() > 0 {
            Position::followup()
        } else if self.fixes() > 0 || iteration > self.iteration() {
            Position::new("coding", &format!("iteration-{iteration}"))
        } else {
            Position::new("coding", "review-and-testing")
        }
    }

    fn turn_due(&self, stage: Stage, turn: Turn) -> Due {
        Due::at(stage, self.position(turn.iteration), Next::Turns(vec![turn]))
    }

    fn turn(&self, context: &Context, role: &str, series: Series, kind: &str, title: &str) -> Turn {
        let number = series.next_number(self.documents);
        let about = if kind == "review" { vec!["code".to_owned()] } else { Vec::new() };
        let mut turn = Turn::new(role, series.kind, number, title.to_owned())
            .writing(kind, series.path(number), about)
            .reading_artifacts(context.planning.artifacts())
            .told("number", number)
            .told("plan", self.plan);
        if let Some(request) = self.last(Series::REQUEST) {
            turn = turn.told("followup", request.number).told("request", &request.document.body);
            turn = self.with_results(turn, &[Series::REQUEST, Series::FOLLOWUP]);
        }
        // A turn that proposed a rollback published nothing under its number, so its repeat needs a new id.
        let first_id = turn.id.clone();
        for rollback in context.rollbacks {
            if rollback.turn.as_ref() == Some(&turn.id) {
                turn.id = format!("{first_id}-after-rollback-{}", rollback.number);
                if rollback.plan == self.plan {
                    turn = turn.reading("rollback", [rollback.path()]).reading("vote", rollback.vote_paths());
                    turn = turn.told("voted_down", "yes");
                }
            }
        }
        if role != LEAD {
            turn = turn.may_write("rollback", ROLLBACK);
        }
        turn.during(context.planning.round, self.iteration())
    }

    /// Adds the current plan's last document of each series.
    pub fn with_results(&self, turn: Turn, series: &[Series]) -> Turn {
        series.iter().fold(turn, |turn, series| {
            turn.reading(input_kind(*series), self.last(*series).map(Record::path))
        })
    }

    fn implement(&self, context: &Context, title: &str) -> Turn {
        let mut turn = self.turn(context, Role::Constructor.name(), Series::IMPLEMENT, "report", title);
        if self.last(Series::IMPLEMENT).is_none() {
            let by_agent = |path: &&String| !path.ends_with("-person.md");
            // What reviewers raised while approving never blocks, but the builder should know it.
            turn = turn.reading("plan-review", context.planning.reviews.iter().filter(by_agent).cloned());
        }
        let has_built = self.records.iter().any(|record| record.series == Series::IMPLEMENT)
            || context.rollbacks.iter().any(|r| r.changed_code && r.proposer == Some(Role::Constructor));
        if !has_built {
            turn = turn.told("must_change", "yes");
        }
        Turn { access: Access::Write, ..self.with_results(turn, &[Series::IMPLEMENT, Series::DISCOVER]) }
    }

    fn prepare(&self, context: &Context, title: &str) -> Turn {
        let turn = self.turn(context, Role::Planner.name(), Series::PREPARE, "report", title);
        Turn { access: Access::Write, ..self.with_results(turn, &[Series::PREPARE, Series::IMPLEMENT]) }
    }

    fn review_code(&self, context: &Context) -> Turn {
        let turn =
            self.turn(context, Role::Architect.name(), Series::CODE_REVIEW, "review", "Review the code");
        let earlier = [
            Series::DISCOVER,
            Series::IMPLEMENT,
            Series::PREPARE,
            Series::CHECKS,
            Series::CODE_REVIEW,
            Series::PERSONS_REVIEW,
        ];
        let mut turn = self.with_results(turn, &earlier).told("tree", &self.facts.tree).with_changes();
        if let Some(tree) = self.last(Series::CODE_REVIEW).and_then(|review| review.document.field("tree")) {
            turn.inputs.push(Input::ChangesSince { tree: tree.to_owned() });
            turn = turn.told("again", "yes");
        }
        turn
    }

    fn test(&self, context: &Context) -> Turn {
        let turn = self.turn(context, Role::Planner.name(), Series::TEST, "test-report", "Test end to end");
        let turn = self.with_results(turn, &[Series::PREPARE, Series::IMPLEMENT, Series::TEST]);
        let mut turn = turn.told("tree", &self.facts.tree);
        if let Some(line) =
            self.of(Series::PREPARE).rev().find_map(|it| answers::e2e_command(&it.document.body))
        {
            turn = turn.told("e2e_command", line);
        }
        Turn { access: Access::Run, ..turn }
    }
}

/// What the agent contract calls a document of this series.
fn input_kind(series: Series) -> &'static str {
    match series {
        Series::CHECKS => "check-log",
        Series::CODE_REVIEW | Series::PERSONS_REVIEW => "review",
        Series::TEST => "test-report",
        Series::REQUEST => "request",
        _ => "report",
    }
}
