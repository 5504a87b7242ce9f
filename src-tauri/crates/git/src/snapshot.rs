//! From a checkout's files to a tree, with as few looks at them as are safe.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use crate::{Checkout, Error, Objects, Result, folders};

/// For this long, a look at the files can stand in for the next.
const RECENT: Duration = Duration::from_millis(500);
/// Up to this many changed paths are added by name, which spares a second look at all the others.
const NAMED: usize = 200;

/// What the last commands in a checkout have shown. Its clones share it.
#[derive(Debug, Clone, Default)]
pub struct Memory(Arc<Mutex<Known>>);

#[derive(Debug, Default)]
struct Known {
    /// An index, and the tree that it holds.
    staged: Option<(Stamp, String)>,
    /// When the index was found or made equal to the files.
    scanned_at: Option<Instant>,
}

/// Tells one version of an index from another: its size, its time, and the checksum that it ends in.
#[derive(Debug, PartialEq)]
struct Stamp(u64, SystemTime, [u8; 20]);

/// A file as the index has it.
struct Entry {
    mode: String,
    id: String,
    path: String,
}

impl Entry {
    /// From a line of `git ls-files --stage`.
    fn parse(line: &str) -> Option<Self> {
        let (fields, path) = line.split_once('\t')?;
        let mut fields = fields.split(' ').map(str::to_owned);
        Some(Self { mode: fields.next()?, id: fields.next()?, path: path.to_owned() })
    }

    /// Whether the file has the very bytes that were committed. Git calls it modified if it would now
    /// store them otherwise, as when a rule on line ends came after the file.
    fn is_untouched(&self, checkout: &Checkout, objects: &Objects) -> bool {
        let path = checkout.path.join(&self.path);
        let Ok(found) = path.symlink_metadata() else { return false };
        #[cfg(unix)]
        if (std::os::unix::fs::MetadataExt::mode(&found) & 0o100 != 0) != (self.mode == "100755") {
            return false;
        }
        found.is_file()
            && objects.size(&self.id) == Some(found.len())
            && git2::Oid::hash_file(git2::ObjectType::Blob, &path).is_ok_and(|id| id.to_string() == self.id)
    }
}

impl Checkout {
    fn known(&self) -> MutexGuard<'_, Known> {
        self.memory.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn stamp(&self) -> Option<Stamp> {
        let path = self.index.clone().or_else(|| Some(self.git_dir().ok()?.join("index")))?;
        let (mut file, mut checksum) = (File::open(path).ok()?, [0; 20]);
        file.seek(SeekFrom::End(-20)).and_then(|_| file.read_exact(&mut checksum)).ok()?;
        let found = file.metadata().ok()?;
        Some(Stamp(found.len(), found.modified().ok()?, checksum))
    }

    fn known_tree(&self) -> Option<String> {
        let stamp = self.stamp()?;
        self.known().staged.as_ref().filter(|(known, _)| *known == stamp).map(|(_, tree)| tree.clone())
    }

    /// Call this when something starts that may write to the files.
    pub fn forget_files(&self) {
        self.known().scanned_at = None;
    }

    /// Stages every file that is not ignored, and returns their tree.
    pub fn snapshot(&self, objects: &Objects) -> Result<String> {
        match self.scan(objects) {
            Ok(tree) if objects.has(&tree) => Ok(tree),
            // `git gc` knows nothing of a separate index, and prunes what only that holds.
            _ if self.index.is_some() => self.seed_index().and_then(|()| self.scan(objects)),
            Ok(_) => {
                self.known().staged = None;
                self.scan(objects)
            }
            Err(error) => Err(error),
        }
    }

    fn scan(&self, objects: &Objects) -> Result<String> {
        let began = Instant::now();
        self.stage_changes(objects)?;
        self.known().scanned_at = Some(began);
        let tree = self.staged_code(objects)?;
        match self
            .forced
            .as_ref()
            .filter(|folder| self.path.join(folder).is_dir() && self.has_more_than(objects, &tree, folder))
        {
            Some(forced) => self.stage(std::slice::from_ref(forced)).and_then(|()| self.staged_code(objects)),
            None => Ok(tree),
        }
    }

