//! Measures how much time a plugin adds to a tool call in the real Claude Code.
//!
//! Claude Code passes each call down a chain of plugins, with the tool at the end. We put a timing
//! mod on each side of the plugin. If the outer timer sees 12 ms and the inner one 9 ms, then 3 ms
//! were spent between them. Some of that is Claude Code's own cost of passing a call on, so the
//! same is measured with nothing between the timers, and subtracted.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rig::World;
use rig::tool::Call;

use super::times::Times;
use crate::small_mod;

/// The first rounds are not counted, because Claude Code is still compiling its own code then.
const WARM_UP_ROUNDS: usize = 20;

const TIMER_SOURCE: &str = include_str!("../../bench/timer.ts");
const BASELINE_SOURCE: &str = include_str!("../../bench/baseline.ts");
const ROUND_TRIP_SOURCE: &str = include_str!("../../bench/round_trip.ts");

/// One kind of call. It gives the call to make in the round with this number.
pub type CallForRound<'a> = &'a dyn Fn(usize) -> Call;

/// A world whose chats load a timer, at most one plugin, and another timer, in that order.
pub struct Chain {
    pub world: World,
}

impl Chain {
    /// A chain around `plugin`, in this version of Claude Code.
    pub fn with_plugin(version: &str, plugin: &Path) -> Result<Self> {
        Self::new(World::new(version), Some(plugin))
    }

    /// A chain around the simple mod that the plugin is compared with.
    pub fn with_baseline(version: &str) -> Result<Self> {
        let world = World::new(version);
        world.write(world.home().join("claims.json"), "{}");
        let baseline = write_mod(&world, "baseline", BASELINE_SOURCE)?;
        Self::new(world, Some(&baseline))
    }

    /// A chain around a mod that only waits for one line from a child.
    pub fn with_round_trip(version: &str) -> Result<Self> {
        let world = World::new(version);
        let round_trip = write_mod(&world, "round-trip", ROUND_TRIP_SOURCE)?;
        Self::new(world, Some(&round_trip))
    }

    /// A chain with nothing between the timers.
    pub fn empty(version: &str) -> Result<Self> {
        Self::new(World::new(version), None)
    }

    fn new(mut world: World, plugin: Option<&Path>) -> Result<Self> {
        let outer_timer = write_mod(&world, "outer", TIMER_SOURCE)?;
        let inner_timer = write_mod(&world, "inner", TIMER_SOURCE)?;
        world = world.with_plugin_dir(outer_timer);
        if let Some(plugin) = plugin {
            world = world.with_plugin_dir(plugin);
        }
        world = world.with_plugin_dir(inner_timer);
        Ok(Self { world })
    }

    /// The time spent between the two timers, for the counted calls of one `kind` in the last
    /// chat. `kinds` holds the kind of each call that was counted.
    fn times_between_timers(&self, kinds: &[usize], kind: usize) -> Result<Vec<f64>> {
        let outer = self.read_timer("outer")?;
        let inner = self.read_timer("inner")?;
        let differences = outer.iter().zip(inner).map(|(outer, inner)| outer - inner);
        let counted = differences.skip(outer.len() - kinds.len()).zip(kinds);
        Ok(counted.filter(|(_, its_kind)| **its_kind == kind).map(|(time, _)| time).collect())
    }

    fn read_timer(&self, name: &str) -> Result<Vec<f64>> {
        let json = self.world.read(self.world.home().join(name).join("times.json"));
        Ok(serde_json::from_str(&json)?)
    }
}

/// Writes a mod to the world's home, and returns its folder.
fn write_mod(world: &World, name: &str, source: &str) -> Result<PathBuf> {
    let folder = world.home().join(name);
    small_mod::write(&folder, name, source)?;
    Ok(folder)
}

/// Makes each of `calls` once a round, in each of `chains`. For each kind of call, returns what each
/// chain added to it beyond the median of the `empty` one.
pub fn time_added<const N: usize>(
    empty: &Chain,
    chains: [&Chain; N],
    rounds: usize,
    calls: &[CallForRound],
) -> Result<Vec<[Times; N]>> {
    let mut chats = Vec::new();
    for chain in chains {
        chats.push(chain.world.headless("Measure"));
    }
    chats.push(empty.world.headless("Measure"));

    // The chats take turns, and so do the kinds of call, in an order that changes. A change in the
    // machine's load, or the background work of one call, then falls on all of them alike.
    let mut random = fastrand::Rng::with_seed(1);
    let mut kinds: Vec<usize> = (0..calls.len()).collect();
    let mut counted_kinds = Vec::new();
    for round in 0..WARM_UP_ROUNDS + rounds {
        random.shuffle(&mut kinds);
        for kind in &kinds {
            for chat in &mut chats {
                let told = chat.call(calls[*kind](round));
                ensure!(!told.is_error, "a timed call failed: {}", told.text);
            }
        }
        if round >= WARM_UP_ROUNDS {
            counted_kinds.extend(&kinds);
        }
    }
    // The timers save their times when the turn ends.
    for chat in &mut chats {
        chat.finish();
        chat.wait();
    }

    let mut results = Vec::new();
    for kind in 0..calls.len() {
        let overhead = Times::new(empty.times_between_timers(&counted_kinds, kind)?).median();
        let mut of_kind = chains.map(|_| Times::new(Vec::new()));
        for (index, chain) in chains.iter().enumerate() {
            let times = chain.times_between_timers(&counted_kinds, kind)?;
            of_kind[index] = Times::new(times.iter().map(|time| time - overhead).collect());
        }
        results.push(of_kind);
    }
    Ok(results)
}
