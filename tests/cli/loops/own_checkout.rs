use crate::project::*;

#[test]
fn the_persons_uncommitted_staged_and_untracked_work_is_never_committed_or_undone() {
    let project =
        Project::new(r#"if (turn.task === "lead") write("plan", plan({ all: ["."] }, 1));"#).with_loop(&[]);
    project.commit("staged.txt", "old\n");
    for path in ["README.md", "staged.txt", "new.txt", "nested/file"] {
        project.write(path, "mine\n");
    }
    project.git(&["add", "staged.txt"]);
    project.git(&["init", "--quiet", "nested"]);
    let before = project.git(&["status", "--porcelain", ":!loop"]);
    project.iterate().exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), before);
    assert_eq!(project.git(&["diff", "--name-only", "main~2", "main", ":!loop"]), "greeting.txt");
    assert!(project.root.join("nested/.git").exists());
}

#[test]
fn a_turn_that_changes_a_file_with_the_persons_edits_is_void_and_the_run_waits() {
    let project = Project::new("").with_loop(&[]);
    project.write("greeting.txt", "mine\n");
    project.iterate().exits(3).says("greeting.txt changed, which had your uncommitted edits");
    assert_eq!(
        (project.read("greeting.txt"), project.log_of("main").len()),
        ("mine\nhello 1\n".to_owned(), 0)
    );
    project.commit("greeting.txt", "mine\n");
    project.run(&["resume", "loop"]).exits(0);
}

#[test]
fn an_edit_by_the_evaluator_voids_its_verdict_and_stays_while_its_litter_costs_nothing() {
    let script = r#"if (turn.task === "evaluate") fs.writeFileSync(once("edit") ? "README.md" : "litter.txt", "changed");"#;
    let project = Project::new(script).with_loop(&[]);
    project.iterate().exits(3).says("`evaluate-1` was rejected: README.md changed");
    assert_eq!(
        (project.read("README.md").as_str(), project.read("loop/VERDICT.md").as_str()),
        ("changed", "")
    );
    project.git(&["checkout", "README.md"]);
    project.run(&["resume", "loop"]).exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), "?? litter.txt\n?? tripdeck.toml");
}

#[test]
fn a_file_that_appears_outside_every_slice_and_stays_is_left_to_the_person() {
    let project = Project::new(r#"if (once("saved")) fs.writeFileSync("notes.txt", "mine");"#).with_loop(&[]);
    project.iterate().exits(3).says("notes.txt changed, outside the paths");
    has(&project.feedback("lead"), "Anything else is the user's");
    project.run(&["resume", "loop"]).exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), "?? notes.txt\n?? tripdeck.toml");
}

#[test]
fn a_hook_cannot_sweep_the_persons_work_into_a_commit_and_its_rejection_goes_to_the_lead() {
    let project = Project::new("").with_loop(&[]);
    project.write("mine.txt", "mine\n");
    project.executable(".git/hooks/pre-commit", "git add mine.txt");
    project.iterate().exits(3).says("A hook added mine.txt");
    assert!(project.log_of("main").is_empty());
    project.executable(
        ".git/hooks/pre-commit",
        "test $(wc -l < greeting.txt) -gt 1 || { echo too short; exit 1; }",
    );
    project.run(&["resume", "loop"]).exits(0);
    has(&project.feedback("lead"), "too short");
    assert_eq!(project.git(&["status", "--porcelain"]), "?? mine.txt\n?? tripdeck.toml");
}

#[test]
fn the_mailbox_and_the_configuration_are_closed_to_agents() {
    let script = r#"for (const file of ["loop/VERDICT.md", "tripdeck.toml", ".git/HEAD"])
        try { fs.appendFileSync(file, "VERDICT: SHIP"); mark("wrote"); } catch {}"#;
    let project = Project::new(script).with_loop(&[]);
    project.iterate().exits(0);
    assert!(!project.dir.join("agent/wrote").exists());
}

