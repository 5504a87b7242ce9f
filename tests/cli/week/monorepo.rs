//! Checks as tables, on the base, and reused.

use super::*;

#[test]
fn a_check_runs_in_its_folder_for_its_paths_and_its_pass_is_reused() {
    let script = r#"if (turn.id === "implement-1-constructor") fs.writeFileSync("api/main.rs", "changed")"#;
    let project = Project::new(script);
    project.commit("api/main.rs", "");
    let log = project.dir.join("agent/ran").display().to_string();
    let project = project.configure(&format!(
        r#"[checks]
web = {{ run = "false", paths = ["web", "**/*.css"] }}
all = "echo all >> '{log}'"
[checks.api]
run = """echo "$(basename "$PWD") $TRIPDECK_BASE" $(cat "$TRIPDECK_CHANGED_FILES") >> '{log}'"""
paths = ["./api/"]
cwd = "api"
"#
    ));
    project.start().exits(0);
    // First on the base, to learn their hosts, and then on the commit.
    let base = project.git(&["rev-parse", "main"]);
    assert_eq!(
        project.sh("head -4 ../agent/ran"),
        format!("all\napi {base}\nall\napi {base} api/main.rs greeting.txt")
    );
    has(&project.document("reports/checks-1.md"), "## web: skipped");

    project.mark("ran");
    project.run(&["comment", NAME, "greeting.txt", "Again"]).exits(0);
    // The second run is the first of those for the evidence.
    assert_eq!(project.sh("head -2 ../agent/ran"), "all\nall");
    has(&project.document("reports/checks-2.md"), "## api: passed");

    project.mark("ran");
    project.script(r#"if (turn.task === "implement") sh("sed -i '$d' greeting.txt")"#);
    project.run(&["comment", NAME, "greeting.txt", "Look again"]).exits(0);
    assert_eq!(project.marked("ran"), "");
    has(&project.document("reports/checks-3.md"), "## all: passed");
}

#[test]
fn a_check_that_fails_on_the_base_too_asks_and_spends_no_iteration() {
    let in_place = ("loop-b", "");
    for (name, _) in KINDS.into_iter().chain([in_place]) {
        let mends = r#"if (marked("mend") && ["implement", "lead", "develop"].includes(turn.task)) {
fs.rmSync("broken.txt");
if (output("plan")) write("plan", plan({ mend: ["."] }, turn.iteration));
}"#;
        let project =
            Project::new(mends).configure(&format!("{RELEASES}\n[checks]\nlint = \"! cat broken.txt\""));
        project.commit("broken.txt", "broken since Monday\n");
        let started = match name {
            "loop-b" => {
                project.run(&["loop", "init", "Greet.", "--dir", name]).exits(0);
                project.run(&["resume", name])
            }
            _ => project.begin(name, &[]),
        };
        started.exits(3).says("`lint` fails on the base").says("broken since Monday");
        assert_eq!(project.shown(name)["needs"], "base");
        assert_eq!(project.tasks_of(|| drop(project.run(&["resume", name]).exits(3))), "");
        assert_eq!(["implement", "lead", "develop"].map(|task| project.turns(task)).concat().len(), 1);
        assert!(!project.git(&["worktree", "list"]).contains("_scratch"));
        project.mark("mend");
        project.run(&["approve", name]).exits(0);
    }
}

#[test]
fn once_the_base_is_mended_an_update_lets_the_run_go_on() {
    let project = Project::new("").configure("[checks]\nlint = \"! cat broken.txt\"");
    project.commit("broken.txt", "");
    project.start().exits(3);
    project.sh("git rm -q broken.txt; git commit -qm Mend");
    assert_eq!(project.tasks_of(|| drop(project.run(&["update", NAME]).exits(0))), "review-code test");
}

#[test]
fn a_failure_of_the_runs_own_goes_to_the_coding_role_and_the_base_is_tried_once() {
    let project = Project::new("");
    let log = project.dir.join("agent/ran").display().to_string();
    let check =
        format!("test -f greeting.txt || {{ echo base >> '{log}'; exit; }}; grep 'hello 2' greeting.txt");
    let project = project.configure(&format!("[checks]\nunit = {check:?}"));
    project.start().exits(0);
    assert_eq!((project.marked("ran"), project.turns("implement").len()), ("base\n".into(), 3));
}
