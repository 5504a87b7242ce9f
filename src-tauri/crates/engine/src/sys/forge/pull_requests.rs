//! Finds, opens and reads pull requests.

use std::path::Path;

use serde::Deserialize;

use super::comments::Account;
use super::{Route, gh, limits};
use crate::sys::{Code, Problem, Result};

/// It has only the fields that were asked for.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PullRequest {
    pub number: u32,
    pub url: String,
    pub title: String,
    pub body: String,
    pub base_ref_name: String,
    pub head_ref_name: String,
    pub head_ref_oid: String,
    pub(super) head_repository_owner: Option<Account>,
    pub(super) is_cross_repository: bool,
    /// `OPEN`, `CLOSED` or `MERGED`.
    pub state: String,
    /// `MERGEABLE`, `CONFLICTING`, or `UNKNOWN` while GitHub works it out.
    pub mergeable: String,
    pub merge_commit: Option<Commit>,
}

#[derive(Debug, Clone, Deserialize)]
pub struct Commit {
    pub oid: String,
}

fn list_open(folder: &Path, options: &[&str]) -> Result<Vec<PullRequest>> {
    let fields = "number,url,baseRefName,headRefName,headRepositoryOwner,isCrossRepository";
    let list = ["pr", "list", "--state", "open", "--limit", "1000", "--json", fields];
    gh::json(folder, &[&list, options].concat())
}

/// Everybody's. [`Route::is_source_of`] tells the user's own from a stranger's.
pub fn all_open(folder: &Path) -> Result<Vec<PullRequest>> {
    list_open(folder, &[])
}

/// The open pull request of a branch that was pushed along `route`.
pub fn open_for(folder: &Path, route: &Route, branch: &str) -> Result<Option<PullRequest>> {
    let repository = route.repository_options();
    // `--head` takes no owner, and matches that name in every fork.
    let mut options = vec!["--head", branch];
    options.extend(repository.iter().map(String::as_str));
    Ok(list_open(folder, &options)?.into_iter().find(|found| route.is_source_of(found)))
}

/// Returns its address.
pub fn create(
    folder: &Path,
    route: &Route,
    base: &str,
    branch: &str,
    (title, body): (&str, &str),
) -> Result<String> {
    let head = route.head_label(branch);
    let title = limits::title(title);
    let repository = route.repository_options();
    let mut arguments =
        vec!["pr", "create", "--base", base, "--head", &head, "--title", &title, "--body-file", "-"];
    arguments.extend(repository.iter().map(String::as_str));

    let said = gh::text(folder, &arguments, &limits::body(body))?;
    let address = said.lines().rfind(|line| line.starts_with("http")).map(str::to_owned);
    address.ok_or_else(|| Problem::new(Code::System, format!("`gh` named no pull request: {said}")))
}

pub fn view(folder: &Path, number: u32) -> Result<PullRequest> {
    let fields = "url,title,body,baseRefName,headRefName,headRefOid";
    gh::json(folder, &["pr", "view", &number.to_string(), "--json", fields])
}

/// Whether a pull request is open, closed or merged, which commit is its last, and whether it conflicts.
pub fn standing(folder: &Path, address: &str) -> Result<PullRequest> {
    gh::json(folder, &["pr", "view", address, "--json", "state,baseRefName,headRefOid,mergeable,mergeCommit"])
}
