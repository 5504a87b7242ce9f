//! Other people's releases that a project commits, such as Yarn's. These often have public keys, as for a search service.
//!
//! A path alone proves nothing, since anybody can put a file there. So only a guess on a minified line counts for less,
//! and it is still shown.

use std::collections::BTreeSet;

const FOLDERS: [&str; 6] = [".yarn", "vendor", "vendored", "third_party", "third-party", "node_modules"];
const BUNDLES: [&str; 3] = [".js", ".cjs", ".mjs"];

/// Longer than any line that is typed.
const MINIFIED: usize = 1000;

/// The minified lines of `text`, from 0, if it is part of a vendored bundle.
pub fn minified_lines(path: &str, text: &str) -> BTreeSet<u32> {
    let is_vendored = path.rsplit('/').skip(1).any(|folder| FOLDERS.contains(&folder));
    if !is_vendored || !BUNDLES.iter().any(|ending| path.ends_with(ending)) {
        return BTreeSet::new();
    }
    // Padding does not make a line minified.
    let is_minified =
        |line: &str| line.len() > MINIFIED && line.matches([';', ',', '{']).count() > MINIFIED / 50;
    (0..).zip(text.lines()).filter(|(_, line)| is_minified(line)).map(|(number, _)| number).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_minified_line_of_a_vendored_bundle_counts_for_less() {
        let text = format!("typed();\n{}\ntyped();{}\n", "var a=f(1,2);".repeat(80), " ".repeat(2000));
        assert_eq!(minified_lines(".yarn/releases/yarn-4.5.3.cjs", &text), [1].into());
        for own in ["dist/app.min.js", "vendor/.env", "src/vendor.js"] {
            assert_eq!(minified_lines(own, &text), [].into(), "{own}");
        }
    }
}
