use tripdeck_protocol::{Next, Question, Request, Submission};

use crate::table::*;

/// The Architect has proposed a rollback instead of reviewing the code.
fn proposed() -> Table {
    let mut table = Table::at("review-code");
    table.round(propose);
    table
}

fn persons_vote(support: bool) -> Request {
    Request::Vote { support, reason: "My call.".into() }
}

#[test]
fn any_agent_may_propose_a_rollback_and_the_others_vote() {
    for role in ["planner", "architect", "constructor"] {
        let mut table = Table::at("implement");
        table.round(|turn| if turn.role == role { propose(turn) } else { least(turn) });
        assert!(table.documents["rollbacks/rollback-v1.md"].starts_with("# Rollback Proposal v1"));
        let voters = table.due();
        assert!(voters.len() == 2 && voters.iter().all(|turn| turn.task == "vote" && turn.role != role));
    }
}

#[test]
fn two_of_three_carry_a_rollback_to_planning_with_new_versions() {
    let mut table = proposed();
    table.play("planner", |_| vote("support"));
    assert_eq!(table.due_names(), ["constructor:vote"], "the gate waits for both votes");
    table.round(|_| vote("oppose"));
    assert!(table.has("rollbacks/reviews/rollback-v1-constructor.md"));
    assert!(table.due().iter().all(|turn| turn.task == "draft" && reads(turn, "rollbacks/rollback-v1.md")));
    assert_eq!(table.position(), "planning/artifact-generation");
    assert_eq!(table.run(least), Next::Done);
    for path in [
        "directions/direction-v2.md",
        "models/model-v2.md",
        "designs/design-v2.md",
        "reviews/round-2-planner.md",
    ] {
        assert!(table.has(path), "{path}");
    }
}

#[test]
fn a_rollback_that_fails_repeats_the_proposing_turn() {
    let mut table = proposed();
    table.round(|_| vote("oppose"));
    let turn = table.turn_of("architect");
    assert!(turn.task == "review-code" && reads(&turn, "rollbacks/reviews/rollback-v1-planner.md"));
    assert_eq!(table.view().rollbacks[0].status, "rejected");
}

#[test]
fn a_fix_that_proposed_in_vain_is_repeated_although_it_changed_code() {
    let mut table = Table::at("review-code");
    table.round(objecting("architect", "code"));
    table.round(|turn| Submission { changed: vec!["half.css".into()], ..propose(turn) });
    table.round(|_| vote("oppose"));
    assert!(reads(&table.turn_of("constructor"), "reviews/code-1-architect.md"));
}

#[test]
fn the_cap_of_three_rounds_counts_from_the_rollback() {
    let mut table = proposed();
    table.round(least);
    table.run(objecting("planner", "model"));
    assert!(table.has("reviews/round-4-planner.md") && !table.has("reviews/round-5-planner.md"));
}

#[test]
fn one_carried_rollback_supersedes_another_from_the_same_launch() {
    let mut table = Table::at("implement");
    table.round(propose);
    assert_eq!(table.run(least), Next::Done);
    let statuses: Vec<_> = table.view().rollbacks.into_iter().map(|rollback| rollback.status).collect();
    assert_eq!(statuses, ["approved", "superseded", "superseded"]);
}

#[test]
fn the_rollback_cap_blocks_whether_proposals_carry_or_fail() {
    for word in ["support", "oppose"] {
        let mut table = Table::new();
        let end = table.run(|turn| match turn.task.as_str() {
            "review-code" => propose(turn),
            "vote" => vote(word),
            _ => least(turn),
        });
        assert!(
            matches!(&end, Next::AtLimit(_, "rollbacks", reason) if reason.contains("cannot be built")),
            "{end:?}"
        );
        assert_eq!(table.logged("rollback-decided"), 2);
        table.ask(persons_vote(false)).unwrap();
        assert_eq!(table.run(least), Next::Done);
    }
}

#[test]
fn at_the_rollback_gate_the_person_decides_and_overruling_is_recorded() {
    let mut table = proposed();
    table.facts.trip.ask_rollback = true;
    assert!(table.ask(persons_vote(false)).is_err(), "the agents vote first");
    assert!(matches!(table.run(least), Next::Wait(Question::Vote, _)));
    table.ask(persons_vote(false)).unwrap();
    assert_eq!(table.due_names(), ["architect:review-code"]);
    assert!(table.view().amendments.contains("overruled the agents' majority; 3 of 3"));
}

#[test]
fn all_three_vote_on_a_persons_proposal_and_then_the_person_decides() {
    let request = Request::Rollback { reason: "Wrong product.".into() };
    assert!(Table::at("review-plan").ask(request.clone()).unwrap_err().contains("still planning"));
    let mut table = Table::done();
    table.ask(request).unwrap();
    assert_eq!(table.due().len(), 3);
    assert!(matches!(table.run(|_| vote("oppose")), Next::Wait(Question::Vote, _)));
    table.ask(persons_vote(true)).unwrap();
    assert_eq!(table.run(least), Next::Done);
    assert!(table.has("designs/design-v2.md") && table.has("reviews/test-2-planner.md"));
}
