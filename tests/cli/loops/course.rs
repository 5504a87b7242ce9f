use serde_json::json;

use super::verdicts;
use crate::clients::serve;
use crate::project::*;

#[test]
fn a_loop_chains_through_a_repair_to_its_retirement_commit() {
    let project = Project::new(&verdicts(&["ITERATE scope=local:greeting.txt"]))
        .configure("[checks]\nsays = \"grep hello greeting.txt\"")
        .with_loop(&[]);
    assert_eq!(project.shown("loop")["status"], "idle");
    let ran = project.iterate().exits(0);
    assert_eq!(project.turn_ids(), ["lead-1", "evaluate-1", "repair-2", "evaluate-2"]);
    let log = project.log_of("main");
    assert!(
        log[..2].iter().all(|subject| subject.starts_with("slice(greeting): "))
            && log[2..] == ["loop: iteration 2 — SHIP"],
        "{log:?}"
    );
    let commits = ["main~2", "main~1"].map(|name| project.git(&["rev-parse", name]));
    ran.says(&format!("commit: {}", commits[1]));
    let shown = project.shown("loop");
    assert_eq!(
        json!([shown["kind"], shown["status"], shown["loop"]["status"], shown["loop"]["commits"]]),
        json!(["loop", "done", "SHIP", commits])
    );
    assert_eq!(project.git(&["status", "--porcelain"]), "?? tripdeck.toml");
    let mailbox = format!("`{}`", project.root.join("loop").display());
    project.lines_of("turns.jsonl").iter().for_each(|turn| has(turn["prompt"].as_str().unwrap(), &mailbox));
    project.iterate().exits(0).says("SHIP");
    project.run(&["check"]).exits(0);
    project.run(&["merge", "loop"]).exits(1).says("on main already");
    assert_eq!(project.turn_ids().len(), 4);
}

#[test]
fn once_the_cap_and_a_plateau_each_stop_it_with_their_exit_code() {
    let project = Project::new(&verdicts(&["ITERATE"; 9])).with_loop(&["--max-iterations", "2"]);
    project.run(&["loop", "run", "--once"]).exits(0).says("idle");
    assert_eq!(project.turn_ids(), ["lead-1", "evaluate-1"]);
    project.iterate().exits(4).says("resume loop --cap N");
    project.write(
        "loop/STATE.md",
        &project
            .read("loop/STATE.md")
            .replace("max_iterations: 2", "max_iterations: 9")
            .replace('\n', "\r\n"),
    );
    project.iterate().exits(4).says("iterations 2 and 3 both fail greets");
    project.iterate().exits(4);
    project.run(&["resume", "loop"]).exits(4).says("iterations 3 and 4");
}

#[test]
fn a_human_check_waits_for_approval_and_blocked_for_a_redirection() {
    let project = Project::new(&verdicts(&["BLOCKED", "NEEDS_HUMAN"])).with_loop(&[]);
    project.iterate().exits(4).says("You must decide");
    project.run(&["revise", "loop", "Say hello"]).exits(3).says("1. Read it aloud.");
    has(project.turns("lead")[1]["prompt"].as_str().unwrap(), "> Say hello");
    project.iterate().exits(3);
    project.run(&["approve", "loop"]).exits(0);
    assert_eq!(project.turn_ids()[2..], ["lead-2", "evaluate-2", "evaluate-2-2"]);
}

#[test]
fn in_a_worktree_strays_and_the_evaluators_edits_are_undone_and_the_branch_merges() {
    let script = r#"if (turn.attempt === 1 && turn.task !== "evaluate") fs.writeFileSync("stray.txt", "stray");
        if (turn.task === "evaluate") fs.writeFileSync(turn.attempt === 1 ? "greeting.txt" : "litter.txt", "by the evaluator");"#;
    let project =
        Project::new(&(verdicts(&["ITERATE scope=local:greeting.txt"]) + script)).with_loop(&["--worktree"]);
    project.run(&["merge", "loop"]).exits(1).says("not done");
    project.iterate().exits(0);
    has(&project.feedback("lead"), "no slice writes stray.txt");
    has(&project.feedback("repair"), "may change only greeting.txt");
    has(&project.feedback("evaluate"), "greeting.txt was undone");
    assert!(!project.root.join("loop").exists() && project.log_of("main").is_empty());
    assert_eq!(project.git(&["-C", "../trees/loop", "status", "--porcelain"]), "");
    project.run(&["merge", "loop"]).exits(0);
    assert_eq!(project.git(&["ls-files", ":!loop"]), "README.md\ngreeting.txt");
    assert!(!project.read("greeting.txt").contains("evaluator"));
}

