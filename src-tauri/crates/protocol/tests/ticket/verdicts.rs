use tripdeck_protocol::Next;
use tripdeck_protocol::ticket::{self, TicketKind};

use crate::table::*;

/// The verdict that a report is read as, or the feedback on it.
fn read(task: &str, text: &str) -> String {
    let mut table = Table::new(if task == "reproduce" { TicketKind::Bug } else { TicketKind::Feature });
    table.until(task);
    let (turn, work) =
        (table.due().into_iter().find(|turn| turn.task == task).unwrap(), said("ticket-report", text));
    let findings = table.findings(&turn, &work);
    if !findings.is_empty() {
        return findings;
    }
    table.publish(&turn, &work);
    let files = ticket::view(&table.documents, &table.facts).files;
    files.into_iter().find(|file| file.author == turn.role).unwrap().verdict.unwrap()
}

#[test]
fn not_reproduced_is_never_read_as_reproduced() {
    for (label, expected) in [
        ("Not reproduced", "Not reproduced"),
        ("**NOT  REPRODUCED** — it was reproduced by the reporter only", "Not reproduced"),
        ("Reproduced differently", "Reproduced differently"),
        ("reproduced.", "Reproduced"),
    ] {
        assert_eq!(read("reproduce", &format!("### Verdict\n{label}")), expected);
    }
    for label in ["Could not be reproduced", "Reproduced: no", "Reproduced? Hardly", "Unreproduced"] {
        has(&read("reproduce", &format!("### Verdict\n{label}")), "It has no verdict");
    }
}

#[test]
fn a_pass_in_a_checklist_a_quote_or_a_code_block_is_not_the_verdict() {
    let checklist = "- Unit: Pass\nPass\n> ### Verdict\n> Pass\n```\n### Verdict\nPass\n```\n";
    has(&read("test", checklist), "It has no verdict");
    assert_eq!(read("test", &format!("{checklist}## Verdict\n\n❌ Fail — 3 pass, 1 does not")), "Fail");
    has(&read("test", "### Verdict\nSee below.\n\nPass"), "It has no verdict");
}

#[test]
fn a_verdict_is_read_in_its_looser_spellings() {
    for (text, expected) in [
        ("## Verdict: approved with nits", "Approve with nits"),
        ("**Verdict**: Changes requested", "Request changes"),
        ("# 5. Final verdict\n#### Approve\nThe verdict was easy.", "Approve"),
        ("Verdict: Approve\n\n### Verdict\nApprove", "Approve"),
    ] {
        assert_eq!(read("review-plan", text), expected, "{text}");
    }
}

#[test]
fn two_verdicts_that_disagree_are_named() {
    for text in [
        "### Verdict\nPass\n\n### Verdict\nFail",
        "### Verdict\nPass / Fail",
        "### Verdict\nPass\nFail — one broke",
    ] {
        has(&read("test", text), "verdicts that disagree: `Pass` and `Fail`");
    }
}

#[test]
fn a_file_that_has_lost_its_verdict_blocks_the_run_and_is_named() {
    let mut table = Table::at("");
    let path = "plans/T-1-tests-1.md";
    table.documents.insert(path.into(), table.documents[path].replace("### Verdict", ""));
    assert!(
        matches!(table.next(), Next::Blocked(None, reason) if reason.starts_with("plans/T-1-tests-1.md: It has no verdict"))
    );
    assert!(!table.summary().releasable);
}

#[test]
fn a_sentence_that_merely_begins_with_a_label_is_no_verdict() {
    has(&read("test", "### Verdict\nPassed 3 of 5, so this is a Fail."), "It has no verdict");
    has(&read("review-plan", "### Verdict\nApprove only after the injection is fixed"), "It has no verdict");
    has(&read("review-plan", "### Verdict\nApprove; request changes."), "disagree");
    assert_eq!(read("test", "### Verdict\nPass\nFailed tests: none."), "Pass");
}
