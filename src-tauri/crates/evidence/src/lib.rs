//! Judges a change by running its project's checks on variations of it. `docs/evidence.md` has the rules.
//!
//! A [`Change`] tells the code from what judges it, and builds those variations as git trees. A [`Judge`] has them
//! run through [`Trials`], and draws the verdict. Nothing here starts a check or writes to a checkout.

mod change;
mod excerpts;
mod findings;
mod judge;
mod parts;
mod reach;
mod renames;
mod results;
mod roles;
mod signs;
mod trials;
mod variations;

pub use change::Change;
pub use findings::{Dispute, Evidence, Excerpt, Verdict};
pub use judge::Judge;
pub use reach::Reach;
pub use results::{Outcome, Tests};
pub use roles::{is_manifest, judges_by_name, steers_build};
pub use trials::{Check, Purpose, Trial, Trials};
