//! A plan's slices: which paths each piece of the work writes.

use serde::Deserialize;

use super::Fault;
use super::mailbox::PLAN;
use crate::text::{excerpt, pattern};

/// Keys that are not known here are allowed, since later tools add their own.
#[derive(Debug, Clone, Deserialize)]
pub(super) struct Planned {
    pub id: String,
    writes: Option<Vec<String>>,
    pub repo: Option<String>,
    status: Option<String>,
    iteration: Option<u32>,
}

#[derive(Deserialize)]
struct Block {
    slices: Option<Vec<Planned>>,
}

impl Planned {
    fn paths(&self) -> impl Iterator<Item = &String> {
        self.writes.iter().flatten().filter(|path| !path.starts_with("api:"))
    }

    pub fn is_here(&self) -> bool {
        self.repo.as_deref().is_none_or(|repo| repo.trim_end_matches('/') == ".")
    }

    /// Whether it is this iteration's work.
    pub fn is_current(&self, iteration: u32) -> bool {
        self.status.as_ref().is_none_or(|status| !status.eq_ignore_ascii_case("planned"))
            && self.iteration.is_none_or(|own| own == iteration)
    }

    /// Whether it writes anything but names of interfaces and files of the mailbox.
    pub fn writes_code(&self, mailbox: &str) -> bool {
        self.paths().any(|path| !covers("loop", path) && !covers(mailbox, path))
    }

    /// The length of its most exact entry for `path`, if it has one.
    pub fn claim(&self, path: &str) -> Option<usize> {
        self.paths().filter(|entry| self.is_here() && covers(entry, path)).map(String::len).max()
    }
}

/// A folder covers everything below it, and `*` stands for part of a name.
pub(super) fn covers(entry: &str, path: &str) -> bool {
    let tidy = |path: &str| path.trim().trim_start_matches("./").trim_end_matches('/').to_owned();
    let entry = tidy(entry);
    let path = tidy(path);
    if !entry.contains('*') {
        return entry.is_empty() || entry == "." || path == entry || path.starts_with(&format!("{entry}/"));
    }
    let glob =
        regex::escape(&entry).replace(r"\*\*/", "(?:.*/)?").replace(r"\*\*", ".*").replace(r"\*", "[^/]*");
    regex::Regex::new(&format!("^{glob}(?:/|$)")).is_ok_and(|glob| glob.is_match(&path))
}

pub(super) fn is_inside(path: &str) -> bool {
    !path.starts_with(['/', '~']) && path.split('/').all(|part| part != "..")
}

/// The first `yaml` fence with a `slices:` key; `None` if the plan has none.
pub(super) fn parse(plan: &str) -> Result<Option<Vec<Planned>>, Fault> {
    let fences =
        pattern!(r"(?ims)^[ \t]*(?:`{3,}|~{3,})[ \t]*ya?ml[ \t]*\n(.*?)(?:^[ \t]*(?:`{3,}|~{3,})|\z)");
    let mut blocks = fences.captures_iter(plan).filter_map(|parts| parts.get(1));
    let Some(block) = blocks.find(|block| pattern!(r"(?m)^\s*slices\s*:").is_match(block.as_str())) else {
        return Ok(None);
    };
    let above = plan[..block.start()].matches('\n').count();
    let fault = |line: usize, cause: String| Fault {
        file: PLAN,
        line: above + line.max(1),
        message: format!("The slices block is malformed: {cause}."),
    };
    let line_of =
        |word: &str| block.as_str().lines().position(|line| line.contains(word)).map_or(1, |index| index + 1);
    let slices = serde_saphyr::from_str::<Block>(block.as_str()).map_err(|error| {
        let said = error.to_string();
        let said = pattern!(r"^error: |line \d+,? column \d+:? ?| at $")
            .replace_all(said.lines().next().unwrap_or_default(), "");
        fault(error.location().map_or(1, |place| place.line() as usize), excerpt(&said, 160))
    })?;
    let slices = slices.slices.unwrap_or_default();
    for (index, slice) in slices.iter().enumerate() {
        let id = excerpt(&slice.id, 60);
        let cause = if !pattern!(r"^[a-z0-9]+(?:-[a-z0-9]+)*$").is_match(&slice.id) {
            format!("the id `{id}` is not in lower case with hyphens")
        } else if slices[..index].iter().any(|earlier| earlier.id == slice.id) {
            format!("the id `{id}` is used twice")
        } else if slice.writes.is_none() {
            format!("`{id}` has no list `writes`")
        } else {
            continue;
        };
        return Err(fault(line_of(&slice.id), cause));
    }
    Ok(Some(slices))
}

/// Whether the Lead sends the work to evaluation without building anything.
pub(super) fn recommends_stopping(plan: &str) -> bool {
    plan.lines().take(15).any(|line| pattern!(r"(?i)^\W*recommendation\W+(?:ship|blocked)\b").is_match(line))
}
