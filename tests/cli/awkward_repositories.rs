//! Worktrees that something other than the protocol has changed.

use crate::project::*;

#[test]
fn a_worktree_that_lost_its_link_never_leads_the_runner_to_the_primary_checkout() {
    let script = r#"if (turn.task === "implement" && once("broken")) fs.rmSync(".git")"#;
    let project = Project::new(script).configure("[sandbox]\nenabled = false");
    project.write("README.md", "mine\n");
    let before = project.git(&["status", "--porcelain", "--branch"]);
    project.start().exits(4).says("git worktree repair");
    project.run(&["resume", NAME]).exits(4);
    assert_eq!(project.git(&["status", "--porcelain", "--branch"]), before);
    Ran::of(project.command("git").args(["worktree", "repair"]));
    project.run(&["resume", NAME]).exits(0);
}

#[test]
fn a_repository_that_an_agent_makes_inside_is_committed_as_files() {
    for commit in ["", "&& git add . && git commit -qm x"] {
        let project = Project::new(&format!(
            r#"if (turn.task === "implement") sh("git init -q web && cd web && echo x > app.js {commit}");
               if (turn.task === "test") sh("git init -q litter && echo x > litter/x");"#
        ));
        project.start().exits(0);
        assert_eq!(project.code(), "greeting.txt web/app.js");
        project.assert_clean();
    }
}

#[test]
fn a_copied_file_is_not_committed_even_where_an_ignore_rule_lets_it_back_in() {
    let project = Project::new("").configure("[worktree]\ncopy = [\".env\"]");
    project.commit(".gitignore", "!.env\n");
    project.write(".env", "SECRET=1\n");
    project.start().exits(0);
    assert_eq!(project.code(), "greeting.txt");
}

#[test]
fn an_agents_files_beside_and_over_those_of_set_up_are_committed_and_ignored_ones_are_named() {
    let script = r#"if (turn.task === "implement") sh("echo 1 > config/app.json; echo 2 > deps.lock; mkdir lib; echo 3 > lib/util.py")"#;
    let project = Project::new(script)
        .configure("[worktree]\nsetup = \"mkdir -p config; touch config/local.json deps.lock\"");
    project.commit(".gitignore", "lib/\n");
    project.start().exits(0).says("made lib, which git ignores");
    assert_eq!(project.code(), "config/app.json deps.lock greeting.txt");
}

#[test]
fn submodules_are_checked_out_for_the_checks() {
    let project = Project::new("").configure("[checks]\nlibrary = \"test -f lib/README.md\"");
    project.git(&["config", "--global", "protocol.file.allow", "always"]);
    project.git(&["clone", "--quiet", ".", "../library"]);
    project.git(&["submodule", "--quiet", "add", project.dir.join("library").to_str().unwrap(), "lib"]);
    project.git(&["commit", "--quiet", "--message", "Add the library"]);
    project.start().exits(0);
    assert_eq!((project.code().as_str(), project.turns("implement").len()), ("greeting.txt", 1));
}

#[test]
fn the_persons_commit_and_edit_during_a_sandboxed_review_stay_theirs() {
    let project =
        Project::new(r#"if (turn.task === "review-code") { mark("reviewing"); await until("go"); }"#);
    project.start_until("reviewing");
    project.write("../trees/greet/greeting.txt", "by hand\n");
    project.git(&["-C", "../trees/greet", "commit", "--quiet", "--all", "--message", "Mine"]);
    project.write("../trees/greet/loose.txt", "by hand\n");
    project.mark("go");
    project.run(&["follow", NAME]).exits(0);
    assert_eq!(
        (project.authors_of("greeting.txt"), project.authors_of("loose.txt")),
        ("[Constructor]Mine".into(), "[Person]".into())
    );
    let reviews = project.turns("review-code");
    assert_eq!(
        (reviews.len(), project.feedback("review-code").as_str()),
        (2, "[][]"),
        "the first review is stale, not at fault"
    );
}

#[test]
fn a_turn_that_was_held_under_a_rolled_back_plan_is_done_again() {
    let project = Project::new(
        r#"if (turn.task === "prepare") fs.writeFileSync("e2e.sh", `round ${turn.round}`);
        if (turn.task === "implement" && turn.round === 1) process.exit(1);"#,
    );
    project.start().exits(4);
    project.run(&["rollback", NAME, "Start over"]).exits(3);
    project.run(&["vote", NAME, "support", "Yes"]).exits(0);
    assert_eq!(project.committed("e2e.sh"), "round 2");
}

#[test]
fn a_trip_whose_code_is_back_to_the_start_is_not_done() {
    let project = Project::new(
        r#"if (turn.task === "review-code" && turn.iteration === 0) objectTo("code");
        if (turn.task === "implement" && turn.iteration === 1) fs.rmSync("greeting.txt");"#,
    );
    project.start().exits(4).says("back to what it was");
    project.run(&["comment", NAME, "greeting.txt", "Bring it back"]).exits(0);
}

#[test]
fn looking_at_runs_never_takes_or_writes_the_persons_index() {
    let project = Project::new("");
    project.start().exits(0);
    // A stale entry is what `git status` would write the index for.
    for folder in [&project.root, &project.worktree()] {
        std::fs::write(folder.join("README.md"), "# Shop\n").unwrap();
    }
    let indexes = [".git/index", ".git/worktrees/greet/index"];
    let written = || indexes.map(|index| project.root.join(index).metadata().unwrap().modified().unwrap());
    let (before, looks) = (written(), [&["list"][..], &["show", NAME], &["diff", NAME], &["worktrees"]]);
    looks.iter().for_each(|look| drop(project.run(look).exits(0)));
    assert_eq!(written(), before);
    indexes.iter().for_each(|index| project.write(&format!("{index}.lock"), ""));
    looks.iter().for_each(|look| drop(project.run(look).exits(0)));
}
