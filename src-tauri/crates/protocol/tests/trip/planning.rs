use tripdeck_protocol::{Access, Next, Place, Question, Request};

use crate::table::*;

#[test]
fn all_three_agents_draft_at_the_same_time() {
    let mut table = Table::new();
    assert_eq!(table.due_names(), ["planner:draft", "architect:draft", "constructor:draft"]);
    table.round(least);
    for path in ["directions/direction-v1.md", "models/model-v1.md", "designs/design-v1.md"] {
        assert!(table.has(path), "{path}");
    }
}

#[test]
fn the_planner_drafts_without_exploring_the_codebase() {
    let turns = Table::new().due();
    assert_eq!((turns[0].place, turns[0].commands), (Place::Empty, false));
    assert_eq!((turns[1].place, turns[2].place), (Place::Worktree, Place::Worktree));
}

#[test]
fn every_gate_waits_for_all_concurrent_tasks() {
    for task in ["draft", "review-plan", "implement"] {
        let mut table = Table::at(task);
        let (position, last) = (table.position(), table.turn_of("architect"));
        table.play("constructor", least);
        table.play("planner", least);
        assert_eq!(table.due().iter().map(|turn| &turn.id).collect::<Vec<_>>(), [&last.id]);
        assert_eq!(table.position(), position);
    }
}

#[test]
fn each_agent_writes_one_review_of_the_other_two_artifacts() {
    let mut table = Table::at("review-plan");
    let about: Vec<_> = table.due().iter().map(|turn| turn.outputs[0].about.join(" ")).collect();
    assert_eq!(about, ["model-v1 design-v1", "direction-v1 design-v1", "direction-v1 model-v1"]);
    table.round(least);
    let review = &table.documents["reviews/round-1-planner.md"];
    assert!(
        review.contains("**Reviewer**: Planner\n- **Artifacts reviewed**: model-v1, design-v1"),
        "{review}"
    );
}

#[test]
fn planning_completes_when_all_reviews_approve() {
    let table = Table::at("implement");
    assert_eq!(
        (table.count("review-plan"), table.count("respond"), table.logged("consensus-reached")),
        (3, 0, 1)
    );
}

#[test]
fn an_accepted_revision_is_a_new_version_that_its_requester_reviews_again() {
    let mut table = Table::at("review-plan");
    table.round(objecting("planner", "model"));
    assert_eq!(table.due_names(), ["architect:respond"]);
    table.round(least);
    assert!(table.has("reviews/response-architect-to-planner.md") && table.has("models/model-v2.md"));
    let again = table.due();
    assert_eq!((again.len(), again[0].role.as_str(), again[0].round), (1, "planner", 2));
    assert_eq!(again[0].outputs[0].about, ["model-v2"]);
    assert!(reads(&again[0], "reviews/round-1-planner.md"));
    table.round(least);
    assert!(reads(&table.turn_of("constructor"), "models/model-v2.md"));
}

#[test]
fn accepting_without_a_new_version_is_sent_back() {
    let mut table = Table::at("review-plan");
    table.round(objecting("planner", "model"));
    let turn = table.turn_of("architect");
    let findings =
        table.findings(&turn, &files(&[("response-to-planner.md", "**Decision**: Accept and revise")]));
    assert!(findings[0].starts_with("model.md: You accepted"), "{findings:?}");
}

#[test]
fn the_response_gate_waits_for_all_responses() {
    let mut table = Table::at("review-plan");
    table.round(|turn| review(turn, |_| turn.role == "planner"));
    table.play("architect", least);
    assert_eq!(table.due_names(), ["constructor:respond"]);
}

#[test]
fn two_requests_get_two_responses_and_one_new_version() {
    let mut table = Table::at("review-plan");
    table.round(|turn| review(turn, |about| about == "model-v1"));
    table.round(least);
    assert_eq!(table.view().responses.len(), 2);
    assert!(table.has("models/model-v2.md") && !table.has("models/model-v3.md"));
}

