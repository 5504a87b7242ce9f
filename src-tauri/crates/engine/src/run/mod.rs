//! One of Tripdeck's own runs, and where its parts are.
//!
//! A ticket spans repositories. [`Run::lanes`] gives the run as it is in each, so that whatever is
//! done to code is written once, for a run with one worktree and one branch.

mod documents;
mod facts;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tripdeck_git::{Checkout, Memory, Objects};
use tripdeck_protocol::{Protocol, loops, ticket, trip};

pub(crate) use documents::{Depth, read_mailbox, read_trip};

use crate::config::{Agent, Config, REHEARSAL_AGENT};
use crate::files::{self, Durability};
use crate::runner::{OUTBOX, PORTS};
use crate::store::{Anchor, LaneRecord, Record, Setup, Store};
use crate::{Code, Host, Kind, Problem, Result, TurnCommit};

#[derive(Clone)]
pub(crate) struct Run {
    pub host: Host,
    pub git: tripdeck_git::Repository,
    pub store: Store,
    /// Where what concerns one worktree is stored. Only a ticket's lanes have a folder of their own.
    pub local: Store,
    pub record: Record,
    /// Set if this is one lane of a ticket.
    pub lane: Option<LaneRecord>,
    /// The frozen configuration with the person's choices.
    pub config: Config,
}

impl Kind {
    pub(crate) fn protocol(self) -> &'static dyn Protocol {
        match self {
            Self::Trip => &trip::Trip,
            Self::Loop => &loops::Loop,
            Self::Ticket => &ticket::Ticket,
        }
    }
}

impl Run {
    pub fn new(host: &Host, git: &tripdeck_git::Repository, record: Record) -> Self {
        let mut git = git.clone();
        git.root = record.root.clone().unwrap_or(git.root);
        let (store, config) =
            (Store::of(&git.common_dir, &record.name), record.frozen.config.with(&record.choices));
        Self { host: host.clone(), git, local: store.clone(), store, record, lane: None, config }
    }

    /// The run in each repository that it works in, providers first.
    pub fn lanes(&self) -> Vec<Self> {
        let Some(ticket) = self.record.ticket.as_ref().filter(|_| self.lane.is_none()) else {
            return vec![self.clone()];
        };
        let in_lane = |lane: &LaneRecord| {
            let LaneRecord { root, common_dir, worktree, branch, base, base_branch, .. } = lane.clone();
            let mut config = self.config.in_repo(&lane.repo);
            let unnamed =
                |path: &&String| !config.worktree.link.contains(path) && !config.worktree.copy.contains(path);
            let found: Vec<String> = lane.dependencies.iter().filter(unnamed).cloned().collect();
            config.worktree.link.extend(found);
            Self {
                host: self.host.clone(),
                git: tripdeck_git::Repository { current: root.clone(), root, common_dir },
                store: self.store.clone(),
                local: Store { dir: self.store.dir.join("lanes").join(&lane.repo) },
                record: Record { worktree, branch, base, base_branch, ..self.record.clone() },
                lane: Some(lane.clone()),
                config,
            }
        };
        ticket.lanes.iter().map(in_lane).collect()
    }

    /// The name of a lane's repository; empty outside tickets.
    pub fn repo(&self) -> &str {
        self.lane.as_ref().map_or("", |lane| &lane.repo)
    }

    /// What stands before a lane's paths where those of several repositories are listed together.
    pub fn prefix(&self) -> String {
        let several = self.record.ticket.as_ref().is_some_and(|ticket| ticket.lanes.len() > 1);
        if several { format!("{}/", self.repo()) } else { String::new() }
    }

