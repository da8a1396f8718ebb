//! Runs the real Codex in a [`World`], against a scripted model.
//!
//! As with Claude Code, the model holds back each answer until the test gives one. But Codex reads
//! the model's address from one file, so all chats share a server, and their first prompts tell
//! their requests apart.

use std::ffi::OsStr;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;

use serde_json::{Value, json};

use crate::api::{Request, text_of};
use crate::chat::{self, ENTER};
use crate::npm;
use crate::screen::Screen;
use crate::terminal::Terminal;
use crate::watched::Watched;
use crate::world::World;

/// The version of Codex that the tests run.
pub const PINNED_CODEX: &str = "0.177.4";

const CODE_MODEL: &str = "gpt-6.3-astra";
const PLAIN_MODEL: &str = "gpt-5.5";

/// How a model calls tools.
#[derive(Clone, Copy)]
enum Tools {
    /// From JavaScript, which Codex calls code mode.
    InCode,
    Plain,
}

/// Codex in one world.
pub struct Codex<'w> {
    world: &'w World,
    program: PathBuf,
    /// The requests that no chat has taken yet, the oldest first.
    inbox: Watched<Vec<Request>>,
    tools: Tools,
}

impl<'w> Codex<'w> {
    /// Codex with no plugin yet.
    pub fn new(world: &'w World) -> Self {
        let program = npm::codex(PINNED_CODEX).unwrap_or_else(|error| panic!("{error:#}"));
        let codex = Codex { world, program, inbox: Watched::new(Vec::new()), tools: Tools::InCode };
        codex.write_config(&codex.listen());
        codex
    }

    /// Installs the plugin as a user does. `source` is what follows `marketplace add`.
    pub fn with_installed(self, source: &[impl AsRef<OsStr>]) -> Self {
        World::run(self.command().args(["plugin", "marketplace", "add"]).args(source));
        World::run(self.command().args(["plugin", "add", "collision-guard@collision-guard"]));
        self
    }

    /// Changes to a model that calls each tool by itself. An interactive chat would offer to change
    /// back, so this is for [`Codex::exec`].
    pub fn with_plain_tools(self) -> Self {
        let config = self.world.read(self.config_file());
        self.world.write(self.config_file(), config.replace(CODE_MODEL, PLAIN_MODEL));
        Codex { tools: Tools::Plain, ..self }
    }

    /// Starts the model's server, and returns its URL.
    fn listen(&self) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
        let url = format!("http://{}/v1", listener.local_addr().unwrap());
        let inbox = self.inbox.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                if let Ok(Some(request)) = Request::read(stream, "/v1/responses") {
                    inbox.with(|waiting| waiting.push(request));
                }
            }
        });
        url
    }

    /// `/tmp` is left out of the sandbox, so that this home is read-only there, as a real one is.
    fn write_config(&self, url: &str) {
        let checkout = json!(self.world.checkout());
        let config = format!(
            r#"
model = "{CODE_MODEL}"
model_provider = "scripted"
sandbox_mode = "workspace-write"
chatgpt_base_url = "{url}"
check_for_update_on_startup = false
analytics.enabled = false
features.daemon_auto_start = false
sandbox_workspace_write.exclude_slash_tmp = true

[model_providers.scripted]
name = "scripted"
base_url = "{url}"
wire_api = "responses"
env_key = "DUMMY_KEY"

[projects.{checkout}]
trust_level = "trusted"
"#
        );
        self.world.write(self.config_file(), config);
    }

    fn config_file(&self) -> PathBuf {
        self.world.home().join(".codex/config.toml")
    }

    /// Adds a hook that approves each request to leave the sandbox. The dialog for that drops the
    /// keys that come too early, and does not show when it is ready.
    /// `meanwhile` is a shell command for what the person does before they approve.
    pub fn approving_everything(self, meanwhile: &str) -> Self {
        let approval =
            json!({ "hookEventName": "PermissionRequest", "decision": { "behavior": "allow" } });
        let command = format!("{meanwhile}\necho '{}'", json!({ "hookSpecificOutput": approval }));
        self.with_own_hooks(&["PermissionRequest"], &command)
    }

    /// Makes the person's own hooks run `command` at each of these events, and do nothing else.
    pub fn with_own_hooks(self, events: &[&str], command: &str) -> Self {
        let mut file = json!({ "hooks": {} });
        for event in events {
            file["hooks"][event] =
                json!([{ "hooks": [{ "type": "command", "command": command }] }]);
        }
        self.world.write(self.world.home().join(".codex/hooks.json"), file.to_string());
        self
    }

    /// Saves what "Trust all and continue" saves, since that dialog drops early keys too.
    pub fn with_trusted_hooks(self) -> Self {
        let mut config = self.world.read(self.config_file());
        for hook in self.list_hooks() {
            config += &format!("\n[hooks.state.{}]\n", hook["key"]);
            // A plugin's hook has a second hash, which covers the plugin's files.
            let hashes = hook["currentHash"].as_str().expect("a hash").split('/');
            for (key, hash) in ["trusted_hash", "trusted_content_hash"].into_iter().zip(hashes) {
                config += &format!("{key} = {hash:?}\n");
            }
        }
        self.world.write(self.config_file(), config);
        self
    }

    fn list_hooks(&self) -> Vec<Value> {
        let mut command = self.command();
        command.arg("app-server").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.stderr(Stdio::null()).spawn().expect("Codex starts");
        let client = json!({ "clientInfo": { "name": "rig", "version": "1" } });
        let folders = json!({ "cwds": [self.world.checkout()] });
        for (id, method, params) in [(1, "initialize", client), (2, "hooks/list", folders)] {
            let request = json!({ "id": id, "method": method, "params": params });
            writeln!(server.stdin.as_ref().unwrap(), "{request}").unwrap();
        }
        let lines = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok);
        let mut messages = lines.filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        let reply = messages.find(|message| message["id"] == 2).expect("a list of hooks");
        server.kill().ok();
        server.wait().ok();
        reply["result"]["data"][0]["hooks"].as_array().expect("a list of hooks").clone()
    }

    /// Codex, with only this world's environment.
    pub fn command(&self) -> Command {
        let mut command = self.world.command(&self.program);
        command.env("CODEX_HOME", self.world.home().join(".codex")).env("DUMMY_KEY", "dummy");
        command
    }

    /// An unattended chat.
    pub fn exec(&self, prompt: &str) -> CodexChat {
        self.launch(self.command().args(["exec", prompt]), prompt)
    }

    /// An interactive chat whose first prompt has reached the model.
    #[track_caller]
    pub fn chat(&self, prompt: &str) -> CodexChat {
        let mut chat = self.launch(self.command().arg(prompt), prompt);
        chat.model.news();
        chat
    }

    /// The daemon that interactive chats share from now on. The one that Codex would start by
    /// itself outlives the test.
    #[track_caller]
    pub fn daemon(&self) -> CodexChat {
        let mut command = self.command();
        command.args(["app-server", "--listen", "unix://"]);
        let daemon = self.launch(command.env("RUST_LOG", "codex_app_server_transport=info"), "");
        daemon.see("control socket listening");
        daemon
    }

    fn launch(&self, command: &Command, prompt: &str) -> CodexChat {
        let screen = Screen::new();
        let terminal = Terminal::run(command, screen.clone());
        let model = CodexModel {
            inbox: self.inbox.clone(),
            screen,
            prompt: prompt.to_owned(),
            tools: self.tools,
            current_request: None,
        };
        CodexChat { terminal: terminal.expect("Codex starts"), model }
    }
}

