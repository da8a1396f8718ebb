//! The scripted model: a Messages API on loopback that answers when the story says so.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::thread;

use serde_json::{Value, json};

use crate::terminal::Screen;
use crate::tool::{Call, SUBAGENT};
use crate::watched::Watched;

/// What the model was told about one tool call.
#[derive(Debug)]
pub struct Told {
    /// The tool's result or error, with any note that came with it.
    pub text: String,
    /// Whether the call failed or was refused.
    pub is_error: bool,
}

/// The model's side of one chat, or of one of its subagents.
pub struct Model {
    inbox: Watched<Inbox>,
    screen: Screen,
    checkout: PathBuf,
    url: String,
    subagent: Option<String>,
    /// The request that waits for an answer.
    held: Option<Request>,
    /// The ids of the calls in the last answer.
    started: Vec<String>,
}

#[derive(Default)]
struct Inbox {
    waiting: Vec<Request>,
    /// Numbers messages and calls: Claude Code joins messages that share an id.
    ids: usize,
    requests: usize,
}

struct Request {
    body: Value,
    subagent: Option<String>,
    stream: TcpStream,
}

impl Model {
    pub(crate) fn listen(checkout: &Path, screen: Screen) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").expect("a port on loopback");
        let url = format!("http://{}", listener.local_addr().unwrap());
        let inbox = Watched::new(Inbox::default());
        let shared = inbox.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let inbox = shared.clone();
                thread::spawn(move || receive(stream, &inbox));
            }
        });
        let checkout = checkout.into();
        Self { inbox, screen, checkout, url, subagent: None, held: None, started: Vec::new() }
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    /// The model's side of the subagent that [`tool::agent`](crate::tool::agent) starts.
    pub fn subagent(&self, name: &str) -> Self {
        Self {
            inbox: self.inbox.clone(),
            screen: self.screen.clone(),
            checkout: self.checkout.clone(),
            url: self.url.clone(),
            subagent: Some(name.into()),
            held: None,
            started: Vec::new(),
        }
    }

    /// Makes a call and waits for its result.
    #[track_caller]
    pub fn call(&mut self, call: Call) -> Told {
        self.start(call);
        self.told()
    }

    /// Makes a call without waiting for its result, as when it raises a question.
    #[track_caller]
    pub fn start(&mut self, call: Call) {
        self.start_all([call]);
    }

    /// Makes several calls in one answer.
    #[track_caller]
    pub fn start_all(&mut self, calls: impl IntoIterator<Item = Call>) {
        self.started.clear();
        let mut blocks = Vec::new();
        for Call { name, mut input } in calls {
            for key in ["file_path", "notebook_path"] {
                if let Some(path) = input[key].as_str() {
                    input[key] = json!(self.checkout.join(path));
                }
            }
            let id = self.id("toolu");
            blocks.push(json!({ "type": "tool_use", "id": id, "name": name, "input": input }));
            self.started.push(id);
        }
        self.answer(&blocks);
    }

    /// Ends the turn with these words.
    #[track_caller]
    pub fn say(&mut self, text: &str) {
        self.answer(&[json!({ "type": "text", "text": text })]);
    }

    /// Waits for the result of the call that was started.
    #[track_caller]
    pub fn told(&mut self) -> Told {
        let mut told = self.told_all().remove(0);
        told.text = self.news();
        told
    }

    /// Waits for the results of the calls that were started, in their order.
    #[track_caller]
    pub fn told_all(&mut self) -> Vec<Told> {
        let blocks = self.unanswered();
        let result = |id: &String| {
            let block = blocks.iter().find(|block| block["tool_use_id"] == *id);
            let block = block.unwrap_or_else(|| panic!("no result for {id} in {blocks:#?}"));
            Told { text: text_of(block), is_error: block["is_error"] == true }
        };
        self.started.iter().map(result).collect()
    }

    /// Waits for the next request, and gives all that it says after the model's last answer.
    #[track_caller]
    pub fn news(&mut self) -> String {
        text_of(&self.unanswered().into())
    }

    /// Waits for the next request, and gives its whole body.
    #[track_caller]
    pub fn request(&mut self) -> &Value {
        assert!(self.is_asked(), "the model got no request; the screen:\n{}", self.screen.text());
        &self.held.as_ref().unwrap().body
    }

    /// Waits for the next request, and says whether it came before the deadline.
    pub fn is_asked(&mut self) -> bool {
        self.held = self.held.take().or_else(|| {
            self.inbox.wait(|inbox| {
                let is_mine = |request: &Request| request.subagent == self.subagent;
                Some(inbox.waiting.remove(inbox.waiting.iter().position(is_mine)?))
            })
        });
        self.held.is_some()
    }

    /// How many requests for a turn have come from this chat and its subagents.
    pub fn requests(&self) -> usize {
        self.inbox.with(|inbox| inbox.requests)
    }

    #[track_caller]
    fn unanswered(&mut self) -> Vec<Value> {
        let messages = self.request()["messages"].as_array().expect("messages");
        let mut since = messages.rsplit(|message| message["role"] == "assistant");
        let blocks = |message: &Value| match &message["content"] {
            Value::Array(blocks) => blocks.clone(),
            text => vec![text.clone()],
        };
        since.next().unwrap_or_default().iter().flat_map(blocks).collect()
    }

    #[track_caller]
    fn answer(&mut self, blocks: &[Value]) {
        self.request();
        let id = self.id("msg");
        let request = self.held.take().unwrap();
        respond(request, &id, blocks).expect("the chat still waits for the model");
    }

    /// The port keeps ids apart when another process resumes the conversation.
    fn id(&self, kind: &str) -> String {
        let port = self.url.rsplit(':').next().unwrap();
        self.inbox.with(|inbox| {
            inbox.ids += 1;
            format!("{kind}_{port}_{}", inbox.ids)
        })
    }
}

