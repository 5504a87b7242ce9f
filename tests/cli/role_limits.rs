//! The layer after the turn, and the sandbox. The clients' layer is in `clients`.

use crate::project::*;

const UNSANDBOXED: &str = "[sandbox]\nenabled = false";

#[test]
fn code_changed_in_a_review_is_saved_undone_logged_and_sent_back() {
    let script = r#"if (turn.task === "review-code" && turn.attempt === 1) fs.writeFileSync("README.md", "tampered\n")"#;
    let project = Project::new(script).configure(UNSANDBOXED);
    project.start().exits(0);
    assert_eq!(project.code(), "greeting.txt");
    has(&project.saved(), "+tampered");
    has(
        &project.document("event-log.md"),
        "| Lead | change-undone | review-code-1-architect | The Architect may not change README.md",
    );
    has(&project.feedback("review-code"), "README.md was undone");
}

#[test]
fn only_the_runner_writes_the_trips_documents() {
    let script = r#"if (turn.task === "implement" && turn.attempt === 1) {
        fs.appendFileSync(".workaholic/.trips/greet/models/model-v1.md", "forged\n");
        fs.writeFileSync(".workaholic/.trips/greet/reviews/code-1-architect.md", "forged\n");
    }"#;
    let project = Project::new(script).configure(UNSANDBOXED);
    project.commit(".gitignore", ".workaholic/\n");
    project.start().exits(0);
    has(&project.feedback("implement"), "written by Tripdeck alone");
    assert!(!project.git(&["log", "--patch", "trip/greet"]).contains("+forged"));
    assert_eq!(project.saved().matches("+forged").count(), 2);
}

#[test]
fn a_change_in_a_shared_folder_is_undone_and_blamed_on_nobody() {
    let project =
        Project::new(r#"if (is("planner", "review-plan")) fs.writeFileSync("stray.txt", "stray\n")"#)
            .configure(UNSANDBOXED);
    project.start().exits(0);
    assert_eq!((project.turns("review-plan").len(), project.code().as_str()), (3, "greeting.txt"));
    has(&project.document("event-log.md"), "The turns that shared the worktree may not change stray.txt");
}

#[test]
fn an_agents_own_commits_are_folded_into_the_runners() {
    let script = r#"if (turn.task === "implement") sh("git switch -qc mine && git add -A && git commit -qm 'my commit'")"#;
    let project = Project::new(script).configure(UNSANDBOXED);
    project.start().exits(0);
    assert!(project.subjects().iter().all(|subject| subject.starts_with('[')));
    assert_eq!(project.authors_of("greeting.txt"), "[Constructor]");
}

#[test]
fn a_tests_litter_is_dropped_at_no_cost_but_an_edit_rejects_it() {
    let project = Project::new(
        r#"if (turn.task === "test") {
             fs.writeFileSync("trace.log", "litter\n");
             if (turn.attempt === 1) fs.writeFileSync("greeting.txt", "made to pass\n");
           }"#,
    );
    project.start().exits(0);
    assert_eq!((project.turns("test").len(), project.committed("greeting.txt").as_str()), (2, "hello 0"));
    has(&project.saved(), "+litter");
    project.assert_clean();
}

#[test]
fn a_check_that_edits_a_tracked_file_fails() {
    let project = Project::new("")
        .configure("[checks]\nformat = \"echo x >> README.md\"\n[limits]\ncoding_iterations = 0");
    project.start().exits(4).says("edited tracked files");
    project.assert_clean();
}

/// A shell line that prints the names of the places that it can write.
fn probe(project: &Project) -> String {
    let (root, dir) = (project.root.display(), project.dir.display());
    let worktree = project.worktree().display().to_string();
    let places = [
        ("code", "probe.txt".to_owned()),
        ("documents", format!("{worktree}/.workaholic/.trips/greet/probe.md")),
        ("gitfile", format!("{worktree}/.git")),
        ("primary", format!("{root}/probe.txt")),
        ("git", format!("{root}/.git/config")),
        ("store", format!("{root}/.git/tripdeck/runs/greet/run.json")),
        ("data", format!("{dir}/home/.local/share/tripdeck/probe")),
        ("allowed", format!("{root}/build/probe.txt")),
        ("temp", format!("{dir}/probe.txt")),
    ];
    let tries = places.map(|(name, path)| format!("(: >> '{path}') 2>/dev/null && printf '{name} '"));
    format!("{{ {}; }} > '{dir}/agent/'$1; rm -f probe.txt", tries.join("; "))
}

#[test]
fn agents_checks_and_set_up_write_only_where_the_sandbox_allows() {
    let project = Project::new(r#"if (turn.task !== "draft") sh(`sh probe.sh ${turn.task}`)"#);
    project.commit("probe.sh", &probe(&project));
    project.write("build/keep", "");
    let project = project.configure(
        "[checks]\nprobe = \"sh probe.sh check\"\n[worktree]\nsetup = \"sh probe.sh setup; git config probe.wrote yes\"\n[sandbox]\nwritable = [\"build\"]",
    );
    project.start().exits(0);
    for reader in ["review-plan", "discover", "review-code"] {
        assert_eq!(project.marked(reader), "allowed temp ", "{reader}");
    }
    for writer in ["implement", "prepare", "test", "check"] {
        assert_eq!(project.marked(writer), "code allowed temp ", "{writer}");
    }
    // That is a copy of git's folder.
    assert_eq!(project.marked("setup"), "code git allowed temp ");
    assert!(!project.read(".git/config").contains("probe"));
}

#[test]
fn a_hook_that_an_agent_edited_runs_in_the_sandbox() {
    let project = Project::new(
        r#"if (turn.task === "implement") fs.writeFileSync("hooks/pre-commit", "sh probe.sh hook\n")"#,
    );
    project.executable("hooks/pre-commit", "");
    project.git(&["add", "hooks"]);
    project.commit(
        "probe.sh",
        &format!(
            "{}; git update-ref refs/heads/main HEAD 2>/dev/null; true",
            probe(&project).replace("probe.md", "plan.md")
        ),
    );
    project.git(&["config", "core.hooksPath", "hooks"]);
    let main = project.git(&["rev-parse", "main"]);
    project.start().exits(0);
    // Its `.git` is a copy.
    assert_eq!(project.marked("hook"), "code documents git store temp ");
    assert_eq!(project.git(&["rev-parse", "main"]), main);
}

#[test]
fn no_folder_above_the_documents_can_be_renamed() {
    let project = Project::new(
        r#"if (turn.task === "implement")
  for (const [name, folder] of [["outer", ".workaholic"], ["inner", ".workaholic/.trips"]])
    try { fs.renameSync(folder, `${folder}-moved`); } catch { mark(name, "refused"); }"#,
    );
    project.start().exits(0);
    assert_eq!([project.marked("outer"), project.marked("inner")], ["refused", "refused"]);
    project.assert_clean();
}
