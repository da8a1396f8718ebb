//! Plays a chat straight to `collision-guard serve`, with no Claude Code in between.
//!
//! It sends the requests that the hooks module would. That serves to time the binary alone, and to
//! fill a ledger with far more chats than could really be started.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rig::World;
use serde_json::{Value, json};

use super::setup::Setup;
use super::times::milliseconds_since;

/// The hooks module cannot send a longer text.
const MOST_SENT_BYTES: usize = 4_000_000;

/// A chat that is open until this is dropped.
pub struct DirectChat<'a> {
    /// The chat's id, which is also its session and its name. Change it to speak as another chat.
    pub id: String,
    world: &'a World,
    child: Child,
    replies: BufReader<ChildStdout>,
    requests_sent: u64,
}

/// A reply, and how long it took to come.
pub struct TimedReply {
    reply: Value,
    pub milliseconds: f64,
}

impl TimedReply {
    /// Fails unless the reply has this field, so that no row times the wrong outcome.
    pub fn expect_field(self, field: &str) -> Result<Self> {
        ensure!(self.has_field(field), "expected {field:?} in {}", self.reply);
        Ok(self)
    }

    fn has_field(&self, field: &str) -> bool {
        !self.reply[field].is_null()
    }
}

impl<'a> DirectChat<'a> {
    pub fn start(setup: &Setup, world: &'a World, id: &str) -> Result<Self> {
        let mut command = world.command(&setup.binary);
        command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let replies = BufReader::new(child.stdout.take().context("a pipe")?);
        Ok(Self { id: id.into(), world, child, replies, requests_sent: 0 })
    }

    /// Starts a chat that has uncommitted work in `peer.js`, so that there is something to guard.
    pub fn start_peer(setup: &Setup, world: &'a World) -> Result<Self> {
        let mut peer = Self::start(setup, world, "peer")?;
        peer.write("peer.js", "peer();\n")?;
        Ok(peer)
    }

    /// The process id of its `collision-guard serve`.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Sends one request and waits for the reply.
    pub fn request(&mut self, op: Value) -> Result<TimedReply> {
        self.requests_sent += 1;
        let chat = json!({
            "id": self.id,
            "session": self.id,
            "name": self.id,
            "cwd": self.world.checkout(),
        });
        let request = format!("{}\n", json!({ "id": self.requests_sent, "chat": chat, "op": op }));

        let mut line = String::new();
        let start = Instant::now();
        self.child.stdin.as_mut().context("a pipe")?.write_all(request.as_bytes())?;
        self.replies.read_line(&mut line)?;
        let milliseconds = milliseconds_since(start);

        let reply: Value = serde_json::from_str(&line).context("the binary gave no reply")?;
        ensure!(reply["failure"].is_null(), "the guard failed: {reply}");
        Ok(TimedReply { reply, milliseconds })
    }

    /// Sends a heartbeat. The binary answers one only when it has no background work left.
    pub fn heartbeat(&mut self) -> Result<TimedReply> {
        self.request(json!({ "beat": {} }))
    }

    /// Plays a Write call. The file is written if the guard allows it.
    pub fn write(&mut self, file: &str, content: &str) -> Result<TimedReply> {
        let world = self.world;
        let check = json!({ "tool": "Write", "path": world.checkout().join(file) });
        self.tool_call(check, json!({ "content": content }), || world.write(file, content))
    }

    /// Plays an Edit call. The file is edited if the guard allows it.
    pub fn edit(&mut self, file: &str, old: &str, new: &str) -> Result<TimedReply> {
        let world = self.world;
        let check = json!({ "tool": "Edit", "path": world.checkout().join(file) });
        let input = json!({ "old_string": old, "new_string": new });
        self.tool_call(check, input, || world.write(file, world.read(file).replacen(old, new, 1)))
    }

    /// Plays a Bash call. The guard judges the command, but it is not run.
    pub fn bash(&mut self, command: &str) -> Result<TimedReply> {
        self.tool_call(json!({ "tool": "Bash", "command": command }), Value::Null, || {})
    }

    /// Plays a script, whose effect on the files `run` has. Returns when all that is recorded.
    pub fn script(&mut self, run: impl FnOnce()) -> Result<()> {
        let check = json!({ "tool": "Bash", "command": "sh script.sh" });
        self.tool_call(check, Value::Null, run)?.expect_field("done")?;
        Ok(())
    }

    /// Has a call checked. If it may run, calls `run_tool` and waits until that is recorded.
    /// Returns the verdict, with the time that the call would have waited for it.
    fn tool_call(
        &mut self,
        mut check: Value,
        input: Value,
        run_tool: impl FnOnce(),
    ) -> Result<TimedReply> {
        let call_id = format!("call{}", self.requests_sent);
        check["call"] = json!(call_id);
        let mut verdict = self.request(json!({ "check": check }))?;

        // The tool's input can be large, so it is sent only when the binary asks for it.
        if verdict.reply["more"] == true {
            let first_wait = verdict.milliseconds;
            check["input"] = input.clone();
            verdict = self.request(json!({ "check": check }))?;
            verdict.milliseconds += first_wait;
        }

        if verdict.has_field("done") {
            run_tool();
            let is_too_long =
                input["content"].as_str().is_some_and(|text| text.len() > MOST_SENT_BYTES);
            let input = if is_too_long { json!({}) } else { input };
            self.request(json!({ "done": { "call": call_id, "input": input } }))?;
        }
        Ok(verdict)
    }
}

impl Drop for DirectChat<'_> {
    fn drop(&mut self) {
        // `wait` first closes the child's input, which is its signal to exit.
        self.child.wait().ok();
    }
}
