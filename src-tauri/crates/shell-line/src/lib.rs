//! What a shell line would run and write, read with `brush-parser`.
//!
//! Nothing is expanded, so a command that is put together from variables, or lies in a script, is not seen.

mod parse;
mod walk;
mod wrappers;

pub use wrappers::program_name;

/// What stands in a word for the output of `$(…)` or of backquotes.
pub const SUBSTITUTION: &str = "$(…)";

#[derive(Debug, Default)]
pub struct ShellLine {
    /// Every command, including those that another one starts.
    pub commands: Vec<Command>,
    /// The files that output is redirected to.
    pub redirects: Vec<String>,
}

#[derive(Debug)]
pub struct Command {
    /// The program and its arguments, without their quotes. There is at least one.
    pub words: Vec<String>,
    /// Whether it does nothing but start other commands, which are listed too.
    pub only_starts: bool,
}

/// The line is not valid Bash, or is nested too deeply. A shell may still run a part of it, so it is not harmless.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Unreadable;

/// In a plugin, the host limits the parser's time and stack.
#[cfg(target_family = "wasm")]
pub fn read(line: &str) -> Result<ShellLine, Unreadable> {
    walk::walk(line)
}

/// The parser recurses and backtracks without limit, and can panic. On a thread of its own, with a stack that
/// grows with the line, it can neither crash nor hold up the caller.
#[cfg(not(target_family = "wasm"))]
pub fn read(line: &str) -> Result<ShellLine, Unreadable> {
    const BASE_STACK: usize = 2 * 1024 * 1024;
    const STACK_PER_BYTE: usize = 8 * 1024;
    const PATIENCE: std::time::Duration = std::time::Duration::from_secs(5);

    let (sender, receiver) = std::sync::mpsc::channel();
    let line = line.to_owned();
    std::thread::Builder::new()
        .stack_size(line.len().saturating_mul(STACK_PER_BYTE).saturating_add(BASE_STACK))
        .spawn(move || sender.send(walk::walk(&line)))
        .map_err(|_| Unreadable)?;
    receiver.recv_timeout(PATIENCE).unwrap_or(Err(Unreadable))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_push(line: &str) -> bool {
        let read = read(line).unwrap_or_else(|_| panic!("unreadable: {line}"));
        read.commands.iter().any(|command| command.words == ["git", "push"])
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
            "( (git push) )",
            "((git push))",
            "( (git push <<END\nEND\n) )",
            "!(git push)",
            "time -f %e git push",
            "A=1 time git push",
            "A=$(git push)",
            "list=(a $(git push))",
            "echo ${A:-$(git push)}",
            "echo $((1 + $(git push)))",
            "((1 * (2 + $(git push))))",
            "[[ -n a && ! $(git push) == b ]]",
            "for x in $(git push); do :; done",
            "for ((i = $(git push); ; )); do :; done",
            "case $(git push) in a) ;; esac",
            "case a in a) git push ;; esac",
            "if a; then b; elif git push; then c; fi",
            "until a; do git push; done",
            "deploy() { git push; }",
            "coproc git push",
            "make > >(git push)",
            "make > $(git push)",
            "cat <<END | sh\ngit push\nEND",
            "{ sh; } <<END\ngit push\nEND",
            "cat <<END > $(git push)\ntext\nEND",
            "git push <<'' ",
            "echo $((cd api) && (git push))",
            "echo ${A:-$(cat <<END $(git push)\ntext\nEND\n)}",
            "exec <<< 'git push'; sh",
            "bash -xo pipefail -c 'git push'",
            "bash +e -c 'git push'",
            r"bash -c $'make\ngit push'",
            "xargs --max-args 1 git push",
            "echo \"$(cat <<'END'\nit's (only) text\nEND\n)\" && git push",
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
            "cat > notes <<END && echo ls | sh\ngit push\nEND",
            "bash --version | cat - <<END\ngit push\nEND",
        ] {
            assert!(!runs_push(line), "{line}");
        }
    }

    #[test]
    fn files_that_are_written_are_told_from_those_that_are_read() {
        let line = read("a <in >\"$HOME/b\" 2>>~/c; { d; } &>e; sh -c '>|f'").unwrap();
        assert_eq!(line.redirects, ["$HOME/b", "~/c", "e", "f"]);
        let line = read("cat <<END > \"${HOME}/é\"\ntext\nEND").unwrap();
        assert_eq!(line.redirects, ["${HOME}/é"]);
    }

    #[test]
    fn everyday_lines_are_readable() {
        for line in [
            "",
            "# Build it\nmake \\\n  --jobs 2 \\\n  \"$TARGET\" # quickly\nls",
            "git commit -m \"$(cat <<'EOF'\nAdd the \"dark\" theme\n\nIt's off (for now).\nEOF\n)\"",
            "python3 - <<'EOF' 2>&1 | tail -5\nprint(f\"{1 << 2} $(\")\nEOF",
            "if true; then\n\tcat > a <<-EOF\n\t日本語 ${NAME}\n\tEOF\nfi",
            "while read -r name; do echo \"${name%.*}\"; done < <(find . -name '*.rs')",
            r#"node -e "console.log([1, 2].map((n) => \`\${n}\`))" || exit $?"#,
            "for ((i = 0; i < 3; i++)); do ((sum += i * (i + 1))); done; [[ $sum =~ ^[0-9]+$ ]]",
        ] {
            assert!(read(line).is_ok(), "{line}");
        }
    }

    #[test]
    fn a_line_that_does_not_parse_is_unreadable() {
        for line in [
            "git push\necho 'open",
            "if true; then git push",
            "sh -c 'git push; )'",
            "cat <<END\ntext",
            "cat <<END\n$(git push\nEND",
            "cat <<END\n$(make # :)\ngit push)\nEND",
            "cat <(( cat <<END\n$(git push)\nEND\n))",
            "cat ${A:-<(git push)}",
            "cat <<END $(cat <<END $(git push)\na\nEND\n:)\nb\nEND",
            "echo \"$(cat <<END $(git push)\ntext\nEND\n)\"",
            "echo 99999999999>file",
        ] {
            assert_eq!(read(line).err(), Some(Unreadable), "{line}");
        }
    }

    #[test]
    fn endless_nesting_is_given_up_on() {
        assert!(read(&"$(".repeat(10_000)).is_err());
        assert!(read(&("eval ".repeat(100) + "ls")).is_err());
        assert!(read(&"(".repeat(10_000)).is_err());
        assert!(read(&"{ ".repeat(5_000)).is_err());
        assert!(read(&"$(')'".repeat(5_000)).is_err());
    }
}
