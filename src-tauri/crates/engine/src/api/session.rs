//! One client's use of the engine.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde_json::Value;
use serde_json::value::RawValue;
use tripdeck_git::Repository as Git;

use super::calls::{self, METHODS, Recover};
use super::declare::{Dispatch, Effect, Method};
use super::forge_poll::ForgePoll;
use super::receipt::Receipt;
use super::tunnels::Tunnels;
use super::{remembered, worker};
use crate::kinds::KINDS;
use crate::ops;
use crate::plugins::Candidate;
use crate::query::{self, Place, Subject, Watch};
use crate::repository::{Engine, OwnRun, Repository};
use crate::run::operation::OperationFiles;
use crate::sys::threads::lock;
use crate::sys::{Code, Host, Problem, Result, files};
use crate::wire::{
    ClientClock, Convert, EngineEvent, EnginePath, Greeting, JSON_VERSION, MissingPlugin, PluginOffer,
    RepositoryInfo, Upload,
};

/// Consent to a plugin names a digest, so that nothing is read a second time. This many are kept for that.
const MOST_INSPECTED: usize = 16;

/// Several threads may call it at once.
pub struct Session {
    engine: Engine,
    /// Whether this is an operation's own process.
    is_worker: bool,
    /// Each folder that was asked about, with its repository's root, git directory and checkout.
    found: Mutex<HashMap<PathBuf, [PathBuf; 3]>>,
    watches: Mutex<HashMap<String, (Watch, Option<ForgePoll>)>>,
    followed: query::Followed,
    inspected: Mutex<Vec<Candidate>>,
    tunnels: Tunnels,
    /// Set if the client has named its own.
    time_zone: Mutex<Option<TimeZone>>,
    /// The records of dead operations that it has tried to recover, so that one which cannot be is not tried for ever.
    recovered: Mutex<HashSet<(PathBuf, Option<SystemTime>)>>,
}

impl Dispatch for Session {
    fn dispatch(&self, method: &str, params: Value) -> Result<Box<RawValue>> {
        self.answer(method, params, None)
    }
}

impl Session {
    /// `on_event` is called from any thread.
    pub fn new(host: Host, on_event: impl Fn(EngineEvent) + Send + Sync + 'static) -> Self {
        Self {
            engine: Engine::new(host, KINDS, on_event),
            is_worker: false,
            found: Mutex::default(),
            watches: Mutex::default(),
            followed: query::Followed::default(),
            inspected: Mutex::default(),
            tunnels: Tunnels::default(),
            time_zone: Mutex::default(),
            recovered: Mutex::default(),
        }
    }

    pub(super) fn for_worker(host: Host, on_event: impl Fn(EngineEvent) + Send + Sync + 'static) -> Self {
        Self { is_worker: true, ..Self::new(host, on_event) }
    }

    pub fn call<M: Method>(&self, params: M) -> Result<M::Answer> {
        (self as &dyn Dispatch).call(params)
    }

    /// A change that is sent again with the same `once` is not made again. It gets the first answer.
    pub(super) fn answer(&self, method: &str, params: Value, once: Option<&str>) -> Result<Box<RawValue>> {
        let receipt = once.map(|id| Receipt::of(&self.engine.host, id)).transpose()?;
        match (calls::effect(method), receipt) {
            (Some(Effect::Operation), _) if !self.is_worker => {
                worker::run(&self.engine, method, &params, once)
            }
            (Some(Effect::Operation | Effect::Change), Some(receipt)) => {
                receipt.once(method, params, |params| calls::answer(self, method, params))
            }
            _ => calls::answer(self, method, params),
        }
    }

    pub(super) fn tunnels(&self) -> &Tunnels {
        &self.tunnels
    }

    pub(super) fn followed(&self) -> &query::Followed {
        &self.followed
    }

    pub(super) fn engine(&self) -> &Engine {
        &self.engine
    }

    /// On the user's clock.
    pub(super) fn now(&self) -> ZonedDateTime {
        Timestamp::now().to_zoned_datetime(lock(&self.time_zone).clone().unwrap_or_else(TimeZone::system))
    }

    pub(super) fn greet(&self, clock: Option<&ClientClock>) -> Result<Greeting> {
        if let Some(clock) = clock {
            *lock(&self.time_zone) = Some(clock.time_zone()?);
        }
        Ok(Greeting {
            version: JSON_VERSION,
            tripdeck: env!("CARGO_PKG_VERSION").to_owned(),
            methods: METHODS.iter().map(|name| (*name).to_owned()).collect(),
        })
    }

    /// A relative path would start at this process's folder, which means nothing to a client.
    pub(super) fn path(&self, EnginePath(given): &EnginePath) -> Result<PathBuf> {
        let path = self.engine.host.expand(Path::new(given));
        if path.is_relative() {
            return Err(Problem::new(Code::BadRequest, format!("{given:?} is not a whole path."))
                .hint("Give it from the root, or from `~`."));
        }
        Ok(path)
    }

    pub(super) fn repository(&self, folder: &EnginePath) -> Result<Repository> {
        let repository = Repository::new(&self.engine, self.discover(self.path(folder)?)?);
        self.recover(&repository);
        Ok(repository)
    }

    /// Asking git takes a process, and a client that follows a run asks several times a second.
    fn discover(&self, folder: PathBuf) -> Result<Git> {
        if let Some([root, common_dir, current]) = lock(&self.found).get(&folder)
            && common_dir.is_dir()
            && current.is_dir()
        {
            return Ok(Git { current: current.clone(), ..Git::at(root, common_dir) });
        }
        if folder.try_exists().is_ok_and(|exists| !exists) {
            return Err(Problem::new(
                Code::NotARepository,
                format!("The folder {} does not exist.", folder.display()),
            )
            .hint("If it was moved or deleted, choose the repository where it is now."));
        }
        let git = Git::discover(&folder)?;
        lock(&self.found).insert(folder, [git.root.clone(), git.common_dir.clone(), git.current.clone()]);
        Ok(git)
    }

