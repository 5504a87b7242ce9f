//! Plays random days against the machine, with a model that knows who really wrote each file.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

#[derive(Debug, Clone)]
enum Act {
    Begin(Access),
    /// Whatever is running writes a file, as far as it can.
    AgentWrites(u8),
    /// The user writes one, if nothing of the run can be writing.
    UserWrites(u8),
    Wait,
    Continue,
    /// The work ends, and with `true` it is accepted and committed.
    End(bool),
    /// The runner is killed, the user may write a file, and the next runner starts.
    Crash(Option<u8>),
}

fn acts() -> impl Strategy<Value = Vec<Act>> {
    let access = prop_oneof![Just(Access::Read), Just(Access::Run), Just(Access::Write)];
    let act = prop_oneof![
        3 => access.prop_map(Act::Begin),
        4 => (0..4u8).prop_map(Act::AgentWrites),
        3 => (0..4u8).prop_map(Act::UserWrites),
        1 => Just(Act::Wait),
        1 => Just(Act::Continue),
        3 => any::<bool>().prop_map(Act::End),
        1 => prop::option::of(0..4u8).prop_map(Act::Crash),
    ];
    prop::collection::vec(act, 0..40)
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Writer {
    User,
    Agent(Access),
}

/// The uncommitted files, each with its version and who wrote that.
type Files = BTreeMap<String, (u32, Writer)>;

struct Day {
    machine: Ownership,
    files: Files,
    writes: u32,
    running: Option<Access>,
    is_waiting: bool,
    found_by_visit: Files,
}

impl Day {
    fn new(is_sandboxed: bool, shared: Option<SharedFiles>) -> Self {
        let machine = Ownership::new(is_sandboxed, shared);
        Self {
            machine,
            files: Files::new(),
            writes: 0,
            running: None,
            is_waiting: false,
            found_by_visit: Files::new(),
        }
    }

    fn agent_can_write(&self) -> bool {
        !self.is_waiting
            && self.running.is_some_and(|access| access != Access::Read || !self.machine.is_sandboxed)
    }

    fn write(&mut self, file: u8, writer: Writer) {
        self.writes += 1;
        self.files.insert(file.to_string(), (self.writes, writer));
    }

    fn contents(&self) -> Contents {
        self.files.iter().map(|(path, (version, _))| (path.clone(), Some(ObjectId::new(version)))).collect()
    }

    /// What a new process knows: only what was stored.
    fn restart(&mut self) {
        let lane = LaneId::default();
        let marker = Ownership::crash_marker([(&lane, self.machine.owner())].into_iter());
        self.machine = Ownership::new(self.machine.is_sandboxed, self.machine.shared.clone());
        self.machine.apply(&Event::Crashed(&marker, &lane));
        self.running = None;
        self.is_waiting = false;
    }

    fn end_visit(&mut self, writes_before_death: u32) {
        let changed = self.files.iter().filter(|(path, file)| self.found_by_visit.get(*path) != Some(file));
        let change = |(path, (version, _)): (&String, &(u32, Writer))| VisitChange {
            path: path.clone(),
            content: Some(ObjectId::new(version)),
            is_new: !self.found_by_visit.contains_key(path),
            is_late: *version > writes_before_death,
        };
        let changes: Vec<VisitChange> = changed.map(change).collect();
        self.machine.apply(&Event::VisitEnds(&changes));
    }

    /// As the runner does it: by the machine's word, it drops the files or commits them as the user's.
    fn clear_own_worktree(&mut self) {
        for (path, (_, writer)) in std::mem::take(&mut self.files) {
            assert_eq!(self.machine.may_drop_changes(), writer != Writer::User, "{path} by {writer:?}");
            assert_eq!(self.machine.owner_of(&path) == Owner::User, writer == Writer::User);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(21), failure_persistence: None, ..ProptestConfig::with_cases(1000) })]

    #[test]
    fn in_its_own_worktree_a_run_drops_all_of_its_own_changes_and_none_of_the_users(acts in acts(), is_sandboxed: bool) {
        let mut day = Day::new(is_sandboxed, None);
        for act in acts {
            match (act, day.running) {
                (Act::Begin(access), None) => {
                    day.clear_own_worktree();
                    day.machine.apply(&Event::WorkBegins(access));
                    day.running = Some(access);
                }
                (Act::AgentWrites(file), Some(access)) if day.agent_can_write() => day.write(file, Writer::Agent(access)),
                (Act::UserWrites(file), _) if !day.agent_can_write() => day.write(file, Writer::User),
                (Act::Wait, Some(_)) if day.files.is_empty() => {
                    day.machine.apply(&Event::WaitBegins);
                    day.is_waiting = true;
                }
                (Act::Continue, Some(_)) if day.is_waiting => {
                    day.clear_own_worktree();
                    day.machine.apply(&Event::WaitEnds);
                    day.is_waiting = false;
                }
                (Act::End(_), Some(_)) => {
                    day.clear_own_worktree();
                    day.machine.apply(&Event::Rests);
                    day.running = None;
                    day.is_waiting = false;
                }
                (Act::Crash(file), _) => {
                    if let Some(file) = file && !day.agent_can_write() {
                        day.write(file, Writer::User);
                    }
                    day.restart();
                    day.clear_own_worktree();
                    day.machine.apply(&Event::Rests);
                }
                _ => {}
            }
        }
    }

    #[test]
    fn in_the_users_checkout_nothing_is_dropped_and_no_edit_of_theirs_passes_for_the_runs(acts in acts()) {
        let mut day = Day::new(true, Some(SharedFiles::default()));
        // The paths that had an edit of the user's when an agent wrote to them, which stay theirs.
        let mut mixed = Vec::new();
        for act in acts {
            match (act, day.running) {
                (Act::Begin(access), None) => {
                    let uncommitted = day.contents();
                    day.machine.apply(&Event::WorkBegins(access));
                    day.machine.apply(&Event::Found(&uncommitted));
                    day.machine.apply(&Event::VisitBegins { start: &TreeId::default(), uncommitted: &uncommitted, access });
                    day.found_by_visit = day.files.clone();
                    day.running = Some(access);
                    for (path, (_, writer)) in &day.files {
                        let owner = day.machine.owner_of(path);
                        if *writer == Writer::User || mixed.contains(path) {
                            prop_assert_eq!(owner, Owner::User, "{}", path);
                        } else if *writer == Writer::Agent(Access::Run) {
                            prop_assert_ne!(owner, Owner::Run, "what testing left in {} would be committed", path);
                        } else {
                            prop_assert_ne!(owner, Owner::User, "unfinished work in {} would be in the way", path);
                        }
                    }
                }
                (Act::AgentWrites(file), Some(access)) if day.agent_can_write() => {
                    let path = file.to_string();
                    if day.machine.owner_of(&path) == Owner::User {
                        mixed.push(path);
                    }
                    day.write(file, Writer::Agent(access));
                }
                (Act::UserWrites(file), None) => day.write(file, Writer::User),
                (Act::End(is_accepted), Some(access)) => {
                    if is_accepted && access.keeps_changes() {
                        for (path, (_, writer)) in day.files.clone() {
                            if day.machine.owner_of(&path) == Owner::Run {
                                prop_assert!(writer != Writer::User && !mixed.contains(&path), "{} is committed", path);
                                day.files.remove(&path);
                            }
                        }
                    }
                    day.end_visit(day.writes);
                    day.running = None;
                }
                (Act::Crash(file), _) => {
                    let writes_before_death = day.writes;
                    if let Some(file) = file {
                        day.write(file, Writer::User);
                    }
                    day.restart();
                    day.end_visit(writes_before_death);
                }
                _ => {}
            }
            prop_assert!(!day.machine.may_drop_changes());
            prop_assert_eq!(day.machine.owner_of_commits(), Owner::User);
        }
    }
}
