//! What the start of every kind of run shares: its record, its name, its worktrees.

use tripdeck_agents::Sandbox;
use tripdeck_protocol::{loops, ticket, trip};

use crate::config::{Gate, RollbackGate};
use crate::run::{Run, place};
use crate::runner::OUTBOX;
use crate::store::{FORMAT_VERSION, Frozen, Lock, Record, Store};
use crate::{
    Choices, Code, ConfiguredCommand, Kind, Problem, Repository, Result, StartPreview, Workspace, files,
    host, plugins,
};

/// Where `ensure-worktree` makes worktrees, in the checkout.
pub(crate) const WORKTREES: &str = ".worktrees";

/// Whether a run's name is safe as a folder's, a branch's and a word on a command line.
pub(crate) fn is_plain_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.len() <= 120
        && name.chars().all(|c| c.is_alphanumeric() || "._-".contains(c))
        && !name.contains("..")
        && !name.ends_with('.')
        && !name.ends_with(".lock")
}

impl Repository {
    pub fn preview_start(&self) -> Result<StartPreview> {
        let config = Frozen::read(&self.host, &self.git.root, 1)?.config;
        let setup = config.worktree.setup.iter().map(|line| ("worktree.setup".to_owned(), line.clone()));
        let checks = config.checks.iter().map(|(name, check)| (format!("checks.{name}"), check.line()));
        let agents = config.agents.iter().filter_map(|(name, table)| {
            let variables = table.env.keys().map(|name| format!("{name}=…"));
            let words: Vec<String> = variables.chain(table.command.clone().unwrap_or_default()).collect();
            (!words.is_empty()).then(|| (format!("agents.{name}"), words.join(" ")))
        });
        // A workspace that cannot be read is named when a ticket is started, and keeps no trip from starting.
        let workspace = Workspace::around(&self.host, &self.git.root).ok();
        let theirs = workspace
            .as_ref()
            .and_then(|workspace| Frozen::read(&self.host, &workspace.paths.workspace, 1).ok());
        let own_roles = theirs.iter().flat_map(|frozen| frozen.roles.keys().cloned());
        let mut dev_roles: Vec<String> =
            ticket::DEV_ROLES.map(str::to_owned).into_iter().chain(own_roles).collect();
        dev_roles.sort();
        dev_roles.dedup();
        let (for_tickets, this) =
            (theirs.as_ref().map_or(&config, |frozen| &frozen.config), files::name_of(&self.git.root));
        let others = workspace
            .iter()
            .flat_map(Workspace::repositories)
            .map(|(name, _)| name)
            .filter(|name| *name != this);
        Ok(StartPreview {
            branch: self.git.current_branch(),
            branches: self.git.objects()?.branches()?,
            roles: trip::ROLES.map(|role| config.choice(role)).to_vec(),
            loop_roles: loops::ROLES.map(|role| config.choice(role)).to_vec(),
            ticket_roles: ticket::ROLES
                .into_iter()
                .chain(dev_roles.iter().map(String::as_str))
                .map(|role| for_tickets.choice(role))
                .collect(),
            repos: [this.clone()].into_iter().chain(others).collect(),
            dev_roles,
            ask_release: for_tickets.asks_release(),
            agents: self.host.agents(&config, &self.git.root),
            commands: setup
                .chain(checks)
                .chain(agents)
                .map(|(key, command)| ConfiguredCommand { key, command })
                .collect(),
            sandbox: config.sandbox.enabled,
            budget_usd: config.limits.budget_usd,
            ask_plan: config.gates.plan == Gate::Ask,
            ask_rollback: config.gates.rollback == RollbackGate::Ask,
        })
    }

    /// The record of a run that starts at `base` or `HEAD`, with no place to work yet.
    pub(crate) fn new_record(
        &self,
        kind: Kind,
        name: &str,
        instruction: &str,
        base: Option<&str>,
        choices: &Choices,
    ) -> Result<Record> {
        let (commit, branch) = self.starting_point(base)?;
        Ok(Record {
            stacked: self.is_stacked(&commit, branch.as_deref())?,
            base: commit,
            base_branch: branch,
            ..self.bare_record(kind, name, instruction, choices, Frozen::read(&self.host, &self.git.root, 1)?)
        })
    }

