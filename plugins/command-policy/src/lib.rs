//! Judges each command in a shell line by rules such as `git push` or `planner: npm *`.

mod rules;

use rules::{Rules, Verdict};
use tripdeck_plugin::{
    Context, Decision, Manifest, Plugin, Result, RolePolicy, Setting, Settings, ToolCall, manifest,
};
use tripdeck_shell_line::ShellLine;

pub struct CommandPolicy;

tripdeck_plugin::export!(CommandPolicy: RolePolicy);

impl Plugin for CommandPolicy {
    fn manifest() -> Manifest {
        manifest!()
            .setting(Setting::texts(
                "deny",
                &[],
                "Commands that are refused, as in `npm publish`, `rm -rf` or, for one role, `planner: curl`",
            ))
            .setting(Setting::texts("ask", &[], "Commands that wait for your approval"))
            .setting(Setting::texts(
                "allow",
                &[],
                "Exceptions: a role's own rule wins, and then the longer one",
            ))
            .setting(Setting::choice(
                "otherwise",
                &["allow", "ask", "deny"],
                "For a command that no rule names",
            ))
    }

    fn check_settings(settings: &Settings) -> Result<()> {
        Rules::read(settings, None).map(drop)
    }
}

impl RolePolicy for CommandPolicy {
    fn instructions(context: &Context) -> Result<Option<String>> {
        Ok(Rules::read(&context.settings, context.role.as_deref())?.describe())
    }

    fn judge_tool_call(context: &Context, call: &ToolCall) -> Result<Decision> {
        let Some(line) = &call.command else { return Ok(Decision::Allow) };
        let rules = Rules::read(&context.settings, context.role.as_deref())?;
        let Ok(ShellLine { commands, .. }) = tripdeck_shell_line::read(line) else {
            return Ok(Decision::deny(
                "This line is not valid Bash, or is nested too deeply to be judged. Write it more plainly.",
            ));
        };
        let judged: Vec<_> =
            commands.iter().map(|command| (rules.judge(command), command.words.join(" "))).collect();
        let with = |wanted| {
            let commands = judged.iter().filter(|(verdict, _)| *verdict == wanted);
            let named: Vec<_> = commands.map(|(_, command)| format!("`{command}`")).collect();
            (!named.is_empty()).then(|| named.join(" and "))
        };
        // A question names every command that it is about, since the approval is remembered by its words.
        Ok(match (with(Verdict::Deny), with(Verdict::Ask)) {
            (Some(commands), _) => {
                Decision::deny(format!("The team's policy does not let this role run {commands}."))
            }
            (None, Some(commands)) => Decision::ask(format!("Running {commands} needs a person's approval.")),
            (None, None) => Decision::Allow,
        })
    }
}
