use tripdeck_protocol::{Next, Question, Remedy, Request, loops};

use crate::table::*;

const HUMAN: &str = "VERDICT: NEEDS_HUMAN\n## Human check\n1. Open `/login`.\n2. See the form.\n## Other\nx";

#[test]
fn without_state_it_says_to_init_first() {
    let mut table = Table::new();
    table.documents.remove("STATE.md");
    assert!(matches!(table.peek(), Next::Refused(_, remedies) if remedies == [Remedy::Begin("loop".into())]));
}

#[test]
fn another_mission_is_a_collision_but_other_white_space_is_not() {
    let mut table = Table::new().with("GOAL.md", "# Goal\nAdd a theme.");
    assert!(
        matches!(table.peek(), Next::Refused(_, remedies) if remedies == [Remedy::Begin("loop-NAME".into())])
    );
    has(&table.reason(), "a mailbox of its own");
    assert!(matches!(Table::new().with("GOAL.md", "# Mission: Limit\n  the\trate.").peek(), Next::Step(_)));
    let legacy =
        Table::new().with("GOAL.md", "Anything").replacing("STATE.md", "mission: Limit the rate.\n", "");
    assert!(matches!(legacy.peek(), Next::Step(_)));
}

#[test]
fn a_log_that_is_ahead_of_the_state_or_behind_what_was_written_is_a_collision() {
    has(
        &Table::new().with("LOG.md", "2026-08-11 | Lead | iteration 3 | x").reason(),
        "LOG.md is at iteration 3",
    );
    let mut table = Table::new();
    table.iterate(&failing(&["a"]));
    has(&table.with("LOG.md", "# Log\n").reason(), "has written iteration 1");
}

#[test]
fn the_collision_check_comes_before_the_verdict_and_the_verdict_before_the_cap() {
    let at_cap = || Table::new().replacing("STATE.md", "iteration: 0", "iteration: 10");
    assert!(matches!(
        at_cap().with("VERDICT.md", "VERDICT: SHIP").with("GOAL.md", "x").peek(),
        Next::Refused(..)
    ));
    assert_eq!(at_cap().with("VERDICT.md", "VERDICT: SHIP").peek(), Next::Done);
    assert!(matches!(at_cap().with("VERDICT.md", HUMAN).peek(), Next::Wait(Question::HumanCheck, _)));
    assert!(matches!(
        at_cap().with("VERDICT.md", "VERDICT: ITERATE").peek(),
        Next::Blocked(Some(Question::Cap), _)
    ));
}

#[test]
fn ship_quotes_its_commits_and_follow_ups() {
    let verdict =
        "VERDICT: SHIP\n## Non-blocking observations\n- Add metrics\n\ncommit: abc1234\ncommit: none (clean)";
    let farewell = loops::farewell(&Table::new().with("VERDICT.md", verdict).documents).unwrap();
    assert_eq!(farewell, "The verdict is SHIP.\ncommit: abc1234\nFollow-ups:\n- Add metrics");
}

#[test]
fn blocked_says_what_the_person_must_decide_until_they_redirect() {
    let mut table = Table::new();
    table.iterate(
        "VERDICT: BLOCKED\n## Blocking issues\nNo key.\n## Guidance for next iteration\nRedis or memory?",
    );
    assert!(table.reason().ends_with("You must decide:\nRedis or memory?"));
    assert!(table.ask(Request::Approve).is_err());
    table.ask(Request::Revise { text: "Memory".into() }).unwrap();
    let turn = table.turn();
    assert_eq!((turn.id.as_str(), turn.brief["notes"].as_str()), ("lead-2", "> Memory"));
}

#[test]
fn needs_human_gives_the_exact_steps_and_approval_evaluates_again_in_the_same_iteration() {
    let mut table = Table::new();
    table.iterate(HUMAN);
    assert!(table.reason().ends_with(":\n1. Open `/login`.\n2. See the form."));
    table.ask(Request::Approve).unwrap();
    let turn = table.judge("VERDICT: SHIP");
    assert_eq!(
        (turn.id.as_str(), turn.iteration, turn.brief.contains_key("confirmed")),
        ("evaluate-1-2", 1, true)
    );
    assert_eq!(table.next(), Next::Done);
}

#[test]
fn needs_human_without_steps_is_sent_back() {
    let mut table = Table::new();
    table.hand_in(&built());
    has(&table.findings(&work(&[("verdict", "VERDICT: NEEDS_HUMAN\nLook at it.")], &[])), "## Human check");
}

#[test]
fn the_cap_summarizes_the_log_and_says_how_to_raise_it() {
    let mut table = Table::new().replacing("STATE.md", "max_iterations: 10", "max_iterations: 1");
    table.iterate(&failing(&["fast"]));
    has(&table.reason(), "iteration 1, evaluator: VERDICT: ITERATE — 1 of 2 criteria pass; failing: fast");
    has(&table.reason(), "Raise the cap to continue");
    let state = loops::with_cap(&table.documents["STATE.md"], 2);
    assert_eq!(table.with("STATE.md", &state).turn().id, "lead-2");
}

#[test]
fn the_same_failing_criteria_are_a_plateau_from_iteration_4_and_not_before() {
    let mut table = Table::new();
    for spelling in ["is fast", "Is  fast", "**is fast**"] {
        table.iterate(&failing(&[spelling, "safe"]));
    }
    assert!(matches!(table.peek(), Next::Blocked(Some(Question::Direction), _)));
    has(&table.reason(), "iterations 2 and 3 both fail is fast and safe");
    table.facts.mailbox.despite_plateau = Some(3);
    table.iterate(&failing(&["is fast", "safe"]));
    has(&table.reason(), "iterations 3 and 4");
}

#[test]
fn fewer_other_or_no_failing_criteria_are_no_plateau() {
    let mut table = Table::new();
    for criteria in [&["a", "b"][..], &["a", "b"], &["a"], &["c"], &[], &[]] {
        table.iterate(&failing(criteria));
    }
    assert_eq!(table.turn().id, "lead-7");
}

#[test]
fn otherwise_the_iteration_goes_up_and_the_status_is_running() {
    let mut table = Table::new();
    table.turn();
    has(&table.documents["STATE.md"], "schema: 1\niteration: 1\nmax_iterations: 10\nstatus: running\n");
}

#[test]
fn once_is_exactly_one_iteration_and_otherwise_they_chain() {
    let mut table = Table::new();
    table.facts.mailbox.until = Some(1);
    table.iterate(&failing(&["a"]));
    assert_eq!(table.next(), Next::Idle("Iteration 1 ended with ITERATE.".into()));
    table.facts.mailbox.until = None;
    table.iterate(&failing(&["b"]));
    assert_eq!(table.turn().id, "lead-3");
}
