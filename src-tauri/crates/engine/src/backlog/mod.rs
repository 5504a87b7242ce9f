//! The backlog and the merge queue.
//!
//! ```text
//! backlog.json + each run's standing → schedule → moves → operations → backlog.json, runs
//! ```
//!
//! The schedule is a pure function, which the dispatcher acts on and which front ends are shown. Each move is an
//! operation of its own that can be repeated, so a dispatcher may be killed at any time.

pub mod dispatcher;
mod failures;
mod figures;
pub mod import;
mod landing;
pub mod moves;
pub mod night;
mod order;
pub mod proposal;
mod pull_requests;
pub mod queue;
pub mod report;
mod schedule;
mod standing;
pub mod tasks;
mod times;
pub mod view;
