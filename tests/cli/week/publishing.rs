//! The code alone, under the team's branch pattern and with the person's message.

use super::*;

const TEAM: &str = "[publish]\ncode_only = true\nbranch = \"feature/{name}\"";

#[test]
fn a_pull_request_is_one_commit_of_code_and_a_follow_up_adds_one() {
    for (name, _) in &KINDS[..2] {
        let project = Project::new("").configure(TEAM).with_remote();
        project.begin(name, &[]).exits(0);
        project.run(&["pr", name, "-m", "feat: greet `visitors`\n\n# Why\nIt is polite."]).exits(0);
        let branch = format!("feature/{name}");
        let log =
            || project.on_remote(&["log", "--name-only", "--format=%an: %s", &format!("main..{branch}")]);
        assert_eq!(log(), "Tests: feat: greet `visitors`\n\ngreeting.txt");
        assert_eq!(project.on_remote(&["branch", "--format=%(refname:short)"]), format!("{branch}\nmain"));
        let pull = &project.lines_of("gh.jsonl")[0];
        assert_eq!(
            [&pull["title"], &pull["body"], &pull["headRefName"]],
            ["feat: greet `visitors`", "# Why\nIt is polite.", &branch]
        );
        assert!(
            project
                .git(&["diff", "--name-only", "main", project.shown(name)["branch"].as_str().unwrap()])
                .lines()
                .count()
                > 5
        );

        project.run(&["pr", name]).exits(0);
        project.run(&["comment", name, "greeting.txt", "Again"]).exits(0);
        project.colleague_pushes("main", "theirs.txt", "theirs");
        project.run(&["update", name]).exits(0);
        project.run(&["pr", name]).exits(0);
        assert_eq!(project.on_remote(&["rev-list", "--count", &format!("main..{branch}")]), "2");
        assert_eq!(project.on_remote(&["diff", "--name-only", &format!("main...{branch}")]), "greeting.txt");
        assert_eq!(project.lines_of("gh.jsonl").len(), 1);
    }
}

#[test]
fn a_merge_takes_the_code_alone_with_a_message_that_the_person_has_edited() {
    let mut project = Project::new("");
    project.start().exits(0);
    for (editor, cause) in
        [("false", "failed, so nothing was done"), ("truncate -s 0", "The message is blank")]
    {
        project.env.push(("GIT_EDITOR".into(), editor.into()));
        project.run(&["merge", NAME, "--code-only", "--edit"]).exits(1).says(cause);
    }
    project.env.push(("GIT_EDITOR".into(), "sed -i 's/Greet/Welcome/'".into()));
    project.run(&["merge", NAME, "--code-only", "--edit"]).exits(0);
    assert_eq!(
        project.git(&["show", "--name-only", "--format=%s", "main"]),
        "Welcome the visitor\n\ngreeting.txt"
    );
    has(&project.git(&["show", "--format=%b", "main"]), "Branch: trip/greet");
    assert_eq!(project.show()["merged"]["into"], "main");
    has(&project.document("plan.md"), "step: done");
}

#[test]
fn a_rejected_push_or_message_gets_its_cause_and_the_run_stays_as_it_was() {
    let project = Project::new("").configure(TEAM).with_remote();
    project.start().exits(0);
    let before = project.show();
    project.run(&["pr", NAME, "--branch", "main"]).exits(1).says("cannot be the branch");
    project.executable(".git/hooks/commit-msg", "grep -q PAY- \"$1\" || { echo name a ticket; exit 1; }");
    project.run(&["pr", NAME]).exits(1).says("name a ticket");
    project.on_remote(&["branch", "feature/greet", "main"]);
    project.colleague_pushes("feature/greet", "theirs.txt", "theirs");
    project.run(&["pr", NAME, "-m", "PAY-1 Greet"]).exits(1).says("rejected").says("--branch");
    assert_eq!(
        (project.show(), project.on_remote(&["log", "-1", "--format=%s", "feature/greet"])),
        (before, "Theirs".into())
    );
    project.run(&["pr", NAME, "-m", "PAY-1 Greet", "--branch", "pay-1"]).exits(0);
    project
        .configure("[publish]\nbranch = \"feature\"")
        .run(&["doctor"])
        .exits(1)
        .says("a branch of its own");
}
