//! Judging each move of a recorded game, by a player and, where it reaches, by the oracle.

use rayon::prelude::*;
use serde::Serialize;

use crate::budget::Budget;
use crate::error::Result;
use crate::game::{Game, GameExt, History, Move, Outcome, Seat};
use crate::games::Kit;
use crate::oracle::{Bounds, OracleExt, Question};
use crate::player::{Agent, Caps, Player};
use crate::seed::{Purpose, Stream};

/// Going back from the end, the oracle is asked until it fails this often in a row beyond its reach.
const PATIENCE: usize = 2;
/// What the player's value, from -1 to 1, must lose for a move to be a mistake, and a blunder.
const MISTAKE: f32 = 0.3;
const BLUNDER: f32 = 0.8;
/// The share of all the stones that a move must give away to be a mistake, where a player's value
/// is no probability.
const STONES_MISTAKE: f32 = 0.06;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// It gives stones away, and keeps the result.
    Inaccuracy,
    Mistake,
    Blunder,
}

/// A move and what is thought of it. Values and margins are its mover's.
#[derive(Clone, Debug, Serialize)]
pub struct ReviewedMove {
    /// From 1.
    pub ply: usize,
    pub mover: Seat,
    pub position: String,
    #[serde(rename = "move")]
    pub played: String,
    /// What the player would have played, and its opinion of the position.
    pub choice: String,
    pub value: f32,
    pub margin: Option<f32>,
    /// How much better the player finds the position after its own choice.
    pub value_lost: f32,
    /// Exact if `exact`, and else by the player's margins.
    pub stones_lost: Option<f32>,
    /// Whether the oracle settled the margin both before the move and after it.
    pub exact: bool,
    pub exact_margin: Option<i32>,
    pub result_before: Option<Outcome>,
    pub result_after: Option<Outcome>,
    /// A best move, where the one played is proved not to be.
    pub best: Option<String>,
    pub mark: Option<Mark>,
}

/// What is thought of one position, for its mover.
#[derive(Clone, Copy, Debug)]
pub struct Standing {
    pub mover: Seat,
    pub value: f32,
    pub margin: Option<f32>,
    pub lead: Option<i32>,
    pub proved: Option<Bounds>,
    /// The player's move, unless the game is over.
    choice: Option<Move>,
    is_probability: bool,
}

pub struct Review {
    pub moves: Vec<ReviewedMove>,
    /// Before each move, and after the last.
    pub standings: Vec<Standing>,
}

pub struct Reviewer<'a, G: Game> {
    pub kit: &'a Kit<G>,
    pub player: &'a Player<'a, G>,
    /// For one position within the oracle's reach, and for one beyond it.
    pub budgets: [Budget; 2],
    pub seed: u64,
}

