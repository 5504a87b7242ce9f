//! "Merged", "removed" and "conflicts" are read from the repository.

use serde_json::json;

use super::*;

#[track_caller]
fn assert_merged(project: &Project, name: &str, is_merged: bool) {
    let shown = project.shown(name);
    assert_eq!(!shown["merged"].is_null(), is_merged, "{shown:#}");
    assert_eq!(shown["needs"], if is_merged { json!(null) } else { json!("merge") }, "{shown:#}");
}

#[test]
fn a_merge_that_was_reset_or_reverted_can_be_made_again() {
    for (flag, revert) in
        [("--code-only", "git revert --no-edit HEAD"), ("--keep-history", "git revert --no-edit -m 1 HEAD")]
    {
        let project = Project::new("").with_fix();
        for undo in ["git reset -q --hard HEAD~1", revert] {
            project.run(&["merge", FIX, flag]).exits(0);
            assert_merged(&project, FIX, true);
            project.sh(undo);
            assert_merged(&project, FIX, false);
        }
        project.run(&["merge", FIX, flag]).exits(0);
        assert_eq!(project.read("greeting.txt"), "hello 1\n");
    }
}

#[test]
fn a_merge_stands_when_it_is_rebased_and_its_files_change_or_move_later() {
    let project = Project::new("").with_fix();
    project.run(&["merge", FIX]).exits(0);
    for script in [
        "git switch -qc theirs HEAD~1; echo 1 > theirs; git add theirs; git commit -qm Theirs; git rebase -q theirs main",
        "echo goodbye > greeting.txt; git commit -qam Later",
        "git mv greeting.txt moved.txt; git commit -qm Move",
        "git reflog expire --expire=now --all; git gc -q --prune=now",
    ] {
        project.sh(script);
        assert_merged(&project, FIX, true);
    }
    project.run(&["merge", FIX]).exits(1).says("is in main already");
}

#[test]
fn a_squash_by_hand_counts_and_a_conflict_comes_and_goes_with_the_base() {
    let project = Project::new("").with_fix();
    project.commit("greeting.txt", "good day\n");
    assert_eq!(project.shown(FIX)["conflicts"], json!(["greeting.txt"]));
    project.run(&["list"]).says("conflicts");
    project.run(&["show", FIX]).says("It conflicts with main in greeting.txt").says("tripdeck resolve fix");
    project.git(&["reset", "--quiet", "--hard", "HEAD~1"]);
    assert_eq!(project.shown(FIX)["conflicts"], json!([]));
    project.sh("git merge -q --squash loop/fix; git commit -qm Mine; echo later > greeting.txt; git commit -qam Later");
    assert_merged(&project, FIX, true);
}

#[test]
fn a_follow_up_on_a_squashed_run_goes_on_from_the_base_and_its_deletions_land() {
    let script = r#"if (marked("second") && ["lead", "develop", "followup"].includes(turn.task)) {
        if (turn.task === "followup") write("report", "**Route**: constructor\nToo much.");
    }
    if (marked("second") && ["lead", "develop", "implement"].includes(turn.task)) {
        mark("saw", sh("cat colleague.txt greeting.txt"));
        fs.rmSync("greeting.txt");
        fs.writeFileSync("moved.txt", "hello\n");
        write("summary", "Move the greeting to another file");
    }"#;
    for name in KINDS {
        let project = Project::new(script);
        project.finish(name);
        project.run(&["merge", name]).exits(0);
        project.commit("colleague.txt", "theirs\n");
        project.commit("greeting.txt", "rewritten since\n");
        project.run(&["remove", name]).exits(0);
        project.git(&["branch", "--delete", project.shown(name)["branch"].as_str().unwrap()]);
        project.run(&["check"]).exits(0);
        assert_merged(&project, name, true);

        project.mark("second");
        if project.run(&["followup", name, "Move it"]).code == 3 {
            project.run(&["approve", name]).exits(0);
        }
        has(&project.marked("saw"), "theirs\nrewritten since\n");
        assert_merged(&project, name, false);
        assert!(!project.run(&["diff", name]).says("-rewritten since").stdout.contains("colleague"));
        project.run(&["merge", name]).exits(0);
        assert_eq!(project.files_on_main(), "README.md colleague.txt moved.txt", "{name}");
        if name != "T-1" {
            assert_eq!(project.git(&["log", "-1", "--format=%s"]), "Move the greeting to another file");
        }
    }
}

#[test]
fn a_follow_up_that_only_asks_leaves_the_run_merged() {
    let project = Project::new("");
    project.finish(NAME);
    project.run(&["merge", NAME]).exits(0);
    project.commit("colleague.txt", "theirs\n");
    assert_eq!(project.tasks_of(|| drop(project.run(&["followup", NAME, "Why so?"]).exits(0))), "followup");
    assert_merged(&project, NAME, true);
    project.run(&["merge", NAME]).exits(1).says("is in main already");
}

