//! A run in one repository: one worktree, and one branch. Whatever is done to code is written for a lane.

use std::path::PathBuf;
use std::sync::Arc;

use tripdeck_git::{Changeset, Checkout, CommitId, IndexCache, ObjectId, Repository as Git, TreeId};
use tripdeck_protocol::text::listed_briefly;

use super::history::Lineage;
use super::records::{Finish, Fork, Setup, Uncounted};
use super::{CodePlace, DocumentPlace, LaneId, LaneRecord, Run, Stack, Store, place};
use crate::config::Config;
use crate::sys::files::{self, Durability};
use crate::sys::{Action, Code, Problem, Result, Suggestion};

/// The folder of a checkout that turns write their outputs to.
pub const OUTBOX: &str = ".tripdeck-outbox";

#[derive(Clone)]
pub struct Lane {
    pub run: Run,
    pub id: LaneId,
    pub git: Git,
    /// For what concerns this worktree. Outside a workspace it is the run's.
    pub store: Store,
    pub config: Arc<Config>,
    pub worktree: PathBuf,
    /// Empty for a worktree that is detached.
    pub branch: String,
    /// The commit that it started from, and the branch that was meant by it.
    pub base: CommitId,
    pub base_branch: Option<String>,
    /// The commit that the worktree began at, which is the base except for a pull request's review.
    pub start: CommitId,
    /// In a workspace, those who build in it.
    pub roles: Vec<String>,
}

impl Lane {
    pub(super) fn only(run: &Run) -> Self {
        let record = &run.record;
        Self {
            run: run.clone(),
            id: LaneId::default(),
            git: run.git.clone(),
            store: run.store.clone(),
            config: run.config.clone(),
            worktree: run.git.root.join(&record.worktree).components().collect(),
            branch: record.branch.clone(),
            base: record.base.clone(),
            base_branch: record.base_branch.clone(),
            start: record.base.clone(),
            roles: Vec::new(),
        }
    }

    pub(super) fn in_workspace(run: &Run, record: &LaneRecord) -> Self {
        let mut config = run.config.in_repo(record.id.as_str());
        for path in &record.dependencies {
            if !config.worktree.link.contains(path) && !config.worktree.copy.contains(path) {
                config.worktree.link.push(path.clone());
            }
        }
        let git = if record.common_dir == run.git.common_dir {
            Git { root: record.root.clone(), current: record.root.clone(), ..run.git.clone() }
        } else {
            Git::at(&record.root, &record.common_dir)
        };
        Self {
            run: run.clone(),
            id: record.id.clone(),
            store: Store::at(run.store.dir.join("lanes").join(record.id.as_str())),
            config: Arc::new(config),
            worktree: git.root.join(&record.worktree).components().collect(),
            branch: record.branch.clone(),
            base: record.base.clone(),
            base_branch: record.base_branch.clone(),
            start: record.start.clone(),
            roles: record.roles.clone(),
            git,
        }
    }

    /// Whether its worktree is the user's own checkout.
    pub fn is_in_place(&self) -> bool {
        self.run.record.in_place
    }

    /// Such a lane's links stand in for its set-up, until its manifests change.
    pub fn is_in_workspace(&self) -> bool {
        self.run.record.workspace.is_some()
    }

    /// Whether its work is under [`Self::private_ref`], and not on its branch.
    pub fn is_private(&self) -> bool {
        self.run.kind.code == CodePlace::PrivateRef
    }

    pub fn branch_name(&self) -> Option<&str> {
        if self.branch.is_empty() { None } else { Some(&self.branch) }
    }

    /// What stands before its paths where those of several repositories are listed together.
    pub fn prefix(&self) -> String {
        let several = self.run.record.workspace.as_ref().is_some_and(|workspace| workspace.lanes.len() > 1);
        if several { format!("{}/", self.id) } else { String::new() }
    }

    pub fn prefixed(&self, paths: &[String]) -> Vec<String> {
        let prefix = self.prefix();
        paths.iter().map(|path| format!("{prefix}{path}")).collect()
    }

    /// The variable that names its worktree to a workspace's programs.
    pub fn worktree_variable(&self) -> String {
        let name = self.id.as_str().to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        format!("TRIPDECK_WORKTREE_{name}")
    }

    /// The folder for new worktrees, which also has its scratch checkouts.
    pub fn worktrees_dir(&self) -> PathBuf {
        if let Some(workspace) = &self.run.record.workspace {
            return workspace.paths.worktrees.clone();
        }
        let configured = place::worktrees_dir(&self.run.host, &self.git, &self.config);
        configured.unwrap_or_else(|_| place::default_dir(&self.run.host, &self.git))
    }

    pub fn has_worktree(&self) -> bool {
        self.bare_checkout(self.worktree.clone()).git_dir().is_ok()
    }

