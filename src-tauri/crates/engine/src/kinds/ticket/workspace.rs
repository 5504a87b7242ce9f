//! The workspace: a folder of repositories, and the paths that `.troika/settings.json` gives it.

use std::path::{Path, PathBuf};

use tripdeck_git::Repository as Git;

use crate::config::{Config, Trust};
use crate::run::{WorkspacePaths, place};
use crate::sys::files::{self, Durability};
use crate::sys::{Code, Host, Problem, Result, Suggestion};
use crate::wire::WorkspaceInfo;

const SETTINGS: &str = ".troika/settings.json";
/// Each key of the settings with its default. The original resolver refuses any other.
const DEFAULTS: [(&str, &str); 4] = [
    ("profile", ".troika/PROFILE.md"),
    ("scratchpad", ".troika/scratchpad"),
    ("worktrees", ".troika/worktrees"),
    ("memory", ".troika/memory"),
];

pub fn workspace_info(host: &Host, folder: &Path, ensures: bool) -> Result<WorkspaceInfo> {
    let workspace = Workspace::around(host, folder)?;
    if ensures {
        workspace.ensure()?;
    }
    Ok(workspace.info())
}

/// Whose settings count in a folder: its repository's, and those of the workspace around that.
pub fn projects(host: &Host, folder: &Path) -> Result<Vec<Trust>> {
    let root = Git::discover(folder).ok().map(|git| git.root);
    let paths = match (Workspace::around(host, folder), &root) {
        (Ok(workspace), _) => workspace.paths,
        // That is named when a ticket is started.
        (Err(_), Some(root)) => return Ok(vec![Trust::of(host, root)]),
        (Err(problem), None) => return Err(problem),
    };
    let own = root.filter(|root| *root != paths.workspace).map(|root| Trust::of(host, &root));
    Ok(own.into_iter().chain([Trust::of(host, &paths.workspace).with(paths.grants())]).collect())
}

/// Makes `folder` a workspace. What is there already stays.
pub fn init_workspace(host: &Host, folder: &Path) -> Result<WorkspaceInfo> {
    files::make_dir(folder)?;
    let root = dunce::canonicalize(folder).map_err(Problem::at(folder))?;
    let keys = DEFAULTS.map(|(key, default)| format!("  \"{key}\": \"{default}\"")).join(",\n");
    let wanted = [
        (SETTINGS, format!("{{\n{keys}\n}}\n")),
        (".troika/.gitignore", "/scratchpad/\n/worktrees/\n/memory/\n".to_owned()),
    ];
    let mut written = Vec::new();
    for (name, text) in wanted {
        let path = root.join(name);
        if !path.exists() {
            files::write(&path, text.as_bytes(), Durability::OnDisk)?;
            written.push(path.display().to_string());
        }
    }
    let workspace = Workspace::at(host, root)?;
    workspace.ensure()?;
    Ok(WorkspaceInfo { written, ..workspace.info() })
}

pub(super) struct Workspace {
    pub paths: WorkspacePaths,
}

impl Workspace {
    /// The nearest folder with settings, else the one that `TROIKA_WORKSPACE` names, else the repository alone.
    pub fn around(host: &Host, folder: &Path) -> Result<Self> {
        let start = dunce::canonicalize(folder).map_err(Problem::at(folder))?;
        let git = Git::discover(&start).ok();
        let has_settings = |root: &Path| root.join(SETTINGS).is_file();
        // A lane's worktree has its own copy of a tracked settings file, and belongs to its clone's workspace.
        let is_clone = |path: &&Path| {
            !path.join(".git").is_file() || git.as_ref().is_none_or(|git| !has_settings(&git.root))
        };
        let above = start.ancestors().filter(is_clone).chain(git.iter().flat_map(|git| git.root.ancestors()));
        let named = std::env::var_os("TROIKA_WORKSPACE")
            .and_then(|path| dunce::canonicalize(host.expand(Path::new(&path))).ok());
        if let Some(root) = above.map(Path::to_owned).chain(named).find(|root| has_settings(root)) {
            return Self::at(host, root);
        }

        let git = git.ok_or_else(|| {
            Problem::new(
                Code::NotARepository,
                format!("{} is in no repository, and no folder above it has {SETTINGS}.", start.display()),
            )
            .hint("Go into a repository, or make a folder of repositories a workspace.")
            .suggest(Suggestion::MakeWorkspace)
        })?;
        let mut workspace = Self::at(host, git.root.clone())?;
        workspace.paths.worktrees = place::worktrees_dir(host, &git, &Config::load(&git.root)?)?;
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
        Ok(Self {
            paths: WorkspacePaths {
                profile: profile?,
                scratchpad: scratchpad?,
                worktrees: worktrees?,
                memory: memory?,
                workspace: root,
            },
        })
    }

    fn info(&self) -> WorkspaceInfo {
        let variables =
            self.paths.variables().map(|(name, path)| (name.to_owned(), path.display().to_string()));
        WorkspaceInfo {
            root: self.paths.workspace.display().to_string(),
            variables: variables.into(),
            written: Vec::new(),
        }
    }

    /// Makes the scratchpad, the folder of worktrees and the memory.
    pub fn ensure(&self) -> Result<()> {
        self.paths.state_folders().into_iter().try_for_each(files::make_dir)
    }

    /// Its repositories by name: the workspace itself if it is one, and those directly in it.
    pub fn repositories(&self) -> Vec<(String, Git)> {
        let root = &self.paths.workspace;
        let inside = if root.join(SETTINGS).is_file() { files::readable_entries(root) } else { Vec::new() };
        let open = |folder: PathBuf| {
            let git = Git::discover(&folder).ok()?;
            (git.root == dunce::canonicalize(&folder).ok()?).then(|| (files::name_of(&folder), git))
        };
        [root.clone()]
            .into_iter()
            .chain(inside)
            .filter(|folder| folder.join(".git").exists())
            .filter_map(open)
            .collect()
    }
}
