//! `cairn analyse`.

use rayon::prelude::*;
use serde_json::json;

use super::console::{self, say};
use super::options::{EngineArgs, GameCommand, Global, PositionArgs};
use crate::error::Result;
use crate::game::{Game, History};
use crate::games::Kit;
use crate::player::{Agent, Caps, Choice};
use crate::seed::{Purpose, Stream};

/// Positions that are analysed in parallel before their lines are printed.
const BATCH: usize = 4096;

/// Show a player's move and value in positions
#[derive(clap::Args)]
#[command(
    alias = "analyze",
    after_help = "Examples:
  cairn analyse nim:1,3,5,7 perfect 1,2,5,7
  cairn analyse kalah:6x4 runs/kalah-6x4@800 --positions positions.csv --json"
)]
pub struct Args {
    /// A game id
    pub game: String,
    /// A player, such as minimax:6 or runs/kalah-6x4@100
    player: String,
    #[command(flatten)]
    positions: PositionArgs,
    #[command(flatten)]
    engine: EngineArgs,
}

impl GameCommand for Args {
    fn run<G: Game>(&self, kit: &Kit<G>, global: &Global) -> Result<()> {
        let player = self.engine.load(kit, &self.player)?;
        let states: Vec<(u64, G::State)> = (0..).zip(self.positions.read(&kit.game)?).collect();
        let choose = |agent: &mut Box<dyn Agent<G> + '_>,
                      &(number, state): &(u64, G::State)|
         -> Result<Option<Choice>> {
            if kit.game.ending(&state).is_some() {
                return Ok(None);
            }
            let mut random = Stream::new(global.seed(), Purpose::Players, &[number]);
            agent.new_game();
            Ok(Some(agent.choose(
                &History::new(&kit.game, state),
                &mut random,
                &Caps::default(),
            )?))
        };
        for batch in states.chunks(BATCH) {
            let choices: Vec<Result<Option<Choice>>> =
                batch.par_iter().map_init(|| player.agent(), choose).collect();
            for ((_, state), choice) in batch.iter().zip(choices) {
                show(&kit.game, state, choice?, global)?;
            }
        }
        Ok(())
    }
}

/// What a player thinks of a position, in words.
pub fn opinion(choice: &Choice) -> String {
    let mut parts = vec![format!("value {:+.2}", choice.value)];
    parts.extend(choice.chances().map(|chances| {
        let [win, draw, loss] = chances.map(|chance| (100.0 * chance).abs());
        format!("win {win:.0}% draw {draw:.0}% loss {loss:.0}%")
    }));
    parts.extend(choice.margin.map(|margin| format!("margin {margin:+.1}")));
    parts.extend(
        choice.cut_short.then(|| format!("the budget ended the search at {}", choice.steps)),
    );
    parts.join(", ")
}

fn show<G: Game>(
    game: &G,
    state: &G::State,
    choice: Option<Choice>,
    global: &Global,
) -> Result<()> {
    let position = game.format_position(state);
    let Some(choice) = choice else {
        let outcome = game.ending(state).map(|ending| ending.outcome(game.mover(state)));
        return match global.json {
            true => console::json(
                &json!({ "position": position, "move": null, "value": outcome.map(|o| o.sign()) }),
            ),
            false => say!("{position}  the game is over"),
        };
    };
    let mv = game.format_move(state, choice.mv);
    if !global.json {
        return say!("{position}  move {mv}, {}", opinion(&choice));
    }
    let mut line = History::new(game, *state);
    choice.line.iter().for_each(|&mv| line.play(mv));
    console::json(&json!({
        "position": position,
        "move": mv,
        "value": choice.value,
        "draw": choice.draw,
        "margin": choice.margin,
        "steps": choice.steps,
        "cut_short": choice.cut_short,
        "line": line.line(),
    }))
}
