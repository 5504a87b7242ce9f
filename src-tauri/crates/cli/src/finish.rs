//! The commands around a run's code: reading it, commenting on it, and its worktree.

use tripdeck_engine::text::listed;
use tripdeck_engine::{Comment, Repository, Request, Result, RunDetail, WorktreeInfo};

use crate::Exit;
use crate::output::{heading, line, safe, table};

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
        line(format!(
            "These ignored files cannot be rebuilt, and are kept: {}.",
            safe(&listed(&removal.kept))
        ));
    }
    line(format!(
        "The worktree of {name} is removed, and its branch stays. `tripdeck restore {name}` brings it back."
    ));
    Ok(Exit::Success)
}

pub fn worktrees(worktrees: &[WorktreeInfo]) {
    let count = |count: Option<u32>| count.map_or_else(|| "-".to_owned(), |count| count.to_string());
    let row = |worktree: &WorktreeInfo| {
        let size = format!("{:.1} MB", f64::from(worktree.size_kb) / 1024.0);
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
