//! The real agent clients, pinned in `clients/`, over ACP and inside the sandbox.
//!
//! Each talks only to a scripted model on loopback, from a throw-away home, with a dummy key.

mod driver;
mod trips;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::project::*;

/// The scripted model's server, which ends when its input closes.
pub struct Model(Child);

impl Drop for Model {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

/// Starts the model with `script`, and aims all four clients at it.
pub fn serve(project: &mut Project, script: &str, config: &str) -> Model {
    project.script(script);
    project.write("tripdeck.toml", config);
    let mut command = project.command(node());
    command.arg(tests_dir().join("agents/model/server.mjs")).arg(project.dir.join("agent"));
    let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let url = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let programs = tests_dir().join("clients/node_modules/.bin");
    assert!(programs.exists(), "the clients are not installed; `npm test` installs them");
    let (newer, rest) =
        (required_variable("TRIPDECK_TEST_NODE"), project.env.iter().find(|(name, _)| name == "PATH"));
    let path = format!("{}:{}:{}", programs.display(), newer.parent().unwrap().display(), rest.unwrap().1);
    let switches = [
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
        "DISABLE_TELEMETRY",
        "DISABLE_AUTOUPDATER",
        "OPENCODE_DISABLE_AUTOUPDATE",
        "OPENCODE_DISABLE_MODELS_FETCH",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS",
        "OPENCODE_DISABLE_LSP_DOWNLOAD",
    ];
    let keys = ["ANTHROPIC_API_KEY", "GEMINI_API_KEY", "SCRIPTED_API_KEY"];
    let values = [
        ("PATH", path.as_str()),
        ("ANTHROPIC_BASE_URL", &url),
        ("GOOGLE_GEMINI_BASE_URL", &url),
        ("CLAUDE_CODE_MAX_RETRIES", "0"),
        ("GEMINI_CLI_NO_RELAUNCH", "true"),
    ];
    let all =
        switches.map(|name| (name, "1")).into_iter().chain(keys.map(|name| (name, "dummy"))).chain(values);
    project.env.extend(all.map(|(name, value)| (name.to_owned(), value.to_owned())));
    let codex = format!(
        "model = \"gpt-5.5\"\nmodel_provider = \"scripted\"\ncheck_for_update_on_startup = false\n\
         analytics.enabled = false\nfeatures.plugins = false\n\
         [model_providers.scripted]\nname = \"scripted\"\nbase_url = \"{url}/v1\"\nwire_api = \"responses\"\n\
         env_key = \"SCRIPTED_API_KEY\"\nrequest_max_retries = 0\nstream_max_retries = 0\n"
    );
    let gemini = json!({
        "security": { "auth": { "selectedType": "gemini-api-key" }, "folderTrust": { "enabled": false } },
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
    Model(server)
}
