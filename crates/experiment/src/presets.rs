//! The named methods, and the settings that a game begins with.

use std::iter;

use cairn_core::{Error, Game, Result};
use cairn_net::NetKind;
use cairn_run::{Config, Overrides};
use cairn_solve::Solver;

/// The methods that have a name, each as settings that come before the user's.
pub const METHODS: [(&str, &[&str]); 3] = [
    ("default", &[]),
    ("alphazero", &[ALPHAZERO]),
    ("alphazero-tuned", &[ALPHAZERO, include_str!("alphazero-tuned.toml")]),
];
const ALPHAZERO: &str = include_str!("alphazero.toml");

pub fn method(name: &str) -> Result<Overrides> {
    let found = METHODS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    let Some((_, parts)) = found else {
        return Err(Error::unknown("preset", name, &METHODS.map(|(name, _)| name)));
    };
    let mut overrides = Overrides::default();
    for settings in *parts {
        overrides.extend(&Overrides::from_preset(settings)?);
    }
    Ok(overrides)
}

/// The general defaults, with the changes that `game` has been found to need.
pub fn preset<G: Game>(solver: &Solver<G>) -> Result<Config> {
    let game = solver.game();
    let mut config = Config::general(game.id());
    if game.layout().heap_rule.is_some() {
        heaps(&mut config, solver);
    }
    for settings in game.settings() {
        config = Overrides::from_toml(settings, "the game's settings")?.apply(&config)?;
    }
    Ok(config)
}

fn heaps<G: Game>(config: &mut Config, solver: &Solver<G>) {
    let layout = solver.game().layout();
    let Config { net, search, selfplay, train, evaluation, .. } = config;
    net.kind = NetKind::Heaps;
    // With fewer, the random signs of two sums that differ would now and then agree too well.
    net.width = 256;
    train.induction = true;

    // The rest is for a network that learns by self-play.
    search.simulations = 32;
    search.mixmax = 0.0;
    search.policy_temperature = 1.0;
    // Every move of a lost position is equally bad, and rescaling would turn their noise into a
    // target.
    search.value_floor = 2.0;

    selfplay.opening_plies = 0;
    selfplay.random_moves = 0.2;
    selfplay.lambda = 0.0;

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
    // With large heaps, searching would make an evaluation take longer than all the training.
    if layout.largest() > 30 {
        (evaluation.simulations, evaluation.pairs) = (0, 10);
    }
    // `perfect` cannot play where the oracle cannot answer.
    if solver.oracle().usual_nodes().is_none() {
        evaluation.opponents.push(String::from("perfect"));
    }
}

/// Random play, and minimax at each depth.
fn baselines(depths: &[u32]) -> Vec<String> {
    let minimax = depths.iter().map(|depth| format!("minimax:{depth}"));
    iter::once(String::from("random")).chain(minimax).collect()
}

#[cfg(test)]
mod tests {
    use cairn_core::Allowed;
    use cairn_games::{AnyGame, CATALOGUE};
    use cairn_run::settings;

    use super::*;

    const MANUAL: &str = include_str!("../../../docs/settings.md");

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
        // Games with the same defaults share a row.
        let mut rows: Vec<(String, String)> = Vec::new();
        for listing in CATALOGUE {
            let config =
                preset(&Solver::new(&listing.example.parse::<AnyGame>().unwrap())).unwrap();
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
