//! `tripdeck plugin`, and the part of `tripdeck check` that plugins answer.

mod arguments;
mod report;

use std::io::{IsTerminal, Write};
use std::path::Path;

pub use arguments::Plugin;
use arguments::{Consent, Digest};
pub use report::findings;
use tripdeck_engine::{
    Candidate, Code, Host, JSON_VERSION, PluginEntry, PluginFinding, Problem, Repository, Result, Severity,
    build_plugin, new_plugin,
};

use crate::Exit;
use crate::output::{self, json, line};

struct Context<'a> {
    host: &'a Host,
    folder: &'a Path,
}

pub fn run(host: &Host, folder: &Path, command: Plugin) -> Result<Exit> {
    let context = Context { host, folder };
    match command {
        Plugin::List(format) if format.json => {
            json(&serde_json::json!({ "version": JSON_VERSION, "plugins": context.entries()? }))
        }
        Plugin::List(_) => report::list(&context.entries()?, &host.first_party_plugins()),
        Plugin::Inspect { source, digest, format } => {
            let installed = context.entry(&source).and_then(|entry| entry.installed);
            let plugin = match installed.filter(|_| digest.sha256.is_none()) {
                Some(plugin) => plugin,
                None => context.inspect(&source, &digest)?.offer.plugin,
            };
            if format.json { json(&plugin) } else { report::plugin(&plugin) }
        }
        Plugin::Install { source, digest, consent } => {
            context.install(&context.inspect(&source, &digest)?, consent)?
        }
        Plugin::Upgrade { name, source, digest, consent } => {
            context.upgrade(&name, source, &digest, consent)?
        }
        Plugin::Sync(consent) => return context.sync(consent),
        Plugin::Enable { name, settings } => {
            context.repository()?.set_plugin(&name, &settings)?;
            line(format!(
                "{name} is on in tripdeck.toml, for new runs and for `tripdeck resume RUN --reload`."
            ));
        }
        Plugin::Disable { name } => {
            context.repository()?.disable_plugin(&name)?;
            line(format!("{name} is off, for new runs and for `tripdeck resume RUN --reload`."));
        }
        Plugin::Try { name, run, format } => {
            let trial = context.repository()?.try_plugin(&name, None, &run)?;
            if format.json { json(&trial) } else { report::trial(&name, &run, &trial) }
        }
        Plugin::Remove { name } => {
            host.remove_plugin(&name)?;
            line(format!("{name} is removed."));
            if context.entry(&name).is_some_and(|entry| entry.table.is_some()) {
                line(format!(
                    "It is still on here, which blocks new runs until `tripdeck plugin disable {name}`."
                ));
            }
        }
        Plugin::New { project } => report::created(&new_plugin(&folder.join(&project))?, &project),
        Plugin::Build(project) => {
            report::built(&build_plugin(host, &folder.join(project.path))?.offer.plugin)
        }
        Plugin::Test { project, component } => {
            let project = folder.join(project.path);
            let plugin = match component {
                Some(file) => host.inspect_plugin(folder, &file, None)?,
                None => build_plugin(host, &project)?,
            };
            let results = plugin.test(host, &project)?;
            report::cases(&results);
            return Ok(if results.iter().all(|case| case.passed()) { Exit::Success } else { Exit::Error });
        }
    }
    Ok(Exit::Success)
}

pub fn check_branch(repository: &Repository, base: &str, as_json: bool) -> Result<Exit> {
    let check = repository.check_branch(base)?;
    if as_json {
        json(
            &serde_json::json!({ "version": JSON_VERSION, "validators": check.validators, "findings": check.findings }),
        )
    } else {
        report::branch(base, &check)
    }
    Ok(if has_errors(&check.findings) { Exit::Error } else { Exit::Success })
}

pub fn has_errors(findings: &[PluginFinding]) -> bool {
    findings.iter().any(|finding| finding.severity == Severity::Error)
}

