//! A run's evidence over all its lanes, as the user, the reviewer and the commit that lands are told it.

use std::collections::BTreeSet;

use tripdeck_evidence::{Dispute, Verdict};
use tripdeck_protocol::text::{capitalize, counted, excerpt, one_line, quoted};

use super::records::{Checked, Judged, StandIns};
use super::{Lane, Run};
use crate::sys::Result;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RunEvidence {
    /// The weakest of the lanes'. `None` until the code as it is has been judged.
    pub verdict: Option<Verdict>,
    pub grounds: Vec<String>,
    pub checks: Vec<CheckSummary>,
    /// Each with whether the user has accepted it.
    pub disputes: Vec<(Dispute, bool)>,
    pub reasons: Vec<String>,
    pub suppressions: Vec<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CheckSummary {
    pub name: String,
    pub is_flaky: bool,
    pub tests_passed: Option<u32>,
    pub tests_skipped: u32,
}

impl RunEvidence {
    /// Of the accepted work. It is empty if that has changed since it was judged.
    pub fn of(run: &Run) -> Result<Self> {
        let stored = stored(run)?;
        let is_current = |(lane, judged): &(Lane, Judged)| {
            let tree = || lane.code_tree(&*lane.tip().ok()?).ok();
            judged.subject.as_ref().is_some_and(|subject| Some(&subject.tree) == tree().as_ref())
        };
        if stored.iter().all(is_current) { Self::of_lanes(stored) } else { Ok(Self::default()) }
    }

    /// Of the code that was judged last, as for a run whose code has landed.
    pub fn last(run: &Run) -> Result<Self> {
        Self::of_lanes(stored(run)?)
    }

    pub fn of_lanes(lanes: impl IntoIterator<Item = (Lane, Judged)>) -> Result<Self> {
        let mut all = Self::default();
        let mut verdicts = Vec::new();
        let mut store = None;
        for (lane, judged) in lanes {
            store.get_or_insert_with(|| lane.run.store.clone());
            if judged.subject.as_ref().is_none_or(|subject| subject.tree != subject.base) {
                verdicts.push(judged.evidence.verdict);
                all.add(&lane, &judged)?;
            }
        }
        if let Some(store) = store {
            let StandIns(turns) = store.get_or_default()?;
            all.grounds
                .extend(BTreeSet::from_iter(turns.values().map(|turn| format!("{}.", turn.sentence()))));
        }
        let weakest = verdicts.into_iter().min().flatten();
        all.verdict =
            weakest.map(|verdict| if all.disputes.is_empty() { verdict } else { Verdict::Disputed });
        Ok(all)
    }

    fn add(&mut self, lane: &Lane, judged: &Judged) -> Result<()> {
        let place = if lane.prefix().is_empty() { String::new() } else { format!("In {}: ", lane.id) };
        let mut grounds = judged.evidence.grounds.clone();
        let flaky = lane.store.get_or_default::<Checked>()?.flaky;
        for counts in &judged.counts {
            if counts.skipped > 0 {
                grounds.push(format!(
                    "`{}` skips {}.",
                    counts.check,
                    counted(counts.skipped as usize, "test")
                ));
            }
            self.checks.push(CheckSummary {
                name: format!("{}{}", lane.prefix(), counts.check),
                is_flaky: flaky.contains(&counts.check),
                tests_passed: counts.passed,
                tests_skipped: counts.skipped,
            });
        }
        grounds.extend(
            flaky
                .iter()
                .map(|name| format!("`{name}` is flaky: it failed, and then passed on the same code.")),
        );
        self.grounds.extend(grounds.iter().map(|ground| format!("{place}{ground}")));

        for dispute in judged.disputes() {
            let text = format!("{place}{}", dispute.text);
            self.disputes.push((Dispute { text, ..dispute.clone() }, judged.accepted.contains(&dispute.key)));
        }
        if judged.disputes().next().is_some() {
            let said = |(role, text): &(String, String)| format!("The {}: {text}", capitalize(role));
            self.reasons.extend(judged.reasons.iter().map(said));
        }
        self.suppressions.extend(lane.prefixed(&judged.evidence.suppressions));
        Ok(())
    }

    pub fn open_disputes(&self) -> impl Iterator<Item = &Dispute> {
        self.disputes.iter().filter(|(_, is_accepted)| !is_accepted).map(|(dispute, _)| dispute)
    }

    /// The open disputes with their changed lines, and the builders' reasons. `None` if there are none.
    pub fn question(&self) -> Option<String> {
        let mut parts: Vec<String> = self.open_disputes().map(Dispute::in_full).collect();
        if parts.is_empty() {
            return None;
        }
        parts.extend(self.reasons.iter().map(|reason| quoted(&excerpt(reason, 1200))));
        Some(parts.join("\n"))
    }

    /// The verdict, and a list of what it rests on. `None` without a verdict.
    pub fn summary(&self) -> Option<String> {
        let mut items = Vec::new();
        for (dispute, is_accepted) in &self.disputes {
            items.push(format!(
                "{}{}",
                dispute.text,
                if *is_accepted { " The user accepted this." } else { "" }
            ));
        }
        items.extend(self.reasons.iter().map(|reason| excerpt(reason, 400)));
        items.extend(self.grounds.iter().cloned());
        if !self.suppressions.is_empty() {
            items.push(format!(
                "It adds {} of lint or type errors.",
                counted(self.suppressions.len(), "suppression")
            ));
        }
        let items: String = items.iter().map(|item| format!("\n- {}", one_line(item))).collect();
        Some(format!("Evidence: {}{items}", self.verdict?.name()))
    }

    /// A pull request's description, with this beside what the protocol says of its verification.
    pub fn added_to(&self, description: &str) -> String {
        let Some(summary) = self.summary() else { return description.to_owned() };
        let (above, below) =
            description.split_at(description.find("\n## Verification").map_or(0, |index| index + 1));
        format!("{above}## {}\n\n{below}", summary.replacen('\n', "\n\n", 1).replace('<', "\\<"))
    }
}

fn stored(run: &Run) -> Result<Vec<(Lane, Judged)>> {
    run.lanes().into_iter().map(|lane| lane.store.get_or_default().map(|judged| (lane, judged))).collect()
}

/// The user accepts what is in dispute now, and nothing that comes later.
pub fn accept(run: &Run) -> Result<()> {
    for lane in run.lanes() {
        lane.store.update(|judged: &mut Judged| {
            let keys: Vec<String> = judged.disputes().map(|dispute| dispute.key.clone()).collect();
            judged.accepted.extend(keys);
        })?;
    }
    let impact = "The user accepts the changes to the tests or checks".to_owned();
    run.store.note("dispute-accepted", "evidence", impact, "Log that the user accepted the disputed changes")
}
