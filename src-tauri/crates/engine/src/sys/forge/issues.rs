//! Lists the open issues that have a label.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Route, gh};
use crate::sys::{Code, Problem, Result};

#[derive(Deserialize)]
pub struct ListedIssue {
    pub number: u32,
    pub title: String,
    pub html_url: String,
    /// GitHub lists pull requests among the issues.
    pull_request: Option<IgnoredAny>,
}

/// Oldest first.
pub fn open_issues(folder: &Path, route: Option<&Route>, label: &str) -> Result<Vec<ListedIssue>> {
    let project = route.and_then(|route| route.target.as_ref()).ok_or_else(|| {
        Problem::refused(format!("{} has no remote on GitHub to read issues from.", folder.display()))
            .hint("Add one with `git remote add origin ADDRESS`.")
    })?;
    let path = project.api_path("issues");
    let labels = format!("labels={label}");
    let query = ["--method", "GET", "-f", &labels, "-f", "state=open", "-f", "per_page=100"];
    let pages = gh::text(
        folder,
        &[&["api", &path, "--hostname", &project.host, "--paginate"], &query[..]].concat(),
        "",
    )?;

    let mut issues = Vec::new();
    for page in serde_json::Deserializer::from_str(&pages).into_iter::<Vec<ListedIssue>>() {
        issues.extend(page.map_err(|error| {
            Problem::new(Code::System, format!("The issues of {project} could not be read: {error}."))
                .hint("Try again.")
        })?);
    }
    issues.retain(|issue| issue.pull_request.is_none());
    issues.sort_by_key(|issue| issue.number);
    Ok(issues)
}
