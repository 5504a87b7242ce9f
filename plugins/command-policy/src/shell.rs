//! Splits a shell line into every command that it would run.
//!
//! It expands nothing, so a command that is put together from variables, or lies in a script, is not seen.

use std::iter::Peekable;
use std::str::Chars;

use crate::wrappers::{self, Inner};

const DEEPEST: usize = 16;

#[derive(Debug)]
pub struct Command {
    pub words: Vec<String>,
    /// Whether it does nothing but start other commands, which are listed too.
    pub only_starts: bool,
}

/// `None` if the line is nested too deeply.
pub fn commands(line: &str) -> Option<Vec<Command>> {
    let mut found = Vec::new();
    Reader::new(line, 0, &mut found).list(None)?;
    Some(found)
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
    depth: usize,
    found: &'a mut Vec<Command>,
}

/// A here-document whose text starts on the next line.
struct Pending {
    end: String,
    /// Whether the shell runs the `$(…)` in it.
    expands: bool,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, depth: usize, found: &'a mut Vec<Command>) -> Self {
        Self { chars: text.chars().peekable(), depth, found }
    }

    /// Reads commands up to `close`.
    fn list(&mut self, close: Option<char>) -> Option<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return None;
        }
        let (mut words, mut documents, mut feeds_shell) = (Vec::new(), Vec::new(), false);
        // What the line gives to standard input, which is a script if a shell reads it.
        let mut inputs = Vec::new();
        loop {
            match self.chars.peek().copied() {
                Some(' ' | '\t' | '\r') => drop(self.chars.next()),
                Some('#') => while self.chars.next_if(|c| *c != '\n').is_some() {},
                Some('<' | '>') => self.redirection(&mut documents, &mut inputs)?,
                Some(c) if !";&|()\n".contains(c) && Some(c) != close => {
                    let (word, quoted) = self.word(close)?;
                    let is_descriptor =
                        word.parse::<u8>().is_ok() && matches!(self.chars.peek(), Some('<' | '>'));
                    words.extend((!is_descriptor && (quoted || !word.is_empty())).then_some(word));
                }
                separator => {
                    self.chars.next();
                    if separator == Some('|')
                        && words.first().is_some_and(|it| it == "echo" || it == "printf")
                    {
                        inputs.push(words[1..].join(" "));
                    }
                    feeds_shell |= self.command(&std::mem::take(&mut words))?;
                    if separator == Some('\n') {
                        for document in documents.drain(..) {
                            inputs.push(self.here_document(&document)?);
                        }
                    }
                    if feeds_shell {
                        inputs.drain(..).try_for_each(|script| self.script(&script))?;
                    }
                    match separator {
                        None => break,
                        _ if separator == close => break,
                        Some('(') => self.list(Some(')'))?,
                        Some('\n') => (inputs, feeds_shell) = (Vec::new(), false),
                        _ => {}
                    }
                }
            }
        }
        self.depth -= 1;
        Some(())
    }

    fn script(&mut self, text: &str) -> Option<()> {
        Reader::new(text, self.depth, self.found).list(None)
    }

    /// Notes a command and those that it starts. Says whether one of them runs its standard input.
    fn command(&mut self, mut words: &[String]) -> Option<bool> {
        loop {
            words = wrappers::without_syntax(words);
            if words.is_empty() {
                return Some(false);
            }
            let (inner, only_starts) = wrappers::inner(words);
            self.found.push(Command { words: words.to_vec(), only_starts });
            match inner {
                Inner::Nothing => return Some(false),
                Inner::Input => return Some(true),
                Inner::Script(script) => return self.script(&script).map(|()| false),
                Inner::Command(rest) => words = rest,
            }
        }
    }

    /// One word without its quotes, and whether it had any.
    fn word(&mut self, close: Option<char>) -> Option<(String, bool)> {
        let (mut word, mut quoted) = (String::new(), false);
        while let Some(c) = self.chars.next_if(|c| !" \t\r\n;&|()<>".contains(*c) && Some(*c) != close) {
            match c {
                '\'' => word.extend(self.chars.by_ref().take_while(|c| *c != '\'')),
                '"' => self.expanded(Some('"'), &mut word)?,
                '$' if matches!(self.chars.peek(), Some('\'' | '"')) => {}
                _ => self.character(c, &mut word)?,
            }
            quoted |= matches!(c, '\'' | '"');
        }
        Some((word, quoted))
    }

    /// Text in which only `\` and substitutions mean anything.
    fn expanded(&mut self, close: Option<char>, word: &mut String) -> Option<()> {
        while let Some(c) = self.chars.next().filter(|c| Some(*c) != close) {
            self.character(c, word)?;
        }
        Some(())
    }

    fn character(&mut self, c: char, word: &mut String) -> Option<()> {
        match c {
            '\\' => word.extend(self.chars.next().filter(|next| *next != '\n')),
            '`' => self.list(Some('`')).map(|()| word.push_str("$(…)"))?,
            '$' if self.chars.next_if_eq(&'(').is_some() => {
                self.list(Some(')')).map(|()| word.push_str("$(…)"))?
            }
            _ => word.push(c),
        }
        Some(())
    }

    fn redirection(&mut self, documents: &mut Vec<Pending>, inputs: &mut Vec<String>) -> Option<()> {
        let operator: String = std::iter::from_fn(|| self.chars.next_if(|c| "<>&|-".contains(*c))).collect();
        if self.chars.next_if_eq(&'(').is_some() {
            return self.list(Some(')'));
        }
        if operator.ends_with("&-") {
            return Some(());
        }
        while self.chars.next_if(|c| matches!(c, ' ' | '\t')).is_some() {}
        let (target, quoted) = self.word(None)?;
        match operator.as_str() {
            "<<" | "<<-" => documents.push(Pending { end: target, expands: !quoted }),
            "<<<" => inputs.push(target),
            _ => {}
        }
        Some(())
    }

    fn here_document(&mut self, document: &Pending) -> Option<String> {
        let mut text = String::new();
        while self.chars.peek().is_some() {
            let line: String = self.chars.by_ref().take_while(|c| *c != '\n').collect();
            if line.trim() == document.end {
                break;
            }
            text.extend([&line, "\n"]);
        }
        if document.expands {
            Reader::new(&text, self.depth, self.found).expanded(None, &mut String::new())?;
        }
        Some(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_push(line: &str) -> bool {
        commands(line).unwrap().iter().any(|command| command.words == ["git", "push"])
    }

    #[test]
    fn a_command_is_found_wherever_it_would_run() {
        for line in [
            "make && git push",
            "make || git push; echo done",
            "yes | git push 2>&1 >/dev/null &",
            "(cd api; git push)",
            "sh -c 'git push'",
            r#"/bin/bash -o pipefail -lc "cd x && sh -c \"git push\"""#,
            r#"echo "pushed: $(git push)""#,
            "echo `git push`",
            "diff <(git push) b",
            "A=1 env -u B C=2 nice -n 5 timeout -s KILL 10s git push",
            "sudo -u deploy git push",
            "if true; then git push; fi",
            "for x in a b; do git push; done",
            "eval 'git push'",
            "ls | xargs -n 1 git push",
            r"find . -name x -exec git push \;",
            "g'it' \\\n \"push\"",
            "echo 'git push' | sh",
            "bash <<'END'\ngit push\nEND",
            "cat <<END\n$(git push)\nEND",
            "cat <<END\nit's text\nEND\ngit push",
            "sh <<< 'git push'",
            "make # don't\r\ngit push\r\n",
        ] {
            assert!(runs_push(line), "{line}");
        }
    }

    #[test]
    fn a_mention_is_no_command() {
        for line in [
            "echo git push",
            "echo 'a && git push'",
            "grep '$(git push)' notes",
            "make # && git push",
            "cat > notes <<'END'\ngit push\n$(git push)\nEND",
            "command -v git push",
        ] {
            assert!(!runs_push(line), "{line}");
        }
    }

    #[test]
    fn endless_nesting_is_given_up_on() {
        assert!(commands(&"$(".repeat(10_000)).is_none());
        assert!(commands(&("eval ".repeat(100) + "ls")).is_none());
    }
}
