//! One entry of `[checks]`: a shell line, or a table that also says where it runs and what it is about.

use globset::{GlobSet, GlobSetBuilder};
use serde::{Deserialize, Serialize};
use tripdeck_protocol::workflow::path_globs;

use super::tables::text_or_table;
use super::{Timeout, wrong};
use crate::sys::Result;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(transform = super::schema::or_text))]
#[serde(remote = "Self", default, deny_unknown_fields)]
pub struct CheckTable {
    pub run: String,
    /// Folders and patterns from the repository's root. With none, it is about everything.
    pub paths: Vec<String>,
    pub cwd: Option<String>,
    pub timeout: Option<Timeout>,
    /// `false` for one that is meant to fail until the work is done.
    pub try_on_base: Option<bool>,
    /// The JUnit XML file that it writes, or a folder of them, from where it runs.
    pub junit: Option<String>,
    /// The files, folders or patterns that it writes for plugins to read, from where it runs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub produces: Vec<String>,
}

text_or_table!(CheckTable, "a shell line, or a table with `run`", |run| CheckTable {
    run,
    ..Default::default()
});

/// Folders and patterns from the root. Each also covers what is below it.
pub fn patterns(paths: &[String]) -> std::result::Result<GlobSet, globset::Error> {
    let mut set = GlobSetBuilder::new();
    for path in paths.iter().map(|path| path.trim().trim_start_matches("./").trim_matches('/')) {
        let below = if ["", "."].contains(&path) { "**".to_owned() } else { format!("{path}/**") };
        for pattern in [path, &below] {
            let (glob, literal) = path_globs(pattern)?;
            set.add(glob);
            if let Some(glob) = literal {
                set.add(glob);
            }
        }
    }
    set.build()
}

impl CheckTable {
    /// Whether a change to these files bears on it.
    pub fn is_about(&self, changed: &[String]) -> bool {
        self.paths.is_empty()
            || patterns(&self.paths).map_or(true, |set| changed.iter().any(|path| set.is_match(path)))
    }

    /// As one would type it at the repository's root.
    pub fn line(&self) -> String {
        let folder =
            self.cwd.as_ref().map(|cwd| format!("cd {} && ", shlex::try_quote(cwd).unwrap_or_default()));
        format!("{}{}", folder.unwrap_or_default(), self.run)
    }

    pub(super) fn check(&self, name: &str) -> Result<()> {
        if self.run.trim().is_empty() {
            return Err(wrong(
                format!("the check `{name}` is empty, and could never fail"),
                "Give it a command, or remove it.",
            ));
        }
        if let Some(path) = self
            .cwd
            .iter()
            .chain(&self.junit)
            .chain(&self.produces)
            .chain(&self.paths)
            .find(|path| path.split(['/', '\\']).any(|part| part == ".."))
            .or(self
                .cwd
                .iter()
                .chain(&self.junit)
                .chain(&self.produces)
                .find(|path| std::path::Path::new(path).has_root()))
        {
            return Err(wrong(
                format!("the check `{name}` names `{path}`, which is not inside the project"),
                "Give a path from the repository's root, without `..`.",
            ));
        }
        if let Some(path) = self.produces.iter().find(|path| path.chars().all(|c| "./* ".contains(c))) {
            return Err(wrong(
                format!("the check `{name}` produces `{path}`, which is everything"),
                "Name the files, as in `produces = [\"coverage/lcov.info\"]`.",
            ));
        }
        patterns(&self.paths).and(patterns(&self.produces)).map(drop).map_err(|error| {
            wrong(
                format!("the check `{name}` has an invalid pattern: {error}"),
                "Write it as in `paths = [\"api\", \"**/*.rs\"]`.",
            )
        })
    }
}
