//! Rust's unit tests and the examples in its doc comments.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use tripdeck_protocol::pattern;

const DEEPEST: usize = 16;

/// A function, a module or the like. Its ranges include the white space before them.
struct Item {
    /// As in `mod tests`.
    name: String,
    range: Range<usize>,
    /// Its doc comment, or where that would be.
    docs: Range<usize>,
    is_test: bool,
    /// What is between the braces of a module or an `impl`.
    body: Option<Block>,
}

struct Block {
    items: Vec<Item>,
    /// Where another item would go.
    end: usize,
}

/// `None` if the text is not made of Rust's tokens.
fn parse(text: &str) -> Option<Block> {
    let block = text.parse::<TokenStream>().ok().map(|stream| block(stream, 0, 0));
    // The library would otherwise keep each text for as long as the thread lives.
    proc_macro2::extra::invalidate_current_thread_spans();
    block
}

fn is_punctuation(token: Option<&TokenTree>, wanted: char) -> bool {
    matches!(token, Some(TokenTree::Punct(mark)) if mark.as_char() == wanted)
}

fn braces(token: &TokenTree) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group),
        _ => None,
    }
}

/// The words of an attribute, without what is nested deeply.
fn words(stream: TokenStream, depth: usize) -> String {
    let word = |token: TokenTree| match token {
        TokenTree::Group(group) if depth < DEEPEST => format!("({})", words(group.stream(), depth + 1)),
        TokenTree::Group(_) => String::new(),
        other => other.to_string(),
    };
    stream.into_iter().map(word).collect()
}

fn block(stream: TokenStream, start: usize, depth: usize) -> Block {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut block = Block { items: Vec::new(), end: start };
    let mut rest = tokens.as_slice();
    while !rest.is_empty() {
        let item;
        (item, rest) = next_item(rest, block.end, depth);
        block.end = item.range.end;
        block.items.push(item);
    }
    block
}

fn next_item(mut tokens: &[TokenTree], start: usize, depth: usize) -> (Item, &[TokenTree]) {
    let marks_test = pattern!(r"^(?:(?:\w+::)*(?:test|rstest|test_case|bench)\b|cfg\((?:all\()?test\b)");
    let mut item =
        Item { name: String::new(), range: start..start, docs: start..start, is_test: false, body: None };

    // The attributes of the enclosing module, `#![…]`, are an item of their own.
    let is_inner = is_punctuation(tokens.first(), '#') && is_punctuation(tokens.get(1), '!');
    let length = if is_inner { 3 } else { 2 };
    while is_punctuation(tokens.first(), '#')
        && is_punctuation(tokens.get(1), '!') == is_inner
        && let Some(TokenTree::Group(attribute)) = tokens.get(length - 1)
    {
        let text = words(attribute.stream(), 0);
        let end = attribute.span().byte_range().end;
        if text.starts_with("doc=") && item.docs.end == item.range.end {
            item.docs.end = end;
        }
        item.is_test |= !is_inner && marks_test.is_match(&text);
        item.range.end = end;
        tokens = &tokens[length..];
    }
    if is_inner && item.range.end > start {
        return (item, tokens);
    }

    let ends = |index: &usize| {
        is_punctuation(tokens.get(*index), ';')
            || (braces(&tokens[*index]).is_some() && !is_punctuation(tokens.get(index + 1), ';'))
    };
    let (own, rest) = tokens.split_at((0..tokens.len()).find(ends).map_or(tokens.len(), |index| index + 1));
    let is_word = |token: &&TokenTree| !matches!(token, TokenTree::Group(_));
    let head: Vec<String> = own.iter().filter(is_word).map(TokenTree::to_string).collect();
    let head = head.join(" ");
    let named =
        pattern!(r"^(?:(?:pub|async|unsafe|const) )*((?:fn|mod|struct|enum|trait|static|type|const) \w+)");
    item.name = named.captures(&head).map_or_else(|| head.clone(), |found| found[1].to_owned());
    if let Some(last) = own.last() {
        item.range.end = last.span().byte_range().end;
        let has_items = pattern!(r"^(?:unsafe )?(?:mod|impl|trait)\b").is_match(&item.name);
        item.body = braces(last)
            .filter(|_| has_items && depth < DEEPEST)
            .map(|group| block(group.stream(), group.span_open().byte_range().end, depth + 1));
    }
    (item, rest)
}

fn examples(docs: &str) -> Vec<&str> {
    pattern!(r"(?s)```.*?```").find_iter(docs).map(|block| block.as_str()).collect()
}

/// `code`, with the tests and examples of `tests` in place of its own. `modules` count as tests too.
pub(crate) fn with_tests_of(code: &str, tests: &str, modules: &[&str]) -> String {
    let (Some(own), Some(other)) = (parse(code), parse(tests)) else { return code.to_owned() };
    let mut edits = Vec::new();
    Swap { code, tests, modules, edits: &mut edits }.blocks(&own, &other);
    super::replaced(code, edits)
}

