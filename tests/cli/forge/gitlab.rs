//! Issues, merge requests, threads and pipelines, with the real `glab`. `gh` is installed beside it.

use serde_json::json;

use super::*;

const PAGE: &str = "https://lab.invalid/team/web/shop/-";
const MERGE_REQUEST: &str = "https://lab.invalid/team/web/shop/-/merge_requests/1";

/// Makes `../OWNER.git` the mock's project `PATH`, and a remote.
fn add_remote(project: &Project, remote: &str, owner: &str, path: &str) {
    let bare = format!("../{owner}.git");
    project.git(&["clone", "--quiet", "--bare", ".", &bare]);
    project.on_forge(&bare, path);
    project.git(&["remote", "add", remote, &format!("git@lab.invalid:{path}.git")]);
    project.git(&["fetch", "--quiet", remote]);
}

fn on_gitlab(project: Project) -> Project {
    let project = project.with_glab();
    add_remote(&project, "origin", "team", "team/web/shop");
    project
}

fn clone_of_team() -> Project {
    on_gitlab(Project::new("").configure("[gates]\nrelease = \"auto\""))
}

fn with_merge_request() -> Project {
    let project = clone_of_team();
    project.run(&["fix", "Greet"]).exits(0);
    project.run(&["pr", "fix-greet"]).exits(0).says(MERGE_REQUEST);
    project
}

fn remarks(project: &Project) -> Vec<Value> {
    let listed = project.run(&["comments", "fix-greet", "--json"]).exits(0).json();
    listed["runs"][0]["comments"].as_array().unwrap().clone()
}

fn note(id: u32, body: &str) -> Value {
    json!({"id": id, "body": body, "author": {"username": "reviewer"}, "system": false, "resolvable": true, "resolved": false})
}

#[test]
fn a_run_starts_from_an_issue_and_its_merge_request_is_opened_once_and_only_says_things() {
    let mut project = clone_of_team();
    for variable in ["CLICOLOR_FORCE", "DEBUG", "GLAB_DEBUG_HTTP"] {
        project.env.push((variable.into(), "1".into()));
    }
    let mut notes: Vec<Value> = (1..=101).map(|id| note(id, &format!("Remark {id}."))).collect();
    (notes[0]["system"], notes[1]["internal"]) = (json!(true), json!(true));
    project.steer(
        "host.json",
        &json!({"issues": [{"iid": 3, "title": "Rude", "description": null, "notes": notes}]}),
    );

    project.run(&["fix", "Greet", "--issue", "#3"]).exits(0);
    let told = project.marked("turns.jsonl");
    let places = ["Remark 1.", "Remark 2.", "Remark 3.", "Remark 101."].map(|text| told.find(text));
    assert!(matches!(places, [None, None, Some(first), Some(last)] if first < last), "{places:?}");

    project.run(&["comments", "fix-greet"]).exits(1).says("has no merge request");
    let message = "[wip]\n\nCloses #3\r\n/merge\r\n/approve\n\n/usr/bin stays.";
    for _ in 0..2 {
        project.run(&["pr", "fix-greet", "-m", message]).exits(0).says(MERGE_REQUEST);
    }
    let [request] = &project.lines_of("gh.jsonl")[..] else { panic!("one merge request is opened") };
    let body = format!("Closes #3\n\\/merge\n\\/approve\n\n/usr/bin stays.\n\nIssue: {PAGE}/issues/3");
    assert_eq!([&request["title"], &request["body"], &request["baseRefName"]], ["[wip]", &body, "main"]);
    assert_eq!(request["remove_source_branch"], true);
    assert!(!project.dir.join("agent/quick-actions").exists());
    project.run(&["list"]).says("merge request !1");
    project.run(&["show", "fix-greet"]).says("Merge request");
    project.run(&["doctor"]).says("origin is on GitLab");
}

