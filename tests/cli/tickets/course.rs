use serde_json::json;

use super::{BOTH, SCRATCHPAD};
use crate::project::*;

const BRANCH: &str = "T-1-greet-the-visitor";

#[test]
fn a_feature_over_two_repositories_fails_review_once_and_qa_once_and_is_released() {
    let script = r#"
        if (turn.id.startsWith("develop-1")) { mark(turn.repo); await until("api"); await until("web"); }
        if (["review-code-1", "test-1"].includes(turn.id)) { mark(turn.id); await until("review-code-1"); await until("test-1"); }
        if (turn.id === "review-code-1") write("ticket-report", report("Request changes", "Lanes: web"));
        if (turn.id === "qa-1") write("ticket-report", report("Fail", "Lanes: api"));"#;
    let project = Project::workspace(script, "[repos.api]\nchecks = { says = \"grep api README.md\" }");
    project.write(".troika/PROFILE.md", "Tabs, never spaces.");
    project.write(
        "../agent/ci.json",
        r#"{"api": [{"unit": ["IN_PROGRESS", "SUCCESS"]}], "web": [{"unit": "SUCCESS"}]}"#,
    );
    project.ticket(&BOTH).exits(3).says("Approve to commit each lane");
    let develop: Vec<_> = project.turns("develop").iter().map(|turn| turn["id"].clone()).skip(2).collect();
    assert_eq!(develop, ["develop-2-web-frontend-dev", "develop-3-api-backend-dev"]);
    let shown = project.shown("T-1")["ticket"].clone();
    assert_eq!(json!([shown["stage"], shown["releasable"], shown["missing"]]), json!(["release", true, []]));
    let worktree = project.root.join(".troika/worktrees/web-T-1");
    assert_eq!(
        json!([shown["lanes"][1]["worktree"], shown["lanes"][1]["branch"]]),
        json!([worktree, BRANCH])
    );
    let qa = &project.turns("qa")[1];
    assert_eq!(
        json!([qa["env"]["TRIPDECK_WORKTREE_WEB"], qa["lanes"][1]["worktree"]]),
        json!([worktree, worktree])
    );
    assert_eq!(qa["env"]["TROIKA_SCRATCHPAD"], json!(project.root.join(SCRATCHPAD)));
    has(qa["prompt"].as_str().unwrap(), "Tabs, never spaces.");
    for repo in ["api", "web"] {
        assert_eq!(
            project.git(&["-C", repo, "rev-list", "--count", BRANCH]),
            "1",
            "nothing is on the branch yet"
        );
        assert_eq!(project.git(&["-C", repo, "rev-list", "--count", "refs/tripdeck/lanes/T-1"]), "3");
    }
    project.run(&["diff", "T-1"]).says("b/web/greeting.txt");

    project.run(&["-C", "web", "approve", "T-1"]).exits(0).says("https://example.invalid/team/web/pull/1");
    let pulls = project.lines_of("gh.jsonl");
    assert_eq!(pulls.iter().map(|pull| &pull["repo"]).collect::<Vec<_>>(), ["api", "web"]);
    has(pulls[1]["body"].as_str().unwrap(), "proofs/T-1/req-2-greeting-2.txt");
    has(pulls[1]["body"].as_str().unwrap(), "Merge https://example.invalid/team/api/pull/1 first");
    for repo in ["api", "web"] {
        let remote = format!("../remotes/{repo}.git");
        let message = project.git(&["-C", &remote, "log", "--format=%s|%b", &format!("main..{BRANCH}")]);
        let paragraphs: Vec<_> = message.split("\n\n").map(|part| part.lines().next().unwrap()).collect();
        assert_eq!(
            paragraphs,
            ["feat: Greet the visitor|The scripted report of the releaser.", "Evidence: unchecked", "T-1"]
        );
        assert_eq!(project.git(&["-C", repo, "worktree", "list"]).lines().count(), 1);
    }
    assert_eq!(
        project.listing(&format!("{SCRATCHPAD}/plans")).replace("T-1", "T"),
        "T-backend-dev.md T-frontend-dev.md T-plan-review-1.md T-qa-1.md T-qa-2.md T-review-1.md T-review-2.md T-review-3.md \
         T-tests-1.md T-tests-2.md T-tests-3.md T.md"
    );
    assert_eq!(
        [project.listing(&format!("{SCRATCHPAD}/lanes")), project.listing(".troika/worktrees")],
        ["", ""]
    );
    assert_eq!(project.run(&["list", "--json"]).json()["runs"][0]["ticket"]["stage"], "done");
}

