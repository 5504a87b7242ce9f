//! Times `secret-scan` in the host, for `npm run bench`. A call includes its new store and instance.
//!
//! Arguments: the component, a text whose files are parted by form feeds, and where to write the figures.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use tripdeck_plugin_host::{Call, Context, Diff, FileChange, Granted, Hunk, Runtime, Status, Table};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().collect();
    let [_, component, input, output, ..] = arguments.as_slice() else {
        return Err("run this through `npm run bench`".into());
    };
    let began = Instant::now();
    let plugin = Runtime::new(None)?.load(&fs::read(component)?)?;
    let compile_ms = began.elapsed().as_secs_f64() * 1e3;
    let context = Context {
        run: "bench".to_owned(),
        protocol: "trip".to_owned(),
        role: None,
        task: None,
        repo: None,
        iteration: 0,
        details: Vec::new(),
        settings: plugin.settings(&Table::new())?,
    };
    let median = |text: &str, calls: usize| -> Result<(f64, usize), Box<dyn Error>> {
        let (diff, mut times, mut findings) = (diff(text), Vec::new(), 0);
        for _ in 0..calls {
            let began = Instant::now();
            findings = plugin
                .check_diff(Call { context: context.clone(), granted: Granted::default(), log: None }, &diff)?
                .len();
            times.push(began.elapsed());
        }
        times.sort();
        Ok((times[calls / 2].as_secs_f64() * 1e3, findings))
    };
    let (small_ms, _) = median(&"let total = price * count;\n".repeat(20), 1001)?;
    let (large_ms, findings) = median(&fs::read_to_string(input)?, 21)?;
    let figures = serde_json::json!({ "compileMs": compile_ms, "smallMs": small_ms, "largeMs": large_ms, "findings": findings });
    Ok(fs::write(output, figures.to_string())?)
}

fn diff(text: &str) -> Diff {
    let file = |(index, added): (usize, &str)| FileChange {
        path: format!("src/{index}.rs"),
        status: Status::Added,
        binary: false,
        hunks: vec![Hunk { old_start: 1, removed: String::new(), new_start: 1, added: added.to_owned() }],
    };
    Diff { files: text.split('\u{c}').enumerate().map(file).collect() }
}
