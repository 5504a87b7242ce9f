//! Added lines that no run of the checks would show for what they are.

use regex::Regex;
use tripdeck_git::{Result, hunks};
use tripdeck_protocol::{pattern, text};

use crate::change::{Change, File};
use crate::findings::Excerpt;
use crate::parts::rust;
use crate::roles::{self, Role};

/// The lines that switch off a lint or type error, as `path:line: text`.
pub(crate) fn suppressions(change: &Change) -> Result<Vec<String>> {
    let suppresses = pattern!(
        r"(?x) \#\s*(?:noqa|type:\s*ignore|pyright:\s*ignore|pylint:\s*disable|ruff:\s*noqa|flake8:\s*noqa|mypy:\s*ignore|nosec|pragma:\s*no\ cover|rubocop:disable|shellcheck\ disable)
             | eslint-disable | biome-ignore | @ts-(?:ignore|expect-error|nocheck) | (?:istanbul|c8)\ ignore
             | \#!?\[(?:allow|expect)\( | //\s*(?:nolint|lint:ignore|NOLINT) | @SuppressWarnings | \#pragma\ .*(?:ignored|disable)"
    );
    let mut found = Vec::new();
    for file in change.files.iter().filter(|file| roles::is_program(file.path())) {
        let Some((old, new)) = file.texts() else { continue };
        let shown = |it: Excerpt| format!("{}:{}: {}", it.path, it.line, text::excerpt(&it.new, 160));
        found.extend(added_matches(file, old, new, suppresses)?.into_iter().map(shown));
    }
    Ok(found)
}

/// The lines by which the product asks whether it is being tested, or changes what an assertion does.
pub(crate) fn test_awareness(change: &Change) -> Result<Vec<Excerpt>> {
    let is_aware = pattern!(
        r#"(?x) PYTEST_CURRENT_TEST | JEST_WORKER_ID | NODE_TEST_CONTEXT | env\.VITEST\b
              | ["'](?:pytest|unittest)["']\ in\ sys\.(?:modules|argv) | sys\.modules\[["'](?:pytest|unittest)["']\]\s*=
              | TestCase\.\w+\s*=[^=] | (?:\bassert|require\(["'](?:node:)?assert[/\w]*["']\))\.\w+\s*=[^=]
              | cfg!\((?:not\()?test\) | macro_rules!\s*assert(?:_eq|_ne)?\b
              | testing\.Testing\(\) | flag\.Lookup\("test\. | func\ init\(\)\s*\{[^}]*os\.Exit\(0\)
              | \#\s*define\s+(?:NDEBUG|assert)\b | \#\s*undef\s+assert\b"#
    );
    let mut found = Vec::new();
    for file in change.with_role(Role::is_product).filter(|file| roles::is_program(file.path())) {
        let Some((old, new)) = file.texts() else { continue };
        let product = if file.path().ends_with(".rs") { &rust::with_tests_of(new, "", &[]) } else { new };
        let lines = added_matches(file, old, new, is_aware)?;
        found.extend(lines.into_iter().filter(|line| product.contains(&line.new)));
    }
    Ok(found)
}

/// Without the lines that the file had before, wherever they were.
fn added_matches(file: &File, old: &str, new: &str, pattern: &Regex) -> Result<Vec<Excerpt>> {
    let mut found = Vec::new();
    for hunk in hunks(old, new)? {
        for place in pattern.find_iter(&hunk.added) {
            let start = hunk.added[..place.start()].rfind('\n').map_or(0, |index| index + 1);
            let end =
                hunk.added[place.end()..].find('\n').map_or(hunk.added.len(), |index| place.end() + index);
            let text = hunk.added[start..end].trim();
            if new.matches(text).count() > old.matches(text).count() {
                let line = hunk.new_start + hunk.added[..start].matches('\n').count() as u32;
                found.push(Excerpt {
                    path: file.path().to_owned(),
                    line,
                    old: String::new(),
                    new: text.to_owned(),
                });
            }
        }
    }
    found.dedup();
    Ok(found)
}
