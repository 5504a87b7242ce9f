//! What a sandbox has refused a program. It is logged, and if the program then failed it is the user's question.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tripdeck_agents::{EntryKind, Observer};
use tripdeck_protocol::text::{excerpt, last_lines};
use tripdeck_sandbox::{Grant, GrantKey, Traffic};

use super::sandbox::Program;
use super::{Flow, Halt};
use crate::run::records::{Granted, Refused};
use crate::run::{Needs, Run, Store};
use crate::sys::{Result, Suggestion};

/// A program that tries host after host fills no list.
const MOST_KEPT: usize = 100;
const MOST_ASKED: usize = 5;
const REFUSED: &str = "The sandbox refused";

pub struct Refusals {
    run: Run,
    /// What a role's limits close. No grant is the answer to that.
    closed: Vec<PathBuf>,
    /// Only a runner waits for an answer. A merge or a `check` just ends.
    pub waits: bool,
}

impl Refusals {
    pub fn new(run: &Run, closed: Vec<PathBuf>) -> Self {
        Self { run: run.clone(), closed, waits: false }
    }

    /// Keeps each refused host as it happens, so that the user can grant it while the run goes on.
    pub fn watch(&self, program: &mut Program) {
        let store = self.run.store.clone();
        program.watch(move |traffic| {
            if let Traffic::Refused(grant) = traffic {
                // The program's own log gets it too.
                let _ = keep(&store, &[grant]);
            }
        });
    }

    /// Logs what a program was refused, and returns what of that the user has yet to decide.
    ///
    /// `failure` is what it printed, if it failed.
    pub fn of(&self, program: &Program, failure: Option<&str>, log: &dyn Observer) -> Result<Vec<Grant>> {
        let mut all = BTreeSet::new();
        for traffic in program.traffic() {
            if let Traffic::Refused(grant) = traffic {
                all.insert(grant);
            }
        }
        if let Some(output) = failure.filter(|_| program.is_sandboxed()) {
            let lacks = tripdeck_sandbox::lacks(&program.sandbox, &program.folder, &program.withheld, output);
            all.extend(lacks.into_iter().filter(|grant| self.can_be_granted(grant)));
            if let Some(text) = tripdeck_sandbox::advice(&program.sandbox, output).filter(|_| all.is_empty())
            {
                log.say(EntryKind::Note, text);
            }
        }
        if all.is_empty() {
            return Ok(Vec::new());
        }

        let answers: Granted = self.run.store.get_or_default()?;
        let mut open = Vec::new();
        for grant in all {
            if let Some(denial) = answers.denial_of(&grant) {
                log.say(EntryKind::Refusal, &denial.text());
            } else {
                log.say(EntryKind::Refusal, &format!("{REFUSED} {grant}."));
                open.push(grant);
            }
        }
        keep(&self.run.store, &open)?;
        Ok(open)
    }

    /// Halts the run if anything is open. `what` is the sentence that says what failed.
    pub fn ask(&self, open: &[Grant], what: &str, said: &str, turn: Option<&str>) -> Flow {
        if open.is_empty() {
            return Ok(());
        }
        // An approval grants no more than was shown.
        let asked = &open[..open.len().min(MOST_ASKED)];
        self.run.store.update(|refused: &mut Refused| {
            refused.asked = asked.to_vec();
            refused.asking_turn = turn.map(str::to_owned);
        })?;
        let names: Vec<String> = asked.iter().map(Grant::to_string).collect();
        let own_words: Vec<&str> = said.lines().filter(|line| !line.starts_with(REFUSED)).collect();
        let said: String = last_lines(&own_words.join("\n"), 8)
            .lines()
            .map(|line| format!("  {}\n", excerpt(line, 300)))
            .collect();
        let way_out = if self.waits {
            "Approve to grant that for this run, or refuse with a reason."
        } else {
            "Grant that, and try again."
        };
        let reason = format!("{REFUSED} {}. Then {what}.\n{said}{way_out}", names.join(", and "));
        let what =
            if self.waits { Vec::new() } else { asked.iter().map(|grant| grant.value.clone()).collect() };
        Err(Halt::waiting(Needs::Access, reason)
            .suggest(Suggestion::Grant { run: self.run.name().to_string(), what }))
    }

    fn can_be_granted(&self, grant: &Grant) -> bool {
        let path = Path::new(&grant.value);
        let host = &self.run.host;
        let is_tripdecks = [host.data_dir(), host.worktrees_home(), host.config_dir()]
            .iter()
            .any(|own| path.starts_with(own));
        let is_closed = self.closed.iter().any(|closed| path.starts_with(closed));
        let is_users_file = self.run.lanes().iter().any(|lane| {
            path.starts_with(&lane.git.root)
                && !path.starts_with(&lane.git.common_dir)
                && !path.starts_with(&lane.worktree)
        });
        !is_tripdecks && (!is_closed || (is_users_file && grant.key != GrantKey::Writable))
    }
}

fn keep(store: &Store, grants: &[Grant]) -> Result<()> {
    store.update(|refused: &mut Refused| {
        for grant in grants {
            if !refused.all.contains(grant) && refused.all.len() < MOST_KEPT {
                tracing::info!("The sandbox refused {grant}");
                refused.all.push(grant.clone());
            }
        }
    })
}
