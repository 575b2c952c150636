//! A test set as a CSV file, and those that come with Cairn.

use cairn_core::{Error, Game, GameExt, Outcome, Result, excerpt, require};
use cairn_games::records::read_position;
use cairn_io::{CsvTable, to_csv};
use rustc_hash::FxHashSet;

use super::test_set::{Case, TestSet};

const TITLE: &str = "# Cairn test set";
const VERSION: &str = "1";
/// Says how many positions were drawn beside a set's own, and left out.
const UNDECIDED: &str = "# Undecided and left out: ";
const RESULTS: [Outcome; 3] = [Outcome::Loss, Outcome::Draw, Outcome::Win];

const TOGYZKUMALAK: &str = include_str!("../../sets/togyzkumalak.csv");
/// Each game with its set. `docs/optimum.md` has the commands that make them.
const SHIPPED: [(&str, &str); 6] = [
    ("kalah:6x4", include_str!("../../sets/kalah-6x4.csv")),
    ("kalah:6x5", include_str!("../../sets/kalah-6x5.csv")),
    ("kalah:6x6", include_str!("../../sets/kalah-6x6.csv")),
    ("oware:6x4", include_str!("../../sets/oware.csv")),
    ("togyzkumalak", TOGYZKUMALAK),
    // The two games differ only in their first moves.
    ("toguz-ad", TOGYZKUMALAK),
];

pub fn has_shipped_set(id: &str) -> bool {
    SHIPPED.iter().any(|(game, _)| *game == id)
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

impl<G: Game> TestSet<G> {
    /// The set that comes with Cairn for this game, if one does.
    pub fn shipped(game: &G) -> Option<Self> {
        let (_, text) = SHIPPED.into_iter().find(|(id, _)| *id == game.id())?;
        let set = Self::from_table(game, text).ok()??;
        let (_, stones) = set.stones;
        Some(set.up_to(game, stones))
    }

    /// Reads what [`to_csv`](Self::to_csv) wrote, with each position once. It is `None` for any
    /// other text, and for a set whose margins are those of other rules.
    pub fn from_csv(game: &G, text: &str) -> Result<Option<Self>> {
        if test_set_game(text)? != Some(&game.id()) {
            return Ok(None);
        }
        Self::from_table(game, text)
    }

    fn from_table(game: &G, text: &str) -> Result<Option<Self>> {
        let with_margins = CsvTable::find(text, &["position", "margins"])?;
        let has_margins = with_margins.is_some();
        let Some(table) = with_margins.or(CsvTable::find(text, &["position", "results"])?) else {
            return Ok(None);
        };
        let rows = table.column("position")?.into_iter().zip(table.column(column(has_margins))?);
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        for ((line, position), (_, margins)) in rows {
            let case = read_case(game, &position, &margins, has_margins)
                .map_err(|error| error.within(format_args!("line {line}")))?;
            if seen.insert(case.state) {
                cases.push(case);
            }
        }
        let note = text.lines().take(2).find_map(|line| line.split_once(UNDECIDED));
        let number = note.and_then(|(_, rest)| rest.split(|c: char| !c.is_ascii_digit()).next());
        let undecided = number.and_then(|number| number.parse().ok()).unwrap_or(0);
        Ok(Some(Self { undecided, ..Self::new(game, cases, has_margins) }))
    }

    pub fn to_csv(&self, game: &G) -> Vec<u8> {
        let word = |&margin: &i16| match self.has_margins {
            true => margin.to_string(),
            false => Outcome::of_margin(margin.into()).name().to_owned(),
        };
        let mut rows = vec![(String::from("position"), String::from(column(self.has_margins)))];
        for Case { state, margins } in &self.cases {
            let words: Vec<String> = margins.iter().map(word).collect();
            rows.push((game.format_position(state), words.join(" ")));
        }
        let mut title = format!("{TITLE}, version {VERSION}: {}\n", game.id());
        if self.undecided > 0 {
            title += &format!("{UNDECIDED}{}\n", self.undecided);
        }
        [title.into_bytes(), to_csv(rows, false)].concat()
    }
}

/// It has the mover's final margin after each legal move, or else the result.
fn column(has_margins: bool) -> &'static str {
    if has_margins { "margins" } else { "results" }
}

fn read_case<G: Game>(
    game: &G,
    position: &str,
    margins: &str,
    has_margins: bool,
) -> Result<Case<G::State>> {
    let state = *read_position(game, position)?.state();
    require!(game.ending(&state).is_none(), "the game is over in {}", excerpt(position));
    let moves = game.moves(&state).len();
    let read = |word: &str| -> Option<i16> {
        let result = || RESULTS.into_iter().find(|result| result.name().eq_ignore_ascii_case(word));
        if has_margins { word.parse().ok() } else { Some(result()?.sign() as i16) }
    };
    let kind = if has_margins { "margin" } else { "result" };
    match margins.split_whitespace().map(read).collect::<Option<Box<[i16]>>>() {
        Some(margins) if margins.len() == moves => Ok(Case { state, margins }),
        _ => Err(Error::input(format!(
            "`{}` is not a {kind} for each of {moves} moves; \
             without its title line, the file's positions are solved again",
            excerpt(margins)
        ))),
    }
}
