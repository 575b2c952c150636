//! Recorded games. Each call also returns why any game could not be replayed.

use std::path::PathBuf;

use cairn::RecordTest;
use cairn::games::AnyGame;
use cairn_core::require;
use cairn_eval::{Reviewer, at_each_budget};
use cairn_games::records::{Record, read_games};
use cairn_io::files::{self, OutputKind};
use cairn_report::{ReviewRow, ReviewedFile, open_review};
use pyo3::prelude::*;
use serde_json::json;

use crate::arguments::{Engine, Player, Players, Simulations};
use crate::calls::Budget;
use crate::classes::{Game, Position};
use crate::numbers::{ANY, whole};
use crate::work::{json, raised, run};

type Faults = Vec<String>;

#[derive(FromPyObject)]
pub enum Source {
    File(PathBuf),
    Text((String,)),
}

impl Source {
    fn text(self) -> PyResult<String> {
        match self {
            Self::File(path) => files::read_text(&path).map_err(raised),
            Self::Text((text,)) => Ok(text),
        }
    }
}

/// The games' text, the position that they begin in, and the numbers of those that are wanted.
#[derive(FromPyObject)]
pub struct Selection(Source, Py<Position>, Option<Vec<i128>>);

/// The good games, with their numbers.
type Numbered = Vec<(usize, Record<AnyGame>)>;

impl Selection {
    fn read(self, game: &Game) -> PyResult<(Numbered, Faults)> {
        let Self(source, start, only) = self;
        let (text, start) = (source.text()?, *game.own(&[start])?[0].state());
        let games = read_games(game.rules(), start, &text).map_err(raised)?;
        let (mut good, mut faults, mut total) = (Vec::new(), Vec::new(), 0);
        for record in games {
            total += 1;
            match record {
                _ if only.as_ref().is_some_and(|only| !only.contains(&total)) => {}
                Ok(record) => good.push((total as usize, record)),
                Err(error) => faults.push(format!("game {total}, {error}")),
            }
        }
        if total == 0 {
            let message = "there are no games: give PGN, OGN, or one game a line";
            return Err(raised(cairn::Error::input(message)));
        }
        for number in only.unwrap_or_default() {
            whole::<usize>("only", number, 1..=total)?;
        }
        Ok((good, faults))
    }
}

#[pyfunction]
pub fn replay(game: &Game, selection: Selection) -> PyResult<(String, Faults)> {
    let (games, faults) = selection.read(game)?;
    let standings: Vec<_> = games.iter().map(|(_, record)| record.standing()).collect();
    Ok((json(&standings)?, faults))
}

/// The folder for a review's page, and the file for its annotated games.
#[derive(FromPyObject)]
pub struct ReviewFiles(Option<PathBuf>, Option<PathBuf>);

#[pyfunction]
pub fn review(
    game: &Bound<'_, Game>,
    player: Player,
    selection: Selection,
    files: ReviewFiles,
    seed: i128,
    engine: Engine,
    budget: Budget,
) -> PyResult<(String, Faults)> {
    let (py, game, ReviewFiles(out, pgn)) = (game.py(), game.get(), files);
    let (games, faults) = selection.read(game)?;
    let (seed, engine) = (whole("seed", seed, ANY)?, engine.limits()?);
    let rows = budget.run(py, |caller, limits| {
        let player = player.load(game, engine, caller)?;
        let pgn = pgn.map(|path| OutputKind::new_file().open(&path)).transpose()?;
        let _page = out.as_deref().map(open_review).transpose()?;
        let reviewer = Reviewer::new(&game.solver, &player, &limits, seed);
        let (mut file, mut rows) = (ReviewedFile::default(), Vec::new());
        for (number, record) in games {
            let review = reviewer.review(&record.position)?;
            require!(!limits.is_stopped(), Stopped: "the review was stopped");
            let moves = &file.add(number, &record, review).review.moves;
            rows.push(json!(ReviewRow { number, line: record.line, player: player.name(), moves }));
        }
        if let Some(pgn) = pgn {
            file.write_records(&pgn)?;
        }
        if let Some(out) = out {
            file.write_page(player.name(), &out)?;
        }
        Ok(rows)
    })?;
    Ok((json(&rows)?, faults))
}

#[pyfunction]
pub fn agreement(
    game: &Bound<'_, Game>,
    players: Players,
    simulations: Simulations,
    source: Source,
    seed: i128,
    engine: Engine,
    threads: Option<i128>,
) -> PyResult<(String, Faults)> {
    let (py, game) = (game.py(), game.get());
    let (engine, budgets) = (engine.limits()?, simulations.budgets()?);
    let test = RecordTest::new(game.rules(), &source.text()?).map_err(raised)?;
    let (faults, test) = (test.faults().to_vec(), test.seed(whole("seed", seed, ANY)?));
    let agreements: Vec<_> = run(py, threads, |caller| {
        let test = test.until(&caller.stop);
        let players = at_each_budget(&players.load(game, engine, caller)?, &budgets)?;
        players.iter().map(|player| test.run(player)).collect()
    })?;
    Ok((json(&agreements)?, faults))
}
