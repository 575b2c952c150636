//! A tournament's results, and the folder that keeps them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, require};
use crate::files;

use crate::stats::{Decision, Interval, Meeting, Pairs, Ratings, Sprt};
use crate::table::{as_text, to_csv};
use crate::wording::signed;

const FORMAT_VERSION: u32 = 1;
const RESULTS: &str = "tournament.json";

/// What `arena --json` prints, and what its folder stores.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Tournament {
    pub version: u32,
    pub game: String,
    pub seed: u64,
    /// The player whose rating is 0.
    pub anchor: String,
    pub first_player_elo: Interval,
    pub players: Vec<Standing>,
    pub matches: Vec<MatchResult>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sprt: Option<SequentialResult>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub name: String,
    pub elo: f64,
    pub elo_low: f64,
    pub elo_high: f64,
}

/// Counted for `a`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MatchResult {
    pub a: String,
    pub b: String,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub distinct_games: u64,
    pub forfeits: u64,
    pub pairs: Pairs,
    /// Against `perfect`: the games that the other player began in a won position, and won.
    pub won_starts: Option<u64>,
    pub converted: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SequentialResult {
    pub decision: Decision,
    pub elo: f64,
    pub log_likelihood_ratio: f64,
    pub bound: f64,
    pub pairs: u64,
}

impl MatchResult {
    /// Adds the match and its games to a folder, so that an interrupted tournament keeps them.
    /// `records` has the games in their usual form, and the ending of such a file's name.
    pub fn save(
        &self,
        folder: &Path,
        games: &[GameRow],
        (extension, records): (&str, &str),
    ) -> Result<()> {
        files::append(&folder.join("games").with_extension(extension), |_| records.into())?;
        let games = games.iter().map(|g| GameRow {
            first: as_text(&g.first),
            second: as_text(&g.second),
            ..g.clone()
        });
        files::append(&folder.join("games.csv"), |is_new| to_csv(games, is_new))?;
        let row = Self { a: as_text(&self.a), b: as_text(&self.b), ..self.clone() };
        files::append(&folder.join("matches.csv"), |is_new| to_csv([row], is_new))
    }
}

impl SequentialResult {
    pub fn new(test: Sprt, pairs: &Pairs) -> Self {
        Self {
            decision: test.decide(pairs),
            elo: test.elo,
            log_likelihood_ratio: test.log_likelihood_ratio(pairs),
            bound: Sprt::bound(),
            pairs: pairs.count(),
        }
    }
}

/// One line of `games.csv`.
#[derive(Clone, Debug, Serialize)]
pub struct GameRow {
    pub first: String,
    pub second: String,
    pub opening: usize,
    pub winner: &'static str,
    pub forfeit: Option<String>,
    pub moves: String,
}

impl Tournament {
    /// Rates distinct `names` from their matches.
    pub fn new(
        game: String,
        seed: u64,
        names: &[String],
        anchor: usize,
        matches: Vec<MatchResult>,
    ) -> Result<Self> {
        let index = |name: &String| -> Result<usize> {
            names
                .iter()
                .position(|known| known == name)
                .ok_or_else(|| Error::unknown("player", name, names))
        };
        let meeting =
            |m: &MatchResult| Ok(Meeting { a: index(&m.a)?, b: index(&m.b)?, pairs: m.pairs });
        let ratings =
            Ratings::fit(names, &matches.iter().map(meeting).collect::<Result<Vec<_>>>()?, anchor)?;
        let standing = |(name, elo): (&String, Interval)| -> Standing {
            Standing { name: name.clone(), elo: elo.value, elo_low: elo.low, elo_high: elo.high }
        };
        Ok(Self {
            version: FORMAT_VERSION,
            game,
            seed,
            anchor: names[anchor].clone(),
            first_player_elo: ratings.first_player,
            players: names.iter().zip(ratings.elo).map(standing).collect(),
            matches,
            sprt: None,
        })
    }

    /// The players, strongest first.
    pub fn ranking(&self) -> Vec<&Standing> {
        let mut ranking: Vec<&Standing> = self.players.iter().collect();
        ranking.sort_by(|a, b| b.elo.total_cmp(&a.elo));
        ranking
    }

    pub const RATING_COLUMNS: [&str; 3] = ["player", "Elo", "95% interval"];

    /// The ranking as text.
    pub fn rating_rows(&self) -> Vec<Vec<String>> {
        let row = |&Standing { ref name, elo, elo_low, elo_high }: &Standing| -> Vec<String> {
            let range = Interval { value: elo, low: elo_low, high: elo_high }.range_text();
            vec![
                name.clone(),
                signed(elo),
                if *name == self.anchor { "anchor".into() } else { range },
            ]
        };
        self.ranking().into_iter().map(row).collect()
    }

    /// `player`'s wins, draws and losses against `opponent`, if they met.
    pub fn result(&self, player: &str, opponent: &str) -> Option<[u64; 3]> {
        self.matches.iter().find_map(|m| match (m.a.as_str(), m.b.as_str()) {
            pair if pair == (player, opponent) => Some([m.wins, m.draws, m.losses]),
            pair if pair == (opponent, player) => Some([m.losses, m.draws, m.wins]),
            _ => None,
        })
    }

    /// The answer of the sequential test, if there was one.
    pub fn sequential_verdict(&self) -> Option<String> {
        let (test, MatchResult { a, b, .. }) = (self.sprt.as_ref()?, self.matches.first()?);
        let answer = match test.decision {
            Decision::Stronger => format!("{a} is stronger than {b}"),
            Decision::NotStronger => format!("{a} is not {} Elo stronger than {b}", test.elo),
            Decision::Undecided => String::from("undecided"),
        };
        let SequentialResult { pairs, log_likelihood_ratio: ratio, bound, .. } = test;
        Some(format!(
            "Sequential test after {pairs} pairs: {answer} (LLR {ratio:.2}, bounds ±{bound:.2})."
        ))
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(RESULTS).exists()
    }

    /// Makes the folder before any game is played, and refuses one that has anything in it.
    pub fn reserve(folder: &Path) -> Result<()> {
        require!(
            !folder.is_file() && files::names_in(folder).is_empty(),
            "{} is not an empty folder, and Cairn will not overwrite it; choose another --out",
            folder.display()
        );
        files::create_folder(folder)
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).expect("plain data always serialises");
        files::write_durably(&folder.join(RESULTS), &json)
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(RESULTS);
        let malformed =
            |cause: serde_json::Error| Error::input(format!("{}: {cause}", path.display()));
        let fields: serde_json::Value =
            serde_json::from_str(&files::read_text(&path)?).map_err(malformed)?;
        require!(
            fields["version"] == FORMAT_VERSION,
            "{} has format version {}, and this Cairn reads version {FORMAT_VERSION}",
            path.display(),
            fields["version"]
        );
        serde_json::from_value(fields).map_err(malformed)
    }
}
