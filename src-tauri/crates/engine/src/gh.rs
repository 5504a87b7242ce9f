//! GitHub, through its own program `gh`, which has the person's login.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Code, Problem, Result};

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Check {
    pub name: String,
    pub bucket: Bucket,
    #[serde(default)]
    pub link: String,
    #[serde(default)]
    pub description: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Bucket {
    Pass,
    Fail,
    Pending,
    Skipping,
    Cancel,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct PullRequest {
    pub number: u32,
    pub url: String,
    pub title: String,
    pub body: String,
    pub base_ref_name: String,
    pub head_ref_name: String,
    pub head_ref_oid: String,
    /// `OPEN`, `CLOSED` or `MERGED`.
    pub state: String,
    pub merge_commit: Option<Commit>,
}

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Commit {
    pub oid: String,
}

#[derive(Deserialize)]
pub(crate) struct Issue {
    pub url: String,
    pub title: String,
    pub body: String,
    pub comments: Vec<Comment>,
}

#[derive(Deserialize)]
pub(crate) struct Comment {
    /// `None` if the account is deleted.
    author: Option<Account>,
    pub body: String,
    #[serde(default)]
    pub url: String,
}

#[derive(Deserialize)]
struct Account {
    login: String,
}

impl Comment {
    pub fn author(&self) -> &str {
        self.author.as_ref().map_or("a deleted account", |author| &author.login)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Thread {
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
pub(crate) struct Comments {
    pub total_count: usize,
    pub nodes: Vec<Comment>,
}

/// The exit code that `gh help exit-codes` gives for it.
const LOGGED_OUT: i32 = 4;

/// With `--paginate`, `gh` follows the first `pageInfo` that it meets, so the comments have none.
const THREADS: &str = "query($url: URI!, $endCursor: String) { resource(url: $url) { ... on PullRequest { \
    reviewThreads(first: 100, after: $endCursor) { pageInfo { hasNextPage endCursor } \
    nodes { isResolved path line startLine diffSide comments(first: 100) { totalCount nodes { author { login } body url } } } } } } }";

pub(crate) fn is_installed() -> bool {
    which::which("gh").is_ok()
}

fn output(folder: &Path, arguments: &[&str], input: &str) -> Result<Output> {
    let mut command = Command::new("gh");
    command.args(arguments).current_dir(folder).envs([("GH_PROMPT_DISABLED", "1"), ("NO_COLOR", "1")]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(
            |error| {
                Problem::new(Code::Refused, format!("GitHub's `gh` could not be started: {error}."))
                    .hint("Install it from https://cli.github.com, and log in with `gh auth login`.")
            },
        )?;
    // If it leaves without reading, its exit code says why.
    let _ = child.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes()));
    child.wait_with_output().map_err(Problem::at(Path::new("gh")))
}

fn failed(arguments: &[&str], output: &Output) -> Problem {
    let said =
        String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    let hint = match output.status.code() {
        Some(LOGGED_OUT) => "Log in with `gh auth login`.",
        _ => "`gh auth status` says whether you are logged in, and whether the host can be reached.",
    };
    Problem::new(Code::System, format!("`gh {}` failed: {}", arguments[..2].join(" "), said.trim()))
        .hint(hint)
}

fn text(folder: &Path, arguments: &[&str], input: &str) -> Result<String> {
    let output = output(folder, arguments, input)?;
    if output.status.success() {
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Err(failed(arguments, &output))
    }
}

/// `pr checks` exits with 1 or 8 for checks that fail or are pending, so only the output tells.
fn json<T: DeserializeOwned>(folder: &Path, arguments: &[&str]) -> Result<T> {
    let output = output(folder, arguments, "")?;
    serde_json::from_slice(&output.stdout).map_err(|_| failed(arguments, &output))
}

/// The address of the branch's open pull request.
pub(crate) fn open_for(folder: &Path, branch: &str) -> Result<Option<String>> {
    let open: Vec<PullRequest> =
        json(folder, &["pr", "list", "--head", branch, "--state", "open", "--json", "url"])?;
    Ok(open.into_iter().next().map(|found| found.url))
}

pub(crate) fn all_open(folder: &Path) -> Result<Vec<PullRequest>> {
    json(folder, &["pr", "list", "--state", "open", "--limit", "1000", "--json", "number,url,headRefName"])
}

pub(crate) fn create(folder: &Path, base: &str, head: &str, (title, body): (&str, &str)) -> Result<String> {
    let said = text(
        folder,
        &["pr", "create", "--base", base, "--head", head, "--title", title, "--body-file", "-"],
        body,
    )?;
    let address = said.lines().rfind(|line| line.starts_with("http")).map(str::to_owned);
    address.ok_or_else(|| Problem::new(Code::System, format!("`gh` named no pull request: {said}")))
}

pub(crate) fn view(folder: &Path, number: u32) -> Result<PullRequest> {
    json(
        folder,
        &["pr", "view", &number.to_string(), "--json", "url,title,body,baseRefName,headRefName,headRefOid"],
    )
}

/// The commit that the host takes to be a pull request's last.
pub(crate) fn head(folder: &Path, address: &str) -> Option<String> {
    json::<PullRequest>(folder, &["pr", "view", address, "--json", "headRefOid"])
        .ok()
        .map(|found| found.head_ref_oid)
}

pub(crate) fn checks(folder: &Path, address: &str) -> Result<Vec<Check>> {
    match json(folder, &["pr", "checks", address, "--json", "name,bucket,link,description"]) {
        Err(problem) if problem.message.contains("no checks reported") => Ok(Vec::new()),
        other => other,
    }
}

/// The end of a failed job's log, if the check is a run of GitHub Actions.
pub(crate) fn failed_log(folder: &Path, link: &str) -> Option<String> {
    let run =
        link.split_once("/actions/runs/")?.1.split('/').next().filter(|id| id.parse::<u64>().is_ok())?;
    let log = text(folder, &["run", "view", run, "--log-failed"], "").ok()?;
    Some(tripdeck_protocol::text::last_lines(&log, 200))
}

pub(crate) fn issue(folder: &Path, address: &str) -> Result<Issue> {
    let address = address.trim_start_matches('#');
    if address.parse::<u32>().is_err() && !address.starts_with("https://") && !address.starts_with("http://")
    {
        return Err(Problem::new(Code::Refused, format!("{address:?} is not an issue's address or number."))
            .hint("Copy the address from your browser."));
    }
    json(folder, &["issue", "view", address, "--json", "url,title,body,comments"])
}

/// Whether a pull request is open, closed or merged.
pub(crate) fn standing(folder: &Path, address: &str) -> Result<PullRequest> {
    json(folder, &["pr", "view", address, "--json", "state,baseRefName,mergeCommit"])
}

/// All of a pull request's review threads, or an error: a part would pass for the whole.
pub(crate) fn threads(folder: &Path, address: &str) -> Result<Vec<Thread>> {
    let (host, url, query) =
        (address.split('/').nth(2).unwrap_or_default(), format!("url={address}"), format!("query={THREADS}"));
    let pages =
        text(folder, &["api", "graphql", "--hostname", host, "--paginate", "-f", &url, "-f", &query], "")?;
    let unreadable = |cause: String| {
        Problem::new(Code::System, format!("The review threads of {address} could not be read: {cause}."))
            .hint("Try again.")
    };
    let (mut threads, mut is_whole) = (Vec::new(), false);
    for page in serde_json::Deserializer::from_str(&pages).into_iter::<serde_json::Value>() {
        let page = page.map_err(|error| unreadable(error.to_string()))?;
        let found = &page["data"]["resource"]["reviewThreads"];
        threads.extend(
            Vec::<Thread>::deserialize(&found["nodes"]).map_err(|error| unreadable(error.to_string()))?,
        );
        is_whole = found["pageInfo"]["hasNextPage"] == false;
    }
    if is_whole { Ok(threads) } else { Err(unreadable("the reply ends before its last page".to_owned())) }
}
