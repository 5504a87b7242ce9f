//! `event-log.md`: a table that only grows.

use crate::Event;
use crate::text::one_line;

pub(crate) fn empty(title: &str) -> String {
    format!(
        "# {title} Event Log\n\n\
         | Timestamp | Agent | Event | Target | Impact |\n\
         | --------- | ----- | ----- | ------ | ------ |\n"
    )
}

pub(crate) fn append(log: &mut String, cells: [&str; 5]) {
    if !log.ends_with('\n') {
        log.push('\n');
    }
    let cells =
        cells.map(|cell| one_line(cell).replace('\\', "\\\\").replace('|', "\\|").replace('<', "\\<"));
    *log += &format!("| {} |\n", cells.join(" | "));
}

/// The data rows, unparsed.
pub(crate) fn rows(log: &str) -> impl Iterator<Item = &str> {
    let is_frame = |cells: &str| {
        cells.split_once('|').is_some_and(|(first, _)| first.trim().eq_ignore_ascii_case("timestamp"))
            || cells.chars().all(|c| c.is_whitespace() || ":|-".contains(c))
    };
    log.lines()
        .map(str::trim)
        .filter(move |line| line.strip_prefix('|').is_some_and(|cells| !is_frame(cells)))
}

pub(crate) fn parse(log: &str) -> Vec<Event> {
    rows(log).map(parse_row).collect()
}

fn parse_row(row: &str) -> Event {
    let mut cells = vec![String::new()];
    let mut chars = row[1..].chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = if c == '\\' { chars.next_if(|next| "\\|<".contains(*next)) } else { None };
        if c == '|' && chars.peek().is_none() {
            break;
        }
        // Other tools leave a pipe in the last cell unescaped.
        if c == '|' && cells.len() < 5 {
            cells.push(String::new());
        } else if let Some(cell) = cells.last_mut() {
            cell.push(escaped.unwrap_or(c));
        }
    }
    let mut cells = cells.into_iter().map(|cell| cell.trim().to_owned());
    let mut next = || cells.next().unwrap_or_default();
    Event { timestamp: next(), agent: next(), event: next(), target: next(), impact: next() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_in_a_cell_stays_in_its_cell() {
        let mut log = empty("Trip");
        append(&mut log, ["now", "Lead", "noted", "a|b\\", "one\ntwo | <b>"]);
        let events = parse(&log);
        assert_eq!(events.len(), 1);
        assert_eq!((events[0].target.as_str(), events[0].impact.as_str()), ("a|b\\", "one two | <b>"));
    }
}
