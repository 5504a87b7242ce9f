//! GitHub, through its own program `gh`, which has the user's login.

mod checks;
mod comments;
pub(crate) mod gh;
mod limits;
mod project;
mod pull_requests;
mod route;

pub(crate) use checks::{Bucket, Check, WorkflowRun, checks, failed_log, workflow_runs};
pub(crate) use comments::{Comment, Issue, Thread, issue, threads};
pub(crate) use pull_requests::{PullRequest, all_open, create, open_for, standing, view};
pub(crate) use route::{Route, remote_of};
