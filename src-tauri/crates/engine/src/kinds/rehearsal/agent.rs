//! The rehearsal's agent: an ordinary command agent that reads its part from a script.
//!
//! A scene is named after its turn, with `-again` if that was sent back.
//! In it, `@@ say` starts lines to print, `@@ file NAME` a file of
//! the project, `@@ proof NAME` a command that is really run for its output, and any other `@@ KIND` the output of that kind.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;

use super::{night, workflow};
use crate::sys::{Code, Problem, Result, files};

/// On everything that it writes, so that nobody takes it for a model's work.
const LABEL: &str = "_Scripted for the rehearsal. No model wrote this._";

/// The pause around each spoken line, times `TRIPDECK_REHEARSAL_PACE`.
const BEAT: Duration = Duration::from_millis(900);

macro_rules! scenes {
    ($($turn:literal),* $(,)?) => { &[$(($turn, include_str!(concat!("../../../rehearsal/", $turn, ".md")))),*] };
}

const SCENES: &[(&str, &str)] = scenes![
    "trip/discover-1-architect",
    "trip/discover-2-architect",
    "trip/draft-1-architect",
    "trip/draft-1-constructor",
    "trip/draft-1-planner",
    "trip/draft-2-architect",
    "trip/draft-2-constructor",
    "trip/draft-2-planner",
    "trip/implement-1-constructor-after-rollback-1",
    "trip/implement-1-constructor-after-rollback-1-again",
    "trip/implement-1-constructor",
    "trip/implement-2-constructor",
    "trip/moderate-design-v2-architect",
    "trip/prepare-1-planner",
    "trip/prepare-2-planner",
    "trip/respond-1-architect",
    "trip/respond-1-constructor",
    "trip/review-code-1-architect",
    "trip/review-code-2-architect",
    "trip/review-plan-1-architect",
    "trip/review-plan-1-constructor",
    "trip/review-plan-1-planner",
    "trip/review-plan-2-constructor",
    "trip/review-plan-3-architect",
    "trip/review-plan-3-constructor",
    "trip/review-plan-3-planner",
    "trip/test-1-planner",
    "trip/vote-1-architect",
    "trip/vote-1-planner",
    "loop/evaluate-1",
    "loop/evaluate-2",
    "loop/evaluate-2-2",
    "loop/lead-1",
    "loop/repair-2",
    "ticket/develop-1",
    "ticket/develop-2",
    "ticket/plan-1",
    "ticket/qa-1",
    "ticket/release-1",
    "ticket/review-code-1",
    "ticket/review-code-2",
    "ticket/review-plan-1",
    "ticket/test-1",
];

#[derive(Deserialize)]
struct Turn {
    run: String,
    protocol: String,
    id: String,
    role: String,
    task: String,
    round: u32,
    attempt: u32,
    outputs: Vec<Output>,
}

#[derive(Deserialize)]
struct Output {
    kind: String,
    path: PathBuf,
    required: bool,
    about: Vec<String>,
}

