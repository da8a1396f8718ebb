//! What the Edit and Write tools make of a file.

use hook_io::Input;

/// `content` after the tool, if that can be told.
pub fn applied(input: &Input, content: &[u8]) -> Option<Vec<u8>> {
    match (&input.content, &input.old_string, &input.new_string) {
        (Some(whole), ..) => Some(whole.clone().into_bytes()),
        (_, Some(old), Some(new)) => substitute(content, old, new, input.replace_all),
        _ => None,
    }
}

/// `content` as it must have been before Edit made it.
pub fn undone(input: &Input, content: &[u8]) -> Option<Vec<u8>> {
    substitute(content, input.new_string.as_ref()?, input.old_string.as_ref()?, false)
}

fn substitute(content: &[u8], from: &str, to: &str, all: bool) -> Option<Vec<u8>> {
    let text = str::from_utf8(content).ok()?;
    // Edit is given plain line feeds, and keeps the file's own line ends.
    let as_in_file = |part: &str| {
        if text.contains("\r\n") {
            part.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            part.to_owned()
        }
    };
    let (from, to) = (as_in_file(from), as_in_file(to));
    let matches = text.matches(&from).take(2).count();
    (matches == 1 || (all && matches > 1 && !from.is_empty()))
        .then(|| text.replace(&from, &to).into_bytes())
}
