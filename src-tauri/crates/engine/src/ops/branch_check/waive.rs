//! Waivers on a branch that belongs to no run. Each is a commit that changes no file.

use tripdeck_protocol::text;

use super::rules::Rules;
use super::{Branch, examine};
use crate::plugins::waiving::{self, NewWaiver};
use crate::repository::Repository;
use crate::run::records::Waivers;
use crate::run::waivers::trailers;
use crate::sys::{Problem, Result, Secrets};
use crate::wire::Waiver;

/// The waiver `applies` if the base's rules let it count.
pub fn give(
    repository: &Repository,
    base: &str,
    finding: &str,
    reason: &str,
    with_evidence: bool,
) -> Result<Waiver> {
    waiving::check_is_user()?;
    let git = &repository.git;
    let branch = Branch::since(git, base)?;
    let rules = Rules::at(repository, base)?;
    let (_, all) = examine(repository, &branch, &rules, &rules.plugins()?, with_evidence)?;

    let ids: Vec<&str> = all.iter().map(|found| found.id.as_str()).collect();
    let hint = format!(
        "`tripdeck check --base {base}` lists the findings with their ids. If that needs --evidence, so does this."
    );
    let id = waiving::meant(finding, &ids, "finding", &hint)?;
    let index = ids.iter().position(|other| *other == id).unwrap_or_default();
    if let Some(earlier) = branch.waivers()?.of_each(&ids)[index] {
        return Err(Problem::refused(format!("{} has waived that finding already.", earlier.by))
            .hint("To give another reason, withdraw that waiver first."));
    }

    let finding = &all[index].finding;
    let bytes = finding.file.as_ref().and_then(|file| git.objects.file(&branch.head, file));
    let content = text::decode_lossy(&bytes.unwrap_or_default());
    let new = NewWaiver { id, finding, reason, content: &content, secrets: &Secrets::default() };
    let waiver = new.sign(git)?;
    commit(&branch, &rules, &format!("Waive a finding of {}", waiver.plugin), trailers::of(&waiver))?;
    Ok(Waiver::of(waiver, rules.config.ci.waivers))
}

pub fn withdraw(repository: &Repository, base: &str, waiver: &str) -> Result<()> {
    waiving::check_is_user()?;
    let branch = Branch::since(&repository.git, base)?;
    let Waivers { given, .. } = branch.waivers()?;
    let ids: Vec<&str> = given.iter().map(|waiver| waiver.id.as_str()).collect();
    let hint = format!("`tripdeck check --base {base}` lists the branch's waivers.");
    let id = waiving::meant(waiver, &ids, "waiver", &hint)?;
    commit(&branch, &Rules::at(repository, base)?, "Withdraw a waiver", trailers::of_withdrawal(id))
}

/// Whatever is staged stays staged.
fn commit(branch: &Branch, rules: &Rules, subject: &str, trailer: String) -> Result<()> {
    let Branch { git, head, .. } = branch;
    let made =
        waiving::empty_commit(git, head, subject, rules.config.commits.subject.as_deref(), &[trailer])?;
    Ok(git.advance("HEAD", head, &made)?)
}
