//! A command line to its effects. Nothing is ever run to find out.

mod effect;
mod patch;
mod programs;
mod quote;
mod walk;

use std::path::Path;

pub use effect::*;
pub use patch::patch_writes;
pub use quote::quote;

const MAX_BYTES: usize = 1 << 20;

/// The language of a command line.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// Bash and zsh.
    Posix,
    /// PowerShell.
    PowerShell,
}

/// Where a command line starts.
pub struct Start<'a> {
    /// The working folder.
    pub cwd: &'a Path,
    /// What `~` stands for.
    pub home: Option<&'a Path>,
}

/// The reader's only view of the disk.
pub trait Files {
    /// Whether `path` is a folder.
    fn is_dir(&self, path: &Path) -> bool;
    /// The names in `folder`, or none if it cannot be read.
    fn list(&self, folder: &Path) -> Vec<String>;
}

/// All that a command line does.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Effects {
    /// In running order. Empty if the line only reads.
    pub steps: Vec<Step>,
    /// The line was too long to read, and is one script.
    pub past_limit: bool,
}

/// The effects of `command`. What cannot be read is a script.
pub fn read(command: &str, dialect: Dialect, start: &Start, files: &dyn Files) -> Effects {
    let past_limit = command.len() > MAX_BYTES;
    // Without these characters PowerShell splits a line as bash does.
    let readable = dialect == Dialect::Posix || !command.contains(['\\', '`', '$', '(', '{', '@']);
    let steps = (readable && !past_limit)
        .then(|| walk::steps(command, start, files))
        .flatten()
        .unwrap_or_else(|| vec![programs::script(start.cwd, command)]);
    Effects { steps, past_limit }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Disk;
    impl Files for Disk {
        fn list(&self, _: &Path) -> Vec<String> {
            ["b.rs", "a.rs", ".h.rs", "c.md"].map(String::from).into()
        }

        fn is_dir(&self, path: &Path) -> bool {
            path.ends_with("d")
        }
    }

    fn check(command: &str, expected: &str) {
        let start = Start { cwd: Path::new(""), home: None };
        let show = |step: &Step| match step {
            Step::Write(write) => format!("{:?} {}", write.how, write.path.display()),
            Step::Git(git) => format!("git {:?}", git.args),
            Step::Script(_) => "script".into(),
        };
        let steps = read(command, Dialect::Posix, &start, &Disk).steps;
        let shown: Vec<_> = steps.iter().map(show).collect();
        assert_eq!(shown.join("; ").replace('\\', "/"), expected, "{command}");
    }

    #[test]
    fn a_line_gives_its_steps_in_order() {
        check("ls | grep a 2>&1 >/dev/null", "");
        check("sed -i s/a/b/ f", "Modify f");
        check("sed -n 1,5p f", "");
        check("(cd d && rm -f 'a b'); : > f", "Delete d/a b; Replace f");
        check("cp a d; mv a b", r#"Replace d/a; Delete a; MoveFrom("a") b"#);
        check(r#"git commit "$m" $x"#, r#"git [Known("commit"), One, Unknown]"#);
        check("if true; then echo $(env git stash); fi", r#"git [Known("stash")]"#);
        check("bash -c 'echo a >> f'", "Modify f");
        check("cd $x; rm f", "script");
        check("x=a; x+=b; rm $x", "script");
        check("x=a; for f in b c; do rm \"$f\" $x; done", "Delete b; Delete a; Delete c; Delete a");
        check("x=a; if true; then x=b; fi; rm $x", "script");
        check("find . -name '*.rs' | sort; [[ -f a ]]; gh issue list", "");
        check("gh pr checkout 1", r#"git [Known("switch"), One]"#);
        check("perl -pi -e s/a/b/ f", "Modify f");
        check("patch -p1 <<'E'\n--- a/f\n+++ b/f\nE", "Modify f");
        check("rm d/*.rs", "Delete d/a.rs; Delete d/b.rs");
        check("rm */a.rs", "script");
        check(r"rm \(a\)/b\ c", "Delete (a)/b c");
        check("export x=a; rm $x", "Delete a");
        check(&"(".repeat(5000), "script");
    }
}
