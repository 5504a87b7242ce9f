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
    project.run(&["merge", FIX]).exits(1).says("main fails `needs` even without `fix`");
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
    project.run(&["merge", FIX]).exits(1).says("differently from what its diff shows, in greeting.txt");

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

#[test]
fn a_dropped_commit_that_the_users_own_rebase_or_merge_carries_along_does_not_land() {
    let purge = "git reflog expire --expire=now --all; git gc -q --prune=now";
    let moves =
        ["git rebase -q main", "git merge -q --no-edit main", "git reset -q --soft main; git commit -qm All"];
    for (name, by_hand) in KINDS
        .into_iter()
        .flat_map(|name| moves[..2].iter().map(move |it| (name, it)))
        .chain([(FIX, &moves[2])])
    {
        let project = Project::new("");
        project.commit("secret.env", "committed by mistake\n");
        project.finish(name);
        project.sh(&format!("git reset -q --hard HEAD~1; git commit -q --allow-empty -m Later; {purge}"));
        project.in_worktree(name, &format!("{by_hand}; test -e secret.env; {purge}"));

        project.go_on(name);
        assert!(!project.run(&["diff", name]).says("+hello").stdout.contains("secret"), "{name}: {by_hand}");
        if !by_hand.contains("--soft") {
            project.run(&["merge", name, "--keep-history"]).exits(1).says("Add secret.env");
        }
        project.run(&["merge", name]).exits(0);
        assert_eq!(project.files_on_main(), "README.md greeting.txt", "{name}: {by_hand}");
    }
}

#[test]
fn a_rebase_does_not_bring_back_what_an_update_took_out_of_an_amended_file() {
    for name in [FIX, "T-1"] {
        let project = Project::new("");
        project.commit("settings", "port = 1\nkey = secret\n");
        project.finish(name);
        project.sh("echo 'port = 1' > settings; git commit -qa --amend --no-edit");
        project.run(&["update", name]);
        project.go_on(name);
        project.in_worktree(name, "git rebase -q --autostash -X theirs main; grep -q secret settings");

        project.go_on(name);
        project.run(&["merge", name]).exits(0);
        assert_eq!(project.read("settings"), "port = 1\n", "{name}");
        assert!(project.read("greeting.txt").starts_with("hello"));
    }
}

#[test]
fn a_commit_that_came_and_went_between_two_rebases_does_not_land_and_the_users_own_does() {
    let project = Project::new("").with_fix();
    project.commit("secret.env", "committed by mistake\n");
    project.in_worktree(FIX, "git rebase -q main; echo 1 > mine.txt; git add mine.txt; git commit -qm Mine");
    project.sh("git reset -q --hard HEAD~1");
    project.commit("colleague.txt", "their work\n");
    project.in_worktree(FIX, "git rebase -q main");

    project.go_on(FIX);
    project.run(&["merge", FIX]).exits(0);
    assert_eq!(project.files_on_main(), "README.md colleague.txt greeting.txt mine.txt");
}

#[test]
fn a_second_merge_into_another_branch_takes_back_no_line_that_the_diff_does_not_show() {
    let project = Project::new("").with_fix();
    project.sh("git branch staging");
    project.run(&["merge", FIX, "--into", "staging"]).exits(0);
    project.in_worktree(FIX, "echo welcome > greeting.txt");
    project.go_on(FIX);

    project.run(&["merge", FIX, "--into", "staging"]).exits(1).says("Revert that merge there");
    project.sh("git switch -q staging; git revert --no-edit HEAD; git switch -q main");
    project.run(&["merge", FIX, "--into", "staging"]).exits(0);
    assert_eq!(project.git(&["show", "staging:greeting.txt"]), "welcome");
}

#[test]
fn a_ticket_whose_conflict_the_user_has_resolved_asks_for_a_review_and_names_no_conflict() {
    let project = Project::new("");
    project.finish("T-1");
    project.commit("greeting.txt", "theirs\n");
    assert_eq!(project.shown("T-1")["conflicts"][0], "greeting.txt");
    project.in_worktree(
        "T-1",
        "git merge -q --no-edit -X theirs main; echo both >> greeting.txt; git commit -qam Both",
    );

    let listed = project.run(&["list", "--json"]).json();
    assert_eq!(listed["runs"][0]["needs"], "resume");
    assert!(listed["runs"][0]["conflicts"][0].is_null());
}

#[test]
fn a_formatter_that_passes_runs_once_for_each_commit() {
    let project = Project::new("");
    let log = project.dir.join("agent/hooks");
    let script = format!(
        "if git diff --cached --name-only | grep -qx greeting.txt; then echo ran >> {log:?}; echo Hello > greeting.txt; fi"
    );
    project.executable(".git/hooks/pre-commit", &script);
    project.finish(FIX);
    assert_eq!(project.in_worktree(FIX, "git show HEAD:greeting.txt"), "Hello");
    assert_eq!(project.marked("hooks"), "ran\n");
}

#[test]
fn an_open_pull_request_keeps_its_base() {
    let project = Project::new("").with_remote().with_fix();
    project.sh("git branch staging; git push -q origin staging");
    project.run(&["pr", FIX, "--into", "staging"]).exits(0);
    project.run(&["pr", FIX, "--into", "main"]).exits(1).says("goes into staging and not main");

    project.commit("colleague.txt", "their work\n");
    project.sh("git push -q origin main");
    project.run(&["update", FIX]).exits(0);
    project.run(&["pr", FIX]).exits(0);
    assert_eq!(project.on_remote(&["diff", "--name-only", "staging...fix"]), "greeting.txt");
}

#[test]
fn a_pull_request_points_to_no_submodule_commit_that_only_this_machine_has() {
    let project = Project::new("").with_submodule().with_remote().with_fix();
    project.in_worktree(FIX, "cd lib; git commit -q --allow-empty -m Mine");
    project.go_on(FIX);
    project.run(&["pr", FIX]).exits(1).says("The submodule lib is at the commit");
    project.in_worktree(FIX, "git -C lib push -q origin HEAD:refs/heads/mine");
    project.run(&["pr", FIX]).exits(0);
}
