//! Every method of the API, with its parameters, its answer and the function that does the work.
//!
//! `folder` is any folder in a repository. `run` is a whole name, as [`FindRun`] gives it. With `seen`, a
//! request is refused unless that is still the run's `fingerprint`. [`Effect`](super::Effect) explains the three parts.

use tripdeck_protocol::{Comment, Finding, Request};

use super::declare::calls;
use super::receipt::Receipt;
use crate::kinds::{loops, rehearsal, ticket, trip, workflow};
use crate::wire::*;
use crate::{backlog, ops, query};

calls! {
    |session|

    repeatable {
        /// Which API this is. With `clock`, times such as `7am` are the client's from now on.
        "hello" Hello { clock: Option<ClientClock> } -> Greeting = session.greet(clock.as_ref());
        /// The repository that a folder is in.
        "repository" GetRepository { folder: EnginePath } -> RepositoryInfo = Ok(session.repository(&folder)?.info());
        /// Sends events about a repository's runs from now on. With `rows`, also `listed`, and the client needs no timer.
        "watch" Watch { folder: EnginePath, rows: Option<bool> } -> RepositoryInfo = session.watch(&folder, rows == Some(true));
        /// While it is on, a watch with `rows` also sends `detailed` and `transcribed` for this run.
        "follow_run" FollowRun { folder: EnginePath, run: String, is_on: bool } -> () =
            session.repository(&folder).map(|repository| session.followed().set(&repository, &run, is_on));
        /// `folder` is the repository's root.
        "unwatch" Unwatch { folder: EnginePath } -> () = session.unwatch(&folder);
        /// The folders in a folder, for choosing a repository.
        "folders" ListFolders { folder: EnginePath } -> Folders = query::folders::inside(&session.path(&folder)?);
        /// Cancels the operation that was sent with this `once`, or keeps it from beginning.
        "cancel_request" CancelRequest { once: String } -> () = Receipt::of(&session.engine().host, &once)?.cancel();
        /// The repositories that are remembered as open. They are watched from now on.
        "repositories" Repositories {} -> Vec<RepositoryInfo> = session.remembered();
        /// Watches a repository, and remembers it.
        "open_repository" OpenRepository { folder: EnginePath } -> RepositoryInfo = session.open(&folder);
        "close_repository" CloseRepository { folder: EnginePath } -> () = session.close(&folder);
        /// With `logins` it starts each installed client, which takes some seconds.
        "diagnose" Diagnose { folder: Option<EnginePath>, logins: bool } -> Diagnosis =
            Ok(ops::doctor::diagnose(session.engine(), session.repository_if_any(&folder)?.as_ref(), logins));

        /// Looks in this repository, then in those beside it. Unless `exact`, the start of one run's name will do.
        /// With `or_folder`, so will the path of any folder of documents, which the reading methods accept.
        "find_run" FindRun { folder: EnginePath, name: String, exact: bool, or_folder: bool } -> RunAddress =
            query::find::run(session.engine(), &session.place(&folder)?, &name, exact, or_folder);
        /// The most recently changed first. With `workspace`, also the runs that reach here from other repositories.
        "list_runs" ListRuns { folder: EnginePath, workspace: bool } -> Vec<RunSummary> =
            query::list::around(session.engine(), &session.place(&folder)?, workspace);
        /// One entry of that list, if it is in it.
        "listed_run" ListedRun { folder: EnginePath, run: String } -> Option<RunSummary> =
            query::list::entry(&session.repository(&folder)?, &run);
        /// Unlike the list's, this one looks into the worktrees.
        "summary" GetSummary { folder: EnginePath, run: String } -> RunSummary = session.subject(&folder, &run)?.summary();
        "detail" GetDetail { folder: EnginePath, run: String } -> RunDetail = session.subject(&folder, &run)?.detail();
        "progress" GetProgress { folder: EnginePath, run: String } -> Progress = session.subject(&folder, &run)?.progress();
        /// The protocol's rules that its documents break.
        "audit" Audit { folder: EnginePath, run: String } -> Vec<Finding> = session.subject(&folder, &run)?.audit();
        "transcript" GetTranscript { folder: EnginePath, run: String, turn: String, number: u32, cursor: u32 } -> TranscriptPage =
            session.followed().read_transcript(&session.repository(&folder)?, &run, &turn, number, cursor);
        /// What its runners and operations have done, and why any failed.
        "run_log" GetRunLog { folder: EnginePath, run: String } -> String = query::files::log(&*session.run(&folder, &run)?);
        "proof" GetProof { folder: EnginePath, run: String, path: String } -> Proof =
            query::files::proof(&*session.run(&folder, &run)?, &path);
        "changes" GetChanges { folder: EnginePath, run: String, scope: ChangeScope } -> Changes =
            query::changes::list(&*session.run(&folder, &run)?, &scope);
        /// All of its code as one unified diff.
        "diff" GetDiff { folder: EnginePath, run: String } -> String = query::changes::diff(&*session.run(&folder, &run)?, false);
        /// The same with the change that plugins hold back, if there is one.
        "held_diff" GetHeldDiff { folder: EnginePath, run: String } -> String = query::changes::diff(&*session.run(&folder, &run)?, true);
        "file_diff" GetFileDiff { folder: EnginePath, run: String, query: FileQuery } -> FileDiff =
            crate::query::changes::file_diff(&*session.run(&folder, &run)?, &query);
        /// Remembers the commit up to which the user has looked at the code.
        "mark_looked" MarkLooked { folder: EnginePath, run: String, commit: String } -> () =
            ops::seen::mark_looked(&*session.run(&folder, &run)?, &commit);
        /// A file stays seen for as long as it has this content.
        "mark_seen" MarkSeen { folder: EnginePath, run: String, path: String, content: String, seen: bool } -> () =
            ops::seen::mark_seen(&*session.run(&folder, &run)?, &path, &content, seen);
        /// The steps that the code can be rewound to, oldest first within each lane.
        "code_steps" GetCodeSteps { folder: EnginePath, run: String } -> Vec<TurnCommit> =
            query::changes::steps(&*session.run(&folder, &run)?);
        /// Where comments belong in the diff between these two ends, in the same order.
        "locate" Locate { folder: EnginePath, run: String, from: String, to: String, comments: Vec<Comment> } -> Vec<Anchor> =
            query::threads::locate(&*session.run(&folder, &run)?, from, to, &comments);
        "proposal" GetProposal { folder: EnginePath, run: String, into: Option<String> } -> Proposal =
            query::proposal::of(&*session.run(&folder, &run)?, into.as_deref());
        /// This walks every worktree to measure it, so it is slow.
        "worktrees" ListWorktrees { folder: EnginePath } -> Vec<WorktreeInfo> =
            query::worktrees::list(&session.repository(&folder)?);
        /// The variables that a run's programs get, for a terminal of the user's.
        "environment" GetEnvironment { folder: EnginePath, run: String } -> Vec<(String, String)> =
            query::preview::environment(&session.subject(&folder, &run)?);
        "preview_start" PreviewStart { folder: EnginePath } -> StartPreview =
            query::start::preview(&session.repository(&folder)?);
        /// What this repository and its workspace ask of the sandbox, and the user has not agreed to. With `all`, also
        /// what `TRIPDECK_TRUST` agrees to.
        "widenings" GetWidenings { folder: EnginePath, all: bool } -> Vec<Widening> =
            query::access::widenings(&ticket::projects(&session.engine().host, &session.path(&folder)?)?, all);
        /// The command line that opens a shell in a role's sandbox. Further words are a command to run there instead.
        "shell" GetShell { folder: EnginePath, run: String, role: Option<String> } -> Vec<String> =
            ops::shell::command(&*session.run(&folder, &run)?, role.as_deref());
        /// Whether no run has been set going here yet.
        "is_first_run" IsFirstRun { folder: EnginePath } -> bool = query::start::is_first(&session.repository(&folder)?);

        /// Starts the run's product. It lasts no longer than this session's process.
        "try_out" TryOut { folder: EnginePath, run: String } -> () = ops::preview::start(&session.repository(&folder)?, &run);
        "end_tryout" EndTryout { folder: EnginePath, run: String } -> () = session.run(&folder, &run)?.preview().end();
        "tryout" GetTryout { folder: EnginePath, run: String } -> Option<Tryout> =
            Ok(query::preview::status(&*session.run(&folder, &run)?));
        "tryout_log" GetTryoutLog { folder: EnginePath, run: String, cursor: u32 } -> TranscriptPage =
            query::preview::log(&*session.run(&folder, &run)?, cursor);
        /// Connects to one of the product's ports, for a client on another machine. Answers with the connection's number.
        "port_open" PortOpen { folder: EnginePath, run: String, port: u16 } -> u32 =
            session.tunnels().open(query::preview::status(&*session.run(&folder, &run)?), port);
        /// Waits for what the product sends next, in Base64. It answers with nothing once that has ended.
        "port_read" PortRead { connection: u32 } -> Option<String> = session.tunnels().read(connection);
        /// Without `base64`, the product is told that nothing more will come.
        "port_write" PortWrite { connection: u32, base64: Option<String> } -> () = session.tunnels().write(connection, base64.as_deref());
        "port_close" PortClose { connection: u32 } -> () = session.tunnels().close(connection);
        /// The run's commits, for a repository on another machine that has the commits in `known`, and nothing
        /// before those in `shallow`.
        "pack" GetPack { folder: EnginePath, run: String, lane: Option<String>, known: Vec<String>, shallow: Vec<String> } -> Pack =
            query::pack::of(&*session.run(&folder, &run)?, lane.as_deref(), &known, &shallow);

        /// Reads each of its pull requests from the forge, and stores what they ask for.
        "read_pull_request" ReadPullRequest { folder: EnginePath, run: String } -> Vec<Remark> =
            ops::pr_feedback::read(&*session.run(&folder, &run)?);

        "backlog" GetBacklog { folder: EnginePath } -> BacklogView = backlog::view::of(&session.repository(&folder)?);
        /// Starts a dispatcher in the place of one that has died.
        "wake_backlog" WakeBacklog { folder: EnginePath } -> () = backlog::night::wake(&session.repository(&folder)?);
        /// The runs that wait to be merged, oldest first.
        "ready_runs" ReadyRuns { folder: EnginePath } -> Vec<String> = backlog::queue::ready(&session.repository(&folder)?);
        /// Which of these runs are finished, and would conflict with each other.
        "conflicts" GetConflicts { folder: EnginePath, runs: Vec<String> } -> Vec<Conflict> = Ok(query::conflicts::of(&session.repository(&folder)?, &runs));
        /// What came of every run, and what it took. Discarded ones are among them.
        "outcomes" GetOutcomes { folder: EnginePath } -> Vec<RunOutcome> = backlog::report::history(&session.repository(&folder)?);

        "settings" GetSettings { folder: EnginePath } -> SettingsView = ops::settings::of_project(&session.repository(&folder)?);
        /// The set-up and the checks that a reload would give a run, for each of its repositories.
        "run_commands" GetRunCommands { folder: EnginePath, run: String } -> Vec<Commands> =
            ops::settings::commands::of_run(&session.run(&folder, &run)?);
        /// Of the user's own file, only the roles, the agents and the sandbox apply.
        "user_settings" GetUserSettings {} -> SettingsView = ops::settings::of_user(session.engine());

        /// A repository's settings as text, which works when they cannot be read. Without `folder`, the user's own.
        "settings_text" GetSettingsText { folder: Option<EnginePath> } -> String =
            ops::settings::text(session.engine(), session.root(&folder)?.as_deref());

        /// Those that are installed, or that the repository switches on. With `offers`, also those that come with Tripdeck.
        "plugins" ListPlugins { folder: Option<EnginePath>, offers: bool } -> Vec<PluginEntry> =
            ops::plugins::list(&session.engine().host, session.repository_if_any(&folder)?.as_ref(), offers);
        "first_party_plugins" FirstPartyPlugins {} -> Vec<String> = Ok(ops::plugins::first_party(&session.engine().host));
        /// Reads a plugin, and installs nothing. `source` is an HTTPS address, the name of one that comes with
        /// Tripdeck, or a path on the engine's machine, from `folder`. With `name`, any other plugin is refused.
        "inspect_plugin" InspectPlugin { folder: Option<EnginePath>, source: String, sha256: Option<String>, name: Option<String> } -> PluginOffer =
            session.inspect_plugin(&folder, &source, sha256.as_deref(), name.as_deref());
        /// The same for a file from the client's machine.
        "inspect_plugin_file" InspectPluginFile { file: Upload, sha256: Option<String>, name: Option<String> } -> PluginOffer =
            session.inspect_plugin_file(&file, sha256.as_deref(), name.as_deref());
        /// Inspects each one that the `tripdeck.toml` of this repository or folder names, and that is not installed.
        /// With `base`, those of that commit, as `check_branch` needs them.
        "missing_plugins" MissingPlugins { folder: EnginePath, base: Option<String> } -> Vec<MissingPlugin> =
            session.missing_plugins(&folder, base.as_deref());
        /// What an installed plugin would say of a run. Without `settings`, those of its table apply.
        "try_plugin" TryPlugin { folder: EnginePath, name: String, settings: Option<String>, run: String } -> PluginTrial =
            ops::plugin_trials::on_run(&session.run(&folder, &run)?, &name, settings.as_deref());
        /// What it would have said of each of the latest commits on `HEAD`: 200, unless `commits` says otherwise.
        /// `settings` replace those of its table, and `assignments` change single ones, each as `KEY=VALUE`.
        "replay_plugin" ReplayPlugin { folder: EnginePath, name: String, settings: Option<String>, assignments: Option<Vec<String>>, commits: Option<u32> } -> Replay =
            ops::replay::run(&session.repository(&folder)?, &name, settings.as_deref(), &assignments.unwrap_or_default(), commits);
        /// Tries a rule, in TOML, on the change that a comment is about and on the latest commits.
        "try_rule" TryRule { folder: EnginePath, run: String, comment: Comment, rule: String } -> RuleTrial =
            ops::never_again::try_out(&session.run(&folder, &run)?, &comment, &rule);
        /// What the validators that are switched on now find in a run. They do not see another tool's.
        "validate_run" ValidateRun { folder: EnginePath, run: String } -> Vec<PluginFinding> =
            ops::plugin_trials::validate(&session.subject(&folder, &run)?);
        /// The same for what `HEAD` has changed since it left `base`. With `evidence`, the base's checks judge it too.
        /// The rules are those of `base`, unless `rules` names another commit.
        "check_branch" CheckBranch { folder: EnginePath, base: String, evidence: Option<bool>, rules: Option<String> } -> BranchCheck =
            ops::branch_check::run(&session.repository(&folder)?, &base, rules.as_deref(), evidence == Some(true));
        "build_plugin" BuildPlugin { project: EnginePath } -> PluginVersion =
            ops::plugin_trials::build(&session.engine().host, &session.path(&project)?);
        /// Puts the project's cases to the plugin with this digest, which was inspected, or else to a new build.
        "test_plugin" TestPlugin { project: EnginePath, digest: Option<String> } -> Vec<CaseResult> = {
            let plugin = digest.map(|digest| session.inspected(&digest)).transpose()?;
            ops::plugin_trials::test(&session.engine().host, &session.path(&project)?, plugin, &trip::example_scene())
        };

        /// The project's own, and those that come with Tripdeck.
        "workflows" ListWorkflows { folder: EnginePath } -> Vec<WorkflowInfo> = Ok(workflow::list(&session.repository(&folder)?));
        /// Loads one by its name, or from a `.toml` file. It is refused if it is unsound.
        "workflow" GetWorkflow { folder: EnginePath, workflow: String } -> WorkflowInfo =
            crate::kinds::workflow::check(session.repository(&folder).ok().as_ref(), &session.path(&folder)?, &workflow);

        /// Where a loop's mailbox is or would be. `dir` starts at `folder`.
        "find_mailbox" FindMailbox { folder: EnginePath, dir: Option<String> } -> MailboxPlace =
            Ok(loops::find_mailbox(&session.engine().host, &session.path(&folder)?, dir.as_deref()));
        /// The workspace around a folder. With `ensure`, its folders are made.
        "workspace" GetWorkspace { folder: EnginePath, ensure: bool } -> WorkspaceInfo =
            ticket::workspace_info(&session.engine().host, &session.path(&folder)?, ensure);
    }

    changes {
        "resolve_threads" ResolveThreads { folder: EnginePath, run: String, ids: Vec<u32>, resolved: bool } -> () =
            crate::run::threads::set_resolved(&*session.run(&folder, &run)?, &ids, resolved);
        /// Agrees to these.
        "trust" Trust { folder: EnginePath, digests: Vec<String> } -> () =
            ticket::projects(&session.engine().host, &session.path(&folder)?)?.iter().try_for_each(|trust| ops::access::agree(trust, &digests));
        /// Takes back every agreement and grant there, and forgets the hosts that were learned.
        "forget_trust" ForgetTrust { folder: EnginePath } -> () =
            ticket::projects(&session.engine().host, &session.path(&folder)?)?.iter().try_for_each(crate::config::Trust::forget);

        /// Lets the turns in flight finish, and starts no more. Says whether the run was running.
        "pause" Pause { folder: EnginePath, run: String } -> bool = ops::control::pause(&*session.run(&folder, &run)?);
        /// The same for every run on this machine.
        "pause_all" PauseAll {} -> () = crate::exec::pause_all(&session.engine().host);
        /// Cancels an operation on the run, and answers when that has ended. Its turns go on.
        "cancel" Cancel { folder: EnginePath, run: String } -> () = ops::control::cancel(&session.repository(&folder)?, &run);
        /// Cancels an operation on the run, ends its turns, and answers when nothing of it is left running.
        "stop" Stop { folder: EnginePath, run: String } -> () = ops::control::stop(&session.repository(&folder)?, &run);

        /// They no longer call for the user, until somebody adds to them.
        "set_remarks_aside" SetRemarksAside { folder: EnginePath, run: String, ids: Vec<String> } -> () =
            ops::pr_feedback::set_aside(&*session.run(&folder, &run)?, &ids);

        /// All are added, or none. Answers with their names.
        "add_tasks" AddTasks { folder: EnginePath, tasks: Vec<NewTask> } -> Vec<String> = backlog::tasks::add(&session.repository(&folder)?, &tasks);
        /// Adds a task for each item of a Markdown list.
        "import_tasks" ImportTasks { folder: EnginePath, file: Upload, options: TaskOptions } -> AddedTasks =
            backlog::import::from_file(&session.repository(&folder)?, &file, &options);
        /// The same for each open issue with a label.
        "import_issues" ImportIssues { folder: EnginePath, label: String, options: TaskOptions } -> AddedTasks =
            backlog::import::from_issues(&session.repository(&folder)?, &label, &options);
        "edit_task" EditTask { folder: EnginePath, task: String, text: String, options: TaskOptions } -> () =
            backlog::tasks::edit(&session.repository(&folder)?, &task, &text, &options);
        /// With no `before`, it goes last.
        "move_task" MoveTask { folder: EnginePath, task: String, before: Option<String> } -> () =
            backlog::tasks::reorder(&session.repository(&folder)?, &task, before.as_deref());
        "hold_tasks" HoldTasks { folder: EnginePath, tasks: Vec<String> } -> () = backlog::tasks::hold(&session.repository(&folder)?, &tasks);
        /// Accepts those that were proposed, lets go of those that were held, and tries again those that were given up.
        "release_tasks" ReleaseTasks { folder: EnginePath, tasks: Vec<String> } -> () = backlog::tasks::release(&session.repository(&folder)?, &tasks);
        "drop_tasks" DropTasks { folder: EnginePath, tasks: Vec<String> } -> () = backlog::tasks::drop_all(&session.repository(&folder)?, &tasks);
        /// Answers once a dispatcher is at work, with what the user should know before they leave.
        "run_backlog" RunBacklog { folder: EnginePath, options: NightOptions } -> Vec<String> = backlog::night::run(&session.repository(&folder)?, &options, &session.now());
        "pause_backlog" PauseBacklog { folder: EnginePath } -> () = backlog::night::pause(&session.repository(&folder)?);
        /// Puts runs into the merge queue, in this order. Answers with what the user should know.
        "join_queue" JoinQueue { folder: EnginePath, runs: Vec<String>, options: MergeOptions, seen: Option<Vec<String>> } -> Vec<String> =
            backlog::queue::join(&session.repository(&folder)?, &runs, &options, seen.as_deref());
        "leave_queue" LeaveQueue { folder: EnginePath, run: String } -> () = backlog::queue::leave(&session.repository(&folder)?, &run);
        /// `since` is as in `7d`, `2026-03-01` or `all`. Without it, that is the last report that had `is_look`.
        "report" GetReport { folder: EnginePath, since: Option<String>, is_look: bool } -> Report =
            backlog::report::of(&session.repository(&folder)?, since.as_deref(), is_look, &session.now());

        /// Writes what differs between `before` and `after`, if the file is then still valid.
        "save_settings" SaveSettings { folder: EnginePath, before: Settings, after: Settings } -> () =
            ops::settings::save_project(&session.repository(&folder)?, &before, &after);
        /// Writes those that differ to the settings of its repository or its workspace. The run takes them at a reload.
        "save_run_commands" SaveRunCommands { folder: EnginePath, run: String, before: Vec<Commands>, after: Vec<Commands> } -> () =
            ops::settings::commands::save(&session.run(&folder, &run)?, &before, &after);
        "save_user_settings" SaveUserSettings { before: Settings, after: Settings } -> () =
            ops::settings::save_user(session.engine(), &before, &after);

        /// Replaces that text, if it is still `before` and `after` is valid.
        "save_settings_text" SaveSettingsText { folder: Option<EnginePath>, before: String, after: String } -> () =
            ops::settings::save_text(session.engine(), session.root(&folder)?.as_deref(), &before, &after);
        /// Adds one of the diagnosis's other agents to the user's own settings.
        "add_agent" AddAgent { name: String } -> () = ops::settings::add_agent(session.engine(), &name);

        /// Installs the very bytes that this session has inspected.
        "install_plugin" InstallPlugin { digest: String } -> () = session.inspected(&digest)?.install(&session.engine().host);
        /// The same, and moves the repository's `source` and `sha256` to this version.
        "upgrade_plugin" UpgradePlugin { folder: EnginePath, digest: String } -> () =
            ops::plugin_tables::upgrade(&session.repository(&folder)?, &session.inspected(&digest)?);
        /// Uninstalls every version. Runs keep their copies, and a table that names it stays, to block new ones.
        "remove_plugin" RemovePlugin { name: String } -> () = ops::plugins::remove(&session.engine().host, &name);
        /// Switches a plugin on, or replaces its settings, which are the text of a JSON object.
        "enable_plugin" EnablePlugin { folder: EnginePath, name: String, settings: String } -> () =
            ops::plugin_tables::enable(&session.repository(&folder)?, &name, &settings);
        /// Switches a plugin on, and changes only the settings that are given, each as `KEY=VALUE`.
        "set_plugin" SetPlugin { folder: EnginePath, name: String, assignments: Vec<String> } -> () =
            ops::plugin_tables::set(&session.repository(&folder)?, &name, &assignments);
        "disable_plugin" DisablePlugin { folder: EnginePath, name: String } -> () =
            ops::plugin_tables::disable(&session.repository(&folder)?, &name);
        /// Adds it to the rules of the repository that the comment is in, and installs and enables `rules` if need be.
        "add_rule" AddRule { folder: EnginePath, run: String, comment: Comment, rule: String } -> AddedRule =
            ops::never_again::add(&session.run(&folder, &run)?, &comment, &rule);
        /// Lets one of its findings through, with a commit on `HEAD` that changes no file.
        "waive_on_branch" WaiveOnBranch { folder: EnginePath, base: String, finding: String, reason: String, evidence: Option<bool> } -> Waiver =
            ops::branch_check::waive::give(&session.repository(&folder)?, &base, &finding, &reason, evidence == Some(true));
        "withdraw_on_branch" WithdrawOnBranch { folder: EnginePath, base: String, waiver: String } -> () =
            ops::branch_check::waive::withdraw(&session.repository(&folder)?, &base, &waiver);
        /// Writes a working plugin into an empty folder, and answers with its name.
        "new_plugin" NewPlugin { project: EnginePath } -> String = crate::plugins::author::new_plugin(&session.path(&project)?);

        "init_workspace" InitWorkspace { folder: EnginePath } -> WorkspaceInfo =
            ticket::init_workspace(&session.engine().host, &session.path(&folder)?);
    }

    operations {
        /// Tries the commands that the project's files call for, and writes a first `tripdeck.toml` unless there is one.
        "init" Init { folder: EnginePath } -> Initialized = ops::init::run(&session.repository(&folder)?);
        /// Each start answers once the run's runner holds its lock.
        "start_trip" StartTrip { folder: EnginePath, new: NewTrip } -> RunSummary = trip::start(&session.repository(&folder)?, &new);
        /// A loop with a worktree, no plan and one iteration.
        "start_fix" StartFix { folder: EnginePath, new: NewFix } -> RunSummary = loops::start_fix(&session.repository(&folder)?, &new);
        /// Writes a mailbox, and starts nothing.
        "init_loop" InitLoop { folder: EnginePath, new: NewLoop } -> RunSummary = loops::init(&session.repository(&folder)?, &new);
        /// Writes a mailbox and sets it going. If it cannot run, nothing is made.
        "start_loop" StartLoop { folder: EnginePath, new: NewLoop, once: bool } -> RunSummary =
            loops::start(&session.repository(&folder)?, &new, once);
        /// Sets the mailbox at `dir` going, whoever wrote it. With `worktree` it first gets one of its own.
        /// Answers with its summary if there is nothing to run.
        "run_mailbox" RunMailbox { folder: EnginePath, dir: String, worktree: bool, once: bool } -> Option<RunSummary> =
            loops::run_mailbox(&session.repository(&folder)?, &dir, worktree, once);
        /// The same for a loop that is listed.
        "run_loop" RunLoop { folder: EnginePath, run: String, once: bool } -> () = loops::run(&session.repository(&folder)?, &run, once);
        /// `folder` may be a workspace's own. The first lane's repository keeps the run.
        "start_ticket" StartTicket { folder: EnginePath, new: NewTicket } -> Started =
            ticket::start(session.engine(), &session.path(&folder)?, &new);
        "start_workflow" StartWorkflow { folder: EnginePath, new: NewWorkflowRun } -> RunSummary =
            workflow::start(&session.repository(&folder)?, &new);
        /// Has the reviewer review a pull request, in a detached worktree at its head.
        "review_pull_request" ReviewPullRequest { folder: EnginePath, repo: Option<String>, number: u32, choices: Choices } -> Started =
            ticket::review_pull_request(session.engine(), &session.path(&folder)?, repo.as_deref(), number, choices);
        /// Makes a scratch repository, and starts a scripted run in it.
        "rehearse" Rehearse { kind: Kind } -> Started = rehearsal::start(session.engine(), kind);

        /// The same for any workflow, which is a name or a `.toml` file.
        "rehearse_workflow" RehearseWorkflow { folder: EnginePath, workflow: String } -> Started = {
            let found = crate::kinds::workflow::check(session.repository(&folder).ok().as_ref(), &session.path(&folder)?, &workflow)?;
            rehearsal::start_workflow(session.engine(), &found.name, &found.text)
        };
        /// The same with a backlog of scripted tasks, which it sets going.
        "rehearse_night" RehearseNight {} -> RepositoryInfo = rehearsal::start_night(session.engine());

        /// Has an agent split a goal into tasks, which are held until they are released.
        "propose_tasks" ProposeTasks { folder: EnginePath, goal: String, options: TaskOptions } -> AddedTasks =
            backlog::proposal::run(&session.repository(&folder)?, &goal, &options);
        /// Has an agent draft the rule that would have spared a comment on code. Nothing is written.
        "draft_rule" DraftRule { folder: EnginePath, run: String, comment: Comment, agent: Option<String> } -> RuleDraft =
            ops::never_again::draft(&session.run(&folder, &run)?, &comment, agent);
        /// For the dispatcher.
        "make_move" MakeMove { folder: EnginePath, kind: MoveKind, name: String } -> () = backlog::moves::make(&session.repository(&folder)?, kind, &name);
        /// Resumes every interrupted run, and a backlog that was cut short. Answers with those runs.
        "carry_on" CarryOn { folder: EnginePath } -> Vec<String> = backlog::night::carry_on(&session.repository(&folder)?);

        /// Resumes a run with another budget, limit or agent. One that is running first finishes its turns in flight.
        "adjust" Adjust { folder: EnginePath, run: String, adjustment: Adjustment, reload: bool } -> () =
            ops::adjust::run(&session.repository(&folder)?, &run, &adjustment, reload);
        /// Reads `[agents]`, `[roles]` and `[limits]` again, or with `reload` everything, and goes on.
        "resume" Resume { folder: EnginePath, run: String, reload: bool } -> () =
            ops::control::resume(&session.repository(&folder)?, &run, reload);
        /// Stores a request, if the run's protocol would take it, and wakes the run.
        "ask" Ask { folder: EnginePath, run: String, request: Request, seen: Option<String> } -> () =
            ops::requests::ask(&session.repository(&folder)?, &run, &request, seen.as_deref());
        /// Grants what its sandbox has refused. Answers with whether it goes on, since it waited for just that.
        "grant" GrantAccess { folder: EnginePath, run: String, grants: Vec<Grant>, scope: GrantScope } -> bool =
            ops::access::grant(&session.repository(&folder)?, &run, &grants, scope);
        /// Lets one of its findings through, by its id. A run that only findings block goes on once none is left.
        "waive" Waive { folder: EnginePath, run: String, finding: String, reason: String } -> Waived =
            ops::waivers::give(&session.repository(&folder)?, &run, &finding, &reason);
        /// The finding blocks the run and its merge again.
        "withdraw_waiver" WithdrawWaiver { folder: EnginePath, run: String, waiver: String } -> () =
            ops::waivers::withdraw(&session.repository(&folder)?, &run, &waiver);
        /// The worktree is the user's once the turns in flight are over, and nothing starts until they hand it back.
        "take_over" TakeOver { folder: EnginePath, run: String } -> () = ops::takeover::begin(&session.repository(&folder)?, &run);
        /// The runner commits the user's edits as theirs, and repeats whatever those have made stale.
        "hand_back" HandBack { folder: EnginePath, run: String } -> () = ops::takeover::end(&session.repository(&folder)?, &run);
        /// Cancels a turn in flight, which starts again with the note and loses no attempt. Answers with its title.
        "redo" Redo { folder: EnginePath, run: String, turn: Option<String>, note: String } -> String =
            ops::redo::turn(&session.repository(&folder)?, &run, turn.as_deref(), &note);
        /// Sets the code back to a step. Answers with the ref that saves the later work.
        "rewind" Rewind { folder: EnginePath, run: String, step: String, note: Option<String> } -> String =
            ops::rewind::to(&session.repository(&folder)?, &run, &step, note.as_deref());
        /// Has the runner take in a base that has moved.
        "update" Update { folder: EnginePath, run: String, fetch: bool } -> Updated =
            ops::update::one(&session.repository(&folder)?, &run, fetch);
        /// Every run that is neither merged nor removed. One that cannot be updated keeps no other from it.
        "update_all" UpdateAll { folder: EnginePath, fetch: bool } -> Vec<Updated> = ops::update::all(&session.repository(&folder)?, fetch);
        /// Has the builder merge a branch into the run, and resolve the conflicts.
        "resolve_conflicts" ResolveConflicts { folder: EnginePath, run: String, into: Option<String> } -> () =
            ops::update::resolve(&session.repository(&folder)?, &run, into.as_deref());
        "merge" Merge { folder: EnginePath, run: String, options: MergeOptions, seen: Option<String> } -> Merged =
            ops::merge::run(&session.repository(&folder)?, &run, &options, seen.as_deref());
        /// Takes a merged run out of its base again. Answers with the commit that does.
        "revert" Revert { folder: EnginePath, run: String } -> Merged = ops::merge::revert(&session.repository(&folder)?, &run);
        /// Answers with the address of each lane's, or with what is left to do.
        "open_pull_request" OpenPullRequest { folder: EnginePath, run: String, options: PullRequestOptions, seen: Option<String> } -> Proposed =
            ops::pull_request::open(&session.repository(&folder)?, &run, options, seen.as_deref());
        /// Makes one follow-up of these remarks, whose code is pushed to the same pull request.
        "act_on_remarks" ActOnRemarks { folder: EnginePath, run: String, ids: Vec<String> } -> () =
            ops::pr_feedback::act_on(&session.repository(&folder)?, &run, &ids);
        /// Removes its worktrees, and loses nothing.
        "remove" Remove { folder: EnginePath, run: String } -> Removal = ops::removal::remove(&session.repository(&folder)?, &run);
        /// Brings back its worktrees, and whichever documents are missing.
        "restore" Restore { folder: EnginePath, run: String } -> () = ops::removal::restore(&session.repository(&folder)?, &run);
        /// Forgets it. Work that its base lacks stays under a ref.
        "discard" Discard { folder: EnginePath, run: String } -> Discarded = ops::discard::run(&session.repository(&folder)?, &run);
        /// Runs one of the trip scripts, as in `read-plan`. An argument that is left out is empty.
        "trip_script" TripScript { folder: EnginePath, script: String, arguments: Vec<String> } -> ScriptOutcome =
            trip::run_script(session.engine(), &session.path(&folder)?, &script, &arguments);
        /// Finishes or undoes the operations whose processes have died. Every other method does this first.
        "recover" Recover { folder: EnginePath } -> () = session.repository(&folder).map(drop);
    }
}