fn text_of(content: &Value) -> String {
    match content {
        Value::String(text) => text.clone(),
        Value::Array(blocks) => blocks.iter().map(text_of).collect::<Vec<_>>().join("\n"),
        Value::Object(block) => {
            block.get("text").or(block.get("content")).map(text_of).unwrap_or_default()
        }
        _ => String::new(),
    }
}

fn receive(mut stream: TcpStream, inbox: &Watched<Inbox>) -> io::Result<()> {
    let mut reader = BufReader::new(&stream);
    let head = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<_> =
        head.take_while(|line| !line.is_empty()).map(|line| line.to_lowercase()).collect();
    let length =
        head.iter().find_map(|line| line.strip_prefix("content-length:")?.trim().parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let path = head.first().and_then(|line| line.split([' ', '?']).nth(1));
    if path != Some("/v1/messages") {
        return stream.write_all(b"HTTP/1.1 404 Not Found\r\nconnection: close\r\n\r\n");
    }

    let body: Value = serde_json::from_slice(&body)?;
    let first = text_of(&body["messages"][0]);
    let subagent =
        first.split_once(SUBAGENT).and_then(|(_, rest)| rest.split('.').next()).map(String::from);
    let request = Request { body, subagent, stream };
    // A request with no tools is no turn: it asks for a title, or the like.
    if request.body["tools"][0].is_null() {
        return respond(request, "msg_aside", &[json!({ "type": "text", "text": "Scripted" })]);
    }
    inbox.with(|inbox| {
        inbox.requests += 1;
        inbox.waiting.push(request);
    });
    Ok(())
}

fn respond(mut request: Request, id: &str, blocks: &[Value]) -> io::Result<()> {
    let usage = json!({ "input_tokens": 1, "output_tokens": 1 });
    let model = &request.body["model"];
    let message = json!({ "id": id, "type": "message", "role": "assistant", "model": model, "content": [], "usage": usage });
    let mut events = vec![json!({ "type": "message_start", "message": message })];
    let mut stop_reason = "end_turn";
    for (index, block) in blocks.iter().enumerate() {
        let mut empty = block.clone();
        let delta = if block["type"] == "text" {
            empty["text"] = json!("");
            json!({ "type": "text_delta", "text": block["text"] })
        } else {
            stop_reason = "tool_use";
            empty["input"] = json!({});
            json!({ "type": "input_json_delta", "partial_json": block["input"].to_string() })
        };
        events
            .push(json!({ "type": "content_block_start", "index": index, "content_block": empty }));
        events.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }));
        events.push(json!({ "type": "content_block_stop", "index": index }));
    }
    events.push(
        json!({ "type": "message_delta", "delta": { "stop_reason": stop_reason }, "usage": usage }),
    );
    events.push(json!({ "type": "message_stop" }));

    let frame = |event: &Value| format!("event: {}\ndata: {event}\n\n", text_of(&event["type"]));
    let body: String = events.iter().map(frame).collect();
    let head = "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close";
    let response = format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    request.stream.write_all(response.as_bytes())
}
