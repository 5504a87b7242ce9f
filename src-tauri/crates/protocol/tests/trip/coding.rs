use tripdeck_protocol::trip::Trip;
use tripdeck_protocol::{Access, CheckResult, Input, Next, Place, Protocol, ScenarioRights};

use crate::table::*;

#[test]
fn the_launch_is_concurrent_with_one_writer_in_the_worktree() {
    let mut table = Table::at("implement");
    assert_eq!(table.due_names(), ["constructor:implement", "planner:prepare", "architect:discover"]);
    let limits: Vec<_> = table.due().iter().map(|turn| (turn.place, turn.access)).collect();
    assert_eq!(
        limits,
        [(Place::Worktree, Access::Write), (Place::Scratch, Access::Write), (Place::Scratch, Access::Read)]
    );
}

#[test]
fn scenarios_that_did_not_apply_are_prepared_again_on_the_constructors_code() {
    let mut table = Table::at("implement");
    table.play("constructor", least);
    assert_eq!(table.turn_of("planner").place, Place::Worktree);
}

#[test]
fn the_first_implementation_must_change_something() {
    let mut table = Table::at("implement");
    let turn = table.turn_of("constructor");
    assert!(table.findings(&turn, &files(&[("report.md", "Done.")]))[0].contains("No file was changed"));
}

#[test]
fn the_architect_reviews_analytically_and_runs_nothing() {
    let table = Table::done();
    assert!(table.turns.iter().filter(|turn| turn.role == "architect").all(|turn| !turn.commands));
    assert!(
        table.turns.iter().find(|turn| turn.task == "review-code").unwrap().inputs.contains(&Input::Changes)
    );
}

#[test]
fn the_architects_review_gates_the_planners_test_on_the_same_tree() {
    let mut table = Table::at("review-code");
    assert_eq!(table.due_names(), ["architect:review-code"]);
    table.round(least);
    assert_eq!(table.due_names(), ["planner:test"]);
    assert_eq!(table.run(least), Next::Done);
    for path in ["reviews/code-1-architect.md", "reviews/test-1-planner.md"] {
        assert!(table.documents[path].contains("\nTree: tree-1\n"), "{path}");
    }
}

#[test]
fn failing_checks_go_to_the_constructor_before_any_review() {
    let mut table = Table::at("implement");
    (table.facts.checks, table.checks_pass) = (Some(1), false);
    table.round(least);
    let fix = table.turn_of("constructor");
    assert!(fix.iteration == 1 && reads(&fix, "reports/checks-1.md"));
    assert!(table.documents["reports/checks-1.md"].contains("1 != 2"));
}

#[test]
fn iteration_is_fix_then_review_then_test_until_approved() {
    let mut table = Table::at("test");
    table.round(|_| test_report("Fail"));
    assert!(reads(&table.turn_of("constructor"), "reviews/test-1-planner.md"));
    assert_eq!(table.position(), "coding/iteration-1");
    // Even a fix that changes nothing is reviewed and tested again.
    table.round(|_| files(&[("report.md", "It was the test.")]));
    let again = table.turn_of("architect");
    assert!(reads(&again, "reviews/code-1-architect.md"));
    assert!(again.inputs.contains(&Input::ChangesSince { tree: "tree-1".into() }));
    assert_eq!(table.run(least), Next::Done);
    assert_eq!(
        (table.count("review-code"), table.count("test"), table.logged("iteration-started")),
        (2, 2, 1)
    );
}

#[test]
fn broken_scenarios_go_back_to_the_planner_as_one_iteration() {
    let mut table = Table::at("test");
    table.round(|_| test_report("Fix scenarios"));
    let turn = table.turn_of("planner");
    assert_eq!((turn.task.as_str(), turn.iteration, turn.place), ("prepare", 1, Place::Worktree));
}

#[test]
fn the_iteration_cap_blocks_with_the_open_findings_until_it_is_raised() {
    let mut table = Table::new();
    table.facts.trip.coding_iterations = 2;
    let Next::Blocked(_, reason) = table.run(objecting("architect", "code")) else { panic!("not blocked") };
    assert!(reason.contains("- code is vague.") && reason.contains("Raise the cap"), "{reason}");
    assert_eq!(table.count("implement"), 3);
    table.facts.trip.coding_iterations = 3;
    assert_eq!(table.run(least), Next::Done);
}

#[test]
fn a_dispute_goes_to_the_constructor_even_at_the_cap_and_is_not_counted() {
    for cap in [0, 1] {
        let mut table = Table::done();
        table.facts.trip.coding_iterations = cap;
        let dispute = CheckResult::dispute(None, "A test no longer runs.".into());
        table.commit(Trip.checked(&table.documents, &table.facts, &[dispute]));
        let turn = table.turn_of("constructor");
        assert!(reads(&turn, "reports/checks-1.md"), "{:?}", turn.inputs);
        assert_eq!(Trip.scenario_rights(&turn), ScenarioRights::None);

        assert!(matches!(table.run(objecting("architect", "code")), Next::Blocked(..)));
        assert_eq!(table.count("implement"), 2 + cap as usize);
    }
}

#[test]
fn an_approval_is_stale_once_the_code_changes() {
    let mut table = Table::done();
    table.edit_code();
    assert_eq!(table.due_names(), ["architect:review-code"]);
    assert_eq!(table.position(), "coding/review-and-testing");
}

#[test]
fn a_reloaded_configuration_makes_only_the_check_results_stale() {
    let mut table = Table::new();
    table.facts.checks = Some(1);
    table.run(least);
    table.facts.checks = Some(2);
    assert_eq!(table.next(), Next::Done);
    assert_eq!((table.logged("checks-passed"), table.count("review-code")), (2, 1));
}

#[test]
fn the_log_says_passed_only_of_checks_that_ran() {
    let plugins = CheckResult { name: "plugins".into(), ..CheckResult::default() };
    let unit = CheckResult { name: "unit".into(), skipped: true, ..CheckResult::default() };
    for (results, expected) in [
        (vec![], "No check ran"),
        (vec![unit.clone()], "No check ran"),
        (vec![plugins, unit], "Passed: plugins"),
    ] {
        let mut table = Table::done();
        table.commit(Trip.checked(&table.documents, &table.facts, &results));
        assert_eq!(table.view().events.last().unwrap().impact, expected);
    }
}

#[test]
fn e2e_may_be_skipped_only_where_no_framework_was_found() {
    let mut table = Table::at("test");
    let turn = table.turn_of("planner");
    table.facts.trip.e2e = Some("Cypress".into());
    assert!(table.findings(&turn, &test_report("Skipped"))[0].contains("Cypress"));
    table.facts.trip.e2e = None;
    assert!(
        table.findings(&turn, &files(&[("test-report.md", "**Result**: Skipped")]))[0].contains("reasons")
    );
    assert_eq!(table.run(|_| test_report("Skipped")), Next::Done);
}

#[test]
fn e2e_tests_are_runnable_by_a_named_command() {
    let turn = Table::at("test").turn_of("planner");
    let named =
        |result| files(&[("test-report.md", &format!("Result: {result}\n**E2E command**: `npm run e2e`"))]);
    assert_eq!(Trip.evidence(&turn, &named("Pass")), ["npm run e2e"]);
    assert_eq!(Trip.evidence(&turn, &named("Fail")), [""; 0]);
}
