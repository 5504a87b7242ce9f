//! How a check ended, test by test as far as that can be told.

mod junit;
mod output;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tripdeck_protocol::pattern;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub check: String,
    /// How it failed, as in `exited with code 1`.
    pub failure: Option<String>,
    /// The failing tests or, where those are not known, the end of what it printed.
    pub log: String,
    pub tests: Tests,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Tests {
    /// Each with what the runner said of it, if a JUnit file has that.
    pub failed: BTreeMap<String, String>,
    /// Many runners only count these, and name none.
    pub passed: BTreeSet<String>,
    pub passed_count: Option<u32>,
    pub skipped_count: u32,
    /// The lines of the output that report an error, without their numbers.
    pub errors: BTreeSet<String>,
}

impl Tests {
    /// From what a check printed, in the forms of the usual test runners.
    pub fn from_output(output: &str) -> Self {
        output::read(output)
    }

    pub fn from_junit(xml: &str) -> Result<Self, String> {
        junit::read(xml)
    }
}

impl Outcome {
    /// Whether it fails for no other reason than `other` does.
    pub fn fails_only_like(&self, other: &Self) -> bool {
        let [own, known] = [&self.tests, &other.tests];
        if self.failure.is_none() || other.failure.is_none() {
            return false;
        }
        if own.failed.is_empty() {
            return self.failure == other.failure
                && known.failed.is_empty()
                && own.errors.is_subset(&known.errors);
        }
        own.failed.keys().all(|name| known.failed.contains_key(name))
    }

    /// Whether no test got as far as an assertion, since the code does not compile or cannot be imported.
    pub(crate) fn fails_only_to_load(&self) -> bool {
        let does_not_load = pattern!(
            r"error\[E\d+\]|could not compile|\[(?:build|setup) failed\]|ImportError|ModuleNotFoundError|Cannot find (?:module|package)|does not provide an export|error TS\d+|undefined reference|implicit declaration|cannot find symbol|No rule to make target"
        );
        let asserts = pattern!(
            r"AssertionError|ERR_ASSERTION|--- FAIL|panicked at|Assertion .* failed|expect\(received\)"
        );
        does_not_load.is_match(&self.log) && !asserts.is_match(&self.log)
    }

    /// Whether every test passed, and too little of the code was covered.
    pub(crate) fn fails_only_on_coverage(&self) -> bool {
        let too_little = pattern!(r"(?i)coverage.*(?:threshold|not reached|fail.under|is less than)");
        self.tests.failed.is_empty() && self.tests.passed_count > Some(0) && too_little.is_match(&self.log)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failing(output: &str) -> Outcome {
        let failure = Some("exited with code 1".to_owned());
        Outcome { failure, log: output.to_owned(), tests: Tests::from_output(output), ..Outcome::default() }
    }

    #[test]
    fn a_new_failure_does_not_hide_behind_an_old_one() {
        for (old, same, more) in [
            ("FAILED t.py::old - assert 1", "FAILED t.py::old - assert 2\n9 passed", "FAILED t.py::new"),
            ("a.js:3:1: error no-var", "a.js:14:1: error no-var\nchecked 3 files", "b.js:1:1: error no-var"),
        ] {
            assert!(failing(same).fails_only_like(&failing(old)), "{same}");
            assert!(!failing(&format!("{old}\n{more}")).fails_only_like(&failing(old)), "{more}");
        }
    }
}
