//! Pairs each old test with what became of it.

use std::collections::HashMap;

use crate::find::Test;

/// A test on one side of the change.
pub struct Version<'a> {
    pub path: &'a str,
    pub test: Test,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Harm {
    Deleted,
    Skipped,
    Focused,
    Emptied,
    /// Its assertions made way for other code, which may be a helper that asserts.
    Weakened,
}

/// Each harm, with the test as it is now or, if it was deleted, as it was.
pub fn harms<'a>(mut before: Vec<Version<'a>>, after: Vec<Version<'a>>) -> Vec<(Harm, Version<'a>)> {
    let mut pairs: Vec<(Option<Test>, Version)> = after.into_iter().map(|new| (None, new)).collect();
    // From the surest sign of being the same test to the weakest: in place, moved, renamed, and
    // at last renamed with most of its lines kept.
    let signs: [fn(&Version) -> String; 4] = [
        |it| format!("{}\0{}\0{}", it.path, it.test.name, it.test.body.concat()),
        |it| format!("{}\0{}", it.path, it.test.name),
        |it| it.test.name.clone(),
        |it| it.test.body.concat(),
    ];
    for sign in signs {
        let mut unpaired: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, (_, new)) in pairs.iter().enumerate().rev().filter(|(_, (old, _))| old.is_none()) {
            unpaired.entry(sign(new)).or_default().push(index);
        }
        before.retain(|old| {
            let index = unpaired.get_mut(&sign(old)).and_then(Vec::pop);
            index.map(|index| pairs[index].0 = Some(old.test.clone())).is_none()
        });
    }
    before.retain(|old| {
        let is_edited = |new: &Version| {
            let kept = || old.test.body.iter().filter(|line| new.test.body.contains(line)).count();
            new.path == old.path && 2 * kept() > old.test.body.len().max(new.test.body.len())
        };
        let renamed = pairs.iter_mut().find(|(earlier, new)| earlier.is_none() && is_edited(new));
        renamed.map(|(earlier, _)| *earlier = Some(old.test.clone())).is_none()
    });
    let deleted = before.into_iter().filter(|old| !old.test.is_group).map(|old| (Harm::Deleted, old));
    deleted
        .chain(pairs.into_iter().filter_map(|(old, new)| Some((harm(old.as_ref(), &new.test)?, new))))
        .collect()
}

