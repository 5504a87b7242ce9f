//! The page's way to the engine: one command for every request, and one event for all that it says unasked.

use std::fmt::Display;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;
use specta_typescript::Unknown;
use tauri::{AppHandle, Manager};
use tauri_specta::Event;
use tripdeck_engine::{Code, EngineEvent, Host, Problem, Session};

pub struct Shell {
    pub app: AppHandle,
    pub host: Host,
    pub session: Session,
    /// The folder that the program was started with, as a whole path.
    pub launch_folder: Option<PathBuf>,
}

impl Shell {
    pub fn new(app: AppHandle, host: Host, launch_folder: Option<PathBuf>) -> Self {
        let page = app.clone();
        let session = Session::new(host.clone(), move |event| {
            // The page's slow timer makes up for an event that is lost.
            let _ = FromEngine(event).emit(&page);
        });
        Self { app, host, session, launch_folder }
    }
}

#[derive(Debug, Clone, Serialize, Type, Event)]
pub struct FromEngine(EngineEvent);

/// `Methods` has the types of these two.
#[derive(Deserialize, Type)]
#[serde(transparent)]
pub struct CallParams(#[specta(type = Unknown)] serde_json::Value);

#[derive(Serialize, Type)]
#[serde(transparent)]
pub struct CallAnswer(#[specta(type = Unknown)] Box<serde_json::value::RawValue>);

#[tauri::command]
#[specta::specta]
pub async fn call(app: AppHandle, method: String, params: CallParams) -> Result<CallAnswer, Problem> {
    off_main_thread(app, move |shell| shell.session.dispatch(&method, params.0).map(CallAnswer)).await
}

/// Most commands wait for git or for the user, and the main thread has to go on drawing.
pub async fn off_main_thread<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&Shell) -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tauri::async_runtime::spawn_blocking(move || work(&app.state::<Shell>())).await.map_err(failed)?
}

pub fn failed(error: impl Display) -> Problem {
    Problem::new(Code::System, error.to_string())
}
