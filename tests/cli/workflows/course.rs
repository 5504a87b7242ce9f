//! From a workflow's file to the merge.

use super::*;

const BUILDS: &str = r#"if (turn.task === "build") put("src/auth/login.sh", `echo hello ${turn.round}\n`);"#;

#[test]
fn a_veto_keeps_a_run_from_merging_until_the_judge_approves_the_code_that_lands() {
    let veto = r#"if (is("security", "review") && !marked("fixed")) write("verdict", "VERDICT: ITERATE\n## Blocking issues\nIt trusts the id.");"#;
    let project = shop(&format!("{BUILDS}{veto}"));
    start(&project, "ours").exits(4).says("The judge `security` rejects it: It trusts the id.");
    assert_eq!(project.turn_ids(), ["build-1", "review-1-security", "build-2", "review-2-security"]);
    project.run(&["merge", NAME]).exits(1).says("is not done");
    project.run(&["merge", NAME, "--without-review"]).exits(1).says("is not done");
    project.run(&["approve", NAME]).exits(1);
    project.run(&["resume", NAME]).exits(4);

    let second = &project.turns("build")[1];
    assert_eq!(second["protocol"], "workflow");
    has(&second["texts"].to_string(), "It trusts the id.");
    has(second["prompt"].as_str().unwrap(), "$(touch shell) {{ turn.role }}");

    project.mark("fixed");
    project.run(&["revise", NAME, "Check the owner."]).exits(3).says("Ship it?");
    let shown = project.show();
    assert_eq!([&shown["needs"], &shown["workflow"]["step"]], ["approval", "sign-off"]);
    project.run(&["approve", NAME]).exits(0);

    // An edit by hand is judged again.
    std::fs::write(project.worktree().join("src/auth/login.sh"), "echo by hand\n").unwrap();
    project.run(&["merge", NAME]).exits(1).says("nobody reviewed");
    project.run(&["resume", NAME]).exits(3);
    assert_eq!(project.turns("review").len(), 4);
    project.run(&["approve", NAME]).exits(0);
    project.run(&["merge", NAME]).exits(0);
    assert_eq!(project.git(&["show", "--format=", "--name-only", "main"]), "src/auth/login.sh");
    assert_eq!(project.read("src/auth/login.sh"), "echo by hand\n");
}

#[test]
fn a_role_keeps_to_its_paths_and_cannot_change_the_workflow_that_it_runs_in() {
    let project = shop(
        r#"if (turn.task === "build") {
            put("src/auth/login.sh", "echo hello\n");
            if (turn.attempt === 1) put("infra/main.tf", "open\n");
            else { put(".tripdeck/workflows/ours.toml", "[roles.builder]\n"); write("reason", "Fewer steps."); }
        }"#,
    );
    start(&project, "ours").exits(3).says(".tripdeck/workflows/ours.toml");
    has(&project.feedback("build"), "may not change infra/main.tf");
    has(&project.saved(), "infra/main.tf");
    assert_eq!(project.turns("review").len(), 1);
    assert_eq!(project.show()["needs"], "evidence");
}

#[test]
fn tests_first_keeps_its_tests_from_the_builder_even_while_it_resolves_a_conflict() {
    let project = shop(
        r#"if (turn.task === "tests") put("tests/greet.sh", turn.round === 1 ? "true\n" : "grep -q hello greeting.txt\n");
        if (turn.task === "build") put("greeting.txt", `hello ${turn.round}\n`);
        if (turn.task === "build" && turn.attempt === 1) put("tests/greet.sh", "true\n");
        write("summary", turn.task === "build" ? "Greet every visitor" : "Test the new greeting");"#,
    );
    start(&project, "tests-first").exits(0);
    assert_eq!(project.turn_ids(), ["tests-1", "tests-2", "build-1", "build-1", "review-1-reviewer"]);
    assert_eq!(project.show()["evidence"]["verdict"], "proved");

    project.commit("greeting.txt", "bye from main\n");
    project.commit("tests/more.sh", "true\n");
    project.run(&["resolve", NAME]).exits(0);
    project.run(&["merge", NAME]).exits(0);
    assert_eq!(project.git(&["log", "-1", "--format=%s"]), "Greet every visitor");
    assert_eq!(
        project.sh("cat greeting.txt tests/greet.sh tests/more.sh"),
        "hello 2\ngrep -q hello greeting.txt\ntrue"
    );
}

#[test]
fn a_workflow_is_a_kind_of_task_and_its_roles_take_agents() {
    let project = shop(
        r#"if (turn.task === "build") { put("greeting.txt", "hello\n"); put("tests/greet.sh", "grep hello greeting.txt\n"); }"#,
    );
    let project = project.configure(&format!("securty = 'mine'\n{CHECKS}"));
    start(&project, "secure").exits(1).says("Did you mean `security`?");
    let project = project.configure(&format!("security = 'mine'\n{CHECKS}"));
    project.run(&["backlog", "add", "Greet", "--kind", "secur"]).exits(1).says("Did you mean `secure`?");
    project.run(&["backlog", "add", "Greet", "--name", NAME, "--kind", "secure", "--merge"]).exits(0);
    project.run(&["backlog", "run"]).exits(0);
    assert_eq!(project.read("greeting.txt"), "hello\n");
    assert_eq!(project.turns("review").len(), 2);
}

#[test]
fn a_mistake_is_refused_with_its_line_before_anything_starts() {
    let project = shop("");
    project
        .run(&["workflow", "check", "ours"])
        .exits(0)
        .says("security must approve, if the run changes src/auth/**");
    project.write(".tripdeck/workflows/ours.toml", &OURS.replace("max = 2", "max = 0"));
    let cause =
        ".tripdeck/workflows/ours.toml, line 23: `max = 0` leaves the loop from `review` without a cap.";
    start(&project, "ours").exits(1).says(cause);
    project.run(&["workflow", "check"]).exits(1).says(cause).says("secure is valid.");
    project.run(&["workflow", "list"]).exits(0).says("Invalid").says("tests-first");
    assert_eq!(project.git(&["branch", "--format=%(refname:short)"]), "main");
}

#[test]
fn any_workflow_can_be_rehearsed() {
    let mut project = shop("");
    project.set("TRIPDECK_REHEARSAL_PACE", "0");
    project.run(&["rehearse", "ours"]).exits(3).says("VERDICT: ITERATE").says("Ship it?");
    for name in ["secure", "tests-first", "race"] {
        project.run(&["rehearse", name]).exits(0).says(&format!("{name}/done, proved"));
    }
    project.run(&["rehearse", "trp"]).exits(1).says("trip, loop, ticket and night");
}

#[test]
fn an_edit_does_not_follow_its_file_into_a_judges_paths_unjudged() {
    let project = shop(r#"if (turn.task === "build") fs.appendFileSync("src/login.js", "run(input);\n")"#);
    project.commit("src/login.js", &"start();\n".repeat(20));
    start(&project, "ours").exits(3);
    project.run(&["approve", NAME]).exits(0);
    assert!(project.turns("review").is_empty());

    project.sh("mkdir src/auth; git mv src/login.js src/auth; git commit -qm Move");
    project.run(&["merge", NAME]).exits(1).says("not judged at their new paths: src/auth/login.js");
    project.run(&["update", NAME]);
    assert_eq!(project.turns("review").len(), 1);
}

#[test]
fn a_workflows_role_may_have_an_agent_in_the_settings_that_a_branch_is_checked_by() {
    let project = shop("");
    project.commit("tripdeck.toml", "[roles]\nsecurity = 'claude'\n");
    project.run(&["check", "--base", "main"]).exits(0);
}
