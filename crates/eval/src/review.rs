//! Judging each move of a recorded game, by a player and, where it reaches, by the oracle.

use std::time::Duration;

use cairn_core::{Game, GameExt, Limits, Move, Outcome, Position, Purpose, Result, Seat, Stream};
use cairn_games::records::{move_numbers, write_move};
use cairn_search::Agent;
use cairn_solve::{Bounds, OracleExt, Question, Solver};
use rayon::prelude::*;
use serde::Serialize;

use crate::player::Player;

/// Going back from the end, the oracle is asked until it fails this often in a row beyond its
/// reach.
const PATIENCE: usize = 2;
/// What the player's value, from -1 to 1, must lose for a move to be a mistake, and a blunder.
const MISTAKE: f32 = 0.3;
const BLUNDER: f32 = 0.8;
/// The share of all the stones that a move must give away to be a mistake, where the oracle
/// cannot tell.
const STONES_MISTAKE: f32 = 0.05;
/// The moves of a better line that are shown.
const LINE_PLIES: usize = 8;
const USUAL_TIME: Duration = Duration::from_secs(60);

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
    /// Whether the mark rests on the player's opinion, for want of the oracle's.
    pub estimated: bool,
    /// The move's number in the record, and the move as the record writes it.
    pub number: usize,
    pub written: String,
    /// After a marked move, what would have been better, as the record would write it.
    pub better_line: Option<String>,
}

/// What is thought of one position, for its mover.
#[derive(Clone, Debug)]
pub struct Assessment {
    pub mover: Seat,
    pub value: f32,
    pub margin: Option<f32>,
    pub lead: Option<i32>,
    pub proved: Option<Bounds>,
    /// The player's move, unless the game is over.
    choice: Option<Move>,
    is_probability: bool,
    /// The moves that the player expects.
    line: Vec<Move>,
}

pub struct Review {
    pub moves: Vec<ReviewedMove>,
    /// Before each move, and after the last.
    pub assessments: Vec<Assessment>,
}

pub struct Reviewer<'a, G: Game> {
    solver: &'a Solver<G>,
    player: &'a Player<G>,
    /// For one position within the oracle's reach, and for one beyond it.
    budgets: [Limits; 2],
    seed: u64,
}

impl<'a, G: Game> Reviewer<'a, G> {
    /// `limits` are for solving one position.
    pub fn new(solver: &'a Solver<G>, player: &'a Player<G>, limits: &Limits, seed: u64) -> Self {
        let doubtful = solver.oracle().trial_nodes();
        let in_reach = (!solver.oracle().is_dependable()).then_some(doubtful);
        let budgets = [in_reach, Some(doubtful)].map(|nodes| limits.or_usual(USUAL_TIME, nodes));
        Self { solver, player, budgets, seed }
    }

    pub fn review(&self, game: &Position<G>) -> Result<Review> {
        let until = |ply: usize| -> Position<G> {
            let mut position = game.clone();
            position.rewind(ply);
            position
        };
        // The position as played, and the one after the player's own choice if that differs.
        let opinions = |agent: &mut Box<dyn Agent<G> + '_>, ply: usize| -> Result<_> {
            let mut position = until(ply);
            let assessment = self.ask(agent.as_mut(), &position)?;
            let other = assessment
                .choice
                .filter(|mv| game.played().get(ply).is_some_and(|played| played != mv));
            let instead = other.map(|mv| {
                position.push(mv);
                self.ask(agent.as_mut(), &position)
            });
            Ok((assessment, instead.transpose()?))
        };
        let plies = (0..=game.plies()).into_par_iter();
        let (mut assessments, instead): (Vec<Assessment>, Vec<Option<Assessment>>) =
            plies.map_init(|| self.player.agent(), opinions).collect::<Result<_>>()?;

