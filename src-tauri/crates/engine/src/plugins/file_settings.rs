//! Fills a plugin's text setting `X` from the project's file that its setting `X_file` names.
//!
//! The file is read where `tripdeck.toml` is, and never from the code under review. So no agent changes it for its own run.

use std::path::Path;

use tripdeck_git::{ObjectId, Objects};
use tripdeck_plugin_host::{FileSetting, Plugin, Table, digest};
use tripdeck_protocol::text;

use crate::config::wrong;
use crate::sys::{Code, Problem, Result, files};

/// The text is stored with every run, and handed over in every call.
const LARGEST_FILE: u64 = 256 * 1024;

/// Only the user can point a plugin at a file outside this folder.
const OWN_FOLDER: &str = ".tripdeck/";

/// Reads a project's files, by plain paths from its root.
pub trait ProjectFiles {
    /// `None` if there is no such file. A link, a folder and a file that is too large are refused.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>>;

    /// Where they are, in words that follow a file's name.
    fn place(&self) -> String;

    /// The digest of a plugin that is one of them.
    fn digest_of(&self, _path: &str) -> Option<String> {
        None
    }

    /// The same however the file was saved.
    fn text(&self, path: &str) -> Result<Option<String>> {
        let not_text =
            || Problem::new(Code::Config, format!("{path} is not text.")).hint("Save it as UTF-8.");
        self.read(path)?.map(|bytes| text::decode(&bytes).ok_or_else(not_text)).transpose()
    }
}

/// The files as they are in a checkout, or in a workspace's folder.
pub struct InFolder<'a>(pub &'a Path);

/// The files as a commit has them.
pub struct InCommit<'a>(pub &'a Objects, pub &'a ObjectId);

impl ProjectFiles for InFolder<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        refuse_links(path, |part| self.0.join(part).is_symlink())?;
        let file = self.0.join(path);
        match file.metadata() {
            Ok(found) if !found.is_file() => Err(not_a_file(path)),
            Ok(found) => check_file_size(path, found.len()).and_then(|()| files::read(&file)),
            Err(_) => files::read(&file),
        }
    }

    fn place(&self) -> String {
        format!("in {}", self.0.display())
    }

    fn digest_of(&self, path: &str) -> Option<String> {
        let file = Some(self.0.join(inside_project(path)?)).filter(|file| file.is_file())?;
        Some(digest(&std::fs::read(file).ok()?))
    }
}

impl ProjectFiles for InCommit<'_> {
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let Self(objects, commit) = self;
        refuse_links(path, |part| objects.link(commit, part).is_some())?;
        let Some(entry) = objects.entry(commit, path) else { return Ok(None) };
        check_file_size(path, objects.size(&entry).unwrap_or(0))?;
        objects.file(commit, path).map(Some).ok_or_else(|| not_a_file(path))
    }

    fn place(&self) -> String {
        format!("in the commit {:.12}", self.1.to_string())
    }
}

/// A table's settings, with those added that come from files.
pub(super) fn filled(plugin: &Plugin, mut settings: Table, project: &dyn ProjectFiles) -> Result<Table> {
    let name = &plugin.manifest.name;
    for setting in plugin.file_settings() {
        let FileSetting { text: text_key, file: file_key, .. } = &setting;
        if settings.contains_key(text_key) {
            let cause =
                format!("in [plugins.{name}], `{text_key}` cannot be set, since it is read from a file");
            return Err(wrong(cause, format!("Move it into the file that `{file_key}` names.")));
        }
        let Some(path) = path_of(name, &setting, &settings)? else { continue };
        let content = project.text(&path)?.ok_or_else(|| {
            let cause =
                format!("The plugin `{name}` needs {path}, and there is no such file {}.", project.place());
            Problem::new(Code::Config, cause)
                .hint(format!("Add that file, or name another with the plugin's setting `{file_key}`."))
        })?;
        settings.insert(text_key.clone(), content.into());
        settings.insert(file_key.clone(), path.into());
    }
    Ok(settings)
}

/// Whether a plugin's reason for refusing these settings is about one of their files.
pub(super) fn is_about_a_file(reason: &str, settings: &Table) -> bool {
    let paths = settings.iter().filter(|(key, _)| key.ends_with(FileSetting::SUFFIX));
    paths.filter_map(|(_, path)| path.as_str()).any(|path| !path.is_empty() && reason.starts_with(path))
}

