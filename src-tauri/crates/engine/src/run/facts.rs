//! What a run's protocol is told beyond its documents, and what its plugins are shown.

use tripdeck_git::Checkout;
use tripdeck_protocol::loops::LoopFacts;
use tripdeck_protocol::ticket::{LaneFacts, TicketFacts};
use tripdeck_protocol::trip::TripFacts;
use tripdeck_protocol::{Facts, Published};

use super::{Depth, Run};
use crate::config::{Gate, RollbackGate};
use crate::plugins::{Scene, Span};
use crate::project::Survey;
use crate::store::{Carried, Course, Setup};
use crate::{Kind, Result, files, host};

impl Run {
    /// `code` has each lane with the survey of its code.
    pub fn facts(&self, code: &[(&Run, Survey)]) -> Result<Facts> {
        let (config, record) = (&self.config, &self.record);
        let (mut has_checks, mut e2e, mut trees) = (!record.frozen.plugins.is_empty(), None, Vec::new());
        let (mut carried, mut unchanged) = (Vec::new(), true);
        for (lane, survey) in code {
            let kept =
                lane.local.get::<Carried>()?.filter(|kept| kept.tree == survey.review_id).unwrap_or_default();
            carried
                .extend(kept.earlier.iter().map(|tree| format!("{}{tree}", lane.prefix().replace('/', "="))));
            unchanged &= survey.unchanged;
            let setup = lane.local.get::<Setup>()?;
            // Set-up counts as a check once the run has changed what it installs.
            let checks_setup =
                lane.installs() && setup.as_ref().is_some_and(|setup| setup.first != survey.manifests);
            has_checks |= checks_setup || !lane.config.checks.is_empty();
            // Removing the framework is no way to be allowed to skip its tests.
            e2e = e2e.or(survey.e2e.map(str::to_owned)).or(setup.and_then(|setup| setup.e2e));
            trees.push(format!("{}{}", lane.prefix().replace('/', "="), survey.review_id));
        }
        let course: Course =
            if record.kind == Kind::Loop { self.store.get_or_default()? } else { Course::default() };
        let Course { until, despite_plateau, logged } = course;
        Ok(Facts {
            now: host::now(),
            name: record.name.clone(),
            folder: record.documents.clone().unwrap_or_default(),
            instruction: record.instruction.clone(),
            tree: trees.join(" "),
            checks: has_checks.then_some(record.frozen.revision),
            carried,
            unchanged,
            language: record.frozen.language,
            ask_plan: config.gates.plan == Gate::Ask,
            trip: TripFacts {
                e2e,
                coding_iterations: config.limits.coding_iterations,
                rollbacks: config.limits.rollbacks,
                ask_rollback: config.gates.rollback == RollbackGate::Ask,
                subject: config.commits.subject.clone(),
                adopted: record.adopted,
            },
            mailbox: LoopFacts {
                owned: !record.in_place,
                quick: record.quick,
                until,
                despite_plateau,
                logged,
                ..LoopFacts::default()
            },
            ticket: self.ticket_facts(code),
        })
    }

    /// Whether a changed manifest calls for an install in this worktree.
    pub fn installs(&self) -> bool {
        let table = &self.config.worktree;
        !self.record.in_place && (table.setup.is_some() || (self.lane.is_some() && !table.link.is_empty()))
    }

    fn ticket_facts(&self, code: &[(&Run, Survey)]) -> TicketFacts {
        let Some(ticket) = &self.record.ticket else { return TicketFacts::default() };
        let lane = |(lane, _): &(&Run, Survey)| LaneFacts {
            repo: lane.repo().to_owned(),
            roles: lane.lane.iter().flat_map(|record| record.roles.clone()).collect(),
            worktree: lane.has_worktree().then(|| lane.worktree().display().to_string()),
            branch: lane.branch().map(str::to_owned),
        };
        TicketFacts {
            key: ticket.key.clone(),
            kind: ticket.kind,
            lanes: code.iter().map(lane).collect(),
            cap: self.config.limits.ticket_cycles,
            ask_release: self.config.asks_release(),
        }
    }

    /// The facts of the accepted work, for those who look on.
    pub fn committed_facts(&self) -> Result<Facts> {
        self.facts_of(|_| Ok(None))
    }

    /// The same with a ticket's lanes as they lie, since their work is not committed. This is slow.
    pub fn present_facts(&self) -> Result<Facts> {
        let at_rest = !self.store.is_locked();
        self.facts_of(|lane| {
            (at_rest && lane.lane.is_some() && lane.has_worktree()).then(|| lane.present_tree()).transpose()
        })
    }

    fn facts_of(&self, other: impl Fn(&Run) -> Result<Option<String>>) -> Result<Facts> {
        let (lanes, mut code) = (self.lanes(), Vec::new());
        for lane in &lanes {
            let objects = lane.git.objects()?;
            let base = lane.diff_base(&objects)?;
            let tip = other(lane)?.or_else(|| lane.tip(&objects).ok());
            let tree = lane.code_tree(&objects, tip.as_ref().unwrap_or(&base))?;
            let unchanged = lane.is_unchanged(&objects, &tree, &base)?;
            let review_id = lane.review_id(&objects, &tree, &base)?;
            // Walking the tree is the slow part, and an onlooker needs it only to know whether set-up is a check.
            let survey = if lane.installs() {
                Survey::of(&objects, &tree)?
            } else {
                Survey { tree, ..Survey::default() }
            };
            code.push((lane, Survey { unchanged, review_id, ..survey }));
        }
        self.facts(&code)
    }

    /// The tree of the files in the worktree, found without changing anything there.
    pub fn present_tree(&self) -> Result<String> {
        let name = format!("tripdeck-look-{}-{:?}", std::process::id(), std::thread::current().id());
        let checkout = self.checkout(self.worktree())?;
        let index = checkout.git_dir()?.join(name);
        let checkout = Checkout { borrowed: true, index: Some(index.clone()), ..checkout };
        let tree = checkout.seed_index().and_then(|()| checkout.snapshot(&self.git.objects()?));
        files::remove(&index)?;
        Ok(tree?)
    }

    pub fn scene(&self) -> Scene {
        Scene {
            run: self.record.name.clone(),
            protocol: self.protocol().name().to_owned(),
            repo: self.lane.as_ref().map(|lane| lane.repo.clone()),
            ..Scene::default()
        }
    }

    /// The way from the run's base to this code.
    pub fn span_to(&self, tree_or_commit: &str) -> Result<Span> {
        let objects = self.git.objects()?;
        let from = self.code_tree(&objects, &self.diff_base(&objects)?)?;
        Ok(Span { git: self.git.clone(), from, to: self.code_tree(&objects, tree_or_commit)? })
    }

    /// Each lane's accepted work.
    pub fn spans(&self) -> Result<Vec<(Scene, Span)>> {
        self.lanes()
            .iter()
            .map(|lane| Ok((lane.scene(), lane.span_to(&lane.tip(&lane.git.objects()?)?)?)))
            .collect()
    }

    /// The agents' documents.
    pub fn outputs(&self) -> Result<Vec<Published>> {
        Ok(self.protocol().published(&self.documents(Depth::Whole)?, &self.committed_facts()?))
    }
}
