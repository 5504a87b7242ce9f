//! Changes a settings file, and keeps its comments, order, encoding and line ends.

use std::path::Path;

use toml_edit::{Item, Table, TableLike, Value};
use tripdeck_protocol::pattern;
use tripdeck_protocol::text::encode_like;

use crate::sys::files::{self, Durability};
use crate::sys::{Problem, Result};

/// Writes nothing unless the text passes `check` before and after.
pub fn file(
    path: &Path,
    check: impl Fn(&str) -> Result<()>,
    change: impl FnOnce(&str) -> Result<String>,
) -> Result<()> {
    // Through a link, as a dotfiles manager makes them, and not over it.
    let path = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let bytes = files::read(&path)?.unwrap_or_default();
    let text = files::read_text(&path)?.unwrap_or_default();
    check(&text)?;
    let edited = change(&text)?;
    check(&edited).map_err(without_line)?;
    files::write(&path, &encode_like(&bytes, &edited), Durability::OnDisk)
}

/// A text that was never written has no line that the user could look up.
fn without_line(problem: Problem) -> Problem {
    let Some(place) = pattern!(r"^.*?, line \d+: ").find(&problem.message) else { return problem };
    Problem {
        message: format!("This cannot be saved: {}", &problem.message[place.end()..]),
        hint: problem.hint.map(|hint| hint.replace("this line", "this value")),
        ..problem
    }
}

/// Sets or removes one key.
pub fn set(table: &mut dyn TableLike, path: &[String], value: Option<Value>) {
    match (path, value) {
        ([], _) => {}
        ([key], None) => drop(table.remove(key)),
        ([key], Some(mut value)) => match table.get_mut(key).and_then(Item::as_value_mut) {
            Some(old) => {
                *value.decor_mut() = old.decor().clone();
                *old = value;
            }
            None => drop(table.insert(key, Item::Value(value))),
        },
        ([key, rest @ ..], value) => {
            if value.is_some() && !table.contains_key(key) {
                let mut inner = Table::new();
                inner.set_implicit(true);
                table.insert(key, Item::Table(inner));
            }
            if let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) {
                set(inner, rest, value);
            }
        }
    }
}
