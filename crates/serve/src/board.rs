//! The calls about one game.

use std::time::Duration;

use cairn_core::{Game, Limits, Position, Result, Seat};
use cairn_eval::{AccuracyTest, Evaluation, Player, has_shipped_set};
use cairn_games::records::{self, Header};
use cairn_io::duration::today;
use cairn_net::Model;
use cairn_report::{board_html, sowing_html};
use cairn_solve::Solver;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::page::Page;

const SIMULATIONS: u32 = 4000;
/// The most that a search and the solver spend on one position.
const SEARCH_TIME: Duration = Duration::from_secs(2);
const SOLVE_TIME: Duration = Duration::from_secs(5);
/// The positions that are solved to find mistakes.
const TESTED: usize = 300;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Query {
    pub game: String,
    /// A position, with or without moves after it, or a record.
    position: String,
    /// Go back to this many moves, and then play this one.
    plies: Option<usize>,
    #[serde(rename = "move")]
    mv: Option<String>,
    /// A run's name, `builtin`, or nothing for a search with no network.
    model: String,
    /// The run's network after this iteration, or else its newest model.
    iteration: Option<u64>,
    level: u32,
    seed: u64,
    players: [String; 2],
    resigned: Option<Seat>,
}

/// A game with its solver. A user's program serves its own type of game beside Cairn's.
pub trait Board: Send + Sync {
    fn id(&self) -> String;
    /// The number of possible moves.
    fn moves(&self) -> usize;
    fn answer(&self, page: &Page, call: &str, query: &Query, limits: &Limits) -> Result<Value>;
    /// Measures a network alone, quickly.
    fn evaluate(&self, model: &Model, limits: &Limits) -> Result<Evaluation>;
}

impl<G: Game> Board for Solver<G> {
    fn id(&self) -> String {
        self.game().id()
    }

    fn moves(&self) -> usize {
        self.game().layout().moves
    }

    fn answer(&self, page: &Page, call: &str, query: &Query, limits: &Limits) -> Result<Value> {
        let game = self.game();
        let line = Line::read(game, query)?;
        let thinking = Limits::time(SEARCH_TIME).and(limits);
        Ok(match call {
            "models" => json!({
                "game": game.id(),
                "builtin": page.models.shipped(game).is_ok(),
                "runs": page.folders.of_game(&game.id()),
            }),
            "analyse" => {
                let player = player(page, self, query, &SIMULATIONS.to_string(), SIMULATIONS)?;
                json!(player.search_seeded(&line.shown, 1, &thinking, true)?)
            }
            "reply" => {
                let rollouts = 4u32.pow(query.level.clamp(1, 8)) / 2;
                let player = player(page, self, query, &format!("level{}", query.level), rollouts)?;
                json!(player.search_seeded(&line.shown, query.seed, &thinking, false)?)
            }
            "solve" => json!(self.solve_moves(&line.shown, &Limits::time(SOLVE_TIME).and(limits))?),
            "record" => record(&line.whole, query),
            _ => line.describe(query.mv.is_some()),
        })
    }

    fn evaluate(&self, model: &Model, limits: &Limits) -> Result<Evaluation> {
        let mut test = AccuracyTest::new(self).limits(limits.stops());
        if !has_shipped_set(&self.id()) {
            test = test.count(TESTED).limits(Limits::time(SEARCH_TIME).and(limits));
        }
        test.run(&Player::model(self.game(), model, Limits::simulations(0))?)
    }
}

fn player<G: Game>(
    page: &Page,
    solver: &Solver<G>,
    query: &Query,
    strength: &str,
    rollouts: u32,
) -> Result<Player<G>> {
    let game = solver.game();
    let model = match (query.model.as_str(), query.iteration) {
        ("", _) => return Ok(Player::rollouts(game, Limits::simulations(rollouts))),
        ("builtin", _) => page.models.shipped(game)?,
        (run, None) => page.models.newest(&page.folders.run(run)?)?,
        (run, Some(iteration)) => page.models.after(&page.folders.run(run)?, iteration)?,
    };
    Player::model_with(solver, &model, strength.parse()?)
}

fn record<G: Game>(position: &Position<G>, query: &Query) -> Value {
    let date = today();
    let header = Header {
        players: query.players.each_ref().map(String::as_str),
        date: Some(&date),
        early_end: query.resigned.map(|seat| (seat.other(), "resignation")),
        ..Header::default()
    };
    let text = records::write_game(position, &header);
    json!({ "text": text, "extension": records::extension(position.game()) })
}

/// The moves that a query is about.
struct Line<G: Game> {
    whole: Position<G>,
    shown: Position<G>,
    /// The result that a record gives, and how many more games its text has.
    result: Option<String>,
    others: usize,
}

impl<G: Game> Line<G> {
    fn of(position: Position<G>) -> Self {
        Self { whole: position.clone(), shown: position, result: None, others: 0 }
    }

    fn read(game: &G, query: &Query) -> Result<Self> {
        let mut line = Self::parse(game, &query.position)?;
        if let Some(plies) = query.plies {
            line.shown.rewind(plies.min(line.shown.plies()));
        }
        let Some(mv) = &query.mv else { return Ok(line) };
        line.shown.push(records::read_move(&line.shown, mv.trim())?);
        Ok(Self::of(line.shown))
    }

    /// Reads a position or a record. No text is the start.
    fn parse(game: &G, text: &str) -> Result<Self> {
        if text.trim().is_empty() {
            return Ok(Self::of(Position::start(game)));
        }
        let error = match records::read_typed_position(game, text) {
            Ok(position) => return Ok(Self::of(position)),
            Err(error) => error,
        };
        let mut games = records::read_games(game, game.start(), text)?;
        match games.next() {
            Some(Ok(record)) => Ok(Self {
                result: record.result,
                others: games.count(),
                ..Self::of(record.position)
            }),
            Some(Err(cause)) if text.trim().contains(['\n', '[', '.', '#']) => Err(cause),
            _ => Err(error),
        }
    }

    /// All that the page draws. The last move comes with its frames if it `is_animated`.
    fn describe(&self, is_animated: bool) -> Value {
        let Self { whole, shown, .. } = self;
        let (game, ending) = (shown.game(), shown.ending());
        let mut steps = Vec::new();
        for (ply, number) in
            records::move_numbers(whole).into_iter().enumerate().take(whole.plies())
        {
            let state = &whole.states()[ply];
            let written = records::write_move(game, state, whole.played()[ply]);
            steps.push(json!({ "number": number, "mover": game.mover(state), "written": written }));
        }
        let frames = match shown.played().last() {
            Some(&mv) if is_animated => sowing_html(game, &shown.states()[shown.plies() - 1], mv),
            _ => Vec::new(),
        };
        let moves = shown.open_moves();
        let names: Vec<String> =
            moves.iter().map(|&mv| game.format_move(shown.state(), mv)).collect();
        json!({
            "line": whole.history(),
            "steps": steps,
            "result": self.result,
            "others": self.others,
            "board": board_html(game, shown.state(), &moves),
            "frames": frames,
            "view": {
                "text": shown.to_string(),
                "history": shown.history(),
                "plies": shown.plies(),
                "mover": shown.mover(),
                "moves": names,
                "winner": ending.map(|ending| ending.winner_name()),
                "cause": ending.and_then(|_| shown.ending_cause()),
                "score": shown.score(),
            },
        })
    }
}
