//! How far a player's moves and values are from the exact ones.

use cairn_core::{
    Game, GameExt, Limits, Outcome, Position, Purpose, Result, Stream, argmax, require,
};
use cairn_run::HeldOut;
use cairn_solve::Solver;
use cairn_stats::Interval;
use rayon::prelude::*;

use super::groups::{
    Division, by_closeness, by_good_moves, by_heaps, by_holding, by_seat, by_stage, extent,
};
use super::results::{Bin, Evaluation, Group, Mistake, Summary};
use super::scaling::model_name;
use super::test_set::{Case, TestSet};
use crate::player::Player;

const CALIBRATION_BINS: usize = 10;
const WORST_LISTED: usize = 5;

/// A player's answer to one case.
struct Answer {
    /// Indices among the legal moves.
    chosen: usize,
    best: usize,
    exact: Outcome,
    kept: Outcome,
    stones_lost: i32,
    best_margin: i16,
    /// The moves that keep the result.
    good_moves: usize,
    /// Their share of all the moves; below 1 in a decisive position.
    chance: f64,
    /// The player's value, if it is a probability.
    value: Option<f64>,
}

impl Answer {
    fn is_decisive(&self) -> bool {
        self.chance < 1.0
    }
}

impl Evaluation {
    /// It describes the `listed` worst mistakes.
    pub(crate) fn measure<G: Game>(
        solver: &Solver<G>,
        set: &TestSet<G>,
        player: &Player<G>,
        held_out: Option<HeldOut>,
        seed: u64,
        listed: usize,
        limits: &Limits,
    ) -> Result<Self> {
        let game = solver.game();
        let answers = answers(game, set, player, seed, limits)?;
        let states: Vec<G::State> = set.cases.iter().map(|case| case.state).collect();
        let has_stones = game.keeps_score() && set.has_margins;
        let group = |(name, places): (String, Vec<usize>)| -> Group {
            let members: Vec<&Answer> = places.into_iter().map(|place| &answers[place]).collect();
            Group {
                name,
                move_share: None,
                summary: summarise(&members, set.is_complete, has_stones),
            }
        };
        let groups =
            |division: Division| -> Vec<Group> { division.into_iter().map(group).collect() };
        let stage = |(name, places): (String, Vec<usize>)| -> Group {
            let stones = extent(places.iter().map(|&place| game.stones_in_play(&states[place])));
            Group { move_share: set.move_share(game, stones), ..group((name, places)) }
        };
        let all: Vec<&Answer> = answers.iter().collect();
        let stages = by_stage(game, &states, set.stones);
        let mistakes = mistakes(game, set, player, &answers, &stages, listed)?;
        let if_decisive = |value: fn(&Answer) -> u32| -> Vec<Option<u32>> {
            answers.iter().map(|answer| answer.is_decisive().then(|| value(answer))).collect()
        };
        let mut closeness = Vec::new();
        if has_stones {
            closeness = by_closeness(&if_decisive(|answer| answer.best_margin.max(0) as u32));
        }
        let decisive = answers.iter().filter(|answer| answer.is_decisive());
        Ok(Self {
            game: game.id(),
            player: player.name().into(),
            model: model_name(player),
            simulations: player.simulations(),
            exact_labels: player.saw_exact_labels(),
            overall: summarise(&all, set.is_complete, has_stones),
            unsolved: set.unsolved,
            undecided: set.undecided,
            max_stones: set.max_stones,
            move_share: set.move_share(game, (set.stones.0, set.max_stones.unwrap_or(0))),
            complete: set.is_complete,
            stages: stages.into_iter().map(stage).collect(),
            closeness: groups(closeness),
            good_moves: groups(by_good_moves(&if_decisive(|answer| answer.good_moves as u32))),
            seats: groups(by_seat(game, &states)),
            heaps: groups(by_heaps(solver, &states)),
            from_games: None,
            held_out: match held_out {
                Some(held_out) => groups(by_holding(game, &states, held_out)),
                None => Vec::new(),
            },
            calibration: calibration(&all),
            worst: mistakes.iter().take(WORST_LISTED).cloned().collect(),
            mistakes,
            failed: decisive.map(|answer| answer.kept != answer.exact).collect(),
        })
    }
}

fn answers<G: Game>(
    game: &G,
    set: &TestSet<G>,
    player: &Player<G>,
    seed: u64,
    limits: &Limits,
) -> Result<Vec<Answer>> {
    let positions = set.cases.iter().map(|case| Position::new(game, case.state));
    let known = player.choices_at_once(positions, limits)?;
    let cases = set.cases.par_iter().enumerate();
    let answers = cases.map_init(
        || player.agent(),
        |agent, (index, Case { state, margins })| -> Result<Answer> {
            let mut random = Stream::new(seed, Purpose::Players, &[index as u64]);
            require!(!limits.is_stopped(), Stopped: "the evaluation was stopped");
            agent.new_game();
            let choice = match &known {
                Some(choices) => choices[index].clone(),
                None => agent.choose(&Position::new(game, *state), &mut random, limits)?,
            };
            let chosen = game
                .moves(state)
                .iter()
                .position(|&mv| mv == choice.mv)
                .expect("players move legally");
            let best = argmax(margins.iter());
            let outcome = |margin: i16| -> Outcome { Outcome::of_margin(margin.into()) };
            let exact = outcome(margins[best]);
            let keeping = margins.iter().filter(|&&margin| outcome(margin) == exact).count();
            Ok(Answer {
                chosen,
                best,
                exact,
                kept: outcome(margins[chosen]),
                stones_lost: (margins[best] - margins[chosen]).into(),
                best_margin: margins[best],
                good_moves: keeping,
                chance: keeping as f64 / margins.len() as f64,
                value: choice.draw.map(|_| choice.value.into()),
            })
        },
    );
    answers.collect()
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (mut sum, mut count) = (0.0, 0.0);
    for value in values {
        sum += value;
        count += 1.0;
    }
    (count > 0.0).then(|| sum / count)
}

