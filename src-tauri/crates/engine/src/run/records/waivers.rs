//! The findings that the user has let through.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// Only operations write it, so it can change while a runner is at work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Waivers {
    /// Oldest first.
    pub given: Vec<Waiver>,
    /// The ids of those that were taken back.
    pub withdrawn: BTreeSet<String>,
}

/// All of its texts are on one line, and may be published.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    /// The id of the finding, which binds it to the plugin, the message and the content.
    pub id: String,
    pub plugin: String,
    /// The finding's place and message.
    pub finding: String,
    pub reason: String,
    /// As in `Ada <ada@example.org>`.
    pub by: String,
    pub at: String,
    /// Whether it is about a document of the run's, and not about code.
    pub document: bool,
}

impl Waivers {
    /// The waiver of each of these findings, which must be all that were found at once.
    ///
    /// Identical findings differ only in their number, which changes when one of them goes. So a waiver whose own
    /// number is gone passes to another of them. It never covers two.
    pub fn of_each(&self, ids: &[impl AsRef<str>]) -> Vec<Option<&Waiver>> {
        let is_found = |waiver: &&Waiver| ids.iter().any(|id| id.as_ref() == waiver.id);
        let (exact, mut spare): (Vec<&Waiver>, Vec<&Waiver>) = self.given.iter().partition(is_found);
        let waiver_of = |id: &str| {
            exact.iter().find(|waiver| waiver.id == id).copied().or_else(|| {
                let index = spare.iter().position(|waiver| unnumbered(&waiver.id) == unnumbered(id))?;
                Some(spare.remove(index))
            })
        };
        ids.iter().map(AsRef::as_ref).map(waiver_of).collect()
    }

    pub fn was_withdrawn(&self, id: &str) -> bool {
        self.withdrawn.iter().any(|withdrawn| unnumbered(withdrawn) == unnumbered(id))
    }

    /// Whether the user has ever waived this finding.
    pub fn knows(&self, id: &str) -> bool {
        self.was_withdrawn(id) || self.given.iter().any(|waiver| unnumbered(&waiver.id) == unnumbered(id))
    }
}

/// What identical findings have in common: an id without the `+2` that the second one has.
pub fn unnumbered(id: &str) -> &str {
    id.rsplit_once('+').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(id, |(common, _)| common)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn waived(given: &[&str], found: &[&str]) -> Vec<bool> {
        let given = given.iter().map(|id| Waiver { id: (*id).to_owned(), ..Waiver::default() }).collect();
        Waivers { given, ..Waivers::default() }.of_each(found).iter().map(Option::is_some).collect()
    }

    #[test]
    fn a_waiver_covers_one_of_several_identical_findings() {
        assert_eq!(waived(&["aa"], &["aa", "aa+2", "bb"]), [true, false, false]);
        assert_eq!(waived(&["aa+2"], &["aa", "aa+2"]), [false, true]);
        assert_eq!(waived(&["aa+3"], &["aa", "aa+2"]), [true, false]);
        assert_eq!(waived(&["api/aa"], &["web/aa"]), [false]);
    }
}
