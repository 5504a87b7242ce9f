//! What a rule is, and where a change breaks it.

use serde::Deserialize;
use tripdeck_plugin::{Diff, FileChange, Globs, Result, Status};

use crate::examples::Examples;
use crate::pattern::Pattern;
use crate::search::{Candidates, Search};

pub struct Rule {
    pub name: String,
    pub message: String,
    pub fix: Option<String>,
    pub level: Level,
    pub kind: Kind,
    pub examples: Examples,
    /// Where it begins in the rules file, in bytes.
    pub offset: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    #[default]
    Error,
    Warning,
    Ask,
}

pub enum Kind {
    Forbid { scope: Scope, pattern: Pattern, unless: Option<Pattern> },
    Require { scope: Scope, pattern: Pattern, when: Option<Pattern> },
    Protect { paths: Paths, roles: Roles },
    Together { if_changed: Paths, then_change: Paths },
}

pub struct Paths {
    pub written: Vec<String>,
    pub globs: Globs,
}

/// The files whose added lines a rule looks at.
pub struct Scope {
    /// `None` for all.
    pub paths: Option<Paths>,
    pub new_files: bool,
}

/// Who may not change protected paths.
pub enum Roles {
    All,
    Only(Vec<String>),
    Except(Vec<String>),
}

/// A place where a change breaks a rule.
#[derive(Debug, PartialEq)]
pub struct Hit<'a> {
    pub path: &'a str,
    pub line: Option<u32>,
}

impl Scope {
    fn includes(&self, file: &FileChange) -> bool {
        (!self.new_files || file.status == Status::Added)
            && self.paths.as_ref().is_none_or(|paths| paths.globs.matches(&file.path))
    }
}

impl Roles {
    pub fn include(&self, role: &str) -> bool {
        let is_among = |roles: &[String]| roles.iter().any(|named| named.eq_ignore_ascii_case(role));
        match self {
            Self::All => true,
            Self::Only(roles) => is_among(roles),
            Self::Except(roles) => !is_among(roles),
        }
    }
}

impl Rule {
    /// Whether it matters who made a change.
    pub fn depends_on_role(&self) -> bool {
        matches!(self.kind, Kind::Protect { roles: Roles::Only(_) | Roles::Except(_), .. })
    }

    /// Its patterns, each with its key.
    pub fn patterns(&self) -> Vec<(&'static str, &Pattern)> {
        let (main, other) = match &self.kind {
            Kind::Forbid { pattern, unless, .. } => {
                (("forbid", pattern), unless.as_ref().map(|it| ("unless", it)))
            }
            Kind::Require { pattern, when, .. } => {
                (("require", pattern), when.as_ref().map(|it| ("when", it)))
            }
            _ => return Vec::new(),
        };
        [main].into_iter().chain(other).collect()
    }

    /// The pattern that a line must match for the rule to have anything to say.
    fn trigger(&self) -> Option<&Pattern> {
        match &self.kind {
            Kind::Forbid { pattern, .. } => Some(pattern),
            Kind::Require { when, .. } => when.as_ref(),
            _ => None,
        }
    }

    pub fn scope(&self) -> Option<&Scope> {
        match &self.kind {
            Kind::Forbid { scope, .. } | Kind::Require { scope, .. } => Some(scope),
            _ => None,
        }
    }