    pub fn checkout(&self) -> Result<Checkout> {
        self.checkout_at(self.worktree.clone())
    }

    /// A scratch checkout, or the worktree.
    pub fn checkout_at(&self, path: PathBuf) -> Result<Checkout> {
        Ok(Checkout { never: self.never_committed()?, ..self.bare_checkout(path) })
    }

    /// One that is not fit for a snapshot, and costs nothing.
    pub fn bare_checkout(&self, path: PathBuf) -> Checkout {
        let run = &self.run;
        let has_own_index = run.kind.code == CodePlace::Slices;
        Checkout {
            path,
            repository: self.git.clone(),
            is_users: self.is_in_place(),
            index: has_own_index.then(|| run.store.dir.join("index/index")),
            forced: self.documents_if(DocumentPlace::Committed),
            never: Vec::new(),
            excludes: self.store.excludes(),
            set_aside: run.store.saved().folder(),
            cache: IndexCache::default(),
        }
    }

    /// The same for one beside the worktree, which is never the user's and has git's own index.
    pub fn side_checkout(&self, path: PathBuf) -> Checkout {
        Checkout { is_users: false, index: None, ..self.bare_checkout(path) }
    }

    fn documents_if(&self, place: DocumentPlace) -> Option<String> {
        if self.run.kind.documents == place { self.run.record.documents.clone() } else { None }
    }

    /// What is no part of the code: uncommitted documents, and copied and linked paths that the project does not track.
    pub fn never_committed(&self) -> Result<Vec<String>> {
        let table = &self.config.worktree;
        let base = self.diff_base()?;
        let paths = table
            .copy
            .iter()
            .chain(&table.link)
            .map(|path| path.trim_start_matches("./").trim_end_matches('/'));
        let untracked = paths.filter(|path| self.git.objects.entry(&base, path).is_none()).map(str::to_owned);
        Ok(untracked.chain(self.documents_if(DocumentPlace::Worktree)).collect())
    }

    /// What was copied, linked or generated in the worktree, and is kept out of commits.
    pub fn excluded(&self) -> Result<Vec<String>> {
        let Uncounted(others) = self.store.get_or_default()?;
        Ok(self.setup()?.excluded.into_iter().chain(others).collect())
    }

