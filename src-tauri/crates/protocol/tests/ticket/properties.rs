//! Whatever the agents, the checks, CI and the person do, nothing is released that has not passed.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tripdeck_protocol::ticket::{self, TicketKind};
use tripdeck_protocol::{Next, Request, Submission, Turn};

use crate::table::*;

fn some_work(turn: &Turn, choice: u8) -> Submission {
    let lanes = ["", "Lanes: api", "Lanes: web"][usize::from(choice % 3)];
    match (turn.task.as_str(), choice % 5) {
        ("develop", 0) => said("report", "Nothing to change."),
        ("review-plan" | "review-code", 0) => report(lanes, "Request changes"),
        ("test" | "qa", 0) => report(lanes, "Fail"),
        ("reproduce", 0 | 1) => report("", "Not reproduced"),
        _ => least(turn),
    }
}

proptest! {
    #![proptest_config(Config {
        cases: if std::env::var_os("TRIPDECK_FULL").is_some() { 400 } else { 20 },
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_course_of_a_ticket_keeps_the_rules(choices in prop::collection::vec(any::<u8>(), 50), is_bug: bool, has_remote: bool) {
        let mut table = Table::new(if is_bug { TicketKind::Bug } else { TicketKind::Feature });
        (table.facts.checks, table.has_remote) = (Some(1), has_remote);
        let mut approved = Vec::new();
        for choice in choices {
            let before = table.documents.clone();
            (table.checks_fail, table.ci_fails) = ((choice % 7 == 0).then_some("api"), (choice % 3 == 0).then_some("web"));
            match table.next() {
                // One turn of a batch at a time, as when the others are cut short.
                Next::Turns(turns) => {
                    let turn = &turns[usize::from(choice) % turns.len()];
                    prop_assert!(table.turns.iter().all(|earlier| earlier.id != turn.id), "{}", turn.id);
                    let writers: Vec<_> = turns.iter().filter_map(|turn| turn.repo.as_ref()).collect();
                    prop_assert!(writers.windows(2).all(|pair| pair[0] != pair[1]));
                    table.publish(turn, &some_work(turn, choice));
                }
                Next::Wait(..) if choice % 4 == 0 => table.facts.tree = format!("edited-{}", table.turns.len()),
                Next::Wait(..) => {
                    let files = ticket::view(&table.documents, &table.facts).files;
                    for kind in ["checks", "review", "tests", "qa"] {
                        let last = files.iter().rfind(|file| file.kind == kind).unwrap();
                        prop_assert_eq!((last.passed, last.current), (Some(true), Some(true)));
                    }
                    approved.push(table.facts.tree.clone());
                    table.ask(Request::Approve).unwrap();
                }
                Next::Blocked(Some(_), _) | Next::AtLimit(..) => table.ask(Request::Revise { text: "Try again".into() }).unwrap(),
                Next::Done => {
                    prop_assert_eq!(&table.releases.last().unwrap().0, &table.facts.tree);
                    table.ask(Request::Followup { text: "More".into() }).unwrap();
                }
                other => prop_assert!(false, "{other:?}"),
            }
            prop_assert!(table.releases.iter().all(|(tree, _)| approved.contains(tree)));
            // Only the plan is ever rewritten. Logs grow, and every other file stays as it is.
            let is_kept = |(path, text): (&String, &String)| match path.ends_with("-dev.md") || path.ends_with("log.md") {
                true => table.documents[path].starts_with(text.trim_end()),
                false => path == "plans/T-1.md" || table.documents[path] == *text,
            };
            prop_assert!(before.iter().all(is_kept));
        }
    }
}
