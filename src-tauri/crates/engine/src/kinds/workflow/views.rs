//! How a workflow's runs are shown.

use tripdeck_protocol::workflow::{self, WorkflowSummary};
use tripdeck_protocol::{Documents, Facts};

use crate::config::Config;
use crate::repository::{Actions, Approvals, Repository, Views};
use crate::run::{Depth, Run};
use crate::sys::{Action, Result};
use crate::wire::{Needs, RunDetail, RunSummary, StartPreview, Status};

pub(super) struct WorkflowViews;

impl Views for WorkflowViews {
    fn summarize(
        &self,
        run: &Run,
        _: &Documents,
        facts: &dyn Fn() -> Result<Facts>,
        summary: &mut RunSummary,
    ) -> Result<Approvals> {
        let step = if summary.status == Status::Done {
            Some("done".to_owned())
        } else {
            // A run whose branch is gone is still listed.
            let documents = run.documents().read(Depth::Working)?;
            facts().ok().and_then(|facts| workflow::current_step(&documents, &facts))
        };
        summary.workflow = Some(WorkflowSummary { name: super::name_of(run).to_owned(), step });
        Ok(Approvals::IfUnchanged)
    }

    fn describe(&self, documents: &Documents, facts: Option<&Facts>, detail: &mut RunDetail) {
        detail.workflow = facts.map(|facts| workflow::view(documents, facts));
    }

    fn has_code(&self, detail: &RunDetail) -> bool {
        detail.workflow.as_ref().is_some_and(|view| view.has_code)
    }

    fn limit_actions(&self, detail: &RunDetail, actions: &mut Actions) {
        let is_question = detail.summary.needs == Some(Needs::Direction);
        actions.require(&[Action::Resume], !is_question, "It waits for your answer.");
    }

    fn preview_start(&self, repository: &Repository, _: &Config, preview: &mut StartPreview) {
        preview.workflows = super::list(repository);
    }
}
