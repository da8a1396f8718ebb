//! Chats played straight to `collision-guard serve`, with no Claude Code in between.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use rig::World;
use serde_json::{Value, json};

use super::Bench;

/// A chat that is open until this is dropped.
pub struct Serve<'a> {
    pub child: Child,
    replies: BufReader<ChildStdout>,
    world: &'a World,
    pub chat: String,
    sent: u64,
}

impl<'a> Serve<'a> {
    pub fn start(bench: &Bench, world: &'a World, chat: &str) -> Result<Self> {
        let mut command = world.command(&bench.binary);
        let mut child =
            command.arg("serve").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let replies = BufReader::new(child.stdout.take().context("a pipe")?);
        Ok(Self { child, replies, world, chat: chat.into(), sent: 0 })
    }

    /// An open chat that has uncommitted work in `peer.js`.
    pub fn peer(bench: &Bench, world: &'a World) -> Result<Self> {
        let mut peer = Self::start(bench, world, "peer")?;
        peer.write("peer.js", "peer();\n")?;
        Ok(peer)
    }

    /// The reply, and the milliseconds that it took.
    pub fn request(&mut self, op: Value) -> Result<(Value, f64)> {
        self.sent += 1;
        let chat = json!({ "id": self.chat, "session": self.chat, "name": self.chat, "cwd": self.world.checkout() });
        let request = format!("{}\n", json!({ "id": self.sent, "chat": chat, "op": op }));
        let mut line = String::new();
        let start = Instant::now();
        self.child.stdin.as_mut().context("a pipe")?.write_all(request.as_bytes())?;
        self.replies.read_line(&mut line)?;
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let reply: Value = serde_json::from_str(&line).context("the binary gave no reply")?;
        ensure!(reply["failure"].is_null(), "the guard failed: {reply}");
        Ok((reply, milliseconds))
    }

    /// Checks a call as the hooks module does, runs `tool` if it may run, and waits until that is
    /// recorded. Gives the verdict, and the milliseconds that the call would have waited for it.
    pub fn call(
        &mut self,
        mut check: Value,
        input: Value,
        tool: impl FnOnce(),
    ) -> Result<(Value, f64)> {
        let call = format!("call{}", self.sent);
        check["call"] = json!(call);
        let (mut verdict, mut waited) = self.request(json!({ "check": check }))?;
        if verdict["more"] == true {
            check["input"] = input;
            let again = self.request(json!({ "check": check }))?;
            (verdict, waited) = (again.0, waited + again.1);
        }
        if !verdict["done"].is_null() {
            tool();
            let input = check["path"].as_str().map(|_| json!({}));
            self.request(json!({ "done": { "call": call, "input": input } }))?;
        }
        Ok((verdict, waited))
    }

    pub fn write(&mut self, file: &str, content: &str) -> Result<(Value, f64)> {
        let world = self.world;
        let check = json!({ "tool": "Write", "path": world.checkout().join(file) });
        self.call(check, json!({ "content": content }), || world.write(file, content))
    }

    /// The command is judged, and not run.
    pub fn bash(&mut self, command: &str) -> Result<(Value, f64)> {
        self.call(json!({ "tool": "Bash", "command": command }), Value::Null, || {})
    }
}

impl Drop for Serve<'_> {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        self.child.wait().ok();
    }
}

/// Checks that the verdict has this field, so that no row times the wrong thing.
pub fn expect(field: &str, (verdict, milliseconds): (Value, f64)) -> Result<f64> {
    ensure!(!verdict[field].is_null(), "expected {field:?} in {verdict}");
    Ok(milliseconds)
}

pub fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e3
}