/// The file that a setting names, spelled as a diff would. `None` if it names none.
pub(super) fn path_of(plugin: &str, setting: &FileSetting, settings: &Table) -> Result<Option<String>> {
    let key = &setting.file;
    let chosen = settings.get(key).map(|value| value.as_str());
    // A setting that is missing or no text is reported when the settings are checked.
    let Some(given) = chosen.unwrap_or(setting.usual_path.as_deref()).filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let path = inside_project(given).ok_or_else(|| {
        wrong(
            format!("in [plugins.{plugin}], `{key}` is `{given}`, which is not a file of the project"),
            format!("Give a path from the project's root, such as {OWN_FOLDER}{plugin}.toml."),
        )
    })?;
    if chosen.is_none() && !path.starts_with(OWN_FOLDER) {
        let cause = format!("The plugin `{plugin}` asks to read {path}, which is outside {OWN_FOLDER}.");
        return Err(Problem::new(Code::Config, cause)
            .hint(format!("To allow that, set `{key} = \"{path}\"` in [plugins.{plugin}].")));
    }
    Ok(Some(path))
}

fn inside_project(given: &str) -> Option<String> {
    let parts: Vec<&str> = given.split(['/', '\\']).filter(|part| !["", "."].contains(part)).collect();
    let leaves = |part: &&str| *part == ".." || part.eq_ignore_ascii_case(".git") || part.contains(':');
    let is_inside = !given.starts_with(['/', '\\', '~']) && !parts.is_empty() && !parts.iter().any(leaves);
    is_inside.then(|| parts.join("/"))
}

/// What a link leads to may be outside the project, and a change to it is no change to this path.
fn refuse_links(path: &str, is_link: impl Fn(&str) -> bool) -> Result<()> {
    let mut with_folders = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
    let Some(link) = with_folders.find(|part| is_link(part)) else { return Ok(()) };
    Err(Problem::new(Code::Config, format!("{link} is a link, and a plugin's file is not read through one."))
        .hint("Put the file itself there, or name its real path in the plugin's settings."))
}

fn not_a_file(path: &str) -> Problem {
    Problem::new(Code::Config, format!("{path} is not a file.")).hint("Name a file in the plugin's settings.")
}

pub fn check_file_size(path: &str, size: u64) -> Result<()> {
    if size <= LARGEST_FILE {
        return Ok(());
    }
    let cause =
        format!("{path} is larger than the {} kB that a plugin's file may have.", LARGEST_FILE / 1024);
    Err(Problem::new(Code::Config, cause).hint("Shorten it."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn path(usual: &str, chosen: Option<&str>) -> Result<Option<String>> {
        let setting =
            FileSetting { text: "words".into(), file: "words_file".into(), usual_path: Some(usual.into()) };
        let settings = chosen.map(|path| ("words_file".to_owned(), path.into())).into_iter().collect();
        path_of("spelling", &setting, &settings)
    }

    #[test]
    fn a_path_stays_in_the_project() {
        assert_eq!(path("", Some(".\\ci//words.txt")).unwrap().unwrap(), "ci/words.txt");
        assert_eq!(path("", None).unwrap(), None);
        for outside in ["/words", "../words", "a/../../words", "~/words", "C:\\words", ".git/config", "."] {
            assert!(path("", Some(outside)).is_err(), "{outside}");
        }
    }

    #[test]
    fn only_the_user_chooses_a_file_outside_tripdecks_folder() {
        assert_eq!(path(".tripdeck/words", None).unwrap().unwrap(), ".tripdeck/words");
        assert!(path("notes.txt", None).unwrap_err().message.contains("asks to read notes.txt"));
        assert_eq!(path("notes.txt", Some("notes.txt")).unwrap().unwrap(), "notes.txt");
    }

    #[test]
    #[cfg(unix)]
    fn links_folders_and_large_files_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        std::fs::create_dir(root.join("real")).unwrap();
        std::fs::write(root.join("real/words"), "one").unwrap();
        std::fs::write(root.join("large"), vec![b'a'; LARGEST_FILE as usize + 1]).unwrap();
        std::os::unix::fs::symlink("real", root.join("linked")).unwrap();

        assert_eq!(InFolder(root).read("real/words").unwrap().unwrap(), b"one");
        assert_eq!(InFolder(root).read("real/none").unwrap(), None);
        for (path, cause) in
            [("linked/words", "linked is a link"), ("real", "not a file"), ("large", "256 kB")]
        {
            assert!(InFolder(root).read(path).unwrap_err().message.contains(cause), "{path}");
        }
    }
}
