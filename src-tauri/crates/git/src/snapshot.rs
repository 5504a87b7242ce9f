//! From a checkout's files to a tree, with as few looks at them as are safe.

use std::collections::HashSet;
use std::fs;
use std::time::Instant;

use crate::{Checkout, Error, ObjectId, Result, TreeId, folders};

/// Up to this many changed paths are added by name, which spares a second look at all the others.
const NAMED: usize = 200;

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
    fn is_untouched(&self, checkout: &Checkout) -> bool {
        let path = checkout.path.join(&self.path);
        let Ok(found) = path.symlink_metadata() else { return false };
        #[cfg(unix)]
        if (std::os::unix::fs::MetadataExt::mode(&found) & 0o100 != 0) != (self.mode == "100755") {
            return false;
        }
        let id = ObjectId::new(&self.id);
        found.is_file()
            && checkout.objects().size(&id) == Some(found.len())
            && git2::Oid::hash_file_ext(git2::ObjectType::Blob, &path, id.format()) == id.oid()
    }
}

/// Stages every file that is not ignored, and returns their tree.
pub(crate) fn scan(checkout: &Checkout) -> Result<TreeId> {
    let began = Instant::now();
    stage_changes(checkout)?;
    checkout.cache.set_scanned(Some(began));
    let tree = staged_code(checkout)?;
    if let Some(forced) = &checkout.forced
        && has_more_than(checkout, &tree, forced)
    {
        checkout.stage(std::slice::from_ref(forced))?;
        return staged_code(checkout);
    }
    Ok(tree)
}

/// Whether a folder has a file that a tree lacks, as it does where an ignore rule covers that.
fn has_more_than(checkout: &Checkout, tree: &TreeId, folder: &str) -> bool {
    fs::read_dir(checkout.path.join(folder)).into_iter().flatten().flatten().any(|entry| {
        let path = format!("{folder}/{}", entry.file_name().to_string_lossy());
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            has_more_than(checkout, tree, &path)
        } else {
            checkout.objects().entry(tree, &path).is_none()
        }
    })
}

fn stage_changes(checkout: &Checkout) -> Result<()> {
    // One asks about every file and the other reads every folder, so they go side by side.
    let (modified, new) = std::thread::scope(|scope| {
        let modified = scope.spawn(|| checkout.git()?.list(["ls-files", "-z", "--modified"]));
        let new = checkout.untracked();
        (modified.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), new)
    });
    let mut changed = modified?;
    let untouched = untouched_among(checkout, &changed)?;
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
            && checkout.git()?.run(add.iter().chain(&changed)).is_ok())
    {
        return Ok(());
    }
    if !checkout.is_users && !nested.is_empty() {
        flatten_nested_repositories(checkout)?;
    }
    // One that the user has begun in their checkout cannot be added, and is theirs to keep.
    let kept = if checkout.is_users { nested } else { Vec::new() };
    let spared = kept.iter().map(|path| format!(":(exclude,literal){path}"));
    let git = checkout.git()?.with(["--no-literal-pathspecs"]);
    git.run(add.into_iter().chain([".".to_owned()]).chain(spared))?;
    for some in untouched.chunks(200) {
        let entries = some.iter().flat_map(|entry| ["--cacheinfo", &entry.mode, &entry.id, &entry.path]);
        checkout.git()?.run(["update-index"].into_iter().chain(entries))?;
    }
    Ok(())
}

fn untouched_among(checkout: &Checkout, modified: &[String]) -> Result<Vec<Entry>> {
    let mut untouched = Vec::new();
    for some in modified.chunks(500) {
        let options = ["ls-files", "-z", "--stage", "--"];
        let lines = checkout.git()?.list(options.into_iter().chain(some.iter().map(String::as_str)))?;
        let entries = lines.iter().filter_map(|line| Entry::parse(line));
        untouched.extend(entries.filter(|entry| entry.is_untouched(checkout)));
    }
    Ok(untouched)
}

/// The index's tree, once the paths that never count are out of it.
pub(crate) fn staged_code(checkout: &Checkout) -> Result<TreeId> {
    let tree = checkout.staged_tree()?;
    if checkout.never.iter().all(|path| checkout.objects().entry(&tree, path).is_none()) {
        return Ok(tree);
    }
    let options = ["rm", "--cached", "-r", "--force", "--quiet", "--sparse", "--ignore-unmatch", "--"];
    checkout.git()?.run(options.into_iter().chain(checkout.never.iter().map(String::as_str)))?;
    checkout.staged_tree()
}

/// Scaffolders run `git init`, and git would then record a pointer in place of the files.
fn flatten_nested_repositories(checkout: &Checkout) -> Result<()> {
    while let Some(folder) = checkout.untracked()?.into_iter().find(|path| path.ends_with('/')) {
        fs::create_dir_all(&checkout.set_aside).map_err(Error::at(&checkout.set_aside))?;
        let count = fs::read_dir(&checkout.set_aside).map_or(0, Iterator::count);
        let name = format!("{:03}-{}.git", count + 1, folder.trim_end_matches('/').replace('/', "-"));
        let from = checkout.path.join(folder).join(".git");
        folders::relocate(&from, &checkout.set_aside.join(name))?;
    }
    Ok(())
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
        let start = shop.git.refs.branch("main").unwrap();
        let changed = || shop.objects.changed_paths(&start, &checkout.snapshot().unwrap()).unwrap();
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
        checkout.snapshot().unwrap();
        shop.sh("git gc -q --prune=now; echo 1 > b");
        let tree = checkout.snapshot().unwrap();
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
        let common = &repository.common_dir;
        let checkout = Checkout {
            index: Some(common.join("own-index")),
            ..Checkout::for_test(&repository, &repository.root)
        };
        checkout.seed_index().unwrap();
        let mut trees = vec![checkout.snapshot().unwrap()];
        let mut compare = |change: &str| {
            Git::new(folder.path()).run(["add", "--all"]).unwrap();
            let tree = Git::new(folder.path()).run(["write-tree"]).map(TreeId::new).unwrap();
            assert_eq!(checkout.snapshot().unwrap(), tree, "{change}");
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
        assert!(!trees.contains(&checkout.recent_snapshot().unwrap()));
    }
}
