//! Text as people and agents write it.

mod language;
mod lines;

use std::collections::{HashMap, VecDeque};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

pub use language::{Language, foreign_prose};
pub use lines::nesting;
pub(crate) use lines::{Line, lines};

/// Compiles a pattern that is written in the source, once.
#[macro_export]
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($source).expect("the pattern is valid"));
        &*PATTERN
    }};
}
pub(crate) use crate::pattern;

/// Spaces that pasting and Japanese keyboards leave, which read as a plain one.
pub(crate) const ODD_SPACES: [char; 3] = ['\u{a0}', '\u{202f}', '\u{3000}'];

/// Reads UTF-8, or UTF-16 with a byte order mark, into text with `\n` line ends and no mark.
///
/// `None` if the bytes are malformed, or hold a NUL as binary files do.
pub fn decode(bytes: &[u8]) -> Option<String> {
    let (text, _, is_malformed) = UTF_8.decode(bytes);
    (!is_malformed && !text.contains('\0')).then(|| plain(&text))
}

/// The same, with a replacement character for what is malformed, so that one damaged file spoils only itself.
pub fn decode_lossy(bytes: &[u8]) -> String {
    plain(&UTF_8.decode(bytes).0)
}

fn plain(text: &str) -> String {
    // A script that adds a mark to a file that has one leaves two.
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// `text` in the encoding and with the line ends of the file that it replaces. What is only added to stays as it is.
pub fn encode_like(before: &[u8], text: &str) -> Vec<u8> {
    let (encoding, mark_length) = Encoding::for_bom(before).unwrap_or((UTF_8, 0));
    let windows_end = encode("\r\n", encoding);
    let is_windows = before.windows(windows_end.len()).any(|bytes| bytes == windows_end);
    let line_end = if is_windows { "\r\n" } else { "\n" };

    let Some(old) = decode(before) else {
        return with_original_lines(before, text, line_end);
    };
    let (kept, rest) = match text.strip_prefix(&old) {
        Some(added) => (before, added),
        None => (&before[..mark_length], text),
    };
    [kept, &encode(&rest.replace('\n', line_end), encoding)].concat()
}

/// A malformed file is shown with replacement characters. Each line that was not edited gets its own bytes back.
fn with_original_lines(before: &[u8], text: &str, line_end: &str) -> Vec<u8> {
    let mut originals: HashMap<_, VecDeque<&[u8]>> = HashMap::new();
    for line in before.split(|byte| *byte == b'\n') {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        originals.entry(decode_lossy(line)).or_default().push_back(line);
    }

    let mut lines = Vec::new();
    for line in text.split('\n') {
        let original = originals.get_mut(line).and_then(VecDeque::pop_front);
        lines.push(original.unwrap_or(line.as_bytes()));
    }
    lines.join(line_end.as_bytes())
}

/// `encoding_rs` reads UTF-16 but does not write it.
fn encode(text: &str, encoding: &Encoding) -> Vec<u8> {
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into()
    }
}

/// Folds white space and control characters into single spaces.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// One line of at most `limit` characters, ending in an ellipsis if it was cut. Only a long word is cut in two.
pub fn excerpt(text: &str, limit: usize) -> String {
    const LONG_WORD: usize = 20;
    let line = one_line(text);
    if line.chars().count() <= limit {
        return line;
    }
    let mut kept: String = line.chars().take(limit).collect();
    let (end, _) = kept.char_indices().last().unwrap_or_default();
    kept.truncate(kept.rfind(' ').filter(|space| end - space < LONG_WORD).unwrap_or(end));
    kept + "…"
}