#[test]
fn a_conflict_goes_to_the_lead_and_an_edit_after_ship_is_evaluated() {
    let script = r#"if (turn.id === "lead-2") fs.writeFileSync("greeting.txt", "both\n");"#;
    let project = Project::new(script).with_loop(&["--worktree"]);
    project.iterate().exits(0);
    project.commit("greeting.txt", "theirs\n");
    project.run(&["merge", "loop"]).exits(1).says("Send it to the Lead");
    project.run(&["resolve", "loop"]).exits(0);
    project.write("../trees/loop/mine.txt", "mine\n");
    project.run(&["merge", "loop"]).exits(1).says("mine.txt");
    project.run(&["resume", "loop"]).exits(0);
    assert_eq!(project.turn_ids().last().unwrap(), "evaluate-2-2");
    project.run(&["merge", "loop"]).exits(0);
    assert_eq!([project.read("greeting.txt"), project.read("mine.txt")], ["both\n", "mine\n"]);
}

#[test]
fn a_removed_or_deleted_worktree_comes_back_with_its_uncommitted_mailbox() {
    let project = Project::new(&verdicts(&["NEEDS_HUMAN"]));
    project.commit(".gitignore", "*.env\n");
    let project = project.with_loop(&["--worktree"]);
    project.iterate().exits(3);
    project.write("../trees/loop/loop/GOAL.md", "Greet the visitor. Warmly.");
    // Its name begins as the mailbox's does, but it is no document.
    project.write("../trees/loop/loop.env", "KEY=1");
    project.run(&["remove", "loop"]).exits(0).says("kept:\n  loop.env");
    assert_eq!(project.shown("loop")["loop"]["verdict"], "NEEDS_HUMAN");
    project.run(&["restore", "loop"]).exits(0);
    assert_eq!(project.read("../trees/loop/loop.env"), "KEY=1");
    has(&project.read("../trees/loop/loop/GOAL.md"), "Warmly");
    std::fs::remove_dir_all(project.trees()).unwrap();
    project.run(&["approve", "loop"]).exits(0);
}

#[test]
fn ship_does_not_stand_while_a_check_fails_and_a_silent_evaluator_leaves_no_verdict() {
    let script = r#"if (turn.id === "evaluate-2" && !marked("speak")) fs.rmSync(output("verdict").path);"#;
    let project =
        Project::new(script).configure("[checks]\ntwice = \"grep 'hello 2' greeting.txt\"").with_loop(&[]);
    project.iterate().exits(4).says("verdict.md is missing");
    assert_eq!(
        json!([project.shown("loop")["loop"]["status"], project.shown("loop")["loop"]["verdict"]]),
        json!(["error", "ITERATE"])
    );
    project.mark("speak");
    project.iterate().exits(0);
    assert_eq!(project.turns("lead").len(), 2);
}

#[test]
fn a_budget_holds_a_loop_as_it_does_a_trip() {
    let project = Project::new(r#"write("usage", '{"cost_usd": 1}')"#).with_loop(&["--budget", "1"]);
    project.iterate().exits(4).says("budget");
    assert_eq!(project.turn_ids(), ["lead-1"]);
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn claude_code_goes_iterate_repair_ship() {
    let script = r#"
        if (turn.role === "lead") steps.unshift({ run: `echo hello ${turn.iteration} >> greeting.txt` });
        if (turn.task === "evaluate" && turn.iteration === 1) steps[0].text = "VERDICT: ITERATE scope=local:greeting.txt\n";
        if (turn.task === "repair") steps.unshift({ run: "git clean -xfd" });"#;
    let mut project = Project::new("");
    let _model = serve(&mut project, script, "");
    let project = project.with_loop(&[]);
    project.iterate().exits(0);
    assert_eq!(project.read("greeting.txt"), "hello 1\nhello 2\n");
    project.run(&["log", "loop", "repair-2"]).says("Refused: `git clean -x` would delete");
    assert_eq!(project.log_of("main").last().unwrap(), "loop: iteration 2 — SHIP");
}

#[test]
fn the_rehearsal_has_a_repair_and_a_human_check() {
    let mut project = Project::bare();
    project.env.push(("TRIPDECK_REHEARSAL_PACE".into(), "0".into()));
    project.run(&["rehearse", "loop"]).exits(3).says("repair: ").says("human check");
    project
        .run(&["-C", "../home/.local/share/tripdeck/rehearsals/rehearsal-1", "approve", "loop-split"])
        .exits(0)
        .says("Follow-ups:");
}
