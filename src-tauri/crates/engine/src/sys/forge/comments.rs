//! Reads issues and review threads, without the comments that were hidden there.

use std::path::Path;

use serde::Deserialize;

use super::gh;
use crate::sys::{Code, Problem, Result};

#[derive(Deserialize)]
pub struct Issue {
    pub url: String,
    pub title: String,
    pub body: String,
    pub comments: Vec<Comment>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comment {
    /// For a deleted account the API gives `null`, and `gh` an empty name.
    author: Option<Account>,
    pub body: String,
    #[serde(default)]
    pub url: String,
    /// Hidden as spam, abuse, off-topic, outdated or the like.
    #[serde(default)]
    is_minimized: bool,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Account {
    #[serde(default)]
    pub login: String,
}

impl Comment {
    pub fn author(&self) -> &str {
        match &self.author {
            Some(author) if !author.login.is_empty() => &author.login,
            _ => "a deleted account",
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Thread {
    pub is_resolved: bool,
    pub path: String,
    /// `None` for a whole file, or for lines that have changed since.
    pub line: Option<u32>,
    pub start_line: Option<u32>,
    /// `LEFT` if the lines are of the file as it was.
    pub diff_side: String,
    pub comments: Comments,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comments {
    pub total_count: usize,
    pub nodes: Vec<Comment>,
}

impl Comments {
    fn drop_hidden(&mut self) {
        let before = self.nodes.len();
        self.nodes.retain(|comment| !comment.is_minimized);
        self.total_count = self.total_count.saturating_sub(before - self.nodes.len());
    }
}

/// With `--paginate`, `gh` follows the first `pageInfo` that it meets, so the comments have none.
const THREADS: &str = "query($url: URI!, $endCursor: String) { resource(url: $url) { ... on PullRequest { \
    reviewThreads(first: 100, after: $endCursor) { pageInfo { hasNextPage endCursor } \
    nodes { isResolved path line startLine diffSide \
    comments(first: 100) { totalCount nodes { author { login } body url isMinimized } } } } } } }";

pub fn issue(folder: &Path, address: &str) -> Result<Issue> {
    let address = address.trim_start_matches('#');
    if address.parse::<u32>().is_err() && !address.starts_with("https://") && !address.starts_with("http://")
    {
        return Err(Problem::new(Code::Refused, format!("{address:?} is not an issue's address or number."))
            .hint("Copy the address from your browser."));
    }
    let mut issue: Issue =
        gh::json(folder, &["issue", "view", address, "--json", "url,title,body,comments"])?;
    issue.comments.retain(|comment| !comment.is_minimized);
    Ok(issue)
}

/// All of a pull request's review threads, or an error: a part would pass for the whole.
pub fn threads(folder: &Path, address: &str) -> Result<Vec<Thread>> {
    let host = address.split('/').nth(2).unwrap_or_default();
    let url = format!("url={address}");
    let query = format!("query={THREADS}");
    let arguments = ["api", "graphql", "--hostname", host, "--paginate", "-f", &url, "-f", &query];
    let pages = gh::text(folder, &arguments, "")?;
    let unreadable = |cause: String| {
        Problem::new(Code::System, format!("The review threads of {address} could not be read: {cause}."))
            .hint("Try again.")
    };

    let mut threads = Vec::new();
    let mut is_whole = false;
    for page in serde_json::Deserializer::from_str(&pages).into_iter::<serde_json::Value>() {
        let page = page.map_err(|error| unreadable(error.to_string()))?;
        let found = &page["data"]["resource"]["reviewThreads"];
        threads.extend(
            Vec::<Thread>::deserialize(&found["nodes"]).map_err(|error| unreadable(error.to_string()))?,
        );
        is_whole = found["pageInfo"]["hasNextPage"] == false;
    }
    if !is_whole {
        return Err(unreadable("the reply ends before its last page".to_owned()));
    }
    for thread in &mut threads {
        thread.comments.drop_hidden();
    }
    Ok(threads)
}
