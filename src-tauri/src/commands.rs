//! What the page can call. Each runs off the main thread, since most wait for git.

use std::fmt::Display;
use std::path::Path;

use serde::Serialize;
use specta::Type;
use tauri::{AppHandle, Manager};
use tauri_plugin_dialog::DialogExt;
use tauri_plugin_notification::NotificationExt;
use tauri_plugin_opener::OpenerExt;
use tripdeck_engine::{
    Changes, Code, Diagnosis, Discarded, FileDiff, FileQuery, Kind, MergeOptions, Merged, NewFix, NewLoop,
    NewTicket, NewTrip, Pace, Problem, Proof, Proposal, PullRequestOptions, Removal, Repository,
    RepositoryInfo, Request, RunDetail, RunSummary, Settings, SettingsView, StartPreview, TranscriptPage,
    WorktreeInfo,
};

use crate::outside::Application;
use crate::shell::{Listing, Shell};

pub fn failed(error: impl Display) -> Problem {
    Problem::new(Code::System, error.to_string())
}

pub async fn with_shell<T: Send + 'static>(
    app: AppHandle,
    work: impl FnOnce(&Shell) -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    tauri::async_runtime::spawn_blocking(move || work(&app.state::<Shell>())).await.map_err(failed)?
}

pub async fn with_repository<T: Send + 'static>(
    app: AppHandle,
    root: String,
    work: impl FnOnce(Repository) -> Result<T, Problem> + Send + 'static,
) -> Result<T, Problem> {
    with_shell(app, move |shell| work(shell.repository(&root)?)).await
}

#[tauri::command]
#[specta::specta]
pub async fn repositories(app: AppHandle) -> Result<Vec<RepositoryInfo>, Problem> {
    with_shell(app, Shell::repositories).await
}

/// The repositories and their runs in one call, for the page's first frame.
#[tauri::command]
#[specta::specta]
pub async fn first_listings(app: AppHandle) -> Result<Vec<Listing>, Problem> {
    with_shell(app, Shell::first_listings).await
}

/// The repository that the program was started with.
#[tauri::command]
#[specta::specta]
pub async fn launch_repository(app: AppHandle) -> Result<Option<RepositoryInfo>, Problem> {
    with_shell(app, Shell::launch).await
}