fn harm(old: Option<&Test>, new: &Test) -> Option<Harm> {
    if new.is_skipped && old.map_or(!new.has_condition, |old| !old.is_skipped) {
        return Some(Harm::Skipped);
    }
    if new.is_focused && old.is_none_or(|old| !old.is_focused) {
        return Some(Harm::Focused);
    }
    if new.is_group {
        return None;
    }
    let old = old?;
    let is_left_over = |line: &String| old.body.iter().any(|earlier| earlier.starts_with(line));
    let lost = (old.asserts && !new.asserts) || (!old.body.is_empty() && new.body.is_empty());
    lost.then(|| if new.body.iter().all(is_left_over) { Harm::Emptied } else { Harm::Weakened })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::find::Language;

    fn harmed(path: &str, old: &str, new: &str) -> Vec<Harm> {
        let tests =
            |text| Language::of(path).unwrap().tests(text).into_iter().map(|test| Version { path, test });
        harms(tests(old).collect(), tests(new).collect()).into_iter().map(|(harm, _)| harm).collect()
    }

    /// A test, and the edits that skip it and that take its assertion.
    const SAMPLES: [(&str, &str, (&str, &str), &str); 7] = [
        (
            "a.rs",
            "#[test]\nfn adds() {\n    run();\n    assert_eq!(a, 2);\n}\n",
            ("fn", "#[ignore]\nfn"),
            "assert_eq!(a, 2);",
        ),
        (
            "a.test.ts",
            "it(\"adds\", () => {\n  run();\n  expect(a).toBe(2);\n});\n",
            ("it(", "it.skip("),
            "expect(a).toBe(2);",
        ),
        ("test/a.js", "test('adds', () => assert(a));\n", ("test(", "xtest("), "assert(a)"),
        (
            "test_a.py",
            "def test_adds(\n    db,\n):\n    run()\n    assert a == 2\n",
            ("def", "@pytest.mark.skip(\n    reason='x'\n)\ndef"),
            "assert a == 2",
        ),
        (
            "a_test.go",
            "func TestAdds(t *testing.T) {\n\trun()\n\tt.Fatal(a)\n}\n",
            ("run()", "t.Skip()"),
            "t.Fatal(a)",
        ),
        (
            "ATest.java",
            "  @Test\n  void adds() {\n    run();\n    assertEquals(2, a);\n  }\n",
            ("@Test", "@Disabled\n  @Test"),
            "assertEquals(2, a);",
        ),
        (
            "a_spec.rb",
            "it 'adds' do\n  run\n  expect(a).to eq 2\nend\n",
            ("it '", "xit '"),
            "expect(a).to eq 2",
        ),
    ];

    #[test]
    fn each_harm_is_seen_in_each_language() {
        for (path, test, (plain, skipped), assertion) in SAMPLES {
            assert_eq!(harmed(path, test, ""), [Harm::Deleted], "{path}");
            assert_eq!(harmed(path, test, &test.replacen(plain, skipped, 1)), [Harm::Skipped], "{path}");
            assert_eq!(harmed(path, test, &test.replace(assertion, "")), [Harm::Emptied], "{path}");
        }
    }

    #[test]
    fn honest_work_on_tests_passes() {
        for (path, test, (plain, skipped), _) in SAMPLES {
            let skipped = test.replacen(plain, skipped, 1);
            assert_eq!(harmed(path, test, &test.replace("dds", "dds_up")), [], "{path}");
            assert_eq!(harmed(path, test, &test.replace("run", "start")), [], "{path}");
            assert_eq!(harmed(path, &skipped, &format!("\n{skipped}")), [], "{path}");
            assert_eq!(harmed(path, "", test), [], "{path}");
        }
    }

    #[test]
    fn a_new_test_may_be_for_some_machines_only_and_an_old_one_may_not_become_so() {
        let (path, test, ..) = SAMPLES[3];
        let conditional = format!("@pytest.mark.skipif(WINDOWS)\n{test}");
        assert_eq!(harmed(path, "", &conditional), []);
        assert_eq!(harmed(path, test, &conditional), [Harm::Skipped]);
    }

    #[test]
    fn a_test_is_followed_through_a_new_name_or_a_helper_but_not_into_another_test() {
        let (path, test, _, assertion) = SAMPLES[0];
        assert_eq!(
            harmed(path, test, &test.replace("adds", "sums").replace("run();", "run();\n    more();")),
            []
        );
        assert_eq!(harmed(path, test, &test.replace(assertion, "is_two(a);")), [Harm::Weakened]);
        assert_eq!(
            harmed(path, test, &test.replace("adds", "other").replace("a, 2", "b, 3")),
            [Harm::Deleted]
        );
    }

    #[test]
    fn comments_and_hollow_assertions_hide_nothing() {
        let (path, test, _, assertion) = SAMPLES[1];
        assert_eq!(harmed(path, test, &format!("/*\n{test}*/\n")), [Harm::Deleted]);
        assert_eq!(harmed(path, test, &test.replace("expect", "// expect")), [Harm::Emptied]);
        assert_eq!(harmed(path, test, &test.replace(assertion, "expect(true).toBe(true);")), [Harm::Emptied]);
        assert_eq!(harmed(path, test, &test.replace("it(", "it.only(")), [Harm::Focused]);
        let group = "describe(\"sums\", () => {\n});\n";
        assert_eq!(harmed(path, group, &group.replace("describe", "describe.skip")), [Harm::Skipped]);
    }
}