    pub fn protocol(&self) -> &'static dyn Protocol {
        self.record.kind.protocol()
    }

    /// Every role that it may need, apart from a trip's Lead.
    pub fn roles(&self) -> Vec<&str> {
        match (&self.record.ticket, self.record.kind) {
            (Some(record), _) if record.kind == ticket::TicketKind::Review => vec![ticket::REVIEWER],
            (Some(record), _) => {
                let developers = record.lanes.iter().flat_map(|lane| &lane.roles).map(String::as_str);
                ticket::ROLES.into_iter().chain(developers).collect()
            }
            (None, Kind::Loop) => loops::ROLES.to_vec(),
            (None, _) => trip::ROLES.to_vec(),
        }
    }

    /// The folder that holds `tripdeck.toml`.
    pub fn home(&self) -> PathBuf {
        self.record
            .ticket
            .as_ref()
            .map_or_else(|| self.git.root.clone(), |ticket| ticket.paths.workspace.clone())
    }

    pub fn worktree(&self) -> PathBuf {
        self.git.root.join(&self.record.worktree).components().collect()
    }

    /// Whether a path in the worktree lies in the folder of the run's documents.
    pub fn is_document(&self, path: &str) -> bool {
        self.record.documents.as_ref().is_some_and(|folder| Path::new(path).starts_with(folder))
    }

    /// The branch that its worktree is on, unless that is detached.
    pub fn branch(&self) -> Option<&str> {
        Some(self.record.branch.as_str()).filter(|branch| !branch.is_empty())
    }

    /// The worktree, or a scratch checkout of it.
    pub fn checkout(&self, path: PathBuf) -> Result<Checkout> {
        Ok(Checkout { never: self.never_committed()?, ..self.bare_checkout(path) })
    }

    pub fn bare_checkout(&self, path: PathBuf) -> Checkout {
        let kind = self.record.kind;
        Checkout {
            path,
            common_dir: self.git.common_dir.clone(),
            borrowed: self.record.in_place,
            index: (kind == Kind::Loop).then(|| self.store.dir.join("index/index")),
            forced: self.record.documents.clone().filter(|_| kind == Kind::Trip),
            never: Vec::new(),
            excludes: self.local.excludes(),
            set_aside: self.store.dir.join("saved"),
            memory: Memory::default(),
        }
    }

    /// What is no part of the code: a mailbox, and copied and linked paths that the project does not track.
    pub fn never_committed(&self) -> Result<Vec<String>> {
        let (table, objects) = (&self.config.worktree, self.git.objects()?);
        let paths = table
            .copy
            .iter()
            .chain(&table.link)
            .map(|path| path.trim_start_matches("./").trim_end_matches('/'));
        let untracked =
            paths.filter(|path| objects.entry(&self.record.base, path).is_none()).map(str::to_owned);
        Ok(untracked
            .chain(self.record.documents.clone().filter(|_| self.record.kind == Kind::Loop))
            .collect())
    }

    /// The run's ignore file stands in for the person's global one, so it begins with that.
    pub fn write_excludes(&self) -> Result<()> {
        let global = self.git.global_excludes().unwrap_or_else(|| self.host.config_home.join("git/ignore"));
        let mut text = files::read(&global)?.unwrap_or_default();
        let mailbox = self.record.documents.clone().filter(|_| self.record.kind != Kind::Trip);
        for path in self
            .local
            .get_or_default::<Setup>()?
            .excluded
            .into_iter()
            .chain(mailbox)
            .chain([OUTBOX.to_owned()])
        {
            let literal =
                path.chars().flat_map(|c| "\\*?[ ".contains(c).then_some('\\').into_iter().chain([c]));
            text.extend(format!("\n/{}", literal.collect::<String>()).bytes());
        }
        files::write(&self.local.excludes(), &text, Durability::Cached)
    }

    pub fn has_worktree(&self) -> bool {
        self.bare_checkout(self.worktree()).git_dir().is_ok()
    }

    pub fn not_a_worktree(&self) -> Problem {
        tripdeck_git::Error::NotAWorktree(self.worktree()).into()
    }

    pub fn agent(&self, role: &str) -> Agent {
        Agent::of_role(role, &self.config, &self.host, &self.home())
    }

    pub fn is_scripted(&self) -> bool {
        self.roles().iter().any(|role| self.config.choice(role).agent == REHEARSAL_AGENT)
    }

    /// The ref that holds a lane's work, since nothing is on its branch before the release.
    pub fn private_ref(&self) -> String {
        format!("refs/tripdeck/lanes/{}", self.record.name)
    }

    pub fn branch_tip(&self, objects: &Objects) -> Result<String> {
        let detached =
            self.lane.as_ref().filter(|lane| lane.branch.is_empty()).map(|lane| lane.start.clone());
        detached.or_else(|| objects.tip(&self.record.branch)).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("The branch {} is gone.", self.record.branch))
                .hint("Bring it back from `git reflog`, then resume.")
        })
    }

    /// The commit that holds all the work that was accepted.
    pub fn tip(&self, objects: &Objects) -> Result<String> {
        match &self.lane {
            Some(lane) => Ok(objects.reference(&self.private_ref()).unwrap_or_else(|| lane.start.clone())),
            None => self.branch_tip(objects),
        }
    }

    /// Takes what has been committed on a lane's branch into its saved work, or the release would undo it.
    ///
    /// Where the two conflict the branch counts, and the work as it was stays in the private ref's history.
    pub fn catch_up(&self, objects: &Objects) -> Result<()> {
        let Some(lane) = &self.lane else { return Ok(()) };
        let (anchor, tip) = (
            self.local.get::<Anchor>()?.map_or(lane.start.clone(), |anchor| anchor.0),
            self.branch_tip(objects)?,
        );
        if anchor == tip {
            return Ok(());
        }
        let saved = self.tip(objects)?;
        let trial = self
            .git
            .try_merge(&tip, &objects.commit(&objects.tree_of(&saved)?, &[&anchor], "The lane's work")?)?;
        let tree = objects.with_paths_of(&trial.tree, &trial.conflicts, &tip)?;
        if tree != objects.tree_of(&saved)? {
            objects.save(
                &self.private_ref(),
                &tree,
                &[&saved],
                "Take in the commits on the lane's branch",
            )?;
        }
        self.local.put(&Anchor(tip))
    }

    /// The tree that approvals are about: a commit's, less the run's documents.
    pub fn code_tree(&self, objects: &Objects, commit: &str) -> Result<String> {
        Ok(match &self.record.documents {
            Some(folder) => objects.without(commit, folder)?,
            None => objects.tree_of(commit)?,
        })
    }

    /// What the run's own changes are measured from: the last commit merged into its work, or its base.
    pub fn diff_base(&self, objects: &Objects) -> Result<String> {
        let saved = self.lane.as_ref().and_then(|_| objects.reference(&self.private_ref()));
        let mut newest: Option<String> = None;
        for tip in self.branch().and_then(|branch| objects.tip(branch)).into_iter().chain(saved) {
            let merged = objects.history(&tip, &self.record.base)?.into_iter().find_map(|commit| {
                let merged = commit.merges.clone()?;
                (!TurnCommit::of(commit).turn.is_empty() || !self.is_colleagues(objects, &merged))
                    .then_some(merged)
            });
            newest = merged
                .filter(|merged| newest.as_ref().is_none_or(|other| objects.contains(merged, other)))
                .or(newest);
        }
        Ok(newest.unwrap_or_else(|| self.record.base.clone()))
    }

    /// Whether a commit is one that somebody added to the pull request's branch, and so no base.
    fn is_colleagues(&self, objects: &Objects, commit: &str) -> bool {
        let Some((published, base)) =
            self.finish().ok().and_then(|finish| finish.published).zip(self.record.base_branch.as_ref())
        else {
            return false;
        };
        let remote = self.git.remote_for(base).unwrap_or_default();
        let has = |name: String| objects.reference(&name).is_some_and(|tip| objects.contains(&tip, commit));
        has(format!("refs/remotes/{remote}/{}", published.branch))
            && !has(format!("refs/remotes/{remote}/{base}"))
            && !has(format!("refs/heads/{base}"))
    }

    /// The variable that names a lane's worktree to a ticket's programs.
    pub fn override_variable(&self) -> String {
        format!(
            "TRIPDECK_WORKTREE_{}",
            self.repo().to_uppercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
        )
    }

    /// What its programs are told: its name and its ports and, in a ticket, the workspace's paths and each worktree.
    pub fn variables(&self, first_port: u16) -> Vec<(String, OsString)> {
        let lanes = self.lanes();
        let names: indexmap::IndexSet<String> =
            lanes.iter().flat_map(|lane| lane.config.worktree.port_variables()).collect();
        let ports = names
            .into_iter()
            .zip(first_port..first_port + PORTS)
            .chain([("TRIPDECK_PORT".to_owned(), first_port)]);
        let mut all = vec![("TRIPDECK_RUN".to_owned(), self.record.name.clone().into())];
        if let Some(ticket) = &self.record.ticket {
            all.extend(ticket.paths.variables().map(|(name, path)| (name.to_owned(), path.into())));
            all.extend(lanes.iter().map(|lane| (lane.override_variable(), lane.worktree().into())));
        }
        all.extend(ports.map(|(name, port)| (name, port.to_string().into())));
        all
    }
}
