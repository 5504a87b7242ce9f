//! Reads a Markdown list of tasks. Each outermost item is one, with all that is nested in it.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::text::pattern;

#[derive(Debug, Default, PartialEq)]
pub struct TaskList {
    pub tasks: Vec<ListedTask>,
    /// How many items are ticked, struck through or under a heading such as "Done".
    pub finished: usize,
}

#[derive(Debug, Default, PartialEq)]
pub struct ListedTask {
    /// From 1.
    pub line: usize,
    pub text: String,
    pub name: Option<String>,
    pub kind: Option<String>,
    pub after: Vec<Earlier>,
}

#[derive(Debug, PartialEq)]
pub enum Earlier {
    /// An index into the list's tasks.
    Listed(usize),
    Named(String),
}

struct Item {
    range: Range<usize>,
    /// Which list it is in, and its number there.
    list: usize,
    number: u64,
    heading: Option<String>,
}

/// The error is a sentence.
pub fn parse(text: &str) -> Result<TaskList, String> {
    let text = as_markdown(text);
    let items = items(&text);
    let has_sections = items.iter().any(|item| item.heading != items[0].heading);

    let mut list = TaskList::default();
    // Each item's index among the tasks, and what it says that it comes after.
    let mut places = Vec::new();
    let mut wanted = Vec::new();
    let (mut line, mut counted) = (1, 0);
    for item in &items {
        line += text[counted..item.range.start].matches('\n').count();
        counted = item.range.start;
        let (body, is_ticked) = body_of(&text[item.range.clone()]);
        let is_under_done = item.heading.as_ref().is_some_and(|heading| {
            pattern!(r"(?i)^\W*(?:done|completed?|finished|shipped)\W*$").is_match(heading)
        });
        let has_open_box = pattern!(r"\n\s*(?:[-*+]|\d+[.)])\s+\[ ?\]").is_match(&body);
        let is_finished =
            (is_ticked && !has_open_box) || is_under_done || pattern!(r"^~~.*~~\W*(?:\n|$)").is_match(&body);
        list.finished += usize::from(is_finished);
        if is_finished || body.is_empty() {
            places.push(None);
            continue;
        }

        let (mut task, after) = with_remarks(&body);
        task.line = line;
        if is_ticked {
            task.text += "\n\nOnly the boxes that are not ticked are left to do.";
        }
        if let Some(heading) = item.heading.as_ref().filter(|_| has_sections) {
            task.text += &format!("\n\nThis is listed under \"{heading}\".");
        }
        places.push(Some(list.tasks.len()));
        wanted.push((item, after));
        list.tasks.push(task);
    }

    for (task, (item, after)) in list.tasks.iter_mut().zip(wanted) {
        for word in after {
            let Ok(number) = word.parse::<u64>() else {
                task.after.push(Earlier::Named(word));
                continue;
            };
            let index = numbered(&items, item, number).ok_or_else(|| {
                format!(
                    "Line {} comes after {number}, but no single item has that number. If it does not refer to a task, reword it.",
                    task.line
                )
            })?;
            task.after.extend(places[index].map(Earlier::Listed));
        }
    }
    Ok(list)
}

/// The item of the same list or, where numbers go on from list to list, the only one of another.
fn numbered(items: &[Item], from: &Item, number: u64) -> Option<usize> {
    let all: Vec<usize> = (0..items.len()).filter(|index| items[*index].number == number).collect();
    match all[..] {
        [only] => Some(only),
        _ => all.into_iter().find(|index| items[*index].list == from.list),
    }
}

/// Markdown would take these bullets for more words of the item before, and an indented list for code.
fn as_markdown(text: &str) -> String {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let common = text.lines().filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    let bullet = pattern!(r"^([ \t]*)(?:[•◦▪●–—]\s*|-(\[[ xX]?\]|\p{L})|(\[[ xX]?\]\s))");
    let number = pattern!(r"^([ \t]*\d{1,3}[.)])(\p{L})");

    let mut is_fenced = false;
    let mut lines = Vec::new();
    for line in text.lines().map(|line| line.get(common..).unwrap_or_default()) {
        is_fenced ^= ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence));
        if is_fenced {
            lines.push(line.to_owned());
        } else {
            let line = line.trim_end().replace('\u{a0}', " ");
            lines.push(number.replace(&bullet.replace(&line, "${1}- ${2}${3}"), "${1} ${2}").into_owned());
        }
    }
    lines.join("\n")
}

