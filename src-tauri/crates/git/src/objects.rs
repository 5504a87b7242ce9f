//! Refs and trees, through libgit2. Ids are hexadecimal strings.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, ObjectType, Oid, Tree};

use crate::Result;

const NAME: &str = "Tripdeck";
const ADDRESS: &str = "tripdeck@localhost";

pub struct Objects(pub(crate) git2::Repository);

/// A path that differs between two trees.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub path: String,
    pub added: bool,
}

pub struct Commit {
    pub id: String,
    pub message: String,
    /// In seconds. A rebase or an amend keeps it.
    pub authored: i64,
    pub parent: Option<String>,
    /// Its second parent.
    pub merges: Option<String>,
}

impl Commit {
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// Whether a rebase, an amend or a cherry-pick may have made one from the other.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        (self.authored, self.subject()) == (other.authored, other.subject())
    }
}

impl Objects {
    pub(crate) fn open(common_dir: &Path) -> Result<Self> {
        // The quick way does not read where a shallow clone's history ends.
        if common_dir.join("shallow").exists() {
            let flags = git2::RepositoryOpenFlags::NO_SEARCH | git2::RepositoryOpenFlags::BARE;
            return Ok(Self(git2::Repository::open_ext(common_dir, flags, std::iter::empty::<&Path>())?));
        }
        Ok(Self(git2::Repository::open_bare(common_dir)?))
    }

