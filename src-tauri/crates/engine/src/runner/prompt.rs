//! What an agent is told: the prompt that is made from a turn's briefing.

use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Environment, context};
use tripdeck_protocol::{Turn, text};

use super::briefing::{Briefing, InputFile};
use super::desk::Desk;
use super::{Flow, Runner};
use crate::{Code, Problem, Result, files};

/// A diff or an issue up to this size is in the prompt too, since some clients will not read ignored files.
const LARGEST_INLINE: u64 = 60 * 1024;

macro_rules! templates {
    ($($name:literal),* $(,)?) => { [$(($name, include_str!(concat!("../../prompts/", $name)))),*] };
}

const TEMPLATES: &[(&str, &str)] = &templates![
    "parts/feedback.md",
    "parts/files.md",
    "parts/limits.md",
    "parts/notes.md",
    "parts/system-safety.md",
    "loop/turn.md",
    "loop/tasks/lead.md",
    "loop/tasks/repair.md",
    "loop/tasks/evaluate.md",
    "ticket/turn.md",
    "ticket/verdict-form.md",
    "ticket/tasks/plan.md",
    "ticket/tasks/review-plan.md",
    "ticket/tasks/reproduce.md",
    "ticket/tasks/develop.md",
    "ticket/tasks/review-code.md",
    "ticket/tasks/test.md",
    "ticket/tasks/qa.md",
    "ticket/tasks/release.md",
    "trip/turn.md",
    "trip/review-form.md",
    "trip/roles/planner.md",
    "trip/roles/architect.md",
    "trip/roles/constructor.md",
    "trip/roles/lead.md",
    "trip/tasks/draft.md",
    "trip/tasks/review-plan.md",
    "trip/tasks/respond.md",
    "trip/tasks/moderate.md",
    "trip/tasks/implement.md",
    "trip/tasks/prepare.md",
    "trip/tasks/discover.md",
    "trip/tasks/review-code.md",
    "trip/tasks/test.md",
    "trip/tasks/vote.md",
    "trip/tasks/followup.md",
];

/// The built-in templates, with a project's own in place of some.
pub(crate) struct Prompts(Environment<'static>);

fn faulty(error: minijinja::Error) -> Problem {
    Problem::new(Code::Config, format!("A prompt template is faulty: {error}.")).hint(
        "Correct it in .tripdeck/prompts/. A run that has begun takes the change with `resume --reload`.",
    )
}

impl Prompts {
    pub fn new(overrides: &BTreeMap<String, String>) -> Result<Self> {
        let mut environment = Environment::new();
        let syntax = minijinja::syntax::SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build();
        environment.set_syntax(syntax.map_err(faulty)?);
        environment.add_filter("quoted", |value: &str| text::quoted(value));
        environment.add_filter("fenced", |value: &str, language: &str| text::fenced(value, language));
        for &(name, source) in TEMPLATES {
            environment.add_template(name, source).map_err(faulty)?;
        }
        for (name, source) in overrides {
            if TEMPLATES.iter().all(|(known, _)| known != name) {
                let known: Vec<&str> = TEMPLATES.iter().map(|(name, _)| *name).collect();
                return Err(Problem::new(
                    Code::Config,
                    format!(".tripdeck/prompts/{name} replaces no prompt."),
                )
                .hint(format!("The prompts are: {}.", known.join(", "))));
            }
            environment.add_template_owned(name.clone(), source.clone()).map_err(faulty)?;
        }
        Ok(Self(environment))
    }
}

impl Runner {
    pub(super) fn prompt(&self, turn: &Turn, desk: &Desk, briefing: &Briefing) -> Flow<String> {
        let lane = self.lane_of(turn);
        let (frozen, config) = (&self.run.record.frozen, &lane.run.config);
        let inline = |input: &InputFile| {
            let is_small = input.path.metadata().is_ok_and(|found| found.len() <= LARGEST_INLINE);
            is_small.then(|| files::read_text(&input.path).ok()?)?
        };
        let of_kind =
            |start: &'static str| briefing.inputs.iter().filter(move |input| input.kind.starts_with(start));
        let diffs: BTreeMap<&str, String> =
            of_kind("diff").filter_map(|input| Some((input.kind.as_str(), inline(input)?))).collect();
        let issue = of_kind("issue").find_map(inline);
        let mut environment = lane.setup()?.environment;
        environment.retain(|check| !check.is_ok());
        let values = context! {
            turn => Serde(briefing),
            title => turn.title.as_str(),
            brief => Serde(&turn.brief),
            place => Serde(turn.place),
            access => Serde(turn.access),
            commands => turn.commands,
            diffs => Serde(diffs),
            issue => Serde(issue),
            answers => Serde(self.answers()?),
            checks => Serde(config.checks.iter().map(|(name, check)| (name, check.line())).collect::<Vec<_>>()),
            environment => Serde(environment),
            e2e => Serde(lane.survey()?.e2e),
            in_place => lane.checkout.borrowed,
            links => Serde(desk.spots.iter().filter(|spot| spot.scratch.is_none()).flat_map(|spot| spot.lane.links()).collect::<Vec<_>>()),
            workspace => Serde(self.run.record.ticket.as_ref().map(|ticket| &ticket.paths)),
            profile => Serde(&frozen.profile),
            own_role => Serde(frozen.roles.get(&turn.role)),
            team_rules => Serde(self.guard()?.instructions(&self.scene(turn))?),
            system => Serde(&frozen.system),
            language => Serde(frozen.language),
        };
        let Prompts(templates) = &self.prompts;
        let name = format!("{}/turn.md", briefing.protocol);
        Ok(templates.get_template(&name).and_then(|template| template.render(values)).map_err(faulty)?)
    }
}
