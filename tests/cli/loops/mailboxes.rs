use crate::project::*;

#[test]
fn a_collision_or_a_bad_line_stops_it_and_nothing_is_written() {
    let project = Project::new("");
    project.iterate().exits(1).says("tripdeck loop init GOAL");
    let project = project.with_loop(&[]);
    for (path, text, expected) in [
        ("loop/GOAL.md", "Something else.", "Another session"),
        ("loop/LOG.md", "- iter 4 | lead | theirs", "LOG.md is at iteration 4"),
        ("loop/VERDICT.md", "\r\nVERDICT: DONE", "loop/VERDICT.md, line 2"),
        ("loop/STATE.md", "iteration: 0\nmax_iterations: lots", "loop/STATE.md, line 2"),
    ] {
        let good = project.read(path);
        project.write(path, text);
        let before = project.everything();
        project.iterate().exits(1).says(expected);
        project.run(&["check", "loop"]).exits(1);
        assert_eq!(project.everything(), before);
        project.write(path, &good);
    }
    assert!(project.turn_ids().is_empty());
}

#[test]
fn a_mailbox_that_is_taken_during_a_turn_gets_nothing_more() {
    let project = Project::new(r#"if (once("busy")) await until("go");"#).with_loop(&[]);
    project.run(&["loop", "run", "--detach"]).exits(0);
    project.until("busy");
    project.write("loop/GOAL.md", "Something else.");
    project.mark("go");
    project.run(&["follow", "loop"]).exits(1).says("Another session");
    assert!(project.read("loop/PLAN.md").is_empty() && project.log_of("main").is_empty());
    project.write("loop/GOAL.md", "Greet the visitor.");
    project.iterate().exits(0);
    assert_eq!(project.turns("lead").len(), 1, "the finished turn is not paid for again");
}

#[test]
fn init_never_writes_over_a_mailbox() {
    let project = Project::new("").with_loop(&[]);
    project.run(&["loop", "init", "Another."]).exits(1).says("--dir loop-NAME").says("--archive");
    for options in [
        &["--dir", "../outside"][..],
        &["--dir", "."],
        &["--dir", "a b"],
        &["--dir", "x", "--max-iterations", "0"],
    ] {
        project.run(&[&["loop", "init", "Another."], options].concat()).exits(1);
    }
    project.iterate().exits(0);
    project.run(&["loop", "init", "Another.", "--archive"]).exits(0);
    assert_eq!(project.git(&["ls-files", "--others", "loop-archive-*/GOAL.md"]).lines().count(), 1);
    project.iterate().exits(0);
    assert_eq!(project.run(&["list", "--json"]).json()["runs"].as_array().unwrap().len(), 1);
}

#[test]
fn a_refused_archive_moves_nothing_and_a_removed_loop_gives_up_its_name() {
    let project = Project::new("").with_loop(&["--worktree"]);
    project.iterate().exits(0);
    project.run(&["merge", "loop"]).exits(0);
    project.run(&["loop", "init", "Next.", "--archive"]).exits(1).says("already exists");
    assert_eq!(project.git(&["status", "--porcelain"]), "?? tripdeck.toml");
    project.run(&["remove", "loop"]).exits(0);
    project.run(&["loop", "init", "Next.", "--archive"]).exits(0);
}

#[test]
fn a_mailbox_that_the_person_set_back_is_taken_with_reload() {
    let project = Project::new(&super::verdicts(&["ITERATE"])).with_loop(&[]);
    project.run(&["loop", "run", "--once"]).exits(0);
    project
        .run(&["followup", "loop", "More"])
        .exits(1)
        .says("redirect this one")
        .says("tripdeck revise loop");
    project.write("loop/LOG.md", "# Log\n");
    project.iterate().exits(1).says("resume loop --reload");
    project.run(&["resume", "loop", "--reload"]).exits(0);
    project.run(&["rollback", "loop", "No"]).exits(1).says("no artifacts").says("tripdeck followup loop");
}
