//! The person's gates, votes, follow-ups and own edits.

use serde_json::json;

use crate::project::*;

#[test]
fn the_plan_gate_waits_without_a_process_and_takes_a_revision_then_an_approval() {
    let project = Project::new("").configure("[gates]\nplan = \"ask\"");
    project.start().exits(3).says("tripdeck approve greet");
    let shown = project.show();
    assert_eq!((&shown["status"], &shown["pid"]), (&json!("waiting"), &json!(null)));
    project.run(&["resume", NAME]).exits(3);
    project.run(&["vote", NAME, "support", "Yes"]).exits(1).says("does not wait for your vote");
    project.run(&["revise", NAME, "Use their first name"]).exits(3);
    has(&project.turns("respond")[0]["texts"].to_string(), "Use their first name");
    assert!(project.turns("implement").is_empty());
    project.run(&["approve", NAME]).exits(0);
    has(&project.turns("implement")[0]["inputs"].to_string(), "design-v2.md");
    assert_eq!(project.authors_of("*-person.md").matches("[Person]").count(), 2);
    project.run(&["approve", NAME]).exits(1).says("does not wait");
}

#[test]
fn at_the_rollback_gate_the_persons_vote_overrules_the_agents() {
    let script = r#"if (turn.task === "test" && once("proposed")) write("rollback", "Wrong feature.")"#;
    let project = Project::new(script).configure("[gates]\nrollback = \"ask\"");
    project.start().exits(3).says("3 of 3 agents support");
    project.run(&["vote", NAME, "oppose", "It is what I asked for"]).exits(0);
    has(&project.document("plan.md"), "Majority Overruled");
    has(&project.document("rollbacks/reviews/rollback-v1-person.md"), "> It is what I asked for");
    assert_eq!((project.turns("test").len(), &project.show()["trip"]["designs"]), (2, &json!([1])));
}

#[test]
fn a_rollback_proposed_while_a_turn_runs_is_taken_up_after_it() {
    let project =
        Project::new(r#"if (turn.task === "review-code") { mark("reviewing"); await until("go"); }"#);
    project.start_until("reviewing");
    project.run(&["rollback", NAME, "Wrong feature", "--detach"]).exits(0);
    project.mark("go");
    project.run(&["follow", NAME]).exits(3);
    assert_eq!((project.turns("vote").len(), project.turns("test").len()), (3, 0));
    project.run(&["vote", NAME, "support", "Still wrong"]).exits(0);
    assert_eq!(project.show()["trip"]["directions"], json!([1, 2]));
}

#[test]
fn the_lead_answers_a_follow_up_and_a_change_to_several_files_goes_to_the_constructor() {
    let project = Project::new(r#"if (turn.task === "followup") write("report", "In greeting.txt.")"#);
    project.start().exits(0);
    project.run(&["followup", NAME, "Where is it?"]).exits(0).says("In greeting.txt.");
    assert_eq!(project.turns("review-code").len(), 1);

    project.script(r#"if (turn.task === "followup") fs.writeFileSync("one.txt", "one")"#);
    project.run(&["followup", NAME, "Add a file"]).exits(0);
    assert_eq!((project.authors_of("one.txt").as_str(), project.turns("test").len()), ("[Lead]", 2));

    project.script(r#"if (turn.task === "followup") sh("echo several | tee a.txt b.txt")"#);
    project.run(&["followup", NAME, "Add two files"]).exits(0);
    has(&project.saved(), "+several");
    has(&project.turns("implement")[1]["texts"].to_string(), "Add two files");
    assert_eq!((project.code().as_str(), project.turns("test").len()), ("greeting.txt one.txt", 3));
    assert_eq!(project.show()["trip"]["step"], "done");
}

#[test]
fn the_persons_edits_are_kept_as_theirs_and_make_done_stale() {
    let project = Project::new("");
    project.start().exits(0);
    project.write("../trees/greet/greeting.txt", "by hand\n");
    project.run(&["resume", NAME]).exits(0);
    assert_eq!(
        (project.authors_of("greeting.txt").as_str(), project.turns("test").len()),
        ("[Constructor][Person]", 2)
    );

    project.write("../trees/greet/greeting.txt", "committed by hand\n");
    project.git(&["-C", "../trees/greet", "commit", "--quiet", "--all", "--message", "Mine"]);
    project.run(&["show", NAME]).says("greet is waiting").says("Approve with observations (stale)");
    project.run(&["check", NAME]).exits(1).says("It says done");
    project.run(&["resume", NAME]).exits(0);
    assert_eq!(project.turns("test").len(), 3);
}

#[test]
fn a_comment_on_the_design_at_the_gate_gets_a_new_version_of_the_design_alone() {
    let project = Project::new("").configure("[gates]\nplan = \"ask\"");
    project.start().exits(3);
    project.run(&["comment", NAME, "design-v1", "Use no cookies"]).exits(3);
    let trip = &project.show()["trip"];
    assert_eq!((&trip["designs"], &trip["models"]), (&json!([1, 2]), &json!([1])));
    has(&project.turns("respond")[0]["texts"].to_string(), "Use no cookies");
    project.run(&["comment", NAME, "design-v1", "Too late"]).exits(1).says("not among");
}

#[test]
fn a_comment_on_a_line_is_a_review_that_the_constructor_answers_even_at_the_cap() {
    let project = Project::new("").configure("[limits]\ncoding_iterations = 0");
    project.start().exits(0);
    project.run(&["comment", NAME, "desing-v1", "Be warmer"]).exits(1).says("no file or artifact");
    project.run(&["comment", NAME, "greeting.txt:1", "Be warmer"]).exits(0);
    has(&project.document("reviews/code-1-person.md"), "**Concern**: `greeting.txt:1`\n\n> Be warmer");
    has(&project.turns("implement")[1]["texts"].to_string(), "Be warmer");
    assert_eq!((project.turns("review-code").len(), project.turns("test").len()), (2, 2));
}

#[test]
fn a_note_reaches_each_roles_next_turn_once_and_leaves_a_stopped_run_stopped() {
    let project = Project::new(r#"if (turn.task === "draft") { mark(turn.role); await until("go"); }"#);
    project.start_until("planner");
    project.run(&["stop", NAME]).exits(0);
    project.run(&["note", NAME, "Mind the Dutch users"]).exits(0);
    has(&project.document("reviews/note-1-person.md"), "> Mind the Dutch users");
    assert_eq!(project.show()["status"], "stopped");
    project.mark("go");
    project.run(&["resume", NAME]).exits(0);
    let told = project
        .lines_of("turns.jsonl")
        .into_iter()
        .filter(|turn| turn["prompt"].to_string().contains("Dutch"));
    assert_eq!(told.map(|turn| turn["task"].clone()).collect::<Vec<_>>(), ["draft"; 3]);
}

#[test]
fn a_request_that_an_earlier_one_rules_out_is_refused_at_once() {
    let project = Project::new(r#"if (turn.task === "test") { mark("testing"); await until("go"); }"#);
    project.start_until("testing");
    project.run(&["rollback", NAME, "First", "--detach"]).exits(0);
    project.run(&["rollback", NAME, "Second", "--detach"]).exits(1).says("still open");
    project.run(&["stop", NAME]).exits(0);
}
