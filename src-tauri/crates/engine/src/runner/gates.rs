//! A step that opens a gate goes past the role policies first.

use tripdeck_protocol::{Facts, Request, Step};

use crate::exec::{Flow, Halt};
use crate::plugins::{self, PluginGate};
use crate::run::Needs;
use crate::run::records::Decisions;
use crate::storage::Storage;
use crate::sys::Suggestion;

/// Saves the step or, if the user has refused its gate, their reason as a request.
pub(super) fn pass(storage: &Storage, plugins: &PluginGate, step: &Step) -> Flow {
    let run = storage.run;
    let (Some(gate), false) = (step.gate.as_deref(), run.record.settings.plugins.is_empty()) else {
        return storage.save_documents(step, None);
    };
    let result = plugins.judge_gate(gate)?;
    let Some(denial) = result.denials.first() else {
        if result.questions.is_empty() {
            return storage.save_documents(step, None);
        }
        return Err(Halt::waiting(Needs::Policy, plugins::ask_user(&run.store, result)?));
    };
    let Some((key, text)) = denial.refusal.clone() else {
        let reason = format!(
            "The gate `{gate}` is blocked. {denial}\nSend the work back, waive the finding, or change the plugin's settings, then reload the settings and resume."
        );
        return Err(Halt::blocked(reason)
            .suggest(Suggestion::waive(run.name()))
            .suggest(Suggestion::reload(run.name())));
    };

    let is_plan = gate == "plan";
    let request =
        if is_plan { Request::Revise { text } } else { Request::Changes { text, comments: Vec::new() } };
    let answer = storage.ask(|protocol, documents, facts| {
        protocol.answer(documents, &Facts { ask_plan: is_plan || facts.ask_plan, ..facts.clone() }, &request)
    })?;
    let sent_back =
        answer.map_err(|cause| Halt::blocked(format!("Your refusal cannot be passed on: {cause}.")))?;
    storage.save_documents(&sent_back, None)?;
    run.store.update(|decisions: &mut Decisions| decisions.answers.remove(&key))?;
    Ok(())
}
