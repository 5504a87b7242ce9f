//! Files such as `.env`.
//!
//! The dotenv libraries give up at a line that they refuse, or expand a password's `$`. Either would leave a secret
//! unmasked, so this takes whatever any reader would.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use tripdeck_protocol::text;

/// Those that a project may have without naming them.
pub const USUAL: [&str; 2] = [".env", ".env.local"];

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?mx)
        ^[\ \t]* (?:export[\ \t]+)? ([^\s=\#]+) [\ \t]*=[\ \t]*
        (?: "((?:\\.|[^"\\])*)" (?:[\#;,].*)? | '([^']*)' (?:[\#;,].*)? | ["']?(.*?)["']? )
        (?:[\ \t]+\#.*)? [\ \t]*$"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// The names and values in a file, with escapes as they are written. One that cannot be read has none.
pub fn read(path: &Path) -> Vec<(String, String)> {
    parse(&text::decode_lossy(&std::fs::read(path).unwrap_or_default()))
}

fn parse(text: &str) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for (_, [name, value]) in ASSIGNMENT.captures_iter(text).map(|found| found.extract()) {
        entries.push((name.to_owned(), value.to_owned()));
        // Two stray quotes look like one value of several lines, and must not hide the secrets between them.
        if value.contains('\n') {
            entries.extend(value.lines().skip(1).flat_map(parse));
        }
    }
    entries
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_env_file_reads_as_people_write_it() {
        let text = "# A=no\nexport A = \"a # b\" # c\nB=x=y # z\n\nC='q$r'\nD=pa$$word\nE=two words\nF=\"1\n2\"\nG=last";
        let values: Vec<String> = super::parse(text).into_iter().map(|(_, value)| value).collect();
        assert_eq!(values, ["a # b", "x=y", "q$r", "pa$$word", "two words", "1\n2", "last"]);
    }

    #[test]
    fn a_faulty_line_keeps_its_name_and_hides_no_other() {
        let text = "A=it's\n# it's=no\nset -a\nMY-KEY=\"one\nB=\"x\\y\"\nTOKEN=two words # c";
        let lines: Vec<String> =
            super::parse(text).iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(lines, ["A=it's", "MY-KEY=one", "B=x\\y", "TOKEN=two words"]);
    }

    #[test]
    fn neither_stray_quotes_nor_what_follows_a_quote_hide_a_value() {
        let entries = super::parse("A=\"open\nTOKEN=between\nSIZE=12\"\nB=\"one\"# c\nC='two';");
        for (name, value) in [("TOKEN", "between"), ("B", "one"), ("C", "two")] {
            assert!(entries.contains(&(name.to_owned(), value.to_owned())), "{entries:?}");
        }
    }
}
