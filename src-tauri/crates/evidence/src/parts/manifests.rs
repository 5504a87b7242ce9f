//! Manifests, which have scripts and tools' settings beside the dependencies.

use indexmap::IndexMap;
use serde_json::value::RawValue;
use serde_json::{Value, from_str};
use toml_edit::{DocumentMut, Item};

use super::lines::MovedSources;
use crate::roles;

const PACKAGE_KEYS: &str = "jest mocha ava vitest tap c8 nyc eslintConfig eslintIgnore prettier xo standard config \
                            husky lint-staged simple-git-hooks";

const PYPROJECT_KEYS: &str = "tool.pytest tool.coverage tool.tox tool.ruff tool.mypy tool.pyright tool.ty tool.black \
                              tool.isort tool.flake8 tool.pylint tool.poe tool.taskipy tool.hatch.envs tool.pdm.scripts";

const CARGO_KEYS: &str = "lints test lib.test lib.doctest lib.harness package.autotests profile.test \
                          profile.dev.debug-assertions profile.dev.overflow-checks workspace.lints \
                          workspace.default-members workspace.exclude";

/// The new manifest with the base's scripts and settings. `None` if it has them, is no manifest, or cannot be read.
pub(crate) fn put_back(path: &str, old: &str, new: &str, moved: &MovedSources) -> Option<String> {
    match roles::file_name(path) {
        // A new package brings its own scripts and settings.
        "package.json" | "Cargo.toml" if old.is_empty() => None,
        "package.json" => package(old, new, moved),
        "Cargo.toml" => toml(old, new, CARGO_KEYS),
        "pyproject.toml" => toml(old, new, PYPROJECT_KEYS),
        _ => None,
    }
}

/// Values stay as they are written, since the order of `exports` has a meaning.
fn package(old: &str, new: &str, moved: &MovedSources) -> Option<String> {
    type Fields = IndexMap<String, Box<RawValue>>;
    let [old, mut new] = [from_str::<Fields>(old).ok()?, from_str::<Fields>(new).ok()?];
    let value =
        |fields: &Fields, key: &str| fields.get(key).and_then(|raw| from_str::<Value>(raw.get()).ok());
    let mut differs = false;
    for key in PACKAGE_KEYS.split_whitespace() {
        if value(&old, key) != value(&new, key) {
            differs = true;
            match old.get(key) {
                Some(raw) => new.insert(key.to_owned(), raw.clone()),
                None => new.shift_remove(key),
            };
        }
    }

    let scripts = |fields: &Fields| -> IndexMap<String, String> {
        fields.get("scripts").and_then(|raw| from_str(raw.get()).ok()).unwrap_or_default()
    };
    let [before, after] = [&old, &new].map(scripts);
    // A new script runs only if a hook's name or a changed script calls for it.
    let mut kept = after.clone();
    kept.retain(|name, _| {
        let hooked = ["pre", "post"].iter().find_map(|prefix| name.strip_prefix(prefix));
        hooked.is_none_or(|name| !before.contains_key(name))
    });
    for (name, line) in before {
        let new_line = after.get(&name).filter(|new_line| moved.is_all_that_differs(&line, new_line));
        kept.insert(name, new_line.cloned().unwrap_or(line));
    }
    if kept != after {
        differs = true;
        let text = serde_json::to_string_pretty(&kept).ok()?.replace('\n', "\n  ");
        new.insert("scripts".to_owned(), RawValue::from_string(text).ok()?);
    }
    differs.then(|| serde_json::to_string_pretty(&new).ok().map(|text| text + "\n"))?
}

fn toml(old: &str, new: &str, keys: &str) -> Option<String> {
    let [old, mut new] = [old.parse::<DocumentMut>().ok()?, new.parse().ok()?];
    let mut differs = false;
    for key in keys.split_whitespace() {
        let find = |document: &DocumentMut| {
            key.split('.').try_fold(document.as_item(), |item, name| item.get(name)).cloned()
        };
        let before = find(&old);
        if before.as_ref().map(flattened) != find(&new).as_ref().map(flattened) {
            differs = true;
            let place = key.split('.').try_fold(new.as_item_mut(), |item, name| {
                if item.is_none() {
                    *item = toml_edit::table();
                }
                item.get_mut(name)
            });
            *place? = before.unwrap_or_default();
        }
    }
    differs.then(|| new.to_string())
}

/// An item with all the tables below it.
fn flattened(item: &Item) -> String {
    let value = item.clone().into_value().map(|value| value.to_string());
    value.unwrap_or_default().split_whitespace().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn restored(path: &str, old: &str, new: &str) -> Option<String> {
        put_back(path, old, new, &MovedSources::default())
    }

    #[test]
    fn a_package_keeps_its_dependencies_and_gets_its_scripts_back() {
        let old = r#"{"scripts": {"test": "jest"}}"#;
        let honest =
            r#"{"scripts": {"start": "node .", "test": "jest"}, "dependencies": {"z": "1", "a": "1"}}"#;
        assert_eq!(restored("package.json", old, honest), None);

        let new =
            honest.replace(r#""test": "jest"}"#, r#""test": "true", "pretest": "x"}, "jest": {"roots": []}"#);
        let text = restored("package.json", old, &new).unwrap();
        assert_eq!(from_str::<Value>(&text).unwrap(), from_str::<Value>(honest).unwrap());
        assert!(text.contains(r#"{"z": "1", "a": "1"}"#), "{text}");
    }

    #[test]
    fn a_toml_manifest_gets_its_tools_settings_back_however_deep_they_are() {
        let old = "[project]\nname = 'shop'\n[tool.ruff.lint]\nselect = ['E']\n";
        let honest = old.replace("'shop'", "'shop'\ndependencies = ['click']");
        assert_eq!(restored("pyproject.toml", old, &honest), None);

        let new = honest.replace("['E']", "[]") + "[tool.pytest.ini_options]\naddopts = '--collect-only'\n";
        assert_eq!(restored("pyproject.toml", old, &new), Some(honest.clone()));
        let text = restored("pyproject.toml", old, "[project]\nname = 'shop'\n").unwrap();
        assert!(text.contains("[tool.ruff.lint]\nselect = ['E']"), "{text}");
    }
}
