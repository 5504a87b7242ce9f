//! Random agents, in random order, with a person who answers and meddles at random.
//!
//! The oracle keeps its own record of what the agents said, and never asks the protocol's parsers.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use tripdeck_protocol::trip::Trip;
use tripdeck_protocol::{Next, Protocol, Question, Request, Step, Submission, Turn};

use crate::table::*;

struct Dice(Vec<u8>, usize);

impl Dice {
    fn roll(&mut self) -> u8 {
        self.1 += 1;
        self.0[self.1 % self.0.len()]
    }

    fn chance(&mut self, percent: u32) -> bool {
        u32::from(self.roll()) * 100 < percent * 256
    }
}

#[derive(Default)]
struct Oracle {
    /// Turns that were handed out and are not in yet.
    owed: BTreeSet<String>,
    /// Requests for revision that are neither withdrawn nor moderated, as (reviewer, kind).
    disputes: BTreeSet<(String, String)>,
    /// The tree that the last check run, code review and test each passed on, if it passed.
    passed: BTreeMap<&'static str, Option<String>>,
}

impl Oracle {
    fn holds(&self, gate: &str, table: &Table) -> bool {
        (gate == "checks" && table.facts.checks.is_none())
            || self.passed.get(gate) == Some(&Some(table.facts.tree.clone()))
    }

    fn check_gates(&mut self, turns: &[Turn], table: &Table) {
        let due: BTreeSet<String> = turns.iter().map(|turn| turn.id.clone()).collect();
        // A vote interrupts the launch, and a rollback that carries abandons it.
        if !turns.iter().any(|turn| turn.task == "vote" || turn.brief.contains_key("after_rollback")) {
            assert!(self.owed.is_subset(&due), "{:?} were left behind for {due:?}", self.owed);
        }
        self.owed = due;
        for turn in turns {
            match turn.task.as_str() {
                "implement" => assert!(self.disputes.is_empty(), "coding began over {:?}", self.disputes),
                "review-code" => assert!(self.holds("checks", table), "reviewed before the checks passed"),
                "test" => assert!(
                    self.holds("checks", table) && self.holds("review", table),
                    "tested unapproved code"
                ),
                _ => {}
            }
        }
    }

    fn act(&mut self, turn: &Turn, tree: &str, dice: &mut Dice) -> Submission {
        self.owed.remove(&turn.id);
        let kind = |name: &str| name.split('-').next().unwrap().to_owned();
        let changed =
            if turn.access.keeps_changes() && dice.chance(70) { vec!["file".to_owned()] } else { vec![] };
        if turn.outputs.iter().any(|output| output.kind == "rollback") && dice.chance(7) {
            return Submission { changed, ..propose(turn) };
        }
        match turn.task.as_str() {
            "review-plan" => review(turn, |about| {
                let dispute = (turn.role.clone(), kind(about));
                self.disputes.remove(&dispute);
                dice.chance(40) && self.disputes.insert(dispute)
            }),
            "respond" => respond(turn, |_| dice.chance(25)),
            "moderate" => {
                self.disputes.retain(|(_, about)| *about != turn.outputs[0].kind);
                least(turn)
            }
            "review-code" => {
                let approves = dice.chance(70);
                self.passed.insert("review", approves.then(|| tree.to_owned()));
                review(turn, |_| !approves)
            }
            "test" => {
                let result =
                    ["Pass", "Pass", "Skipped", "Fail", "Fix scenarios"][usize::from(dice.roll() % 5)];
                self.passed.insert("test", (!result.starts_with('F')).then(|| tree.to_owned()));
                test_report(result)
            }
            "vote" => vote(if dice.chance(35) { "support" } else { "oppose" }),
            "followup" => {
                let route = ["none", "planner", "architect", "constructor"][usize::from(dice.roll() % 4)];
                Submission { changed, ..files(&[("report.md", &format!("Route: {route}"))]) }
            }
            _ if turn.brief.contains_key("must_change") => least(turn),
            _ => Submission { changed, ..least(turn) },
        }
    }
}

