//! The training settings that suit each game.

use std::any::Any;
use std::iter;

use cairn_core::{Error, Game, HeapMoves, Result};
use cairn_games::{Chisolo, Kalah, Mancala};
use cairn_net::{Lead, NetKind};
use cairn_run::{Config, Overrides};
use cairn_search::SearchKind;
use cairn_solve::Solver;

/// The methods that have a name, each as settings that come before the user's.
pub const METHODS: [(&str, &str); 2] =
    [("default", ""), ("alphazero", include_str!("alphazero.toml"))];

pub fn method(name: &str) -> Result<Overrides> {
    match METHODS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim())) {
        Some((_, settings)) => Overrides::from_preset(settings),
        None => Err(Error::unknown("preset", name, &METHODS.map(|(name, _)| name))),
    }
}

/// The general defaults, with the changes that `game` has been found to need.
pub fn preset<G: Game>(solver: &Solver<G>) -> Config {
    let id = solver.game().id();
    let mut config = Config::general(id.clone());
    let game: &dyn Any = solver.game();
    if solver.game().layout().heap_rule.is_some() {
        heaps(&mut config, solver);
    } else if let Some(kalah) = game.downcast_ref::<Kalah>() {
        sowing(&mut config);
        // The stores have no bearing on the play to come.
        config.net.lead = Lead::Result;
        if kalah.size.stones() > 48 {
            long_games(&mut config);
        }
    } else if game.is::<Chisolo>() {
        chisolo(&mut config);
    } else if game.is::<Mancala>() {
        match id.split(':').next() {
            Some("congkak") => congkak(&mut config),
            Some("togyzkumalak" | "toguz-ad") => togyzkumalak(&mut config),
            Some("oware" | "awari" | "wari") => oware(&mut config),
            // Like Congkak, it sows in relays.
            Some("pallanguzhi") => {}
            _ => sowing(&mut config),
        }
    }
    config
}

fn heaps<G: Game>(config: &mut Config, solver: &Solver<G>) {
    let layout = solver.game().layout();
    let Config { net, search, selfplay, train, growth, evaluation, .. } = config;
    net.kind = NetKind::Heaps;
    net.width = 128;
    net.depth = 1;

    search.simulations = 32;
    search.mixmax = 0.0;
    search.policy_temperature = 1.0;
    // Every move of a lost position is equally bad, and rescaling would turn their noise into a target.
    search.value_floor = 2.0;

    selfplay.opening_plies = 0;
    selfplay.random_moves = 0.2;
    selfplay.lambda = 0.0;
    // A size's value follows from those of smaller ones, so the sizes are learned in order.
    selfplay.largest_heap = 3;
    growth.heap_samples = (50 * layout.largest().pow(2) as u64).clamp(4000, 20_000);
    // The rest of a game is all small heaps, which are known by then.
    selfplay.searches = 4;

    train.batch = 256;
    train.shards = 2;
    train.reuse = 3.0;
    train.learning_rate = 0.03;
    train.weight_decay = 0.0;
    train.lag = 0;
    train.buffer = 60_000;

    // Wide boards have long games and slow minimax opponents.
    (selfplay.games, evaluation.opponents) = match layout.moves {
        ..=64 => (2048, baselines(&[2, 4])),
        65..=300 => (1024, baselines(&[1, 2])),
        _ => (256, baselines(&[1])),
    };
    // `perfect` cannot play where the oracle cannot answer.
    if solver.oracle().usual_nodes().is_none() {
        evaluation.opponents.push(String::from("perfect"));
    }
    if layout.heap_moves.as_ref().and_then(HeapMoves::splitting_stones).is_some() {
        splitting_heaps(config, layout.largest());
    }
}

fn splitting_heaps(config: &mut Config, largest: usize) {
    let Config { net, search, selfplay, train, growth, .. } = config;
    // A larger heap has more ways to split, and each needs samples. So those must come cheaply.
    growth.heap_samples = (600 * largest as u64).max(20_000);
    net.width = 64;
    selfplay.searches = 2;
    selfplay.games = 512;
    search.simulations = 16;

    // Each new size must be learned as fast as the first, and from fresh targets.
    train.decay_steps = 1_000_000;
    train.averaging = 0.0;
    train.buffer = 50_000;
}

/// For the games with a score and no relay.
fn sowing(config: &mut Config) {
    let Config { net, search, selfplay, train, growth, .. } = config;
    net.pairs = 8;
    net.move_margins = true;
    net.half = true;

    search.simulations = 8;
    search.mixmax = 1.0;
    search.policy_temperature = 2.5;
    selfplay.lambda = 0.25;

    train.batch = 2048;
    train.shards = 8;
    train.weight_decay = 0.1;
    train.value_loss = 0.5;
    train.buffer = 20_000_000;

    // Five steps end at a net of 2048 and 192 units, whose model takes under 4 MB.
    growth.start = 8_000_000;
    growth.steps = 5;
    growth.width = 1.32;
    growth.neck = 1.08;
    growth.layers = 0.5;
    growth.simulations = 1.15;
    growth.batch = 1.32;
}

