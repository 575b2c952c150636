use cairn_core::{Game, Openings, Position, Purpose, Result, Seat, Stream};
use cairn_testkit::{cases, parsed};
use proptest::prelude::*;

use super::positions::{read_positions, read_typed_position};
use super::read::read_games;
use super::write::{Header, can_append, write_game};
use crate::chisolo::Chisolo;
use crate::kalah::Kalah;
use crate::mancala::Mancala;
use crate::nim::Nim;
use crate::octal::Octal;

/// Each game's moves, or its error.
fn read<G: Game>(game: &G, text: &str) -> Vec<String> {
    let games = read_games(game, game.start(), text).unwrap();
    games
        .map(|game| game.map_or_else(|error| error.to_string(), |game| game.position.line()))
        .collect()
}

#[test]
fn positions_are_read_as_people_save_them() {
    let game = parsed::<Nim>("nim:1,3,5");
    let files = [
        "1,2,3\n0,0,5",
        "# two positions\n\n \"1,2,3\",,\n0, 0, 5 # last\n",
        "position\n1,2,3\n0,0,5\n",
        "My positions\n\nid;Position \n1;1,2,3\n;\n2;0,0,5\n",
        "note,position\na,\"1,2,3\"\nb,\"0,0,5\"\n",
    ];
    for text in files {
        let read: Vec<_> =
            read_positions(&game, text).unwrap().iter().map(Position::to_string).collect();
        assert_eq!(read, ["1,2,3", "0,0,5"], "{text}");
    }
    let error = read_positions(&game, "Title\nposition\n1,2,3\n9,9\n").unwrap_err();
    assert!(error.to_string().starts_with("line 4: "), "{error}");
}

#[test]
fn a_bad_game_is_placed_and_the_rest_are_read() {
    let games =
        read(&parsed::<Kalah>("kalah:6x4"), "3 6\n\n3 3\n* # no moves\nC F b\n1 {oops\nCFb 1-0\n");
    let starts = ["3 6", "line 3, move 2", "", "3 6 2", "line 6: `{` is never closed", "3 6 2"];
    assert_eq!(games.len(), starts.len());
    assert!(games.iter().zip(starts).all(|(game, start)| game.starts_with(start)), "{games:?}");
}

#[test]
fn playok_lines_may_break_anywhere_and_tuzdyks_take_any_x() {
    let game = parsed::<Mancala>("togyzkumalak");
    for mark in ["X", "x", "х"] {
        let text = format!(
            "My games\n\n[Event \"a \"b\" c\"]\n[Result \"0-1\"]\n\n1. 87(10) 87\n(10) 2.\n22 \
             99(22) 3.23 12(24)\n\
             4. 68{mark} 0-1\n{{resigned}}\n[Event \"?\"]\n\n1-0\n\n1. 76(10)\n1. 8\n\n8 *[Event \"?\"] 1. 8 8 1-0\n8 8\n"
        );
        assert_eq!(read(&game, &text), ["8 8 2 9 2 1 6", "", "7", "8 8", "8 8", "8 8"]);
    }
}

