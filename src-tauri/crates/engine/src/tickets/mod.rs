//! Starts a ticket, or the review of a pull request. Whatever can be refused is refused before anything is made.

mod workspace;

use std::path::Path;

use tripdeck_protocol::ticket::{self, DEV_ROLES, TicketKind};

pub use workspace::{Workspace, WorkspacePaths};

use crate::given::Given;
use crate::run::Run;
use crate::runner::OUTBOX;
use crate::start::is_plain_name;
use crate::store::{Frozen, LaneRecord, Record, TicketRecord};
use crate::{
    Choices, Code, Host, Kind, NewLane, NewTicket, Problem, Repository, Result, RunSummary, files, forge,
};

/// Folders that a lane links from its primary clone, if git ignores them there.
pub(crate) const DEPENDENCIES: [&str; 4] = ["node_modules", ".venv", "venv", "vendor"];

/// What is needed to start anything in a workspace.
struct Start<'a> {
    host: &'a Host,
    folder: &'a Path,
    workspace: Workspace,
    frozen: Frozen,
}

impl Host {
    /// Returns, once its runner holds the lock, with the first lane's repository, which keeps the run.
    pub fn start_ticket(&self, folder: &Path, new: &NewTicket) -> Result<(Repository, RunSummary)> {
        if new.description.trim().is_empty() || new.kind == TicketKind::Review {
            return Err(Problem::new(Code::Refused, "The description is blank.")
                .hint("Say what the ticket is about."));
        }
        let slug = ticket::slug(&new.description);
        let key = new.key.clone().unwrap_or_else(|| slug.clone());
        ticket::check_key(&key).map_err(|rule| {
            let hint = if new.key.is_some() {
                "Try one like PAY-12."
            } else {
                "Begin the description with a few English words, or give a key."
            };
            Problem::new(Code::Name, format!("{key:?} cannot name a ticket: {rule}.")).hint(hint)
        })?;
        let start = Start::at(self, folder)?;
        let pattern = start
            .frozen
            .config
            .ticket
            .branch
            .replace("{description}", if new.key.is_some() { &slug } else { "" });
        let branch = pattern.replace("{key}", &key).trim_end_matches(['-', '/', '_']).to_owned();
        let mut lanes: Vec<LaneRecord> = Vec::new();
        let default = [NewLane::default()];
        for wanted in if new.lanes.is_empty() { &default } else { new.lanes.as_slice() } {
            let (role, (repo, repository)) =
                (start.dev_role(wanted.role.as_deref())?, start.repository(&wanted.repo)?);
            match lanes.iter_mut().find(|lane| lane.repo == repo) {
                Some(lane) if lane.roles.contains(&role) => {
                    return Err(Problem::new(
                        Code::Refused,
                        format!("The lane {repo}:{role} is named twice."),
                    )
                    .hint("Name it once."));
                }
                Some(lane) => lane.roles.push(role),
                None => lanes.push(LaneRecord {
                    roles: vec![role],
                    ..start.lane(&repo, &repository, (&key, &branch), new.base.as_deref())?
                }),
            }
        }
        let ticket =
            TicketRecord { key: key.clone(), kind: new.kind, paths: start.workspace.paths.clone(), lanes };
        let given = Given::read(self, &ticket.lanes[0].root, &new.material)?;
        start.run(&key, &new.description, ticket, &new.choices, &given)
    }

