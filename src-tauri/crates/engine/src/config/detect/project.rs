//! One folder of a project, whose files are read from a commit or from the disk.

use std::path::Path;

use serde_json::Value;
use tripdeck_git::{ObjectId, Objects};
use tripdeck_protocol::text;

use crate::sys::files;

#[derive(Clone, Copy)]
pub(super) enum Files<'a> {
    Commit(&'a Objects, &'a ObjectId),
    Folder(&'a Path),
}

pub(super) struct Project<'a> {
    files: Files<'a>,
    /// Empty, or with a slash at its end.
    prefix: String,
    /// Whether the user has a program.
    pub has_tool: &'a dyn Fn(&str) -> bool,
}

impl<'a> Project<'a> {
    pub fn new(files: Files<'a>, has_tool: &'a dyn Fn(&str) -> bool) -> Self {
        Self { files, prefix: String::new(), has_tool }
    }

    pub fn inside(&self, folder: &str) -> Self {
        Self { prefix: format!("{}{folder}/", self.prefix), ..*self }
    }

    fn path(&self, name: &str) -> String {
        format!("{}{}", self.prefix, name.trim_start_matches("./")).trim_end_matches('/').to_owned()
    }

    pub fn has(&self, name: &str) -> bool {
        match self.files {
            Files::Commit(objects, commit) => objects.entry(commit, &self.path(name)).is_some(),
            Files::Folder(root) => root.join(self.path(name)).exists(),
        }
    }

    pub fn first_of(&self, names: &[&'static str]) -> Option<&'static str> {
        names.iter().copied().find(|name| self.has(name))
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        match self.files {
            Files::Commit(objects, commit) => objects.names(commit, &self.path(folder)),
            Files::Folder(root) => files::readable_entries(&root.join(self.path(folder)))
                .iter()
                .map(|path| files::name_of(path))
                .collect(),
        }
    }

    /// Empty if there is no such file.
    pub fn text(&self, name: &str) -> String {
        let bytes = match self.files {
            Files::Commit(objects, commit) => objects.file(commit, &self.path(name)),
            Files::Folder(root) => files::read(&root.join(self.path(name))).ok().flatten(),
        };
        text::decode_lossy(&bytes.unwrap_or_default()).replace("\r\n", "\n")
    }

    /// A JSON, TOML or YAML file. One that cannot be read is null.
    pub fn data(&self, name: &str) -> Value {
        let text = self.text(name);
        match name.rsplit('.').next() {
            Some("json") => serde_json::from_str(&text).unwrap_or_default(),
            Some("toml") => toml::from_str(&text).unwrap_or_default(),
            _ => serde_saphyr::from_str(&text).unwrap_or_default(),
        }
    }
}

/// The texts in a list, or a lone text.
pub(super) fn texts(value: &Value) -> Vec<&str> {
    value.as_array().into_iter().flatten().chain([value]).filter_map(Value::as_str).collect()
}

pub(super) fn entries(table: &Value) -> impl Iterator<Item = (&String, &Value)> {
    table.as_object().into_iter().flatten()
}

/// Words as a shell line, with quotes only where they are needed.
pub(super) fn quoted(words: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quote = |word: &str| {
        let is_plain =
            word.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_./=:,@+".contains(letter));
        if is_plain && !word.is_empty() {
            word.to_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    words.into_iter().map(|word| quote(word.as_ref())).collect::<Vec<_>>().join(" ")
}
