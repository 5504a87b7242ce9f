//! A project's workflows, and those that come with Tripdeck. Of two with one name, the project's counts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tripdeck_protocol::workflow::{self, Definition, LoadError, SHIPPED};

use crate::config::{self, Config};
use crate::repository::Repository;
use crate::run::WorkflowRecord;
use crate::sys::{Code, Problem, Result, files};
use crate::wire::{Convert, WorkflowInfo};

pub const FOLDER: &str = ".tripdeck/workflows";

const LARGEST_FILE: u64 = 256 * 1024;
/// Other kinds of task and of rehearsal have these names.
const TAKEN_NAMES: [&str; 6] = ["fix", "loop", "night", "ticket", "trip", "workflow"];

pub struct Source {
    pub name: String,
    /// As messages call it. `None` if it comes with Tripdeck.
    pub file: Option<String>,
    pub text: String,
}

impl Source {
    pub fn find(root: &Path, name: &str) -> Result<Self> {
        let file = format!("{FOLDER}/{name}.toml");
        if own_names(root).contains(name) {
            return Self::read(&root.join(&file), file);
        }
        let Some((_, text)) = SHIPPED.iter().find(|(shipped, _)| *shipped == name) else {
            let names = names(root);
            let hint = config::suggest(name, &names.iter().map(String::as_str).collect::<Vec<_>>());
            return Err(Problem::new(Code::NotFound, format!("There is no workflow `{name}`."))
                .hint(format!("{hint} A file in {FOLDER}/ adds one.")));
        };
        Ok(Self { name: name.to_owned(), file: None, text: (*text).to_owned() })
    }

    /// A name, or the path of a `.toml` file from `folder`.
    pub fn find_or_read(root: &Path, folder: &Path, given: &str) -> Result<Self> {
        if given.ends_with(".toml") {
            Self::read(&folder.join(given), given.to_owned())
        } else {
            Self::find(root, given)
        }
    }

    fn read(path: &Path, file: String) -> Result<Self> {
        let name = files::name_of(path).trim_end_matches(".toml").to_owned();
        if !workflow::is_name(&name) || TAKEN_NAMES.contains(&name.as_str()) {
            let hint = format!(
                "Rename the file. A name has lower-case letters, digits and hyphens, and is none of {}.",
                TAKEN_NAMES.join(", ")
            );
            return Err(
                Problem::new(Code::Config, format!("{file}: `{name}` cannot name a workflow.")).hint(hint)
            );
        }
        if path.metadata().is_ok_and(|found| found.len() > LARGEST_FILE || !found.is_file()) {
            let cause = format!("{file} is not a plain file of at most {} kB.", LARGEST_FILE / 1024);
            return Err(Problem::new(Code::Config, cause)
                .hint("Put long instructions into a file that the prompt names."));
        }
        let missing =
            || Problem::new(Code::NotFound, format!("There is no file {file}.")).hint("Check its path.");
        Ok(Self { name, text: files::read_text(path)?.ok_or_else(missing)?, file: Some(file) })
    }

    pub fn load(&self) -> Result<Definition> {
        workflow::load(&self.text).map_err(|error| self.explain(error))
    }

    pub fn into_record(self) -> Result<WorkflowRecord> {
        Ok(WorkflowRecord { roles: self.load()?.cast(), name: self.name, text: self.text })
    }

    fn explain(&self, error: LoadError) -> Problem {
        let file = self.file.as_deref().unwrap_or(&self.name);
        match error {
            LoadError::Toml(error) => config::explain(file, &self.text, &error),
            LoadError::Unsound { line, cause, hint } => {
                Problem::new(Code::Config, format!("{file}, line {line}: {cause}.")).hint(hint)
            }
        }
    }

    fn info(self, config: &Config) -> Result<WorkflowInfo> {
        let definition = self.load()?;
        Ok(WorkflowInfo {
            nodes: workflow::nodes(&definition),
            roles: definition.cast().iter().map(|role| config.choice(role).convert()).collect(),
            description: definition.description,
            name: self.name,
            file: self.file,
            text: self.text,
            problem: None,
        })
    }
}

