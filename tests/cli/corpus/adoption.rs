//! Trips that were begun elsewhere go on from what their files show, and none of those is written over.

use super::corpus;
use crate::project::*;

/// Copies a trip of the corpus to `place`, which ends in its name.
fn copy(project: &Project, trip: &str, place: &str) {
    let from = corpus("trips").join(trip);
    project.sh(&format!("mkdir -p {place}; cp -r '{}/.' {place}; chmod -R u+w {place}", from.display()));
}

/// Resumes it to done, and returns the tasks that were played.
fn finishes(project: &Project, place: &str) -> String {
    project.sh(&format!("cp -r {place} ../before"));
    project.run(&["resume", NAME]).exits(0);
    let shown = project.show();
    assert_eq!((&shown["status"], &shown["trip"]["step"]), (&"done".into(), &"done".into()));
    let compare = r#"cd ../before; for file in $(find . -type f ! -name plan.md); do cmp -n $(wc -c < $file) $file "$0/$file";
        [ $file = ./event-log.md ] || cmp $file "$0/$file"; done"#;
    Ran::of(project.command("sh").args(["-ec", compare, shown["path"].as_str().unwrap()])).exits(0);
    let mut tasks: Vec<String> = project
        .lines_of("turns.jsonl")
        .iter()
        .map(|turn| turn["task"].as_str().unwrap().to_owned())
        .collect();
    tasks.retain(|task| !["prepare", "discover"].contains(&task.as_str()));
    tasks.dedup();
    tasks.join(" ")
}

#[test]
fn a_trip_that_awaits_review_goes_on_in_its_worktree_and_merges() {
    let (project, place) = (Project::new(""), ".worktrees/greet/.workaholic/.trips/greet");
    project.run(&["trip", "ensure-worktree", NAME]).exits(0);
    copy(&project, "extraction-cut-awaiting-review", place);
    assert_eq!(finishes(&project, place), "review-plan implement review-code test");
    project.run(&["merge", NAME]).exits(0);
}

#[test]
fn a_merged_trip_whose_authors_must_respond_gets_a_worktree_although_its_front_matter_lags() {
    let (project, place) = (Project::new(""), ".workaholic/trips/greet");
    copy(&project, "extraction-cut-responding", place);
    project.sh(&format!(r"sed -i 's/^step: .*/step: not-started/; s/$/\r/' {place}/plan.md; git add .workaholic; git commit -qm Plan"));
    assert_eq!(finishes(&project, place), "respond review-plan implement review-code test");
    let plan = project.read(&format!("../trees/greet/{place}/plan.md"));
    assert_eq!(plan.matches('\n').count(), plan.matches("\r\n").count(), "its line ends are kept");
    assert_eq!(project.git(&["status", "--porcelain"]), "?? tripdeck.toml");
}

#[test]
fn revisions_that_no_response_names_are_reviewed_in_a_new_round() {
    let (project, place) = (Project::new(""), ".workaholic/trips/greet");
    copy(&project, "extraction-cut-done", place);
    project.run(&["resume", NAME]).exits(0).says("done");
    assert!(!project.root.join(".git/tripdeck").exists(), "a finished trip is only reported");
    project.write(&format!("{place}/plan.md"), "---\nphase: planning\nstep: respond-to-feedback\n---\n");
    assert_eq!(finishes(&project, place), "review-plan implement review-code test");
    has(
        &project.turns("review-plan").iter().map(|turn| turn["outputs"].to_string()).collect::<String>(),
        "model-v2",
    );
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn every_other_unfinished_trip_of_the_corpus_ends_with_its_files_untouched() {
    for trip in ["db-migration-not-started", "gmail-ftp-iterating", "legacy-no-plan", "queue-mid-ticket"] {
        let (project, place) = (Project::new(""), ".workaholic/.trips/greet");
        copy(&project, trip, place);
        assert!(finishes(&project, place).ends_with("implement review-code test"), "{trip}");
    }
}

#[test]
fn an_unclear_review_is_named_and_never_guessed() {
    let (project, place) = (Project::new(""), ".workaholic/.trips/greet");
    copy(&project, "extraction-cut-responding", place);
    project.write(
        &format!("{place}/reviews/round-1-planner.md"),
        "## Model v1\nI would not request revision.\n",
    );
    project.run(&["resume", NAME]).exits(4).says("reviews/round-1-planner.md does not clearly state");
    assert!(project.turn_ids().is_empty());
}
