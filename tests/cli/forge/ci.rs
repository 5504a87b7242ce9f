//! A ticket waits for CI, and says what really happened there.

use serde_json::json;

use super::*;

fn lane(project: &Project) -> Value {
    project.shown("T-1")["ticket"]["lanes"][0].clone()
}

#[test]
fn without_ci_a_ticket_is_done_says_so_and_keeps_its_worktree() {
    let project = Project::clone_of_team("");
    let ran = project.start_ticket().exits(0).says(&format!("{PULL_REQUEST} (No CI ran)"));
    let shown = project.run(&["show", "T-1"]).says("No CI ran (");
    assert!(!format!("{}{}{}", ran.stdout, ran.stderr, shown.stdout).contains("CI passed"));
    assert_eq!(lane(&project)["ci"], "not-run");
    assert!(std::path::Path::new(lane(&project)["worktree"].as_str().unwrap()).is_dir());
}

#[test]
fn a_check_that_is_listed_after_a_quick_one_has_passed_still_counts() {
    let project = Project::clone_of_team("");
    let first =
        json!({"lint": "SUCCESS", "unit": [null, "IN_PROGRESS", "FAILURE"], "e2e": [null, "FAILURE"]});
    project.steer("ci.json", &json!({"shop": [first, {"unit": "SUCCESS", "deploy": "SKIPPED"}]}));
    project.start_ticket().exits(0).says("(CI passed)");
    let told = project.turns("develop")[1]["texts"].to_string();
    for job in ["unit", "e2e"] {
        assert_eq!(told.matches(&format!("{job}: the greeting is too quiet")).count(), 1, "{told}");
    }
    assert_eq!(lane(&project)["worktree"], json!(null));
}

#[test]
fn a_conflict_is_named_and_an_update_is_the_way_out() {
    let script = r#"if (turn.task === "develop") fs.writeFileSync("greeting.txt", "hello\n");"#;
    let project = Project::clone_of_team(script);
    project.steer("ci.json", &json!({"shop": [{"label": "SUCCESS"}]}));
    project.run(&["ticket", "start", "T-1", "Greet", "--kind", "feature", "--ask-plan"]).exits(3);
    project.somebody_pushes("team", "main", "main", "greeting.txt");
    project.run(&["approve", "T-1"]).exits(4).says("conflicts with its base").says("tripdeck update T-1");
    project.run(&["update", "T-1"]).exits(0);
    assert_eq!(lane(&project)["ci"], "passed");
}

#[test]
fn a_workflow_that_awaits_approval_and_somebody_elses_commits_each_stop_the_wait() {
    let project = Project::clone_of_team("");
    project.steer("ci.json", &json!({"shop": [{"label": "SUCCESS"}]}));
    let run = json!({"name": "Tests", "event": "pull_request", "status": "completed", "conclusion": "action_required"});
    project.steer("host.json", &json!({"workflowRuns": [run]}));
    project.start_ticket().exits(4).says("a maintainer must approve Tests");

    project.steer("host.json", &json!({}));
    project.somebody_pushes("team", TICKET_BRANCH, TICKET_BRANCH, "theirs.txt");
    let pull = format!("git pull --no-rebase origin {TICKET_BRANCH}");
    project.run(&["resume", "T-1"]).exits(4).says("about other code").says(&pull);
    project.sh(&format!("cd {}; {pull}", lane(&project)["worktree"]));
    project.run(&["resume", "T-1"]).exits(0).says("(CI passed)");
}
