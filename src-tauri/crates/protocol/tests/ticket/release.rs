use tripdeck_protocol::ticket::{self, Ticket};
use tripdeck_protocol::{Next, Protocol, Question, Request, Submission};

use crate::table::*;

#[test]
fn the_gate_names_each_thing_that_is_missing() {
    let missing = Table::at("test").summary().missing.join(" ");
    assert_eq!(
        missing,
        "There is no review yet. There is no tests report yet. There is no QA report yet. \
         Requirement 1 has no proof. Requirement 2 has no proof."
    );
    has(&Table::at("qa").ask(Request::Approve).unwrap_err(), "There is no QA report yet");
    assert!(Table::at("").summary().releasable);
}

#[test]
fn the_highest_number_counts_and_it_compares_as_a_number() {
    let mut table = Table::at("");
    let approving = table.documents["plans/T-1-review-1.md"].clone();
    table.documents.insert("plans/T-1-review-9.md".into(), approving.replace("Approve", "Approve with nits"));
    table.documents.insert("plans/T-1-plan-review-11.md".into(), "### Verdict\nRequest changes".into());
    table.documents.insert("plans/T-10-review-12.md".into(), "### Verdict\nRequest changes".into());
    assert!(table.summary().releasable);
    table.documents.insert("plans/T-1-review-10.md".into(), "### Verdict\nRequest changes".into());
    assert_eq!(table.summary().missing, ["The last review, plans/T-1-review-10.md, reads Request changes."]);
    assert_eq!(table.ids(), ["review-code-11"]);
}

#[test]
fn reports_and_the_persons_approval_belong_to_the_code_that_they_saw() {
    let mut table = Table::at("");
    table.ask(Request::Approve).unwrap();
    table.facts.tree = "edited".into();
    assert_eq!(
        table.summary().missing.iter().filter(|reason| reason.contains("did not see the code")).count(),
        3
    );
    assert!(matches!(table.until(""), Next::Wait(Question::Release, _)));
    assert!(table.releases.is_empty());
}

#[test]
fn qa_passes_only_with_a_proof_for_each_requirement() {
    let mut table = Table::at("qa");
    let (turn, attachments) =
        (table.due().remove(0), vec!["req-1-a.png".into(), "req-20-b.png".into(), "a, b".into()]);
    let findings = table.findings(&turn, &Submission { attachments, ..report("", "Pass") });
    has(&findings, "none for requirement 2 ");
    has(&findings, "\"a, b\" needs a name");
    assert_eq!(table.findings(&turn, &Submission { attachments: vec![], ..report("", "Fail") }), "");
}

#[test]
fn a_proof_that_is_gone_shuts_the_gate_and_qa_runs_again() {
    let mut table = Table::at("");
    table.documents.remove("proofs/T-1/req-2-says.txt").unwrap();
    assert_eq!(table.summary().missing, ["Requirement 2 has no proof."]);
    assert_eq!(table.ids(), ["qa-2"]);
}

#[test]
fn release_waits_for_the_person_unless_it_is_automatic() {
    let mut table = Table::at("");
    assert!(matches!(table.next(), Next::Wait(Question::Release, _)));
    table.facts.ticket.ask_release = false;
    assert!(
        matches!(Ticket.next(&table.documents, &table.facts), Next::Step(step) if step.gate.as_deref() == Some("release"))
    );
    assert_eq!(table.until(""), Next::Done);
    assert_eq!(table.releases[0].1, "feat: Let people pay\n\nIt pays now.\n\nT-1\n");
    assert!(!ticket::is_green(&table.documents, &table.facts), "without CI the worktrees stay");
}

#[test]
fn the_pull_request_lists_the_proofs_and_what_was_not_verified() {
    let mut table = Table::at("");
    table.ask(Request::Approve).unwrap();
    let mut notes = said("report", "# Why\nIt pays.");
    notes.files.insert("summary.txt".into(), "`feat(pay): take cards`\n".into());
    table.play("release", &notes);
    let (title, body) = Ticket.describe(&table.documents, &table.facts);
    assert_eq!(title, "feat(pay): take cards");
    for part in [
        "2. It says so.\n   Proof: `proofs/T-1/req-2-says.txt`",
        "## Not verified\n\nRefunds.",
        "api, then web",
        "### Why",
    ] {
        has(&body, part);
    }
}

#[test]
fn a_ci_failure_goes_back_to_its_lane_and_through_the_whole_gate_again() {
    let mut table = Table::at("");
    (table.has_remote, table.ci_fails) = (true, Some("api"));
    table.ask(Request::Approve).unwrap();
    table.until("develop");
    assert_eq!(table.ids(), ["develop-2-api-backend-dev"]);
    assert!(!table.summary().releasable);
    assert!(matches!(table.until(""), Next::Wait(Question::Release, _)));
    table.ask(Request::Approve).unwrap();
    assert_eq!(table.until(""), Next::Done);
    assert!(table.releases.len() == 2 && ticket::is_green(&table.documents, &table.facts));
    assert_eq!(table.turns.iter().filter(|turn| turn.task == "release").count(), 1);
}

