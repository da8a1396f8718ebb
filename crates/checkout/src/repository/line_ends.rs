//! Git's conversion of line ends, for plain text.
//!
//! Git for Windows converts every text file by default, and starting git is slowest there. So this one
//! conversion is done without it. Whatever is doubtful, such as a lone CR, is still left to git.

pub(super) fn has_crlf(content: &[u8]) -> bool {
    memchr::memmem::find(content, b"\r\n").is_some()
}

/// `text`, which [`looks_like_text`], with each CRLF turned into LF.
pub(super) fn with_lf(text: &[u8]) -> Vec<u8> {
    let mut converted = text.to_vec();
    converted.retain(|&byte| byte != b'\r');
    converted
}

/// `text`, which has no CR, with each LF turned into CRLF.
pub(super) fn with_crlf(text: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(text.len() + memchr::memchr_iter(b'\n', text).count());
    for &byte in text {
        if byte == b'\n' {
            converted.push(b'\r');
        }
        converted.push(byte);
    }
    converted
}

/// Git's guess for `text=auto`: no NUL, no lone CR, and hardly any control characters.
pub(super) fn looks_like_text(content: &[u8]) -> bool {
    const BACKSPACE: u8 = 0x08;
    const FORM_FEED: u8 = 0x0c;
    const ESCAPE: u8 = 0x1b;
    const DOS_END_OF_FILE: u8 = 0x1a;

    let content = content.strip_suffix(&[DOS_END_OF_FILE]).unwrap_or(content);
    let (mut printable, mut control) = (0_usize, 0_usize);
    for (position, &byte) in content.iter().enumerate() {
        match byte {
            0 => return false,
            b'\r' if content.get(position + 1) != Some(&b'\n') => return false,
            b'\r' | b'\n' => {}
            b'\t' | BACKSPACE | FORM_FEED | ESCAPE => printable += 1,
            _ if byte.is_ascii_control() => control += 1,
            _ => printable += 1,
        }
    }
    control <= printable / 128
}
