//! Which files in the scratchpad are a ticket's, and what its protocol is told of its lanes.

use std::path::Path;

use tripdeck_git::Commit;
use tripdeck_protocol::message::Message;
use tripdeck_protocol::ticket::{self, LaneFacts, REVIEWER, TicketFacts, TicketKind};
use tripdeck_protocol::{Documents, Facts};

use super::{dev_roles_of, names, variant_of};
use crate::run::{Depth, Lane, Layout, PartInCode, Record, Run, Survey, facts};
use crate::sys::{Result, files};

pub(super) struct TicketLayout;

fn handoff_files(record: &Record, scratchpad: &Path) -> Result<Vec<String>> {
    let roles: Vec<String> = dev_roles_of(record).cloned().collect();
    let all = files::entries(&scratchpad.join("plans"))?
        .into_iter()
        .map(|path| format!("plans/{}", files::name_of(&path)));
    Ok(all.filter(|path| names(record).owns(path, &roles)).collect())
}

impl Layout for TicketLayout {
    fn needed_roles<'a>(&self, record: &'a Record) -> Vec<&'a str> {
        if variant_of(record) == TicketKind::Review {
            return vec![REVIEWER];
        }
        ticket::ROLES.into_iter().chain(dev_roles_of(record).map(String::as_str)).collect()
    }

    fn part_in_code(&self, run: &Run, role: &str) -> Option<PartInCode> {
        let builds = dev_roles_of(&run.record).any(|dev| dev == role);
        Some(PartInCode { builds, judges: [REVIEWER, "tester", "qa"].contains(&role) })
    }

    fn is_own_commit(&self, lane: &Lane, commit: &Commit) -> bool {
        commit.message.lines().any(|line| line == names(&lane.run.record).key)
    }

    /// Proofs are listed, with no text.
    fn read_documents(&self, run: &Run, scratchpad: &Path, _: Depth) -> Result<Documents> {
        let names = names(&run.record);
        let mut documents = Documents::new();
        let lanes = run.record.workspace.iter().flat_map(|workspace| &workspace.lanes);
        for name in handoff_files(&run.record, scratchpad)?
            .into_iter()
            .chain(lanes.map(|lane| names.claim(lane.id.as_str())))
        {
            files::add_document(&mut documents, scratchpad, &name)?;
        }
        files::add_documents_below(&mut documents, scratchpad, &names.own_folder())?;
        for path in files::entries(&scratchpad.join(names.proofs()))? {
            if path.metadata().is_ok_and(|found| found.len() > 0) {
                documents.insert(format!("{}/{}", names.proofs(), files::name_of(&path)), String::new());
            }
        }
        Ok(documents)
    }

    fn document_marker(&self, run: &Run) -> Option<String> {
        Some(names(&run.record).own_folder())
    }

    fn document_entries(&self, run: &Run) -> Result<Vec<String>> {
        let names = names(&run.record);
        Ok([handoff_files(&run.record, &run.documents().dir())?, vec![names.own_folder(), names.proofs()]]
            .concat())
    }

    fn add_facts(&self, run: &Run, code: &[(&Lane, Survey)], facts: &mut Facts) -> Result<()> {
        let lane_facts = |(lane, _): &(&Lane, Survey)| LaneFacts {
            repo: lane.id.to_string(),
            roles: lane.roles.clone(),
            worktree: lane.has_worktree().then(|| lane.worktree.display().to_string()),
            branch: lane.branch_name().map(str::to_owned),
        };
        facts.ticket = TicketFacts {
            key: names(&run.record).key.to_owned(),
            kind: variant_of(&run.record),
            lanes: code.iter().map(lane_facts).collect(),
            cap: run.config.limits.ticket_cycles,
            ask_release: run.config.asks_release(),
        };
        Ok(())
    }

    /// From the releaser's notes.
    fn landing_message(&self, run: &Run, _: &str, _: &[&str]) -> Result<Message> {
        Ok(ticket::message(&run.documents().read(Depth::Whole)?, &facts::committed(run)?))
    }

    /// The reviewer reads its own while the tester has the worktree.
    fn kept_checkout(&self, run: &Run) -> Option<&'static str> {
        (variant_of(&run.record) != TicketKind::Review).then_some(REVIEWER)
    }
}
