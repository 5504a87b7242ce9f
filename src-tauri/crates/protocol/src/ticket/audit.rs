//! The rules that a ticket's files break as they lie.

use super::files::Files;
use super::plan;
use crate::Finding;

pub(super) fn audit(files: &Files) -> Vec<Finding> {
    let error = |file: &str, message: String| Finding { error: true, file: file.to_owned(), message };
    let faults = files.plan().into_iter().flat_map(|plan| plan::faults(plan, files.is_bug()));
    let mut findings: Vec<Finding> = faults.map(|fault| error(&files.names.plan(), fault)).collect();
    findings
        .extend(files.all().iter().filter_map(|record| Some(error(&record.path, record.verdict()?.err()?))));
    findings
}