    /// `place` is the rule's own in the search that gave the candidates.
    fn hits_in<'a>(
        &self,
        file: &'a FileChange,
        candidates: &Candidates,
        place: usize,
    ) -> Result<Vec<Hit<'a>>> {
        let at = |line| Hit { path: &file.path, line };
        let mut hits = Vec::new();
        match &self.kind {
            Kind::Forbid { pattern, unless, .. } => {
                for (number, text) in candidates.matching(place, pattern)? {
                    if !unless.as_ref().map_or(Ok(false), |unless| unless.matches(text))? {
                        hits.push(at(Some(number)));
                    }
                }
            }
            Kind::Require { pattern, when, .. } => {
                let cause = match when {
                    Some(when) => candidates.matching(place, when)?.first().map(|(number, _)| Some(*number)),
                    None => file.added_lines().next().map(|_| None),
                };
                if let Some(line) = cause {
                    let required = pattern.compile()?;
                    if !file.added_lines().any(|(_, text)| required.is_match(text)) {
                        hits.push(at(line));
                    }
                }
            }
            _ => {}
        }
        Ok(hits)
    }

    /// What follows from the changed paths alone, whoever changed them.
    pub fn hits_among<'a>(&self, changed: &[&'a str]) -> Vec<Hit<'a>> {
        let among = |paths: &Paths, path: &str| paths.globs.matches(path);
        let at = |path: &&'a str| Hit { path, line: None };
        match &self.kind {
            Kind::Protect { paths, .. } => changed.iter().filter(|path| among(paths, path)).map(at).collect(),
            Kind::Together { if_changed, then_change } => {
                let cause = changed.iter().find(|path| among(if_changed, path));
                let is_broken = cause.is_some() && !changed.iter().any(|path| among(then_change, path));
                if is_broken { Vec::from_iter(cause.map(at)) } else { Vec::new() }
            }
            _ => Vec::new(),
        }
    }
}

/// For each rule, where a change breaks it. The lines of `rules_file` break none, since its examples are meant to.
pub fn hits<'a>(rules: &[&Rule], diff: &'a Diff, rules_file: &str) -> Result<Vec<Vec<Hit<'a>>>> {
    let files: Vec<&FileChange> =
        diff.files.iter().filter(|file| file.path != rules_file && !is_run_document(&file.path)).collect();
    let mut all = line_hits(rules, &files, Scope::includes)?;
    let changed: Vec<&str> = diff.paths().collect();
    let kept = diff.files.iter().filter(|file| file.status != Status::Deleted);
    let kept: Vec<&str> = kept.map(|file| file.path.as_str()).collect();
    for (rule, hits) in rules.iter().zip(&mut all) {
        hits.extend(rule.hits_among(&changed));
        // Deleting a migration is no migration. Deleting a test goes with deleting its code.
        if hits.is_empty() && matches!(rule.kind, Kind::Together { .. }) {
            hits.extend(rule.hits_among(&kept));
        }
    }
    Ok(all)
}

/// A branch carries its run's plans and reviews, which quote what the code must not have.
fn is_run_document(path: &str) -> bool {
    let folders = [".workaholic/.trips/", ".tripdeck/fixes/", ".tripdeck/loops/", ".tripdeck/runs/"];
    path.ends_with(".md") && folders.iter().any(|folder| path.starts_with(folder))
}

/// Whether the lines of one file break a rule. `anywhere` leaves its path out of account.
pub fn breaks(rule: &Rule, file: &FileChange, anywhere: bool) -> Result<bool> {
    let hits = line_hits(&[rule], &[file], |scope, file| anywhere || scope.includes(file))?;
    Ok(hits.iter().any(|hits| !hits.is_empty()))
}

fn line_hits<'a>(
    rules: &[&Rule],
    files: &[&'a FileChange],
    applies: impl Fn(&Scope, &FileChange) -> bool,
) -> Result<Vec<Vec<Hit<'a>>>> {
    let size = files.iter().flat_map(|file| &file.hunks).map(|hunk| hunk.added.len()).sum();
    let search = Search::new(rules.iter().map(|rule| rule.trigger()), size)?;
    let mut all: Vec<Vec<Hit>> = rules.iter().map(|_| Vec::new()).collect();
    for file in files {
        let candidates = search.in_file(file);
        for (place, rule) in rules.iter().enumerate() {
            if candidates.has_any(place) && rule.scope().is_some_and(|scope| applies(scope, file)) {
                all[place].extend(rule.hits_in(file, &candidates, place)?);
            }
        }
    }
    Ok(all)
}