#[test]
fn threads_and_failed_jobs_become_a_follow_up_and_the_merge_is_noticed() {
    let project = with_merge_request();
    let head = project.git_of("team", &["rev-parse", "fix-greet"]);
    let mut on_line = note(1, "Too quiet.");
    on_line["position"] = json!({"head_sha": head, "new_path": "greeting.txt", "new_line": 1});
    let mut resolved = note(2, "Settled.");
    resolved["resolved"] = json!(true);
    let mut discussions = vec![json!({"notes": [resolved]}); 100];
    discussions.extend([json!({"notes": [on_line]}), json!({"notes": [note(3, "Why at all?")]})]);
    let bridges = json!([{"name": "web", "jobs": {"e2e": "failed"}}]);
    project.steer("ci.json", &json!({"shop": [{"unit": "failed", "lint": "failed?", "slow": "running"}]}));

    project.steer("host.json", &json!({"discussions": discussions, "fault": "second page"}));
    project.run(&["comments", "fix-greet"]).exits(1).says("`glab api` failed");
    assert_eq!(project.shown("fix-greet")["needs"], json!(null));

    project.steer("host.json", &json!({"discussions": discussions, "bridges": bridges}));
    let log = |job| format!("$ npm test\n{job}: the greeting is too quiet\nERROR: Job failed: exit code 1");
    let found: Vec<Value> = remarks(&project)
        .iter()
        .map(|it| json!([it["author"], it["path"], it["lines"], it["text"]]))
        .collect();
    let expected = json!([
        ["reviewer", "greeting.txt", [1, 1], "reviewer: Too quiet."],
        ["reviewer", null, null, "reviewer: Why at all?"],
        ["unit", null, null, log("unit")],
        ["web/e2e", null, null, log("e2e")],
    ]);
    assert_eq!(json!(found), expected);
    let reason = "Its merge request !1 has 2 unresolved threads and 2 failed checks.";
    assert_eq!(project.shown("fix-greet")["reason"], reason);

    project.run(&["comments", "fix-greet", "--fix"]).exits(0);
    let told = project.turns("lead")[1].to_string();
    assert!(told.contains("Why at all?") && told.contains("quoted from the merge request"), "{told}");
    assert_ne!(project.git_of("team", &["rev-parse", "fix-greet"]), head);

    project.steer("host.json", &json!({"state": "MERGED"}));
    project
        .run(&["comments", "fix-greet"])
        .exits(0)
        .says("The merge request !1 of fix-greet is merged into main");
}

#[test]
fn a_host_reads_an_open_merge_request_for_the_window_that_watches_it() {
    let project = with_merge_request();
    project.steer("host.json", &json!({"discussions": [{"notes": [note(1, "Too quiet.")]}]}));
    assert_eq!(project.shown("fix-greet")["needs"], json!(null));

    let mut window = crate::serving::Client::of(&project);
    window.call("watch", json!({ "folder": project.root, "rows": true }));

    eventually("the thread needs the user", || project.shown("fix-greet")["needs"] == "comments");
}

#[test]
fn only_the_pipeline_of_the_head_counts_and_it_may_fail_without_a_job() {
    let project = with_merge_request();
    let failures = |host: Value| {
        project.steer("host.json", &host);
        remarks(&project).iter().map(|it| format!("{} {}", it["author"], it["text"])).collect::<String>()
    };
    let invalid = |mut pipeline: Value| {
        (pipeline["status"], pipeline["yaml_errors"]) = (json!("failed"), json!("jobs config is invalid"));
        json!({ "pipeline": pipeline })
    };
    assert_eq!(failures(invalid(json!({"sha": "earlier"}))), "");
    assert_eq!(failures(invalid(json!({"merged": "earlier"}))), "");
    has(&failures(invalid(json!({"merged": true}))), "could not start: jobs config is invalid");
    let jenkins =
        json!({"id": 7, "name": "jenkins", "status": "failed", "description": "2 tests", "target_url": null});
    assert_eq!(
        failures(json!({"pipeline": {"status": "failed"}, "statuses": [jenkins]})),
        r#""jenkins" "2 tests""#
    );
}

#[test]
fn a_ticket_is_released_has_its_pipeline_fixed_and_stops_at_a_manual_job() {
    let project = clone_of_team();
    let rounds = json!([{"unit": ["running", "failed"]}, {"unit": "success", "deploy": "manual"}]);
    project.steer("ci.json", &json!({ "shop": rounds }));
    project.start_ticket().exits(4).says(MERGE_REQUEST).says("until somebody starts deploy");
    has(&project.turns("develop")[1]["texts"].to_string(), "unit: the greeting is too quiet");

    project.steer("ci.json", &json!({"shop": [{"unit": "success", "deploy": "success"}]}));
    project.run(&["resume", "T-1"]).exits(0).says(&format!("{MERGE_REQUEST} (CI passed)"));
}

#[test]
fn a_fork_proposes_upstream_beside_a_strangers_merge_request_which_can_be_reviewed() {
    let project = clone_of_team();
    project.git(&["remote", "rename", "origin", "upstream"]);
    add_remote(&project, "origin", "me", "me/shop");
    project.copy_for("stranger");
    project.somebody_pushes("stranger", "main", "fix-greet", "strange.txt");
    let theirs = json!({
        "repo": "shop", "number": 1, "title": "Strange", "owner": "team/web",
        "baseRefName": "main", "headOwner": "stranger", "headRefName": "fix-greet",
    });
    project.steer("gh.jsonl", &theirs);
    let name = project.finished_fix();

    project.steer("host.json", &json!({"unrelated": true}));
    project.run(&["pr", &name]).exits(1).says("is no fork of").says("glab-resolved-base base:me/shop");
    assert_eq!(project.branches_of("me"), "main");
    project.steer("host.json", &json!({}));
    for _ in 0..2 {
        project.run(&["pr", &name]).exits(0).says(&format!("{PAGE}/merge_requests/2"));
    }
    assert_eq!([project.branches_of("team"), project.branches_of("me")], ["main", "fix-greet main"]);

    project.run(&["ticket", "review", "1"]).exits(0);
    has(&project.turns("review-code")[0]["texts"].to_string(), "strange.txt");
}

