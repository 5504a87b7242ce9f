//! A run lands as one commit of code, unless the base keeps runs' documents.

use super::*;

const SUMMARY: &str = r#"if (["implement", "lead"].includes(turn.task))
        write("summary", "Greet each visitor by name.\n\nThe name comes from the session.");
    if (turn.task === "release") { write("summary", "feat: greet by name"); write("report", "The name comes from the session."); }"#;

#[test]
fn every_kind_lands_as_one_commit_with_the_agents_words_and_merge_says_so_first() {
    for (name, subject) in [
        (NAME, "Greet each visitor by name"),
        ("loop", "Greet each visitor by name"),
        ("T-1", "feat: greet by name"),
    ] {
        let project = Project::new(SUMMARY);
        project.finish(name);
        let said =
            format!("main gets one commit, \"{subject}\", which changes 1 file (+1 -0): greeting.txt.");
        project.run(&["merge", name]).exits(0).says(&said);
        assert_eq!(project.git(&["log", "--format=%s"]), format!("{subject}\nAdd README.md"));
        assert!(project.git(&["log", "-1", "--format=%b"]).starts_with("The name comes from the session.\n"));
        assert_eq!(project.files_on_main(), "README.md greeting.txt");
        let branch = project.shown(name)["branch"].as_str().unwrap().to_owned();
        assert_eq!(project.git(&["diff", "--quiet", "main", &branch, "--", "greeting.txt"]), "");
        has(
            &project.git(&["log", "--format=%b", &branch]),
            if name == "T-1" { "from the session" } else { "Turn: " },
        );
    }
}

#[test]
fn the_history_lands_where_the_base_tracks_such_documents_or_the_configuration_asks() {
    for (tracked, config, keeps) in [
        ("loop-old", "", true),
        ("docs/old", "", false),
        ("docs/old", "[publish]\ncode_only = false", true),
        ("loop-old", "[publish]\ncode_only = true", false),
    ] {
        let project = Project::new("").configure(config);
        for file in ["STATE.md", "GOAL.md"] {
            project.commit(&format!("{tracked}/{file}"), "status: SHIP\n");
        }
        project.finish("loop");
        project.run(&["merge", "loop"]).exits(0).says(if keeps {
            "a merge of 2 commits"
        } else {
            "stay on loop/loop"
        });
        assert_eq!(project.files_on_main().contains("loop/VERDICT.md"), keeps, "{tracked} {config}");
    }
}

#[test]
fn a_ticket_says_where_it_starts_and_can_be_told() {
    let project = Project::new("").with_remote();
    project.commit("unpushed.txt", "mine\n");
    let start = |key, flags: &[&str]| {
        project.run(&[&["ticket", "start", key, "Greet", "--kind", "feature", "--ask-plan"], flags].concat())
    };
    start("T-1", &[]).exits(3).says("Started T-1 from origin/main");
    start("T-2", &["--base", "main"]).exits(3).says("Started T-2 from main");
    start("T-3", &["--base", "nowhere"]).exits(1).says("`nowhere` is not a branch");
    assert_eq!(project.sh("cd ../trees; ls */unpushed.txt"), "shop-T-2/unpushed.txt");
}