fn summarise(answers: &[&Answer], is_complete: bool, keeps_score: bool) -> Summary {
    let decisive = || answers.iter().filter(|answer| answer.is_decisive());
    let with = |result: Outcome| answers.iter().filter(move |answer| answer.exact == result);
    let is_right = |answer: &&Answer| -> f64 { f64::from(answer.kept == answer.exact) };
    let count = decisive().count();
    let mut accuracy = None;
    if let Some(share) = mean(decisive().map(is_right)) {
        let sampled = Interval::of_share(share * count as f64, count as f64);
        let interval = if is_complete { Interval::exactly(share) } else { sampled };
        accuracy = Some(Interval { value: share, ..interval });
    }
    let mut value_errors = Vec::new();
    for result in [Outcome::Loss, Outcome::Draw, Outcome::Win] {
        let values = with(result).filter_map(|answer| answer.value);
        value_errors.extend(mean(values.map(|value| (value - f64::from(result.sign())).abs())));
    }
    let stones_lost = mean(answers.iter().map(|answer| answer.stones_lost.into()));
    let lost_values = with(Outcome::Loss).filter_map(|answer| answer.value);
    let bins = calibration(answers);
    let gaps = bins.iter().map(|bin| bin.weight * (bin.predicted - bin.exact).abs());
    Summary {
        positions: answers.len(),
        decisive: count,
        errors: decisive().filter(|answer| answer.kept != answer.exact).count(),
        accuracy: accuracy.map(|interval| interval.value),
        accuracy_low: accuracy.map(|interval| interval.low),
        accuracy_high: accuracy.map(|interval| interval.high),
        chance: mean(decisive().map(|answer| answer.chance)),
        won_positions: with(Outcome::Win).count(),
        won_accuracy: mean(with(Outcome::Win).map(is_right)),
        lost_accuracy: mean(lost_values.map(|value| f64::from(value < 0.0))),
        stones_lost: if keeps_score { stones_lost } else { None },
        value_error: mean(value_errors.into_iter()),
        calibration_error: (!bins.is_empty()).then(|| gaps.sum()),
    }
}

/// Without the weights, "always a win" would look well calibrated in Nim, where 94% are wins.
fn calibration(answers: &[&Answer]) -> Vec<Bin> {
    let mut counts = [0.0; 3];
    for answer in answers {
        counts[answer.exact as usize] += 1.0;
    }
    let results = counts.iter().filter(|&&count| count > 0.0).count() as f64;
    let mut bins = [Bin::default(); CALIBRATION_BINS];
    for answer in answers {
        let Some(value) = answer.value else { continue };
        let predicted = (value + 1.0) / 2.0;
        let weight = 1.0 / (results * counts[answer.exact as usize]);
        let place = (predicted * CALIBRATION_BINS as f64) as usize;
        let bin = &mut bins[place.min(CALIBRATION_BINS - 1)];
        bin.predicted += weight * predicted;
        bin.exact += weight * f64::from(answer.exact.sign() + 1) / 2.0;
        bin.weight += weight;
    }
    let average = |bin: Bin| Bin {
        predicted: bin.predicted / bin.weight,
        exact: bin.exact / bin.weight,
        ..bin
    };
    bins.into_iter().filter(|bin| bin.weight > 0.0).map(average).collect()
}

/// By the result given away, then by stones, then the simplest position first.
fn mistakes<G: Game>(
    game: &G,
    set: &TestSet<G>,
    player: &Player<G>,
    answers: &[Answer],
    stages: &Division,
    listed: usize,
) -> Result<Vec<Mistake>> {
    let mut places: Vec<(usize, &str)> = Vec::new();
    for (stage, members) in stages {
        let wrong = members.iter().filter(|&&place| answers[place].stones_lost > 0);
        places.extend(wrong.map(|&place| (place, stage.as_str())));
    }
    places.sort_by_cached_key(|&(place, _)| {
        let Answer { kept, exact, stones_lost, .. } = answers[place];
        let stones = game.stones_in_play(&set.cases[place].state);
        (kept.sign() - exact.sign(), -stones_lost, stones, place)
    });
    places.truncate(listed);
    let states: Vec<G::State> = places.iter().map(|&(place, _)| set.cases[place].state).collect();
    let mut priors = player.priors(&states)?.unwrap_or_default().into_iter();

    let has_stones = game.keeps_score() && set.has_margins;
    let describe = |(place, stage): (usize, &str)| -> Mistake {
        let (Case { state, margins }, answer) = (&set.cases[place], &answers[place]);
        let (moves, policy) = (game.moves(state), priors.next().unwrap_or_default());
        let name = |index: usize| -> String { game.format_move(state, moves[index]) };
        let margin = |index: usize| has_stones.then_some(margins[index].into());
        let all_margins = || -> String {
            let each = (0..moves.len()).map(|index| format!("{}:{}", name(index), margins[index]));
            each.collect::<Vec<String>>().join(" ")
        };
        Mistake {
            position: game.format_position(state),
            played: name(answer.chosen),
            result: answer.kept,
            best_move: name(answer.best),
            best_result: answer.exact,
            stones_lost: has_stones.then_some(answer.stones_lost),
            stage: stage.to_owned(),
            margin: margin(answer.chosen),
            best_margin: margin(answer.best),
            margins: has_stones.then(all_margins),
            prior: policy.get(answer.chosen).copied(),
            best_prior: policy.get(answer.best).copied(),
        }
    };
    Ok(places.into_iter().map(describe).collect())
}
