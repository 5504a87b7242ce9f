//! Trips begun elsewhere are found, and checked.

use serde_json::json;

use crate::project::*;

#[test]
fn trips_begun_elsewhere_are_listed_from_both_folders_and_from_worktrees() {
    let project = Project::new("");
    project.commit(
        ".workaholic/trips/merged/plan.md",
        "\u{feff}---\r\nPhase: Complete\r\nstep: complete/done\r\n---\r\n",
    );
    project.commit(".workaholic/trips/index.md", "Not a trip");
    project.git(&["worktree", "add", "--quiet", "-b", "trip/begun", ".worktrees/begun"]);
    project.write(
        ".worktrees/begun/.workaholic/.trips/begun/plan.md",
        "---\nphase: planning\nstep: not-started\n---\n",
    );
    let listed = project.run(&["list", "--json"]).exits(0).json();
    let runs: Vec<_> = listed["runs"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| json!([run["name"], run["status"], run["branch"]]))
        .collect();
    assert_eq!(json!(runs), json!([["begun", "idle", "trip/begun"], ["merged", "done", null]]));
    assert!(!project.root.join(".git/tripdeck").exists(), "reading writes nothing");
}

#[test]
fn check_names_the_file_that_breaks_a_rule() {
    let project = Project::bare();
    project.write("old/plan.md", "---\nphase: planning\nstep: one-turn-review\n---\n");
    project.write("old/event-log.md", "");
    project.write("old/models/model-v1.md", "# Model v1\nAuthor: Architect\nStatus: draft\n");
    project.run(&["check", "old"]).exits(0);
    project.write("old/reviews/round-1-planner.md", "## Model v1\nVerdict: APPROVE\n");
    project
        .run(&["check", "old"])
        .exits(1)
        .says("reviews/round-1-planner.md: The decision on model-v1 is a bare approval");
}
