//! When and how the page is drawn.

use tauri::webview::{PageLoadEvent, PageLoadPayload};
use tauri::{App, Webview};

/// The window starts hidden. Asked to paint while it loads, WebKitGTK can stall for half a second.
pub fn show_with_the_page(view: &Webview, load: &PageLoadPayload<'_>) {
    let window = view.window();
    if load.event() == PageLoadEvent::Finished && !window.is_visible().unwrap_or_default() {
        // Only a window that is closing refuses.
        let _ = window.show().and_then(|()| window.set_focus());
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
    for window in app.webview_windows().values().filter(|_| !has_card) {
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
