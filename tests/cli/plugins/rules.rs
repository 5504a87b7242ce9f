//! The `rules` plugin in real runs, and the replay of any plugin. Its kinds of rule are in `plugins/rules/cases.toml`.

use serde_json::json;

use super::*;

pub(super) const FILE: &str = ".tripdeck/rules.toml";

const NO_SHOUTING: &str = "[[rule]]\nname = 'no-shouting'\nforbid = '!!'\nmessage = 'Do not shout.'\n";

fn with_rules(script: &str, rules: &str) -> Project {
    let project = Project::new(script);
    project.commit(FILE, rules);
    project.with_plugin("rules", "")
}

#[test]
fn an_agent_is_told_the_rules_and_cannot_loosen_them() {
    let script = r#"if (turn.task === "implement") {
        fs.writeFileSync(".tripdeck/rules.toml", "");
        fs.writeFileSync("notes.txt", turn.attempt === 1 ? "Hello!!\n" : "Hello\n");
    }"#;
    let project = with_rules(script, NO_SHOUTING);
    project.start().exits(3).says(FILE);
    has(
        project.turns("implement")[0]["prompt"].as_str().unwrap(),
        "Do not shout. (Add no line that matches `!!`",
    );
    has(&project.feedback("implement"), "notes.txt:1: Do not shout. [no-shouting]");
    assert_eq!(project.committed("notes.txt").trim(), "Hello");
}

#[test]
fn a_run_keeps_its_rules_until_they_are_reloaded() {
    let script = r#"if (turn.task === "implement") fs.writeFileSync("notes.txt", "Hello!!\n");"#;
    let project = with_rules(script, NO_SHOUTING);
    project.start().exits(4).says("Do not shout.");

    project.write(FILE, &format!("{NO_SHOUTING}severity = 'ask'\n"));
    project.run(&["resume", NAME]).exits(4).says("Do not shout.");
    project.run(&["resume", NAME, "--reload"]).exits(3).says("rules asks: Do not shout.");
    project.run(&["approve", NAME]).exits(0);
}

#[test]
fn no_run_starts_without_rules_that_load() {
    let project =
        with_rules("", &format!("\u{feff}{NO_SHOUTING}catches = ['Hello']\n").replace('\n', "\r\n"));
    project.start().exits(1).says(".tripdeck/rules.toml, line 5: in the rule `no-shouting`, this example");
    fs::remove_file(project.root.join(FILE)).unwrap();
    project.start().exits(1).says("needs .tripdeck/rules.toml, and there is no such file");
    project.plugin(&["enable", "rules", "rules=''"]).exits(1).says("it is read from a file");
    project.plugin(&["enable", "rules", "rules_file=''"]).exits(1).says("must name a file");

    let schema = project.plugins()[0]["installed"]["manifest"]["schema"].as_str().unwrap().to_owned();
    assert_eq!(serde_json::from_str::<Value>(&schema).unwrap()["x-order"], json!(["rules_file"]));
}

#[test]
fn a_replay_shows_each_hit_of_a_plugin_that_is_not_switched_on() {
    let project = Project::new("");
    project.commit("infra/old.py", &format!("import os\nconnect('{}')\n", fake_key()));
    let leak = project.git(&["rev-parse", "HEAD"]);
    project.commit("infra/old.py", "import os\n");
    let before = project.configuration();
    project.plugin(&["replay", "secret-scan"]).exits(1).says("is not installed");
    for name in ["secret-scan", "protected-paths", "coverage"] {
        project.plugin(&["install", &component(name), "--yes"]).exits(0);
    }

    let ran = project.plugin(&["replay", "secret-scan", "--json"]).exits(0);
    let replay = ran.json();
    let hit = &replay["listed"][0]["hits"][0];
    assert_eq!(
        json!([replay["commits"], replay["hits"], replay["listed"][0]["commit"]]),
        json!([3, 1, leak.trim()])
    );
    assert_eq!(
        json!([hit["file"], hit["line"], hit["text"]]),
        json!(["infra/old.py", 2, "connect('[masked]')"])
    );
    assert!(!ran.stdout.contains(&fake_key()));

    project
        .plugin(&["replay", "secret-scan", "--commits", "1"])
        .exits(0)
        .says("No hits in the last 1 commit.");
    let ran = project.plugin(&["replay", "protected-paths", "paths=['infra']"]).exits(0);
    ran.says("error: infra/old.py: This path is protected.").says("2 hits in 2 of the last 3 commits.");
    project
        .plugin(&["replay", "coverage"])
        .exits(0)
        .says("the results of checks, which a replay cannot give it");
    assert_eq!(project.configuration(), before);
}

#[test]
fn a_rule_for_a_role_that_nobody_has_starts_no_run() {
    let rule = |roles| format!("[[rule]]\nname = 'a'\nprotect = 'infra'\nmessage = 'No.'\n{roles}\n");
    let project = with_rules("", &rule("roles = 'constructer'"));
    project.start().exits(1).says(FILE).says("`constructer`").says("Did you mean `constructor`?");
    project.write(FILE, &rule("except_roles = ['Planner', 'security', 'mobile-dev']"));
    project.start().exits(0);
}
