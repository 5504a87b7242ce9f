//! What has no place in a commit, however it got among an agent's changes.

use std::collections::VecDeque;
use std::path::Path;

use tripdeck_git::{ObjectId, Objects};

use crate::sys::Result;

/// In LFS a file is committed as a pointer, which is small.
const LARGEST_FILE: u64 = 10 * 1024 * 1024;
/// The first line of a `CACHEDIR.TAG`, by which Cargo, pytest and others mark their caches.
const CACHE_SIGNATURE: &[u8] = b"Signature: 8a477f597d28d172789f06886806bc55";
/// As many as Linux follows.
const MOST_LINKS: u32 = 40;

#[derive(Debug, Clone, PartialEq)]
pub struct Junk {
    /// A file, or the folder that is junk as a whole.
    pub path: String,
    pub kind: JunkKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum JunkKind {
    /// With its size in bytes.
    Large(u64),
    /// With where it leads.
    Link(String),
    Dependencies,
    Bytecode,
}

impl Junk {
    /// What it is, as the end of a sentence about its path.
    pub fn what(&self) -> String {
        match &self.kind {
            JunkKind::Large(size) => {
                format!(
                    "is {} MB, over the limit of {} MB, and is not in Git LFS",
                    size.div_ceil(1 << 20),
                    LARGEST_FILE >> 20
                )
            }
            JunkKind::Link(target) => format!("is a link that leaves the repository, to {target}"),
            JunkKind::Dependencies => "is a folder of installed dependencies or cached output".to_owned(),
            JunkKind::Bytecode => "is compiled bytecode".to_owned(),
        }
    }
}

/// The junk in the change from one tree to another. What `before` has of a kind is the project's own habit.
pub fn find(objects: &Objects, before: &ObjectId, after: &ObjectId) -> Result<Vec<Junk>> {
    let mut found: Vec<Junk> = Vec::new();
    for path in objects.changed_paths(before, after)? {
        if found.last().is_some_and(|junk| Path::new(&path).starts_with(&junk.path)) {
            continue;
        }
        let Some(id) = objects.entry(after, &path) else { continue };
        let old = objects.entry(before, &path);
        let generated = generated_root(&path, |path| objects.entry(after, path).is_some());
        let size = objects.size(&id).filter(|size| *size > LARGEST_FILE);
        let was_large = old.and_then(|old| objects.size(&old)).is_some_and(|size| size > LARGEST_FILE);
        if let Some(target) = objects.link(after, &path)
            && leaves(objects, after, &path)
        {
            found.push(Junk { path, kind: JunkKind::Link(target) });
        } else if let Some(junk) = generated.filter(|junk| objects.entry(before, &junk.path).is_none()) {
            found.push(junk);
        } else if let Some(size) = size
            && !was_large
        {
            found.push(Junk { path, kind: JunkKind::Large(size) });
        }
    }
    Ok(found)
}

/// The dependency folder or the bytecode that a file of a checkout is part of.
pub fn generated_in(checkout: &Path, path: &str) -> Option<String> {
    generated_root(path, |path| checkout.join(path).exists()).map(|junk| junk.path)
}

/// The same among the files that `exists` knows.
pub fn generated_root(path: &str, exists: impl Fn(&str) -> bool) -> Option<Junk> {
    for (end, _) in path.match_indices('/') {
        let folder = &path[..end];
        let has = |name: &str| exists(&format!("{folder}/{name}"));
        let kind = match folder.rsplit('/').next() {
            Some("__pycache__") => JunkKind::Bytecode,
            Some("node_modules" | "bower_components" | "site-packages") => JunkKind::Dependencies,
            Some("vendor") if has("modules.txt") || has("autoload.php") => JunkKind::Dependencies,
            Some("bundle") if folder.ends_with("vendor/bundle") => JunkKind::Dependencies,
            _ if has("pyvenv.cfg") || has("conda-meta") || has("CACHEDIR.TAG") => JunkKind::Dependencies,
            _ => continue,
        };
        return Some(Junk { path: folder.to_owned(), kind });
    }
    let is_bytecode = [".pyc", ".pyo", ".class", ".beam"].iter().any(|ending| path.ends_with(ending));
    is_bytecode.then(|| Junk { path: path.to_owned(), kind: JunkKind::Bytecode })
}

/// Whether a link leads out of the tree or into `.git`, through however many others.
fn leaves(objects: &Objects, tree: &ObjectId, link: &str) -> bool {
    let mut ahead: VecDeque<String> = link.split('/').map(str::to_owned).collect();
    let mut here: Vec<String> = Vec::new();
    let mut followed = 0;
    while let Some(part) = ahead.pop_front() {
        match part.as_str() {
            "" | "." => {}
            ".git" => return true,
            ".." if here.pop().is_none() => return true,
            ".." => {}
            _ => {
                here.push(part);
                let Some(target) = objects.link(tree, &here.join("/")) else { continue };
                followed += 1;
                if target.starts_with('/') || followed > MOST_LINKS {
                    return true;
                }
                here.pop();
                target.rsplit('/').for_each(|part| ahead.push_front(part.to_owned()));
            }
        }
    }
    false
}

/// Whether a folder says of itself that it is a cache.
pub fn is_tagged_cache(folder: &Path) -> bool {
    let tag = folder.join("CACHEDIR.TAG");
    tag.is_file() && std::fs::read(tag).is_ok_and(|text| text.starts_with(CACHE_SIGNATURE))
}

/// Python reads such a file only while its source is there, and writes it again.
pub fn is_cached_bytecode(path: &str) -> bool {
    path.ends_with(".pyc") && path.rsplit('/').nth(1) == Some("__pycache__")
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    /// The paths that are junk after `change`, in a repository that begins with `base`.
    fn junk_after(base: &str, change: &str) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let sh = |script: &str| {
            let put = "put() { for f; do mkdir -p \"$(dirname \"$f\")\"; echo 1 > \"$f\"; done; }";
            let mut command = std::process::Command::new("sh");
            let output =
                command.args(["-ec", &format!("{put}; {script}")]).current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{script}");
            String::from_utf8(output.stdout).unwrap().trim().to_owned()
        };
        sh(&format!("put README.md; {base}"));
        let git = tripdeck_git::Repository::create(folder.path(), "Tests", "tests@example.invalid", "Begin")
            .unwrap();
        let after = sh(&format!("{change}; git add --all --force; git write-tree"));
        find(&git.objects, &git.refs.branch("main").unwrap(), &ObjectId::new(after))
            .unwrap()
            .into_iter()
            .map(|junk| junk.path)
            .collect()
    }