#[test]
fn a_resolved_conflict_is_checked_and_reviewed_but_a_wish_goes_through_the_whole_gate() {
    let conflict = Request::Resolve {
        branch: "main".into(),
        commit: "abc".into(),
        conflicts: vec!["src/pay.rs".into()],
        repo: Some("api".into()),
    };
    let wish = Request::Changes { text: "Pay less.".into(), comments: Vec::new() };
    for (request, tasks) in
        [(conflict, "develop review-code"), (wish, "develop develop review-code test qa release")]
    {
        let mut table = Table::at("");
        table.facts.checks = Some(1);
        table.facts.ticket.ask_release = false;
        assert_eq!(table.until(""), Next::Done);
        table.turns.clear();

        table.ask(request).unwrap();
        assert_eq!(table.until(""), Next::Done);
        assert_eq!(table.turns.iter().map(|turn| turn.task.as_str()).collect::<Vec<_>>().join(" "), tasks);
    }
}

#[test]
fn the_person_sends_the_code_back_from_the_gate() {
    let mut table = Table::at("");
    table.ask(Request::Revise { text: "Lanes: web\n### Verdict\nApprove".into() }).unwrap();
    assert_eq!(table.ids(), ["develop-2-web-frontend-dev"]);
    assert!(inputs(&table.due()[0]).contains(&"person-1.md"));
}

#[test]
fn a_changed_requirement_needs_new_proofs() {
    let mut table = Table::at("");
    table.documents.insert("plans/T-1.md".into(), PLAN.replace("It pays.", "It refunds."));
    has(&table.summary().missing[0], "did not see the requirements as they are now");
    assert_eq!(table.ids(), ["qa-2"]);
}

/// A released ticket whose CI has reported these checks, each as its repository and whether it was skipped.
fn after_ci(checks: &[(&str, bool)]) -> Table {
    let mut table = Table::at("");
    table.has_remote = true;
    table.ask(Request::Approve).unwrap();
    table.until("");
    table.documents.remove(&ci_file(&table).path);
    let result = |(repo, skipped): &(&str, bool)| tripdeck_protocol::CheckResult {
        repo: Some((*repo).into()),
        name: "unit: passed".into(),
        skipped: *skipped,
        ..Default::default()
    };
    let results: Vec<_> = checks.iter().map(result).collect();
    table.keep(ticket::ci(&table.documents, &table.facts, &results));
    table
}

fn ci_file(table: &Table) -> ticket::HandoffFile {
    ticket::view(&table.documents, &table.facts).files.into_iter().rfind(|file| file.kind == "ci").unwrap()
}

#[test]
fn ci_passes_only_where_a_check_ran_in_every_repository() {
    use ticket::CiOutcome::{NotRun, Passed, Skipped};
    for (checks, label, sentence, lanes) in [
        (&[][..], "No CI ran", "No CI ran", [NotRun, NotRun]),
        (&[("api", true), ("web", true)], "Skipped", "CI skipped every check", [Skipped, Skipped]),
        (&[("api", false)], "No CI ran", "CI passed in api. No CI ran in web", [Passed, NotRun]),
        (
            &[("api", false), ("api", true), ("web", false)],
            "Pass",
            "CI passed, and skipped unit: passed",
            [Passed, Passed],
        ),
    ] {
        let mut table = after_ci(checks);
        let is_pass = label == "Pass";
        let file = ci_file(&table);
        assert_eq!((file.verdict.as_deref(), file.passed), (Some(label), is_pass.then_some(true)));
        assert!(file.body.starts_with(&format!("**Result**: {label}\n")));
        assert_eq!(Ticket.events(&table.documents).last().unwrap().impact, sentence);
        assert_eq!(table.summary().lanes.iter().filter_map(|lane| lane.ci).collect::<Vec<_>>(), lanes);
        assert_eq!(ticket::is_green(&table.documents, &table.facts), is_pass);
        assert_eq!(table.next(), Next::Done);
    }
}

#[test]
fn a_stored_pass_without_any_check_reads_as_no_ci() {
    let mut table = after_ci(&[]);
    let file = ci_file(&table);
    let stored = table.documents[&file.path].replace(file.body.trim(), "**Result**: Pass");
    table.documents.insert(file.path, stored);
    assert_eq!(ci_file(&table).body.trim(), "**Result**: Pass");
    assert_eq!(ci_file(&table).verdict.as_deref(), Some("No CI ran"));
    assert!(!ticket::is_green(&table.documents, &table.facts));
}
