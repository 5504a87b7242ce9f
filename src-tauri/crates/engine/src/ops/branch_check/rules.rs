//! The rules that a branch is held against. They come from another commit, so that it cannot choose its own.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use tripdeck_git::{CommitId, Repository as Git};
use tripdeck_plugin_host::digest;
use tripdeck_protocol::text;

use crate::config::{Config, FILE_NAME};
use crate::plugins::table::Enabled;
use crate::plugins::{Candidate, InCommit, InFolder, Library, PluginSet, ProjectFiles, pin};
use crate::repository::Repository;
use crate::sys::{Code, Problem, Result, files};

/// As many as git follows from one link to the next.
const MOST_LINKS: usize = 40;

pub struct Rules<'a> {
    repository: &'a Repository,
    /// The revision as the user named it.
    name: &'a str,
    pub commit: CommitId,
    head: CommitId,
    /// Whether neither side tracks `tripdeck.toml`, which is then the user's own file.
    pub is_local: bool,
    pub config: Config,
    /// The files that plugins have had their settings from.
    read: RefCell<BTreeSet<String>>,
}

impl<'a> Rules<'a> {
    pub fn at(repository: &'a Repository, name: &'a str) -> Result<Self> {
        let git = &repository.git;
        let commit = super::commit_named(git, name)?;
        let head = super::commit_named(git, "HEAD")?;
        let is_local = [&commit, &head].iter().all(|side| git.objects.entry(side, FILE_NAME).is_none());
        let config = if is_local {
            Config::load(&git.root)?
        } else {
            config_in(git, &commit).map_err(|problem| Problem {
                message: format!("On {name}: {}", problem.message),
                ..problem
            })?
        };

        Ok(Self { repository, name, commit, head, is_local, config, read: RefCell::default() })
    }

    /// Whether a file is the user's own. Only an untracked `tripdeck.toml` may name one.
    fn is_users(&self, path: &str) -> bool {
        let objects = &self.repository.git.objects;
        self.is_local && [&self.commit, &self.head].iter().all(|side| objects.entry(side, path).is_none())
    }

