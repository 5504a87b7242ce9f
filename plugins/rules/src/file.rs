//! Reads the rules file, and names the line of any mistake in it.

use serde::Deserialize;
use toml::Spanned;
use tripdeck_plugin::Globs;

use crate::examples::{Example, Examples};
use crate::pattern::Pattern;
use crate::rule::{Kind, Level, Paths, Roles, Rule, Scope};

/// With these, no answer outgrows what Tripdeck takes from a plugin.
const MOST_RULES: usize = 500;
const LONGEST_NAME: usize = 64;
const LONGEST_TEXT: usize = 1000;

type Result<T> = std::result::Result<T, Mistake>;

pub struct Mistake {
    /// In bytes.
    offset: usize,
    cause: String,
}

impl Mistake {
    pub fn in_rule(offset: usize, name: &str, cause: &str) -> Self {
        Self { offset, cause: format!("in the rule `{name}`, {cause}") }
    }

    pub fn in_words(&self, path: &str, text: &str) -> String {
        let line = 1 + text.bytes().take(self.offset).filter(|byte| *byte == b'\n').count();
        format!("{path}, line {line}: {}.", self.cause)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    rule: Vec<Spanned<Written>>,
}

/// A rule as the file has it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table under [[rule]]")]
struct Written {
    name: Spanned<String>,
    message: Spanned<String>,
    fix: Option<Spanned<String>>,
    #[serde(default)]
    severity: Level,
    forbid: Option<Spanned<String>>,
    unless: Option<Spanned<String>>,
    require: Option<Spanned<String>>,
    when: Option<Spanned<String>>,
    paths: Option<Spanned<List>>,
    new_files: Option<Spanned<bool>>,
    protect: Option<Spanned<List>>,
    roles: Option<Spanned<List>>,
    except_roles: Option<Spanned<List>>,
    if_changed: Option<Spanned<List>>,
    then_change: Option<Spanned<List>>,
    #[serde(default)]
    catches: Vec<Spanned<Example>>,
    #[serde(default)]
    passes: Vec<Spanned<Example>>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "this is neither a string nor a list of strings")]
enum List {
    One(String),
    Many(Vec<String>),
}

/// Every call reads the file again, so it names the severities that it needs.
pub fn read(text: &str, is_wanted: impl Fn(Level) -> bool) -> Result<Vec<Rule>> {
    let file: File = toml::from_str(text).map_err(|error| {
        let mut cause = error.message().trim_end_matches('.').replace(" field ", " key ");
        if cause.contains("escape") {
            cause += ". Put a pattern in single quotes, where a backslash is itself";
        }
        if cause.contains("sequence, expected a string") {
            cause += ". Join several patterns with |, as in 'one|two'";
        }
        if cause.contains("map, expected a sequence") {
            cause += ". A rule begins with [[rule]], and examples are in a list";
        }
        Mistake { offset: error.span().map_or(0, |span| span.start), cause }
    })?;
    let mut rules: Vec<Rule> = Vec::new();
    for written in file.rule.into_iter().filter(|rule| is_wanted(rule.get_ref().severity)) {
        let offset = written.span().start;
        if rules.len() == MOST_RULES {
            return Err(Mistake { offset, cause: format!("a file can have {MOST_RULES} rules at most") });
        }
        let rule = written.into_inner().into_rule(offset)?;
        if rules.iter().any(|earlier| earlier.name == rule.name) {
            return Err(Mistake { offset, cause: format!("an earlier rule is also called `{}`", rule.name) });
        }
        rules.push(rule);
    }
    Ok(rules)
}

fn start<T>(value: &Option<Spanned<T>>) -> Option<usize> {
    value.as_ref().map(|value| value.span().start)
}

impl Written {
    fn into_rule(self, offset: usize) -> Result<Rule> {
        let name = self.name.get_ref().clone();
        let is_allowed = |c: char| c.is_alphanumeric() || ['-', '_'].contains(&c);
        if !(1..=LONGEST_NAME).contains(&name.len()) || !name.chars().all(is_allowed) {
            let cause = format!("a name is up to {LONGEST_NAME} letters, digits and hyphens, as in no-print");
            return Err(Mistake { offset: self.name.span().start, cause });
        }
        let rule = Rule {
            name,
            message: self.sentence("message", &self.message)?,
            fix: self.fix.as_ref().map(|fix| self.sentence("fix", fix)).transpose()?,
            level: self.severity,
            kind: self.kind(offset)?,
            examples: Examples { catches: self.catches, passes: self.passes },
            offset,
        };
        if rule.level == Level::Warning && rule.depends_on_role() {
            let cause = "the severity must be \"error\" or \"ask\", since it names roles";
            return Err(Mistake::in_rule(offset, &rule.name, cause));
        }
        Ok(rule)
    }

    fn mistake(&self, offset: usize, cause: &str) -> Mistake {
        Mistake::in_rule(offset, self.name.get_ref(), cause)
    }

