//! Hook managers, direnv and version managers.

use super::*;

const DEBUGS_AT_FIRST: &str = r#"if (turn.task === "lead") {
    sh("rm -rf .husky/_");
    fs.writeFileSync("app.js", turn.feedback.length ? "fine\n" : "debugger\n");
}"#;

/// The user has installed the real husky, whose hook refuses a `debugger`.
fn with_husky(hook: &str) -> Project {
    let mut project = npm_project(json!({ "prepare": "husky" }));
    project.put_first_on_path(&tests_dir().join("managers/node_modules/.bin"));
    project.commit(".husky/pre-commit", hook);
    project.sh("npm install");
    project.script(DEBUGS_AT_FIRST);
    project
}

#[test]
fn huskys_hooks_run_with_a_set_up_or_without_and_no_agent_can_remove_them() {
    for settings in ["", "[checks]"] {
        let project = with_husky("! git grep --cached -n debugger -- '*.js'\n").configure(settings);
        fix(&project, "greet").exits(0);
        has(&project.feedback("lead"), "app.js:1:debugger");
        project.run(&["merge", "greet"]).exits(0);
        assert_eq!(project.git(&["ls-files", ".husky"]), ".husky/pre-commit");
        assert_eq!(project.read("app.js"), "fine\n");
    }
}

#[test]
fn a_hook_that_lacks_its_tool_stops_the_run_before_the_first_turn() {
    for settings in ["", "[checks]"] {
        let project = with_husky("lint-everything\n").configure(settings);
        fix(&project, "greet")
            .exits(3)
            .says("The hook pre-commit cannot run, since `lint-everything` is not installed");
        assert_eq!(project.turn_ids(), [""; 0]);
    }
}

#[test]
fn a_hook_that_only_says_it_lacks_lefthook_has_not_passed_and_the_turn_is_kept() {
    let project = Project::new("");
    project.executable(".git/hooks/pre-commit", "echo \"Can't find lefthook in PATH\"");
    fix(&project, "greet").exits(3).says("`lefthook` is not installed");
    project.executable(".git/hooks/pre-commit", "true");
    project.run(&["resume", "greet"]).exits(0);
    assert_eq!(project.turns("lead").len(), 1);
}

#[test]
fn a_hook_has_the_environment_that_pre_commit_was_installed_in() {
    let project = Project::new("");
    project.write(".venv/pyvenv.cfg", "");
    project.write(".venv/lib/words", "from the hook");
    project.executable(".venv/bin/python", r#"cat "$(dirname "$0")/../lib/words" > "$1""#);
    let python = project.root.join(".venv/bin/python");
    let hook = format!(
        "INSTALL_PYTHON='{}'\n\"$INSTALL_PYTHON\" {:?}",
        python.display(),
        project.dir.join("agent/seen")
    );
    project.executable(".git/hooks/pre-commit", &hook);
    fix(&project, "greet").exits(0);
    assert_eq!(project.marked("seen"), "from the hook");
}

#[test]
fn direnvs_variables_hold_once_the_user_has_allowed_them_and_nvms_version_does() {
    let project =
        Project::new(r#"if (turn.task === "lead") mark("seen", sh("echo ${SHOP-none} $(version)"))"#)
            .configure("[checks]\nnode = 'test $(version) = 18'");
    project.executable("../home/.nvm/versions/node/v18.1.0/bin/version", "echo 18");
    project.commit(".nvmrc", "18\n");
    project.commit(".envrc", "export SHOP=open\n");
    fix(&project, "before").exits(0);
    assert_eq!(project.marked("seen").trim(), "none 18");
    project.sh("direnv allow");
    fix(&project, "after").exits(0);
    assert_eq!(project.marked("seen").trim(), "open 18");
}

#[test]
fn huskys_hooks_run_though_only_another_worktree_has_installed_it() {
    let project = with_husky("! git grep --cached -n debugger -- '*.js'\n").configure("[checks]");
    project.sh("rm -r .husky/_");
    fix(&project, "greet").exits(0);
    has(&project.feedback("lead"), "app.js:1:debugger");
}

#[test]
fn a_conventional_commits_hook_needs_no_setting_and_the_users_own_message_is_not_reworded() {
    let project = Project::new("");
    project.executable(".git/hooks/commit-msg", r#"head -1 "$1" | grep -Eq '^(fix|chore): [a-z]'"#);
    fix(&project, "greet").exits(0);
    project.run(&["loop", "start", "Greet.", "--worktree"]).exits(0);

    project.run(&["merge", "greet", "--message", "Greet"]).exits(1);
    project.run(&["merge", "greet"]).exits(0);
    assert!(project.git(&["log", "-1", "--format=%s"]).starts_with("chore: "));
}
