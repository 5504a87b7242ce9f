//! Fallbacks, and another budget, cap or agent for one run.

use crate::project::*;

/// A second agent, which is the first with the variable `SPARE`.
fn with_spare(project: Project, fallback: &str) -> Project {
    let config = project.read("tripdeck.toml");
    let command = config.lines().nth(1).unwrap();
    project
        .write("tripdeck.toml", &format!("{config}\n[agents.spare]\n{command}\nenv = {{ SPARE = \"1\" }}\n"));
    project.own_settings(fallback);
    project
}

const LIMITED: &str = r#"if (!process.env.SPARE && marked(`limit.${turn.task}`)) write("usage", '{"limited_until": "2099-01-01T00:00:00Z"}');"#;

#[test]
fn a_fallback_takes_over_and_a_run_whose_reviewer_was_replaced_waits() {
    let project = with_spare(
        Project::for_backlog(LIMITED, ""),
        "[agents.mine]\nfallback = \"spare\"\n[roles]\nevaluator = \"spare\"",
    );
    project.mark("limit.lead");
    project.task("built", "Add it");
    project.run(&["backlog", "run"]).exits(0);
    has(
        &project.git(&["log", "-1", "--format=%B"]),
        "`spare` stood in as the Lead, since `mine` had reached its limit",
    );

    project.add_task("judged", "Add it", &["--merge", "--agent", "mine"]);
    project.run(&["backlog", "run"]).exits(0);

    assert_eq!(project.states(), "built merged, judged done");
    has(&project.reason_of("judged"), "its Evaluator was replaced by the fallback `spare`");
    assert_eq!(project.turns_of("judged"), "lead-1 evaluate-1", "the limit is known by now");
    assert_eq!(project.run(&["summary", "--json"]).json()["by_agent"][0]["name"], "spare");
}

#[test]
fn one_command_changes_the_agent_of_a_run_that_waits_for_its_provider() {
    let project = with_spare(Project::for_backlog(LIMITED, ""), "");
    project.mark("limit.lead");
    let config = project.read("tripdeck.toml");
    project.run(&["fix", "Add it", "--name", "a", "--detach"]).exits(0);
    eventually("it waits", || {
        project.shown("a")["reason"].as_str().is_some_and(|reason| reason.contains("usage limit"))
    });

    project.run(&["resume", "a", "--agent", "nobody"]).exits(1).says("no agent `nobody`");
    project.run(&["resume", "a", "--agent", "spare", "--role", "chef"]).exits(1).says("no role `chef`");
    assert_eq!(project.shown("a")["status"], "running");
    project.run(&["resume", "a", "--agent", "spare"]).exits(0);
    assert_eq!(project.read("tripdeck.toml"), config);
}

#[test]
fn one_command_raises_a_budget_a_limit_or_a_cap() {
    let script = r#"write("usage", '{"cost_usd": 1}');
        if (turn.id === "evaluate-1") write("verdict", "VERDICT: ITERATE\n## Criteria results\n- it: FAIL\n");"#;
    let project = Project::for_backlog(script, "[limits]\nbudget_usd = 1\nturns = 2");
    project
        .run(&["loop", "start", "Add it", "--worktree", "--max-iterations", "1"])
        .exits(4)
        .says("resume loop --budget USD");
    project.run(&["resume", "loop", "--budget", "9"]).exits(4).says("resume loop --cap N");
    project.run(&["resume", "loop", "--cap", "2"]).exits(4).says("resume loop --limit turns=N");
    project.run(&["resume", "loop", "--limit", "turn=9"]).exits(1).says("Did you mean `turns`?");
    project
        .run(&["resume", "loop", "--limit", "turns=many"])
        .exits(1)
        .says("not a valid value for the limit");
    project.run(&["resume", "loop", "--limit", "turns=9"]).exits(0).says("$4.00");
}
