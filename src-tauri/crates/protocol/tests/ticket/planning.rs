use tripdeck_protocol::ticket::{self, TicketKind};
use tripdeck_protocol::{Access, Next, Question, Request};

use crate::table::*;

#[test]
fn a_feature_is_planned_and_its_plan_reviewed_before_any_lane_begins() {
    let table = Table::at("develop");
    let order: Vec<_> =
        table.turns.iter().map(|turn| (turn.role.as_str(), turn.task.as_str(), turn.access)).collect();
    assert_eq!(order, [("architect", "plan", Access::Read), ("reviewer", "review-plan", Access::Read)]);
    assert!(table.documents["plans/T-1.md"].starts_with("# T-1 — Let people pay\n"));
}

#[test]
fn a_bug_gets_a_brief_and_a_reproduction_and_no_plan_review() {
    let mut table = Table::new(TicketKind::Bug);
    table.play("reproduce", &report("", "Reproduced differently"));
    assert_eq!(inputs(&table.due()[0]), ["T-1.md", "T-1-repro-1.md"]);
    assert_eq!(table.handoff_files(), ["T-1-repro-1.md", "T-1.md"]);
    table.until("review-code");
    assert!(inputs(&table.due()[0]).contains(&"T-1-repro-1.md"));
}

#[test]
fn a_plan_needs_numbered_requirements_and_a_brief_its_three_sections() {
    let mut table = Table::new(TicketKind::Bug);
    let turn = table.due().remove(0);
    let findings =
        table.findings(&turn, &said("ticket-plan", "## Observed\nx\n## Fix requirements\n- a bullet"));
    for expected in ["## Steps to reproduce", "## Expected", "`## Fix requirements` with a numbered list"] {
        has(&findings, expected);
    }
    table.publish(&turn, &least(&turn));
    let texts: Vec<_> =
        ticket::view(&table.documents, &table.facts).requirements.into_iter().map(|it| it.text).collect();
    assert_eq!(texts, ["It pays. 1. A detail.", "It says so."]);
}

#[test]
fn a_rejected_plan_is_rewritten_in_place_up_to_the_cap() {
    let mut table = Table::new(TicketKind::Feature);
    table.play("review-plan", &report("", "Request changes"));
    assert_eq!(inputs(&table.due()[0]), ["T-1.md", "T-1-plan-review-1.md"]);
    table.play("review-plan", &report("", "Request changes"));
    table.play("review-plan", &report("", "Request changes"));
    assert!(
        matches!(table.next(), Next::AtLimit(Question::Direction, "ticket_cycles", reason) if reason.contains("rejected 3 times"))
    );
    assert_eq!(
        table.handoff_files(),
        ["T-1-plan-review-1.md", "T-1-plan-review-2.md", "T-1-plan-review-3.md", "T-1.md"]
    );
    table.ask(Request::Revise { text: "Only cards".into() }).unwrap();
    table.play("review-plan", &report("", "Request changes"));
    assert_eq!(table.ids(), ["plan-5"]);
}

#[test]
fn a_bug_that_is_not_reproduced_twice_gets_no_fix_unless_it_is_escalated() {
    let mut table = Table::new(TicketKind::Bug);
    table.play("reproduce", &report("", "Not reproduced"));
    table.play("reproduce", &report("", "Not reproduced"));
    assert!(matches!(table.next(), Next::Blocked(Some(Question::Direction), _)));
    table.ask(Request::Approve).unwrap();
    table.until("develop");
    assert_eq!(table.turns[3..].iter().map(|turn| &turn.id).collect::<Vec<_>>(), ["plan-2", "review-plan-1"]);
}

#[test]
fn an_asked_plan_waits_and_a_revision_is_reviewed_and_asked_again() {
    let mut table = Table::new(TicketKind::Feature);
    table.facts.ask_plan = true;
    assert!(matches!(table.until("develop"), Next::Wait(Question::Plan, _)));
    table.ask(Request::Revise { text: "Smaller".into() }).unwrap();
    assert!(matches!(table.until("develop"), Next::Wait(Question::Plan, _)));
    table.ask(Request::Approve).unwrap();
    assert_eq!((table.turns.len(), table.due().len()), (4, 2));
}

#[test]
fn a_key_is_a_safe_file_name_that_is_no_other_tickets_report() {
    assert!(["PAY-12", "a", "v1.2_x"].iter().all(|key| ticket::check_key(key).is_ok()));
    for key in
        ["", "../x", "a/b", "-a", "a b", "a..b", "a.lock", "T-review-1", "T-backend-dev", &"a".repeat(65)]
    {
        assert!(ticket::check_key(key).is_err(), "{key}");
    }
}

#[test]
fn a_dev_role_is_named_by_its_front_matter() {
    let role = ticket::dev_role("\n---\ntools: x\nName: \"Mobile-Dev\"\n---\n\nBuild the app.\n");
    assert_eq!(role, Ok(("mobile-dev".into(), "Build the app.".into())));
    assert!(
        ["Build it.", "---\nx: y\n---\n", "---\nname: review-1\n---\n"]
            .iter()
            .all(|text| ticket::dev_role(text).is_err())
    );
}
