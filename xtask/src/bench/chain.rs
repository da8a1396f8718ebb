//! Plugins between two timing mods, in the real Claude Code.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rig::World;
use rig::tool::Call;

use super::Times;

/// Calls that are made before the timed ones, while Claude Code still compiles its own code.
const WARM_UP: usize = 20;

/// A world whose chats run a timer, a plugin and another timer, in that order.
pub struct Chain(pub World);

impl Chain {
    pub fn plugin(version: &str, plugin: &Path) -> Self {
        Self::around(World::new(version), Some(plugin))
    }

    pub fn baseline(version: &str) -> Self {
        let world = World::new(version);
        world.write(world.home().join("claims.json"), "{}");
        let baseline = write_mod(&world, "baseline", include_str!("../../bench/baseline.ts"));
        Self::around(world, Some(&baseline))
    }

    pub fn empty(version: &str) -> Self {
        Self::around(World::new(version), None)
    }

    fn around(world: World, plugin: Option<&Path>) -> Self {
        let [outer, inner] = ["outer", "inner"]
            .map(|name| write_mod(&world, name, include_str!("../../bench/timer.ts")));
        let plugins = [Some(&*outer), plugin, Some(&*inner)].into_iter().flatten();
        Self(plugins.fold(world, World::with_plugin_dir))
    }

    /// The time between the two timers, for each call of the last chat.
    fn between(&self) -> Result<Vec<f64>> {
        let read = |name: &str| {
            serde_json::from_str::<Vec<f64>>(
                &self.0.read(self.0.home().join(name).join("times.json")),
            )
        };
        let (outer, inner) = (read("outer")?, read("inner")?);
        Ok(outer.iter().zip(inner).map(|(outer, inner)| outer - inner).skip(WARM_UP).collect())
    }
}

fn write_mod(world: &World, name: &str, source: &str) -> PathBuf {
    let folder = world.home().join(name);
    world.write(folder.join(".claude-plugin/plugin.json"), format!(r#"{{"name": "{name}"}}"#));
    world.write(folder.join("hooks/hooks.json"), r#"{"modules": ["./register.ts"]}"#);
    world.write(folder.join("hooks/register.ts"), source);
    folder
}

/// What each chain adds to a call, over the median of the empty one.
///
/// The chains take turns, so that a change in the machine's load falls on all of them.
pub fn added<const N: usize>(
    empty: &Chain,
    chains: [&Chain; N],
    count: usize,
    call: impl Fn(usize) -> Call,
) -> Result<[Times; N]> {
    let mut chats: Vec<_> =
        chains.iter().chain([&empty]).map(|chain| chain.0.headless("Measure")).collect();
    for index in 0..WARM_UP + count {
        for chat in &mut chats {
            let told = chat.call(call(index));
            ensure!(!told.is_error, "a timed call failed: {}", told.text);
        }
    }
    for chat in &mut chats {
        chat.finish();
        chat.wait();
    }
    let floor = Times::new(empty.between()?).median();
    let mut times = chains.map(|_| Times(Vec::new()));
    for (times, chain) in times.iter_mut().zip(chains) {
        *times = Times::new(chain.between()?.iter().map(|time| time - floor).collect());
    }
    Ok(times)
}
