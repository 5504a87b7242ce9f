//! What an agent is told: the prompt that is made from a turn's briefing.

use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Environment, context};
use tripdeck_protocol::text;

use super::input::{Briefing, InputFile};
use super::task::Task;
use super::{questions, replies};
use crate::plugins::Scene;
use crate::run::evidence::RunEvidence;
use crate::sys::{Code, Problem, Result, Suggestion, files};
use crate::worktree::setup;

/// A diff or an issue up to this size is in the prompt too, since some clients will not read ignored files.
const LARGEST_INLINE: u64 = 60 * 1024;

/// The names and texts of some files in the crate's `prompts/`.
macro_rules! templates {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/prompts/", $name)))),*]
    };
}

pub(crate) use templates;

/// Those that every kind may include.
const PARTS: &[(&str, &str)] = templates![
    "parts/building.md",
    "parts/feedback.md",
    "parts/files.md",
    "parts/limits.md",
    "parts/notes.md",
    "parts/rules.md",
    "parts/system-safety.md"
];

/// The built-in templates, with a project's own in place of some.
pub struct Prompts(Environment<'static>);

fn faulty(error: minijinja::Error) -> Problem {
    Problem::new(Code::Config, format!("A prompt template is invalid: {error}."))
        .hint("Correct it in .tripdeck/prompts/. A run that has begun takes the change when its settings are reloaded.")
        .suggest(Suggestion::Reload { run: None })
}

impl Prompts {
    pub fn new(
        built_in: &[(&'static str, &'static str)],
        overrides: &BTreeMap<String, String>,
    ) -> Result<Self> {
        let mut environment = Environment::new();
        let syntax = minijinja::syntax::SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .keep_trailing_newline(true)
            .build();
        environment.set_syntax(syntax.map_err(faulty)?);
        environment.add_filter("quoted", |value: &str| text::quoted(value));
        environment.add_filter("fenced", |value: &str, language: &str| text::fenced(value, language));
        for &(name, source) in PARTS.iter().chain(built_in) {
            environment.add_template(name, source).map_err(faulty)?;
        }
        for (name, source) in overrides {
            environment.add_template_owned(name.clone(), source.clone()).map_err(faulty)?;
        }
        Ok(Self(environment))
    }

    /// Refuses a project's template that is faulty, or that replaces none of any kind's.
    pub fn check_overrides(built_in: &[&str], overrides: &BTreeMap<String, String>) -> Result<()> {
        let known: Vec<&str> = PARTS.iter().map(|(name, _)| *name).chain(built_in.iter().copied()).collect();
        if let Some(name) = overrides.keys().find(|name| !known.contains(&name.as_str())) {
            return Err(Problem::new(Code::Config, format!(".tripdeck/prompts/{name} replaces no prompt."))
                .hint(format!("The prompts are: {}.", known.join(", "))));
        }
        Self::new(&[], overrides).map(drop)
    }

    pub(super) fn for_turn(&self, task: &Task, briefing: &Briefing) -> Result<String> {
        let Task { turns, turn, workdir, .. } = *task;
        let worktree = turns.storage.worktrees.main_of(turn);
        let lane = &worktree.lane;
        let record = &lane.run.record;
        let settings = &record.settings;

        let of_kind =
            |start: &'static str| briefing.inputs.iter().filter(move |input| input.kind.starts_with(start));
        let diffs: BTreeMap<&str, String> =
            of_kind("diff").filter_map(|input| Some((input.kind.as_str(), inline(input)?))).collect();
        let mut environment = lane.setup()?.environment;
        environment.retain(|check| !check.is_ok());
        let checks: Vec<_> = lane.config.checks.iter().map(|(name, check)| (name, check.line())).collect();
        let links: Vec<_> = workdir.worktrees().flat_map(|worktree| setup::links(&worktree.lane)).collect();

        let values = context! {
            turn => Serde(briefing),
            title => turn.title.as_str(),
            brief => Serde(&turn.brief),
            place => Serde(turn.place),
            access => Serde(turn.access),
            commands => turn.commands,
            diffs => Serde(diffs),
            issue => Serde(of_kind("issue").find_map(inline)),
            answers => Serde(questions::answers(&lane.run.store)?),
            threads => Serde(replies::owed(&lane.run, turn)?),
            checks => Serde(checks),
            disputes => Serde(if turn.access.keeps_changes() { None } else { RunEvidence::of(&lane.run)?.question() }),
            environment => Serde(environment),
            e2e => Serde(worktree.survey()?.e2e),
            in_place => lane.is_in_place(),
            sandboxed => lane.config.sandbox.is_enabled(),
            links => Serde(links),
            workspace => Serde(record.workspace.as_ref().map(|workspace| &workspace.paths)),
            profile => Serde(&settings.profile),
            own_role => Serde(settings.roles.get(&turn.role)),
            team_rules => Serde(turns.plugins.plugins()?.instructions(&Scene::of_turn(lane, turn))?),
            system => Serde(&settings.system),
            language => Serde(settings.language),
        };
        let name = format!("{}/turn.md", lane.run.protocol().name());
        self.0.get_template(&name).and_then(|template| template.render(values)).map_err(faulty)
    }
}

fn inline(input: &InputFile) -> Option<String> {
    if input.path.metadata().ok()?.len() > LARGEST_INLINE {
        return None;
    }
    Some(text::decode_lossy(&files::read(&input.path).ok()??))
}
