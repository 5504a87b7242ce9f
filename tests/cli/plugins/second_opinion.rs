//! The guide's example in each kind of run.

use super::*;

fn with_roles(script: &str, roles: &str) -> Project {
    let project = Project::new(script);
    let command = project.configuration().lines().nth(1).unwrap().to_owned();
    let spare = format!("[agents.spare]\n{command}\nmodel = 'large'\nenv = {{ SPARE = '1' }}");
    project.configure(&format!("{roles}\n{spare}")).with_plugin("second-opinion", "")
}

#[test]
fn one_model_in_both_roles_stops_any_kind_of_run_before_its_first_turn() {
    let project = with_roles("", "");
    project.start().exits(4).says("must be another model than the constructor, `mine`");
    project.run(&["loop", "init", "Greet the visitor", "--dir", "mailbox"]).exits(0);
    project
        .run(&["loop", "run", "--dir", "mailbox"])
        .exits(4)
        .says("The evaluator must be another model than the lead");
    let ticket = ["ticket", "start", "SHOP-1", "Greet the visitor", "--kind", "feature"];
    project.run(&ticket).exits(4).says("The reviewer must be another model than the backend-dev");
    project
        .run(&["workflow", "start", "secure", "safe", "Greet the visitor"])
        .exits(4)
        .says("another model than the builder");
    assert!(project.turn_ids().is_empty());

    let roles = project.configuration().replace("[roles]", "[roles]\nconstructor = 'spare'");
    project.write("tripdeck.toml", &roles);
    project.run(&["resume", NAME]).exits(0);
}

#[test]
fn a_fallback_with_the_builders_model_does_not_judge() {
    let limited = r#"if (!process.env.SPARE) write("usage", '{"limited_until": "2099-01-01T00:00:00Z"}');"#;
    let project = with_roles(limited, "lead = 'spare'\n[limits]\nwait_for_provider = false");
    project.own_settings("[agents.mine]\nfallback = 'spare'");
    project.run(&["loop", "init", "Greet the visitor", "--dir", NAME]).exits(0);
    project.run(&["loop", "run", "--dir", NAME]).exits(4).says("Resume then.");
    assert_eq!(project.turns("evaluate").len(), 1);
}

#[test]
fn swapping_the_roles_does_not_let_the_builder_judge() {
    let project = with_roles(r#"if (turn.task === "evaluate") process.exit(1)"#, "lead = 'spare'");
    project.run(&["loop", "init", "Greet the visitor", "--dir", NAME]).exits(0);
    project.run(&["loop", "run", "--dir", NAME]).exits(4).says("did not finish");
    project.write("tripdeck.toml", &project.configuration().replace("lead = 'spare'", "evaluator = 'spare'"));
    project.run(&["resume", NAME]).exits(4).says("another model than the lead, `large`");
}
