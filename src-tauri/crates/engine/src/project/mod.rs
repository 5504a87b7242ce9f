//! What can be learned about a project by looking at it, without running anything from it.

mod environment;
mod roles;

use std::path::Path;

use tripdeck_git::Objects;
use tripdeck_protocol::e2e;
use tripdeck_protocol::system::Detection;
use tripdeck_protocol::text::Language;

pub(crate) use environment::{assignments, check_environment, is_port_taken};
pub(crate) use roles::dev_roles;

use crate::runner::Prompts;
use crate::store::Frozen;
use crate::{Host, Result, files, plugins};

/// Where a project keeps its own prompt templates.
const PROMPTS: &str = ".tripdeck/prompts";

/// A change to one of these calls for set-up to run again.
const MANIFESTS: [&str; 20] = [
    "package.json",
    "package-lock.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "Cargo.toml",
    "Cargo.lock",
    "go.mod",
    "go.sum",
    "pyproject.toml",
    "requirements.txt",
    "uv.lock",
    "poetry.lock",
    "Pipfile.lock",
    "Gemfile",
    "Gemfile.lock",
    "composer.json",
    "composer.lock",
    "pom.xml",
    "mix.lock",
];

/// Whether the project exists to configure machines.
pub(crate) fn detect_system(root: &Path) -> Detection {
    let entry = |path: &std::path::PathBuf| files::name_of(path) + if path.is_dir() { "/" } else { "" };
    Detection::of(&files::name_of(root), &files::readable_entries(root).iter().map(entry).collect::<Vec<_>>())
}

impl Frozen {
    /// Reads everything that a run takes from the primary checkout.
    pub fn read(host: &Host, root: &Path, revision: u32) -> Result<Self> {
        let instructions =
            ["CLAUDE.md", ".claude/CLAUDE.md"].map(|name| files::read(&root.join(name)).ok().flatten());
        let instructions: Vec<String> =
            instructions.iter().flatten().map(|bytes| files::lenient(bytes)).collect();
        let prompts = files::read_documents(&root.join(PROMPTS), |_| true)?;
        Prompts::new(&prompts)?;
        let config = host.config(root)?;
        Ok(Self {
            revision,
            plugins: plugins::pin(host, &config)?,
            private_agents: Self::private_agents(host, &config)?,
            config,
            roles: dev_roles(root)?,
            profile: None,
            language: Language::from_instructions(&instructions.join("\n# \n")),
            system: detect_system(root),
            prompts,
        })
    }
}

/// What one tree of code holds.
#[derive(Debug, Clone, Default)]
pub(crate) struct Survey {
    pub tree: String,
    /// What approvals know it by.
    pub review_id: String,
    /// Whether it is the very code that the run began with.
    pub unchanged: bool,
    pub e2e: Option<&'static str>,
    /// Each manifest's path and content id.
    pub manifests: Vec<(String, String)>,
}

fn is_telling(name: &str) -> bool {
    MANIFESTS.contains(&name) || e2e::framework_of(name).is_some()
}

impl Survey {
    /// The survey of a later tree, which is walked only if a file that matters here has changed.
    pub fn followed_to(&self, objects: &Objects, tree: &str) -> Result<Self> {
        let changed = objects.changed_paths(&self.tree, tree).ok();
        match changed.is_some_and(|paths| {
            !paths.iter().any(|path| is_telling(path.rsplit('/').next().unwrap_or(path)))
        }) {
            true => Ok(Self { tree: tree.to_owned(), ..self.clone() }),
            false => Self::of(objects, tree),
        }
    }

    pub fn of(objects: &Objects, tree: &str) -> Result<Self> {
        let found = objects.files(tree, is_telling)?;
        let name = |path: &str| path.rsplit('/').next().unwrap_or_default().to_owned();
        let package = files::lenient(&objects.file(tree, "package.json").unwrap_or_default());
        let e2e = e2e::framework_in(&package)
            .or_else(|| found.iter().find_map(|(path, _)| e2e::framework_of(&name(path))));
        let manifests =
            found.into_iter().filter(|(path, _)| MANIFESTS.contains(&name(path).as_str())).collect();
        Ok(Self { tree: tree.to_owned(), e2e, manifests, ..Self::default() })
    }
}
