//! Ctrl-C and `stop` while an operation goes on.

use super::*;

fn ctrl_c_in_hook(project: &Project, hook: &str, arguments: &[&str]) {
    slow_hook(project, hook);
    let command = begin(project, arguments);
    project.until("hooked");
    signal_group(project, &command, "INT");
    outcome(command).exits(1).says("was cancelled");
    project.mark("go");
}

#[test]
fn a_cancelled_start_leaves_nothing_and_can_be_repeated() {
    let project = Project::new("");
    ctrl_c_in_hook(&project, "post-checkout", &["fix", "x"]);
    assert_eq!((count_worktrees(&project), project.git(&["branch"])), (1, "* main".to_owned()));
    project.run(&["fix", "x", "--name", FIX]).exits(0);
}

#[test]
fn a_cancelled_merge_leaves_the_checkout_and_frees_the_branch() {
    for users_branch in ["main", "work"] {
        let project = with_fix();
        project.git(&["checkout", "-q", "-B", users_branch]);
        let base = project.git(&["rev-parse", "main"]);
        ctrl_c_in_hook(&project, "pre-commit", &["merge", FIX]);
        assert_eq!(
            (status(&project), count_worktrees(&project), project.git(&["rev-parse", "main"])),
            (String::new(), 2, base)
        );
        project.run(&["merge", FIX]).exits(0);
    }
}

#[test]
fn a_merge_that_is_cancelled_after_its_commit_says_that_it_is_merged() {
    let project = with_fix();
    slow_hook(&project, "post-commit");
    let merge = begin(&project, &["merge", FIX]);
    project.until("hooked");
    signal_group(&project, &merge, "INT");
    assert!(!outcome(merge).stderr.contains("was cancelled"));
    assert_eq!(project.shown(FIX)["merged"]["commit"], project.git(&["rev-parse", "main"]));
}

#[test]
fn a_cancelled_restore_leaves_the_run_removed() {
    let project = with_fix();
    project.run(&["remove", FIX]).exits(0);
    ctrl_c_in_hook(&project, "post-checkout", &["restore", FIX]);
    assert_eq!((count_worktrees(&project), project.shown(FIX)["worktree"].is_null()), (1, true));
    project.run(&["restore", FIX]).exits(0);
}

#[test]
fn stop_ends_a_merge_in_its_checks_or_in_a_hook() {
    for is_in_hook in [false, true] {
        let project = with_fix();
        let merge = if is_in_hook {
            slow_hook(&project, "pre-commit");
            begin(&project, &["merge", FIX])
        } else {
            begin_slow_merge(&project)
        };
        project.until(if is_in_hook { "hooked" } else { "checking" });
        let base = project.git(&["rev-parse", "main"]);

        project.run(&["stop", FIX]).exits(0);

        outcome(merge).exits(1).says("The merge of `fix-x` was cancelled");
        assert_eq!(
            (status(&project), count_worktrees(&project), project.git(&["rev-parse", "main"])),
            (String::new(), 2, base)
        );
        assert_eq!(project.shown(FIX)["needs"], "merge");
    }
}

#[test]
fn stop_does_not_wait_for_a_git_that_the_runner_waits_for() {
    let project =
        Project::new(r#"if (turn.task === "draft" && turn.role === "planner") await until("never");"#);
    let marks = project.dir.join("agent").display().to_string();
    let project = project.configure(&format!("[sandbox]\nwritable = [{marks:?}]"));
    project.executable(
        ".git/hooks/commit-msg",
        &format!("if grep -q 'Turn: draft' \"$1\"; then touch '{marks}/hooked'; sleep 600; fi"),
    );
    project.start_until("hooked");
    project.run(&["stop", NAME]).exits(0);
    assert_eq!(project.show()["status"], "stopped");
}
