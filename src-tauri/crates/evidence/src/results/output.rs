//! What the usual test runners print: Cargo, nextest, Go, unittest, pytest, TAP, Node, Jest, Vitest and Mocha.

use regex::{Captures, Regex};
use tripdeck_protocol::pattern;

use super::Tests;

const MOST_ERRORS: usize = 2000;

/// The first group that took part in each match.
fn found<'a>(pattern: &'a Regex, output: &'a str) -> impl Iterator<Item = &'a str> {
    let first = |groups: Captures<'a>| Some(groups.iter().skip(1).flatten().next()?.as_str().trim());
    pattern.captures_iter(output).filter_map(first)
}

fn sum(pattern: &Regex, output: &str) -> Option<u32> {
    found(pattern, output).filter_map(|number| number.parse().ok()).reduce(u32::saturating_add)
}

pub(super) fn read(output: &str) -> Tests {
    let failed = pattern!(
        r"(?mx) ^test\ (.+?)(?:\ \(line\ \d+\))?\ \.\.\.\ FAILED | ^----\ (.+?)(?:\ \(line\ \d+\))?\ stdout\ ----
              | ^\s*FAIL\ \[.*?\]\ (?:\(.*?\)\ )?(.+)
              | ^\s*---\ FAIL:\ (\S+) | ^FAIL\t(\S+)\ \[(?:build|setup)\ failed\]
              | ^(?:FAIL|ERROR):\ (\w+\ \([\w.]+\)) | ^(?:FAILED|ERROR)\ (\S+\.py(?:::.+?)?)(?:\ -\ .*)?$
              | ^\s*not\ ok\ \d+\ (?:-\ )?([^\#\n]+)$ | ^\s*✖\ (.+)\ \([\d.]+ms\)
              | ^\s*●\ (.+\ ›\ .+) | ^\s*FAIL\s+(\S+\ >\ .+)"
    );
    let passed = pattern!(
        r"(?mx) ^test\ (.+?)(?:\ \(line\ \d+\))?\ \.\.\.\ ok | ^\s*PASS\ \[.*?\]\ (?:\(.*?\)\ )?(.+)
              | ^\s*---\ PASS:\ (\S+) | ^\s*ok\ \d+\ (?:-\ )?([^\#\n]+)$ | ^\s*✔\ (.+)\ \([\d.]+ms\)"
    );
    let passed_count = pattern!(
        r"(?mx) ^test\ result:\ \w+\.\ (\d+)\ passed | tests?\ run:\ (\d+)\ passed
              | ^=*\ ?(?:\d+\ \w+,\ )*(\d+)\ passed.*\ in\ [\d.]+s | ^\s*Tests:?\s.*?(\d+)\ passed
              | ^(?:\#|ℹ)\ pass\s+(\d+) | ^\s*(\d+)\ passing\b"
    );
    let skipped_count = pattern!(
        r"(?mx) ^test\ result:.*\ (\d+)\ ignored | ^=*\ ?(?:\d+\ \w+,\ )*(\d+)\ skipped.*\ in\ [\d.]+s
              | ^\s*Tests:?\s.*?(\d+)\ skipped | ^(?:\#|ℹ)\ skipped\s+(\d+) | ^\s*(\d+)\ pending\b
              | ^(?:OK|FAILED)\ \(.*skipped=(\d+)"
    );
    let errors = pattern!(r"(?im)^(.*(?:\b(?:error|fail\w*|warning)\b|\.\w+:\d+).*)$");
    let digits = pattern!(r"\d+");

    let mut tests = Tests {
        failed: found(failed, output).map(|name| (name.to_owned(), String::new())).collect(),
        passed: found(passed, output).map(str::to_owned).collect(),
        passed_count: sum(passed_count, output),
        skipped_count: sum(skipped_count, output).unwrap_or(0),
        errors: found(errors, output)
            .take(MOST_ERRORS)
            .map(|line| digits.replace_all(line, "0").into_owned())
            .collect(),
    };
    // unittest counts what it ran, and then what did not pass. Go only names its tests.
    let ran = sum(pattern!(r"(?m)^Ran (\d+) tests? in "), output);
    let not_passed = sum(pattern!(r"[( ](?:failures|errors|skipped)=(\d+)"), output).unwrap_or(0);
    let named = u32::try_from(tests.passed.len()).ok().filter(|count| *count > 0);
    tests.passed_count = tests.passed_count.or(ran.map(|ran| ran.saturating_sub(not_passed))).or(named);
    tests
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_failures_and_counts_are_read() {
        for (output, failed, passed, skipped) in [
            (
                "test a::two ... FAILED\ntest a::zero ... ok\ntest result: FAILED. 1 passed; 1 failed; 3 ignored\ntest result: ok. 2 passed; 0 failed; 0 ignored",
                "a::two",
                Some(3),
                3,
            ),
            ("--- FAIL: TestAdd (0.00s)\nFAIL\nFAIL\tshop\t0.002s", "TestAdd", None, 0),
            (
                "FAIL: test_two (t.Add.test_two)\nRan 5 tests in 0.1s\n\nFAILED (failures=1, skipped=2)",
                "test_two (t.Add.test_two)",
                Some(2),
                2,
            ),
            (
                "FAILED t.py::test_two[a b] - assert 0 == 4\n=== 1 failed, 7 passed, 73 skipped in 0.20s ===",
                "t.py::test_two[a b]",
                Some(7),
                73,
            ),
            (
                "not ok 1 - adds two\nnot ok 2 - later # TODO\nok 3 - zero\n# pass 1\n# skipped 4",
                "adds two",
                Some(1),
                4,
            ),
            (
                "  ● Cart › adds\nTests:       1 failed, 2 skipped, 9 passed, 12 total",
                "Cart › adds",
                Some(9),
                2,
            ),
            (
                " FAIL  a.test.js > adds\n      Tests  1 failed | 4 passed | 1 skipped (6)",
                "a.test.js > adds",
                Some(4),
                1,
            ),
        ] {
            let tests = read(output);
            assert_eq!(tests.failed.keys().collect::<Vec<_>>(), [failed], "{output}");
            assert_eq!((tests.passed_count, tests.skipped_count), (passed, skipped), "{output}");
        }
    }
}
