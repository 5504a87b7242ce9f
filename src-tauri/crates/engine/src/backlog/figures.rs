//! What each kind of run and each agent has landed, and what a landed change has taken.

use std::collections::BTreeMap;

use crate::run::past::Outcome;
use crate::wire::Figures;

/// A run counts in each group that `groups` names for it.
pub fn by<'a>(outcomes: &[&'a Outcome], groups: impl Fn(&'a Outcome) -> &'a [String]) -> Vec<Figures> {
    let mut all: BTreeMap<&String, Vec<&Outcome>> = BTreeMap::new();
    for outcome in outcomes {
        groups(outcome).iter().for_each(|name| all.entry(name).or_default().push(outcome));
    }
    all.into_iter().map(|(name, runs)| of(name, &runs)).collect()
}

/// What was spent on runs that never landed is part of the price of those that did.
fn of(name: &str, runs: &[&Outcome]) -> Figures {
    let count = |has: fn(&Outcome) -> bool| runs.iter().filter(|run| has(run)).count() as u32;
    let landed = count(|run| run.merged.is_some());
    let each = |total: f64| (landed > 0).then(|| (total / f64::from(landed) * 1e4).round() / 1e4);
    Figures {
        name: name.to_owned(),
        runs: count(|_| true),
        disputed: count(|run| run.is_disputed),
        reverted: count(|run| run.is_reverted),
        turns_each: each(runs.iter().map(|run| f64::from(run.turns)).sum()),
        minutes_each: each(runs.iter().map(|run| run.seconds / 60.0).sum()),
        usd_each: runs
            .iter()
            .filter_map(|run| run.cost_since(""))
            .reduce(|sum, usd| sum + usd)
            .and_then(each),
        cost_partial: runs.iter().any(|run| run.lacks_cost_since("")),
        landed,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::records::Merged;

    #[test]
    fn what_never_landed_counts_toward_the_price_of_what_did() {
        let run = |builder: &str, usd: Option<f64>| Outcome {
            builders: vec![builder.to_owned()],
            turns: 3,
            seconds: 90.0,
            costs: Vec::from_iter(usd.map(|usd| ("t".to_owned(), usd))),
            last_without_cost: usd.is_none().then(|| "t".to_owned()),
            ..Outcome::default()
        };
        let merged = Some(Merged { into: "main".to_owned(), commit: None });
        let runs = [
            Outcome { merged: merged.clone(), ..run("a", Some(1.0)) },
            Outcome { is_reverted: true, is_disputed: true, ..run("a", Some(0.5)) },
            Outcome { merged, ..run("b", None) },
            run("c", Some(2.0)),
        ];

        let figures = by(&runs.each_ref(), |run| &run.builders);

        let row = |it: &Figures| {
            (it.runs, it.landed, it.disputed, it.reverted, it.turns_each, it.minutes_each, it.usd_each)
        };
        assert_eq!(row(&figures[0]), (2, 1, 1, 1, Some(6.0), Some(3.0), Some(1.5)));
        assert_eq!(row(&figures[1]), (1, 1, 0, 0, Some(3.0), Some(1.5), None));
        assert_eq!(row(&figures[2]), (1, 0, 0, 0, None, None, None));
        assert_eq!([figures[0].cost_partial, figures[1].cost_partial], [false, true]);
    }
}
