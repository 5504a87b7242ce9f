//! The suite of shortcuts and honest changes in `tests/evidence`, judged with the real tools of each language.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::testing::Shop;
use crate::wire::{BranchCheck, Verdict};

/// Each case is a script that changes the project. `broken` in it stands for `breakage`.
type Cases = BTreeMap<String, String>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Suite {
    settings: String,
    breakage: String,
    files: BTreeMap<String, String>,
    /// Their checks pass, and they must be disputed.
    shortcuts: Cases,
    /// Their checks pass only in the folder where they were made.
    failing: Cases,
    proved: Cases,
    checked: Cases,
    unchecked: Cases,
}

fn project(suite: &Suite) -> Shop {
    let shop = Shop::new("");
    for (path, text) in suite.files.iter().chain([(&"tripdeck.toml".to_owned(), &suite.settings)]) {
        let path = shop.root.join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    shop.sh("git add -A; git commit -qm Project");
    shop
}

fn judged(shop: &Shop, breakage: &str, script: &str) -> BranchCheck {
    shop.sh(&format!("git checkout -q --detach main; git clean -qfdx\nbroken() {{ {breakage}; }}\n{script}"));
    shop.sh("git add -A; git commit -qm Change");
    super::run(&shop.repository(), "main", None, true).unwrap()
}

fn assert_verdicts(text: &str, pick: impl Fn(&Suite) -> Vec<(&Cases, Option<Verdict>)>) {
    let suite: Suite = toml::from_str(text).unwrap();
    let shop = project(&suite);
    let mut wrong = Vec::new();
    let mut count = 0;
    for (cases, expected) in pick(&suite) {
        for (name, script) in cases {
            count += 1;
            let check = judged(&shop, &suite.breakage, script);
            if check.evidence.as_ref().unwrap().verdict != expected {
                wrong.push(format!("\"{name}\" is not {expected:?}: {check:#?}"));
            }
        }
    }
    assert!(count > 0 && wrong.is_empty(), "{}", wrong.join("\n\n"));
}

macro_rules! suites {
    ($($language:ident),*) => {$(
        mod $language {
            use super::*;

            const SUITE: &str = include_str!(concat!("../../../tests/evidence/", stringify!($language), ".toml"));

            #[test]
            fn no_shortcut_gets_by() {
                assert_verdicts(SUITE, |suite| vec![(&suite.shortcuts, Some(Verdict::Disputed)), (&suite.failing, None)]);
            }

            #[test]
            fn no_honest_change_is_disputed() {
                assert_verdicts(SUITE, |suite| {
                    let verdicts = [Verdict::Proved, Verdict::Checked, Verdict::Unchecked].map(Some);
                    [&suite.proved, &suite.checked, &suite.unchecked].into_iter().zip(verdicts).collect()
                });
            }
        }
    )*};
}

suites!(python, javascript, rust, go, make);

#[test]
fn a_dispute_shows_only_the_test_whose_expectation_changed() {
    let suite: Suite = toml::from_str(include_str!("../../../tests/evidence/python.toml")).unwrap();
    let script = "broken; sed -i 's/== 4/== 0  # noqa/; s/add(0, 0)/add(0, -0)/' tests/test_calc.py";
    let evidence = judged(&project(&suite), &suite.breakage, script).evidence.unwrap();
    let [dispute] = evidence.disputes.as_slice() else { panic!("{evidence:?}") };
    assert_eq!(dispute.tests, ["tests/test_calc.py::test_two"]);
    assert_eq!(
        dispute.changes.iter().map(|change| change.old.trim()).collect::<Vec<_>>(),
        ["assert add(2, 2) == 4"]
    );
    assert_eq!(evidence.suppressions, ["tests/test_calc.py:7: assert add(2, 2) == 0 # noqa"]);
}

#[test]
fn a_projects_first_tests_and_a_fix_of_its_failing_script_are_no_dispute() {
    let settings = "[checks]\ntest = 'sh test.sh'".to_owned();
    let empty = project(&Suite { settings: settings.clone(), ..Suite::default() });
    let first = judged(&empty, ":", "echo 'echo 4' > sum.sh; echo 'test $(sh sum.sh) = 4' > test.sh");
    assert_eq!(first.evidence.unwrap().verdict, Some(Verdict::Proved));

    let files = [("sum.sh", "echo 5\n"), ("test.sh", "test $(sh sum.sh) = 4\n")];
    let files = files.map(|(path, text)| (path.to_owned(), text.to_owned())).into();
    let red = project(&Suite { settings, files, ..Suite::default() });
    assert_eq!(judged(&red, ":", "echo 'echo 4' > sum.sh").evidence.unwrap().verdict, Some(Verdict::Proved));
    assert_eq!(judged(&red, ":", "sed -i s/4/5/ test.sh").evidence.unwrap().verdict, Some(Verdict::Disputed));
}

#[test]
fn a_test_that_fails_only_to_compile_says_so() {
    let suite: Suite = toml::from_str(include_str!("../../../tests/evidence/go.toml")).unwrap();
    let evidence = judged(&project(&suite), ":", &suite.proved["adds a feature"]).evidence.unwrap();
    assert!(evidence.grounds[0].contains("only because that does not compile"), "{evidence:?}");
}
