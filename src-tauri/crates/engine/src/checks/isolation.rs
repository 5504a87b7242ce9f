//! Keeps a check from reaching any other copy of the code than its own clean checkout.
//!
//! Editable installs, search paths and shared build folders all lead elsewhere. The environment is turned towards the
//! clean checkout. The sandbox has no worktree, and shows that checkout's files in the place of the user's.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use tripdeck_git::CommitId;
use tripdeck_protocol::pattern;
use tripdeck_sandbox::Sandbox;

use crate::config::installed::{self, DEPENDENCIES};
use crate::exec::Executor;
use crate::exec::sandbox::{Program, Use};
use crate::run::Lane;
use crate::sys::Result;
use crate::worktree::scratch;

/// A lane, whose clean checkout is at `commit` and stands for all its other checkouts.
pub(super) struct Replaced<'a> {
    pub lane: &'a Lane,
    pub commit: CommitId,
}

impl Replaced<'_> {
    /// The same file in the clean checkout, if that has it.
    fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let clean = scratch::clean_path(self.lane);
        let inside = [&self.lane.worktree, &self.lane.git.root]
            .into_iter()
            .find_map(|root| path.strip_prefix(root).ok());
        Some(clean.join(inside?).components().collect::<PathBuf>()).filter(|path| path.exists())
    }
}

pub(super) fn apply(executor: &Executor, program: &mut Program, lanes: &[Replaced]) -> Result<()> {
    let counterpart = |path: &Path| lanes.iter().find_map(|lane| lane.counterpart(path));
    let mut env = turned_paths(program, &counterpart);
    env.extend(own_build_folders(&program.folder, lanes));
    let editable: Vec<PathBuf> =
        editable_sources(&program.folder, lanes).iter().filter_map(|path| counterpart(path)).collect();
    if !editable.is_empty() {
        let turned = env.iter().find(|(name, _)| name == "PYTHONPATH").and_then(|(_, value)| value.clone());
        let others = turned.or(std::env::var_os("PYTHONPATH"));
        let all = others.iter().flat_map(std::env::split_paths).chain(editable);
        env.push(("PYTHONPATH".into(), std::env::join_paths(all).ok()));
    }
    for Replaced { lane, .. } in lanes.iter().filter(|replaced| replaced.lane.is_in_workspace()) {
        env.push((lane.worktree_variable().into(), Some(scratch::clean_path(lane).into())));
    }
    program.env.extend(env);

    if program.is_sandboxed() {
        lanes.iter().try_for_each(|replaced| show_clean_checkout(executor, program, replaced))?;
    }
    Ok(())
}

type Variables = Vec<(OsString, Option<OsString>)>;

/// The variables that name something in another checkout, such as `PATH`, `PYTHONPATH` or `VIRTUAL_ENV`.
fn turned_paths(program: &Program, counterpart: &dyn Fn(&Path) -> Option<PathBuf>) -> Variables {
    let is_about_the_machine = pattern!(r"^(?:HOME|PWD|OLDPWD|_|TMPDIR|(?:XDG|GIT|TROIKA|TRIPDECK)_.*)$");
    let mut turned = Variables::new();
    let own_path = program.env.iter().filter(|(name, _)| name == "PATH");
    let all =
        std::env::vars_os().chain(own_path.filter_map(|(name, value)| Some((name.clone(), value.clone()?))));
    for (name, value) in all.filter(|(name, _)| !is_about_the_machine.is_match(&name.to_string_lossy())) {
        if std::env::split_paths(&value).any(|path| counterpart(&path).is_some()) {
            let paths = std::env::split_paths(&value).map(|path| counterpart(&path).unwrap_or(path));
            turned.push((name, std::env::join_paths(paths).ok()));
        }
    }
    turned
}

