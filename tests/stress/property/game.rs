//! Carries the actions out, and keeps the model up to date.

use std::collections::BTreeMap;

use fastrand::Rng;
use proptest::prop_assert_eq;
use proptest::test_runner::TestCaseResult;
use story::{Chat, Story, Tool};

use super::actions::{Action, Author, CHATS, Call, Change, ChatId};
use super::model::Model;
use super::repository::{self, END_OF_HEADER, Item, Setting, Tree};
use crate::support::unique_line;

/// Long enough for the person to have read a permission prompt and typed something.
const MILLISECONDS_AT_A_PROMPT: u64 = 60_000;

/// Who plays the parts of [`CHATS`].
#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    /// Each is a chat of its own.
    Chats,
    /// The first is. The others are running subagents of one more chat.
    ChatAndSubagents,
}

/// The id of the chat that the subagents belong to.
const PARENT: ChatId = "parent";

pub struct Game<'a> {
    pub story: &'a Story,
    pub model: Model,
    /// As they were after the last action.
    pub disk: Tree,
    pub head: Tree,
    setting: Setting,
    subagents: &'static [ChatId],
    chats: BTreeMap<ChatId, Chat<'a>>,
    /// The file as each chat last read it, under its present name.
    readings: BTreeMap<ChatId, String>,
    random: Rng,
}

/// A change as the Edit tool takes it.
struct Substitution {
    old: String,
    new: String,
}

impl<'a> Game<'a> {
    pub fn new(story: &'a Story, setting: Setting, cast: Cast) -> Game<'a> {
        let mut random = Rng::with_seed(0);
        repository::set_up(story, setting, &mut random);
        let disk = Tree::on_disk(story);
        let (ids, subagents): (&[ChatId], &[ChatId]) = match cast {
            Cast::Chats => (&CHATS, &[]),
            Cast::ChatAndSubagents => (&[CHATS[0], PARENT], &CHATS[1..]),
        };
        Game {
            story,
            model: Model::default(),
            head: Tree::in_head(story),
            setting,
            subagents,
            chats: ids.iter().map(|&id| (id, story.chat(id, id))).collect(),
            readings: CHATS.into_iter().map(|id| (id, disk.content.clone())).collect(),
            disk,
            random,
        }
    }

    pub fn is_subagent(&self, id: ChatId) -> bool {
        self.subagents.contains(&id)
    }

    /// The chat, ready to make calls as `id`.
    pub fn chat(&mut self, id: ChatId) -> &mut Chat<'a> {
        if !self.is_subagent(id) {
            return self.chats.get_mut(id).unwrap();
        }
        let parent = self.chats.get_mut(PARENT).unwrap();
        parent.agent = Some(id);
        parent.sender["running"] = self.subagents.into();
        parent
    }

    /// Runs `script` as a chat's command, or in the person's terminal.
    pub fn run_as(&mut self, author: Author, script: &str) {
        match author {
            Author::Chat(id) => drop(self.chat(id).sh(script)),
            Author::Person => drop(self.story.person(script)),
        }
    }

    /// Each chat looks whether its files are still as it left them.
    pub fn let_chats_look(&mut self) {
        for chat in self.chats.values_mut() {
            chat.beat();
        }
    }

    pub fn is_renamed(&self) -> bool {
        self.disk.names != self.head.names
    }

