//! The commands that a project's CI runs on a change.

use serde_json::Value;
use tripdeck_protocol::pattern;

use super::Source;
use super::project::{Project, entries, quoted, texts};

const WORKFLOWS: &str = ".github/workflows";
const PIPELINES: [&str; 2] = [".gitlab-ci.yml", ".travis.yml"];

/// One plain command that the project has written down: no pipe, variable or template is in it.
#[derive(Debug, Clone)]
pub(super) struct Said {
    /// The assignments before the program.
    pub variables: Vec<String>,
    pub words: Vec<String>,
    pub source: Source,
}

impl Said {
    /// The plain commands of a script, as far as they run in its first folder.
    pub fn all_in(script: &str, source: &Source) -> Vec<Self> {
        let script = script.replace("\\\n", " ");
        let commands = script.lines().flat_map(|line| line.split("&&")).map(str::trim);
        commands
            .take_while(|command| !pattern!(r"^\(?(?:cd|pushd) ").is_match(command))
            .filter_map(|command| {
                let mut words = shlex::split(command)?;
                let program = words.iter().position(|word| !pattern!(r"^\w+=").is_match(word))?;
                let is_plain = !words.iter().any(|word| pattern!(r"[$`|;]|^\d?[<>&]").is_match(word));
                is_plain.then(|| Self {
                    variables: words.drain(..program).collect(),
                    words,
                    source: source.clone(),
                })
            })
            .collect()
    }

    pub fn starts_with(&self, words: &[&str]) -> bool {
        self.words.len() >= words.len() && self.words.iter().zip(words).all(|(own, word)| own == word)
    }

    pub fn line(&self) -> String {
        self.with_words(&quoted(&self.words))
    }

    /// Other words after its variables.
    pub fn with_words(&self, words: &str) -> String {
        let assignments = self.variables.iter().filter_map(|assignment| assignment.split_once('='));
        assignments
            .map(|(name, value)| format!("{name}={} ", quoted([value])))
            .chain([words.to_owned()])
            .collect()
    }
}

pub(super) fn commands(project: &Project) -> Vec<Said> {
    let mut said = Vec::new();
    for name in project.names(WORKFLOWS).iter().filter(|name| is_about_changes(name)) {
        let file = format!("{WORKFLOWS}/{name}");
        let workflow = project.data(&file);
        let source = Source::Ci(file);
        for script in github_scripts(&workflow) {
            said.extend(Said::all_in(script, &source));
        }
    }
    for file in PIPELINES {
        let pipeline = project.data(file);
        let jobs = entries(&pipeline).filter(|(name, _)| is_about_changes(name)).map(|(_, job)| job);
        for job in jobs.chain([&pipeline]) {
            said.extend(Said::all_in(&texts(&job["script"]).join("\n"), &Source::Ci(file.to_owned())));
        }
    }
    said
}

/// The files of its CI that are about changes, each with its text.
fn files(project: &Project) -> impl Iterator<Item = (String, String)> {
    let workflows = project.names(WORKFLOWS).into_iter().filter(|name| is_about_changes(name));
    let paths = workflows.map(|name| format!("{WORKFLOWS}/{name}")).chain(PIPELINES.map(str::to_owned));
    paths.map(|path| (path.clone(), project.text(&path)))
}

/// The first of those that has these words, in a command of any sort.
pub(super) fn naming(project: &Project, words: &str) -> Option<Source> {
    files(project).find(|(_, text)| text.contains(words)).map(|(path, _)| Source::Ci(path))
}

/// The folders in the root that it works in.
pub(super) fn folders(project: &Project) -> Vec<String> {
    let text: String = files(project).map(|(_, text)| text + "\n").collect();
    let moves =
        pattern!(r#"(?m)(?:working-directory:|\bcd|--prefix|--manifest-path|\s-C) +["']?(?:\./)?([\w.-]+)"#);
    moves.captures_iter(&text).map(|found| found[1].to_owned()).collect()
}

/// By the name of a workflow or a job.
fn is_about_changes(name: &str) -> bool {
    !pattern!(r"(?i)release|publish|deploy|bench|perf|docs|pages|fuzz|downstream|nightly|miri|e2e|integration|legacy|windows|macos")
        .is_match(name)
}

fn github_scripts(workflow: &Value) -> Vec<&str> {
    let moves = |part: &Value| {
        part["working-directory"].is_string() || part["defaults"]["run"]["working-directory"].is_string()
    };
    if moves(workflow)
        || !pattern!(r"push|pull_request|workflow_call|merge_group").is_match(&workflow["on"].to_string())
    {
        return Vec::new();
    }
    let jobs = entries(&workflow["jobs"]).filter(|(name, job)| is_about_changes(name) && !moves(job));
    let steps = jobs.flat_map(|(_, job)| job["steps"].as_array().into_iter().flatten());
    steps
        .filter(|step| !moves(step) && step["continue-on-error"] != true)
        .filter_map(|step| step["run"].as_str())
        .collect()
}