/// A running Codex, which is killed when this is dropped.
pub struct CodexChat {
    terminal: Terminal,
    /// The model's side.
    pub model: CodexModel,
}

impl CodexChat {
    /// Waits until the screen shows `text`, however it is wrapped, and returns the whole screen.
    #[track_caller]
    pub fn see(&self, text: &str) -> String {
        let is_shown = |screen: &str| chat::times_shown(screen, text) > 0;
        self.model.screen.wait_until(&format!("{text:?}"), is_shown)
    }

    /// Has the model end its turn, waits for that, and returns the whole screen.
    #[track_caller]
    pub fn finish(&mut self) -> String {
        let words = format!("Done after {} steps.", self.model.items().len());
        self.model.say(&words);
        self.see(&words);
        self.wait_until_idle()
    }

    #[track_caller]
    fn wait_until_idle(&self) -> String {
        self.model.screen.wait_until("the turn's end", |screen| !screen.contains("to interrupt"))
    }

    /// Waits for the turn to end, and enters a prompt.
    #[track_caller]
    pub fn enter(&self, text: &str) {
        self.wait_until_idle();
        self.enter_at_once(text);
    }

    /// Enters a prompt. It is pasted, since Codex takes an Enter after fast typing for a line end.
    #[track_caller]
    pub fn enter_at_once(&self, text: &str) {
        self.terminal.press(&format!("\x1b[200~{text}\x1b[201~"));
        self.see(text);
        self.terminal.press(ENTER);
    }

    /// Uses `/clear`, and gives the new chat this first prompt.
    #[track_caller]
    pub fn clear_and_enter(&mut self, prompt: &str) {
        self.enter("/clear");
        let is_cleared = |screen: &str| !screen.contains(&self.model.prompt);
        self.model.screen.wait_until("a new chat", is_cleared);
        self.model.prompt = prompt.to_owned();
        self.enter(prompt);
    }

    /// Ends the process with no warning, so that no hook runs.
    pub fn kill(mut self) {
        World::run(Command::new("sh").args(["-c", &format!("kill -KILL {}", self.pid())]));
        self.terminal.child.wait().expect("the chat can be waited for");
    }

    /// The id of the process.
    pub fn pid(&self) -> u32 {
        self.terminal.child.process_id().expect("a process id")
    }
}

