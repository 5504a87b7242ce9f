//! Times the plugin's code as a native program, for `npm run bench` to hold against the host.
//!
//! Arguments: a text whose files are parted by form feeds, and where to write the figures.

use std::error::Error;
use std::time::Instant;
use std::{env, fs};

use secret_scan::SecretScan;
use tripdeck_plugin::{Context, Diff, FileChange, Hunk, Plugin, Settings, Status, Validator};

const CALLS: usize = 21;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().collect();
    let [_, input, output, ..] = arguments.as_slice() else {
        return Err("run this through `npm run bench`".into());
    };
    let file = |(index, added): (usize, &str)| FileChange {
        path: format!("src/{index}.rs"),
        status: Status::Added,
        binary: false,
        hunks: vec![Hunk { old_start: 1, removed: String::new(), new_start: 1, added: added.to_owned() }],
    };
    let diff = Diff { files: fs::read_to_string(input)?.split('\u{c}').enumerate().map(file).collect() };
    let defaults = SecretScan::manifest().settings.into_iter().filter_map(|it| Some((it.name, it.default?)));
    let context = Context {
        run: "bench".to_owned(),
        protocol: "trip".to_owned(),
        role: None,
        task: None,
        repo: None,
        iteration: 0,
        details: Vec::new(),
        settings: Settings { values: defaults.collect() },
    };
    let (mut times, mut findings) = (Vec::new(), 0);
    for _ in 0..CALLS {
        let began = Instant::now();
        findings = SecretScan::check_diff(&context, &diff)?.len();
        times.push(began.elapsed());
    }
    times.sort();
    let large_ms = times[CALLS / 2].as_secs_f64() * 1e3;
    Ok(fs::write(output, format!(r#"{{ "largeMs": {large_ms}, "findings": {findings} }}"#))?)
}
