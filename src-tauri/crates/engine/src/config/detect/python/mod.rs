//! uv, Poetry and plain pip, with pytest or unittest. The packages always go into `.venv`.

mod commands;
mod ini;
mod packages;
mod tox;

use serde_json::Value;
use tripdeck_protocol::pattern;

use super::ci::Said;
use super::project::{Project, quoted, texts};
use super::{Found, FoundCheck, Source, manners};
use packages::{List, Packages};

const MANIFESTS: [&str; 7] = [
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "requirements-dev.txt",
    "tox.ini",
    "pytest.ini",
];
const ACTIVATE: &str = ". .venv/bin/activate && ";
/// Git ignores that folder, so the report is no change when an agent runs the check.
const REPORT: &str = ".venv/junit.xml";
/// Each with its package, and the words that start it.
const LINTERS: [(&str, &str, &[&str]); 5] = [
    ("ruff", "ruff", &["ruff", "check"]),
    ("format", "ruff", &["ruff", "format"]),
    ("black", "black", &["black"]),
    ("flake8", "flake8", &["flake8"]),
    ("mypy", "mypy", &["mypy"]),
];

#[derive(Clone, Copy, PartialEq)]
enum Installer {
    Uv,
    Poetry,
    Pip,
}

pub(super) fn find(project: &Project, in_ci: &[Said]) -> Found {
    let Some(manifest) = project.first_of(&MANIFESTS) else { return without_manifest(project) };
    let settings = project.data("pyproject.toml");
    let said = commands::all(project, &settings, in_ci);
    let packages = Packages::of(project, &settings);
    let installer = installer(project, &settings, in_ci);
    let start = match installer {
        Installer::Uv => "uv run --no-sync ",
        Installer::Poetry => "poetry run ",
        Installer::Pip => ACTIVATE,
    };

    let mut checks = Vec::new();
    let mut wanted = tox::installs(project, &settings);
    // A new release of a linter has new rules, so only one that the project pins passes on every day.
    let is_locked = installer != Installer::Pip && project.first_of(&["uv.lock", "poetry.lock"]).is_some();
    for (name, package, words) in LINTERS {
        let only_checks = |command: &&Said| manners::instead_of_rewriting(&command.line()).is_none();
        let command = said.iter().filter(|command| command.starts_with(words)).find(only_checks);
        let list = packages.list_with(package).filter(|_| is_locked || packages.pins(package));
        if let Some((command, list)) = command.zip(list) {
            let flag = if name == "ruff" { " --no-fix" } else { "" };
            checks.push(FoundCheck::new(
                name,
                format!("{start}{}{flag}", quoted(&command.words)),
                command.source.clone(),
            ));
            wanted.push(list);
        }
    }
    if let Some(check) = tests(project, &said, &packages, start, manifest) {
        let needs_pytest = check.name == "pytest";
        wanted.extend(packages.list_for_tests());
        if needs_pytest && !wanted.iter().any(|list| packages.has(list, "pytest")) {
            wanted.extend(
                packages
                    .list_with("pytest")
                    .map_or_else(|| commands::installs_pytest(project, &said), |list| vec![list]),
            );
        }
        checks.push(check);
    }

    let is_python_project = settings["project"].is_object() || settings["tool"]["poetry"].is_object();
    if checks.is_empty() && !is_python_project {
        return Found::default();
    }
    let lock = project.first_of(&["uv.lock", "poetry.lock"]).filter(|_| is_locked);
    let install = install(project, &settings, installer, &wanted);
    Found { checks, activation: Some(ACTIVATE), ..Found::installing(install, lock.unwrap_or(manifest)) }
}

fn installer(project: &Project, settings: &Value, in_ci: &[Said]) -> Installer {
    let names_uv = project.has("uv.lock")
        || settings["tool"]["uv"].is_object()
        || in_ci.iter().any(|command| command.starts_with(&["uv"]));
    if project.has("poetry.lock") || settings["tool"]["poetry"]["dependencies"].is_object() {
        Installer::Poetry
    } else if (settings["project"].is_object() || is_uv_workspace(settings))
        && names_uv
        && (project.has_tool)("uv")
    {
        Installer::Uv
    } else {
        Installer::Pip
    }
}

fn is_uv_workspace(settings: &Value) -> bool {
    settings["tool"]["uv"]["workspace"].is_object()
}

/// The folder whose files are tests, which is empty for the root.
fn test_folder(project: &Project) -> Option<&'static str> {
    let is_test = |name: &String| pattern!(r"^(?:test\w*|\w+_test|conftest)\.py$").is_match(name);
    let has_tests = |folder: &str| project.names(folder).iter().any(is_test);
    let has_some_below =
        |folder: &str| project.names(folder).iter().any(|name| has_tests(&format!("{folder}/{name}")));
    ["tests", "test", "testing", ""]
        .into_iter()
        .find(|folder| has_tests(folder) || (!folder.is_empty() && has_some_below(folder)))
}

