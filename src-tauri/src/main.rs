//! The desktop shell: a window, and the engine's calls as commands. It holds no rules.
#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod ahead;
mod bindings;
mod commands;
mod drawing;
mod hands_on_commands;
mod outside;
mod plugin_commands;
mod shell;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use tauri::{AppHandle, Manager};
use tauri_plugin_window_state::StateFlags;
use tauri_specta::Event;
use tripdeck_engine::Host;

use shell::{Opened, Shell};

const USAGE: &str =
    "Usage: tripdeck-desktop [FOLDER]\n\nOpens Tripdeck's window, with the repository that FOLDER is in.";

fn main() -> ExitCode {
    if let Some(code) = tripdeck_engine::serve_internal() {
        return code;
    }
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let result = match arguments.as_slice() {
        [flag, file] if flag == Path::new("--write-bindings") => bindings::write(file),
        [flag] if flag == Path::new("--help") => {
            println!("{USAGE}");
            Ok(())
        }
        [] | [_] => run(arguments.first().cloned()),
        _ => Err(USAGE.into()),
    };
    result.inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(folder: Option<PathBuf>) -> Result<(), Box<dyn std::error::Error>> {
    let (host, api) = (Host::detect()?, bindings::api());
    host.restart_with_login_path()?;
    tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(hand_over))
        .plugin(tauri_plugin_window_state::Builder::new().with_state_flags(!StateFlags::VISIBLE).build())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .plugin(tauri_plugin_opener::Builder::new().open_js_links_on_click(false).build())
        .on_page_load(drawing::show_with_the_page)
        .invoke_handler(api.invoke_handler())
        .setup(move |app| {
            drawing::suit_the_machine(app);
            api.mount_events(app);
            app.manage(Shell::new(app.handle().clone(), host, folder));
            let app = app.handle().clone();
            tauri::async_runtime::spawn_blocking(move || app.state::<Shell>().read_ahead());
            Ok(())
        })
        .run(tauri::generate_context!())?;
    Ok(())
}

/// A second start brings the window forward, with the folder that it was given.
fn hand_over(app: &AppHandle, arguments: Vec<String>, from: String) {
    if let Some(window) = app.get_webview_window("main") {
        // A window manager may refuse either, and nothing depends on them.
        let _ = window.unminimize().and_then(|()| window.set_focus());
    }
    let opened = arguments
        .get(1)
        .zip(app.try_state::<Shell>())
        .map(|(folder, shell)| shell.open(&Path::new(&from).join(folder)));
    match opened {
        Some(Ok(repository)) => drop(Opened { repository }.emit(app)),
        Some(Err(problem)) => eprintln!("{problem}"),
        None => {}
    }
}
