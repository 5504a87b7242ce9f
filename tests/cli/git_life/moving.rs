//! Where worktrees lie, and what becomes of a run when folders move or are copied.

use super::*;

#[test]
fn worktrees_lie_outside_the_checkout_or_where_the_configuration_says() {
    let project = Project::new("").configure("[checks]\nunit = 'true'");
    project.finish(NAME);
    let folders: Vec<String> =
        project.lines_of("turns.jsonl").iter().map(|turn| turn["cwd"].to_string()).collect();
    assert!(folders.iter().any(|folder| folder.contains("_scratch")));
    assert!(folders.iter().all(|folder| !folder.contains("/shop/")), "{folders:?}");
    assert_eq!(project.sh("ls -A"), ".git\nREADME.md\ntripdeck.toml");

    let mut project = project;
    for (dir, name, expected) in
        [("~/far", "T-1", "home/far/shop-T-1"), ("in side", "loop", "shop/in side/loop")]
    {
        project = project.configure(&format!("[worktree]\ndir = {dir:?}"));
        project.finish(name);
        assert_eq!(project.shown(name)["worktree"], project.dir.join(expected).to_str().unwrap());
    }
    assert_eq!(project.git(&["status", "--short"]), "?? tripdeck.toml");
    assert_eq!(project.show()["worktree"], project.worktree().to_str().unwrap());
    project.configure("[worktree]\ndir = '.'").run(&["fix", "Wave"]).exits(1).says("the checkout itself");
}

#[test]
fn a_moved_repository_takes_its_runs_along() {
    for config in ["", "[worktree]\ndir = '.worktrees'"] {
        let mut project = Project::new("").configure(config).with_submodule().with_fix();
        project.begin("T-1", &[]).exits(3);
        project.in_worktree(FIX, "echo mine > mine.txt");
        project.sh("mkdir ../moved; mv ../shop ../moved/store");
        project.root = project.dir.join("moved/store");

        assert_eq!(
            project.in_worktree(FIX, "git status --short; git -C lib log -1 --format=%s"),
            "?? mine.txt\nAdd README.md"
        );
        project.run(&["approve", "T-1"]).exits(0);
        project.run(&["merge", "T-1"]).exits(0);
        assert_eq!(project.read("greeting.txt"), "hello 0\n");
        assert!(!project.dir.join("shop").exists());
    }
}

#[test]
fn a_worktree_that_git_has_moved_is_found() {
    let project = Project::new("").with_fix();
    project.git(&["worktree", "move", project.trees().join(FIX).to_str().unwrap(), "../elsewhere"]);
    assert_eq!(project.shown(FIX)["worktree"], project.dir.join("elsewhere").to_str().unwrap());
    project.run(&["followup", FIX, "Again"]).exits(0);
}

#[test]
fn a_copy_goes_on_by_itself_and_never_touches_the_original() {
    for config in ["", "[worktree]\ndir = '.worktrees'"] {
        let mut project = Project::new("").configure(config).with_fix();
        project.begin("T-1", &[]).exits(3);
        let worktrees = format!("{} {}", project.shown(FIX)["worktree"], project.shown("T-1")["worktree"]);
        let digest = format!("find ../shop {worktrees} -type f -print0 | sort -z | xargs -0 cksum");
        let before = project.sh(&format!("cp -a . ../copy; {digest}"));
        project.root = project.dir.join("copy");

        project.run(&["approve", "T-1"]).exits(0);
        project.run(&["merge", "T-1"]).exits(0);
        project.run(&["followup", FIX, "Again"]).exits(0);
        project.run(&["remove", FIX]).exits(0);
        project.run(&["discard", "T-1"]).exits(0);
        assert_eq!(project.read("greeting.txt"), "hello 0\n");
        assert_eq!(project.sh(&digest), before, "{config}");
    }
}

#[test]
fn a_ticket_over_two_repositories_follows_its_workspace_and_names_a_repository_that_left_alone() {
    let mut project = Project::new("");
    project.sh(r#"mkdir ../space; cd ../space; git clone -q ../shop api; git clone -q ../shop web; cp ../shop/tripdeck.toml .
        git -C api remote remove origin; git -C web remote remove origin; "$0" ticket paths --init
        "$0" ticket start T-1 Greet --kind feature --lane api --lane web || test $? = 3; cd ..; mv space moved; cp -a moved/api copy"#);
    project.root = project.dir.join("copy");
    project.run(&["approve", "T-1"]).exits(1).says("has moved or is gone");
    project.root = project.dir.join("moved/api");
    project.run(&["approve", "T-1"]).exits(0);

    project.sh("cp -a . ../../second");
    project.root = project.dir.join("second");
    project.run(&["merge", "T-1"]).exits(1).says("is a copy of").says("tripdeck discard T-1");
    project.run(&["discard", "T-1"]).exits(0);

    project.root = project.dir.join("moved/api");
    project.sh("mv ../web ../site");
    project.run(&["merge", "T-1"]).exits(1).says("moved/web, which has moved or is gone");
    project.sh("mv ../site ../web");
    project.executable("../web/.git/hooks/commit-msg", "false");
    project.run(&["merge", "T-1"]).exits(1).says("It is merged in api, and not yet in web");
    project.executable("../web/.git/hooks/commit-msg", "true");
    project.run(&["merge", "T-1"]).exits(0);
}

#[test]
fn a_copy_whose_original_has_moved_on_takes_a_copy_of_the_worktree() {
    let mut project = Project::new("").with_fix();
    project.in_worktree(FIX, "echo mine > mine.txt");
    project.sh("cp -a . ../copy; mv ../shop ../renamed");
    for folder in ["copy", "renamed"] {
        project.root = project.dir.join(folder);
        assert_eq!(project.in_worktree(FIX, "git status --short"), "?? mine.txt");
        project.run(&["discard", FIX]).exits(0);
    }
}