fn tests(
    project: &Project,
    said: &[Said],
    packages: &Packages,
    start: &str,
    manifest: &str,
) -> Option<FoundCheck> {
    let pytest = |words: String, source| {
        FoundCheck::of_tests("pytest", format!("{start}{words} --junitxml={REPORT}"), source)
            .with_report(REPORT)
    };
    let runs_tests = |command: &&Said| command.starts_with(&["pytest"]) || command.starts_with(&["unittest"]);
    if let Some(command) = said.iter().find(runs_tests) {
        let words = format!("python -m {}", quoted(commands::without_reports(&command.words)));
        let words =
            if command.variables.is_empty() { words } else { format!("env {}", command.with_words(&words)) };
        return Some(if command.starts_with(&["pytest"]) {
            pytest(words, command.source.clone())
        } else {
            FoundCheck::of_tests("unittest", format!("{start}{words}"), command.source.clone())
        });
    }
    let source = Source::Guess(manifest.to_owned());
    let has_pytest = packages.list_with("pytest").is_some() || project.has("pytest.ini");
    if project.has("manage.py") && !has_pytest {
        return Some(FoundCheck::of_tests("django", format!("{start}python manage.py test"), source));
    }
    let is_in_a_package = || {
        project.has("packages")
            || project.names("").iter().any(|name| test_folder(&project.inside(name)).is_some())
    };
    (test_folder(project).is_some() || (has_pytest && (project.has("src") || is_in_a_package())))
        .then(|| pytest("python -m pytest".to_owned(), source))
}

/// Scripts that need nothing installed.
fn without_manifest(project: &Project) -> Found {
    let Some(folder) = test_folder(project) else { return Found::default() };
    let names = project.names(folder);
    let texts: String = names
        .iter()
        .filter(|name| name.ends_with(".py"))
        .map(|name| project.text(format!("{folder}/{name}").trim_start_matches('/')))
        .collect();
    if !texts.contains("unittest") || texts.contains("pytest") {
        return Found::default();
    }
    let run = format!("python3 -m unittest discover {folder}");
    let source = Source::Guess("the names of its tests".to_owned());
    Found { checks: vec![FoundCheck::of_tests("unittest", run.trim_end(), source)], ..Found::default() }
}

fn install(project: &Project, settings: &Value, installer: Installer, wanted: &[List]) -> String {
    let [mut extras, mut groups, mut others] = [(); 3].map(|()| indexmap::IndexSet::<String>::new());
    if installer == Installer::Pip && project.has("requirements.txt") {
        others.insert("-r requirements.txt".to_owned());
    }
    for list in wanted {
        match list {
            List::Main => false,
            List::Extra(name) => extras.insert(name.clone()),
            List::Group(name) => groups.insert(quoted([name])),
            List::File(path) => others.insert(quoted(["-r", path])),
            List::Package(requirement) => others.insert(quoted([requirement])),
        };
    }
    let each = |option: &str, names: &indexmap::IndexSet<String>| {
        names.iter().map(|name| format!(" {option}{name}")).collect::<String>()
    };
    let quoted_extras = extras.iter().map(|name| quoted([name])).collect();
    let then = |program: &str| {
        if others.is_empty() { String::new() } else { format!(" && {program}{}", each("", &others)) }
    };
    match installer {
        Installer::Uv => {
            format!(
                "uv sync{}{}{}{}",
                if is_uv_workspace(settings) { " --all-packages" } else { "" },
                each("--extra ", &quoted_extras),
                each("--group ", &groups),
                then("uv pip install --python .venv")
            )
        }
        // Poetry would take the environment that the user has activated for this checkout's.
        Installer::Poetry => format!(
            "env -u VIRTUAL_ENV POETRY_VIRTUALENVS_IN_PROJECT=true poetry install{}{}{}",
            each("--extras ", &quoted_extras),
            each("--with ", &groups),
            then(".venv/bin/pip install")
        ),
        Installer::Pip => {
            let own = own_packages(project, settings, &Vec::from_iter(extras));
            // Older versions do not know groups.
            let upgrade = if groups.is_empty() { "" } else { " && .venv/bin/pip install --upgrade pip" };
            let all = format!("{own}{}{}", each("--group ", &groups), each("", &others));
            let install = if all.is_empty() { all } else { format!(" && .venv/bin/pip install{all}") };
            format!("python3 -m venv .venv{upgrade}{install}")
        }
    }
}

/// The project itself or, if it is an application that cannot be built, what it depends on.
fn own_packages(project: &Project, settings: &Value, extras: &[String]) -> String {
    let table = &settings["project"];
    if project.has("setup.py")
        || settings["build-system"].is_object()
        || (table.is_object() && project.has("src"))
    {
        let itself = if extras.is_empty() { ".".to_owned() } else { format!(".[{}]", extras.join(",")) };
        return format!(" -e {}", quoted([itself]));
    }
    let lists =
        extras.iter().map(|name| &table["optional-dependencies"][name]).chain([&table["dependencies"]]);
    lists.flat_map(texts).map(|requirement| format!(" {}", quoted([requirement]))).collect()
}
