//! `update`, and the checks on a merged tree.

use super::*;

/// Set-up and the checks each leave a line in the agent's folder.
fn counting(script: &str) -> Project {
    let project = Project::new(script);
    let log = project.dir.join("agent/ran").display().to_string();
    project.configure(&format!("{RELEASES}\n[worktree]\nsetup = \"echo setup >> '{log}'\"\n[checks]\nunit = \"echo check >> '{log}'\""))
}

#[test]
fn of_three_green_runs_one_merges_one_is_repaired_and_one_is_held() {
    let script = r#"if (turn.task === "implement") {
fs.rmSync("greeting.txt");
if (turn.run === "rename") { fs.rmSync("price.sh"); fs.writeFileSync("cost.sh", "echo 1\n"); fs.writeFileSync("README.md", "Costs\n"); }
if (turn.run === "describe") fs.writeFileSync("README.md", turn.iteration ? "Costs, described\n" : "Described\n");
if (turn.run === "total") fs.writeFileSync("total.sh", turn.iteration ? "sh cost.sh\n" : "sh price.sh\n");
}"#;
    let project =
        Project::new(script).configure("[checks]\nall = 'for script in *.sh; do sh $script || exit 1; done'");
    project.commit("price.sh", "echo 1\n");
    for name in ["rename", "describe", "total"] {
        project.begin(name, &[]).exits(0);
    }
    assert!(!project.run(&["merge", "rename"]).exits(0).stdout.contains("has moved"));

    project.run(&["merge", "describe"]).exits(1).says("conflicts with main in README.md");
    assert_eq!(
        project.tasks_of(|| drop(project.run(&["update", "describe"]).exits(0))),
        "implement review-code test"
    );
    project.run(&["merge", "describe"]).exits(0);
    assert_eq!(project.read("README.md"), "Costs, described\n");

    let main = project.git(&["rev-parse", "main"]);
    project
        .run(&["merge", "total"])
        .exits(1)
        .says("without a conflict, but the result fails `all`")
        .says("price.sh");
    assert_eq!(project.git(&["rev-parse", "main"]), main);
    let held = project.shown("total");
    assert_eq!((held["status"].as_str(), held["needs"].as_str()), (Some("waiting"), Some("update")));
    assert_eq!(project.git(&["worktree", "list"]).lines().count(), 4);

    project.run(&["update", "--all"]).exits(0).says("total is being updated from main.");
    project.run(&["merge", "total"]).exits(0);
    assert_eq!(project.sh("sh total.sh"), "1");
}

