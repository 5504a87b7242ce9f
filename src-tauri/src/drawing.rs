//! When and how the page is drawn.

use tauri::webview::{PageLoadEvent, PageLoadPayload};
use tauri::{App, Webview};

/// The window starts hidden. Asked to paint while it loads, WebKitGTK can stall for half a second.
pub fn show_with_the_page(view: &Webview, load: &PageLoadPayload<'_>) {
    if load.event() != PageLoadEvent::Finished {
        return;
    }
    let window = view.window();
    let was_hidden = !window.is_visible().unwrap_or_default();
    // Also if it is visible: GTK may have shown the frame without the page. Only a window that is closing refuses.
    if window.show().is_ok() && was_hidden {
        let _ = window.set_focus();
    }
}

/// With no graphics card, WebKit would have the processor imitate a card, which makes each frame several times as slow.
#[cfg(target_os = "linux")]
pub fn suit_the_machine(app: &App) {
    use tauri::Manager;
    use webkit2gtk::{HardwareAccelerationPolicy, SettingsExt, WebViewExt};

    // WebDriver's screenshots never arrive without it.
    if std::env::var_os("TAURI_WEBVIEW_AUTOMATION").is_some() {
        return;
    }
    let has_card =
        ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"].iter().any(|path| std::path::Path::new(path).exists());
    if has_card {
        return;
    }
    for window in app.webview_windows().values() {
        // A refusal only costs speed.
        let _ = window.with_webview(|view| {
            WebViewExt::settings(&view.inner()).inspect(|settings| {
                settings.set_hardware_acceleration_policy(HardwareAccelerationPolicy::Never)
            });
        });
    }
}

#[cfg(not(target_os = "linux"))]
pub fn suit_the_machine(_: &App) {}
