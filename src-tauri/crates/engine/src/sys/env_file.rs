//! Files such as `.env`.

use std::path::Path;

use super::files;

/// Stands for `$` while the file is parsed, since a password may contain one that names no variable.
const DOLLAR: &str = "\u{e000}";

/// The names and values in a file. One that cannot be read has none.
pub fn read(path: &Path) -> Vec<(String, String)> {
    parse(&files::lenient(&std::fs::read(path).unwrap_or_default()))
}

/// Line by line, or one stray quote would hide every secret below it.
fn parse(text: &str) -> Vec<(String, String)> {
    text.lines().filter_map(parse_line).collect()
}

fn parse_line(line: &str) -> Option<(String, String)> {
    let line = line.replace('$', DOLLAR);
    let (name, value) = match dotenvy::from_read_iter(line.as_bytes()).next()? {
        Ok(entry) => entry,
        // Other readers take more, such as a value with spaces and no quotes, so it may be a secret in use.
        Err(_) => {
            let (name, rest) = line.trim().trim_start_matches("export ").split_once('=')?;
            let value = rest.split(" #").next()?.trim().trim_matches(['"', '\'']);
            (name.trim().to_owned(), value.to_owned())
        }
    };
    Some((name, value.replace(DOLLAR, "$")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_env_file_reads_as_people_write_it() {
        let text = "# A=no\nexport A = \"a # b\" # c\nB=x=y # z\n\nC='q$r'\nD=pa$$word\nE=two words\nF=last";
        let values: Vec<String> = super::parse(text).into_iter().map(|(_, value)| value).collect();
        assert_eq!(values, ["a # b", "x=y", "q$r", "pa$$word", "two words", "last"]);
    }

    #[test]
    fn a_line_that_dotenvy_refuses_keeps_its_name_and_hides_no_other() {
        let entries = super::parse("A=it's\n# it's=no\nMY-KEY=one\nB=\"x\\y\"\nTOKEN=two words # c");
        let lines: Vec<String> = entries.iter().map(|(name, value)| format!("{name}={value}")).collect();
        assert_eq!(lines, ["A=it's", "MY-KEY=one", "B=x\\y", "TOKEN=two words"]);
    }
}
