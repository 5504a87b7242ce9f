//! Repeating a turn with a note, and rewinding the code.

use super::*;

#[test]
fn a_cancelled_turn_is_repeated_with_the_note_and_has_lost_no_attempt() {
    for ((name, worktree), role) in KINDS.into_iter().zip(["constructor", "lead", "backend-dev"]) {
        let script = r#"if (["implement", "lead", "develop"].includes(turn.task) && !turn.feedback.length) {
fs.writeFileSync("astray.txt", "wrong way"); mark("begun"); await until("never"); }"#;
        let project = Project::new(script).configure(&format!("{RELEASES}\n[limits]\nattempts = 1"));
        project.begin(name, &["--detach"]).exits(0);
        project.until("begun");
        project.run(&["redo", name, "Use the helper", "--turn", "qa"]).exits(1).says("The running turns are");
        project.run(&["redo", name, "Use the helper", "--turn", role]).exits(0).says("is cancelled");
        has(
            &["implement", "lead", "develop"].map(|task| project.feedback(task)).concat(),
            "says: Use the helper",
        );
        assert!(!project.root.join(worktree).join("astray.txt").exists());
        has(&project.sh(&format!("cat .git/tripdeck/runs/{name}/saved/*")), "+wrong way");
        project.run(&["redo", name, "Again"]).exits(1).says("is working right now");
    }
}

#[test]
fn a_rewind_saves_the_later_work_and_plans_nothing_again() {
    let cases = [
        ("implement-1-constructor", "review-code test", "implement review-code test"),
        ("lead-1", "evaluate", "evaluate lead"),
        ("develop-1-shop-backend-dev", "qa release review-code test", "develop qa release review-code test"),
    ];
    for ((name, worktree), (first, judging, building)) in trip_only_in_full(KINDS.into_iter().zip(cases)) {
        let project = Project::new("").configure(RELEASES);
        project.begin(name, &[]).exits(0);
        let greeting = || project.read(&format!("{worktree}/greeting.txt"));
        let before = greeting();
        project.run(&["comment", name, "greeting.txt", "Again"]).exits(0);
        project.write(&format!("{worktree}/mine.txt"), "by hand\n");
        let later = greeting();
        project.run(&["rewind", name]).exits(0).says(first).says("start");
        project.run(&["rewind", name, "nowhere"]).exits(1).says("no step `nowhere`");

        let saved = format!("refs/tripdeck/rewound/{name}/1");
        assert_eq!(
            project.tasks_of(|| drop(project.run(&["rewind", name, first]).exits(0).says(&saved))),
            judging
        );
        assert_eq!(greeting(), before);
        assert_eq!(
            project.git(&["show", &format!("{saved}:greeting.txt"), &format!("{saved}:mine.txt")]),
            format!("{later}by hand")
        );
        project.run(&["rewind", name, first]).exits(1).says("has not changed");

        assert_eq!(
            project.tasks_of(|| drop(project.run(&["rewind", name, "start", "--note", "Be brief"]).exits(0))),
            building
        );
        assert_eq!(greeting().lines().count(), 1);
        assert!(
            project.lines_of("turns.jsonl").iter().any(|turn| turn["texts"].to_string().contains("Be brief"))
        );
        project.run(&["merge", name]).exits(0);
    }
}

#[test]
fn a_rewind_past_an_update_keeps_what_the_base_brought() {
    let project = Project::new("");
    project.start().exits(0);
    project.run(&["comment", NAME, "greeting.txt", "Again"]).exits(0);
    project.commit("theirs.txt", "from main\n");
    project.run(&["update", NAME]).exits(0);
    project.run(&["rewind", NAME, "implement-1-constructor"]).exits(0);
    project.run(&["merge", NAME]).exits(0);
    assert_eq!(
        (project.read("greeting.txt"), project.read("theirs.txt")),
        ("hello 0\n".into(), "from main\n".into())
    );
}