    /// Whether a folder has a file that a tree lacks, as it does where an ignore rule covers that.
    fn has_more_than(&self, objects: &Objects, tree: &str, folder: &str) -> bool {
        fs::read_dir(self.path.join(folder)).into_iter().flatten().flatten().any(|entry| {
            let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
            match entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                true => self.has_more_than(objects, tree, &path),
                false => objects.entry(tree, &path).is_none(),
            }
        })
    }

    /// The same, without a look at the files if the last one was a moment ago and nothing has started since.
    ///
    /// It misses an edit that the user has just made, so it must not come before anything that can write.
    pub fn recent_snapshot(&self, objects: &Objects) -> Result<String> {
        let is_recent = self.known().scanned_at.is_some_and(|time| time.elapsed() < RECENT);
        if is_recent { self.staged_code(objects) } else { self.snapshot(objects) }
    }

    fn stage_changes(&self, objects: &Objects) -> Result<()> {
        // One asks about every file and the other reads every folder, so they go side by side.
        let (modified, new) = std::thread::scope(|scope| {
            let modified = scope.spawn(|| self.git()?.list(["ls-files", "-z", "--modified"]));
            let new = self.untracked();
            (modified.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), new)
        });
        let mut changed = modified?;
        let untouched = self.untouched_among(&changed, objects)?;
        let spared: HashSet<&String> = untouched.iter().map(|entry| &entry.path).collect();
        changed.retain(|path| !spared.contains(path));
        changed.extend(new?);
        // Only a repository is listed as a folder.
        let nested: Vec<&String> = changed.iter().filter(|path| path.ends_with('/')).collect();
        let add = ["add", "--all", "--sparse", "--"].map(str::to_owned);
        // Git refuses some names, such as one behind what is now a link, and then takes them as part of the whole.
        if changed.is_empty()
            || (nested.is_empty()
                && changed.len() <= NAMED
                && self.git()?.run(add.iter().chain(&changed)).is_ok())
        {
            return Ok(());
        }
        if !self.borrowed && !nested.is_empty() {
            self.flatten_nested_repositories()?;
        }
        // One that the user has begun in their checkout cannot be added, and is theirs to keep.
        let spared = nested.iter().filter(|_| self.borrowed).map(|path| format!(":(exclude,literal){path}"));
        let git = self.git()?.with(["--no-literal-pathspecs"]);
        git.run(add.into_iter().chain([".".to_owned()]).chain(spared))?;
        for some in untouched.chunks(200) {
            let entries = some.iter().flat_map(|entry| ["--cacheinfo", &entry.mode, &entry.id, &entry.path]);
            self.git()?.run(["update-index"].into_iter().chain(entries))?;
        }
        Ok(())
    }

    fn untouched_among(&self, modified: &[String], objects: &Objects) -> Result<Vec<Entry>> {
        let mut untouched = Vec::new();
        for some in modified.chunks(500) {
            let options = ["ls-files", "-z", "--stage", "--"];
            let lines = self.git()?.list(options.into_iter().chain(some.iter().map(String::as_str)))?;
            let entries = lines.iter().filter_map(|line| Entry::parse(line));
            untouched.extend(entries.filter(|entry| entry.is_untouched(self, objects)));
        }
        Ok(untouched)
    }

    /// The index's tree, once the paths that never count are out of it.
    fn staged_code(&self, objects: &Objects) -> Result<String> {
        let tree = self.staged_tree()?;
        if self.never.iter().all(|path| objects.entry(&tree, path).is_none()) {
            return Ok(tree);
        }
        let options = ["rm", "--cached", "-r", "--force", "--quiet", "--sparse", "--ignore-unmatch", "--"];
        self.git()?.run(options.into_iter().chain(self.never.iter().map(String::as_str)))?;
        self.staged_tree()
    }

    pub fn staged_tree(&self) -> Result<String> {
        if let Some(tree) = self.known_tree() {
            return Ok(tree);
        }
        let tree = self.git()?.run(["write-tree"])?;
        self.note_staged(tree.clone());
        Ok(tree)
    }

    /// Remembers the tree that the index is known to hold, as just after a commit.
    pub fn note_staged(&self, tree: String) {
        self.known().staged = self.stamp().map(|stamp| (stamp, tree));
    }

    /// Makes the index equal to `tree`, and leaves the files alone.
    pub fn stage_tree(&self, tree: &str) -> Result<()> {
        if self.known_tree().as_deref() == Some(tree) {
            return Ok(());
        }
        self.forget_files();
        self.git()?.run(["read-tree", "--reset", tree]).map(drop)
    }

    /// Scaffolders run `git init`, and git would then record a pointer in place of the files.
    fn flatten_nested_repositories(&self) -> Result<()> {
        while let Some(folder) = self.untracked()?.into_iter().find(|path| path.ends_with('/')) {
            fs::create_dir_all(&self.set_aside).map_err(Error::at(&self.set_aside))?;
            let count = fs::read_dir(&self.set_aside).map_or(0, Iterator::count);
            let name = format!("{:03}-{}.git", count + 1, folder.trim_end_matches('/').replace('/', "-"));
            let from = self.path.join(folder).join(".git");
            folders::relocate(&from, &self.set_aside.join(name))?;
        }
        Ok(())
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::ffi::OsStrExt;

    use super::*;
    use crate::Repository;
    use crate::command::Git;

    #[test]
    fn a_file_that_git_would_only_normalize_is_no_change() {
        let shop = crate::testing::Shop::new("printf 'a\\r\\n' > old.txt");
        shop.sh(
            "echo '*.txt text' > .gitattributes; git add .gitattributes; git commit -qm Rule; touch old.txt",
        );
        assert_eq!(shop.sh("git status --short"), " M old.txt");
        let checkout = Checkout::for_test(&shop.git, &shop.root);
        let start = shop.objects.tip("main").unwrap();
        let changed =
            || shop.objects.changed_paths(&start, &checkout.snapshot(&shop.objects).unwrap()).unwrap();
        assert!(changed().is_empty());
        shop.sh("for n in $(seq 300); do echo > $n; done");
        assert_eq!(changed().len(), 300);
        shop.sh("printf 'b\\r\\n' > old.txt");
        assert_eq!(changed().len(), 301);
    }

    #[test]
    fn a_separate_index_outlasts_the_pruning_of_what_only_it_holds() {
        let shop = crate::testing::Shop::new("echo 1 > a");
        let index = Some(shop.git.common_dir.join("own-index"));
        let checkout = Checkout { index, ..Checkout::for_test(&shop.git, &shop.root) };
        checkout.seed_index().unwrap();
        shop.sh("echo 2 > a; touch -d yesterday a");
        checkout.snapshot(&shop.objects).unwrap();
        shop.sh("git gc -q --prune=now; echo 1 > b");
        let tree = checkout.snapshot(&shop.objects).unwrap();
        assert_eq!(shop.sh(&format!("git show {tree}:a {tree}:b")), "2\n1");
    }

    #[test]
    fn a_snapshot_is_what_git_add_all_would_stage_after_each_kind_of_change() {
        let folder = tempfile::tempdir().unwrap();
        let shell = |line: &str| {
            let status = std::process::Command::new("sh").args(["-ec", line]).current_dir(&folder).status();
            assert!(status.unwrap().success(), "{line}");
        };
        shell("mkdir a b out; echo out > .gitignore; for f in a/x b/y c out/kept; do echo 1 > $f; done");
        let repository =
            Repository::create(folder.path(), "Tests", "tests@example.invalid", "Begin").unwrap();
        let (objects, common) = (repository.objects().unwrap(), &repository.common_dir);
        let checkout = Checkout {
            index: Some(common.join("own-index")),
            ..Checkout::for_test(&repository, &repository.root)
        };
        checkout.seed_index().unwrap();
        let mut trees = vec![checkout.snapshot(&objects).unwrap()];
        let mut compare = |change: &str| {
            Git::new(folder.path()).run(["add", "--all"]).unwrap();
            let tree = Git::new(folder.path()).run(["write-tree"]).unwrap();
            assert_eq!(checkout.snapshot(&objects).unwrap(), tree, "{change}");
            assert!(!trees.contains(&tree), "{change} changed nothing");
            trees.push(tree);
        };
        for change in [
            "echo 2 > a/x",
            "chmod +x c",
            "echo 2 > out/kept; echo 1 > out/ignored",
            "rm c; mkdir c; echo 1 > c/z",
            "rm -r c; echo 3 > c",
            "rm -r b; ln -s a b",
            "echo 1 > ':*'; echo 1 > ./-n",
            "for n in $(seq 300); do echo $n > a/$n; done",
        ] {
            shell(change);
            compare(change);
        }
        fs::write(folder.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9")), "1").unwrap();
        compare("a name that is not UTF-8");

        shell("echo 4 > c");
        checkout.forget_files();
        assert!(!trees.contains(&checkout.recent_snapshot(&objects).unwrap()));
    }
}
