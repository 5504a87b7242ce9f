//! What a run's work must do, and what shows that it does.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::text::{lines, one_line, pattern};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct AcceptanceCriterion {
    pub text: String,
    pub state: CriterionState,
    /// The role whose report says so.
    pub judge: String,
    /// What that role says it saw.
    pub seen: Option<String>,
    /// The paths of a ticket's proofs.
    pub proofs: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "kebab-case")]
pub enum CriterionState {
    Passed,
    Failed,
    NotTested,
    /// No report says anything of this one.
    #[default]
    Unreported,
}

/// The items of a text's outermost numbered lists, each with the number that it was written with.
pub(crate) fn numbered_items(text: &str) -> Vec<(u32, String)> {
    let mut items = Vec::<(u32, String)>::new();
    let mut depth = usize::MAX;
    let mut is_open = false;
    for line in lines(text).iter().filter(|line| !line.opaque) {
        match pattern!(r"^(\s*)\**(\d+)[.)]\**\s+(.*)$").captures(line.raw) {
            Some(parts) if parts[1].len() <= depth => {
                (depth, is_open) = (parts[1].len(), true);
                items.push((parts[2].parse().unwrap_or(0), one_line(&parts[3])));
            }
            _ if line.is_blank() || line.heading.is_some() => is_open = false,
            _ => {
                if is_open && let Some((_, item)) = items.last_mut() {
                    *item += &format!(" {}", one_line(line.raw));
                }
            }
        }
    }
    items
}

/// What follows a result on its line, without the dash or the bar between them.
pub(crate) fn remark(rest: &str) -> Option<String> {
    let rest =
        rest.trim_start_matches([' ', '*', ':', '|', '—', '–', '-', '.', ',']).trim_end_matches([' ', '|']);
    (!rest.is_empty()).then(|| rest.to_owned())
}
