//! What each known program does with its arguments.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::walk::Shell;
use crate::{GitCall, How, Script, Step, Word, Write, patch_writes};

const MAX_NAMES: usize = 256;
const CHANGE_NO_CONTENT: &str = ": [ basename cat chmod cmp collision-guard cut date df diff dirname du echo \
    false file grep head jq ls mkdir nl printf ps pwd readlink realpath rg set sleep stat tail test touch tr \
    true wc which Get-ChildItem Get-Content Get-Location Select-Object Select-String Test-Path Write-Output";

impl Word {
    /// The text, if it is known.
    pub fn known(&self) -> Option<&str> {
        match self {
            Word::Known(text) => Some(text),
            _ => None,
        }
    }
}

/// A script that names the path-like tokens of `code`.
pub fn script(cwd: &Path, code: &str) -> Step {
    let tokens = code.split(|c: char| !c.is_alphanumeric() && !"_-./@+".contains(c));
    let mut seen = BTreeSet::new();
    let paths = tokens.filter(|token| token.contains(['.', '/']) && seen.insert(*token));
    let names = paths.take(MAX_NAMES).map(|path| cwd.join(path)).collect();
    Step::Script(Script { cwd: cwd.into(), names })
}

impl Shell<'_> {
    pub fn script(&mut self, code: &str) {
        self.steps.push(script(&self.cwd, code));
    }

    fn path(&self, path: &str) -> Option<PathBuf> {
        (!path.is_empty() && (!self.lost || Path::new(path).has_root()))
            .then(|| self.cwd.join(path))
    }

    pub fn write(&mut self, path: &str, how: How) -> Option<()> {
        if !path.starts_with("/dev/") {
            let path = self.path(path)?;
            self.steps.push(Step::Write(Write { path, how }));
        }
        Some(())
    }

    /// Records one command, with its leading assignments. `None` if it is a script.
    pub fn run(&mut self, mut words: &[Word], input: &str) -> Option<()> {
        let mut env = Vec::new();
        let (name, args) = loop {
            let Some((first, rest)) = words.split_first() else {
                env.iter().for_each(|(name, value): &(String, Word)| self.set(name, value));
                return Some(());
            };
            let first = first.known()?;
            words = rest;
            match (first, first.split_once('=')) {
                // No argument can hold a NUL, so it marks an unknown value.
                (_, Some((name, "\0"))) => env.push((name.to_owned(), Word::One)),
                (_, Some((name, value))) => env.push((name.to_owned(), Word::Known(value.into()))),
                ("" | "env" | "sudo" | "nice" | "nohup" | "npx" | "command" | "exec", _) => {}
                ("timeout", _) => words = rest.get(1..)?,
                _ => break (first.rsplit(['/', '\\']).next()?.trim_end_matches(".exe"), rest),
            }
        };
        match name {
            "git" => {
                env.retain(|(name, _)| name.starts_with("GIT_"));
                let (cwd, args) = (self.cwd.clone(), args.to_vec());
                self.steps.push(Step::Git(GitCall { cwd, args, env, stdin: None }));
                (!self.lost).then_some(())
            }
            "cd" | "pushd" | "popd" | "Set-Location" => {
                let to = args.last().and_then(Word::known).filter(|to| *to != "-");
                let to = to.and_then(|to| self.path(to));
                self.lost = to.is_none();
                self.cwd = to.unwrap_or_else(|| self.cwd.clone());
                Some(())
            }
            "read" | "unset" => {
                self.variables.clear();
                Some(())
            }
            _ if CHANGE_NO_CONTENT.split(' ').any(|known| known == name) => Some(()),
            _ => self.program(
                name,
                &args.iter().map(Word::known).collect::<Option<Vec<_>>>()?,
                input,
            ),
        }
    }

    fn program(&mut self, name: &str, args: &[&str], input: &str) -> Option<()> {
        let (flags, operands): (Vec<&str>, Vec<&str>) =
            args.iter().partition(|arg| arg.starts_with('-'));
        let has =
            |letter| flags.iter().any(|flag| !flag.starts_with("--") && flag.contains(letter));
        let only =
            |letters: &str| flags.iter().all(|flag| flag[1..].chars().all(|c| letters.contains(c)));
        let (paths, how) = match name {
            "bash" | "sh" | "zsh" if has('c') => {
                return self.subshell(|shell| shell.line(operands.first()?));
            }
            "bash" | "sh" | "zsh" if operands.is_empty() && !input.is_empty() => {
                return self.subshell(|shell| shell.line(input));
            }
            "gh" if operands.starts_with(&["pr", "checkout"]) => {
                let [git, switch] = ["git", "switch"].map(|word| Word::Known(word.into()));
                return self.run(&[git, switch, Word::One], "");
            }
            "gh" if matches!(
                operands[..],
                ["issue", ..] | ["pr" | "run", "view" | "list" | "diff" | "checks", ..]
            ) && !args.contains(&"develop") =>
            {
                return Some(());
            }
            "find"
                if !flags.iter().any(|flag| {
                    ["-exec", "-ok", "-delete", "-fprint", "-fls"]
                        .iter()
                        .any(|action| flag.starts_with(action))
                }) =>
            {
                return Some(());
            }
            "sort" if only("nruhVk0123456789,") => return Some(()),
            "uniq" if operands.len() < 2 => return Some(()),
            "prettier" if flags == ["--check"] => return Some(()),
            "perl" if has('i') && has('e') && only("0pnie") => (operands.get(1..)?, How::Modify),
            "patch"
                if operands.is_empty()
                    && !input.is_empty()
                    && only("p0123456789")
                    && !self.lost =>
            {
                let strip = flags.first().and_then(|flag| flag.get(2..)?.parse().ok());
                self.steps
                    .extend(patch_writes(input, &self.cwd, strip).into_iter().map(Step::Write));
                return Some(());
            }
            "eval" => return self.line(&args.join(" ")),
            "sed" if only("nEre") => return Some(()),
            "sed" if only("inEr") => {
                (operands.get(1 + usize::from(operands.first()?.is_empty())..)?, How::Modify)
            }
            "rm" | "unlink" if only("rRfv") => (&operands[..], How::Delete),
            "tee" if only("a") => {
                (&operands[..], if has('a') { How::Modify } else { How::Replace })
            }
            "cp" | "mv" if only("fpv") => {
                let (target, sources) = operands.split_last()?;
                let into = target.ends_with('/') || self.files.is_dir(&self.path(target)?);
                for source in sources {
                    let inside = Path::new(target).join(Path::new(source).file_name()?);
                    let mut how = How::Replace;
                    if name == "mv" {
                        self.write(source, How::Delete)?;
                        how = How::MoveFrom(self.path(source)?);
                    }
                    self.write(if into { inside.to_str()? } else { target }, how)?;
                }
                return Some(());
            }
            _ => return None,
        };
        paths.iter().try_for_each(|path| self.write(path, how.clone()))
    }
}
