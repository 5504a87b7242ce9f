//! Reads a workflow's TOML, and refuses one that could not keep its promises.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use toml::Spanned;

use super::{Action, Definition, Patterns, Role, Stage};
use crate::text::{excerpt, listed, pattern};

const DEFAULT_MAX: u32 = 3;
const LARGEST_MAX: i64 = 100;
const MOST_STEPS: usize = 50;
const MOST_SIDE_BY_SIDE: usize = 8;
/// Tripdeck's own words for the user, for itself and for every role.
const RESERVED_ROLES: [&str; 4] = ["default", "person", "tripdeck", "user"];

#[derive(Debug)]
pub enum LoadError {
    /// Its syntax, a key or a type is wrong.
    Toml(toml::de::Error),
    /// `cause` is a clause, and `hint` a sentence.
    Unsound { line: usize, cause: String, hint: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    description: Option<String>,
    #[serde(default)]
    roles: BTreeMap<Spanned<String>, RoleTable>,
    #[serde(default)]
    steps: Vec<Spanned<StepTable>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RoleTable {
    prompt: Spanned<String>,
    writes: Option<Spanned<Vec<String>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StepTable {
    name: Spanned<String>,
    role: Option<Spanned<String>>,
    run: Option<Spanned<Runnable>>,
    expect: Option<Spanned<Expectation>>,
    judges: Option<Spanned<Vec<String>>>,
    race: Option<Spanned<Vec<String>>>,
    ask: Option<Spanned<String>>,
    paths: Option<Spanned<Vec<String>>>,
    on_fail: Option<Spanned<String>>,
    max: Option<Spanned<i64>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Runnable {
    Checks,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Expectation {
    Pass,
    Fail,
}

type Loaded<T = ()> = Result<T, LoadError>;

pub fn load(text: &str) -> Loaded<Definition> {
    let file: File = toml::from_str(text).map_err(LoadError::Toml)?;
    let definition = Definition { description: file.description.clone(), ..Definition::default() };
    let mut loader = Loader { text, file: &file, definition };
    for (name, table) in &file.roles {
        loader.add_role(name, table)?;
    }
    if let Some(step) = file.steps.get(MOST_STEPS) {
        let cause = format!("a workflow has at most {MOST_STEPS} steps");
        return Err(loader.mistake(step.span(), cause, "Split it into several workflows."));
    }
    for step in &file.steps {
        loader.add_step(step.get_ref())?;
    }
    loader.check_order()?;
    loader.add_last_checks();
    Ok(loader.definition)
}

/// The names under `[roles]`, even if the rest of the file is unsound.
pub fn role_names(text: &str) -> Loaded<Vec<String>> {
    let file: toml::Table = toml::from_str(text).map_err(LoadError::Toml)?;
    let roles = file.get("roles").and_then(toml::Value::as_table);
    Ok(roles.into_iter().flat_map(|roles| roles.keys().cloned()).collect())
}

/// Whether a workflow, a role or a step may be called this. It becomes part of file names.
pub fn is_name(name: &str) -> bool {
    pattern!(r"^[a-z][a-z0-9_-]{0,39}$").is_match(name)
}

struct Loader<'a> {
    text: &'a str,
    file: &'a File,
    definition: Definition,
}

impl Loader<'_> {
    fn mistake(&self, span: Range<usize>, cause: impl Into<String>, hint: impl Into<String>) -> LoadError {
        let line = self.text.get(..span.start).unwrap_or_default().matches('\n').count() + 1;
        LoadError::Unsound { line, cause: cause.into(), hint: hint.into() }
    }

    fn name(&self, name: &Spanned<String>, what: &str) -> Loaded<String> {
        if is_name(name.get_ref()) {
            return Ok(name.get_ref().clone());
        }
        let cause = format!("`{}` cannot name a {what}", excerpt(name.get_ref(), 60));
        let hint =
            "Use up to 40 lower-case letters, digits, hyphens and underscores, and begin with a letter.";
        Err(self.mistake(name.span(), cause, hint))
    }

    fn patterns(&self, list: &Spanned<Vec<String>>) -> Loaded<Patterns> {
        Patterns::new(list.get_ref().iter().map(String::as_str)).map_err(|cause| {
            self.mistake(list.span(), cause, r#"Write paths as in .gitignore, such as ["src/**", "*.sql"]."#)
        })
    }

    fn add_role(&mut self, key: &Spanned<String>, table: &RoleTable) -> Loaded {
        let name = self.name(key, "role")?;
        if RESERVED_ROLES.contains(&name.as_str()) {
            let cause = format!("`{name}` already has a meaning in Tripdeck, so it cannot name a role");
            return Err(self.mistake(key.span(), cause, "Choose another name."));
        }
        let prompt = table.prompt.get_ref().trim().to_owned();
        if prompt.is_empty() {
            let cause = format!("the prompt of `{name}` is blank");
            return Err(self.mistake(table.prompt.span(), cause, "Say what this role should do."));
        }
        let writes = table.writes.as_ref().map(|list| self.patterns(list)).transpose()?.unwrap_or_default();
        self.definition.roles.insert(name, Role { prompt, writes });
        Ok(())
    }

    fn add_step(&mut self, table: &StepTable) -> Loaded {
        let name = self.name(&table.name, "step")?;
        if self.definition.position(&name).is_some() {
            let cause =
                format!("an earlier step is also called `{name}`, so nothing could go back to this one");
            return Err(self.mistake(table.name.span(), cause, "Give each step its own name."));
        }
        let mut stage =
            Stage { action: self.action(table)?, name, paths: None, on_fail: None, max: DEFAULT_MAX };
        if let Some(paths) = &table.paths {
            stage.paths = Some(self.reachable_paths(&stage.name, paths)?);
        }
        if let Some(max) = &table.max {
            stage.max = self.cap(&stage, max)?;
        }
        stage.on_fail = self.way_back(&stage, table)?;
        self.definition.steps.push(stage);
        Ok(())
    }

    fn action(&self, table: &StepTable) -> Loaded<Action> {
        if let (Some(expect), None) = (&table.expect, &table.run) {
            return Err(self.mistake(
                expect.span(),
                "only a step that runs the checks takes `expect`",
                "Remove it.",
            ));
        }
        match (&table.role, &table.run, &table.judges, &table.race, &table.ask) {
            (Some(role), None, None, None, None) => {
                self.check_role(role.get_ref(), role.span())?;
                Ok(Action::Work(role.get_ref().clone()))
            }
            (None, Some(_), None, None, None) => {
                let must_fail = table.expect.as_ref().is_some_and(|it| *it.get_ref() == Expectation::Fail);
                Ok(Action::Checks { must_fail })
            }
            (None, None, Some(judges), None, None) => Ok(Action::Judge(self.roles(judges, 1)?)),
            (None, None, judges, Some(race), None) => self.race(race, judges.as_ref()),
            (None, None, None, None, Some(question)) if question.get_ref().trim().is_empty() => Err(
                self.mistake(question.span(), "the question is blank", "Say what the user should decide.")
            ),
            (None, None, None, None, Some(question)) => Ok(Action::Ask(question.get_ref().trim().to_owned())),
            _ => Err(self.mistake(
                table.name.span(),
                format!("the step `{}` must do exactly one thing", table.name.get_ref()),
                "Give it one of `role`, `run`, `judges`, `race` and `ask`.",
            )),
        }
    }

    fn check_role(&self, role: &str, span: Range<usize>) -> Loaded {
        if self.definition.roles.contains_key(role) {
            return Ok(());
        }
        let known: Vec<&String> = self.definition.roles.keys().collect();
        let choices =
            if known.is_empty() { String::new() } else { format!(" This file has {}.", listed(&known)) };
        let role = excerpt(role, 60);
        Err(self.mistake(
            span,
            format!("there is no role `{role}`"),
            format!("Describe it in [roles.{role}].{choices}"),
        ))
    }

    fn roles(&self, list: &Spanned<Vec<String>>, fewest: usize) -> Loaded<Vec<String>> {
        let roles = list.get_ref();
        if !(fewest..=MOST_SIDE_BY_SIDE).contains(&roles.len()) {
            let cause = format!("this list has {} roles", roles.len());
            return Err(self.mistake(
                list.span(),
                cause,
                format!("Name from {fewest} to {MOST_SIDE_BY_SIDE}."),
            ));
        }
        for (index, role) in roles.iter().enumerate() {
            self.check_role(role, list.span())?;
            if roles[..index].contains(role) {
                return Err(self.mistake(
                    list.span(),
                    format!("`{role}` is named twice"),
                    "Name each role once.",
                ));
            }
        }
        Ok(roles.clone())
    }

    fn race(&self, race: &Spanned<Vec<String>>, judges: Option<&Spanned<Vec<String>>>) -> Loaded<Action> {
        let entrants = self.roles(race, 2)?;
        if let Some(reader) = entrants.iter().find(|role| self.definition.roles[*role].writes.is_empty()) {
            let cause = format!("`{reader}` may write nothing, so it cannot race");
            return Err(self.mistake(race.span(), cause, format!("Add `writes` to [roles.{reader}].")));
        }
        match judges.map(|judges| self.roles(judges, 1)).transpose()?.as_deref() {
            Some([referee]) if !entrants.contains(referee) => {
                Ok(Action::Race { entrants, referee: referee.clone() })
            }
            _ => Err(self.mistake(
                judges.unwrap_or(race).span(),
                "a race needs exactly one judge, who does not take part",
                r#"Name it in the same step, as in `judges = ["referee"]`."#,
            )),
        }
    }

    fn reachable_paths(&self, step: &str, list: &Spanned<Vec<String>>) -> Loaded<Patterns> {
        let paths = self.patterns(list)?;
        let mut writable = self.definition.writers().flat_map(|writer| self.definition.writable_in(writer));
        if writable.any(|writes| writes.may_overlap(&paths)) {
            return Ok(paths);
        }
        Err(self.mistake(
            list.span(),
            format!("the step `{step}` cannot be reached, since no earlier step may write any of its paths"),
            "Correct `paths` or a role's `writes`, or move the step down.",
        ))
    }

    fn cap(&self, stage: &Stage, max: &Spanned<i64>) -> Loaded<u32> {
        if !matches!(stage.action, Action::Checks { .. } | Action::Judge(_)) {
            let hint = "Move it to the step whose failures it should count.";
            return Err(self.mistake(max.span(), "only checks and judges take `max`", hint));
        }
        if (1..=LARGEST_MAX).contains(max.get_ref()) {
            return Ok(*max.get_ref() as u32);
        }
        let cause = format!("`max = {}` leaves the loop from `{}` without a cap", max.get_ref(), stage.name);
        Err(self.mistake(max.span(), cause, format!("Give a number of failures from 1 to {LARGEST_MAX}.")))
    }

    fn way_back(&self, stage: &Stage, table: &StepTable) -> Loaded<Option<usize>> {
        let definition = &self.definition;
        let name = &stage.name;
        if stage.is_work() {
            let hint = "Move it to the checks, the judges or the question that follow.";
            return table.on_fail.as_ref().map_or(Ok(None), |on_fail| {
                let cause = format!("nothing fails in `{name}`, so this loop would have no cap");
                Err(self.mistake(on_fail.span(), cause, hint))
            });
        }

        let (target, span) = match &table.on_fail {
            Some(on_fail) => (Some(self.named_way_back(name, on_fail)?), on_fail.span()),
            None => (definition.usual_way_back(definition.steps.len()), table.name.span()),
        };
        let has_writer = |target: &usize| definition.writers().any(|writer| writer >= *target);
        let is_checks = matches!(stage.action, Action::Checks { .. });
        target.filter(|target| !is_checks || has_writer(target)).map(Some).ok_or_else(|| {
            let cause = format!("if `{name}` fails, no earlier step can put that right");
            self.mistake(span, cause, "Put it after a step that does the work, and go back to that one.")
        })
    }

    fn named_way_back(&self, step: &str, on_fail: &Spanned<String>) -> Loaded<usize> {
        let steps = &self.definition.steps;
        let wanted = on_fail.get_ref();
        let cause = match self.definition.position(wanted) {
            Some(target) if steps[target].is_work() => return Ok(target),
            None if self.file.steps.iter().all(|other| other.get_ref().name.get_ref() != wanted) => {
                format!("there is no step `{}`", excerpt(wanted, 60))
            }
            None if wanted != step => format!("`{wanted}` comes later, so a failure would skip `{step}`"),
            _ => format!("no role works in `{wanted}`, so `{step}` would only be repeated on the same code"),
        };
        let choices: Vec<&String> =
            steps.iter().filter(|stage| stage.is_work()).map(|stage| &stage.name).collect();
        let choices = if choices.is_empty() { String::new() } else { format!(": {}", listed(&choices)) };
        Err(self.mistake(
            on_fail.span(),
            cause,
            format!("Go back to an earlier step in which a role works{choices}."),
        ))
    }

    fn check_order(&self) -> Loaded {
        let Definition { steps, .. } = &self.definition;
        let span_of =
            |index: usize| self.file.steps.get(index).map_or(0..0, |step| step.get_ref().name.span());
        let Some(last_writer) = self.definition.writers().next_back() else {
            let hint = r#"Add a step with a `role`, and give that role `writes = ["**"]`."#;
            return Err(self.mistake(span_of(0), "no step writes any code", hint));
        };

        let last_judge = steps.iter().rposition(|stage| matches!(stage.action, Action::Judge(_)));
        let late =
            last_judge.and_then(|judge| Some((judge, self.definition.writers().find(|it| *it > judge)?)));
        if let Some((judge, writer)) = late {
            let cause = format!(
                "the step `{}` writes code after the last judge, in `{}`",
                steps[writer].name, steps[judge].name
            );
            return Err(self.mistake(
                span_of(writer),
                cause,
                "Move it up, or add a step with `judges` after it.",
            ));
        }

        let is_stuck = |index: &usize| steps[*index].action == Action::Checks { must_fail: true };
        (last_writer..steps.len()).find(is_stuck).map_or(Ok(()), |index| {
            let cause =
                format!("the checks must fail in `{}`, and no later step makes them pass", steps[index].name);
            Err(self.mistake(span_of(index), cause, "Add a step that writes the code after it."))
        })
    }

    /// No run is done unless its checks pass, whether or not its workflow says so.
    fn add_last_checks(&mut self) {
        let definition = &mut self.definition;
        let place = definition.last_writer() + 1;
        let action = Action::Checks { must_fail: false };
        if definition.steps[place..].iter().any(|stage| stage.action == action && stage.paths.is_none()) {
            return;
        }
        let mut names =
            ["checks".to_owned()].into_iter().chain((2..).map(|number| format!("checks{number}")));
        let name = names.find(|name| definition.position(name).is_none()).unwrap_or_default();
        let on_fail = definition.usual_way_back(place);
        for target in definition.steps.iter_mut().filter_map(|stage| stage.on_fail.as_mut()) {
            *target += usize::from(*target >= place);
        }
        definition.steps.insert(place, Stage { name, action, paths: None, on_fail, max: DEFAULT_MAX });
    }
}
