//! The workspace: a folder of repositories, and the paths that `.troika/settings.json` gives it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::files::{self, Durability};
use crate::run::place;
use crate::{Code, Host, Problem, Repository, Result};

const SETTINGS: &str = ".troika/settings.json";

/// Each key of the settings with its default. The original resolver refuses any other.
const DEFAULTS: [(&str, &str); 4] = [
    ("profile", ".troika/PROFILE.md"),
    ("scratchpad", ".troika/scratchpad"),
    ("worktrees", ".troika/worktrees"),
    ("memory", ".troika/memory"),
];

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct WorkspacePaths {
    pub workspace: PathBuf,
    pub profile: PathBuf,
    pub scratchpad: PathBuf,
    pub worktrees: PathBuf,
    pub memory: PathBuf,
}

#[derive(Debug, Clone)]
pub struct Workspace {
    host: Host,
    pub paths: WorkspacePaths,
}

impl WorkspacePaths {
    /// In the resolver's order.
    pub fn variables(&self) -> [(&'static str, &Path); 5] {
        [
            ("TROIKA_WORKSPACE", &self.workspace),
            ("TROIKA_PROFILE", &self.profile),
            ("TROIKA_SCRATCHPAD", &self.scratchpad),
            ("TROIKA_WORKTREES", &self.worktrees),
            ("TROIKA_MEMORY", &self.memory),
        ]
    }

    pub(crate) fn state_folders(&self) -> [&Path; 3] {
        [&self.scratchpad, &self.worktrees, &self.memory]
    }

    pub(crate) fn profile(&self) -> Result<Option<String>> {
        Ok(files::read_text(&self.profile)?.filter(|text| !text.trim().is_empty()))
    }
}

impl Workspace {
    /// The nearest folder with settings, else the one that `TROIKA_WORKSPACE` names, else the repository alone.
    pub fn around(host: &Host, folder: &Path) -> Result<Self> {
        let start = dunce::canonicalize(folder).map_err(Problem::at(folder))?;
        let git = Repository::open(host, &start).ok().map(|repository| repository.git);
        let repository = git.as_ref().map(|git| git.root.clone());
        // A lane's worktree has its own copy of a tracked settings file, and belongs to its clone's workspace.
        let is_clone = |path: &&Path| {
            !path.join(".git").is_file()
                || repository.as_deref().is_none_or(|root| !root.join(SETTINGS).is_file())
        };
        let above = start
            .ancestors()
            .filter(is_clone)
            .chain(repository.iter().flat_map(|root| root.ancestors()))
            .map(Path::to_owned);
        let named = std::env::var_os("TROIKA_WORKSPACE")
            .and_then(|path| dunce::canonicalize(host.expand(Path::new(&path))).ok());
        let root = above.chain(named).find(|root| root.join(SETTINGS).is_file()).or(repository.clone()).ok_or_else(|| {
            Problem::new(Code::NotARepository, format!("{} is in no repository, and no folder above it has {SETTINGS}.", start.display()))
                .hint("Go into a repository, or make a folder of repositories a workspace with `tripdeck ticket paths --init`.")
        })?;
        let mut workspace = Self::at(host, root)?;
        let is_lone = !workspace.paths.workspace.join(SETTINGS).is_file();
        if is_lone && let Some(git) = git {
            workspace.paths.worktrees = place::worktrees_dir(host, &git, &Config::load(&git.root)?)?;
        }
        Ok(workspace)
    }

    fn at(host: &Host, root: PathBuf) -> Result<Self> {
        let file = root.join(SETTINGS);
        let wrong = |cause: String| {
            Problem::new(Code::Config, format!("{}: {cause}.", file.display()))
                .hint("It is a JSON object whose keys profile, scratchpad, worktrees and memory each name a path. `{}` takes the defaults.")
        };
        let text = files::read_text(&file)?.unwrap_or_else(|| "{}".to_owned());
        let value: serde_json::Value =
            serde_json::from_str(&text).map_err(|error| wrong(format!("this is not JSON: {error}")))?;
        let settings = value.as_object().ok_or_else(|| wrong("this is not an object".to_owned()))?;
        if let Some(key) = settings.keys().find(|key| DEFAULTS.iter().all(|(known, _)| known != key)) {
            return Err(wrong(format!("unknown key `{key}`")));
        }
        let [profile, scratchpad, worktrees, memory] = DEFAULTS.map(|(key, default)| {
            let value = settings.get(key).map_or(Some(default), |value| {
                value.as_str().filter(|path| !path.is_empty() && path.trim() == *path)
            });
            let value = value
                .ok_or_else(|| wrong(format!("`{key}` is empty, has spaces around it, or is not text")))?;
            Ok::<PathBuf, Problem>(root.join(host.expand(Path::new(value))).components().collect())
        });
        let paths = WorkspacePaths {
            profile: profile?,
            scratchpad: scratchpad?,
            worktrees: worktrees?,
            memory: memory?,
            workspace: root,
        };
        Ok(Self { host: host.clone(), paths })
    }

    /// Makes `folder` a workspace. Returns it, and the files that were not there before.
    pub fn init(host: &Host, folder: &Path) -> Result<(Self, Vec<PathBuf>)> {
        files::make_dir(folder)?;
        let root = dunce::canonicalize(folder).map_err(Problem::at(folder))?;
        let keys = DEFAULTS.map(|(key, default)| format!("  \"{key}\": \"{default}\"")).join(",\n");
        let wanted = [
            (SETTINGS, format!("{{\n{keys}\n}}\n")),
            (".troika/.gitignore", "/scratchpad/\n/worktrees/\n/memory/\n".to_owned()),
        ];
        let mut written = Vec::new();
        for (path, text) in
            wanted.map(|(name, text)| (root.join(name), text)).into_iter().filter(|(path, _)| !path.exists())
        {
            files::write(&path, text.as_bytes(), Durability::OnDisk)?;
            written.push(path);
        }
        let workspace = Self::at(host, root)?;
        workspace.ensure().map(|()| (workspace, written))
    }

    /// Makes the scratchpad, the folder of worktrees and the memory.
    pub fn ensure(&self) -> Result<()> {
        self.paths.state_folders().into_iter().try_for_each(files::make_dir)
    }

    /// Its repositories by name: the workspace itself if it is one, and those directly in it.
    pub fn repositories(&self) -> Vec<(String, Repository)> {
        let root = &self.paths.workspace;
        let inside = if root.join(SETTINGS).is_file() { files::readable_entries(root) } else { Vec::new() };
        let open = |folder: PathBuf| {
            let repository = Repository::open(&self.host, &folder).ok()?;
            (Some(&repository.git.root) == dunce::canonicalize(&folder).ok().as_ref())
                .then(|| (files::name_of(&folder), repository))
        };
        [root.clone()]
            .into_iter()
            .chain(inside)
            .filter(|folder| folder.join(".git").exists())
            .filter_map(open)
            .collect()
    }

    /// The repository that keeps the run of this name.
    pub fn holder_of(&self, name: &str) -> Option<Repository> {
        self.repositories()
            .into_iter()
            .map(|(_, repository)| repository)
            .find(|repository| repository.subject(name).is_ok())
    }
}
