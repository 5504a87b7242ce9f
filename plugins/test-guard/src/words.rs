//! Code as the words that it says, whatever its language and its layout.

/// Words that say nothing of what a test checks.
const FILLERS: [&str; 12] =
    ["const", "let", "var", "val", "mut", "async", "await", "function", "self", "end", "do", "is"];

/// When an assertion moves into a table, these become the value that it expects.
const NEGATIONS: [&str; 6] = ["not", "!", "assertfalse", "tobefalsy", "be_falsey", "refute"];
const AFFIRMATIONS: [&str; 3] = ["asserttrue", "tobetruthy", "be_truthy"];

const COMPARISONS: [&str; 6] = ["!=", "<=", ">=", " < ", " > ", "!"];

#[derive(PartialEq)]
enum Token {
    Word(String),
    /// A bracket or a comma outside any string.
    Mark(char),
}

pub fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether it is a literal or a comparison, and not a name.
pub fn is_value(word: &str) -> bool {
    !word.starts_with(|c: char| c.is_alphabetic() || c == '_')
        || ["true", "false"].contains(&word)
        || is_nothing(word)
}

pub fn is_nothing(word: &str) -> bool {
    ["none", "null", "nil", "undefined", "'"].contains(&word)
}

/// Names, numbers, comparisons and the words in strings.
pub fn of(code: &str) -> Vec<String> {
    let word = |token| if let Token::Word(word) = token { Some(word) } else { None };
    code.lines().flat_map(tokens).filter_map(word).collect()
}

/// The words of each case in a table: each item of its outermost lists, or each line of a template.
pub fn rows(table: &str) -> Vec<Vec<String>> {
    let is_row = |line: &&str| line.starts_with("${");
    let mut rows: Vec<Vec<String>> = table.lines().filter(is_row).map(of).collect();
    let mut row = Vec::new();
    let mut depth = 0_u32;
    for token in table.lines().filter(|line| !is_row(line)).flat_map(tokens) {
        match token {
            Token::Mark('[' | '{') => depth += 1,
            Token::Mark('(') if depth > 0 => depth += 1,
            Token::Mark(',' | ']' | '}') if depth == 1 => {
                rows.push(std::mem::take(&mut row));
                depth -= u32::from(token != Token::Mark(','));
            }
            Token::Mark(')' | ']' | '}') => depth = depth.saturating_sub(1),
            Token::Word(word) if depth > 0 => row.push(word),
            _ => {}
        }
    }
    let is_run =
        |row: &Vec<String>| !row.iter().any(|word| ["skip", "skipif", "xfail"].contains(&word.as_str()));
    rows.retain(|row| !row.is_empty() && is_run(row));
    rows
}

fn tokens(line: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = line;
    while let Some(first) = rest.chars().next() {
        if rest.starts_with("# ") || rest.starts_with("//") {
            break;
        }
        let mut length = first.len_utf8();
        if let Some(text) = string(rest) {
            let words: Vec<&str> =
                text.split(|c| !is_in_word(c) && c != '-').filter(|it| !it.is_empty()).collect();
            let words = if words.is_empty() { vec![text] } else { words };
            tokens.extend(words.into_iter().map(|word| Token::Word(as_text(word))));
            length = text.len() + 2;
        } else if is_in_word(first) || (first == '-' && rest[1..].starts_with(|c: char| c.is_ascii_digit())) {
            length += rest[length..].find(|c| !is_in_word(c)).unwrap_or(rest.len() - length);
            tokens.extend(meaning(&rest[..length].to_lowercase()));
            // The mark of a macro is no negation.
            length += usize::from(rest[length..].starts_with("!(") || rest[length..].starts_with("!["));
        } else if let Some(comparison) = COMPARISONS.iter().find(|it| rest.starts_with(**it)) {
            tokens.extend(meaning(comparison.trim()));
            length = comparison.len();
        } else if "()[]{},".contains(first) {
            tokens.push(Token::Mark(first));
        }
        rest = &rest[length..];
    }
    tokens
}

/// The text of the string that `code` starts with, if that ends on this line.
fn string(code: &str) -> Option<&str> {
    let quote = code.chars().next().filter(|c| ['"', '\''].contains(c))?;
    let mut is_escaped = false;
    let (end, _) = code[1..].char_indices().find(|(_, c)| {
        let ends = *c == quote && !is_escaped;
        is_escaped = *c == '\\' && !is_escaped;
        ends
    })?;
    Some(&code[1..=end])
}

/// A word in a string is not the variable of that name. Numbers and truth values are the same in both, as in CSV rows.
fn as_text(word: &str) -> String {
    let is_value = word.parse::<i64>().is_ok() || ["true", "false"].contains(&word);
    if is_value { word.to_owned() } else { format!("'{word}") }
}

fn meaning(word: &str) -> Option<Token> {
    let word = match word {
        _ if FILLERS.contains(&word) => return None,
        _ if NEGATIONS.contains(&word) => "false",
        _ if AFFIRMATIONS.contains(&word) => "true",
        _ => word,
    };
    Some(Token::Word(word.to_owned()))
}
