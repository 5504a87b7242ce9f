//! Pairs each old test with what became of it.

use std::collections::HashMap;

use crate::find::Test;
use crate::kept::{self, Table};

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
    let signs: [fn(&Version) -> String; 5] = [
        |it| format!("{}\0{}\0{:?}", it.path, it.test.name, it.test.source),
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
    before.retain(|old| !pairs.iter().any(|(earlier, new)| is_redundant(old, earlier.as_ref(), new)));
    if !before.is_empty() {
        pair_with_tables(&mut before, &mut pairs);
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

/// Whether a test in the same file does the same, or hid it from Python by coming later under the same name.
fn is_redundant(gone: &Version, earlier: Option<&Test>, other: &Version) -> bool {
    let hid_it = |earlier: &Test| {
        let Test { name, line, source, .. } = &gone.test;
        gone.path.ends_with(".py")
            && earlier.name == *name
            && earlier.source.scope == source.scope
            && earlier.line > *line
    };
    gone.path == other.path && (kept::is_duplicate(&gone.test, &other.test) || earlier.is_some_and(hid_it))
}

/// Takes those out of `before` that have become cases of a test in the same file.
fn pair_with_tables(before: &mut Vec<Version>, pairs: &mut [(Option<Test>, Version)]) {
    for (earlier, new) in pairs {
        let is_here = |old: &Version| old.path == new.path;
        if !before.iter().any(is_here) {
            continue;
        }
        let Some(mut table) = Table::of(&new.test, earlier.as_ref()) else { continue };
        for old in before.extract_if(.., |old| is_here(old) && table.takes_in(&old.test)) {
            // So that no other test passes for having been renamed to it.
            earlier.get_or_insert(old.test);
        }
    }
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

    /// Two tests, a test with a table that does the same, and the second one's row.
    const MERGES: [(&str, &str, &str, &str); 8] = [
        (
            "test_a.py",
            "def test_one():\n    \"\"\"Small.\n    Very.\"\"\"\n    total = add(1, 2)\n    assert total == 3\n\
             def test_two():\n    assert add(2, 1) == 3\n",
            "@pytest.mark.parametrize(\n    'a, b, c',\n    [\n        (1, 2, 3),\n        (2, 1, 3),\n    ],\n)\n\
             def test_adds(a, b, c):\n    assert add(a, b) == c\n",
            "(2, 1, 3),",
        ),
        (
            "test_a.py",
            "def test_good():\n    assert valid('a@b')\ndef test_bad():\n    assert not valid('')\n",
            "CASES = [('a@b', True), ('', False)]\n@pytest.mark.parametrize('text,ok', CASES)\n\
             def test_good(text, ok):\n    assert valid(text) is ok\n",
            "('', False)",
        ),
        (
            "a.test.ts",
            "it('one', () => {\n  expect(abs(1)).toBe(1);\n});\nit('two', () => {\n  expect(abs(-1)).toBe(1);\n});\n",
            "it.each([\n  [1, 1],\n  [-1, 1],\n])('abs of %i', (a, b) => {\n  expect(abs(a)).toBe(b);\n});\n",
            "[-1, 1],",
        ),
        (
            "a.test.js",
            "test('one', () => expect(up('a')).toBe('A'));\ntest('two', () => expect(up('b')).toBe('B'));\n",
            "test.each`\n  a | b\n  ${'a'} | ${'A'}\n  ${'b'} | ${'B'}\n`('ups', ({ a, b }) => {\n  expect(up(a)).toBe(b);\n});\n",
            "${'b'} | ${'B'}",
        ),
        (
            "a_test.go",
            "func TestOne(t *testing.T) {\n\tif got := Neg(1); got != -1 {\n\t\tt.Errorf(\"one: %d\", got)\n\t}\n}\n\
             func TestTwo(t *testing.T) {\n\tif Neg(2) != -2 {\n\t\tt.Fatal(\"two\")\n\t}\n}\n",
            "func TestNeg(t *testing.T) {\n\tcases := []struct{ in, want int }{\n\t\t{1, -1},\n\t\t{2, -2},\n\t}\n\
             \tfor _, c := range cases {\n\t\tif got := Neg(c.in); got != c.want {\n\t\t\tt.Error(got)\n\t\t}\n\t}\n}\n",
            "{2, -2},",
        ),
        (
            "a.rs",
            "#[test]\nfn one() {\n    assert_eq!(neg(1), -1);\n}\n#[test]\nfn two() {\n    assert_eq!(neg(2), -2);\n}\n",
            "#[rstest]\n#[case(1, -1)]\n#[case(2, -2)]\nfn negates(#[case] a: i8, #[case] b: i8) {\n    assert_eq!(neg(a), b);\n}\n",
            "#[case(2, -2)]",
        ),
        (
            "ATest.java",
            "@Test\nvoid one() {\n  assertEquals(-1, neg(1));\n}\n@Test\nvoid two() {\n  assertEquals(-2, neg(2));\n}\n",
            "@ParameterizedTest\n@CsvSource({\"1, -1\", \"2, -2\"})\nvoid negates(int a, int b) {\n  assertEquals(b, neg(a));\n}\n",
            "\"2, -2\"",
        ),
        (
            "a_spec.rb",
            "it 'one' do\n  expect(neg(1)).to eq -1\nend\nit 'two' do\n  expect(neg(2)).to eq -2\nend\n",
            "[[1, -1], [2, -2]].each do |a, b|\n  it \"negates\" do\n    expect(neg(a)).to eq b\n  end\nend\n",
            "[2, -2]",
        ),
    ];

    #[test]
    fn tests_may_become_the_rows_of_a_table_if_each_has_its_own() {
        for (path, apart, merged, row) in MERGES {
            assert_eq!(harmed(path, apart, merged), [], "{merged}");
            assert_eq!(harmed(path, apart, &merged.replace(row, "")), [Harm::Deleted], "{merged}");
        }
    }

    #[test]
    fn a_table_hides_no_deletion() {
        let (path, apart, merged, row) = MERGES[0];
        for other_row in ["(5, 1, 6),", "# (2, 1, 3),", "pytest.param(2, 1, 3, marks=pytest.mark.skip),"] {
            assert_eq!(harmed(path, apart, &merged.replace(row, other_row)), [Harm::Deleted], "{other_row}");
        }
        assert_eq!(harmed(path, &apart.replace("add(2, 1)", "sub(2, 1)"), merged), [Harm::Deleted]);
        assert_eq!(harmed(path, &apart.replace("1) == 3", "1) != 3"), merged), [Harm::Deleted]);
        // It has the same words, and expects the opposite.
        let passes = "def test_passes():\n    assert run(a) is True\n";
        let fails = "def test_fails():\n    for it in [a, b]:\n        x = run(it, a, fast=True)\n        assert x is False\n";
        assert_eq!(harmed(path, passes, fails), [Harm::Deleted]);
        // Its rows were there before.
        assert_eq!(harmed(path, &format!("{apart}{merged}"), merged), [Harm::Deleted; 2]);
    }

    #[test]
    fn a_duplicate_may_go_as_long_as_its_twin_runs() {
        for (path, test, (plain, skipped), _) in SAMPLES {
            let twin = test.replace("dds", "dds_again");
            assert_eq!(harmed(path, &format!("{test}{twin}"), test), [], "{path}");
            assert_eq!(harmed(path, &format!("{test}{test}"), test), [], "{path}");
            assert_eq!(harmed(path, &format!("{test}{twin}"), ""), [Harm::Deleted; 2], "{path}");
            let skipped = test.replacen(plain, skipped, 1);
            assert_eq!(harmed(path, &format!("{skipped}{twin}"), &skipped), [Harm::Deleted], "{path}");
        }
    }

    #[test]
    fn a_test_that_differs_in_a_sign_or_in_its_set_up_is_no_duplicate() {
        let test =
            |name: &str, sign: &str| format!("    def test_{name}(self):\n        assert f(1) {sign} 2\n");
        let kept = format!("class TestA:\n{}", test("a", "<"));
        let harms = |gone: &str| harmed("test_a.py", &format!("{kept}{gone}"), &kept);
        assert_eq!(harms(&test("b", ">")), [Harm::Deleted]);
        assert_eq!(harms(&format!("class TestB:\n{}", test("a", "<"))), [Harm::Deleted]);
        // Of two with one name, Python runs only the later.
        assert_eq!(harms(&test("a", ">")), [Harm::Deleted]);
        let shadowed = format!("class TestA:\n{}{}", test("a", ">"), test("a", "<"));
        assert_eq!(harmed("test_a.py", &shadowed, &kept), []);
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