#[tauri::command]
#[specta::specta]
pub async fn choose_repository(app: AppHandle) -> Result<Option<RepositoryInfo>, Problem> {
    with_shell(app, |shell| {
        let chosen = shell.app.dialog().file().set_title("Open a repository").blocking_pick_folder();
        chosen.map(|folder| shell.open(&folder.into_path().map_err(failed)?)).transpose()
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn open_repository(app: AppHandle, path: String) -> Result<RepositoryInfo, Problem> {
    with_shell(app, move |shell| shell.open(&shell.host.expand(Path::new(path.trim())))).await
}

#[tauri::command]
#[specta::specta]
pub async fn close_repository(app: AppHandle, root: String) -> Result<(), Problem> {
    with_shell(app, move |shell| shell.close(&root)).await
}

#[tauri::command]
#[specta::specta]
pub async fn diagnose(app: AppHandle, root: Option<String>, logins: bool) -> Result<Diagnosis, Problem> {
    with_shell(app, move |shell| {
        Ok(shell.host.diagnose(root.map(|root| shell.repository(&root)).transpose()?.as_ref(), logins))
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn preview_start(app: AppHandle, root: String) -> Result<StartPreview, Problem> {
    with_repository(app, root, |repository| repository.preview_start()).await
}

#[tauri::command]
#[specta::specta]
pub async fn list_runs(app: AppHandle, root: String) -> Result<Vec<RunSummary>, Problem> {
    with_shell(app, move |shell| shell.runs(&root)).await
}

#[tauri::command]
#[specta::specta]
pub async fn run_detail(app: AppHandle, root: String, name: String) -> Result<RunDetail, Problem> {
    with_repository(app, root, move |repository| repository.subject(&name)?.detail()).await
}

#[tauri::command]
#[specta::specta]
pub async fn transcript(
    app: AppHandle,
    root: String,
    name: String,
    turn: String,
    number: u32,
    cursor: u32,
) -> Result<TranscriptPage, Problem> {
    with_repository(app, root, move |repository| repository.transcript(&name, &turn, number, cursor)).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_trip(app: AppHandle, root: String, trip: NewTrip) -> Result<RunSummary, Problem> {
    with_repository(app, root, move |repository| repository.start_trip(&trip)).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_fix(app: AppHandle, root: String, fix: NewFix) -> Result<RunSummary, Problem> {
    with_repository(app, root, move |repository| repository.start_fix(&fix)).await
}

#[tauri::command]
#[specta::specta]
pub async fn keep_pasted(app: AppHandle, name: String, base64: String) -> Result<String, Problem> {
    with_shell(app, move |shell| shell.host.keep_pasted(&name, &base64)).await
}

#[tauri::command]
#[specta::specta]
pub async fn choose_attachments(app: AppHandle) -> Result<Vec<String>, Problem> {
    with_shell(app, move |shell| {
        let chosen = shell.app.dialog().file().set_title("Attach files").blocking_pick_files();
        chosen
            .into_iter()
            .flatten()
            .map(|file| Ok(file.into_path().map_err(failed)?.display().to_string()))
            .collect()
    })
    .await
}

#[derive(Serialize, Type)]
pub struct Started {
    repository: RepositoryInfo,
    run: RunSummary,
}

#[tauri::command]
#[specta::specta]
pub async fn start_loop(
    app: AppHandle,
    root: String,
    wanted: NewLoop,
    once: bool,
) -> Result<RunSummary, Problem> {
    with_repository(app, root, move |repository| repository.start_loop(&wanted, pace(once))).await
}

fn pace(once: bool) -> Pace {
    if once { Pace::Once } else { Pace::Chain }
}

#[tauri::command]
#[specta::specta]
pub async fn run_loop(app: AppHandle, root: String, name: String, once: bool) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.run_listed_loop(&name, pace(once))).await
}

#[tauri::command]
#[specta::specta]
pub async fn raise_cap(
    app: AppHandle,
    root: String,
    name: String,
    max_iterations: u32,
) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.raise_cap(&name, max_iterations)).await
}

/// The run is listed in its first lane's repository, which is opened.
#[tauri::command]
#[specta::specta]
pub async fn start_ticket(app: AppHandle, root: String, ticket: NewTicket) -> Result<Started, Problem> {
    with_shell(app, move |shell| {
        let folder = shell.repository(&root)?.info().root;
        let (repository, run) = shell.host.start_ticket(Path::new(&folder), &ticket)?;
        Ok(Started { repository: shell.add(repository)?, run })
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn proof(app: AppHandle, root: String, name: String, path: String) -> Result<Proof, Problem> {
    with_repository(app, root, move |repository| repository.proof(&name, &path)).await
}

#[tauri::command]
#[specta::specta]
pub async fn start_rehearsal(app: AppHandle, kind: Kind) -> Result<Started, Problem> {
    with_shell(app, move |shell| {
        let (repository, run) = shell.host.rehearse(kind)?;
        Ok(Started { repository: shell.add(repository)?, run })
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn resume_run(app: AppHandle, root: String, name: String, reload: bool) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.resume(&name, reload)).await
}

#[tauri::command]
#[specta::specta]
pub async fn pause_run(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.pause(&name).map(drop)).await
}

#[tauri::command]
#[specta::specta]
pub async fn pause_all(app: AppHandle) -> Result<(), Problem> {
    with_shell(app, |shell| shell.host.pause_all()).await
}

#[tauri::command]
#[specta::specta]
pub async fn stop_run(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.stop(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn ask(app: AppHandle, root: String, name: String, request: Request) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.ask(&name, &request)).await
}

/// Opens a web or mail link outside the window. Any other kind could start a program.
#[tauri::command]
#[specta::specta]
pub async fn open_link(app: AppHandle, url: String) -> Result<(), Problem> {
    if !tauri::Url::parse(&url).is_ok_and(|url| ["http", "https", "mailto"].contains(&url.scheme())) {
        return Err(Problem::new(Code::Refused, "Only web and mail links are opened."));
    }
    with_shell(app, |shell| shell.app.opener().open_url(url, None::<&str>).map_err(failed)).await
}

/// Shows a run's worktree or, if it has none, its documents in the file manager.
#[tauri::command]
#[specta::specta]
pub async fn reveal_worktree(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_shell(app, move |shell| {
        let run = shell.repository(&root)?.summary(&name)?;
        shell.app.opener().open_path(run.worktree.unwrap_or(run.path), None::<&str>).map_err(failed)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn changes(
    app: AppHandle,
    root: String,
    name: String,
    since_look: bool,
) -> Result<Changes, Problem> {
    with_repository(app, root, move |repository| repository.changes(&name, since_look)).await
}

#[tauri::command]
#[specta::specta]
pub async fn file_diff(
    app: AppHandle,
    root: String,
    name: String,
    query: FileQuery,
) -> Result<FileDiff, Problem> {
    with_repository(app, root, move |repository| repository.file_diff(&name, &query)).await
}

#[tauri::command]
#[specta::specta]
pub async fn mark_looked(app: AppHandle, root: String, name: String, commit: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.mark_looked(&name, &commit)).await
}

#[tauri::command]
#[specta::specta]
pub async fn mark_seen(
    app: AppHandle,
    root: String,
    name: String,
    path: String,
    content: String,
    seen: bool,
) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.mark_seen(&name, &path, &content, seen)).await
}

#[tauri::command]
#[specta::specta]
pub async fn proposal(app: AppHandle, root: String, name: String) -> Result<Proposal, Problem> {
    with_repository(app, root, move |repository| repository.proposal(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn merge_run(
    app: AppHandle,
    root: String,
    name: String,
    options: MergeOptions,
) -> Result<Merged, Problem> {
    with_repository(app, root, move |repository| repository.merge(&name, &options, |_| {})).await
}

#[tauri::command]
#[specta::specta]
pub async fn resolve_conflicts(
    app: AppHandle,
    root: String,
    name: String,
    into: Option<String>,
) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.resolve_conflicts(&name, into.as_deref())).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_pull_request(
    app: AppHandle,
    root: String,
    name: String,
    options: PullRequestOptions,
) -> Result<String, Problem> {
    with_repository(app, root, move |repository| repository.open_pull_request(&name, &options)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_worktree(app: AppHandle, root: String, name: String) -> Result<Removal, Problem> {
    with_repository(app, root, move |repository| repository.remove(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn discard_run(app: AppHandle, root: String, name: String) -> Result<Discarded, Problem> {
    with_repository(app, root, move |repository| repository.discard(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn restore_worktree(app: AppHandle, root: String, name: String) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.restore(&name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn worktrees(app: AppHandle, root: String) -> Result<Vec<WorktreeInfo>, Problem> {
    with_repository(app, root, move |repository| repository.worktrees()).await
}

#[tauri::command]
#[specta::specta]
pub async fn settings(app: AppHandle, root: String) -> Result<SettingsView, Problem> {
    with_repository(app, root, move |repository| repository.settings()).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_settings(
    app: AppHandle,
    root: String,
    before: Settings,
    after: Settings,
) -> Result<(), Problem> {
    with_repository(app, root, move |repository| repository.save_settings(&before, &after)).await
}

#[tauri::command]
#[specta::specta]
pub async fn open_in(
    app: AppHandle,
    root: String,
    name: String,
    application: Application,
) -> Result<(), Problem> {
    with_repository(app, root, move |repository| {
        let gone =
            || Problem::new(Code::NotFound, format!("`{name}` has no worktree.")).hint("Restore it first.");
        application
            .open(&repository.summary(&name)?.worktree.ok_or_else(gone)?, &repository.environment(&name)?)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn notify(app: AppHandle, title: String, body: String) -> Result<(), Problem> {
    // Linux's notification services read markup in a body, which may hold an agent's words.
    let body = if cfg!(target_os = "linux") { body.replace('&', "&amp;").replace('<', "&lt;") } else { body };
    with_shell(app, |shell| shell.app.notification().builder().title(title).body(body).show().map_err(failed))
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn personal_settings(app: AppHandle) -> Result<SettingsView, Problem> {
    with_shell(app, move |shell| shell.host.personal_settings()).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_personal_settings(
    app: AppHandle,
    before: Settings,
    after: Settings,
) -> Result<(), Problem> {
    with_shell(app, move |shell| shell.host.save_personal_settings(&before, &after)).await
}
