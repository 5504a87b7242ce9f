//! Runs one check, and reads how it ended from its exit code, its JUnit report and its output.

use std::path::{Path, PathBuf};

use tripdeck_agents::Ending;
use tripdeck_evidence::{Outcome, Tests};
use tripdeck_protocol::text::{self, counted, last_lines, listed_briefly};

use crate::config::CheckTable;
use crate::exec::sandbox::Program;
use crate::exec::{AttemptLog, Executor, Flow, Ran};
use crate::sys::{Result, files};

/// How much of a failing check's output is published, and so reaches the agent that fixes it.
pub(super) const PUBLISHED_LINES: usize = 200;
/// Of a passing one's. That is where a runner says how many tests it skipped.
const LINES_OF_A_PASS: usize = 8;
const MOST_EXPLAINED: usize = 20;
const LARGEST_REPORT: u64 = 64 * 1024 * 1024;

/// `program` starts its shell line at the root of a checkout. With `asks`, a failure after a refusal halts the run.
pub(super) fn run(
    executor: &Executor,
    mut program: Program,
    (name, check): (&str, &CheckTable),
    asks: bool,
    log: &AttemptLog,
) -> Flow<Outcome> {
    let outcome = Outcome { check: name.to_owned(), ..Outcome::default() };
    let root = program.folder.clone();
    program.folder.extend(&check.cwd);
    if !program.folder.is_dir() {
        let failure = format!("has no folder {}", check.cwd.as_deref().unwrap_or_default());
        return Ok(Outcome { failure: Some(failure), ..outcome });
    }
    if let Some(timeout) = check.timeout {
        program.timeout = timeout.0;
    }
    let report = check.junit.as_ref().map(|path| program.folder.join(path));
    report.iter().flat_map(|path| report_files(&root, path)).try_for_each(|path| files::remove(&path))?;

    let Ran { ending, output, lacks } = executor.launcher.run_logged(&program, &check.line(), log)?;
    if asks {
        let what = format!("the check `{name}` failed");
        executor.launcher.refusals.ask(&lacks, &what, &log.last_words(PUBLISHED_LINES), None)?;
    }
    let mut failure = match (ending, check.timeout) {
        (Ending::TimedOut, Some(timeout)) => Some(format!("timed out after {}", String::from(timeout))),
        (ending, _) => executor.launcher.failure(ending)?,
    };
    let mut tests = Tests::from_output(&executor.masks.output.mask(&output));
    if let Some((path, name)) = report.zip(check.junit.as_ref()) {
        match read_reports(executor, &report_files(&root, &path))? {
            Ok(reported) => {
                let count = reported.failed.len();
                failure =
                    failure.or((count > 0).then(|| format!("reports {}", counted(count, "failed test"))));
                tests = Tests { errors: tests.errors, ..reported };
            }
            Err(why) => failure = failure.or(Some(format!("left no JUnit report in {name}: {why}"))),
        }
    }
    let log = if failure.is_some() { complaint(&tests, log) } else { log.last_words(LINES_OF_A_PASS) };
    Ok(Outcome { failure, log, tests, ..outcome })
}

/// The file, or those in the folder. A check may have left a link there, which is not followed out of the checkout.
fn report_files(root: &Path, path: &Path) -> Vec<PathBuf> {
    let mut found = files::readable_entries(path);
    found.retain(|entry| entry.extension().is_some_and(|ending| ending == "xml"));
    found.push(path.to_owned());
    let root = tripdeck_git::folders::real(root);
    found
        .retain(|file| dunce::canonicalize(file).is_ok_and(|real| real.starts_with(&root) && real.is_file()));
    found
}

fn read_reports(executor: &Executor, paths: &[PathBuf]) -> Result<std::result::Result<Tests, String>> {
    let mut all = String::new();
    for path in paths {
        if all.len() as u64 + path.metadata().map_or(0, |found| found.len()) > LARGEST_REPORT {
            return Ok(Err(format!("it is larger than {} MB", LARGEST_REPORT >> 20)));
        }
        all += &text::decode_lossy(&files::read(path)?.unwrap_or_default());
    }
    if paths.is_empty() {
        return Ok(Err("there is no such file".to_owned()));
    }
    Ok(Tests::from_junit(&executor.masks.output.mask(&all)))
}

/// What the runner said of each failing test or, without a report, the end of its output.
fn complaint(tests: &Tests, log: &AttemptLog) -> String {
    let names: Vec<String> = tests.failed.keys().cloned().collect();
    if tests.failed.values().all(String::is_empty) {
        let output = log.last_words(PUBLISHED_LINES);
        let has_all = names.iter().all(|name| output.contains(name));
        return if has_all { output } else { format!("Failing: {}\n{output}", listed_briefly(&names)) };
    }
    let explained = tests.failed.iter().take(MOST_EXPLAINED).map(|(name, why)| {
        let first = why.lines().next().unwrap_or_default();
        let rest = last_lines(&why[first.len()..], 25);
        format!("FAILED {name}\n{first}\n{}", rest.trim_start_matches('\n')).trim_end().to_owned()
    });
    let mut parts: Vec<String> = explained.collect();
    if let Some(rest) = names.get(MOST_EXPLAINED..).filter(|rest| !rest.is_empty()) {
        parts.push(format!("Also failing: {}", listed_briefly(rest)));
    }
    parts.join("\n\n")
}
