//! What only a ticket with several lanes meets.

use super::BOTH;
use crate::project::*;

const RELEASES: &str = "[gates]\nrelease = \"auto\"\n";
const SEES_API: &str = r#"cat "$TRIPDECK_WORKTREE_API/greeting.txt""#;

fn without_remotes(project: Project) -> Project {
    project.sh("for repo in api web; do git -C $repo remote remove origin; done");
    project
}

#[test]
fn a_lanes_check_runs_again_when_only_its_provider_has_changed() {
    let script = r#"if (turn.id === "qa-1") write("ticket-report", report("Fail", "Lanes: api"));"#;
    let project = Project::workspace(script, "");
    let check = format!("{SEES_API} | tail -1 >> '{}/agent/seen'", project.dir.display());
    let project = project.configure(&format!("[repos.web]\nchecks = {{ sees = {check:?} }}"));
    project.ticket(&BOTH).exits(3);
    assert_eq!(project.sh("uniq ../agent/seen"), "hello 0\nhello 1");
}

#[test]
fn the_merged_tree_is_what_a_lanes_variable_names_to_its_checks() {
    let check = format!(r#"{SEES_API} && ! ls "$TRIPDECK_WORKTREE_API/rival.txt""#);
    let project = without_remotes(Project::workspace(
        "",
        &format!("{RELEASES}[repos.api]\nchecks = {{ alone = {check:?} }}"),
    ));
    project.ticket(&BOTH).exits(0);
    project.sh("cd api; echo rival > rival.txt; git add .; git commit -qm Rival");
    project.run(&["merge", "T-1"]).exits(1).says("fails `api/alone`");
}

#[test]
fn a_lane_that_changed_nothing_has_nothing_to_merge_after_an_update() {
    let script = r#"if (turn.task === "develop" && turn.repo === "web") fs.rmSync("greeting.txt");"#;
    let project = without_remotes(Project::workspace(script, RELEASES));
    project.ticket(&BOTH).exits(0).says("web: nothing was changed");
    project.sh("cd web; echo new > new.txt; git add .; git commit -qm New");
    project.run(&["update", "T-1"]).exits(0).says("web: nothing was changed");
    project.run(&["merge", "T-1"]).exits(0);
    let shown = project.shown("T-1");
    assert_eq!((shown["merged"]["into"].as_str(), shown["needs"].as_str()), (Some("main"), None));
}

#[test]
fn a_lane_whose_pull_request_is_merged_is_not_proposed_again() {
    let project = Project::workspace("", RELEASES);
    project.write("../agent/ci.json", r#"{"web": [{"unit": "CANCELLED"}]}"#);
    project.ticket(&BOTH).exits(4).says("CI was cancelled");
    project.write("../agent/ci.json", r#"{"web": [{"unit": "FAILURE"}, {"unit": "SUCCESS"}]}"#);
    project.write("../agent/host.json", r#"{"merged": ["api"]}"#);
    project.sh("git -C api merge --quiet --ff-only T-1-greet-the-visitor");
    project.run(&["resume", "T-1"]).exits(0);
    assert_eq!(project.turns("develop").pop().unwrap()["id"], "develop-2-web-frontend-dev");
    assert_eq!(project.lines_of("gh.jsonl").len(), 2);
}

#[test]
fn an_edit_made_while_ci_runs_stays_although_the_repository_has_hooks() {
    let project = Project::workspace("", RELEASES);
    project.executable("api/.git/hooks/pre-commit", "true");
    project.write("../agent/ci.json", r#"{"api": [{"unit": "IN_PROGRESS"}]}"#);
    project.ticket(&["--lane", "api", "--detach"]).exits(0);
    project.until("looks.jsonl");
    project.write(".troika/worktrees/api-T-1/mine.txt", "by hand\n");
    project.run(&["stop", "T-1"]).exits(0);
    assert_eq!(project.read(".troika/worktrees/api-T-1/mine.txt"), "by hand\n");
}

#[test]
fn the_reviewers_snapshot_has_each_cycles_code_and_is_gone_at_the_gate() {
    let script = r#"
        if (turn.task === "develop") sh(turn.iteration ? "rm first.txt" : "touch first.txt");
        if (turn.task === "review-code") mark(turn.id, turn.lanes.map((lane) => sh(`cd "${lane.worktree}"; ls; cat greeting.txt`)).join(""));
        if (turn.id === "review-code-1") write("ticket-report", report("Request changes"));"#;
    let project = Project::workspace(script, "");
    project.ticket(&BOTH).exits(3);
    assert_eq!(project.marked("review-code-1"), "README.md\nfirst.txt\ngreeting.txt\nhello 0\n".repeat(2));
    assert_eq!(project.marked("review-code-2"), "README.md\ngreeting.txt\nhello 0\nhello 1\n".repeat(2));
    has(project.turns("review-code")[0]["cwd"].as_str().unwrap(), "_scratch");
    assert_eq!(project.sh("ls -A .troika/worktrees"), "api-T-1\nweb-T-1");
}
