//! Holds the changed lines against the coverage reports that the checks have produced on that very code.

mod code;
mod places;
mod report;

use std::collections::{BTreeMap, BTreeSet};

use tripdeck_plugin::checks::{self, CheckResult, Ending};
use tripdeck_plugin::{
    Context, Decision, Diff, FileChange, Finding, Globs, Manifest, Plugin, Result, RolePolicy, Setting,
    Settings, Severity, Validator, check_files, manifest, tracked,
};

use places::Tracked;
use report::Lines;

const NOT_PRODUCT: [&str; 12] = [
    "{test,tests,__tests__,spec,e2e,testdata,benches,examples,docs}/",
    "*.{test,spec,stories,config}.*",
    "*_{test,spec}.*",
    "test_*.py",
    "{test,tests}.*",
    "*{Test,Tests}.*",
    "*.Tests/",
    "*.d.ts",
    ".*",
    "{conftest,setup,noxfile}.py",
    "build.rs",
    "vendor/",
];

const NAME_THE_REPORT: &str = "In tripdeck.toml, have a check write an LCOV or Cobertura file, and name it in that \
     check's table, as in `produces = [\"coverage/lcov.info\"]`.";

/// Of the ranges of lines in one finding.
const MOST_RANGES: usize = 20;

pub struct Coverage;

tripdeck_plugin::export!(Coverage: Validator, RolePolicy);

impl Plugin for Coverage {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::number(
                "minimum",
                80.0,
                "The percentage of the changed lines that the tests must run",
            ))
            .setting(Setting::severity(
                "unmeasured",
                "What new code is that no report shows: in a file that none names, or marked to be left out",
            ))
            .setting(Setting::texts(
                "ignore",
                &[],
                "Paths to leave out beside tests, examples and tools' settings; `!path` takes one back in",
            ))
            .setting(Setting::texts(
                "repos",
                &[],
                "In a ticket, the repositories that it applies to; all if empty",
            ))
            .sees_checks()
            .reads_check_files()
            .reads_tracked_files()
    }

    fn check_settings(settings: &Settings) -> Result<()> {
        if !(0.0..=100.0).contains(&settings.number("minimum")) {
            return Err("`minimum` is a percentage, from 0 to 100".to_owned());
        }
        ignored(settings).map(drop)
    }
}

impl RolePolicy for Coverage {
    fn instructions(context: &Context) -> Result<Option<String>> {
        let minimum = context.settings.number("minimum");
        Ok(applies(context).then(|| {
            format!("The project's tests must run at least {minimum}% of the lines of code that the change adds or edits.")
        }))
    }

    /// No agent can fix the configuration, so none is paid to try.
    fn judge_gate(context: &Context, gate: &str, _run: &Diff) -> Result<Vec<Decision>> {
        let is_hopeless = gate == "turn" && applies(context) && producers().is_empty();
        let denial = || Decision::deny(format!("No check produces a coverage report. {NAME_THE_REPORT}"));
        Ok(Vec::from_iter(is_hopeless.then(denial)))
    }
}

impl Validator for Coverage {
    fn check_diff(context: &Context, diff: &Diff) -> Result<Vec<Finding>> {
        let results = checks::results();
        // After a turn the checks are still to come, and then this is called again.
        if !applies(context) || (results.is_none() && context.role.is_some()) {
            return Ok(Vec::new());
        }
        let ignored = ignored(&context.settings)?;
        let is_changed =
            |file: &&FileChange| file.added_lines().next().is_some() && !ignored.matches(&file.path);
        let changed: Vec<&FileChange> = diff.files.iter().filter(is_changed).collect();
        if changed.is_empty() {
            return Ok(Vec::new());
        }

        let paths = tracked::paths()?;
        let has_code = changed.iter().any(|file| code::language(&file.path).is_some());
        Ok(match measure(results.as_deref(), &Tracked::new(&paths)) {
            Ok(measured) => judge(&context.settings, &changed, &measured),
            Err(missing) if has_code => vec![missing],
            Err(_) => Vec::new(),
        })
    }
}

fn applies(context: &Context) -> bool {
    let repos = context.settings.texts("repos");
    repos.is_empty() || context.repo.as_ref().is_none_or(|repo| repos.contains(repo))
}

fn ignored(settings: &Settings) -> Result<Globs> {
    let own = settings.texts("ignore").iter().map(String::as_str);
    Globs::new(&NOT_PRODUCT.into_iter().chain(own).collect::<Vec<_>>())
}

fn producers() -> Vec<String> {
    checks::configured()
        .into_iter()
        .filter(|check| !check.produces.is_empty())
        .map(|check| check.name)
        .collect()
}

