//! Names the line and the nearest right spelling when a settings file is wrong.

use tripdeck_protocol::text::excerpt;

use crate::sys::{Code, Problem};

pub const FILE_NAME: &str = "tripdeck.toml";

pub fn wrong(cause: impl AsRef<str>, hint: impl Into<String>) -> Problem {
    Problem::new(Code::Config, format!("{FILE_NAME}: {}.", cause.as_ref())).hint(hint)
}

pub fn suggest(given: &str, known: &[&str]) -> String {
    let likeness = |candidate: &&str| strsim::jaro_winkler(&given.to_lowercase(), candidate);
    let nearest = known.iter().copied().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let choices = known.join(", ");
    match nearest.filter(|nearest| likeness(nearest) > 0.6) {
        Some(nearest) => format!("Did you mean `{nearest}`? The choices are: {choices}."),
        None => format!("The choices are: {choices}."),
    }
}

pub fn explain(file: &str, text: &str, error: &toml::de::Error) -> Problem {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let number = before.matches('\n').count();
    let said = error.message().trim();
    // Serde puts the wrong name first, and the right ones after it, each between backticks.
    let names: Vec<&str> = said.split('`').skip(1).step_by(2).collect();
    let (cause, hint) = match names.split_first() {
        Some((given, known)) if said.starts_with("unknown field") => {
            (format!("unknown key `{given}`"), suggest(given, known))
        }
        Some((given, known)) if said.starts_with("unknown variant") => {
            (format!("unknown value `{given}`"), suggest(given, known))
        }
        _ => {
            let line = text.lines().nth(number).unwrap_or_default();
            let unseen = line
                .chars()
                .find(|c| (c.is_whitespace() && !c.is_ascii()) || matches!(c, '\u{200b}' | '\u{feff}'));
            let advice = unseen.map_or("Correct this line".to_owned(), |c| {
                format!("Type this line again, without its invisible character U+{:04X}", u32::from(c))
            });
            let cause = said
                .replace("a nonzero u32", "u32 above 0")
                .replace("u64", "u32")
                .replace("u32", "a whole number");
            (cause.replace("f64", "a number"), format!("{advice}: {}", excerpt(line, 80)))
        }
    };
    Problem::new(Code::Config, format!("{file}, line {}: {cause}.", number + 1)).hint(hint)
}
