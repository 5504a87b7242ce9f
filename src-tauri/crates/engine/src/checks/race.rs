//! Judges the code of turns that worked apart: each entry by itself, and then under each other entry's new tests.

use tripdeck_evidence::{Outcome, Purpose, Trial, Trials};
use tripdeck_protocol::text::{excerpt, listed_briefly};
use tripdeck_protocol::{CrossTest, Entrant, Standing};

use super::bench::{Bench, Benches};
use super::evidence::{Extent, examine};
use super::lazy_log::LazyLog;
use crate::exec::Flow;
use crate::landing::line_counts;
use crate::plugins::{PluginGate, Span, unwaived_in_code};
use crate::storage::Storage;
use crate::sys::Result;

const LONGEST_FAILURE: usize = 600;

/// Saves the standings as the step that is due.
pub fn run(
    storage: &Storage,
    benches: &Benches,
    plugins: &PluginGate,
    id: &str,
    entrants: &[Entrant],
) -> Flow {
    let log = LazyLog::named(storage.executor, id, "Run the checks on each entry");
    let standings = log.end(compare(benches, plugins, entrants, &log))?;
    storage.due()?;
    let step = storage.ask(|protocol, documents, facts| protocol.tried(documents, facts, &standings))?;
    storage.save_documents(&step, None)
}

fn compare(
    benches: &Benches,
    plugins: &PluginGate,
    entrants: &[Entrant],
    log: &LazyLog,
) -> Flow<Vec<Standing>> {
    let worktree = benches.worktrees.first();
    let lane = &worktree.lane;
    let base = lane.diff_base()?;
    let mut entries = Vec::new();
    for entrant in entrants {
        let (start, commit) = lane.entry(&entrant.turn)?;
        // The run may have taken in a newer base since the entry was built.
        let own_base = lane.git.objects.merge_base(&base, &commit).unwrap_or_else(|| base.clone());
        let bench = Bench::between(benches, worktree, &own_base, &commit, log)?;
        let standing = Standing { role: entrant.role.clone(), ..by_itself(&bench, plugins)? };
        entries.push((bench, lane.code_tree(&start)?, standing));
    }

    // Tests that fail on their own author's code say nothing of another's.
    let mut authors = Vec::new();
    for (bench, start, standing) in entries.iter().filter(|(.., standing)| standing.failures.is_empty()) {
        authors.push((&standing.role, bench.change(start)?));
    }
    let mut standings = Vec::new();
    for (bench, _, standing) in &entries {
        let mut standing = standing.clone();
        for (author, theirs) in authors.iter().filter(|(author, _)| **author != standing.role) {
            let Some(tree) = theirs.new_tests_on(&bench.tree)? else { continue };
            let checks: Vec<&str> = bench.tables.keys().map(String::as_str).collect();
            if !checks.is_empty() {
                let trial =
                    Trial { purpose: Purpose::OthersTests, tree: &tree, dependencies: &bench.tree, checks };
                let failure = bench.run(&trial)?.iter().find_map(describe_failure);
                standing.tested_by.push(CrossTest { role: author.to_string(), failure });
            }
        }
        standings.push(standing);
    }
    Ok(standings)
}

fn by_itself(bench: &Bench, plugins: &PluginGate) -> Flow<Standing> {
    let lane = &bench.worktree.lane;
    let files = lane.git.diff(&bench.base_tree, &bench.tree).files()?;
    let (additions, deletions) = line_counts(&files);
    let mut standing = Standing {
        files: files.len().try_into().unwrap_or(u32::MAX),
        additions,
        deletions,
        ..Standing::default()
    };
    bench.show_to_plugins(&bench.run_all(Purpose::Change)?)?;
    standing.failures = broken_rules(bench, plugins)?;
    match examine(bench, Extent::Verdict)? {
        Ok((evidence, _)) => {
            standing.verdict = evidence.verdict.map(|verdict| verdict.name().to_owned());
            standing.grounds =
                evidence.disputes.into_iter().map(|it| it.text).chain(evidence.grounds).collect();
        }
        Err(failed) => {
            standing.failures.extend(failed.iter().map(|it| excerpt(&it.complaint(), LONGEST_FAILURE)))
        }
    }
    Ok(standing)
}

/// These are no findings of the run's, since this code may never be its own.
fn broken_rules(bench: &Bench, plugins: &PluginGate) -> Result<Vec<String>> {
    let lane = &bench.worktree.lane;
    let span = Span { from: bench.base_tree.clone(), to: bench.tree.clone(), ..Span::of(lane)? };
    Ok(PluginGate::errors(&unwaived_in_code(plugins.plugins()?, lane, &span)?))
}

fn describe_failure(outcome: &Outcome) -> Option<String> {
    let how = outcome.failure.as_ref()?;
    let tests: Vec<String> = outcome.tests.failed.keys().cloned().collect();
    let details = if tests.is_empty() {
        tripdeck_protocol::text::last_lines(&outcome.log, 6)
    } else {
        listed_briefly(&tests)
    };
    Some(excerpt(&format!("`{}` {how}: {details}", outcome.check), LONGEST_FAILURE))
}
