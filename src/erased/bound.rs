//! [`AnyGame`] for each game.

use std::sync::Arc;

use cairn_core::{Error, Game, GameExt, Limits, Move, Position, Result, Seat, require};
use cairn_eval::{
    AccuracyTest, Analysis, Arena, Evaluation, ExploitResult, Player, Strength, Tournament, exploit,
};
use cairn_games::records::{self, Header};
use cairn_io::duration::today;
use cairn_net::{Kernel, Model};
use cairn_report::{board_html, sowing_html};
use cairn_search::{Batch, Estimate};
use cairn_solve::{Solution, Solver};

use super::any_game::AnyGame;
use super::values::{AnyPlayer, AnyPosition, Arrays, Contest, Positions, Reading, Step, View};
use crate::builtin::builtin_model;
use crate::players::load_player;

/// Positions in one call of the kernel, which then stays in the cache.
const BATCH: usize = 32;

pub struct Bound<G: Game>(pub Solver<G>);

impl Arrays {
    /// Adds a position's `cells`, and a row of `width` with a figure for each of its legal moves.
    pub(super) fn push(
        &mut self,
        cells: &[i16],
        width: usize,
        figures: impl Iterator<Item = (Move, f32)>,
        estimate: Estimate,
    ) {
        let start = self.legal.len();
        self.cells.extend_from_slice(cells);
        self.legal.resize(start + width, 0);
        self.policy.resize(start + width, 0.0);
        for (mv, figure) in figures {
            self.legal[start + mv.index()] = 1;
            self.policy[start + mv.index()] = figure;
        }
        self.value.push(estimate.value);
        self.draw.push(estimate.draw);
        self.margin.push(estimate.margin);
    }
}

impl<G: Game> Bound<G> {
    fn game(&self) -> &G {
        self.0.game()
    }

    fn player(&self, player: &AnyPlayer) -> Result<Player<G>> {
        let game = self.game();
        Ok(match player {
            AnyPlayer::Spec(spec) => load_player(&self.0, spec)?,
            AnyPlayer::Model(model, strength) => {
                Player::model_at(game, model, strength.parse::<Strength>()?)?
            }
            AnyPlayer::Rollouts(limits) => Player::rollouts(game, limits.clone()),
            AnyPlayer::Function(name, choose) => {
                let choose = Arc::clone(choose);
                Player::function(game, move |positions| {
                    choose(positions.iter().cloned().map(AnyPosition::new).collect())
                })
                .named(name)
            }
        })
    }

    fn test(
        &self,
        Positions { given, count, stones, seed }: &Positions,
        limits: &Limits,
    ) -> Result<AccuracyTest<G>> {
        let mut test = AccuracyTest::new(&self.0).seed(*seed).limits(limits.clone());
        if let Some(given) = given {
            test = test.positions(
                given.iter().map(|position| position.of().cloned()).collect::<Result<_>>()?,
            );
        }
        if let Some(count) = count {
            test = test.count(*count);
        }
        Ok(match stones {
            Some(stones) => test.stones(*stones),
            None => test,
        })
    }
}

impl<G: Game> AnyGame for Bound<G> {
    fn id(&self) -> String {
        self.game().id()
    }

    fn shape(&self) -> [usize; 2] {
        let layout = self.game().layout();
        [layout.cells.len(), layout.moves]
    }

    fn builtin(&self) -> Result<Model> {
        builtin_model(self.game())
    }

    fn position(&self, text: &str) -> Result<AnyPosition> {
        let text = if text.trim().is_empty() { "startpos" } else { text };
        records::read_typed_position(self.game(), text).map(AnyPosition::new)
    }

