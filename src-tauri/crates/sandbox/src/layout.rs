//! A policy's rules as they apply to the files that are there now: links followed, and each place with one rule.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use crate::Sandbox;
use crate::policy::{Rule, SYSTEM};

const MOST_LINKS: usize = 40;

pub(crate) struct Layout {
    /// Each folder comes before what is in it. No rule repeats what holds above it.
    pub places: Vec<(PathBuf, Rule)>,
    /// The links that lead to those places and would not be seen otherwise, each with its target.
    pub links: BTreeMap<PathBuf, PathBuf>,
}

impl Layout {
    pub fn of(sandbox: &Sandbox) -> Self {
        let mut layout = Self { places: Vec::new(), links: BTreeMap::new() };
        let writable = sandbox.rules.iter().filter(|(_, rule)| *rule == Rule::Writable);
        let writable: Vec<PathBuf> =
            writable.filter_map(|(path, _)| dunce::canonicalize(path).ok()).collect();
        let mut rules: Vec<(PathBuf, &Rule)> = Vec::new();
        for (path, rule) in &sandbox.rules {
            let mut links = BTreeMap::new();
            let Some(place) = locate(path, rule, &mut links) else { continue };
            // A program may have made that link, to have the next sandbox open something else.
            let leads_out = |folder: &PathBuf| {
                links.keys().any(|link| link.starts_with(folder)) && !place.starts_with(folder)
            };
            if !matches!(rule, Rule::Readable | Rule::Writable) || !writable.iter().any(leads_out) {
                layout.links.extend(links);
                rules.push((place, rule));
            }
        }
        rules.sort_by_key(|(path, _)| path.components().count());
        for (path, rule) in rules {
            if let Some(rule) = layout.effect(&path, rule) {
                layout.places.retain(|(other, _)| *other != path);
                layout.places.push((path, rule));
            }
        }

        let mut links = std::mem::take(&mut layout.links);
        links.retain(|link, _| !layout.is_real(link) && layout.places.iter().all(|(place, _)| place != link));
        Self { links, ..layout }
    }

    /// The place with the rule for a path.
    pub fn above(&self, path: &Path) -> Option<&(PathBuf, Rule)> {
        self.places.iter().rfind(|(place, _)| path.starts_with(place))
    }

    pub fn rule_at(&self, path: &Path) -> Option<&Rule> {
        self.above(path).map(|(_, rule)| rule)
    }

    /// The private folder that a place lies in, and its path in there.
    #[cfg(unix)]
    pub fn private_folder_of<'a>(&'a self, place: &'a Path) -> Option<(&'a Path, &'a Path)> {
        match self.above(place.parent()?)? {
            (above, Rule::Private { source, .. }) => Some((source, place.strip_prefix(above).ok()?)),
            _ => None,
        }
    }

    /// The folders between a place and the writable one that it lies in, outermost first.
    #[cfg(any(target_os = "linux", all(test, unix)))]
    pub fn writable_folders_to<'a>(&self, place: &'a Path) -> Vec<&'a Path> {
        let Some((top, Rule::Writable)) = place.parent().and_then(|folder| self.above(folder)) else {
            return Vec::new();
        };
        let mut folders: Vec<&Path> = place.ancestors().skip(1).take_while(|folder| folder != top).collect();
        folders.reverse();
        folders
    }

    /// Whether what is seen there is somebody's own, so that nothing may be added to it.
    pub fn is_real(&self, path: &Path) -> bool {
        matches!(self.rule_at(path), Some(Rule::Readable | Rule::Writable | Rule::Shows(_) | Rule::Leads(_)))
    }

    /// The file on this machine that is seen at a path, if any is.
    pub fn source_of(&self, path: &Path) -> Option<PathBuf> {
        let (place, rule) = self.above(path)?;
        let inside = path.strip_prefix(place).ok()?;
        match rule {
            Rule::Readable | Rule::Writable => Some(path.to_owned()),
            Rule::Shows(source) | Rule::Leads(source) | Rule::Private { source, .. } => {
                Some(source.join(inside).components().collect())
            }
            Rule::Closed | Rule::Temporary => None,
        }
    }

    fn has_room_for_link(&self, path: &Path) -> bool {
        matches!(
            path.parent().and_then(|folder| self.rule_at(folder)),
            None | Some(Rule::Closed | Rule::Temporary)
        )
    }

    /// What a rule changes, given those before it. A closed place that remains is an empty folder, or a file that cannot be opened.
    fn effect(&self, path: &Path, rule: &Rule) -> Option<Rule> {
        let above = self.rule_at(path);
        match (rule, above) {
            (Rule::Readable, Some(Rule::Readable | Rule::Writable | Rule::Shows(_) | Rule::Leads(_)))
            | (Rule::Writable, Some(Rule::Writable)) => None,
            (Rule::Closed, Some(Rule::Writable)) => Some(Rule::Readable),
            (Rule::Closed, Some(Rule::Temporary | Rule::Private { is_writable: true, .. })) => {
                path.is_dir().then_some(Rule::Closed)
            }
            (Rule::Closed, _) => {
                let is_systems =
                    |(place, _): &(PathBuf, Rule)| SYSTEM.iter().any(|folder| place == Path::new(folder));
                self.above(path).is_some_and(is_systems).then_some(Rule::Closed)
            }
            _ if self.is_real(path) && !self.source_of(path).is_some_and(|source| source.exists()) => None,
            (Rule::Leads(target), _) if !self.has_room_for_link(path) => Some(Rule::Shows(target.clone())),
            _ => Some(rule.clone()),
        }
    }
}

