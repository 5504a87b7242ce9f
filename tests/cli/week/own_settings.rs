//! The person's own file, over the team's.

use super::*;

const OWN: &str = "../home/.config/tripdeck/config.toml";

#[test]
fn the_persons_agents_and_models_play_and_the_teams_checks_still_run() {
    let project = Project::new("");
    let agent = project.read("tripdeck.toml").replace(
        "default = \"mine\"",
        "default = { agent = \"mine\", model = \"small\" }\narchitect = { model = \"large\" }",
    );
    let agent = agent.replace("[roles]", &format!("{}[roles]", project.grants()));
    project.write(OWN, &format!("\u{feff}{}", agent.replace('\n', "\r\n")));
    project
        .write("tripdeck.toml", "[roles]\ndefault = \"codex\"\n[checks]\nsays = \"grep hello greeting.txt\"");
    project.start().exits(0);
    assert_eq!(
        [&project.turns("test")[0]["model"], &project.turns("review-code")[0]["model"]],
        ["small", "large"]
    );
    has(&project.document("reports/checks-1.md"), "says: passed");
}

#[test]
fn it_cannot_touch_the_teams_checks_or_plugins_and_its_faults_name_it() {
    let project = Project::new("");
    let faults = [
        ("[checks]\nsays = \"true\"", "config.toml: [checks] is a team setting"),
        ("[plugins]", "config.toml: [plugins] is a team setting"),
        ("[roles]\narchitekt = \"mine\"", "config.toml: [roles] has no role `architekt`"),
        ("[limits]\nprocesses = 0", "expected a whole number above 0"),
        ("[agent.x]", "Did you mean `agents`?"),
    ];
    for (text, cause) in faults {
        project.write(OWN, text);
        project.start().exits(1).says(cause);
    }
}
