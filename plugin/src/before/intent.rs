//! What a call means to do, in terms of files and checkouts.

use std::collections::BTreeMap;
use std::path::Path;

use decision::claim::IGNORED;
use hook_io::Check;
use ledger::{Scope, Settings, Touch};
use pathnorm::{FileKey, Style};
use shell::{Dialect, How, Step};

use super::FILES_READ;
use crate::caller::Caller;
use crate::guard::Result;

#[derive(Default)]
pub struct Intent {
    pub targets: BTreeMap<FileKey, Touch>,
    /// What a command would leave in a file, where that is known.
    pub texts: BTreeMap<FileKey, String>,
    pub scopes: Vec<Scope>,
    /// A command's steps, if any of them is a git command that changes something.
    pub git_steps: Vec<Step>,
    /// It runs `collision-guard`, which must find the chat's earlier calls recorded.
    pub uses_guard: bool,
}

impl Intent {
    /// `None` if the chat's exact folder is needed to tell.
    pub fn of(caller: &Caller, check: &Check, settings: &Settings) -> Result<Option<Intent>> {
        let mut intent = Intent::default();
        if let Some(command) = &check.command {
            intent.read(
                caller,
                command,
                if check.tool == "PowerShell" { Dialect::PowerShell } else { Dialect::Posix },
            )?;
        } else if let Some(path) = &check.path {
            if Path::new(path).is_relative() && check.input.is_none() {
                return Ok(None);
            }
            let path = pathnorm::spell_out(
                path,
                &caller.chat.cwd,
                &caller.guard.home.path().to_string_lossy(),
                Style::NATIVE,
            );
            let file = FileKey::of(path.as_ref());
            if caller.guard.ignores(settings, &file) {
                caller
                    .guard
                    .ledger
                    .read(|state| state.entry(&caller.chat.id).is_some())?
                    .then(|| {
                        let decision = caller.decision(
                            &format!("{} {path}", check.tool),
                            &format!("ran: {}", IGNORED.0),
                        );
                        caller.guard.ledger.append([decision])
                    })
                    .transpose()?;
            }
            intent
                .targets
                .insert(file, if check.tool == "Write" { Touch::Replace } else { Touch::Change });
        }
        intent.targets.retain(|file, _| !caller.guard.ignores(settings, file));
        Ok(Some(intent))
    }

    fn read(&mut self, caller: &Caller, command: &str, dialect: Dialect) -> Result<()> {
        let start =
            shell::Start { cwd: Path::new(&caller.chat.cwd), home: Some(caller.guard.home.path()) };
        let effects = shell::read(command, dialect, &start, &checkout::Disk);
        if effects.past_limit {
            caller.reply.borrow_mut().logs.push(decision::text::COMMAND_PAST_LIMIT.to_owned());
        }
        let mut runs_git = false;
        for step in &effects.steps {
            match step {
                Step::Write(write) => self.write(caller, write)?,
                Step::Script(script) => {
                    self.scope(&FileKey::of(&script.cwd), true, false);
                    for name in
                        script.names.iter().filter(|name| name.is_file()).take(FILES_READ * 8)
                    {
                        let file = FileKey::of(name);
                        self.scope(&file, true, false);
                        self.targets.entry(file).or_insert(Touch::Name);
                    }
                }
                Step::Git(call) => {
                    let plan = checkout::plan(call);
                    runs_git |= plan.may_reach;
                    if plan.changes_files || plan.moves_refs {
                        let folder = checkout::parse(call)
                            .map_or(call.cwd.clone(), |git| git.folder().to_owned());
                        self.scope(&FileKey::of(&folder), plan.changes_files, plan.moves_refs);
                    }
                    checkout::writes(call, &checkout::Disk)
                        .iter()
                        .try_for_each(|write| self.write(caller, write))?;
                }
                Step::Guard(cwd) => {
                    self.uses_guard = true;
                    self.scope(&FileKey::of(cwd), true, true);
                }
            }
        }
        if runs_git {
            self.git_steps = effects.steps;
        }
        Ok(())
    }

    fn write(&mut self, caller: &Caller, write: &shell::Write) -> Result<()> {
        let (file, touch) = match &write.how {
            How::Replace => (FileKey::of(&write.path), Touch::Replace),
            How::Append => (FileKey::of(&write.path), Touch::Append),
            How::Modify => (FileKey::of(&write.path), Touch::Change),
            How::Delete => (FileKey::of_entry(&write.path), Touch::Delete),
            How::MoveFrom(source) => {
                (FileKey::of_entry(&write.path), Touch::MoveFrom(FileKey::of_entry(source)))
            }
        };
        let folder = if let Touch::MoveFrom(source) = &touch { source } else { &file };
        if !folder.path().symlink_metadata().is_ok_and(|found| found.is_dir()) {
            self.texts.remove(&file);
            self.texts.extend(write.text.clone().map(|text| (file.clone(), text)));
            self.target(file, touch);
            return Ok(());
        }
        // A folder may be huge. Only its claimed files matter now, and the survey finds the rest.
        if let Some(scope) = self.scope(&file, true, false)
            && matches!(touch, Touch::Delete | Touch::MoveFrom(_))
        {
            scope.folders.push((file.clone(), file.path().exists()));
        }
        let claimed = caller.guard.ledger.read(|state| {
            let claims =
                state.unended().flat_map(|entry| entry.claims_in(folder)).map(|(file, _)| file);
            let pending =
                state.calls.values().flat_map(|call| &call.targets).map(|target| &target.file);
            claims.chain(pending.filter(|file| folder.holds(file))).cloned().collect::<Vec<_>>()
        })?;
        for inner in claimed.into_iter().filter(|inner| inner.path().symlink_metadata().is_ok()) {
            match &touch {
                Touch::MoveFrom(_) => {
                    let moved = file.path().join(inner.below(folder).unwrap_or_default());
                    self.target(FileKey::of_entry(&moved), Touch::MoveFrom(inner));
                }
                touch => self.target(inner, touch.clone()),
            }
        }
        Ok(())
    }

    fn target(&mut self, file: FileKey, touch: Touch) {
        let exists = |file: &FileKey| file.path().symlink_metadata().is_ok();
        let touch = match (touch, self.targets.get(&file)) {
            // A part changed in a file that is replaced anyway, or nothing deleted.
            (
                Touch::Change | Touch::Append,
                Some(Touch::Replace | Touch::MoveFrom(_) | Touch::Change),
            ) => return,
            (Touch::Append, Some(Touch::Delete)) => Touch::Replace,
            (Touch::Delete, None) if !exists(&file) => return,
            // `jq … > tmp && mv tmp file` renames nothing.
            (Touch::MoveFrom(source), _) if exists(&file) || !exists(&source) => Touch::Replace,
            (touch, _) => touch,
        };
        if self.targets.len() == FILES_READ {
            self.scope(&file, true, false);
        }
        self.targets.insert(file, touch);
    }

    /// Notes that the command may change files, or git's history, in the checkout around `place`.
    fn scope(&mut self, place: &FileKey, files: bool, git: bool) -> Option<&mut Scope> {
        let root = place.checkout()?;
        let at = self.scopes.iter().position(|scope| scope.root == root).unwrap_or_else(|| {
            let mark = serde_json::json!(checkout::Checkout::at(root.path()).mark());
            self.scopes.push(Scope { root, files, git, folders: Vec::new(), mark });
            self.scopes.len() - 1
        });
        let scope = &mut self.scopes[at];
        (scope.files, scope.git) = (scope.files || files, scope.git || git);
        Some(scope)
    }
}
