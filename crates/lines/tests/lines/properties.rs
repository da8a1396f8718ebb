//! Random work on a file of functions, checked against a model of who wrote what.
//!
//! Each function has one owner, who alone changes it, so all changes are apart and nothing may
//! fail. The functions share their braces and blank lines, which is what makes matching hard.

use lines::{Author, History, Loss, Writer};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

const AUTHORS: [Author; 3] = [Author::NOBODY, Author(1), Author(2)];

/// The others write the whole file.
const TARGETED_EDITOR: Author = Author(2);

fn config(cases: u32) -> Config {
    // `PROPTEST_CASES` asks for a longer run, as `cargo xtask stress` does.
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[derive(Debug, Clone)]
enum Action {
    Add {
        author: Author,
        place: Index,
    },
    Edit(Index),
    Delete(Index),
    /// The owner deletes a function, and `author` writes one like it in its place.
    Supersede {
        author: Author,
        old: Index,
    },
    Commit(Author),
    Revert(Author),
    StashAndPop(Writer),
    /// A hard reset, after which the authors restore their work one by one.
    ResetAndRestore {
        order: Vec<Author>,
    },
    /// One function is then edited. `first` commits, and then the mover does.
    Move {
        mover: Author,
        from: Index,
        to: Index,
        edited: Index,
        first: Author,
    },
}

fn action() -> impl Strategy<Value = Action> {
    let author = || prop::sample::select(&AUTHORS[..]);
    let index = any::<Index>;
    let stasher =
        prop_oneof![author().prop_map(Writer::Rearranges), Just(Writer::Writes(Author::NOBODY))];
    prop_oneof![
        3 => (author(), index()).prop_map(|(author, place)| Action::Add { author, place }),
        3 => index().prop_map(Action::Edit),
        2 => index().prop_map(Action::Delete),
        2 => (author(), index()).prop_map(|(author, old)| Action::Supersede { author, old }),
        2 => author().prop_map(Action::Commit),
        1 => author().prop_map(Action::Revert),
        1 => stasher.prop_map(Action::StashAndPop),
        1 => Just(AUTHORS.to_vec()).prop_shuffle().prop_map(|order| Action::ResetAndRestore { order }),
        1 => (author(), index(), index(), index(), author()).prop_map(
            |(mover, from, to, edited, first)| Action::Move { mover, from, to, edited, first }
        ),
    ]
}

/// A function, with the number in its body as committed and as on disk. `None` means it is absent.
#[derive(Debug, Clone)]
struct Function {
    name: u32,
    /// Functions that are alike have the same.
    fixture: u32,
    owner: Author,
    committed: Option<u32>,
    on_disk: Option<u32>,
}

/// How a function is written.
#[derive(Debug, Clone, Copy)]
enum Layout {
    Block,
    /// Every change then touches its neighbours.
    OneLine,
    /// Most lines of a function depend only on its fixture.
    Similar,
}

struct World {
    layout: Layout,
    functions: Vec<Function>,
    next_number: u32,
    history: History,
    head: Vec<u8>,
}

/// Shows the rows when a check fails.
impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{:?}", self.history);
        }
    }
}

impl World {
    fn new(layout: Layout) -> World {
        let function = |name: u32| Function {
            name,
            fixture: name,
            owner: AUTHORS[name as usize % AUTHORS.len()],
            committed: Some(name),
            on_disk: Some(name),
        };
        let functions = (0..4).map(function).collect();
        let mut world = World {
            layout,
            functions,
            next_number: 10,
            history: History::default(),
            head: Vec::new(),
        };
        world.head = world.render(|_| true);
        world.history.mark_committed(&world.head);
        world.history.push(&world.head, Writer::Writes(Author::NOBODY));
        world
    }

    /// The file with the uncommitted work of those for whom `is_applied` is true.
    fn render(&self, is_applied: impl Fn(Author) -> bool) -> Vec<u8> {
        let mut content = String::from("mod first {}\n\n");
        for function in &self.functions {
            let body =
                if is_applied(function.owner) { function.on_disk } else { function.committed };
            if let Some(body) = body {
                let Function { name, fixture, .. } = function;
                content += &match self.layout {
                    Layout::Block => format!("#[test]\nfn f{name}() {{\n    g({body});\n}}\n\n"),
                    Layout::Similar => format!(
                        "fn f{name}() {{\n    open({fixture});\n    g({body});\n    close({fixture});\n}}\n\n"
                    ),
                    Layout::OneLine => format!("fn f{name}() {{ g({body}) }}\n"),
                };
            }
        }
        content.into_bytes()
    }