fn items(text: &str) -> Vec<Item> {
    let mut items = Vec::new();
    let (mut depth, mut list, mut number) = (0, 0, 1);
    let mut heading: Option<String> = None;
    let mut is_in_heading = false;
    for (event, range) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        match event {
            Event::Start(tag) => {
                match tag {
                    Tag::List(first) if depth == 0 => (list, number) = (list + 1, first.unwrap_or(1)),
                    Tag::Heading { .. } if depth == 0 => {
                        (heading, is_in_heading) = (Some(String::new()), true)
                    }
                    Tag::Item if depth == 1 => {
                        // A list that skips a number means the numbers as they are written.
                        let written = pattern!(r"^\s*(\d+)").captures(&text[range.clone()]);
                        number = number.max(written.and_then(|found| found[1].parse().ok()).unwrap_or(0));
                        items.push(Item { range, list, number, heading: heading.clone() });
                        number += 1;
                    }
                    _ => {}
                }
                depth += 1;
            }
            Event::End(tag) => {
                is_in_heading &= !matches!(tag, TagEnd::Heading(_));
                depth -= 1;
            }
            Event::Text(words) | Event::Code(words) if is_in_heading => {
                heading.get_or_insert_default().push_str(&words);
            }
            _ => {}
        }
    }
    items
}

/// An item without its bullet and its box, and whether that is ticked.
fn body_of(item: &str) -> (String, bool) {
    let start = pattern!(r"^\s*(?:[-*+]|\d+[.)])[ \t]*").find(item).map_or(0, |bullet| bullet.end());
    let mut lines = item[start..].lines();
    let first = lines.next().unwrap_or_default();
    let tick = pattern!(r"^\[([ xX-]?)\](?:\s+|$)").captures(first);
    let is_ticked = tick.as_ref().is_some_and(|tick| !tick[1].trim().is_empty());

    let mut body = first[tick.map_or(0, |tick| tick[0].len())..].to_owned();
    for line in lines {
        let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
        body += &format!("\n{}", &line[indent.min(start)..]);
    }
    (body.trim().to_owned(), is_ticked)
}

