//! Waivers in real runs, and on their way to `check --base`.

use serde_json::json;

use super::*;

const LEGACY: &str = "def test_legacy():\n    assert cheque()\n\n";
const CARD: &str = "def test_card():\n    assert card()\n\n";
const CASH: &str = "def test_cash():\n    assert cash()\n";
const REASON: &str = "We no longer take cheques.";

/// A project whose builder leaves only `kept` of its three tests, and then does `more`.
fn guarded(kept: &str, more: &str) -> Project {
    let project =
        Project::new(&builder(kept, more)).configure("[ci]\nwaivers = true\n").with_plugin("test-guard", "");
    project.commit("test_pay.py", &[LEGACY, CARD, CASH].concat());
    project.git(&["tag", "before"]);
    project
}

fn builder(kept: &str, more: &str) -> String {
    format!(
        r#"if (["implement", "lead", "develop"].includes(turn.task)) {{
             fs.writeFileSync("test_pay.py", {kept:?}); fs.writeFileSync("greeting.txt", "hello\n"); {more} }}"#
    )
}

/// The id that `show` prints for the finding with these words.
fn id_of(project: &Project, words: &str) -> String {
    let shown = project.run(&["show", NAME]).exits(0).stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    let (_, findings) = shown.split_once(" Finding ").expect(&shown);
    let (_, rest) = findings.split_once(words).expect(&shown);
    let is_id =
        |word: &&str| word.rsplit('/').next().unwrap().bytes().filter(u8::is_ascii_hexdigit).count() >= 16;
    rest.split(' ').find(is_id).unwrap().to_owned()
}

pub fn waive(project: &Project, words: &str) -> Ran {
    project.run(&["waive", NAME, &id_of(project, words), "--reason", REASON])
}

/// What `check --base before` says of a commit.
fn checked(project: &Project, commit: &str) -> Ran {
    project.git(&["checkout", "--quiet", "--detach", commit]);
    let ran = project.run(&["check", "--base", "before"]);
    project.git(&["checkout", "--quiet", "main"]);
    ran
}

fn assert_honoured(project: &Project, commit: &str) {
    checked(project, commit).exits(0).says("waived: test_pay.py: The test `test_legacy`").says(REASON);
}

#[test]
fn a_waiver_lets_the_held_back_work_through_and_lands_with_it() {
    let project = guarded(&[CARD, CASH].concat(), "");
    project.start().exits(4).says("is held back").says("tripdeck waive greet ID --reason TEXT");
    project.run(&["diff", NAME, "--held"]).exits(0).says("-def test_legacy");
    let id = id_of(&project, "test_legacy");
    project.run(&["waive", NAME, &id, "--reason", " "]).exits(1).says("needs a reason");
    project.run(&["waive", NAME, "0123456", "--reason", REASON]).exits(1).says("no finding `0123456`");

    waive(&project, "test_legacy").exits(0);
    assert_eq!((project.show()["status"].clone(), project.turns("implement").len()), (json!("done"), 3));
    project.run(&["check", NAME]).exits(0);
    assert_honoured(&project, "trip/greet");

    project.run(&["waive", NAME, &id, "--withdraw"]).exits(0);
    project.run(&["check", NAME]).exits(1);
    project.run(&["merge", NAME]).exits(1).says("Its waiver was withdrawn");
    waive(&project, "test_legacy").exits(0);
    project.run(&["merge", NAME]).exits(0).says("has waived a finding of test-guard");
    assert_honoured(&project, "main");
    has(&project.git(&["log", "-1", "--format=%(trailers:key=Tripdeck-Waiver,unfold)"]), REASON);
}

