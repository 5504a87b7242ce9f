//! GitHub Actions' workflow commands, which put a message on a line of a pull request.

use super::notes::{Level, Note};
use crate::render::output::safe;

pub fn of(note: &Note) -> String {
    let command = match note.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Waived | Level::Notice => "notice",
    };
    let title = note.id.as_ref().map_or_else(|| note.rule.clone(), |id| format!("{} {id}", note.rule));
    let mut properties = vec![format!("title={}", property(&title))];
    if let Some(file) = &note.file {
        properties.push(format!("file={}", property(file)));
        properties.extend(note.line.filter(|line| *line > 0).map(|line| format!("line={line}")));
    }
    format!("::{command} {}::{}", properties.join(","), data(&note.text))
}

/// With no line break left in it, a text cannot begin a command of its own.
fn data(text: &str) -> String {
    safe(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_path_or_message_breaks_out_of_its_annotation() {
        let file = "a,line=9::b%0A\n.py".to_owned();
        let note = Note::own(Level::Error, Some(&file), "100%: a,b\r\n::stop-commands::x".into());
        assert_eq!(
            of(&Note { line: Some(3), ..note }),
            "::error title=tripdeck,file=a%2Cline=9%3A%3Ab%250A%0A.py,line=3::100%25: a,b%0D%0A::stop-commands::x"
        );
    }
}
