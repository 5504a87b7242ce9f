//! Finds the repository's files among the names in a report.
//!
//! Tools name a file by its absolute path, or from their own folder, from a `<source>`, or by its package. One report
//! uses one way, so the way that fits the most names is taken for all.

use std::collections::{BTreeMap, BTreeSet};

use tripdeck_plugin::check_files::CheckFile;

use crate::report::{Lines, Report};

pub struct Tracked<'a> {
    paths: BTreeSet<&'a str>,
    by_name: BTreeMap<&'a str, Vec<&'a str>>,
}

/// What is taken off the front of a name, and the folder that is put there.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Way<'a> {
    prefix: &'a str,
    /// Among the folders that a name may start from, which are in order of likelihood.
    folder: usize,
}

impl<'a> Tracked<'a> {
    pub fn new(paths: &'a [String]) -> Self {
        let mut by_name: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for path in paths {
            by_name.entry(name_of(path)).or_default().push(path);
        }
        Self { paths: paths.iter().map(String::as_str).collect(), by_name }
    }

    /// The lines of each tracked file in a report. A name that could mean two files means none.
    pub fn place<'r>(&self, report: &'r Report, origin: &CheckFile) -> Vec<(&'a str, &'r Lines)> {
        let root = format!("{}/", tidy(&origin.root));
        let folders = folders_of(origin);
        let spelled: Vec<Vec<String>> =
            report.files.keys().map(|name| spellings(name, &report.sources)).collect();
        // Where it has paths of the checkout, any other absolute path is really somewhere else.
        let is_of_checkout = spelled.iter().flatten().any(|name| name.starts_with(&root));
        let guessed = spelled.iter().flatten().filter(|name| !is_of_checkout || !name.starts_with('/'));
        let way = self.best_way(guessed, &folders);

        let find = |name: &String| match name.strip_prefix(&root) {
            Some(inside) => self.get("", inside),
            None => {
                let by_way = way
                    .as_ref()
                    .and_then(|way| self.get(folders[way.folder], name.strip_prefix(way.prefix)?));
                by_way.or_else(|| self.ending_in(name))
            }
        };
        let mut placed = Vec::new();
        for (names, lines) in spelled.iter().zip(report.files.values()) {
            let found: BTreeSet<&str> = names.iter().filter_map(find).collect();
            if let (1, Some(path)) = (found.len(), found.first()) {
                placed.push((*path, lines));
            }
        }
        placed
    }

    fn get(&self, folder: &str, name: &str) -> Option<&'a str> {
        let path = if folder.is_empty() { tidy(name) } else { tidy(&format!("{folder}/{name}")) };
        self.paths.get(path.as_str()).copied()
    }

    /// As for Java, whose files are named by their package.
    fn ending_in(&self, name: &str) -> Option<&'a str> {
        let ending = format!("/{name}");
        let mut found = self.by_name.get(name_of(name))?.iter().filter(|path| path.ends_with(&ending));
        let first = found.next()?;
        (name.contains('/') && found.next().is_none()).then_some(*first)
    }

    fn best_way<'n>(&self, names: impl Iterator<Item = &'n String>, folders: &[&str]) -> Option<Way<'n>> {
        let mut votes: BTreeMap<Way, usize> = BTreeMap::new();
        for name in names.filter(|name| self.by_name.contains_key(name_of(name))) {
            // A relative name loses its front only if that begins as a Go module's does, with a host.
            let may_cut = name.starts_with('/') || name.split('/').next().is_some_and(is_host_or_drive);
            let cuts = name.match_indices('/').map(|(index, _)| index + 1).filter(|_| may_cut);
            for (prefix, rest) in [0].into_iter().chain(cuts).map(|cut| name.split_at(cut)) {
                for folder in (0..folders.len()).filter(|index| self.get(folders[*index], rest).is_some()) {
                    *votes.entry(Way { prefix, folder }).or_default() += 1;
                }
            }
        }
        let best =
            votes.into_iter().min_by_key(|(way, count)| (usize::MAX - count, way.prefix.len(), way.folder));
        best.map(|(way, _)| way)
    }
}

