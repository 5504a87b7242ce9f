//! A push never moves a remote branch that the run did not create.

use super::*;

#[test]
fn a_default_name_that_is_taken_gives_way_and_a_chosen_one_is_refused() {
    let project = Project::clone_of_team("");
    let name = project.finished_fix();
    // Either could be fast-forwarded.
    project.git_of("team", &["branch", &name]);
    project.git_of("team", &["branch", "staging"]);
    project.git_of("team", &["branch", &format!("{name}-2/old")]);

    project.run(&["pr", &name, "--branch", "staging"]).exits(1).says("did not create it").says("--branch");
    for _ in 0..2 {
        project.run(&["pr", &name]).exits(0).says(PULL_REQUEST);
    }
    assert_eq!(project.lines_of("gh.jsonl")[0]["headRefName"], format!("{name}-3"));
    assert_eq!(project.git_of("team", &["branch", "--no-merged", "main"]).trim(), format!("{name}-3"));
}

#[test]
fn a_tickets_release_leaves_a_branch_of_its_name_alone() {
    let project = Project::clone_of_team("");
    project.git_of("team", &["branch", TICKET_BRANCH]);
    project.start_ticket().exits(0).says(PULL_REQUEST);
    assert_eq!(project.git_of("team", &["branch", "--no-merged", "main"]).trim(), "T-1-greet-2");
}

#[test]
fn a_branch_that_appears_just_before_the_push_is_not_moved() {
    let project = Project::clone_of_team("");
    let name = project.finished_fix();
    // The commit is made after the remote's branches were read, and before git looks at them again.
    let race = format!("git --git-dir '{}/team.git' branch --force {name} main", project.dir.display());
    project.executable(".git/hooks/commit-msg", &race);
    project.run(&["pr", &name]).exits(1).says("stale info");
    project.run(&["pr", &name]).exits(0);
    assert_eq!(project.git_of("team", &["branch", "--no-merged", "main"]).trim(), format!("{name}-2"));
}

#[test]
fn a_branch_that_somebody_made_again_is_no_longer_the_runs() {
    let project = Project::clone_of_team("");
    let name = project.finished_fix();
    project.run(&["pr", &name]).exits(0);
    project.git_of("team", &["branch", "--force", &name, "main"]);
    project.run(&["pr", &name]).exits(0);
    assert_eq!(project.git_of("team", &["branch", "--no-merged", "main"]).trim(), format!("{name}-2"));
}

#[test]
fn commits_that_somebody_added_are_never_pushed_over() {
    let project = Project::clone_of_team("");
    let name = project.finished_fix();
    project.run(&["pr", &name]).exits(0);
    project.somebody_pushes("team", &name, &name, "theirs.txt");
    project.run(&["pr", &name]).exits(1).says("commits that the run lacks");
    assert_eq!(project.git_of("team", &["log", "-1", "--format=%s", &name]), "Theirs");
}

#[test]
fn a_push_that_arrived_is_the_runs_own_after_a_crash() {
    let project = Project::clone_of_team("");
    let name = project.finished_fix();
    let pid = project.dir.join("pid");
    project.executable("../team.git/hooks/post-receive", &format!("kill -9 $(cat {pid:?}); rm \"$0\""));
    let script = format!("echo $$ > {pid:?}; exec \"$0\" pr {name} -m First");
    assert_eq!(project.command("sh").args(["-c", &script]).arg(program()).status().unwrap().code(), None);

    project.run(&["pr", &name, "-m", "Second"]).exits(0).says(PULL_REQUEST);
    assert_eq!(project.branches_of("team"), format!("{name} main"));
    assert_eq!(project.git_of("team", &["log", "--format=%s", &format!("main..{name}")]), "First");
}

#[test]
fn a_run_whose_push_was_recorded_without_its_remote_goes_on_pushing_there() {
    let project = Project::clone_of_team("");
    let name = project.finished_fix();
    project.run(&["pr", &name]).exits(0);
    let file = format!(".git/tripdeck/runs/{name}/finish.json");
    let mut finish: Value = serde_json::from_str(&project.read(&file)).unwrap();
    finish["published"].as_object_mut().unwrap().remove("remote").unwrap();
    finish.as_object_mut().unwrap().retain(|key, _| key != "pushing" && key != "earlier_pushes");
    project.write(&file, &finish.to_string());
    project.git(&["remote", "add", "mine", &project.copy_for("me")]);
    project.git(&["config", "remote.pushDefault", "mine"]);

    project.run(&["followup", &name, "Louder"]).exits(0);
    project.run(&["pr", &name]).exits(0).says(PULL_REQUEST);
    assert_eq!(project.git_of("team", &["rev-list", "--count", &format!("main..{name}")]), "2");
}