/// A result has up to a hundred plies to travel back, and each lap of the buffer carries it only as
/// far as a value target looks. So targets look further, random moves cut fewer, and laps are short.
fn long_games(config: &mut Config) {
    config.selfplay.lambda = 0.8;
    config.selfplay.random_moves = 0.05;
    config.train.buffer_share = 0.06;
}

fn oware(config: &mut Config) {
    sowing(config);
    long_games(config);
    config.selfplay.games = 512;
    // The usual rate is no faster at first, and its noise costs strength after some minutes.
    config.train.learning_rate = 0.003;
}

fn chisolo(config: &mut Config) {
    // With no score to go by, the search's estimates are noise for a long time. Results teach
    // sooner, and they reach back only through moves that were not random.
    config.selfplay.lambda = 1.0;
    config.selfplay.random_moves = 0.0;
    config.selfplay.games = 256;
    config.search.policy_temperature = 1.0;
    // Every sowing is tried before it is listed, which makes deep minimax slow.
    config.evaluation.opponents = baselines(&[2, 4]);
}

fn congkak(config: &mut Config) {
    // A first turn is a long line with one side to move. PUCT keeps trying others, where Gumbel's
    // sharper targets settle on the first good one.
    config.search.kind = SearchKind::Puct;
    config.search.simulations = 64;
    config.search.policy_temperature = 1.0;
    config.selfplay.random_moves = 0.05;
    config.selfplay.opening_plies = 3;
    config.selfplay.games = 256;
}

fn togyzkumalak(config: &mut Config) {
    sowing(config);
    long_games(config);
    config.selfplay.games = 512;
    // Minimax thinks long here.
    config.evaluation.pairs = 25;
    // Its pits hold more stones than a table of a fair size could tell apart.
    config.net.pairs = 0;
    // Nine moves need more simulations than six.
    config.search.simulations = 12;
}

/// Random play, and minimax at each depth.
fn baselines(depths: &[u32]) -> Vec<String> {
    let minimax = depths.iter().map(|depth| format!("minimax:{depth}"));
    iter::once(String::from("random")).chain(minimax).collect()
}

#[cfg(test)]
mod tests {
    use cairn_core::Allowed;
    use cairn_games::{CATALOGUE, Visitor, visit};
    use cairn_run::settings;

    use super::*;

    const MANUAL: &str = include_str!("../docs/settings.md");

    fn assert_manual_has(rows: &[String], start: &str) {
        let written: Vec<&str> = MANUAL.lines().filter(|line| line.starts_with(start)).collect();
        assert!(written == rows, "docs/settings.md should have:\n{}", rows.join("\n"));
    }

    fn shown(value: &impl ToString) -> String {
        let text = value.to_string().replace('"', "");
        text.strip_suffix(".0").unwrap_or(&text).to_owned()
    }

    #[test]
    fn the_manual_gives_every_setting_as_it_is_declared() {
        let defaults = Config::general(String::new()).flat();
        let rows = settings().map(|(key, setting)| {
            let range = match setting.allowed {
                Allowed::Between(least, most) if most >= 1e9 => format!("{least} to {most:.0e}"),
                Allowed::Between(least, most) => format!("{least} to {most}"),
                Allowed::OneOf(choices) => choices.join(", "),
                Allowed::Anything => String::new(),
            };
            format!(
                "| `{key}` | {} | {range} | {} |",
                shown(&defaults[&key]),
                setting.meaning.trim()
            )
        });
        assert_manual_has(&rows.collect::<Vec<_>>(), "| `");
    }

    #[test]
    fn the_manual_gives_every_games_own_defaults() {
        struct Preset;

        impl Visitor for Preset {
            type Output = Config;

            fn visit<G: Game>(self, game: G) -> Result<Config> {
                Ok(preset(&Solver::new(&game)))
            }
        }

        // Games with the same defaults share a row.
        let mut rows: Vec<(String, String)> = Vec::new();
        for listing in CATALOGUE {
            let config = visit(listing.example, Preset).unwrap();
            let own = config.differences(&Config::general(config.game.clone()));
            let own: Vec<_> =
                own.iter().map(|(key, value, _)| format!("`{key}` {}", shown(value))).collect();
            let (game, own) = (format!("**{}**", listing.example), own.join("; "));
            match rows.iter_mut().find(|(_, known)| *known == own) {
                Some((games, _)) => *games += &format!(", {game}"),
                None if own.is_empty() => {}
                None => rows.push((game, own)),
            }
        }
        let rows = rows.iter().map(|(games, own)| format!("| {games} | {own} |"));
        assert_manual_has(&rows.collect::<Vec<_>>(), "| **");
    }
}
