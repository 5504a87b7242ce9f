//! Reads a coverage report in LCOV or Cobertura.

use std::collections::BTreeMap;

use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

/// For each line that can run, whether it has.
pub type Lines = BTreeMap<u32, bool>;

#[derive(Debug, Default, PartialEq)]
pub struct Report {
    /// The folders that its relative names start from, if it says.
    pub sources: Vec<String>,
    /// By the name that it gives the file.
    pub files: BTreeMap<String, Lines>,
}

/// `None` if it is in neither format, as the HTML and JSON that tools write beside it.
pub fn parse(text: &str) -> Option<Result<Report, String>> {
    let text = text.trim_start();
    if text.starts_with('<') {
        return cobertura(text).transpose();
    }
    // An LCOV file about no file at all is empty.
    let first = text.lines().find(|line| !line.starts_with('#')).unwrap_or("TN:");
    (first.starts_with("TN:") || first.starts_with("SF:")).then(|| lcov(text))
}

/// A line has run if any entry for it says so.
pub fn add(lines: &mut Lines, number: u32, has_run: bool) {
    *lines.entry(number).or_default() |= has_run;
}

/// Some tools write a count that is too large for an integer, or as `1.0E7`.
fn add_count(lines: &mut Lines, number: &str, count: &str) -> Option<()> {
    add(lines, number.trim().parse().ok()?, count.trim().parse::<f64>().ok()? > 0.0);
    Some(())
}

fn lcov(text: &str) -> Result<Report, String> {
    let mut report = Report::default();
    let mut current = None;
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if let Some(name) = line.strip_prefix("SF:") {
            current = Some(report.files.entry(name.to_owned()).or_default());
        } else if let Some(entry) = line.strip_prefix("DA:") {
            let mut fields = entry.split(',');
            let added = match (&mut current, fields.next(), fields.next()) {
                (Some(lines), Some(line), Some(count)) => add_count(lines, line, count),
                _ => None,
            };
            added.ok_or_else(|| format!("its line {number} is not valid LCOV"))?;
        } else if line == "end_of_record" {
            current = None;
        }
    }
    // The lines that are missing would count as ones that cannot run.
    if current.is_some() { Err("it is cut off".to_owned()) } else { Ok(report) }
}

fn cobertura(text: &str) -> Result<Option<Report>, String> {
    let mut reader = Reader::from_str(text);
    // Clover's root has the same name, and an attribute of its own.
    let is_cobertura = |root: &BytesStart| {
        root.name().as_ref() == "coverage"
            && ["clover", "generated"].iter().all(|it| attribute(root, it).is_none())
    };
    loop {
        match reader.read_event() {
            Ok(Event::Start(root)) if is_cobertura(&root) => break,
            Ok(Event::Start(_) | Event::Empty(_) | Event::Eof) | Err(_) => return Ok(None),
            Ok(_) => {}
        }
    }

    let invalid = |error: quick_xml::Error| format!("it is not valid XML: {error}");
    let mut report = Report::default();
    let mut current = None;
    loop {
        match reader.read_event().map_err(invalid)? {
            Event::Start(tag) if tag.name().as_ref() == "source" => {
                let raw = reader.read_text(tag.name()).map_err(invalid)?;
                report.sources.push(unescaped(raw.trim()));
            }
            Event::Start(tag) | Event::Empty(tag) => match tag.name().as_ref() {
                "class" => {
                    let name = attribute(&tag, "filename").ok_or("a class in it has no `filename`")?;
                    current = Some(report.files.entry(name).or_default());
                }
                "line" => {
                    let added = match (&mut current, attribute(&tag, "number"), attribute(&tag, "hits")) {
                        (Some(lines), Some(line), Some(count)) => add_count(lines, &line, &count),
                        _ => None,
                    };
                    added.ok_or("a line in it has no class, no `number` or no `hits`")?;
                }
                _ => {}
            },
            Event::End(tag) if tag.name().as_ref() == "coverage" => return Ok(Some(report)),
            Event::Eof => return Err("it is cut off".to_owned()),
            _ => {}
        }
    }
}

fn attribute(tag: &BytesStart, name: &str) -> Option<String> {
    Some(unescaped(&tag.try_get_attribute(name).ok()??.value))
}

fn unescaped(raw: &str) -> String {
    unescape(raw).map_or_else(|_| raw.to_owned(), Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines_of(text: &str, name: &str) -> Vec<(u32, bool)> {
        let Some(Ok(mut report)) = parse(text) else { panic!("no report: {text}") };
        report.files.remove(name).into_iter().flatten().collect()
    }

    #[test]
    fn a_line_has_run_if_any_record_says_so() {
        let text = "TN:\nSF:a.c\nFN:1,f\nDA:1,0\nDA:2,0,c2hh\nBRDA:2,0,0,-\nend_of_record\n\
                    SF:a.c\nDA:1,18446744073709551616\nDA:3,-1\nend_of_record\n";
        assert_eq!(lines_of(text, "a.c"), [(1, true), (2, false), (3, false)]);
    }

    #[test]
    fn classes_and_methods_of_one_file_are_added_up() {
        let text = r#"<?xml version="1.0" ?>
            <!DOCTYPE coverage SYSTEM "coverage-04.dtd">
            <coverage line-rate="0.5"><sources><source> /a&amp;b </source><source/></sources>
            <class filename="R&amp;D.cs"><methods><method><lines><line number="1" hits="0"/></lines></method></methods>
              <lines><line number="1" hits="0"/><line hits="0" number="2"><conditions/></line></lines></class>
            <class filename="R&amp;D.cs"><lines><line number="1" hits="2"/></lines></class></coverage>"#;
        assert_eq!(lines_of(text, "R&D.cs"), [(1, true), (2, false)]);
        assert!(matches!(parse(text), Some(Ok(report)) if report.sources == ["/a&b"]));
    }

    #[test]
    fn other_files_are_no_reports() {
        let clover = r#"<coverage generated="1" clover="3.2.0"><line num="1" count="1"/></coverage>"#;
        for text in ["{}", "<!doctype html><html><br>", "mode: set\n", clover] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn a_damaged_report_is_refused() {
        for text in [
            "SF:a\nDA:1,1\n",
            "SF:a\nDA:x,1\nend_of_record",
            "TN:\nDA:1,1\n",
            r#"<coverage><class filename="a"><line number="1" hits="1"/>"#,
            r#"<coverage><class filename="a"><line number="1"/></class></coverage>"#,
        ] {
            assert!(matches!(parse(text), Some(Err(_))), "{text}");
        }
    }
}
