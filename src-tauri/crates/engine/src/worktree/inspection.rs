//! The look at a working folder after a turn or a check, and the undoing of what may not stay.

use std::path::Path;

use tripdeck_protocol::Access;
use tripdeck_protocol::text::listed_briefly;

use super::{Edit, Workdir, WorkdirCheckout, users_checkout};
use crate::exec::{AttemptLog, Flow};
use crate::run::Store;
use crate::sys::Result;

pub const DOCUMENTS_RULE: &str =
    "The run's documents are written by Tripdeck alone; write your outputs instead.";

/// Whose doing something is, for the log.
#[derive(Clone, Copy)]
pub struct Author<'a> {
    pub id: &'a str,
    pub name: &'a str,
    pub log: Option<&'a AttemptLog>,
}

impl Author<'_> {
    pub fn log_undoing(&self, store: &Store, paths: &[String], saved: &Path) -> Result<()> {
        let impact = format!(
            "{} may not change {}. Undone, and saved as {}",
            self.name,
            listed_briefly(paths),
            store.shown(saved)
        );
        store.note("change-undone", self.id, impact, "Log a forbidden change that was undone")
    }
}

/// What was done to a working folder, once everything that was not allowed is undone.
#[derive(Default)]
pub struct Inspection {
    /// The code paths whose changes stand, and the edit that they make.
    pub changed: Vec<String>,
    pub edit: Option<Edit>,
    /// Whether a change to several files was undone.
    pub undone: bool,
    /// What was changed and may not be, as feedback.
    pub violations: Vec<String>,
}

impl Inspection {
    /// Compares a working folder with what `access` allows.
    pub fn of(workdir: &Workdir, access: Access, author: Author) -> Flow<Self> {
        let mut whole = Self::default();
        for checkout in &workdir.checkouts {
            let one = if checkout.git.is_users {
                users_checkout::inspect(checkout, author)?
            } else {
                Self::of_checkout(checkout, access, author)?
            };
            // A turn that writes has one checkout, so only violations add up.
            whole = Self { violations: [whole.violations, one.violations].concat(), ..one };
        }
        Ok(whole)
    }

    fn of_checkout(checkout: &WorkdirCheckout, access: Access, author: Author) -> Result<Self> {
        let lane = &checkout.worktree.lane;
        let Edit { from: start, to: now } = checkout.snapshot()?;
        let changes = lane.git.objects.changes(&start, &now)?;
        let mut code: Vec<String> = changes.iter().map(|change| change.path.clone()).collect();
        code.retain(|path| !lane.run.is_document(path));
        let undone = access == Access::WriteOneFile && code.len() > 1;
        let keeps = access.keeps_changes() && !undone && !code.is_empty();
        let kept = if keeps { lane.with_documents_of(&now, &start)? } else { start.clone() };
        let patch = checkout.undo(&Edit { from: kept.clone(), to: now }, author.id, author.log)?;

        let forbidden = changes.into_iter().filter(|change| {
            lane.run.is_document(&change.path)
                || access == Access::Read
                || (access == Access::Run && !change.added)
        });
        let forbidden = lane.prefixed(&forbidden.map(|change| change.path).collect::<Vec<_>>());
        if let Some(patch) = patch
            && (undone || !forbidden.is_empty())
        {
            author.log_undoing(&lane.run.store, if undone { &code } else { &forbidden }, &patch)?;
        }

        let mut inspection = Self { undone, ..Self::default() };
        if !forbidden.is_empty() {
            let rule = match access {
                Access::Read => "This turn may change nothing but its outputs.",
                Access::Run => {
                    "Testing may leave new files, but must not edit tracked ones or the run's documents."
                }
                Access::Write | Access::WriteOneFile => DOCUMENTS_RULE,
            };
            inspection
                .violations
                .push(format!("The change to {} was undone. {rule}", listed_briefly(&forbidden)));
        }
        if keeps {
            inspection.changed = code;
            inspection.edit = Some(Edit { from: start, to: kept });
        }
        Ok(inspection)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{Shop, sh};

    #[test]
    fn what_an_access_does_not_allow_is_undone_and_named() {
        let shop = Shop::new("");
        let worktrees = shop.worktrees("demo");
        let folder = &worktrees.first().checkout.path;
        let documents = "mkdir -p .toy/demo; echo 1 > .toy/demo/review.md";
        for (access, script, kept, violation) in [
            (Access::Read, "echo 1 > new", "", Some("new")),
            (Access::Run, "echo 1 > new", "", None),
            (Access::Run, "echo 2 > README.md", "", Some("README.md")),
            (Access::WriteOneFile, "echo 1 > new", "new", None),
            (Access::WriteOneFile, "echo 1 > new; echo 1 > other", "", None),
            (
                Access::Write,
                &format!("echo 1 > new; rm README.md; {documents}"),
                "README.md new",
                Some("review.md"),
            ),
        ] {
            worktrees.begin_work(access).unwrap();
            sh(folder, script);
            let author = Author { id: "build-1", name: "The Builder", log: None };
            let found = Inspection::of(&worktrees.workdir(), access, author).unwrap();

            assert_eq!(found.changed.join(" "), kept, "{script}");
            assert_eq!(sh(folder, "git status --short | cut -c4- | xargs"), kept, "{script}");
            assert_eq!(found.violations.len(), usize::from(violation.is_some()), "{script}");
            assert!(violation.is_none_or(|path| found.violations[0].contains(path)), "{script}");
            sh(folder, "git reset -q --hard");
        }
    }
}