pub fn play() -> Result<()> {
    let file = PathBuf::from(std::env::var_os("TRIPDECK_TURN").unwrap_or_default());
    let turn: Turn = files::read_json(&file)?
        .ok_or_else(|| Problem::new(Code::NotFound, "TRIPDECK_TURN names no turn."))?;
    let pace = std::env::var("TRIPDECK_REHEARSAL_PACE").ok().and_then(|pace| pace.parse::<f32>().ok());
    let beat = BEAT.mul_f32(pace.filter(|pace| (0.0..=100.0).contains(pace)).unwrap_or(1.0));
    println!("(A scripted agent, not a model.)");
    std::thread::sleep(beat);
    // A lane's turn has the repository's name in its id, and that differs in each rehearsal.
    let id = if turn.task == "develop" { format!("develop-{}", turn.round) } else { turn.id.clone() };
    let find =
        |ending: &str| SCENES.iter().find(|(name, _)| *name == format!("{}/{id}{ending}", turn.protocol));
    let scene = find("-again").filter(|_| turn.attempt > 1).or_else(|| find(""));
    let scene = night::scene(&turn.run, &id, &turn.task).or(scene.map(|(_, text)| *text));
    let scene =
        scene.map(str::to_owned).or_else(|| workflow_scene(&turn)).unwrap_or_else(|| improvise(&turn));
    let write = |path: &Path, text: &str| std::fs::write(path, text).map_err(Problem::at(path));
    for (cue, text) in format!("\n{scene}").split("\n@@ ").filter_map(|part| part.split_once('\n')) {
        if cue == "say" {
            for line in text.lines() {
                println!("{line}");
                std::thread::sleep(beat);
            }
        } else if let Some(name) = cue.strip_prefix("file ") {
            files::make_parent(&Path::new(".").join(name))?;
            write(Path::new(name), &format!("{}\n", text.trim_end()))?;
        }
        for (name, folder) in cue
            .strip_prefix("proof ")
            .into_iter()
            .zip(turn.outputs.iter().find(|output| output.kind == "proofs"))
        {
            let ran = std::process::Command::new("sh")
                .args(["-c", text])
                .output()
                .map_err(Problem::at(Path::new("sh")))?;
            let printed = String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into_owned();
            files::make_dir(&folder.path)?;
            write(&folder.path.join(name), &format!("$ {}\n{printed}({})\n", text.trim(), ran.status))?;
        }
        for output in turn.outputs.iter().filter(|output| output.kind == cue) {
            write(&output.path, &labelled(cue, text))?;
        }
    }
    Ok(())
}

fn workflow_scene(turn: &Turn) -> Option<String> {
    let choice = turn.outputs.iter().find(|output| output.kind == "choice");
    let finalists = choice.map_or(&[][..], |output| &output.about);
    let part = workflow::Part { step: &turn.task, role: &turn.role, round: turn.round, finalists };
    (turn.protocol == "workflow").then(|| workflow::scene(&part))?
}

fn labelled(kind: &str, text: &str) -> String {
    match kind {
        "summary" => text.to_owned(),
        // These begin with their decision.
        "verdict" | "choice" => text.replacen('\n', &format!("\n\n{LABEL}\n"), 1),
        "response" | "vote" | "test-report" => format!("{}\n\n{LABEL}\n", text.trim_end()),
        _ => format!("{LABEL}\n\n{text}"),
    }
}

/// The least that passes, for when the user takes the run beyond the script.
fn improvise(turn: &Turn) -> String {
    const EXCUSE: &str =
        "The script has no part for this turn, and a script cannot read. Use a real agent for that.";
    let part = |output: &Output| {
        let text = match output.kind.as_str() {
            "review" => {
                let section = |about| {
                    format!(
                        "## {about}\n**Decision**: Approve with observations\n**Concern**: {EXCUSE}\n**Proposal**: Start a trip of your own.\n\n"
                    )
                };
                output.about.iter().map(section).collect::<String>()
                    + if turn.task == "review-plan" { "## Coherence\nNot judged." } else { "" }
            }
            "response" => format!("**Decision**: No change\n\n{EXCUSE}"),
            "vote" => format!("**Vote**: oppose\n\n{EXCUSE}"),
            "test-report" => "**Result**: Pass\n**E2E command**: `sh e2e.sh`".to_owned(),
            "plan" => format!("Recommendation: SHIP\n\n{EXCUSE}"),
            "verdict" => format!("VERDICT: SHIP\n\n{EXCUSE}"),
            "ticket-plan" => format!("{EXCUSE}\n\n## Requirements\n\n1. It splits the bill.\n2. It refuses nobody."),
            "ticket-report" => format!("{EXCUSE}\n\n### Verdict\n\n{}", if turn.task.starts_with("review") { "Approve" } else { "Pass" }),
            "proofs" => return "@@ proof req-1-shares.txt\nsh tip.sh 1000 15 --split 3\n@@ proof req-2-nobody.txt\nsh tip.sh 1000 15 --split 0\n".to_owned(),
            _ => EXCUSE.to_owned(),
        };
        format!("@@ {}\n{text}\n", output.kind)
    };
    turn.outputs.iter().filter(|output| output.required).map(part).collect()
}
