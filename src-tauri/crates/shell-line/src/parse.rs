//! The calls to `brush-parser`, and the input that it cannot be given as it is.

use brush_parser::ast::Program;
use brush_parser::word::{self, WordPieceWithSource};
use brush_parser::{ParserOptions, Token};

use crate::Unreadable;

/// How far scripts, substitutions and parentheses may lie inside each other.
pub const DEEPEST: usize = 16;

fn options() -> ParserOptions {
    ParserOptions {
        // As in `bash -c`, where `!(make)` runs `make`.
        enable_extended_globbing: false,
        tilde_expansion_at_word_start: false,
        ..ParserOptions::default()
    }
}

pub fn program(script: &str) -> Result<Program, Unreadable> {
    check_nesting(script)?;
    // A carriage return must not disguise the word before it, nor make a `\` join two lines.
    let script = script.replace("\\\r", "\\ ").replace("\r\n", "\n").replace('\r', " ");
    // The tokenizer loops for ever if the text ends on the line of a `<<''`. A last `\` takes one of these.
    let script = script + "\n\n\n";
    let options = options();
    let tokens =
        brush_parser::uncached_tokenize_str(&script, &options.tokenizer_options()).map_err(|_| Unreadable)?;

    let characters: Vec<char> = script.chars().collect();
    let mut prepared = Vec::new();
    for token in tokens {
        let token = restore(token, &mut prepared, &characters)?;
        if let Some(previous) = prepared.last() {
            if overflows_descriptor(previous, &token) {
                return Err(Unreadable);
            }
            // The grammar would take the subshells of `( (make) )` for arithmetic.
            if previous.to_str() == "(" && token.to_str() == "(" && !touch(previous, &token) {
                prepared.push(Token::Operator("\n".to_owned(), token.location().clone()));
            }
        }
        prepared.push(token);
    }
    if !covers(&prepared, &characters) {
        return Err(Unreadable);
    }
    brush_parser::parse_tokens(&prepared, &options).map_err(|_| Unreadable)
}

pub fn word(text: &str) -> Result<Vec<WordPieceWithSource>, Unreadable> {
    word::parse(text, &options()).map_err(|_| Unreadable)
}

/// Text in which quotes mean nothing, as in a here-document.
pub fn unquoted_text(text: &str) -> Result<Vec<WordPieceWithSource>, Unreadable> {
    word::parse_heredoc(text, &options()).map_err(|_| Unreadable)
}

/// After a `<<` on the same line, the tokenizer moves the inside of `$(…)` and `${…}` ahead of the word, or loses
/// it. This drops what was moved, and takes such a word from the script.
fn restore(token: Token, earlier: &mut Vec<Token>, script: &[char]) -> Result<Token, Unreadable> {
    let is_document = match earlier.as_slice() {
        [.., Token::Operator(operator, _), _end_mark] => operator == "<<" || operator == "<<-",
        _ => false,
    };
    if is_document || !token.to_str().contains('$') {
        return Ok(token);
    }

    let span = token.location();
    let (start, end) = (span.start.index, span.end.index);
    let written: String = script.get(start..end).ok_or(Unreadable)?.iter().collect();
    // The span begins too early after a continued line.
    let written = written.trim_start_matches("\\\n").trim_start();

    let is_inside = |other: &&Token| other.location().start.index > start && other.location().end.index < end;
    let moved = earlier.iter().rev().take_while(is_inside).count();
    if moved == 0 && !written.contains("<<") {
        return Ok(token);
    }
    // The here-document was then taken to begin inside the word.
    if moved > 0 && written.contains('\n') {
        return Err(Unreadable);
    }
    earlier.truncate(earlier.len() - moved);
    Ok(Token::Word(written.to_owned(), span.clone()))
}

/// Whether the tokenizer lost nothing: only white space, continued lines and comments lie between the tokens.
fn covers(tokens: &[Token], script: &[char]) -> bool {
    let mut left_over = script.to_vec();
    for token in tokens {
        let span = token.location();
        left_over.get_mut(span.start.index..span.end.index).unwrap_or_default().fill('\n');
    }
    let left_over = String::from_iter(left_over);
    left_over
        .lines()
        .all(|line| line.trim_start_matches([' ', '\t', '\\']).chars().next().is_none_or(|c| c == '#'))
}

fn touch(left: &Token, right: &Token) -> bool {
    left.location().end.index == right.location().start.index
}

/// The parser panics at the number in `99999999999>file`.
fn overflows_descriptor(number: &Token, operator: &Token) -> bool {
    let digits = number.to_str();
    operator.to_str().starts_with(['<', '>'])
        && touch(number, operator)
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && digits.parse::<i32>().is_err()
}

/// The parser's time can double with each level, so what is plainly too deep never reaches it.
fn check_nesting(script: &str) -> Result<(), Unreadable> {
    let mut depth: usize = 0;
    for pair in script.as_bytes().windows(2) {
        match pair {
            [b'$', b'(' | b'{' | b'['] | [b'(', b'('] => depth += 1,
            [_, b')' | b'}' | b']'] => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > DEEPEST {
            return Err(Unreadable);
        }
    }
    Ok(())
}
