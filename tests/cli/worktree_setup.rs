use crate::project::*;

#[test]
fn copied_linked_and_generated_files_are_there_and_never_committed() {
    let project = Project::new(
        r#"if (["implement", "prepare"].includes(turn.task)) mark(turn.task, sh("cat .env vendor/lib 'made [1]/x'"))"#,
    );
    project.commit(".gitignore", "vendor/\n");
    project.write(".env", "SECRET=1\n");
    project.write("vendor/lib", "library\n");
    let project = project.configure("[worktree]\ncopy = [\".env\"]\nlink = [\"vendor/\"]\nsetup = \"mkdir 'made [1]' && echo built > 'made [1]/x'\"");
    project.start().exits(0);
    for task in ["implement", "prepare"] {
        assert_eq!(project.marked(task), "SECRET=1\nlibrary\nbuilt\n", "{task}");
    }
    assert!(project.worktree().join("vendor").is_symlink());
    assert_eq!(project.code(), "greeting.txt");
}

#[test]
fn the_persons_global_ignore_rules_still_hold() {
    let project = Project::new(r#"if (turn.task === "implement") fs.writeFileSync("notes.swp", "")"#);
    project.write("../home/.config/git/ignore", "*.swp");
    project.start().exits(0);
    assert_eq!(project.code(), "greeting.txt");
}

#[test]
fn no_agent_starts_when_set_up_fails() {
    let project = Project::new("").configure("[worktree]\nsetup = \"echo no network; exit 1\"");
    project.start().exits(4).says("no network").says("--reload");
    assert!(project.lines_of("turns.jsonl").is_empty());
    project.configure("[worktree]\nsetup = \"true\"").run(&["resume", NAME, "--reload"]).exits(0);
}

#[test]
fn set_up_runs_again_when_a_manifest_changes_and_its_failure_goes_to_the_constructor() {
    let project = Project::new(
        r#"if (turn.task === "implement") fs.writeFileSync("package.json", turn.iteration ? "{}" : "broken")"#,
    );
    let project = project.configure("[worktree]\nsetup = \"! grep broken package.json && cat package.json > installed; ! grep -q broken package.json\"");
    project.start().exits(0);
    has(&project.document("reports/checks-1.md"), "set-up: exited with code 1");
    assert_eq!(std::fs::read_to_string(project.worktree().join("installed")).unwrap(), "{}");
}

#[test]
fn the_environment_check_is_logged_and_reaches_the_agents() {
    let project = Project::new("").configure("[checks]");
    project.commit("package.json", "{}");
    project.start().exits(0).says("node_modules/ is not");
    has(&project.document("event-log.md"), "| environment-checked |");
    has(project.turns("prepare")[0]["prompt"].as_str().unwrap(), "node_modules/ is not");
}
