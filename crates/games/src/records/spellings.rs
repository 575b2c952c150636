//! Random games, in every way that people spell move numbers, glyphs and comments.

use cairn_core::{Game, Position, Purpose, Result, Seat, Stream};
use cairn_testkit::{cases, kalah, mancala, nim, parsed};
use proptest::prelude::*;

use super::numbering::move_numbers;
use super::read::{Record, read_games};
use super::write::{Header, write_game, write_move};
use crate::chisolo::Chisolo;
use crate::octal::Octal;

/// Each has `N` for the number.
const NUMBERS: [&str; 5] = ["N. ", "N.", "N.\t", "N . ", "N.\n"];
const REPLIES: [&str; 9] =
    ["", "", "N... ", "N...", "N. ... ", "N. ...", "N… ", "N ... ", "N. . . "];
const GLYPHS: [&str; 12] =
    ["!", "??", "?!", " !", "$1", " $14", " ±", "∓", " =", " +-", " +/=", "!$1 ⩲"];
const COMMENTS: [&str; 8] = [
    " {the usual start}",
    "{[%clk 0:09:00]}",
    " {1. 2. 3... ; # (}",
    " {two\nlines}",
    " (1. 98 11)",
    " (2... 5 {or )} (2... 6\n7) $2)",
    " ; a quiet move\n",
    " # a quiet move\n",
];

fn random_game<G: Game>(game: &G, random: &mut Stream) -> Position<G> {
    let mut position = Position::start(game);
    for _ in 0..random.pick(&[1, 2, 3, 4, 7, 12, 300]) {
        if position.ending().is_none() {
            position.push(random.pick(&position.legal_moves()));
        }
    }
    position
}

/// A game's moves, a row for each move number.
fn rounds<G: Game>(position: &Position<G>, is_plain: bool) -> Vec<Vec<(Seat, String)>> {
    let game = position.game();
    let mut rounds = Vec::new();
    for (ply, number) in move_numbers(position).into_iter().enumerate() {
        let (state, mv) = (&position.states()[ply], position.played()[ply]);
        let text = if is_plain { game.format_move(state, mv) } else { write_move(game, state, mv) };
        rounds.resize(number, Vec::new());
        rounds[number - 1].push((game.mover(state), text));
    }
    rounds
}

/// Returns the text, and how many moves it annotates.
fn spelled<G: Game>(position: &Position<G>, random: &mut Stream) -> (String, usize) {
    let mut text = String::from(random.pick(&["", "[White \"a\"]\n\n", "[Site \"b\"]\n{c} "]));
    let mut annotated = 0;
    let (first, reply) = (random.pick(&NUMBERS), random.pick(&REPLIES));
    for (number, round) in (1..).zip(rounds(position, random.below(2) == 0)) {
        for (index, (mover, mv)) in round.iter().enumerate() {
            let label = match (index, mover) {
                (0, _) => first,
                (_, Seat::First) => "",
                (_, Seat::Second) => reply,
            };
            text += &(label.replace('N', &number.to_string()) + mv);
            let bare = text.len();
            for choices in [&GLYPHS[..], &COMMENTS] {
                if random.below(4) == 0 {
                    text += random.pick(choices);
                }
            }
            annotated += usize::from(text.len() > bare);
            text += random.pick(&[" ", " ", "\t", ", ", "\n"]);
        }
    }
    let end = random.pick(&["", ".", " *", ". *"]);
    (format!("{}{end}\n", text.trim_end_matches([' ', '\t', ','])), annotated)
}

fn read<G: Game>(game: &G, text: &str) -> Result<Vec<Record<G>>> {
    read_games(game, game.start(), text)?.collect()
}

fn is_same<G: Game>(records: &[Record<G>], position: &Position<G>) -> bool {
    matches!(records, [record] if record.position.played() == position.played())
}

fn any_spelling_reads<G: Game>(game: &G, seed: u64) {
    let mut random = Stream::new(seed, Purpose::Players, &[]);
    let position = random_game(game, &mut random);
    let (text, annotated) = spelled(&position, &mut random);
    let records = read(game, &text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    assert!(is_same(&records, &position), "{text}");
    let annotations = &records[0].annotations;
    assert_eq!(annotations[1..].iter().filter(|all| !all.is_empty()).count(), annotated, "{text}");

    let written = write_game(&position, &Header { annotations, ..Header::default() });
    let again = read(game, &written).unwrap_or_else(|error| panic!("{error}\n{written}"));
    assert!(is_same(&again, &position) && again[0].annotations == *annotations, "{written}");
}

/// A score sheet with a row for each move number.
fn sheet(rounds: &[Vec<(Seat, String)>], dot: &str) -> String {
    let mut text = String::new();
    for (number, round) in (1..).zip(rounds) {
        let moves: Vec<&str> = round.iter().map(|(_, mv)| mv.as_str()).collect();
        text += &format!("{number}{dot}\t{}\n", moves.join("\t"));
    }
    text
}

fn dotless_numbers_are_never_played<G: Game>(game: &G, seed: u64) {
    let mut random = Stream::new(seed, Purpose::Players, &[]);
    let position = random_game(game, &mut random);
    let rounds = rounds(&position, random.below(2) == 0);
    let text = String::from(random.pick(&["", "[White \"a\"]\n\n"])) + &sheet(&rounds, "");
    match read(game, &text) {
        // A single row is a game on one line.
        Ok(records) => assert!(rounds.len() == 1 || is_same(&records, &position), "{text}"),
        Err(error) => assert!(error.to_string().starts_with("line "), "{error}"),
    }
}

fn a_missing_move_is_placed<G: Game>(game: &G, seed: u64) {
    let mut random = Stream::new(seed, Purpose::Players, &[]);
    let mut rounds = rounds(&random_game(game, &mut random), true);
    if rounds.len() > 2 {
        let row = random.below(rounds.len() - 2);
        rounds[row].remove(random.below(2));
        let text = sheet(&rounds, ".");
        let error = read(game, &text).err().unwrap_or_else(|| panic!("{text}")).to_string();
        let is_named = |line: usize| error.starts_with(&format!("line {line},"));
        assert!(is_named(row + 1) || is_named(row + 2), "{error}\n{text}");
    }
}

fn every_spelling<G: Game>(game: &G, seed: u64) {
    any_spelling_reads(game, seed);
    dotless_numbers_are_never_played(game, seed);
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn any_spelling_reads_back_or_is_refused_with_its_line(seed: u64) {
        for id in ["togyzkumalak", "oware", "awari:4x3", "congkak"] {
            every_spelling(&mancala(id), seed);
        }
        every_spelling(&kalah("kalah:6x4"), seed);
        every_spelling(&nim("nim:3,5,7"), seed);
        every_spelling(&parsed::<Octal>("kayles:9,9"), seed);
        every_spelling(&parsed::<Chisolo>("chisolo"), seed);
    }

    #[test]
    fn no_move_goes_to_the_wrong_player(seed: u64) {
        for id in ["togyzkumalak", "oware", "halusa"] {
            a_missing_move_is_placed(&mancala(id), seed);
        }
        a_missing_move_is_placed(&nim("nim:3,5,7"), seed);
    }
}
