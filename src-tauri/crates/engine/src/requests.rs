//! Passes a person's request to a run, if its protocol would take it.

use tripdeck_protocol::Request;

use crate::run::{Depth, Run};
use crate::store::{Asked, Checked, Queued};
use crate::{Code, Kind, Needs, Problem, Repository, Result};

impl Repository {
    /// Stores a request, and wakes the run unless it is running and will come to it by itself.
    pub fn ask(&self, name: &str, request: &Request) -> Result<()> {
        let mut run = self.actionable(name)?;
        run.check_tenancy()?;
        if run.answer_policy(request)? || run.answer_about_base(request)? {
            return run.spawn_runner();
        }
        let request = &run.as_answers(request)?;
        run.check_request(request)?;
        if matches!(request, Request::Rollback { .. }) {
            run.pass_gate("rollback")?;
        }
        // A runner that is on its way out has already looked for requests.
        let lock = run.store.try_lock()?;
        if lock.is_some() && run.record.kind == Kind::Loop && !matches!(request, Request::Note { .. }) {
            run = run.on_current_branch()?.reconfigured(false)?;
        }
        run.check_ready(if matches!(request, Request::Followup { .. }) && run.record.kind == Kind::Trip {
            &["lead"]
        } else {
            &[]
        })?;
        run.store.enqueue(&Queued::Request(request.clone()))?;
        drop(lock);
        // A remark is committed, but sets nothing going that does not wait for it.
        let is_remark = matches!(request, Request::Note { .. } | Request::Comments { .. });
        run.wake(!is_remark || run.needs()? == Some(Needs::Plan))
    }
}

impl Run {
    fn needs(&self) -> Result<Option<Needs>> {
        Ok(self.store.state()?.and_then(|state| state.needs))
    }

    /// Whether the protocol would take a request, once those before it are taken.
    pub(crate) fn check_request(&self, request: &Request) -> Result<()> {
        let (protocol, facts, mut documents) =
            (self.protocol(), self.present_facts()?, self.documents(Depth::Working)?);
        if let Request::Changes { comments, .. } = request {
            comments.iter().try_for_each(|comment| self.check_file(&comment.on))?;
        }
        for earlier in self.store.pending() {
            documents.extend(
                protocol.answer(&documents, &facts, &earlier).map(|step| step.writes).unwrap_or_default(),
            );
        }
        let name = &self.record.name;
        protocol.answer(&documents, &facts, request).map(drop).map_err(|cause| {
            Problem::new(Code::Refused, format!("`{name}` cannot take this: {cause}."))
                .hint(format!("`tripdeck show {name}` says where it stands."))
        })
    }

    /// While questions are open, a text answers them, and an approval leaves them to the agents.
    fn as_answers(&self, request: &Request) -> Result<Request> {
        let text = match request {
            Request::Revise { text } => text,
            Request::Approve => "Decide these yourselves, and write down what you assumed.",
            _ => return Ok(request.clone()),
        };
        Ok(match self.needs()? {
            Some(Needs::Answers) => Request::Answers {
                questions: self.store.get_or_default::<Asked>()?.questions(),
                text: text.to_owned(),
            },
            _ => request.clone(),
        })
    }

    /// Takes an approval as leave to mend the checks that fail on the base too. Says whether it was one.
    fn answer_about_base(&self, request: &Request) -> Result<bool> {
        if *request != Request::Approve || self.needs()? != Some(Needs::Base) {
            return Ok(false);
        }
        let _lock = self.hold()?;
        for lane in self.lanes() {
            lane.local.update(|known: &mut Checked| known.to_mend.append(&mut known.doubted))?;
        }
        let impact = "The person has the agents mend what fails on the base too".to_owned();
        self.store
            .note("base-failure-accepted", "checks", impact, "Leave the base's failing checks to the agents")
            .map(|()| true)
    }
}