#[test]
fn a_follow_up_on_a_pull_request_that_the_forge_squashed_gets_a_new_one() {
    let project = Project::new("").with_remote().with_fix();
    project.run(&["pr", FIX]).exits(0);
    project.sh("git clone -q ../remote.git ../forge; cd ../forge; git merge -q --squash origin/fix
        git commit -qm Squashed; echo 1 > theirs.txt; git add .; git commit -qm Theirs; git push -q origin main :fix");
    let commit = project.on_remote(&["rev-parse", "main~1"]);
    project.host(&json!({ "state": "MERGED", "mergeCommit": { "oid": commit } }));
    project.run(&["comments", FIX]).exits(0);
    assert_merged(&project, FIX, true);
    project.run(&["merge", FIX]).exits(1).says("Pull main");

    project.run(&["followup", FIX, "Twice"]).exits(0);
    assert_merged(&project, FIX, false);
    project.run(&["pr", FIX]).exits(0);
    assert_eq!(project.lines_of("gh.jsonl").len(), 2);
    assert_eq!(
        project.on_remote(&["log", "--format=%P", "main..fix"]),
        project.on_remote(&["rev-parse", "main"])
    );
}

#[test]
fn removed_is_whether_the_worktree_is_there() {
    let project = Project::new("").with_fix();
    project.sh("git worktree remove --force ../trees/fix");
    assert!(project.shown(FIX)["removed"].is_object());
    project.run(&["remove", FIX]).exits(0);
    project.git(&["worktree", "add", "--quiet", project.trees().join(FIX).to_str().unwrap(), "loop/fix"]);
    assert_eq!(
        (&project.shown(FIX)["removed"], &project.shown(FIX)["needs"]),
        (&json!(null), &json!("merge"))
    );
}

#[test]
fn a_renamed_or_deleted_branch_is_named_with_a_way_back_that_works() {
    let project = Project::new("").with_fix();
    project.git(&["branch", "--move", "loop/fix", "mine"]);
    for verb in ["show", "merge", "resume"] {
        project.run(&[verb, FIX]).says("was renamed to mine").says("git branch -m mine loop/fix");
    }
    project.git(&["branch", "--move", "mine", "loop/fix"]);
    project.run(&["resume", FIX]).exits(0);
    project.run(&["remove", FIX]).exits(0);
    let tip = project.git(&["rev-parse", "--short=10", "loop/fix"]);
    project.git(&["branch", "-D", "loop/fix"]);
    project.run(&["merge", FIX]).exits(1).says(&format!("git branch loop/fix {tip}"));
    project.git(&["branch", "loop/fix", &tip]);
    project.git(&["branch", "--move", "main", "trunk"]);
    project.run(&["merge", FIX]).exits(1).says("--into trunk");
    project.run(&["merge", FIX, "--into", "trunk"]).exits(0);
}

#[test]
fn a_revert_counts_among_other_changes_before_it_is_pushed_and_after_an_update() {
    let project = Project::new("").with_remote().with_fix();
    project.run(&["merge", FIX]).exits(0);
    project.commit("other.txt", "mine\n");
    project.sh("git push -q origin main; git revert -n HEAD HEAD~1; git commit -qm 'Undo both'");
    assert_merged(&project, FIX, false);
    project.run(&["update", FIX]).exits(0);
    assert_merged(&project, FIX, false);
    project.run(&["merge", FIX]).exits(0);
    assert_eq!(project.files_on_main(), "README.md greeting.txt");
}

#[test]
fn a_reverted_ticket_is_not_merged_by_an_update() {
    let project = Project::new("");
    project.finish("T-1");
    project.commit("other.txt", "mine\n");
    project.run(&["merge", "T-1", "--keep-history"]).exits(0);
    project.git(&["revert", "--no-edit", "-m", "1", "HEAD"]);
    project.run(&["update", "T-1"]).exits(0);
    assert_merged(&project, "T-1", false);
    project.run(&["merge", "T-1"]).exits(0);
    assert_eq!(project.files_on_main(), "README.md greeting.txt other.txt");
}

#[test]
fn a_merge_shares_the_fate_of_the_users_next_commit_to_its_file() {
    for (script, stands) in [("git reset -q --soft HEAD~2", true), ("git revert -n HEAD HEAD~1", false)] {
        let project = Project::new("").with_fix();
        project.run(&["merge", FIX]).exits(0);
        project
            .sh(&format!("echo more >> greeting.txt; git commit -qam More; {script}; git commit -qm Both"));
        assert_merged(&project, FIX, stands);
    }
}

#[test]
fn a_rewound_run_takes_back_what_it_merged_only_once_its_diff_shows_that() {
    let project = Project::new("").with_fix();
    project.run(&["merge", FIX]).exits(0);
    project.git(&["revert", "--no-edit", "HEAD"]);
    project.run(&["rewind", FIX, "start"]).exits(0);
    project.git(&["revert", "--no-edit", "HEAD"]);
    project
        .run(&["merge", FIX])
        .exits(1)
        .says("differently from what its diff shows")
        .says("tripdeck update");
    project.run(&["update", FIX]).exits(0);
    project.run(&["diff", FIX]).says("-hello 1");
    project.run(&["merge", FIX]).exits(0);
    assert_eq!(project.read("greeting.txt"), "hello 2\n");
}

#[test]
fn the_base_is_known_to_have_had_a_commit_that_it_dropped_after_its_log_expired() {
    let project = Project::new("").with_fix();
    project.commit("dropped.txt", "dropped\n");
    project.sh("git -C ../trees/fix rebase -q main; git reflog expire --expire=now --all; git reset -q --hard HEAD~1");
    project.run(&["resume", FIX]).exits(0);
    project.run(&["merge", FIX]).exits(0);
    assert_eq!(project.files_on_main(), "README.md greeting.txt");
}

#[test]
fn a_merge_that_was_amended_stands_unless_it_lost_a_file() {
    let project = Project::new(r#"if (turn.task === "lead") sh("echo 1 > second.txt")"#).with_fix();
    project.run(&["merge", FIX]).exits(0);
    project.sh("echo 2 > second.txt; git commit -qa --amend --no-edit");
    assert_merged(&project, FIX, true);
    project.sh("git rm -q second.txt; git commit -q --amend --no-edit");
    assert_merged(&project, FIX, false);
}

#[test]
fn work_whose_merge_is_undone_after_a_follow_up_comes_back_with_an_update() {
    for more in ["", "echo 1 > second.txt"] {
        let script = format!(r#"if (turn.id === "lead-2") sh("echo 'hello 1' > greeting.txt; {more}")"#);
        let project = Project::new(&script).with_fix();
        project.run(&["merge", FIX]).exits(0);
        project.commit("dropped.txt", "dropped with it\n");
        project.run(&["followup", FIX, "More"]).exits(0);
        project.git(&["reset", "--quiet", "--hard", "HEAD~2"]);
        assert_merged(&project, FIX, false);
        project.run(&["merge", FIX]).exits(1).says("no longer has the work").says("tripdeck update");
        project.run(&["update", FIX]).exits(0);
        project.run(&["merge", FIX]).exits(0);
        let expected =
            if more.is_empty() { "README.md greeting.txt" } else { "README.md greeting.txt second.txt" };
        assert_eq!(project.files_on_main(), expected);
    }
}

#[test]
fn a_run_whose_first_merge_was_dropped_from_under_its_second_is_not_merged() {
    let project = Project::new("").with_fix();
    project.run(&["merge", FIX]).exits(0);
    project.in_worktree(FIX, "echo 1 > mine.txt");
    project.go_on(FIX);
    project.run(&["merge", FIX]).exits(0);
    project.sh("git rebase -q --onto HEAD~2 HEAD~1");

    assert!(project.shown(FIX)["merged"].is_null());
    project.run(&["merge", FIX]).exits(1).says("no longer has the work");
    project.run(&["update", FIX]).exits(0);
    project.run(&["merge", FIX]).exits(0);
    assert_eq!(project.files_on_main(), "README.md greeting.txt mine.txt");
}

#[test]
fn a_merge_that_is_undone_after_the_user_took_it_into_the_run_can_be_made_again() {
    for (name, by_hand) in [(FIX, "rebase -q"), (NAME, "merge -q --no-edit"), ("T-1", "merge -q --no-edit")] {
        let project = Project::new("");
        project.finish(name);
        project.commit("colleague.txt", "their work\n");
        project.run(&["merge", name]).exits(0);
        project.in_worktree(name, &format!("git {by_hand} main"));
        project.run(&["resume", name]);
        project.sh("git reset -q --hard HEAD~1; git reflog expire --expire=now --all; git gc -q --prune=now");
        assert!(project.shown(name)["merged"].is_null(), "{name}");

        project.run(&["update", name]);
        project.go_on(name);
        project.run(&["merge", name]).exits(0);
        assert_eq!(project.files_on_main(), "README.md colleague.txt greeting.txt", "{name}");
    }
}

#[test]
fn a_run_that_the_user_rebased_onto_the_revert_of_its_merge_is_not_merged() {
    let project = Project::new("").with_fix();
    project.run(&["merge", FIX]).exits(0);
    project.in_worktree(FIX, "git rebase -q main");
    assert!(project.shown(FIX)["merged"].is_object());
    project.git(&["revert", "--no-edit", "HEAD"]);
    project.in_worktree(FIX, "git rebase -q main");
    assert!(project.shown(FIX)["merged"].is_null());
}
