//! The rehearsal's scenes for any workflow, made from its steps.
//!
//! The builders split a bill, in whichever files their roles may write. The first judge sends the work back once. In
//! a race, the second entrant writes no test, and the third loses a cent.

use std::path::Path;

use tripdeck_protocol::workflow::{Action, Definition, Patterns};

use crate::kinds::workflow::{FOLDER, Source};
use crate::sys::files;

pub(super) const TEST_SCRIPT: &str = include_str!("../../../rehearsal/workflow/test.sh");

const ROUNDS_UP: &str = "echo $((($1 + $2 - 1) / $2))";
const LOSES_A_CENT: &str = "echo $(($1 / $2))";
const PRODUCT_MARK: &str = "# Prints each friend's share";

pub(super) struct Part<'a> {
    pub step: &'a str,
    pub role: &'a str,
    pub round: u32,
    /// The finalists, if the turn is to choose among them.
    pub finalists: &'a [String],
}

/// The working folder has the one workflow that is rehearsed.
pub(super) fn scene(part: &Part) -> Option<String> {
    let file = files::readable_entries(Path::new(FOLDER)).pop()?;
    let definition =
        Source::find_or_read(Path::new("."), Path::new("."), file.to_str()?).ok()?.load().ok()?;
    let index = definition.position(part.step)?;
    Some(match &definition.steps[index].action {
        Action::Judge(judges) => verdict(&definition, index, part, judges[0] == part.role),
        _ if !part.finalists.is_empty() => format!(
            "@@ say\nComparing the entries.\n@@ choice\nWINNER: {}\nIt loses no cent, and has a test that shows it.\n\
             @@ summary\nChoose the entry that loses no cent\n",
            part.finalists[0]
        ),
        _ if definition.writes_code(index) => build(&definition, index, part),
        _ => {
            "@@ say\nReading the project.\n@@ report\nShares should be rounded up, so that no cent is lost.\n\
              @@ summary\nDescribe how a bill should be split\n"
                .to_owned()
        }
    })
}

fn verdict(definition: &Definition, index: usize, part: &Part, is_first_of_step: bool) -> String {
    let is_first_step =
        definition.steps.iter().position(|it| matches!(it.action, Action::Judge(_))) == Some(index);
    let objects = is_first_step && is_first_of_step && part.round == 1 && definition.steps[index].max > 1;
    let (word, result, rest, summary) = if objects {
        let issue = "## Blocking issues\nNothing says what happens when the bill is split between nobody.";
        ("ITERATE", "FAIL", issue, "Ask what happens when nobody shares the bill")
    } else {
        (
            "SHIP",
            "PASS",
            "## Non-blocking observations\n- Shares are printed in cents.",
            "Approve how the bill is split",
        )
    };
    format!(
        "@@ say\nReading the work.\n@@ verdict\nVERDICT: {word}\n## Criteria results\n- loses no cent: PASS\n\
         - covers a split between nobody: {result}\n\n{rest}\n@@ summary\n{summary}\n"
    )
}

fn build(definition: &Definition, index: usize, part: &Part) -> String {
    let writes = &definition.roles[part.role].writes;
    let place = definition.steps[index].workers().iter().position(|role| role == part.role).unwrap_or(0);
    let writes_tests_only = definition.failing_checks().is_some_and(|checks| index < checks);
    let builds_product =
        definition.writers().find(|it| definition.failing_checks() < Some(*it)) == Some(index);

    let mut files: Vec<(String, String)> = Vec::new();
    if builds_product {
        let formula = if place == 2 { LOSES_A_CENT } else { ROUNDS_UP };
        let guard =
            if part.round > 1 { "[ \"$2\" -gt 0 ] || { echo 'Nobody pays.' >&2; exit 2; }\n" } else { "" };
        let text = format!("#!/bin/sh\n{PRODUCT_MARK}, in cents.\n# Usage: TOTAL FRIENDS\n{guard}{formula}");
        files.extend(path_for(writes, "split.sh").map(|path| (path, text)));
    }
    let has_own_test = builds_product && definition.failing_checks().is_none() && place != 1;
    if writes_tests_only {
        files.extend(path_for(writes, "tests/split.sh").map(|path| (path, test(1000, 334))));
    } else if has_own_test && writes.matches("tests/split.sh") {
        files.push(("tests/split.sh".to_owned(), if place == 2 { test(900, 300) } else { test(1000, 334) }));
    }

    // So that the steps which have `paths` take place too.
    let later_paths = definition.steps[index..].iter().filter_map(|stage| stage.paths.as_ref());
    let mut others: Vec<String> = later_paths
        .filter_map(|paths| paths.examples().into_iter().find(|path| writes.matches(path)))
        .collect();
    others.extend(path_for(writes, &format!("{}.txt", part.step)).filter(|_| files.is_empty()));
    others.retain(|path| files.iter().all(|(own, _)| own != path) && !is_product_or_test(path));
    let note = format!("# Written by {} in round {} of the rehearsal.", part.role, part.round);
    files.extend(others.into_iter().map(|path| (path, note.clone())));

    let summary = match (writes_tests_only, builds_product, part.round) {
        (true, ..) => "Test that splitting a bill loses no cent",
        (_, true, 1) => "Split the bill between friends",
        (_, true, _) => "Refuse to split the bill between nobody",
        _ => "Add this step's part of the split",
    };
    let files: String = files.iter().map(|(path, text)| format!("@@ file {path}\n{text}\n")).collect();
    format!("@@ say\nWorking on it.\n{files}@@ report\n{summary}.\n@@ summary\n{summary}\n")
}

fn path_for(writes: &Patterns, usual: &str) -> Option<String> {
    if writes.matches(usual) { Some(usual.to_owned()) } else { writes.examples().into_iter().next() }
}

fn is_product_or_test(path: &str) -> bool {
    std::fs::read_to_string(path).is_ok_and(|text| !text.starts_with("# Written by"))
}

fn test(total: u32, share: u32) -> String {
    format!(
        "# A test of the rehearsal.\nsplit=$(git grep -l --untracked \"^{PRODUCT_MARK}\")\n\
         [ \"$(sh \"$split\" {total} 3)\" = {share} ]"
    )
}
