//! The part of a path's meaning that needs no disk.

/// How a system spells its paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `/a/b`
    Unix,
    /// `D:\a\b`, and the ways that Git Bash and the system respell it.
    Windows,
}

impl Style {
    /// The style of the system that this runs on.
    pub const NATIVE: Style = if cfg!(windows) { Style::Windows } else { Style::Unix };
}

/// The absolute path that Claude Code's file tools take `path` for. Like them, this reads `..` as
/// text, so it does not step back out of a symlink's target.
pub fn spell_out(path: &str, cwd: &str, home: &str, style: Style) -> String {
    let [path, cwd, home] = [path.trim(), cwd, home].map(|text| respell(text, style));
    let whole = match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{home}{rest}"),
        _ if root_len(&path, style) > 0 => path,
        _ if path.starts_with('/') => format!("{}{path}", &cwd[..root_len(&cwd, style)]),
        _ => format!("{cwd}/{path}"),
    };
    let (root, rest) = whole.split_at(root_len(&whole, style));
    let mut parts = Vec::new();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    format!("{root}{}", parts.join("/"))
}

/// Forward slashes, no `\\?\`, and a drive as `D:/`.
pub(crate) fn respell(path: &str, style: Style) -> String {
    if style == Style::Unix {
        return path.to_owned();
    }
    let path = path.replace('\\', "/");
    let path = match path.strip_prefix("//?/") {
        Some(rest) => {
            rest.strip_prefix("UNC/").map_or(rest.to_owned(), |share| format!("//{share}"))
        }
        None => path,
    };
    match path.as_bytes() {
        [b'/', drive] | [b'/', drive, b'/', ..] | [drive, b':', ..]
            if drive.is_ascii_alphabetic() =>
        {
            format!("{}:/{}", drive.to_ascii_uppercase() as char, path[2..].trim_start_matches('/'))
        }
        _ => path,
    }
}

fn root_len(path: &str, style: Style) -> usize {
    match (style, path.as_bytes()) {
        (Style::Unix, [b'/', ..]) => 1,
        (Style::Windows, [b'/', b'/', ..]) => 2,
        (Style::Windows, [_, b':', b'/', ..]) => 3,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unix_spellings_of_one_file_agree() {
        for path in ["/r/a b/x", "a b/x", "./a b//x", "a b/c/../x", "~/../r/a b/x", "/../r/a b/x/"]
        {
            assert_eq!(spell_out(path, "/r", "/home", Style::Unix), "/r/a b/x", "{path}");
        }
        assert_eq!(spell_out(r"~x\y", "/r", "/home", Style::Unix), r"/r/~x\y");
    }

    #[test]
    fn windows_spellings_of_one_file_agree() {
        let check = |path, want| {
            assert_eq!(spell_out(path, r"d:\r", r"D:\", Style::Windows), want, "{path}")
        };
        for path in [r"D:\x", "d:/x", "/d/x", r"\\?\D:\x", r"..\x", r"\.\x", r"~\x"] {
            check(path, "D:/x");
        }
        for path in [r"\\nas\share\x", r"\\?\UNC\nas\share\x"] {
            check(path, "//nas/share/x");
        }
    }
}
