//! JUnit's XML, however its suites are nested. `quick-junit` passes over the cases that Node and PHPUnit write.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use super::Tests;

/// Of what is said about one failure.
const LONGEST_MESSAGE: usize = 4000;

#[derive(Default)]
struct Case {
    name: String,
    failure: Option<String>,
    is_skipped: bool,
    /// Whether the text that follows is about its failure.
    is_explaining: bool,
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let found = element.try_get_attribute(name).ok().flatten();
    found
        .and_then(|found| Some(quick_xml::escape::unescape(&found.value).ok()?.into_owned()))
        .unwrap_or_default()
}

pub(super) fn read(xml: &str) -> Result<Tests, String> {
    let mut reader = Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let mut tests = Tests { passed_count: Some(0), ..Tests::default() };
    let mut case = Case::default();
    let mut depth = 0;
    let mut has_suite = false;
    loop {
        match reader.read_event().map_err(|error| error.to_string())? {
            Event::Start(element) => {
                depth += 1;
                match element.name().as_ref() {
                    "testsuites" | "testsuite" => has_suite = true,
                    "testcase" => {
                        let name =
                            format!("{} {}", attribute(&element, "classname"), attribute(&element, "name"));
                        case = Case { name: name.trim().to_owned(), ..Case::default() };
                    }
                    "failure" | "error" => {
                        case.failure = Some(format!("{}\n", attribute(&element, "message")));
                        case.is_explaining = true;
                    }
                    "skipped" => case.is_skipped = true,
                    _ => {}
                }
            }
            Event::End(element) => {
                depth -= 1;
                case.is_explaining = false;
                if element.name().as_ref() == "testcase" {
                    std::mem::take(&mut case).add_to(&mut tests);
                }
            }
            Event::Text(text) => case.explain(&text),
            Event::CData(text) => case.explain(&text),
            Event::GeneralRef(name) => {
                case.explain(&quick_xml::escape::unescape(&format!("&{};", &*name)).unwrap_or_default());
            }
            Event::Eof if depth > 0 => return Err("it is cut short".to_owned()),
            Event::Eof if has_suite => return Ok(tests),
            Event::Eof => return Err("it has no <testsuite>".to_owned()),
            _ => {}
        }
    }
}

impl Case {
    fn explain(&mut self, text: &str) {
        if let Some(message) = self.failure.as_mut().filter(|_| self.is_explaining) {
            *message += text;
            message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        }
    }

    fn add_to(self, tests: &mut Tests) {
        match self.failure {
            // Node writes both for a test that is marked as yet to do.
            _ if self.is_skipped => tests.skipped_count += 1,
            Some(message) => drop(tests.failed.insert(self.name, message.trim().to_owned())),
            None => {
                tests.passed_count = tests.passed_count.map(|count| count + 1);
                tests.passed.insert(self.name);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cases_are_found_at_any_depth() {
        let xml = r#"<?xml version="1.0"?><testsuites><testcase name="top" classname="test"/>
            <testsuite><testsuite><testcase name="a &amp; b"><failure message="1 != 2">at &lt;x&gt;<![CDATA[ <y>]]></failure>
            <system-out>noise</system-out></testcase></testsuite><testcase name="later"><skipped/></testcase></testsuite></testsuites>"#;
        let tests = read(xml).unwrap();
        assert_eq!(tests.passed, ["test top".to_owned()].into());
        assert_eq!(tests.failed, [("a & b".to_owned(), "1 != 2\nat <x> <y>".to_owned())].into());
        assert_eq!((tests.passed_count, tests.skipped_count), (Some(1), 1));
    }

    #[test]
    fn a_file_that_is_no_whole_report_is_refused() {
        for xml in ["", "3 passed", "<html/>", "<testsuite><testcase name='a'/>", "<testsuite></testcase>"] {
            assert!(read(xml).is_err(), "{xml}");
        }
    }
}
