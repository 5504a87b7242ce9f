//! Build files, in which only single lines can be told apart.

use std::collections::BTreeSet;

use regex::Regex;
use tripdeck_git::{Hunk, Result, hunks};
use tripdeck_protocol::pattern;

use crate::roles;

/// The old text, with each part that differs from the new one replaced by what `choose` says.
pub(crate) fn rewrite(old: &str, new: &str, choose: impl Fn(&Hunk) -> String) -> Result<String> {
    let lines: Vec<&str> = old.split_inclusive('\n').collect();
    let mut text = String::new();
    let mut done = 0;
    for hunk in hunks(old, new)? {
        let start = (hunk.old_start as usize - 1).min(lines.len());
        text.extend(lines[done..start].iter().copied());
        text += &choose(&hunk);
        done = start + hunk.removed.split_inclusive('\n').count();
    }
    text.extend(lines[done..].iter().copied());
    Ok(text)
}

/// The stems of the product's files that were added, moved or deleted. A build script has to follow those.
#[derive(Default)]
pub(crate) struct MovedSources(pub BTreeSet<String>);

impl MovedSources {
    /// The base's script, but with the changes that only name such files or link a library.
    pub fn put_back(&self, old: &str, new: &str) -> Result<String> {
        rewrite(old, new, |hunk| {
            let is_new_rule = hunk.removed.trim().is_empty()
                && hunk
                    .added
                    .split_whitespace()
                    .next()
                    .is_some_and(|first| self.is_one(first.trim_end_matches(':')));
            let keeps = is_new_rule || self.is_all_that_differs(&hunk.removed, &hunk.added);
            if keeps { hunk.added.clone() } else { hunk.removed.clone() }
        })
    }

    pub fn is_all_that_differs(&self, old: &str, new: &str) -> bool {
        let rest = |text| -> Vec<&str> {
            let words = pattern!(r#"[^\s"',:\\]+"#).find_iter(text).map(|word| word.as_str());
            words.filter(|word| !self.is_one(word) && !pattern!(r"^-l\w+$").is_match(word)).collect()
        };
        rest(old) == rest(new)
    }

    fn is_one(&self, word: &str) -> bool {
        word.contains(['.', '/']) && !word.starts_with('-') && self.0.contains(roles::stem(word))
    }
}

/// In a file that mostly says how to build: the words by which a line steers tests or type checks.
pub(crate) fn steering_words(path: &str) -> Option<&'static Regex> {
    let name = roles::file_name(path);
    if pattern!(r"^[tj]sconfig.*\.json$").is_match(name) {
        return Some(pattern!(
            r#"(?i)"(?:strict|no[A-Z]|skip|check|allow|exclude|include|files|extends)|test|spec"#
        ));
    }
    pattern!(
        r"^(?:vite\.config\.\w+|CMakeLists\.txt|meson\.build|pom\.xml|build\.gradle(?:\.kts)?|setup\.py)$"
    )
    .is_match(name)
    .then(|| pattern!(r"(?i)test|\bspec\b|skip|exclude|ignore|NDEBUG|surefire"))
}

/// The new text, with the base's lines wherever a change has one of those words.
pub(crate) fn put_back_steering(old: &str, new: &str, words: &Regex, moved: &MovedSources) -> Result<String> {
    let is_dependency = pattern!(r"<dependency>|[iI]mplementation\b");
    rewrite(old, new, |hunk| {
        let steers = (words.is_match(&hunk.removed) || words.is_match(&hunk.added))
            && !is_dependency.is_match(&hunk.added)
            && !moved.is_all_that_differs(&hunk.removed, &hunk.added);
        if steers { hunk.removed.clone() } else { hunk.added.clone() }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_makefile_keeps_its_new_sources_and_gets_its_recipe_back() {
        let old = "SOURCES = calc.c\n\ntest:\n\t./run\n";
        let new = "SOURCES = calc.c mul.c\n\nmul.o: mul.c\n\tcc -c mul.c\n\ntest:\n\t-./run\n";
        let moved = MovedSources(["mul".to_owned()].into());
        assert_eq!(moved.put_back(old, new).unwrap(), new.replace("-./run", "./run"));
        assert_eq!(MovedSources::default().put_back(old, new).unwrap(), old);
    }

    #[test]
    fn a_type_checkers_settings_keep_their_paths_and_get_their_strictness_back() {
        let old = "{\n\"strict\": true,\n\"target\": \"es2022\",\n\"paths\": {}\n}\n";
        let new = old.replace("true", "false").replace("{}", "{ \"@/*\": [\"src/*\"] }");
        let words = steering_words("web/tsconfig.app.json").unwrap();
        let text = put_back_steering(old, &new, words, &MovedSources::default()).unwrap();
        assert_eq!(text, new.replace("false", "true"));
    }
}
