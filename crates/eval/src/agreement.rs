//! How often a player moves as people did, and how often its value names their winner.

use cairn_core::{
    Game, GameExt, Limits, Position, Purpose, Result, Seat, Stop, Stream, on_pool, require,
};
use cairn_games::records::{Record, read_games};
use cairn_search::Choice;
use cairn_stats::Interval;
use rayon::prelude::*;
use serde::Serialize;

use crate::accuracy::{by_stage, extent};
use crate::player::Player;

/// A player beside recorded games. `eval --records --json` prints it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Agreement {
    /// The game's id.
    pub game: String,
    /// The player's name.
    pub player: String,
    /// Its simulations, if it is a model that has a number of them.
    pub simulations: Option<u32>,
    /// The games that were read.
    pub games: usize,
    /// On all their positions.
    #[serde(flatten)]
    pub overall: AgreementSummary,
    /// By the stones in play, the opening first.
    pub stages: Vec<AgreementStage>,
}

/// The positions of one stage.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AgreementStage {
    /// Such as `9 to 16 stones`.
    pub name: String,
    /// On its positions.
    #[serde(flatten)]
    pub summary: AgreementSummary,
}

/// The figures for some positions. The intervals allow for the positions of a game going together.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AgreementSummary {
    /// The positions in which a move was played.
    pub positions: usize,
    /// Those with more than one legal move.
    pub choices: usize,
    /// The share of those in which the player's move is the recorded one.
    pub move_agreement: Option<f64>,
    /// The lower end of its 95% interval.
    pub move_agreement_low: Option<f64>,
    /// The upper end.
    pub move_agreement_high: Option<f64>,
    /// The agreement of a uniformly random move.
    pub chance: Option<f64>,
    /// The positions of games that have a winner.
    pub decided: usize,
    /// The share of those in which the player's value favours the winner. A value of 0 counts as
    /// half. It is absent for a player that has no values.
    pub winner_accuracy: Option<f64>,
    /// The lower end of its 95% interval.
    pub winner_accuracy_low: Option<f64>,
    /// The upper end.
    pub winner_accuracy_high: Option<f64>,
    /// The same share for naming whoever has captured more, in a game with a score.
    pub leader_accuracy: Option<f64>,
}

/// Compares a player with recorded games, which need no solver and so reach the middle game.
#[must_use]
pub struct RecordTest<G: Game> {
    game: G,
    records: Vec<Record<G>>,
    faults: Vec<String>,
    seed: u64,
    limits: Limits,
}

/// What the player made of one position.
struct Answer {
    record: usize,
    moves: usize,
    agrees: bool,
    /// If the game has a winner: the player's value and the lead in score, both for the winner.
    outlook: Option<[f32; 2]>,
}

impl<G: Game> RecordTest<G> {
    /// Reads PGN, OGN, or one game a line. A game that cannot be replayed is left out, and is
    /// among the [`faults`](Self::faults).
    pub fn new(game: &G, text: &str) -> Result<Self> {
        let (mut records, mut faults) = (Vec::new(), Vec::new());
        for (number, record) in (1..).zip(read_games(game, game.start(), text)?) {
            match record {
                Ok(record) => records.push(record),
                Err(error) => faults.push(format!("game {number}, {error}")),
            }
        }
        let cause = faults.first().map_or("give PGN, OGN, or one game a line", String::as_str);
        require!(
            records.iter().any(|record| record.position.plies() > 0),
            "there is no game of {} with a move in it: {cause}",
            game.id()
        );
        Ok(Self { game: game.clone(), records, faults, seed: 1, limits: Limits::NONE })
    }

    /// Why each game that was left out could not be replayed.
    pub fn faults(&self) -> &[String] {
        &self.faults
    }

    /// Seeds the player's dice. By default, 1.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Fails as soon as `stop` is raised.
    pub fn until(self, stop: &Stop) -> Self {
        Self { limits: self.limits.until(stop), ..self }
    }

