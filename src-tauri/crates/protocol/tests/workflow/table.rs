//! Stands in for the runner.

use tripdeck_protocol::workflow::{self, SHIPPED, Workflow, WorkflowFacts};
use tripdeck_protocol::{
    CheckResult, Chore, Documents, Facts, Next, Place, Protocol, Request, Step, Submission, Turn,
};

pub const SHIP: &str =
    "VERDICT: SHIP\n## Criteria results\n- safe: PASS\n## Non-blocking observations\n- Slow.";
pub const ITERATE: &str = "VERDICT: ITERATE\n## Blocking issues\nIt trusts the id.";
pub const NEEDS_HUMAN: &str = "VERDICT: NEEDS_HUMAN\n## Human check\nOpen the page.";
pub const BLOCKED: &str = "VERDICT: BLOCKED\n## Guidance\nChoose a cipher.";

pub const ROLES: &str = "[roles.builder]\nprompt = 'Build.'\nwrites = ['**']\n\
    [roles.writer]\nprompt = 'Document.'\nwrites = ['docs/**']\n\
    [roles.planner]\nprompt = 'Plan.'\n[roles.security]\nprompt = 'Judge.'\n[roles.style]\nprompt = 'Judge.'\n";

/// A workflow with those roles. Each step is `name: key = value; key = value`.
pub fn with_steps(steps: &[&str]) -> String {
    let table = |step: &&str| {
        let (name, keys) = step.split_once(": ").unwrap();
        format!("[[steps]]\nname = '{name}'\n{}\n", keys.replace("; ", "\n"))
    };
    format!("{ROLES}{}", steps.iter().map(table).collect::<String>())
}

pub struct Table {
    pub documents: Documents,
    pub facts: Facts,
    edits: u32,
}

impl Table {
    pub fn of(text: &str) -> Self {
        let workflow = WorkflowFacts {
            name: "ours".to_owned(),
            definition: workflow::load(text).unwrap(),
            checks: vec!["test".to_owned()],
            ..WorkflowFacts::default()
        };
        let facts =
            Facts { tree: "t0".to_owned(), unchanged: true, checks: Some(1), workflow, ..Facts::default() };
        Self { documents: Documents::new(), facts, edits: 0 }
    }

    pub fn new(steps: &[&str]) -> Self {
        Self::of(&with_steps(steps))
    }

    pub fn shipped(name: &str) -> Self {
        Self::of(SHIPPED.iter().find(|(shipped, _)| *shipped == name).unwrap().1)
    }

    pub fn next(&self) -> Next {
        Workflow.next(&self.documents, &self.facts)
    }

    pub fn save(&mut self, step: Step) {
        for (path, text) in step.writes {
            let is_log = path == workflow::EVENT_LOG;
            assert!(self.documents.insert(path, text).is_none() || is_log, "a record is never written twice");
        }
    }

    /// What is due after the leader's own steps: the ids of turns or a chore, or how the run rests.
    pub fn due(&mut self) -> String {
        match self.next() {
            Next::Step(step) => {
                self.save(step);
                self.due()
            }
            Next::Turns(turns) => turns.iter().map(|turn| turn.id.as_str()).collect::<Vec<_>>().join(" "),
            Next::Chore(id, _) => id,
            Next::Wait(question, reason) => format!("waits for {question:?}: {reason}"),
            Next::Blocked(_, reason) => format!("blocked: {reason}"),
            other => format!("{other:?}"),
        }
    }

    #[track_caller]
    pub fn turn(&mut self, id: &str) -> Turn {
        let due = self.due();
        let Next::Turns(turns) = self.next() else { panic!("{due} is due, and not {id}") };
        turns.into_iter().find(|turn| turn.id == id).unwrap_or_else(|| panic!("{due} is due, and not {id}"))
    }

    pub fn edit(&mut self, paths: &[&str]) {
        self.edits += 1;
        self.facts.tree = format!("t{}", self.edits);
        self.facts.unchanged = false;
        self.facts.carried.clear();
        self.facts.workflow.changed.extend(paths.iter().map(|path| (*path).to_owned()));
    }

    /// Takes in a newer base, which leaves the run's own diff as it is.
    pub fn update(&mut self) {
        self.edits += 1;
        let earlier = std::mem::replace(&mut self.facts.tree, format!("t{}", self.edits));
        self.facts.carried.push(earlier);
    }

    /// Returns the feedback if the turn is sent back.
    pub fn hand_in(&mut self, turn: &Turn, text: &str, changed: &[&str]) -> Result<(), String> {
        let work = Submission {
            files: [(turn.outputs[0].file.clone(), text.to_owned())].into(),
            changed: changed.iter().map(|path| (*path).to_owned()).collect(),
            ..Submission::default()
        };
        let feedback = Workflow.validate(&self.documents, &self.facts, turn, &work);
        if !feedback.is_empty() {
            return Err(feedback.join("\n"));
        }
        self.save(Workflow.publish(&self.documents, &self.facts, turn, &work));
        if !changed.is_empty() && turn.place != Place::Apart {
            self.edit(changed);
        }
        Ok(())
    }

    #[track_caller]
    pub fn builds(&mut self, id: &str, changed: &[&str]) -> &mut Self {
        let turn = self.turn(id);
        self.hand_in(&turn, "Built.", changed).unwrap();
        self
    }

    #[track_caller]
    pub fn says(&mut self, id: &str, text: &str) -> &mut Self {
        let turn = self.turn(id);
        self.hand_in(&turn, text, &[]).unwrap();
        self
    }

    /// `failing` has the name of the result that fails, if one does.
    #[track_caller]
    pub fn checks(&mut self, failing: Option<&str>) -> &mut Self {
        let due = self.due();
        assert!(matches!(self.next(), Next::Chore(_, Chore::Checks)), "{due} is due");
        let result = CheckResult {
            name: failing.unwrap_or("test").to_owned(),
            failure: failing.map(|_| "exited with code 1".to_owned()),
            ..CheckResult::default()
        };
        self.save(Workflow.checked(&self.documents, &self.facts, &[result]));
        self
    }

    #[track_caller]
    pub fn ask(&mut self, request: Request) -> &mut Self {
        self.save(Workflow.answer(&self.documents, &self.facts, &request).unwrap());
        self
    }

    #[track_caller]
    pub fn expect(&mut self, start: &str) -> &mut Self {
        let due = self.due();
        assert!(due.starts_with(start), "{due} is due, and not {start}");
        self
    }
}

pub fn revise() -> Request {
    Request::Revise { text: "Try again.".to_owned() }
}
