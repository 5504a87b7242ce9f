//! What a plugin would have said of past commits.

use console::style;
use tripdeck_engine::text::{counted, one_line};
use tripdeck_engine::{Hit, HitKind, Replay};

use super::output::{line, safe, word};

pub fn all(replay: &Replay) {
    for commit in &replay.listed {
        line(format!("{} {}", style(format!("{:.10}", commit.commit)).yellow(), safe(&commit.subject)));
        commit.hits.iter().for_each(hit);
    }
    replay.note.iter().for_each(line);
    let commits = counted(replay.commits as usize, "commit");
    if replay.hits == 0 {
        return line(format!("No hits in the last {commits}."));
    }
    let listed: usize = replay.listed.iter().map(|commit| commit.hits.len()).sum();
    let rest = if listed < replay.hits as usize {
        format!(" The first {listed} are listed.")
    } else {
        String::new()
    };
    let hits = counted(replay.hits as usize, "hit");
    line(format!("{hits} in {} of the last {commits}.{rest}", replay.commits_with_hits));
}

pub fn hit(hit: &Hit) {
    let kind = match hit.kind {
        HitKind::Error | HitKind::Deny => style(word(&hit.kind)).red(),
        HitKind::Warning | HitKind::Ask => style(word(&hit.kind)).yellow(),
    };
    let place = match (&hit.file, hit.line) {
        (Some(file), Some(number)) => format!("{file}:{number}: "),
        (Some(file), None) => format!("{file}: "),
        (None, _) => String::new(),
    };
    line(format!("  {kind}: {}", safe(&one_line(&(place + &hit.message)))));
    if let Some(text) = &hit.text {
        line(format!("      {}", style(safe(text)).dim()));
    }
}
