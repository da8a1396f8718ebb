//! The paths beyond which a command line cannot reach, where its words alone tell that.
//!
//! `git add app.js` is the git command that chats run most. Knowing its bounds spares the caller from
//! listing all the work that there is to watch.

use std::path::PathBuf;

use shell::{How, Step};

use super::classify::{parse, plan};
use super::syntax::Invocation;

/// Files and folders that hold all that `steps` can reach. They then reach no commit and no stash
/// entry either. `None` if there are no such bounds, or if it takes git to find them.
pub fn bounds(steps: &[Step]) -> Option<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for step in steps {
        match step {
            Step::Git(call) if plan(call).may_reach => paths.extend(paths_added(&parse(call)?)?),
            // A move may bring a file from anywhere into the bounds.
            Step::Write(write) if matches!(write.how, How::MoveFrom(_)) => return None,
            _ => {}
        }
    }
    Some(paths)
}

/// The paths that `args` names, if it is a `git add` of plain paths.
fn paths_added(args: &Invocation) -> Option<Vec<PathBuf>> {
    let works_elsewhere =
        args.has_unknown_folder || args.git_dir.is_some() || args.work_tree.is_some();
    let names_its_paths = !args.operands().is_empty() && !args.has("--pathspec-from-file");
    if args.verb != "add" || works_elsewhere || !names_its_paths {
        return None;
    }
    let mut paths = Vec::new();
    for operand in args.operands() {
        let pathspec = args.native_pathspec(operand.known()?);
        if !args.is_plain_pathspec(&pathspec) {
            return None;
        }
        paths.push(args.path(&pathspec));
    }
    Some(paths)
}

#[cfg(all(test, unix))]
mod tests {
    use std::path::Path;

    use shell::{Dialect, Start};

    use super::*;
    use crate::Disk;

    #[test]
    fn only_a_line_that_adds_plain_paths_has_bounds() {
        let table: [(&str, Option<&[&str]>); 9] = [
            ("git add a src", Some(&["/r/a", "/r/src"])),
            ("git -C sub add -u a && git status", Some(&["/r/sub/a"])),
            ("git add -A", None),
            ("git add a '*.js'", None),
            ("git add :/", None),
            ("git add a $(cat list)", None),
            ("git --icase-pathspecs add a", None),
            ("mv b a && git add a", None),
            ("git add a && git commit -m x", None),
        ];
        for (line, expected) in table {
            let start = Start { cwd: Path::new("/r"), home: None };
            let steps = shell::read(line, Dialect::Posix, &start, &Disk).steps;
            let expected = expected.map(|paths| paths.iter().map(PathBuf::from).collect());
            assert_eq!(bounds(&steps), expected, "{line}");
        }
    }
}
