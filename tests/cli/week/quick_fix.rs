//! `tripdeck fix`.

use super::*;

#[test]
fn a_quick_fix_is_two_turns_and_the_checks_and_merges_as_its_code_alone() {
    let project = Project::new("").configure("[checks]\nsays = \"grep hello greeting.txt\"");
    project
        .run(&["fix", "Fix the greeting"])
        .exits(0)
        .says("+hello 1")
        .says("tripdeck merge fix-the-greeting");
    assert_eq!(project.turn_ids(), ["lead-1", "evaluate-1"]);
    assert!(!project.turns("lead")[0]["prompt"].as_str().unwrap().contains("slices"));
    has(&project.turns("evaluate")[0]["texts"].to_string(), "says: passed");
    project.run(&["check", "fix-the-greeting"]).exits(0);
    project.run(&["merge", "fix-the-greeting"]).exits(0);
    assert_eq!(
        project.git(&["show", "--name-only", "--format=%s", "main"]),
        "Fix the greeting\n\ngreeting.txt"
    );
    project.run(&["fix", "Fix the greeting"]).exits(0).says("fix-the-greeting-2");
    project.run(&["fix", "挨拶を直す"]).exits(0).says("tripdeck merge fix\n");
    project.run(&["fix", " "]).exits(1).says("blank");
}

#[test]
fn one_that_fails_its_evaluation_asks_and_each_word_buys_one_more_iteration() {
    let project =
        Project::new(r#"if (turn.id === "evaluate-1") write("verdict", "VERDICT: ITERATE\nIt shouts.")"#);
    project.run(&["fix", "Greet", "--name", "greet"]).exits(4).says("It shouts.");
    assert_eq!(
        project.tasks_of(|| drop(project.run(&["revise", NAME, "Whisper"]).exits(0))),
        "evaluate lead"
    );
    assert_eq!(
        project.tasks_of(|| drop(project.run(&["followup", NAME, "Twice"]).exits(0))),
        "evaluate lead"
    );
    assert_eq!(project.show()["loop"]["max_iterations"], 3);
}
