//! Visits every place in the syntax tree from which a command can run.

use brush_parser::ast::{
    self, CommandPrefixOrSuffixItem, CompoundCommand, ExtendedTestExpr, IoFileRedirectKind,
    IoFileRedirectTarget, IoRedirect,
};
use brush_parser::word::{WordPiece, WordPieceWithSource};

use crate::wrappers::{self, Inner};
use crate::{Command, SUBSTITUTION, ShellLine, Unreadable, parse};

type Result<T = ()> = std::result::Result<T, Unreadable>;

pub fn walk(line: &str) -> Result<ShellLine> {
    let mut walker = Walker::default();
    walker.script(line)?;
    Ok(walker.found)
}

#[derive(Default)]
struct Walker {
    found: ShellLine,
    depth: usize,
    /// What the line gives to standard input, which is a script if a shell reads it.
    inputs: Vec<String>,
    /// How many shells that read their standard input have been met.
    reading_shells: usize,
}

impl Walker {
    fn nested(&mut self, visit: impl FnOnce(&mut Self) -> Result) -> Result {
        if self.depth == parse::DEEPEST {
            return Err(Unreadable);
        }
        self.depth += 1;
        let result = visit(self);
        self.depth -= 1;
        result
    }

    fn script(&mut self, text: &str) -> Result {
        self.program(&parse::program(text)?)
    }

    fn program(&mut self, program: &ast::Program) -> Result {
        program.complete_commands.iter().try_for_each(|list| self.list(list))
    }

    fn list(&mut self, list: &ast::CompoundList) -> Result {
        self.nested(|walker| {
            for ast::CompoundListItem(pipelines, _) in &list.0 {
                for (_, pipeline) in pipelines.iter() {
                    walker.pipeline(pipeline)?;
                }
            }
            Ok(())
        })
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline) -> Result {
        let inputs_before = self.inputs.len();
        let shells_before = self.reading_shells;

        for (index, command) in pipeline.seq.iter().enumerate() {
            let mut words = self.command(command)?;
            // The grammar has taken the keyword, but in other shells it is a program with options.
            if index == 0 && pipeline.timed.is_some() && !words.is_empty() {
                words.insert(0, "time".to_owned());
            }
            if let [program, arguments @ ..] = words.as_slice()
                && (program == "echo" || program == "printf")
                && index + 1 < pipeline.seq.len()
            {
                self.inputs.push(arguments.join(" "));
            }
            self.run(&words)?;
        }

        if self.reading_shells > shells_before {
            for script in self.inputs.split_off(inputs_before) {
                self.script(&script)?;
            }
        }
        Ok(())
    }

    /// Notes a command and those that it starts.
    fn run(&mut self, mut words: &[String]) -> Result {
        while !words.is_empty() {
            let (inner, only_starts) = wrappers::inner(words);
            self.found.commands.push(Command { words: words.to_vec(), only_starts });
            match inner {
                Inner::Command(rest) => words = rest,
                Inner::Script(script) => return self.script(&script),
                Inner::Input => {
                    self.reading_shells += 1;
                    break;
                }
                Inner::Nothing => break,
            }
        }
        Ok(())
    }

