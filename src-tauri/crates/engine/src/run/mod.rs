//! One of Tripdeck's own runs, and where its parts are.
//!
//! A ticket spans repositories. [`Run::lanes`] gives the run as it is in each, so that whatever is
//! done to code is written once, for a run with one worktree and one branch.

pub(crate) mod credentials;
mod documents;
mod dropped;
mod facts;
mod fork;
mod history;
pub(crate) mod place;
mod reload;
pub(crate) mod relocation;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tripdeck_git::{Checkout, Memory};
use tripdeck_protocol::{Protocol, loops, ticket, trip};

pub(crate) use documents::{Depth, read_mailbox, read_trip};
pub(crate) use dropped::{carried_commit, real_base};
pub(crate) use fork::Lineage;
pub(crate) use history::reviewed_tree;

use crate::config::{Agent, Config, REHEARSAL_AGENT};
use crate::files::{self, Durability};
use crate::runner::{OUTBOX, PORTS};
use crate::store::{LaneRecord, Record, Setup, Store, Uncounted};
use crate::{Host, Kind, Problem, Result};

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

    /// The folder for new worktrees, which also has its scratch checkouts.
    pub fn worktree_dir(&self) -> PathBuf {
        if let Some(ticket) = &self.record.ticket {
            return ticket.paths.worktrees.clone();
        }
        let configured = place::worktrees_dir(&self.host, &self.git, &self.config);
        configured.unwrap_or_else(|_| place::default_dir(&self.host, &self.git))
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
        let base = self.diff_base(&objects)?;
        let paths = table
            .copy
            .iter()
            .chain(&table.link)
            .map(|path| path.trim_start_matches("./").trim_end_matches('/'));
        let untracked = paths.filter(|path| objects.entry(&base, path).is_none()).map(str::to_owned);
        Ok(untracked
            .chain(self.record.documents.clone().filter(|_| self.record.kind == Kind::Loop))
            .collect())
    }

    /// What was copied, linked or generated in the worktree, and is kept out of commits.
    pub fn excluded(&self) -> Result<Vec<String>> {
        let Uncounted(others) = self.local.get_or_default()?;
        Ok(self.local.get_or_default::<Setup>()?.excluded.into_iter().chain(others).collect())
    }

    /// Keeps paths of the worktree out of commits from now on, and logs why. They stay where they are.
    pub fn leave_out(&self, paths: &[String], why: &str) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.local.update(|Uncounted(known): &mut Uncounted| known.extend(paths.iter().cloned()))?;
        self.write_excludes()?;
        let paths = tripdeck_protocol::text::listed_briefly(paths);
        let impact = format!("{why}, so they stay uncommitted unless you `git add --force` them: {paths}");
        self.store.note("files-left-out", &paths, impact, "Log what is left out of the commits")
    }

    /// The run's ignore file stands in for the person's global one, so it begins with that.
    pub fn write_excludes(&self) -> Result<()> {
        let global = self.git.global_excludes().unwrap_or_else(|| self.host.config_home.join("git/ignore"));
        let mut text = files::read(&global)?.unwrap_or_default();
        let mailbox = self.record.documents.clone().filter(|_| self.record.kind != Kind::Trip);
        for path in self.excluded()?.into_iter().chain(mailbox).chain([OUTBOX.to_owned()]) {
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