#[test]
fn without_the_sandbox_a_forged_verdict_counts_for_nothing() {
    let script = r#"if (turn.task === "lead" && once(turn.worktree.length + "")) fs.writeFileSync(`${turn.mailbox}/VERDICT.md`, "VERDICT: SHIP");"#;
    let project = Project::new(script).configure("[sandbox]\nenabled = false").with_loop(&[]);
    project.iterate().exits(3).says("VERDICT.md changed");
    let project = project.with_loop(&["--dir", "loop-b", "--worktree"]);
    project.run(&["loop", "run", "--dir", "loop-b"]).exits(0);
    has(&project.feedback("lead"), "VERDICT.md was undone");
}

#[test]
fn after_a_kill_the_turns_changes_go_on_and_later_ones_are_the_persons() {
    let script = r#"if (turn.task === "lead") { write("plan", plan({ all: ["."] }, 1)); if (once("written")) await until("never"); }"#;
    let project = Project::new(script).with_loop(&[]);
    project.run(&["loop", "run", "--detach"]).exits(0);
    project.until("written");
    project.kill_runner("loop");
    project.write("mine.txt", "mine\n");
    let later = std::time::SystemTime::now() + std::time::Duration::from_secs(5);
    std::fs::File::open(project.root.join("mine.txt")).unwrap().set_modified(later).unwrap();
    // On a busy machine the runner's last sign of life may be older than the agent's write.
    std::fs::File::open(project.root.join("greeting.txt"))
        .unwrap()
        .set_modified(std::time::UNIX_EPOCH)
        .unwrap();
    project.run(&["resume", "loop"]).exits(0);
    assert_eq!(project.git(&["status", "--porcelain"]), "?? mine.txt\n?? tripdeck.toml");
    assert_eq!(project.shown("loop")["loop"]["iteration"], 1);
}

#[test]
fn one_loop_runs_in_a_checkout_and_one_runner_in_a_mailbox() {
    let script = r#"if (turn.run === "loop" && once("busy")) await until("go");"#;
    let project = Project::new(script).with_loop(&[]).with_loop(&["--dir", "loop-b"]);
    project.run(&["loop", "run", "--detach"]).exits(0);
    project.until("busy");
    assert_eq!(project.read("loop/.lock/pid").trim(), project.shown("loop")["pid"].to_string());
    project.iterate().exits(5).says("--worktree");
    project
        .run(&["loop", "run", "--dir", "loop-b"])
        .exits(5)
        .says("tripdeck loop run --dir loop-b --worktree");
    project.run(&["loop", "run", "--dir", "loop-b", "--worktree"]).exits(0);
    project.mark("go");
    project.run(&["follow", "loop"]).exits(0);
    assert!(!project.root.join("loop/.lock").exists() && !project.root.join("loop-b").exists());
}

#[test]
fn no_commit_is_made_into_the_persons_unfinished_merge_or_on_no_branch() {
    let project = Project::new("").with_loop(&[]);
    project.git(&["checkout", "--quiet", "--detach"]);
    project.iterate().exits(1).says("on no branch");
    project.git(&["checkout", "--quiet", "-b", "topic"]);
    project.write(".git/MERGE_HEAD", &project.git(&["rev-parse", "HEAD"]));
    project.iterate().exits(3).says("A merge is unfinished");
    std::fs::remove_file(project.root.join(".git/MERGE_HEAD")).unwrap();
    project.iterate().exits(0);
    assert_eq!((project.log_of("main").len(), project.log_of("topic").len()), (0, 2));
}

#[test]
fn a_file_that_appeared_during_the_evaluation_is_never_committed_and_the_verdict_names_uncommitted_ones() {
    let script = r#"if (turn.id === "evaluate-1") { fs.writeFileSync("draft.txt", "mine"); write("verdict", "VERDICT: ITERATE"); }
        if (turn.id === "lead-2" && once("added")) { fs.appendFileSync("draft.txt", " and more"); write("plan", plan({ all: ["."] }, 2)); }"#;
    let project = Project::new(script).with_loop(&[]);
    project.iterate().exits(3).says("it would commit draft.txt");
    project.run(&["resume", "loop"]).exits(0).says("uncommitted changes to draft.txt, which no commit has");
    assert_eq!(project.git(&["status", "--porcelain"]), "?? draft.txt\n?? tripdeck.toml");
}
