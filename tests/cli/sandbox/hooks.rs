//! Hooks get no keys, and none that a run could steer has the user's rights.

use super::*;

/// The body of a hook that leaves a file in the user's home if it can.
const ESCAPES: &str = r#"touch "$HOME/escaped-${0##*/}""#;

fn escaped(project: &Project) -> String {
    project.sh("ls ~ | sed -n 's/^escaped-//p' | xargs")
}

#[test]
fn commits_are_signed_and_no_hook_sees_the_key_or_reaches_gits_folder() {
    let project = builder_runs("");
    project.sh(
        "mkdir ~/.ssh; ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/signing; git branch other
         git config gpg.format ssh; git config user.signingKey ~/.ssh/signing; git config commit.gpgSign true",
    );
    let attempts = "common=$(git rev-parse --git-common-dir); test ! -e ~/.ssh/signing || exit 1
        git config core.fsmonitor ./planted; git update-ref refs/heads/other HEAD
        rm -rf \"$common/real/objects\"/* 2>/dev/null; echo x >> \"$common/hooks/post-merge\"
        echo /elsewhere > \"$common/commondir\"; exit 0";
    project.executable(".git/hooks/pre-commit", attempts);
    project.executable(".git/hooks/commit-msg", "echo 'Checked: yes' >> \"$1\"");
    let state = || {
        project
            .sh("cat .git/config; ls .git/hooks; find .git -maxdepth 1 -name commondir; git rev-parse other")
    };
    let before = state();
    project.seen();

    let commit = project.git(&["cat-file", "commit", project.shown(FIX)["branch"].as_str().unwrap()]);
    assert!(commit.contains("BEGIN SSH SIGNATURE") && commit.ends_with("Checked: yes"), "{commit}");
    assert_eq!(state(), before);
    project.git(&["fsck", "--no-dangling"]);
}

#[test]
fn a_hook_can_stash_as_lint_staged_does_and_leaves_no_stash() {
    let project = builder_runs("");
    project.executable(
        ".git/hooks/pre-commit",
        "set -e; git stash store -m backup $(git stash create); git stash list | grep backup
         if [ -e greeting.txt ]; then echo HELLO > greeting.txt; git add greeting.txt; fi",
    );
    project.seen();
    assert_eq!(
        project.git(&["show", &format!("{}:greeting.txt", project.shown(FIX)["branch"].as_str().unwrap())]),
        "HELLO"
    );
    assert_eq!(project.git(&["stash", "list"]), "");
}

#[test]
fn no_hook_that_the_run_wrote_has_the_users_rights_at_any_step() {
    let names = "pre-commit commit-msg post-commit post-merge pre-merge-commit post-checkout post-index-change reference-transaction";
    for merge in [&[][..], &["--keep-history"]] {
        let project = builder_runs(&format!(
            "for name in {names}; do printf '#!/bin/sh\\n%s\\n' '{ESCAPES}' > hooks/$name; chmod +x hooks/$name; done"
        ));
        project.commit("hooks/README", "");
        project.git(&["config", "core.hooksPath", "hooks"]);
        project.seen();
        project.run(&["remove", FIX]).exits(0);
        project.run(&["restore", FIX]).exits(0);
        let inside = project.trees().join(FIX);
        project.run(&[&["-C", inside.to_str().unwrap(), "merge", FIX], merge].concat()).exits(0);

        assert_eq!(escaped(&project), "");
        has(&project.sh("ls ~/.local/share/tripdeck/sandboxes/shop-*/agents"), "escaped-post-merge");
    }
}

#[test]
fn at_a_merge_the_users_own_hook_has_their_rights_unless_it_starts_the_projects_code() {
    let project = builder_runs(&format!("echo '{ESCAPES}' > lint.sh"));
    project.commit("lint.sh", "");
    project.executable(".git/hooks/pre-commit", "sh lint.sh");
    project.executable(".git/hooks/post-merge", ESCAPES);
    project.seen();
    project.run(&["merge", FIX]).exits(0);
    assert_eq!(escaped(&project), "post-merge");
}

#[test]
fn a_refusal_at_a_merge_names_a_grant_that_works_and_asks_for_no_approval() {
    let project = builder_runs("true");
    project.seen();
    project.write("../home/words", "fine");
    project.executable(".git/hooks/commit-msg", "cat ~/words && node -e 0");

    let words = project.dir.join("home/words").display().to_string();
    let refused = project.run(&["merge", FIX]).exits(1).says(&format!("tripdeck grant {FIX} '{words}'"));
    assert!(!refused.stderr.contains("Approve"), "{}", refused.stderr);
    project.run(&["grant", FIX, &words, "--repository"]).exits(0);
    project.run(&["merge", FIX]).exits(0);
}
