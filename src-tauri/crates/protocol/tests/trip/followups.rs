use tripdeck_protocol::{Access, Next, Request, Submission};

use crate::table::*;

fn requested() -> Table {
    let mut table = Table::done();
    table.ask(Request::Followup { text: "Why this colour?".into() }).unwrap();
    table.turns.clear();
    table
}

fn tasks_to_the_end(mut table: Table) -> Vec<String> {
    assert_eq!(table.run(least), Next::Done);
    assert_eq!((table.position().as_str(), table.logged("followup-completed")), ("complete/done", 1));
    table.turns.into_iter().map(|turn| turn.task).collect()
}

#[test]
fn a_follow_up_needs_a_trip_that_is_done() {
    assert!(Table::at("test").ask(Request::Followup { text: "More.".into() }).is_err());
}

#[test]
fn the_lead_answers_a_question_directly_at_complete_followup() {
    let mut table = requested();
    let turn = table.turn_of("lead");
    assert!(turn.access == Access::WriteOneFile && reads(&turn, "reports/request-1-person.md"));
    assert_eq!((table.position().as_str(), table.logged("followup-started")), ("complete/followup", 1));
    assert_eq!(tasks_to_the_end(table), ["followup"]);
}

#[test]
fn the_leads_single_file_edit_is_reviewed_and_tested_again() {
    let mut table = requested();
    table.round(|turn| Submission { changed: vec!["theme.css".into()], ..least(turn) });
    assert!(table.commits.last().unwrap().message.starts_with("[Lead] "));
    assert_eq!(tasks_to_the_end(table), ["followup", "review-code", "test"]);
}

#[test]
fn a_follow_up_that_names_its_role_needs_no_turn_of_the_leads() {
    for (text, first) in [
        ("Constructor: make it blue.", "implement"),
        ("@architect is this safe?", "review-code"),
        ("The constructor is slow.", "followup"),
    ] {
        let mut table = Table::done();
        table.ask(Request::Followup { text: text.into() }).unwrap();
        table.turns.clear();
        assert_eq!(tasks_to_the_end(table)[0], first);
    }
}

#[test]
fn a_change_to_several_files_goes_to_the_constructor() {
    let mut table = requested();
    table.round(|turn| Submission { undone: true, ..least(turn) });
    assert_eq!(tasks_to_the_end(table), ["followup", "implement", "review-code", "test"]);
}

#[test]
fn reinvoked_agents_keep_their_roles_and_limits() {
    for (role, task, commands) in [("architect", "review-code", false), ("planner", "test", true)] {
        let mut table = requested();
        table.round(|_| files(&[("report.md", &format!("**Route**: {role}\nTheirs."))]));
        let turn = table.turn_of(role);
        assert!(turn.commands == commands && reads(&turn, "reports/request-1-person.md"));
        assert_eq!(tasks_to_the_end(table), ["followup", task]);
    }
}

#[test]
fn no_new_team_member_is_ever_created() {
    let mut table = requested();
    let turn = table.turn_of("lead");
    assert!(
        table.findings(&turn, &files(&[("report.md", "**Route**: designer")]))[0]
            .contains("no agent \"designer\"")
    );
}