    fn read(&self, text: &str) -> Result<Reading> {
        let game = self.game();
        let first = records::read_games(game, game.start(), text).and_then(|mut games| {
            let record = games.next().transpose()?;
            Ok(record.map(|record| (record, games.count())))
        });
        let is_record = text.trim().contains(['\n', '[', '.', '#']);
        let (position, result, others) = match (self.position(text), first) {
            // A line of moves is a position too, but only as a record does it keep its result.
            (Ok(typed), Ok(Some((record, others))))
                if typed.of::<G>()?.states() == record.position.states() =>
            {
                (typed, record.result, others)
            }
            (Ok(typed), _) => (typed, None, 0),
            (_, Ok(Some((record, others)))) => {
                (AnyPosition::new(record.position), record.result, others)
            }
            (_, Err(cause)) if is_record => return Err(cause),
            (Err(cause), _) => return Err(cause),
        };
        Ok(Reading { position, result, others })
    }

    fn play(&self, position: &AnyPosition, mv: &str) -> Result<AnyPosition> {
        let mut position = position.of::<G>()?.clone();
        position.push(records::read_move(&position, mv.trim())?);
        Ok(AnyPosition::new(position))
    }

    fn rewind(&self, position: &AnyPosition, plies: usize) -> Result<AnyPosition> {
        let mut position = position.of::<G>()?.clone();
        position.rewind(plies.min(position.plies()));
        Ok(AnyPosition::new(position))
    }

    fn view(&self, position: &AnyPosition) -> Result<View> {
        let position = position.of::<G>()?;
        let game = self.game();
        let ending = position.ending();
        let moves = if ending.is_some() { Vec::new() } else { position.legal_moves() };
        let root = position.states()[0];
        let start = if root == game.start() {
            String::from("startpos")
        } else {
            game.format_position(&root)
        };
        let banked = game.score(position.state()).map(|score| score.map(f32::from));
        Ok(View {
            text: position.to_string(),
            history: if position.plies() == 0 {
                start
            } else {
                format!("{start} moves {}", position.line())
            },
            plies: position.plies(),
            mover: position.mover(),
            columns: moves.iter().map(|mv| mv.index()).collect(),
            moves: moves.into_iter().map(|mv| game.format_move(position.state(), mv)).collect(),
            winner: ending.map(|ending| ending.winner_name()),
            cause: ending.and_then(|_| position.ending_cause()),
            score: ending.map_or(banked, |ending| ending.score()),
        })
    }

    fn steps(&self, position: &AnyPosition) -> Result<Vec<Step>> {
        let position = position.of::<G>()?;
        let game = self.game();
        let moves =
            position.states().iter().zip(position.played()).zip(records::move_numbers(position));
        Ok(moves
            .map(|((state, &mv), number)| Step {
                number,
                mover: game.mover(state),
                written: records::write_move(game, state, mv),
            })
            .collect())
    }

    fn board(&self, position: &AnyPosition, with_moves: bool) -> Result<String> {
        let position = position.of::<G>()?;
        let moves = if with_moves && position.ending().is_none() {
            position.legal_moves()
        } else {
            Vec::new()
        };
        Ok(board_html(self.game(), position.state(), &moves))
    }

    fn sowing(&self, position: &AnyPosition) -> Result<Vec<String>> {
        let position = position.of::<G>()?;
        let last = position.states().iter().zip(position.played()).next_back();
        Ok(last.map(|(state, &mv)| sowing_html(self.game(), state, mv)).unwrap_or_default())
    }

    fn record(
        &self,
        position: &AnyPosition,
        players: [&str; 2],
        resigned: Option<Seat>,
    ) -> Result<(String, &'static str)> {
        let date = today();
        let early_end = resigned.map(|seat| (seat.other(), "resignation"));
        let header = Header { players, date: Some(&date), early_end, ..Header::default() };
        Ok((records::write_game(position.of::<G>()?, &header), records::extension(self.game())))
    }

