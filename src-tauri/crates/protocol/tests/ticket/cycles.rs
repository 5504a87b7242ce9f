use tripdeck_protocol::ticket::Ticket;
use tripdeck_protocol::{Access, CheckResult, Next, Place, Protocol, Question, Request};

use crate::table::*;

#[test]
fn lanes_develop_side_by_side_and_the_roles_in_one_take_turns() {
    let mut table = Table::at("develop");
    table.facts.ticket.lanes[0].roles.push("frontend-dev".into());
    assert_eq!(table.ids(), ["develop-1-api-backend-dev", "develop-1-web-frontend-dev"]);
    table.play("develop", &said("report", "Did it."));
    assert_eq!(table.ids(), ["develop-1-api-frontend-dev"]);
}

#[test]
fn the_review_reads_a_snapshot_beside_the_tests_and_qa_comes_after_both() {
    let mut table = Table::at("test");
    let due: Vec<_> = table.due().into_iter().map(|turn| (turn.id, turn.place, turn.access)).collect();
    assert_eq!(
        due,
        [
            ("review-code-1".into(), Place::Scratch, Access::Read),
            ("test-1".into(), Place::Worktree, Access::Run)
        ]
    );
    table.until("qa");
    assert_eq!(table.ids(), ["qa-1"]);
}

#[test]
fn the_handoff_files_are_named_and_read_as_the_table_says() {
    let mut table = Table::at("qa");
    table.play("qa", &report("Lanes: api", "Fail"));
    table.until("");
    table.ask(Request::Approve).unwrap();
    table.until("");
    assert_eq!(
        table.handoff_files().join(" ").replace("T-1", "T"),
        "T-backend-dev.md T-frontend-dev.md T-plan-review-1.md T-qa-1.md T-qa-2.md T-review-1.md T-review-2.md T-tests-1.md T-tests-2.md T.md"
    );
    let given = |id: &str| {
        inputs(table.turns.iter().find(|turn| turn.id == id).unwrap()).join(" ").replace("T-1", "T")
    };
    assert_eq!(
        given("develop-2-api-backend-dev"),
        "T.md T-review-1.md T-tests-1.md T-qa-1.md T-backend-dev.md"
    );
    assert_eq!(given("review-code-2"), "T.md T-backend-dev.md T-frontend-dev.md");
    assert_eq!(given("test-2"), "T.md");
    assert_eq!(given("qa-2"), "T.md T-backend-dev.md T-frontend-dev.md");
    assert_eq!(
        given("release-1"),
        "T.md T-backend-dev.md T-frontend-dev.md T-review-2.md T-tests-2.md T-qa-2.md req-1-pays-2.png req-2-says-2.txt"
    );
}

#[test]
fn a_work_log_has_a_section_for_each_repository_and_cycle_which_its_author_cannot_forge() {
    let mut table = Table::at("develop");
    let turn = table.due().remove(0);
    table.publish(
        &turn,
        &tripdeck_protocol::Submission {
            changed: vec!["a.rs".into()],
            ..said("report", "# Done\n```\n## api — cycle 9\n")
        },
    );
    let log = &table.documents["plans/T-1-backend-dev.md"];
    has(
        log,
        "## api — cycle 1\n\n- **Branch**: T-1-pay\n- **Worktree**: /w/api-T-1\n- **Files changed**: `a.rs`\n\n### Done",
    );
    assert_eq!(
        table.summary().lanes.iter().map(|lane| (lane.cycle, lane.due)).collect::<Vec<_>>(),
        [(1, false), (0, true)]
    );
}

#[test]
fn a_failure_goes_back_to_the_lanes_that_it_names_or_else_to_all() {
    for (line, expected) in
        [("**Lanes**: `web`", 1), ("Lanes: Frontend-Dev", 1), ("Lanes: api and web", 2), ("", 2)]
    {
        let mut table = Table::at("test");
        table.play("test", &report(line, "Fail"));
        let ids = table.ids();
        assert!(
            ids.len() == expected && ids.last().unwrap() == "develop-2-web-frontend-dev",
            "{line}: {ids:?}"
        );
    }
    let mut table = Table::at("test");
    let turn = table.due().remove(1);
    has(&table.findings(&turn, &report("Lanes: mobile", "Fail")), "The lanes are: api, web.");
}

