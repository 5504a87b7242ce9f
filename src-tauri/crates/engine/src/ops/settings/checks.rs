//! Changes `[checks]` by a form that shows only each check's name and its command.

use toml_edit::{Item, TableLike};

use super::unusable_name;
use crate::config::edit::{set, table_in};
use crate::sys::Result;
use crate::wire::Check;

/// `parent` is the table that has `checks`. A check's other keys outlast an edit of its name or of its command.
pub(super) fn apply(parent: &mut dyn TableLike, before: &[Check], after: &[Check]) -> Result<()> {
    for (index, check) in after.iter().enumerate() {
        let name = check.name.trim();
        if name.is_empty() || find(&after[..index], name).is_some() {
            return Err(unusable_name("checks", name));
        }
    }
    let Some(table) = table_in(parent, "checks") else { return Ok(()) };
    let removed: Vec<&Check> = before.iter().filter(|old| find(after, &old.name).is_none()).collect();

    for new in after.iter().filter(|new| find(before, &new.name).is_none_or(|old| old.command != new.command))
    {
        let name = new.name.trim();
        // A row with a new name and a new command is a new check, which must not inherit another's paths.
        let renamed = removed.iter().find(|old| old.command == new.command && find(before, name).is_none());
        if let Some(keys) = renamed.and_then(|old| table.get(&old.name)).cloned() {
            table.insert(name, keys);
        }
        let mut path = vec![name.to_owned()];
        if table.get(name).is_some_and(Item::is_table_like) {
            path.push("run".to_owned());
        }
        set(table, &path, Some(new.command.as_str().into()));
    }
    for old in removed {
        table.remove(&old.name);
    }

    if let Some(table) = parent.get_mut("checks").and_then(Item::as_table_mut) {
        let place =
            |name: &str| after.iter().position(|check| check.name.trim() == name).unwrap_or(usize::MAX);
        table.sort_values_by(|a, _, b, _| place(a).cmp(&place(b)));
    }
    Ok(())
}

fn find<'a>(checks: &'a [Check], name: &str) -> Option<&'a Check> {
    checks.iter().find(|check| check.name.trim() == name.trim())
}
