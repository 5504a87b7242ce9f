//! Tools that rewrite files or wait for changes, and the flags with which they only judge, once.

use regex::Regex;
use tripdeck_protocol::pattern;
use tripdeck_protocol::text::last_lines;

/// A command that rewrites files, what shows that it only checks, and what to use in its place.
const REWRITING: [(&str, &str, &str); 8] = [
    (r"prettier\b.* (--write|-w)\b", "", "`--check` in place of `--write`"),
    (r"biome\b.* --(write|apply)", "", "`biome ci`"),
    (r"\s--fix\b", "", "it without `--fix`"),
    (r"ruff format", "--check|--diff", "`ruff format --check`"),
    (r"(^|\s)(black|isort)(\s|$)", "--check|--diff", "`--check`"),
    (r"cargo fmt", "--check", "`cargo fmt --check`"),
    (r"go fmt|gofmt .*-w", "", "`test -z \"$(gofmt -l .)\"`"),
    (r"(jest|vitest)\b.* (-u|--update\w*)\b", "", "it without `--update`"),
];

/// A command that waits for changes, what shows that it does not, and the flag that ends it.
const WATCHING: [(&str, &str, &str); 8] = [
    (r"node( -\S+)* --watch( -\S+)*\s*$", "--no-watch", "--no-watch"),
    (r"jest\b.* --watchAll\b|(react-scripts|craco) test", "--watchAll=false", "--watchAll=false"),
    (r"jest\b.* --watch\b", "--watch(All)?=false", "--watch=false"),
    (r"vitest\b.* (--watch|-w|watch|dev)\b", "--watch=false", "--watch=false"),
    (r"(^|\s)ng test", "--watch=false|--no-watch", "--watch=false"),
    (r"karma start", "--single-run", "--single-run"),
    (r"(mocha|ava)\b.* (--watch|-w)\b", "--no-watch", "--no-watch"),
    (r"tsc\b.* (--watch|-w)\b", "--watch false", "--watch false"),
];

fn look_up(table: &[(&str, &str, &'static str)], text: &str) -> Option<&'static str> {
    let shows = |pattern: &str, line: &str| {
        !pattern.is_empty() && Regex::new(pattern).is_ok_and(|it| it.is_match(line))
    };
    let mut commands = text.lines().flat_map(|line| line.split(['&', ';', '|']));
    commands.find_map(|command| {
        let row = table.iter().find(|(does, does_not, _)| shows(does, command) && !shows(does_not, command));
        row.map(|(.., advice)| *advice)
    })
}

/// What to use in place of a command in this text that rewrites files.
pub fn instead_of_rewriting(text: &str) -> Option<&'static str> {
    look_up(&REWRITING, text)
}

/// The flag for a command in this text that would wait for changes.
pub fn flag_against_watching(text: &str) -> Option<&'static str> {
    look_up(&WATCHING, text)
}

/// Whether a shell line that has fallen silent after this output now waits for files to change.
pub fn is_watching(line: &str, output: &str) -> bool {
    let last_words = last_lines(output.trim_end(), 8);
    // Node's test runner prints its summary, and does not say so.
    if pattern!(r"duration_ms [\d.]+\S*$").is_match(&last_words) {
        return [line, output].iter().any(|text| pattern!(r"node\b.* --watch\b").is_match(text));
    }
    pattern!(r"(?i)(?:waiting|watching) for (?:file )?changes|watch usage|press \w+ to (?:quit|show help)|completed running '")
        .is_match(&last_words)
}
