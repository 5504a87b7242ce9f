//! A repository as a whole: finding it, and what is asked of it outside any run's checkout.

use std::fs;
use std::path::{Path, PathBuf};

use crate::command::Git;
use crate::{Error, Objects, Result};

#[derive(Debug, Clone)]
pub struct Repository {
    /// The primary checkout or, for a bare repository, the checkout that it was found from.
    pub root: PathBuf,
    pub common_dir: PathBuf,
    /// The checkout that it was found from, whose `HEAD` a person means.
    pub current: PathBuf,
}

/// Whether it looks so on the disk, whatever git says.
fn is_in_checkout(folder: &Path) -> bool {
    let mut above = folder.ancestors().take_while(|path| !path.ends_with(".git"));
    folder.is_dir() && above.any(|path| path.join(".git/HEAD").exists())
}

impl Repository {
    pub fn discover(folder: &Path) -> Result<Self> {
        let query = ["rev-parse", "--path-format=absolute", "--git-common-dir", "--show-toplevel"];
        let found = Git::new(folder).run(query).map_err(|error| match error {
            // Such as one of another user's, or with an extension that this git lacks. Git says which, over several lines.
            Error::Failed { output, .. } if is_in_checkout(folder) => {
                let words: Vec<&str> = output.trim_start_matches("fatal: ").split_whitespace().collect();
                Error::Refused { folder: folder.to_owned(), cause: words.join(" ") }
            }
            Error::Failed { output, .. } => {
                let cause = output.lines().next().unwrap_or_default().trim_start_matches("fatal: ");
                Error::NotARepository { folder: folder.to_owned(), cause: cause.to_owned() }
            }
            other => other,
        })?;
        let (common_dir, current) = found.split_once('\n').unwrap_or_default();
        let real = |path: &str| dunce::canonicalize(path).map_err(Error::at(path));
        let (common_dir, current) = (real(common_dir)?, real(current)?);
        let bare = || {
            Git::new(&common_dir).run(["config", "--bool", "core.bare"]).is_ok_and(|value| value == "true")
        };
        let primary = common_dir
            .parent()
            .filter(|parent| common_dir.ends_with(".git") && (*parent == current || !bare()));
        let repository = Self { root: primary.unwrap_or(&current).to_owned(), common_dir, current };
        repository.objects()?;
        Ok(repository)
    }

    /// The same repository, as seen from its primary checkout.
    pub fn in_primary(&self) -> Self {
        Self { current: self.root.clone(), ..self.clone() }
    }

    pub fn objects(&self) -> Result<Objects> {
        Objects::open(&self.common_dir)
    }

    pub(crate) fn git(&self) -> Git {
        Git::new(&self.current)
    }

    /// The commit that a person's revision names, if it names one.
    pub fn resolve(&self, revision: &str) -> Option<String> {
        self.git()
            .run(["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
            .ok()
    }

    pub fn current_branch(&self) -> Option<String> {
        self.git().run(["symbolic-ref", "--quiet", "--short", "HEAD"]).ok()
    }

    /// Whether git knows a name and an address to commit under.
    pub fn has_identity(&self) -> bool {
        ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].iter().all(|who| self.git().run(["var", who]).is_ok())
    }

    /// The person's own ignore file for all repositories, if they named one.
    pub fn global_excludes(&self) -> Option<PathBuf> {
        self.git().run(["config", "--path", "core.excludesFile"]).ok().map(PathBuf::from)
    }

    /// Adds patterns to `info/exclude`, once each.
    pub fn exclude(&self, patterns: &[&str]) -> Result<()> {
        let (folder, path) = (self.common_dir.join("info"), self.common_dir.join("info/exclude"));
        let mut text = match fs::read(&path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
            other => other.map_err(Error::at(&path))?,
        };
        let present = String::from_utf8_lossy(&text).into_owned();
        for pattern in patterns.iter().filter(|pattern| present.lines().all(|line| line.trim() != **pattern))
        {
            text.extend(text.last().is_some_and(|last| *last != b'\n').then_some(b'\n'));
            text.extend(format!("{pattern}\n").bytes());
        }
        if text == present.as_bytes() {
            return Ok(());
        }
        fs::create_dir_all(&folder).and_then(|()| fs::write(&path, text)).map_err(Error::at(path))
    }

    /// Stages everything in the current checkout, and returns the paths that are then staged.
    pub fn stage_all(&self) -> Result<Vec<String>> {
        self.git().run(["add", "--all"])?;
        self.git().list(["diff", "--cached", "--name-only", "--no-renames", "-z"])
    }

    /// Commits what is staged there, with hooks and signing, and returns the commit's short name.
    pub fn commit(&self, message: &str) -> Result<String> {
        self.git().run(["commit", "--quiet", "--cleanup=whitespace", "--message", message])?;
        self.git().run(["rev-parse", "--short", "HEAD"])
    }

    pub fn delete_branch(&self, branch: &str) -> Result<()> {
        self.delete_ref(&format!("refs/heads/{branch}"))?;
        if self.git().run(["config", "--local", &format!("branch.{branch}.merge")]).is_ok() {
            self.git().run(["config", "--remove-section", &format!("branch.{branch}")])?;
        }
        Ok(())
    }

    pub fn delete_ref(&self, name: &str) -> Result<()> {
        self.git().run(["update-ref", "-d", name]).map(drop)
    }

    pub fn is_branch_name(&self, name: &str) -> bool {
        !name.starts_with('-') && self.git().run(["check-ref-format", &format!("refs/heads/{name}")]).is_ok()
    }

    /// A patch for `git apply`, binary files included.
    pub fn patch(&self, from: &str, to: &str) -> Result<Vec<u8>> {
        self.git().bytes(["diff-tree", "-p", "--binary", "--no-renames", from, to])
    }

    /// A diff to be read, with `prefix` before each path.
    pub fn diff(&self, from: &str, to: &str, prefix: &str) -> Result<String> {
        let [old, new] = [format!("--src-prefix=a/{prefix}"), format!("--dst-prefix=b/{prefix}")];
        self.git().with(["-c", "core.quotePath=false"]).run([
            "diff-tree",
            "-p",
            "--find-renames",
            &old,
            &new,
            from,
            to,
        ])
    }

    /// The messages in a commit's history that hold `words`.
    pub fn messages_with(&self, commit: &str, words: &str) -> Result<Vec<String>> {
        let search = format!("--grep={words}");
        self.git().list([
            "log",
            "-z",
            "--no-show-signature",
            "--format=%B",
            "--fixed-strings",
            &search,
            commit,
            "--",
        ])
    }

    /// Whether the ignore rules of the primary checkout cover a path.
    pub fn ignores(&self, path: &str) -> bool {
        Git::new(&self.root).run(["check-ignore", "--quiet", "--", path]).is_ok()
    }

    /// Makes a repository whose first commit holds the files in `folder`, under an identity of its own.
    pub fn create(folder: &Path, author: &str, email: &str, message: &str) -> Result<Self> {
        let git = || Git::new(folder);
        git().run(["init", "--quiet", "--initial-branch=main", "--template="])?;
        // The person's signing key and hooks belong to their own repositories.
        let own = [
            ("user.name", author),
            ("user.email", email),
            ("commit.gpgSign", "false"),
            ("core.hooksPath", ".git/hooks"),
        ];
        for (key, value) in own {
            git().run(["config", key, value])?;
        }
        git().run(["add", "--all", "--force"])?;
        git().run(["commit", "--quiet", "--message", message])?;
        Self::discover(folder)
    }
}
