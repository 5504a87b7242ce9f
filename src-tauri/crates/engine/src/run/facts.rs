//! What a run's protocol is told beyond its documents.

use tripdeck_git::ObjectId;
use tripdeck_protocol::Facts;

use super::records::{Carried, Checked, Setup};
use super::{Lane, Run, Survey, uncommitted};
use crate::config::Gate;
use crate::sys::{Result, clock};

/// `code` has each lane with the survey of its code.
pub fn of(run: &Run, code: &[(&Lane, Survey)]) -> Result<Facts> {
    let record = &run.record;
    let mut has_checks = !record.settings.plugins.is_empty();
    let mut revision = record.settings.revision;
    let mut trees = Vec::new();
    let mut carried = Vec::new();
    for (lane, survey) in code {
        let label = lane.prefix().replace('/', "=");
        trees.push(format!("{label}{}", survey.review_id));
        if let Some(kept) = lane.store.get::<Carried>()?
            && kept.tree == survey.review_id
        {
            carried.extend(kept.earlier.iter().map(|tree| format!("{label}{tree}")));
        }
        // Set-up counts as a check once the run has changed what it installs.
        let checks_setup = lane.installs()
            && lane.store.get::<Setup>()?.is_some_and(|setup| setup.first != survey.manifests);
        has_checks |= checks_setup || !lane.config.checks.is_empty();
        // A waiver changes what passes, as other settings do.
        revision += lane.store.get_or_default::<Checked>()?.lapsed;
    }
    let mut facts = Facts {
        now: clock::now(),
        name: record.name.to_string(),
        folder: record.documents.clone().unwrap_or_default(),
        instruction: record.instruction.clone(),
        tree: trees.join(" "),
        checks: has_checks.then_some(revision),
        carried,
        unchanged: code.iter().all(|(_, survey)| survey.unchanged),
        language: record.settings.language,
        ask_plan: run.config.gates.plan == Gate::Ask,
        ..Facts::default()
    };
    run.kind.layout.add_facts(run, code, &mut facts)?;
    Ok(facts)
}

/// Enough to find a run's documents by their names.
pub fn without_code(run: &Run) -> Result<Facts> {
    of(run, &[])
}

/// Of the accepted work, for those who look on.
pub fn committed(run: &Run) -> Result<Facts> {
    for_onlookers(run, false)
}

/// The same with private lanes as they lie, since their work is not committed. This is slow.
pub fn present(run: &Run) -> Result<Facts> {
    for_onlookers(run, !run.store.is_locked())
}

fn for_onlookers(run: &Run, reads_files: bool) -> Result<Facts> {
    let lanes = run.lanes();
    let mut code = Vec::new();
    for lane in &lanes {
        let base = lane.diff_base()?;
        let work: ObjectId = if reads_files && lane.is_private() && lane.has_worktree() {
            uncommitted::present_tree(lane)?.into()
        } else {
            lane.tip().unwrap_or_else(|_| base.clone()).into()
        };
        let tree = lane.code_tree(&work)?;
        // Walking the tree is the slow part, and an onlooker needs it only to know whether set-up is a check.
        let survey = if lane.installs() {
            Survey::of(&lane.git.objects, &tree)?
        } else {
            Survey { tree, ..Survey::default() }
        };
        code.push((lane, survey.against(lane, &base)?));
    }
    of(run, &code)
}
