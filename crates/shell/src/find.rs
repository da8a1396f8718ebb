//! `find`: which files it picks, where its tests are simple and its folders small.

use crate::expand::matches;
use crate::state::{Outcome, Shell};
use crate::{How, Word};

/// The call waits while folders are listed.
pub const MOST_ENTRIES: usize = 3000;

/// A test, whether it is negated, and its value.
type Test<'a> = (&'a str, bool, &'a str);

impl Shell<'_> {
    /// `None` if it writes files that cannot be known.
    pub fn find(&mut self, args: &[Word]) -> Option<Outcome> {
        let text = |at: usize| args.get(at).and_then(Word::known).unwrap_or_default();
        let roots =
            (0..args.len()).take_while(|&at| !text(at).starts_with(['-', '(', '!'])).count();
        let (mut tests, mut commands, mut deletes, mut end) =
            (Some(Vec::new()), Vec::new(), false, '\n');
        let (mut at, mut negated) = (roots, false);
        while at < args.len() {
            let word = text(at);
            at += 1;
            match word {
                "!" | "-not" => negated = !negated,
                "-print" | "-a" | "-and" | "-depth" => {}
                "-print0" => end = '\0',
                "-delete" => deletes = true,
                "-fprint" | "-fprint0" | "-fprintf" | "-fls" => return None,
                "-exec" | "-ok" | "-execdir" | "-okdir" => {
                    let len = (at..args.len())
                        .take_while(|&at| text(at) != ";" && text(at) != "+")
                        .count();
                    // A command's own result is a test for those after it.
                    tests = tests.filter(|_| commands.is_empty() && !word.ends_with("dir"));
                    commands.push(&args[at..at + len]);
                    at += len + 1;
                }
                "-name" | "-iname" | "-path" | "-ipath" | "-type" | "-maxdepth" | "-mindepth"
                    if !text(at).is_empty() && commands.is_empty() =>
                {
                    tests.iter_mut().for_each(|tests| tests.push((word, negated, text(at))));
                    (at, negated) = (at + 1, false);
                }
                _ => tests = None,
            }
        }
        let here = [Word::Known(".".into())];
        let roots = if roots == 0 { &here } else { &args[..roots] };
        let only_reads = |shell: &mut Self, command: &[Word]| {
            let steps = shell.steps.len();
            shell.run_for_each(command, "{}", &[Word::Unknown]);
            shell.steps.drain(steps..).count() == 0
        };
        commands.retain(|command| !only_reads(self, command));
        let wanted = self.is_heard || deletes || !commands.is_empty();
        let Some(found) = tests.filter(|_| wanted).and_then(|tests| self.picked(roots, &tests))
        else {
            commands.iter().for_each(|command| self.run_for_each(command, "{}", &[Word::Unknown]));
            return (!deletes).then(Outcome::default);
        };
        commands.iter().for_each(|command| self.run_for_each(command, "{}", &found));
        // `-delete` takes no folder that still holds something.
        for path in found
            .iter()
            .filter(|_| deletes)
            .filter_map(|file| self.path(file))
            .filter(|path| !self.is_dir(path))
            .collect::<Vec<_>>()
        {
            self.write(path, How::Delete, None);
        }
        Some(Outcome::printing(Some(
            found.iter().filter_map(Word::known).map(|path| format!("{path}{end}")).collect(),
        )))
    }

    fn picked(&mut self, roots: &[Word], tests: &[Test]) -> Option<Vec<Word>> {
        let limit = |name: &str| {
            tests.iter().find(|test| test.0 == name).and_then(|test| test.2.parse::<usize>().ok())
        };
        let (least, most) =
            (limit("-mindepth").unwrap_or(0), limit("-maxdepth").unwrap_or(usize::MAX));
        let mut waiting: Vec<(String, usize)> =
            roots.iter().map(|root| Some((root.known()?.to_owned(), 0))).collect::<Option<_>>()?;
        let (mut found, mut left) = (Vec::new(), MOST_ENTRIES);
        while let Some((spelled, depth)) = waiting.pop() {
            left = left.checked_sub(1).filter(|_| self.afford(1))?;
            let path = self.path(&Word::Known(spelled.clone()))?;
            let (is_dir, name) =
                (self.is_dir(&path), spelled.trim_end_matches('/').rsplit('/').next()?);
            let passes = |&(test, negated, value): &Test| match test {
                "-name" | "-iname" => matches(value, name, test == "-iname") != negated,
                "-path" | "-ipath" => matches(value, &spelled, test == "-ipath") != negated,
                "-type" => (value == if is_dir { "d" } else { "f" }) != negated,
                _ => true,
            };
            // Git's own folder, and one that a test rules out as a whole, hold nothing of interest.
            let ruled_out = |&(test, negated, value): &Test| {
                test == "-path"
                    && negated
                    && value.ends_with('*')
                    && matches(value, &format!("{spelled}/"), false)
            };
            if is_dir && depth < most && name != ".git" && !tests.iter().any(ruled_out) {
                waiting.extend(self.files.list(&path).into_iter().map(|entry| {
                    (format!("{}/{entry}", spelled.trim_end_matches('/')), depth + 1)
                }));
            }
            if depth >= least && tests.iter().all(passes) {
                found.push(spelled);
            }
        }
        found.sort();
        Some(found.into_iter().map(Word::Known).collect())
    }
}