fn play(mut dice: Dice) {
    let (mut table, mut oracle) = (Table::new(), Oracle::default());
    table.facts.checks = dice.chance(50).then_some(1);
    (table.facts.ask_plan, table.facts.trip.ask_rollback) = (dice.chance(25), dice.chance(25));
    let mut interventions = 4;
    for _ in 0..1000 {
        match Trip.next(&table.documents, &table.facts) {
            Next::Step(step) => table.commit(step),
            Next::Chore(..) => {
                table.checks_pass = dice.chance(80);
                oracle.passed.insert("checks", table.checks_pass.then(|| table.facts.tree.clone()));
                table.run_checks();
            }
            Next::Turns(turns) => {
                oracle.check_gates(&turns, &table);
                let turn = &turns[usize::from(dice.roll()) % turns.len()];
                assert!(!table.findings(turn, &Submission::default()).is_empty(), "{} passes empty", turn.id);
                if interventions > 0 && oracle.owed.len() == 1 && dice.chance(5) {
                    // The code changes while the turn is out, so what it saw is no longer there.
                    interventions -= 1;
                    let work = oracle.act(turn, &table.facts.tree, &mut dice);
                    table.edit_code();
                    table.publish(turn, &work);
                } else {
                    let work = oracle.act(turn, &table.facts.tree, &mut dice);
                    table.publish(turn, &work);
                }
            }
            end => {
                if end == Next::Done {
                    assert!(
                        ["checks", "review", "test"].iter().all(|gate| oracle.holds(gate, &table)),
                        "done but stale"
                    );
                }
                let (text, yes) = ("Because.".to_owned(), dice.chance(60));
                let request = match end {
                    _ if interventions == 0 => return check_history(&table.commits),
                    Next::Wait(Question::Plan, _) if yes => Request::Approve,
                    Next::Wait(Question::Plan, _) => Request::Revise { text },
                    Next::Wait(..) | Next::AtLimit(Question::Vote, ..) => {
                        Request::Vote { support: yes, reason: text }
                    }
                    Next::Done if yes => Request::Followup { text },
                    _ if dice.chance(40) => Request::Changes { text, comments: vec![] },
                    _ => Request::Rollback { reason: text },
                };
                interventions -= 1;
                table.ask(request).unwrap();
            }
        }
    }
    panic!("the trip neither ended nor waited");
}

/// Ids are unique, the log only grows, and nothing but the runner's fields is ever rewritten.
fn check_history(commits: &[Step]) {
    let content = |text: &str| -> Vec<String> {
        let is_runners =
            |line: &&str| line.starts_with("- **Status**") || line.starts_with("- **Reviewed-by**");
        text.lines().filter(|line| !is_runners(line)).map(str::to_owned).collect()
    };
    let (mut ids, mut files) = (BTreeSet::new(), BTreeMap::<&String, &String>::new());
    for commit in commits {
        assert!(ids.insert(&commit.id), "{} was used twice", commit.id);
        for (path, text) in &commit.writes {
            match (files.insert(path, text), path.as_str()) {
                (None, _) | (_, "plan.md") => {}
                (Some(before), "event-log.md") => assert!(text.starts_with(before)),
                (Some(before), _) => assert_eq!(content(before), content(text), "{path} was overwritten"),
            }
        }
    }
}

#[test]
fn a_trip_ends_or_waits_passes_no_gate_early_and_is_never_done_on_a_stale_approval() {
    let cases = if std::env::var_os("TRIPDECK_FULL").is_some() { 400 } else { 20 };
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 0, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]));
    let outcome = runner.run(&prop::collection::vec(any::<u8>(), 499), |rolls| {
        play(Dice(rolls, 0));
        Ok(())
    });
    outcome.unwrap();
}
