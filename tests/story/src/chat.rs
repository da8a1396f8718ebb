//! One chat, in the part of the hooks module: it sends requests and passes the replies on.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::child::ServeChild;
use crate::story::Story;

/// A chat, with its `collision-guard serve`.
pub struct Chat<'a> {
    pub(crate) story: &'a Story,
    /// What each request says of the chat.
    pub sender: Value,
    /// The subagent that makes the calls.
    pub agent: Option<&'static str>,
    /// Each request gets a process of its own, as on versions that cannot hold a child.
    pub one_line: bool,
    /// The transcript also gets each dialog's diff, and what it says of each option.
    pub shows_whole_dialog: bool,
    /// Stands for Claude Code's process. Without one, the test's own does.
    host: Option<ServeChild>,
    child: Option<ServeChild>,
    /// Locked for as long as the child's background work is held up.
    gate: Option<File>,
    planned_answers: VecDeque<Value>,
    requests_sent: u64,
    /// The requests whose replies have not been read.
    unanswered: BTreeSet<u64>,
    open_calls: BTreeSet<String>,
    pub(crate) outcome: Outcome,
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
    /// What the person was told.
    pub logs: Vec<String>,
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

    /// A chat that goes by `session`, and has sent nothing yet.
    pub fn resume(&self, id: &str, session: &str) -> Chat<'_> {
        Chat {
            story: self,
            sender: json!({ "id": id, "session": session, "cwd": self.repo }),
            agent: None,
            one_line: false,
            shows_whole_dialog: false,
            host: None,
            child: None,
            gate: None,
            planned_answers: VecDeque::new(),
            requests_sent: 0,
            unanswered: BTreeSet::new(),
            open_calls: BTreeSet::new(),
            outcome: Outcome::default(),
        }
    }
}

