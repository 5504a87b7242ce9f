//! A compiled plugin, and the calls on it. A world that it does not serve has nothing to say.

use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use crate::bindings::{about, policy, validation};
use crate::clock::Clock;
use crate::output::Output;
use crate::seen::Seen;
use crate::state::State;
use crate::{
    BadSettings, Capability, Context, Decision, Diff, Document, Fault, Files, Finding, Manifest, Refusal,
    Settings, Table, ToolCall, settings,
};

pub struct Plugin {
    pub manifest: Manifest,
    code: Code,
}

pub(crate) struct Code {
    pub linked: InstancePre<State>,
    pub about: about::GuestIndices,
    pub validation: Option<validation::GuestIndices>,
    pub policy: Option<policy::GuestIndices>,
    pub clock: Clock,
}

/// What one call is made with.
pub struct Call<'a> {
    pub context: Context,
    pub granted: Granted,
    /// Takes what the plugin logs.
    pub log: Option<&'a mut String>,
}

/// What a call may ask for. Each part is given only to a plugin that was granted it.
#[derive(Default)]
pub struct Granted {
    pub files: Option<Box<dyn Files>>,
    pub base_files: Option<Box<dyn Files>>,
    pub seen: Seen,
}

impl Code {
    fn call<T: Output>(
        &self,
        mut store: Store<State>,
        log: Option<&mut String>,
        function: impl FnOnce(&mut Store<State>, &Instance) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        let _ticking = self.clock.run();
        let answer = self.linked.instantiate(&mut store).and_then(|instance| function(&mut store, &instance));
        if let Some(log) = log {
            *log += &store.data().log();
        }
        answer.map_err(|error| store.data().fault(&error))?.cleaned()
    }

    fn bare_store(&self) -> Store<State> {
        State::store(self.linked.engine(), Granted::default(), 0)
    }
}

impl Plugin {
    pub(crate) fn new(code: Code) -> Result<Self, Refusal> {
        let mut mismatch = None;
        let manifest = code.call(code.bare_store(), None, |store, instance| {
            // A function of the wrong type is found now, and not in the middle of a run.
            let validation = code.validation.as_ref().and_then(|it| it.load(&mut *store, instance).err());
            mismatch = validation.or_else(|| code.policy.as_ref()?.load(&mut *store, instance).err());
            code.about.load(&mut *store, instance)?.call_describe(store)
        });
        match mismatch {
            Some(error) => Err(Refusal::mismatch(error)),
            None => Ok(Self { manifest: manifest.map_err(Refusal::Silent)?, code }),
        }
    }

    pub fn is_validator(&self) -> bool {
        self.code.validation.is_some()
    }

    pub fn is_role_policy(&self) -> bool {
        self.code.policy.is_some()
    }

    pub fn capabilities(&self) -> Vec<Capability> {
        self.manifest.capabilities.iter().filter_map(|name| Capability::named(name)).collect()
    }

    pub fn file_settings(&self) -> Vec<crate::FileSetting> {
        crate::FileSetting::among(&self.manifest.settings)
    }

    /// The settings that a table can have, as JSON Schema.
    pub fn schema(&self) -> serde_json::Value {
        let from_files = self.file_settings();
        let mut declared = self.manifest.settings.clone();
        declared.retain(|setting| from_files.iter().all(|filled| filled.text != setting.name));
        settings::schema(&declared)
    }

    /// A table as calls are given it, if both the manifest and the plugin's own check accept it.
    pub fn settings(&self, table: &Table) -> Result<Settings, BadSettings> {
        let settings = settings::read(&self.manifest.settings, table)?;
        let verdict = self.code.call(self.code.bare_store(), None, |store, instance| {
            self.code.about.load(&mut *store, instance)?.call_check_settings(store, &settings)
        })?;
        verdict.map(|()| settings).map_err(BadSettings::Refused)
    }

    pub fn check_document(&self, call: Call, document: &Document) -> Result<Vec<Finding>, Fault> {
        let Some(world) = &self.code.validation else { return Ok(Vec::new()) };
        self.ask(call, document.text.len(), |store, instance, context| {
            world.load(&mut *store, instance)?.call_check_document(store, context, document)
        })
    }

    pub fn check_diff(&self, call: Call, diff: &Diff) -> Result<Vec<Finding>, Fault> {
        let Some(world) = &self.code.validation else { return Ok(Vec::new()) };
        self.ask(call, size(diff), |store, instance, context| {
            world.load(&mut *store, instance)?.call_check_diff(store, context, diff)
        })
    }

    pub fn instructions(&self, call: Call) -> Result<Option<String>, Fault> {
        let Some(world) = &self.code.policy else { return Ok(None) };
        self.ask(call, 0, |store, instance, context| {
            world.load(&mut *store, instance)?.call_instructions(store, context)
        })
    }

    pub fn judge_tool_call(&self, call: Call, tool: &ToolCall) -> Result<Decision, Fault> {
        let Some(world) = &self.code.policy else { return Ok(Decision::Allow) };
        self.ask(call, 0, |store, instance, context| {
            world.load(&mut *store, instance)?.call_judge_tool_call(store, context, tool)
        })
    }

    pub fn judge_changes(&self, call: Call, turn: &Diff, run: &Diff) -> Result<Vec<Decision>, Fault> {
        let Some(world) = &self.code.policy else { return Ok(Vec::new()) };
        self.ask(call, size(turn) + size(run), |store, instance, context| {
            world.load(&mut *store, instance)?.call_judge_changes(store, context, turn, run)
        })
    }

    pub fn judge_gate(&self, call: Call, gate: &str, run: &Diff) -> Result<Vec<Decision>, Fault> {
        let Some(world) = &self.code.policy else { return Ok(Vec::new()) };
        self.ask(call, size(run), |store, instance, context| {
            world.load(&mut *store, instance)?.call_judge_gate(store, context, gate, run)
        })
    }

    fn ask<T: Output>(
        &self,
        Call { context, granted, log }: Call,
        input: usize,
        function: impl FnOnce(&mut Store<State>, &Instance, &Context) -> wasmtime::Result<Result<T, String>>,
    ) -> Result<T, Fault> {
        let store = State::store(self.code.linked.engine(), granted, input);
        let answer = self.code.call(store, log, |store, instance| function(store, instance, &context))?;
        answer.map_err(Fault::Failed)
    }
}

/// About how many bytes a diff weighs. A file counts for a kilobyte, since the plugin may read it.
fn size(diff: &Diff) -> usize {
    let hunks = diff.files.iter().flat_map(|file| &file.hunks);
    diff.files.len() * 1024 + hunks.map(|hunk| 64 + hunk.removed.len() + hunk.added.len()).sum::<usize>()
}
