//! `VERDICT.md`. Its first line decides; its prose is only ever shown or compared.

use std::collections::BTreeSet;

use super::Fault;
use super::mailbox::VERDICT;
use super::view::Criterion;
use crate::text::{excerpt, lines, one_line, pattern, section};

/// The words by which the runner's warning is known.
pub(super) const UNCOMMITTED: &str = "Evaluator also saw the person's uncommitted changes to";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Word {
    Ship,
    Iterate,
    NeedsHuman,
    Blocked,
}

impl Word {
    const ALL: [Self; 4] = [Self::Ship, Self::Iterate, Self::NeedsHuman, Self::Blocked];

    pub fn label(self) -> &'static str {
        match self {
            Self::Ship => "SHIP",
            Self::Iterate => "ITERATE",
            Self::NeedsHuman => "NEEDS_HUMAN",
            Self::Blocked => "BLOCKED",
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Verdict {
    pub word: Word,
    /// `design`, or `local:` and paths with commas between them.
    pub scope: Option<String>,
    /// Everything below the first line.
    pub text: String,
}

impl Verdict {
    /// `None` while there is no verdict.
    pub fn parse(text: &str) -> Result<Option<Self>, Fault> {
        let mut all = text.lines().enumerate().skip_while(|(_, line)| line.trim().is_empty());
        let Some((index, first)) = all.next() else { return Ok(None) };
        let fault = |message: String| Fault { file: VERDICT, line: index + 1, message };
        let words = "SHIP, ITERATE, NEEDS_HUMAN or BLOCKED";
        let parts =
            pattern!(r"(?i)^\s*(?:#+\s*)?verdict\s*:\s*(needs[ _-]human\b|[\w-]*)(.*)$").captures(first);
        let Some(parts) = parts else {
            let first = excerpt(first, 60);
            return Err(fault(format!("The first line is `{first}`, but must be `VERDICT: ` and {words}.")));
        };
        let said = parts[1].to_uppercase().replace([' ', '-'], "_");
        // Later versions of the original tools put this in place of an empty file.
        if said == "NONE" {
            return Ok(None);
        }
        let Some(word) = Word::ALL.into_iter().find(|word| word.label() == said) else {
            let said = excerpt(&format!("{}{}", &parts[1], &parts[2]), 40);
            return Err(fault(format!("`{said}` is not a verdict. It must be {words}.")));
        };
        let scope = scope(word, parts[2].trim()).map_err(fault)?;
        let text = all.map(|(_, line)| line).collect::<Vec<_>>().join("\n").trim().to_owned();
        Ok(Some(Self { word, scope, text }))
    }

    /// The first line, less `VERDICT: `.
    pub fn ruling(&self) -> String {
        let scope = self.scope.as_ref().map(|scope| format!(" scope={scope}")).unwrap_or_default();
        format!("{}{scope}", self.word.label())
    }

    /// The paths that a repair may change.
    pub fn local_paths(&self) -> Option<&str> {
        self.scope.as_ref()?.strip_prefix("local:")
    }

    /// The iteration that its title names.
    pub fn iteration(&self) -> Option<u32> {
        pattern!(r"(?im)^#\s+verdict\W+iteration\s+(\d+)").captures(&self.text)?[1].parse().ok()
    }

    pub fn tree(&self) -> Option<&str> {
        Some(pattern!(r"(?m)^Tree: (\S+)$").captures(&self.text)?.get(1)?.as_str())
    }

    pub fn commits(&self) -> Vec<String> {
        let found = pattern!(r"(?im)^\s*(?:- )?commit:\s*`?([0-9a-f]{7,64})\b").captures_iter(&self.text);
        found.map(|parts| parts[1].to_owned()).collect()
    }

    /// Its text without the lines that are the runner's to write.
    pub fn prose(&self) -> String {
        let own = pattern!(r"(?i)^\s*(?:(?:- )?commit:|tree:\s*\S+$|#\s+verdict\W*(?:iteration\b.*)?$)");
        self.text.lines().filter(|line| !own.is_match(line)).collect::<Vec<_>>().join("\n").trim().to_owned()
    }

    pub fn section(&self, names: &[&str]) -> Option<String> {
        section(&self.prose(), names)
    }

    pub fn human_check(&self) -> Option<String> {
        self.section(&["human check"])
    }

    pub fn criteria(&self) -> Vec<Criterion> {
        self.criteria_under("criteria").into_iter().chain(self.criteria_under("failing checks")).collect()
    }

    /// The names of those that Tripdeck has put ahead of the Evaluator's text.
    pub fn failing_checks(&self) -> Vec<String> {
        let all = self.criteria_under("failing checks");
        all.iter().filter_map(|found| found.name.strip_prefix("check ")).map(str::to_owned).collect()
    }

    fn criteria_under(&self, heading: &str) -> Vec<Criterion> {
        let text = self.section(&[heading]).unwrap_or_default();
        lines(&text).iter().filter(|line| !line.opaque).filter_map(|line| criterion(&line.plain())).collect()
    }

    /// The names of the failing criteria, as they are written.
    pub fn failed_names(&self) -> Vec<String> {
        self.criteria().into_iter().filter(|found| !found.passed).map(|found| found.name).collect()
    }

    /// The failing criteria, spelt so that two verdicts can be compared.
    pub fn failing(&self) -> BTreeSet<String> {
        self.failed_names().iter().map(|name| key(name)).collect()
    }
}

pub(super) fn key(name: &str) -> String {
    one_line(&name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "))
}

fn criterion(line: &str) -> Option<Criterion> {
    let line = pattern!(r"^(?:\|\s*)?(?:\d+[.)]\s+|\[[ xX]\]\s+)?[\p{So}\x{FE0F}\s]*").replace(line, "");
    let after = pattern!(
        r"(?i)^(?<name>.+?)\s*(?:[:：|—–]|\s-|->|→)[\p{So}\x{FE0F}\s]*(?<result>pass|fail)(?:ed|es|s)?\b"
    );
    let before = pattern!(r"^\[?(?<result>PASS|FAIL)\]?\s*[:|—–-]?\s*(?<name>[^:|—–]+)");
    let parts = before.captures(&line).or_else(|| after.captures(&line))?;
    Some(Criterion {
        name: excerpt(&parts["name"], 120),
        passed: parts["result"].eq_ignore_ascii_case("pass"),
        seen: crate::criteria::remark(&line[parts.get(0)?.end()..]),
    })
}

fn scope(word: Word, rest: &str) -> Result<Option<String>, String> {
    if !pattern!(r"(?i)\bscope\s*=").is_match(rest) {
        return Ok(None);
    }
    if word != Word::Iterate {
        return Err(format!("Only ITERATE takes a scope, and this is {}.", word.label()));
    }
    if pattern!(r"(?i)^scope=design(?:\s|$)").is_match(rest) {
        return Ok(Some("design".to_owned()));
    }
    let paths =
        pattern!(r"(?i)^scope=local:([^\s,]+(?:,[^\s,]+)*)$").captures(rest).map(|parts| parts[1].to_owned());
    let inside = |paths: &String| paths.split(',').all(super::slices::is_inside);
    paths.filter(inside).map(|paths| Some(format!("local:{paths}"))).ok_or_else(|| {
        format!(
            "`{}` is not a valid scope. Write `scope=design`, or `scope=local:a.rs,b/` with paths from the repository's \
             root, no spaces, and nothing after them.",
            excerpt(rest, 60)
        )
    })
}
