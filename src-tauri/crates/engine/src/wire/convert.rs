//! Between the types that are stored and their twins on the wire.

use tripdeck_agents::Entry;
use tripdeck_git::CommitId;

use super::*;
use crate::run::evidence::RunEvidence;
use crate::run::{history, operation, records, store};
use crate::{config, landing, plugins, run};

/// As `Into`, but it also reaches inside an `Option` or a `Vec`.
pub(crate) trait Convert<T> {
    fn convert(self) -> T;
}

impl<A: Convert<B>, B> Convert<Option<B>> for Option<A> {
    fn convert(self) -> Option<B> {
        self.map(A::convert)
    }
}

impl<A: Convert<B>, B> Convert<Vec<B>> for Vec<A> {
    fn convert(self) -> Vec<B> {
        self.into_iter().map(A::convert).collect()
    }
}

impl Convert<String> for CommitId {
    fn convert(self) -> String {
        self.to_string()
    }
}

impl Convert<CheckSummary> for run::evidence::CheckSummary {
    fn convert(self) -> CheckSummary {
        let Self { name, is_flaky, tests_passed, tests_skipped } = self;
        let result = if is_flaky { CheckEnding::Flaky } else { CheckEnding::Passed };
        CheckSummary { name, result, tests_passed, tests_skipped }
    }
}

impl Convert<Dispute> for (tripdeck_evidence::Dispute, bool) {
    fn convert(self) -> Dispute {
        let (tripdeck_evidence::Dispute { text, files, tests, changes, output, .. }, accepted) = self;
        Dispute { text, files, tests, changes: changes.convert(), output, accepted }
    }
}

impl Convert<RunFinding> for (records::RunFinding, Option<records::Waiver>) {
    fn convert(self) -> RunFinding {
        let (records::RunFinding { id, finding, turn, role, document, quote, open, found_at, .. }, waiver) =
            self;
        let waiver = waiver.map(|waiver| Waiver::of(waiver, true));
        RunFinding { id, finding: finding.convert(), turn, role, document, quote, open, found_at, waiver }
    }
}

impl Convert<config::Choices> for Choices {
    fn convert(self) -> config::Choices {
        let Self { agent, roles, budget_usd, ask_plan, ask_rollback, ask_release } = self;
        config::Choices {
            agent,
            roles: roles.convert(),
            budget_usd,
            ask_plan,
            ask_rollback,
            ask_release,
            limits: Default::default(),
        }
    }
}

macro_rules! unchanged {
    ($($kind:ty),*) => {
        $(impl Convert<$kind> for $kind {
            fn convert(self) -> $kind {
                self
            }
        })*
    };
}

macro_rules! structs {
    ($($from:ty => $to:path { $($field:ident),* })*) => {
        $(impl Convert<$to> for $from {
            fn convert(self) -> $to {
                $to { $($field: self.$field.convert()),* }
            }
        })*
    };
}

macro_rules! enums {
    ($($from:ty => $to:ident { $($variant:ident),* })*) => {
        $(impl Convert<$to> for $from {
            fn convert(self) -> $to {
                match self {
                    $(Self::$variant => $to::$variant),*
                }
            }
        })*
    };
}

unchanged!(String, bool, u32, f64, (u32, u32), Entry);

enums! {
    run::Status => Status { Running, Done, Idle, Waiting, Paused, Blocked, Stopped, Interrupted }
    run::Needs => Needs {
        Plan, Vote, HumanCheck, Direction, Cap, Release, Approval, Policy, Claim, Resume, Answers, Base, Evidence, Access, Merge, Update, Comments
    }
    operation::OperationKind => OperationKind {
        Start, Resume, Request, Takeover, Redo, Rewind, Update, Merge, Revert, Propose, Remove, Restore, Discard
    }
    tripdeck_evidence::Verdict => Verdict { Proved, Checked, Unchecked, Disputed }
    records::Severity => Severity { Error, Warning }
    store::AttemptState => AttemptState { Running, Accepted, Rejected, Failed, Cancelled }
}

structs! {
    store::Attempt => Attempt {
        turn, number, role, task, title, agent, state, started_at, ended_at, activity, feedback, cost_usd,
        cost_estimated, tokens, saved
    }
    store::TranscriptPage => TranscriptPage { prompt, entries, cursor, more }
    history::TurnCommit => TurnCommit { turn, commit, subject }
    operation::OperationRecord => OperationStatus { kind, step }
    tripdeck_evidence::Excerpt => Excerpt { path, line, old, new }
    RunEvidence => Evidence { verdict, grounds, checks, disputes, reasons, suppressions }
    records::Merged => Merged { into, commit }
    records::PluginFinding => PluginFinding { plugin, severity, file, line, message, fix }
    records::PolicyQuestion => PolicyQuestion { plugin, subject, reason, paths }
    records::Remark => Remark { id, is_ci, author, path, lines, text, url, handled }
    records::ThreadMessage => ThreadMessage { author, text, written_at }
    run::anchor::Anchor => Anchor { path, lines, is_changed }
    run::Built => Built { subject, files, additions, deletions }
    records::Removal => Removal { saved_ref, kept }
    config::EnvironmentCheck => EnvironmentCheck { name, status, details, action }
    config::RoleChoice => RoleChoice { role, agent, model }
    landing::message::MergeMessages => MergeMessages { merge, squash, code_only }
    plugins::PluginCapability => PluginCapability { name, description }
    plugins::PluginManifest => PluginManifest { name, version, description, validator, role_policy, capabilities, schema }
    plugins::PluginOffer => PluginOffer { plugin, replaces, new_capabilities }
    plugins::PluginVersion => PluginVersion { digest, size, source, manifest }
    plugins::Ruling => PluginRuling { plugin, ask, reason, paths }

    config::Choices => Choices { agent, roles, budget_usd, ask_plan, ask_rollback, ask_release }
    RoleChoice => config::RoleChoice { role, agent, model }
    PullRequestOptions => landing::pull_request::PullRequestOptions { into, code_only, branch, message }
}
