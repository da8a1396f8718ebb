//! The two facts that are in a chat's transcript, and in no hook's input.
//!
//! The transcript has one JSON object on each line. That is not a promised interface, so whatever is
//! not understood counts as "no".

use serde_json::Value;

/// How much of the transcript's start [`was_started_in_terminal`] needs.
pub const START_BYTES: u64 = 4 << 10;

/// How much of its end [`has_failed`] needs. A command's entry holds the command's output.
pub const END_BYTES: u64 = 256 << 10;

/// Whether the chat was started by `codex` in a terminal, and not by an app or an editor.
pub fn was_started_in_terminal(start: &[u8]) -> bool {
    String::from_utf8_lossy(start).contains(r#""originator":"codex-tui""#)
}

/// Whether the command that has just ended, and that Codex calls `id`, has failed.
pub fn has_failed(end: &[u8], id: &str) -> bool {
    let latest_first = end.rsplit(|byte| *byte == b'\n').flat_map(str::from_utf8);
    for line in latest_first.filter(|line| line.contains(id)) {
        let entry: Value = serde_json::from_str(line).unwrap_or_default();
        let item = &entry["payload"]["item"];
        if item["id"] == id
            && let Some(exit_code) = item["exit_code"].as_i64()
        {
            return exit_code != 0;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_has_failed_only_if_its_own_entry_says_so() {
        let end = br#"short","exit_code":1}}}
            {"payload":{"item":{"id":"failed","exit_code":3}}}
            {"payload":{"item":{"id":"passed","exit_code":0,"aggregated_output":"failed"}}}
            {"payload":{"item":{"id":"other","exit_code":1,"aggregated_output":"passed"}}}
        "#;
        let ids = ["failed", "passed", "short", "missing"];
        assert_eq!(ids.map(|id| has_failed(end, id)), [true, false, false, false]);
    }
}