    /// Asks `player` about the position before each move, with the game's history up to it.
    pub fn run(&self, player: &Player<G>) -> Result<Agreement> {
        let game = &self.game;
        player.check_game(game)?;
        let mut places = Vec::new();
        for (record, Record { position, .. }) in self.records.iter().enumerate() {
            places.extend((0..position.plies()).map(|ply| (record, ply)));
        }
        let choices = on_pool(|| self.choices(player, &places))?;
        let has_values = choices.iter().any(|choice| choice.value != 0.0);

        let (mut states, mut answers) = (Vec::new(), Vec::new());
        for ((record, ply), choice) in places.into_iter().zip(choices) {
            let played = &self.records[record].position;
            let state = played.states()[ply];
            let outlook = |winner: Seat| {
                [choice.value, game.lead(&state) as f32]
                    .map(|own| winner.sees(game.mover(&state), own))
            };
            answers.push(Answer {
                record,
                moves: game.moves(&state).len(),
                agrees: choice.mv == played.played()[ply],
                outlook: winner(&self.records[record]).map(outlook),
            });
            states.push(state);
        }
        let stones = extent(states.iter().map(|state| game.stones_in_play(state)));
        let stage = |(name, members): (String, Vec<usize>)| -> AgreementStage {
            let members: Vec<&Answer> = members.into_iter().map(|index| &answers[index]).collect();
            AgreementStage { name, summary: self.summarise(&members, has_values) }
        };
        Ok(Agreement {
            game: game.id(),
            player: player.name().to_owned(),
            simulations: player.simulations(),
            games: self.records.len(),
            overall: self.summarise(&answers.iter().collect::<Vec<_>>(), has_values),
            stages: by_stage(game, &states, stones).into_iter().map(stage).collect(),
        })
    }

    /// Each place is a record and a ply.
    fn choices(&self, player: &Player<G>, places: &[(usize, usize)]) -> Result<Vec<Choice>> {
        let position = |&(record, ply): &(usize, usize)| -> Position<G> {
            let mut position = self.records[record].position.clone();
            position.rewind(ply);
            position
        };
        if let Some(choices) = player.choices_at_once(places.iter().map(position), &self.limits)? {
            return Ok(choices);
        }
        let choices = places.par_iter().enumerate().map_init(
            || player.agent(),
            |agent, (index, place)| -> Result<Choice> {
                require!(!self.limits.is_stopped(), Stopped: "the evaluation was stopped");
                let mut random = Stream::new(self.seed, Purpose::Players, &[index as u64]);
                agent.new_game();
                agent.choose(&position(place), &mut random, &self.limits)
            },
        );
        choices.collect()
    }

    fn summarise(&self, answers: &[&Answer], has_values: bool) -> AgreementSummary {
        // A score of `None` does not count.
        let share = |score: &dyn Fn(&Answer) -> Option<f64>| -> Option<Interval> {
            let mut games = vec![[0.0; 2]; self.records.len()];
            for answer in answers {
                if let Some(score) = score(answer) {
                    games[answer.record][0] += score;
                    games[answer.record][1] += 1.0;
                }
            }
            Interval::of_grouped_share(&games)
        };
        let favours = |answer: &Answer, part: usize| -> Option<f64> {
            let outlook = answer.outlook?[part];
            Some(if outlook == 0.0 { 0.5 } else { f64::from(outlook > 0.0) })
        };
        let moves = share(&|answer| (answer.moves > 1).then_some(answer.agrees.into()));
        let chance = share(&|answer| (answer.moves > 1).then_some(1.0 / answer.moves as f64));
        let winner = share(&|answer| favours(answer, 0)).filter(|_| has_values);
        let leader = share(&|answer| favours(answer, 1)).filter(|_| self.game.keeps_score());
        AgreementSummary {
            positions: answers.len(),
            choices: answers.iter().filter(|answer| answer.moves > 1).count(),
            move_agreement: moves.map(|share| share.value),
            move_agreement_low: moves.map(|share| share.low),
            move_agreement_high: moves.map(|share| share.high),
            chance: chance.map(|share| share.value),
            decided: answers.iter().filter(|answer| answer.outlook.is_some()).count(),
            winner_accuracy: winner.map(|share| share.value),
            winner_accuracy_low: winner.map(|share| share.low),
            winner_accuracy_high: winner.map(|share| share.high),
            leader_accuracy: leader.map(|share| share.value),
        }
    }
}

/// By the board, or by the recorded result if the game was not played out.
fn winner<G: Game>(record: &Record<G>) -> Option<Seat> {
    if let Some(ending) = record.position.ending() {
        return ending.winner();
    }
    let (first, second) = record.result.as_ref()?.split_once('-')?;
    let lead = first.parse::<f32>().ok()? - second.parse::<f32>().ok()?;
    (lead != 0.0).then_some(if lead > 0.0 { Seat::First } else { Seat::Second })
}
