//! The two-row board as text: its notation and its picture.

use cairn_core::{Error, Result, Seat, excerpt, require};

use crate::board::{Board, Size};
use crate::id::number;

impl Size {
    /// The holes in the order of the notation: South's pits, North's, then the two stores.
    fn written_order(self) -> impl Iterator<Item = usize> {
        let stores = Seat::BOTH.map(|seat| self.store(seat));
        self.pits_of(Seat::First).chain(self.pits_of(Seat::Second)).chain(stores)
    }

    /// Aalina's notation: `4-4-4-4-4-4-4-4-4-4-4-4-0-0-S`.
    pub fn format(self, board: &Board) -> String {
        let counts = self.written_order().map(|hole| format!("{}-", board.holes[hole]));
        counts.collect::<String>() + ["S", "N"][board.mover.index()]
    }

    pub fn parse(self, text: &str) -> Result<Board> {
        Ok(self.parse_fields(text, &fields(text), 0, &self.format(&self.start()))?.0)
    }

    /// Reads a position's fields, and returns the `extra` ones that follow the mover. Those may
    /// be left out.
    pub fn parse_fields<'a>(
        self,
        text: &str,
        fields: &'a [&'a str],
        extra: usize,
        example: &str,
    ) -> Result<(Board, &'a [&'a str])> {
        require!(
            !text.contains('/'),
            "`{}` looks like PlayStrategy's FEN, which Cairn does not read; write South's pits, \
             North's, both stores and the mover, as in {example}",
            excerpt(text)
        );
        let counts = 2 * self.pits + 2;
        require!(
            [counts + 1, counts + 1 + extra].contains(&fields.len()),
            "`{}` has {} fields; a {self} position has {} pits, 2 stores and the mover, as in \
             {example}",
            excerpt(text),
            fields.len(),
            2 * self.pits
        );
        let (mover, extra) = (parse_mover(fields[counts])?, &fields[counts + 1..]);
        let read = |field: &&str| -> Result<u32> { number(field, "number of stones") };
        let counts: Vec<u32> = fields[..counts].iter().map(read).collect::<Result<_>>()?;
        let total: u64 = counts.iter().map(|&count| u64::from(count)).sum();
        require!(
            total == self.stones() as u64,
            "`{}` holds {total} stones with its stores, but a {self} board has {}",
            excerpt(text),
            self.stones()
        );
        let mut board = Board { mover, ..self.start() };
        self.written_order().zip(counts).for_each(|(hole, count)| board.holes[hole] = count as u8);
        Ok((board, extra))
    }

    /// A pit's letter: capitals for South.
    pub fn letter(owner: Seat, pit: usize) -> String {
        char::from([b'A', b'a'][owner.index()] + pit as u8).to_string()
    }

    /// The board as South sees it, with each row's pit numbers outside it. Sowing goes
    /// anticlockwise unless it is `mirrored`.
    pub fn diagram(self, board: &Board, mirrored: bool) -> String {
        let line = |seat: Seat, gap: &str, cell: &dyn Fn(usize) -> String| -> String {
            let mut cells: Vec<String> =
                (0..self.pits).map(|pit| format!("{:>3} {gap}", cell(pit))).collect();
            if mirrored != (seat == Seat::Second) {
                cells.reverse();
            }
            cells.concat()
        };
        let numbers = |seat: Seat| line(seat, " ", &|pit| (pit + 1).to_string());
        let stones =
            |seat: Seat| -> String {
                line(seat, "|", &|pit| match usize::from(board.tuzdyks[seat.other().index()])
                    == pit + 1
                {
                    true => String::from("X"),
                    false => self.row(board, seat)[pit].to_string(),
                })
            };
        let [south, north] = self.score(board);
        // Each player's name is beside their store.
        let (left, right, names) = match mirrored {
            false => (north, south, ["North", "", "", "South"]),
            true => (south, north, ["", "North", "South", ""]),
        };
        let edge = "----+".repeat(self.pits);
        let lines = [
            format!("  {:<5} {} {}", names[0], numbers(Seat::Second), names[1]),
            format!("  +----+{edge}----+"),
            format!("  |    |{}    |", stones(Seat::Second)),
            format!("  |{left:>3} +{edge}{right:>3} |"),
            format!("  |    |{}    |", stones(Seat::First)),
            format!("  +----+{edge}----+"),
            format!("  {:<5} {} {}", names[2], numbers(Seat::First), names[3]),
        ];
        lines.map(|line| line.trim_end().to_owned()).join("\n")
    }
}

pub fn parse_mover(field: &str) -> Result<Seat> {
    match field.to_ascii_lowercase().as_str() {
        "s" | "south" => Ok(Seat::First),
        "n" | "north" => Ok(Seat::Second),
        _ => Err(Error::input(format!("the mover is S or N, not `{}`", excerpt(field)))),
    }
}

/// The fields of a position, which people part with hyphens, dashes, commas, semicolons or spaces.
pub fn fields(text: &str) -> Vec<&str> {
    let inner = text.trim().trim_matches(['"', '\'', '[', ']', '(', ')']);
    let parts = inner.split(['-', '–', '—', '−', ',', ';']).map(str::trim);
    // An empty field is kept, so that `4--1` is refused rather than read as `4-1`.
    parts.flat_map(|part| part.split_whitespace().chain(part.is_empty().then_some(""))).collect()
}
