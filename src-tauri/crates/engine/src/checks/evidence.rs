//! When a run's code is judged, and what is kept of that. The judging itself is `tripdeck-evidence`.

use std::collections::BTreeSet;

use tripdeck_evidence::{Dispute, Evidence, Judge, Outcome, Purpose};
use tripdeck_git::CommitId;
use tripdeck_protocol::CheckResult;

use super::bench::{Bench, Benches};
use super::lazy_log::LazyLog;
use crate::exec::{Executor, Flow, Halt};
use crate::run::records::{Checked, Judged, Subject, TestCounts};
use crate::storage::Storage;
use crate::sys::{Result, Suggestion};
use crate::worktree::{Worktree, Worktrees};

const TITLE: &str = "Test the evidence";
const UNTESTED: &str =
    "No test fails on the base's code, so no test shows that this change was needed and works.";
const UNTESTED_KEY: &str = "untested";
pub const TAKE_BACK_OR_EXPLAIN: &str = "If the request does not call for that, take it back and make the code pass \
     without it. If it does, keep it and say why in your `reason`. The user then decides.";

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// What a reviewer must be told.
    Disputes,
    Verdict,
}

fn subject(worktrees: &Worktrees, worktree: &Worktree) -> Result<Subject> {
    let lane = &worktree.lane;
    let providers = worktrees.all().iter().take_while(|other| other.lane.id != lane.id);
    Ok(Subject {
        tree: worktree.survey()?.tree,
        base: lane.code_tree(&*lane.diff_base()?)?,
        revision: lane.run.record.settings.revision,
        providers: providers.map(|other| Ok(other.survey()?.tree)).collect::<Result<_>>()?,
    })
}

/// Whether code that has passed its checks lacks a verdict. At the run's end, the protocol vouches that it has passed.
pub fn is_owed(worktrees: &Worktrees, is_at_end: bool) -> Result<bool> {
    // Such a run only reviews somebody else's code.
    if worktrees.first().lane.branch_name().is_none() {
        return Ok(false);
    }
    let mut lacks_verdict = false;
    let mut has_code = false;
    for worktree in worktrees.all() {
        let lane = &worktree.lane;
        let subject = subject(worktrees, worktree)?;
        let has_passed = lane.config.checks.is_empty()
            || lane.store.get_or_default::<Checked>()?.last == Some((subject.tree.clone(), true));
        if !has_passed && !is_at_end {
            return Ok(false);
        }
        has_code |= subject.tree != subject.base;
        lacks_verdict |= !lane.store.get_or_default::<Judged>()?.is_complete_for(&subject);
    }
    Ok(has_code && lacks_verdict)
}

/// Judges the accepted work of each lane that lacks a verdict.
pub fn judge(storage: &Storage, benches: &Benches, extent: Extent) -> Flow {
    judge_lanes(storage.executor, benches, extent)?;
    if extent == Extent::Verdict {
        dispute_missing_test(storage)?;
    }
    Ok(())
}

/// The part of that which reads no document, and so can go on beside a turn.
pub fn judge_lanes(executor: &Executor, benches: &Benches, extent: Extent) -> Flow {
    let log = LazyLog::new(executor, TITLE);
    // A provider is last, so that those who use its build find it as its checks left it.
    let mut lanes = benches.worktrees.all().iter().rev();
    log.end(lanes.try_for_each(|worktree| judge_lane(benches, worktree, extent, &log)))
}

fn judge_lane(benches: &Benches, worktree: &Worktree, extent: Extent, log: &LazyLog) -> Flow {
    let lane = &worktree.lane;
    let subject = subject(benches.worktrees, worktree)?;
    if lane.store.get_or_default::<Judged>()?.is_complete_for(&subject) {
        return Ok(());
    }
    let mut found = (Evidence::default(), Vec::new());
    if subject.tree != subject.base {
        found = examine(&Bench::of(benches, worktree, log)?, extent)?.map_err(|failed| {
            let reason = format!(
                "In a clean checkout of the commit, {}\nReload the settings and resume to check it again and have that fixed.",
                failed[0].complaint()
            );
            Halt::blocked(reason).suggest(Suggestion::reload(lane.run.name()))
        })?;
    }
    Ok(lane.store.update(|judged: &mut Judged| {
        (judged.evidence, judged.counts) = found;
        judged.subject = Some(subject);
    })?)
}

/// What is found of a change, or else the checks that fail on it.
pub(super) type Examined = std::result::Result<(Evidence, Vec<TestCounts>), Vec<CheckResult>>;

pub(super) fn examine(bench: &Bench, extent: Extent) -> Flow<Examined> {
    let (failed, passed): (Vec<Outcome>, Vec<Outcome>) =
        bench.run_all(Purpose::Change)?.into_iter().partition(|outcome| outcome.failure.is_some());
    if !failed.is_empty() {
        return Ok(Err(failed.into_iter().map(|outcome| bench.result(outcome)).collect()));
    }
    let change = bench.change(&bench.base_tree)?;
    let judge = Judge::new(&change, bench)?;
    let evidence = match extent {
        Extent::Disputes => Evidence { disputes: judge.disputes()?, ..Evidence::default() },
        Extent::Verdict => judge.evidence()?,
    };
    let counts = |Outcome { check, tests, .. }| TestCounts {
        check,
        passed: tests.passed_count,
        skipped: tests.skipped_count,
    };
    Ok(Ok((evidence, passed.into_iter().map(counts).collect())))
}

