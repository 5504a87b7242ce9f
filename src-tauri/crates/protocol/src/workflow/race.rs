//! A step in which several roles build the same thing apart.
//!
//! ```text
//! entries → trial → choice → adoption
//! ```
//!
//! The evidence leaves the finalists, and the referee chooses among them. The winner's code is then saved as any
//! turn's is, and whatever goes back to this step goes to the winner alone.

use super::course::Course;
use super::journal::{Kind, Record, Writer};
use super::turns::{self, DUTY};
use crate::text::{fenced, lines, listed, one_line, pattern};
use crate::{
    Chore, Documents, Entrant, Facts, Input, Next, Note, Place, Question, Standing, Step, Submission,
    TRIPDECK, Turn,
};

/// The race as far as it has come. It begins again only if nobody finished, and the user has answered that.
pub(super) struct Race<'a> {
    course: &'a Course<'a>,
    index: usize,
    round: u32,
}

impl<'a> Race<'a> {
    pub fn of(course: &'a Course, index: usize) -> Self {
        let last = course.of_step(index).rfind(|it| matches!(it.kind, Kind::Entry | Kind::Withdrawal));
        let race = Self { course, index, round: last.map_or(1, |last| last.round) };
        let is_answered =
            |last: &Record| course.unanswered(index).iter().any(|(it, _)| it.number > last.number);
        if race.is_lost_by_all() && last.is_some_and(is_answered) {
            Self { round: race.round + 1, ..race }
        } else {
            race
        }
    }

    pub fn record(&self, kind: Kind, author: Option<&str>) -> Option<&'a Record> {
        self.course.of_step(self.index).rfind(|record| {
            record.kind == kind
                && record.round == self.round
                && author.is_none_or(|author| record.author == author)
        })
    }

    fn roles(&self) -> &'a [String] {
        self.course.stage(self.index).workers()
    }

    fn is_lost_by_all(&self) -> bool {
        self.roles().iter().all(|role| self.record(Kind::Withdrawal, Some(role)).is_some())
    }

    pub fn turn_id(&self, role: &str) -> String {
        format!("{}-{}-{role}", self.course.stage(self.index).name, self.round)
    }

    /// Those who have handed in code.
    fn entrants(&self) -> Vec<Entrant> {
        let finished = self.roles().iter().filter(|role| self.record(Kind::Entry, Some(role)).is_some());
        finished.map(|role| Entrant { role: role.clone(), turn: self.turn_id(role) }).collect()
    }

    fn is_racing(&self, role: &str) -> bool {
        [Kind::Entry, Kind::Withdrawal].iter().all(|kind| self.record(*kind, Some(role)).is_none())
    }

    /// `None` before the trial.
    pub fn standings(&self) -> Option<Vec<Standing>> {
        let body = &self.record(Kind::Trial, None)?.body;
        let data = pattern!(r"(?ms)^`{3,}json\n(.*)\n`{3,}$").captures(body)?;
        let mut standings: Vec<Standing> = serde_json::from_str(&data[1]).ok()?;
        standings.retain(|standing| self.roles().contains(&standing.role));
        Some(standings).filter(|standings| !standings.is_empty())
    }

    pub fn winner(&self) -> Option<&'a str> {
        self.record(Kind::Choice, None)?
            .route
            .as_deref()
            .filter(|role| self.roles().iter().any(|it| it == role))
    }
}

/// Those with the best evidence. Whose tests fail on whose code is for the referee to weigh, since a test may be wrong.
pub(super) fn finalists(standings: &[Standing]) -> Vec<String> {
    let rank = |standing: &Standing| {
        let verdicts = ["disputed", "unchecked", "checked", "proved"];
        let strength = verdicts.iter().position(|name| standing.verdict.as_deref() == Some(name));
        strength.filter(|_| standing.failures.is_empty())
    };
    let best = standings.iter().map(rank).max().flatten();
    standings.iter().filter(|standing| rank(standing) == best).map(|standing| standing.role.clone()).collect()
}