    /// Has the reviewer review a pull request, in a detached worktree at its head.
    pub fn review_pull_request(
        &self,
        folder: &Path,
        repo: Option<&str>,
        number: u32,
        choices: &Choices,
    ) -> Result<(Repository, RunSummary)> {
        let start = Start::at(self, folder)?;
        let (repo, repository) = start.repository(repo.unwrap_or_default())?;
        let (git, name) = (&repository.git, format!("review-{repo}-{number}"));
        let found = forge::view(&git.root, number)?;
        let remote = forge::remote_of(git, &found.url).or_else(|| git.remote_for(&found.base_ref_name));
        let remote = remote.ok_or_else(|| {
            Problem::new(Code::Refused, format!("{repo} has no remote to fetch the pull request from."))
        })?;
        let fetch = |theirs: String, ours: &str| {
            git.fetch(&remote, &theirs, &format!("refs/tripdeck/reviews/{name}/{ours}"))
        };
        // Only the host's own ref finds a pull request from a fork, and only the branch finds one on another host.
        let sources = [format!("refs/pull/{number}/head"), format!("refs/heads/{}", found.head_ref_name)];
        let mut head = None;
        let mut causes = Vec::new();
        for source in sources {
            match fetch(source.clone(), "head") {
                Ok(commit) if commit == found.head_ref_oid => {
                    head = Some(commit);
                    break;
                }
                Ok(commit) => causes.push(format!("{source} is at {commit} there.")),
                Err(error) => causes.push(error.to_string()),
            }
        }
        let head = head.ok_or_else(|| {
            let cause = format!("{remote} does not have {}, the head of {}.", found.head_ref_oid, found.url);
            Problem::new(Code::Refused, format!("{cause}\n{}", causes.join("\n"))).hint(
                "If it was pushed to just now, try again. Otherwise add its repository with `git remote add`.",
            )
        })?;
        let target = fetch(format!("refs/heads/{}", found.base_ref_name), "base")?;
        let base = git.objects()?.merge_base(&head, &target).unwrap_or(target);
        if let Some(earlier) = repository.find_own(&name)? {
            earlier.make_way()?;
        }
        let worktree = start.workspace.paths.worktrees.join(&name).display().to_string();
        let lane = LaneRecord {
            worktree,
            base,
            start: head,
            base_branch: Some(found.base_ref_name),
            ..start.bare_lane(&repo, &repository)
        };
        let ticket = TicketRecord {
            key: format!("pr-{number}"),
            kind: TicketKind::Review,
            paths: start.workspace.paths.clone(),
            lanes: vec![lane],
        };
        start.run(
            &name,
            format!("{}\n\n{}", found.title, found.body).trim(),
            ticket,
            choices,
            &Given::default(),
        )
    }
}

impl Run {
    /// A pull request can be reviewed again. The earlier review's file stays, and the next has the next number.
    fn make_way(&self) -> Result<()> {
        let _lock = self.hold()?;
        self.remove_worktrees()?;
        self.retire_store()
    }
}

impl<'a> Start<'a> {
    fn at(host: &'a Host, folder: &'a Path) -> Result<Self> {
        let workspace = Workspace::around(host, folder)?;
        let frozen = Frozen {
            profile: workspace.paths.profile()?,
            ..Frozen::read(host, &workspace.paths.workspace, 1)?
        };
        Ok(Self { host, folder, workspace, frozen })
    }

    /// The repository of this name or, for none or `.`, the current one.
    fn repository(&self, name: &str) -> Result<(String, Repository)> {
        let mut all = self.workspace.repositories();
        let names = all.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(", ");
        let known = format!(
            "The repositories in {} are: {}.",
            self.workspace.paths.workspace.display(),
            if names.is_empty() { "none" } else { &names }
        );
        let found = match name.trim_end_matches('/') {
            "" | "." => Repository::open(self.host, self.folder)
                .map(|here| (files::name_of(&here.git.root), here))
                .map_err(|_| {
                    Problem::new(
                        Code::NotFound,
                        "This folder is no repository, so a lane must be named with --lane.",
                    )
                    .hint(&known)
                })?,
            name => match all.iter().position(|(other, _)| other == name) {
                Some(index) => all.swap_remove(index),
                None => {
                    return Err(Problem::new(
                        Code::NotFound,
                        format!("There is no repository `{name}` in this workspace."),
                    )
                    .hint(known));
                }
            },
        };
        // The name becomes part of folders' names, and a word in reports.
        let name = found.0.replace(|c: char| !c.is_alphanumeric() && !"._-".contains(c), "-");
        Ok((name, Repository::open(self.host, &found.1.git.root)?))
    }

    fn dev_role(&self, role: Option<&str>) -> Result<String> {
        let (role, own) =
            (role.unwrap_or(DEV_ROLES[0]).to_lowercase(), self.frozen.roles.keys().map(String::as_str));
        let known: Vec<&str> = DEV_ROLES.into_iter().chain(own).collect();
        if known.contains(&role.as_str()) {
            return Ok(role);
        }
        Err(Problem::new(Code::NotFound, format!("There is no dev role `{role}`.")).hint(format!(
            "The roles are: {}. A Markdown file in .tripdeck/roles/ adds one.",
            known.join(", ")
        )))
    }

    fn bare_lane(&self, repo: &str, Repository { git, .. }: &Repository) -> LaneRecord {
        LaneRecord {
            repo: repo.to_owned(),
            roles: Vec::new(),
            root: git.root.clone(),
            common_dir: git.common_dir.clone(),
            worktree: String::new(),
            branch: String::new(),
            base: String::new(),
            base_branch: None,
            start: String::new(),
            started_from: None,
            dependencies: DEPENDENCIES
                .into_iter()
                .filter(|name| git.root.join(name).is_dir() && git.ignores(name))
                .map(str::to_owned)
                .collect(),
        }
    }

