//! The direction's acceptance criteria, each with its line in the Planner's last test report.

use std::collections::BTreeMap;

use super::coding::Coding;
use super::names::{Artifact, Role, Series};
use super::rollback::Rollback;
use crate::criteria::{numbered_items, remark};
use crate::text::{pattern, section};
use crate::{AcceptanceCriterion, CriterionState, Documents, Facts};

const HEADINGS: [&str; 3] = ["acceptance", "success criteria", "criteria"];

pub(super) fn all(documents: &Documents, facts: &Facts) -> Vec<AcceptanceCriterion> {
    let Some(direction) = Artifact::all(documents).into_iter().rfind(|it| it.owner == Role::Planner) else {
        return Vec::new();
    };
    let plan = Rollback::plan_after(&Rollback::all(documents));
    let coding = Coding::read(documents, facts, plan);
    let report = coding.last(Series::TEST).map_or("", |record| &record.document.body);
    with_results(&documents[&direction.path()], report)
}

type Outcome = (CriterionState, Option<String>);

/// A report may have other numbered lists with results, such as its commands. A pass must then be in each of them.
fn with_results(direction: &str, report: &str) -> Vec<AcceptanceCriterion> {
    let lists = result_lists(section(report, &HEADINGS).as_deref().unwrap_or(report));
    let criterion = |(text, number): (String, u32)| {
        let in_list = |list: &BTreeMap<u32, Outcome>| list.get(&number).cloned().unwrap_or_default();
        let (state, seen) = worst(lists.iter().map(in_list)).unwrap_or_default();
        AcceptanceCriterion { text, state, seen, judge: Role::Planner.name().to_owned(), proofs: Vec::new() }
    };
    listed_in(direction).into_iter().zip(1..).map(criterion).collect()
}

fn result_lists(report: &str) -> Vec<BTreeMap<u32, Outcome>> {
    let items = numbered_items(report);
    let results_in = |list: &[(u32, String)]| -> BTreeMap<u32, Outcome> {
        list.iter().filter_map(|(number, line)| Some((*number, result(line)?))).collect()
    };
    items.chunk_by(|one, next| one.0 < next.0).map(results_in).filter(|list| !list.is_empty()).collect()
}

fn worst(outcomes: impl Iterator<Item = Outcome>) -> Option<Outcome> {
    outcomes.max_by_key(|(state, _)| match state {
        CriterionState::Passed => 0,
        CriterionState::Unreported => 1,
        CriterionState::NotTested => 2,
        CriterionState::Failed => 3,
    })
}

/// The Planner is told to end with them, and may give them no heading.
fn listed_in(direction: &str) -> Vec<String> {
    let own_section = section(direction, &HEADINGS);
    let mut items = numbered_items(own_section.as_deref().unwrap_or(direction));
    if own_section.is_none() {
        items.drain(..items.iter().rposition(|(number, _)| *number == 1).unwrap_or(0));
    }
    items.into_iter().map(|(_, text)| text).collect()
}

/// Whether a line of a test report gives a criterion's result.
pub(super) fn is_result(line: &str) -> bool {
    numbered_items(line).iter().any(|(_, item)| result(item).is_some())
}

/// A result counts at the line's start or in capitals, so that prose such as "bad input does not pass" is none.
fn result(line: &str) -> Option<Outcome> {
    let word = pattern!(
        r"^\W*(?i:(pass|fail|not tested)(?:ed)?)\**\s*(?:[:.,|—–-]|$)|\b(PASS|FAIL|NOT TESTED)(?:ED)?\b"
    );
    worst(word.captures_iter(line).filter_map(|parts| {
        let state = match parts.get(1).or(parts.get(2))?.as_str().to_lowercase().as_str() {
            "pass" => CriterionState::Passed,
            "fail" => CriterionState::Failed,
            _ => CriterionState::NotTested,
        };
        Some((state, remark(&line[parts.get(0)?.end()..])))
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use CriterionState::*;

    #[test]
    fn each_criterion_gets_the_line_with_its_number_and_prose_is_no_result() {
        let direction = "### Acceptance criteria\n1. Splits.\n2. Rounds.\n3. Refuses zero.\n4. Is quick.\n\n### Later\n1. No.";
        let report = "1. **Pass** — 3 shares of 5\n3. Refuses zero: NOT TESTED, no terminal\n4. Pass a big file and it hangs";

        let found = with_results(direction, report);

        let told: Vec<_> = found.iter().map(|it| (it.text.as_str(), it.state, it.seen.as_deref())).collect();
        assert_eq!(
            told,
            [
                ("Splits.", Passed, Some("3 shares of 5")),
                ("Rounds.", Unreported, None),
                ("Refuses zero.", NotTested, Some("no terminal")),
                ("Is quick.", Unreported, None),
            ]
        );
    }

    #[test]
    fn a_pass_in_another_list_or_earlier_in_the_line_hides_no_gap() {
        let states = |report: &str| -> Vec<_> {
            with_results("1. Splits.\n2. Rounds.\n3. Is quick.", report)
                .into_iter()
                .map(|it| it.state)
                .collect()
        };
        let commands = "## What I ran\n1. `test`: PASS\n2. `lint`: PASS\n3. `build`: PASS\n\n";

        assert_eq!(
            states(&format!("{commands}## Results\n1. Pass\n2. Not tested: no Excel")),
            [Passed, NotTested, Unreported]
        );
        assert_eq!(states(&format!("{commands}## Criteria\n3. Pass")), [Unreported, Unreported, Passed]);
        assert_eq!(
            states("1. Should print PASS, but: NOT TESTED\n2. Pass: now\n2. FAIL later")[..2],
            [NotTested, Failed]
        );
    }

    #[test]
    fn without_a_heading_the_last_list_has_them() {
        assert_eq!(
            listed_in("Who:\n\n1. Guests\n2. Hosts\n\nDone when:\n\n1. It splits\n   evenly."),
            ["It splits evenly."]
        );
    }
}