    fn kind(&self, offset: usize) -> Result<Kind> {
        let (key, kind) = match (&self.forbid, &self.require, &self.protect, &self.if_changed) {
            (Some(forbid), None, None, None) => {
                let pattern = self.pattern("forbid", forbid)?;
                let unless = self.unless.as_ref().map(|it| self.pattern("unless", it)).transpose()?;
                ("forbid", Kind::Forbid { scope: self.scope()?, pattern, unless })
            }
            (None, Some(require), None, None) => {
                let pattern = self.pattern("require", require)?;
                let when = self.when.as_ref().map(|it| self.pattern("when", it)).transpose()?;
                ("require", Kind::Require { scope: self.scope()?, pattern, when })
            }
            (None, None, Some(protect), None) => {
                ("protect", Kind::Protect { paths: self.paths("protect", protect)?, roles: self.roles()? })
            }
            (None, None, None, Some(if_changed)) => {
                let missing = || self.mistake(offset, "`if_changed` needs `then_change`");
                let then_change =
                    self.paths("then_change", self.then_change.as_ref().ok_or_else(missing)?)?;
                (
                    "if_changed",
                    Kind::Together { if_changed: self.paths("if_changed", if_changed)?, then_change },
                )
            }
            _ => {
                let cause = "there must be exactly one of `forbid`, `require`, `protect` and `if_changed`";
                return Err(self.mistake(offset, cause));
            }
        };
        self.refuse_strays(key)?;
        Ok(kind)
    }

    /// A key that its kind of rule would pass over makes the rule mean something else than it says.
    fn refuse_strays(&self, kind: &str) -> Result<()> {
        let keys: [(&str, Option<usize>, &[&str]); 7] = [
            ("unless", start(&self.unless), &["forbid"]),
            ("when", start(&self.when), &["require"]),
            ("paths", start(&self.paths), &["forbid", "require"]),
            ("new_files", start(&self.new_files), &["forbid", "require"]),
            ("roles", start(&self.roles), &["protect"]),
            ("except_roles", start(&self.except_roles), &["protect"]),
            ("then_change", start(&self.then_change), &["if_changed"]),
        ];
        for (key, offset, kinds) in keys {
            if let Some(offset) = offset
                && !kinds.contains(&kind)
            {
                let cause = format!("`{key}` goes with `{}`, not with `{kind}`", kinds.join("` or `"));
                return Err(self.mistake(offset, &cause));
            }
        }
        Ok(())
    }

    /// On one line.
    fn sentence(&self, key: &str, text: &Spanned<String>) -> Result<String> {
        let sentence = text.get_ref().split_whitespace().collect::<Vec<_>>().join(" ");
        if !(1..=LONGEST_TEXT).contains(&sentence.len()) {
            let cause = format!("`{key}` must not be blank or longer than {LONGEST_TEXT} bytes");
            return Err(self.mistake(text.span().start, &cause));
        }
        Ok(sentence)
    }

    fn pattern(&self, key: &str, source: &Spanned<String>) -> Result<Pattern> {
        Pattern::new(source.get_ref())
            .map_err(|cause| self.mistake(source.span().start, &format!("`{key}` {cause}")))
    }

    fn list(&self, key: &str, list: &Spanned<List>) -> Result<Vec<String>> {
        match list.get_ref() {
            List::One(item) => Ok(vec![item.clone()]),
            List::Many(items) if items.is_empty() => {
                Err(self.mistake(list.span().start, &format!("`{key}` is empty")))
            }
            List::Many(items) => Ok(items.clone()),
        }
    }

    fn paths(&self, key: &str, list: &Spanned<List>) -> Result<Paths> {
        let written = self.list(key, list)?;
        let mistake = |cause: &str| self.mistake(list.span().start, cause);
        if written.iter().all(|path| path.trim_start().starts_with('!')) {
            return Err(mistake(&format!(
                "`{key}` has only exceptions, and so matches nothing. Begin it with \"**\""
            )));
        }
        if written.iter().any(|path| path.replace("\\[", "").replace("\\]", "").contains('\\')) {
            return Err(mistake(&format!("`{key}` has a backslash. Write paths as in .gitignore, with /")));
        }
        Ok(Paths { globs: Globs::new(&written).map_err(|cause| mistake(&cause))?, written })
    }

    fn scope(&self) -> Result<Scope> {
        Ok(Scope {
            paths: self.paths.as_ref().map(|paths| self.paths("paths", paths)).transpose()?,
            new_files: self.new_files.as_ref().is_some_and(|flag| *flag.get_ref()),
        })
    }

    fn roles(&self) -> Result<Roles> {
        match (&self.roles, &self.except_roles) {
            (None, None) => Ok(Roles::All),
            (Some(roles), None) => self.list("roles", roles).map(Roles::Only),
            (None, Some(roles)) => self.list("except_roles", roles).map(Roles::Except),
            (Some(_), Some(roles)) => {
                Err(self.mistake(roles.span().start, "there can be `roles` or `except_roles`, but not both"))
            }
        }
    }
}