    /// Where one author adds a function beside one that another deleted or moved, either order is
    /// right. So this checks only that the same functions are there, each in one piece.
    #[track_caller]
    fn assert_same_functions(&self, actual: &[u8], expected: &[u8]) {
        let separator = match self.layout {
            Layout::Block | Layout::Similar => "}\n\n",
            Layout::OneLine => "\n",
        };
        let [actual, expected] = [actual, expected].map(|content| {
            let mut functions: Vec<&str> =
                str::from_utf8(content).unwrap().split_inclusive(separator).collect();
            functions.sort();
            functions
        });
        assert_eq!(actual, expected);
    }

    fn new_number(&mut self) -> u32 {
        self.next_number += 1;
        self.next_number
    }

    fn write(&mut self, author: Author) {
        let content = self.render(|_| true);
        if author == TARGETED_EDITOR {
            self.history.push_targeted_edit(&content, author);
        } else {
            self.history.push(&content, Writer::Writes(author));
        }
    }

    fn only(&self, author: Author) -> Vec<u8> {
        self.history.only(&self.head, &self.history.content(), |who| who == author).unwrap()
    }

    fn without(&self, author: Author) -> Vec<u8> {
        self.history.without(&self.head, &self.history.content(), |who| who == author).unwrap()
    }

    fn lost(&self, author: Author) -> Loss {
        self.history.lost(0, |who| who == author, |who| who == author)
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Add { author, place } => {
                let fixture = self.new_number();
                self.add(author, place.index(self.functions.len() + 1), fixture);
            }
            Action::Supersede { author, old } => {
                self.change_body(old, None);
                self.add(author, old.index(self.functions.len()), old.get(&self.functions).fixture);
            }
            Action::Edit(index) => {
                let body = self.new_number();
                self.change_body(index, Some(body));
            }
            Action::Delete(index) => self.change_body(index, None),
            Action::Commit(author) => self.commit(author),
            Action::Revert(author) => self.revert(author),
            Action::StashAndPop(writer) => {
                let content = self.history.content();
                self.history.push(&self.head, writer);
                self.history.push(&content, writer);
            }
            Action::ResetAndRestore { order } => self.reset_and_restore(&order),
            Action::Move { mover, from, to, edited, first } => {
                let function = self.functions.remove(from.index(self.functions.len()));
                self.functions.insert(to.index(self.functions.len() + 1), function);
                self.write(mover);
                self.check();
                self.act(Action::Edit(edited));
                self.check();
                self.commit(first);
                self.check();
                self.commit(mover);
            }
        }
    }

    fn add(&mut self, owner: Author, place: usize, fixture: u32) {
        let name = self.new_number();
        let function = Function { name, fixture, owner, committed: None, on_disk: Some(name) };
        self.functions.insert(place, function);
        self.write(owner);
    }

    fn change_body(&mut self, index: Index, body: Option<u32>) {
        let function = index.get_mut(&mut self.functions);
        if function.on_disk.is_some() {
            function.on_disk = body;
            let owner = function.owner;
            self.write(owner);
        }
    }

    fn commit(&mut self, author: Author) {
        self.head = self.only(author);
        self.history.mark_committed(&self.head);
        for function in self.functions.iter_mut().filter(|function| function.owner == author) {
            function.committed = function.on_disk;
        }
    }

    fn revert(&mut self, author: Author) {
        let content = self.without(author);
        self.history.push(&content, Writer::Rearranges(author));
        for function in self.functions.iter_mut().filter(|function| function.owner == author) {
            function.on_disk = function.committed;
        }
        // The history chose where deleted functions came back.
        let text = String::from_utf8(content).unwrap();
        self.functions.sort_by_key(|function| text.find(&format!("fn f{}(", function.name)));
    }

    fn reset_and_restore(&mut self, order: &[Author]) {
        let before = self.history.content();
        self.history.push(&self.head, Writer::Rearranges(Author(99)));
        for (index, &author) in order.iter().enumerate() {
            if let Some(restored) = self.lost(author).restored {
                self.history.push(&restored, Writer::Rearranges(author));
            }
            let expected = self.render(|who| order[..=index].contains(&who));
            self.assert_same_functions(&self.history.content(), &expected);
        }
        assert_eq!(String::from_utf8(self.history.content()), String::from_utf8(before));
    }

    fn check(&self) {
        for author in AUTHORS {
            let with_own = self.render(|who| who == author);
            let with_others = self.render(|who| who != author);
            self.assert_same_functions(&self.only(author), &with_own);
            self.assert_same_functions(&self.without(author), &with_others);
            assert_eq!(self.lost(author), Loss::default(), "{author:?}");
        }
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn work_on_separate_blocks_always_comes_apart(actions in vec(action(), 1..24)) {
        play(Layout::Block, actions);
    }

    #[test]
    fn blocks_that_share_most_lines_stay_whole(actions in vec(action(), 1..24)) {
        play(Layout::Similar, actions);
    }

    #[test]
    fn work_on_neighbouring_lines_always_comes_apart(actions in vec(action(), 1..24)) {
        play(Layout::OneLine, actions);
    }
}

