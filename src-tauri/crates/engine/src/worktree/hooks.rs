//! Runs git's hooks one by one, apart from the git that commits. So that git can sign, and a hook gets no key.

use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use tripdeck_agents::Tail;
use tripdeck_git::{Checkout, CommitId, MergeHooks, folders};
use tripdeck_protocol::{message, system, text};

use crate::config::untracked_hooks;
use crate::exec::sandbox::{Job, Program, Use};
use crate::exec::{Executor, Flow, Halt, missing_tool};
use crate::run::{Lane, Needs};
use crate::sys::files::{self, Durability};
use crate::sys::{Problem, Result, fail_points};

/// Where tools such as commitlint look for the message by themselves.
const MESSAGE: &str = "COMMIT_EDITMSG";
const LONGEST_MESSAGE: u64 = 1024 * 1024;

pub struct Hooks<'a> {
    pub executor: &'a Executor,
    pub lane: &'a Lane,
    pub checkout: &'a Checkout,
    /// When the user acts: the commit with their own hooks. One of those that can start nothing of the run's has their
    /// rights, as it has under git. Every other hook runs in the sandbox.
    pub users: Option<&'a CommitId>,
}

/// A hook that is about to run.
struct Hook {
    program: Program,
    /// The git folder that it has: the real one, or its copy.
    git_dir: PathBuf,
}