    fn plugin_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let git = &self.repository.git;
        if self.is_users(path) {
            files::read(&git.root.join(path))
        } else {
            Ok(file_in(git, &self.commit, path))
        }
    }

    /// The path of a plugin that is a file in the repository.
    fn source_file(&self, table: &Enabled) -> Option<String> {
        let source = table.source.as_deref()?.trim();
        let is_elsewhere = source.contains("://") || source.starts_with('~') || self.is_first_party(source);
        if is_elsewhere { None } else { inside(Path::new(source)) }
    }

    fn is_first_party(&self, name: &str) -> bool {
        crate::ops::plugins::first_party(self.repository.host()).iter().any(|own| own == name)
    }

    /// A table without `sha256` means whatever was installed last, which may have come from the branch. So it gets
    /// the digest of its own source wherever the branch has a say in that.
    fn tables(&self) -> Result<BTreeMap<String, Enabled>> {
        let on_branch = config_in(&self.repository.git, &self.head).unwrap_or_default().plugins;
        let mut tables = BTreeMap::new();
        for (name, table) in &self.config.plugins {
            let mut table = Enabled::from(table);
            let branch_source = on_branch.get(name).and_then(|table| Enabled::from(table).source);
            let is_redirected = branch_source.is_some() && branch_source != table.source;
            if table.sha256.is_none() {
                if let Some(path) = self.source_file(&table) {
                    table.sha256 = self.plugin_file(&path)?.map(|bytes| digest(&bytes));
                } else if is_redirected {
                    table.sha256 = Some(self.fetch(name, &table)?.offer.plugin.digest);
                }
            }
            tables.insert(name.clone(), table);
        }
        Ok(tables)
    }

    fn fetch(&self, name: &str, table: &Enabled) -> Result<Candidate> {
        let host = self.repository.host();
        let root = &self.repository.git.root;
        let Some(path) = self.source_file(table) else {
            return crate::ops::plugins::fetch(host, root, name, table);
        };
        let bytes = self.plugin_file(&path)?.ok_or_else(|| {
            let cause = format!("{} has no file {path}, which is the source of [plugins.{name}].", self.name);
            Problem::new(Code::NotFound, cause).hint("Commit the file there, or correct `source`.")
        })?;
        let label = root.join(&path).display().to_string();
        Candidate::of(host, &label, bytes, table.sha256.as_deref())?.named(name)
    }

    fn is_installed(&self, name: &str, table: &Enabled) -> Result<bool> {
        Ok(Library::of(self.repository.host()).intact(name, table.sha256.as_deref())?.is_some())
    }

    /// Each plugin that is switched on and not installed, read from where its table says.
    pub fn missing(&self) -> Result<Vec<Result<Candidate>>> {
        let mut missing = Vec::new();
        for (name, table) in self.tables()? {
            if !self.is_installed(&name, &table)? {
                missing.push(self.fetch(&name, &table));
            }
        }
        Ok(missing)
    }

    pub fn plugins(&self) -> Result<PluginSet> {
        let host = self.repository.host();
        let mut pins = Vec::new();
        for (name, table) in self.tables()? {
            if !self.is_installed(&name, &table)? {
                let cause = format!(
                    "The plugin `{name}` is switched on, but not installed in the version that {} asks for.",
                    self.name
                );
                let hint = format!("Install it with `tripdeck plugin sync --base {}`.", self.name);
                return Err(Problem::new(Code::Plugin, cause).hint(hint));
            }
            pins.push(pin::one(host, &name, table, self)?);
        }
        PluginSet::installed(host, &pins)
    }

    /// The files with rules in them that the branch has changed since `shared`, or that have uncommitted changes.
    /// It knows those of plugins once the plugins are loaded.
    pub fn changed_since(&self, shared: &CommitId) -> Result<Vec<String>> {
        let git = &self.repository.git;
        let mut paths = vec![FILE_NAME.to_owned()];
        paths.extend(self.read.borrow().iter().cloned());
        paths.extend(self.config.plugins.values().filter_map(|table| self.source_file(&table.into())));

        let uncommitted = Git::uncommitted(&git.current, None)?;
        paths.retain(|path| {
            let [rules, before, after] = [&self.commit, shared, &self.head].map(|it| file_in(git, it, path));
            let is_edited = after.is_some() && uncommitted.iter().any(|(other, _)| other == path);
            is_edited || (after != before && after != rules)
        });
        Ok(paths)
    }
}

impl ProjectFiles for Rules<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let git = &self.repository.git;
        self.read.borrow_mut().insert(path.to_owned());
        if self.is_users(path) {
            InFolder(&git.root).read(path)
        } else {
            InCommit(&git.objects, &self.commit).read(path)
        }
    }

    fn place(&self) -> String {
        format!("on {}", self.name)
    }
}

fn config_in(git: &Git, commit: &CommitId) -> Result<Config> {
    Config::parse(&text::decode_lossy(&file_in(git, commit, FILE_NAME).unwrap_or_default()))
}

/// A link is followed within the commit.
fn file_in(git: &Git, commit: &CommitId, path: &str) -> Option<Vec<u8>> {
    let mut path = inside(Path::new(path))?;
    for _ in 0..MOST_LINKS {
        match git.objects.link(commit, &path) {
            Some(target) => path = inside(&Path::new(&path).with_file_name(target))?,
            None => return git.objects.file(commit, &path),
        }
    }
    None
}

/// A relative path as git names it, unless it leads out of the repository.
fn inside(path: &Path) -> Option<String> {
    let mut parts = Vec::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => parts.push(name.to_str()?),
            Component::CurDir => {}
            Component::ParentDir => drop(parts.pop()?),
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}
