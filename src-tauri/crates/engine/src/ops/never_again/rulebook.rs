//! A project's rules file, and the plugin that reads it.

use std::path::{Path, PathBuf};

use tripdeck_git::Repository as Git;
use tripdeck_protocol::text;

use crate::config::{self, Config, FILE_NAME};
use crate::plugins::rules_file::{PLUGIN, SETTING, rules_in};
use crate::plugins::table::{self, Enabled};
use crate::plugins::{Candidate, InFolder, Probe, ProjectFiles};
use crate::repository::Engine;
use crate::sys::{Code, Problem, Result};

pub(super) struct Rulebook {
    engine: Engine,
    root: PathBuf,
    plugin: Candidate,
    is_installed: bool,
    /// `None` while the plugin is switched off.
    table: Option<Enabled>,
    /// Of the rules file, from the root.
    pub path: String,
    /// Empty if there is no such file yet.
    pub text: String,
}

/// A text in the place of the rules file.
struct Instead<'a>(&'a str);

impl ProjectFiles for Instead<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        crate::plugins::check_file_size(path, self.0.len() as u64)?;
        Ok(Some(self.0.as_bytes().to_vec()))
    }

    fn place(&self) -> String {
        String::new()
    }
}

impl Rulebook {
    /// A mistake in the rules that are there is refused now, before a draft is paid for.
    pub fn open(engine: &Engine, root: &Path) -> Result<Self> {
        let host = &engine.host;
        let table = table::all(root)?.remove(PLUGIN);
        let Enabled { source, sha256, settings } = table.clone().unwrap_or_default();
        let installed = Candidate::installed(host, PLUGIN, sha256.as_deref())?;
        let is_installed = installed.is_some();
        let plugin = match installed {
            Some(plugin) => plugin,
            None if source.is_some() => return Err(crate::ops::plugins::not_installed(PLUGIN)),
            None => Candidate::read(host, Path::new(""), PLUGIN, sha256.as_deref())?,
        };
        let path = plugin.file_for(host, SETTING, &settings)?.ok_or_else(|| {
            Problem::new(Code::Config, format!("The installed plugin `{PLUGIN}` reads no rules file."))
                .hint("Install the one that comes with Tripdeck, and name a file in its settings.")
        })?;
        let text = InFolder(root).text(&path)?.unwrap_or_default();
        let book =
            Self { engine: engine.clone(), root: root.to_owned(), plugin, is_installed, table, path, text };
        book.load(&book.text)?;
        Ok(book)
    }

    fn load(&self, rules: &str) -> Result<Probe> {
        let settings = self.table.clone().unwrap_or_default().settings;
        Probe::new(&self.engine.host, &self.plugin, settings, &Instead(rules))
    }

    /// The plugin with nothing but a draft. A mistake is named by its line in that.
    pub fn probe(&self, draft: &str) -> Result<Probe> {
        let probe = self.load(draft).map_err(|problem| match problem.message.strip_prefix(&self.path) {
            Some(rest) => Problem::new(Code::Config, format!("The draft{rest}")).hint("Correct the draft."),
            None => problem,
        })?;
        if rules_in(draft).is_empty() {
            return Err(Problem::refused("The draft has no rule.").hint("A rule begins with [[rule]]."));
        }
        Ok(probe)
    }

    fn has(&self, draft: &str) -> bool {
        let present = rules_in(&self.text);
        rules_in(draft).iter().all(|rule| present.contains(rule))
    }

    /// The file's text with the draft at its end, if that loads.
    pub fn with(&self, draft: &str) -> Result<String> {
        if self.has(draft) {
            return Ok(self.text.clone());
        }
        let gap = match self.text.as_str() {
            "" => "",
            text if text.ends_with("\n\n") => "",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        let longer = format!("{}{gap}{}\n", self.text, text::decode_lossy(draft.as_bytes()).trim());
        self.load(&longer).map_err(|problem| {
            let cause = problem.message.split_once(": ").map_or(problem.message.as_str(), |(_, cause)| cause);
            Problem::new(Code::Config, format!("The draft cannot be added to {}: {cause}", self.path))
                .hint("Change the draft, or that file.")
        })?;
        Ok(longer)
    }

    /// What [`add`](Self::add) does.
    pub fn effects(&self, draft: &str) -> Vec<String> {
        let file = self.root.join(&self.path).display().to_string();
        let mut effects = vec![if self.has(draft) {
            format!("Leaves {file} as it is, since it has this rule already.")
        } else {
            format!("Adds the rule to {file}.")
        }];
        if self.table.is_none() {
            let others = match rules_in(&self.text).len() {
                0 => String::new(),
                count => {
                    format!(" That also puts into force the {} already there.", text::counted(count, "rule"))
                }
            };
            effects.push(format!(
                "Enables the plugin `{PLUGIN}` in {}.{others}",
                Config::path(&self.root).display()
            ));
        }
        if !self.is_installed {
            effects.push(format!("Installs the plugin `{PLUGIN}`, which comes with Tripdeck."));
        }
        effects
    }

    /// In an order that leaves runs able to start, wherever it is cut short.
    pub fn add(&self, draft: &str) -> Result<()> {
        let longer = self.with(draft)?;
        if !self.is_installed {
            self.plugin.install(&self.engine.host)?;
        }
        let replace = |now: &str| {
            if now == self.text {
                return Ok(longer);
            }
            Err(Problem::refused(format!("{} has just changed.", self.path)).hint("Add the rule again."))
        };
        config::edit::file(&self.root.join(&self.path), |_| Ok(()), replace)?;
        if self.table.is_some() {
            return Ok(());
        }
        // With no source, colleagues and CI get the one that comes with their own Tripdeck.
        let enable = |text: &str| table::with(text, PLUGIN, &Enabled::default(), &Enabled::default());
        config::edit::file(&Config::path(&self.root), |text| Config::parse(text).map(drop), enable)
    }
}

pub(super) fn is_enabled_at_head(git: &Git) -> bool {
    let committed = git.resolve("HEAD").and_then(|head| git.objects.file(&head, FILE_NAME));
    let config = Config::parse(&text::decode_lossy(&committed.unwrap_or_default()));
    config.is_ok_and(|config| config.plugins.contains_key(PLUGIN))
}