impl Hooks<'_> {
    /// Returns its output if it fails. What it stages is staged.
    pub fn run(&self, name: &str, arguments: &[&str]) -> Flow<Option<String>> {
        let Some(hook) = self.prepare(name, &arguments.iter().map(OsStr::new).collect::<Vec<_>>())? else {
            return Ok(None);
        };
        let failure = self.start(name, &hook)?;
        let index = hook.git_dir.join("index");
        let is_plain = index.symlink_metadata().is_ok_and(|found| found.is_file());
        if name.starts_with("pre-")
            && hook.program.is_sandboxed()
            && is_plain
            && folders::real(&index) == index
        {
            self.checkout.stage(&self.checkout.staged_otherwise(&index)?)?;
        }
        Ok(failure)
    }

    /// The message as the hooks leave it, or the output of the one that rejects it.
    pub fn pass_message(&self, message: &str, source: &str) -> Flow<std::result::Result<String, String>> {
        let file = self.checkout.git_dir()?.join(MESSAGE);
        let mut message = format!("{}\n", message.trim_end());
        let arguments = [file.as_os_str(), source.as_ref()];
        for (name, arguments) in [("prepare-commit-msg", &arguments[..]), ("commit-msg", &arguments[..1])] {
            let Some(hook) = self.prepare(name, arguments)? else { continue };
            let own = hook.git_dir.join(MESSAGE);
            files::write(&own, message.as_bytes(), Durability::Cached)?;
            if let Some(output) = self.start(name, &hook)? {
                return Ok(Err(output));
            }
            if folders::real(&own) != own {
                return Ok(Err(format!("The hook {name} has put a link in the place of the message.")));
            }
            message = text::decode_lossy(
                &tripdeck_sandbox::read_plain_file(&own, LONGEST_MESSAGE).map_err(Problem::at(&own))?,
            );
        }
        Ok(Ok(message))
    }

    /// The same for a message of Tripdeck's own, which gets a second try in other words.
    pub fn pass_own_message(&self, text: &str, source: &str) -> Flow<std::result::Result<String, String>> {
        let refusal = match self.pass_message(text, source)? {
            Err(refusal) => refusal,
            passed => return Ok(passed),
        };
        let other = message::reworded(text, self.lane.config.commits.subject.as_deref());
        Ok(self.pass_message(&other, source)?.map_err(|_| {
            format!("{refusal}\nTo change the format of commit subjects, set `subject` under [commits] and reload the settings.")
        }))
    }

    /// After a checkout that is new.
    pub fn post_checkout(&self, commit: &CommitId) -> Flow<Option<String>> {
        self.run("post-checkout", &[&"0".repeat(commit.as_str().len()), commit.as_str(), "1"])
    }

    /// For a caller that only tries it, and runs it itself.
    pub fn program(&self, name: &str, job: Job) -> Result<Option<Program>> {
        Ok(self.prepare_for(name, &[], job)?.map(|hook| hook.program))
    }

    fn prepare(&self, name: &str, arguments: &[&OsStr]) -> Result<Option<Hook>> {
        self.prepare_for(name, arguments, Job::default())
    }

    /// The user's hooks that no commit has are copied anew each time, so that no agent can switch them off.
    fn renew_untracked(&self) -> Result<()> {
        let Self { lane, checkout, .. } = *self;
        let copied = &lane.config.worktree.copy;
        let root = folders::real(&checkout.path);
        if copied.is_empty() {
            return Ok(());
        }
        for name in untracked_hooks(&lane.git, &lane.base).iter().filter(|name| copied.contains(name)) {
            let own = root.join(name);
            if checkout.is_users && own.exists() {
                continue;
            }
            if own.parent().is_some_and(|folder| folders::real(folder) != folder) {
                return Err(Problem::refused(format!(
                    "The hooks cannot run: a link makes {name} point outside its folder."
                )));
            }
            files::remove(&own)?;
            files::make_parent(&own)?;
            folders::copy(&folders::real(&lane.git.root.join(name)), &own).map_err(Problem::at(&own))?;
        }
        Ok(())
    }

    fn prepare_for(&self, name: &str, arguments: &[&OsStr], job: Job) -> Result<Option<Hook>> {
        let Self { executor, lane, checkout, .. } = *self;
        let launcher = &executor.launcher;
        self.renew_untracked()?;
        let file = checkout.hook_file(name)?;
        let is_configured = launcher.checkouts.have_configured_hooks(lane)?;
        let command = if file.is_some() || is_configured {
            checkout.hook_command(name, arguments)
        } else if let Some(command) = self.as_husky_would(name, arguments) {
            command
        } else {
            return Ok(None);
        };

        let (mut program, copy) = if !is_configured
            && file.as_ref().is_some_and(|file| self.is_harmless(file))
        {
            (launcher.prepare_as_user(command, &checkout.path)?, None)
        } else {
            let mut program = launcher.prepare(command, &checkout.path, job)?;
            let copy = launcher.checkouts.add(&mut program, lane, checkout, Use::Hook)?;
            // A hook in git's own folder may be a link to one elsewhere.
            let linked = file
                .filter(|file| !file.starts_with(&checkout.path) || file.starts_with(&lane.git.common_dir));
            linked.iter().for_each(|file| launcher.checkouts.add_programs_of_hook(&mut program, file));
            program.sandbox.readable(linked.into_iter().chain([checkout.excludes.clone()]));
            (program, copy)
        };
        let git_dir = checkout.git_dir()?;
        if name != "post-checkout" {
            program.set(
                "GIT_INDEX_FILE",
                if copy.is_some() { git_dir.join("index") } else { checkout.index_path()? },
            );
        }
        program.set("GIT_EDITOR", ":");
        Ok(Some(Hook { program, git_dir: folders::real(&copy.unwrap_or(git_dir)) }))
    }

    /// husky's starters may lie only in another worktree of the user's, and git would then skip the hook here.
    fn as_husky_would(&self, name: &str, arguments: &[&OsStr]) -> Option<Vec<OsString>> {
        let script = format!(".husky/{name}");
        let is_due = self.users.is_none()
            && self.checkout.path.join(&script).is_file()
            && self.lane.git.setting("core.hooksPath").is_some_and(|folder| folder == ".husky/_")
            && std::env::var_os("HUSKY").is_none_or(|switch| switch != "0");
        let start = ["sh", "-c", r#"PATH="node_modules/.bin:$PATH" exec sh -e "$0" "$@""#, &script];
        is_due.then(|| start.map(OsStr::new).iter().chain(arguments).map(OsString::from).collect())
    }

    fn is_harmless(&self, file: &Path) -> bool {
        let (Some(users), Ok(bytes)) = (self.users, std::fs::read(file)) else { return false };
        let git = &self.lane.git;
        let is_unchanged = |path: &Path| match path.strip_prefix(&self.checkout.path) {
            Ok(inside) if !path.starts_with(&git.common_dir) => {
                git.objects.file(users, &inside.to_string_lossy()).as_ref() == Some(&bytes)
            }
            _ => true,
        };
        is_unchanged(file)
            && is_unchanged(&folders::real(file))
            && system::stands_alone(&text::decode_lossy(&bytes))
    }

    fn start(&self, name: &str, hook: &Hook) -> Flow<Option<String>> {
        self.checkout.forget_files();
        let refusals = &self.executor.launcher.refusals;
        let (has_failed, output) = run_and_listen(self.executor, &hook.program, "")?;
        let lacks = if has_failed {
            refusals.of(&hook.program, Some(&output), &Tail::default())?
        } else {
            Vec::new()
        };
        // Git goes on after these, and so does the run.
        if !name.starts_with("post-") {
            refusals.ask(&lacks, &format!("the hook {name} failed"), &output, None)?;
            check_has_run(self.lane, name, has_failed, &output)?;
        }
        Ok(has_failed.then_some(output))
    }
}

