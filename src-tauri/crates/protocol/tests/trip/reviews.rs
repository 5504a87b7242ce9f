use tripdeck_protocol::text::Language;

use crate::table::*;

const GOOD: &str = "## model-v1\n**Decision**: Approve with observations\n**Concern**: Shared state.\n\
    **Proposal**: One owner.\n\n## design-v1\n**Decision**: Approve with minor suggestions\n\n## Coherence\nThey fit.\n";

fn findings(text: &str) -> String {
    let mut table = Table::at("review-plan");
    let turn = table.turn_of("planner");
    table.findings(&turn, &files(&[("review.md", text)])).join("\n")
}

#[test]
fn the_three_structured_decisions_are_accepted() {
    assert_eq!(findings(GOOD), "");
    assert_eq!(findings(&GOOD.replace(APPROVE, REVISE)), "");
    assert_eq!(findings(&format!("# My review\n\n{}", GOOD.to_uppercase().replace('\n', "\n\n"))), "");
}

#[test]
fn a_bare_approval_is_sent_back() {
    assert!(findings(&GOOD.replace(APPROVE, "Approve")).contains("model-v1 is a bare approval"));
}

#[test]
fn a_review_without_a_concern_is_sent_back_even_when_approving() {
    assert!(findings(&GOOD.replace("Shared state.", "None")).contains("raises no concern"));
}

#[test]
fn a_concern_without_a_proposal_is_sent_back() {
    let text = GOOD.replace("\n\n## Coherence", "\n**Concern**: Too slow.\n\n## Coherence");
    assert!(findings(&text).contains("\"Too slow.\" has no proposal"));
}

#[test]
fn a_review_decides_on_each_artifact() {
    assert!(findings(&GOOD.replace("design-v1", "design-v7")).contains("no decision on design-v1"));
}

#[test]
fn a_request_for_revision_says_what_is_wrong() {
    assert!(
        findings(&GOOD.replace("Approve with minor suggestions", REVISE))
            .contains("no concern in its section")
    );
}

#[test]
fn a_review_assesses_cross_artifact_coherence() {
    assert!(findings(&GOOD.replace("They fit.", "")).contains("## Coherence"));
}

#[test]
fn the_code_review_is_held_to_the_critical_review_policy() {
    let mut table = Table::at("review-code");
    let turn = table.turn_of("architect");
    assert_eq!(table.findings(&turn, &files(&[("review.md", "## code\n**Decision**: Approve")])).len(), 2);
}

#[test]
fn trip_output_is_english_unless_claude_md_allows_japanese() {
    let mut table = Table::new();
    let (turn, work) =
        (table.turn_of("planner"), files(&[("direction.md", "夜間でも読みやすい画面を提供する。")]));
    assert!(table.findings(&turn, &work)[0].contains("in English"));
    table.facts.language = Language::Japanese;
    assert_eq!(table.findings(&turn, &work), [""; 0]);
}

#[test]
fn commit_messages_are_english_even_where_documents_are_japanese() {
    let mut table = Table::new();
    table.facts.language = Language::Japanese;
    table.play("planner", |_| files(&[("direction.md", "方針です。"), ("summary.txt", "方針を書きました")]));
    assert!(
        table.commits.last().unwrap().message.starts_with("[Planner] Draft the direction as direction-v1\n")
    );
}
