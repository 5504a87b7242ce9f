//! What lands is what the diff showed.

use super::*;

#[test]
fn a_commit_that_the_base_has_dropped_does_not_come_back_with_any_run_or_way_of_merging() {
    for name in KINDS {
        let project = Project::new("");
        project.commit("secret.env", "committed by mistake\n");
        project.finish(name);
        project.sh("git reset -q --hard HEAD~1; git reflog expire --expire=now --all; git gc -q --prune=now");

        project.run(&["merge", name, "--keep-history"]).exits(1).says("Add secret.env").says("--code-only");
        let tasks = project.tasks_of(|| drop(project.run(&["update", name]).exits(0)));
        assert_eq!(tasks, "", "{name}: the review of an unchanged diff still counts");
        assert_eq!(project.in_worktree(name, "ls"), "README.md\ngreeting.txt");
        project.run(&["merge", name, "--keep-history"]).exits(1).says("Add secret.env");
        project.run(&["merge", name]).exits(0);

        assert_eq!(project.files_on_main(), "README.md greeting.txt");
        assert_eq!(project.git(&["log", "--oneline", "main", "--", "secret.env"]), "");
    }
}

#[test]
fn on_an_amended_base_the_change_lands_alone_and_is_checked_there() {
    let project = Project::new("").configure("[checks]\nneeds = 'grep -q old base.txt'");
    project.commit("base.txt", "old\n");
    // The remote still has the old commit, which does not make the base one that only lags.
    let project = project.with_remote();
    project.finish(FIX);
    project.sh("echo new > base.txt; git commit -qa --amend --no-edit");
    project.run(&["merge", FIX]).exits(1).says("the result fails `needs`");
    project.sh("echo old and new > base.txt; git commit -qa --amend --no-edit");
    project.run(&["merge", FIX]).exits(0);
    assert_eq!(project.git(&["show", "--name-only", "--format=", "main"]), "greeting.txt");
    assert_eq!(project.read("base.txt"), "old and new\n");
}

#[test]
fn after_a_rebase_the_bases_work_is_neither_in_the_diff_nor_undone_by_a_rewind() {
    for name in KINDS {
        let project = Project::new("");
        project.finish(name);
        project.commit("colleague.txt", "their work\n");
        project.in_worktree(name, "git rebase -q main");
        project.run(&["merge", name]).exits(1).says("stale");
        project.run(&["resume", name]);
        assert!(!project.run(&["diff", name]).says("+hello").stdout.contains("colleague"), "{name}");

        if project.run(&["rewind", name, "start"]).code == 3 {
            project.run(&["approve", name]).exits(0);
        }
        project.run(&["merge", name]).exits(0);
        assert_eq!(project.files_on_main(), "README.md colleague.txt greeting.txt", "{name}");
    }
}

#[test]
fn a_run_that_was_started_ahead_of_its_base_waits_for_those_commits() {
    let project = Project::new("");
    project.sh("git switch -qc side; echo 1 > side.txt; git add side.txt; git commit -qm Side; git tag ahead; git switch -q main");
    project.run(&["fix", "Greet", "--name", FIX, "--base", "ahead"]).exits(0);
    project.run(&["merge", FIX]).exits(1).says("\"Side\"), which main does not have");
    project.git(&["merge", "--quiet", "side"]);
    project.run(&["merge", FIX]).exits(0);
}

#[test]
fn what_a_merge_driver_or_a_hook_adds_does_not_land() {
    let project = Project::new("");
    project.commit("greeting.txt", "a\nb\nc\nd\ne\n");
    project.finish(FIX);
    project.commit("greeting.txt", "A\nb\nc\nd\ne\n");
    let main = project.git(&["rev-parse", "main"]);
    project
        .sh("git config merge.odd.driver 'echo slipped in >> %A'; echo '* merge=odd' > .git/info/attributes");
    project.run(&["merge", FIX]).exits(1).says("otherwise than its diff shows, in greeting.txt");

    project.sh("rm .git/info/attributes; echo mine >> README.md");
    project.executable(".git/hooks/pre-commit", "git add README.md");
    project.run(&["merge", FIX]).exits(1).says("A hook changed README.md");
    assert_eq!(project.git(&["rev-parse", "main"]), main);
    assert_eq!(project.git(&["status", "--short", "--untracked-files=no"]), " M README.md");
}

