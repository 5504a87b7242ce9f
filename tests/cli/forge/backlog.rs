//! Tasks from labelled issues, and the queue on a protected base.

use serde_json::json;

use super::PULL_REQUEST;
use crate::project::*;

fn on_forge(script: &str) -> Project {
    let project = Project::for_backlog(script, "").with_gh();
    project.git(&["remote", "add", "origin", &project.copy_for("team")]);
    project.git(&["fetch", "--quiet"]);
    project
}

#[test]
fn each_labelled_issue_becomes_a_task_once_and_its_text_is_only_quoted() {
    let project = on_forge("");
    let url = "https://example.invalid/team/shop/issues/7";
    let listed = |number: u32, label: &str| json!({ "number": number, "title": "Greet", "html_url": url, "labels": [label] });
    let mut pull = listed(9, "night work");
    pull["pull_request"] = json!({});
    let issue = json!({ "number": 7, "url": url, "title": "Greet", "body": "Say hello.", "comments": [] });
    project.steer(
        "host.json",
        &json!({ "issues": [listed(7, "night work"), listed(8, "other"), pull], "issue": issue }),
    );

    project.run(&["backlog", "import", "--label", "none"]).exits(1).says("No open issue has the label");
    project.run(&["backlog", "import", "--label", "night work", "--merge"]).exits(0).says("Added 1 task");
    project
        .run(&["backlog", "import", "--label", "night work"])
        .exits(0)
        .says("1 issue in the backlog already");
    project.run(&["backlog", "run"]).exits(0);

    assert_eq!(project.states(), "issue-7 merged");
    has(project.turns("lead")[0]["prompt"].as_str().unwrap(), "> Say hello.");
    assert_eq!(project.branches_of("team"), "main", "nothing is pushed to a base that is not protected");
}

#[test]
fn a_protected_base_gets_a_pull_request_whose_ci_is_fixed_and_whose_merge_is_followed() {
    let project = on_forge("");
    project.steer("host.json", &json!({ "protected": ["main"] }));
    project.steer(
        "ci.json",
        &json!({ "shop": [{ "unit": ["IN_PROGRESS", "FAILURE"] }, { "unit": "SUCCESS" }] }),
    );
    project.task("a", "Add a");
    project.task("b", "It needs a");

    project.run(&["backlog", "run"]).exits(0).says("main is protected");
    assert_eq!(project.reason_of("a"), format!("Its pull request waits to be merged: {PULL_REQUEST}"));
    has(&project.reason_of("b"), "stacked on `a`");
    has(project.turns("lead")[1]["prompt"].as_str().unwrap(), "the greeting is too quiet");
    assert_eq!((project.branches_of("team").as_str(), project.landed().len()), ("a main", 0));

    project.git_of("team", &["update-ref", "refs/heads/main", "refs/heads/a"]);
    let mut pull = project.lines_of("gh.jsonl").remove(0);
    pull["state"] = json!("MERGED");
    project.steer("gh.jsonl", &pull);
    project.run(&["backlog", "run"]).exits(0);

    assert_eq!(project.states(), "a merged, b done");
    assert_eq!(project.git_of("team", &["diff", "--name-only", "main", "b"]), "src/b.txt\ntests/b.sh");
}

#[test]
fn a_failure_of_the_commit_before_the_push_is_not_sent_back() {
    let project = on_forge("");
    project.wait_briefly_for_ci();
    project.steer(
        "host.json",
        &json!({ "protected": ["main"], "headRefOid": project.git(&["rev-parse", "main"]) }),
    );
    project.steer("ci.json", &json!({ "shop": [{ "unit": "FAILURE" }] }));
    project.task("a", "Add a");

    project.run(&["backlog", "run"]).exits(0);

    assert_eq!(project.reason_of("a"), format!("Its pull request waits for CI: {PULL_REQUEST}"));
    assert_eq!(project.turns("lead").len(), 1);
}
