//! Kills an operation after each of its writes, moves and checkouts. The next command, even one that only reads,
//! must leave it finished or undone.

use super::*;

/// `round` makes the project ready, gives the command through its argument, and looks at what has come of it.
fn at_every_point(project: &Project, at_least: usize, mut round: impl FnMut(&dyn Fn(&[&str]))) {
    let points = project.dir.join("points");
    let count = || std::fs::read_to_string(&points).unwrap_or_default().lines().count();
    let give = |arguments: &[&str]| {
        let before = count();
        let ran = Ran::of(project.tripdeck(arguments).env("TRIPDECK_OPERATION_FAIL_POINTS", &points));
        if count() > before {
            ran.exits(1).says("ended early")
        } else {
            ran.exits(0)
        };
        project.run(&["list"]).exits(0);
        assert!(!project.listing(".git/tripdeck/operations").contains(".json"));
    };
    let mut rounds = 0;
    while rounds <= count() {
        // The test's own failure would not say which point it is about.
        eprintln!("after {:?}", std::fs::read_to_string(&points).unwrap_or_default().lines().last());
        round(&give);
        rounds += 1;
    }
    assert!(count() >= at_least, "only {} points", count());
    project.git(&["fsck", "--no-dangling"]);
}

fn is_listed(project: &Project, name: &str) -> bool {
    project.run(&["list", "--json"]).json()["runs"].as_array().unwrap().iter().any(|run| run["name"] == name)
}

#[test]
fn a_start_leaves_nothing_or_a_run_that_finishes() {
    let project = Project::new("");
    at_every_point(&project, 10, |give| {
        give(&["fix", "x", "--detach"]);
        if is_listed(&project, FIX) {
            project.run(&["follow", FIX]).exits(0);
            project.run(&["discard", FIX]).exits(0);
        }
        assert_eq!(project.git(&["branch", "--format=%(refname:short)"]), "main");
        assert_eq!((count_worktrees(&project), project.listing(".git/tripdeck/runs")), (1, String::new()));
    });
}

#[test]
fn a_new_mailbox_takes_the_place_of_the_old_one_whole_or_not_at_all() {
    let project = Project::new("");
    at_every_point(&project, 10, |give| {
        project.sh("rm -rf loop loop-archive-* .git/tripdeck");
        project.run(&["loop", "init", "The old goal."]).exits(0);
        give(&["loop", "init", "The new goal.", "--archive"]);
        let shown = project.shown("loop");
        let goals = project
            .sh("cat loop/GOAL.md loop-archive-*/GOAL.md 2>/dev/null | grep -o 'The [a-z]* goal' | uniq");
        assert!(["The old goal", "The new goal\nThe old goal"].contains(&goals.trim()), "{goals}");
        assert_eq!((&shown["own"], &shown["status"]), (&true.into(), &"idle".into()));
    });
}

fn a_merge_is_whole_or_absent(users_branch: &str) {
    let project = with_fix();
    project.commit("other.txt", "The base has moved.\n");
    project.git(&["checkout", "-q", "-B", users_branch]);
    project.write("mine.txt", "not added\n");
    let base = project.git(&["rev-parse", "main"]);
    project.sh("cp -a .git/tripdeck/runs/fix-x ../stored");
    at_every_point(&project, 10, |give| {
        give(&["merge", FIX]);
        let is_merged = project.git(&["rev-parse", "main"]) != base;
        assert_eq!(project.shown(FIX)["merged"]["commit"].is_string(), is_merged);
        assert_eq!((status(&project), count_worktrees(&project)), (String::new(), 2));
        assert_eq!(project.read("mine.txt"), "not added\n");
        if is_merged {
            assert_eq!(project.git(&["diff", "--name-only", &base, "main"]), "greeting.txt");
            project.sh(&format!("git reset -q --hard {base}; git update-ref refs/heads/main {base}"));
            project.sh("rm -r .git/tripdeck/runs/fix-x; cp -a ../stored .git/tripdeck/runs/fix-x");
        }
    });
}

#[test]
fn a_revert_is_whole_or_absent() {
    let project = with_fix();
    project.run(&["merge", FIX]).exits(0);
    let merged = project.git(&["rev-parse", "main"]);
    at_every_point(&project, 5, |give| {
        give(&["revert", FIX]);
        assert_eq!(project.shown(FIX)["reverted"], project.git(&["rev-parse", "main"]) != merged);
        assert_eq!((status(&project), count_worktrees(&project)), (String::new(), 2));
        project.git(&["reset", "-q", "--hard", &merged]);
    });
}