impl Context<'_> {
    fn repository(&self) -> Result<Repository> {
        Repository::open(self.host, self.folder)
    }

    fn entries(&self) -> Result<Vec<PluginEntry>> {
        self.host.plugins(self.repository().ok().as_ref())
    }

    /// Plugins are the user's, so a repository whose configuration is broken does not stand in the way.
    fn entry(&self, name: &str) -> Option<PluginEntry> {
        self.entries().or_else(|_| self.host.plugins(None)).ok()?.into_iter().find(|entry| entry.name == name)
    }

    fn inspect(&self, source: &str, digest: &Digest) -> Result<Candidate> {
        self.host.inspect_plugin(self.folder, source, digest.sha256.as_deref())
    }

    fn install(&self, candidate: &Candidate, consent: Consent) -> Result<()> {
        let plugin = &candidate.offer.plugin;
        let name = &plugin.manifest.name;
        agree(candidate, consent)?;
        candidate.install(self.host)?;
        line(format!("Installed {name} {}.", plugin.manifest.version));
        match self.entry(name).and_then(|entry| entry.table) {
            None => line(format!("`tripdeck plugin enable {name}` switches it on in a repository.")),
            Some(table) if table.sha256.as_ref().is_some_and(|digest| *digest != plugin.digest) => {
                line(format!(
                    "tripdeck.toml names another sha256 for it. To use this one: tripdeck plugin upgrade {name} {}",
                    output::safe(&plugin.source)
                ))
            }
            Some(_) => {}
        }
        Ok(())
    }

    fn upgrade(&self, name: &str, source: Option<String>, digest: &Digest, consent: Consent) -> Result<()> {
        let latest = self.host.plugins(None)?.into_iter().find(|entry| entry.name == name);
        let latest = latest.and_then(|entry| entry.installed).ok_or_else(|| {
            Problem::new(Code::NotFound, format!("The plugin `{name}` is not installed."))
                .hint("Install it with `tripdeck plugin install`.")
        })?;
        let candidate = self.inspect(&source.unwrap_or(latest.source), digest)?.named(name)?;
        agree(&candidate, Consent { yes: consent.yes || candidate.offer.new_capabilities.is_empty() })?;
        match self.repository() {
            Ok(repository) => repository.upgrade_plugin(&candidate)?,
            Err(_) => candidate.install(self.host)?,
        }
        let version = &candidate.offer.plugin.manifest.version;
        line(format!("{name} is now {version}, for new runs and for `tripdeck resume RUN --reload`."));
        Ok(())
    }

    /// One that cannot be had does not keep the others from being installed.
    fn sync(&self, consent: Consent) -> Result<Exit> {
        let root = match self.repository() {
            // The root of a ticket's workspace need not be a repository.
            Err(_) if self.folder.join("tripdeck.toml").exists() => self.folder.to_owned(),
            repository => repository?.info().root.into(),
        };
        let mut exit = Exit::Success;
        for candidate in self.host.missing_plugins(&root)? {
            if let Err(problem) = candidate.and_then(|candidate| self.install(&candidate, consent)) {
                output::problem(&problem);
                exit = Exit::Error;
            }
        }
        if exit == Exit::Success {
            line("Every plugin that tripdeck.toml names is installed.");
        }
        Ok(exit)
    }
}

/// Shows what a plugin asks for, and goes on only if the person agrees.
fn agree(candidate: &Candidate, consent: Consent) -> Result<()> {
    report::offer(&candidate.offer);
    let declined =
        Problem::new(Code::Refused, format!("{} was not installed.", candidate.offer.plugin.manifest.name));
    if consent.yes {
        return Ok(());
    }
    if !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
        return Err(declined.hint("There is no terminal to ask in. Agree to the above with --yes."));
    }
    let (mut out, mut answer) = (std::io::stdout(), String::new());
    let asked = write!(out, "Install it? [y/N] ").and_then(|()| out.flush());
    let answered = asked.and_then(|()| std::io::stdin().read_line(&mut answer)).is_ok();
    if answered && ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        Ok(())
    } else {
        Err(declined)
    }
}
