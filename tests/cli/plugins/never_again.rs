//! From a comment to a rule. The drafts are scripted, and Tripdeck's trial of them is real.

use super::rules::FILE;
use super::*;

const RULE: &str = "[[rule]]
name = 'no-shouting'
forbid = '!!'
paths = ['*.txt']
message = 'Do not shout.'
fix = 'Use one mark.'
catches = ['Hi!!']
passes = ['Hi!']
";

/// Its builders shout once, and its drafts are these, one for each attempt.
fn script(drafts: &[&str]) -> String {
    format!(
        r#"if (["implement", "develop"].includes(turn.task)) {{
            fs.writeFileSync("notes.txt", once("shouted") ? "Dear reader\nHello!!\n" : "Dear reader\nHello\n");
        }}
        if (turn.task === "rule") {{
            write("usage", '{{"cost_usd": 0.25}}');
            write("rule", {}[turn.attempt - 1]);
        }}"#,
        serde_json::json!(drafts)
    )
}

fn never_again(project: &Project, rest: &[&str]) -> Ran {
    project.run(&[&["never-again", NAME], rest].concat())
}

#[test]
fn a_draft_goes_back_until_it_catches_the_commented_line_as_it_was() {
    let elsewhere = RULE.replace("'!!'", "'Dear|Hi!!'");
    let project = Project::new(&script(&[&RULE.replace("'!!'", "'(!!'"), &elsewhere, RULE]));
    project.commit("old.txt", "Welcome!!\n");
    project.start().exits(0);
    project.run(&["comment", NAME, "notes.txt:2", "We never shout."]).exits(0);
    assert!(!project.committed("notes.txt").contains("!!"));

    let ran = never_again(&project, &["thread-1"]).exits(1);
    let ran =
        ran.says("notes.txt:2: Do not shout.").says("Welcome!!").says("1 hit in 1 of the last 2 commits.");
    let turns = project.turns("rule");
    has(turns[0]["prompt"].as_str().unwrap(), "> We never shout.");
    has(turns[0]["prompt"].as_str().unwrap(), "+Hello!!");
    has(&turns[1].to_string(), "The draft, line 3: in the rule `no-shouting`, `forbid` is not a regular");
    has(&turns[2].to_string(), "does not catch the change");
    assert!(!project.root.join(FILE).exists() && project.plugins().is_empty());
    project.run(&["summary"]).says("$0.75");

    let saved = ran.stdout.rsplit("--rule ").next().unwrap().trim().trim_end_matches('.');
    for _ in 0..2 {
        let ran = never_again(&project, &["thread-1", "--rule", saved, "--yes"]).exits(0);
        ran.says("commit .tripdeck/rules.toml and tripdeck.toml");
    }
    fs::remove_file(saved).unwrap();
    assert_eq!(fs::read_to_string(project.root.join(FILE)).unwrap(), RULE);
    assert_eq!(project.configuration().matches("[plugins.rules]").count(), 1);
    assert_eq!(project.turns("rule").len(), 3);
}

#[test]
fn a_rule_joins_those_that_are_there_and_none_is_forced() {
    let earlier = "# Ours\r\n[[rule]]\r\nname = 'first'\r\nforbid = 'Bye'\r\nmessage = 'Stay.'";
    let project = Project::new(&script(&["NO RULE: Tone takes judgment."]));
    project.write(FILE, earlier);
    project.commit(".gitignore", ".tripdeck/\n");
    let project = project.with_plugin("rules", "");
    project.start().exits(0);

    never_again(&project, &["README.md", "Shorter."]).exits(1).says("does not change a file README.md");
    never_again(&project, &["notes.txt:2"]).exits(1).says("The comment is blank");
    never_again(&project, &["notes.txt:9", "Be kind."]).exits(1).says("that file has 2 lines");
    assert!(project.turns("rule").is_empty());
    never_again(&project, &["notes.txt:2", "Be kind.", "--yes"]).exits(1).says("Tone takes judgment.");
    assert_eq!(fs::read_to_string(project.root.join(FILE)).unwrap(), earlier);

    project.script(&script(&[&RULE.replace("no-shouting", "first"), RULE]));
    never_again(&project, &["notes.txt:2", "No shouting.", "--yes"])
        .exits(0)
        .says("Git ignores .tripdeck/rules.toml");
    has(&project.turns("rule")[2].to_string(), "an earlier rule is also called `first`");
    let expected = format!("{earlier}\r\n\r\n{}", RULE.replace('\n', "\r\n"));
    assert_eq!(fs::read_to_string(project.root.join(FILE)).unwrap(), expected);
}

#[test]
fn a_draft_for_some_roles_only_goes_back() {
    let for_one_role = "[[rule]]\nname = 'notes'\nprotect = 'notes.txt'\nroles = ['constructer']\n\
                        message = 'No.'\nfix = 'Leave it.'\ncatches = ['notes.txt']\npasses = ['a.txt']";
    let project = Project::new(&script(&[for_one_role, RULE]));
    project.start().exits(0);
    never_again(&project, &["notes.txt:2", "We never shout.", "--yes"]).exits(0);
    has(&project.turns("rule")[1].to_string(), "Name no roles.");
    assert_eq!(fs::read_to_string(project.root.join(FILE)).unwrap(), RULE);
}
