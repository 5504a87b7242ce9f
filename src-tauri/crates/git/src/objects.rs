//! Commits and trees, through libgit2.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use git2::build::TreeUpdateBuilder;
use git2::{FileMode, ObjectType, Oid, Tree};
use thread_local::ThreadLocal;

use crate::{CommitId, ObjectId, Result, TreeId};

const NAME: &str = "Tripdeck";
const ADDRESS: &str = "tripdeck@localhost";

/// Clones share what libgit2 has read. Each thread opens the repository when it first needs it.
#[derive(Clone)]
pub struct Objects {
    git_dir: PathBuf,
    opened: Arc<ThreadLocal<git2::Repository>>,
}

/// A path that differs between two trees.
#[derive(Debug, Clone, PartialEq)]
pub struct Change {
    pub path: String,
    pub added: bool,
}

pub struct Commit {
    pub id: CommitId,
    pub message: String,
    pub author_name: String,
    pub author_email: String,
    /// In seconds. A rebase or an amend keeps it.
    pub authored: i64,
    pub parent: Option<CommitId>,
    /// Its second parent.
    pub merges: Option<CommitId>,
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
    pub(crate) fn new(git_dir: &Path) -> Self {
        Self { git_dir: git_dir.to_owned(), opened: Arc::default() }
    }

    pub(crate) fn library(&self) -> Result<&git2::Repository> {
        let open = || {
            // The quick way does not read where a shallow clone's history ends.
            if !self.git_dir.join("shallow").exists() {
                return git2::Repository::open_bare(&self.git_dir);
            }
            let flags = git2::RepositoryOpenFlags::NO_SEARCH | git2::RepositoryOpenFlags::BARE;
            git2::Repository::open_ext(&self.git_dir, flags, std::iter::empty::<&Path>())
        };
        Ok(self.opened.get_or_try(open)?)
    }

