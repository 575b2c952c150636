//! Settings that do nothing, given the others.

use cairn_core::{Game, GameExt, Purpose, Stream};
use cairn_net::{InputCode, NetKind};
use cairn_search::SearchKind;

use crate::config::Config;

impl Config {
    /// Why the setting `key` has no effect on a run of `game`, if it has none.
    pub fn why_inert<G: Game>(&self, game: &G, key: &str) -> Option<&'static str> {
        let Self { net, search, growth, adversary, evaluation, .. } = self;
        let is_gumbel = search.kind == SearchKind::Gumbel;
        let is_heaps = net.kind == NetKind::Heaps;
        let stands_still = growth.start == 0 || growth.steps == 0;
        let is_self_plays = match key.split_once('.') {
            Some(("selfplay", name)) => name != "held_out",
            Some(("train", name)) => name != "induction" && !adversary.enabled,
            Some(("growth", _) | ("search", "simulations")) => true,
            _ => false,
        };
        Some(match key {
            _ if is_self_plays && self.learns_by_induction() => "train.induction is true",
            "search.cpuct" | "search.noise" | "search.temperature" | "selfplay.sampled_plies"
                if is_gumbel =>
            {
                "search.kind is gumbel"
            }
            "search.considered" | "search.value_scale" | "search.value_floor" if !is_gumbel => {
                "search.kind is puct"
            }
            "net.neck" | "net.neck_depth" | "net.lead" | "net.input" | "net.levels"
            | "net.radices" | "net.pairs" | "net.move_margins" | "growth.neck"
                if is_heaps =>
            {
                "net.kind is heaps"
            }
            "net.neck_depth" | "growth.neck" if !net.has_neck() => {
                "net.width is not above net.neck"
            }
            "net.pairs" if !net.has_neck() && net.depth == 0 => "the network has no second layer",
            "train.move_loss" if !net.move_margins => "net.move_margins is false",
            "net.radices" if net.input != InputCode::PlaceValue => "net.input is not place-value",
            "net.lead" if game.layout().lead_cell.is_none() => "no cell of the game is its lead",
            "search.margin_weight"
            | "train.margin_loss"
            | "train.move_loss"
            | "net.move_margins"
                if !game.keeps_score() =>
            {
                "the game has no score"
            }
            "train.induction" if !is_heaps => "net.kind is not heaps",
            "selfplay.varied_starts" if !varies_starts(game) => "the game has one start",
            "growth.spacing" | "growth.width" | "growth.neck" | "growth.layers"
            | "growth.simulations" | "growth.batch"
                if stands_still =>
            {
                "growth.start or growth.steps is 0"
            }
            "adversary.openings" | "adversary.effort" | "adversary.learning_rate"
                if !adversary.enabled =>
            {
                "adversary.enabled is false"
            }
            "evaluation.opponents" if evaluation.pairs == 0 => "evaluation.pairs is 0",
            "evaluation.stones" if evaluation.positions == 0 => "evaluation.positions is 0",
            _ => return None,
        })
    }
}

fn varies_starts<G: Game>(game: &G) -> bool {
    let mut random = Stream::new(0, Purpose::Conformance, &[]);
    (0..100).any(|_| game.varied_start(&mut random) != game.start())
}
