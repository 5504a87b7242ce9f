//! The commands with which a person steps into a run, or brings it up to date with their colleagues.

use tauri::AppHandle;
use tripdeck_engine::{Problem, Remark, TurnCommit, Updated};

use crate::commands::with_repository;

#[tauri::command]
#[specta::specta]
pub async fn try_out(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.try_out(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn end_tryout(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.end_tryout(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn take_over(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.take_over(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn hand_back(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.hand_back(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn repeat_turn(
    app: AppHandle,
    root: String,
    name: String,
    turn: String,
    note: String,
) -> Result<String, Problem> {
    with_repository(app, root, move |repository| repository.repeat_turn(&name, Some(&turn), &note)).await
}

#[tauri::command]
#[specta::specta]
pub async fn code_steps(app: AppHandle, root: String, name: String) -> Result<Vec<TurnCommit>, Problem> {
    with_repository(app, root, move |repository| repository.code_steps(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn rewind(
    app: AppHandle,
    root: String,
    name: String,
    step: String,
    note: String,
) -> Result<String, Problem> {
    with_repository(app, root, move |repository| repository.rewind(&name, &step, Some(&note))).await
}

#[tauri::command]
#[specta::specta]
pub async fn update_run(app: AppHandle, root: String, name: String) -> Result<Updated, Problem> {
    with_repository(app, root, move |repository| repository.update(&name, true)).await
}

#[tauri::command]
#[specta::specta]
pub async fn update_all(app: AppHandle, root: String) -> Result<Vec<Updated>, Problem> {
    with_repository(app, root, move |repository| repository.update_all(true)).await
}

#[tauri::command]
#[specta::specta]
pub async fn read_pull_request(app: AppHandle, root: String, name: String) -> Result<Vec<Remark>, Problem> {
    with_repository(app, root, move |repository| repository.read_pull_request(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn act_on_remarks(
    app: AppHandle,
    root: String,
    name: String,
    ids: Vec<String>,
) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.act_on_remarks(&name, &ids)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_remarks_aside(
    app: AppHandle,
    root: String,
    name: String,
    ids: Vec<String>,
) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.set_remarks_aside(&name, &ids)).await
}
