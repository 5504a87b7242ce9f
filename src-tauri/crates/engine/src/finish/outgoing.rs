//! The commit that a pull request gets.

use tripdeck_git::Objects;
use tripdeck_protocol::message::Message;

use super::own_message;
use super::pushing::Destination;
use super::reviewed::Reviewed;
use crate::files::{self, Durability};
use crate::run::Run;
use crate::store::Summaries;
use crate::{Code, Problem, PullRequestOptions, Result};

impl Run {
    /// `tip` itself or, for the branch `alone_on`, one commit with its code. Either brings the remote's base
    /// branch the reviewed change and nothing else.
    pub(super) fn outgoing_commit(
        &self,
        tip: &str,
        (remote, base): (&str, &str),
        alone_on: Option<&Destination>,
        options: &PullRequestOptions,
    ) -> Result<String> {
        let label = format!("{remote}/{base}");
        let Some(target) = self.fetch_branch(remote, base)? else {
            let cause = format!("{remote} has no branch {base} for a pull request to go into.");
            return Err(Problem::new(Code::Refused, cause)
                .hint(format!("Push {base} first, or name another with --into.")));
        };
        let objects = self.git.objects()?;
        self.check_submodules_pushed(&objects, tip)?;
        let reviewed = Reviewed::new(self, &objects, tip, (&label, &target));
        let Some(destination) = alone_on else {
            return reviewed.check_proposal(tip).map(|()| tip.to_owned());
        };

        // The user's own commits that are not pushed, and those that the base has dropped, are left behind.
        let own_base = self.diff_base(&objects)?;
        let onto = if objects.contains(&target, &own_base) { &own_base } else { &target };
        let folder = self.record.documents.as_deref().unwrap_or_default();
        let tree = objects.with_folder_of(&reviewed.code_on(onto)?, folder, onto)?;
        let commit = self.commit_code_alone(&tree, onto, self.last_pushed(tip, destination)?, options)?;
        reviewed.check_proposal(&commit)?;
        // Git would otherwise prune it, and the next one needs it as its parent.
        self.git.set_ref(&self.own_ref("published"), &commit)?;
        Ok(commit)
    }

    /// Nobody else could check out a commit that points to one which only this machine has.
    fn check_submodules_pushed(&self, objects: &Objects, tip: &str) -> Result<()> {
        let base = self.diff_base(objects)?;
        let mut paths = objects.changed_paths(&base, tip)?;
        paths.retain(|path| objects.is_submodule(tip, path));
        let checkout = if self.has_worktree() { self.worktree() } else { self.git.root.clone() };
        for path in paths {
            let (folder, commit) = (checkout.join(&path), objects.entry(tip, &path).unwrap_or_default());
            if tripdeck_git::is_unpushed(&folder, &commit) {
                let cause = format!(
                    "The submodule {path} is at the commit {commit:.10}, which its remote does not have. Nothing was pushed."
                );
                let hint = format!("Push that commit from {} first.", folder.display());
                return Err(Problem::new(Code::Refused, cause).hint(hint));
            }
        }
        Ok(())
    }

    /// The commit that the next one goes on top of: the run's own, or a colleague's that the run has merged since.
    fn last_pushed(&self, tip: &str, destination: &Destination) -> Result<Option<String>> {
        let Some(theirs) = &destination.tip else { return Ok(None) };
        let finish = self.finish()?;
        let mut pushes = finish.published.into_iter().chain(finish.earlier_pushes);
        let Some(own) = pushes.find(|push| push.code_only && push.branch == destination.branch) else {
            return Ok(None);
        };
        let is_merged = self.git.objects()?.contains(tip, theirs);
        Ok(Some(if is_merged { theirs.clone() } else { own.commit }))
    }

    /// Later changes are one more commit each time, so that reviewers see what is new.
    fn commit_code_alone(
        &self,
        tree: &str,
        onto: &str,
        earlier: Option<String>,
        options: &PullRequestOptions,
    ) -> Result<String> {
        let objects = self.git.objects()?;
        let mut parents: Vec<&str> = earlier.as_deref().into_iter().collect();
        match &earlier {
            Some(commit) if !objects.contains(commit, onto) => parents.push(onto),
            Some(commit) if objects.tree_of(commit)? == tree => return Ok(commit.clone()),
            Some(_) => {}
            None => parents.push(onto),
        }
        let message = match own_message(options.message.as_ref())? {
            Some(message) => message,
            None => self.pushed_message(earlier.is_some())?,
        };
        let file = self.store.dir.join("message.txt");
        files::write(&file, format!("{message}\n").as_bytes(), Durability::Cached)?;
        self.git.commit_tree(tree, &parents, &file).map_err(|error| {
            Problem::from(error).hint("Nothing was pushed. Give another message with --message.")
        })
    }

    fn pushed_message(&self, is_addition: bool) -> Result<String> {
        let Summaries(all) = self.local.get_or_default()?;
        let message = match all.last() {
            Some(last) if is_addition => Message::of(&self.record.name, "", &[&last.text], false),
            _ => self.message()?,
        };
        Ok(self.with_issue(format!("{}\n\n{}", self.subject(&message.subject), message.body).trim_end()))
    }
}
