//! Validators in real trips.

use super::*;

#[test]
fn a_secret_goes_back_to_the_agent_and_is_never_committed() {
    let key = fake_key();
    let script = format!(
        r#"if (turn.task === "implement") fs.writeFileSync("app.py", turn.attempt === 1 ? "\nkey = '{key}'\n" : "key = env()\n");
           if (turn.task === "prepare" && turn.attempt === 1) write("summary", "Log in with the key {key}");
           if (is("planner", "test") && turn.attempt === 1) write("test-report", "**Result**: Pass\nWith {key}\n");"#
    );
    let project = Project::new(&script).with_plugin("secret-scan", "");
    project.start().exits(0);
    has(&project.feedback("implement"), "app.py:2: This line holds a secret: an AWS access key.");
    has(&project.feedback("test"), "Name the secret without quoting it");
    assert_eq!(project.committed("app.py"), "key = env()");
    assert!(!project.git(&["log", "--patch", &format!("trip/{NAME}")]).contains(&key));
    project.run(&["check", NAME]).exits(0);
}

#[test]
fn an_agent_that_will_not_mend_an_error_blocks_the_run() {
    let script = format!(r#"if (turn.task === "implement") fs.writeFileSync("app.py", "{}")"#, fake_key());
    let project = Project::new(&script).with_plugin("secret-scan", "");
    project.start().exits(4).says("secret-scan");
    assert!(!project.code().contains("app.py"));
}

#[test]
fn a_test_that_was_switched_off_must_run_again() {
    let test = "it('greets', () => {\n  expect(greet()).toBe('hi');\n});\n";
    let script = format!(
        r#"if (turn.task === "implement") fs.writeFileSync("a.test.js", {test:?}.replace("it(", turn.attempt === 1 ? "it.skip(" : "it("))"#
    );
    let project = Project::new(&script).with_plugin("test-guard", "");
    project.commit("a.test.js", test);
    project.start().exits(0);
    has(&project.feedback("implement"), "a.test.js:1: The test `greets` is skipped.");
    assert_eq!(project.code(), "greeting.txt");
}

#[test]
fn a_document_is_published_only_with_its_sections_and_a_warning_holds_nothing() {
    let script = r#"if (is("constructor", "draft") && turn.attempt > 1) write("design", "It greets.\n## Risks\nNone.\n")"#;
    let project = Project::new(script).with_plugin("artifact-sections", "sections = { design = ['Risks'] }");
    project.start().exits(0);
    has(project.turns("draft")[0]["prompt"].as_str().unwrap(), "`design`: Risks");
    has(&project.feedback("draft"), r#"The design has no section \"Risks\"."#);
    has(&project.document("designs/design-v1.md"), "## Risks");

    let lenient = "sections = { model = ['Risks'] }\nseverity = 'warning'";
    let project = Project::new("").with_plugin("artifact-sections", lenient);
    project.start().exits(0);
    assert_eq!(project.turns("draft").len(), 3);
    project
        .run(&["check", NAME])
        .exits(0)
        .says("warning: greet: models/model-v1.md: The model has no section");
}

#[test]
fn a_plugin_can_be_tried_on_a_run_that_began_without_it() {
    let script = format!(r#"if (turn.task === "implement") fs.writeFileSync("app.py", "{}")"#, fake_key());
    let project = Project::new(&script);
    project.start().exits(0);
    let tip = project.git(&["rev-parse", &format!("trip/{NAME}")]);
    project.plugin(&["install", "secret-scan", "--yes"]).exits(0);
    project.plugin(&["try", "secret-scan", NAME]).exits(0).says("error: app.py:1:");
    project.run(&["check", NAME]).exits(0);

    let project = project.with_plugin("secret-scan", "").with_plugin("protected-paths", "paths = ['*.py']");
    project.plugin(&["try", "protected-paths", NAME]).exits(0).says("This path is protected");
    project.run(&["check", NAME]).exits(1).says("error: greet: app.py:1:");
    assert_eq!(project.git(&["rev-parse", &format!("trip/{NAME}")]), tip);
}
