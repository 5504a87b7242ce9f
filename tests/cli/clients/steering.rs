//! A note reaches a turn that is running, with the clients that offer that.

use super::serve;
use crate::project::*;

fn a_note_reaches_the_turn_in_flight(client: &str) {
    let mut project = Project::new("");
    let marks = project.dir.join("agent");
    let waits = format!("touch '{0}/began'; while [ ! -e '{0}/go' ]; do sleep 0.1; done", marks.display());
    let script = format!(
        r#"if (turn.task === "lead") steps.unshift({{ run: {waits:?} }}, {{ write: `${{turn.worktree}}/greeting.txt`, text: "hello\n" }});"#
    );
    let _model = serve(&mut project, &script, &format!("[roles]\ndefault = \"{client}\""));
    project.run(&["fix", "Greet", "--name", "a", "--detach"]).exits(0);
    project.until("began");

    project.run(&["note", "a", "Say it softly. MARK-note"]).exits(0);
    eventually("the note is passed on", || {
        project.run(&["log", "a", "lead-1"]).stdout.contains("Your note has reached this turn")
    });
    project.mark("go");

    project.run(&["follow", "a"]).exits(0);
    let requests = project.lines_of("model.jsonl");
    assert!(
        requests.iter().any(|request| request["task"] == "lead" && request["marks"][0] == "note"),
        "{requests:#?}"
    );
}

mod a_note_reaches_the_turn_in_flight {
    for_each_client!(a_note_reaches_the_turn_in_flight, claude);
    for_each_client!(a_note_reaches_the_turn_in_flight, codex);
}
