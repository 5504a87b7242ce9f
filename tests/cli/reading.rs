//! Trips that other tools wrote, from the corpus that `TRIPDECK_CORPUS` names.

use serde_json::{Value, json};

use crate::project::*;

fn expected(key: &str, text: &str) -> Value {
    match (key, text) {
        ("directions" | "models" | "designs", _) => {
            text.split(',').filter_map(|number| number.parse::<u32>().ok()).collect()
        }
        (_, "none" | "unknown") => Value::Null,
        _ => text.parse::<u32>().map_or_else(|_| json!(text), Value::from),
    }
}

#[test]
fn every_trip_in_the_corpus_reads_as_expected_even_outside_git() {
    let (project, corpus) = (Project::bare(), required_variable("TRIPDECK_CORPUS"));
    let table = std::fs::read_to_string(corpus.join("EXPECT.tsv")).unwrap();
    let rows: Vec<Vec<&str>> = table.lines().map(|row| row.split('\t').collect()).collect();
    let trips: Vec<_> = rows.iter().filter(|row| row[1] == "trip").collect();
    assert!(!trips.is_empty());
    for row in trips {
        let folder = corpus.join("trips").join(row[0]);
        let shown = project.run(&["show", folder.to_str().unwrap(), "--json"]).exits(0).json();
        for (key, text) in
            row[2].split(' ').filter_map(|fact| fact.split_once('=')).filter(|(key, _)| *key != "step_raw")
        {
            assert_eq!(shown["trip"][key], expected(key, text), "{} {key}", row[0]);
        }
        project.run(&["show", folder.to_str().unwrap()]).exits(0);
    }
}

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