fn own_names(root: &Path) -> BTreeSet<String> {
    let name = |path: &PathBuf| Some(files::name_of(path).strip_suffix(".toml")?.to_owned());
    let names = files::readable_entries(&root.join(FOLDER)).iter().filter_map(name).collect::<Vec<_>>();
    // Editors and macOS leave hidden copies beside a file.
    names.into_iter().filter(|name| !name.starts_with('.')).collect()
}

/// In alphabetical order.
pub(super) fn names(root: &Path) -> Vec<String> {
    let mut names = own_names(root);
    names.extend(SHIPPED.map(|(name, _)| name.to_owned()));
    names.into_iter().collect()
}

/// Those of every workflow, even of one that cannot be started as it is.
pub(super) fn roles(root: &Path) -> Result<Vec<String>> {
    let mut roles = Vec::new();
    for name in names(root) {
        let source = Source::find(root, &name)?;
        roles.extend(workflow::role_names(&source.text).map_err(|error| source.explain(error))?);
    }
    Ok(roles)
}

/// One that cannot be loaded is listed with the cause.
pub fn list(repository: &Repository) -> Vec<WorkflowInfo> {
    let root = &repository.git.root;
    // Faulty settings are reported where a run is started.
    let config = repository.engine.config(root).unwrap_or_default();
    let info = |name: String| {
        let loaded = Source::find(root, &name).and_then(|source| source.info(&config));
        let file = Some(format!("{FOLDER}/{name}.toml"));
        loaded.unwrap_or_else(|problem| WorkflowInfo {
            name,
            file,
            problem: Some(problem),
            ..WorkflowInfo::default()
        })
    };
    names(root).into_iter().map(info).collect()
}

/// Loads one by its name or its file. Outside a repository, `folder` stands for the project.
pub fn check(repository: Option<&Repository>, folder: &Path, given: &str) -> Result<WorkflowInfo> {
    let root = repository.map_or(folder, |repository| &repository.git.root);
    let config = repository.and_then(|repository| repository.engine.config(root).ok()).unwrap_or_default();
    Source::find_or_read(root, folder, given)?.info(&config)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWN: &str =
        "[roles.maker]\nprompt = 'Make it.'\nwrites = ['**']\n\n[[steps]]\nname = 'make'\nrole = 'maker'\n";

    fn project(files: &[(&str, &[u8])]) -> tempfile::TempDir {
        let root = tempfile::tempdir().unwrap();
        std::fs::create_dir_all(root.path().join(FOLDER)).unwrap();
        for (name, bytes) in files {
            std::fs::write(root.path().join(FOLDER).join(name), bytes).unwrap();
        }
        root
    }

    fn cast(root: &Path, name: &str) -> Result<Vec<String>> {
        Ok(Source::find(root, name)?.into_record()?.roles)
    }

    #[test]
    fn a_projects_file_takes_the_place_of_a_shipped_one_however_it_was_saved() {
        let windows = format!("\u{feff}{}", OWN.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [OWN.as_bytes(), windows.as_bytes(), &wide] {
            let root = project(&[("secure.toml", saved), ("._secure.toml", b"\0"), ("README.md", b"")]);
            assert_eq!(cast(root.path(), "secure").unwrap(), ["maker"]);
            assert_eq!(names(root.path()), ["race", "secure", "tests-first"]);
        }
    }

    #[test]
    fn each_refusal_names_the_file_and_the_way_out() {
        let misspelt = OWN.replace("role =", "rol =");
        let large = vec![b'#'; LARGEST_FILE as usize + 1];
        let root =
            project(&[("a.toml", misspelt.as_bytes()), ("fix.toml", OWN.as_bytes()), ("b.toml", &large)]);
        for (name, expected) in [
            ("a", ".tripdeck/workflows/a.toml, line 7: unknown key `rol`"),
            ("a", "Did you mean `role`?"),
            ("fix", "`fix` cannot name a workflow"),
            ("b", "at most 256 kB"),
            ("secur", "Did you mean `secure`?"),
            ("../workflows/a", "There is no workflow"),
        ] {
            let said = cast(root.path(), name).unwrap_err().to_string();
            assert!(said.contains(expected), "{said}");
        }
    }
}
