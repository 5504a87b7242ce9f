//! `tripdeck check --base`, as a team's CI runs it.

use serde_json::json;

use super::*;

fn on_a_branch(project: Project) -> Project {
    project.git(&["checkout", "--quiet", "-b", "feature"]);
    project
}

fn check(project: &Project) -> Ran {
    project.run(&["check", "--base", "main"])
}

#[test]
fn a_branch_answers_for_its_own_commits_alone() {
    let project = Project::new("").with_plugin("secret-scan", "");
    project.commit("old.txt", &fake_key());
    let project = on_a_branch(project);
    project.commit("clean.txt", "clean\n");
    project.git(&["checkout", "--quiet", "main"]);
    project.commit("old.txt", "mended since\n");
    project.git(&["checkout", "--quiet", "feature"]);
    check(&project).exits(0).says("secret-scan found nothing");

    project.commit(".gitattributes", "*.py binary\n");
    project.commit("a b/é.py", &format!("\u{feff}import os\r\nkey = '{}'\r\n", fake_key()));
    let ran = project.run(&["check", "--base", "main", "--json"]).exits(1);
    let found = &ran.json()["findings"][0];
    assert_eq!(json!([found["plugin"], found["file"], found["line"]]), json!(["secret-scan", "a b/é.py", 2]));
    assert!(!ran.stdout.contains(&fake_key()));
    project.run(&["check", "--base", "nowhere"]).exits(1).says("`nowhere` is not a commit");
}

#[test]
fn it_says_when_there_was_nothing_to_check_with() {
    check(&Project::new("")).exits(0).says("No validator is switched on");
}

#[test]
fn moving_a_file_out_of_a_protected_path_changes_that_path() {
    let project = Project::new("").with_plugin("protected-paths", "paths = ['infra/**']");
    project.commit("infra/main.tf", "resource {}\n");
    let project = on_a_branch(project);
    project.git(&["mv", "infra/main.tf", "main.tf"]);
    project.git(&["commit", "--quiet", "--message", "Move it"]);
    check(&project).exits(1).says("error: infra/main.tf: This path is protected. [protected-paths]");
    project.plugin(&["enable", "protected-paths", "in_check=warning"]).exits(0);
    check(&project).exits(0).says("warning: infra/main.tf");
}

#[test]
fn the_capability_reads_the_commit_under_review_and_nothing_else() {
    let project = Project::new("");
    project.plugin(&["install", &component("unruly-mended"), "--yes"]).exits(0);
    let outside = ["tripdeck.toml", "../home/.gitconfig", ".git/HEAD", "link"];
    project
        .plugin(&["enable", "unruly", &format!("reads={:?}", [&outside[..], &["README.md"]].concat())])
        .exits(0);
    std::os::unix::fs::symlink("tripdeck.toml", project.root.join("link")).unwrap();
    project.git(&["add", "link"]);
    project.git(&["commit", "--quiet", "--message", "Link"]);
    project.write("README.md", "Not committed\n");
    let ran = check(&project).exits(0).says(r#"It sees ["README.md", "link"]."#);
    let ran = ran.says(r##"README.md holds Some("# Shop\n")"##).says(r#"link holds Some("tripdeck.toml")"#);
    assert_eq!(ran.stdout.matches("holds None").count(), 3);
}

#[test]
fn a_plugin_that_goes_wrong_is_named_and_never_a_pass() {
    let project = Project::new("").with_plugin("unruly", "at = 'diff'");
    for (does, fault) in [
        ("grow", "wanted more than its memory limit of 512 MB"),
        ("trap", "out of cheese"),
        ("recurse", "call stack exhausted"),
        ("flood", "answered with more than its output limit"),
        ("fail", "failed: the moon is wrong"),
    ] {
        project.plugin(&["enable", "unruly", &format!("does={does}")]).exits(0);
        check(&project).exits(4).says("The plugin `unruly` 1.0.0").says(fault);
    }
}

#[test]
fn a_runs_documents_are_not_judged_as_code_but_are_searched_for_secrets() {
    let starts: [&[&str]; 4] = [
        &["trip", "start", NAME, "Greet"],
        &["fix", "Greet", "--name", NAME],
        &["workflow", "start", "secure", NAME, "Greet"],
        &["loop", "init", "Greet", "--dir", NAME, "--worktree"],
    ];
    for start in starts {
        let project = Project::new(r#"if (turn.task === "build") fs.writeFileSync("a.txt", "hello")"#)
            .configure("[checks]\ntest = 'true'")
            .with_plugin("protected-paths", "paths = ['*', '!*.txt']")
            .with_plugin("secret-scan", "");
        project.git(&["tag", "before"]);
        project.run(start).exits(0);
        project.run(&["resume", NAME]).exits(0);
        project.run(&["merge", NAME, "--keep-history"]).exits(0);
        let check = || project.run(&["check", "--base", "before", "--evidence"]);
        check().exits(0);

        let documents = project.git(&["diff", "--name-only", "before", "--", "*.md"]);
        let document = documents.lines().next().unwrap();
        project.commit(document, &format!("aws_key = {}{}\n", "AKIA", "Q3EGRT7X2MPLV6ZB"));
        check().exits(1).says(&format!("{document}:1"));
        project.commit(&document.replace(".md", ".js"), "run();\n");
        check().exits(1).says(&document.replace(".md", ".js"));
    }
}

#[test]
fn a_mailboxs_count_of_repairs_is_one_of_its_documents() {
    let project = Project::new("").with_plugin("protected-paths", "paths = ['.tripdeck']");
    project.sh("git switch -qc side");
    for name in ["GOAL.md", "STATE.md", ".repairs"] {
        project.commit(&format!(".tripdeck/loops/greet/{name}"), "1\n");
    }
    check(&project).exits(0);
    project.commit(".tripdeck/loops/greet/history/run.sh", "true\n");
    check(&project).exits(1).says("history/run.sh");
}
