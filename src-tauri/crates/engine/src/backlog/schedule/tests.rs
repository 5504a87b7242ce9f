use proptest::prelude::*;
use tripdeck_git::TreeId;

use super::*;
use crate::backlog::standing::Standing;
use crate::run::backlog::{Halt, Hold, Task, Trouble};
use crate::run::{Layer, RunName, Stack};
use crate::wire::{Needs, Status};

struct Scene {
    backlog: Backlog,
    runs: Standings,
}

impl Scene {
    /// Each task is written as `NAME`, with `+` if it merges by itself, and then what it comes after.
    fn of(tasks: &[&str], parallel: u32) -> Self {
        let task = |words: &&str| {
            let mut words = words.split(' ');
            let name = words.next().unwrap();
            Task {
                name: RunName::parse(name.trim_end_matches('+')).unwrap(),
                text: String::new(),
                kind: "fix".to_owned(),
                after: words.map(str::to_owned).collect(),
                merge: name.ends_with('+'),
                choices: Default::default(),
                issue: None,
                hold: None,
                added_at: String::new(),
                listed_as: None,
                started_at: None,
            }
        };
        let night = Some(Night { parallel, ..Night::default() });
        Self {
            backlog: Backlog { tasks: tasks.iter().map(task).collect(), night, ..Backlog::default() },
            runs: Standings::new(),
        }
    }

    fn run(&mut self, name: &str, status: Status) -> &mut Standing {
        self.runs
            .insert(name.to_owned(), Standing { status, code: TreeId::new(name), ..Standing::default() });
        self.runs.get_mut(name).unwrap()
    }

    fn merge(&mut self, name: &str) {
        let run = self.run(name, Status::Done);
        (run.is_merged, run.has_landed) = (true, true);
    }

    fn enqueue(&mut self, name: &str, stage: Stage) {
        self.run(name, Status::Done);
        self.backlog.queue.push(Entry {
            run: name.to_owned(),
            code: name.to_owned(),
            is_automatic: true,
            stage,
            ..Entry::default()
        });
    }

    fn night(&mut self) -> &mut Night {
        self.backlog.night.as_mut().unwrap()
    }

    fn schedule(&self) -> Schedule {
        of(&self.backlog, &self.runs, &HashSet::new(), "noon").unwrap()
    }

    fn moves(&self) -> String {
        self.schedule()
            .moves
            .iter()
            .map(|it| format!("{:?} {}", it.kind, it.name))
            .collect::<Vec<_>>()
            .join(", ")
    }

    fn place(&self, name: &str) -> (Phase, String) {
        let place = self.schedule().places.remove(name).unwrap();
        (place.phase, place.reason.unwrap_or_default())
    }
}

fn on(name: &str) -> Stack {
    Stack(vec![Layer { run: name.to_owned(), code: TreeId::new(name) }])
}

fn conflict(path: &str) -> Stage {
    Stage::Refused { reason: "It conflicts.".to_owned(), fault: Fault::Conflict(vec![path.to_owned()]) }
}

#[test]
fn a_task_starts_after_a_merge_or_on_top_of_what_waits_for_the_user() {
    let mut scene = Scene::of(&["a+", "b", "c a", "d b"], 9);
    assert_eq!(scene.moves(), "Start a, Start b");

    scene.enqueue("a", Stage::Ready);
    scene.run("b", Status::Done);
    assert_eq!(scene.moves(), "Land a, Start d");
    assert_eq!(scene.place("c"), (Phase::Queued, "It comes after `a`.".to_owned()));

    scene.merge("a");
    assert_eq!(scene.moves(), "Start c, Start d");
}

#[test]
fn a_held_task_holds_only_what_depends_on_it_and_is_named_there() {
    let mut scene = Scene::of(&["c b", "b a", "a", "d"], 9);
    scene.run("a", Status::Waiting).needs = Some(Needs::Evidence);
    assert_eq!(scene.moves(), "Start d");
    assert_eq!(scene.place("c"), (Phase::Held, "It comes after `b`, which is held by `a`.".to_owned()));

    for spoil in [
        |run: &mut Standing| run.is_empty = true,
        |run: &mut Standing| run.is_reverted = true,
        |run: &mut Standing| run.is_discarded = true,
    ] {
        spoil(scene.run("a", Status::Done));
        assert_eq!((scene.place("a").0, scene.moves()), (Phase::Held, "Start d".to_owned()));
    }
    scene.runs.clear();
    scene.backlog.tasks[2].hold = Some(Hold::Proposed);
    assert_eq!(scene.moves(), "Start d");
}

#[test]
fn a_stacked_run_follows_when_what_is_below_changes_or_lands_and_never_lands_first() {
    let mut scene = Scene::of(&["a", "b+ a"], 9);
    scene.run("a", Status::Done);
    scene.run("b", Status::Done).stack = on("a");
    assert_eq!((scene.moves(), scene.schedule().is_working), (String::new(), false));

    scene.run("a", Status::Running).code = TreeId::new("other");
    assert_eq!(scene.moves(), "");
    scene.run("a", Status::Done).code = TreeId::new("other");
    assert_eq!(scene.moves(), "Follow b");
    scene.merge("a");
    assert_eq!(scene.moves(), "Follow b");
    scene.run("a", Status::Done).is_reverted = true;
    assert_eq!((scene.moves(), scene.place("b").0), (String::new(), Phase::Held));
}

