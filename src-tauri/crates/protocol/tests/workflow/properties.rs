//! Whatever a workflow says, and whatever its agents and its user do, `done` rests on approvals of the final code.
//!
//! The test keeps its own account of who said what about which code, and never reads the protocol's documents.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tripdeck_protocol::workflow::{self, Action, Workflow};
use tripdeck_protocol::{Chore, Next, Protocol, Question, Request, Standing, Turn};

use crate::table::*;

const PATHS: [&str; 4] = ["src/a.js", "src/auth/b.js", "docs/c.md", "tests/d.js"];

/// Many of these are unsound, and loading must refuse those.
fn random_workflow(choices: &[(u8, u8, u8)]) -> String {
    let step = |(index, (action, paths, way_back)): (usize, &(u8, u8, u8))| {
        let actions = [
            "role = 'builder'",
            "role = 'writer'",
            "role = 'planner'",
            "run = 'checks'",
            "run = 'checks'; expect = 'fail'",
            "judges = ['security']",
            "judges = ['security', 'style']",
            "judges = ['style']; max = 1",
            "ask = 'Go on?'",
            "race = ['builder', 'writer']; judges = ['style']",
        ];
        let action =
            if index == 0 { [0, 0, 0, 2, 9][usize::from(*action) % 5] } else { usize::from(*action) % 10 };
        let mut step = format!("s{index}: {}", actions[action]);
        if index > 0 && paths % 3 == 0 {
            step += ["; paths = ['src/auth']", "; paths = ['*.md']"][usize::from(paths % 2)];
        }
        if (3..=8).contains(&action) && way_back % 3 == 0 {
            step += &format!("; on_fail = 's{}'", usize::from(way_back / 3) % index);
        }
        step
    };
    let steps: Vec<String> = choices.iter().enumerate().map(step).collect();
    with_steps(&steps.iter().map(String::as_str).collect::<Vec<_>>())
}

struct Game {
    table: Table,
    /// Goes up with each change to the run's own diff.
    version: u32,
    /// By step and judge, or `user`: the version of their last word, and whether that was an approval.
    last_words: BTreeMap<(String, String), (u32, bool)>,
    /// The tree and the settings with which the checks last passed.
    passed: Option<(String, Option<u32>)>,
    turn_ids: BTreeSet<String>,
    times_done: u32,
}

impl Game {
    fn play(&mut self, choice: u8, other: u8) {
        if other.is_multiple_of(8) {
            self.user_acts(choice);
        }
        let next = self.table.next();
        assert_eq!(next, self.table.next());
        match next {
            Next::Step(step) => self.table.save(step),
            // Of several, any may finish first, and the run may be killed before the others do.
            Next::Turns(turns) => self.take(&turns[usize::from(other) % turns.len()], choice),
            Next::Chore(_, Chore::Trial(entrants)) => {
                let verdict =
                    |index: usize| ["proved", "checked"][usize::from(choice >> index) % 2].to_owned();
                let standings = entrants.iter().enumerate().map(|(index, entrant)| Standing {
                    role: entrant.role.clone(),
                    verdict: Some(verdict(index)),
                    ..Standing::default()
                });
                let step =
                    Workflow.tried(&self.table.documents, &self.table.facts, &standings.collect::<Vec<_>>());
                self.table.save(step);
            }
            Next::Chore(..) => {
                let fails = choice.is_multiple_of(4);
                self.table.checks(fails.then_some("test"));
                self.passed = (!fails).then(|| (self.table.facts.tree.clone(), self.table.facts.checks));
            }
            Next::Wait(question, reason) if !choice.is_multiple_of(4) => {
                self.table.ask(Request::Approve);
                if question != Question::HumanCheck {
                    let step = reason.split('`').nth(1).unwrap().to_owned();
                    self.last_words.insert((step, "user".to_owned()), (self.version, true));
                }
            }
            Next::Wait(..) | Next::Blocked(..) => drop(self.table.ask(revise())),
            Next::Done => {
                self.check_done();
                self.user_acts(choice);
            }
            other => panic!("{other:?}"),
        }
    }