    /// A failure here keeps nobody from reading. The run's next operation tries again, and reports it.
    fn recover(&self, repository: &Repository) {
        let mut is_due = false;
        for operation in OperationFiles::abandoned(&repository.git.common_dir) {
            is_due |= lock(&self.recovered)
                .insert((operation.record_path(), files::modified(&operation.record_path())));
        }
        if is_due && self.is_worker {
            ops::recovery::all(repository);
        } else if is_due {
            let _ = self.call(Recover { folder: EnginePath::of(&repository.git.current) });
        }
    }

    pub(super) fn repository_if_any(&self, folder: &Option<EnginePath>) -> Result<Option<Repository>> {
        let Some(folder) = folder else { return Ok(None) };
        match self.repository(folder) {
            Err(problem) if problem.code == Code::BadRequest => Err(problem),
            found => Ok(found.ok()),
        }
    }

    pub(super) fn root(&self, folder: &Option<EnginePath>) -> Result<Option<PathBuf>> {
        folder.as_ref().map(|folder| Ok(self.repository(folder)?.git.root)).transpose()
    }

    pub(super) fn place(&self, folder: &EnginePath) -> Result<Place> {
        Ok(Place { folder: self.path(folder)?, repository: self.repository(folder) })
    }

    pub(super) fn run(&self, folder: &EnginePath, name: &str) -> Result<OwnRun> {
        self.repository(folder)?.own(name)
    }

    pub(super) fn subject(&self, folder: &EnginePath, run: &str) -> Result<Subject> {
        if Path::new(run).is_absolute() {
            return Subject::at(&self.engine, Path::new(run));
        }
        Subject::named(&self.repository(folder)?, run)
    }

    pub(super) fn watch(&self, folder: &EnginePath, with_rows: bool) -> Result<RepositoryInfo> {
        let repository = self.repository(folder)?;
        let info = repository.info();
        lock(&self.watches).entry(info.root.clone()).or_insert_with(|| {
            let repository = repository.in_primary();
            let watch = query::watch(&repository, with_rows.then(|| self.followed.clone()));
            (watch, with_rows.then(|| ForgePoll::start(repository)))
        });
        Ok(info)
    }

    pub(super) fn unwatch(&self, EnginePath(root): &EnginePath) -> Result<()> {
        lock(&self.watches).remove(root);
        Ok(())
    }

    /// One that is away, as on an unplugged disk, stays remembered.
    pub(super) fn remembered(&self) -> Result<Vec<RepositoryInfo>> {
        let mut all = Vec::new();
        for root in remembered::list(&self.engine.host)?.into_iter().map(EnginePath) {
            if self.repository(&root).is_ok_and(|repository| repository.info().root == root.0) {
                all.push(self.watch(&root, false)?);
            }
        }
        Ok(all)
    }

    pub(super) fn open(&self, folder: &EnginePath) -> Result<RepositoryInfo> {
        let info = self.watch(folder, false)?;
        remembered::add(&self.engine.host, &info.root)?;
        Ok(info)
    }

    pub(super) fn close(&self, root: &EnginePath) -> Result<()> {
        self.unwatch(root)?;
        remembered::remove(&self.engine.host, &root.0)
    }

    pub(super) fn inspect_plugin(
        &self,
        folder: &Option<EnginePath>,
        source: &str,
        sha256: Option<&str>,
        name: Option<&str>,
    ) -> Result<PluginOffer> {
        let host = &self.engine.host;
        let base = folder.as_ref().map_or_else(|| Ok(host.home.clone()), |folder| self.path(folder))?;
        self.offer(Candidate::read(host, &base, source, sha256)?, name)
    }

    pub(super) fn inspect_plugin_file(
        &self,
        file: &Upload,
        sha256: Option<&str>,
        name: Option<&str>,
    ) -> Result<PluginOffer> {
        let source = format!("the uploaded file {}", file.name);
        self.offer(Candidate::of(&self.engine.host, &source, file.bytes()?, sha256)?, name)
    }

    fn offer(&self, mut candidate: Candidate, name: Option<&str>) -> Result<PluginOffer> {
        if let Some(name) = name {
            candidate = candidate.named(name)?;
        }
        let offer = self.keep_inspected(candidate);
        lock(&self.inspected).truncate(MOST_INSPECTED);
        Ok(offer)
    }

    pub(super) fn missing_plugins(
        &self,
        folder: &EnginePath,
        base: Option<&str>,
    ) -> Result<Vec<MissingPlugin>> {
        let missing = match base {
            Some(base) => ops::branch_check::Rules::at(&self.repository(folder)?, base)?.missing()?,
            None => ops::plugins::missing(&self.engine.host, &self.place(folder)?)?,
        };
        let describe = |found| match found {
            Ok(candidate) => MissingPlugin { offer: Some(self.keep_inspected(candidate)), problem: None },
            Err(problem) => MissingPlugin { offer: None, problem: Some(problem) },
        };
        Ok(missing.into_iter().map(describe).collect())
    }

    fn keep_inspected(&self, candidate: Candidate) -> PluginOffer {
        let offer = candidate.offer.clone().convert();
        lock(&self.inspected).insert(0, candidate);
        offer
    }

    pub(super) fn inspected(&self, digest: &str) -> Result<Candidate> {
        let found =
            lock(&self.inspected).iter().find(|candidate| candidate.offer.plugin.digest == digest).cloned();
        found.ok_or_else(|| {
            Problem::new(Code::NotFound, "That plugin is no longer at hand.").hint("Choose it again.")
        })
    }
}