#[test]
fn what_has_begun_goes_first_and_one_conflict_in_a_file_is_resolved_at_a_time() {
    let mut scene = Scene::of(&["new", "a+", "b+", "c+", "d"], 3);
    scene.enqueue("a", conflict("x"));
    scene.enqueue("b", conflict("x"));
    scene.enqueue("c", conflict("y"));
    scene.run("d", Status::Interrupted);
    assert_eq!(scene.moves(), "SendBack a, SendBack c, Resume d");
    assert!(scene.place("b").1.starts_with("It waits for `a`"));
}

#[test]
fn the_limit_on_reviews_counts_the_runs_that_may_come_to_wait() {
    let mut scene = Scene::of(&["a", "b", "c", "d+"], 9);
    scene.night().most_waiting = Some(2);
    assert_eq!(scene.moves(), "Start a, Start b");

    scene.run("a", Status::Done);
    scene.run("b", Status::Done);
    assert_eq!((scene.moves(), scene.schedule().is_working), (String::new(), false));
    assert_eq!(scene.place("c").1, "At most 2 tasks may be running or waiting for your review.");
}

#[test]
fn nothing_starts_before_its_time_or_after_the_night() {
    let mut scene = Scene::of(&["a"], 9);
    scene.night().starts_at = Some("tonight".to_owned());
    assert_eq!((scene.moves(), scene.schedule().is_working), (String::new(), true));
    *scene.night() = Night { parallel: 9, ended_at: Some("dawn".to_owned()), ..Night::default() };
    assert_eq!((scene.moves(), scene.schedule().is_working), (String::new(), false));
}

#[test]
fn after_a_halt_nothing_is_paid_for_unless_the_user_has_asked_for_that_merge() {
    let mut scene = Scene::of(&["a+", "b+", "c", "d"], 9);
    scene.enqueue("a", conflict("x"));
    scene.enqueue("b", Stage::Ready);
    scene.run("c", Status::Interrupted);
    scene.night().halt = Some(Halt { reason: "Enough.".to_owned(), is_users: false });
    assert_eq!(scene.moves(), "Land b");

    scene.night().halt = Some(Halt { reason: "Paused.".to_owned(), is_users: true });
    assert_eq!(scene.moves(), "");
    scene.backlog.queue[0].is_automatic = false;
    assert_eq!(scene.moves(), "SendBack a");
}

#[test]
fn a_move_that_was_given_up_holds_its_task_until_another_is_due() {
    let mut scene = Scene::of(&["a", "b a"], 9);
    scene.run("a", Status::Done);
    let key = scene.schedule().moves.remove(0).key;
    scene.backlog.troubles.insert("b".to_owned(), Trouble { key, reason: "No room.".to_owned() });
    assert_eq!(scene.place("b"), (Phase::Held, "No room.".to_owned()));
    scene.merge("a");
    assert_eq!(scene.moves(), "Start b");
}

#[test]
fn cycles_and_unknown_names_are_refused_and_a_long_chain_is_not() {
    let refusal = |tasks: &[&str]| order::sorted(&Scene::of(tasks, 1).backlog.tasks).unwrap_err().message;
    assert_eq!(
        refusal(&["x a", "a c", "b a", "c b"]),
        "The tasks would form a cycle: `a` comes after `c` comes after `b` comes after `a`."
    );
    assert_eq!(refusal(&["a a"]), "The tasks would form a cycle: `a` comes after `a`.");
    assert_eq!(refusal(&["a b"]), "`a` comes after `b`, but there is no such task.");

    let chain: Vec<String> =
        (0..10_000).map(|index| format!("t{index} t{}", index + 1)).chain(["t10000".to_owned()]).collect();
    assert_eq!(Scene::of(&chain.iter().map(String::as_str).collect::<Vec<_>>(), 9).moves(), "Start t10000");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(25), failure_persistence: None, ..ProptestConfig::default() })]

    /// Each task comes after some earlier ones, and one in five fails.
    #[test]
    fn a_night_keeps_its_order_and_its_limit_and_leaves_nothing_that_could_go_on(
        dice in prop::collection::vec((any::<u16>(), 0..5u8), 1..14),
        parallel in 1..4u32,
    ) {
        let earlier = |index: usize| (0..index).filter(|other| dice[index].0 >> other & 3 == 3).map(|other| format!("t{other}")).collect::<Vec<_>>();
        let count = dice.len();
        let fails: Vec<bool> = dice.iter().map(|(_, die)| *die == 0).collect();
        let words: Vec<String> = (0..count).map(|index| [vec![format!("t{index}+")], earlier(index)].concat().join(" ")).collect();
        let mut scene = Scene::of(&words.iter().map(String::as_str).collect::<Vec<_>>(), parallel);

        while scene.schedule().is_working {
            for what in scene.schedule().moves {
                if what.kind == MoveKind::Land {
                    scene.merge(&what.name);
                } else {
                    prop_assert!(scene.backlog.task(&what.name).unwrap().after.iter().all(|name| scene.runs[name].is_merged));
                    prop_assert!(!scene.runs.contains_key(&what.name));
                    scene.run(&what.name, Status::Running);
                }
            }
            let running: Vec<usize> = (0..count).filter(|index| scene.runs.get(&format!("t{index}")).is_some_and(|run| run.status == Status::Running)).collect();
            prop_assert!(running.len() <= parallel as usize);
            if let Some(index) = running.last() {
                scene.run(&format!("t{index}"), if fails[*index] { Status::Blocked } else { Status::Done });
            }
        }

        for (task, fails) in scene.backlog.tasks.iter().zip(fails) {
            let is_held = fails || task.after.iter().any(|name| scene.place(name).0 == Phase::Held);
            prop_assert_eq!(scene.place(&task.name).0, if is_held { Phase::Held } else { Phase::Merged });
        }
    }
}
