//! Patterns for paths.

use glob::{MatchOptions, Pattern};

use crate::Result;

/// Patterns as in `.gitignore`, and `{a,b}`.
///
/// One without an inner `/` matches at any depth, one that matches a folder matches all in it, `!` makes
/// an exception, and the last that matches decides. Brackets also match themselves, as in `app/[id]`.
pub struct Globs(Vec<(Pattern, bool)>);

impl Globs {
    pub fn new(patterns: &[impl AsRef<str>]) -> Result<Self> {
        let mut all = Vec::new();
        for written in patterns.iter().map(|pattern| pattern.as_ref().trim()) {
            let (pattern, matches) = written.strip_prefix('!').map_or((written, true), |rest| (rest, false));
            for pattern in alternatives(&pattern.replace("\\[", "[").replace("\\]", "]")) {
                let pattern = pattern.trim_end_matches('/');
                let from_root = pattern.trim_start_matches("./").trim_start_matches('/');
                if from_root.is_empty() {
                    return Err(format!("the pattern `{written}` names nothing"));
                }
                let whole =
                    if pattern.contains('/') { from_root.to_owned() } else { format!("**/{pattern}") };
                let compiled = Pattern::new(&whole);
                all.push((
                    compiled.map_err(|error| format!("`{written}` is no pattern: {}", error.msg))?,
                    matches,
                ));
                all.extend(with_literal_brackets(&whole).map(|literal| (literal, matches)));
            }
        }
        Ok(Self(all))
    }

    pub fn matches(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let with_folders = || path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        let applies = |pattern: &Pattern| with_folders().any(|path| pattern.matches_with(path, options));
        self.0.iter().rfind(|(pattern, _)| applies(pattern)).is_some_and(|(_, matches)| *matches)
    }
}

fn with_literal_brackets(pattern: &str) -> Option<Pattern> {
    let escape = |c: char| if "[]".contains(c) { format!("[{c}]") } else { c.to_string() };
    pattern.contains('[').then(|| Pattern::new(&pattern.chars().map(escape).collect::<String>()).ok())?
}

fn alternatives(pattern: &str) -> Vec<String> {
    let innermost = pattern.split_once('}').and_then(|(head, tail)| Some((head.rsplit_once('{')?, tail)));
    match innermost {
        Some(((head, choices), tail)) => choices
            .split(',')
            .map(str::trim)
            .flat_map(|choice| alternatives(&format!("{head}{choice}{tail}")))
            .collect(),
        None => vec![pattern.to_owned()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_read_as_in_gitignore() {
        for (patterns, path, expected) in [
            (&["infra/**"][..], "infra/a/.b", true),
            (&["infra/**"], "src/infra/a", false),
            (&["infra/**"], "infrastructure/a", false),
            (&["infra/"], "src/infra/a", true),
            (&["./infra"], "infra/a", true),
            (&["/Makefile"], "sub/Makefile", false),
            (&["*.lock"], "Cargo.lock", true),
            (&["src/*.rs"], "src/a/b.rs", false),
            (&["**"], "a/b", true),
            (&["*.{yml,yaml}"], ".github/ci.yaml", true),
            (&["*.{js, py}"], "a.py", true),
            (&["app/[post-id]/**"], "app/[post-id]/page.tsx", true),
            (&["app/[[...slug]]"], "app/[[...slug]]/page.tsx", true),
            (&[r"app/\[id\]/*"], "app/[id]/page.tsx", true),
            (&["*.[ch]"], "a.h", true),
            (&["infra", "!*.md"], "infra/README.md", false),
        ] {
            assert_eq!(Globs::new(patterns).unwrap().matches(path), expected, "{patterns:?} {path}");
        }
    }

    #[test]
    fn a_pattern_that_could_match_nothing_is_refused() {
        for pattern in ["", "/", "a[", "a/***"] {
            assert!(Globs::new(&[pattern]).is_err(), "{pattern}");
        }
    }
}
