//! What a call means to do, in terms of files and checkouts.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use checkout::{Checkout, Disk, Extras};
use commands::Viewpoint;
use hook_io::{Action, EditText};
use ledger::{ChangedBy, MovedFolder, Scope, State, Touch};
use pathnorm::FileKey;
use recorder::Forecast;
use shell::{Dialect, GitCall, GuardForChat, How, Script, Step};
use terms::Statement;

use crate::aliases::Aliases;

/// How many of the files that a script names are treated as its targets.
const MOST_NAMED_FILES: usize = 256;

/// A host cuts a command's output short at about this size, so the model has not seen all of a
/// larger file.
const MOST_BYTES_SHOWN: u64 = 30_000;

#[derive(Default)]
pub struct Intent {
    /// The files that the call writes or names.
    pub targets: BTreeMap<FileKey, Planned>,
    /// The checkouts in which it may change more than those.
    pub scopes: Vec<Scope>,
    /// The checkouts in which it may destroy files that it does not name.
    pub checkouts_at_risk: BTreeSet<FileKey>,
    /// All steps of a command, if any of them is a git command that changes something.
    pub git_steps: Vec<Step>,
    /// The checkouts that those git commands act on.
    pub git_checkouts: BTreeSet<FileKey>,
    /// The files that a command prints for the model to read, and does not write.
    pub shown_files: Vec<FileKey>,
    /// The folders that a command enters, as with `cd`.
    pub folders_entered: Vec<PathBuf>,
    /// It runs `collision-guard`, which must find the chat's earlier calls recorded.
    pub runs_guard: bool,
    /// That is to change files or to commit, and not only to report.
    pub guard_changes_files: bool,
    /// The checkouts in which it commits, undoes, restores or shows the caller's uncommitted work.
    pub goes_by_own_work_in: BTreeSet<FileKey>,
    /// Those of its `collision-guard` steps that change the work of a chat that they name.
    pub guard_for_chats: Vec<GuardForChat>,
    /// The first commit that it makes.
    pub commit: Option<PlannedCommit>,
    /// The command was too long or too deep to read.
    pub is_past_limit: bool,
    /// The writes to whole folders, until [`Intent::add_files_in_folders`] has dealt with them.
    folder_writes: Vec<FolderWrite>,
    /// For each path that the steps so far have moved a file to, where that file was at first.
    first_names: BTreeMap<FileKey, FileKey>,
    /// Where the steps so far have moved the branch with `git reset --soft`.
    soft_reset_to: Option<String>,
    extras_to_mark: Extras,
}

/// A commit that a command makes, by git or by `collision-guard`.
pub struct PlannedCommit {
    /// The checkout.
    pub root: FileKey,
    /// The steps of the command that come before it.
    pub earlier_steps: Vec<Step>,
    /// One of those is a `git reset --soft` to this revision.
    pub soft_reset_to: Option<String>,
}

/// What a call does to one file.
pub struct Planned {
    pub touch: Touch,
    /// Its effect, where that is known beforehand.
    pub statement: Option<Statement>,
    /// The model spelled out the whole new content.
    pub is_spelled_out: bool,
    pub copied_from: Option<FileKey>,
    /// The digest of the content that a patch is going to leave.
    pub foreseen: Option<String>,
}

struct FolderWrite {
    /// The folder whose files are affected. For a move, that is the one that goes.
    folder: FileKey,
    /// The path that is written.
    destination: FileKey,
    touch: Touch,
}

impl Intent {
    /// `None` if the chat's exact folder is needed to tell. That comes with the text of an edit.
    pub fn of(action: &Action, viewpoint: &Viewpoint, aliases: &Aliases) -> Option<Intent> {
        let mut intent = Intent::default();
        match action {
            Action::Other => {}
            Action::Patch { writes, statements } => intent.add_patch(writes, statements),
            // Like a script, it raises no question, and what it changed is found afterwards.
            Action::UnknownTool { paths } => intent.add_script(&Script {
                cwd: viewpoint.folder_as_given().to_owned(),
                names: paths.iter().map(|path| viewpoint.spell_out(path)).collect(),
            }),
            Action::Command { line, dialect, .. } => {
                intent.read_command(line, *dialect, viewpoint, aliases)
            }
            Action::Edit { path, replaces_whole, text } => {
                let statement = match text {
                    EditText::NotSent if Path::new(path).is_relative() => return None,
                    EditText::NotSent | EditText::Unknown => None,
                    EditText::Stated(statement) => Some(statement.clone()),
                };
                let touch = if *replaces_whole { Touch::Replace } else { Touch::Change };
                let planned =
                    Planned { statement, is_spelled_out: *replaces_whole, ..Planned::of(touch) };
                intent.targets.insert(FileKey::of(&viewpoint.spell_out(path)), planned);
            }
        }
        Some(intent)
    }

