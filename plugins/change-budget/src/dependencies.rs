//! The names of the dependencies in a manifest. A new version of one is not a new dependency.

use std::collections::BTreeSet;

use toml::de::{DeTable, DeValue};

type Names = BTreeSet<String>;

/// How to read a file of this name, if it is a manifest. A reader gives `None` for a broken one.
pub fn reader(name: &str) -> Option<fn(&str) -> Option<Names>> {
    Some(match name {
        "package.json" | "composer.json" => json,
        "Cargo.toml" | "pyproject.toml" | "Pipfile" => toml,
        "go.mod" => go,
        "Gemfile" => gems,
        _ if name.starts_with("requirements") && name.ends_with(".txt") => requirements,
        _ => return None,
    })
}

fn json(text: &str) -> Option<Names> {
    let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
    let keys = [
        "dependencies",
        "devDependencies",
        "peerDependencies",
        "optionalDependencies",
        "require",
        "require-dev",
    ];
    Some(
        keys.iter()
            .filter_map(|key| manifest[key].as_object())
            .flat_map(|table| table.keys().cloned())
            .collect(),
    )
}

fn toml(text: &str) -> Option<Names> {
    let mut names = Names::new();
    search(DeTable::parse(text).ok()?.get_ref(), &mut names);
    Some(names)
}

/// Cargo, Poetry and Pipenv name dependencies as keys, and Python's own form as lists, at many depths.
fn search(table: &DeTable, names: &mut Names) {
    let listed = |value: &DeValue| -> Vec<String> {
        let items = value.as_array().into_iter().flatten();
        items.filter_map(|item| requirement(item.get_ref().as_str()?)).collect()
    };
    for (key, value) in table {
        let (key, value): (&str, _) = (key.get_ref(), value.get_ref());
        let holds_them = key.ends_with("dependencies") || key == "dependency-groups";
        match value.as_table() {
            Some(entries) if holds_them || key == "dev-packages" || key == "packages" => {
                for (name, entry) in entries {
                    match entry.get_ref() {
                        group @ DeValue::Array(_) => names.extend(listed(group)),
                        _ => drop(names.insert(name.get_ref().to_string())),
                    }
                }
            }
            Some(inner) => search(inner, names),
            None if holds_them => names.extend(listed(value)),
            None => {}
        }
    }
}

fn requirements(text: &str) -> Option<Names> {
    Some(text.lines().filter_map(requirement).collect())
}

/// The name in a line such as `Flask_Login[extra]>=0.6`, in Python's normal form; or an address, whole.
fn requirement(line: &str) -> Option<String> {
    let first = line.trim().trim_start_matches("-e ").split_whitespace().next()?;
    if first.contains("://") && !first.starts_with(['#', '-']) {
        return Some(first.to_owned());
    }
    let name = first.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next()?;
    name.starts_with(char::is_alphanumeric).then(|| name.to_lowercase().replace(['_', '.'], "-"))
}

fn go(text: &str) -> Option<Names> {
    let mut names = Names::new();
    let mut in_block = false;
    for line in text.lines().filter(|line| !line.contains("// indirect")) {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["require", "(", ..] => in_block = true,
            [")", ..] => in_block = false,
            ["require", name, ..] => drop(names.insert(name.to_owned())),
            [name, ..] if in_block && !name.starts_with("//") => drop(names.insert(name.to_owned())),
            _ => {}
        }
    }
    Some(names)
}

fn gems(text: &str) -> Option<Names> {
    let name = |line: &str| Some(line.trim().strip_prefix("gem ")?.split(['"', '\'']).nth(1)?.to_owned());
    Some(text.lines().filter_map(name).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_manifest_gives_its_dependencies_and_nothing_else() {
        for (name, text, expected) in [
            (
                "package.json",
                r#"{"scripts":{"a":"b"},"dependencies":{"react":"19"},"devDependencies":{"@x/y":"1"}}"#,
                "@x/y react",
            ),
            (
                "Cargo.toml",
                "[package]\nname = 'a'\n[dependencies]\nserde.workspace = true\n[dev-dependencies.insta]\nversion = '1'\n\
                 [target.'cfg(unix)'.dependencies]\nrustix = '1'",
                "insta rustix serde",
            ),
            (
                "pyproject.toml",
                "[project]\ndependencies = ['Flask_Login[x]>=0.6']\n[project.optional-dependencies]\ntest = ['pytest']",
                "flask-login pytest",
            ),
            ("requirements-dev.txt", "# tools\n-r base.txt\nruff==0.5  # lint\n\n", "ruff"),
            (
                "go.mod",
                "module a\nrequire b/c v1\nrequire (\n\td/e v2\n\tf/g v3 // indirect\n)\ngo 1.22",
                "b/c d/e",
            ),
            ("Gemfile", "source 'x'\ngem \"rails\", '~> 7'\n  gem 'pg'\n# gem 'old'", "pg rails"),
        ] {
            let names = Vec::from_iter(reader(name).unwrap()(text).unwrap());
            assert_eq!(names.join(" "), expected, "{name}");
        }
    }

    #[test]
    fn a_broken_manifest_is_not_taken_for_an_empty_one() {
        assert_eq!((json("{"), toml("[")), (None, None));
    }
}