    /// Whether a branch lacks a commit, here and on every remote.
    pub(crate) fn is_stacked(&self, commit: &str, branch: Option<&str>) -> Result<bool> {
        let objects = self.git.objects()?;
        Ok(!branch
            .iter()
            .flat_map(|branch| objects.tips(branch))
            .any(|tip| objects.contains(&tip.commit, commit)))
    }

    /// A new record with a worktree of its own.
    pub(crate) fn with_worktree(&self, record: Record) -> Result<Record> {
        let dir = place::worktrees_dir(&self.host, &self.git, &record.frozen.config)?;
        Ok(Record { worktree: place::recorded(&self.git, &dir.join(&record.name)), ..record })
    }

    pub(crate) fn bare_record(
        &self,
        kind: Kind,
        name: &str,
        instruction: &str,
        choices: &Choices,
        frozen: Frozen,
    ) -> Record {
        Record {
            version: FORMAT_VERSION,
            name: name.to_owned(),
            kind,
            instruction: instruction.replace("\r\n", "\n"),
            started_at: host::instant(),
            root: Some(self.git.root.clone()).filter(|root| self.git.common_dir != root.join(".git")),
            git_dir: Some(self.git.common_dir.clone()),
            git_dir_made: place::made_at(&self.git),
            worktree: String::new(),
            branch: String::new(),
            in_place: false,
            adopted: false,
            quick: false,
            issue: None,
            documents: None,
            base: String::new(),
            base_branch: None,
            stacked: false,
            reviews_name_base: true,
            choices: choices.clone(),
            frozen,
            ticket: None,
        }
    }

    /// The commit that a revision names, and the branch that is meant by it.
    pub(crate) fn starting_point(&self, base: Option<&str>) -> Result<(String, Option<String>)> {
        let revision = base.unwrap_or("HEAD");
        let commit = self.git.resolve(revision).ok_or_else(|| match base {
            None => Problem::new(
                Code::Refused,
                format!("{} has no commits yet, and a run needs one to start from.", self.git.root.display()),
            )
            .hint("Commit something first, as with `git commit --allow-empty -m \"Start\"`."),
            Some(base) => Problem::new(
                Code::Refused,
                format!("`{base}` is not a branch, tag or commit in {}.", self.git.root.display()),
            )
            .hint("`git branch --all` lists the branches."),
        })?;
        let named = self.git.objects()?.tip(revision).map(|_| revision.to_owned());
        Ok((commit, named.or_else(|| self.git.current_branch())))
    }
}

impl Run {
    /// Whether its name, its branches and its folders are free.
    pub(crate) fn check_free(&self) -> Result<()> {
        let name = &self.record.name;
        if self.store.path_of::<Record>().exists() {
            let code = if self.store.is_locked() { Code::Held } else { Code::Name };
            return Err(Problem::new(code, format!("A run named `{name}` already exists."))
                .hint(format!("Choose another name, go on with it (`tripdeck resume {name}`) or forget it (`tripdeck discard {name}`).")));
        }
        self.check_lanes_free()
    }

    pub(crate) fn check_lanes_free(&self) -> Result<()> {
        self.lanes().iter().filter(|lane| !lane.record.in_place).try_for_each(Self::check_lane_free)
    }

    fn check_lane_free(&self) -> Result<()> {
        let (record, branches) = (&self.record, self.git.objects()?.branches()?);
        if let Some(above) = branches.iter().find(|branch| record.branch.starts_with(&format!("{branch}/"))) {
            return Err(Problem::new(
                Code::Refused,
                format!("A branch named `{above}` exists, so git cannot make `{}`.", record.branch),
            )
            .hint(format!("Rename it, as with `git branch -m {above} old-{above}`.")));
        }
        let in_the_way = |branch: &&String| {
            **branch == record.branch || branch.starts_with(&format!("{}/", record.branch))
        };
        let branch = branches.iter().find(in_the_way).map(|branch| format!("the branch {branch}"));
        let worktree =
            self.worktree().symlink_metadata().is_ok().then(|| format!("the folder {}", record.worktree));
        match (branch.or(worktree), self.claimant()) {
            (None, _) => Ok(()),
            (Some(_), Some(claimant)) => Err(Problem::new(Code::Held, claimant)),
            (Some(holder), None) => {
                Err(Problem::new(Code::Name, format!("The name `{}` is taken by {holder}.", record.name))
                    .hint("Choose another name."))
            }
        }
    }

