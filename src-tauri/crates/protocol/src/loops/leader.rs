//! The preflight, in its order, and the steps that begin and retire an iteration.

use super::mailbox::{GOAL, LOG, Mailbox, PLAN, REDIRECTION, REPAIRS, REPORT, STATE, Task, VERDICT};
use super::step::StepBuilder;
use super::verdict::{Verdict, Word, key};
use super::{Fault, history, log, slices, turns};
use crate::text::{counted, excerpt, listed};
use crate::{Chore, Documents, Facts, Next, Note, Question, Remedy, Step, results};

/// Gains flatten after this many iterations, so from then on a standstill ends the loop.
const PATIENCE: u32 = 3;
const MOST_REPAIRS_IN_A_ROW: u32 = 2;

pub(super) fn next(documents: &Documents, facts: &Facts) -> Next {
    let folder = &facts.folder;
    if let Some(name) = [STATE, GOAL].into_iter().find(|name| !documents.contains_key(*name)) {
        let reason = format!("{folder} has no {name}.\nBegin a loop there first.");
        return Next::Refused(reason, vec![Remedy::Begin(folder.clone())]);
    }
    preflight(documents, facts).unwrap_or_else(|fault| {
        Next::Refused(format!("{folder}/{fault}\nCorrect that line, and run the loop again."), Vec::new())
    })
}

fn taken(mailbox: &Mailbox, facts: &Facts, sign: &str) -> Next {
    let mut reason = format!(
        "Another session seems to have taken {} for something else: {sign}. Nothing was written.\n\
         Give each loop a mailbox of its own.",
        facts.folder
    );
    let mut remedies = vec![Remedy::Begin("loop-NAME".to_owned())];
    if mailbox.collision(&Facts::default()).is_none() {
        reason += " If you reset it yourself, reload the settings and resume to accept it as it is.";
        remedies.push(Remedy::Reload(facts.name.clone()));
    }
    Next::Refused(reason, remedies)
}

fn preflight(documents: &Documents, facts: &Facts) -> Result<Next, Fault> {
    let mailbox = Mailbox::read(documents)?;
    if let Some(sign) = mailbox.collision(facts) {
        return Ok(taken(&mailbox, facts, &sign));
    }
    if let Some(task) = mailbox.due.filter(|task| *task != Task::Retire) {
        return Ok(in_flight(&mailbox, facts, task));
    }
    let verdict = mailbox.verdict()?;
    let redirected = !mailbox.remarks(mailbox.iteration, REDIRECTION).is_empty();
    let disputed = mailbox.is_disputed(mailbox.iteration);
    if !redirected && !disputed {
        if let Some(stop) = verdict.as_ref().and_then(|verdict| stop(&mailbox, facts, verdict)) {
            return Ok(stop);
        }
        if let Some(again) =
            verdict.as_ref().and_then(|verdict| after_lapsed_failure(&mailbox, facts, verdict))
        {
            return Ok(again);
        }
        if facts.mailbox.until.is_some_and(|last| mailbox.iteration >= last) {
            let ruling = verdict.map_or("no verdict".to_owned(), |verdict| verdict.ruling());
            return Ok(Next::Idle(format!("Iteration {} ended with {ruling}.", mailbox.iteration)));
        }
    }
    if mailbox.iteration >= mailbox.cap && !disputed && !(redirected && facts.mailbox.quick) {
        return Ok(match verdict {
            Some(verdict) if facts.mailbox.quick => {
                Next::Blocked(Some(Question::Direction), not_quick(&verdict))
            }
            _ => Next::Blocked(Some(Question::Cap), at_cap(&mailbox)),
        });
    }
    let verdict = if redirected || disputed { None } else { verdict };
    if let Some(reason) = verdict.as_ref().and_then(|verdict| stuck(&mailbox, facts, verdict)) {
        return Ok(Next::Blocked(Some(Question::Direction), reason));
    }
    slices::parse(mailbox.text(PLAN))?;
    Ok(Next::Step(begin(&mailbox, facts, verdict.as_ref())))
}