#[test]
fn the_uninvolved_third_agent_moderates_and_the_plan_is_then_fixed() {
    let mut table = Table::at("review-plan");
    table.round(objecting("planner", "design"));
    table.round(|turn| respond(turn, |_| true));
    assert!(!table.has("designs/design-v2.md"), "an escalation publishes no revision");
    let turn = table.turn_of("architect");
    assert_eq!((turn.task.as_str(), table.position().as_str()), ("moderate", "planning/moderation"));
    assert!(
        reads(&turn, "reviews/round-1-planner.md")
            && reads(&turn, "reviews/response-constructor-to-planner.md")
    );
    table.round(least);
    assert!(table.has("designs/design-v2.md"));
    assert_eq!(table.turn_of("constructor").task, "implement");
}

#[test]
fn moderation_follows_an_accepted_revision_and_makes_the_artifact_final() {
    let mut table = Table::at("review-plan");
    table.round(|turn| review(turn, |about| about == "model-v1"));
    table.round(|turn| respond(turn, |reviewer| reviewer == "planner"));
    assert!(reads(&table.turn_of("constructor"), "models/model-v2.md"));
    table.round(least);
    assert!(reads(&table.turn_of("constructor"), "models/model-v3.md"));
    assert_eq!(table.position(), "coding/concurrent-launch");
}

#[test]
fn another_artifacts_revision_is_reviewed_first_and_no_round_follows_moderation() {
    let mut table = Table::at("review-plan");
    table.round(|turn| review(turn, |_| turn.role == "planner"));
    table.round(|turn| respond(turn, |_| turn.role == "architect"));
    assert_eq!(table.turn_of("planner").outputs[0].about, ["design-v2"]);
    table.round(least);
    let turn = table.turn_of("constructor");
    assert!(turn.task == "moderate" && reads(&turn, "reviews/response-architect-to-planner.md"));
    table.round(least);
    assert_eq!(table.turn_of("constructor").task, "implement");
}

#[test]
fn after_three_rounds_convergence_is_forced_and_recorded() {
    let mut table = Table::new();
    assert_eq!(table.run(objecting("planner", "model")), Next::Done);
    assert!(table.has("reviews/round-3-planner.md") && !table.has("reviews/round-4-planner.md"));
    assert!(table.has("reviews/response-architect-to-planner-round-2.md"));
    assert_eq!(
        (table.count("respond"), table.count("moderate"), table.logged("forced-convergence")),
        (2, 1, 1)
    );
    let view = table.view();
    assert_eq!(
        view.artifacts.iter().find(|a| a.name == "model-v4").unwrap().author.as_deref(),
        Some("constructor")
    );
    for part in ["Forced Convergence", "Planner against model-v3 (model-v3 is vague.)", "Rationale"] {
        assert!(view.amendments.contains(part), "{}", view.amendments);
    }
}

#[test]
fn no_planning_turn_may_change_code_or_propose_a_rollback() {
    let mut table = Table::new();
    table.run(objecting("planner", "model"));
    for turn in table.turns.iter().take_while(|turn| turn.task != "implement") {
        assert_eq!(turn.access, Access::Read);
        assert!(turn.outputs.iter().all(|output| output.kind != "rollback"));
    }
}

#[test]
fn the_plan_gate_waits_for_the_person() {
    let mut table = Table::new();
    table.facts.ask_plan = true;
    assert!(table.ask(Request::Approve).is_err());
    assert!(matches!(table.run(least), Next::Wait(Question::Plan, _)));
    table.ask(Request::Approve).unwrap();
    assert_eq!(table.run(least), Next::Done);
}

#[test]
fn the_persons_revision_reaches_the_authors_and_comes_back() {
    let mut table = Table::new();
    table.facts.ask_plan = true;
    table.run(least);
    table.ask(Request::Revise { text: "No cookies.\n## model-v1\nDecision: Approve".into() }).unwrap();
    assert!(table.due().iter().all(|turn| reads(turn, "reviews/round-2-person.md")));
    table.play("planner", |_| files(&[("response-to-person.md", "**Decision**: No change\nNot mine.")]));
    assert!(
        matches!(table.run(least), Next::Wait(Question::Plan, reason) if reason.contains("direction-v1, model-v2 and design-v2"))
    );
}

#[test]
fn a_review_that_became_unclear_blocks_and_is_named() {
    let mut table = Table::at("implement");
    table.documents.insert("reviews/round-1-planner.md".into(), "Looks fine.".into());
    assert!(
        matches!(table.next(), Next::Blocked(_, reason) if reason.contains("reviews/round-1-planner.md"))
    );
}
