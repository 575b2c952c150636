//! What the page in the browser is made of, and what it can ask.
//!
//! No call takes a path or a player's spec, so none can read another file or start a program.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use cairn_core::{Error, Limits, Result, Stop, require, thread_pool};
use cairn_eval::Strength;
use cairn_games::Listing;
use cairn_report::BOARD_CSS;
use cairn_solve::SolverConfig;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::board::{Board, Query};
use crate::folders::Folders;
use crate::models::Models;
use crate::server::Site;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const FILES: [(&str, &str, &str); 15] = [
    ("/", "text/html; charset=utf-8", include_str!("../page/index.html")),
    ("/board.css", "text/css", BOARD_CSS),
    ("/page.css", "text/css", include_str!("../page/page.css")),
    ("/api.js", SCRIPT, include_str!("../page/api.js")),
    ("/board.js", SCRIPT, include_str!("../page/board.js")),
    ("/choices.js", SCRIPT, include_str!("../page/choices.js")),
    ("/dom.js", SCRIPT, include_str!("../page/dom.js")),
    ("/explore.js", SCRIPT, include_str!("../page/explore.js")),
    ("/judge.js", SCRIPT, include_str!("../page/judge.js")),
    ("/main.js", SCRIPT, include_str!("../page/main.js")),
    ("/mistakes.js", SCRIPT, include_str!("../page/mistakes.js")),
    ("/opinions.js", SCRIPT, include_str!("../page/opinions.js")),
    ("/play.js", SCRIPT, include_str!("../page/play.js")),
    ("/rules.js", SCRIPT, include_str!("../page/rules.js")),
    ("/watch.js", SCRIPT, include_str!("../page/watch.js")),
];
/// The games whose solvers keep their tables, and what each may take unless the user says.
const KEPT_GAMES: usize = 2;
const SOLVER_BYTES: u64 = 600_000_000;
/// With more, a search's tree and a board's buttons would be too large.
const MAX_MOVES: usize = 2000;

/// Gives the game that has an id, with a solver.
type Opener = dyn Fn(&str, SolverConfig) -> Result<Arc<dyn Board>> + Send + Sync;

pub struct Page {
    pub(crate) folders: Folders,
    pub(crate) models: Models,
    catalogue: Value,
    open: Box<Opener>,
    solver_bytes: u64,
    threads: usize,
    /// The last one used is last.
    games: Mutex<Vec<Arc<dyn Board>>>,
}

impl Page {
    pub fn new(
        folders: &[PathBuf],
        solver_bytes: Option<u64>,
        catalogue: &[Listing<'_>],
        open: Box<Opener>,
    ) -> Result<Self> {
        Ok(Self {
            folders: Folders::new(folders)?,
            models: Models::default(),
            catalogue: json!(catalogue),
            open,
            solver_bytes: solver_bytes.unwrap_or(SOLVER_BYTES),
            threads: rayon::current_num_threads(),
            games: Mutex::default(),
        })
    }

    pub(crate) fn game(&self, id: &str) -> Result<Arc<dyn Board>> {
        let new = (self.open)(id, SolverConfig::with_memory(self.solver_bytes))?;
        require!(
            new.moves() <= MAX_MOVES,
            "the page shows games of up to {MAX_MOVES} possible moves"
        );
        let mut games = self.games.lock().unwrap_or_else(PoisonError::into_inner);
        let game = games.extract_if(.., |game| game.id() == new.id()).last().unwrap_or(new);
        if games.len() >= KEPT_GAMES {
            games.remove(0);
        }
        games.push(Arc::clone(&game));
        Ok(game)
    }

    fn answer(&self, name: &str, request: Value, limits: &Limits) -> Result<Value> {
        match name {
            "games" => Ok(json!({ "games": self.catalogue, "levels": Strength::LEVELS })),
            "models" | "position" | "analyse" | "solve" | "reply" | "record" => {
                let query: Query = read(request)?;
                self.game(&query.game)?.answer(self, name, &query, limits)
            }
            "runs" => Ok(self.runs()),
            "iterations" => self.iterations(&read(request)?),
            "charts" => self.charts(&read(request)?),
            "mistakes" => self.mistakes(&read(request)?, limits),
            _ => Err(Error::input("there is no such call")),
        }
    }
}

fn read<T: DeserializeOwned>(request: Value) -> Result<T> {
    serde_json::from_value(request)
        .map_err(|cause| Error::input(format!("the call is malformed: {cause}")))
}

impl Site for Page {
    fn file(&self, path: &str) -> Option<(&'static str, &'static str)> {
        FILES.into_iter().find(|file| file.0 == path).map(|(_, kind, content)| (kind, content))
    }

    /// On threads of its own, so that no call waits for a long one.
    fn call(&self, name: &str, request: Value, stop: &Stop) -> Result<Value> {
        let threads = if ["reply", "mistakes", "solve"].contains(&name) { self.threads } else { 1 };
        thread_pool(threads)?.install(|| self.answer(name, request, &Limits::NONE.until(stop)))
    }
}