/// The lines of each file over all reports, or why those are not known.
fn measure<'a>(
    results: Option<&[CheckResult]>,
    tracked: &Tracked<'a>,
) -> std::result::Result<BTreeMap<&'a str, Lines>, Finding> {
    let unknown = |why: &str| Finding::error(format!("Coverage was not measured, since {why}."));
    let Some(results) = results else {
        return Err(unknown("the checks have not run on this code")
            .fix("Run them first. For a branch, `tripdeck check --base REF --evidence` does."));
    };
    let producers = producers();
    let mut has_run = false;
    for name in &producers {
        match results.iter().find(|result| result.name == *name).map(|result| &result.ending) {
            Some(Ending::Passed) => has_run = true,
            Some(Ending::Skipped) => {}
            _ => return Err(unknown(&format!("the check `{name}` has not passed")).fix("Make it pass.")),
        }
    }
    // The change is outside the paths of every check that measures.
    if !has_run && !producers.is_empty() {
        return Ok(BTreeMap::new());
    }

    let mut measured: BTreeMap<&str, Lines> = BTreeMap::new();
    // For each check that has a report, whether any names a file.
    let mut has_measured: BTreeMap<String, bool> = BTreeMap::new();
    for file in check_files::all() {
        let Some(report) = report::parse(&file.text()) else { continue };
        let report = report.map_err(|why| unknown(&format!("{} cannot be read: {why}", file.path)))?;
        let placed = tracked.place(&report, &file);
        *has_measured.entry(file.check).or_default() |= !placed.is_empty();
        for (path, lines) in placed {
            let known = measured.entry(path).or_default();
            lines.iter().for_each(|(number, has_run)| report::add(known, *number, *has_run));
        }
    }
    if has_measured.is_empty() {
        return Err(unknown("no check has produced a report in LCOV or Cobertura").fix(NAME_THE_REPORT));
    }
    if let Some((check, _)) = has_measured.iter().find(|(_, has_measured)| !**has_measured) {
        return Err(unknown(&format!("the report of `{check}` names no file of the repository"))
            .fix("Have the tests run the code, and the coverage tool measure the sources."));
    }
    Ok(measured)
}

fn judge(settings: &Settings, changed: &[&FileChange], measured: &BTreeMap<&str, Lines>) -> Vec<Finding> {
    let languages: BTreeSet<&str> = measured.keys().filter_map(|path| code::language(path)).collect();
    let mut findings = Vec::new();
    let mut missed = Vec::new();
    let mut total = 0;
    for file in changed {
        let is_measured = code::language(&file.path).is_some_and(|language| languages.contains(language));
        for line in if is_measured { code::new_exclusions(file) } else { Vec::new() } {
            let finding = Finding::new(
                settings.severity("unmeasured"),
                "This line keeps code out of the coverage report.",
            );
            findings.push(finding.at(&file.path, line).fix("Remove the mark, and test the code."));
        }
        if let Some(lines) = measured.get(file.path.as_str()) {
            let mut numbers: Vec<u32> = file.added_lines().map(|(number, _)| number).collect();
            numbers.retain(|number| lines.contains_key(number));
            total += numbers.len();
            numbers.retain(|number| !lines[number]);
            missed.push((&file.path, numbers));
        } else if is_measured && let Some(line) = code::first_to_run(file) {
            let finding =
                Finding::new(settings.severity("unmeasured"), "No coverage report names this file.");
            findings.push(finding.at(&file.path, line).fix("Add a test that loads and runs its new code."));
        }
    }

    let run = total - missed.iter().map(|(_, numbers)| numbers.len()).sum::<usize>();
    let minimum = settings.number("minimum");
    let is_enough = (run * 100) as f64 >= minimum * total as f64;
    for (path, numbers) in missed.iter().filter(|(_, numbers)| !numbers.is_empty()) {
        let message = format!("No test runs the changed {}.", named(numbers));
        let finding = Finding::new(if is_enough { Severity::Warning } else { Severity::Error }, message);
        let share = format!("The tests run {run} of the {total} changed lines ({}%)", run * 100 / total);
        let fix =
            if is_enough { format!("{share}.") } else { format!("{share}. Add tests, to reach {minimum}%.") };
        findings.push(finding.at(path, numbers[0]).fix(fix));
    }
    findings
}

/// As in `lines 3-5, 9`.
fn named(numbers: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    let ranges: Vec<String> = numbers.chunk_by(|one, next| one + 1 == *next).map(range).collect();
    let more = if ranges.len() > MOST_RANGES { " and more" } else { "" };
    let noun = if numbers.len() == 1 { "line" } else { "lines" };
    format!("{noun} {}{more}", ranges[..ranges.len().min(MOST_RANGES)].join(", "))
}
