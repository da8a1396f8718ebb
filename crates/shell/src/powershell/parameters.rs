//! Matches a cmdlet's arguments to its parameters.
//!
//! `Copy-Item a -Dest b -Force` binds `a` to `path`, because that is the first parameter that needs
//! no name. It binds `b` to `destination`, because any start of a name will do.

use std::collections::BTreeMap;

use crate::effect::Word;

/// Every cmdlet has these besides its own.
const COMMON_SWITCHES: &[&str] = &["whatif", "confirm", "verbose", "debug"];
const COMMON_WITH_VALUE: &[&str] =
    &["erroraction", "ea", "errorvariable", "warningaction", "wa", "outvariable"];

/// An argument whose value has been worked out.
pub struct Value {
    /// Whether it was typed outside quotes. Only then can it be a parameter's name.
    pub is_bare: bool,
    /// Whether the words were typed as a list with commas, and do not come from one expression.
    pub has_commas: bool,
    pub words: Vec<Word>,
}

/// The parameters of one cmdlet, in lower case. Those that the reader cannot follow are left out.
#[derive(PartialEq)]
pub struct Signature {
    /// These take a value, and need no name when they are given in this order.
    pub positional: &'static [&'static str],
    pub with_value: &'static [&'static str],
    pub switches: &'static [&'static str],
}

/// The parameters that one call was given, each with its value.
pub struct Parameters {
    given: BTreeMap<&'static str, Vec<Word>>,
}

impl Parameters {
    /// `None` if an argument fits no parameter of `signature`.
    pub fn bind(args: &[Value], signature: &Signature) -> Option<Parameters> {
        let mut parameters = Parameters { given: BTreeMap::new() };
        let mut unnamed = Vec::new();
        let mut rest = args.iter();
        while let Some(arg) = rest.next() {
            let Some(typed) = arg.parameter_name() else {
                unnamed.push(arg);
                continue;
            };
            // A value may be attached, as in `-Path:a` and `-Confirm:$false`.
            let (typed_name, attached) = typed.split_once(':').unwrap_or((typed, ""));
            let name = signature.full_name(&typed_name.to_lowercase())?;
            if signature.is_switch(name) {
                if attached != "False" {
                    parameters.given.insert(name, Vec::new());
                }
            } else if attached.is_empty() {
                parameters.given.insert(name, rest.next()?.words.clone());
            } else {
                parameters.given.insert(name, vec![Word::of(attached)]);
            }
        }
        for arg in unnamed {
            let name = signature.positional.iter().find(|name| !parameters.is_taken(name))?;
            parameters.given.insert(name, arg.words.clone());
        }
        Some(parameters)
    }

    pub fn set_path_if_missing(&mut self, paths: &[Word]) {
        if !self.is_taken("path") {
            self.given.insert("path", paths.to_vec());
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.given.contains_key(name)
    }

    pub fn values(&self, name: &str) -> Option<&[Word]> {
        self.given.get(name).map(Vec::as_slice)
    }

    /// The value of a parameter that takes only one.
    pub fn value(&self, name: &str) -> Option<&Word> {
        self.values(name)?.first()
    }

    /// `-LiteralPath` and `-FilePath` are other ways to give the path.
    fn is_taken(&self, name: &str) -> bool {
        self.has(name) || (name == "path" && (self.has("literalpath") || self.has("filepath")))
    }
}

impl Value {
    /// What follows the dash, if this is a parameter's name.
    fn parameter_name(&self) -> Option<&str> {
        match &self.words[..] {
            [Word::Known(text)] if self.is_bare && text != "-" => text.strip_prefix('-'),
            _ => None,
        }
    }
}

impl Signature {
    /// The first parameter whose name starts with `start`.
    fn full_name(&self, start: &str) -> Option<&'static str> {
        let lists =
            [self.positional, self.switches, self.with_value, COMMON_SWITCHES, COMMON_WITH_VALUE];
        lists.into_iter().flatten().copied().find(|name| name.starts_with(start))
    }

    fn is_switch(&self, name: &str) -> bool {
        self.switches.contains(&name) || COMMON_SWITCHES.contains(&name)
    }
}