    fn add_patch(&mut self, writes: &[shell::Write], statements: &[(PathBuf, Statement)]) {
        let mut fits = true;
        for write in writes {
            self.add_write(write);
            let Some((_, statement)) = statements.iter().find(|(path, _)| *path == write.path)
            else {
                fits &= exists(&FileKey::of_entry(&write.path));
                continue;
            };
            let source = if let How::MoveFrom(source) = &write.how { source } else { &write.path };
            match recorder::forecast(statement, &FileKey::of(source)) {
                Forecast::Writes(digest) => {
                    if let Some(planned) = self.targets.get_mut(&FileKey::of(&write.path)) {
                        planned.foreseen = Some(digest);
                    }
                }
                Forecast::DoesNotFit => fits = false,
                Forecast::Unknown => {}
            }
        }
        // It is going to fail. Its files are still named, to be recorded if the host applies it.
        if !fits {
            self.targets.values_mut().for_each(|planned| *planned = Planned::of(Touch::Name));
        }
    }

    fn read_command(
        &mut self,
        line: &str,
        dialect: Dialect,
        viewpoint: &Viewpoint,
        aliases: &Aliases,
    ) {
        let start =
            shell::Start { cwd: viewpoint.folder_as_given(), home: Some(viewpoint.home().path()) };
        let effects = shell::read_with(line, dialect, &start, &Disk, &aliases.current());
        let mut has_git_to_judge = false;
        for (position, step) in effects.steps.iter().enumerate() {
            let earlier_steps = &effects.steps[..position];
            match step {
                Step::Write(write) => self.add_write(write),
                Step::Script(script) => self.add_script(script),
                Step::Git(call) => has_git_to_judge |= self.add_git(call, earlier_steps),
                Step::Guard(folder) => {
                    self.runs_guard = true;
                    if effects.guard_commits {
                        self.add_commit(&FileKey::of(folder), earlier_steps);
                    }
                    if effects.guard_goes_by_own_work {
                        self.goes_by_own_work_in.extend(FileKey::of(folder).checkout());
                    }
                    self.guard_changes_files = effects.guard_changes_files;
                    if effects.guard_changes_files
                        && let Some(scope) =
                            self.scope_for(&FileKey::of(folder), Some(ChangedBy::Git))
                    {
                        scope.moves_refs = true;
                    }
                }
            }
        }
        for copy in &effects.copies {
            if let Some(planned) = self.targets.get_mut(&FileKey::of(&copy.to)) {
                planned.copied_from = Some(FileKey::of(&copy.from));
            }
        }
        self.take_copies_of_deleted_files_for_moves();
        for path in &effects.shown {
            let file = FileKey::of(path);
            // The model wrote this command before it saw the file.
            if !self.targets.contains_key(&file)
                && recorder::files::size(file.path()) <= MOST_BYTES_SHOWN
            {
                self.shown_files.push(file);
            }
        }
        self.folders_entered = effects.folders_entered;
        self.guard_for_chats = effects.guard_for_chats;
        self.is_past_limit = effects.past_limit;
        if has_git_to_judge {
            self.git_steps = effects.steps;
        }
    }

    /// `cp a b && rm a` is a move, in which the lines keep their authors.
    fn take_copies_of_deleted_files_for_moves(&mut self) {
        for file in self.targets.keys().cloned().collect::<Vec<_>>() {
            if let Some(source) = self.targets[&file].copied_from.clone()
                && self.targets[&file].touch == Touch::Replace
                && self.deletes(&source)
                && exists(&source)
                && !exists(&file)
                && source.checkout() == file.checkout()
            {
                self.targets.insert(file, Planned::of(Touch::MoveFrom(source)));
            }
        }
    }

    fn add_script(&mut self, script: &Script) {
        let folder = FileKey::of(&script.cwd);
        if let Some(scope) = self.scope_for(&folder, Some(ChangedBy::Script)) {
            scope.runs_script = true;
        }
        // An earlier step may create a worktree there. What the script leaves in it is the chat's.
        if !exists(&folder) {
            self.scope_at(folder, Some(ChangedBy::Script));
        }
        for path in script.names.iter().filter(|path| path.is_file()).take(MOST_NAMED_FILES) {
            let file = FileKey::of(path);
            self.scope_for(&file, Some(ChangedBy::Script));
            // After a script has had the file, what an earlier step wrote there is no longer certain.
            self.targets.entry(file).or_insert(Planned::of(Touch::Name)).statement = None;
        }
    }

