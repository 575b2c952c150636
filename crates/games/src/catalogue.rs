//! What `cairn games` lists.

#[derive(Clone, Copy, serde::Serialize)]
pub struct Listing<'a> {
    pub name: &'a str,
    pub example: &'a str,
    pub description: &'a str,
    pub options: &'a [&'a str],
    pub limits: &'a str,
}

const ANY_BOARD: &str = "16 pits a side; 255 stones in all";

const ANY_HEAPS: &str = "1,024 stones and heaps together";

pub const CATALOGUE: &[Listing<'static>] = &[
    Listing {
        name: "nim",
        example: "nim:1,3,5,7",
        description: "Take stones from one heap, any number or as take= lists; the last move \
            wins, or in misere loses",
        options: &["misere", "take=1,3,4"],
        limits: "128 heaps of up to 15, 64 of up to 255, or 32 larger ones; 30,000 stones in all",
    },
    Listing {
        name: "kayles",
        example: "kayles:20,20,20",
        description: "Take one or two stones from anywhere in a heap, which may split it: the \
            octal game 0.77",
        options: &["misere"],
        limits: ANY_HEAPS,
    },
    Listing {
        name: "dawson",
        example: "dawson:20,20,20",
        description: "Dawson's chess: take a stone with its neighbours in the heap; the octal \
            game 0.137",
        options: &["misere"],
        limits: ANY_HEAPS,
    },
    Listing {
        name: "octal",
        example: "octal:0.07:20,20,20",
        description: "Digit k of the code says what taking k stones may leave: 1 nothing, 2 one \
            heap, 4 two",
        options: &["misere"],
        limits: "60 digits; 1,024 stones and heaps together",
    },
    Listing {
        name: "grundy",
        example: "grundy:20,20,20",
        description: "Grundy's game: split a heap into two of different sizes",
        options: &["misere"],
        limits: "about 500 stones",
    },
    Listing {
        name: "kalah",
        example: "kalah:6x4",
        description: "Pits a side x stones a pit, 6x6 by default; empty-capture banks a stone \
            that faces an empty pit",
        options: &["empty-capture"],
        limits: ANY_BOARD,
    },
    Listing {
        name: "oware",
        example: "oware:6x4",
        description: "Capture twos and threes in the opponent's row, by the Abapa rules",
        options: &[],
        limits: ANY_BOARD,
    },
    Listing {
        name: "awari",
        example: "awari:6x4",
        description: "Oware as it was solved: no starving move while there is another, and a \
            cycle splits the stones",
        options: &[],
        limits: ANY_BOARD,
    },
    Listing {
        name: "wari",
        example: "wari:6x4",
        description: "Oware that captures on both sides of the last pit, with no duty to feed",
        options: &[],
        limits: ANY_BOARD,
    },
    Listing {
        name: "togyzkumalak",
        example: "togyzkumalak",
        description: "Capture even pits in the opponent's row, and win a tuzdyk with a three",
        options: &[],
        limits: "9x9 alone",
    },
    Listing {
        name: "toguz-ad",
        example: "toguz-ad",
        description: "A reconstruction from 1874: Togyzkumalak in which each player opens from \
            pit 1",
        options: &[],
        limits: "9x9 alone",
    },
    Listing {
        name: "pallanguzhi",
        example: "pallanguzhi",
        description: "Relay sowing; fours go to their row, and an empty pit captures the next",
        options: &[],
        limits: "7x6 alone",
    },
    Listing {
        name: "congkak",
        example: "congkak",
        description: "Kalah with relay sowing, played turn by turn",
        options: &[],
        limits: "7x7 alone",
    },
    Listing {
        name: "halusa",
        example: "halusa",
        description: "Capture even pits in your own row",
        options: &[],
        limits: "6x6 alone",
    },
    Listing {
        name: "chisolo",
        example: "chisolo",
        description: "Four rows: sow round your own two, and remove the stones that face you",
        options: &[],
        limits: "4 rows of 7 alone",
    },
];
