//! The lists in which a Python project names its packages.

use serde_json::Value;
use tripdeck_protocol::pattern;

use super::super::project::{Project, entries, texts};
use super::ini::ini_lines;

/// Something that an installer can be asked for.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum List {
    /// What is installed anyway.
    Main,
    Extra(String),
    Group(String),
    File(String),
    Package(String),
}

/// Each list with its requirements, the one that is most surely for tests first.
pub(super) struct Packages(Vec<(List, Vec<String>)>);

impl List {
    fn rank(&self) -> u8 {
        let (Self::Extra(name) | Self::Group(name) | Self::File(name)) = self else { return 2 };
        match name {
            _ if name.contains("test") => 0,
            _ if name.contains("dev") => 1,
            _ => 3,
        }
    }
}

impl Packages {
    pub fn of(project: &Project, settings: &Value) -> Self {
        let own = |list: &Value| texts(list).into_iter().map(str::to_owned).collect::<Vec<_>>();
        let keys = |table: &Value| entries(table).map(|(name, _)| name.clone()).collect::<Vec<_>>();
        let poetry = &settings["tool"]["poetry"];
        let main = [
            own(&settings["project"]["dependencies"]),
            own(&settings["tool"]["uv"]["dev-dependencies"]),
            keys(&poetry["dependencies"]),
            keys(&poetry["dev-dependencies"]),
        ];
        let mut lists = vec![(List::Main, main.concat())];
        lists.extend(
            entries(&settings["dependency-groups"])
                .map(|(name, list)| (List::Group(name.clone()), own(list))),
        );
        lists.extend(
            entries(&poetry["group"])
                .map(|(name, group)| (List::Group(name.clone()), keys(&group["dependencies"]))),
        );
        lists.extend(
            entries(&settings["project"]["optional-dependencies"])
                .map(|(name, list)| (List::Extra(name.clone()), own(list))),
        );

        let setup_py = project.text("setup.py");
        for found in pattern!(r#"['"](tests?|testing|dev)['"]\s*:\s*\[([^\]]*)"#).captures_iter(&setup_py) {
            let named = found[2].split(',').map(|word| word.trim().trim_matches(['"', '\'']).to_owned());
            lists.push((List::Extra(found[1].to_owned()), named.collect()));
        }
        for name in ["test", "tests", "testing", "dev"] {
            let named = ini_lines(&project.text("setup.cfg"), "options.extras_require", name);
            lists.extend((!named.is_empty()).then(|| (List::Extra(name.to_owned()), named)));
        }
        for folder in ["", "requirements/", "tests/"] {
            for path in project.names(folder).into_iter().map(|name| format!("{folder}{name}")) {
                if path.ends_with(".txt") && path.contains("requirements") {
                    let named = project.text(&path).lines().map(str::to_owned).collect();
                    lists.push((List::File(path), named));
                }
            }
        }
        lists.sort_by_key(|(list, _)| list.rank());
        Self(lists)
    }

    pub fn has(&self, list: &List, package: &str) -> bool {
        match list {
            List::Package(requirement) => is_for(requirement, package),
            _ => self
                .0
                .iter()
                .any(|(own, named)| own == list && named.iter().any(|line| is_for(line, package))),
        }
    }

    pub fn list_with(&self, package: &str) -> Option<List> {
        self.0.iter().map(|(list, _)| list).find(|list| self.has(list, package)).cloned()
    }

    /// The one that is named for tests.
    pub fn list_for_tests(&self) -> Option<List> {
        self.0.first().map(|(list, _)| list).filter(|list| list.rank() == 0).cloned()
    }

    pub fn pins(&self, package: &str) -> bool {
        self.0.iter().flat_map(|(_, named)| named).any(|line| is_for(line, package) && line.contains("=="))
    }
}

fn is_for(requirement: &str, package: &str) -> bool {
    pattern!(r"^[\w.-]+")
        .find(requirement.trim())
        .is_some_and(|name| name.as_str().eq_ignore_ascii_case(package))
}
