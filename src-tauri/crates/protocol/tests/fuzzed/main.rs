//! Inputs of the kind that `npm run fuzz` makes. None may panic.
#![allow(clippy::unwrap_used)]

mod exercise;

use exercise::exercise;

#[test]
fn awkward_text_anywhere_in_any_run_is_read_without_a_panic() {
    let texts = ["", "\n---\n", "é", "```", "|", "4294967295", "99999999999999999999", "\n# ", ": ", "İ"];
    for number in 0..1500_usize {
        let [a, b, c, d, ..] = number.wrapping_mul(2_654_435_761).to_le_bytes();
        exercise(&[&[a, b, c, d, (number % 7 * 3) as u8], texts[number % texts.len()].as_bytes()].concat());
    }
}