impl Chat<'_> {
    /// Gives it a Claude Code process of its own, which [`Chat::kill`] can end.
    pub fn with_own_process(mut self) -> Self {
        // Any process that waits for ever will do, and this one exists on every system.
        self.host = Some(ServeChild::start(self.story.binary().arg("serve")));
        self.kill_child();
        self
    }

    /// Holds all of its background work up, except during [`Chat::beat`].
    pub fn with_background_work_held(mut self) -> Self {
        let gate = File::create(self.gate_path()).unwrap();
        gate.lock().unwrap();
        self.gate = Some(gate);
        self.kill_child();
        self
    }

    /// Starts its `collision-guard serve` by `serve`, such as under limits or as another user.
    pub fn with_child(mut self, serve: &mut Command) -> Self {
        self.kill_child();
        self.child = Some(ServeChild::start(serve));
        self
    }

    /// How many requests it has sent.
    pub fn requests_sent(&self) -> u64 {
        self.requests_sent
    }

    fn gate_path(&self) -> PathBuf {
        self.story.home.join(format!("gate-{}", self.id()))
    }

    /// Its id.
    pub fn id(&self) -> &str {
        self.sender["id"].as_str().unwrap()
    }

    /// The pid of its own Claude Code process, if it has one.
    pub(crate) fn host_pid(&self) -> Option<u32> {
        self.host.as_ref().map(ServeChild::pid)
    }

    /// The pid of its `collision-guard serve`, which must be running.
    pub fn child_pid(&self) -> u32 {
        self.child.as_ref().unwrap().pid()
    }

    /// Sends one request, and does not wait for its reply.
    pub fn send(&mut self, op: Value) -> u64 {
        if self.child.is_none() {
            let mut serve = self.story.binary();
            serve.arg("serve").current_dir(&self.story.home);
            serve.args(self.host_pid().map(|pid| format!("--pid={pid}")));
            if self.gate.is_some() {
                serve.env("COLLISION_GUARD_GATE", self.gate_path());
            }
            self.child = Some(ServeChild::start(&mut serve));
        }
        self.requests_sent += 1;
        let id = self.requests_sent;
        self.child.as_mut().unwrap().send(&json!({ "id": id, "chat": self.sender, "op": op }));
        self.unanswered.insert(id);
        id
    }

    /// Sends one request and returns its reply.
    pub fn request(&mut self, op: Value) -> Value {
        let id = self.send(op);
        self.reply_to(id)
    }

    /// Waits for the reply to the request that [`Chat::send`] gave this `id`.
    pub fn reply_to(&mut self, id: u64) -> Value {
        let reply = loop {
            let reply = self.child.as_mut().unwrap().next_reply();
            let answered = reply["id"].as_u64().unwrap();
            assert!(self.unanswered.remove(&answered), "nobody asked for {reply}");
            self.pass_on(&reply);
            if answered == id {
                break reply;
            }
        };
        if self.one_line {
            self.child.take().unwrap().let_end();
        }
        reply
    }

    /// Waits until every request has its reply, however long the background work takes.
    pub fn wait_for_all_replies(&mut self) {
        while let Some(&id) = self.unanswered.last() {
            self.reply_to(id);
        }
    }

    /// Writes down what a reply has for the model and the person.
    fn pass_on(&mut self, reply: &Value) {
        if reply["name"].is_string() {
            self.sender["name"] = reply["name"].clone();
        }
        for note in texts(&reply["notes"]) {
            self.story.write_detail("to the model: ", note);
            self.outcome.notes.push(note.to_owned());
        }
        for log in texts(&reply["logs"]) {
            self.story.write_detail("to the person: ", log);
            self.outcome.logs.push(log.to_owned());
        }
        if let Some(failure) = reply["failure"].as_str()
            && !self.outcome.failures.iter().any(|told| told == failure)
        {
            self.story.write_detail("failure: ", failure);
            self.outcome.failures.push(failure.to_owned());
        }
    }

    pub(crate) fn write_heading(&self, what: &str) {
        let agent = self.agent.map(|agent| format!("/{agent}")).unwrap_or_default();
        self.story.write_line(&format!("{}{agent}> {what}", self.id()));
    }

    /// The person's next answer: an option, typed text, `Esc` or `dontAsk`. If none is planned when
    /// a question comes, nobody is there.
    pub fn will(&mut self, answer: &str) -> &mut Self {
        let error = |text: &str| json!({ "error": format!("no answer ({text})") });
        self.planned_answers.push_back(match answer {
            "Esc" => error("The user doesn't want to proceed with this tool use."),
            "dontAsk" => error("Permission to use AskUserQuestion has been denied"),
            said => json!({ "said": said }),
        });
        self
    }

    /// Checks a call, and runs `meanwhile` while each question is open. Returns the call's id if the
    /// binary wants to hear of its end.
    pub(crate) fn check(
        &mut self,
        mut check: Value,
        input: &Value,
        mut meanwhile: impl FnMut(),
    ) -> Option<String> {
        let call = format!("call-{}", self.requests_sent);
        check["call"] = json!(call);
        check["agent"] = json!(self.agent);
        let verdict = loop {
            let reply = self.request(json!({ "check": check }));
            if reply["ask"].is_object() {
                check["answer"] = self.answer(&reply["ask"], &mut meanwhile);
            } else if reply["more"] == true {
                check["input"] = input.clone();
            } else {
                break reply;
            }
        };
        assert!(self.planned_answers.is_empty(), "no question came:\n{}", self.story.transcript());
        if let Some(refusal) = verdict["deny"].as_str() {
            self.story.write_detail("refused: ", refusal);
            self.outcome.refused = Some(refusal.to_owned());
        }
        if !verdict["done"].is_string() {
            return None;
        }
        self.open_calls.insert(call.clone());
        Some(call)
    }

    fn answer(&mut self, ask: &Value, meanwhile: &mut impl FnMut()) -> Value {
        let text = ask["text"].as_str().unwrap();
        let options: Vec<&str> = texts(&ask["options"]).collect();
        self.outcome.asked.push(text.to_owned());
        let mut shown = format!("{text}\n[{}]", options.join(" | "));
        if self.shows_whole_dialog {
            shown = text.to_owned();
            for (option, description) in options.iter().zip(texts(&ask["descriptions"])) {
                shown += &format!("\n[{option}] {description}");
            }
            let diff = &ask["diff"];
            if let (Some(caption), Some(hunks)) = (diff["caption"].as_str(), diff["hunks"].as_str())
            {
                self.story.write_detail("shows: ", &format!("{caption}\n{hunks}"));
            }
        }
        self.story.write_detail("asks: ", &shown);
        meanwhile();

        let mut answer = self.planned_answers.pop_front().unwrap_or(json!({}));
        let said = answer["said"].as_str().or(answer["error"].as_str());
        self.story.write_detail("answer: ", said.unwrap_or("(nobody is there)"));
        answer["ticket"] = ask["ticket"].clone();
        answer
    }

    /// Like [`Chat::check`], and then waits for the background work. A real tool mostly takes longer
    /// to start than that does.
    pub fn begin(
        &mut self,
        check: Value,
        input: &Value,
        meanwhile: impl FnMut(),
    ) -> Option<String> {
        let call = self.check(check, input, meanwhile);
        self.beat();
        call
    }

    /// Reports the end of `call`, waits for the background work, and says what became of the call.
    pub fn finish(&mut self, call: Option<String>, mut done: Value) -> Outcome {
        if let Some(call) = call {
            done["call"] = json!(call);
            self.request(json!({ "done": done }));
            self.forget(&call);
            self.beat();
        }
        self.take_outcome()
    }

    /// Forgets that `call` is under way, as the module does once it has reported its end.
    pub fn forget(&mut self, call: &str) {
        self.open_calls.remove(call);
    }

    /// What has become of the chat's calls since this was last asked.
    pub fn take_outcome(&mut self) -> Outcome {
        std::mem::take(&mut self.outcome)
    }

    /// A heartbeat, which also waits for the background work.
    pub fn beat(&mut self) {
        if let Some(gate) = &self.gate {
            gate.unlock().unwrap();
        }
        self.request(json!({ "beat": { "calls": self.open_calls } }));
        if let Some(gate) = &self.gate {
            gate.lock().unwrap();
        }
    }

    /// The person submits a prompt.
    pub fn prompt(&mut self, text: &str) -> Outcome {
        self.write_heading(&format!("{text:?}"));
        let prompt = json!({ "text": text, "origin": "composer", "calls": self.open_calls });
        self.request(json!({ "prompt": prompt }));
        self.beat();
        self.take_outcome()
    }

    /// A turn begins or ends. Until this is first called, it is not known whether the chat works.
    pub fn set_working(&mut self, is_working: bool) {
        self.write_heading(if is_working { "(working)" } else { "(idle)" });
        self.sender["working"] = json!(is_working);
        self.request(json!({ "identity": {} }));
    }

    /// The person runs `/guard`. Returns what it shows.
    pub fn guard(&mut self, args: &str) -> String {
        self.write_heading(&format!("/guard {args}"));
        let command =
            json!({ "args": args, "origin": "composer", "host": { "held": !self.one_line } });
        let reply = self.request(json!({ "command": command }));
        let text = reply["plain"].as_str().unwrap().to_owned();
        self.story.write_detail("", &text);
        text
    }

    /// The person types `/clear`.
    pub fn clear(&mut self) {
        self.write_heading("/clear");
        self.request(json!({ "end": { "reason": "clear" } }));
        self.sender["session"] =
            json!(format!("{}-cleared", self.sender["session"].as_str().unwrap()));
        self.sender["name"] = Value::Null;
    }

    /// The person leaves.
    pub fn exit(mut self) {
        self.write_heading("/exit");
        self.request(json!({ "end": { "reason": "prompt_input_exit" } }));
    }

    /// Its Claude Code is killed.
    pub fn kill(self) {
        assert!(self.host.is_some(), "it needs a process of its own");
        self.write_heading("(killed)");
    }

    /// Its `collision-guard serve` is killed. The next request starts another.
    pub fn kill_child(&mut self) {
        self.child = None;
        self.unanswered.clear();
    }

    /// Moves its shell to `path`, from the repository.
    pub fn cd(&mut self, path: &str) {
        self.write_heading(&format!("(now in {path})"));
        self.sender["cwd"] = json!(dunce::canonicalize(self.story.repo.join(path)).unwrap());
    }

    pub(crate) fn folder(&self) -> PathBuf {
        self.sender["cwd"].as_str().unwrap().into()
    }
}

fn texts(array: &Value) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(Value::as_str)
}
