//! The agent contract's JSON: what a turn is, with every path absolute.

use std::fs::File;
use std::path::PathBuf;

use serde::Serialize;
use tripdeck_protocol::{Input, Submission};

use super::outbox::{Outbox, USAGE};
use super::questions;
use super::task::Task;
use crate::config::Agent;
use crate::plugins::Span;
use crate::run::records::{Denial, Granted};
use crate::run::{Attachments, DocumentPlace, ISSUE, Lane, Run};
use crate::sys::Result;
use crate::sys::files::{self, Durability};

/// The version of the file that `TRIPDECK_TURN` names.
const TURN_VERSION: u32 = 1;

/// Fields are added, never changed.
#[derive(Serialize)]
pub(super) struct Briefing {
    version: u32,
    run: String,
    protocol: &'static str,
    id: String,
    role: String,
    task: String,
    attempt: u32,
    round: u32,
    iteration: u32,
    worktree: PathBuf,
    instruction: String,
    model: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<String>,
    /// The folder of the documents, where those are plain files in the worktree.
    #[serde(skip_serializing_if = "Option::is_none")]
    mailbox: Option<PathBuf>,
    /// In a workspace: the repository of the working folder, and all of them.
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
    /// Where this turn finds the lane's code, which may be a scratch checkout.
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

impl Briefing {
    /// Also writes the inputs that are not files yet. Those go into the outbox, where every client can read them.
    pub fn write(
        task: &Task,
        outbox: &Outbox,
        attempt: u32,
        feedback: &[String],
        rejected: &Submission,
        agent: &Agent,
    ) -> Result<Self> {
        let Task { turns, turn, workdir, .. } = *task;
        let run = turns.storage.run;
        let mut inputs = Vec::new();
        for input in &turn.inputs {
            inputs.extend(input_file(task, input, outbox)?);
        }
        inputs.extend(users_inputs(run, outbox)?);
        for (name, text) in &rejected.files {
            let path = outbox.path.join("inputs/rejected").join(name);
            files::write(&path, text.as_bytes(), Durability::Cached)?;
            inputs.push(InputFile { kind: "rejected".to_owned(), path });
        }

        let output = |kind: &str, file: &str, required, about| OutputFile {
            kind: kind.to_owned(),
            path: outbox.path.join(file),
            required,
            about,
        };
        let mut outputs: Vec<_> =
            turn.outputs.iter().map(|it| output(&it.kind, &it.file, it.required, it.about.clone())).collect();
        outputs.push(output("usage", USAGE, false, Vec::new()));

        let notes = run.store.redo_notes(&turn.id).all();
        let notes =
            notes.iter().map(|note| format!("The user cancelled an attempt at this turn, and says: {note}"));
        let denials = run.store.get_or_default::<Granted>()?.denied;
        let denials =
            denials.iter().filter(|denial| denial.turn.as_ref() == Some(&turn.id)).map(Denial::text);
        Ok(Self {
            version: TURN_VERSION,
            run: run.name().to_string(),
            protocol: run.protocol().name(),
            id: turn.id.clone(),
            role: turn.role.clone(),
            task: turn.task.clone(),
            attempt,
            round: turn.round,
            iteration: turn.iteration,
            worktree: workdir.folder.clone(),
            instruction: run.record.instruction.clone(),
            model: agent.model.clone(),
            effort: agent.effort.clone(),
            mailbox: (run.kind.documents == DocumentPlace::Worktree).then(|| run.documents().dir()),
            repo: turns.storage.worktrees.main_of(turn).lane.id.repo(),
            lanes: lane_entries(task),
            inputs,
            outputs,
            feedback: feedback.iter().cloned().chain(notes).chain(denials).collect(),
        })
    }
}

fn lane_entries(task: &Task) -> Vec<LaneEntry> {
    let mut entries = Vec::new();
    for lane in task.turns.storage.worktrees.all().iter().map(|worktree| &worktree.lane) {
        let checkout = task.workdir.checkouts.iter().find(|checkout| checkout.worktree.lane.id == lane.id);
        entries.extend(lane.roles.iter().map(|role| LaneEntry {
            repo: lane.id.to_string(),
            role: role.clone(),
            worktree: checkout.map_or(&lane.worktree, |checkout| &checkout.git.path).clone(),
            branch: lane.branch_name().map(str::to_owned),
            variable: lane.worktree_variable(),
        }));
    }
    entries
}

fn input_file(task: &Task, input: &Input, outbox: &Outbox) -> Result<Option<InputFile>> {
    let worktrees = task.turns.storage.worktrees;
    match input {
        Input::Document { kind, path } => {
            Ok(Some(InputFile { kind: kind.clone(), path: document_file(task, path, outbox)? }))
        }
        Input::Changes => diff_file("diff", outbox, |file| {
            for lane in worktrees.all().iter().map(|worktree| &worktree.lane) {
                let Span { git, from, to } = Span::of(lane)?;
                git.diff(&from, &to).write_text(file, &lane.prefix())?;
            }
            Ok(())
        }),
        Input::Entry(entrant) => {
            let lane = &worktrees.first().lane;
            let (start, commit) = lane.entry(&entrant.turn)?;
            diff_file(&format!("diff-{}", entrant.role), outbox, |file| {
                Ok(lane.git.diff(&start, &commit).write_text(file, "")?)
            })
        }
        Input::ChangesSince { tree: review_id } => {
            let worktree = worktrees.first();
            let reviewed = Lane::reviewed_tree(review_id);
            // Git may have pruned an old tree, which no commit has.
            if !worktree.objects.has(&reviewed) {
                return Ok(None);
            }
            let now = worktree.survey()?.tree;
            diff_file("diff-since-review", outbox, |file| {
                Ok(worktree.lane.git.diff(&reviewed, &now).write_text(file, "")?)
            })
        }
    }
}

fn document_file(task: &Task, name: &str, outbox: &Outbox) -> Result<PathBuf> {
    let storage = task.turns.storage;
    if task.workdir.checkouts.is_empty() {
        let copy = outbox.path.join("inputs").join(name);
        files::write(
            &copy,
            storage.documents()?.get(name).map_or("", String::as_str).as_bytes(),
            Durability::Cached,
        )?;
        return Ok(copy);
    }
    Ok(match &storage.run.record.documents {
        Some(folder) => task.workdir.folder.join(folder).join(name),
        None => storage.run.documents().dir().join(name),
    })
}

fn diff_file(
    kind: &str,
    outbox: &Outbox,
    fill: impl FnOnce(&File) -> Result<()>,
) -> Result<Option<InputFile>> {
    let path = outbox.path.join("inputs").join(format!("{kind}.patch"));
    files::write_with(&path, Durability::Cached, fill)?;
    Ok(Some(InputFile { kind: kind.to_owned(), path }))
}

/// What the user has attached and answered.
fn users_inputs(run: &Run, outbox: &Outbox) -> Result<Vec<InputFile>> {
    let folder = outbox.path.join("inputs");
    let mut inputs = Vec::new();
    for file in Attachments::paths(run) {
        let name = files::name_of(&file);
        let path = folder.join("given").join(&name);
        files::mirror(&file, &path, false)?;
        inputs.push(InputFile { kind: if name == ISSUE { "issue" } else { "attachment" }.to_owned(), path });
    }
    if let Some(text) = questions::answers(&run.store)? {
        let path = folder.join("answers-person.md");
        files::write(&path, text.as_bytes(), Durability::Cached)?;
        inputs.push(InputFile { kind: "answers".to_owned(), path });
    }
    Ok(inputs)
}
