//! What Codex sends to a hook, and what it means.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use terms::{Actor, AgentId, CallId, ChatId};

use super::{DIALECT, GUARD_COMMAND, NAME, patch};
use crate::event::{Action, CallResult, CallStart, ChatInfo, Ending, EventKind, HostInfo};

const PATCH_TOOL: &str = "apply_patch";
const SHELL_TOOL: &str = "Bash";

/// Stands for the tool in the id of a patch that the model wrote as a shell command.
const PATCH_IN_SHELL: &str = "apply_patch_in_shell";

/// A session id begins with the time, so only its end tells two chats of one minute apart.
const CHAT_ID_CHARS: usize = 12;

/// As much of a prompt as a name can be made from.
const MOST_PROMPT_CHARS: usize = 1000;

/// As much of a command's output as is searched for the ids of its commits.
const MOST_OUTPUT_CHARS: usize = 64 * 1024;

/// As much of a failed command's output as is searched for peers' files.
const MOST_FAILURE_CHARS: usize = 30_000;

/// One run of a hook.
#[derive(Debug)]
pub struct Hook {
    /// Codex's name for the event. The output has to repeat it.
    pub name: String,
    /// The chat. Codex sends neither its name nor its running subagents, so those are empty.
    pub chat: ChatInfo,
    /// The subagent that it comes from.
    pub agent: Option<AgentId>,
    /// The turn that it belongs to. A prompt that is typed during a turn joins that one.
    pub turn_id: String,
    /// A shell command that Codex runs as this patch instead, and whose end it will not report.
    pub replaced_call: Option<CallId>,
    /// The shell command whose end it reports.
    pub ended_command: Option<EndedCommand>,
    /// The file that holds the conversation. Empty if there is none.
    pub transcript: PathBuf,
    /// What happened.
    pub happening: Happening,
}

/// A shell command that has ended. Only the transcript says whether it has failed.
#[derive(Debug)]
pub struct EndedCommand {
    /// What the transcript calls it.
    pub id: String,
    /// The command line.
    pub line: String,
    /// The start of what it printed.
    pub output: String,
}

/// What a hook reports.
#[derive(Debug)]
pub enum Happening {
    /// Something that every host reports. A prompt's text is not yet masked, and no open calls are
    /// listed with it.
    Event(EventKind),
    /// The chat or the subagent has finished its turn, or was interrupted.
    TurnEnded,
    /// The person has used `/clear`, and this chat has taken the place of another.
    Cleared,
    /// Nothing, except that the chat or the subagent is there.
    Nothing,
}

#[derive(Deserialize)]
struct Input {
    hook_event_name: String,
    session_id: String,
    /// For a call, the folder that it runs in.
    cwd: String,
    transcript_path: Option<PathBuf>,
    agent_id: Option<AgentId>,
    #[serde(default)]
    turn_id: String,
    #[serde(default)]
    source: String,
    #[serde(default)]
    prompt: String,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_use_id: String,
    parent_tool_use_id: Option<String>,
    #[serde(default)]
    tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    #[serde(default)]
    tool_target_is_remote: bool,
}

impl Hook {
    /// Reads a hook's standard input.
    pub fn parse(input: &[u8]) -> serde_json::Result<Hook> {
        let input: Input = serde_json::from_slice(input)?;
        let id = chat_id(&input.session_id);
        let happening = input.happening(&id);
        let mut replaced_call = None;
        if let Some(parent) = &input.parent_tool_use_id
            && input.hook_event_name == "PreToolUse"
        {
            replaced_call = Some(call_id(&id, SHELL_TOOL, parent));
        }
        let ended_command = input.ended_command();
        let is_working = match happening {
            _ if input.agent_id.is_some() => None,
            Happening::Event(EventKind::Prompt { .. } | EventKind::CallStarting(_)) => Some(true),
            Happening::TurnEnded => Some(false),
            _ => None,
        };
        let chat = ChatInfo {
            id,
            session: input.session_id,
            name: None,
            title: None,
            is_in_background: false,
            is_working,
            dialect: DIALECT,
            folder: input.cwd,
            slash: "guard".to_owned(),
            running_agents: Vec::new(),
        };
        let (name, agent, turn_id) = (input.hook_event_name, input.agent_id, input.turn_id);
        let transcript = input.transcript_path.unwrap_or_default();
        Ok(Hook { name, chat, agent, turn_id, replaced_call, ended_command, transcript, happening })
    }
}

/// Whether Codex runs no other call of the same chat or subagent beside `call`.
pub fn runs_alone(call: &CallId) -> bool {
    call.as_str().split(':').nth(1) == Some(PATCH_TOOL)
}