#[test]
fn a_pull_request_brings_none_of_the_users_unpushed_commits() {
    let project = Project::new("").with_remote();
    project.commit("private.txt", "not for them yet\n");
    project.finish(FIX);
    project.run(&["pr", FIX, "--keep-history"]).exits(1).says("Add private.txt").says("Push main first");
    assert_eq!(project.on_remote(&["branch", "--format=%(refname:short)"]), "main");
    project.run(&["pr", FIX]).exits(0);
    assert_eq!(project.on_remote(&["log", "--name-only", "--format=", "main..fix"]), "greeting.txt");
}

#[test]
fn a_branch_that_is_being_rebased_is_never_moved() {
    let project = Project::new("").with_fix();
    project.commit("other.txt", "mine\n");
    let pause = "git -c sequence.editor='sed -i 1s/^pick/edit/' rebase -q -i HEAD~1 2>&1";
    project.sh(pause);
    project.run(&["merge", FIX]).exits(1).says("A rebase of main is unfinished");
    project.git(&["rebase", "--continue"]);

    project.in_worktree(FIX, pause);
    project.run(&["update", FIX]).says("A rebase is unfinished");
    for verb in ["remove", "discard"] {
        project.run(&[verb, FIX]).exits(1).says("A rebase is unfinished");
    }
    project.in_worktree(FIX, "git rebase --continue");
    project.run(&["resume", FIX]).exits(0);
    project.run(&["merge", FIX]).exits(0);
}

#[test]
fn a_hook_that_fails_runs_once() {
    let project = Project::new("").configure("[limits]\nattempts = 1").with_remote().with_fix();
    let log = project.dir.join("agent/hooks");
    for hook in ["pre-commit", "pre-push"] {
        let script = format!("echo {hook} >> {log:?}; echo \"'yarn.lock' is stale\" >&2; exit 1");
        project.executable(&format!(".git/hooks/{hook}"), &script);
    }
    project.run(&["merge", FIX]).exits(1).says("is stale");
    project.run(&["pr", FIX]).exits(1).says("is stale");
    project.run(&["followup", FIX, "Again"]).exits(4).says("pre-commit hook rejected your changes");
    assert_eq!(project.marked("hooks"), "pre-commit\npre-push\npre-commit\n");
}

#[test]
fn the_same_files_on_another_base_are_another_change_and_need_another_review() {
    for name in KINDS {
        let project = Project::new("");
        project.finish(name);
        project.commit("colleague.txt", "their work\n");
        project.in_worktree(name, "git reset -q --soft main; git commit -qm Squashed");
        if name != "T-1" {
            assert_eq!(project.shown(name)["needs"], "resume");
            project.run(&["merge", name]).exits(1).says("stale");
        }
        let tasks = project.tasks_of(|| drop(project.run(&["resume", name])));
        assert!(tasks.contains("review-code") || tasks.contains("evaluate"), "{name}: {tasks}");
        project.run(&["diff", name]).says("-their work");
    }
}

#[test]
fn another_branch_that_the_user_merges_in_shows_in_the_diff_without_the_base_that_it_brings() {
    let project = Project::new("").with_fix();
    project.commit("colleague.txt", "their work\n");
    project.sh(
        "git switch -qc side; echo 1 > side.txt; git add side.txt; git commit -qm Side; git switch -q main",
    );
    project.in_worktree(FIX, "git merge -q --no-edit side");
    assert!(!project.run(&["diff", FIX]).says("side.txt").stdout.contains("colleague"));
}
