//! Splits a shell line into the simple commands that it would run.
//!
//! This reads an honest agent's line well enough to refuse it with a reason. It expands nothing, so
//! the sandbox, not this, is what holds against a line that hides its meaning.

/// A program with its arguments, and the files that its output is redirected to.
#[derive(Debug, Default)]
pub(super) struct Simple {
    pub words: Vec<String>,
    pub redirects: Vec<String>,
}

const MAX_NESTING: usize = 8;

pub(super) fn commands(line: &str) -> Vec<Simple> {
    nested(line, 0)
}

fn nested(line: &str, depth: usize) -> Vec<Simple> {
    let mut found = Vec::new();
    for mut command in split(&without_here_documents(line)) {
        unwrap(&mut command.words);
        let script = match command.words.as_slice() {
            [shell, rest @ ..] if ["sh", "bash", "zsh", "dash"].contains(&shell.as_str()) => {
                rest.iter().skip_while(|word| !(word.starts_with('-') && word.ends_with('c'))).nth(1).cloned()
            }
            [eval, rest @ ..] if eval == "eval" => Some(rest.join(" ")),
            _ => None,
        };
        found
            .extend(script.filter(|_| depth < MAX_NESTING).iter().flat_map(|inner| nested(inner, depth + 1)));
        found.push(command);
    }
    found
}

/// Drops assignments, keywords and programs that only start another, and the program's folder.
fn unwrap(words: &mut Vec<String>) {
    const WRAPPERS: [&str; 16] = [
        "env", "command", "exec", "nohup", "time", "nice", "timeout", "xargs", "if", "then", "else", "elif",
        "do", "while", "!", "{",
    ];
    if words.first().is_some_and(|word| word == "command") && words.get(1).is_some_and(|word| word == "-v") {
        return;
    }
    let is_prefix = |word: &String| {
        WRAPPERS.contains(&base_name(word))
            || word.contains('=')
            || word.starts_with(|c: char| c == '-' || c.is_ascii_digit())
    };
    let start = words.iter().take_while(|word| is_prefix(word)).count();
    words.drain(..start);
    if let Some(program) = words.first_mut() {
        *program = base_name(program).to_owned();
    }
}

fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// A here-document is a file's content, in which `sudo` is only a word.
fn without_here_documents(line: &str) -> String {
    let mut end: Option<String> = None;
    let mut kept = Vec::new();
    for row in line.lines() {
        if end.is_some() {
            end.take_if(|mark| row.trim() == mark);
            continue;
        }
        let opening = crate::text::pattern!(r#"(?:^|[^<])<<-?\s*['"]?([A-Za-z_]\w*)"#).captures(row);
        end = opening.map(|parts| parts[1].to_owned());
        kept.push(row);
    }
    kept.join("\n")
}

/// The `2` of `2>&1`.
fn is_descriptor(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

fn split(line: &str) -> Vec<Simple> {
    let mut found = vec![Simple::default()];
    let (mut word, mut quote, mut redirect) = (String::new(), None, false);
    let mut chars = line.chars().chain(['\n']).peekable();
    while let Some(c) = chars.next() {
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None | Some('"'), '\\') => word.extend(chars.next().filter(|next| *next != '\n')),
            (None, '\'' | '"') => quote = Some(c),
            (None, '>') if !redirect && is_descriptor(&word) => (word, redirect) = (String::new(), true),
            (None, '&') if chars.peek() == Some(&'>') && word.is_empty() => {}
            (None, ' ' | '\t' | '>' | '\n' | ';' | '|' | '&' | '(' | ')' | '`') => {
                if let Some(current) = found.last_mut().filter(|_| !word.is_empty()) {
                    let list = if redirect { &mut current.redirects } else { &mut current.words };
                    list.push(std::mem::take(&mut word));
                    redirect = false;
                }
                match c {
                    ' ' | '\t' => {}
                    '>' => redirect = true,
                    '&' if redirect => {}
                    _ => found.push(Simple::default()),
                }
            }
            _ => word.push(c),
        }
    }
    found
}