pub fn capitalize(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// `a`, `a and b`, or `a, b and c`.
pub fn listed<T: AsRef<str>>(items: &[T]) -> String {
    match items {
        [] => String::new(),
        [only] => only.as_ref().to_owned(),
        [first @ .., last] => {
            let first: Vec<&str> = first.iter().map(AsRef::as_ref).collect();
            format!("{} and {}", first.join(", "), last.as_ref())
        }
    }
}

/// `1 file` or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Like [`listed`], but names only the first few.
pub fn listed_briefly(items: &[String]) -> String {
    const NAMED: usize = 5;
    match items.len().saturating_sub(NAMED) {
        0 => listed(items),
        more => format!("{} and {more} more", items[..NAMED].join(", ")),
    }
}

/// A block quote, which readers of documents never take for a field or a heading.
pub fn quoted(text: &str) -> String {
    let lines = text.trim().split(['\n', '\r']).map(|line| format!("> {line}").trim_end().to_owned());
    lines.collect::<Vec<_>>().join("\n")
}

/// A code block whose fence is longer than any inside the text.
pub fn fenced(text: &str, language: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

/// A document that was wrapped whole in a Markdown code fence, as the prompts' examples are, without it.
pub fn unfenced(text: &str) -> &str {
    let parts = pattern!(r"(?s)^\s*`{3,}(?:markdown|md)\n(.*)\n`{3,}\s*$").captures(text);
    parts.and_then(|parts| parts.get(1)).map_or(text, |inner| inner.as_str())
}

/// The first paragraph of an agent's summary, if it is an English sentence and not a label or file names.
pub fn commit_sentence(summary: &str) -> Option<String> {
    let introduces =
        |line: &&str| line.is_empty() || *line == "# Summary" || line.trim_end_matches('*').ends_with(':');
    let lines = summary.lines().map(str::trim).skip_while(introduces).take_while(|line| !line.is_empty());
    let line = one_line(&lines.collect::<Vec<_>>().join(" "));
    let line = pattern!(r"^(?:#+ |[-*] |\[\w+\] ?|(?i:\W*summary\W*:\W*))+").replace(&line, "");
    let line = line.trim_matches(['"', '*', ' ']);
    let words = line.split(' ').filter(|word| pattern!(r"^\W?[A-Za-z][A-Za-z'’]*\W*$").is_match(word));
    let english = !line.chars().any(|c| Language::English.is_foreign(c));
    (english && words.count() >= 3).then(|| excerpt(&capitalize(line), 160))
}

/// The request's first sentence or, if that is not English, the run's name in words.
pub fn title(name: &str, instruction: &str) -> String {
    let first = instruction.trim().lines().next().unwrap_or_default().split(". ").next().unwrap_or_default();
    match foreign_prose(first, Language::English, "") {
        None => capitalize(excerpt(first, 72).trim_end_matches('.')),
        Some(_) => capitalize(&name.replace('-', " ")),
    }
}

/// Keeps a document's own headings below those of the text that it is put in.
pub(crate) fn demoted(text: &str) -> String {
    let line = |line: &Line| match line.heading {
        Some(1 | 2) if line.raw.starts_with('#') => {
            format!("### {}", line.raw.trim_start_matches(['#', ' ']))
        }
        _ => line.raw.to_owned(),
    };
    lines(text).iter().map(line).collect::<Vec<_>>().join("\n")
}

/// What stands under the first heading that begins with one of these lower-case words.
pub(crate) fn section(text: &str, names: &[&str]) -> Option<String> {
    let lines = lines(text);
    let named = |line: &Line| {
        let title = line.plain().to_lowercase();
        let title = title.trim_start_matches(|c: char| !c.is_alphabetic());
        line.heading.is_some() && names.iter().any(|name| title.starts_with(name))
    };
    let start = lines.iter().position(named)?;
    let below = |line: &&Line| line.heading.is_none_or(|level| Some(level) > lines[start].heading);
    let body: Vec<&str> = lines[start + 1..].iter().take_while(below).map(|line| line.raw).collect();
    Some(body.join("\n").trim().to_owned()).filter(|body| !body.is_empty())
}

/// For one section of a pull request's description, which a host refuses beyond 65,536 characters.
pub(crate) const LONGEST_SECTION: usize = 12_000;

/// A pull request's description, from those of its sections that have any text.
pub(crate) fn sections(all: impl IntoIterator<Item = (impl std::fmt::Display, Option<String>)>) -> String {
    let filled =
        all.into_iter().filter_map(|(name, text)| Some((name, text.filter(|text| !text.is_empty())?)));
    filled.map(|(name, text)| format!("## {name}\n\n{text}")).collect::<Vec<_>>().join("\n\n")
}

pub fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

/// Why `name` cannot name a run with a branch and a folder of its own, if it cannot.
pub fn check_plain_name(name: &str) -> Result<(), String> {
    if pattern!(r"^[a-z0-9][a-z0-9-]{0,62}[a-z0-9]$").is_match(name) {
        return Ok(());
    }
    Err("a name has 2 to 64 lower-case letters, digits and hyphens, with no hyphen at either end".to_owned())
}

/// The first few words of a description, fit for a folder or a branch. It may be empty.
pub fn slug(description: &str) -> String {
    let words = description.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let slug: String = words.take(5).collect::<Vec<_>>().join("-").to_lowercase().chars().take(40).collect();
    slug.trim_end_matches('-').to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_decode_alike_however_they_were_saved() {
        let wide: Vec<u8> = "\u{feff}a\r\né".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big_endian: Vec<u8> = "\u{feff}a\né".encode_utf16().flat_map(u16::to_be_bytes).collect();
        let narrow = ["a\né", "\u{feff}a\r\né", "\u{feff}\u{feff}a\né", "a\ré"].map(str::as_bytes);
        for bytes in narrow.into_iter().chain([wide.as_slice(), &big_endian]) {
            assert_eq!(decode(bytes).as_deref(), Some("a\né"));
            assert!(encode_like(bytes, "a\né\n").starts_with(bytes));
            assert_eq!(decode(&encode_like(bytes, "b\né")).as_deref(), Some("b\né"));
        }
        assert_eq!(encode_like("\u{feff}a\r\n".as_bytes(), "b\nc\n"), "\u{feff}b\r\nc\r\n".as_bytes());
    }

    #[test]
    fn malformed_and_binary_bytes_are_not_text() {
        for bytes in [b"\xff\x00\x01".as_slice(), b"a\0b\0", b"caf\xe9", b"\xff\xfea\0b", b"\xff\xfe\x00\xd8"]
        {
            assert_eq!(decode(bytes), None, "{bytes:?}");
        }
    }

    #[test]
    fn malformed_bytes_survive_an_edit_of_another_line() {
        let before = b"step: a\r\ncaf\xe9\r\ncaf\xe8\r\n";
        let edited = "step: b\ncaf\u{fffd}\ncaf\u{fffd}\nnew\n";
        assert_eq!(encode_like(before, edited), b"step: b\r\ncaf\xe9\r\ncaf\xe8\r\nnew\r\n");
    }

    #[test]
    fn a_commit_description_is_a_clear_english_sentence() {
        assert_eq!(commit_sentence("\n[Planner] add the\nlogin form\n\nmore").unwrap(), "Add the login form");
        assert_eq!(commit_sentence("Here it is:\n**Summary**: \"Add a form\"").unwrap(), "Add a form");
        for terse in ["wip", "design-v1.md", "src/a.rs src/b.rs src/c.rs", "ログインを add the form", ""]
        {
            assert_eq!(commit_sentence(terse), None, "{terse}");
        }
    }

    #[test]
    fn an_excerpt_ends_with_a_whole_word_unless_that_is_long() {
        let cuts = [0, 3, 12, 13, 17, 18].map(|limit| excerpt("remember the\nthème", limit));
        assert_eq!(cuts, ["…", "re…", "remember…", "remember the…", "remember the…", "remember the thème"]);
        assert_eq!(excerpt(&format!("see {}", "語".repeat(30)), 15), format!("see {}…", "語".repeat(10)));
    }

    #[test]
    fn a_fence_holds_text_with_fences_in_it() {
        assert_eq!(fenced("```\nx\n```", "text"), "````text\n```\nx\n```\n````");
    }
}
