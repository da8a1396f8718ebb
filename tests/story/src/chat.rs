//! One chat: the part of the hooks module, and of Claude Code's tools.

use std::collections::VecDeque;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::{Story, run};

/// A chat, with its `collision-guard serve`.
pub struct Chat<'a> {
    story: &'a Story,
    /// What each request says of the chat.
    pub sender: Value,
    /// The subagent that makes the calls.
    pub agent: Option<&'static str>,
    /// Each request gets a process of its own, as on versions that cannot hold a child.
    pub one_line: bool,
    /// Stands for Claude Code's process. Without one, the test's does.
    host: Option<Child>,
    child: Option<(Child, BufReader<ChildStdout>)>,
    answers: VecDeque<Value>,
    requests: u64,
    outcome: Outcome,
}

/// What became of a call.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The questions that it raised.
    pub asked: Vec<String>,
    /// Why it did not run.
    pub refused: Option<String>,
    /// What the model was told beside the result.
    pub notes: Vec<String>,
    /// The failures that the person was told of.
    pub failures: Vec<String>,
    /// What a command printed.
    pub output: String,
    /// The tool failed.
    pub failed: bool,
}

impl Story {
    /// Opens the chat `id` with its first prompt.
    pub fn chat(&self, id: &str, prompt: &str) -> Chat<'_> {
        let mut chat = self.resume(id, &format!("session-{id}"));
        chat.prompt(prompt);
        chat
    }

    /// Starts a process that goes by `session`, and sends nothing yet.
    pub fn resume(&self, id: &str, session: &str) -> Chat<'_> {
        let sender = json!({ "id": id, "session": session, "cwd": self.repo });
        Chat {
            story: self,
            sender,
            agent: None,
            one_line: false,
            host: None,
            child: None,
            answers: VecDeque::new(),
            requests: 0,
            outcome: Outcome::default(),
        }
    }
}