#[test]
fn a_failing_review_waits_for_the_tests_so_that_the_lanes_get_both() {
    let mut table = Table::at("test");
    let review = table.due().remove(0);
    table.publish(&review, &report("Lanes: api", "Request changes"));
    assert_eq!(table.ids(), ["test-1"]);
    table.play("test", &report("Lanes: web", "Fail"));
    assert_eq!(table.ids().len(), 2);
}

#[test]
fn a_failing_check_goes_back_to_its_lane_before_anybody_reviews() {
    let mut table = Table::at("develop");
    (table.facts.checks, table.checks_fail) = (Some(1), Some("web"));
    table.until("review-code");
    let last = table.turns.last().unwrap();
    assert_eq!(
        (last.id.as_str(), inputs(last)),
        ("develop-2-web-frontend-dev", vec!["T-1.md", "T-1-frontend-dev.md", "checks-1.md"])
    );
}

#[test]
fn after_a_qa_failure_review_and_tests_run_again_before_qa_even_on_the_same_code() {
    let mut table = Table::at("qa");
    table.play("qa", &report("", "Fail"));
    table.play("develop", &said("report", "It was the environment."));
    assert_eq!(table.ids(), ["review-code-2", "test-2"]);
}

#[test]
fn each_stage_has_the_cap_to_itself_and_the_persons_word_starts_it_again() {
    let mut table = Table::at("test");
    for (task, label) in
        [("test", "Fail"), ("qa", "Fail"), ("test", "Fail"), ("qa", "Fail"), ("test", "Fail")]
    {
        table.play(task, &report("### Failures\nIt pays twice.", label));
    }
    let Next::AtLimit(Question::Direction, "ticket_cycles", reason) = table.next() else { panic!() };
    has(
        &reason,
        "Tests has failed 3 times, which is the cap. Still open, from plans/T-1-tests-5.md:\nIt pays twice.\nThe backend-dev in api says: Did it.",
    );
    table.ask(Request::Revise { text: "Use a lock".into() }).unwrap();
    table.play("test", &report("", "Fail"));
    assert_eq!(table.due()[0].round, 7);
}

#[test]
fn checks_that_were_all_skipped_are_not_said_to_have_passed() {
    let table = Table::at("release");
    let unit = CheckResult { name: "unit".into(), skipped: true, ..CheckResult::default() };
    let step = Ticket.checked(&table.documents, &table.facts, &[unit]);
    assert!(step.writes.values().any(|text| text.contains("No check ran")), "{:?}", step.writes);
}

#[test]
fn a_dispute_goes_to_its_lane_and_is_not_counted() {
    let mut table = Table::at("release");
    (table.facts.ticket.cap, table.facts.checks) = (2, Some(1));
    table.next();
    let dispute = CheckResult::dispute(Some("web".into()), "A test no longer runs.".into());
    table.keep(Ticket.checked(&table.documents, &table.facts, &[dispute]));
    assert_eq!(table.ids(), ["develop-2-web-frontend-dev"]);

    table.checks_fail = Some("api");
    table.play("develop", &said("report", "It is meant."));
    assert_eq!(table.ids(), ["develop-3-api-backend-dev"]);
}

#[test]
fn lanes_that_change_nothing_are_not_reviewed() {
    let mut table = Table::at("develop");
    table.play("develop", &said("report", "Nothing to do."));
    assert!(matches!(table.next(), Next::Blocked(Some(Question::Direction), _)));
}

#[test]
fn checks_that_failed_run_again_under_other_settings_and_count_once() {
    let mut table = Table::at("release");
    (table.facts.ticket.cap, table.facts.checks, table.checks_fail) = (2, Some(1), Some("api"));
    assert_eq!(table.ids(), ["develop-2-api-backend-dev"]);
    (table.facts.checks, table.checks_fail) = (Some(2), Some("web"));
    assert_eq!(table.ids(), ["develop-2-web-frontend-dev"]);
    table.facts.checks = Some(3);
    assert!(matches!(table.next(), Next::Wait(Question::Release, _)));
}
