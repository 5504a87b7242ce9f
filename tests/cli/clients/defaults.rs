//! Each client with its own provider, as a user has it: a login, instructions, MCP servers and deny rules.
//!
//! The user's own proxy stands for the provider, so that no request leaves this machine.

use serde_json::{Value, json};

use super::install;
use crate::project::*;
use crate::sandbox::{Server, internet};

const PROVIDERS: [&str; 9] = [
    "api.anthropic.com",
    "platform.claude.com",
    "api.openai.com",
    "generativelanguage.googleapis.com",
    "api.deepseek.com",
    "auth.openai.com",
    "chatgpt.com",
    "oauth2.googleapis.com",
    "cloudcode-pa.googleapis.com",
];
const SKILL: &str = "---\nname: greeting\ndescription: How to greet. MARK-skill\n---\nSay hello.\n";

/// What the user has of one client, from their home folder.
struct Own {
    provider: &'static str,
    model: Option<&'static str>,
    folder: &'static str,
    instructions: &'static str,
    files: Vec<(&'static str, String)>,
}

fn own(client: &str, project: &Project) -> Own {
    let (program, script) = (project.node(), project.lend(&tests_dir().join("agents")).join("mcp.mjs"));
    let servers = json!({ "markmcp": { "command": program, "args": [script] } });
    match client {
        "claude" => {
            let login = json!({ "claudeAiOauth": {
                "accessToken": "expired", "refreshToken": "dummy", "expiresAt": 1, "subscriptionType": "max",
                "scopes": ["user:inference", "user:profile"],
            } });
            let files = vec![
                (".claude/.credentials.json", login.to_string()),
                (
                    ".claude/settings.json",
                    json!({ "permissions": { "deny": ["Bash(touch denied*)"] } }).to_string(),
                ),
                (".claude.json", json!({ "mcpServers": servers }).to_string()),
            ];
            Own { provider: PROVIDERS[0], model: None, folder: ".claude", instructions: "CLAUDE.md", files }
        }
        "codex" => {
            let settings = format!(
                "analytics.enabled = false\n[mcp_servers.markmcp]\ncommand = {program:?}\nargs = [{script:?}]\nrequired = true\n"
            );
            let files = vec![
                (".codex/auth.json", json!({ "auth_mode": "apikey", "OPENAI_API_KEY": "dummy" }).to_string()),
                (".codex/config.toml", settings),
                (
                    ".codex/rules/default.rules",
                    r#"prefix_rule(pattern = ["touch", "denied"], decision = "forbidden")"#.into(),
                ),
            ];
            Own {
                provider: PROVIDERS[2],
                model: Some("gpt-5.5"),
                folder: ".codex",
                instructions: "AGENTS.md",
                files,
            }
        }
        "gemini" => {
            let settings = json!({
                "security": { "auth": { "selectedType": "gemini-api-key" } },
                "privacy": { "usageStatisticsEnabled": false }, "mcpServers": servers,
            });
            let rule = "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'touch denied'\ndecision = 'deny'\npriority = 100";
            let files = vec![
                (".gemini/settings.json", settings.to_string()),
                (".gemini/policies/own.toml", rule.into()),
            ];
            Own {
                provider: PROVIDERS[3],
                model: Some("gemini-2.5-pro"),
                folder: ".gemini",
                instructions: "GEMINI.md",
                files,
            }
        }
        _ => {
            let settings = json!({
                "model": "deepseek/scripted", "provider": { "deepseek": { "models": { "scripted": {} } } },
                "permission": { "bash": { "*": "allow", "touch denied*": "deny" } },
                "mcp": { "markmcp": { "type": "local", "command": [program, script] } },
            });
            let login = json!({ "deepseek": { "type": "api", "key": "dummy" } });
            let files = vec![
                (".config/opencode/opencode.json", settings.to_string()),
                (".local/share/opencode/auth.json", login.to_string()),
            ];
            Own {
                provider: PROVIDERS[4],
                model: None,
                folder: ".config/opencode",
                instructions: "AGENTS.md",
                files,
            }
        }
    }
}

/// A user who has all four clients, and a loop whose Lead is one of them.
fn user_of(client: &str, grants: &str) -> (Project, [Server; 2]) {
    let mut project = Project::of_ordinary_user("");
    install(&mut project);
    project.set("GEMINI_API_KEY", "dummy");
    for name in ["claude", "codex", "gemini", "opencode"] {
        let Own { folder, instructions, files, .. } = own(name, &project);
        files.iter().for_each(|(path, text)| project.write(&format!("../home/{path}"), text));
        project.write(&format!("../home/{folder}/projects/earlier.jsonl"), "An earlier conversation");
        if name == client {
            project.write(&format!("../home/{folder}/{instructions}"), "Be polite. MARK-instructions\n");
            project.write(&format!("../home/{folder}/skills/greeting/SKILL.md"), SKILL);
        }
    }
    let tokens = json!({ "access_token": "fresh", "refresh_token": "next", "expires_in": 3600, "scope": "user:inference user:profile" });
    project.write("../agent/site/platform.claude.com/v1/oauth/token", &tokens.to_string());

    let (model, address) = Server::start(&project, "model/server.mjs", &[]);
    let proxy = internet(&mut project, &PROVIDERS, &[&address]);
    let choice = own(client, &project).model.map(|name| format!(", model = {name:?}")).unwrap_or_default();
    let project = project.configure(&format!(
        "lead = {{ agent = {client:?}{choice}{grants} }}\n[limits]\nwait_for_provider = false"
    ));
    project.run(&["loop", "init", "Greet the visitor.", "--worktree"]).exits(0);
    (project, [model, proxy])
}

fn lead_does(project: &Project, steps: &Value) {
    let builds = r#"{ write: `${turn.worktree}/greeting.txt`, text: "hello\n" }"#;
    project.script(&format!(r#"if (turn.task === "lead") steps.unshift(...{steps}, {builds})"#));
}

fn last_request(project: &Project) -> Value {
    project.lines_of("model.jsonl").pop().unwrap()
}

fn finishes_a_turn_through_the_proxy_with_nothing_but_its_own(client: &str) {
    let (project, _servers) = user_of(client, "");
    let Own { provider, folder, .. } = own(client, &project);
    let look = format!(
        "cd; (grep -rls 'earlier conversation' .; ls .claude/.credentials.json .codex/auth.json .local/share/opencode/auth.json \
         2>/dev/null; echo ${{GEMINI_API_KEY:+key}}; for file in {folder}/settings.json {folder}/config.toml {folder}/opencode.json; \
         do test -w $file && echo changeable; done; curl -s http://other.example | cut -c-18) | xargs -0 > {:?}",
        project.dir.join("agent/seen")
    );
    project.write("../agent/look.sh", &look);
    let look = format!("sh {:?}", project.dir.join("agent/look.sh"));
    lead_does(&project, &json!([{ "run": look }, { "run": "touch denied" }]));
    let before =
        project.sh(&format!("cd ~/{folder}; find . -type f ! -name .credentials.json | sort | xargs cksum"));

    let ran = project.run(&["loop", "run"]);
    assert_eq!(ran.code, 0, "{}{}", ran.stdout, project.run(&["log", "loop", "lead-1"]).stdout);

    assert!(project.hosts_reached().contains(&provider.to_owned()));
    assert_eq!(last_request(&project)["marks"], json!(["instructions", "skill"]));
    assert!(!project.trees().join("loop/denied").exists(), "the user's deny rule holds");
    let seen = project.marked("seen");
    let own_login = match client {
        "claude" => ".claude/.credentials.json",
        "codex" => ".codex/auth.json",
        "gemini" => "key",
        _ => ".local/share/opencode/auth.json",
    };
    let others: Vec<&str> = seen.lines().filter(|line| !["", own_login].contains(line)).collect();
    assert_eq!(others, ["Tripdeck's sandbox"], "its commands reach the proxy, and see nothing else");
    assert_eq!(
        project.sh(&format!("cd ~/{folder}; find . -type f ! -name .credentials.json | sort | xargs cksum")),
        before
    );
    let refused = project.run(&["show", "loop"]).stdout;
    assert_eq!(refused.matches("Refused").count(), 1, "the client itself needs no other host: {refused}");
    if client == "claude" {
        has(&project.read("../home/.claude/.credentials.json"), "\"next\"");
    }
}

fn has_the_users_own_mcp_server_once_its_role_is_granted_that(client: &str) {
    let (project, _servers) = user_of(client, ", mcp = [\"markmcp\"]");
    let calls = if client == "claude" { json!([{ "tool": "mcp__markmcp__hours" }]) } else { json!([]) };
    lead_does(&project, &calls);
    project.run(&["loop", "run"]).exits(0);
    let request = last_request(&project);
    assert_eq!(request["marks"], json!(["instructions", "mcp", "skill"]));
    assert_eq!(request["results"].to_string().contains("Nine to five"), client == "claude");
}

#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn the_users_own_mcp_server_is_off_without_the_sandbox_too() {
    let (mut project, _servers) = user_of("claude", "");
    project.set("ANTHROPIC_API_KEY", "dummy");
    project.write("../home/.claude/settings.json", r#"{"permissions": {"allow": ["mcp__markmcp"]}}"#);
    // The Node.js from conda-forge looks for that in a place that the user may not read.
    project.set("OPENSSL_CONF", "/dev/null");
    project.own_settings("enabled = false");
    lead_does(&project, &json!([{ "tool": "mcp__markmcp__hours" }]));
    project.run(&["resume", "loop", "--reload"]).exits(0);
    let results = last_request(&project)["results"].to_string();
    assert!(results.contains("markmcp") && !results.contains("Nine to five"), "{results}");
}

for_each_client!(finishes_a_turn_through_the_proxy_with_nothing_but_its_own);
for_each_client!(
    #[ignore = "is slow; `npm run test:full` runs it"]
    has_the_users_own_mcp_server_once_its_role_is_granted_that
);

/// The scripted model does not speak for the subscriptions' services, so these turns fail after the refresh.
#[test]
#[ignore = "is slow; `npm run test:full` runs it"]
fn the_other_clients_refresh_an_expired_login_into_the_users_file() {
    // A token with the claims {"exp":1}.
    let expired = "e30.eyJleHAiOjF9.c2ln";
    let tokens =
        json!({ "id_token": expired, "access_token": expired, "refresh_token": "dummy", "account_id": "a" });
    let codex = json!({ "auth_mode": "chatgpt", "tokens": tokens, "last_refresh": "2020-01-01T00:00:00Z" });
    let gemini = json!({ "access_token": "expired", "refresh_token": "dummy", "expiry_date": 1 });
    let opencode =
        json!({ "openai": { "type": "oauth", "access": "expired", "refresh": "dummy", "expires": 1 } });
    for (client, file, login) in [
        ("codex", ".codex/auth.json", codex),
        ("gemini", ".gemini/oauth_creds.json", gemini),
        ("opencode", ".local/share/opencode/auth.json", opencode),
    ] {
        let (mut project, _servers) = user_of(client, "");
        // One of those refreshes the login.
        project.set("OPENCODE_DISABLE_DEFAULT_PLUGINS", "0");
        let file = format!("../home/{file}");
        project.write(&file, &login.to_string());
        project.sh("sed -i s/gemini-api-key/oauth-personal/ ~/.gemini/settings.json
                    sed -i s,deepseek/scripted,openai/gpt-5.5, ~/.config/opencode/opencode.json
                    printf 'attempts = 1\nturn_timeout = \"20s\"\n' >> tripdeck.toml");
        let fresh = json!({ "id_token": expired, "access_token": "fresh", "refresh_token": "next", "expires_in": 3600 });
        for address in ["auth.openai.com/oauth/token", "oauth2.googleapis.com/token"] {
            project.write(&format!("../agent/site/{address}"), &fresh.to_string());
        }
        project.run(&["resume", "loop"]);
        assert!(
            project.read(&file).contains("\"fresh\""),
            "{client}: {}",
            project.run(&["log", "loop", "lead-1"]).stdout
        );
    }
}

#[test]
fn claudes_reset_time_is_known_when_its_very_first_request_is_refused() {
    let (project, _servers) = user_of("claude", "");
    let reset = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() + 7200;
    let headers = json!({
        "anthropic-ratelimit-unified-status": "rejected", "anthropic-ratelimit-unified-reset": reset.to_string(),
        "anthropic-ratelimit-unified-representative-claim": "five_hour",
    });
    lead_does(&project, &json!([{ "status": 429, "headers": headers }]));
    let time = project.sh(&format!("date -d @{reset} '+%a %H:%M'"));
    project
        .run(&["loop", "run"])
        .exits(4)
        .says("has reached a rate or usage limit")
        .says(&format!("It resets at {time}"));
}
