//! A shell line as the rules on commands see it.
//!
//! This reads an honest agent's line well enough to refuse it with a reason. It expands nothing, so
//! the sandbox, not this, is what holds against a line that hides its meaning.

use tripdeck_shell_line::{SUBSTITUTION, ShellLine, program_name};

/// Whether a line can be judged at all. One that cannot breaks every rule on commands.
pub fn is_readable(line: &str) -> bool {
    tripdeck_shell_line::read(line).is_ok()
}

/// Whether a line is unreadable or runs a command that `breaks_rule`, which gets its words joined by spaces.
pub(super) fn may_run(line: &str, breaks_rule: impl Fn(&str) -> bool) -> bool {
    match tripdeck_shell_line::read(line) {
        Ok(line) => commands(&line).any(|words| breaks_rule(&words.join(" "))),
        Err(_) => true,
    }
}

/// The words of each command, with the program's folder left out.
pub(super) fn commands(line: &ShellLine) -> impl Iterator<Item = Vec<&str>> {
    line.commands.iter().map(|command| {
        // A substitution may come to nothing, which makes the next word the program.
        let mut words: Vec<&str> =
            command.words.iter().map(String::as_str).skip_while(|word| *word == SUBSTITUTION).collect();
        if let Some(program) = words.first_mut() {
            *program = program_name(program).trim_start_matches(SUBSTITUTION).trim_end_matches(SUBSTITUTION);
        }
        words
    })
}

/// The commands that do something themselves, each as it is written, with its words joined by spaces.
pub(super) fn own_commands(line: &ShellLine) -> impl Iterator<Item = String> {
    line.commands.iter().filter(|command| !command.only_starts).map(|command| command.words.join(" "))
}
