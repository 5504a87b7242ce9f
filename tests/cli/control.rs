//! Pause, stop, a killed runner, and who holds a run.

use std::process::Stdio;

use crate::project::*;

/// The Constructor works, starts a child that detaches itself, and hangs the first time.
fn hanging() -> (Project, String) {
    let project = Project::new("");
    let marker = format!("{}/stray", project.dir.display());
    project.script(&format!(
        r#"if (turn.task === "implement" && !marked("hanging")) {{
             fs.writeFileSync("half.txt", "half done\n");
             spawn(process.execPath, ["-e", "setInterval(() => {{}}, 1000)", {marker:?}], {{ detached: true, stdio: "ignore" }});
             mark("hanging");
             await sleep(600000);
           }}"#
    ));
    project.start_until("hanging");
    eventually("the child runs", || is_running(&marker));
    (project, marker)
}

fn kill(project: &Project, signal: &str, pid: &str) {
    Ran::of(project.command("kill").args([signal, "--", pid])).exits(0);
}

#[track_caller]
fn assert_resumes_undisturbed(project: &Project) {
    project.run(&["resume", NAME]).exits(0);
    has(&project.saved(), "+half done");
    assert_eq!(
        (project.code().as_str(), project.committed("greeting.txt").as_str()),
        ("greeting.txt", "hello 0")
    );
    assert_eq!(project.turns("draft").len(), 3);
    project.assert_clean();
}

#[test]
fn stop_ends_the_whole_process_tree_and_the_run_can_be_resumed() {
    let (project, marker) = hanging();
    project.run(&["resume", NAME]).exits(5).says("already running");
    project.run(&["stop", NAME]).exits(0);
    eventually("the child is gone", || !is_running(&marker));
    assert_eq!(project.show()["status"], "stopped");
    project.run(&["follow", NAME]).exits(1);
    assert_resumes_undisturbed(&project);
}

#[test]
fn a_killed_runner_shows_as_interrupted_leaves_no_process_and_resumes() {
    let (project, marker) = hanging();
    kill(&project, "-KILL", &project.show()["pid"].to_string());
    eventually("the child is gone", || !is_running(&marker));
    eventually("interrupted", || project.show()["status"] == "interrupted");
    std::fs::write(project.root.join(".git/worktrees/greet/index.lock"), "").unwrap();
    assert_resumes_undisturbed(&project);
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn a_runner_killed_around_any_commit_doubles_and_loses_nothing() {
    let history = |project: &Project| {
        let mut subjects = project.subjects();
        subjects.sort();
        (subjects, project.show()["trip"]["events"].clone(), project.committed("greeting.txt"))
    };
    let undisturbed = Project::new("").configure("[sandbox]\nenabled = false");
    undisturbed.start().exits(0);
    for hook in ["pre-commit", "post-commit"] {
        let project = Project::new("").configure("[sandbox]\nenabled = false");
        // The hook kills the runner and its git, once for each commit that it has not seen.
        let (seen, state) = (project.dir.join("seen"), project.store().join("state.json"));
        let kill_once = format!(
            "mark='{}'-$(git rev-list --count HEAD); [ -e \"$mark\" ] && exit 0; touch \"$mark\"\n\
             kill -KILL $(sed -n 's/.*\"pid\": \\([0-9]*\\).*/\\1/p' '{}') $PPID",
            seen.display(),
            state.display()
        );
        project.executable(&format!(".git/hooks/{hook}"), &kill_once);
        let (mut ran, mut kills) = (project.start(), 0);
        while ran.code != 0 {
            ran.exits(1).says("interrupted");
            kills += 1;
            assert!(kills < 50);
            ran = project.run(&["resume", NAME]);
        }
        assert_eq!(kills, undisturbed.subjects().len());
        assert_eq!(history(&project), history(&undisturbed), "{hook}");
        assert_eq!((project.turns("implement").len(), project.turns("test").len()), (1, 1));
    }
}

#[test]
fn pause_lets_the_turns_finish_and_starts_no_more() {
    let project = Project::new(r#"if (turn.task === "draft") { mark(turn.role); await until("go"); }"#);
    project.start_until("constructor");
    project.run(&["pause", NAME]).exits(0);
    project.mark("go");
    project.run(&["follow", NAME]).exits(3).says("paused");
    assert!(project.turns("review-plan").is_empty());
    project.document("models/model-v1.md");
    project.run(&["resume", NAME]).exits(0);
    assert_eq!(project.turns("draft").len(), 3);
}

#[test]
fn ctrl_c_only_stops_following() {
    let project = Project::new(r#"await until("go")"#);
    let mut command = project.tripdeck(&["trip", "start", NAME, "Greet"]);
    let mut terminal = std::os::unix::process::CommandExt::process_group(&mut command, 0)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    eventually("the drafts begin", || project.turns("draft").len() == 3);
    kill(&project, "-INT", &format!("-{}", terminal.id()));
    assert!(!terminal.wait().unwrap().success());
    project.mark("go");
    project.run(&["follow", NAME]).exits(0);
}

#[test]
fn a_deleted_worktree_still_shows_and_is_made_again() {
    let project = Project::new("").configure("[gates]\nplan = \"ask\"");
    project.start().exits(3);
    std::fs::remove_dir_all(project.worktree()).unwrap();
    assert_eq!(project.show()["trip"]["models"][0], 1);
    project.run(&["approve", NAME]).exits(0);
}

#[test]
fn without_the_sandbox_a_killed_runner_still_takes_its_agent_along() {
    let project =
        Project::new(r#"mark("begun"); await sleep(600000)"#).configure("[sandbox]\nenabled = false");
    project.start_until("begun");
    let agent = project.dir.join("agent").display().to_string();
    assert!(is_running(&agent));
    kill(&project, "-KILL", &project.show()["pid"].to_string());
    eventually("the agents are gone", || !is_running(&agent));
}
