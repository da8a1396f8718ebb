//! Who made a version of the file, and in what way.

/// Somebody who changes the file. The caller gives out the numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Author(pub u32);

impl Author {
    /// The person, or anything unknown. Predicates are asked about this author like any other.
    pub const NOBODY: Author = Author(0);
}

/// How a version came about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Writer {
    /// New lines and removals are this author's work.
    Writes(Author),
    /// This author ran git (stash, pop, merge, checkout) or a guard command. New lines, and
    /// removals of committed lines, are nobody's work. Uncommitted lines that go missing count as
    /// taken by this author.
    Rearranges(Author),
}

/// Whether the writer of a version is known to have worked from the one before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// It spelled out each line that it added or removed.
    TargetedEdit,
    /// It may have written the whole file from an older view of it.
    MayBeStale,
    /// It is the step before, with what that had dropped by accident put back.
    MergeOfLastStep,
}

impl Writer {
    /// Who did it, and so answers for any loss.
    pub(crate) fn actor(self) -> Author {
        match self {
            Writer::Writes(author) | Writer::Rearranges(author) => author,
        }
    }

    /// Whose work the changes are.
    pub(crate) fn credited(self) -> Author {
        match self {
            Writer::Writes(author) => author,
            Writer::Rearranges(_) => Author::NOBODY,
        }
    }

    pub(crate) fn is_rearranging(self) -> bool {
        matches!(self, Writer::Rearranges(_))
    }
}

/// Says which authors are meant.
pub(crate) type Who<'a> = &'a dyn Fn(Author) -> bool;
