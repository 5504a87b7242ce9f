//! Lists of paths, written as in `.gitignore` and with `{a,b}`.

use globset::{Glob, GlobBuilder, GlobMatcher};

use crate::text::pattern;

/// A pattern without an inner `/` matches at any depth, one that matches a folder matches all in it, `!` makes an
/// exception, and the last that matches decides.
#[derive(Debug, Clone, Default)]
pub struct Patterns(Vec<Pattern>);

#[derive(Debug, Clone)]
struct Pattern {
    written: String,
    /// From the repository's root.
    matcher: GlobMatcher,
    /// The same with its brackets as plain characters.
    literal: Option<GlobMatcher>,
    is_exception: bool,
}

/// A pattern and, if it has brackets, the one in which they match themselves. Web frameworks have folders like `[id]`.
pub fn path_globs(pattern: &str) -> Result<(Glob, Option<Glob>), globset::Error> {
    let build = |pattern: &str| GlobBuilder::new(pattern).literal_separator(true).build();
    if !pattern!(r"\[.*\]").is_match(pattern) {
        return Ok((build(pattern)?, None));
    }
    let literal = build(&pattern!(r"\\?([\[\]])").replace_all(pattern, "[$1]"))?;
    // `[post-id]` is no range of characters.
    Ok(build(pattern).map_or_else(|_| (literal.clone(), None), |glob| (glob, Some(literal.clone()))))
}

impl Patterns {
    /// The error is a clause about the first pattern that is wrong.
    pub fn new<'a>(written: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        written.into_iter().map(Pattern::new).collect::<Result<_, _>>().map(Self)
    }

    pub fn written(&self) -> Vec<String> {
        self.0.iter().map(|pattern| pattern.written.clone()).collect()
    }

    /// Whether no path can match.
    pub fn is_empty(&self) -> bool {
        self.positive().next().is_none()
    }

    pub fn matches(&self, path: &str) -> bool {
        let with_folders = || path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        let last = self.0.iter().rfind(|pattern| with_folders().any(|path| pattern.matches(path)));
        last.is_some_and(|pattern| !pattern.is_exception)
    }

    /// `false` only if it is certain that no path matches both.
    pub fn may_overlap(&self, other: &Self) -> bool {
        self.positive().any(|own| {
            other.positive().any(|theirs| own.folders().zip(theirs.folders()).all(|(one, two)| one == two))
        })
    }

    /// A path that matches, for each pattern that has an obvious one.
    pub fn examples(&self) -> Vec<String> {
        self.positive().map(Pattern::example).filter(|path| self.matches(path)).collect()
    }

    fn positive(&self) -> impl Iterator<Item = &Pattern> {
        self.0.iter().filter(|pattern| !pattern.is_exception)
    }
}

impl Pattern {
    fn new(written: &str) -> Result<Self, String> {
        let written = written.trim();
        let rest = written.trim_start_matches('!').trim_end_matches('/');
        let from_root = rest.trim_start_matches("./").trim_start_matches('/');
        if ["", "."].contains(&from_root) {
            return Err(format!("the pattern `{written}` names no path. `**` means every path"));
        }
        if written.contains(['\\', '\n']) || from_root.split('/').any(|part| part == "..") {
            return Err(format!(
                "`{written}` is not a path from the repository's root, with `/` between folders"
            ));
        }
        let whole = if rest.contains('/') { from_root.to_owned() } else { format!("**/{from_root}") };
        let (glob, literal) =
            path_globs(&whole).map_err(|error| format!("`{written}` is not a pattern: {}", error.kind()))?;
        Ok(Self {
            written: written.to_owned(),
            matcher: glob.compile_matcher(),
            literal: literal.map(|glob| glob.compile_matcher()),
            is_exception: written.starts_with('!'),
        })
    }

    fn matches(&self, path: &str) -> bool {
        std::iter::once(&self.matcher).chain(&self.literal).any(|matcher| matcher.is_match(path))
    }

    /// Its parts up to the first wildcard.
    fn folders(&self) -> impl Iterator<Item = &str> {
        self.matcher.glob().glob().split('/').take_while(|part| !part.contains(['*', '?', '[', '{']))
    }

    fn example(&self) -> String {
        let glob = self.matcher.glob().glob();
        let chosen = pattern!(r"\{([^,}]*)[^}]*\}|\[(.)[^\]]*\]").replace_all(glob, "$1$2");
        let path = chosen.replace("**/", "").replace("**", "*").replace('*', "example").replace('?', "x");
        let is_folder = !glob.ends_with('*') && !path.rsplit('/').next().unwrap_or_default().contains('.');
        if is_folder { format!("{path}/example") } else { path }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn patterns(list: &str) -> Patterns {
        Patterns::new(list.split(' ')).unwrap()
    }

    #[test]
    fn they_read_as_in_gitignore() {
        for (list, path, expected) in [
            ("**", ".github/ci.yml", true),
            ("*.sql", "db/1.sql", true),
            ("/*.sql", "db/1.sql", false),
            ("src/auth", "src/auth/login/form.js", true),
            ("./src/auth/", "src/auth/a.js", true),
            ("src/auth/**", "src/authors.js", false),
            ("src/*.{js,ts}", "src/a.ts", true),
            ("app/[id]/**", "app/[id]/page.tsx", true),
            ("app/[post-id]", "app/[post-id]/page.tsx", true),
            ("*.[ch]", "a.h", true),
            ("** !tests", "api/tests/a.py", false),
            ("** !tests tests/data", "tests/data/a.json", true),
        ] {
            assert_eq!(patterns(list).matches(path), expected, "{list} on {path}");
        }
    }

    #[test]
    fn only_different_folders_are_known_to_be_apart() {
        assert!(!patterns("src/** lib/a.js").may_overlap(&patterns("docs/*.md")));
        assert!(patterns("src/**").may_overlap(&patterns("*.md")));
        assert!(patterns("src/**").may_overlap(&patterns("src/auth/**")));
    }

    #[test]
    fn each_usual_pattern_has_an_example() {
        assert_eq!(
            patterns("** src/auth/** *.test.{js,ts} docs a/**/[bc]?.md").examples(),
            ["example", "src/auth/example", "example.test.js", "docs/example", "a/bx.md"]
        );
    }
}