    pub(crate) fn tree(&self, id: &ObjectId) -> Result<Tree<'_>> {
        Ok(self.library()?.find_object(id.oid()?, None)?.peel_to_tree()?)
    }

    pub fn tree_of(&self, id: &ObjectId) -> Result<TreeId> {
        Ok(TreeId::new(self.tree(id)?.id()))
    }

    pub fn has(&self, tree_or_commit: &ObjectId) -> bool {
        self.tree(tree_or_commit).is_ok()
    }

    pub fn read_commit(&self, id: &CommitId) -> Result<Commit> {
        let commit = self.library()?.find_commit(id.oid()?)?;
        let parent = |index| commit.parent_id(index).ok().map(CommitId::new);
        Ok(Commit {
            id: id.clone(),
            message: String::from_utf8_lossy(commit.message_bytes()).into_owned(),
            author_name: String::from_utf8_lossy(commit.author().name_bytes()).into_owned(),
            author_email: String::from_utf8_lossy(commit.author().email_bytes()).into_owned(),
            authored: commit.author().when().seconds(),
            parent: parent(0),
            merges: parent(1),
        })
    }

    /// The first-parent line from `tip` back to `base`, newest first and without `base`, which git may have pruned.
    pub fn history(&self, tip: &CommitId, base: &CommitId) -> Result<Vec<Commit>> {
        let mut walk = self.library()?.revwalk()?;
        walk.simplify_first_parent()?;
        walk.push(tip.oid()?)?;
        if self.has(base) {
            walk.hide(base.oid()?)?;
        }
        walk.map(|id| self.read_commit(&CommitId::new(id?))).collect()
    }

    /// All that `tip` has and `base` has not, each after its parents.
    pub fn commits_between(&self, base: &CommitId, tip: &CommitId) -> Result<Vec<Commit>> {
        let mut walk = self.library()?.revwalk()?;
        walk.set_sorting(git2::Sort::TOPOLOGICAL | git2::Sort::REVERSE)?;
        walk.push(tip.oid()?)?;
        walk.hide(base.oid()?)?;
        walk.map(|id| self.read_commit(&CommitId::new(id?))).collect()
    }

    pub fn ahead_behind(&self, commit: &CommitId, other: &CommitId) -> Option<(u32, u32)> {
        let counts = self.library().ok()?.graph_ahead_behind(commit.oid().ok()?, other.oid().ok()?);
        let (ahead, behind) = counts.ok()?;
        Some((ahead.try_into().ok()?, behind.try_into().ok()?))
    }

    /// Whether `ancestor` is in the history of `commit`.
    pub fn contains(&self, commit: &CommitId, ancestor: &CommitId) -> bool {
        self.ahead_behind(ancestor, commit).is_some_and(|(ahead, _)| ahead == 0)
    }

    pub fn merge_base(&self, commit: &CommitId, other: &CommitId) -> Option<CommitId> {
        self.library().ok()?.merge_base(commit.oid().ok()?, other.oid().ok()?).ok().map(CommitId::new)
    }

    /// A commit on no branch, which no hook sees and nobody signs.
    pub fn commit(&self, tree: &ObjectId, parents: &[&CommitId], message: &str) -> Result<CommitId> {
        self.commit_by(&git2::Signature::now(NAME, ADDRESS)?, tree, parents, message)
    }

    /// Such a commit that only carries a tree to git. It has no time, so asking again stores nothing new.
    pub(crate) fn stand_in(&self, tree: &TreeId, parents: &[&CommitId]) -> Result<CommitId> {
        let author = git2::Signature::new(NAME, ADDRESS, &git2::Time::new(1, 0))?;
        self.commit_by(&author, tree, parents, "The reviewed change")
    }

    fn commit_by(
        &self,
        author: &git2::Signature,
        tree: &ObjectId,
        parents: &[&CommitId],
        message: &str,
    ) -> Result<CommitId> {
        let library = self.library()?;
        let parents =
            parents.iter().map(|id| Ok(library.find_commit(id.oid()?)?)).collect::<Result<Vec<_>>>()?;
        let parents: Vec<_> = parents.iter().collect();
        Ok(CommitId::new(library.commit(None, author, author, message, &self.tree(tree)?, &parents)?))
    }

    /// Keeps a tree under a private ref, as such a commit.
    pub fn save(
        &self,
        name: &str,
        tree: &ObjectId,
        parents: &[&CommitId],
        message: &str,
    ) -> Result<CommitId> {
        let commit = self.commit(tree, parents, message)?;
        self.library()?.reference(name, commit.oid()?, true, "Save a turn's work")?;
        Ok(commit)
    }

    /// Whether a commit here might run any hook. If not, there is no need to look at what one did.
    pub fn has_hooks(&self) -> bool {
        let is_hook = |entry: fs::DirEntry| entry.path().extension().is_none_or(|ending| ending != "sample");
        fs::read_dir(self.git_dir.join("hooks")).into_iter().flatten().flatten().any(is_hook)
            || self.configures_hooks().unwrap_or(true)
    }

    /// It errs towards yes: libgit2 does not read every kind of included or per-worktree configuration.
    fn configures_hooks(&self) -> Result<bool> {
        if std::env::vars_os().any(|(name, _)| name.to_string_lossy().starts_with("GIT_CONFIG")) {
            return Ok(true);
        }
        let config = self.library()?.config()?;
        let mut entries =
            config.entries(Some(r"^(core\.hookspath|hook\.|include|extensions\.worktreeconfig)"))?;
        Ok(entries.next().is_some())
    }

    /// The id of the file or folder at `path`.
    pub fn entry(&self, tree: &ObjectId, path: &str) -> Option<ObjectId> {
        Some(ObjectId::new(self.tree(tree).ok()?.get_path(Path::new(path)).ok()?.id()))
    }

    pub fn file(&self, tree: &ObjectId, path: &str) -> Option<Vec<u8>> {
        let entry = self.tree(tree).ok()?.get_path(Path::new(path)).ok()?;
        Some(self.library().ok()?.find_blob(entry.id()).ok()?.content().to_vec())
    }

    pub fn is_submodule(&self, tree: &ObjectId, path: &str) -> bool {
        self.mode(tree, path) == Some(FileMode::Commit.into())
    }

    /// Where the link at `path` leads, if it is a link.
    pub fn link(&self, tree: &ObjectId, path: &str) -> Option<String> {
        if self.mode(tree, path)? != i32::from(FileMode::Link) {
            return None;
        }
        Some(String::from_utf8_lossy(&self.file(tree, path)?).into_owned())
    }

    fn mode(&self, tree: &ObjectId, path: &str) -> Option<i32> {
        Some(self.tree(tree).ok()?.get_path(Path::new(path)).ok()?.filemode())
    }

    /// The size of a file's content by its id, which is not read for that.
    pub fn size(&self, id: &ObjectId) -> Option<u64> {
        let (size, kind) = self.library().ok()?.odb().ok()?.read_header(id.oid().ok()?).ok()?;
        (kind == ObjectType::Blob).then_some(size as u64)
    }

    /// The names in a folder, which is empty for the root.
    pub fn names(&self, tree: &ObjectId, folder: &str) -> Vec<String> {
        let id = if folder.is_empty() { Some(tree.to_owned()) } else { self.entry(tree, folder) };
        let folder = id.and_then(|id| self.tree(&id).ok());
        folder
            .iter()
            .flatten()
            .map(|entry| String::from_utf8_lossy(entry.name_bytes()).into_owned())
            .collect()
    }

    /// Each file whose name passes `wanted`, with the id of its content.
    pub fn files(&self, tree: &ObjectId, wanted: impl Fn(&str) -> bool) -> Result<Vec<(String, ObjectId)>> {
        let library = self.library()?;
        let mut files = Vec::new();
        let mut folders = vec![(String::new(), self.tree(tree)?)];
        while let Some((prefix, folder)) = folders.pop() {
            for entry in &folder {
                let name = String::from_utf8_lossy(entry.name_bytes());
                match entry.kind() {
                    Some(ObjectType::Tree) => {
                        folders.push((format!("{prefix}{name}/"), library.find_tree(entry.id())?))
                    }
                    Some(ObjectType::Blob) if wanted(&name) => {
                        files.push((format!("{prefix}{name}"), ObjectId::new(entry.id())))
                    }
                    _ => {}
                }
            }
        }
        files.sort();
        Ok(files)
    }

    /// In order of path. Folders that are alike are not entered, which libgit2's own diff would do.
    pub fn changes(&self, from: &ObjectId, to: &ObjectId) -> Result<Vec<Change>> {
        let library = self.library()?;
        let mut changes = Vec::new();
        let mut folders = vec![(String::new(), [Some(self.tree(from)?), Some(self.tree(to)?)])];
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
                if old != new {
                    changes.push(Change { path: path.clone(), added: old.is_none() });
                }
                let [old, new] = pair
                    .map(|entry| entry.filter(is_folder).map(|(id, _)| library.find_tree(id)).transpose());
                let below = [old?, new?];
                if below.iter().any(Option::is_some) {
                    folders.push((path + "/", below));
                }
            }
        }
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(changes)
    }

    /// `tree` less a folder, and less the parents that this leaves empty.
    pub fn without(&self, tree: &ObjectId, folder: &str) -> Result<TreeId> {
        self.replace(Some(&self.tree(tree)?), folder, None).map(TreeId::new)
    }

    /// `tree` with a folder as it is in `source`.
    pub fn with_folder_of(&self, tree: &ObjectId, folder: &str, source: &ObjectId) -> Result<TreeId> {
        let content = self.tree(source)?.get_path(Path::new(folder)).ok().map(|entry| entry.id());
        self.replace(Some(&self.tree(tree)?), folder, content).map(TreeId::new)
    }

    /// `tree` with these files as they are in `source`, or without those that it lacks.
    pub fn with_paths_of(&self, tree: &ObjectId, paths: &[String], source: &ObjectId) -> Result<TreeId> {
        let library = self.library()?;
        let mut tree = self.tree(tree)?;
        let source = self.tree(source)?;
        let file = |tree: &Tree, path: &str| {
            let entry = tree.get_path(Path::new(path)).ok()?;
            let modes = [FileMode::Blob, FileMode::BlobExecutable, FileMode::Link, FileMode::Commit];
            modes.into_iter().find(|mode| i32::from(*mode) == entry.filemode()).map(|mode| (entry.id(), mode))
        };
        let (mut removals, mut additions) = (TreeUpdateBuilder::new(), TreeUpdateBuilder::new());
        for path in paths.iter().collect::<BTreeSet<_>>() {
            if file(&tree, path).is_some() {
                removals.remove(path.as_str())?;
            }
            if let Some((id, mode)) = file(&source, path) {
                additions.upsert(path.as_str(), id, mode)?;
            }
        }
        // All go first, since a file may take the place of a folder.
        for mut update in [removals, additions] {
            tree = library.find_tree(update.create_updated(library, &tree)?)?;
        }
        Ok(TreeId::new(tree.id()))
    }

    /// `tree` with these texts in these files. One that was executable stays so.
    pub fn with_texts<'a>(
        &self,
        tree: &ObjectId,
        texts: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Result<TreeId> {
        let library = self.library()?;
        let texts: BTreeMap<&str, &str> = texts.into_iter().collect();
        let mut update = TreeUpdateBuilder::new();
        for (path, text) in &texts {
            let is_executable = self.mode(tree, path) == Some(FileMode::BlobExecutable.into());
            let mode = if is_executable { FileMode::BlobExecutable } else { FileMode::Blob };
            update.upsert(*path, library.blob(text.as_bytes())?, mode)?;
        }
        let empty = library.find_tree(library.treebuilder(None)?.write()?)?;
        let source = TreeId::new(update.create_updated(library, &empty)?);
        self.with_paths_of(tree, &texts.into_keys().map(str::to_owned).collect::<Vec<_>>(), &source)
    }

    /// The paths that differ between two trees.
    pub fn changed_paths(&self, from: &ObjectId, to: &ObjectId) -> Result<Vec<String>> {
        Ok(self.changes(from, to)?.into_iter().map(|change| change.path).collect())
    }

    fn replace(&self, tree: Option<&Tree>, path: &str, content: Option<Oid>) -> Result<Oid> {
        let library = self.library()?;
        let mut builder = library.treebuilder(tree)?;
        let (name, content) = match path.split_once('/') {
            None => (path, content),
            Some((name, rest)) => {
                let entry = tree.and_then(|tree| tree.get_name(name));
                let inner = entry.as_ref().and_then(|entry| library.find_tree(entry.id()).ok());
                if inner.is_none() && content.is_none() {
                    return Ok(builder.write()?);
                }
                let id = self.replace(inner.as_ref(), rest, content)?;
                let has_entries = !library.find_tree(id)?.is_empty();
                (name, has_entries.then_some(id))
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

    fn tree(objects: &Objects, files: &[&str]) -> TreeId {
        let library = objects.library().unwrap();
        let (empty, mut update) =
            (library.treebuilder(None).unwrap().write().unwrap(), TreeUpdateBuilder::new());
        for (path, content) in files.iter().filter_map(|file| file.split_once('=')) {
            let mode = if content == "script" { FileMode::BlobExecutable } else { FileMode::Blob };
            update.upsert(path, library.blob(content.as_bytes()).unwrap(), mode).unwrap();
        }
        TreeId::new(update.create_updated(library, &library.find_tree(empty).unwrap()).unwrap())
    }

    #[test]
    fn taking_every_changed_path_gives_the_other_tree_even_where_files_and_folders_swap() {
        let folder = tempfile::tempdir().unwrap();
        git2::Repository::init_bare(folder.path()).unwrap();
        let objects = Objects::new(folder.path());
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
