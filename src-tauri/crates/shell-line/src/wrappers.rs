//! Programs that start another command.

pub enum Inner<'a> {
    Nothing,
    Command(&'a [String]),
    Script(String),
    /// A shell that runs what it is fed.
    Input,
}

const SHELLS: [&str; 6] = ["sh", "bash", "zsh", "dash", "ksh", "fish"];

/// Each with its options that take a value.
const WRAPPERS: [(&str, &[&str]); 14] = [
    ("env", &["-u", "-C", "--unset", "--chdir"]),
    ("command", &[]),
    ("builtin", &[]),
    ("exec", &["-a"]),
    ("nohup", &[]),
    ("setsid", &[]),
    ("time", &["-f", "-o"]),
    ("nice", &["-n"]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("timeout", &["-s", "-k", "--signal", "--kill-after"]),
    ("xargs", &["-n", "-I", "-P", "-L", "-d", "-a", "-s", "-E"]),
    ("npx", &["-p", "--package"]),
    ("sudo", &["-u", "-g", "-C", "-D", "-p", "--user", "--group"]),
    ("doas", &["-u"]),
];

/// These do more than start their command, so `otherwise` holds for them too.
const POWERFUL: [&str; 3] = ["npx", "sudo", "doas"];

/// A program without its folder.
pub fn program_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// What a command starts, and whether that is all it does.
pub fn inner(words: &[String]) -> (Inner<'_>, bool) {
    let [program, arguments @ ..] = words else { return (Inner::Nothing, false) };
    let name = program_name(program);
    // `./env` is the project's own program, whatever it is called.
    let is_system = program == name || program.starts_with("/bin/") || program.starts_with("/usr/");
    let has = |flag: &str| arguments.iter().take_while(|word| word.starts_with('-')).any(|word| word == flag);
    match name {
        "cd" => (Inner::Nothing, is_system),
        "command" if has("-v") || has("-V") => (Inner::Nothing, is_system),
        // Alone, it gives its input to all that follows.
        "exec" if arguments.is_empty() => (Inner::Input, false),
        "eval" => (Inner::Script(arguments.join(" ")), is_system),
        "find" => {
            let is_action = |word: &String| ["-exec", "-execdir", "-ok"].contains(&word.as_str());
            let actions = arguments.split(is_action).skip(1);
            let commands =
                actions.filter_map(|action| action.split(|word| word == ";" || word == "+").next());
            (Inner::Script(commands.map(quoted).collect::<Vec<_>>().join(";")), false)
        }
        _ if SHELLS.contains(&name) => {
            let operands = after_shell_options(arguments);
            let options = &arguments[..arguments.len() - operands.len()];
            let names_script =
                |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
            match operands.first() {
                Some(script) if options.iter().any(names_script) => {
                    (Inner::Script(script.clone()), is_system)
                }
                Some(_) if !has("-s") => (Inner::Nothing, false),
                None if has("--version") => (Inner::Nothing, false),
                _ => (Inner::Input, false),
            }
        }
        _ => match WRAPPERS.iter().find(|(wrapper, _)| *wrapper == name) {
            Some((_, with_value)) => {
                let operands = after_options(arguments, with_value);
                let command = operands.get(usize::from(name == "timeout")..).unwrap_or_default();
                let command = from_program(command);
                (Inner::Command(command), is_system && !POWERFUL.contains(&name) && !command.is_empty())
            }
            None => (Inner::Nothing, false),
        },
    }
}

fn after_options<'a>(mut words: &'a [String], with_value: &[&str]) -> &'a [String] {
    while let Some(option) = words.first().filter(|word| word.starts_with('-')) {
        let takes_value = with_value.contains(&option.as_str());
        words = words.get(1 + usize::from(takes_value)..).unwrap_or_default();
    }
    words
}

/// A shell's options also begin with `+`, and `-o` takes a value at the end of any group, as in `-euo pipefail`.
fn after_shell_options(mut words: &[String]) -> &[String] {
    while let Some(option) = words.first().filter(|word| word.starts_with(['-', '+'])) {
        let takes_value = match option.strip_prefix("--") {
            Some(name) => name == "rcfile" || name == "init-file",
            None => option.ends_with(['o', 'O']),
        };
        words = words.get(1 + usize::from(takes_value)..).unwrap_or_default();
    }
    words
}

/// Drops what cannot be a program: `!`, assignments, options, and numbers that an unlisted option took.
fn from_program(words: &[String]) -> &[String] {
    let is_assignment = |word: &str| {
        word.split_once('=')
            .is_some_and(|(name, _)| name.chars().all(|c| c.is_alphanumeric() || "_+".contains(c)))
    };
    let is_program = |word: &String| {
        !(word == "!" || is_assignment(word) || word.starts_with('-') || word.parse::<u32>().is_ok())
    };
    &words[words.iter().position(is_program).unwrap_or(words.len())..]
}

/// Words as a line that reads back as the same words.
fn quoted(words: &[String]) -> String {
    words.iter().map(|word| format!("'{}' ", word.replace('\'', r"'\''"))).collect()
}