#[test]
fn every_claim_of_a_playok_record_is_checked() {
    let game = parsed::<Mancala>("togyzkumalak");
    let good = "1. 87(10) 87(10) 2. 22 99(22) 3. 23 12(24)\n4. 68X 1-0";
    let faults = [
        ("99(22)", "98(22)", "line 1, move 4: `98(22)` ends in pit 9"),
        ("12(24)", "12(26)", "line 1, move 6: `12(26)` makes the kazan 24"),
        ("12(24)", "12( 25\n)", "line 1, move 6: `12(25)` makes the kazan 24"),
        (
            "1. 87",
            "[Result \"0-1\"] 1. 87",
            "line 2, after move 7: the results 0-1 and 1-0 disagree",
        ),
        ("1. 87", "[Event \"a]\n[Round \"1\"]\n1. 87", "line 1: a tag is written"),
        ("23", "23X", "line 1, move 5: `23X` makes no tuzdyk"),
        ("1-0", "1-0 {zero}", "line 2, after move 7: {zero} says"),
    ];
    for (right, wrong, message) in faults {
        let [error] = read(&game, &good.replace(right, wrong)).try_into().unwrap();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn ogn_has_comments_variations_captures_and_a_start() {
    let game = parsed::<Mancala>("wari");
    let good = "[Variant \"Wari\"]\n[FEN \"1-1-5-2-2-2-1-2-3-3-0-4-0-22-S\"]\n[Result \
        \"26-22\"]\n\n\
                1. C+11! {a (fine\n[%clk 1:00] move} (1. A {slow)} (1. B) a) 1... f $2 ; forced\n2. B 26-22\n";
    assert_eq!(read(&game, good), ["3 6 2"]);
    for (right, wrong, message) in [
        ("+11", "+5", "captures 11, not 5"),
        ("\"26-22", "\"25-23", "ends 26-22"),
        ("B 26-22", "B 0-1", "ends 26-22"),
        ("a)", "a", "`(` is never closed"),
    ] {
        let games = read(&game, &format!("{}\n{good}", good.replace(right, wrong)));
        assert!(games[0].contains(message) && games[1] == "3 6 2", "{games:?}");
    }
}

fn reads_back<G: Game>(game: &G, name: &str, seed: u64) {
    let mut random = Stream::new(seed, Purpose::Players, &[]);
    let opening = Openings::new(game, random.below(4), seed).next().unwrap();
    let mut position = Position::new(game, *opening.state());
    for _ in 0..random.pick(&[0, 9, 10_000]) {
        if position.ending().is_none() {
            position.push(random.pick(&position.legal_moves()));
        }
    }
    let text = write_game(
        &position,
        &Header {
            players: [name, "b"],
            early_end: position.ending().is_none().then_some((Seat::First, name)),
            ..Header::default()
        },
    )
    .repeat(2);
    let games: Vec<_> =
        read_games(game, game.start(), &text).unwrap().map(Result::unwrap).collect();
    assert_eq!(games.len(), 2, "{text}");
    assert!(games.iter().all(|game| game.position.states() == position.states()), "{text}");
}

proptest! {
    #![proptest_config(cases(100))]

    #[test]
    fn any_game_that_is_written_reads_back(name in "([\"\\]\\\\{(;\n]|\\PC){0,6}", seed: u64) {
        reads_back(&parsed::<Kalah>("kalah:4x3"), &name, seed);
        for id in ["oware", "awari:3x2", "wari", "togyzkumalak", "toguz-ad", "congkak"] {
            reads_back(&parsed::<Mancala>(id), &name, seed);
        }
    }
}

proptest! {
    #![proptest_config(cases(2000))]

    #[test]
    fn any_text_gives_games_or_placed_errors(text in "(moves\n)?([1-3ABab ,;#\"*\n.(){}+X\\[\\]-]|\\[FEN \"|\\PC){0,24}") {
        for game in ["oware:3x2", "togyzkumalak"].map(parsed::<Mancala>) {
            for error in read_games(&game, game.start(), &text).into_iter().flatten().filter_map(Result::err) {
                prop_assert!(error.is_bad_input() && error.to_string().starts_with("line "));
            }
        }
    }
}

#[test]
fn numbers_may_count_rounds_pairs_turns_or_plies() {
    let game = parsed::<Kalah>("kalah:6x4");
    for text in [
        "1. 3 6 2 4 2. 1",
        "1. 3 6 1... 2 4 2. 1 2...",
        "1. 3 6 2. 2 4 3. 1",
        "1. 3 6 2. 2 4 3. 1.",
        "1. 3 2. 6 3. 2 4. 4 5. 1",
        "1. 3 6 2 4 1",
        "1 C F b d\n2 A\n1-0",
        "3 6 2 4 1.",
        "[3, 6, 2, 4, 1] 1-0",
        "(3, 6, 2, 4, 1)",
        "moves\n\"[\"\"C\"\", \"\"F\"\", 'b', 'd', 'A']\"",
    ] {
        assert_eq!(read(&game, text), ["3 6 2 4 1"], "{text}");
    }
    let later = "[FEN \"4-4-0-5-5-0-5-5-5-5-4-4-2-0-N\"] 17... 2 4 18. 1";
    assert_eq!(read(&game, later), ["2 4 1"]);
}

#[test]
fn numbers_that_do_not_fit_are_placed() {
    let game = parsed::<Mancala>("togyzkumalak");
    for (text, start) in [
        ("5. 7 9", "line 1, move 1: number 5"),
        ("1. 7 9\n3. 6 8", "line 2, move 3: number 3"),
        ("1. 7 9\n2... 6", "line 2, move 3: number 2"),
        ("1. 7 9 1. 6 8", "line 1, move 3: number 1"),
        ("1. 7 9\n2. 6 8 1", "line 2, move 5: number 2 has too many"),
        ("1. 7 9 2 6 8", "line 1, move 3: number 1 has too many"),
        ("1 76 98\n2 66\n3 12 77", "line 3, move 4: number 3"),
        ("1 7 9 2 6 8 3 1 7", "line 1: the 1, 2, ... that count up"),
        ("1 7\n2 9\n3 6\n4 8", "line 1: the 1, 2, ... that count up"),
    ] {
        let games = read(&game, text);
        assert!(games.len() == 1 && games[0].starts_with(start), "{text}: {games:?}");
    }
}

#[test]
fn games_that_count_up_by_chance_stay_games() {
    let game = parsed::<Mancala>("oware");
    for text in ["1\n2\n3", "1 2\n2 3", "1 2 3 2 4", "1 2 3 *\n2 3 4 *", "1 2 3 # a\n2 3 4 # b"] {
        let lines = text.lines().map(|line| line.trim_end_matches([' ', '*', '#', 'a', 'b']));
        assert_eq!(read(&game, text), Vec::from_iter(lines));
    }
}

#[test]
fn a_list_of_openings_is_never_taken_for_a_score_sheet() {
    let game = parsed::<Mancala>("oware");
    for plies in [2, 3, 8] {
        let openings = Openings::new(&game, plies, 1).take(2000);
        let mut lines: Vec<String> = openings.map(|opening| opening.line()).collect();
        assert_eq!(read(&game, &lines.join("\n")), lines);
        lines.sort();
        assert_eq!(read(&game, &lines.join("\n")), lines);
    }
}

#[test]
fn a_mark_joins_those_of_the_record_once() {
    let game = parsed::<Nim>("nim:1,2");
    let notes = [("??", String::from("It loses.")), ("?", String::new())];
    let mut text = String::from("h1-1 h2-1! {mine}");
    for _ in 0..2 {
        let record = read_games(&game, game.start(), &text).unwrap().next().unwrap().unwrap();
        let header =
            Header { notes: &notes, annotations: &record.annotations, ..Header::default() };
        text = write_game(&record.position, &header);
        assert!(text.contains("1. h1-1?? {It loses.} h2-1! $2 {mine} *"), "{text}");
    }
}

#[test]
fn a_line_with_a_marked_move_is_a_game_and_a_position() {
    fn check<G: Game>(game: &G) {
        let mut position = Position::start(game);
        for _ in 0..3 {
            position.push(*position.legal_moves().last().unwrap());
        }
        let line = position.line();
        for marked in [format!("{line}??"), line.replacen(' ', "?? ", 1)] {
            assert_eq!(read(game, &marked), [line.as_str()]);
            assert_eq!(read_typed_position(game, &marked).unwrap().line(), line);
        }
    }
    for id in ["oware", "togyzkumalak", "pallanguzhi", "congkak", "halusa"] {
        check(&parsed::<Mancala>(id));
    }
    check(&parsed::<Kalah>("kalah:6x4"));
    check(&parsed::<Nim>("nim:3,5,7,12"));
    check(&parsed::<Octal>("kayles:9,9"));
    check(&parsed::<Chisolo>("chisolo"));
}

#[test]
fn oware_is_scored_as_auale_scores_it() {
    for (id, start, mv, score) in [
        ("oware", "3-0-0-0-0-1-1-0-0-0-0-4-23-16-S", "6", "25-16"),
        // With no majority, each side gathers its row.
        ("oware", "0-0-0-0-0-1-0-0-0-0-0-0-24-23-S", "6", "24-24"),
        ("wari", "3-0-0-0-0-1-1-0-0-0-0-4-23-16-S", "6", "28-20"),
    ] {
        let game = parsed::<Mancala>(id);
        let position = Position::parse(&game, start).unwrap().play(mv).unwrap();
        let text = write_game(&position, &Header::default());
        assert!(text.contains(&format!("[Result \"{score}\"]")), "{text}");
        assert_eq!(read(&game, &text), [mv]);
    }
}

#[test]
fn a_game_is_added_only_to_records_of_that_game() {
    let game = parsed::<Kalah>("kalah:6x4");
    for text in ["3 6 # you v random", "1. 3 6 1-0\n"] {
        assert!(can_append(&game, text), "{text}");
    }
    let position = "4-4-4-4-4-4-4-4-4-4-4-4-0-0-S";
    for text in ["Dear Sir", "# notes", position, "id,moves\n1,3 6\n", "1. 3 6", "h1-1 h2-1"] {
        assert!(!can_append(&game, text), "{text}");
    }
}