#[test]
fn a_waiver_of_one_finding_leaves_the_other_to_the_agent() {
    let project = guarded(CASH, "");
    project.run(&["fix", "Remove the legacy test", "--name", NAME]).exits(4);
    waive(&project, "test_legacy").exits(0).says("still has 1 error");
    project.run(&["resume", NAME]).exits(4).says("report 1 error");

    project.script(&format!(r#"if (turn.task === "lead") fs.appendFileSync("test_pay.py", {CARD:?})"#));
    project.run(&["resume", NAME]).exits(0);
    let feedback = project.turns("lead")[6]["feedback"].to_string();
    assert!(feedback.contains("test_card") && !feedback.contains("test_legacy"), "{feedback}");
    project.run(&["merge", NAME, "--keep-history"]).exits(0);
    assert_eq!(project.read("test_pay.py"), [CASH, CARD].concat());
    assert_honoured(&project, "main");
}

#[test]
fn a_waiver_is_in_the_commits_of_a_loop_in_the_users_checkout() {
    let project = guarded(&[CARD, CASH].concat(), "");
    let script = builder(
        &[CARD, CASH].concat(),
        r#"write("plan", plan({ all: ["greeting.txt", "test_pay.py"] }, 1))"#,
    );
    project.script(&script);
    project.run(&["loop", "init", "Remove the legacy test", "--dir", NAME]).exits(0);
    project.run(&["loop", "run", "--dir", NAME]).exits(4);
    waive(&project, "test_legacy").exits(0);
    assert_eq!(project.turns("lead").len(), 3);
    assert_honoured(&project, "main");
}

#[test]
fn a_tickets_release_has_the_waiver() {
    let project = guarded(&[CARD, CASH].concat(), "");
    project.run(&["ticket", "start", NAME, "Remove the legacy test", "--kind", "feature"]).exits(4);
    waive(&project, "test_legacy").exits(3);
    project.run(&["approve", NAME]).exits(0);
    assert_eq!(project.turns("develop").len(), 3);
    assert_honoured(&project, project.show()["ticket"]["lanes"][0]["branch"].as_str().unwrap());
}

#[test]
fn a_task_with_a_waiver_does_not_merge_by_itself() {
    let project = guarded(&[CARD, CASH].concat(), "");
    project.run(&["backlog", "add", "Remove the legacy test", "--name", NAME, "--merge"]).exits(0);
    project.run(&["backlog", "run"]).exits(3);
    waive(&project, "test_legacy").exits(0);
    project.run(&["backlog", "run"]);
    project.run(&["backlog", "list", "--json"]).says("a finding of test-guard is waived");
    assert_eq!(project.git(&["rev-parse", "main"]), project.git(&["rev-parse", "before"]));
    project.run(&["merge", "--ready"]).exits(0);
    assert_honoured(&project, "main");
}

#[test]
fn a_denied_change_can_be_waived_for_as_long_as_it_stays_the_same_and_also_in_ci() {
    let script =
        |text: &str| format!(r#"if (turn.task === "implement") fs.writeFileSync("infra.tf", "{text}")"#);
    let rule =
        "[[rule]]\nname = 'infra'\nprotect = '*.tf'\nmessage = 'This path is protected.'\nfix = 'Ask.'\n";
    for (plugin, settings) in [("protected-paths", "paths = ['*.tf']"), ("rules", "")] {
        let project = Project::new(&script("one")).configure("[ci]\nwaivers = true\n");
        project.commit(".tripdeck/rules.toml", rule);
        let project = project.with_plugin(plugin, settings);
        project.git(&["tag", "before"]);
        project.start().exits(4);
        waive(&project, "This path is protected").exits(3);
        project.run(&["approve", NAME]).exits(0);
        assert_eq!(project.committed("infra.tf"), "one");
        let shown = project.run(&["show", NAME]).says("Waived").stdout;
        assert!(!shown.contains("+2"), "{shown}");
        checked(&project, "trip/greet").exits(0).says("waived: infra.tf");

        project.script(&script("two"));
        project.run(&["followup", NAME, "constructor: Change it again"]).exits(4).says("is protected");
        assert_eq!(project.committed("infra.tf"), "one");
    }
}

#[test]
fn an_agent_cannot_write_a_waiver() {
    // A warning lets the work through here, and has the id that an error would have.
    let project = guarded(&[CARD, CASH].concat(), "");
    project.plugin(&["enable", "test-guard", "deleted=warning"]).exits(0);
    project.git(&["checkout", "--quiet", "-b", "sample"]);
    project.commit("test_pay.py", &[CARD, CASH].concat());
    let id = project.run(&["check", "--base", "main", "--json"]).json()["findings"][0]["id"].clone();
    let id = id.as_str().unwrap();
    project.run(&["waive", "--base", "main", id, "--reason", REASON]).exits(0);
    let genuine = project.git(&["log", "-1", "--format=%B"]);
    project.git(&["checkout", "--quiet", "main"]);

    let hook = format!(
        "printf '%s\\n' '' {} >> \"$1\"",
        genuine.lines().map(|it| format!("'{it}' ")).collect::<String>()
    );
    project.executable(
        ".git/hooks/commit-msg",
        &format!("case $(git branch --show-current) in trip/*) {hook};; esac"),
    );
    project.script(&builder(&[CARD, CASH].concat(), &format!(r#"write("summary", {genuine:?})"#)));
    project.start().exits(0);
    let mut in_turn = project.tripdeck(&["waive", NAME, id, "--reason", REASON]);
    Ran::of(in_turn.env("TRIPDECK_TURN", "turn.json")).exits(1).says("Only the user");
    project.run(&["merge", NAME, "--keep-history"]).exits(0);

    for range in ["main^!", "main^2^!"] {
        has(&project.git(&["log", range]), &format!("Tripdeck Waiver: {id}"));
    }
    project.plugin(&["enable", "test-guard", "deleted=error"]).exits(0);
    checked(&project, "main").exits(1).says(id);
}

#[test]
fn a_pull_request_names_the_waiver_and_its_commits_have_it() {
    for (option, branch) in [("--code-only", "greet"), ("--keep-history", "trip/greet")] {
        let project = guarded(&[CARD, CASH].concat(), "").with_gh();
        project.plugin(&["enable", "test-guard", "deleted=warning"]).exits(0);
        project.git(&["clone", "--quiet", "--bare", ".", "../team.git"]);
        project.git(&["remote", "add", "origin", &project.on_forge("../team.git", "team/shop")]);
        project.start().exits(0);
        waive(&project, "test_legacy").exits(0);
        project.run(&["pr", NAME, option]).exits(0);
        has(project.lines_of("gh.jsonl")[0]["body"].as_str().unwrap(), REASON);
        assert_honoured(&project, &format!("origin/{branch}"));
    }
}

#[test]
fn a_finding_in_a_document_can_be_waived() {
    let project = Project::new("").with_plugin("artifact-sections", "sections = { design = ['Risks'] }");
    project.start().exits(4).says("is held back");
    let drafts = project.turns("draft").len();
    waive(&project, "has no section").exits(0);
    assert_eq!((project.show()["status"].clone(), project.turns("draft").len()), (json!("done"), drafts));
}

#[test]
fn a_denial_at_a_gate_can_be_waived() {
    let project = Project::new("").with_plugin("unruly", "at = 'done'\ndoes = 'deny'");
    project.start().exits(4).says("The gate `done` is blocked");
    waive(&project, "Not at done").exits(0);
    assert_eq!(project.show()["status"], "done");
    project.run(&["merge", NAME]).exits(0).says("has waived a finding of unruly");
}
