//! Printing. Text from agents and files never reaches the terminal with its control characters.

use std::io::Write;

use console::{Style, StyledObject, style};
use tripdeck_engine::{Problem, Status};

/// A closed pipe, as after `| head`, is the reader's choice and no error.
pub fn line(text: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

pub fn json(value: &impl serde::Serialize) {
    let mut bytes = serde_json::to_vec_pretty(value).unwrap_or_default();
    bytes.push(b'\n');
    let _ = std::io::stdout().write_all(&bytes);
}

pub fn problem(problem: &Problem) {
    let mut out = std::io::stderr();
    let _ = writeln!(out, "{} {}", style("error:").for_stderr().red().bold(), safe(&problem.message));
    if let Some(hint) = &problem.hint {
        let _ = writeln!(out, "{} {}", style("hint:").for_stderr().cyan(), safe(hint));
    }
}

pub fn safe(text: &str) -> String {
    console::strip_ansi_codes(text).chars().filter(|c| !c.is_control() || matches!(c, '\n' | '\t')).collect()
}

/// A role's name in its colour, padded so that columns line up.
pub fn role(name: &str) -> StyledObject<String> {
    let colour = match name.to_lowercase().as_str() {
        "planner" | "evaluator" | "qa" | "tester" => Style::new().yellow(),
        "architect" | "reviewer" => Style::new().magenta(),
        name if name == "constructor" || name.ends_with("-dev") => Style::new().cyan(),
        _ => Style::new().dim(),
    };
    let title = if name == "qa" { "QA".to_owned() } else { tripdeck_engine::text::capitalize(&safe(name)) };
    colour.apply_to(format!("{title:<12}"))
}

pub fn status(status: Status) -> StyledObject<String> {
    let colour = match status {
        Status::Done => Style::new().green(),
        Status::Running => Style::new().cyan(),
        Status::Waiting | Status::Paused => Style::new().yellow(),
        Status::Blocked | Status::Interrupted => Style::new().red(),
        Status::Idle | Status::Stopped => Style::new(),
    };
    colour.apply_to(word(&status))
}

/// What the JSON calls a value.
pub fn word(value: &impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

/// An unknown cost is never shown as zero.
pub fn cost(usd: Option<f64>, is_estimate: bool) -> String {
    usd.map_or_else(
        || "-".to_owned(),
        |usd| format!("${usd:.2}{}", if is_estimate { " estimated" } else { "" }),
    )
}

/// Prints rows in columns; the last is cut to fit a terminal.
pub fn table(rows: &[Vec<String>]) {
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| console::measure_text_width(cell))
            .max()
    };
    let widths: Vec<usize> = (0..columns).filter_map(width).collect();
    let screen = console::Term::stdout().size_checked().map(|(_, columns)| usize::from(columns));
    for row in rows {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| console::pad_str(cell, *width, console::Alignment::Left, None));
        let text = cells.collect::<Vec<_>>().join("  ");
        line(console::truncate_str(text.trim_end(), screen.unwrap_or(usize::MAX), "…"));
    }
}

pub fn heading(cells: &[&str]) -> Vec<String> {
    cells.iter().map(|cell| style(cell).dim().to_string()).collect()
}

/// A path as one word of a shell line.
pub fn quoted(path: &std::path::Path) -> String {
    let path = path.to_string_lossy();
    // Only a NUL cannot be quoted, and no path holds one.
    shlex::try_quote(&path).map(String::from).unwrap_or_default()
}