impl Chat<'_> {
    /// Gives it a Claude Code process of its own, which [`Chat::kill`] can end.
    pub fn with_own_process(mut self) -> Self {
        self.host = Some(
            self.story
                .binary()
                .arg("serve")
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .spawn()
                .unwrap(),
        );
        self.kill_child();
        self
    }

    /// Sends one request and returns its reply, writing down what the model and the person get.
    pub fn request(&mut self, op: Value) -> Value {
        self.requests += 1;
        let (child, output) = self.child.get_or_insert_with(|| {
            let pid = self.host.iter().map(|host| format!("--pid={}", host.id()));
            let mut child = self
                .story
                .binary()
                .arg("serve")
                .args(pid)
                .current_dir(&self.story.home)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            let output = BufReader::new(child.stdout.take().unwrap());
            (child, output)
        });
        let line = format!("{}\n", json!({ "id": self.requests, "chat": self.sender, "op": op }));
        child.stdin.as_ref().unwrap().write_all(line.as_bytes()).unwrap();
        let mut line = String::new();
        output.read_line(&mut line).unwrap();
        if self.one_line {
            assert!(child.wait().unwrap().success());
            self.child = None;
        }
        let reply: Value = serde_json::from_str(&line).expect("a reply");
        assert_eq!(reply["id"], self.requests);
        if reply["name"].is_string() {
            self.sender["name"] = reply["name"].clone();
        }
        let texts =
            |field: &str| reply[field].as_array().into_iter().flatten().filter_map(Value::as_str);
        for note in texts("notes") {
            self.story.detail("to the model: ", note);
            self.outcome.notes.push(note.to_owned());
        }
        texts("logs").for_each(|log| self.story.detail("to the person: ", log));
        if let Some(failure) = reply["failure"]
            .as_str()
            .filter(|new| !self.outcome.failures.iter().any(|told| told == new))
        {
            self.story.detail("failure: ", failure);
            self.outcome.failures.push(failure.to_owned());
        }
        reply
    }

    fn heading(&self, what: &str) {
        let agent = self.agent.map(|agent| format!("/{agent}")).unwrap_or_default();
        self.story.line(&format!("{}{agent}> {what}", self.sender["id"].as_str().unwrap()));
    }

    /// The person's next answer: an option, typed text, `Esc` or `dontAsk`. With none, nobody is there.
    pub fn will(&mut self, answer: &str) -> &mut Self {
        self.answers.push_back(match answer {
            "Esc" => json!({ "error": "no answer (The user doesn't want to proceed with this tool use.)" }),
            "dontAsk" => json!({ "error": "no answer (Permission to use AskUserQuestion has been denied)" }),
            said => json!({ "said": said }),
        });
        self
    }

    /// Checks a call, with `meanwhile` run while each question is open. Returns the call's id if the
    /// binary wants to hear of its end. See [`Chat::finish`].
    pub fn begin(
        &mut self,
        mut check: Value,
        input: &Value,
        mut meanwhile: impl FnMut(),
    ) -> Option<String> {
        let call = format!("call-{}", self.requests);
        (check["call"], check["agent"]) = (json!(call), json!(self.agent));
        loop {
            let reply = self.request(json!({ "check": check }));
            if let Some(text) = reply["ask"]["text"].as_str() {
                self.outcome.asked.push(text.to_owned());
                let options: Vec<&str> = reply["ask"]["options"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .filter_map(Value::as_str)
                    .collect();
                let mut answer = self.answers.pop_front().unwrap_or(json!({}));
                self.story.detail("asks: ", &format!("{text}\n[{}]", options.join(" | ")));
                meanwhile();
                self.story.detail(
                    "answer: ",
                    answer["said"]
                        .as_str()
                        .or(answer["error"].as_str())
                        .unwrap_or("(nobody is there)"),
                );
                answer["ticket"] = reply["ask"]["ticket"].clone();
                check["answer"] = answer;
            } else if reply["more"] == true {
                check["input"] = input.clone();
            } else {
                self.outcome.refused = reply["deny"].as_str().map(str::to_owned);
                self.outcome.refused.iter().for_each(|text| self.story.detail("refused: ", text));
                assert!(self.answers.is_empty(), "no question came:\n{}", self.story.transcript());
                // A real tool takes longer to start than the guard does to save the files.
                self.beat();
                return reply["done"].is_string().then_some(call);
            }
        }
    }

    /// Reports the end of `call`, waits for the bookkeeping, and says what became of the call.
    pub fn finish(&mut self, call: Option<String>, mut done: Value) -> Outcome {
        if let Some(call) = call {
            done["call"] = json!(call);
            self.request(json!({ "done": done }));
            self.beat();
        }
        std::mem::take(&mut self.outcome)
    }

    /// A call of an editing tool, which `make` plays: the file's text to its new text, if it succeeds.
    pub fn change(
        &mut self,
        tool: &str,
        path: &str,
        input: Value,
        meanwhile: impl FnMut(),
        make: impl FnOnce(String) -> Option<String>,
    ) -> Outcome {
        self.heading(&format!("{tool} {path}"));
        let call = self.begin(json!({ "tool": tool, "path": path }), &input, meanwhile);
        if self.outcome.refused.is_none() {
            let file = path
                .strip_prefix("~/")
                .map_or(self.cwd().join(path), |rest| self.story.home.join(rest));
            let made = make(fs::read_to_string(&file).unwrap_or_default());
            self.outcome.failed = made.is_none();
            match made {
                Some(text) => fs::create_dir_all(file.parent().unwrap())
                    .and_then(|()| fs::write(&file, text))
                    .unwrap(),
                None => self.story.detail("", "the tool fails"),
            }
        }
        self.finish(call, json!({ "failed": self.outcome.failed, "input": if tool == "Edit" { input } else { json!({}) } }))
    }

    /// The Edit tool.
    pub fn edit(&mut self, path: &str, old: &str, new: &str) -> Outcome {
        self.edit_while(path, old, new, || ())
    }

    /// The Edit tool, with `meanwhile` run while each question is open.
    pub fn edit_while(
        &mut self,
        path: &str,
        old: &str,
        new: &str,
        meanwhile: impl FnMut(),
    ) -> Outcome {
        let input = json!({ "old_string": old, "new_string": new });
        self.change("Edit", path, input, meanwhile, |text| {
            text.contains(old).then(|| text.replacen(old, new, 1))
        })
    }

    /// The Write tool.
    pub fn write(&mut self, path: &str, content: &str) -> Outcome {
        self.change(
            "Write",
            path,
            json!({ "content": content }),
            || (),
            |_| Some(content.to_owned()),
        )
    }

    /// The Bash tool.
    pub fn sh(&mut self, command: &str) -> Outcome {
        self.sh_while(command, || ())
    }

    /// The Bash tool, with `meanwhile` run after the command and before the call's end.
    pub fn sh_while(&mut self, command: &str, meanwhile: impl FnOnce()) -> Outcome {
        self.heading(&format!("$ {}", command.replace('\n', "\n     ")));
        let call = self.begin(json!({ "tool": "Bash", "command": command }), &json!({}), || ());
        if self.outcome.refused.is_none() {
            let mut bash = self.story.command("bash");
            let (ok, output) = run(bash
                .args(["-c", command])
                .current_dir(self.cwd())
                .env("CLAUDE_CODE_SESSION_ID", self.sender["session"].as_str().unwrap()));
            self.story.detail("", &output);
            (self.outcome.failed, self.outcome.output) = (!ok, output);
            meanwhile();
        }
        self.finish(call, json!({ "failed": self.outcome.failed, "output": self.outcome.output }))
    }

    /// A tool that changes nothing.
    pub fn read(&mut self) -> Outcome {
        self.heading("Read");
        let call = self.begin(json!({ "tool": "Read" }), &json!({}), || ());
        self.finish(call, json!({}))
    }

    /// The person submits a prompt.
    pub fn prompt(&mut self, text: &str) -> Outcome {
        self.heading(&format!("{text:?}"));
        self.request(json!({ "prompt": { "text": text, "origin": "composer" } }));
        self.finish(None, json!({}))
    }

    /// The person runs `/guard`. Returns what it shows.
    pub fn guard(&mut self, args: &str) -> String {
        self.heading(&format!("/guard {args}"));
        let reply = self.request(json!({ "command": { "args": args, "origin": "composer", "host": { "held": !self.one_line } } }));
        let text = reply["plain"].as_str().unwrap().to_owned();
        self.story.detail("", &text);
        text
    }

    /// A heartbeat, which also waits for the work in the background.
    pub fn beat(&mut self) {
        self.request(json!({ "beat": {} }));
    }

    /// `/clear`.
    pub fn clear(&mut self) {
        self.heading("/clear");
        self.request(json!({ "end": { "reason": "clear" } }));
        self.sender["session"] =
            json!(format!("{}-cleared", self.sender["session"].as_str().unwrap()));
        self.sender["name"] = Value::Null;
    }

    /// The person leaves.
    pub fn exit(mut self) {
        self.heading("/exit");
        self.request(json!({ "end": { "reason": "prompt_input_exit" } }));
    }

    /// Its Claude Code is killed.
    pub fn kill(self) {
        assert!(self.host.is_some(), "it needs a process of its own");
        self.heading("(killed)");
    }

    /// Its `collision-guard serve` is killed. The next request starts another.
    pub fn kill_child(&mut self) {
        end(self.child.take().map(|(child, _)| child));
    }

    /// Moves its shell to `path`, from the repository.
    pub fn cd(&mut self, path: &str) {
        self.heading(&format!("(now in {path})"));
        self.sender["cwd"] = json!(dunce::canonicalize(self.story.repo.join(path)).unwrap());
    }

    fn cwd(&self) -> PathBuf {
        self.sender["cwd"].as_str().unwrap().into()
    }
}

impl Drop for Chat<'_> {
    fn drop(&mut self) {
        self.kill_child();
        end(self.host.take());
    }
}

fn end(process: Option<Child>) {
    if let Some(mut process) = process {
        process.kill().and_then(|()| process.wait()).unwrap();
    }
}
