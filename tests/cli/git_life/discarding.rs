//! `tripdeck discard`.

use super::*;

#[test]
fn a_run_of_any_kind_is_forgotten_its_name_is_free_and_its_work_is_under_a_ref() {
    for name in KINDS {
        let project = Project::new("");
        project.commit(".gitignore", "*.db\n");
        project.finish(name);
        project.in_worktree(name, "echo mine > draft.txt; echo rows > dev.db");
        let saved = format!("refs/tripdeck/discarded/{name}");

        has(&project.in_worktree(name, &format!("\"$0\" discard {name}")), &saved);

        assert_eq!(project.run(&["list", "--json"]).json()["runs"].as_array().unwrap().len(), 0);
        assert_eq!(
            project.git(&["for-each-ref", "--format=%(refname)"]),
            format!("refs/heads/main\n{saved}")
        );
        assert_eq!(project.git(&["worktree", "list"]).lines().count(), 1);
        assert!(!project.trees().exists());
        has(
            &project.git(&["show", &format!("{saved}:greeting.txt"), &format!("{saved}:draft.txt")]),
            "\nmine",
        );
        assert_eq!(project.read(&format!(".git/tripdeck/discarded/{name}/files/dev.db")), "rows\n");
        if name != NAME {
            project.finish(name);
            project.run(&["discard", name]).exits(0).says(&format!("{saved}-2"));
        }
    }
}

#[test]
fn a_run_that_is_running_or_whose_branch_is_in_use_is_refused_and_a_merged_one_needs_no_ref() {
    let project = Project::new(r#"mark("begun"); await until("go")"#);
    project.run(&["fix", "Greet", "--name", FIX, "--detach"]).exits(0);
    project.until("begun");
    project.run(&["discard", FIX]).exits(5);
    project.mark("go");
    project.run(&["follow", FIX]).exits(0);
    project.run(&["merge", FIX, "--keep-history"]).exits(0);
    project.run(&["remove", FIX]).exits(0);
    project.git(&["switch", "--quiet", "loop/fix"]);
    for verb in ["discard", "restore"] {
        project.run(&[verb, FIX]).exits(1).says("is checked out in");
    }
    project.git(&["switch", "--quiet", "main"]);
    project.run(&["discard", FIX]).exits(0);
    assert_eq!(project.git(&["for-each-ref", "--format=%(refname)"]), "refs/heads/main");
}

#[test]
fn a_loop_in_the_checkout_takes_its_mailbox_along() {
    let project = Project::new("");
    project.run(&["loop", "init", "Greet."]).exits(0);
    project.run(&["discard", "loop"]).exits(0);
    has(&project.read(".git/tripdeck/discarded/loop/documents/GOAL.md"), "Greet.");
    project.run(&["loop", "init", "Wave."]).exits(0);
}
