//! A certificate's file, which `docs/proofs.md` describes: three lines, and then the answers.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use cairn_core::{DEFAULT_PLY_CAP, Error, Game, Position, Result, excerpt, require};

const TITLE: &str = "Cairn certificate, version ";
const FORMAT_VERSION: &str = "1";
/// The answer that leaves a position to exact search.
pub const SEARCH: &str = "*";
/// The longest line in a proof, which keeps it far from the usual ply cap.
pub const MAX_PLIES: usize = 2000;
const MAX_LINE_BYTES: u64 = 1 << 16;

/// Whether what holds for the board here holds for it however it is reached.
pub fn is_timeless<G: Game>(position: &Position<G>) -> bool {
    position.is_fresh() && position.game().ply_cap() >= DEFAULT_PLY_CAP
}

pub fn header<G: Game>(root: &Position<G>) -> String {
    let game = root.game();
    let moves = if root.plies() > 0 { format!(" moves {}", root.line()) } else { String::new() };
    format!(
        "{TITLE}{FORMAT_VERSION}\ngame {}\nposition {}{moves}\n",
        game.id(),
        game.format_position(&root.states()[0])
    )
}

pub struct Certificate {
    pub game: String,
    pub position: String,
    /// It is read as it is checked, since it may be larger than memory.
    pub answers: Box<dyn Iterator<Item = io::Result<String>> + Send>,
}

impl Certificate {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file =
            BufReader::new(File::open(path).map_err(|cause| Error::reading(path, &cause))?);
        let mut lines = std::iter::from_fn(move || {
            let mut line = String::new();
            file.by_ref()
                .take(MAX_LINE_BYTES)
                .read_line(&mut line)
                .map(|length| (length > 0).then_some(line))
                .transpose()
        });
        let mut field = |name: &str| -> Result<String> {
            let line = lines.next().and_then(io::Result::ok).unwrap_or_default();
            let value = line
                .trim_start_matches('\u{feff}')
                .strip_prefix(name)
                .map(|value| value.trim().to_owned());
            value.ok_or_else(|| {
                Error::input(format!(
                    "{} is not a certificate: it lacks the line `{name}...`",
                    path.display()
                ))
            })
        };
        let version = field(TITLE)?;
        require!(
            version == FORMAT_VERSION,
            "{} has format version {}, and this Cairn reads version {FORMAT_VERSION}",
            path.display(),
            excerpt(&version)
        );
        let game = field("game ")?;
        let position = field("position ")?;
        let words = |line: io::Result<String>| -> Vec<io::Result<String>> {
            line.map_or_else(
                |cause| vec![Err(cause)],
                |line| line.split_whitespace().map(|word| Ok(word.to_owned())).collect(),
            )
        };
        Ok(Self { game, position, answers: Box::new(lines.flat_map(words)) })
    }
}

/// The id of the game that a certificate is about.
pub fn certified_game(path: &Path) -> Result<String> {
    Ok(Certificate::open(path)?.game)
}
