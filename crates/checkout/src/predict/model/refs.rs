//! HEAD and the branches, which may point at commits that the command line has yet to make.

use std::collections::HashMap;

use shell::Word;

/// A commit: one that exists before the line runs, with some of the line's own on top.
///
/// After `git commit && git commit`, HEAD is the old `HEAD` with two new commits. `HEAD~2` is then
/// the old `HEAD`, and `HEAD~3` is the old `HEAD~1`.
#[derive(Clone)]
pub struct Tip {
    /// A revision in the repository as it is before the line runs; none if it cannot be known.
    pub revision: Option<String>,
    new_commits: usize,
}

impl Tip {
    /// A commit of which nothing is known, so that it is taken to hold none of the watched ones.
    pub const UNKNOWN: Tip = Tip { revision: None, new_commits: 0 };

    pub fn at(revision: impl Into<String>) -> Tip {
        Tip { revision: Some(revision.into()), new_commits: 0 }
    }

    /// The branch `name`, as it is before the line runs.
    pub fn of_branch(name: &str) -> Tip {
        Tip::at(format!("refs/heads/{name}"))
    }

    pub fn has_new_commits(&self) -> bool {
        self.new_commits > 0
    }

    pub fn with_new_commit(&self) -> Tip {
        Tip { revision: self.revision.clone(), new_commits: self.new_commits + 1 }
    }

    pub fn ancestor(&self, generations: usize) -> Tip {
        if generations <= self.new_commits {
            let new_commits = self.new_commits - generations;
            return Tip { revision: self.revision.clone(), new_commits };
        }
        self.old_part_with(&format!("~{}", generations - self.new_commits))
    }

    /// The commit under the new ones, with a suffix such as `~2`.
    fn old_part_with(&self, suffix: &str) -> Tip {
        match &self.revision {
            Some(revision) => Tip::at(format!("{revision}{suffix}")),
            None => Tip::UNKNOWN,
        }
    }
}

/// HEAD and the branches of one checkout.
pub struct Refs {
    pub head: Tip,
    /// None when HEAD is detached.
    pub branch: Option<String>,
    /// The branch that a step left, for `git switch -`.
    pub previous_branch: Option<String>,
    /// Where the last step that named a branch, or a commit to detach at, put HEAD.
    pub switched_to: Option<Tip>,
    /// The branches that a step made or moved.
    pub moved: HashMap<String, Tip>,
}

impl Refs {
    pub fn on_branch(branch: Option<String>) -> Refs {
        Refs {
            head: Tip::at("HEAD"),
            branch,
            previous_branch: None,
            switched_to: None,
            moved: HashMap::new(),
        }
    }

    /// The commit that `word` would name by now, whether or not there is such a commit.
    pub fn tip_named(&self, word: &Word) -> Tip {
        let Some(revision) = word.known() else {
            return Tip::UNKNOWN;
        };
        let suffix_start = revision.find(['~', '^']).unwrap_or(revision.len());
        let (name, suffix) = revision.split_at(suffix_start);
        let base =
            if matches!(name, "HEAD" | "@") { Some(&self.head) } else { self.moved.get(name) };
        let Some(base) = base else {
            return Tip::at(revision);
        };
        match count_generations(suffix) {
            Some(generations) if base.has_new_commits() => base.ancestor(generations),
            _ => base.old_part_with(suffix),
        }
    }

    /// Where `branch`, or a detached HEAD, points.
    pub fn tip_of(&self, branch: Option<&str>) -> Tip {
        match branch {
            Some(name) if !self.is_current(branch) => match self.moved.get(name) {
                Some(moved) => moved.clone(),
                None => Tip::of_branch(name),
            },
            _ => self.head.clone(),
        }
    }

    /// Points `branch`, or a detached HEAD, at `tip`.
    pub fn set(&mut self, branch: Option<&str>, tip: Tip) {
        if self.is_current(branch) {
            self.head = tip.clone();
        }
        if let Some(name) = branch {
            self.moved.insert(name.to_owned(), tip);
        }
    }

    pub fn is_current(&self, branch: Option<&str>) -> bool {
        branch == self.branch.as_deref()
    }
}

/// How far back a suffix such as `~2^` goes. `None` if it holds anything but numbers.
fn count_generations(suffix: &str) -> Option<usize> {
    let mut generations = 0;
    for count in suffix.split(['~', '^']).skip(1) {
        generations += if count.is_empty() { 1 } else { usize::from(count.parse::<u16>().ok()?) };
    }
    Some(generations)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn revisions_count_back_through_the_lines_own_commits() {
        let mut refs = Refs::on_branch(Some("main".to_owned()));
        refs.set(Some("main"), refs.head.with_new_commit().with_new_commit());
        for (word, revision, new_commits) in [
            ("HEAD^", "HEAD", 1),
            ("main~2", "HEAD", 0),
            ("@~2^", "HEAD~1", 0),
            ("other~2", "other~2", 0),
        ] {
            let tip = refs.tip_named(&Word::Known(word.to_owned()));
            assert_eq!((tip.revision.as_deref(), tip.new_commits), (Some(revision), new_commits));
        }
    }
}