        let mut failures = 0;
        for (ply, assessment) in assessments.iter_mut().enumerate().rev() {
            let (position, is_beyond) = (until(ply), self.is_beyond_reach(&game.states()[ply]));
            if is_beyond && failures >= PATIENCE {
                break;
            }
            let mut budget = self.budgets[usize::from(is_beyond)].start();
            // So small a budget would not wait for the general search's tables.
            if !self.solver.oracle().is_dependable() && position.ending().is_none() {
                self.solver.oracle().prepare(position.state(), &budget);
            }
            let bounds = self.solver.oracle().solve(&position, Question::Margin, &mut budget);
            failures = if bounds.outcome().is_some() { 0 } else { failures + 1 };
            assessment.proved = Some(bounds);
        }
        let numbers = move_numbers(game);
        let judge = |(ply, &mv): (usize, &Move)| ReviewedMove {
            number: numbers[ply],
            ..self.judge(
                until(ply),
                mv,
                [&assessments[ply], &assessments[ply + 1]],
                instead[ply].as_ref(),
            )
        };
        Ok(Review { moves: game.played().iter().enumerate().map(judge).collect(), assessments })
    }

    fn is_beyond_reach(&self, state: &G::State) -> bool {
        self.solver.game().stones_in_play(state) > self.solver.oracle().reach()
    }

    fn ask(&self, agent: &mut dyn Agent<G>, position: &Position<G>) -> Result<Assessment> {
        let (game, mover) = (self.solver.game(), position.mover());
        let lead = game.keeps_score().then(|| game.lead(position.state()));
        let mut line = Vec::new();
        let (choice, value, margin, is_probability) = match position.ending() {
            Some(ending) => {
                let margin = lead.map(|_| ending.margin(mover) as f32);
                (None, ending.outcome(mover).sign() as f32, margin, true)
            }
            None => {
                let mut random =
                    Stream::new(self.seed, Purpose::Players, &[position.plies() as u64]);
                agent.new_game();
                let choice = agent.choose(position, &mut random, &Limits::NONE)?;
                line = choice.line;
                (Some(choice.mv), choice.value, choice.margin, choice.draw.is_some())
            }
        };
        Ok(Assessment { mover, value, margin, lead, proved: None, choice, is_probability, line })
    }

    fn judge(
        &self,
        mut position: Position<G>,
        mv: Move,
        [before, after]: [&Assessment; 2],
        instead: Option<&Assessment>,
    ) -> ReviewedMove {
        let (game, state, mover) = (self.solver.game(), *position.state(), before.mover);
        // Both moves are judged a ply on, so that the player looks equally far beyond each.
        let lost = |measure: fn(&Assessment) -> Option<f32>| -> Option<f32> {
            let seen =
                |assessment: &Assessment| Some(mover.sees(assessment.mover, measure(assessment)?));
            Some((seen(instead.unwrap_or(after))? - seen(after)?).max(0.0))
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
            None if value_lost >= MISTAKE => Some(Mark::Mistake),
            // Where the result is not in doubt, only stones can tell.
            None if margin_lost >= Some(many) => Some(Mark::Mistake),
            None => (margin_lost >= Some(many / 2.0)).then_some(Mark::Inaccuracy),
        };
        let mut budget = self.budgets[usize::from(self.is_beyond_reach(&state))].start();
        let is_exact = result_before.and(result_after).is_some();
        let (oracle, mut best) = (self.solver.oracle(), None);
        if exact_loss > Some(0) || (is_exact && mark.is_some()) {
            best = oracle.best_move(&mut position, &mut budget).map(|(mv, _)| mv);
            // Tables may know the best result, and not the best margin.
            if best.is_none() && !oracle.knows_margins() {
                let surest = oracle.surest_move(&mut position, &mut budget);
                best = surest.filter(|(_, bounds)| bounds.outcome().is_some()).map(|(mv, _)| mv);
            }
        }
        let better_line = mark.and_then(|_| {
            let mut line = position.clone();
            match best {
                Some(best) => {
                    line.push(best);
                    oracle.play_best_line(&mut line, &mut budget);
                }
                None => before
                    .line
                    .iter()
                    .filter(|_| before.choice != Some(mv))
                    .for_each(|&mv| line.push(mv)),
            }
            let moves =
                line.states().iter().zip(line.played()).skip(position.plies()).take(LINE_PLIES);
            moves
                .map(|(state, &mv)| write_move(game, state, mv))
                .reduce(|line, word| format!("{line} {word}"))
        });
        let name = |mv: Move| -> String { game.format_move(&state, mv) };
        ReviewedMove {
            ply: position.plies() + 1,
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
            best: best.map(name),
            mark,
            estimated: mark.is_some() && !is_exact,
            number: 0,
            written: write_move(game, &state, mv),
            better_line,
        }
    }
}

impl ReviewedMove {
    pub const COLUMNS: [&str; 5] = ["move", "player", "value", "margin", "comment"];

    /// `?!`, `?`, `??` or nothing.
    pub fn sign(&self) -> &'static str {
        self.mark.map_or("", |mark| ["?!", "?", "??"][mark as usize])
    }

    /// With its number and its mark: `12... 87(10)?`.
    pub fn title(&self) -> String {
        format!(
            "{}{} {}{}",
            self.number,
            [".", "..."][self.mover.index()],
            self.written,
            self.sign()
        )
    }

    /// What is wrong with a marked move.
    pub fn comment(&self) -> String {
        let Some(mark) = self.mark else { return String::new() };
        let mut parts = Vec::new();
        if let (Some(before), Some(after)) = (self.result_before, self.result_after)
            && before != after
        {
            parts.push(format!("a {} becomes a {}", before.name(), after.name()));
        }
        parts.extend(self.stones_lost.filter(|&stones| stones >= 0.05).map(
            |stones| match self.exact {
                true => format!("{stones} {}", if stones == 1.0 { "stone" } else { "stones" }),
                false => format!("about {stones:.1} stones"),
            },
        ));
        parts.extend(self.estimated.then(|| format!("about {:.2} of value", self.value_lost)));
        let name = ["Inaccuracy", "Mistake", "Blunder"][mark as usize];
        let basis = if self.estimated { " (estimate)" } else { "" };
        let better =
            self.better_line.as_ref().map(|line| format!(" Better: {line}")).unwrap_or_default();
        format!("{name}{basis}: {}.{better}", parts.join(", "))
    }

    /// The move as a row of a table, with the figures before it for the first player.
    pub fn cells(&self, players: &[String; 2]) -> Vec<String> {
        let seen = |figure: f32| Seat::First.sees(self.mover, figure) + 0.0;
        let margin = match (self.exact_margin, self.margin) {
            (Some(exact), _) => format!("{:+} exact", seen(exact as f32)),
            (None, margin) => {
                margin.map(|margin| format!("{:+.1}", seen(margin))).unwrap_or_default()
            }
        };
        vec![
            self.title(),
            players[self.mover.index()].clone(),
            format!("{:+.2}", seen(self.value)),
            margin,
            self.comment(),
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