#[test]
fn a_bug_is_reproduced_on_the_base_and_fixed_and_with_no_remote_is_ready_to_merge() {
    let project =
        Project::new(r#"if (turn.id === "reproduce-1") write("ticket-report", report("Not reproduced"));"#)
            .configure("[gates]\nrelease = \"auto\"");
    project
        .ticket(&["--kind", "bug"])
        .exits(0)
        .says("is ready to merge; nothing was pushed, as it has no remote");
    assert_eq!(
        project.turn_ids()[..4],
        ["plan-1", "reproduce-1", "reproduce-2", "develop-1-shop-backend-dev"]
    );
    assert!(!project.turns("reproduce")[1]["listing"].to_string().contains("greeting"));
    assert_eq!(project.git(&["status", "--porcelain"]), "?? tripdeck.toml");
    project.run(&["check"]).exits(0);
    project.run(&["merge", "T-1"]).exits(0);
    assert_eq!(project.git(&["log", "-1", "--format=%s", "main"]), "fix: Greet the visitor");
    assert_eq!(project.shown("T-1")["needs"], json!(null));
}

#[test]
fn a_ci_failure_goes_back_to_its_lane_and_the_fix_joins_the_same_pull_request() {
    let project = Project::workspace("", "[gates]\nrelease = \"auto\"\n[ticket]\nbranch = \"feature/{key}\"");
    project
        .write("../agent/ci.json", r#"{"web": [{"unit": "FAILURE"}, {"unit": ["CANCELLED", "SUCCESS"]}]}"#);
    project.ticket(&BOTH).exits(4).says("CI was cancelled");
    let fix = project.turns("develop").pop().unwrap();
    assert_eq!(fix["id"], "develop-2-web-frontend-dev");
    has(&fix["texts"].to_string(), "the greeting is too quiet");
    project.run(&["resume", "T-1"]).exits(0);
    let count = |repo| {
        project.git(&["-C", &format!("../remotes/{repo}.git"), "rev-list", "--count", "main..feature/T-1"])
    };
    assert_eq!(
        (count("api").as_str(), count("web").as_str(), project.lines_of("gh.jsonl").len()),
        ("1", "2", 2)
    );
}

#[test]
fn an_edit_at_the_gate_shuts_it_and_a_hooks_version_is_what_is_approved() {
    let project = Project::new("");
    project.executable(".git/hooks/pre-commit", "sed -i s/hello/Hello/ greeting.txt");
    project.ticket(&[]).exits(3);
    has(&project.turns("review-code")[0]["texts"].to_string(), "+Hello");
    project.write("../trees/shop-T-1/mine.txt", "mine\n");
    assert_eq!(project.shown("T-1")["ticket"]["releasable"], false);
    project.run(&["approve", "T-1"]).exits(1).says("did not see the code as it is now");
    project.run(&["resume", "T-1"]).exits(3);
    project.executable(".git/hooks/pre-commit", "echo more >> greeting.txt");
    project.run(&["approve", "T-1"]).exits(3).says("no longer matched what was approved");
    assert_eq!(project.git(&["rev-list", "--count", BRANCH]), "1");
    project.executable(".git/hooks/pre-commit", "true");
    project.run(&["resume", "T-1"]).exits(0);
    assert_eq!(project.git(&["diff", BRANCH, "refs/tripdeck/lanes/T-1"]), "");
    assert_eq!(project.git(&["show", &format!("{BRANCH}:mine.txt")]), "mine");
}

#[test]
fn after_git_clean_restore_brings_back_the_files_the_memory_and_the_lanes_work() {
    let script = r#"if (turn.task === "qa") fs.writeFileSync(`${process.env.TROIKA_MEMORY}/ports.md`, "Use 8081.");
        if (turn.task === "test" && turn.attempt === 1) try { sh(`git -C "${process.env.TROIKA_WORKSPACE}" clean -xffd -e .troika/memory`); } catch {}"#;
    let project = Project::new(script);
    project.git(&["add", "tripdeck.toml"]);
    project.ticket(&[]).exits(3);
    let everything = || {
        Ran::of(project.command("sh").args(["-c", "find .troika -type f ! -name .git | sort | xargs cksum"]))
            .stdout
    };
    let before = everything();
    has(&before, "plans/T-1.md");
    project.git(&["clean", "-xffd"]);
    assert!(!project.root.join(".troika").exists());
    project.run(&["show", "T-1"]).exits(0).says("tripdeck restore T-1");
    project.run(&["restore", "T-1"]).exits(0);
    assert_eq!(everything().lines().collect::<Vec<_>>(), before.lines().collect::<Vec<_>>());

    project.sh("rm .troika/scratchpad/plans/T-1.md");
    project.run(&["resume", "T-1"]).exits(4).says("T-1.md is gone").says("tripdeck restore T-1");
    project.run(&["restore", "T-1"]).exits(0);
    project.run(&["resume", "T-1"]).exits(3);
    project.run(&["approve", "T-1"]).exits(0);
}

#[test]
fn a_pull_request_is_reviewed_in_a_detached_worktree() {
    let project = Project::workspace("", "");
    project.write("api/theirs.txt", "theirs\n");
    for arguments in [
        &["checkout", "-qb", "theirs"][..],
        &["add", "."],
        &["commit", "-qm", "Theirs"],
        &["push", "-q", "origin", "theirs"],
    ] {
        project.git(&[&["-C", "api"], arguments].concat());
    }
    project.write("../agent/gh.jsonl", r#"{"repo":"api","number":7,"title":"Add theirs","body":"","baseRefName":"main","headRefName":"theirs"}"#);
    project.run(&["-C", "api", "ticket", "review", "8"]).exits(1).says("Could not resolve");
    for number in [1, 2] {
        project
            .run(&["-C", "api", "ticket", "review", "7"])
            .exits(0)
            .says(&format!("plans/pr-7-review-{number}.md, reads Approve"));
        project.write("api/theirs.txt", &format!("theirs {number}\n"));
        project.git(&["-C", "api", "commit", "-qam", "More"]);
        project.git(&["-C", "api", "push", "-q", "origin", "theirs"]);
    }
    has(&project.turns("review-code")[0]["texts"].to_string(), "+theirs");
    assert_eq!(
        project.git(&["-C", ".troika/worktrees/review-api-7", "rev-parse", "--abbrev-ref", "HEAD"]),
        "HEAD"
    );
}

#[test]
fn the_rehearsal_fails_review_once_and_waits_at_the_gate_with_real_proofs() {
    let mut project = Project::bare();
    project.env.push(("TRIPDECK_REHEARSAL_PACE".into(), "0".into()));
    project.run(&["rehearse", "ticket"]).exits(3).says("Review 1: Request changes");
    let root = "../home/.local/share/tripdeck/rehearsals/rehearsal-1";
    has(&project.read(&format!("{root}/{SCRATCHPAD}/proofs/TIP-7/req-1-three-shares.txt")), "Person 3: 3.83");
    project.run(&["-C", root, "approve", "TIP-7"]).exits(0);
}

#[test]
fn commits_on_a_lanes_branch_survive_its_restoring_and_unpushed_ones_on_the_base_stay_home() {
    let project = Project::workspace("", "[gates]\nrelease = \"auto\"");
    let commit = |file: &str| {
        project.write(&format!("api/{file}"), "mine\n");
        project.git(&["-C", "api", "add", file]);
        project.git(&["-C", "api", "commit", "-qm", file]);
    };
    commit("unpushed.txt");
    project.write("../agent/ci.json", r#"{"api": [{"unit": "SUCCESS"}]}"#);
    project.ticket(&["--lane", "api"]).exits(0);
    project.git(&["-C", "api", "checkout", "--quiet", BRANCH]);
    commit("mine.txt");
    project.git(&["-C", "api", "checkout", "--quiet", "main"]);
    project.run(&["followup", "T-1", "Louder"]).exits(0);
    assert_eq!(project.turns("develop").len(), 2);
    assert_eq!(
        project.git(&["-C", "../remotes/api.git", "ls-tree", "--name-only", BRANCH]),
        "README.md\ngreeting.txt\nmine.txt"
    );
}

#[test]
fn two_keys_whose_reviews_would_be_the_same_files_are_not_used_together() {
    let project = Project::new("");
    let start = |key| project.run(&["ticket", "start", key, "Greet", "--kind", "feature", "--ask-plan"]);
    for (first, second) in [("A", "A-plan"), ("B-plan", "B")] {
        start(first).exits(3);
        start(second).exits(1).says("to the same files");
    }
}
