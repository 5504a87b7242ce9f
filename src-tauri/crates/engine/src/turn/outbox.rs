//! A turn's outbox: the one place where an agent writes for the protocol.
//!
//! It is inside the working folder because several clients refuse to write outside that.

use std::path::{Path, PathBuf};

use tripdeck_protocol::{Submission, Turn, text};

use crate::run::OUTBOX;
use crate::sys::Result;
use crate::sys::files::{self, Durability, LARGEST_DOCUMENT};

pub(super) const USAGE: &str = "usage.json";

const LARGEST_ATTACHMENT: u64 = 20 * 1024 * 1024;
const MOST_ATTACHMENTS: usize = 200;
/// Real documents reach about ten. Thousands would overflow the stack of whatever draws them.
const DEEPEST_NESTING: usize = 100;

/// What a command agent reports of itself.
pub(super) struct Usage {
    pub cost_usd: Option<f64>,
    pub tokens: Option<u64>,
    /// Set if its provider would not serve it, with the limit's end if that is known.
    pub limit: Option<Option<i64>>,
}

pub(super) struct Outbox {
    pub path: PathBuf,
}

impl Outbox {
    /// An empty outbox, whatever the last attempt left.
    pub fn open(folder: &Path, turn: &Turn) -> Result<Self> {
        let parent = folder.join(OUTBOX);
        if parent.is_symlink() {
            files::remove(&parent)?;
        }
        // This outranks a project's `.gitignore` that lets Markdown files back in.
        if !parent.join(".gitignore").exists() {
            files::write(&parent.join(".gitignore"), b"*\n", Durability::Cached)?;
        }
        let path = parent.join(&turn.id);
        files::remove(&path)?;
        files::make_dir(&path).map(|()| Self { path })
    }

    /// The outputs that are there and not blank, and feedback on those that cannot be read.
    pub fn collect(&self, turn: &Turn) -> (Submission, Vec<String>) {
        let mut work = Submission::default();
        let mut faults = Vec::new();
        for output in &turn.outputs {
            let read = match output.is_folder() {
                true => self.list(&output.file).map(|names| work.attachments.extend(names)),
                false => self.read(&output.file).map(|text| {
                    work.files.extend(
                        text.filter(|text| !text.trim().is_empty()).map(|text| (output.file.clone(), text)),
                    );
                }),
            };
            faults.extend(read.err().map(|fault| format!("{}: {fault}", output.file)));
        }
        (work, faults)
    }

    /// The names of the files in a folder output that are not empty.
    fn list(&self, name: &str) -> std::result::Result<Vec<String>, String> {
        let folder = self.path.join(name);
        if folder.symlink_metadata().is_ok_and(|found| !found.is_dir()) {
            return Err("This must be a folder, with the files in it.".to_owned());
        }
        let entries =
            files::entries(&folder).map_err(|problem| format!("This cannot be read: {problem}."))?;
        let mut names = Vec::new();
        if entries.len() > MOST_ATTACHMENTS {
            return Err(format!("This contains more than {MOST_ATTACHMENTS} files. Keep those that matter."));
        }
        for entry in entries {
            match entry.symlink_metadata().ok().filter(std::fs::Metadata::is_file).map(|found| found.len()) {
                None => {
                    return Err(format!(
                        "{} is not a plain file. Put only files there.",
                        files::name_of(&entry)
                    ));
                }
                Some(size) if size > LARGEST_ATTACHMENT => {
                    return Err(format!(
                        "{} is larger than {} MB.",
                        files::name_of(&entry),
                        LARGEST_ATTACHMENT >> 20
                    ));
                }
                Some(size) => names.extend((size > 0).then(|| files::name_of(&entry))),
            }
        }
        Ok(names)
    }