    /// Makes its worktrees and its record, and then calls `begin`. If anything fails, none of it stays.
    pub(crate) fn create(&self, begin: impl FnOnce() -> Result<()>) -> Result<()> {
        let lanes = self.lanes();
        let mut repositories: Vec<_> = lanes.iter().map(|lane| &lane.git.common_dir).collect();
        // Always in the same order, so that two starts cannot each wait for the other.
        repositories.sort();
        repositories.dedup();
        self.make_state_private()?;
        // From here on the name is reserved, and no other start can touch the lists of worktrees.
        let _locks = repositories.into_iter().map(|dir| Lock::worktrees(dir)).collect::<Result<Vec<_>>>()?;
        self.check_free()?;
        let own = || lanes.iter().filter(|lane| !lane.record.in_place);
        let made = self
            .exclude_own_folders()
            .and_then(|()| own().try_for_each(Self::add_worktree))
            .and_then(|()| self.store_record())
            .and_then(|()| begin());
        if made.is_err() {
            for lane in own() {
                lane.remove_scratch_under_lock()?;
                lane.git.remove_worktree(&lane.worktree())?;
                lane.branch().map(|branch| lane.git.delete_branch(branch)).transpose()?;
            }
            files::remove(&self.store.dir)?;
            // This fails, as it should, while other worktrees are in it.
            let _ = std::fs::remove_dir(self.worktree_dir());
        }
        made
    }

    /// Transcripts, prompts and copied `.env` files are for no other user to read.
    pub(crate) fn make_state_private(&self) -> Result<()> {
        files::make_private_dir(&Store::home(&self.git.common_dir))?;
        files::make_private_dir(&self.host.data_dir())
    }

    pub(crate) fn exclude_own_folders(&self) -> Result<()> {
        let mut rules = vec![format!("/{OUTBOX}/")];
        if let Ok(inside) = self.worktree_dir().strip_prefix(&self.git.root) {
            rules.push(format!("/{}/", inside.display()));
        }
        Ok(self.git.exclude(&rules.iter().map(String::as_str).collect::<Vec<_>>())?)
    }

    /// The bytes of its plugins come first, so that no record names one that is not there.
    pub(crate) fn store_record(&self) -> Result<()> {
        plugins::keep(&self.host, &self.record.frozen.plugins, &self.store.dir.join("plugins"))?;
        self.store.put_record(&self.record)
    }

    fn add_worktree(&self) -> Result<()> {
        let (worktree, start) =
            (self.worktree(), self.lane.as_ref().map_or(&self.record.base, |lane| &lane.start));
        // The ref of an earlier ticket with this key would be taken for this one's work.
        self.lane.as_ref().map(|_| self.git.delete_ref(&self.private_ref())).transpose()?;
        self.with_snapshot_of(start, || {
            match self.branch() {
                Some(branch) => self.git.add_worktree(&worktree, branch, start)?,
                None => self.git.add_detached_worktree(&worktree, start)?,
            }
            let _ = self.bare_checkout(worktree.clone()).backdate();
            Ok(())
        })?;
        let documents = self.record.documents.as_ref().map(|_| self.documents_dir());
        let mut folders =
            documents.iter().flat_map(|folder| folder.ancestors()).take_while(|path| *path != worktree);
        let Some(link) = folders.find(|path| path.is_symlink()) else { return Ok(()) };
        let cause = format!(
            "{} is a link, and git cannot commit a run's documents through one.",
            files::name_of(link)
        );
        Err(Problem::new(Code::Refused, cause).hint("Make it a real folder."))
    }

    /// Whether these roles' agents, the sandbox and git are fit for a runner to start.
    pub(crate) fn check_ready(&self, roles: &[&str]) -> Result<()> {
        if !roles.is_empty() {
            let run = self.with_credentials()?;
            roles.iter().try_for_each(|role| run.agent(role).command().map(drop))?;
        }
        if self.config.sandbox.enabled {
            Sandbox::probe().map_err(|cause| {
                Problem::new(Code::Refused, format!("Agents cannot be sandboxed: {cause}.")).hint(format!(
                    "Mend that, or let agents write anywhere you can with `enabled = false` under [sandbox] in {}.", self.host.personal_path().display()
                ))
            })?;
        }
        if !self.lanes().iter().all(|lane| lane.git.has_identity()) {
            return Err(Problem::new(Code::Refused, "Git has no name and address to commit under.")
                .hint("Set them with `git config user.name NAME` and `git config user.email ADDRESS`."));
        }
        Ok(())
    }
}
