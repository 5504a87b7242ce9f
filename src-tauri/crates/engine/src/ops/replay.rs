//! Shows what a plugin would have said of each of the latest commits. Nothing changes.

use rayon::prelude::*;
use tripdeck_git::{RecentCommit, Repository as Git, recent_commits};
use tripdeck_protocol::text::{excerpt, listed};

use super::plugin_tables::{assigned, table_of};
use super::plugins::not_installed;
use crate::exec::{Masks, mask_guesses};
use crate::plugins::{Candidate, InFolder, Objections, Probe, Span, table};
use crate::repository::Repository;
use crate::run::records::Severity;
use crate::sys::{Problem, Result, Secrets};
use crate::wire::{Hit, HitKind, Replay, ReplayedCommit};

pub const USUAL_COMMITS: u32 = 200;
const MOST_COMMITS: u32 = 10_000;
const MOST_LISTED: usize = 1000;
const LONGEST_LINE: usize = 200;

/// Without `settings`, those of the plugin's table apply, if it has one.
pub fn run(
    repository: &Repository,
    name: &str,
    settings: Option<&str>,
    assignments: &[String],
    commits: Option<u32>,
) -> Result<Replay> {
    let commits = commits.unwrap_or(USUAL_COMMITS);
    if !(1..=MOST_COMMITS).contains(&commits) {
        return Err(Problem::refused(format!("A replay covers 1 to {MOST_COMMITS} commits, not {commits}."))
            .hint("Choose a number in that range."));
    }
    let host = repository.host();
    let project = InFolder(&repository.git.root);
    let table = table_of(repository, name)?.unwrap_or_default();
    let plugin = Candidate::installed(host, name, table.wanted(&project).as_deref())?
        .ok_or_else(|| not_installed(name))?;
    let settings = assigned(settings.map_or(Ok(table.settings), table::settings_of)?, assignments)?;
    let probe = Probe::new(host, &plugin, settings, &project)?;
    of(repository, &probe, commits, None)
}

/// Hits in the file `passed_over` are left out.
pub(super) fn of(
    repository: &Repository,
    probe: &Probe,
    commits: u32,
    passed_over: Option<&str>,
) -> Result<Replay> {
    let git = &repository.git;
    let commits = git.resolve("HEAD").map_or(Ok(Vec::new()), |head| recent_commits(git, &head, commits))?;
    let span =
        |recent: &RecentCommit| Span { git: git.clone(), from: recent.from.clone(), to: recent.to.clone() };
    let judge = |recent: &RecentCommit| {
        let objections = probe.commit(&span(recent), &recent.commit).map_err(|problem| Problem {
            message: format!("At the commit {:.12}: {}", recent.commit.id.as_str(), problem.message),
            hint: Some(
                "Replay fewer commits, or install a version of the plugin that can judge this one.".into(),
            ),
            suggestions: Vec::new(),
            ..problem
        })?;
        let mut hits = hits(objections);
        hits.retain(|hit| passed_over.is_none() || hit.file.as_deref() != passed_over);
        Ok(hits)
    };
    let answers: Vec<Vec<Hit>> = commits.par_iter().map(judge).collect::<Result<_>>()?;

    let secrets = secrets(repository)?;
    let misses = probe.misses();
    let note = (!misses.is_empty()).then(|| {
        format!(
            "The plugin also reads {}, which a replay cannot give it. In a run it may answer otherwise.",
            listed(&misses)
        )
    });
    let mut replay =
        Replay { commits: commits.len() as u32, commits_with_hits: 0, hits: 0, listed: Vec::new(), note };
    for (recent, mut hits) in commits.iter().zip(answers).filter(|(_, hits)| !hits.is_empty()) {
        let room = MOST_LISTED.saturating_sub(replay.hits as usize);
        replay.commits_with_hits += 1;
        replay.hits += hits.len() as u32;
        if room > 0 {
            hits.truncate(room);
            add_lines(&mut hits, &span(recent), &secrets);
            let subject = shown(recent.commit.subject(), &secrets);
            replay.listed.push(ReplayedCommit { commit: recent.commit.id.to_string(), subject, hits });
        }
    }
    Ok(replay)
}

pub(super) fn hits(Objections { findings, rulings }: Objections) -> Vec<Hit> {
    let mut hits = Vec::new();
    for ruling in rulings {
        let kind = if ruling.ask { HitKind::Ask } else { HitKind::Deny };
        let hit = |file| Hit { kind, file, line: None, text: None, message: ruling.reason.clone() };
        if ruling.paths.is_empty() {
            hits.push(hit(None));
        }
        hits.extend(ruling.paths.iter().cloned().map(Some).map(hit));
    }
    hits.extend(findings.into_iter().map(|finding| Hit {
        kind: if finding.severity == Severity::Error { HitKind::Error } else { HitKind::Warning },
        file: finding.file,
        line: finding.line,
        text: None,
        message: finding.message,
    }));
    hits
}

pub(super) fn secrets(repository: &Repository) -> Result<Secrets> {
    let root = &repository.git.root;
    Ok(Masks::of_project(repository.host(), root, &repository.engine.config(root)?).documents)
}

/// Gives each hit the text of its line, and makes it fit to be shown.
pub(super) fn add_lines(hits: &mut [Hit], Span { git, to, .. }: &Span, secrets: &Secrets) {
    for in_one_file in hits.chunk_by_mut(|one, other| one.file == other.file) {
        let path = in_one_file.iter().find_map(|hit| hit.line.and(hit.file.as_deref()));
        let content = path.and_then(|path| text_of(git, to, path)).unwrap_or_default();
        let lines: Vec<&str> = content.lines().collect();
        for hit in in_one_file {
            let line = hit.line.and_then(|number| lines.get(number.checked_sub(1)? as usize));
            hit.text = line.map(|line| shown(line, secrets));
            hit.message = mask_guesses(&secrets.mask(&hit.message));
        }
    }
}

/// With its lines numbered as git numbers them.
fn text_of(git: &Git, tree: &tripdeck_git::ObjectId, path: &str) -> Option<String> {
    Some(encoding_rs::UTF_8.decode(&git.objects.file(tree, path)?).0.into_owned())
}

/// It is masked before it is cut, since half a key is no longer known as one.
fn shown(line: &str, secrets: &Secrets) -> String {
    let line = line.trim_start();
    let start = &line[..line.floor_char_boundary(20 * LONGEST_LINE)];
    excerpt(&mask_guesses(&secrets.mask(start)), LONGEST_LINE)
}