    fn user_acts(&mut self, choice: u8) {
        let text = "More.".to_owned();
        let request = match choice % 7 {
            0 | 1 => {
                self.version += 1;
                return self.table.edit(&[PATHS[usize::from(choice / 7) % 4]]);
            }
            2 => return self.table.update(),
            3 => return self.table.facts.checks = self.table.facts.checks.map(|revision| revision + 1),
            4 => Request::Followup { text },
            5 => Request::Changes { text, comments: Vec::new() },
            _ => Request::Note { text },
        };
        if let Ok(step) = Workflow.answer(&self.table.documents, &self.table.facts, &request) {
            self.table.save(step);
        }
    }

    fn take(&mut self, turn: &Turn, choice: u8) {
        let output = &turn.outputs[0];
        let verdicts =
            [SHIP, SHIP, SHIP, SHIP, SHIP, SHIP, ITERATE, ITERATE, NEEDS_HUMAN, BLOCKED, "Fine by me."];
        let text = match output.kind.as_str() {
            "verdict" => verdicts[usize::from(choice) % verdicts.len()].to_owned(),
            "choice" => format!("WINNER: {}", output.about[usize::from(choice) % output.about.len()]),
            _ => SHIP.to_owned(),
        };
        let path = PATHS[usize::from(choice) % 4];
        let changed =
            if turn.access.keeps_changes() && !choice.is_multiple_of(5) { vec![path] } else { Vec::new() };
        let tree = self.table.facts.tree.clone();
        if self.table.hand_in(turn, &text, &changed).is_err() {
            return;
        }
        assert!(self.turn_ids.insert(turn.id.clone()), "{} was taken twice", turn.id);
        assert!(turn.role != "writer" || changed.iter().all(|path| path.starts_with("docs/")));
        self.version += u32::from(self.table.facts.tree != tree);
        if output.kind == "verdict" {
            self.last_words.insert((turn.task.clone(), turn.role.clone()), (self.version, text == SHIP));
        }
    }

    fn check_done(&mut self) {
        let facts = &self.table.facts;
        assert_eq!(self.passed, Some((facts.tree.clone(), facts.checks)), "the checks are stale");
        let definition = &facts.workflow.definition;
        for (index, stage) in definition.steps.iter().enumerate() {
            let changed = |wanted: &str| facts.workflow.changed.iter().any(|path| path.contains(wanted));
            let paths = stage.paths.as_ref().map(|paths| paths.written()[0].replace('*', ""));
            let approvers = match &stage.action {
                _ if paths.is_some_and(|paths| !changed(&paths)) => Vec::new(),
                Action::Judge(judges) => judges.clone(),
                Action::Ask(_) if index > definition.last_writer() => vec!["user".to_owned()],
                _ => Vec::new(),
            };
            for approver in approvers {
                let key = (stage.name.clone(), approver);
                assert_eq!(self.last_words.get(&key), Some(&(self.version, true)), "{key:?}");
            }
        }
        self.times_done += u32::from(!self.last_words.is_empty());
    }
}

#[test]
fn no_run_is_done_on_a_stale_or_missing_approval() {
    let cases = if std::env::var_os("TRIPDECK_FULL").is_some() { 2000 } else { 120 };
    let config =
        Config { cases, rng_seed: RngSeed::Fixed(27), failure_persistence: None, ..Config::default() };
    let inputs =
        (prop::collection::vec(any::<(u8, u8, u8)>(), 2..7), prop::collection::vec(any::<(u8, u8)>(), 50));
    let times_done = std::cell::Cell::new(0);
    let outcome = TestRunner::new(config).run(&inputs, |(steps, moves)| {
        let text = random_workflow(&steps);
        if workflow::load(&text).is_ok() {
            let table = Table::of(&text);
            let mut game = Game {
                table,
                version: 0,
                last_words: BTreeMap::new(),
                passed: None,
                turn_ids: BTreeSet::new(),
                times_done: 0,
            };
            moves.into_iter().for_each(|(choice, other)| game.play(choice, other));
            times_done.set(times_done.get() + game.times_done);
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(
        times_done.get() > cases / 4,
        "only {} runs with an approver got as far as done",
        times_done.get()
    );
}
