//! Reads a CODEOWNERS file as GitHub or GitLab does.

use glob::{MatchOptions, Pattern};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Forge {
    GitHub,
    GitLab,
}

pub struct CodeOwners {
    /// The first has the lines above any heading, and on GitHub all of them.
    sections: Vec<Section>,
    /// The numbers of the lines that cannot be read.
    pub invalid: Vec<u32>,
}

#[derive(Default)]
struct Section {
    name: String,
    is_optional: bool,
    rules: Vec<Rule>,
}

struct Rule {
    /// It applies if any of them matches.
    patterns: Vec<Pattern>,
    /// What every path that it applies to contains, which is much quicker to test.
    literal: String,
    is_exclusion: bool,
    owners: Vec<String>,
}

struct Heading<'a> {
    name: &'a str,
    is_optional: bool,
    rest: &'a str,
}

/// Whether a file has what only GitLab reads: a section, an exclusion or a role.
pub fn has_gitlab_syntax(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.starts_with('#'));
    lines.any(|line| heading(line).is_some() || line.starts_with('!') || line.contains(" @@"))
}

impl CodeOwners {
    pub fn parse(text: &str, forge: Forge) -> Self {
        let mut file = Self { sections: vec![Section::default()], invalid: Vec::new() };
        let mut current = 0;
        let mut defaults = Vec::new();
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if let Some(heading) = heading(line).filter(|_| forge == Forge::GitLab) {
                current = file.section(&heading);
                defaults = owners_in(heading.rest, forge);
                continue;
            }
            let (written, rest) = split(line);
            let own = owners_in(rest, forge);
            match Rule::new(&written, if own.is_empty() { defaults.clone() } else { own }, forge) {
                // With a misspelt owner it would leave its files with none.
                Some(rule) if !rule.owners.is_empty() || rest.is_empty() || rest.starts_with('#') => {
                    file.sections[current].rules.push(rule);
                }
                _ => file.invalid.push(number),
            }
        }
        file
    }

    /// Headings of one name make one section, which is optional only if all of them are.
    fn section(&mut self, heading: &Heading) -> usize {
        let name = heading.name.to_lowercase();
        let index = self.sections.iter().position(|section| section.name == name).unwrap_or_else(|| {
            self.sections.push(Section { name, is_optional: true, rules: Vec::new() });
            self.sections.len() - 1
        });
        self.sections[index].is_optional &= heading.is_optional;
        index
    }

    /// The groups whose approval a change to this path needs. Any one member can speak for a group.
    pub fn groups_of(&self, path: &str) -> Vec<&[String]> {
        let mut groups = Vec::new();
        for section in self.sections.iter().filter(|section| !section.is_optional) {
            if section.rules.iter().any(|rule| rule.is_exclusion && rule.applies_to(path)) {
                continue;
            }
            let last = section.rules.iter().rfind(|rule| rule.applies_to(path));
            groups.extend(last.map(|rule| rule.owners.as_slice()).filter(|owners| !owners.is_empty()));
        }
        groups
    }
}

impl Rule {
    fn new(written: &str, owners: Vec<String>, forge: Forge) -> Option<Self> {
        let (written, is_exclusion) = written.strip_prefix('!').map_or((written, false), |rest| (rest, true));
        if is_exclusion && forge == Forge::GitHub {
            return None;
        }
        let name = written.trim_matches('/');
        // On GitHub a `/` in the middle also ties a pattern to the root, as in `.gitignore`.
        let is_rooted = written.starts_with('/') || (forge == Forge::GitHub && name.contains('/'));
        let parts: Vec<String> = name.split('/').map(|part| as_glob(part, forge)).collect();
        let own = format!("{}{}", if is_rooted { "" } else { "**/" }, parts.join("/"));
        let below = if name.is_empty() { "**".to_owned() } else { format!("{own}/**/*") };
        let patterns = match forge {
            _ if written.ends_with('/') => vec![below],
            Forge::GitHub if !written.ends_with("/*") => vec![own, below],
            // There `**` crosses folders only if a `/` follows it.
            Forge::GitLab if own.ends_with("**") => vec![own[..own.len() - 1].to_owned()],
            _ => vec![own],
        };
        let plain = name.split('[').next().unwrap_or_default().split(['*', '?', '/']);
        Some(Self {
            patterns: patterns.iter().map(|pattern| Pattern::new(pattern).ok()).collect::<Option<_>>()?,
            literal: plain.max_by_key(|part| part.len()).unwrap_or_default().to_owned(),
            is_exclusion,
            owners,
        })
    }

    fn applies_to(&self, path: &str) -> bool {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        path.contains(&self.literal)
            && self.patterns.iter().any(|pattern| pattern.matches_with(path, options))
    }
}