fn chat_id(session: &str) -> ChatId {
    session.get(session.len().saturating_sub(CHAT_ID_CHARS)..).unwrap_or(session).into()
}

fn call_id(chat: &ChatId, tool: &str, codex_id: &str) -> CallId {
    CallId::new(chat, &format!("{tool}:{codex_id}"))
}

impl Input {
    fn happening(&self, chat: &ChatId) -> Happening {
        let is_patch_in_shell = self.tool_name == PATCH_TOOL && self.parent_tool_use_id.is_some();
        let tool = if is_patch_in_shell { PATCH_IN_SHELL } else { &self.tool_name };
        let id = call_id(chat, tool, &self.tool_use_id);
        let kind = match self.hook_event_name.as_str() {
            "PreToolUse" => EventKind::CallStarting(Box::new(CallStart {
                id,
                actor: Actor { chat: chat.clone(), agent: self.agent_id.clone() },
                tool_name: self.tool_name.clone(),
                action: self.action(),
                answer: None,
            })),
            "PostToolUse" => EventKind::CallEnded(CallResult { id, ending: self.ending() }),
            // A subagent's prompt was written by a model, so it must never count as the person's.
            "UserPromptSubmit" if self.agent_id.is_none() => self.prompt(),
            "SessionEnd" if self.agent_id.is_none() => {
                EventKind::SessionEnded { chat_goes_on: false }
            }
            "SessionStart" if self.source == "clear" => return Happening::Cleared,
            "Stop" | "SubagentStop" | "Interrupt" | "SessionEnd" => return Happening::TurnEnded,
            _ => return Happening::Nothing,
        };
        Happening::Event(kind)
    }

    fn action(&self) -> Action {
        let Some(command) = self.tool_input["command"].as_str() else { return Action::Other };
        match self.tool_name.as_str() {
            _ if self.tool_target_is_remote => Action::Other,
            PATCH_TOOL => Action::Patch {
                writes: patch::writes(command, Path::new(&self.cwd)),
                statements: patch::statements(command, Path::new(&self.cwd)),
            },
            SHELL_TOOL => {
                Action::Command { line: command.to_owned(), dialect: DIALECT, in_background: false }
            }
            _ => Action::Other,
        }
    }

    fn ending(&self) -> Ending {
        if self.tool_name == PATCH_TOOL {
            let patch = self.tool_input["command"].as_str().unwrap_or_default();
            return Ending::Patched(patch::statements(patch, Path::new(&self.cwd)));
        }
        let output = self.tool_response.as_str().unwrap_or_default();
        Ending::Ran(output.chars().take(MOST_OUTPUT_CHARS).collect())
    }

    fn ended_command(&self) -> Option<EndedCommand> {
        if self.hook_event_name != "PostToolUse" || self.tool_name != SHELL_TOOL {
            return None;
        }
        Some(EndedCommand {
            id: self.tool_use_id.clone(),
            line: self.tool_input["command"].as_str()?.to_owned(),
            output: self.tool_response.as_str()?.chars().take(MOST_FAILURE_CHARS).collect(),
        })
    }

    fn prompt(&self) -> EventKind {
        if let Some(args) = self.prompt.trim().strip_prefix(GUARD_COMMAND)
            && (args.is_empty() || args.starts_with(char::is_whitespace))
        {
            let name_and_version = Some(NAME.to_owned());
            let host = HostInfo { name_and_version, holds_child: false, last_failure: None };
            return EventKind::Slash { args: args.to_owned(), is_from_person: true, host };
        }
        let text = Some(self.prompt.chars().take(MOST_PROMPT_CHARS).collect());
        EventKind::Prompt { text, is_from_person: true, open_calls: Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_the_persons_own_prompt_is_a_command_for_the_guard() {
        let table = [
            (":guard", None, true),
            ("  :guard allow\n", None, true),
            (":guard allow", Some("subagent"), false),
            (":guardian", None, false),
            ("guard against null", None, false),
            ("type :guard allow", None, false),
        ];
        for (prompt, agent, expected) in table {
            let input = json!({
                "hook_event_name": "UserPromptSubmit",
                "session_id": "s",
                "cwd": "/",
                "prompt": prompt,
                "agent_id": agent,
            });
            let hook = Hook::parse(input.to_string().as_bytes()).unwrap();
            let is_command = matches!(hook.happening, Happening::Event(EventKind::Slash { .. }));
            assert_eq!(is_command, expected, "{prompt:?} from {agent:?}");
        }
    }
}
