//! Finds the new code that a report would not show: in a file that it does not name, or behind an exclusion.

use tripdeck_plugin::FileChange;

/// The endings of the files that one tool measures together.
const LANGUAGES: [&[&str]; 15] = [
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte"],
    &["c", "cc", "cpp", "cxx", "m", "mm"],
    &["java", "kt", "scala", "groovy"],
    &["cs", "fs", "vb"],
    &["ex", "erl"],
    &["py"],
    &["rs"],
    &["go"],
    &["rb"],
    &["php"],
    &["swift"],
    &["dart"],
    &["lua"],
    &["jl"],
    &["zig"],
];

/// How lines begin that hold nothing to run: comments, attributes, imports, and declarations of types.
const INERT: [&str; 13] = [
    "//",
    "/*",
    "*",
    "#",
    "--",
    "@",
    "import ",
    "from ",
    "use ",
    "using ",
    "type ",
    "struct ",
    "export type ",
];

/// What tools take for an order to leave lines out of their report, in lower case and without spaces.
const EXCLUSIONS: [&str; 14] = [
    "pragma:nocover",
    "pragmanocover",
    "istanbulignore",
    "c8ignore",
    "v8ignore",
    "coverageignore",
    "coverage:ignore",
    "node:coveragedisable",
    "lcov_excl_",
    "gcovr_excl_",
    "coverage(off)",
    "not(tarpaulin_include)",
    "excludefromcodecoverage",
    ":nocov:",
];

/// The added lines that exclude code. One that was only moved within the file is not new.
pub fn new_exclusions(file: &FileChange) -> Vec<u32> {
    let squeezed = |line: &str| line.to_lowercase().replace([' ', '\t'], "");
    let excludes = |line: &str| EXCLUSIONS.iter().any(|mark| line.contains(mark));
    let mut old: Vec<String> = file.removed_lines().map(|(_, line)| squeezed(line)).collect();
    old.retain(|line| excludes(line));
    let added = file.added_lines().map(|(number, line)| (number, squeezed(line)));
    added.filter(|(_, line)| excludes(line) && !old.contains(line)).map(|(number, _)| number).collect()
}

pub fn language(path: &str) -> Option<&'static str> {
    let (_, ending) = path.rsplit_once('.')?;
    LANGUAGES.iter().find(|endings| endings.contains(&ending)).map(|endings| endings[0])
}

/// The first added line that looks as if it could run. Tools leave out a file of nothing but types or constants.
pub fn first_to_run(file: &FileChange) -> Option<u32> {
    file.added_lines().find(|(_, line)| could_run(line)).map(|(number, _)| number)
}

fn could_run(line: &str) -> bool {
    let line = ["pub(crate) ", "pub(super) ", "pub "]
        .iter()
        .fold(line.trim(), |line, it| line.trim_start_matches(it));
    let has_action = ["(", "=>", "lambda "].iter().any(|it| line.contains(it))
        || ["return ", "def ", "if ", "raise "].iter().any(|it| line.starts_with(it));
    has_action && !INERT.iter().any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_and_comments_cannot_run() {
        for line in
            ["  return 1", "pub fn pay() {", "total = add(1, 2)", "def pay", "exports.total = a => a.price;"]
        {
            assert!(could_run(line), "{line}");
        }
        for line in
            ["", "}", "pub(crate) mod pay;", "#[derive(Debug)]", "pub struct Id(u32);", "from a import (b)"]
        {
            assert!(!could_run(line), "{line}");
        }
    }
}
