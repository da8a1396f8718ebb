//! The wire protocol between the hooks module and the binary: JSON Lines, matched by id.
//! `plugin/hooks/wire.ts` is the other end.

mod message;

use std::io::{self, BufRead, Read, Write};

pub use message::*;

/// The most that Claude Code sends at once.
pub const MAX_LINE_BYTES: u64 = 4 << 20;

/// A line that is no request.
#[derive(Debug)]
pub struct Unreadable {
    /// Its id, or 0 if not even that can be read.
    pub id: u64,
    /// What is wrong with it.
    pub cause: String,
}

/// The next request, or `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> Option<Result<Request, Unreadable>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        input.take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok().filter(|bytes| *bytes > 0)?;
    }
    if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
        return Some(Err(Unreadable { id: 0, cause: "it is longer than 4 MiB".to_owned() }));
    }
    Some(serde_json::from_slice(&line).map_err(|cause| {
        let id = serde_json::from_slice::<serde_json::Value>(&line)
            .ok()
            .and_then(|any| any["id"].as_u64());
        Unreadable { id: id.unwrap_or(0), cause: cause.to_string() }
    }))
}

/// Writes `reply` in one piece.
pub fn write(output: &mut impl Write, reply: &Reply) -> io::Result<()> {
    let mut line = serde_json::to_vec(reply)?;
    line.push(b'\n');
    output.write_all(&line)?;
    output.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_line_costs_only_itself() {
        let beat = r#"{"id":9,"chat":{"id":"a","session":"s","cwd":"/"},"op":{"beat":{}}}"#;
        let long = "x".repeat(MAX_LINE_BYTES as usize + 1);
        let input = format!("{{\"id\":7,\"op\":1}}\n\r\n\u{0}noise\n{long}\n{beat}\r\n{beat}");
        let mut input = input.as_bytes();
        let ids: Vec<_> = std::iter::from_fn(|| read(&mut input))
            .map(|line| line.map(|ok| ok.id).map_err(|bad| bad.id))
            .collect();
        assert_eq!(ids, [Err(7), Err(0), Err(0), Ok(9), Ok(9)]);
    }
}