/// The disputes of a turn's work, which is in `commit`, that its builder has not had a chance to answer.
///
/// A builder that `explains` itself is not asked again.
pub fn news_for_builder(
    benches: &Benches,
    worktree: &Worktree,
    commit: &CommitId,
    changed: &[String],
    explains: bool,
) -> Flow<Vec<Dispute>> {
    let lane = &worktree.lane;
    let log = LazyLog::new(&worktree.executor, TITLE);
    let bench = Bench::between(benches, worktree, &lane.diff_base()?, commit, &log)?;
    let change = bench.change(&bench.base_tree)?;
    let judge = Judge::new(&change, &bench)?;
    let answered = lane.store.get_or_default::<Judged>()?.answered;
    let mut suspects: BTreeSet<String> = judge.suspects()?;
    suspects.retain(|path| changed.contains(path) && !answered.contains(path));
    if suspects.is_empty() {
        return Ok(Vec::new());
    }

    let mut disputes = if explains { Vec::new() } else { log.end(judge.disputes())? };
    disputes.retain(|dispute| dispute.files.iter().any(|path| suspects.contains(path)));
    if !explains {
        suspects.retain(|path| disputes.iter().any(|dispute| dispute.files.contains(path)));
    }
    lane.store.update(|judged: &mut Judged| judged.answered.extend(suspects))?;
    Ok(disputes)
}

/// The disputes of a lane's finished code that no turn has heard of, as a result that sends it back.
///
/// Code that has changed since the last turn, or in a file that no turn has touched, is the user's to decide on.
pub fn unheard(worktree: &Worktree) -> Result<Option<CheckResult>> {
    let lane = &worktree.lane;
    let judged: Judged = lane.store.get_or_default()?;
    let mut open: Vec<&Dispute> = judged.disputes().filter(|it| !judged.accepted.contains(&it.key)).collect();
    if open.is_empty() && judged.was_sent_back {
        lane.store.update(|judged: &mut Judged| judged.was_sent_back = false)?;
    }
    open.retain(|it| it.key != UNTESTED_KEY && !it.files.iter().any(|path| judged.answered.contains(path)));

    let Some(Subject { base, tree, .. }) = &judged.subject else { return Ok(None) };
    if open.is_empty() || judged.was_sent_back || !judged.reasons.is_empty() {
        return Ok(None);
    }
    let changed = worktree.objects.changed_paths(base, tree)?;
    if judged.built_tree.as_ref() != Some(tree) || !changed.iter().all(|path| judged.built.contains(path)) {
        return Ok(None);
    }
    let disputes: Vec<String> = open.into_iter().map(Dispute::in_full).collect();
    Ok(Some(CheckResult::dispute(lane.id.repo(), format!("{}\n{TAKE_BACK_OR_EXPLAIN}", disputes.join("\n")))))
}

/// For a run that must have a test which fails on the base: the lanes that could have brought one, if none has.
fn untested<'a>(storage: &Storage<'a>) -> Result<Vec<&'a Worktree>> {
    let mut lanes = Vec::new();
    if !storage.ask(|protocol, documents, facts| protocol.needs_failing_test(documents, facts))? {
        return Ok(lanes);
    }
    for worktree in storage.worktrees.all() {
        let judged: Judged = worktree.lane.store.get_or_default()?;
        if judged.evidence.bites {
            return Ok(Vec::new());
        }
        if judged.evidence.verdict.is_some() && !worktree.lane.config.checks.is_empty() {
            lanes.push(worktree);
        }
    }
    Ok(lanes)
}

fn dispute_missing_test(storage: &Storage) -> Result<()> {
    let first = untested(storage)?.first().map(|worktree| worktree.lane.id.clone());
    for Worktree { lane, .. } in storage.worktrees.all() {
        lane.store.update(|judged: &mut Judged| {
            let disputes = &mut judged.evidence.disputes;
            disputes.retain(|dispute| dispute.key != UNTESTED_KEY);
            if first.as_ref() == Some(&lane.id) {
                disputes.push(Dispute {
                    key: UNTESTED_KEY.to_owned(),
                    text: UNTESTED.to_owned(),
                    ..Dispute::default()
                });
            }
        })?;
    }
    Ok(())
}

/// The first time that such a test is missing, and no reason is given, that counts as a failed check.
pub(super) fn demand_failing_test(storage: &Storage, benches: &Benches) -> Flow<Vec<CheckResult>> {
    let mut results = Vec::new();
    if !storage.ask(|protocol, documents, facts| protocol.needs_failing_test(documents, facts))? {
        return Ok(results);
    }
    judge(storage, benches, Extent::Verdict)?;
    for Worktree { lane, .. } in untested(storage)? {
        let is_first = |judged: &mut Judged| {
            !std::mem::replace(&mut judged.was_test_demanded, true) && judged.reasons.is_empty()
        };
        if lane.store.update(is_first)? {
            results.push(CheckResult {
                repo: lane.id.repo(),
                name: CheckResult::MISSING_TEST.to_owned(),
                command: "the checks, on the base's code with the new tests".to_owned(),
                failure: Some("is missing".to_owned()),
                log: format!("{UNTESTED} Add one that the checks run. If there can be none, write why in your `reason`."),
                skipped: false,
            });
        }
    }
    Ok(results)
}
