//! Finds and reads mailboxes.

use std::path::{Component, Path, PathBuf};

use tripdeck_git::{CommitId, Objects, Repository as Git};
use tripdeck_protocol::{Documents, Facts, Next, Protocol, Remedy, loops};

use crate::run::place::WORKTREES;
use crate::run::{Depth, RunName};
use crate::sys::{Code, Problem, RequestOption, Result, Suggestion, files};

/// How the name of one that was moved aside begins.
pub(super) const ARCHIVE: &str = "loop-archive-";

pub fn is_mailbox(folder: &Path) -> bool {
    [loops::STATE, loops::LOG].iter().any(|name| folder.join(name).is_file())
}

/// Whether a commit has one as this folder.
pub(super) fn is_in(objects: &Objects, commit: &CommitId, folder: &str) -> bool {
    [loops::STATE, loops::GOAL]
        .iter()
        .all(|file| objects.entry(commit, &format!("{folder}/{file}")).is_some())
}

/// Those at the top of a checkout.
pub(super) fn all_in(checkout: &Path) -> Vec<PathBuf> {
    let is_live = |name: String| name.starts_with("loop") && !name.starts_with(ARCHIVE);
    let mut folders = files::readable_entries(checkout);
    folders.retain(|path| is_live(files::name_of(path)) && !path.is_symlink() && is_mailbox(path));
    folders
}

pub(super) fn read(folder: &Path, depth: Depth) -> Result<Documents> {
    let mut documents = Documents::new();
    for name in loops::FILES {
        files::add_document(&mut documents, folder, name)?;
    }
    let history = if depth == Depth::Whole {
        vec![loops::HISTORY.to_owned()]
    } else {
        loops::recent_folders(&documents)
    };
    for name in history {
        files::add_documents_below(&mut documents, folder, &name)?;
    }
    Ok(documents)
}

/// What comes next in a mailbox of which only the files are known.
pub(super) fn next_in(folder: &str, documents: &Documents) -> Next {
    loops::Loop.next(documents, &Facts { folder: folder.to_owned(), ..Facts::default() })
}

/// The protocol's refusal of a mailbox, whose first line is the cause.
pub(super) fn refusal(reason: &str, remedies: Vec<Remedy>) -> Problem {
    let problem = match reason.split_once('\n') {
        Some((cause, hint)) => Problem::refused(cause).hint(hint),
        None => Problem::refused(reason),
    };
    remedies.into_iter().map(Into::into).fold(problem, Problem::suggest)
}

/// A mailbox's folder in the checkout that a repository was found from.
pub(super) struct MailboxPlace {
    /// From the checkout's root, with `/`.
    pub dir: String,
    pub folder: PathBuf,
    pub name: RunName,
}

impl MailboxPlace {
    pub fn of(git: &Git, given: &Path) -> Result<Self> {
        let mut folder = PathBuf::new();
        for part in git.current.join(given).components() {
            if part == Component::ParentDir {
                folder.pop();
            } else {
                folder.push(part);
            }
            folder = dunce::canonicalize(&folder).unwrap_or(folder);
        }

        let is_allowed = |path: &&Path| {
            path.file_name().is_some() && !path.starts_with(".git") && !path.starts_with(WORKTREES)
        };
        let Some(path) = folder.strip_prefix(&git.current).ok().filter(is_allowed) else {
            let cause = format!(
                "{} is not a folder inside the checkout {}.",
                folder.display(),
                git.current.display()
            );
            return Err(Problem::new(Code::Name, cause)
                .hint("A mailbox is committed with the code.")
                .suggest(Suggestion::retry_with(RequestOption::Folder, "loop")));
        };
        let name = RunName::parse(&files::name_of(path)).map_err(|_| {
            Problem::new(Code::Name, format!("{:?} cannot name a loop.", files::name_of(path)))
                .hint("Use letters, digits and hyphens.")
                .suggest(Suggestion::retry_with(RequestOption::Folder, "loop-authz"))
        })?;
        let dir = path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        Ok(Self { dir, name, folder })
    }
}
