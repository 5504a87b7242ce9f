use tripdeck_protocol::loops::{self, Loop};
use tripdeck_protocol::{Next, Protocol, text};

use crate::table::*;

fn read(verdict: &str) -> Result<String, String> {
    let table = Table::new().with("VERDICT.md", &text::decode(verdict.as_bytes()).unwrap());
    let summary = loops::summary(&table.documents);
    match table.peek() {
        Next::Refused(reason, _) => Err(reason),
        _ => Ok(format!("{} {}", summary.verdict.unwrap_or_default(), summary.scope.unwrap_or_default())
            .trim()
            .to_owned()),
    }
}

#[test]
fn a_verdict_reads_alike_however_it_was_saved() {
    for (line, expected) in [
        ("\u{feff}\r\n\r\n  verdict:ship\r\n", "SHIP"),
        ("# VERDICT: Needs human — see below", "NEEDS_HUMAN"),
        ("VERDICT: ITERATE, but nearly SHIP", "ITERATE"),
        ("verdict: iterate SCOPE=Local:Src/A.rs,b/\r\n", "ITERATE local:Src/A.rs,b/"),
        ("VERDICT: ITERATE scope=design", "ITERATE design"),
        ("\n", ""),
    ] {
        assert_eq!(read(line).as_deref(), Ok(expected), "{line:?}");
    }
}

#[test]
fn a_bad_verdict_is_named_with_its_file_and_line() {
    for line in [
        "VERDICT: SHIPPED",
        "VERDICT:",
        "**VERDICT: SHIP**",
        "# Verdict — iteration 1\nVERDICT: SHIP",
        "VERDICT: SHIP scope=design",
        "VERDICT: ITERATE scope=all",
        "VERDICT: ITERATE scope=local:",
        "VERDICT: ITERATE scope=local:a.rs, b.rs",
        "VERDICT: ITERATE scope=local:../a.rs",
    ] {
        has(&read(&format!("\n{line}")).unwrap_err(), "loop/VERDICT.md, line 2: ");
    }
}

#[test]
fn no_spelling_of_the_state_resets_the_cap() {
    for state in [
        "\u{feff}iteration: 3\r\nmax_iterations: 3\r\n",
        "\n\n# State\n  ITERATION : 3\n- Max_Iterations:3",
        "max_iterations: 99\n## Notes\n**iteration**: 3\n**Max iterations:** 3",
    ] {
        has(&Table::new().with("STATE.md", &text::decode(state.as_bytes()).unwrap()).reason(), "cap of 3");
    }
}

#[test]
fn a_cap_or_an_iteration_that_is_no_number_is_named_with_its_line() {
    for (old, new, expected) in [
        ("max_iterations: 10", "max_iterations: ten", "STATE.md, line 3: max_iterations is `ten`"),
        ("max_iterations: 10", "max_iterations:", "STATE.md, line 3"),
        ("iteration: 0", "iteration: -1", "STATE.md, line 2"),
        ("iteration: 0\n", "", "no line `iteration: N`"),
    ] {
        has(&Table::new().replacing("STATE.md", old, new).reason(), expected);
    }
}

#[test]
fn a_malformed_slices_block_is_named_with_its_line() {
    for (slices, expected) in [
        ("  - id: a\n    writes: [x\n  - id: b", "PLAN.md, line "),
        ("  - id: a\n    writes: [x]\n  - id: Not Kebab\n    writes: [y]", "PLAN.md, line 7: "),
        (
            "  - id: a\n    reads: [x]",
            "PLAN.md, line 5: The slices block is malformed: `a` has no list `writes`",
        ),
        ("  - id: a\n    writes: x\n", "PLAN.md, line 6: "),
    ] {
        has(&Table::new().with("PLAN.md", &plan(slices)).reason(), expected);
        has(&Table::new().findings(&work(&[("plan", &plan(slices)), ("report", "x")], &[])), expected);
    }
}

#[test]
fn another_tools_keys_sections_and_last_iteration_are_kept() {
    let state =
        "phase: eval-done\n  - Iteration: 1\nstatus: iterate\n\n## Notes\nKeep me.\ntarget_ref: main\n";
    let plan = plan("  - id: old\n    accepts: it works\n    writes:\n      - src/\n    iteration: 1");
    let mut table =
        Table::new().with("STATE.md", state).with("PLAN.md", &plan).with("VERDICT.md", &failing(&["fast"]));
    table.iterate("VERDICT: SHIP");
    table.next();
    let state = &table.documents["STATE.md"];
    assert!(state.starts_with("phase: eval-done\niteration: 2\nstatus: SHIP\n"), "{state}");
    assert!(state.ends_with("\n\n## Notes\nKeep me.\ntarget_ref: main\n"), "{state}");
    assert_eq!(table.documents["history/iter-1/plan.md"], plan);
}

#[test]
fn ours_have_the_form_that_the_original_tools_need() {
    let mut table = Table::new();
    assert_eq!(table.documents["LOG.md"], "# Trio loop log\n");
    assert!(["PLAN.md", "REPORT.md", "VERDICT.md"].iter().all(|name| table.documents[*name].is_empty()));
    table.iterate("\n# verdict: iterate — nearly\nText");
    assert!(table.documents["VERDICT.md"].starts_with("VERDICT: ITERATE\n\n# Verdict — iteration 1\n"));
    assert!(table.documents["REPORT.md"].starts_with("# Report — iteration 1\n"));
    has(&table.documents["LOG.md"], "\n- iter 1 | evaluator | VERDICT: ITERATE — ");
    assert_eq!(Loop.audit(&table.documents, Some(&table.facts)), []);
}

#[test]
fn the_mission_is_the_goals_first_sentence_whatever_the_goal_holds() {
    for (goal, mission) in [
        ("Fix v1.2 now! Then rest.", "Fix v1.2 now!"),
        ("# Title\n\nWrap\nlines\n\niteration: 9", "Wrap lines"),
        ("速くする。壊さない。", "速くする。"),
    ] {
        let table = Table { documents: loops::init(goal, 5), ..Table::new() };
        assert_eq!(loops::summary(&table.documents).mission.as_deref(), Some(mission));
        assert!(matches!(table.peek(), Next::Step(_)), "{goal}");
    }
}

#[test]
fn a_note_that_looks_like_a_key_is_kept() {
    let mut table =
        Table::new().replacing("STATE.md", "rationale\n", "rationale\n- Status: rejected, as too slow\n");
    table.iterate("VERDICT: SHIP");
    table.next();
    has(&table.documents["STATE.md"], "- Status: rejected, as too slow\n");
    assert_eq!(table.documents["STATE.md"].matches("\nstatus: SHIP\n").count(), 2);
}