    /// Returns whether the git command has to be judged.
    fn add_git(&mut self, call: &GitCall, earlier_steps: &[Step]) -> bool {
        let plan = checkout::plan(call);
        if !plan.may_reach {
            return false;
        }
        let invocation = checkout::parse(call);
        let folder = FileKey::of(invocation.as_ref().map_or(&call.cwd, |git| git.folder()));
        self.git_checkouts.extend(folder.checkout());
        if let Some(invocation) = &invocation {
            let extras = invocation.extras_to_mark();
            self.extras_to_mark.branches |= extras.branches;
            self.extras_to_mark.staged |= extras.staged;
            // If git's own files cannot be read, it will remove nothing either.
            self.add_removed_checkouts(checkout::removed_worktrees(invocation).unwrap_or_default());
            match invocation.verb.as_str() {
                "commit" => self.add_commit(&folder, earlier_steps),
                "reset" => {
                    self.soft_reset_to = invocation.target_of_soft_reset().map(str::to_owned)
                }
                _ => {}
            }
        }
        if plan.may_discard {
            self.checkouts_at_risk.extend(folder.checkout());
        }
        if plan.changes_files || plan.moves_refs {
            // Git also changes files through hooks and patches, and those are the chat's doing.
            let changer = if plan.brings_lines { ChangedBy::Git } else { ChangedBy::Script };
            let changes = if plan.changes_files { Some(changer) } else { None };
            if let Some(scope) = self.scope_for(&folder, changes) {
                scope.moves_refs |= plan.moves_refs;
                scope.brings_lines |= plan.brings_lines;
            }
            // An earlier step may create a worktree there. What git leaves in it is not the person's.
            if changes.is_some() && !exists(&folder) {
                self.scope_at(folder, changes);
            }
        }
        for write in checkout::writes(call, &Disk) {
            self.add_write(&write);
        }
        true
    }

    fn add_commit(&mut self, folder: &FileKey, earlier_steps: &[Step]) {
        if let (None, Some(root)) = (&self.commit, folder.checkout()) {
            self.goes_by_own_work_in.insert(root.clone());
            self.commit = Some(PlannedCommit {
                root,
                earlier_steps: earlier_steps.to_vec(),
                soft_reset_to: self.soft_reset_to.clone(),
            });
        }
    }

    fn add_write(&mut self, write: &shell::Write) {
        // `rm` and `mv` act on a link itself. Every other write goes through it.
        let (file, touch) = match &write.how {
            How::Replace => (FileKey::of(&write.path), Touch::Replace),
            How::Append => (FileKey::of(&write.path), Touch::Append),
            How::Modify => (FileKey::of(&write.path), Touch::Change),
            How::Delete => (FileKey::of_entry(&write.path), Touch::Delete),
            How::MoveFrom(source) => {
                // `mv a tmp && mv tmp b` moves `a` to `b`.
                let source = FileKey::of_entry(source);
                let first_name = self.first_names.remove(&source).unwrap_or(source);
                (FileKey::of_entry(&write.path), Touch::MoveFrom(first_name))
            }
        };
        if let Touch::MoveFrom(first_name) = &touch
            && !first_name.path().is_dir()
        {
            self.first_names.insert(file.clone(), first_name.clone());
        } else if touch == Touch::Replace {
            self.first_names.remove(&file);
        }
        let affected = if let Touch::MoveFrom(source) = &touch { source } else { &file };
        if affected.path().symlink_metadata().is_ok_and(|found| found.is_dir()) {
            self.add_folder_write(FolderWrite {
                folder: affected.clone(),
                destination: file,
                touch,
            });
            return;
        }
        self.add_target(&file, touch);
        if let Some(planned) = self.targets.get_mut(&file) {
            planned.statement = write.text.clone().map(Statement::WholeFile);
            planned.is_spelled_out = planned.statement.is_some();
        }
    }

    /// A folder may be huge, so its files are not listed. Those with uncommitted work have a record,
    /// and become targets. The survey afterwards finds the rest.
    fn add_folder_write(&mut self, write: FolderWrite) {
        self.checkouts_at_risk.extend(write.folder.checkout());
        if let (Touch::Delete, Some(root)) = (&write.touch, write.folder.checkout()) {
            let mut within = Checkout::at(root.path()).linked_roots().unwrap_or_default();
            within.retain(|worktree| write.folder.holds(&FileKey::of(worktree)));
            self.add_removed_checkouts(within);
        }
        if let Some(scope) = self.scope_for(&write.destination, Some(ChangedBy::Script))
            && matches!(write.touch, Touch::Delete | Touch::MoveFrom(_))
        {
            let existed = exists(&write.destination);
            scope.folders.push(MovedFolder { folder: write.destination.clone(), existed });
        }
        self.folder_writes.push(write);
    }

