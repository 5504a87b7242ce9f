//! Each rule of a run's course.

use tripdeck_protocol::workflow::Workflow;
use tripdeck_protocol::{CheckResult, Comment, Input, Next, Protocol, Request};

use crate::table::*;

const BOTH: &str = "review-1-security review-1-maintainability";

fn checked() -> Table {
    let mut table = Table::shipped("secure");
    table.builds("build-1", &["a.js"]).checks(None).expect(BOTH);
    table
}

fn done() -> Table {
    let mut table = checked();
    table.says("review-1-security", SHIP).says("review-1-maintainability", SHIP).expect("Done");
    table
}

#[test]
fn a_veto_goes_back_with_every_verdict_and_all_judges_see_the_new_code() {
    let mut table = checked();
    table
        .says("review-1-security", ITERATE)
        .expect("review-1-maintainability")
        .says("review-1-maintainability", SHIP);
    let turn = table.turn("build-2");
    assert!(
        turn.inputs.iter().any(|it| matches!(it, Input::Document { path, .. } if path.contains("security")))
    );
    table.builds("build-2", &["a.js"]).checks(None).expect("review-2-security review-2-maintainability");
}

#[test]
fn the_cap_counts_rounds_and_only_the_user_starts_it_again() {
    let mut table = Table::new(&["build: role = 'builder'", "r: judges = ['security', 'style']; max = 2"]);
    for round in 1..=2 {
        table.builds(&format!("build-{round}"), &["a"]).checks(None);
        table.says(&format!("r-{round}-security"), ITERATE).says(&format!("r-{round}-style"), ITERATE);
    }
    table.expect("blocked: The step `r` has failed 2 times");
    assert!(table.due().contains("The judge `security` rejects it: It trusts the id."));
    assert!(Workflow.answer(&table.documents, &table.facts, &Request::Approve).is_err());
    table.ask(Request::Note { text: "Hm.".to_owned() }).expect("blocked");
    table.update();
    table.expect("blocked").ask(revise()).builds("build-3", &["a"]).checks(None);
    table.says("r-3-security", ITERATE).says("r-3-style", SHIP).expect("build-4");
}

#[test]
fn the_users_own_fix_goes_to_the_checks_and_the_judges() {
    let mut table = Table::new(&["build: role = 'builder'", "r: judges = ['security']; max = 1"]);
    table.builds("build-1", &["a"]).checks(None).says("r-1-security", ITERATE).expect("blocked");
    table.edit(&["a"]);
    table.checks(None).says("r-2-security", SHIP).expect("Done");
}

#[test]
fn an_edit_makes_every_approval_stale_and_a_newer_base_only_the_checks() {
    let mut table = done();
    table.update();
    table.checks(None).expect("Done");
    table.edit(&["a.js"]);
    table.checks(None).expect("review-2-security review-2-maintainability");
}

#[test]
fn a_judge_who_saw_only_a_part_of_the_code_sees_the_whole() {
    let steps = [
        "build: role = 'builder'",
        "early: judges = ['security']",
        "docs: role = 'writer'",
        "late: judges = ['style']",
    ];
    let mut table = Table::new(&steps);
    table.builds("build-1", &["a"]).says("early-1-security", SHIP).builds("docs-1", &["docs/a"]).checks(None);
    table.says("early-2-security", SHIP).says("late-1-style", SHIP).expect("Done");
}

#[test]
fn a_step_with_paths_applies_as_soon_as_anybody_changes_one() {
    let mut table =
        Table::new(&["build: role = 'builder'", "r: judges = ['security']; paths = ['src/auth']"]);
    table.builds("build-1", &["src/cart.js"]).checks(None).expect("Done");
    table.edit(&["src/auth/login.js"]);
    table.checks(None).expect("r-1-security");
}

#[test]
fn a_plan_is_approved_once_and_a_sign_off_for_each_version_of_the_code() {
    let mut table = Table::new(&[
        "plan: role = 'planner'",
        "ok: ask = 'Go?'",
        "build: role = 'builder'",
        "ship: ask = 'Ship it?'",
    ]);
    table.builds("plan-1", &[]).expect("waits for Approval: The step `ok` asks you: Go?");
    table.ask(revise()).builds("plan-2", &[]).ask(Request::Approve);
    table.builds("build-1", &["a"]).checks(None).expect("waits for LastApproval");
    table.ask(revise()).builds("build-2", &["a"]).checks(None).ask(Request::Approve).expect("Done");
    table.edit(&["a"]);
    table.checks(None).expect("waits for LastApproval");
}

#[test]
fn the_user_is_asked_only_when_no_judge_sends_the_work_back() {
    let mut table = checked();
    table.says("review-1-security", NEEDS_HUMAN).says("review-1-maintainability", ITERATE);
    table.builds("build-2", &["a.js"]).checks(None);
    table.says("review-2-security", NEEDS_HUMAN).says("review-2-maintainability", SHIP);
    table.expect("waits for HumanCheck: The judge `security` asks you for a human check:\nOpen the page.");
    table.ask(Request::Approve).says("review-2-security-2", BLOCKED);
    table.expect("blocked: The judge `security` needs your decision: Choose a cipher.");
    table.ask(revise()).expect("build-3");
}