    fn lane(
        &self,
        repo: &str,
        repository: &Repository,
        (key, branch): (&str, &str),
        base: Option<&str>,
    ) -> Result<LaneRecord> {
        let (git, config) = (&repository.git, &self.frozen.config);
        let objects = git.objects()?;
        let chosen = base.filter(|name| !objects.tips(name).is_empty()).map(str::to_owned);
        let configured = config.repos.get(repo).and_then(|table| table.base.clone());
        let base_branch =
            chosen.or(configured).or(config.ticket.base.clone()).or_else(|| git.current_branch());
        if !git.is_branch_name(branch) || base_branch.as_deref() == Some(branch) {
            return Err(Problem::new(Code::Config, format!("{branch:?} cannot be a lane's branch."))
                .hint("Correct `branch` under [ticket] in tripdeck.toml, as in \"{key}-{description}\"."));
        }
        // The remote's, since the release would push whatever the clone has beyond it. With no network, as last fetched.
        let remotes = |name: &String| {
            let remote = forge::Route::find(git, branch, name, None)?.base_remote;
            let tracking = format!("refs/remotes/{remote}/{name}");
            let fetched = git.fetch(&remote, &format!("refs/heads/{name}"), &tracking).ok();
            Some((fetched.or_else(|| objects.reference(&tracking))?, format!("{remote}/{name}")))
        };
        let is_here =
            base.is_some_and(|base| git.resolve(base).is_some() || Some(base) != base_branch.as_deref());
        let theirs = if is_here { None } else { base_branch.as_ref().and_then(remotes) };
        let (base, label) = match theirs {
            Some(found) => found,
            None => {
                let revision = base.or(base_branch.as_deref());
                (repository.starting_point(revision)?.0, revision.unwrap_or("HEAD").to_owned())
            }
        };
        let worktree = self.workspace.paths.worktrees.join(format!("{repo}-{key}")).display().to_string();
        Ok(LaneRecord {
            worktree,
            branch: branch.to_owned(),
            start: base.clone(),
            started_from: Some(label),
            base,
            base_branch,
            ..self.bare_lane(repo, repository)
        })
    }

    fn run(
        &self,
        name: &str,
        description: &str,
        ticket: TicketRecord,
        choices: &Choices,
        given: &Given,
    ) -> Result<(Repository, RunSummary)> {
        let (first, paths) = (ticket.lanes[0].clone(), &self.workspace.paths);
        let repository = Repository::open(self.host, &first.root)?;
        let LaneRecord { worktree, branch, base, base_branch, .. } = first;

        let record = repository.bare_record(Kind::Ticket, name, description, choices, self.frozen.clone());
        let run = Run::new(
            self.host,
            &repository.git,
            Record {
                stacked: repository.is_stacked(&base, base_branch.as_deref())?,
                worktree,
                branch,
                base,
                base_branch,
                issue: given.issue.clone(),
                ticket: Some(ticket),
                ..record
            },
        );
        if !is_plain_name(name) {
            return Err(Problem::new(Code::Name, format!("{name:?} cannot name a run."))
                .hint("Choose a shorter or plainer name."));
        }
        run.config.check()?;
        run.check_ready(&run.roles())?;
        // The scratchpad is the workspace's, so a key is taken in all of its repositories at once.
        let holder =
            self.workspace.holder_of(name).filter(|holder| holder.git.common_dir != run.git.common_dir);
        holder.map(|holder| holder.find_own(name)?.map_or(Ok(()), |other| other.check_free())).transpose()?;
        let twin = ticket::twin_key(name);
        if self.workspace.holder_of(&twin).is_some() {
            let cause = format!("`{name}` and `{twin}` would write their reviews to the same files.");
            return Err(Problem::new(Code::Name, cause).hint("Choose another key."));
        }
        let lanes = run.lanes();
        for lane in &lanes {
            if let Some(state) =
                paths.state_folders().into_iter().find(|folder| folder.starts_with(lane.worktree()))
            {
                return Err(Problem::new(
                    Code::Config,
                    format!("{} would lie inside a worktree.", state.display()),
                )
                .hint("Move it in .troika/settings.json."));
            }
        }
        run.create(|| {
            for git in lanes
                .iter()
                .map(|lane| lane.git.clone())
                .chain(Repository::open(self.host, &paths.workspace).map(|holder| holder.git))
            {
                let inside = paths
                    .state_folders()
                    .into_iter()
                    .filter_map(|folder| folder.strip_prefix(&git.root).ok());
                let rules: Vec<String> = inside
                    .map(|path| format!("/{}/", path.display()))
                    .chain([format!("/{OUTBOX}/")])
                    .collect();
                git.exclude(&rules.iter().map(String::as_str).collect::<Vec<_>>())?;
            }
            self.workspace.ensure()?;
            given.keep(&run)?;
            run.spawn_runner()
        })?;
        Ok((repository, run.summary()?))
    }
}
