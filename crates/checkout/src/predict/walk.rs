//! Follows a command line step by step, and hands each git command to its verb.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::time::Instant;

use pathnorm::{checkout_of, real};
use shell::{GitCall, How, Step};

use super::alias;
use super::answers::{Reach, Switch, Watch};
use super::classify::parse;
use super::model::{CheckoutState, Line, Move};
use super::simulation::{Simulation, Target};
use super::submodules;
use super::syntax::Invocation;
use super::verbs::{self, Reaches};
use crate::repository::{Checkout, Result, owner_of_git_dir};

/// How deep aliases within aliases are followed. It ends a loop.
const MAX_ALIAS_DEPTH: u8 = 5;

/// What `steps` would do to the watched work, in their order.
pub fn reach(steps: &[Step], watch: &Watch, deadline: Instant) -> Result<Vec<Reach>> {
    Ok(play(steps, Line::new(*watch), deadline)?.line.found)
}

/// The last switch that `steps` make in the checkout at `root`. A `git checkout` of files is none.
pub fn last_switch(steps: &[Step], root: &Path, deadline: Instant) -> Result<Option<Switch>> {
    let line = Line { plays_everything: true, ..Line::new(Watch::default()) };
    let state = play(steps, line, deadline)?.checkouts.remove(&real(root));
    let tip = state.and_then(|state| state.refs.switched_to);
    Ok(tip.map(|tip| Switch { revision: tip.revision }))
}

fn play<'w>(steps: &[Step], line: Line<'w>, deadline: Instant) -> Result<Walk<'w>> {
    let mut walk = Walk { line, checkouts: HashMap::new(), deadline };
    for (position, step) in steps.iter().enumerate() {
        walk.line.step = position;
        walk.take_step(step, 0)?;
    }
    Ok(walk)
}

struct Walk<'w> {
    line: Line<'w>,
    /// The checkouts that the line has touched, by their top folders.
    checkouts: HashMap<PathBuf, CheckoutState>,
    deadline: Instant,
}

impl<'w> Walk<'w> {
    fn take_step(&mut self, step: &Step, alias_depth: u8) -> Result<()> {
        match step {
            Step::Script(_) | Step::Guard(_) => self.line.ran_script = true,
            Step::Write(write) => {
                self.line.written.push(write.path.clone());
                if let How::MoveFrom(source) = &write.how {
                    self.line.moves.push(Move { from: real(source), to: real(&write.path) });
                }
            }
            Step::Git(call) => self.take_git_step(call, alias_depth)?,
        }
        self.line.is_at_start = false;
        Ok(())
    }

    fn take_git_step(&mut self, call: &GitCall, alias_depth: u8) -> Result<()> {
        let Some(args) = parse(call) else {
            return Ok(());
        };
        if !verbs::plan_of(&args).may_reach {
            return Ok(());
        }
        let Some(verb) = verbs::find(&args.verb) else {
            return self.follow_alias(call, &args, alias_depth);
        };
        match verb.reaches {
            Reaches::Nothing => {}
            Reaches::LaterSteps(note) => note(&mut self.line, &args),
            Reaches::ItsCheckout(simulate) => {
                for target in self.targets(&args) {
                    let mut simulation = self.simulation(&args, target)?;
                    if simulation.has_watched_work()? {
                        simulate(&mut simulation)?;
                    }
                }
            }
            Reaches::OtherCheckoutsToo(simulate) => {
                for target in self.targets(&args) {
                    simulate(&mut self.simulation(&args, target)?)?;
                }
            }
        }
        self.follow_into_submodules(&args, alias_depth)
    }

    fn follow_into_submodules(&mut self, args: &Invocation, depth: u8) -> Result<()> {
        let may_discard = submodules::discards_if_it_recurses(args);
        if depth >= MAX_ALIAS_DEPTH || !(may_discard || args.verb == "submodule") {
            return Ok(());
        }
        for target in self.targets(args) {
            let root = target.root.clone();
            if submodules::submodules_of(&root, 1).is_empty() {
                continue;
            }
            let mut steps = Vec::new();
            if args.verb == "submodule" {
                steps = submodules::steps_of_submodule_verb(args, &root);
            } else if self.recurses(args, target)? {
                steps = submodules::steps_of_recursive_discard(args, &root);
            }
            for step in steps {
                self.take_step(&step, depth + 1)?;
            }
        }
        Ok(())
    }

    fn recurses(&mut self, args: &Invocation, target: Target) -> Result<bool> {
        if let Some(is_on) = args.toggle("--recurse-submodules") {
            return Ok(is_on);
        }
        Ok(self.simulation(args, target)?.is_enabled(&["submodule.recurse"])? == Some(true))
    }

    /// A verb that is not git's own may be an alias. If it is not, nothing is known about it.
    fn follow_alias(&mut self, call: &GitCall, args: &Invocation, depth: u8) -> Result<()> {
        if depth >= MAX_ALIAS_DEPTH {
            return Ok(());
        }
        for target in self.targets(args) {
            let root = target.root.clone();
            let mut simulation = self.simulation(args, target)?;
            if simulation.has_watched_work()?
                && let Some(definition) = simulation.setting(&format!("alias.{}", args.verb))?
            {
                for step in alias::expand(&definition, call, args, &root) {
                    self.take_step(&step, depth + 1)?;
                }
                break;
            }
        }
        Ok(())
    }

    /// The checkouts that a command acts on. There are two if `--git-dir` or `--work-tree` pairs
    /// one checkout's repository with another's files.
    fn targets(&self, args: &Invocation) -> Vec<Target> {
        let cwd = real(&args.cwd);
        // A folder that is not there yet is a new clone or worktree, or else git's error.
        if !cwd.is_dir() || self.line.new_repositories.iter().any(|root| cwd.starts_with(root)) {
            return Vec::new();
        }
        let repository_root = match &args.git_dir {
            Some(git_dir) => owner_of_git_dir(&real(git_dir)),
            None => checkout_of(&cwd),
        };
        let files_root = match (&args.work_tree, &args.git_dir, &repository_root) {
            (Some(work_tree), _, _) => real(work_tree),
            (None, Some(_), _) => cwd.clone(),
            (None, None, Some(root)) => root.clone(),
            (None, None, None) => return Vec::new(),
        };

        let subfolder = cwd.strip_prefix(&files_root).unwrap_or(Path::new(""));
        let mut roots = Vec::from_iter(repository_root.clone());
        if !roots.contains(&files_root) {
            roots.push(files_root.clone());
        }
        roots.retain(|root| root.join(".git").exists());
        let target = |root: PathBuf| Target {
            cwd: root.join(subfolder),
            uses_its_repository: repository_root.as_ref() == Some(&root),
            uses_its_files: root == files_root,
            root,
        };
        roots.into_iter().map(target).collect()
    }

    fn simulation<'a>(
        &'a mut self,
        args: &'a Invocation,
        target: Target,
    ) -> Result<Simulation<'a, 'w>> {
        let checkout = Checkout::at(&target.root).until(self.deadline);
        let state = match self.checkouts.entry(target.root.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(CheckoutState::on_branch(checkout.branch()?)),
        };
        Ok(Simulation::new(args, checkout, target, &mut self.line, state))
    }
}