/// A hook that lacks a tool has judged nothing, so it is neither the agent's task nor a pass.
pub fn check_has_run(lane: &Lane, name: &str, has_failed: bool, output: &str) -> Flow {
    // lefthook's script says so, and lets the commit through.
    let Some(tool) = missing_tool(output).filter(|tool| has_failed || tool == "lefthook") else {
        return Ok(());
    };
    let reason = format!(
        "The hook {name} cannot run, since `{tool}` is not installed:\n{}\n\
         Install it and resume, or correct the set-up command so that it installs it. No work is lost.",
        text::last_lines(output, 8)
    );
    Err(Halt::waiting(Needs::Resume, reason).suggest(lane.run.suggest_correction()))
}

/// The hooks of a merge, with why Tripdeck could not run one to its end.
pub struct AtMerge<'a> {
    pub hooks: Hooks<'a>,
    pub halt: OnceCell<Halt>,
    pub is_users_message: bool,
}

impl AtMerge<'_> {
    fn keep(&self, halt: Halt) -> String {
        self.halt.get_or_init(|| halt).reason.clone()
    }
}

impl MergeHooks for AtMerge<'_> {
    fn exist(&self) -> bool {
        let Hooks { executor, lane, .. } = self.hooks;
        lane.git.objects.has_hooks()
            || executor.launcher.checkouts.have_configured_hooks(lane).unwrap_or(true)
    }

    fn run(&self, name: &str, arguments: &[&str]) -> std::result::Result<(), String> {
        self.hooks.run(name, arguments).map_err(|halt| self.keep(halt))?.map_or(Ok(()), Err)
    }

    fn pass_message(&self, message: &str, source: &str) -> std::result::Result<String, String> {
        let pass = if self.is_users_message { Hooks::pass_message } else { Hooks::pass_own_message };
        pass(&self.hooks, message, source).map_err(|halt| self.keep(halt))?
    }
}

/// Runs a git command with the user's rights and keys, and returns its output if it fails.
pub(super) fn run_git_as_user(
    executor: &Executor,
    checkout: &Checkout,
    command: Vec<OsString>,
    input: &str,
) -> Flow<Option<String>> {
    let mut program = executor.launcher.prepare_as_user(command, &checkout.path)?;
    program.env.extend(checkout.index.iter().map(|index| ("GIT_INDEX_FILE".into(), Some(index.into()))));
    run_git(executor, &program, input)
}

pub(super) fn run_git(executor: &Executor, program: &Program, input: &str) -> Flow<Option<String>> {
    let (has_failed, output) = run_and_listen(executor, program, input)?;
    Ok(has_failed.then_some(output))
}

/// Says whether it has failed, and what it has printed.
fn run_and_listen(executor: &Executor, program: &Program, input: &str) -> Flow<(bool, String)> {
    let output = Tail::default();
    let ending = executor.launcher.run(program, input, &output);
    fail_points::reach("ran git in", &program.folder);
    let said = executor.masks.output.mask(output.into_text().trim());
    let Some(how) = executor.launcher.failure(ending)? else { return Ok((false, said)) };
    tracing::warn!("Git {how}: {said}");
    Ok((true, if said.is_empty() { format!("git {how}") } else { said }))
}