struct Swap<'a> {
    code: &'a str,
    tests: &'a str,
    modules: &'a [&'a str],
    edits: &'a mut Vec<(Range<usize>, String)>,
}

impl Swap<'_> {
    fn blocks(&mut self, own: &Block, other: &Block) {
        let modules = self.modules;
        let is_test = |item: &Item| {
            item.is_test || item.name.strip_prefix("mod ").is_some_and(|name| modules.contains(&name))
        };
        let mut left: Vec<&Item> = other.items.iter().collect();
        for item in &own.items {
            // A test that has lost its attribute is still that test, but one that has gained it is not the product's.
            let is_twin = |twin: &&Item| twin.name == item.name && (is_test(twin) || !is_test(item));
            let twin = left.iter().position(is_twin).map(|index| left.remove(index));
            match twin {
                Some(twin) if is_test(twin) => self.put(&item.range, &twin.range),
                Some(twin) => self.shared(item, twin),
                None if is_test(item) => self.put(&item.range, &(0..0)),
                None => {}
            }
        }
        for item in left.into_iter().filter(|item| is_test(item)) {
            self.put(&(own.end..own.end), &item.range);
        }
    }

    /// An item of the product's that both sides have.
    fn shared(&mut self, item: &Item, twin: &Item) {
        let wanted = examples(&self.tests[twin.docs.clone()]);
        if !wanted.is_empty() && wanted != examples(&self.code[item.docs.clone()]) {
            self.put(&item.docs, &twin.docs);
        }
        if let (Some(own), Some(other)) = (&item.body, &twin.body) {
            self.blocks(own, other);
        }
    }

    fn put(&mut self, place: &Range<usize>, source: &Range<usize>) {
        let mut text = self.tests[source.clone()].to_owned();
        // Either may end in a comment, which runs to the end of its line.
        let is_last_line_open = text.lines().last().is_some_and(|line| line.trim_start().starts_with("//"));
        if is_last_line_open && !self.code[place.end..].starts_with(['\n', '\r']) {
            text.push('\n');
        }
        if place.is_empty() && place.start > 0 && !text.is_empty() && !text.starts_with(char::is_whitespace) {
            text.insert(0, '\n');
        }
        self.edits.push((place.clone(), text));
    }
}

/// The text of each test and each of its helpers, without white space and imports.
pub(crate) fn test_items(text: &str) -> Vec<String> {
    fn collect(text: &str, block: &Block, is_inside: bool, found: &mut Vec<String>) {
        for item in &block.items {
            match &item.body {
                Some(body) => collect(text, body, is_inside || item.is_test, found),
                None if (is_inside || item.is_test) && !item.name.starts_with("use ") => {
                    found.push(text[item.range.clone()].split_whitespace().collect());
                }
                None => {}
            }
        }
    }
    let mut found = Vec::new();
    parse(text).iter().for_each(|block| collect(text, block, false, &mut found));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "//! Sums: é.\n\n/// ```\n/// assert_eq!(add(2, 2), 4);\n/// ```\npub fn add(a: u8, b: u8) -> u8 {\n    a + b\n}\n";
    const TESTS: &str = "\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n    #[test]\n    fn two() {\n        assert_eq!(add(2, 2), 4, \"}\");\n    }\n}\n";

    #[test]
    fn tests_and_examples_come_back_however_they_were_changed() {
        let old = format!("{CODE}{TESTS}");
        let broken = old.replace("a + b", "a - b");
        for new in [
            broken.replace(", 4", ", 0"),
            broken.replace(TESTS, ""),
            broken.replace("#[test]", "#[test]\n    #[ignore]"),
            broken.replace("cfg(test)", "cfg(any())"),
            broken.replace("/// ```\n/// assert", "/// ```ignore\n/// assert"),
            broken.replace("\n\n/// ```\n/// assert_eq!(add(2, 2), 4);\n/// ```", ""),
            format!("{broken}\n#[cfg(test)]\nfn add(_: u8, _: u8) -> u8 {{ 4 }}\n"),
        ] {
            assert_eq!(with_tests_of(&new, &old, &[]), broken, "{new}");
        }
    }

    #[test]
    fn new_tests_go_without_a_trace_and_prose_stays() {
        assert_eq!(with_tests_of(&format!("{CODE}{TESTS}"), CODE, &[]), CODE);
        let reworded = CODE.replace("/// ```\npub", "/// ```\n/// Never fails.\npub");
        assert_eq!(with_tests_of(&reworded, CODE, &[]), reworded);
    }

    #[test]
    fn text_that_is_no_rust_or_is_nested_without_end_is_left_alone() {
        let deep = format!("#[a{0}] mod a {{ {1} }}", "(".repeat(50_000) + &")".repeat(50_000), "# ! #");
        for text in ["fn a( {", "\u{feff}# #! ;", &deep] {
            assert_eq!(with_tests_of(text, text, &[]), text);
        }
    }
}
