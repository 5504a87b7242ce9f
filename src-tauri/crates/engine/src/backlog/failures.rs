//! Three failures in a row with one cause pause the backlog, so that a broken login does not use up every task.

use tripdeck_protocol::pattern;
use tripdeck_protocol::text::{excerpt, listed};

use super::standing::{Standing, Standings};
use crate::run::backlog::{Halt, Night};
use crate::wire::{Needs, Status};

const IN_A_ROW: usize = 3;

/// Counts the runs that have come to rest since the last call, in the order in which they did.
pub fn count_endings(night: &mut Night, standings: &Standings) {
    let is_new = |name: &String, run: &Standing| {
        let since = night.counted.get(name).unwrap_or(&night.began_at);
        night.spending.contains_key(name)
            && run.updated_at > *since
            && ![Status::Running, Status::Interrupted].contains(&run.status)
    };
    let mut ended: Vec<(&String, &Standing)> =
        standings.iter().filter(|(name, run)| is_new(name, run)).collect();
    ended.sort_by_key(|(_, run)| &run.updated_at);

    for (name, run) in ended {
        night.counted.insert(name.clone(), run.updated_at.clone());
        night.spending.entry(name.clone()).or_default().last = run.cost_usd.unwrap_or(0.0);
        match (run.status, run.needs) {
            (Status::Done, _) => night.failed.clear(),
            // A question about the task itself says nothing of the next one.
            (Status::Blocked | Status::Waiting, Some(Needs::Resume | Needs::Base | Needs::Access)) => {
                count(night, name, run.reason.as_deref().unwrap_or_default());
            }
            _ => {}
        }
    }
}

pub fn count(night: &mut Night, name: &str, reason: &str) {
    if night.halt.is_some() {
        return;
    }
    let cause = cause_of(name, reason);
    if cause != night.cause {
        night.failed.clear();
        night.cause = cause;
    }
    if !night.failed.iter().any(|other| other == name) {
        night.failed.push(name.to_owned());
    }
    if night.failed.len() >= IN_A_ROW {
        let names: Vec<String> = night.failed.iter().map(|name| format!("`{name}`")).collect();
        let reason = format!(
            "The backlog is paused, since {} failed in a row with one cause: {}",
            listed(&names),
            excerpt(reason, 300)
        );
        night.halt = Some(Halt { reason, is_users: false });
    }
}

/// The start of a reason, without what differs from run to run: its name, its role, its turn, commits and numbers.
fn cause_of(name: &str, reason: &str) -> String {
    // A failed turn's first line quotes the agent's output, which may differ although the cause is the same.
    let reason = pattern!(r"\A(.* did not finish): .*\n").replace(reason, "${1} ");
    let start = reason.lines().take(2).collect::<Vec<_>>().join(" ");
    let words =
        start.split(|c: char| !c.is_alphanumeric() && !"-_\"".contains(c)).filter(|word| *word != name);
    let plain = words.collect::<Vec<_>>().join(" ");
    pattern!(r#""[^"]*"|^The [A-Z][\w-]*|\b[0-9a-f]{7,}\b|\d+|\s"#).replace_all(&plain, "").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn night_after(endings: &[(Status, Option<Needs>, &str)]) -> Night {
        let mut night = Night::default();
        let mut standings = Standings::new();
        for (index, (status, needs, reason)) in endings.iter().enumerate() {
            let name = format!("task-{}", char::from(b'a' + index as u8));
            let reason = Some(reason.replace("NAME", &name));
            night.spending.entry(name.clone()).or_default();
            standings.insert(
                name,
                Standing {
                    status: *status,
                    needs: *needs,
                    reason,
                    updated_at: index.to_string(),
                    ..Standing::default()
                },
            );
        }
        count_endings(&mut night, &standings);
        night
    }

    fn failure(reason: &str) -> (Status, Option<Needs>, &str) {
        (Status::Blocked, Some(Needs::Resume), reason)
    }

    #[test]
    fn the_agents_last_output_is_no_part_of_the_cause() {
        let cause = |output: &str, finding: &str| {
            let first = format!("The Lead (agent `x`) did not finish: {output}");
            cause_of("a", &format!("{first}\nIt could not complete \"Draft\" in 3 attempts:\n- {finding}"))
        };
        assert_eq!(cause("request abc", "It exited."), cause("request xyz", "It exited."));
        assert_ne!(cause("request abc", "It exited."), cause("request abc", "It timed out."));
    }

    #[test]
    fn only_three_in_a_row_with_one_cause_pause_it() {
        let lead = failure(
            "The Lead (agent `x`) did not finish \"Make the fix\" in /trees/NAME:\n- It exited with 1.\nA",
        );
        let planner = failure(
            "The Planner (agent `x`) did not finish \"Draft\" in /trees/NAME:\n- It exited with 2.\nB",
        );
        let other = failure(
            "The Lead (agent `y`) did not finish \"Make the fix\" in /trees/NAME:\n- It exited with 1.",
        );
        let dispute = (Status::Waiting, Some(Needs::Evidence), "It changed a test.");
        let done = (Status::Done, None, "");

        let halt = night_after(&[lead, dispute, planner, lead]).halt.unwrap();
        assert!(halt.reason.contains("`task-a`, `task-c` and `task-d` failed in a row"), "{}", halt.reason);
        for endings in [[lead, lead, done, lead], [lead, other, lead, lead], [dispute; 4]] {
            assert_eq!(night_after(&endings).halt, None);
        }
    }
}
