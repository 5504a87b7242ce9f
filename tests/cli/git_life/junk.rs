//! Junk is sent back before it is committed. `junk.rs` in the engine tests what counts.

use super::*;

const LITTERS: &str = r#"sh("mkdir -p node_modules/a; echo 1 > node_modules/a/index.js; ln -s /etc/hosts hosts; truncate -s 11M dump.db")"#;

#[test]
fn it_is_sent_back_in_every_kind_of_run_and_is_in_no_commit() {
    let script = format!(
        r#"if (["implement", "lead", "develop"].includes(turn.task))
            turn.attempt === 1 ? {LITTERS} : sh("rm -r node_modules hosts dump.db")"#
    );
    for (name, task) in KINDS.into_iter().zip(["implement", "lead", "develop"]) {
        let project = Project::new(&script);
        project.finish(name);
        for finding in
            ["dump.db is 11 MB", "hosts is a link that leaves", "node_modules is a folder of installed"]
        {
            has(&project.feedback(task), finding);
        }
        assert_eq!(project.git(&["log", "--all", "--oneline", "--", "dump.db", "hosts", "node_modules"]), "");
    }
}

#[test]
fn handed_in_again_it_waits_for_the_user_who_can_allow_or_refuse_it() {
    let script = r#"if (turn.task === "lead") sh(turn.feedback.join().includes("Use LFS") ? "rm -f model.bin" : "truncate -s 11M model.bin")"#;
    for (answer, expected) in
        [(&["approve", FIX][..], "greeting.txt\nmodel.bin"), (&["revise", FIX, "Use LFS"], "greeting.txt")]
    {
        let project = Project::new(script);
        project
            .run(&["fix", "Greet", "--name", FIX])
            .exits(3)
            .says("model.bin is 11 MB")
            .says("tripdeck approve");
        assert_eq!(project.turns("lead").len(), 2);
        project.run(answer).exits(0);
        assert_eq!(project.git(&["diff", "--name-only", "main", "loop/fix", "--", ":!.tripdeck"]), expected);
    }
}

#[test]
fn what_is_in_lfs_or_allowed_by_the_project_goes_through() {
    let script = r#"if (turn.task === "lead") sh("mkdir data; truncate -s 11M model.bin data/set.db")"#;
    let project = Project::new(script).configure("[commits]\nallow = [\"data\"]");
    project
        .sh("git lfs install --local; git lfs track '*.bin'; git add .gitattributes; git commit -qm Track");
    project.finish(FIX);
    assert_eq!(project.turns("lead").len(), 1);
}

#[test]
fn an_edit_inside_a_submodule_is_undone_before_any_check_can_pass_on_it() {
    let script = r#"if (turn.task === "lead" && turn.attempt === 1) sh("echo fixed >> lib/README.md; echo 1 > lib/new.txt")"#;
    let config = "[worktree]\nsetup = 'touch lib/built.o'\n[checks]\nclean = '! grep -r fixed lib && test -e lib/built.o'";
    let project = Project::new(script).configure(config).with_submodule().with_fix();
    has(&project.feedback("lead"), "lib/README.md and lib/new.txt changed inside a submodule");
    has(&project.sh("cat .git/tripdeck/runs/fix/saved/*"), "+++ b/lib/README.md");
    project.run(&["merge", FIX]).exits(0);
}