    #[test]
    fn dependencies_bytecode_large_files_and_links_that_leave_are_junk() {
        for (change, expected) in [
            (
                "put web/node_modules/a/index.js web/node_modules/b/index.js web/app.js",
                &["web/node_modules"][..],
            ),
            ("put env/pyvenv.cfg env/bin/python out/CACHEDIR.TAG out/app", &["env", "out"]),
            ("put vendor/modules.txt vendor/x/x.go", &["vendor"]),
            ("put app/__pycache__/a.cpython-311.pyc Main.class", &["Main.class", "app/__pycache__"]),
            ("truncate -s 10485761 dump.db", &["dump.db"]),
            ("truncate -s 11M README.md", &["README.md"]),
            ("ln -s /etc/hosts a; ln -s ../shop b; ln -s .git/config c", &["a", "b", "c"]),
            ("mkdir d; ln -s .. d/up; ln -s d/up/.. out; ln -s loop loop", &["loop", "out"]),
        ] {
            assert_eq!(junk_after("true", change), expected, "{change}");
        }
    }

    #[test]
    fn source_in_a_folder_of_any_name_and_what_the_project_tracks_already_are_not() {
        for (base, change) in [
            ("true", "put build/Dockerfile dist/app.js vendor/patch.c venv/notes.md target/aim.rs"),
            ("true", "truncate -s 10M fits.bin; mkdir docs; ln -s ../README.md docs/index.md"),
            ("put vendor/modules.txt node_modules/a.js", "put vendor/x/x.go node_modules/b.js"),
            ("truncate -s 11M model.bin", "truncate -s 12M model.bin"),
            ("put Main.class; ln -s /etc a", "rm Main.class a"),
        ] {
            assert_eq!(junk_after(base, change), [""; 0], "{change}");
        }
    }
}