fn in_flight(mailbox: &Mailbox, facts: &Facts, task: Task) -> Next {
    if mailbox.state.get("status") != Some("running") {
        return Next::Step(reopen(mailbox, facts, task));
    }
    match task {
        Task::Lead => Next::Turns(vec![turns::lead(mailbox, facts)]),
        Task::Repair => Next::Turns(vec![turns::repair(mailbox)]),
        _ => {
            owed_checks(mailbox, facts).unwrap_or_else(|| Next::Turns(vec![turns::evaluate(mailbox, facts)]))
        }
    }
}

fn owed_checks(mailbox: &Mailbox, facts: &Facts) -> Option<Next> {
    (facts.checks.is_some() && mailbox.checks(facts).is_none())
        .then(|| Next::Chore(turns::numbered(mailbox, "checks", "checks"), Chore::Checks))
}

/// Checks that failed may pass on the same code after a waiver, or with other settings. Then no Lead is needed.
fn after_lapsed_failure(mailbox: &Mailbox, facts: &Facts, verdict: &Verdict) -> Option<Next> {
    if verdict.failing_checks().is_empty() || verdict.tree() != Some(&facts.tree) {
        return None;
    }
    owed_checks(mailbox, facts).or_else(|| {
        let have_passed = mailbox.checks(facts).is_some_and(|report| results::passed(&report));
        have_passed.then(|| Next::Step(reopen(mailbox, facts, Task::Evaluate)))
    })
}

/// How the id begins of a step that takes up again what was finished.
pub const REOPEN: &str = "reopen";

fn reopen(mailbox: &Mailbox, facts: &Facts, task: Task) -> Step {
    let mut step = StepBuilder::new(mailbox.documents, facts);
    step.owe(task);
    step.finish(&format!("{REOPEN}-{}", mailbox.iteration))
}

/// What a verdict other than ITERATE leads to.
fn stop(mailbox: &Mailbox, facts: &Facts, verdict: &Verdict) -> Option<Next> {
    let unsaid = || format!("It does not say more. Read {}/{VERDICT}.", facts.folder);
    Some(match verdict.word {
        Word::Iterate => return None,
        Word::Ship => {
            let is_on_newer_base =
                verdict.tree() != Some(&facts.tree) && facts.has_changes_of(verdict.tree());
            if is_on_newer_base && let Some(checks) = owed_checks(mailbox, facts) {
                return Some(checks);
            }
            let retiring = mailbox.due == Some(Task::Retire);
            match (retiring || facts.mailbox.owned, mailbox.upholds(verdict, facts)) {
                (true, false) => Next::Step(reopen(mailbox, facts, Task::Evaluate)),
                _ if retiring => Next::Step(retire(mailbox, facts)),
                _ => Next::Done,
            }
        }
        Word::Blocked => {
            let decision = verdict.section(&["what the human must decide", "guidance"]);
            let decision = decision.or_else(|| Some(verdict.prose()).filter(|prose| !prose.is_empty()));
            let reason = format!(
                "The Evaluator's verdict is BLOCKED. You must decide:\n{}",
                decision.unwrap_or_else(unsaid)
            );
            Next::Blocked(Some(Question::Direction), reason)
        }
        Word::NeedsHuman => {
            let steps = verdict.human_check().unwrap_or_else(unsaid);
            Next::Wait(Question::HumanCheck, format!("The Evaluator asks you for a human check:\n{steps}"))
        }
    })
}

fn not_quick(verdict: &Verdict) -> String {
    let issues = verdict.section(&["blocking issues"]);
    let checks: Vec<String> = verdict.failing_checks().iter().map(|name| format!("`{name}`")).collect();

    // While a check fails, the verdict is ITERATE whatever the Evaluator said.
    let why = if checks.is_empty() {
        let why = issues.or_else(|| failed_criteria(verdict)).unwrap_or_else(|| verdict.prose());
        format!("The Evaluator rejected the fix. {why}")
    } else {
        let noun = if checks.len() == 1 { "check" } else { "checks" };
        format!("The fix fails the {noun} {}. {}", listed(&checks), issues.unwrap_or_default())
    };
    format!("{}\nSay what should change, and the Lead gets another turn.", excerpt(&why, 630))
}

fn failed_criteria(verdict: &Verdict) -> Option<String> {
    let names = verdict.failed_names();
    (!names.is_empty()).then(|| format!("It fails \"{}\".", names.join("\", \"")))
}