/// Takes out remarks such as `(after 2, 3)`. Returns the task, and the words for what it comes after.
fn with_remarks(body: &str) -> (ListedTask, Vec<String>) {
    let places = pattern!(
        r"(?imx) [\ \t]+[*_]?\(([^()\n]+)\)[*_]?
        | [\ \t]+\[([^\[\]\n]+)\]$
        | \A(after[\ \t]+\#?\d[^:\n]*):[\ \t]+
        | \n[\ \t]*(?:[-*+][\ \t]+)?((?:after|name|kind):.+|(?:depends\ on|blocked\ by).+)$
        | (?:,|[\ \t][-–—]+)?[\ \t]+((?:depends\ on|blocked\ by):?[\ \t]+\#?\d.*)$"
    );
    let (prose, code) = body.split_at(body.find("```").unwrap_or(body.len()));
    let mut task = ListedTask::default();
    let mut after = Vec::new();
    let text = places.replace_all(prose, |found: &regex::Captures| {
        let remark = found.iter().skip(1).flatten().next().map_or("", |part| part.as_str());
        let is_in_code = prose[..found.get_match().start()].matches('`').count() % 2 == 1;
        let Some(fields) = fields(remark).filter(|_| !is_in_code) else { return found[0].to_owned() };
        for (key, mut words) in fields {
            match key.as_str() {
                "name" => task.name = words.pop(),
                "kind" => task.kind = words.pop(),
                _ => after.append(&mut words),
            }
        }
        String::new()
    });
    task.text = format!("{text}{code}").trim().to_owned();
    (task, after)
}

/// Each key with its words. `None` if the remark is prose, as `after the user logs in` is.
fn fields(remark: &str) -> Option<Vec<(String, Vec<String>)>> {
    let key = pattern!(r"(?i)^(?:(after|depends on|blocked by|needs|requires)(?::\s*|\s+)|(name|kind):\s*)");
    let word = pattern!(r"(?i)^(?:(?:task|step|item)s? )?#?`?(\w[\w.-]*)`?$");
    let mut fields: Vec<(String, Vec<String>)> = Vec::new();
    for part in
        pattern!(r"(?i),\s*and\s|[,;&]|\sand\s").split(remark.trim().trim_end_matches('.')).map(str::trim)
    {
        let rest = match key.captures(part) {
            Some(found) => {
                fields.push((found.get(1).or(found.get(2))?.as_str().to_lowercase(), Vec::new()));
                &part[found[0].len()..]
            }
            None => part,
        };
        let (key, words) = fields.last_mut()?;
        if let Some(range) = pattern!(r"^#?(\d{1,3})\s*(?:[-–]|to)\s*#?(\d{1,3})$").captures(rest) {
            let (first, last): (u32, u32) = (range[1].parse().ok()?, range[2].parse().ok()?);
            words.extend((first.min(last)..=first.max(last)).map(|number| number.to_string()));
        } else {
            words.push(word.captures(rest)?[1].to_owned());
        }
        // "Needs tests" is prose.
        if ["needs", "requires"].contains(&key.as_str())
            && words.iter().any(|word| word.parse::<u64>().is_err())
        {
            return None;
        }
        if words.len() > 1 && ["name", "kind"].contains(&key.as_str()) {
            return None;
        }
    }
    Some(fields)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(list: &str) -> Vec<String> {
        parse(list).unwrap().tasks.into_iter().map(|task| task.text).collect()
    }

    #[test]
    fn every_way_of_writing_a_list_gives_the_same_tasks() {
        for list in [
            "- One\n- Two\n",
            "* One\r\n* Two",
            "+ One\r+ Two\r",
            "1. One\n1. Two",
            "1) One\n\n2) Two",
            "1.One\n2.Two",
            "- [ ] One\n- [] Two",
            "[ ] One\n[ ] Two",
            "-[ ] One\n-Two",
            "• One\n•\tTwo",
            "- One\n– Two",
            "-\u{a0}One\n-\u{a0}Two",
            "1.\u{a0}One\u{a0}\n2. Two\t",
            "      - One\n      - Two",
            "\t- One\n\t- Two",
            "---\ntags:\n- night\n---\n# Tonight\n\nSome words.\n\n- One  \n* Two\n-\n\n> - quoted\n\n```\n- code\n```\n<!--\n- hidden\n-->",
        ] {
            assert_eq!(texts(list), ["One", "Two"], "{list:?}");
        }
    }

    #[test]
    fn what_is_nested_belongs_to_its_task() {
        let list = "1. Add `f (after x)`\n   in two lines\n   - with a test\n\n   ```\n   -rf (after y)\n   ```\n2. Two";
        assert_eq!(
            texts(list),
            ["Add `f (after x)`\nin two lines\n- with a test\n\n```\n-rf (after y)\n```", "Two"]
        );
    }

    #[test]
    fn every_way_of_naming_earlier_items_gives_the_same_order() {
        for item in
            ["Three (after 1-2)", "Three (needs 1 and 2)", "Three [after 1, 2]", "After 1 and 2: Three"]
        {
            let third = parse(&format!("1. One\n2. Two\n3. {item}")).unwrap().tasks.remove(2);
            assert_eq!(
                (&*third.text, third.after),
                ("Three", vec![Earlier::Listed(0), Earlier::Listed(1)]),
                "{item}"
            );
        }
        for prose in ["One (needs tests)", "See [after login](docs.md)", "After 5 tries: lock the account"] {
            assert_eq!(texts(&format!("- {prose}")), [prose]);
        }
    }

    #[test]
    fn a_cancelled_item_is_left_out_but_not_an_open_box_under_a_ticked_one() {
        assert_eq!(
            texts("- [-] One\n- [x] Two\n  - [ ] Half"),
            ["Two\n- [ ] Half\n\nOnly the boxes that are not ticked are left to do."]
        );
    }

    #[test]
    fn finished_items_are_left_out_and_nothing_waits_for_them() {
        let list = parse("1. [x] One\n2. ~~Two~~\n3. Three (after 1)\n\n## Done\n\n- Four").unwrap();
        assert_eq!((list.finished, list.tasks.len(), list.tasks[0].line), (3, 1, 3));
        assert_eq!(list.tasks[0].after, []);
    }

    #[test]
    fn a_task_keeps_its_section_where_there_are_several() {
        let tasks = texts("## Cart\n- Fix rounding\n## `api`\n- Fix rounding");
        assert_eq!(tasks[1], "Fix rounding\n\nThis is listed under \"api\".");
    }

    #[test]
    fn remarks_give_the_order_and_prose_stays() {
        for third in [
            "Three (after 1, 2)",
            "Three (After: #1 and #2)",
            "Three _(depends on tasks 1 & 2)_",
            "Three — depends on 1, 2.",
            "Three\n   - blocked by 1, and 2",
        ] {
            let task = parse(&format!("1. One\n2. Two\n3. {third}")).unwrap().tasks.remove(2);
            assert_eq!(
                (&*task.text, task.after),
                ("Three", vec![Earlier::Listed(0), Earlier::Listed(1)]),
                "{third}"
            );
        }

        let task = parse("- One (name: one, kind: trip; after `a`, b) now").unwrap().tasks.remove(0);
        assert_eq!(
            (&*task.text, task.name.as_deref(), task.kind.as_deref()),
            ("One now", Some("one"), Some("trip"))
        );
        assert_eq!(task.after, ["a", "b"].map(|name| Earlier::Named(name.to_owned())));

        for prose in ["Go home (after the user logs in)", "Greet (name, age)", "Paint it\nAfter: it is blue"]
        {
            assert_eq!(texts(&format!("- {}", prose.replace('\n', "\n  "))), [prose]);
        }
    }

    #[test]
    fn a_number_means_the_item_as_it_is_written() {
        let after = |list: &str| parse(list).map(|mut list| list.tasks.pop().unwrap().after);
        assert_eq!(after("1. A\n5. B\n6. C (after 5)"), Ok(vec![Earlier::Listed(1)]));
        assert_eq!(after("# X\n1. A\n# Y\n1. B\n2. C (after 1)"), Ok(vec![Earlier::Listed(1)]));
        assert_eq!(after("# X\n1. A\n# Y\n2. B (after 1)"), Ok(vec![Earlier::Listed(0)]));
        assert!(after("- A\n- B (after #412)").unwrap_err().starts_with("Line 2 comes after 412"));
    }
}