/// Those above the report, nearest first, and the check's own.
fn folders_of(origin: &CheckFile) -> Vec<&str> {
    let above = origin.path.rmatch_indices('/').map(|(end, _)| &origin.path[..end]);
    above.chain([origin.folder.as_str(), ""]).collect()
}

fn spellings(name: &str, sources: &[String]) -> Vec<String> {
    let name = tidy(name.strip_prefix("file://").unwrap_or(name));
    if name.starts_with('/') || sources.is_empty() {
        return vec![name];
    }
    let from =
        |source: &String| if source.is_empty() { name.clone() } else { tidy(&format!("{source}/{name}")) };
    sources.iter().map(from).collect()
}

fn is_host_or_drive(part: &str) -> bool {
    part.ends_with(':') || (part.contains('.') && !part.starts_with('.'))
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// With `/`, and with no `.` or `..` but at the start.
fn tidy(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']).filter(|part| !["", "."].contains(part)) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRACKED: [&str; 9] = [
        "index.js",
        "src/a.js",
        "web/src/a.js",
        "web/src/b.js",
        "api/util.py",
        "cli/util.py",
        "cli/main.py",
        "go/pkg/a.go",
        "core/src/main/java/org/shop/Cart.java",
    ];

    fn placed(report_path: &str, sources: &[&str], names: &[&str]) -> String {
        let report = Report {
            sources: sources.iter().map(|source| (*source).to_owned()).collect(),
            files: names.iter().map(|name| ((*name).to_owned(), Lines::new())).collect(),
        };
        let origin = CheckFile {
            check: "test".into(),
            path: report_path.into(),
            folder: String::new(),
            root: "/co".into(),
        };
        let tracked = TRACKED.map(str::to_owned);
        let paths: Vec<&str> = Tracked::new(&tracked).place(&report, &origin).iter().map(|it| it.0).collect();
        paths.join(" ")
    }

    #[test]
    fn each_way_of_naming_a_file_leads_to_it() {
        assert_eq!(
            placed("lcov.info", &[], &["/co/web/src/a.js", "file:///co/index.js"]),
            "web/src/a.js index.js"
        );
        assert_eq!(placed("coverage/lcov.info", &[], &["./src/a.js"]), "src/a.js");
        assert_eq!(
            placed("web/coverage/lcov.info", &[], &["src/a.js", "../index.js"]),
            "index.js web/src/a.js"
        );
        assert_eq!(placed("lcov.info", &[], &["web\\src\\b.js"]), "web/src/b.js");
        assert_eq!(
            placed("lcov.info", &[], &["/app/web/src/a.js", "/app/web/src/b.js"]),
            "web/src/a.js web/src/b.js"
        );
        assert_eq!(placed("go/cover.lcov", &[], &["example.org/shop/pkg/a.go"]), "go/pkg/a.go");
        assert_eq!(
            placed("out/c.xml", &[], &["org/shop/Cart.java"]),
            "core/src/main/java/org/shop/Cart.java"
        );
        assert_eq!(placed("c.xml", &["/co/api"], &["util.py"]), "api/util.py");
        assert_eq!(placed("c.xml", &["cli"], &["util.py"]), "cli/util.py");
        assert_eq!(placed("c.xml", &["/"], &["co/cli/util.py"]), "cli/util.py");
    }

    #[test]
    fn another_file_of_the_same_name_is_not_taken_for_it() {
        assert_eq!(placed("lcov.info", &[], &["/co/dist/index.js", "/usr/lib/src/a.js"]), "");
        assert_eq!(placed("lcov.info", &[], &["dist/index.js", "util.py"]), "");
        assert_eq!(placed("c.xml", &["/co/api", "/co/cli"], &["util.py", "main.py"]), "cli/main.py");
    }
}