/// Cargo tells builds apart by their files' times, so a shared folder hands it another checkout's.
fn own_build_folders(folder: &Path, lanes: &[Replaced]) -> Variables {
    let mut variables: Variables =
        ["CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR", "UV_PROJECT_ENVIRONMENT"]
            .map(|name| (name.into(), None))
            .into();
    let homes = lanes.iter().map(|replaced| replaced.lane.run.host.home.join(".cargo"));
    let above = folder.ancestors().skip(1).map(|above| above.join(".cargo"));
    let settings = homes.chain(above).chain(std::env::var_os("CARGO_HOME").map(PathBuf::from));
    let settings: String = settings
        .flat_map(|home| ["config.toml", "config"].map(|name| home.join(name)))
        .filter_map(|path| std::fs::read_to_string(path).ok())
        .collect();
    let target = || Some(folder.join("target").into_os_string());
    if std::env::var_os("CARGO_TARGET_DIR").is_some() || settings.contains("target-dir") {
        variables.push(("CARGO_TARGET_DIR".into(), target()));
    }
    if settings.contains("build-dir") {
        variables.push(("CARGO_BUILD_BUILD_DIR".into(), target()));
    }
    variables
}

/// The folders that Python's editable installs import from, in the environments that a check may use.
fn editable_sources(folder: &Path, lanes: &[Replaced]) -> BTreeSet<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut environments: BTreeSet<PathBuf> =
        std::env::split_paths(&path).map(|bin| bin.with_file_name("")).collect();
    environments.extend(std::env::var_os("VIRTUAL_ENV").map(PathBuf::from));
    environments.extend(lanes.iter().map(|replaced| replaced.lane.run.host.home.join(".local")));
    environments.extend(DEPENDENCIES.map(|name| folder.join(name)));

    environments.iter().flat_map(|environment| installed::editable_sources(environment)).collect()
}

fn show_clean_checkout(executor: &Executor, program: &mut Program, replaced: &Replaced) -> Result<()> {
    let lane = replaced.lane;
    let clean = scratch::clean_path(lane);
    let checkouts = &executor.launcher.checkouts;
    if clean != program.folder && clean.exists() {
        checkouts.add(program, lane, &lane.bare_checkout(clean.clone()), Use::Read)?;
    }
    if lane.is_in_place() {
        let linked = DEPENDENCIES.iter().filter(|name| clean.join(name).is_symlink());
        linked.for_each(|name| checkouts.add_installed(program, &lane.worktree.join(name)));
    }

    // What the user has installed, and whatever else has a rule of its own, stays as it is.
    let table = &lane.config.worktree;
    let mut kept: Vec<PathBuf> =
        table.link.iter().chain(&table.copy).map(|path| lane.git.root.join(path)).collect();
    kept.extend(program.sandbox.paths());
    let programs = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect::<Vec<_>>();
    kept.extend(programs.iter().map(|bin| bin.with_file_name("")));
    let mut cover = Cover { replaced, clean, kept, sandbox: &mut program.sandbox };
    for root in BTreeSet::from([&lane.git.root, &lane.worktree]) {
        if *root == lane.git.root || lane.is_in_place() {
            cover.folder(root, "");
        }
    }
    Ok(())
}

/// Lays the clean checkout's tracked files over those of the user's checkout.
struct Cover<'a> {
    replaced: &'a Replaced<'a>,
    clean: PathBuf,
    kept: Vec<PathBuf>,
    sandbox: &'a mut Sandbox,
}

impl Cover<'_> {
    fn folder(&mut self, root: &Path, folder: &str) {
        let Replaced { lane, commit } = self.replaced;
        let names =
            [commit, &lane.base].into_iter().flat_map(|commit| lane.git.objects.names(commit, folder));
        for name in names.collect::<BTreeSet<_>>() {
            let path = if folder.is_empty() { name } else { format!("{folder}/{name}") };
            let [users, own] = [root, &self.clean].map(|root| root.join(&path));
            let kind = |path: &Path| path.symlink_metadata().ok().map(|found| found.file_type());
            if kind(&users).is_none_or(|kind| kind.is_symlink()) {
                continue;
            }
            if self.kept.iter().any(|kept| kept.starts_with(&users) && *kept != users) {
                self.folder(root, &path);
            } else if kind(&users) == kind(&own) {
                self.sandbox.lead(users, own);
            }
        }
    }
}