    /// Keeps paths of the worktree out of commits from now on, and logs why. They stay where they are.
    pub fn leave_out(&self, paths: &[String], why: &str) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.store.update(|Uncounted(known): &mut Uncounted| known.extend(paths.iter().cloned()))?;
        self.write_excludes()?;
        let paths = listed_briefly(paths);
        let impact = format!("{why}, so they stay uncommitted unless you `git add --force` them: {paths}");
        self.run.store.note("files-left-out", &paths, impact, "Log what is left out of the commits")
    }

    /// The lane's ignore file stands in for the user's global one, so it begins with that.
    pub fn write_excludes(&self) -> Result<()> {
        let global =
            self.git.global_excludes().unwrap_or_else(|| self.run.host.config_home.join("git/ignore"));
        let mut text = files::read(&global)?.unwrap_or_default();
        let own = self.documents_if(DocumentPlace::Worktree).into_iter().chain([OUTBOX.to_owned()]);
        for path in self.excluded()?.into_iter().chain(own) {
            text.extend(b"\n/");
            for byte in path.bytes() {
                if b"\\*?[ ".contains(&byte) {
                    text.push(b'\\');
                }
                text.push(byte);
            }
        }
        files::write(&self.store.excludes(), &text, Durability::Cached)
    }

    pub fn setup(&self) -> Result<Setup> {
        self.store.get_or_default()
    }

    /// Has set-up run again before the next turn.
    pub fn forget_setup(&self) -> Result<()> {
        self.store.update(|setup: &mut Setup| setup.last = None)
    }

    /// Whether a changed manifest calls for an install in this worktree.
    pub fn installs(&self) -> bool {
        let table = &self.config.worktree;
        !self.is_in_place() && (table.setup.is_some() || (self.is_in_workspace() && !table.link.is_empty()))
    }

    pub fn finish(&self) -> Result<Finish> {
        self.store.get_or_default()
    }

    /// One of the refs that Tripdeck keeps for the run.
    pub fn own_ref(&self, purpose: &str) -> String {
        format!("refs/tripdeck/{purpose}/{}", self.run.name())
    }

    pub fn private_ref(&self) -> String {
        self.own_ref("lanes")
    }

    /// The ref with the code of a turn that worked apart.
    pub fn entry_ref(&self, turn: &str) -> String {
        format!("{}/{turn}", self.own_ref("entries"))
    }

    /// The commit that such a turn began with, and the one with its code.
    pub fn entry(&self, turn: &str) -> Result<(CommitId, CommitId)> {
        let commit = self.git.refs.get(&self.entry_ref(turn));
        let parent = commit.as_ref().and_then(|commit| self.git.objects.read_commit(commit).ok()?.parent);
        parent.zip(commit).ok_or_else(|| {
            Problem::new(
                Code::NotFound,
                format!("The entry `{turn}` is gone from {}.", self.own_ref("entries")),
            )
            .hint("Bring that ref back, or discard the run.")
        })
    }

    /// The ref that has the branch as it was merged, so that the user can delete that.
    pub fn landed_ref(&self) -> String {
        self.own_ref("landed")
    }

    pub fn branch_tip(&self) -> Result<CommitId> {
        let Some(branch) = self.branch_name() else { return Ok(self.start.clone()) };
        if let Some(tip) = self.git.refs.branch(branch) {
            return Ok(tip);
        }
        if let Some(now) = self.git.refs.renamed(branch) {
            return Err(Problem::new(Code::NotFound, format!("The branch {branch} was renamed to {now}."))
                .hint(format!("Rename it back with `git branch -m {now} {branch}`.")));
        }
        self.git.refs.get(&self.landed_ref()).ok_or_else(|| {
            let way_back = match self.store.get::<Fork>() {
                Ok(Some(fork)) if self.git.objects.has(&fork.seen) => {
                    format!("`git branch {branch} {:.10}` brings it back", fork.seen)
                }
                _ => "Bring it back from `git reflog`".to_owned(),
            };
            Problem::new(Code::NotFound, format!("The branch {branch} was deleted."))
                .hint(format!("{way_back}. Or discard the run."))
                .suggest(Suggestion::act(Action::Discard, self.run.name()))
        })
    }

    /// The commit with all the work that was accepted.
    pub fn tip(&self) -> Result<CommitId> {
        if !self.is_private() {
            return self.branch_tip();
        }
        Ok(self.git.refs.get(&self.private_ref()).unwrap_or_else(|| self.start.clone()))
    }

    /// The tree that approvals are about: a commit's, less the run's documents.
    pub fn code_tree(&self, commit: &ObjectId) -> Result<TreeId> {
        Ok(match &self.run.record.documents {
            Some(folder) => self.git.objects.without(commit, folder)?,
            None => self.git.objects.tree_of(commit)?,
        })
    }

    /// `tree` with the run's documents as they are in `source`.
    pub fn with_documents_of(&self, tree: &TreeId, source: &ObjectId) -> Result<TreeId> {
        Ok(match &self.run.record.documents {
            Some(folder) => self.git.objects.with_folder_of(tree, folder, source)?,
            None => tree.clone(),
        })
    }

    /// The change to the code from one commit or tree to another.
    pub fn change(&self, from: &ObjectId, to: &ObjectId) -> Result<Changeset<'_>> {
        Ok(Changeset::new(&self.git, &self.code_tree(from)?, &self.code_tree(to)?)?)
    }

    /// The run's own change in its accepted work.
    pub fn accepted_change(&self) -> Result<Changeset<'_>> {
        let base = self.diff_base()?;
        let tip = self.tip()?;
        self.change(&base, &tip)
    }

    pub fn fork(&self) -> Result<Fork> {
        Lineage::of(self)?.fork()
    }

    /// What the run's own changes are measured from.
    pub fn diff_base(&self) -> Result<CommitId> {
        Ok(self.fork()?.base)
    }

    /// The runs that its base has, beyond the base branch.
    pub fn stack(&self) -> Result<Stack> {
        if Stack::at(&self.git.objects, &self.base).is_empty() {
            return Ok(Stack::default());
        }
        Ok(Stack::at(&self.git.objects, &self.diff_base()?))
    }

    /// Whether that is still a commit that the user chose outside the base branch.
    pub fn is_stacked_on(&self, base: &CommitId) -> bool {
        self.run.record.stacked && *base == self.base
    }

    /// What a review, a test or a check is about: a tree and, if the run has left its first base, the base's tree.
    ///
    /// The same files are another change on another base, as after `git reset --soft main` or `git merge -s ours`.
    pub fn review_id(&self, tree: &TreeId, base: &CommitId) -> Result<String> {
        if !self.run.record.reviews_name_base || self.is_in_place() || *base == self.base {
            return Ok(tree.to_string());
        }
        let base = self.code_tree(base)?;
        let is_first = self.code_tree(&self.base).is_ok_and(|first| first == base);
        Ok(if is_first { tree.to_string() } else { format!("{tree}@{base:.12}") })
    }

    /// The tree that a review's id names.
    pub fn reviewed_tree(review_id: &str) -> TreeId {
        TreeId::new(review_id.split('@').next().unwrap_or_default())
    }
}
