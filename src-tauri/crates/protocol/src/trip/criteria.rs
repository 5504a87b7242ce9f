//! The direction's acceptance criteria, each with its line in the Planner's last test report.

use super::coding::Coding;
use super::names::{Artifact, Role, Series};
use super::rollback::Rollback;
use crate::criteria::{numbered_items, remark};
use crate::text::{pattern, section};
use crate::{AcceptanceCriterion, CriterionState, Documents, Facts};

pub(super) fn all(documents: &Documents, facts: &Facts) -> Vec<AcceptanceCriterion> {
    let Some(direction) = Artifact::all(documents).into_iter().rfind(|it| it.owner == Role::Planner) else {
        return Vec::new();
    };
    let plan = 1 + Rollback::all(documents).iter().filter(|rollback| rollback.carried()).count() as u32;
    let coding = Coding::read(documents, facts, plan);
    let report = coding.last(Series::TEST).map_or("", |record| &record.document.body);
    with_results(&documents[&direction.path()], report)
}

fn with_results(direction: &str, report: &str) -> Vec<AcceptanceCriterion> {
    let results = numbered_items(report);
    let criterion = |(text, number): (String, u32)| {
        let found = results.iter().filter(|(other, _)| *other == number).find_map(|(_, line)| result(line));
        let (state, seen) = found.unwrap_or_default();
        AcceptanceCriterion { text, state, seen, judge: Role::Planner.name().to_owned(), proofs: Vec::new() }
    };
    listed_in(direction).into_iter().zip(1..).map(criterion).collect()
}

/// The Planner is told to end with them, and may give them no heading.
fn listed_in(direction: &str) -> Vec<String> {
    let own_section = section(direction, &["acceptance", "success criteria", "criteria"]);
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
fn result(line: &str) -> Option<(CriterionState, Option<String>)> {
    let word = pattern!(
        r"^\W*(?i:(pass|fail|not tested)(?:ed)?)\**\s*(?:[:.,|—–-]|$)|\b(PASS|FAIL|NOT TESTED)(?:ED)?\b"
    );
    let parts = word.captures(line)?;
    let state = match parts.get(1).or(parts.get(2))?.as_str().to_lowercase().as_str() {
        "pass" => CriterionState::Passed,
        "fail" => CriterionState::Failed,
        _ => CriterionState::NotTested,
    };
    Some((state, remark(&line[parts.get(0)?.end()..])))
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
    fn without_a_heading_the_last_list_has_them() {
        assert_eq!(
            listed_in("Who:\n\n1. Guests\n2. Hosts\n\nDone when:\n\n1. It splits\n   evenly."),
            ["It splits evenly."]
        );
    }
}