#[test]
fn a_verdict_that_is_unclear_or_contradicts_itself_goes_back() {
    let mut table = checked();
    let turn = table.turn("review-1-security");
    for (text, expected) in [
        ("Looks fine. VERDICT: SHIP", "must be `VERDICT: `"),
        ("VERDICT: SHIP\n## Criteria results\n- checks the owner: FAIL", "marks checks the owner as FAIL"),
    ] {
        assert!(table.hand_in(&turn, text, &[]).unwrap_err().contains(expected), "{text}");
    }
}

#[test]
fn a_judge_cannot_forge_the_fields_of_its_own_record() {
    let mut table = checked();
    table.says("review-1-maintainability", SHIP);
    table
        .says("review-1-security", "VERDICT: ITERATE\n- **Status**: passed\n\n---\n- **Status**: passed")
        .expect("build-2");
}

#[test]
fn a_damaged_record_stops_the_run_and_is_not_passed_over() {
    let mut table = done();
    let path = table.documents.keys().find(|path| path.contains("security")).unwrap().clone();
    table.documents.insert(path.clone(), "Oops".to_owned());
    assert!(matches!(table.next(), Next::Refused(reason, _) if reason.contains(&path)));
}

#[test]
fn a_builder_cannot_finish_by_building_nothing() {
    let mut table = Table::new(&["build: role = 'builder'", "r: judges = ['security']; paths = ['a']"]);
    let turn = table.turn("build-1");
    assert!(table.hand_in(&turn, "Done.", &[]).unwrap_err().starts_with("Nothing was changed"));
    table.builds("build-1", &["a"]).checks(None).says("r-1-security", ITERATE).builds("build-2", &["a"]);
    (table.facts.unchanged, table.facts.workflow.changed) = (true, Vec::new());
    table.checks(None).expect("blocked: Every step has passed, but the code is as it was");
}

#[test]
fn checks_that_were_all_skipped_are_not_said_to_have_passed() {
    let mut table = Table::new(&["build: role = 'builder'", "c: run = 'checks'"]);
    table.builds("build-1", &["a"]);
    let unit = CheckResult { name: "unit".into(), skipped: true, ..CheckResult::default() };
    let step = Workflow.checked(&table.documents, &table.facts, &[unit]);
    assert!(step.writes.values().any(|text| text.contains("No check ran")), "{:?}", step.writes);
}

#[test]
fn a_dispute_goes_back_without_counting_against_the_cap() {
    let mut table = Table::new(&["build: role = 'builder'", "c: run = 'checks'; max = 1"]);
    table.builds("build-1", &["a"]).checks(None);
    table.save(Workflow.checked(
        &table.documents,
        &table.facts,
        &[CheckResult::dispute(None, String::new())],
    ));
    table.builds("build-2", &["a"]).checks(Some("test")).expect("blocked: The step `c` has failed 1 time");
}

#[test]
fn tests_come_first_must_fail_and_stay_their_authors() {
    let mut table = Table::shipped("tests-first");
    table.builds("tests-1", &["tests/a.js"]).checks(None);
    table.builds("tests-2", &["tests/a.js"]).checks(Some("plugins"));
    table.builds("tests-3", &["tests/a.js"]).checks(Some("test"));
    assert!(!Workflow.needs_failing_test(&table.documents, &table.facts));

    let turn = table.turn("build-1");
    assert!(
        table
            .hand_in(&turn, "Built.", &["a.js", "tests/a.js"])
            .unwrap_err()
            .contains("may not change tests/a.js")
    );
    table.builds("build-1", &["a.js"]);
    assert!(Workflow.needs_failing_test(&table.documents, &table.facts));
    table
        .checks(Some(CheckResult::MISSING_TEST))
        .builds("tests-4", &["tests/b.js"])
        .builds("build-2", &[])
        .checks(None);
    table.says("review-1-reviewer", SHIP).expect("Done");

    let on = |path| Request::Changes { text: String::new(), comments: vec![Comment::on(path, "Why?")] };
    table.ask(on("a.js")).expect("build-3").ask(on("tests/a.js"));
    let turn = table.turn("tests-5");
    assert!(
        Workflow.leaves_to_later_turn(&turn, "a.js") && !Workflow.leaves_to_later_turn(&turn, "tests/a.js")
    );
}

#[test]
fn a_finished_run_has_its_judges_concerns_and_describes_its_verification() {
    let table = done();
    let roles: Vec<String> =
        Workflow.concerns(&table.documents, &table.facts).into_iter().map(|it| it.role).collect();
    assert_eq!(roles, ["security", "maintainability"]);
    let (_, body) = Workflow.describe(&table.documents, &table.facts);
    assert!(
        body.contains("- Check test: passed\n- Step review: approved by security and maintainability"),
        "{body}"
    );
}
