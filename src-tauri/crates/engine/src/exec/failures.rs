//! Tells from a program's output why it has failed.

use tripdeck_protocol::pattern;
use tripdeck_protocol::text::last_lines;

/// Earlier lines may be a test's own output.
const LINES: usize = 12;

/// Its last lines, after those where its errors begin. npm, for one, prints its whole help after the cause.
pub fn cause_and_end(output: &str) -> String {
    const OF_THE_CAUSE: usize = 8;
    let lines: Vec<&str> = output.lines().collect();
    let end = lines.len().saturating_sub(LINES);
    let is_error = |line: &&str| pattern!(r"(?i)^\W*(?:npm )?(?:err|error|fatal)(?:\b|_)").is_match(line);
    match lines.iter().position(is_error) {
        Some(first) if first + OF_THE_CAUSE < end => {
            [&lines[first..first + OF_THE_CAUSE], &["…"], &lines[end..]].concat().join("\n")
        }
        first => lines[first.unwrap_or(end).min(end)..].join("\n"),
    }
}

/// The tool that it starts and that is not installed. A script of the project's is no tool, since the task may be to write it.
pub fn missing_tool(output: &str) -> Option<String> {
    let complaint = pattern!(
        r"(?mx) (?:^|\ )(?:(?:\./)?(?:\.?venv/bin|node_modules/\.bin)/)?([\w.+-]+):\ (?:command\ )?not\ found$
              | command\ not\ found:\ ([\w.+-]+)$
              | ^(?:make(?:\[\d+\])?|(?:/usr/bin/)?env):\ ['‘]?([\w.+-]+)['’]?:\ No\ such\ file\ or\ directory
              | python[\d.]*:\ No\ module\ named\ (pytest|mypy|ruff|flake8|black|tox|nox|pip|pre_commit)$
              | ^(?:Executable\ )?`([\w.+-]+)`\ not\ found
              | ^error:\ no\ such\ command:\ `([\w-]+)`
              | ^Can't\ find\ (lefthook)\ in\ PATH"
    );
    let last = last_lines(output, LINES);
    let names = complaint
        .captures_iter(&last)
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()));
    // As in `Error: not found`.
    names.into_iter().find(|name| !pattern!(r"error|warning|^\d+$|^[A-Z]").is_match(name)).map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_cause_is_shown_however_much_follows_it() {
        for usage in [0, 15, 60] {
            let output = format!(
                "{}npm error The lock is stale\n{}Bye",
                "Got it\n".repeat(30),
                "npm error -x\n".repeat(usage)
            );
            let shown = cause_and_end(&output);
            assert!(shown.contains("The lock is stale") && shown.ends_with("Bye"), "{shown}");
            assert!(shown.lines().count() <= 21, "{shown}");
        }
    }

    #[test]
    fn each_shell_and_starter_names_what_it_lacks() {
        for (output, tool) in [
            ("sh: 1: pnpm: not found", Some("pnpm")),
            (
                ".husky/pre-commit: line 1: lint-staged: command not found\nhusky - failed",
                Some("lint-staged"),
            ),
            ("sh: 1: .venv/bin/pytest: not found", Some("pytest")),
            ("make: golangci-lint: No such file or directory\nmake: *** Error 127", Some("golangci-lint")),
            ("/usr/bin/env: ‘ruby’: No such file or directory", Some("ruby")),
            ("/usr/bin/python3: No module named pytest", Some("pytest")),
            ("`pre-commit` not found.  Did you forget to activate your virtualenv?", Some("pre-commit")),
            ("Can't find lefthook in PATH", Some("lefthook")),
            ("sh: 1: ./test.sh: not found", None),
            ("ModuleNotFoundError: No module named 'shop'", None),
            ("KeyError: not found", None),
        ] {
            assert_eq!(missing_tool(output).as_deref(), tool, "{output}");
        }
    }
}
