//! A test set as a CSV file, and the one that comes with Cairn.

use cairn_core::{Error, Game, GameExt, Result, excerpt, require};
use cairn_games::records::read_position;
use cairn_io::{CsvTable, to_csv};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::test_set::{Case, TestSet};

const TITLE: &str = "# Cairn test set";
const VERSION: &str = "1";
/// `docs/optimum.md` has the command that makes it.
const KALAH_6X4: &str = include_str!("../../sets/kalah-6x4.csv");

pub fn has_shipped_set(id: &str) -> bool {
    test_set_game(KALAH_6X4).is_ok_and(|game| game == Some(id))
}

/// The id in the title of a test set, or `None` if `text` is no test set. A later format is
/// refused.
fn test_set_game(text: &str) -> Result<Option<&str>> {
    // A spreadsheet may quote the title, pad it, or part its cells with another mark.
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '"' | ',' | ';');
    let first = text.trim_start_matches(is_padding).lines().next().unwrap_or_default();
    let Some(rest) = first.strip_prefix(TITLE) else { return Ok(None) };
    let Some((version, id)) = rest.split_once(':') else { return Ok(None) };
    let Some((_, version)) = version.split_once("version ") else { return Ok(None) };
    require!(
        version == VERSION,
        "the test set has format version {}, and this Cairn reads version {VERSION}",
        excerpt(version)
    );
    Ok(Some(id.trim_matches(is_padding)))
}

#[derive(Serialize)]
struct Row {
    position: String,
    /// The mover's final margin after each legal move.
    margins: String,
}

impl<G: Game> TestSet<G> {
    /// The set that comes with Cairn for this game, if one does.
    pub fn shipped(game: &G) -> Option<Self> {
        Self::from_csv(game, KALAH_6X4).ok()?
    }

    /// Reads what [`to_csv`](Self::to_csv) wrote, with each position once. It is `None` for any
    /// other text, and for a set whose margins are those of other rules.
    pub fn from_csv(game: &G, text: &str) -> Result<Option<Self>> {
        if test_set_game(text)? != Some(&game.id()) {
            return Ok(None);
        }
        let Some(table) = CsvTable::find(text, &["position", "margins"])? else { return Ok(None) };
        let rows = table.column("position")?.into_iter().zip(table.column("margins")?);
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        for ((line, position), (_, margins)) in rows {
            let case = read_case(game, &position, &margins)
                .map_err(|error| error.within(format_args!("line {line}")))?;
            if seen.insert(case.state) {
                cases.push(case);
            }
        }
        Ok(Some(Self::new(game, cases)))
    }

    pub fn to_csv(&self, game: &G) -> Vec<u8> {
        let mut rows = Vec::new();
        for Case { state, margins } in &self.cases {
            let margins: Vec<String> = margins.iter().map(i16::to_string).collect();
            rows.push(Row { position: game.format_position(state), margins: margins.join(" ") });
        }
        let title = format!("{TITLE}, version {VERSION}: {}\n", game.id());
        [title.into_bytes(), to_csv(rows, true)].concat()
    }
}

fn read_case<G: Game>(game: &G, position: &str, margins: &str) -> Result<Case<G::State>> {
    let state = *read_position(game, position)?.state();
    require!(game.ending(&state).is_none(), "the game is over in {}", excerpt(position));
    let moves = game.moves(&state).len();
    let numbers: Result<Box<[i16]>, _> = margins.split_whitespace().map(str::parse).collect();
    match numbers {
        Ok(margins) if margins.len() == moves => Ok(Case { state, margins }),
        _ => Err(Error::input(format!(
            "`{}` is not a margin for each of {moves} moves; \
             without its title line, the file's positions are solved again",
            excerpt(margins)
        ))),
    }
}
