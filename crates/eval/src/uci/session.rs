//! A player behind UCI: what it does about each command.

use cairn_core::{Game, GameExt, Limits, Move, Position, Result, Stream, argmax, excerpt, require};
use cairn_games::records::{joined_moves, read_position};
use cairn_search::{Agent, Choice, choose_after};

use super::replies::write_score;
use super::requests::Go;

const NULL_MOVE: &str = "0000";

pub struct EngineSession<'a, G: Game> {
    game: G,
    pub agent: Box<dyn Agent<G> + 'a>,
    /// `None` after a bad position, so that no move is given for the one before it.
    pub position: Option<Position<G>>,
    random: Stream,
}

impl<'a, G: Game> EngineSession<'a, G> {
    pub fn new(game: &G, agent: Box<dyn Agent<G> + 'a>, random: Stream) -> Self {
        Self { game: game.clone(), agent, position: Some(Position::start(game)), random }
    }

    /// Reads `startpos|fen F [moves FfBe]`.
    pub fn set_position(&mut self, text: &str) -> Result<()> {
        self.position = None;
        require!(
            text.starts_with("startpos") || text.starts_with("fen"),
            "position takes `startpos` or `fen POSITION`"
        );
        self.position = Some(read_position(&self.game, text)?);
        Ok(())
    }

    /// Reads `name N value V`.
    pub fn set_option(&mut self, text: &str) -> Result<()> {
        let assignment = text.strip_prefix("name ").and_then(|rest| rest.split_once(" value "));
        require!(
            assignment.is_some(),
            "setoption takes `name NAME value VALUE`, not `{}`",
            excerpt(text)
        );
        assignment.map_or(Ok(()), |(name, value)| self.agent.set_option(name.trim(), value.trim()))
    }

    /// Searches. Returns the `info` lines, and the `bestmove` line.
    pub fn go(&mut self, go: &Go, limits: &Limits) -> (Vec<String>, String) {
        let mut info: Vec<String> =
            go.faults.iter().map(|fault| format!("info string error: {fault}")).collect();
        let mut name = String::from(NULL_MOVE);
        if let Some(position) = self.position.clone().filter(|position| position.ending().is_none())
        {
            match self.choose(&position, &go.searchmoves, limits) {
                Ok(choice) => {
                    let depth = if choice.draw.is_some() {
                        choice.line.len()
                    } else {
                        choice.steps.max(1) as usize
                    };
                    let line = joined_moves(&self.game, *position.state(), &choice.line);
                    info.push(format!(
                        "info depth {depth} score cp {} pv {line}",
                        write_score(&choice)
                    ));
                    name = self.game.engine_move(position.state(), choice.mv);
                }
                Err(error) => info.push(format!("info string error: {error}")),
            }
        }
        (info, format!("bestmove {name}"))
    }

    /// Among only some moves, any player can choose by what it thinks of the position after each.
    fn choose(
        &mut self,
        position: &Position<G>,
        among: &[String],
        limits: &Limits,
    ) -> Result<Choice> {
        let moves = among.iter().map(|name| self.game.parse_move(position.state(), name));
        let moves: Vec<Move> = moves.collect::<Result<_>>()?;
        if moves.is_empty() {
            return self.agent.choose(position, &mut self.random, limits);
        }
        let share = limits.after_one_of(moves.len());
        let choices = moves
            .into_iter()
            .map(|mv| choose_after(self.agent.as_mut(), position, mv, &mut self.random, &share));
        let mut choices: Vec<Choice> = choices.collect::<Result<_>>()?;
        Ok(choices.swap_remove(argmax(choices.iter().map(|choice| (choice.value, choice.margin)))))
    }
}
