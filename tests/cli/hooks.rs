//! Hooks and signing are never switched off.

use crate::project::*;

#[test]
fn a_hook_that_rejects_code_sends_its_output_to_the_agent() {
    let project = Project::new(
        r#"if (turn.task === "implement") fs.writeFileSync("a.js", turn.attempt === 1 ? "debugger" : "")"#,
    );
    project.executable(
        ".git/hooks/pre-commit",
        "! git grep --cached debugger -- a.js || { echo 'no debugger, please'; exit 1; }",
    );
    project.start().exits(0);
    has(&project.feedback("implement"), "no debugger, please");
    assert_eq!(project.authors_of("a.js"), "[Constructor]");
    assert_eq!(project.document("event-log.md").matches("implementation-complete").count(), 1);
}

#[test]
fn a_hook_that_rejects_a_message_waits_for_the_person_and_no_turn_is_repeated() {
    let project = Project::new("");
    project.executable(
        ".git/hooks/commit-msg",
        "! grep -q 'Turn: implement' \"$1\" || { echo 'name a ticket'; exit 1; }",
    );
    project.start().exits(3).says("name a ticket");
    project.assert_clean();
    project.executable(".git/hooks/commit-msg", "");
    project.run(&["resume", NAME]).exits(0);
    assert_eq!(
        (project.lines_of("turns.jsonl").len(), project.committed("greeting.txt").as_str()),
        (11, "hello 0")
    );
}

#[test]
fn signing_that_fails_waits_for_the_person() {
    let project = Project::new("");
    project.git(&["config", "commit.gpgSign", "true"]);
    project.git(&["config", "gpg.program", "false"]);
    project.start().exits(3).says("failed to sign");
    project.git(&["config", "commit.gpgSign", "false"]);
    project.run(&["resume", NAME]).exits(0);
}

#[test]
fn a_formatters_version_is_what_is_committed_and_reviewed() {
    for ending in ["git add greeting.txt", "true", "exit 1", "git add greeting.txt; exit 1"] {
        let project = Project::new("");
        project.executable(
            ".git/hooks/pre-commit",
            &format!("if grep -qs hello greeting.txt; then echo HELLO > greeting.txt; {ending}; fi"),
        );
        project.start().exits(0);
        assert_eq!(
            (project.authors_of("greeting.txt").as_str(), project.turns("implement").len()),
            ("[Constructor]", 1)
        );
        has(project.turns("review-code")[0]["prompt"].as_str().unwrap(), "+HELLO");
    }
}

#[test]
fn a_hook_that_changes_the_code_on_every_commit_waits_for_the_person() {
    let project = Project::new("");
    project.executable(".git/hooks/pre-commit", "echo x >> build-number; git add build-number");
    project.start().exits(3).says("changes the code on every commit");
}
