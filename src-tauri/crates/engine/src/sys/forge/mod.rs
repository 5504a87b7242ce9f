//! GitHub, through its own program `gh`, which has the user's login.

mod branches;
mod checks;
mod comments;
pub mod gh;
mod issues;
mod limits;
mod project;
mod pull_requests;
mod route;

pub use branches::is_protected;
pub use checks::{Bucket, Check, WorkflowRun, checks, failed_log, workflow_runs};
pub use comments::{Comment, Issue, Thread, issue, threads};
pub use issues::open_issues;
pub use pull_requests::{PullRequest, all_open, create, open_for, standing, view};
pub use route::{Route, remote_of};
