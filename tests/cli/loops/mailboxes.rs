use serde_json::{Value, json};

use crate::project::*;

/// Every file outside git's own folder, with its content.
fn everything(project: &Project) -> String {
    Ran::of(
        project
            .command("sh")
            .args(["-c", "find . -path ./.git -prune -o -type f -print | sort | xargs cksum"]),
    )
    .stdout
}

fn copy_of(name: &str) -> Project {
    let (project, from) =
        (Project::new(""), required_variable("TRIPDECK_CORPUS").join("mailboxes").join(name));
    Ran::of(project.command("cp").args(["-r", "--no-preserve=mode"]).arg(from).arg("loop")).exits(0);
    project
}

#[test]
fn every_mailbox_in_the_corpus_reads_as_expected_even_outside_git() {
    let (project, corpus) = (Project::bare(), required_variable("TRIPDECK_CORPUS"));
    let table = std::fs::read_to_string(corpus.join("EXPECT.tsv")).unwrap();
    let rows: Vec<Vec<&str>> =
        table.lines().map(|row| row.split('\t').collect::<Vec<_>>()).filter(|row| row[1] == "loop").collect();
    assert!(!rows.is_empty());
    for row in rows {
        let folder = corpus.join("mailboxes").join(row[0]).display().to_string();
        let mut shown = project.shown(&folder)["loop"].clone();
        shown["commits"] = shown["commits"].as_array().unwrap().len().into();
        for (key, text) in row[2].split(' ').filter_map(|fact| fact.split_once('=')) {
            let expected = text
                .parse::<u32>()
                .map_or_else(|_| if text == "none" { Value::Null } else { json!(text) }, Value::from);
            assert_eq!(shown[key], expected, "{} {key}", row[0]);
        }
        project.run(&["show", &folder]).exits(0);
    }
}

#[test]
fn a_shipped_mailbox_is_announced_with_no_agent_and_no_write() {
    let project = copy_of("cleanup-shipped");
    std::fs::remove_file(project.root.join("tripdeck.toml")).unwrap();
    let before = everything(&project);
    assert_eq!(project.iterate().exits(0).stdout.matches("\ncommit: ").count(), 5);
    assert_eq!(project.run(&["list", "--json"]).json()["runs"][0]["status"], "done");
    project.run(&["check"]).exits(0);
    assert!(everything(&project) == before && !project.root.join(".git/tripdeck").exists());
}

#[test]
fn a_legacy_mailbox_goes_on_with_its_queued_repair_and_its_own_keys() {
    let project = copy_of("runner-scoped-repair");
    project.iterate().exits(1).says("has no GOAL.md");
    project.write("loop/GOAL.md", "Mend it.");
    project.script(
        r#"if (turn.task === "repair") sh("rm greeting.txt; mkdir omnigent; echo > omnigent/trioctl")"#,
    );
    let log = project.read("loop/LOG.md");
    project.iterate().exits(0);
    assert_eq!(project.turn_ids(), ["repair-2", "evaluate-2"]);
    has(&project.read("loop/STATE.md"), "iteration: 2\nstatus: SHIP\nphase: eval-done\n");
    assert!(project.read("loop/LOG.md").starts_with(&log));
}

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
        let before = everything(&project);
        project.iterate().exits(1).says(expected);
        project.run(&["check", "loop"]).exits(1);
        assert_eq!(everything(&project), before);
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
fn the_original_drivers_lock_holds_while_its_process_lives_and_is_then_reclaimed() {
    let project = copy_of("cleanup-fresh");
    project.write("loop/.lock/pid", &format!("{}\n", std::process::id()));
    project.iterate().exits(5).says(&std::process::id().to_string()).says("--worktree");
    project.write("loop/.lock/pid", "4194999");
    project.iterate().exits(0).says("stale .lock");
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
    project.write("loop/LOG.md", "# Log\n");
    project.iterate().exits(1).says("resume loop --reload");
    project.run(&["resume", "loop", "--reload"]).exits(0);
}
