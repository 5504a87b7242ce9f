//! Repositories as people have them. In each a whole trip runs and merges.

use crate::project::*;

/// Has `script` shape the repository, then runs a trip from the folder `from`, and merges it with `options`.
fn merges(script: &str, from: &str, options: &[&str]) -> Project {
    let project = Project::new("");
    project.sh(script);
    project.run(&["-C", from, "trip", "start", NAME, "Greet the visitor"]).exits(0);
    project.run(&[&["-C", from, "merge", NAME], options].concat()).exits(0).says("erged");
    project
}

#[track_caller]
fn assert_greets(project: &Project, folder: &str) {
    assert_eq!(project.read(&format!("{folder}/greeting.txt")).trim_end(), "hello 0");
    assert_eq!(project.git(&["-C", folder, "status", "--porcelain", "--untracked-files=no"]), "");
}

#[test]
fn a_default_branch_of_another_name_with_windows_line_ends_and_ignored_trips() {
    let script = "git branch -m trunk; git config core.autocrlf true; echo .workaholic > .gitignore; git add .gitignore; git commit -qm Ignore; mkdir deep";
    let project = merges(script, "deep", &["--keep-history"]);
    assert_greets(&project, ".");
    assert_eq!(
        (project.read("greeting.txt"), project.git(&["cat-file", "-s", "trunk:greeting.txt"])),
        ("hello 0\r\n".to_owned(), "8".to_owned())
    );
    has(&project.git(&["ls-files"]), ".workaholic/.trips/greet/plan.md");
}

#[test]
fn a_detached_head() {
    assert_eq!(
        merges("git checkout -q --detach", ".", &["--into", "main"]).git(&["show", "main:greeting.txt"]),
        "hello 0"
    );
}

#[test]
fn a_linked_worktree() {
    assert_greets(&merges("git worktree add -q -b topic ../linked", "../linked", &[]), "../linked");
}

#[test]
fn a_bare_clones_worktree() {
    let script = "git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../work main; cp tripdeck.toml ../work";
    assert_greets(&merges(script, "../work", &[]), "../work");
}

#[test]
fn a_submodule() {
    let script = "git clone -q . ../part; git config --global protocol.file.allow always; git submodule -q add ../part part; git commit -qm Part";
    let project = merges(script, ".", &[]);
    assert_greets(&project, ".");
    assert!(project.worktree().join("part/README.md").exists());
}

#[test]
fn large_file_storage() {
    let project = merges(
        "git lfs install --local; git lfs track '*.txt'; echo old > old.txt; git add .gitattributes old.txt; git commit -qm Track",
        ".",
        &[],
    );
    assert_greets(&project, ".");
    has(&project.git(&["show", "main:greeting.txt"]), "oid sha256:");
    assert_eq!(project.read("../trees/greet/old.txt"), "old\n");
}

#[test]
fn a_sparse_checkout_with_a_sparse_index() {
    let script = "mkdir kept left; echo a > kept/a; echo b > left/b; git add kept left; git commit -qm Both; git sparse-checkout set --sparse-index kept .workaholic";
    let project = merges(script, ".", &[]);
    assert_greets(&project, ".");
    assert!(!project.worktree().join("left").exists());
    assert_eq!(project.git(&["show", "main:left/b"]), "b");
}

#[test]
fn a_shallow_and_a_partial_clone() {
    for option in ["--depth=1", "--filter=blob:none"] {
        let script = format!(
            r#"echo more >> README.md; git commit -qam More; git config uploadpack.allowFilter true
               git clone -q {option} "file://$PWD" ../clone; cp tripdeck.toml ../clone"#
        );
        assert_greets(&merges(&script, "../clone", &[]), "../clone");
    }
}

#[test]
fn a_conventional_commits_hook_in_a_hooks_path() {
    let script = r#"mkdir hooks; printf '#!/bin/sh\nhead -1 "$1" | grep -Eq "^chore\\([a-z]+\\): [a-z]"\n' > hooks/commit-msg; chmod +x hooks/*
        git add hooks; git commit -qm Hooks; git config core.hooksPath hooks
        printf '[commits]\nsubject = "chore({agent}): {sentence}"\n' >> tripdeck.toml; ! git commit -q --allow-empty -m Plain"#;
    let project = merges(script, ".", &[]);
    has(
        &project.git(&["log", "--format=%s", "trip/greet"]),
        "chore(lead): start the trip with its plan and event log",
    );
    let project = project.configure("[commits]\nsubject = \"{who}: {sentence}\"");
    project.run(&["trip", "start", "other", "Wave"]).exits(1).says("commits.subject").says("{Agent}");
}

