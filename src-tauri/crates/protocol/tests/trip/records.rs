use tripdeck_protocol::trip;

use crate::table::*;

#[test]
fn the_plan_has_its_front_matter_and_three_sections() {
    let table = Table::done();
    assert_eq!(
        table.commits[0].writes["plan.md"],
        "---\ninstruction: \"Add a \\\"dark\\\" theme\"\nphase: planning\nstep: not-started\niteration: 0\n\
         updated_at: 2026-03-01T09:30:00+09:00\n---\n\n# Trip Plan\n\n## Initial Idea\n\nAdd a \"dark\" theme\n\n\
         ## Plan Amendments\n\n## Progress\n"
    );
}

#[test]
fn the_front_matter_passes_through_every_step_identifier() {
    let mut table = Table::at("review-plan");
    table.round(objecting("planner", "model"));
    table.round(|turn| respond(turn, |_| true));
    table.until("test");
    table.round(|_| test_report("Fail"));
    table.run(least);
    let position = |step: &tripdeck_protocol::Step| {
        let summary = trip::summary(&step.writes);
        Some(format!("{}/{}", summary.phase?, summary.step?))
    };
    let mut seen: Vec<String> = table.commits.iter().filter_map(position).collect();
    seen.dedup();
    assert_eq!(
        seen.join(" "),
        "planning/not-started planning/artifact-generation planning/one-turn-review planning/respond-to-feedback \
         planning/moderation coding/concurrent-launch coding/review-and-testing coding/iteration-1 complete/done"
    );
}

#[test]
fn only_the_leader_advances_the_workflow() {
    let mut table = Table::at("draft");
    table.round(|turn| {
        files(&[(&turn.outputs[0].file, "---\nphase: complete\nstep: done\n---\nGo on to coding.")])
    });
    assert_eq!(table.position(), "planning/artifact-generation");
    assert_eq!(table.due_names().len(), 3);
    assert!(table.commits.last().unwrap().message.starts_with("[Lead] Open review round 1"));
}

#[test]
fn every_step_is_one_commit_with_its_own_log_row_and_progress_entry() {
    let mut table = Table::at("draft");
    table.play("architect", |_| {
        files(&[("model.md", "A model."), ("summary.txt", "Map themes onto tokens\n")])
    });
    let commit = table.commits.last().unwrap();
    assert_eq!(
        commit.message,
        "[Architect] Map themes onto tokens\n\nPhase: planning\nStep: artifact-generation\nTurn: draft-1-architect\n"
    );
    assert_eq!(commit.writes.keys().collect::<Vec<_>>(), ["event-log.md", "models/model-v1.md", "plan.md"]);
    assert!(
        commit.writes["plan.md"]
            .contains("- [x] planning/artifact-generation (architect) - Map themes onto tokens (2026-")
    );
    assert!(commit.writes["event-log.md"].contains("| Architect | artifact-created | models/model-v1.md |"));
}

#[test]
fn the_event_log_has_five_columns_and_every_commit_adds_to_it() {
    let table = Table::done();
    assert!(table.documents["event-log.md"].contains("| Timestamp | Agent | Event | Target | Impact |"));
    for pair in table.commits.windows(2) {
        let (before, after) = (&pair[0].writes["event-log.md"], &pair[1].writes["event-log.md"]);
        assert!(after.starts_with(before) && after.len() > before.len());
    }
}

#[test]
fn an_artifact_has_its_title_fields_and_sections() {
    let mut table = Table::new();
    table.play("architect", least);
    assert_eq!(
        table.documents["models/model-v1.md"],
        "# Model v1\n\n- **Author**: Architect\n- **Status**: draft\n- **Reviewed-by**:\n- **Origin**: First draft\n\n\
         ## Content\n\nText of draft-1-architect.\n\n## Review Notes\n\nReviews of this version are in `reviews/`.\n"
    );
}

#[test]
fn an_artifacts_status_goes_from_draft_through_review_to_approved() {
    let state = |table: Table| {
        let model = table.view().artifacts.remove(1);
        (model.status.unwrap(), model.reviewed_by)
    };
    assert_eq!(state(Table::at("review-plan")), ("under-review".into(), None));
    assert_eq!(state(Table::at("implement")), ("approved".into(), Some("Planner, Constructor".into())));
}

#[test]
fn only_an_artifacts_author_can_publish_it() {
    let mut table = Table::at("review-plan");
    let before = table.documents["models/model-v1.md"].clone();
    table.play("planner", |turn| {
        let mut work = least(turn);
        work.files.insert("model.md".into(), "Mine now.".into());
        work
    });
    assert!(table.documents["models/model-v1.md"] == before && !table.has("models/model-v2.md"));
}

#[test]
fn a_name_is_lower_case_letters_digits_and_inner_hyphens() {
    assert!(["ab", "trip-10"].iter().all(|name| tripdeck_protocol::text::check_plain_name(name).is_ok()));
    assert!(
        ["", "a", "-ab", "ab-", "Ab", "a b", "a/b", "../x", "ab\n"]
            .iter()
            .all(|name| tripdeck_protocol::text::check_plain_name(name).is_err())
    );
}
