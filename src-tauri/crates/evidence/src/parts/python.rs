//! Python's doctests.

use std::collections::BTreeMap;
use std::ops::Range;

use tripdeck_protocol::pattern;

/// Where the module and each definition has its docstring, or would have it. Namesakes are told by their order.
fn docstrings(text: &str) -> BTreeMap<(&str, usize), Range<usize>> {
    let headers = pattern!(r"(?ms)^[ \t]*(?:async +)?(?:def|class) +(\w+).*?:[ \t]*(?:#[^\n]*)?\r?\n");
    let docstring = pattern!(r#"(?s)^(?:\s*#[^\n]*\n)*\s*[rR]?(?:""".*?"""|'''.*?''')[^\n]*\n"#);
    let places =
        headers.captures_iter(text).filter_map(|found| Some((found.get(1)?.as_str(), found.get(0)?.end())));
    let mut found = BTreeMap::new();
    for (name, start) in [("", 0)].into_iter().chain(places) {
        let length = docstring.find(&text[start..]).map_or(0, |found| found.len());
        let nth = found.range((name, 0)..(name, usize::MAX)).count();
        found.insert((name, nth), start..start + length);
    }
    found
}

fn examples(docstring: &str) -> Vec<&str> {
    let blocks =
        pattern!(r#"(?m)^[ \t]*>>>.*(?:\n[ \t]*[^\s"'].*|\n[ \t]*(?:"[^"]|'[^']).*)*"#).find_iter(docstring);
    blocks.flat_map(|block| block.as_str().lines()).map(str::trim).collect()
}

/// `code`, with each docstring of `tests` whose examples it lacks.
pub(crate) fn with_doctests_of(code: &str, tests: &str) -> String {
    if !tests.contains(">>>") {
        return code.to_owned();
    }
    let own = docstrings(code);
    let mut edits = Vec::new();
    for (key, range) in docstrings(tests) {
        let wanted = examples(&tests[range.clone()]);
        if let Some(place) = own.get(&key)
            && !wanted.is_empty()
            && wanted != examples(&code[place.clone()])
        {
            edits.push((place.clone(), tests[range].to_owned()));
        }
    }
    super::replaced(code, edits)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "def add(a: int,\n        b: int):\n    \"\"\"Adds.\n\n    >>> add(2, 2)\n    4\n    \"\"\"\n    return a + b\n";

    #[test]
    fn changed_and_deleted_examples_come_back_and_prose_does_not() {
        let broken = OLD.replace("a + b", "a - b");
        assert_eq!(with_doctests_of(&broken.replace("    4", "    0"), OLD), broken);
        assert_eq!(with_doctests_of("def add(a: int,\n        b: int):\n    return a - b\n", OLD), broken);
        let reworded = broken.replace("Adds.", "Sums.");
        assert_eq!(with_doctests_of(&reworded, OLD), reworded);
    }
}