#[test]
fn a_merge_in_the_users_checkout_is_whole_or_absent() {
    a_merge_is_whole_or_absent("main");
}

#[test]
fn a_merge_into_a_branch_that_is_not_checked_out_is_whole_or_absent() {
    a_merge_is_whole_or_absent("work");
}

#[test]
fn a_removal_and_a_restore_lose_nothing() {
    let project = with_fix();
    let worktree = project.shown(FIX)["worktree"].as_str().unwrap().to_owned();
    project.sh(&format!("echo notes >> .git/info/exclude; cd '{worktree}'; echo edit >> greeting.txt; echo new > new.txt; echo kept > notes"));
    let files = || {
        project
            .sh(&format!("cd '{worktree}'; git status --porcelain; cat README.md greeting.txt new.txt notes"))
    };
    let before = files();
    let is_there = || project.shown(FIX)["worktree"].is_string();

    at_every_point(&project, 14, |give| {
        give(&["remove", FIX]);
        if is_there() {
            assert_eq!(files(), before);
            project.run(&["remove", FIX]).exits(0);
        }
        give(&["restore", FIX]);
        if !is_there() {
            project.run(&["restore", FIX]).exits(0);
        }
        assert_eq!(files(), before);
    });
}

#[test]
fn an_update_is_carried_out_or_never_stored() {
    let project = with_fix();
    let mut round = 0;
    at_every_point(&project, 4, |give| {
        round += 1;
        project.commit("other.txt", &format!("{round}\n"));
        give(&["update", FIX, "--detach"]);
        project.run(&["follow", FIX]).exits(0);
        assert_eq!(project.sh("ls .git/tripdeck/runs/fix-x/requests 2>/dev/null || true").trim(), "");
    });
    assert_eq!(project.git(&["show", "loop/fix-x:other.txt"]), round.to_string());
}

#[test]
fn a_redo_that_was_stored_reaches_the_agent() {
    let project = Project::new(r#"if (turn.task === "lead") { mark("begun"); await until("go"); }"#);
    project.run(&["fix", "x", "--detach"]).exits(0);
    project.until("begun");
    at_every_point(&project, 3, |give| give(&["redo", FIX, "Use tabs", "--detach"]));
    project.mark("go");
    project.run(&["follow", FIX]).exits(0);
    let stored = project.listing(".git/tripdeck/runs/fix-x/withdrawn/lead-1").split(' ').count();
    assert_eq!(project.turns("lead").last().unwrap()["feedback"].as_array().unwrap().len(), stored);
}

#[test]
fn a_discarded_runs_work_is_under_its_ref_however_it_ends() {
    let project = Project::new("");
    at_every_point(&project, 8, |give| {
        if !is_listed(&project, FIX) {
            project.sh("git update-ref -d refs/tripdeck/discarded/fix-x");
            project.run(&["fix", "x"]).exits(0);
        }
        give(&["discard", FIX]);
        let (holder, worktrees) =
            if is_listed(&project, FIX) { ("loop/fix-x", 2) } else { ("refs/tripdeck/discarded/fix-x", 1) };
        has(&project.git(&["show", &format!("{holder}:greeting.txt")]), "hello");
        assert_eq!(
            (count_worktrees(&project), project.git(&["branch"]).lines().count()),
            (worktrees, worktrees)
        );
    });
}

#[test]
fn a_merge_that_is_killed_in_a_hook_is_undone_and_keeps_the_users_later_edit() {
    let project = with_fix();
    slow_hook(&project, "pre-commit");
    let merge = begin(&project, &["merge", FIX]);
    project.until("hooked");
    signal_group(&project, &merge, "KILL");
    outcome(merge);
    assert_ne!(status(&project), "", "the test must find the merge half made");
    project.write("README.md", "Edited since.\n");

    project.run(&["list"]).exits(0);
    assert_eq!(status(&project).trim(), "M README.md");
    has(&project.run(&["log", FIX, "--runner"]).stdout, "The merge was cut short");
    project.mark("go");
    project.run(&["merge", FIX]).exits(0);
}

#[test]
fn a_merge_outlives_its_front_end() {
    let project = with_fix();
    let mut merge = begin_slow_merge(&project);
    merge.kill().unwrap();
    merge.wait().unwrap();
    assert_eq!(project.shown(FIX)["operation"]["kind"], "merge");
    project.mark("go");
    eventually("the merge", || project.shown(FIX)["merged"]["commit"].is_string());
}
