//! What tox and nox would install and run. They are not started, since they want every Python that the project supports.

use serde_json::Value;
use tripdeck_protocol::pattern;

use super::super::Source;
use super::super::ci::Said;
use super::super::project::{Project, entries, quoted, texts};
use super::ini::ini_lines;
use super::packages::List;

/// Those of every environment, the one for tests first.
pub(super) fn commands(project: &Project, settings: &Value) -> Vec<Said> {
    let ini = project.text("tox.ini");
    let sections = pattern!(r"(?m)^\[(testenv:.*)\]").captures_iter(&ini).map(|found| found[1].to_owned());
    let lines = ["testenv".to_owned()]
        .into_iter()
        .chain(sections)
        .flat_map(|section| ini_lines(&ini, &section, "commands"));
    let mut said = plain(lines, "tox.ini");

    let table = &settings["tool"]["tox"];
    let environments = [&table["env_run_base"]]
        .into_iter()
        .chain(entries(&table["env"]).map(|(_, environment)| environment));
    let lists = environments.flat_map(|environment| environment["commands"].as_array().into_iter().flatten());
    said.extend(plain(lists.map(|words| texts(words).join(" ")), "pyproject.toml"));

    let nox = project.text("noxfile.py");
    let runs = pattern!(r"session\.run\(([^)]*)").captures_iter(&nox).map(|call| quoted(literals(&call[1])));
    said.extend(plain(runs, "noxfile.py"));
    said
}

/// What the environment for tests has beside the project.
pub(super) fn installs(project: &Project, settings: &Value) -> Vec<List> {
    let ini = project.text("tox.ini");
    let of = |key: &str| {
        let in_toml = texts(&settings["tool"]["tox"]["env_run_base"][key]).into_iter().map(str::to_owned);
        let lines = ini_lines(&ini, "testenv", key)
            .into_iter()
            .map(|line| line.replace("{toxinidir}/", ""))
            .chain(in_toml);
        // The others are for some environments only.
        lines.filter(|line| !line.contains(['{', ':'])).collect::<Vec<_>>()
    };
    let names = |key| {
        of(key)
            .join(",")
            .split(',')
            .map(str::trim)
            .filter(|name| !name.is_empty())
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    let mut lists: Vec<List> = names("extras").into_iter().map(List::Extra).collect();
    lists.extend(names("dependency_groups").into_iter().map(List::Group));
    for line in of("deps") {
        match line.strip_prefix("-r") {
            Some(path) => lists.push(List::File(path.trim().to_owned())),
            None if !line.starts_with(['-', '.']) => lists.push(List::Package(line)),
            None => {}
        }
    }
    lists
}

/// The texts at the start of a call's arguments.
fn literals(arguments: &str) -> Vec<&str> {
    let words = arguments.split(',').map(str::trim);
    words.map_while(|word| word.strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])).collect()
}

/// Fills in what tox would, and leaves out the words that need more.
fn plain(lines: impl Iterator<Item = String>, file: &str) -> Vec<Said> {
    let filled = lines.map(|line| {
        let line = pattern!(r"\{(?:posargs|\[\]):?([^{}]*)\}").replace_all(&line, "$1");
        let line = pattern!(r"\{env_?python\}").replace_all(&line, "python").replace("{toxinidir}/", "");
        line.split_whitespace().filter(|word| !word.contains(['{', '}'])).collect::<Vec<_>>().join(" ")
    });
    Said::all_in(&filled.collect::<Vec<_>>().join("\n"), &Source::Settings(file.to_owned()))
}
