//! The rehearsal: a real run in a scratch repository, in which only the agents' words are scripted.

mod agent;

use std::path::PathBuf;

use tripdeck_agents::Sandbox;

pub(crate) use agent::play;

use crate::config::{FILE_NAME, REHEARSAL_AGENT};
use crate::files::{self, Durability};
use crate::{Host, Kind, NewLoop, NewTicket, NewTrip, Pace, Repository, Result, RunSummary};

/// The first argument of a program that is started as the rehearsal's agent.
pub(crate) const ARGUMENT: &str = "--internal-rehearsal-agent";

const PROJECT: [(&str, &str); 3] = [
    ("README.md", include_str!("../../rehearsal/project/README.md")),
    ("tip.sh", include_str!("../../rehearsal/project/tip.sh")),
    ("test.sh", include_str!("../../rehearsal/project/test.sh")),
];

pub(crate) fn folder(host: &Host) -> PathBuf {
    host.data_dir().join("rehearsals")
}

impl Host {
    /// Makes a new scratch repository, and starts a scripted run in it.
    pub fn rehearse(&self, kind: Kind) -> Result<(Repository, RunSummary)> {
        files::make_dir(&folder(self))?;
        let mut roots = (1..1000).map(|number| folder(self).join(format!("rehearsal-{number}")));
        let root = roots.find(|root| std::fs::create_dir(root).is_ok());
        let root = root.ok_or_else(|| crate::Problem::at(&folder(self))("no new folder can be made here"))?;
        // Only Tripdeck's own script runs here, so a newcomer need not set the sandbox up first.
        let config = format!(
            "[roles]\ndefault = \"{REHEARSAL_AGENT}\"\n\n[checks]\nunit = \"sh test.sh\"\n\n[sandbox]\nenabled = {}\n",
            Sandbox::probe().is_ok()
        );
        for (name, text) in PROJECT.into_iter().chain([(FILE_NAME, config.as_str())]) {
            files::write(&root.join(name), text.as_bytes(), Durability::Cached)?;
        }
        tripdeck_git::Repository::create(
            &root,
            "Tripdeck rehearsal",
            "rehearsal@tripdeck.invalid",
            "Add a tip calculator",
        )?;
        let repository = Repository::open(self, &root)?;
        let instruction = "Let people split the bill between friends.".to_owned();
        let run = match kind {
            Kind::Trip => repository.start_trip(&NewTrip {
                name: "split-the-bill".to_owned(),
                instruction,
                ..NewTrip::default()
            })?,
            Kind::Loop => {
                let new = NewLoop {
                    dir: "loop-split".to_owned(),
                    goal: instruction,
                    worktree: true,
                    ..NewLoop::default()
                };
                repository.start_loop(&new, Pace::Chain)?
            }
            Kind::Ticket => {
                self.start_ticket(
                    &root,
                    &NewTicket {
                        key: Some("TIP-7".to_owned()),
                        description: instruction,
                        ..NewTicket::default()
                    },
                )?
                .1
            }
        };
        Ok((repository, run))
    }
}
