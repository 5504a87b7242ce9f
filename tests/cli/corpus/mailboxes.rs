//! Mailboxes that the original tools wrote open and go on.

use super::{corpus, expectations};
use crate::project::*;

fn copy_of(name: &str) -> Project {
    let (project, from) = (Project::new(""), corpus("mailboxes").join(name));
    Ran::of(project.command("cp").args(["-r", "--no-preserve=mode"]).arg(from).arg("loop")).exits(0);
    project
}

#[test]
fn every_mailbox_in_the_corpus_reads_as_expected_even_outside_git() {
    let project = Project::bare();
    for (name, facts) in expectations("loop") {
        let folder = corpus("mailboxes").join(&name).display().to_string();
        let mut shown = project.shown(&folder)["loop"].clone();
        shown["commits"] = shown["commits"].as_array().unwrap().len().into();
        for (key, expected) in facts {
            assert_eq!(shown[&key], expected, "{name} {key}");
        }
        project.run(&["show", &folder]).exits(0);
    }
}

#[test]
fn a_shipped_mailbox_is_announced_with_no_agent_and_no_write() {
    let project = copy_of("cleanup-shipped");
    std::fs::remove_file(project.root.join("tripdeck.toml")).unwrap();
    let before = project.everything();
    assert_eq!(project.run(&["loop", "run"]).exits(0).stdout.matches("\ncommit: ").count(), 5);
    assert_eq!(project.run(&["list", "--json"]).json()["runs"][0]["status"], "done");
    project.run(&["check"]).exits(0);
    assert!(project.everything() == before && !project.root.join(".git/tripdeck").exists());
}

#[test]
fn a_legacy_mailbox_goes_on_with_its_queued_repair_and_its_own_keys() {
    let project = copy_of("runner-scoped-repair");
    project.run(&["loop", "run"]).exits(1).says("has no GOAL.md");
    project.write("loop/GOAL.md", "Mend it.");
    project.script(
        r#"if (turn.task === "repair") sh("rm greeting.txt; mkdir omnigent; echo > omnigent/trioctl")"#,
    );
    let log = project.read("loop/LOG.md");
    project.run(&["loop", "run"]).exits(0);
    assert_eq!(project.turn_ids(), ["repair-2", "evaluate-2"]);
    has(&project.read("loop/STATE.md"), "iteration: 2\nstatus: SHIP\nphase: eval-done\n");
    assert!(project.read("loop/LOG.md").starts_with(&log));
}

#[test]
fn the_original_drivers_lock_holds_while_its_process_lives_and_is_then_reclaimed() {
    let project = copy_of("cleanup-fresh");
    project.write("loop/.lock/pid", &format!("{}\n", std::process::id()));
    project.run(&["loop", "run"]).exits(5).says(&std::process::id().to_string()).says("--worktree");
    project.write("loop/.lock/pid", "4194999");
    project.run(&["loop", "run"]).exits(0).says("stale .lock");
}