#[test]
fn signed_commits() {
    let script = r#"ssh-keygen -q -t ed25519 -N '' -f ~/key; git config gpg.format ssh; git config user.signingKey ~/key; git config commit.gpgSign true
        echo "tests@example.invalid $(cat ~/key.pub)" > ~/signers; git config gpg.ssh.allowedSignersFile ~/signers; git tag before"#;
    let marks = merges(script, ".", &[]).git(&["log", "--format=%G?", "^before", "main", "trip/greet"]);
    assert!(marks.lines().count() > 10 && marks.lines().all(|mark| mark == "G"), "{marks}");
}

#[test]
fn reftable_and_sha_256() {
    let script = "rm -rf .git; git init -q -b main --ref-format=reftable --object-format=sha256; git add README.md; git commit -qm Begin";
    assert_eq!(merges(script, ".", &[]).git(&["rev-parse", "main"]).len(), 64);
}

#[test]
fn the_top_of_a_bare_layout_with_the_settings_there() {
    let project = Project::new("");
    project.sh("git clone -q --bare . .bare; rm -rf .git README.md; echo 'gitdir: ./.bare' > .git");
    project.start().exits(1).says("`git worktree add main` makes one");
    project.git(&["worktree", "add", "--quiet", "main"]);
    project.start().exits(0);
    project.run(&["merge", "greet"]).exits(0);
    has(&project.read("main/greeting.txt"), "hello");
}

#[test]
fn git_crypt() {
    let project = Project::new("").configure("[checks]\nplain = 'grep -q words notes.enc'");
    project.sh("git-crypt init; echo '*.enc filter=git-crypt diff=git-crypt' > .gitattributes; echo words > notes.enc
                git add .gitattributes notes.enc; git commit -qm Notes");
    project.script(r#"if (turn.task === "implement") sh("echo more >> notes.enc")"#);
    project.start().exits(0);
    project.run(&["merge", "greet"]).exits(0);
    assert_eq!(
        project.sh("cat notes.enc; git cat-file blob main:notes.enc | grep -ac GITCRYPT"),
        "words\nmore\n1"
    );
}

#[test]
fn what_cannot_work_is_one_message_before_anything_is_made() {
    for (script, cause) in [
        ("echo '[core' >> .git/config".to_owned(), "until `git status` works"),
        ("rm ~/.gitconfig; git config user.useConfigOnly true".to_owned(), "git config user.name"),
    ] {
        let project = Project::new("");
        project.sh(&script);
        has(&project.start().exits(1).stderr.to_lowercase(), cause);
        assert!(!project.root.join("../trees").exists() && !project.root.join(".git/tripdeck").exists());
    }
}

#[test]
fn runs_side_by_side_get_ports_of_their_own() {
    let script = r#"if (turn.task === "lead") {
        const net = await import("node:net");
        const servers = ["PORT", "API_PORT"].map((name) => net.createServer().listen(process.env[name], "127.0.0.1"));
        mark(turn.run, [process.env.TRIPDECK_PORT, process.env.PORT, process.env.API_PORT].join(" "));
        await until("loop"); await until("loop-b");
        servers.forEach((server) => server.close());
      }"#;
    let project = Project::new(script).configure("[worktree]\nports = [\"PORT\", \"API_PORT\"]");
    project.sh(r#"for name in loop loop-b; do "$0" loop init Greet. --dir $name --worktree; "$0" loop run --dir $name --detach; done
        "$0" follow loop; "$0" follow loop-b"#);
    let ports =
        |name| project.marked(name).split(' ').map(|port| port.parse().unwrap()).collect::<Vec<u16>>();
    let [one, other] = ["loop", "loop-b"].map(ports);
    assert!(one[0].abs_diff(other[0]) >= 10 && one[1..] == [one[0], one[0] + 1], "{one:?} {other:?}");
}