/// Where a rule applies, unless what it is about is missing.
fn locate(path: &Path, rule: &Rule, links: &mut BTreeMap<PathBuf, PathBuf>) -> Option<PathBuf> {
    match rule {
        Rule::Readable | Rule::Writable | Rule::Closed if !path.exists() => None,
        Rule::Shows(source) if !source.exists() => None,
        // It takes the place of a link too.
        Rule::Shows(_) | Rule::Leads(_) => Some(follow(path.parent()?, links)?.join(path.file_name()?)),
        _ => follow(path, links),
    }
}

#[cfg(unix)]
pub(crate) fn without_links(path: &Path) -> Option<PathBuf> {
    follow(path, &mut BTreeMap::new())
}

/// The path without links, as far as it exists. Notes each link on the way.
fn follow(path: &Path, links: &mut BTreeMap<PathBuf, PathBuf>) -> Option<PathBuf> {
    let mut path = path.to_owned();
    'again: for _ in 0..MOST_LINKS {
        let mut real = PathBuf::new();
        let mut parts = path.components();
        while let Some(part) = parts.next() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(part);
            if let Ok(target) = real.read_link() {
                path = real.with_file_name("").join(&target).join(parts.as_path());
                links.insert(real, target);
                continue 'again;
            }
        }
        return Some(real);
    }
    None
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use super::*;

    fn folders(names: &[&str]) -> (tempfile::TempDir, PathBuf) {
        let guard = tempfile::tempdir().unwrap();
        let top = guard.path().canonicalize().unwrap();
        names.iter().for_each(|name| std::fs::create_dir_all(top.join(name)).unwrap());
        (guard, top)
    }

    #[test]
    fn a_closed_place_shows_nothing_new_and_a_readable_one_takes_nothing_away() {
        let (_guard, top) = folders(&["open/tools", "open/.git", "secret"]);
        let mut sandbox = Sandbox::default();
        sandbox.writable([top.join("open")]);
        sandbox.readable([top.join("open/tools"), top.join("missing")]);
        sandbox.closed([top.join("open/.git"), top.join("secret")]);

        let expected = [(top.join("open"), Rule::Writable), (top.join("open/.git"), Rule::Readable)];
        assert_eq!(Layout::of(&sandbox).places, expected);
    }

    #[test]
    fn only_the_folders_inside_a_writable_one_lead_to_a_place() {
        let (_guard, top) = folders(&["open/a/b/kept/c/again"]);
        let at = |name: &str| top.join(name);
        let mut sandbox = Sandbox::default();
        sandbox.writable([at("open"), at("open/a/b/kept/c/again")]);
        sandbox.closed([at("open/a/b/kept")]);

        let layout = Layout::of(&sandbox);
        assert_eq!(layout.writable_folders_to(&at("open/a/b/kept")), [at("open/a"), at("open/a/b")]);
        for place in ["open", "open/a", "open/a/b/kept/c/again"] {
            assert!(layout.writable_folders_to(&at(place)).is_empty(), "{place}");
        }
    }

    #[test]
    fn a_checkout_among_the_systems_folders_is_hidden_like_any_other() {
        let mut sandbox = Sandbox::new();
        sandbox.closed(["/usr/share"]);
        assert_eq!(Layout::of(&sandbox).source_of(Path::new("/usr/share/.env")), None);
    }

    #[test]
    fn a_link_in_a_writable_folder_opens_nothing_outside_it() {
        let (_guard, top) = folders(&["open", "secret"]);
        std::os::unix::fs::symlink("../secret", top.join("open/build")).unwrap();
        let mut sandbox = Sandbox::default();
        sandbox.writable([top.join("open/build"), top.join("open")]);
        assert_eq!(Layout::of(&sandbox).places, [(top.join("open"), Rule::Writable)]);
    }

    #[test]
    fn only_the_end_of_a_chain_of_links_is_opened() {
        let (_guard, top) = folders(&["versions/1.2/bin", "aliases"]);
        std::os::unix::fs::symlink("aliases/default", top.join("current")).unwrap();
        std::os::unix::fs::symlink("../versions/1.2", top.join("aliases/default")).unwrap();
        let mut sandbox = Sandbox::default();
        sandbox.readable([top.join("current/bin")]);

        let layout = Layout::of(&sandbox);
        assert_eq!(layout.places, [(top.join("versions/1.2/bin"), Rule::Readable)]);
        assert_eq!(
            layout.links.into_keys().collect::<Vec<_>>(),
            [top.join("aliases/default"), top.join("current")]
        );
    }
}