fn play(layout: Layout, actions: Vec<Action>) {
    let mut world = World::new(layout);
    for action in actions {
        world.act(action);
        world.check();
    }
}

/// A Python file whose functions have the statements `bodies`.
fn python(bodies: &[Vec<usize>], indentation: &str, line_end: &str) -> Vec<u8> {
    let mut content = String::new();
    for (name, body) in bodies.iter().enumerate() {
        content += &format!("def f{name}():{line_end}{indentation}start{name}(){line_end}");
        for number in body {
            content += &format!("{indentation}call({number}){line_end}");
        }
        content += line_end;
    }
    content.into_bytes()
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn edits_come_apart_from_a_change_of_layout_before_or_after_them(
        edits in vec((any::<Index>(), any::<Index>(), 0..3), 1..8),
        moment in any::<Index>(),
        (indentation, line_end) in prop::sample::select(&[("\t", "\n"), ("  ", "\r\n"), ("    ", "\r\n")][..]),
    ) {
        let (editor, formatter) = (Author(1), Author(2));
        let old_layout = |bodies: &[Vec<usize>]| python(bodies, "  ", "\n");
        let new_layout = |bodies: &[Vec<usize>]| python(bodies, indentation, line_end);
        let committed = vec![vec![1, 2], vec![3], vec![4, 5, 6]];
        let head = old_layout(&committed);
        let mut history = History::default();
        history.mark_committed(&head);
        history.push(&head, Writer::Writes(Author::NOBODY));

        let mut bodies = committed.clone();
        let edits_before = moment.index(edits.len());
        for (step, (function, place, kind)) in edits.into_iter().enumerate() {
            if step == edits_before {
                history.push(&new_layout(&bodies), Writer::Writes(formatter));
            }
            let body = function.get_mut(&mut bodies);
            let place = place.index(body.len() + 1);
            match kind {
                0 if place < body.len() => body[place] = 10 + step,
                1 if place < body.len() => drop(body.remove(place)),
                _ => body.insert(place, 10 + step),
            }
            let content = if step < edits_before { old_layout(&bodies) } else { new_layout(&bodies) };
            history.push_targeted_edit(&content, editor);
        }

        let on_disk = history.content();
        let text = |content: &[u8]| String::from_utf8_lossy(content).into_owned();
        for (first, second) in [(editor, formatter), (formatter, editor)] {
            let mut history = history.clone();
            let commit = history.only(&head, &on_disk, |who| who == first).unwrap();
            let expected = if first == editor { old_layout(&bodies) } else { new_layout(&committed) };
            assert_eq!(text(&commit), text(&expected), "{history:?}");

            let mut reverting = history.clone();
            let left = reverting.without(&head, &on_disk, |who| who == second).unwrap();
            assert_eq!(text(&left), text(&expected), "{history:?}");
            reverting.push(&left, Writer::Rearranges(second));
            let rest = reverting.only(&head, &left, |who| who == first).unwrap();
            assert_eq!(text(&rest), text(&expected), "{reverting:?}");

            history.mark_committed(&commit);
            let rest = history.only(&commit, &on_disk, |who| who == second).unwrap();
            assert_eq!(text(&rest), text(&on_disk), "{history:?}");
        }
    }
}

/// Few distinct lines make many equal ones.
fn any_version() -> impl Strategy<Value = Vec<u8>> {
    let pieces: &[&[u8]] = &[
        b"a\n",
        b"b\n",
        b"c\n",
        b"d\n",
        b"a,\n",
        b" b\r\n",
        b"}\n",
        b"},\n",
        b"\n",
        b"f(\n",
        b")\n",
        b"a",
        b"\xef\xbb\xbf",
    ];
    vec(prop::sample::select(pieces), 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn any_version_comes_back_exactly(steps in vec((any_version(), 0..8u32), 1..10)) {
        let mut history = History::default();
        let mut head = Vec::new();
        for (version, kind) in steps {
            let author = Author(kind % 3);
            if kind >= 6 {
                head = version.clone();
                history.mark_committed(&head);
            } else {
                let writer = if kind < 3 { Writer::Writes(author) } else { Writer::Rearranges(author) };
                history.push(&version, writer);
                assert_eq!(history.content(), version);
            }
            for version in [history.content(), version] {
                assert_eq!(history.only(&head, &version, |_| false).unwrap(), head);
                assert_eq!(history.only(&head, &version, |_| true).unwrap(), version);
                assert_eq!(history.without(&head, &version, |_| false).unwrap(), version);
                assert_eq!(history.without(&head, &version, |_| true).unwrap(), head);
                let _ = history.beside(&head, b"a\nstaged\n", &version, |who| who == author);
            }
            history.lost(0, |who| who == author, |who| who == author);
        }
    }
}