pub(super) fn next(documents: &Documents, course: &Course, index: usize) -> Next {
    let race = Race::of(course, index);
    let step = &course.stage(index).name;
    if course.last_of(index, Kind::Adoption).is_some() {
        return Next::Turns(vec![turns::work(course, index, race.winner().unwrap_or(&race.roles()[0]))]);
    }
    if let Some(winner) = race.winner() {
        let title = format!("Take the entry of {winner}");
        let turn = turns::first_work(course, index, winner, format!("{step}-1"), title).during(race.round, 0);
        return Next::Turns(vec![Turn { adopts: Some(race.turn_id(winner)), ..turn }]);
    }
    if let Some(standings) = race.standings() {
        return choice(documents, &race, &finalists(&standings));
    }

    let entry = |role: &String| {
        let title = format!("{} as {role}", turns::title_of(course, index));
        let turn = turns::first_work(course, index, role, race.turn_id(role), title).told("racing", "yes");
        Turn { place: Place::Apart, ..turn.during(race.round, 0) }
    };
    let owed: Vec<Turn> = race.roles().iter().filter(|role| race.is_racing(role)).map(entry).collect();
    if !owed.is_empty() {
        Next::Turns(owed)
    } else if race.is_lost_by_all() {
        let reason =
            format!("Nobody finished in the race `{step}`.\nSay how it should go on, and it begins again.");
        Next::Blocked(Some(Question::Direction), reason)
    } else {
        Next::Chore(format!("{step}-{}-trial", race.round), Chore::Trial(race.entrants()))
    }
}

fn choice(documents: &Documents, race: &Race, finalists: &[String]) -> Next {
    let Race { course, index, round } = *race;
    let stage = course.stage(index);
    if let [winner] = finalists {
        let impact = format!("{winner} wins, since no other entry has evidence as strong");
        let record = Record::new(Kind::Choice, &stage.name, TRIPDECK, format!("{impact}."));
        let mut writer = Writer::new(documents, course.facts, TRIPDECK);
        writer.add(&Record { round, route: Some(winner.clone()), ..record }, &impact);
        return Next::Step(writer.finish(&format!("Choose the entry of {winner}")));
    }

    let referee = &stage.judges()[0];
    let turn = turns::begin(course, index, referee, race.turn_id(referee), "Choose the winner".to_owned());
    let path = |kind, author| race.record(kind, author).map(|record| record.path.clone());
    let mut turn = turns::with_output(turn, "choice", finalists.to_vec())
        .reading("trial", path(Kind::Trial, None))
        .reading("report", finalists.iter().filter_map(|role| path(Kind::Entry, Some(role))))
        .told(DUTY, "choose");
    let diff = |role: &String| Input::Entry(Entrant { role: role.clone(), turn: race.turn_id(role) });
    turn.inputs.extend(finalists.iter().map(diff));
    Next::Turns(vec![turn.during(round, 0)])
}

/// The finalist that a choice names, or else feedback.
pub(super) fn winner_in(turn: &Turn, work: &Submission) -> Result<String, String> {
    let finalists =
        turn.outputs.iter().find(|output| output.kind == "choice").map_or(&[][..], |it| &it.about);
    let first =
        lines(work.text("choice")).iter().find(|line| !line.is_blank()).map(|line| line.raw.to_lowercase());
    let named = first.as_ref().and_then(|line| pattern!(r"^\W*winner\W+([\w-]+)\W*$").captures(line));
    let winner = named.and_then(|parts| finalists.iter().find(|role| **role == parts[1]).cloned());
    winner.ok_or_else(|| format!("The first line must be `WINNER: ` and one of {}.", listed(finalists)))
}

/// The record of an entrant whose turn has used up its attempts. `None` if the note is about another turn.
pub(super) fn withdrawal(course: &Course, note: &Note) -> Option<Record> {
    let index = course.due()?;
    let race = Race::of(course, index);
    let role = race.roles().iter().find(|role| race.turn_id(role) == note.target && race.is_racing(role))?;
    let record = Record::new(Kind::Withdrawal, &course.stage(index).name, role, format!("{}.", note.impact));
    Some(Record { round: race.round, ..record })
}

pub(super) fn tried(documents: &Documents, facts: &Facts, standings: &[Standing]) -> Step {
    let mut writer = Writer::new(documents, facts, TRIPDECK);
    if let Ok(course) = Course::read(documents, facts)
        && let Some(index) = course.due()
    {
        let data = fenced(&serde_json::to_string_pretty(standings).unwrap_or_default(), "json");
        let summary: String = standings.iter().map(in_words).collect();
        let record =
            Record::new(Kind::Trial, &course.stage(index).name, TRIPDECK, format!("{summary}\n{data}"));
        let impact = format!("The best evidence: {}", listed(&finalists(standings)));
        writer.add(&Record { round: Race::of(&course, index).round, ..record }, &impact);
    }
    writer.finish("Record what the checks show of each entry")
}

fn in_words(standing: &Standing) -> String {
    let mut text = match &standing.verdict {
        Some(verdict) if standing.failures.is_empty() => format!("- {}: {verdict}\n", standing.role),
        _ => format!("- {}: fails its own checks\n", standing.role),
    };
    for tested in &standing.tested_by {
        let result = if tested.failure.is_some() { "fails" } else { "passes" };
        text += &format!("  - It {result} the tests of {}.\n", one_line(&tested.role));
    }
    text
}