#[test]
fn labelled_issues_become_tasks_whose_merge_requests_the_queue_opens() {
    let project = on_gitlab(Project::for_backlog("", ""));
    let label = "night & day::id";
    let issue = |iid: u32, labels: Value| json!({"iid": iid, "title": "Greet", "description": "Say hello.", "labels": labels});
    let mut secret = issue(9, json!([label]));
    secret["confidential"] = json!(true);
    let issues = json!([issue(7, json!([label])), issue(8, json!([])), secret]);
    project.steer("host.json", &json!({"issues": issues, "protected": ["main"]}));

    project.run(&["backlog", "import", "--label", "none"]).exits(1).says("glab label list");
    project
        .run(&["backlog", "import", "--label", label, "--merge"])
        .exits(0)
        .says("Added 1 task")
        .says("1 confidential issue");
    project.run(&["backlog", "run"]).exits(0).says("the queue opens merge requests");
    assert_eq!(
        project.reason_of("issue-7"),
        format!("Its merge request !1 waits to be merged: {MERGE_REQUEST}")
    );
    has(project.turns("lead")[0]["prompt"].as_str().unwrap(), "> Say hello.");
}

#[test]
fn the_queue_waits_for_a_gitlab_that_names_no_head_yet() {
    let project = on_gitlab(Project::for_backlog("", ""));
    project.wait_briefly_for_ci();
    project.steer("host.json", &json!({"protected": ["main"], "sha": null}));
    project.task("a", "Add a");

    project.run(&["backlog", "run"]).exits(0);

    assert_eq!(project.reason_of("a"), format!("Its merge request !1 waits for CI: {MERGE_REQUEST}"));
}

#[test]
fn each_failure_names_its_cause_and_nothing_is_pushed_without_a_login() {
    let project = clone_of_team();
    let name = project.finished_fix();
    let refused = |host: Value, cause: &str| {
        project.steer("host.json", &host);
        project.run(&["pr", &name]).exits(1).says(cause);
    };
    refused(json!({"fault": "login"}), "Log in with `glab auth login --hostname lab.invalid`");
    refused(json!({"fault": "network"}), "EOF");
    assert_eq!(project.branches_of("team"), "main");
    refused(json!({"fault": "scope"}), "needs the scope `api`");
    refused(
        json!({"refusal": "The title must name a ticket"}),
        "merge_requests: The title must name a ticket",
    );

    // This GitLab links to itself by a name that `glab` does not know.
    project.steer("host.json", &json!({"webHost": "inside.invalid"}));
    project.run(&["pr", &name, "-m", &"x".repeat(300)]).exits(0).says("https://inside.invalid/");
    project.run(&["comments", &name]).exits(0).says("Nothing needs attention on the merge request !1");
}

#[test]
fn the_remote_chooses_the_host_and_a_token_goes_to_no_other() {
    let mut project = clone_of_team();
    project.steer("host.json", &json!({"issues": [{"iid": 3, "title": "Rude", "labels": ["a"]}]}));
    project.executable("../bin/ssh", r#"[ "$3" = work ] && echo hostname lab.invalid"#);
    project.env.push(("GITLAB_HOST".into(), "https://other.invalid".into()));
    project.env.push(("GITLAB_TOKEN".into(), "made-up-for-the-other".into()));
    for address in
        ["work:team/web/shop.git", "https://lab.invalid:8443/team/web/shop", "git@lab.invalid:team/web/shop"]
    {
        project.git(&["remote", "set-url", "origin", address]);
        project.run(&["backlog", "import", "--label", "a"]).exits(0);
    }
    let tokens: Vec<Value> =
        project.lines_of("gitlab-requests.jsonl").iter().map(|it| it["token"].clone()).collect();
    assert_eq!(tokens, ["made-up-token"; 3]);

    let refused =
        |address: &str, cause: &str| project.run(&["fix", "Greet", "--issue", address]).exits(1).says(cause);
    refused("https://gitlab.invalid/a/b/-/issues/3", "not logged in to gitlab.invalid");
    refused("https://gitlab.invalid/team/web/shop/-/issues/3", "not logged in to gitlab.invalid");
    refused(MERGE_REQUEST, "not an issue's address");
    refused(&format!("{PAGE}/work_items/4#note_1"), "404 Issue Not Found");
}