    /// Visits what is inside a command, and returns its own words if it has any.
    fn command(&mut self, command: &ast::Command) -> Result<Vec<String>> {
        match command {
            ast::Command::Simple(simple) => self.simple(simple),
            ast::Command::Compound(body, redirects)
            | ast::Command::Function(ast::FunctionDefinition {
                body: ast::FunctionBody(body, redirects),
                ..
            }) => {
                self.compound(body)?;
                self.redirects(redirects.as_ref())?;
                Ok(Vec::new())
            }
            ast::Command::ExtendedTest(test, redirects) => {
                self.test(&test.expr)?;
                self.redirects(redirects.as_ref())?;
                Ok(format!("[[ {} ]]", test.expr).split_whitespace().map(str::to_owned).collect())
            }
        }
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> Result<Vec<String>> {
        // Assignments before the program are not among its words.
        for item in command.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item)?;
        }
        let mut words = Vec::new();
        if let Some(program) = &command.word_or_name {
            words.push(self.word(program)?);
        }
        for item in command.suffix.iter().flat_map(|suffix| &suffix.0) {
            words.extend(self.item(item)?);
        }
        Ok(words)
    }

    fn item(&mut self, item: &CommandPrefixOrSuffixItem) -> Result<Option<String>> {
        match item {
            CommandPrefixOrSuffixItem::Word(word) | CommandPrefixOrSuffixItem::AssignmentWord(_, word) => {
                return self.word(word).map(Some);
            }
            CommandPrefixOrSuffixItem::IoRedirect(redirect) => self.redirect(redirect)?,
            CommandPrefixOrSuffixItem::ProcessSubstitution(_, subshell) => self.list(&subshell.list)?,
        }
        Ok(None)
    }

    fn compound(&mut self, command: &CompoundCommand) -> Result {
        match command {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.list(&subshell.list),
            // To a POSIX shell, `((make))` is two subshells.
            CompoundCommand::Arithmetic(arithmetic) => match parse::program(&arithmetic.expr.value) {
                Ok(program) => self.program(&program),
                Err(Unreadable) => self.substitutions(&arithmetic.expr.value),
            },
            CompoundCommand::ArithmeticForClause(clause) => {
                for expression in
                    [&clause.initializer, &clause.condition, &clause.updater].into_iter().flatten()
                {
                    self.substitutions(&expression.value)?;
                }
                self.list(&clause.body.list)
            }
            CompoundCommand::ForClause(clause) => {
                for value in clause.values.iter().flatten() {
                    self.word(value)?;
                }
                self.list(&clause.body.list)
            }
            CompoundCommand::CaseClause(clause) => {
                self.word(&clause.value)?;
                for case in &clause.cases {
                    for pattern in &case.patterns {
                        self.word(pattern)?;
                    }
                    if let Some(body) = &case.cmd {
                        self.list(body)?;
                    }
                }
                Ok(())
            }
            CompoundCommand::IfClause(clause) => {
                self.list(&clause.condition)?;
                self.list(&clause.then)?;
                for branch in clause.elses.iter().flatten() {
                    if let Some(condition) = &branch.condition {
                        self.list(condition)?;
                    }
                    self.list(&branch.body)?;
                }
                Ok(())
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                let ast::WhileOrUntilClauseCommand(condition, body, _) = clause;
                self.list(condition)?;
                self.list(&body.list)
            }
            CompoundCommand::Coprocess(coprocess) => self.nested(|walker| {
                let words = walker.command(&coprocess.body)?;
                walker.run(&words)
            }),
        }
    }

    fn test(&mut self, test: &ExtendedTestExpr) -> Result {
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left)?;
                self.test(right)?;
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => self.test(inner)?,
            ExtendedTestExpr::UnaryTest(_, operand) => {
                self.word(operand)?;
            }
            ExtendedTestExpr::BinaryTest(_, left, right) => {
                self.word(left)?;
                self.word(right)?;
            }
        }
        Ok(())
    }

    fn redirects(&mut self, redirects: Option<&ast::RedirectList>) -> Result {
        redirects.iter().flat_map(|list| &list.0).try_for_each(|redirect| self.redirect(redirect))
    }

    fn redirect(&mut self, redirect: &IoRedirect) -> Result {
        match redirect {
            IoRedirect::File(_, kind, target) => match target {
                IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word) => {
                    let path = self.word(word)?;
                    if !matches!(kind, IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput) {
                        self.found.redirects.push(path);
                    }
                }
                IoFileRedirectTarget::ProcessSubstitution(_, subshell) => self.list(&subshell.list)?,
                IoFileRedirectTarget::Fd(_) => {}
            },
            IoRedirect::OutputAndError(word, _) => {
                let path = self.word(word)?;
                self.found.redirects.push(path);
            }
            IoRedirect::HereDocument(_, document) => {
                // After `((` the tokenizer sees a shift, and the grammar takes any token for the text.
                let text = &document.doc.value;
                if text == "\n" || !(text.is_empty() || text.ends_with('\n')) {
                    return Err(Unreadable);
                }
                if document.requires_expansion {
                    self.substitutions(text)?;
                }
                self.inputs.push(text.clone());
            }
            IoRedirect::HereString(_, word) => {
                let text = self.word(word)?;
                self.inputs.push(text);
            }
        }
        Ok(())
    }

    /// Visits the substitutions in a word, and returns it without its quotes.
    fn word(&mut self, word: &ast::Word) -> Result<String> {
        self.pieces(&word.value, &parse::word(&word.value)?)
    }

    fn substitutions(&mut self, text: &str) -> Result {
        self.nested(|walker| walker.pieces(text, &parse::unquoted_text(text)?).map(drop))
    }

    fn pieces(&mut self, source: &str, pieces: &[WordPieceWithSource]) -> Result<String> {
        let mut text = String::new();
        for piece in pieces {
            let written = &source[piece.start_index..piece.end_index];
            match &piece.piece {
                // The parser passes a substitution off as text when it cannot find its end.
                WordPiece::Text(_) if written == "$" && source[piece.end_index..].starts_with('(') => {
                    return Err(Unreadable);
                }
                WordPiece::Text(plain) | WordPiece::SingleQuotedText(plain) => text += plain,
                WordPiece::AnsiCQuotedText(escaped) => {
                    text += &escaped.replace(r"\n", "\n").replace(r"\'", "'")
                }
                WordPiece::EscapeSequence(escape) => text += escape.strip_prefix('\\').unwrap_or(escape),
                WordPiece::TildeExpansion(_) => text += written,
                WordPiece::DoubleQuotedSequence(inner) | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    text += &self.pieces(source, inner)?;
                }
                WordPiece::CommandSubstitution(script) => {
                    // With its parentheses, it fails to parse if a `)` in a comment was taken for its end.
                    if !script.trim().is_empty() {
                        self.script(&format!("( {script})"))?;
                    }
                    text += SUBSTITUTION;
                }
                WordPiece::BackquotedCommandSubstitution(script) => {
                    self.script(script)?;
                    text += SUBSTITUTION;
                }
                // Subshells, as in `$((cd api) && (make))`.
                WordPiece::ArithmeticExpression(expression) if closes_early(&expression.value) => {
                    self.script(&format!("({})", expression.value))?;
                    text += SUBSTITUTION;
                }
                // The parser does not look for a process substitution here.
                WordPiece::ParameterExpansion(_) if written.contains("<(") || written.contains(">(") => {
                    return Err(Unreadable);
                }
                WordPiece::ParameterExpansion(_) | WordPiece::ArithmeticExpression(_) => {
                    // What follows the `$` may hold substitutions, as in `${NAME:-$(whoami)}`.
                    self.substitutions(&written[1..])?;
                    text += written;
                }
            }
        }
        Ok(text)
    }
}

/// Whether a `)` comes before its `(`.
fn closes_early(expression: &str) -> bool {
    let mut open = 0;
    for character in expression.chars() {
        match character {
            '(' => open += 1,
            ')' if open == 0 => return true,
            ')' => open -= 1,
            _ => {}
        }
    }
    false
}
