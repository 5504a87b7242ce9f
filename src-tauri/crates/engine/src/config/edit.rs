//! Changes a settings file, and keeps its comments, order, encoding and line ends.

use std::path::Path;

use toml_edit::{Array, InlineTable, Item, Table, TableLike, Value};
use tripdeck_protocol::pattern;
use tripdeck_protocol::text::encode_like;

use super::CheckTable;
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
                table.insert(key, implicit_table());
            }
            if let Some(inner) = table.get_mut(key).and_then(Item::as_table_like_mut) {
                set(inner, rest, value);
            }
        }
    }
}

/// One that gets a heading only if it comes to have keys of its own.
pub fn implicit_table() -> Item {
    let mut table = Table::new();
    table.set_implicit(true);
    Item::Table(table)
}

/// Adds the table if it is missing. It then stays in the file even if it is empty.
pub fn table_in<'a>(parent: &'a mut dyn TableLike, key: &str) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        parent.insert(key, Item::Table(Table::new()));
    }
    parent.get_mut(key)?.as_table_like_mut()
}

/// A check as one would write it: its shell line, or a table if it has more keys.
pub fn check_value(check: &CheckTable) -> Value {
    let CheckTable { run, paths, cwd, timeout, try_on_base, junit, produces } = check;
    let keys: [(&str, Option<Value>); 7] = [
        ("run", Some(run.into())),
        ("cwd", cwd.as_ref().map(Value::from)),
        ("junit", junit.as_ref().map(Value::from)),
        ("produces", (!produces.is_empty()).then(|| Array::from_iter(produces).into())),
        ("paths", (!paths.is_empty()).then(|| Array::from_iter(paths).into())),
        ("timeout", timeout.map(|timeout| String::from(timeout).into())),
        ("try_on_base", try_on_base.map(Value::from)),
    ];
    let table: InlineTable = keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
    if table.len() == 1 { run.into() } else { table.into() }
}
