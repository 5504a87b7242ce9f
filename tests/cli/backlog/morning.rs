//! The summary, and the rehearsal's night.

use crate::project::*;

#[test]
fn the_summary_covers_what_is_new_and_counts_discarded_runs_over_a_longer_span() {
    let script = r#"write("usage", '{"cost_usd": 0.5}');
        if (turn.task === "evaluate") write("verdict", "VERDICT: SHIP\n## Criteria results\n- it: PASS\n## Non-blocking observations\n- See ![x](http://example.invalid) <img>\n");"#;
    let project = Project::for_backlog(script, "");
    for (name, text) in [("sound", "Add it"), ("cheat", "It cheats"), ("later", "It needs cheat")] {
        project.task(name, text);
    }
    project.run(&["backlog", "run"]).exits(3);

    let json = project.run(&["summary", "--json"]).exits(0).json();
    assert_eq!(
        [&json["landed"][0]["name"], &json["waiting"][0]["name"], &json["not_started"][0]["name"]],
        ["sound", "cheat", "later"]
    );
    assert_eq!(json["cost_usd"], 2.5);
    project
        .run(&["summary"])
        .says("So far: 1 landed, 1 waiting for you. It cost $2.50.")
        .says("Concern: See");
    project
        .run(&["summary", "--markdown"])
        .says("Nothing is new")
        .says("- **sound** (in main as")
        .says(r"See \!\[x\](http://example.invalid) \<img\>");

    project.finish_fix("next", "Add it");
    project.run(&["merge", "next"]).exits(0);
    let text = project.run(&["summary"]).says("1 landed, 1 waiting for you. It cost $1.00.").stdout;
    assert!(text.contains("next") && !text.contains("sound"), "{text}");

    project.run(&["revert", "next"]).exits(0);
    ["sound", "next", "cheat"].iter().for_each(|name| drop(project.run(&["discard", name]).exits(0)));
    let figures = &project.run(&["summary", "--since", "30d", "--json"]).json()["by_kind"][0];
    let keys = ["name", "runs", "landed", "disputed", "reverted", "turns_each", "usd_each"];
    assert_eq!(keys.map(|key| figures[key].to_string()).join(" "), r#""fix" 3 1 1 1 7.0 3.5"#);
    project.run(&["summary", "--since", "all"]).says("Cost each").says("mine");
    assert_eq!(project.states(), "sound merged, cheat held, later held");
}

#[test]
fn the_rehearsal_plays_a_night() {
    let mut project = Project::bare();
    project.set("TRIPDECK_REHEARSAL_PACE", "0");
    project.run(&["rehearse", "night"]).exits(3).says("scripted").says("2 landed, 3 waiting for you");

    project.root = project.dir.join("home/.local/share/tripdeck/rehearsals/rehearsal-1");
    assert_eq!(
        project.states(),
        "usual-tip merged, percent-sign merged, split-bill done, round-up held, refuse-nobody done, explain-rounding held"
    );
    project.run(&["merge", "--ready"]).exits(0);
    project.sh("sh test.sh; test -e tests/nobody.sh");
}
