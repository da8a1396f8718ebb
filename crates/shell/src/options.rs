//! A program's arguments, parted into options and operands as `getopt` would.

use crate::Word;

pub struct Options<'a> {
    given: Vec<(&'a str, Option<Word>)>,
    pub operands: Vec<Word>,
}

impl<'a> Options<'a> {
    /// `valued` names the options that take a value: `"t target-directory"`. A name that ends in `?`
    /// takes only what is attached to it. A `wrapper`'s options end at its first operand.
    pub fn read(args: &'a [Word], valued: &str, wrapper: bool) -> Options<'a> {
        let takes = |name: &str, mark: &str| {
            valued.split(' ').any(|known| known.strip_suffix(mark) == Some(name))
        };
        let (mut given, mut operands, mut args) = (Vec::new(), Vec::new(), args.iter());
        while let Some(arg) = args.next() {
            match arg
                .known()
                .and_then(|text| text.strip_prefix('-'))
                .filter(|rest| !rest.is_empty())
            {
                Some("-") => break,
                Some(long) if long.starts_with('-') => {
                    given.push(match long[1..].split_once('=') {
                        Some((name, value)) => (name, Some(Word::Known(value.into()))),
                        None => (
                            &long[1..],
                            takes(&long[1..], "").then(|| args.next().cloned()).flatten(),
                        ),
                    })
                }
                Some(letters) => {
                    for (at, letter) in letters.char_indices() {
                        let (name, rest) = letters[at..].split_at(letter.len_utf8());
                        let attached = takes(name, "?") || (takes(name, "") && !rest.is_empty());
                        given.push((
                            name,
                            if attached {
                                Some(Word::Known(rest.into()))
                            } else {
                                takes(name, "").then(|| args.next().cloned()).flatten()
                            },
                        ));
                        if attached {
                            break;
                        }
                    }
                }
                None => {
                    operands.push(arg.clone());
                    if wrapper {
                        break;
                    }
                }
            }
        }
        operands.extend(args.cloned());
        Options { given, operands }
    }

    /// Whether any of `names`, parted by spaces, was given.
    pub fn has(&self, names: &str) -> bool {
        self.given.iter().any(|(name, _)| names.split(' ').any(|wanted| wanted == *name))
    }

    pub fn value(&self, names: &str) -> Option<&Word> {
        self.given
            .iter()
            .rfind(|(name, _)| names.split(' ').any(|wanted| wanted == *name))?
            .1
            .as_ref()
    }
}
