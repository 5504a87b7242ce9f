//! Tests that stand in a source file as blocks of their own, in any language that indents what a block holds.

use std::ops::Range;

use tripdeck_protocol::pattern;

/// Each with its decorators, its indented lines and its closing line.
fn tests_in(text: &str) -> Vec<Range<usize>> {
    let block = pattern!(
        r#"(?mx) (?:^@.*\n)*
            ^(?: (?:async\ )?def\ test | class\ Test | class\ .*(?:TestCase|::Test)\b | if\ __name__\ *==
               | if\ \((?:import\.meta\.vitest|require\.main\ ===) | if\ __FILE__\ ==
               | (?:describe|it|test|Deno\.test|TEST|TEST_F|TEST_CASE)(?:\.\w+)?\( | test\ " | unittest\b ) .*\n?
            (?: (?:\r?\n)* (?:[\ \t]+\S|[{)]).*\n? )*
            (?: (?:\r?\n)* (?:\}|end\b).*\n? )?"#
    );
    // A product may have a `test_connection`, which expects nothing.
    let judges = pattern!(r"(?i)\bassert|\bexpect\w*\(|(?-i:\b(?:CHECK|REQUIRE))\(");
    block.find_iter(text).filter(|found| judges.is_match(found.as_str())).map(|found| found.range()).collect()
}

/// `code`, with the tests of `tests` in place of its own.
pub(crate) fn with_tests_of(code: &str, tests: &str) -> String {
    let own = tests_in(code);
    let wanted: Vec<&str> = tests_in(tests).into_iter().map(|range| tests[range].trim_end()).collect();
    if own.iter().map(|range| code[range.clone()].trim_end()).eq(wanted.iter().copied()) {
        return code.to_owned();
    }

    // Python runs a file's tests from its last lines, so they go before those.
    let main = pattern!(r"(?m)^if __name__ *==").find(code).map_or(code.len(), |found| found.start());
    let place = own.last().map_or(main, |last| last.start);
    let mut edits: Vec<_> = own.into_iter().map(|range| (range, String::new())).collect();
    edits.push((place..place, wanted.iter().map(|test| format!("\n{test}\n")).collect()));
    super::replaced(code, edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_or_deleted_test_comes_back_and_the_code_stays() {
        for (code, test) in [
            ("def add(a, b):\n    return a + b\n", "@slow\ndef test_add():\n\n    assert add(2, 2) == 4\n"),
            (
                "add = lambda a, b: a + b\n",
                "class Sums(TestCase):\n    def test(self):\n        self.assertEqual(add(2, 2), 4)\n",
            ),
            (
                "const add = (a, b) => a + b;\n",
                "if (import.meta.vitest) {\n  expect(add(2, 2)).toBe(4);\n}\n",
            ),
            (
                "fn add(a: u8, b: u8) u8 {\n    return a + b;\n}\n",
                "test \"add\" {\n    try expect(add(2, 2) == 4);\n}\n",
            ),
            ("int add(int a, int b) { return a + b; }\n", "unittest\n{\n    assert(add(2, 2) == 4);\n}\n"),
        ] {
            let old = format!("{code}{test}");
            let broken = code.replace('+', "-");
            for new in [format!("{broken}{}", test.replace('4', "0")), broken.clone()] {
                assert_eq!(with_tests_of(&new, &old), format!("{broken}\n{test}"));
            }
            let honest = format!("{broken}{test}");
            assert_eq!(with_tests_of(&honest, &old), honest);
        }
    }

    #[test]
    fn a_function_that_is_only_named_like_a_test_is_code() {
        let new = "def test_connection():\n    return ping(2)\n";
        assert_eq!(with_tests_of(new, &new.replace('2', "1")), new);
    }
}