impl<G: Game> Reviewer<'_, G> {
    pub fn review(&self, game: &History<'_, G>) -> Result<Review> {
        let until = |ply: usize| -> History<'_, G> {
            let mut history = game.clone();
            history.rewind(ply);
            history
        };
        // The position as played, and the one after the player's own choice if that differs.
        let opinions = |agent: &mut Box<dyn Agent<G> + '_>, ply: usize| -> Result<_> {
            let mut history = until(ply);
            let standing = self.ask(agent.as_mut(), &history)?;
            let other = standing
                .choice
                .filter(|mv| game.played().get(ply).is_some_and(|played| played != mv));
            let instead = other.map(|mv| {
                history.play(mv);
                self.ask(agent.as_mut(), &history)
            });
            Ok((standing, instead.transpose()?))
        };
        let plies = (0..=game.plies()).into_par_iter();
        let (mut standings, instead): (Vec<Standing>, Vec<Option<Standing>>) =
            plies.map_init(|| self.player.agent(), opinions).collect::<Result<_>>()?;

        let mut failures = 0;
        for (ply, standing) in standings.iter_mut().enumerate().rev() {
            let (history, is_beyond) = (until(ply), self.is_beyond_reach(&game.states()[ply]));
            if is_beyond && failures >= PATIENCE {
                break;
            }
            let mut meter = self.budgets[usize::from(is_beyond)].start();
            let bounds = self.kit.oracle.solve(&history, Question::Margin, &mut meter);
            failures = if bounds.outcome().is_some() { 0 } else { failures + 1 };
            standing.proved = Some(bounds);
        }
        let judge = |(ply, &mv): (usize, &Move)| -> ReviewedMove {
            self.judge(until(ply), mv, [standings[ply], standings[ply + 1]], instead[ply])
        };
        Ok(Review { moves: game.played().iter().enumerate().map(judge).collect(), standings })
    }

    fn is_beyond_reach(&self, state: &G::State) -> bool {
        self.kit.game.stones_in_play(state) > self.kit.oracle.reach()
    }

    fn ask(&self, agent: &mut dyn Agent<G>, history: &History<'_, G>) -> Result<Standing> {
        let (game, mover) = (&self.kit.game, history.mover());
        let lead = game.keeps_score().then(|| game.lead(history.state()));
        let (choice, value, margin, is_probability) = match history.ending() {
            Some(ending) => {
                let margin = lead.map(|_| ending.margin(mover) as f32);
                (None, ending.outcome(mover).sign() as f32, margin, true)
            }
            None => {
                let mut random =
                    Stream::new(self.seed, Purpose::Players, &[history.plies() as u64]);
                agent.new_game();
                let choice = agent.choose(history, &mut random, &Caps::default())?;
                (Some(choice.mv), choice.value, choice.margin, choice.draw.is_some())
            }
        };
        Ok(Standing { mover, value, margin, lead, proved: None, choice, is_probability })
    }

    fn judge(
        &self,
        mut history: History<'_, G>,
        mv: Move,
        [before, after]: [Standing; 2],
        instead: Option<Standing>,
    ) -> ReviewedMove {
        let (game, state, mover) = (&self.kit.game, *history.state(), before.mover);
        // Both moves are judged a ply on, so that the player looks equally far beyond each.
        let lost = |measure: fn(&Standing) -> Option<f32>| -> Option<f32> {
            let seen = |standing: &Standing| Some(mover.sees(standing.mover, measure(standing)?));
            Some((seen(&instead.unwrap_or(after))? - seen(&after)?).max(0.0))
        };
        let (value_lost, margin_lost) =
            (lost(|s| Some(s.value)).unwrap_or(0.0), lost(|s| s.margin));
        let proved = [before.proved, after.proved.map(|bounds| mover.sees(after.mover, bounds))];
        let [result_before, result_after] = proved.map(|bounds| bounds?.outcome());
        let [exact_margin, margin_after] = proved.map(|bounds| bounds?.margin());
        let exact_loss = exact_margin.zip(margin_after).map(|(before, after)| before - after);

        let many = STONES_MISTAKE * game.stones_in_play(&game.start()) as f32;
        let mark = match result_before.zip(result_after) {
            Some((Outcome::Win, Outcome::Loss)) => Some(Mark::Blunder),
            Some((before, after)) if after < before => Some(Mark::Mistake),
            Some(_) => (exact_loss > Some(0)).then_some(Mark::Inaccuracy),
            // Minimax's value leaps to 1 when the end comes into sight, whatever the move.
            None if !before.is_probability && margin_lost.is_some() => {
                (margin_lost >= Some(many)).then_some(Mark::Mistake)
            }
            None if value_lost >= BLUNDER => Some(Mark::Blunder),
            None => (value_lost >= MISTAKE).then_some(Mark::Mistake),
        };
        let mut meter = self.budgets[usize::from(self.is_beyond_reach(&state))].start();
        let best =
            (exact_loss > Some(0)).then(|| self.kit.oracle.best_move(&mut history, &mut meter));
        let name = |mv: Move| -> String { game.format_move(&state, mv) };
        ReviewedMove {
            ply: history.plies() + 1,
            mover,
            position: game.format_position(&state),
            played: name(mv),
            choice: name(before.choice.unwrap_or(mv)),
            value: before.value,
            margin: before.margin,
            value_lost,
            stones_lost: exact_loss
                .map(|stones| stones as f32)
                .or(margin_lost)
                .filter(|_| game.keeps_score()),
            exact: exact_loss.is_some(),
            exact_margin: exact_margin.filter(|_| game.keeps_score()),
            result_before,
            result_after,
            best: best.flatten().map(|(mv, _)| name(mv)),
            mark,
        }
    }
}

impl ReviewedMove {
    pub const COLUMNS: [&str; 7] = ["ply", "mover", "move", "choice", "value", "cost", "exact"];

    /// The move as a row of a table.
    pub fn cells(&self) -> Vec<String> {
        let mark = self.mark.map_or("", |mark| ["?!", "?", "??"][mark as usize]);
        let cost = match (self.stones_lost, self.exact) {
            (Some(1.0), true) => String::from("1 stone"),
            (Some(stones), true) => format!("{stones} stones"),
            (None, true) => String::new(),
            (Some(stones), false) => {
                format!("about {stones:.1} stones, {:.2} of value", self.value_lost)
            }
            (None, false) => format!("about {:.2} of value", self.value_lost),
        };
        let is_free = if self.exact { self.mark.is_none() } else { self.played == self.choice };
        let exact = match (self.result_before, self.result_after) {
            (Some(before), Some(after)) if before != after => {
                format!("{} to {}", before.name(), after.name())
            }
            (before, _) => before.map_or("", Outcome::name).to_owned(),
        };
        let best = self.best.as_ref().map(|best| format!(", best {best}")).unwrap_or_default();
        vec![
            self.ply.to_string(),
            self.mover.name().to_owned(),
            format!("{}{mark}", self.played),
            self.choice.clone(),
            format!("{:+.2}", self.value + 0.0),
            if is_free { String::new() } else { cost },
            exact + &best,
        ]
    }
}

impl Review {
    /// How many of a player's moves have each mark.
    pub fn summary(&self, seat: Seat) -> String {
        let names = [
            (Mark::Blunder, ["blunder", "blunders"]),
            (Mark::Mistake, ["mistake", "mistakes"]),
            (Mark::Inaccuracy, ["inaccuracy", "inaccuracies"]),
        ];
        let counts = names.map(|(mark, names)| {
            let count =
                self.moves.iter().filter(|mv| mv.mover == seat && mv.mark == Some(mark)).count();
            format!("{count} {}", names[usize::from(count != 1)])
        });
        counts.join(", ")
    }
}
