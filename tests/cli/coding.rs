use serde_json::json;

use crate::project::*;

#[test]
fn the_runner_runs_the_checks_and_a_failure_goes_to_the_constructor_with_its_log() {
    let check = "[checks]\nunit = \"touch litter.tmp; test ! -f greeting.txt || grep 'hello 1' greeting.txt || { echo expected two lines; exit 3; }\"";
    let project =
        Project::new(r#"if (turn.task === "implement") write("report", "All tests pass.")"#).configure(check);
    project.start().exits(0);
    let fix = &project.turns("implement")[1];
    assert_eq!(fix["iteration"], 1);
    has(&fix["texts"].to_string(), "exited with code 3");
    has(&fix["texts"].to_string(), "\\nexpected two lines");
    assert_eq!((project.turns("review-code").len(), project.code().as_str()), (1, "greeting.txt"));
    assert_eq!(project.show()["trip"]["iteration"], 1);
}

#[test]
fn checks_review_and_test_name_the_same_tree_which_is_the_code_without_the_documents() {
    let project = Project::new("").configure("[checks]\nunit = \"true\"");
    project.start().exits(0);
    project.git(&["read-tree", "trip/greet"]);
    project.git(&["rm", "-r", "--quiet", "--cached", "--force", ".workaholic"]);
    let line = format!("\nTree: {}\n", project.git(&["write-tree"]));
    for path in ["reports/checks-1.md", "reviews/code-1-architect.md", "reviews/test-1-planner.md"] {
        has(&project.document(path), &line);
    }
}

#[test]
fn the_architect_is_given_the_diff_and_later_the_change_since() {
    let project =
        Project::new(r#"if (turn.task === "review-code" && turn.iteration === 0) objectTo("code")"#);
    project.start().exits(0);
    let again = &project.turns("review-code")[1];
    let text = |kind: &str| {
        let index =
            again["inputs"].as_array().unwrap().iter().position(|input| input["kind"] == kind).unwrap();
        again["texts"][index].as_str().unwrap()
    };
    has(text("diff"), "+hello 0\n+hello 1");
    has(text("diff-since-review"), " hello 0\n+hello 1");
    assert!(!text("diff").contains(".workaholic"));
}

#[test]
fn the_iteration_cap_blocks_with_the_findings_and_resume_reads_a_new_one() {
    let script = r#"if (turn.task === "test" && turn.iteration < 2) write("test-report", "**Result**: Fail\nNo greeting shows.")"#;
    let project = Project::new(script).configure("[limits]\ncoding_iterations = 1");
    project.start().exits(4).says("- No greeting shows.");
    project.run(&["resume", NAME]).exits(4);
    project.configure("").run(&["resume", NAME]).exits(0);
}

#[test]
fn scenarios_that_conflict_with_the_constructors_code_are_prepared_again_on_top_of_it() {
    let project =
        Project::new(r#"if (turn.task === "prepare") fs.appendFileSync("greeting.txt", "scenario\n")"#);
    project.start().exits(0);
    let prepares = project.turns("prepare");
    assert_ne!(prepares[0]["cwd"], json!(project.worktree()));
    assert_eq!(prepares[1]["cwd"], json!(project.worktree()));
    has(&project.feedback("prepare"), "no longer apply");
    assert_eq!(project.committed("greeting.txt"), "hello 0\nscenario");
}

#[test]
fn a_reported_pass_stands_only_if_its_command_passes_for_the_runner() {
    let project = Project::new(
        r#"if (turn.task === "test") {
             const command = ["sudo true", "echo broken; false", "grep hello greeting.txt"][turn.attempt - 1];
             write("test-report", `**Result**: Pass\n**E2E command**: \`${command}\``);
           }"#,
    );
    project.start().exits(0);
    has(&project.feedback("test"), "runs as another user");
    has(&project.feedback("test"), "exited with code 1:\\nbroken");
    has(&project.document("reviews/test-1-planner.md"), "Tripdeck ran the E2E command");
}

#[test]
fn the_planner_is_told_the_detected_e2e_framework_or_playwright_by_default() {
    let script = r#"if (turn.task === "test" && turn.attempt === 1) write("test-report", "**Result**: Skipped\nA library.")"#;
    let library = Project::new(script);
    library.start().exits(0);
    has(library.turns("prepare")[0]["prompt"].as_str().unwrap(), "use **Playwright**");
    has(&library.document("reviews/test-1-planner.md"), "Skipped");
    let app = Project::new(script);
    app.commit("web/cypress.config.js", "");
    app.start().exits(0);
    has(app.turns("prepare")[0]["prompt"].as_str().unwrap(), "uses **Cypress**");
    has(&app.feedback("test"), "cannot be skipped");
}

#[test]
fn system_safety_is_detected_before_implementation_and_told_to_the_constructor() {
    for (files, expected) in
        [(&["main.tf"][..], "No `sudo`"), (&["main.tf", "Vagrantfile"], "exists to configure machines")]
    {
        let project = Project::new("");
        files.iter().for_each(|file| project.commit(file, ""));
        project.start().exits(0);
        has(project.turns("implement")[0]["prompt"].as_str().unwrap(), expected);
    }
}

#[test]
fn a_carried_rollback_plans_again_and_the_code_stays_on_the_branch() {
    let project = Project::new(
        r#"if (turn.task === "review-code" && once("proposed")) write("rollback", "The model is wrong.")"#,
    );
    project.start().exits(0);
    has(&project.document("rollbacks/rollback-v1.md"), "**Status**: approved");
    has(&project.document("rollbacks/reviews/rollback-v1-planner.md"), "**Vote**: support");
    assert_eq!(project.show()["trip"]["designs"], json!([1, 2]));
    assert_eq!(project.committed("greeting.txt"), "hello 0\nhello 0");
}

#[test]
fn an_agent_that_edits_the_configuration_does_not_change_its_own_gates() {
    let project = Project::new(r#"if (turn.task === "implement") fs.writeFileSync("tripdeck.toml", "")"#);
    let project =
        project.configure("[checks]\nunit = \"test ! -f greeting.txt\"\n[limits]\ncoding_iterations = 1");
    project.start().exits(4);
    let project = project.configure("[checks]\nunit = \"true\"\n[limits]\ncoding_iterations = 1");
    project.run(&["resume", NAME]).exits(4);
    project.run(&["resume", NAME, "--reload"]).exits(3).says("It changes `tripdeck.toml`");
    has(&project.document("event-log.md"), "Changed: [checks]");
}