    pub fn play(&mut self, action: Action) -> TestCaseResult {
        let lines_before = self.disk.lines();
        let is_subagents_edit =
            matches!(action, Action::Change(Author::Chat(id), _) if self.is_subagent(id));
        match action {
            Action::Change(author, change) => self.change(author, change),
            Action::AddLine { chat, call, below, person_types_below } => {
                self.add_line(chat, call, below, person_types_below)
            }
            Action::Read(chat) => self.read(chat),
            Action::WriteFromLastReading(chat, change) => self.write_from_reading(chat, change),
            Action::ToggleExecutable(author) => self.toggle_executable(author),
            Action::AddLink(author) => self.add_link(author),
            Action::Rename(chat) => self.rename(chat),
            Action::StashAndPop(author) => self.stash_and_pop(author),
            Action::Pull(author) => self.pull(author),
            Action::RevertDuringMerge(chat) => self.revert_during_merge(chat)?,
            Action::PersonCommitsAll => {
                self.story.person("git add -A && git commit -qm All");
                self.head = Tree::in_head(self.story);
            }
            Action::Commit(chat) => self.commit(chat)?,
            Action::Revert(chat) => self.revert(chat)?,
            Action::Destroy { by, how, is_restored } => self.destroy(by, how, is_restored)?,
        }
        self.disk = Tree::on_disk(self.story);
        prop_assert_eq!(self.disk.names.len(), 1, "the file is gone, or is there twice");
        self.story.show(self.disk.name());
        self.model.note_committed(&self.disk.items(), &self.head.items());
        self.check_new_losses(&lines_before)?;
        // An edit within one chat is ordinary work. It can be restored only while it is the latest loss.
        for subagent in self.subagents.iter().filter(|_| is_subagents_edit) {
            self.model.note_given_up(subagent, &lines_before, &self.disk.lines());
        }
        Ok(())
    }

    /// Notes that `author` has made the disk what it is now.
    pub fn note_change_by(&mut self, author: Author) {
        let now = Tree::on_disk(self.story);
        self.model.note_change(author, &self.disk.items(), &now.items());
        self.disk = now;
    }

    fn new_line(&mut self, author: Author) -> String {
        match author {
            Author::Person => unique_line("person", &mut self.random),
            Author::Chat(id) => unique_line(id, &mut self.random),
        }
    }

    fn substitution(content: &str, change: Change, new_line: &str) -> Substitution {
        let body: Vec<&str> = content.lines().skip_while(|line| *line != END_OF_HEADER).collect();
        // With `text=auto`, git changes the line ends whenever it checks the file out.
        let end = if content.contains('\r') { "\r\n" } else { "\n" };
        let line_at = |place: usize| format!("{}{end}", body[place % body.len()]);
        let (Change::InsertBelow(place) | Change::Replace(place) | Change::Delete(place)) = change;
        let old = line_at(place);
        let new = match change {
            Change::Replace(_) if old != line_at(0) => format!("{new_line}{end}"),
            Change::Delete(_) if old != line_at(0) => String::new(),
            _ => format!("{old}{new_line}{end}"),
        };
        Substitution { old, new }
    }

    fn change(&mut self, author: Author, change: Change) {
        let line = self.new_line(author);
        let Substitution { old, new } = Self::substitution(&self.disk.content, change, &line);
        let target = Item::Line(old.trim_end().to_owned());
        let is_others_uncommitted_line = !self.head.items().contains(&target)
            && (self.model.sure_writer(&target) != Some(author)
                || self.model.presumed_for(&target).is_some());
        // The guard may see a deletion by the person only together with what they type next.
        let may_replace_it = !new.contains(&old) && (!new.is_empty() || author == Author::Person);
        self.model.is_tangled |= is_others_uncommitted_line && may_replace_it;

        let name = self.disk.name().to_owned();
        match author {
            Author::Chat(id) => drop(self.chat(id).edit(&name, &old, &new)),
            Author::Person => {
                self.story.tell("the person edits the file");
                self.story.put(&name, self.disk.content.replace(&old, &new));
                if is_others_uncommitted_line {
                    self.let_chats_look();
                }
            }
        }
        self.note_change_by(author);
    }

    fn add_line(
        &mut self,
        id: ChatId,
        call: Call,
        below: usize,
        person_types_below: Option<usize>,
    ) {
        let line = self.new_line(Author::Chat(id));
        let Substitution { old, new } =
            Self::substitution(&self.disk.content, Change::InsertBelow(below), &line);
        let name = self.disk.name().to_owned();
        let perl = format!("perl -pi -e 's/^{}(\\r?\\n)/$&{line}$1/'", old.trim_end());
        let tool = match call {
            Call::Edit => Tool::edit(&name, &old, &new),
            Call::NamedCommand => Tool::bash(&format!("{perl} {name}")),
            Call::Script => {
                self.story.put("../script", format!("{perl} {name}"));
                Tool::bash("perl -e 'system qq(sh $ENV{HOME}/scr) . q(ipt)'")
            }
        };

        let mut started = self.chat(id).start(tool);
        self.chat(id).beat();
        let mut lines_during_call = vec![line];
        if let Some(place) = person_types_below {
            self.story.pass_milliseconds(MILLISECONDS_AT_A_PROMPT);
            let before = self.disk.lines();
            self.change(Author::Person, Change::InsertBelow(place));
            lines_during_call.extend(self.disk.lines().difference(&before).cloned());
        }
        self.chat(id).run_tool(&mut started);
        self.chat(id).end(started);
        self.note_change_by(Author::Chat(id));

        let is_presumed = match call {
            Call::Edit => false,
            Call::NamedCommand => person_types_below.is_some(),
            Call::Script => true,
        };
        if is_presumed {
            for line in lines_during_call {
                self.model.note_presumed(&line, id);
            }
        }
    }

