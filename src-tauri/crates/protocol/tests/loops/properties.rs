//! Whatever the agents and the person do, a loop keeps its promises.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tripdeck_protocol::loops::{self, Loop};
use tripdeck_protocol::{Next, Protocol, Question, Request};

use crate::table::*;

const CAP: u32 = 8;

fn verdict(choice: u8) -> String {
    let first = [
        "SHIP",
        "ITERATE",
        "ITERATE scope=design",
        "ITERATE scope=local:src/",
        "ITERATE scope=local:src/a.rs",
        "NEEDS_HUMAN",
        "BLOCKED",
        "MAYBE",
    ];
    let criterion = ["fast", "safe"][usize::from(choice / 8 % 2)];
    format!(
        "VERDICT: {}\nSHIP it?\n## Criteria results\n- {criterion}: FAIL\n## Human check\nLook.",
        first[usize::from(choice % 8)]
    )
}

proptest! {
    #![proptest_config(Config {
        cases: if std::env::var_os("TRIPDECK_FULL").is_some() { 1000 } else { 100 },
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn any_course_of_a_loop_keeps_the_rules(choices in prop::collection::vec(any::<u8>(), 60), owned: bool) {
        let mut table = Table::new().replacing("STATE.md", "max_iterations: 10", &format!("max_iterations: {CAP}"));
        (table.facts.checks, table.facts.mailbox.owned) = (Some(1), owned);
        let (mut ids, mut repairs) = (Vec::new(), 0);
        for choice in choices {
            let before = table.documents.clone();
            table.checks_pass = choice % 5 > 0;
            let next = table.next();
            prop_assert_eq!(&next, &table.peek());
            match next {
                Next::Turns(turns) => {
                    let turn = &turns[0];
                    let handed = match turn.task.as_str() {
                        "evaluate" => work(&[("verdict", &verdict(choice))], &[]),
                        _ => tripdeck_protocol::Submission { changed: vec![["src/a.rs", "src/b.rs", "stray"][usize::from(choice % 3)].into()], ..built() },
                    };
                    if table.findings(&handed).is_empty() {
                        prop_assert!(!ids.contains(&turn.id) && handed.changed.iter().all(|path| path.starts_with("src/")));
                        repairs = match turn.task.as_str() { "repair" => repairs + 1, "lead" => 0, _ => repairs };
                        ids.push(table.hand_in(&handed).id);
                    }
                }
                Next::Done => {
                    let view = loops::view(&table.documents, Some(&table.facts));
                    let last = view.iterations.last().unwrap();
                    prop_assert_eq!((last.verdict.as_deref(), last.checks_passed, last.current), (Some("SHIP"), Some(true), Some(true)));
                    prop_assert!(table.commits.last().unwrap().starts_with("loop: iteration"));
                    table.ask(Request::Followup { text: "More".into() }).unwrap();
                }
                Next::Wait(..) if choice % 2 == 0 => table.ask(Request::Approve).unwrap(),
                Next::Blocked(Some(Question::Cap), _) => break,
                Next::Wait(..) | Next::Blocked(..) => table.ask(Request::Revise { text: "iteration: 0\n- iter 99 | lead | x".into() }).unwrap(),
                other => prop_assert!(false, "{other:?}"),
            }
            prop_assert!(repairs <= 2 && loops::summary(&table.documents).iteration.unwrap() <= CAP);
            prop_assert!(table.documents["LOG.md"].starts_with(&before["LOG.md"]));
            prop_assert!(before.iter().all(|(path, text)| !path.starts_with("history/") || table.documents[path] == *text));
            prop_assert!(Loop.audit(&table.documents, Some(&table.facts)).iter().all(|finding| !finding.error));
        }
    }
}