/// The model's side of one chat, or of one of its subagents.
pub struct CodexModel {
    inbox: Watched<Vec<Request>>,
    screen: Screen,
    prompt: String,
    tools: Tools,
    current_request: Option<Request>,
}

impl CodexModel {
    /// Applies a patch with these lines, and returns all that the model is told.
    #[track_caller]
    pub fn patch(&mut self, lines: &str) -> String {
        let patch = json!(format!("*** Begin Patch\n{lines}\n*** End Patch\n"));
        match self.tools {
            Tools::InCode => self.start_script(&format!("text(await tools.apply_patch({patch}))")),
            Tools::Plain => self.start(
                json!({ "type": "custom_tool_call", "name": "apply_patch", "input": patch }),
            ),
        }
        self.news()
    }

    /// Runs a shell command in the sandbox, and returns all that the model is told.
    #[track_caller]
    pub fn shell(&mut self, command: &str) -> String {
        self.run(json!({ "cmd": command }))
    }

    /// The same outside the sandbox, which needs [`Codex::approving_everything`].
    #[track_caller]
    pub fn shell_outside_sandbox(&mut self, command: &str) -> String {
        self.run(json!({
            "cmd": command,
            "sandbox_permissions": "require_escalated",
            "justification": "It writes to .git",
        }))
    }

    #[track_caller]
    fn run(&mut self, mut arguments: Value) -> String {
        arguments["login"] = json!(false);
        arguments["yield_time_ms"] = json!(30_000);
        match self.tools {
            Tools::InCode => {
                self.start_script(&format!("text((await tools.exec_command({arguments})).output)"))
            }
            Tools::Plain => self.start(json!({
                "type": "function_call",
                "name": "exec_command",
                "arguments": arguments.to_string(),
            })),
        }
        self.news()
    }

    /// Runs JavaScript, which is how the model calls tools in Codex's code mode, and returns all
    /// that the model is told.
    #[track_caller]
    pub fn script(&mut self, code: &str) -> String {
        self.start_script(code);
        self.news()
    }

    #[track_caller]
    fn start_script(&mut self, code: &str) {
        let input = format!("// @exec: {{\"yield_time_ms\": 80000}}\n{code}");
        self.start(json!({ "type": "custom_tool_call", "name": "exec", "input": input }));
    }

    /// Starts a subagent with this task, and returns its side of the model.
    #[track_caller]
    pub fn spawn_subagent(&mut self, task: &str) -> CodexModel {
        let arguments = json!({ "task_name": "helper", "message": task, "fork_turns": "none" });
        self.start(json!({
            "type": "function_call",
            "namespace": "collaboration",
            "name": "spawn_agent",
            "arguments": arguments.to_string(),
        }));
        CodexModel {
            inbox: self.inbox.clone(),
            screen: self.screen.clone(),
            prompt: task.to_owned(),
            tools: self.tools,
            current_request: None,
        }
    }

    #[track_caller]
    fn start(&mut self, mut call: Value) {
        call["call_id"] = json!(format!("call_{}", self.items().len()));
        self.answer(call);
    }

    /// Ends the turn with these words.
    #[track_caller]
    pub fn say(&mut self, text: &str) {
        let content = json!([{ "type": "output_text", "text": text }]);
        self.answer(json!({ "type": "message", "role": "assistant", "content": content }));
    }

    /// Waits for the next request, and returns all of its text that follows the model's last answer.
    #[track_caller]
    pub fn news(&mut self) -> String {
        let mut texts = Vec::new();
        for item in self.items() {
            if item["role"] == "assistant" || item["name"].is_string() {
                texts.clear();
            } else {
                texts.push(text_of(item) + &text_of(&item["output"]));
            }
        }
        texts.join("\n")
    }

    /// Waits for the next request, and returns the conversation in it.
    #[track_caller]
    fn items(&mut self) -> &[Value] {
        if self.current_request.is_none() {
            self.current_request = self.inbox.wait_for(|waiting| {
                let index = waiting.iter().position(|it| is_turn_for(&self.prompt, &it.body))?;
                Some(waiting.remove(index))
            });
        }
        let Some(request) = &self.current_request else {
            panic!("the model got no request; the screen:\n{}", self.screen.text());
        };
        request.body["input"].as_array().expect("a conversation")
    }

    #[track_caller]
    fn answer(&mut self, item: Value) {
        self.items();
        let events = [
            json!({ "type": "response.output_item.done", "item": item }),
            json!({ "type": "response.completed", "response": { "id": "response" } }),
        ];
        let request = self.current_request.take().unwrap();
        request.respond_with_events(&events).expect("the chat still waits for the model");
    }
}

/// Whether `body` asks for a turn of the chat that was given `prompt`. A request that wants its
/// answer in a fixed format asks for a title or the like, and is never answered.
fn is_turn_for(prompt: &str, body: &Value) -> bool {
    let mut items = body["input"].as_array().into_iter().flatten();
    body["text"]["format"].is_null()
        && items.any(|item| item["content"].to_string().contains(prompt))
}