    fn read(&mut self, id: ChatId) {
        let name = self.disk.name().to_owned();
        self.chat(id).read_file(&name);
        self.readings.insert(id, self.disk.content.clone());
    }

    fn write_from_reading(&mut self, id: ChatId, change: Change) {
        let line = self.new_line(Author::Chat(id));
        let reading = self.readings[id].clone();
        let Substitution { old, new } = Self::substitution(&reading, change, &line);
        let written = reading.replace(&old, &new);
        let name = self.disk.name().to_owned();
        self.chat(id).write(&name, &written);
        self.readings.insert(id, written.clone());

        // What was written is the chat's change, and any merge that follows it is nobody's.
        let as_written = Tree { content: written, ..self.disk.clone() };
        let after = Tree::on_disk(self.story);
        let has_only_added = after.lines().difference(&self.disk.lines()).eq([&line])
            && self.disk.lines().is_subset(&after.lines());
        if has_only_added {
            self.note_change_by(Author::Chat(id));
        } else {
            self.model.note_change(Author::Chat(id), &self.disk.items(), &as_written.items());
            self.model.is_tangled = true;
        }
    }

    fn toggle_executable(&mut self, author: Author) {
        let sign = if self.disk.is_executable { '-' } else { '+' };
        self.run_as(author, &format!("chmod {sign}x {}", self.disk.name()));
        self.note_change_by(author);
    }

    fn add_link(&mut self, author: Author) {
        let link = unique_line("link", &mut self.random);
        self.run_as(author, &format!("ln -s index.js {link}"));
        self.note_change_by(author);
    }

    fn rename(&mut self, id: ChatId) {
        // Whose a move is that two chats have made in turn is anybody's guess.
        if self.is_renamed() {
            return;
        }
        let new_name = unique_line("file", &mut self.random);
        self.run_as(Author::Chat(id), &format!("mv {} {new_name}", self.disk.name()));
        self.note_change_by(Author::Chat(id));
    }

    /// A chat is refused this if a peer has uncommitted work.
    fn stash_and_pop(&mut self, author: Author) {
        if self.disk.items() == self.head.items() {
            return;
        }
        self.run_as(author, "git stash -uq");
        self.let_chats_look();
        self.run_as(author, "test -z \"$(git stash list)\" || git stash pop -q");
    }

    fn pull(&mut self, author: Author) {
        // Git cannot merge opaque blobs.
        if self.is_renamed() || self.setting == Setting::OpaqueFilter {
            return;
        }
        // A stale write has dropped a line from the header, so the pull would end in a conflict.
        if (&self.head.lines() - &self.disk.lines()).iter().any(|it| it.starts_with("pulled")) {
            return;
        }
        let line = unique_line("pulled", &mut self.random);
        let name = self.disk.name().to_owned();
        self.commit_elsewhere(&format!("perl -pi -e 's/^header(\\r?\\n)/$&{line}$1/' {name}"));
        self.run_as(author, "git merge -q --autostash elsewhere");
        self.head = Tree::in_head(self.story);
    }

    /// Makes the branch `elsewhere`: HEAD, and a commit of what `script` changes.
    pub fn commit_elsewhere(&self, script: &str) {
        let ran = self.story.run(&format!(
            "set -e; git worktree add -q -B elsewhere ~/elsewhere; cd ~/elsewhere; {script}
             git add -A; git commit -qm Elsewhere; cd ~/repo; git worktree remove --force ~/elsewhere"
        ));
        assert!(ran.succeeded, "{}", ran.output);
    }
}
