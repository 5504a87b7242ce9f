//! Stores how a runner stands, for onlookers.

use std::sync::Mutex;

use super::Flow;
use super::budget::Spent;
use crate::run::{State, Status, Store};
use crate::sys::threads::lock;
use crate::sys::{Result, Secrets};

pub struct StatusFile {
    store: Store,
    secrets: Secrets,
    /// What its programs wait for before they can start.
    waits: Mutex<Vec<String>>,
}

impl StatusFile {
    pub fn new(store: &Store, secrets: &Secrets) -> Self {
        Self { store: store.clone(), secrets: secrets.clone(), waits: Mutex::default() }
    }

    pub fn begin_wait(&self, reason: &str) {
        lock(&self.waits).push(reason.to_owned());
    }

    pub fn end_wait(&self, reason: &str) {
        let mut waits = lock(&self.waits);
        if let Some(index) = waits.iter().position(|other| other == reason) {
            waits.remove(index);
        }
    }

    pub fn running(&self, spent: Spent) -> Result<()> {
        let waits = lock(&self.waits);
        let state =
            State { pid: Some(std::process::id()), reason: waits.first().cloned(), ..State::running() };
        self.put(state, spent)
    }

    /// `left` has what the runner knows of the code.
    pub fn ended(&self, outcome: &Flow, spent: Spent, left: State) -> Result<()> {
        let mut state = State { status: Status::Done, ..left };
        if let Err(halt) = outcome {
            (state.status, state.needs) = halt.status();
            state.reason = Some(halt.reason.clone());
            state.suggestions = halt.suggestions.iter().flat_map(serde_json::to_value).collect();
        }
        tracing::info!(
            "The runner leaves the run {:?}. {}",
            state.status,
            state.reason.as_deref().unwrap_or_default()
        );
        self.put(state, spent)
    }

    fn put(&self, state: State, spent: Spent) -> Result<()> {
        self.store.put(&State {
            reason: state.reason.filter(|reason| !reason.is_empty()).map(|reason| self.secrets.mask(&reason)),
            // Sums of cents pick up binary noise that would show in the JSON.
            cost_usd: spent.usd.map(|usd| (usd * 1e6).round() / 1e6),
            cost_estimated: spent.is_estimate,
            cost_partial: spent.is_partial,
            ..state
        })
    }
}