#[test]
fn the_review_holds_while_the_runs_own_diff_is_unchanged_and_set_up_and_checks_run_again() {
    for (name, _) in trip_only_in_full(KINDS) {
        let project = counting("").with_remote();
        project.write("../agent/ci.json", r#"{"shop": [{"unit": "SUCCESS"}]}"#);
        project.begin(name, &[]).exits(0);
        for file in ["one.txt", "two.txt"] {
            project.colleague_pushes("main", file, "theirs");

            project.mark("ran");
            assert_eq!(
                project.tasks_of(|| drop(
                    project.run(&["update", name]).exits(0).says("is being updated from origin/main")
                )),
                "",
                "{name}"
            );
            assert_eq!(project.sh("uniq ../agent/ran"), "setup\ncheck");
            assert_eq!(
                project
                    .git(&["show", &format!("{}:{file}", project.shown(name)["branch"].as_str().unwrap())]),
                "theirs"
            );
        }
        assert!(!project.run(&["diff", name]).says("+hello").stdout.contains("theirs"));
        project.run(&["update", name]).exits(0).says("is up to date");
        project.run(&["check", name]).exits(0);
        project.run(&["merge", name, "--squash"]).exits(1).says("Pull main first");
        project.git(&["pull", "--quiet", "origin", "main"]);
        project.run(&["merge", name, "--squash"]).exits(0);
        has(&project.read("greeting.txt"), "hello");
    }
}

#[test]
fn a_diff_that_changes_with_the_base_is_reviewed_again() {
    let project = Project::new("");
    project.commit("greeting.txt", "a\nb\nc\n");
    project.start().exits(0);
    project.commit("greeting.txt", "A\nb\nc\n");
    assert_eq!(project.tasks_of(|| drop(project.run(&["update", NAME]).exits(0))), "review-code test");
    assert_eq!(project.committed("greeting.txt"), "A\nb\nc\nhello 0");
}

#[test]
fn conflicts_go_to_the_coding_role_of_a_loop_and_of_a_ticket() {
    for (name, _) in &KINDS[1..] {
        let resolves = r#"if (["lead", "develop"].includes(turn.task) && fs.readFileSync("greeting.txt", "utf8").includes("<<<<<<<"))
fs.writeFileSync("greeting.txt", "good day, hello\n")"#;
        let project = Project::new(resolves).configure(RELEASES);
        project.begin(name, &[]).exits(0);
        project.commit("greeting.txt", "good day\n");
        project.commit("other.txt", "from main\n");
        project.run(&["update", name]).exits(0);
        assert!(!project.run(&["diff", name]).says("+good day, hello").stdout.contains("other.txt"));
        project.run(&["merge", name]).exits(0);
        assert_eq!(
            (project.read("greeting.txt"), project.read("other.txt")),
            ("good day, hello\n".into(), "from main\n".into())
        );
    }
}

#[test]
fn a_ticket_that_is_updated_before_its_release_is_one_commit_on_the_new_base() {
    let project = Project::new("");
    project.begin("T-1", &[]).exits(3);
    project.commit("other.txt", "from main\n");
    assert_eq!(project.tasks_of(|| drop(project.run(&["update", "T-1"]).exits(3))), "");
    project.run(&["approve", "T-1"]).exits(0);
    let commit = project.git(&["show", "--name-only", "--format=%P", "T-1-greet-the-visitor"]);
    assert_eq!(commit, format!("{}\n\ngreeting.txt", project.git(&["rev-parse", "main"])));
}

#[test]
fn without_a_network_nothing_changes_and_a_run_that_is_held_back_stays_so() {
    let project = Project::new(r#"if (turn.task === "review-code" && once("begun")) await until("never")"#)
        .with_remote();
    project.start_until("begun");
    project.run(&["stop", NAME]).exits(0);
    project.commit("other.txt", "from main\n");
    project.sh("mv ../remote.git ../away.git");
    let tip = project.git(&["rev-parse", "trip/greet"]);
    for which in [NAME, "--all"] {
        project.run(&["update", which]).exits(1).says("origin/main could not be fetched").says("--no-fetch");
    }
    assert_eq!(project.git(&["rev-parse", "trip/greet"]), tip);
    assert_eq!(project.tasks_of(|| drop(project.run(&["update", "--all", "--no-fetch"]).exits(0))), "");
    assert_eq!(
        (project.show()["status"].as_str(), project.committed("other.txt")),
        (Some("stopped"), "from main".into())
    );
    project.assert_clean();
}

#[test]
fn a_trip_that_is_updated_while_it_plans_claims_no_reviews() {
    let project = Project::new(r#"if (turn.task === "draft" && once("begun")) await until("never")"#);
    project.start_until("begun");
    project.run(&["stop", NAME]).exits(0);
    project.commit("other.txt", "from main\n");
    project.run(&["update", NAME]).exits(0);
    has(&project.document("event-log.md"), "The run has no changes of its own");
}

#[test]
fn a_run_whose_code_has_reached_the_base_unseen_is_not_updated() {
    let project = Project::new("").with_remote();
    project.start().exits(0);
    project.on_remote(&["fetch", "--quiet", project.root.to_str().unwrap(), "trip/greet:main"]);
    project.colleague_pushes("main", "theirs.txt", "theirs");
    project.run(&["update", NAME]).exits(1).says("is in origin/main already");
    assert_eq!(project.show()["status"], "done");
}

#[test]
fn a_base_that_the_hook_rejects_does_not_hold_the_run_up() {
    let project = Project::new("").with_remote();
    project.start().exits(0);
    project.colleague_pushes("main", "untidy.txt", "theirs");
    project.sh(
        "printf '#!/bin/sh\\n! ls untidy.txt\\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit",
    );
    project.run(&["update", NAME]).exits(3).says("The pre-commit hook rejects");
    assert_eq!(project.tasks_of(|| drop(project.run(&["resume", NAME]).exits(0))), "");
    project.run(&["merge", NAME]).exits(0);
}

#[test]
fn a_colleagues_commit_on_the_pull_request_is_no_base_and_is_pushed_onto() {
    for (options, branch) in [(&["--keep-history"][..], "trip/greet"), (&[], NAME)] {
        let project = Project::new("").with_remote();
        project.start().exits(0);
        project.run(&[&["pr", NAME], options].concat()).exits(0);
        project.colleague_pushes(branch, "theirs.txt", "theirs");
        project.sh(&format!("cd ../trees/greet; git fetch --quiet; git merge --quiet --no-ff --no-edit origin/{branch}; echo mine > mine.txt"));
        project.run(&["resume", NAME]).exits(0);
        project.run(&["pr", NAME]).exits(0);
        assert_eq!(project.on_remote(&["show", &format!("{branch}:mine.txt")]), "mine");
        project.run(&["merge", NAME, "--code-only"]).exits(0);
        assert!(
            ["greeting.txt", "theirs.txt", "mine.txt"]
                .into_iter()
                .all(|file| project.root.join(file).exists())
        );
    }
}
