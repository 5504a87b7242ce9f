//! Pull requests from the user's fork, and from strangers' forks.

use serde_json::json;

use super::*;

/// A clone of `me/shop`, with `team/shop` as `upstream`.
fn clone_of_fork() -> Project {
    let project = Project::clone_of_team("");
    project.git(&["remote", "rename", "origin", "upstream"]);
    project.git(&["remote", "add", "origin", &project.copy_for("me")]);
    project
}

fn stranger_proposes(project: &Project, branch: &str) {
    project.copy_for("stranger");
    project.somebody_pushes("stranger", "main", branch, "strange.txt");
    let pull = json!({
        "repo": "shop", "number": 1, "title": "Strange", "body": "",
        "baseRefName": "main", "headOwner": "stranger", "headRefName": branch,
    });
    project.steer("gh.jsonl", &pull);
}

#[test]
fn a_fork_is_pushed_to_and_proposed_upstream_beside_a_strangers_pull_request() {
    let by_push_default = Project::clone_of_team("");
    by_push_default.git(&["remote", "add", "mine", &by_push_default.copy_for("me")]);
    by_push_default.git(&["config", "remote.pushDefault", "mine"]);
    let by_push_address = Project::clone_of_team("");
    by_push_address.git(&["config", "remote.origin.pushurl", &by_push_address.copy_for("me")]);
    for project in [clone_of_fork(), by_push_default, by_push_address] {
        stranger_proposes(&project, "fix-greet");
        let name = project.finished_fix();
        for _ in 0..2 {
            project.run(&["pr", &name]).exits(0).says("team/shop/pull/2");
        }
        let pull = &project.lines_of("gh.jsonl")[1];
        assert_eq!([&pull["owner"], &pull["headOwner"], &pull["headRefName"]], ["team", "me", "fix-greet"]);
        assert_eq!([project.branches_of("team"), project.branches_of("me")], ["main", "fix-greet main"]);
    }
}

#[test]
fn a_base_that_only_the_fork_has_is_refused_before_the_push() {
    let project = clone_of_fork();
    project.sh("git switch --quiet --create mine; git push --quiet origin mine");
    let name = project.finished_fix();
    project
        .run(&["pr", &name])
        .exits(1)
        .says("has no branch mine")
        .says("gh repo set-default example.invalid/me/shop");
    assert_eq!(project.branches_of("me"), "main mine");
    project.git(&["config", "remote.origin.gh-resolved", "base"]);
    project.run(&["pr", &name]).exits(0).says("me/shop/pull/1");
}

#[test]
fn without_a_fork_a_strangers_pull_request_is_not_adopted_either() {
    let project = Project::clone_of_team("");
    stranger_proposes(&project, TICKET_BRANCH);
    project.start_ticket().exits(0).says("team/shop/pull/2");
}

#[test]
fn a_review_fetches_the_pull_requests_own_code_or_refuses() {
    let project = clone_of_fork();
    stranger_proposes(&project, "patch");
    // The user's fork has other code under both names.
    project.somebody_pushes("me", "main", "patch", "mine.txt");
    project.git_of("me", &["update-ref", "refs/pull/1/head", "patch"]);

    project.steer("host.json", &json!({"headRefOid": "5".repeat(40)}));
    project.run(&["ticket", "review", "1"]).exits(1).says("upstream does not have 5555");
    project.steer("host.json", &json!({}));
    project.run(&["ticket", "review", "1"]).exits(0);
    let told = project.turns("review-code")[0]["texts"].to_string();
    assert!(told.contains("strange.txt") && !told.contains("mine.txt"), "{told}");
}

#[test]
fn an_update_takes_the_base_that_the_pull_request_goes_into() {
    let project = clone_of_fork();
    let name = project.finished_fix();
    project.run(&["pr", &name]).exits(0);
    project.somebody_pushes("team", "main", "main", "theirs.txt");
    project.run(&["update", &name]).exits(0).says("is being updated from upstream/main");
    project.run(&["pr", &name]).exits(0);
    assert_eq!(project.git_of("me", &["show", &format!("{name}:theirs.txt")]), "team");
}
