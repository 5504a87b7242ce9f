//! A project's own ways to check itself: a Makefile, a justfile, and the scripts that its CI starts.

use std::collections::BTreeSet;

use tripdeck_protocol::pattern;

use super::ci::Said;
use super::project::Project;
use super::{Found, FoundCheck, Source, is_check_name, manners};

const RUNNERS: [(&str, &[&str]); 2] =
    [("make", &["GNUmakefile", "Makefile", "makefile"]), ("just", &["justfile", "Justfile", ".justfile"])];

struct Task {
    name: String,
    run: String,
    /// Its commands, with those of the tasks that it needs.
    recipe: String,
    source: Source,
}

impl Task {
    /// Whether it only judges the code, and installs, publishes or rewrites nothing.
    fn only_checks(&self) -> bool {
        let does_more = pattern!(
            r"(?:^|[\s(;&|])(?:docker|docker-compose|podman|sudo|install|curl|wget|publish|tox|nox|git push)(?:\s|$)"
        );
        !does_more.is_match(&self.recipe)
            && manners::instead_of_rewriting(&self.recipe).is_none()
            && manners::flag_against_watching(&self.recipe).is_none()
    }

    fn runs_tests(&self) -> bool {
        // A linter may be given the folder `tests`.
        let runner = pattern!(
            r"(?mx) \b(?:pytest|unittest|ctest|rspec|vitest|jest|mocha|nextest)\b
                  | \b(?:cargo|go|npm|pnpm|yarn|bun|run|rake|make|just|mvnw?|gradlew?|manage\.py)\ tests?\b
                  | ^\s*(?:(?:ba)?sh\ |python3?\ |node\ )?(?:\S*[/_-]tests?\b|tests?[/_.])"
        );
        pattern!(r"test|unit|spec").is_match(&self.name) || runner.is_match(&self.recipe)
    }
}

/// The commands of a task and of those that it needs, if the file has it.
fn recipe(text: &str, task: &str) -> Option<String> {
    let rule = pattern!(
        r"(?m)^@?([\w./% -]+?)(?: [*+]?\w+=\S+| [*+]\w+)* *::?( [^=\n]*)?\n((?:[ \t]+.*\n|#.*\n|\n)*)"
    );
    let text = format!("{}\n", text.replace("\\\n", " "));
    let mut commands = None;
    let mut seen = BTreeSet::new();
    let mut due = vec![task.to_owned()];
    while let Some(name) = due.pop() {
        if !seen.insert(name.clone()) {
            continue;
        }
        for found in
            rule.captures_iter(&text).filter(|found| found[1].split(' ').any(|target| target == name))
        {
            let needed =
                found.get(2).and_then(|needed| needed.as_str().split('#').next()).unwrap_or_default();
            due.extend(needed.split_whitespace().map(str::to_owned));
            let lines = found[3].lines().map(|line| line.trim().trim_start_matches(['@', '-']));
            commands
                .get_or_insert_with(String::new)
                .extend(lines.filter(|line| !line.starts_with('#')).map(|line| format!("{line}\n")));
        }
    }
    commands
}

fn named(project: &Project, runner: &str, name: &str) -> Option<Task> {
    let (_, files) = RUNNERS.into_iter().find(|(program, _)| *program == runner)?;
    let file = project.first_of(files)?;
    let recipe = recipe(&project.text(file), name)?;
    Some(Task {
        name: name.to_owned(),
        run: format!("{runner} {name}"),
        recipe,
        source: Source::Settings(file.to_owned()),
    })
}

fn of_tests(project: &Project) -> impl Iterator<Item = Task> {
    let names = ["test", "tests", "check"].into_iter();
    names
        .flat_map(move |name| RUNNERS.into_iter().filter_map(move |(runner, _)| named(project, runner, name)))
}

pub(super) fn has_tests(project: &Project) -> bool {
    of_tests(project).any(|task| task.only_checks())
}

/// What the tasks for tests and lints would run.
pub(super) fn commands(project: &Project) -> Vec<Said> {
    let lints = RUNNERS.into_iter().filter_map(|(runner, _)| named(project, runner, "lint"));
    of_tests(project).chain(lints).flat_map(|task| Said::all_in(&task.recipe, &task.source)).collect()
}

fn started_by(project: &Project, command: &Said) -> Vec<Task> {
    let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
    let source = || command.source.clone();
    match words[..] {
        [runner @ ("make" | "just"), ref names @ ..] => {
            let tasks = names.iter().filter_map(|name| named(project, runner, name));
            tasks.map(|task| Task { source: source(), ..task }).collect()
        }
        ["sh" | "bash", script] | [script] if project.has(script) => {
            let name = script.rsplit('/').next().unwrap_or_default().trim_end_matches(".sh").to_owned();
            vec![Task { name, run: command.line(), recipe: project.text(script), source: source() }]
        }
        _ => Vec::new(),
    }
}

/// Puts the project's own task for tests in the place of a command that is less surely meant, and adds CI's lints.
pub(super) fn prefer(project: &Project, said: &[Said], found: &mut Found) {
    let in_ci = said.iter().flat_map(|command| started_by(project, command));
    let (tests, lints): (Vec<Task>, Vec<Task>) =
        in_ci.filter(|task| is_check_name(&task.name) && task.only_checks()).partition(Task::runs_tests);
    let activation = found.activation.unwrap_or_default();

    let has_its_tools = |task: &Task| {
        let programs = task.recipe.lines().filter_map(|line| line.split_whitespace().next());
        programs.into_iter().all(project.has_tool)
    };
    for task in lints.into_iter().filter(has_its_tools) {
        if found.checks.iter().all(|check| check.name != task.name) {
            found.add_check(FoundCheck::new(&task.name, format!("{activation}{}", task.run), task.source));
        }
    }

    // `make check` may only lint, and then does not stand for the tests that were found.
    let lacks_tests = found.checks.iter().all(|check| !check.is_test);
    let own = of_tests(project).filter(|task| task.runs_tests() || lacks_tests);
    let is_new = |task: &Task| found.checks.iter().all(|check| check.is_test || check.name != task.name);
    let Some(task) = tests.into_iter().chain(own).filter(is_new).find(Task::only_checks) else { return };
    let gives_way = |check: &FoundCheck| match check.source {
        Source::Guess(_) => true,
        Source::Settings(_) => matches!(task.source, Source::Ci(_)),
        Source::Ci(_) => false,
    };
    if found.checks.iter().filter(|check| check.is_test).all(gives_way) {
        found.checks.retain(|check| !check.is_test);
        let is_test = task.runs_tests();
        let check = FoundCheck::new(&task.name, format!("{activation}{}", task.run), task.source);
        found.add_check(FoundCheck { is_test, ..check });
    }
}