fn at_cap(mailbox: &Mailbox) -> String {
    const SHOWN: usize = 12;
    let entries: Vec<log::Entry> = log::entries(mailbox.text(LOG)).collect();
    let line = |entry: &log::Entry| {
        format!("\n- iteration {}, {}: {}", entry.iteration, entry.role, excerpt(&entry.text, 160))
    };
    let lines: String = entries[entries.len().saturating_sub(SHOWN)..].iter().map(line).collect();
    format!(
        "The loop has reached its cap of {}.{}{lines}\nRaise the cap to continue.",
        counted(mailbox.cap as usize, "iteration"),
        if lines.is_empty() { "" } else { "\nThe log ends:" },
    )
}

fn stuck(mailbox: &Mailbox, facts: &Facts, verdict: &Verdict) -> Option<String> {
    let iteration = mailbox.iteration;
    if iteration < PATIENCE || facts.mailbox.despite_plateau == Some(iteration) {
        return None;
    }
    let failing = mailbox.plateau(verdict)?;
    let names = verdict
        .criteria()
        .into_iter()
        .map(|criterion| criterion.name)
        .filter(|name| failing.contains(&key(name)));
    Some(format!(
        "The loop is stuck on a plateau: iterations {} and {iteration} both fail {}.\n\
         Redirect it with what to try instead, or resume to allow one more iteration.",
        iteration - 1,
        listed(&names.collect::<Vec<_>>())
    ))
}

fn begin(mailbox: &Mailbox, facts: &Facts, verdict: Option<&Verdict>) -> Step {
    let mut step = StepBuilder::new(mailbox.documents, facts);
    let ended = mailbox.iteration;
    // Another tool kept no history, and its last iteration is about to be overwritten.
    if ended > 0 && history::last(mailbox.documents, ended, "verdict").is_none() {
        let own = if mailbox.verdict().is_ok_and(|verdict| verdict.is_some()) { 3 } else { 2 };
        for (file, name) in [(PLAN, "plan"), (REPORT, "report"), (VERDICT, "verdict-1")].into_iter().take(own)
        {
            let path = history::path(ended, name);
            if !mailbox.text(file).trim().is_empty() && !mailbox.documents.contains_key(&path) {
                step.write(&path, mailbox.text(file).to_owned());
            }
        }
    }
    let repairs = mailbox.text(REPAIRS).trim().parse::<u32>().unwrap_or(0);
    let is_repair = verdict.is_some_and(|verdict| verdict.local_paths().is_some())
        && repairs < MOST_REPAIRS_IN_A_ROW
        && !log::scope_mismatched(mailbox.text(LOG), ended);
    if is_repair || mailbox.documents.contains_key(REPAIRS) {
        step.write(REPAIRS, format!("{}\n", if is_repair { repairs + 1 } else { 0 }));
    }
    step.iteration = ended + 1;
    step.set("iteration", &step.iteration.to_string());
    let cap = step.iteration.max(mailbox.cap + u32::from(mailbox.is_disputed(ended)));
    if cap > mailbox.cap {
        step.set("max_iterations", &cap.to_string());
    }
    step.owe(if is_repair { Task::Repair } else { Task::Lead });
    step.finish(&format!("begin-{}", ended + 1))
}

/// Names the product's commits in the verdict, and commits the mailbox.
fn retire(mailbox: &Mailbox, facts: &Facts) -> Step {
    let mut step = StepBuilder::new(mailbox.documents, facts);
    let known = &facts.mailbox;
    let commits = if known.products.is_empty() { std::slice::from_ref(&known.head) } else { &known.products };
    let lines: String = commits.iter().map(|commit| format!("commit: {commit}\n")).collect();
    step.write(VERDICT, format!("{}\n\n{lines}", mailbox.text(VERDICT).trim_end()));
    step.settle("SHIP", "SHIP");
    let id = format!("retire-{}", mailbox.iteration);
    let message = format!("loop: iteration {} — SHIP\n\nTurn: {id}\n", mailbox.iteration);
    Step { message, gate: Some("ship".to_owned()), ..step.finish(&id) }
}

pub(super) fn notes(documents: &Documents, facts: &Facts, notes: &[Note]) -> Step {
    let mut step = StepBuilder::new(documents, facts);
    for note in notes {
        step.log("loop", &note.impact);
        if note.event == Note::TURN_FAILED {
            step.set("status", "error");
        }
    }
    step.finish("notes")
}
