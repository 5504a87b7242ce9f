//! The rules of one role, and which of them decides a command.

use tripdeck_plugin::{Result, Settings};
use tripdeck_shell_line::{Command, program_name};

/// From the mildest to the strictest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Allow,
    Ask,
    Deny,
}

const LISTS: [(&str, Verdict); 3] =
    [("deny", Verdict::Deny), ("ask", Verdict::Ask), ("allow", Verdict::Allow)];

struct Rule<'a> {
    verdict: Verdict,
    for_role: bool,
    /// The program, then arguments. Each may hold `*`.
    words: Vec<&'a str>,
}

pub struct Rules<'a> {
    rules: Vec<Rule<'a>>,
    otherwise: Verdict,
}

impl<'a> Rules<'a> {
    pub fn read(settings: &'a Settings, role: Option<&str>) -> Result<Self> {
        let mut rules = Vec::new();
        for (list, verdict) in LISTS {
            for text in settings.texts(list) {
                let mut words: Vec<&str> = text.split_whitespace().collect();
                let only = words.first().and_then(|first| first.strip_suffix(':'));
                words.drain(..usize::from(only.is_some()));
                if words.is_empty() {
                    return Err(format!("the rule `{text}` in `{list}` names no command"));
                }
                if only.is_none_or(|only| role.is_some_and(|role| fits(&only.to_lowercase(), role))) {
                    rules.push(Rule { verdict, for_role: only.is_some(), words });
                }
            }
        }
        let otherwise = LISTS.into_iter().find(|(list, _)| *list == settings.text("otherwise"));
        Ok(Self { rules, otherwise: otherwise.map_or(Verdict::Deny, |(_, verdict)| verdict) })
    }

    pub fn judge(&self, command: &Command) -> Verdict {
        let matching = self.rules.iter().filter(|rule| rule.matches(&command.words));
        match matching.max_by_key(|rule| (rule.for_role, rule.words.len(), rule.verdict)) {
            Some(rule) => rule.verdict,
            // What it starts is judged in its own right.
            None if command.only_starts => Verdict::Allow,
            None => self.otherwise,
        }
    }

    /// The rules in words, unless they allow everything.
    pub fn describe(&self) -> Option<String> {
        let fate = |verdict| match verdict {
            Verdict::Deny => "Refused",
            Verdict::Ask => "Held until a person approves",
            Verdict::Allow => "Allowed",
        };
        let line = |(_, verdict)| {
            let rules = self.rules.iter().filter(|rule| rule.verdict == verdict);
            let mut items: Vec<String> = rules.map(|rule| format!("`{}`", rule.words.join(" "))).collect();
            items.extend((self.otherwise == verdict).then(|| "any other command".to_owned()));
            (!items.is_empty()).then(|| format!("\n- {}: {}", fate(verdict), items.join(", ")))
        };
        let mut verdicts = self.rules.iter().map(|rule| rule.verdict).chain([self.otherwise]);
        let lines: String = LISTS.into_iter().filter_map(line).collect();
        verdicts
            .any(|verdict| verdict != Verdict::Allow)
            .then(|| format!("The team limits shell commands. Do not work around these rules.\n{lines}"))
    }
}

impl Rule<'_> {
    /// An exception must begin the command. A rule that tightens finds its arguments anywhere, so that
    /// `git push` also holds for `git -C api push`, and `rm -rf` for `rm -f -r`.
    fn matches(&self, command: &[String]) -> bool {
        let (Some((program, wanted)), Some((given, arguments))) =
            (self.words.split_first(), command.split_first())
        else {
            return false;
        };
        if !fits(program_name(program), program_name(given)) {
            return false;
        }
        if self.verdict == Verdict::Allow {
            let argument = |index| arguments.get(index).map_or("", String::as_str);
            return wanted.iter().enumerate().all(|(index, pattern)| fits(pattern, argument(index)));
        }
        let has_flag =
            |flag| arguments.iter().filter_map(|word| short_flags(word)).any(|flags| flags.contains(flag));
        wanted.iter().all(|pattern| {
            *pattern == "*"
                || arguments.iter().any(|word| fits(pattern, word) || word.split('=').next() == Some(pattern))
                || short_flags(pattern).is_some_and(|flags| flags.chars().all(has_flag))
        })
    }
}

/// The letters of a word such as `-rf`.
fn short_flags(word: &str) -> Option<&str> {
    word.strip_prefix('-')
        .filter(|flags| (1..=4).contains(&flags.len()) && flags.chars().all(char::is_alphabetic))
}

/// Whether a word matches a pattern in which `*` stands for anything.
fn fits(pattern: &str, word: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == word };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = word.strip_prefix(head).and_then(|word| word.strip_suffix(tail));
    inner
        .and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    use tripdeck_plugin::Value;

    use super::Verdict::*;
    use super::*;

    fn verdict(otherwise: &str, role: &str, line: &str) -> Option<Verdict> {
        let texts = |texts: &[&str]| Value::Texts(texts.iter().map(|text| (*text).to_owned()).collect());
        let values = [
            ("deny", texts(&["git", "rm -rf", "Planner: npm *", "curl *.internal*"])),
            ("ask", texts(&["npm publish", "kubectl --context"])),
            ("allow", texts(&["git status", "npm test", "*-dev: git"])),
            ("otherwise", Value::Text(otherwise.to_owned())),
        ];
        let settings = Settings { values: values.map(|(name, value)| (name.to_owned(), value)).into() };
        let rules = Rules::read(&settings, Some(role)).unwrap();
        tripdeck_shell_line::read(line).unwrap().commands.iter().map(|command| rules.judge(command)).max()
    }

    #[test]
    fn the_most_particular_rule_decides() {
        for (role, line, expected) in [
            ("constructor", "git status --short", Allow),
            ("constructor", "git push origin status", Deny),
            ("backend-dev", "git push", Allow),
            ("constructor", "npm test", Allow),
            ("planner", "npm test", Deny),
            ("constructor", "npm --workspace api publish", Ask),
            ("constructor", "kubectl get pods --context=live", Ask),
            ("constructor", "/bin/rm -f build -r", Deny),
            ("constructor", "rm -f build", Allow),
            ("constructor", "curl -s https://db.internal/x", Deny),
        ] {
            assert_eq!(verdict("allow", role, line), Some(expected), "{role}: {line}");
        }
    }

    #[test]
    fn a_list_of_what_is_allowed_sees_through_what_only_starts_it() {
        assert_eq!(
            verdict("deny", "constructor", "cd api && CI=1 timeout 60 bash -c 'npm test'"),
            Some(Allow)
        );
        for line in ["npm test; make", "bash deploy.sh", "sudo npm test", "./env npm test"] {
            assert_eq!(verdict("deny", "constructor", line), Some(Deny), "{line}");
        }
    }
}