    pub(crate) fn tree(&self, id: &str) -> Result<Tree<'_>> {
        Ok(self.0.find_object(id.parse()?, None)?.peel_to_tree()?)
    }

    /// The tree of a commit.
    pub fn tree_of(&self, commit: &str) -> Result<String> {
        Ok(self.tree(commit)?.id().to_string())
    }

    pub fn has(&self, tree_or_commit: &str) -> bool {
        self.tree(tree_or_commit).is_ok()
    }

    pub fn read_commit(&self, id: &str) -> Result<Commit> {
        let commit = self.0.find_commit(id.parse()?)?;
        let parent = |index| commit.parent_id(index).ok().map(|id| id.to_string());
        Ok(Commit {
            id: id.to_owned(),
            message: String::from_utf8_lossy(commit.message_bytes()).into_owned(),
            authored: commit.author().when().seconds(),
            parent: parent(0),
            merges: parent(1),
        })
    }

    /// The first-parent line from `tip` back to `base`, newest first and without `base`, which git may have pruned.
    pub fn history(&self, tip: &str, base: &str) -> Result<Vec<Commit>> {
        let mut walk = self.0.revwalk()?;
        walk.simplify_first_parent()?;
        walk.push(tip.parse()?)?;
        if self.has(base) {
            walk.hide(base.parse()?)?;
        }
        walk.map(|id| self.read_commit(&id?.to_string())).collect()
    }

    pub fn ahead_behind(&self, commit: &str, other: &str) -> Option<(u32, u32)> {
        let (ahead, behind) = self.0.graph_ahead_behind(commit.parse().ok()?, other.parse().ok()?).ok()?;
        Some((ahead.try_into().ok()?, behind.try_into().ok()?))
    }

    /// Whether `ancestor` is in the history of `commit`.
    pub fn contains(&self, commit: &str, ancestor: &str) -> bool {
        self.ahead_behind(ancestor, commit).is_some_and(|(ahead, _)| ahead == 0)
    }

    /// A commit on no branch, which no hook sees and nobody signs.
    pub fn commit(&self, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        self.commit_by(&git2::Signature::now(NAME, ADDRESS)?, tree, parents, message)
    }

    /// Such a commit that only carries a tree to git. It has no time, so asking again stores nothing new.
    pub(crate) fn stand_in(&self, tree: &str, parents: &[&str]) -> Result<String> {
        let author = git2::Signature::new(NAME, ADDRESS, &git2::Time::new(1, 0))?;
        self.commit_by(&author, tree, parents, "The reviewed change")
    }

    fn commit_by(
        &self,
        author: &git2::Signature,
        tree: &str,
        parents: &[&str],
        message: &str,
    ) -> Result<String> {
        let parents =
            parents.iter().map(|id| Ok(self.0.find_commit(id.parse()?)?)).collect::<Result<Vec<_>>>()?;
        Ok(self
            .0
            .commit(None, author, author, message, &self.tree(tree)?, &parents.iter().collect::<Vec<_>>())?
            .to_string())
    }

    /// Keeps a tree under a private ref, as such a commit.
    pub fn save(&self, name: &str, tree: &str, parents: &[&str], message: &str) -> Result<String> {
        let commit = self.commit(tree, parents, message)?;
        self.0.reference(name, commit.parse()?, true, "Save a turn's work")?;
        Ok(commit)
    }

    /// Whether a commit here might run any hook. If not, there is no need to look at what one did.
    pub fn has_hooks(&self) -> bool {
        let is_hook = |entry: fs::DirEntry| entry.path().extension().is_none_or(|ending| ending != "sample");
        fs::read_dir(self.0.commondir().join("hooks")).into_iter().flatten().flatten().any(is_hook)
            || self.configures_hooks()
    }

    /// It errs towards yes: libgit2 does not read every kind of included or per-worktree configuration.
    fn configures_hooks(&self) -> bool {
        let found = || {
            let config = self.0.config()?;
            let mut entries =
                config.entries(Some(r"^(core\.hookspath|hook\.|include|extensions\.worktreeconfig)"))?;
            Ok::<_, git2::Error>(entries.next().is_some())
        };
        std::env::vars_os().any(|(name, _)| name.to_string_lossy().starts_with("GIT_CONFIG"))
            || found().unwrap_or(true)
    }

    /// The id of the file or folder at `path`.
    pub fn entry(&self, tree: &str, path: &str) -> Option<String> {
        Some(self.tree(tree).ok()?.get_path(Path::new(path)).ok()?.id().to_string())
    }

    pub fn file(&self, tree: &str, path: &str) -> Option<Vec<u8>> {
        let entry = self.tree(tree).ok()?.get_path(Path::new(path)).ok()?;
        Some(self.0.find_blob(entry.id()).ok()?.content().to_vec())
    }

    pub fn is_submodule(&self, tree: &str, path: &str) -> bool {
        self.mode(tree, path) == Some(FileMode::Commit.into())
    }

    /// Where the link at `path` leads, if it is a link.
    pub fn link(&self, tree: &str, path: &str) -> Option<String> {
        if self.mode(tree, path)? != i32::from(FileMode::Link) {
            return None;
        }
        Some(String::from_utf8_lossy(&self.file(tree, path)?).into_owned())
    }

    fn mode(&self, tree: &str, path: &str) -> Option<i32> {
        Some(self.tree(tree).ok()?.get_path(Path::new(path)).ok()?.filemode())
    }

    /// The size of a file's content by its id, which is not read for that.
    pub fn size(&self, id: &str) -> Option<u64> {
        let (size, kind) = self.0.odb().ok()?.read_header(id.parse().ok()?).ok()?;
        (kind == ObjectType::Blob).then_some(size as u64)
    }

    /// The names in a folder, which is empty for the root.
    pub fn names(&self, tree: &str, folder: &str) -> Vec<String> {
        let id = if folder.is_empty() { Some(tree.to_owned()) } else { self.entry(tree, folder) };
        let folder = id.and_then(|id| self.tree(&id).ok());
        folder
            .iter()
            .flatten()
            .map(|entry| String::from_utf8_lossy(entry.name_bytes()).into_owned())
            .collect()
    }

    /// Each file whose name passes `wanted`, with the id of its content.
    pub fn files(&self, tree: &str, wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, String)>> {
        let mut files = Vec::new();
        let mut folders = vec![(String::new(), self.tree(tree)?)];
        while let Some((prefix, folder)) = folders.pop() {
            for entry in &folder {
                let name = String::from_utf8_lossy(entry.name_bytes());
                match entry.kind() {
                    Some(ObjectType::Tree) => {
                        folders.push((format!("{prefix}{name}/"), self.0.find_tree(entry.id())?))
                    }
                    Some(ObjectType::Blob) if wanted(&name) => {
                        files.push((format!("{prefix}{name}"), entry.id().to_string()))
                    }
                    _ => {}
                }
            }
        }
        files.sort();
        Ok(files)
    }

    /// In order of path. Folders that are alike are not entered, which libgit2's own diff would do.
    pub fn changes(&self, from: &str, to: &str) -> Result<Vec<Change>> {
        let (mut changes, mut folders) =
            (Vec::new(), vec![(String::new(), [Some(self.tree(from)?), Some(self.tree(to)?)])]);
        while let Some((prefix, sides)) = folders.pop() {
            let mut entries = BTreeMap::<Vec<u8>, [Option<(Oid, i32)>; 2]>::new();
            for (side, tree) in sides.iter().enumerate() {
                for entry in tree.iter().flatten() {
                    entries.entry(entry.name_bytes().to_vec()).or_default()[side] =
                        Some((entry.id(), entry.filemode()));
                }
            }
            for (name, pair) in entries.into_iter().filter(|(_, [old, new])| old != new) {
                let path = format!("{prefix}{}", String::from_utf8_lossy(&name));
                let is_folder = |(_, mode): &(Oid, i32)| *mode == i32::from(FileMode::Tree);
                let [old, new] = pair.map(|entry| entry.filter(|entry| !is_folder(entry)));
                changes.extend((old != new).then(|| Change { path: path.clone(), added: old.is_none() }));
                let [old, new] =
                    pair.map(|entry| entry.filter(is_folder).map(|(id, _)| self.0.find_tree(id)).transpose());
                let below = [old?, new?];
                folders.extend(below.iter().any(Option::is_some).then(|| (path + "/", below)));
            }
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// `tree` less a folder, and less the parents that this leaves empty.
    pub fn without(&self, tree: &str, folder: &str) -> Result<String> {
        Ok(self.replace(Some(&self.tree(tree)?), folder, None)?.to_string())
    }

    /// `tree` with a folder as it is in `source`.
    pub fn with_folder_of(&self, tree: &str, folder: &str, source: &str) -> Result<String> {
        let content = self.tree(source)?.get_path(Path::new(folder)).ok().map(|entry| entry.id());
        Ok(self.replace(Some(&self.tree(tree)?), folder, content)?.to_string())
    }

    /// `tree` with these files as they are in `source`, or without those that it lacks.
    pub fn with_paths_of(&self, tree: &str, paths: &[String], source: &str) -> Result<String> {
        let (mut tree, source) = (self.tree(tree)?, self.tree(source)?);
        let file = |tree: &Tree, path: &str| {
            let entry = tree.get_path(Path::new(path)).ok()?;
            let modes = [FileMode::Blob, FileMode::BlobExecutable, FileMode::Link, FileMode::Commit];
            modes.into_iter().find(|mode| i32::from(*mode) == entry.filemode()).map(|mode| (entry.id(), mode))
        };
        let (mut removals, mut additions) = (TreeUpdateBuilder::new(), TreeUpdateBuilder::new());
        for path in paths.iter().collect::<BTreeSet<_>>() {
            file(&tree, path).map(|_| removals.remove(path.as_str()));
            file(&source, path).map(|(id, mode)| additions.upsert(path.as_str(), id, mode));
        }
        // All go first, since a file may take the place of a folder.
        for mut update in [removals, additions] {
            tree = self.0.find_tree(update.create_updated(&self.0, &tree)?)?;
        }
        Ok(tree.id().to_string())
    }

    /// The paths that differ between two trees.
    pub fn changed_paths(&self, from: &str, to: &str) -> Result<Vec<String>> {
        Ok(self.changes(from, to)?.into_iter().map(|change| change.path).collect())
    }

    fn replace(&self, tree: Option<&Tree>, path: &str, content: Option<Oid>) -> Result<Oid> {
        let mut builder = self.0.treebuilder(tree)?;
        let (name, content) = match path.split_once('/') {
            None => (path, content),
            Some((name, rest)) => {
                let entry = tree.and_then(|tree| tree.get_name(name));
                let inner = entry.as_ref().and_then(|entry| self.0.find_tree(entry.id()).ok());
                if inner.is_none() && content.is_none() {
                    return Ok(builder.write()?);
                }
                let id = self.replace(inner.as_ref(), rest, content)?;
                (name, Some(id).filter(|_| self.0.find_tree(id).is_ok_and(|tree| !tree.is_empty())))
            }
        };
        match content {
            Some(id) => drop(builder.insert(name, id, FileMode::Tree.into())?),
            None if builder.get(name)?.is_some() => builder.remove(name)?,
            None => {}
        }
        Ok(builder.write()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(objects: &Objects, files: &[&str]) -> String {
        let (empty, mut update) =
            (objects.0.treebuilder(None).unwrap().write().unwrap(), TreeUpdateBuilder::new());
        for (path, content) in files.iter().filter_map(|file| file.split_once('=')) {
            let mode = if content == "script" { FileMode::BlobExecutable } else { FileMode::Blob };
            update.upsert(path, objects.0.blob(content.as_bytes()).unwrap(), mode);
        }
        update.create_updated(&objects.0, &objects.0.find_tree(empty).unwrap()).unwrap().to_string()
    }

    #[test]
    fn taking_every_changed_path_gives_the_other_tree_even_where_files_and_folders_swap() {
        let folder = tempfile::tempdir().unwrap();
        let objects = Objects(git2::Repository::init_bare(folder.path()).unwrap());
        let old = tree(&objects, &["a=1", "b/c/d=1", "b/e=1", "same/x=1", "f=1", "only/one/deep=1", "g.h=1"]);
        let new = tree(&objects, &["a/inner=1", "b=1", "same/x=1", "f=script", "g/new=1", "g.h=2"]);
        let paths = objects.changed_paths(&old, &new).unwrap();
        assert_eq!(paths, ["a", "a/inner", "b", "b/c/d", "b/e", "f", "g.h", "g/new", "only/one/deep"]);
        assert_eq!(objects.changes(&old, &new).unwrap().iter().filter(|change| change.added).count(), 3);
        assert_eq!(objects.with_paths_of(&old, &paths, &new).unwrap(), new);
        assert_eq!(objects.with_paths_of(&new, &paths, &old).unwrap(), old);
        assert_eq!(objects.with_paths_of(&old, &[], &new).unwrap(), old);
        let lone = tree(&objects, &["x/y=1"]);
        assert_eq!(objects.with_paths_of(&lone, &["x/y".to_owned()], &old).unwrap(), tree(&objects, &[]));
    }
}