    /// Has the work in the checkouts at `roots` saved first, and their removal put down to this call.
    fn add_removed_checkouts(&mut self, roots: Vec<PathBuf>) {
        for root in roots.iter().map(|root| FileKey::of(root)).filter(exists) {
            self.checkouts_at_risk.insert(root.clone());
            if let Some(scope) = self.scope_at(root.clone(), Some(ChangedBy::Git)) {
                scope.folders.push(MovedFolder { folder: root, existed: true });
            }
        }
    }

    /// Makes targets of the files that the ledger knows in each folder that the command writes.
    pub fn add_files_in_folders(&mut self, state: &State) {
        for FolderWrite { folder, destination, touch } in std::mem::take(&mut self.folder_writes) {
            let mut known: BTreeSet<&FileKey> =
                state.summaries_in(&folder).map(|(file, _)| file).collect();
            for chat in state.chats_not_ended() {
                known.extend(chat.claims_in(&folder).map(|(file, _)| file));
            }
            for call in state.calls.values() {
                known.extend(call.written_files().filter(|file| folder.holds(file)));
            }
            for file in known.into_iter().filter(|file| exists(file)) {
                if let Touch::MoveFrom(_) = touch {
                    let new_path = destination.path().join(file.below(&folder).unwrap_or_default());
                    self.add_target(&FileKey::of_entry(&new_path), Touch::MoveFrom(file.clone()));
                } else {
                    self.add_target(file, touch.clone());
                }
            }
        }
    }

    /// Adds `touch` to whatever earlier steps of the command do to `file`.
    fn add_target(&mut self, file: &FileKey, touch: Touch) {
        let earlier = self.targets.get(file).map(|planned| &planned.touch);
        let combined = match (touch, earlier) {
            // Changing a part of a file that is replaced anyway adds nothing.
            (
                Touch::Change | Touch::Append,
                Some(Touch::Replace | Touch::MoveFrom(_) | Touch::Change),
            ) => return,
            (Touch::Append, Some(Touch::Delete)) => Touch::Replace,
            (Touch::Delete, None) if !exists(file) => return,
            // `jq … > tmp && mv tmp file` renames nothing that was there before.
            (Touch::MoveFrom(source), _) if exists(file) || !exists(&source) => Touch::Replace,
            (touch, _) => touch,
        };
        self.targets.insert(file.clone(), Planned::of(combined));
    }

    /// The scope for the checkout that `place` lies in, with `changes` added to it.
    fn scope_for(&mut self, place: &FileKey, changes: Option<ChangedBy>) -> Option<&mut Scope> {
        self.scope_at(place.checkout()?, changes)
    }

    fn scope_at(&mut self, root: FileKey, changes: Option<ChangedBy>) -> Option<&mut Scope> {
        if !self.scopes.iter().any(|scope| scope.root == root) {
            self.scopes.push(Scope {
                mark: serde_json::Value::Null,
                root: root.clone(),
                changes: None,
                moves_refs: false,
                brings_lines: false,
                runs_script: false,
                folders: Vec::new(),
            });
        }
        let scope = self.scopes.iter_mut().find(|scope| scope.root == root)?;
        scope.changes = scope.changes.max(changes);
        Some(scope)
    }

    /// Notes where git's history stands in each scope, so that new commits can be told afterwards.
    pub fn mark_git_history(&mut self) -> Result<()> {
        for scope in self.scopes.iter_mut().filter(|scope| exists(&scope.root)) {
            let mark = Checkout::at(scope.root.path()).mark_with(self.extras_to_mark)?;
            scope.mark = serde_json::to_value(mark)?;
        }
        Ok(())
    }

    /// Whether the call deletes `file` for good, and does not just move it.
    pub fn deletes(&self, file: &FileKey) -> bool {
        let is_moved =
            |planned: &Planned| matches!(&planned.touch, Touch::MoveFrom(source) if source == file);
        self.targets.get(file).is_some_and(|planned| planned.touch == Touch::Delete)
            && !self.targets.values().any(is_moved)
    }
}

impl Planned {
    fn of(touch: Touch) -> Planned {
        Planned { touch, statement: None, is_spelled_out: false, copied_from: None, foreseen: None }
    }
}

fn exists(file: &FileKey) -> bool {
    file.path().symlink_metadata().is_ok()
}
