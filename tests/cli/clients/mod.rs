//! The real agent clients, pinned in `clients/`, over ACP and inside the sandbox.
//!
//! Each talks only to a scripted model on loopback, from a throw-away home, with a dummy key.

/// Makes a test for each client of a function that takes a client's name.
macro_rules! for_each_client {
    ($(#[$mark:meta])* $test:ident) => {
        mod $test {
            for_each_client!($(#[$mark])* $test, claude);
            for_each_client!($(#[$mark])* $test, codex);
            for_each_client!($(#[$mark])* $test, gemini);
            for_each_client!($(#[$mark])* $test, opencode);
        }
    };
    ($(#[$mark:meta])* $test:ident, $client:ident) => {
        #[test]
        $(#[$mark])*
        fn $client() {
            super::$test(stringify!($client));
        }
    };
}

mod defaults;
mod driver;
mod steering;
mod trips;

use serde_json::json;

use crate::project::*;
use crate::sandbox::Server;

/// Puts the clients on the `PATH`, with their updates and reports off.
fn install(project: &mut Project) {
    let modules = tests_dir().join("clients/node_modules");
    assert!(modules.exists(), "the clients are not installed; `npm test` installs them");
    let newer = required_variable("TRIPDECK_TEST_NODE");
    project.put_first_on_path(&project.lend(newer.ancestors().nth(2).unwrap()).join("bin"));
    project.put_first_on_path(&project.lend(&modules).join(".bin"));
    let switches = [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_AUTOUPDATER",
        "OPENCODE_DISABLE_AUTOUPDATE",
        "OPENCODE_DISABLE_MODELS_FETCH",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS",
        "OPENCODE_DISABLE_LSP_DOWNLOAD",
    ];
    switches.iter().for_each(|name| project.set(name, "1"));
    project.set("CLAUDE_CODE_MAX_RETRIES", "0");
    project.set("GEMINI_CLI_NO_RELAUNCH", "true");
}

/// Starts the model with `script`, and aims all four clients at it.
pub fn serve(project: &mut Project, script: &str, config: &str) -> Server {
    project.script(script);
    project.write("tripdeck.toml", config);
    install(project);
    let (server, url) = Server::start(project, "model/server.mjs", &[]);
    ["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "SCRIPTED_API_KEY"]
        .iter()
        .for_each(|name| project.set(name, "dummy"));
    ["ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"].iter().for_each(|name| project.set(name, &url));
    let codex = format!(
        "model = \"gpt-5.5\"\nmodel_provider = \"scripted\"\ncheck_for_update_on_startup = false\n\
         analytics.enabled = false\nfeatures.plugins = false\n\
         [model_providers.scripted]\nname = \"scripted\"\nbase_url = \"{url}/v1\"\nwire_api = \"responses\"\n\
         env_key = \"SCRIPTED_API_KEY\"\nrequest_max_retries = 0\nstream_max_retries = 0\n"
    );
    let gemini = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" } },
        "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false, "maxAttempts": 1 },
        "privacy": { "usageStatisticsEnabled": false }, "telemetry": { "enabled": false },
    });
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible", "options": { "baseURL": format!("{url}/v1"), "apiKey": "dummy" },
        "models": { "small": {}, "large": {} },
    });
    let opencode = json!({
        "model": "scripted/small", "enabled_providers": ["scripted"], "autoupdate": false, "share": "disabled",
        "provider": { "scripted": provider },
    });
    project.write("../home/.codex/config.toml", &codex);
    project.write("../home/.gemini/settings.json", &gemini.to_string());
    project.write("../home/.config/opencode/opencode.json", &opencode.to_string());
    server
}
