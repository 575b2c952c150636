//! A tournament's results and ratings.

use std::path::Path;

use cairn_core::{Error, Result, require, signed};
use cairn_io::files;
use cairn_stats::{Decision, Interval, Meeting, Pairs, Ratings, Sprt};
use serde::{Deserialize, Serialize};

use super::matches::MatchResult;
use super::time_used::MoveTime;

const FORMAT_VERSION: u32 = 1;

/// The results of a round robin. `arena --json` prints it, and a tournament's folder stores it.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tournament {
    /// Of the stored format.
    pub version: u32,
    /// The game's id.
    pub game: String,
    /// Of the openings and the players' dice.
    pub seed: u64,
    /// The player whose rating is 0.
    pub anchor: String,
    /// What the first seat is worth.
    pub first_player_elo: Interval,
    /// In the order in which they were given.
    pub players: Vec<Standing>,
    /// One for each two players.
    pub matches: Vec<MatchResult>,
    /// One for each outside engine.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub move_times: Vec<MoveTime>,
    /// The sequential test, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sprt: Option<SequentialResult>,
    /// Whether a stop ended it early. It then has only the players who had played.
    #[serde(default)]
    pub interrupted: bool,
}

/// A player's rating.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Standing {
    /// The player's name.
    pub name: String,
    /// From one Bradley-Terry fit of all the matches.
    pub elo: f64,
    /// The lower end of the 95% interval.
    pub elo_low: f64,
    /// Its upper end.
    pub elo_high: f64,
}

/// How a sequential test ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SequentialResult {
    /// Whether the first player is the stronger.
    pub decision: Decision,
    /// The gain that the test looked for.
    pub elo: f64,
    /// For that gain against none.
    pub log_likelihood_ratio: f64,
    /// The test ends when the ratio is this far from 0.
    pub bound: f64,
    /// The pairs that it took.
    pub pairs: u64,
}

impl SequentialResult {
    pub(crate) fn new(test: Sprt, pairs: &Pairs) -> Self {
        Self {
            decision: test.decide(pairs),
            elo: test.elo,
            log_likelihood_ratio: test.log_likelihood_ratio(pairs),
            bound: Sprt::bound(),
            pairs: pairs.count(),
        }
    }
}

#[doc(hidden)]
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
        let mut meetings = Vec::new();
        for MatchResult { a, b, pairs, .. } in &matches {
            meetings.push(Meeting { a: index(a)?, b: index(b)?, pairs: *pairs });
        }
        let ratings = Ratings::fit(names, &meetings, anchor)?;
        let standing = |(name, elo): (&String, Interval)| -> Standing {
            let Interval { value: elo, low: elo_low, high: elo_high } = elo;
            Standing { name: name.clone(), elo, elo_low, elo_high }
        };
        Ok(Self {
            version: FORMAT_VERSION,
            game,
            seed,
            anchor: names[anchor].clone(),
            first_player_elo: ratings.first_player,
            players: names.iter().zip(ratings.elo).map(standing).collect(),
            matches,
            move_times: Vec::new(),
            sprt: None,
            interrupted: false,
        })
    }

    /// The players, strongest first.
    pub fn ranking(&self) -> Vec<&Standing> {
        let mut ranking: Vec<&Standing> = self.players.iter().collect();
        ranking.sort_by(|a, b| b.elo.total_cmp(&a.elo));
        ranking
    }

    pub const FILE: &str = "tournament.json";
    pub const RATING_COLUMNS: [&str; 3] = ["player", "Elo", "95% interval"];

    /// The ranking as text.
    pub fn rating_rows(&self) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        for &Standing { ref name, elo, elo_low, elo_high } in self.ranking() {
            let range = Interval { value: elo, low: elo_low, high: elo_high }.range_text();
            let range = if *name == self.anchor { "anchor".into() } else { range };
            rows.push(vec![name.clone(), signed(elo), range]);
        }
        rows
    }

    /// What a reader of the ratings needs to know of their evidence: the time that each outside
    /// engine took, and the pairs that were left out.
    pub fn notes(&self) -> Vec<String> {
        let mut notes: Vec<String> = self.move_times.iter().map(MoveTime::sentence).collect();
        for MatchResult { a, b, wins, draws, losses, pairs, .. } in &self.matches {
            let (counted, played) = (pairs.count(), (wins + draws + losses) / 2);
            if counted < played {
                let count = format!("the ratings count {counted} of {played} pairs");
                notes.push(format!("{a} v {b}: {count}, since the others repeat a game."));
            }
        }
        notes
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
            _ => String::from("undecided"),
        };
        let SequentialResult { pairs, log_likelihood_ratio: ratio, bound, .. } = test;
        Some(format!(
            "Sequential test after {pairs} pairs: {answer} (LLR {ratio:.2}, bounds ±{bound:.2})."
        ))
    }

    pub fn is_in(folder: &Path) -> bool {
        folder.join(Self::FILE).exists()
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).expect("plain data always serialises");
        files::write_durably(&folder.join(Self::FILE), &json)
    }

    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(Self::FILE);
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
