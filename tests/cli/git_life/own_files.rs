//! The user's files and settings stay theirs.

use std::os::unix::fs::PermissionsExt;

use super::*;

#[test]
fn no_way_of_merging_overwrites_an_ignored_file() {
    let project = Project::new("").with_fix();
    project.sh("echo greeting.txt >> .git/info/exclude; mkdir greeting.txt; echo mine > greeting.txt/notes");
    for flags in [&[][..], &["--keep-history"], &["--keep-history", "--squash"]] {
        project.run(&[&["merge", FIX], flags].concat()).exits(1).says("would overwrite greeting.txt");
    }
    assert_eq!(project.read("greeting.txt/notes"), "mine\n");
}

#[test]
fn an_update_saves_an_ignored_file_that_the_base_has_begun_to_track() {
    let project = Project::new("");
    project.commit(".gitignore", "local.toml\n");
    project.finish(FIX);
    project.in_worktree(FIX, "echo mine > local.toml");
    project.commit("local.toml", "the team's\n");
    project.run(&["update", FIX]).exits(0).says("the ignored one is now");
    assert_eq!(project.sh("cat .git/tripdeck/runs/fix/saved/*/local.toml"), "mine");
}

#[test]
fn a_new_file_beside_one_of_set_ups_is_committed_whatever_its_folder_is_called() {
    let script = r#"if (turn.task === "lead") sh("echo 1 > src/build/new.txt; mkdir -p scripts/dist; echo 1 > scripts/dist/a.sh")"#;
    let project = Project::new(script).configure("[worktree]\nsetup = 'echo 1 > src/build/version.txt'");
    project.commit("src/build/old.txt", "old\n");
    project.commit(".gitignore", "dist/\n");
    project.run(&["fix", "Greet", "--name", FIX]).exits(0).says("made scripts/dist, which git ignores");
    assert_eq!(project.git(&["diff", "--name-only", "main", "loop/fix", "--", "src"]), "src/build/new.txt");
}

#[test]
fn neither_what_try_it_leaves_nor_line_ends_that_git_would_normalize_are_edits() {
    let project = Project::new("").configure("[worktree]\nrun = 'echo 1 > server.pid'");
    project.commit("old.txt", "a\r\n");
    project.commit(".gitattributes", "*.txt text\n");
    project.finish(FIX);
    project.in_worktree(FIX, "touch old.txt");
    project.run(&["try", FIX]).exits(0).says("It left server.pid");
    assert_eq!(project.tasks_of(|| drop(project.run(&["resume", FIX]).exits(0))), "");
    project.run(&["merge", FIX]).exits(0).says("1 file (+1 -0): greeting.txt.");
    project.run(&["remove", FIX]).exits(0).says("server.pid");
}

#[test]
fn an_edit_just_before_a_turn_is_the_users() {
    // This git stands in for a user who saves at the very moment after Tripdeck has looked.
    let project = Project::new(
        r#"if (turn.task === "evaluate" && once("sent")) write("verdict", "VERDICT: ITERATE\nAgain.")"#,
    );
    project.run(&["fix", "Greet", "--name", FIX]).exits(4);
    let worktree = project.trees().join(FIX);
    project.executable(
        "../bin/git",
        &format!(
            r#"PATH=${{PATH#*:}}; git "$@"; code=$?
            case "$*" in *write-tree*) test -e ../edited || {{ echo mine > {worktree:?}/mine.txt; touch ../edited; }};; esac; exit $code"#
        ),
    );
    project.sh(r#"PATH="$PWD/../bin:$PATH" "$0" revise fix Again"#);
    assert_eq!(
        project.git(&["log", "--format=%s", "loop/fix", "--", "mine.txt"]),
        "Keep the changes made by hand in the worktree"
    );
}

#[test]
fn gc_during_a_loop_in_the_checkout_costs_nothing() {
    let project = Project::new(r#"if (turn.task === "lead") { mark("at"); await until("go"); }"#);
    project.write("README.md", "my uncommitted edit\n");
    project.sh(r#""$0" loop init Greet.; "$0" loop run --detach"#);
    project.until("at");
    project.git(&["gc", "--quiet", "--prune=now"]);
    project.mark("go");
    project.run(&["follow", "loop"]).exits(0);
    assert_eq!(project.git(&["status", "--short", "--untracked-files=no"]), " M README.md");
    assert_eq!(project.git(&["for-each-ref", "refs/tripdeck"]), "");
}

#[test]
fn stored_state_is_private_and_holds_no_key() {
    let project = Project::new(r#"mark("key", process.env.MY_API_KEY + process.argv[3])"#);
    let own = project.read("tripdeck.toml").replace(
        "\"]\n[roles]",
        "\", \"made-up-argument\"]\nenv = { MY_API_KEY = \"made-up-value\" }\n[roles]",
    );
    project.own_settings(&own);
    project.begin("T-1", &[]).exits(3);
    project.mark("key");
    project.run(&["approve", "T-1"]).exits(0);
    assert_eq!(project.marked("key"), "made-up-valuemade-up-argument");
    assert_eq!(project.sh("grep -rl made-up . ../home/.local || true"), "");
    for folder in [".git/tripdeck", "../home/.local/share/tripdeck", "../home/tripdeck-worktrees"] {
        assert_eq!(
            project.root.join(folder).metadata().unwrap().permissions().mode() & 0o777,
            0o700,
            "{folder}"
        );
    }
}

#[test]
fn the_users_ignored_file_is_not_committed_or_taken_away_when_the_ignore_rules_change() {
    let script = r#"if (turn.id === "lead-1") sh("echo 1 > made.log; echo extra.txt >> .gitignore");
        if (turn.id === "lead-2") sh("echo extra.txt > .gitignore")"#;
    let project = Project::new(script);
    project.commit(".gitignore", ".env\n*.log\n");
    project.finish(FIX);
    project.in_worktree(FIX, "echo KEY=1 > .env; echo mine > extra.txt");
    project.run(&["followup", FIX, "Track the log"]).exits(0).says("no agent made them");
    project.run(&["diff", FIX]).says("made.log");
    project.run(&["rewind", FIX, "start"]).exits(0);
    assert_eq!(project.in_worktree(FIX, "cat .env extra.txt"), "KEY=1\nmine");
    assert_eq!(project.git(&["log", "--all", "--oneline", "--", ".env", "extra.txt"]), "");

    let project = Project::new(
        r#"if (turn.task === "lead") { sh(": > .gitignore"); write("plan", plan({ all: [".gitignore", ".env", "greeting.txt"] }, 1)); }"#,
    );
    project.commit(".gitignore", ".env\n");
    project.sh(r#"echo KEY=1 > .env; "$0" loop init Greet.; "$0" loop run"#);
    assert_eq!(project.git(&["log", "--oneline", "--", ".env"]), "");
}
