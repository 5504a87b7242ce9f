//! The agent contract's JSON: what a turn is, with every path absolute.

use std::path::PathBuf;

use serde::Serialize;
use tripdeck_protocol::{Input, Turn};

use super::Runner;
use super::desk::Desk;
use super::outbox::{Outbox, USAGE};
use crate::files::{self, Durability};
use crate::given::ISSUE;
use crate::run::reviewed_tree;
use crate::{Kind, Result};

/// The version of the file that `TRIPDECK_TURN` names.
const TURN_VERSION: u32 = 1;

/// Fields are added, never changed.
#[derive(Serialize)]
pub(super) struct Briefing {
    version: u32,
    run: String,
    pub protocol: &'static str,
    id: String,
    role: String,
    task: String,
    attempt: u32,
    round: u32,
    iteration: u32,
    worktree: PathBuf,
    instruction: String,
    model: Option<String>,
    /// A loop's.
    #[serde(skip_serializing_if = "Option::is_none")]
    mailbox: Option<PathBuf>,
    /// A ticket's: the repository of the working folder, and all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    repo: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lanes: Vec<LaneEntry>,
    pub inputs: Vec<InputFile>,
    outputs: Vec<OutputFile>,
    feedback: Vec<String>,
}

#[derive(Serialize)]
struct LaneEntry {
    repo: String,
    role: String,
    /// Where this turn finds the lane's code, which for a reviewer is a snapshot.
    worktree: PathBuf,
    branch: Option<String>,
    variable: String,
}

#[derive(Serialize)]
pub(super) struct InputFile {
    pub kind: String,
    pub path: PathBuf,
}

#[derive(Serialize)]
struct OutputFile {
    kind: String,
    path: PathBuf,
    required: bool,
    about: Vec<String>,
}

impl Runner {
    pub(super) fn brief(
        &self,
        turn: &Turn,
        desk: &Desk,
        outbox: &Outbox,
        (attempt, feedback): (u32, &[String]),
        model: Option<String>,
    ) -> Result<Briefing> {
        let inputs = turn.inputs.iter().filter_map(|input| self.input_file(input, desk, outbox).transpose());
        let outputs = turn.outputs.iter().map(|output| OutputFile {
            kind: output.kind.clone(),
            path: outbox.path.join(&output.file),
            required: output.required,
            about: output.about.clone(),
        });
        let notes = self
            .run
            .store
            .withdrawal_notes(&turn.id)
            .into_iter()
            .map(|note| format!("The person cancelled an attempt at this turn, and says: {note}"));
        let usage = OutputFile {
            kind: "usage".to_owned(),
            path: outbox.path.join(USAGE),
            required: false,
            about: Vec::new(),
        };
        Ok(Briefing {
            version: TURN_VERSION,
            run: self.run.record.name.clone(),
            protocol: self.run.protocol().name(),
            id: turn.id.clone(),
            role: turn.role.clone(),
            task: turn.task.clone(),
            attempt,
            round: turn.round,
            iteration: turn.iteration,
            worktree: desk.folder.clone(),
            mailbox: (self.kind() == Kind::Loop).then(|| self.run.documents_dir()),
            repo: self.lane_of(turn).run.lane.as_ref().map(|lane| lane.repo.clone()),
            lanes: self.lane_entries(desk),
            instruction: self.run.record.instruction.clone(),
            model,
            inputs: inputs
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .chain(self.given_inputs(outbox)?)
                .collect(),
            outputs: outputs.chain([usage]).collect(),
            feedback: feedback.iter().cloned().chain(notes).collect(),
        })
    }

    /// What the person has attached and answered.
    fn given_inputs(&self, outbox: &Outbox) -> Result<Vec<InputFile>> {
        let (folder, mut inputs) = (outbox.path.join("inputs"), Vec::new());
        for file in self.run.given() {
            let name = files::name_of(&file);
            let (kind, path) =
                (if name == ISSUE { "issue" } else { "attachment" }, folder.join("given").join(name));
            files::mirror(&file, &path, false)?;
            inputs.push(InputFile { kind: kind.to_owned(), path });
        }
        if let Some(text) = self.answers()? {
            let path = folder.join("answers-person.md");
            files::write(&path, text.as_bytes(), Durability::Cached)?;
            inputs.push(InputFile { kind: "answers".to_owned(), path });
        }
        Ok(inputs)
    }

    fn lane_entries(&self, desk: &Desk) -> Vec<LaneEntry> {
        let mut entries = Vec::new();
        for lane in &self.lanes {
            let spot = desk.spots.iter().find(|spot| std::ptr::eq(spot.lane, lane));
            entries.extend(lane.run.lane.iter().flat_map(|record| &record.roles).map(|role| LaneEntry {
                repo: lane.run.repo().to_owned(),
                role: role.clone(),
                worktree: spot.map_or(&lane.checkout, |spot| &spot.checkout).path.clone(),
                branch: lane.run.branch().map(str::to_owned),
                variable: lane.run.override_variable(),
            }));
        }
        entries
    }

    /// A trip's inputs are inside the turn's own folder, where every client can read them.
    fn input_file(&self, input: &Input, desk: &Desk, outbox: &Outbox) -> Result<Option<InputFile>> {
        let (kind, text) = match input {
            Input::Document { kind, path } => {
                let file = match (&self.run.record.documents, desk.spots.is_empty()) {
                    (_, true) => outbox.path.join("inputs").join(path),
                    (Some(folder), false) => desk.folder.join(folder).join(path),
                    (None, false) => self.run.documents_dir().join(path),
                };
                if desk.spots.is_empty() {
                    let documents = self.documents.borrow();
                    files::write(
                        &file,
                        documents.get(path).map_or("", String::as_str).as_bytes(),
                        Durability::Cached,
                    )?;
                }
                return Ok(Some(InputFile { kind: kind.clone(), path: file }));
            }
            Input::Changes => ("diff", self.run.diff()?),
            Input::ChangesSince { tree: review_id } => {
                let tree = reviewed_tree(review_id);
                // Git may have pruned an old tree, which no commit holds.
                if !self.first().objects.has(tree) {
                    return Ok(None);
                }
                ("diff-since-review", self.run.git.diff(tree, &self.first().survey()?.tree, "")?)
            }
        };
        let path = outbox.path.join("inputs").join(format!("{kind}.patch"));
        files::write(&path, format!("{text}\n").as_bytes(), Durability::Cached)?;
        Ok(Some(InputFile { kind: kind.to_owned(), path }))
    }
}
