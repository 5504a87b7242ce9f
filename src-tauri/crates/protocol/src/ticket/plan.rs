//! The plan, or a bug's brief: its requirements, and the sections that it must have.

use crate::criteria::numbered_items;
use crate::text::{pattern, section};

/// The items of the numbered list, counted as a reader sees them.
pub(super) fn requirements(plan: &str) -> Vec<String> {
    let body =
        section(plan, &["fix requirements"]).or_else(|| section(plan, &["requirements"])).unwrap_or_default();
    numbered_items(&body).into_iter().map(|(_, text)| text).collect()
}

pub(super) fn faults(plan: &str, is_bug: bool) -> Vec<String> {
    let needed: &[&str] = if is_bug { &["Steps to reproduce", "Observed", "Expected"] } else { &[] };
    let lacking = needed.iter().filter(|title| section(plan, &[&title.to_lowercase()]).is_none());
    let mut faults: Vec<String> = lacking
        .map(|title| format!("The brief needs a section `## {title}` with something in it."))
        .collect();
    if requirements(plan).is_empty() {
        let title = if is_bug { "Fix requirements" } else { "Requirements" };
        faults.push(format!(
            "It needs a section `## {title}` with a numbered list, since QA proves each item by its number."
        ));
    }
    faults
}

/// The requirement that a proof's file is for, as in `req-2-empty-cart.png`.
pub(super) fn proves(path: &str) -> Option<u32> {
    pattern!(r"(?i)(?:^|/)req-(\d+)(?:[-_.][^/]*)?$").captures(path)?[1].parse().ok()
}
