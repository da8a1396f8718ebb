//! Replies as Codex reads them.
//!
//! Codex discards the whole output, a refusal included, if it holds a key that it does not expect.

use serde_json::{Map, Value, json};

use crate::reply::{Directive, Messages, Reply};

/// What the hook for the event `hook_name` prints. It is one line, which is empty if there is
/// nothing to say.
pub fn output(hook_name: &str, reply: Reply) -> String {
    let Messages { for_model, mut for_person, failure } = reply.messages;
    for_person.extend(failure);

    let mut general = Map::new();
    let mut for_this_event = Map::new();
    match reply.directive {
        Directive::Refuse(text) => {
            for_this_event.insert("permissionDecision".into(), json!("deny"));
            for_this_event.insert("permissionDecisionReason".into(), json!(text));
        }
        // A blocked prompt does not reach the model, and the person is shown the reason.
        Directive::Show { plain, .. } => {
            general.insert("decision".into(), json!("block"));
            general.insert("reason".into(), json!(plain));
        }
        _ => {}
    }
    if !for_model.is_empty() {
        for_this_event.insert("additionalContext".into(), json!(for_model.join("\n")));
    }
    if !for_person.is_empty() {
        let text = format!("Collision Guard: {}", for_person.join("\n"));
        general.insert("systemMessage".into(), json!(text));
    }
    if !for_this_event.is_empty() {
        for_this_event.insert("hookEventName".into(), json!(hook_name));
        general.insert("hookSpecificOutput".into(), Value::Object(for_this_event));
    }
    if general.is_empty() { String::new() } else { Value::Object(general).to_string() }
}