    fn arrays(&self, positions: &[AnyPosition], model: Option<&Model>) -> Result<Arrays> {
        let game = self.game();
        let [cells, width] = self.shape();
        let kernel = model.map(|model| Kernel::new(model, game)).transpose()?;
        let mut evaluator = kernel.as_ref().map(Kernel::evaluator);
        let mut batch = Batch::new(game);
        let mut arrays = Arrays::default();
        let mut encoded = vec![0; cells];
        for chunk in positions.chunks(BATCH) {
            if let Some(evaluator) = &mut evaluator {
                batch.clear();
                for position in chunk {
                    let position = position.of::<G>()?;
                    require!(position.ending().is_none(), "the game is over in {position}");
                    batch.push(game, position.state());
                }
                batch.evaluate(evaluator);
            }
            for (index, position) in chunk.iter().enumerate() {
                let position = position.of::<G>()?;
                let state = position.state();
                game.encode(state, &mut encoded);
                match evaluator.as_ref().map(|_| batch.inference(index)) {
                    Some(inference) => arrays.push(
                        &encoded,
                        width,
                        inference.moves.iter().copied().zip(inference.policy(1.0)),
                        inference.estimate,
                    ),
                    None => {
                        let is_over = position.ending().is_some();
                        let moves = if is_over { Vec::new() } else { position.legal_moves() };
                        let legal = moves.into_iter().map(|mv| (mv, 0.0));
                        arrays.push(&encoded, width, legal, Estimate::default());
                    }
                }
            }
        }
        Ok(arrays)
    }

    fn search(
        &self,
        player: &AnyPlayer,
        position: &AnyPosition,
        with_moves: bool,
        seed: u64,
        limits: &Limits,
    ) -> Result<Analysis> {
        self.player(player)?.search_seeded(position.of()?, seed, limits, with_moves)
    }

    fn solve(&self, position: &AnyPosition, with_moves: bool, limits: &Limits) -> Result<Solution> {
        if with_moves {
            self.0.solve_moves(position.of()?, limits)
        } else {
            self.0.solve(position.of()?, limits)
        }
    }

    fn evaluate(
        &self,
        player: &AnyPlayer,
        positions: &Positions,
        limits: &Limits,
    ) -> Result<Evaluation> {
        self.test(positions, limits)?.run(&self.player(player)?)
    }

    fn solved(&self, positions: &Positions, limits: &Limits) -> Result<(Vec<AnyPosition>, Arrays)> {
        let game = self.game();
        let set = self.test(positions, limits)?.solved()?;
        require!(set.unsolved == 0, Unsolved: "{} of the positions were not solved within the limits", set.unsolved);
        let [cells, width] = self.shape();
        let mut arrays = Arrays::default();
        let mut encoded = vec![0; cells];
        for case in &set.cases {
            let best = case
                .margins
                .iter()
                .copied()
                .max()
                .ok_or_else(|| Error::input("a position has no move"))?;
            let exact = Estimate {
                value: best.signum().into(),
                draw: f32::from(best == 0),
                margin: best.into(),
            };
            game.encode(&case.state, &mut encoded);
            arrays.push(
                &encoded,
                width,
                game.moves(&case.state)
                    .into_iter()
                    .zip(case.margins.iter().map(|&margin| margin.into())),
                exact,
            );
        }
        Ok((
            set.cases
                .iter()
                .map(|case| AnyPosition::new(Position::new(game, case.state)))
                .collect(),
            arrays,
        ))
    }

    fn exploit(&self, player: &AnyPlayer, seat: Seat, limits: &Limits) -> Result<ExploitResult> {
        exploit(&self.0, &self.player(player)?, seat, limits)
    }

    fn arena(
        &self,
        Contest { players, pairs, seed, folder, stop }: &Contest,
    ) -> Result<Tournament> {
        let mut arena = Arena::new(&self.0).pairs(*pairs).seed(*seed).until(stop);
        for (name, player) in players {
            arena = arena.player(name.iter().fold(self.player(player)?, Player::named));
        }
        folder.iter().fold(arena, Arena::dir).run()
    }

    #[cfg(feature = "train")]
    fn learning(&self) -> &dyn super::any_learning::Learning {
        self
    }
}
