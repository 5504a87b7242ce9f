//! Turns a review comment into one of the team's rules: an agent drafts it, Tripdeck tries it, and the user agrees to it.

mod draft;
mod remark;
mod rulebook;

use indexmap::IndexSet;
use tripdeck_protocol::Comment;

use self::remark::Remark;
use self::rulebook::Rulebook;
use super::replay;
use crate::config::FILE_NAME;
use crate::repository::{OwnRun, Repository};
use crate::sys::{Problem, Result};
use crate::wire::{AddedRule, RuleDraft, RuleTrial};

/// Without `agent`, the one that was chosen for the run drafts it, or else the Architect's.
pub fn draft(run: &OwnRun, comment: &Comment, agent: Option<String>) -> Result<RuleDraft> {
    if comment.text.trim().is_empty() {
        return Err(Problem::refused("The comment is blank.").hint("Say what must never happen again."));
    }
    let remark = Remark::of(run, comment)?;
    draft::ask(run, &remark, &rulebooks(run, &remark.repository)?, agent)
}

/// Fails if the rule could not be added. Nothing changes.
pub fn try_out(run: &OwnRun, comment: &Comment, rule: &str) -> Result<RuleTrial> {
    let remark = Remark::of(run, comment)?;
    let books = rulebooks(run, &remark.repository)?;
    let probe = books.own.probe(rule)?;
    let mut effects = Vec::new();
    for book in books.all() {
        book.with(rule)?;
        effects.extend(book.effects(rule));
    }
    let effects = IndexSet::<String>::from_iter(effects).into_iter().collect();

    let mut caught = remark.caught_by(&probe)?;
    replay::add_lines(&mut caught, &remark.span, &replay::secrets(&remark.repository)?);
    // That the rules were edited is not this rule's finding.
    let replay = replay::of(&remark.repository, &probe, replay::USUAL_COMMITS, Some(&books.own.path))?;
    Ok(RuleTrial { caught, replay, effects })
}

/// Writes the rule, and installs and enables the plugin if need be. Repeating it adds nothing.
pub fn add(run: &OwnRun, comment: &Comment, rule: &str) -> Result<AddedRule> {
    let repository = remark::repository_of(run, comment)?;
    let books = rulebooks(run, &repository)?;
    books.own.probe(rule)?;
    books.all().try_for_each(|book| book.with(rule).map(drop))?;
    books.all().try_for_each(|book| book.add(rule))?;

    let git = &repository.git;
    let mut to_commit = vec![books.own.path.clone()];
    if !rulebook::is_enabled_at_head(git) {
        to_commit.push(FILE_NAME.to_owned());
    }
    Ok(AddedRule { ignored: git.ignored_among(&to_commit)?, to_commit })
}

struct Rulebooks {
    /// The repository's, for its runs and its CI.
    own: Rulebook,
    /// A ticket takes its plugins from there.
    workspace: Option<Rulebook>,
}

impl Rulebooks {
    fn all(&self) -> impl Iterator<Item = &Rulebook> {
        [&self.own].into_iter().chain(&self.workspace)
    }
}

fn rulebooks(run: &OwnRun, repository: &Repository) -> Result<Rulebooks> {
    let open = |root| Rulebook::open(&repository.engine, root);
    let home = run.home();
    Ok(Rulebooks {
        own: open(&repository.git.root)?,
        workspace: if home == repository.git.root { None } else { Some(open(&home)?) },
    })
}