    pub fn copy_attachments(&self, turn: &Turn, work: &Submission, to: &Path) -> Result<()> {
        let folders = turn
            .outputs
            .iter()
            .filter(|output| output.is_folder())
            .map(|output| self.path.join(&output.file));
        let mut files = folders
            .flat_map(|folder| work.attachments.iter().map(move |name| (folder.join(name), to.join(name))));
        files.try_for_each(|(from, to)| files::mirror(&from, &to, true))
    }

    pub fn usage(&self) -> Usage {
        let text = self.read(USAGE).ok().flatten().unwrap_or_default();
        let usage: serde_json::Value = serde_json::from_str(&text).unwrap_or_default();
        let cost = &usage["cost_usd"];
        let time = |text: &str| text.parse::<jiff::Timestamp>().ok().map(jiff::Timestamp::as_second);
        Usage {
            cost_usd: cost.as_f64().or_else(|| cost.as_str()?.trim().trim_start_matches('$').parse().ok()),
            tokens: usage["tokens"].as_u64(),
            limit: usage["limited_until"].as_str().map(time),
        }
    }

    fn read(&self, name: &str) -> std::result::Result<Option<String>, String> {
        let path = self.path.join(name);
        let Ok(found) = path.symlink_metadata() else { return Ok(None) };
        // A link would publish whatever the runner can read, and a pipe would hang it.
        if !found.is_file() {
            return Err("This is not a plain file. Write the text itself there.".to_owned());
        }
        if found.len() > LARGEST_DOCUMENT {
            return Err(format!("This is larger than {} MB. Write less.", LARGEST_DOCUMENT >> 20));
        }
        let bytes = std::fs::read(&path).map_err(|error| format!("This cannot be read: {error}."))?;
        let whole = text::decode(&bytes).ok_or("This is not text. Write it as UTF-8.")?;
        let text = text::unfenced(&whole);
        if text::nesting(text) > DEEPEST_NESTING {
            return Err(format!("Its Markdown is nested more than {DEEPEST_NESTING} deep. Flatten it."));
        }
        Ok(Some(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use tripdeck_protocol::Access;

    use super::*;
    use crate::testing::{sh, turn};

    /// What is collected once a script has run in the outbox.
    fn collected(script: &str) -> (Submission, String) {
        let folder = tempfile::tempdir().unwrap();
        let turn =
            turn("build-1", Access::Read).may_write("report", "report.md").may_write("proofs", "proofs");
        let outbox = Outbox::open(folder.path(), &turn).unwrap();
        sh(&outbox.path, script);
        let (work, faults) = outbox.collect(&turn);
        (work, faults.join("\n"))
    }

    #[test]
    fn what_cannot_be_published_goes_back_with_the_cause() {
        for (script, cause) in [
            ("echo mine > other; ln -s other report.md", "not a plain file"),
            ("mkfifo report.md", "not a plain file"),
            ("truncate -s 4194305 report.md", "larger than 4 MB"),
            ("printf 'caf\\351' > report.md", "not text"),
            (
                "yes '> ' | head -n 50000 | tr -d '\\n' > report.md; echo deep >> report.md",
                "more than 100 deep",
            ),
            ("touch proofs", "must be a folder"),
            ("mkdir -p proofs/inner", "inner is not a plain file"),
            ("mkdir proofs; truncate -s 21M proofs/film", "film is larger than 20 MB"),
            ("mkdir proofs; cd proofs; touch $(seq 201)", "more than 200 files"),
        ] {
            let (work, faults) = collected(script);
            assert!(faults.contains(cause), "{script}: {faults}");
            assert_eq!(work, Submission::default(), "{script}");
        }
    }

    #[test]
    fn an_output_that_was_saved_on_windows_reads_the_same() {
        let (work, faults) = collected(r"printf '\357\273\277Built.\r\nTested.\r\n' > report.md");
        assert_eq!(faults, "");
        assert_eq!(work, collected(r"printf 'Built.\nTested.\n' > report.md").0);
        assert!(work.files["report.md"].starts_with("Built.\nTested."));
    }
}