/// Within a name `**` is `*`. GitHub has no ranges, so there `[id]` is a folder's name.
fn as_glob(part: &str, forge: Forge) -> String {
    if part == "**" {
        return part.to_owned();
    }
    let mut glob = String::new();
    for character in part.chars() {
        match character {
            '*' if glob.ends_with('*') => {}
            '[' | ']' if forge == Forge::GitHub => glob.extend(['[', character, ']']),
            _ => glob.push(character),
        }
    }
    glob
}

/// As in `^[Name][2] @owner`.
fn heading(line: &str) -> Option<Heading<'_>> {
    let (line, is_optional) = line.strip_prefix('^').map_or((line, false), |rest| (rest, true));
    let (name, mut rest) = line.strip_prefix('[')?.split_once(']')?;
    if let Some((_approvals, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        rest = after;
    }
    let is_heading = !name.trim().is_empty() && rest.chars().next().is_none_or(char::is_whitespace);
    is_heading.then_some(Heading { name: name.trim(), is_optional, rest })
}

/// The pattern, in which `\` keeps a space, and what follows it.
fn split(line: &str) -> (String, &str) {
    let mut pattern = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next().filter(|character| !character.is_whitespace()) {
        pattern.extend(if character == '\\' { characters.next() } else { Some(character) });
    }
    (pattern, characters.as_str().trim())
}

/// GitLab has no comments at the end of a line, and takes whoever is named there for an owner.
fn owners_in(text: &str, forge: Forge) -> Vec<String> {
    let words = text.split_whitespace().take_while(|word| forge == Forge::GitLab || !word.starts_with('#'));
    words.filter(|word| word.contains('@')).map(|word| word.trim_end_matches(',').to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn owners(text: &str, forge: Forge, path: &str) -> String {
        let file = CodeOwners::parse(text, forge);
        file.groups_of(path).iter().map(|group| group.join(" ")).collect::<Vec<_>>().join(", ")
    }

    #[test]
    fn each_forge_reads_a_pattern_in_its_own_way() {
        for (pattern, path, on_github, on_gitlab) in [
            ("*", "a/.b", true, true),
            ("*.js", "a/b.js", true, true),
            ("/*.js", "a/b.js", false, false),
            ("/build/logs/", "build/logs/a/b", true, true),
            ("apps/", "x/apps/a", true, true),
            ("apps/", "x/apps", false, false),
            ("docs/*", "docs/a.md", true, true),
            ("docs/*", "docs/deep/a.md", false, false),
            ("docs/*", "x/docs/a.md", false, true),
            ("/docs", "docs/a.md", true, false),
            ("/docs", "docs2/a.md", false, false),
            ("**/logs", "a/logs/b", true, false),
            ("/docs/**", "docs/a/b.md", true, false),
            ("/docs/**/*.md", "docs/b.md", true, true),
            ("/src/**.rs", "src/a.rs", true, true),
            ("/app/[id]/", "app/[id]/page.tsx", true, false),
            ("/v[12]/", "v1/a", false, true),
            ("my\\ files/", "my files/a", true, true),
            ("README.md", "readme.md", false, false),
        ] {
            let found = [Forge::GitHub, Forge::GitLab]
                .map(|forge| owners(&format!("{pattern} @a"), forge, path) == "@a");
            assert_eq!(found, [on_github, on_gitlab], "{pattern} {path}");
        }
    }

    #[test]
    fn on_github_the_last_line_that_matches_decides() {
        let text =
            "* @all\n/apps/\t@a b@example.org # ask @nobody\n/apps/free\n/apps/typo nobody\n!/apps/x @c";
        let of = |path| owners(text, Forge::GitHub, path);
        assert_eq!(["a", "apps/x", "apps/free/a"].map(of), ["@all", "@a b@example.org", ""]);
        assert_eq!(of("apps/typo"), "@a b@example.org");
        assert_eq!(CodeOwners::parse(text, Forge::GitHub).invalid, [4, 5]);
    }

    #[test]
    fn on_gitlab_each_required_section_has_its_say() {
        let text =
            "* @all\n!*.lock\n[Docs][2] @writers\n*.md\n^[Style] @critics\n*\n[docs]\nREADME.md @@maintainer";
        assert!(has_gitlab_syntax(text) && !has_gitlab_syntax("# [Docs]\n[id]/page.tsx @a"));
        let of = |path| owners(text, Forge::GitLab, path);
        assert_eq!(["a.md", "README.md", "a.lock"].map(of), ["@all, @writers", "@all, @@maintainer", ""]);
    }
}
