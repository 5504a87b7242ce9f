//! Who wins a race, and what follows.

use tripdeck_protocol::workflow::Workflow;
use tripdeck_protocol::{Note, Protocol, Request, Standing};

use crate::table::*;

const ENTRANTS: [&str; 3] = ["builder-a", "builder-b", "builder-c"];

/// `fails` stands for an entry that fails its checks.
fn tried(verdicts: [&str; 3]) -> Table {
    let mut table = Table::shipped("race");
    for role in ENTRANTS {
        table.builds(&format!("race-1-{role}"), &["a.js"]);
    }
    let standing = |(role, verdict): (&str, &str)| Standing {
        role: role.to_owned(),
        verdict: Some(verdict.to_owned()).filter(|verdict| verdict != "fails"),
        failures: Vec::from_iter((verdict == "fails").then(|| "```\n`test` exited with code 1".to_owned())),
        ..Standing::default()
    };
    let standings: Vec<Standing> = ENTRANTS.into_iter().zip(verdicts).map(standing).collect();
    table.expect("race-1-trial");
    table.save(Workflow.tried(&table.documents, &table.facts, &standings));
    table
}

fn gives_up(table: &mut Table, turn: &str) {
    let note = Note {
        event: Note::TURN_FAILED.to_owned(),
        target: turn.to_owned(),
        impact: "It did not finish".to_owned(),
        sentence: "Log it".to_owned(),
    };
    table.save(Workflow.noted(&table.documents, &table.facts, &[note]));
}

#[test]
fn the_referee_chooses_only_among_those_with_the_best_evidence() {
    for (verdicts, finalists) in [
        (["proved", "checked", "proved"], &["builder-a", "builder-c"][..]),
        (["disputed", "unchecked", "unchecked"], &["builder-b", "builder-c"]),
        (["fails", "fails", "fails"], &ENTRANTS),
    ] {
        assert_eq!(tried(verdicts).turn("race-1-referee").outputs[0].about, finalists);
    }
    let mut table = tried(["proved", "checked", "proved"]);
    let turn = table.turn("race-1-referee");
    assert!(table.hand_in(&turn, "WINNER: builder-b", &[]).unwrap_err().contains("builder-a and builder-c"));
    table.says("race-1-referee", "**Winner**: `Builder-C`\nIt is simpler.");
    assert_eq!(table.turn("race-1").adopts.as_deref(), Some("race-1-builder-c"));
}

#[test]
fn a_clear_winner_needs_no_choice_and_gets_whatever_goes_back() {
    let mut table = tried(["fails", "checked", "disputed"]);
    table.builds("race-1", &["a.js"]).checks(None).says("review-1-referee", ITERATE);
    let turn = table.turn("race-2");
    assert_eq!((turn.role.as_str(), turn.adopts), ("builder-b", None));
}

#[test]
fn what_the_user_asks_during_a_race_is_done_after_it() {
    let mut table = tried(["proved", "fails", "fails"]);
    table.ask(Request::Changes { text: "Use UTC.".to_owned(), comments: Vec::new() });
    table.builds("race-1", &["a.js"]).expect("race-2");
}

#[test]
fn a_race_goes_on_without_an_entrant_who_fails_and_begins_again_if_all_do() {
    let mut table = Table::shipped("race");
    gives_up(&mut table, "race-1-builder-a");
    table.expect("race-1-builder-b race-1-builder-c");
    gives_up(&mut table, "race-1-builder-b");
    gives_up(&mut table, "race-1-builder-c");
    table.expect("blocked: Nobody finished").ask(revise());
    table.builds("race-2-builder-a", &["a.js"]).expect("race-2-builder-b race-2-builder-c");
}
