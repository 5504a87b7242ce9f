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
            if self.is_all_that_differs(&hunk.removed, &hunk.added) {
                return hunk.added.clone();
            }
            let mut added: Vec<&str> = hunk.added.split_inclusive('\n').collect();
            let mut text = String::new();
            for line in hunk.removed.split_inclusive('\n') {
                let twin = added.iter().position(|other| self.is_all_that_differs(line, other));
                text += twin.map_or(line, |index| added.remove(index));
            }
            // A new rule for such a file stays, with its recipe.
            let mut is_in_rule = false;
            for line in added {
                let target = line.split_once(':').map(|(target, _)| target.trim_end());
                is_in_rule = if line.starts_with('\t') {
                    is_in_rule
                } else {
                    target.is_some_and(|it| self.is_one(it))
                };
                if is_in_rule || line.trim().is_empty() {
                    text += line;
                }
            }
            text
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

/// The new text, with the base's lines wherever a change has one of [`roles::steering_words`].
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
        assert!(!MovedSources::default().put_back(old, new).unwrap().contains("mul"));
    }

    #[test]
    fn a_type_checkers_settings_keep_their_paths_and_get_their_strictness_back() {
        let old = "{\n\"strict\": true,\n\"target\": \"es2022\",\n\"paths\": {}\n}\n";
        let new = old.replace("true", "false").replace("{}", "{ \"@/*\": [\"src/*\"] }");
        let words = roles::steering_words("web/tsconfig.app.json").unwrap();
        let text = put_back_steering(old, &new, words, &MovedSources::default()).unwrap();
        assert_eq!(text, new.replace("false", "true"));
    }
}
