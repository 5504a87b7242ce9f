//! Reads the documents that open with one word of decision: responses, votes, test reports, routes.

use super::names::Role;
use super::view::Answer;
use crate::text::{Line, ODD_SPACES, lines, pattern};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum TestResult {
    Pass,
    Fail,
    Skipped,
    FixScenarios,
}

impl TestResult {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pass => "Pass",
            Self::Fail => "Fail",
            Self::Skipped => "Skipped",
            Self::FixScenarios => "Fix scenarios",
        }
    }
}

/// A decision, and the rest of the text.
#[derive(Debug, PartialEq)]
pub(super) struct Stated<T> {
    pub value: T,
    pub reasons: String,
}

/// Each way to spell a value, in lower case, longer spellings first.
type Spellings<T> = [(&'static str, T)];

pub(super) fn response(text: &str) -> Option<Stated<Answer>> {
    let spellings = [
        ("accept and revise", Answer::Accept),
        ("accept & revise", Answer::Accept),
        ("accepted", Answer::Accept),
        ("accept", Answer::Accept),
        ("escalated", Answer::Escalate),
        ("escalate", Answer::Escalate),
        ("no change needed", Answer::NoChange),
        ("no change", Answer::NoChange),
    ];
    unanimous(statements(text, &["decision", "outcome", "response"], &spellings))
}

pub(super) fn vote(text: &str) -> Option<Stated<bool>> {
    let spellings = [("support", true), ("supports", true), ("oppose", false), ("opposed", false)];
    unanimous(statements(text, &["vote", "decision"], &spellings))
}

pub(super) fn test_result(text: &str) -> Option<Stated<TestResult>> {
    let spellings = [
        ("pass", TestResult::Pass),
        ("passed", TestResult::Pass),
        ("fail", TestResult::Fail),
        ("failed", TestResult::Fail),
        ("failure", TestResult::Fail),
        ("skip", TestResult::Skipped),
        ("skipped", TestResult::Skipped),
        ("fix scenarios", TestResult::FixScenarios),
    ];
    let labels = [
        "result",
        "verdict",
        "status",
        "outcome",
        "overall",
        "overall result",
        "final result",
        "test result",
    ];
    let all = statements(text, &labels, &spellings);
    // Single scenarios may pass under a failing result, but none may fail under any other.
    match all.first()?.as_ref()?.value {
        TestResult::Fail | TestResult::FixScenarios => all.into_iter().next()?,
        TestResult::Pass => unanimous(
            all.into_iter().filter(|s| s.as_ref().is_none_or(|s| s.value != TestResult::Skipped)).collect(),
        ),
        TestResult::Skipped => unanimous(all),
    }
}

/// The agent that a follow-up's report hands the request to; `Err` if it names somebody else.
pub(super) fn route(text: &str) -> Result<Option<Role>, String> {
    let lines = lines(text);
    let routes =
        lines.iter().filter(|line| line.is_labelled(&["route"])).map(|line| line.value.to_lowercase());
    // An answer may speak of a web application's routes, which are no single word.
    let named =
        pattern!(r"^[*_` ]*(?:to )?(?:the )?[*_`]*(?:(constructor|architect|planner)\b|([a-z]+)\W*$)");
    let word = routes.into_iter().find_map(|value| {
        named
            .captures(&value)
            .and_then(|parts| parts.get(1).or(parts.get(2)))
            .map(|word| word.as_str().to_owned())
    });
    match word.as_deref() {
        None | Some("none" | "lead") => Ok(None),
        Some(word) => Role::parse(word).map(Some).ok_or_else(|| word.to_owned()),
    }
}

/// The command that a report names for its E2E tests.
pub(super) fn e2e_command(text: &str) -> Option<String> {
    let lines = lines(text);
    let index = lines.iter().position(|line| line.is_labelled(&["e2e command"]))?;
    let below: Vec<&Line> = lines[index + 1..].iter().skip_while(|line| line.is_blank()).collect();
    let value = match (lines[index].value, below.first()) {
        ("", Some(first)) if first.opaque => {
            let block = below
                .iter()
                .take_while(|line| line.opaque)
                .map(|line| line.raw.trim().trim_start_matches("$ "));
            let script: Vec<&str> =
                block.filter(|line| !line.is_empty() && !line.starts_with(['`', '~', '#', '>'])).collect();
            return Some(script.join(" && ").replace("\\ && ", "")).filter(|line| !line.is_empty());
        }
        ("", Some(first)) if first.raw.trim_start().starts_with('`') => first.raw,
        (value, _) => value,
    };
    let command = pattern!(r"`+([^`]+)`")
        .captures(value)
        .and_then(|parts| parts.get(1))
        .map_or(value, |code| code.as_str());
    let is_none = pattern!(r"(?i)^\W*(?:$|none\b|n/a\b|not applicable|no command)");
    (!is_none.is_match(value)).then(|| command.trim().to_owned())
}

fn unanimous<T: PartialEq>(all: Vec<Option<Stated<T>>>) -> Option<Stated<T>> {
    let mut all = all.into_iter();
    let first = all.next()??;
    all.flatten().all(|other| other.value == first.value).then_some(first)
}

/// A first line that is just the word, then every labelled line's value.
fn statements<T: Copy>(text: &str, labels: &[&str], spellings: &Spellings<T>) -> Vec<Option<Stated<T>>> {
    let lines: Vec<Line> = lines(text);
    let filled = |index: &usize| !lines[*index].is_blank();
    let read = |index: usize, value: &str| {
        let (value, rest) = leading(value, spellings)?;
        let others = lines.iter().enumerate().filter(|(at, line)| *at != index && line.heading.is_none());
        let reasons: Vec<&str> =
            [rest.as_str()].into_iter().chain(others.map(|(_, line)| line.raw)).collect();
        Some(Stated { value, reasons: reasons.join("\n").trim().to_owned() })
    };
    // Past the first, "Result: failed login shows an error" is prose.
    let is_prose = |index: &usize| pattern!(r"^\W*[a-z]+ (?:[a-z]+ ){2}").is_match(lines[*index].value);
    let labelled = (0..lines.len()).filter(|index| lines[*index].is_labelled(labels)).enumerate();
    let labelled = labelled.filter(|(nth, index)| *nth == 0 || !is_prose(index)).map(|(_, index)| {
        if !lines[index].value.is_empty() {
            return read(index, lines[index].value);
        }
        let below = (index + 1..lines.len()).find(filled)?;
        read(below, lines[below].raw)
    });
    let first = (0..lines.len()).filter(filled).find(|index| lines[*index].heading.is_none());
    let is_bare =
        |index: &usize| leading(lines[*index].raw, spellings).is_some_and(|(_, rest)| rest.is_empty());
    first.filter(is_bare).map(|index| read(index, lines[index].raw)).into_iter().chain(labelled).collect()
}

/// The value that a text begins with, and what follows. `Pass/Fail` begins with neither.
fn leading<T: Copy>(text: &str, spellings: &Spellings<T>) -> Option<(T, String)> {
    let text = text.replace(['*', '_', '`'], "").replace(ODD_SPACES, " ");
    let text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
    let (value, rest) = spellings.iter().find_map(|(word, value)| {
        let (start, rest) = text.split_at_checked(word.len())?;
        let whole =
            start.replace('-', " ").eq_ignore_ascii_case(word) && !rest.starts_with(char::is_alphanumeric);
        whole.then_some((*value, rest))
    })?;
    let alternative = pattern!(r"^\s*(?:[/|]|,? or |, )\s*(.*)").captures(rest);
    let offers = |parts: regex::Captures| {
        let other = parts[1].to_lowercase();
        spellings.iter().any(|(word, _)| other.strip_prefix(word).is_some_and(|end| !end.starts_with(' ')))
    };
    let rest = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
    (!alternative.is_some_and(offers)).then(|| (value, rest.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_decision_reads_alike_in_every_spelling() {
        for text in [
            "**Vote**: support\nwhy",
            "# My vote\n\nVOTE: **Support** - why",
            "## Vote\n\nsupport\n\nwhy",
            "Support\nwhy",
        ] {
            assert_eq!(vote(text), Some(Stated { value: true, reasons: "why".to_owned() }), "{text}");
        }
    }

    #[test]
    fn prose_and_unfilled_forms_decide_nothing() {
        for text in [
            "I cannot support this.",
            "Support is thin.",
            "Vote: support or oppose",
            "Vote: support\nVote: oppose",
        ] {
            assert_eq!(vote(text), None, "{text}");
        }
        for text in
            ["Result: Pass/Fail", "Result: not passed", "Result: Pass\n\n- Result: Fail", "Passwords work."]
        {
            assert_eq!(test_result(text), None, "{text}");
        }
    }

    #[test]
    fn a_report_with_a_failure_in_it_is_never_a_pass() {
        for text in [
            "**Result**: 0 passed, 5 failed",
            "Result: Skipped\nResult: Fail\n**Overall result**: Fail",
            "Result: Pass\nResult: ❌ FAILURE",
            "Result: Pass\n**Final result**: Fail",
            "**Status**: Fail\nResult: Pass",
            "FAIL\nResult: Pass",
        ] {
            assert!(test_result(text).is_none_or(|stated| stated.value == TestResult::Fail), "{text}");
        }
        assert_eq!(
            test_result("Result: Pass\nResult: failed login shows an error").unwrap().value,
            TestResult::Pass
        );
    }

    #[test]
    fn the_e2e_command_is_found_inline_or_below() {
        for text in [
            "E2E command: a && b",
            "**E2E command**: `a && b` (from `.`)",
            "**E2E command**:\n```sh\n$ a\nb\n```",
        ] {
            assert_eq!(e2e_command(text).as_deref(), Some("a && b"), "{text}");
        }
        assert_eq!(e2e_command("E2E command: N/A (tried `x` by hand)"), None);
    }

    #[test]
    fn a_web_route_is_no_agent() {
        assert_eq!(route("- Route: `POST /login`\n- Route: /home"), Ok(None));
        assert_eq!(route("**Route**: the Constructor, as it is large"), Ok(Some(Role::Constructor)));
    }

    #[test]
    fn a_passing_scenario_does_not_hide_a_failing_result() {
        assert_eq!(test_result("**Result**: Fail\n\n- Result: Pass").unwrap().value, TestResult::Fail);
    }
}
