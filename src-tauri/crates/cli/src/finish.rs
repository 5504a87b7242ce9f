//! The commands around a run's code: reading it, commenting on it, and its worktree.

use tripdeck_engine::{Comment, Repository, Request, Result, RunDetail, WorktreeInfo};

use crate::Exit;
use crate::output::{heading, line, safe, table};

const MOST_LISTED: usize = 10;

pub fn diff(repository: &Repository, name: &str) -> Result<Exit> {
    let diff = repository.diff(name)?;
    if diff.trim().is_empty() {
        eprintln!("{} has changed no code.", safe(name));
        return Ok(Exit::Success);
    }
    line(if std::io::IsTerminal::is_terminal(&std::io::stdout()) { safe(&diff) } else { diff });
    Ok(Exit::Success)
}

pub fn comment(run: &RunDetail, on: &str, text: String) -> Request {
    if run.trip.iter().flat_map(|trip| &trip.artifacts).any(|artifact| artifact.name == on) {
        return Request::Comments {
            comments: vec![Comment { on: on.to_owned(), lines: None, quote: None, text }],
        };
    }
    let place = on.rsplit_once(':').and_then(|(path, range)| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        Some((path, (first.parse().ok()?, last.parse().ok()?)))
    });
    let (path, lines) = place.unzip();
    let comment = Comment { on: path.unwrap_or(on).to_owned(), lines, quote: None, text };
    Request::Changes { text: String::new(), comments: vec![comment] }
}

pub fn remove(repository: &Repository, name: &str) -> Result<Exit> {
    let removal = repository.remove(name)?;
    if let Some(saved) = &removal.saved_ref {
        line(format!("Its uncommitted work is saved as {saved}."));
    }
    if !removal.kept.is_empty() {
        line("Git does not hold these, and neither set-up nor a check made them, so they are kept:");
        removal.kept.iter().take(MOST_LISTED).for_each(|path| line(format!("  {}", safe(path))));
        if removal.kept.len() > MOST_LISTED {
            line(format!(
                "  and {} more, which `tripdeck show {name} --json` lists",
                removal.kept.len() - MOST_LISTED
            ));
        }
    }
    line(format!(
        "The worktree of {name} is removed, and its branch stays. `tripdeck restore {name}` brings it back."
    ));
    Ok(Exit::Success)
}

pub fn discard(repository: &Repository, name: &str) -> Result<Exit> {
    let discarded = repository.discard(name)?;
    line(format!("{name} is discarded."));
    if let Some(saved) = &discarded.saved_ref {
        line(format!("Its commits are kept as {saved}. `git branch NAME {saved}` makes a branch of them."));
    }
    if let Some(folder) = &discarded.kept_in {
        let size = megabytes(discarded.kept_kb);
        line(format!("What git does not hold is kept in {} ({size}), until you delete that.", safe(folder)));
    }
    Ok(Exit::Success)
}

fn megabytes(size_kb: u32) -> String {
    format!("{:.1} MB", f64::from(size_kb) / 1024.0)
}

pub fn worktrees(worktrees: &[WorktreeInfo]) {
    let count = |count: Option<u32>| count.map_or_else(|| "-".to_owned(), |count| count.to_string());
    let row = |worktree: &WorktreeInfo| {
        let size = megabytes(worktree.size_kb);
        let path = safe(worktree.problem.as_deref().or(worktree.path.as_deref()).unwrap_or("removed"));
        vec![
            safe(&worktree.run),
            count(worktree.ahead),
            count(worktree.behind),
            worktree.unsaved.len().to_string(),
            size,
            path,
        ]
    };
    let rows = [heading(&["RUN", "AHEAD", "BEHIND", "UNSAVED", "SIZE", "PATH"])]
        .into_iter()
        .chain(worktrees.iter().map(row));
    table(&rows.collect::<Vec<_>>());
}
