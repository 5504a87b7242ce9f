//! The tools that a Python project says it runs, wherever it says so.

use serde_json::Value;
use tripdeck_protocol::pattern;

use super::super::ci::Said;
use super::super::project::{Project, entries, texts};
use super::super::{Source, tasks};
use super::packages::List;
use super::tox;

const PRE_COMMIT: &str = ".pre-commit-config.yaml";

/// Each begins with the tool itself, and not with what starts it.
pub(super) fn all(project: &Project, settings: &Value, in_ci: &[Said]) -> Vec<Said> {
    let mut said = [tox::commands(project, settings), in_ci.to_vec(), tasks::commands(project)].concat();
    for (_, task) in entries(&settings["tool"]["poe"]["tasks"]) {
        let steps = task["sequence"].as_array().into_iter().flatten().chain([task]);
        let lines: Vec<&str> = steps.filter_map(|step| step.as_str().or(step["cmd"].as_str())).collect();
        said.extend(Said::all_in(&lines.join("\n"), &Source::Settings("pyproject.toml".to_owned())));
    }
    said.extend(of_pre_commit(project, settings));
    said.iter_mut().for_each(|command| drop(command.words.drain(..starters(&command.words))));
    said
}

/// How many words come before the tool.
fn starters(words: &[String]) -> usize {
    let starts = pattern!(r"^(?:uvx?|poetry|pdm|hatch|pipenv|coverage|python[\d.]*)$");
    let is_tool = pattern!(r"^(?:pytest|unittest|ruff|black|flake8|mypy|pip)$");
    let tool = || {
        let is_an_options_value =
            |index: usize| ["--with", "--group", "--extra"].contains(&words[index - 1].as_str());
        (1..words.len()).find(|index| is_tool.is_match(&words[*index]) && !is_an_options_value(*index))
    };
    let only_installs =
        words.iter().take(2).any(|word| ["add", "sync", "install", "tool"].contains(&word.as_str()));
    if words.first().is_some_and(|word| starts.is_match(word)) && !only_installs {
        tool().unwrap_or(0)
    } else {
        0
    }
}

/// Its hooks fix what they can. Here they only judge.
fn of_pre_commit(project: &Project, settings: &Value) -> Vec<Said> {
    let config = project.data(PRE_COMMIT);
    let hooks = config["repos"]
        .as_array()
        .into_iter()
        .flatten()
        .flat_map(|repo| repo["hooks"].as_array().into_iter().flatten());
    let lines = hooks.filter_map(|hook| match hook["id"].as_str()? {
        "ruff" | "ruff-check" => Some("ruff check"),
        "ruff-format" => Some("ruff format --check"),
        "black" => Some("black --check ."),
        "flake8" => Some("flake8 --extend-exclude .venv"),
        "mypy" if !texts(&settings["tool"]["mypy"]["files"]).is_empty() => Some("mypy"),
        _ => None,
    });
    Said::all_in(&lines.collect::<Vec<_>>().join("\n"), &Source::Settings(PRE_COMMIT.to_owned()))
}

/// A test runner's words without those for coverage, reports and workers, which need plugins and leave files.
pub(super) fn without_reports(words: &[String]) -> Vec<&String> {
    let is_dropped = pattern!(
        r"^(?:--(?:cov|junit|html|durations|numprocesses|dist|color|basetemp|report)|-n|-v+$|--verbose)"
    );
    let takes_no_value = pattern!(r"=|^-v|^-n.|^--verbose|^--cov-(?:branch|append)");
    let mut kept = Vec::new();
    let mut words = words.iter().peekable();
    while let Some(word) = words.next() {
        if !is_dropped.is_match(word) {
            kept.push(word);
        } else if !takes_no_value.is_match(word) {
            words.next_if(|next| !next.starts_with('-'));
        }
    }
    kept
}

/// For a project that names pytest in no list: what its own command installs beside it, or else pytest alone.
pub(super) fn installs_pytest(project: &Project, said: &[Said]) -> Vec<List> {
    let installs = said.iter().filter(|command| command.starts_with(&["pip", "install"]));
    let mut with_pytest =
        installs.filter(|command| command.words.iter().any(|word| word.starts_with("pytest")));
    let words = with_pytest.next().map(|command| &command.words[2..]).unwrap_or_default();
    let packages =
        words.iter().filter(|word| !word.starts_with(['-', '.']) && !project.has(word) && *word != "pytest");
    packages.cloned().chain(["pytest".to_owned()]).map(List::Package).collect()
}
