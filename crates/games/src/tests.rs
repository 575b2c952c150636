use cairn_core::{Game, GameExt, Move, Position, check_conformance, perft};
use cairn_testkit::{brute_force, cases, other_rules_as_kalah, parsed};
use proptest::prelude::*;

use crate::board::Board;
use crate::kalah::Kalah;
use crate::mancala::Mancala;
use crate::nim::Nim;

fn after(id: &str, position: &str, moves: &str) -> String {
    let game = parsed::<Kalah>(id);
    let mut position = Position::new(&game, game.parse_position(position).unwrap());
    moves.split(' ').for_each(|mv| position = position.play(mv).unwrap());
    game.format_position(position.state())
}

#[test]
fn perft_agrees_with_other_programs() {
    let count = |id, depth| perft(&Position::start(&parsed::<Kalah>(id)), depth);
    assert_eq!(count("kalah:6x4", 8), 563_055);
    assert_eq!(count("kalah:6x4:empty-capture", 8), 559_885);
    assert_eq!(count("kalah", 8), 962_153);
    assert_eq!(count("kalah:6x6:empty-capture", 8), 961_846);
    for id in ["nim:1,3,5,7", "nim:1,3,5,7:misere"] {
        assert_eq!(perft(&Position::start(&parsed::<Nim>(id)), 6), 602_492);
    }
}

#[test]
fn a_lap_skips_the_other_store_but_not_the_origin() {
    assert_eq!(after("kalah:2x2", "5-1-1-1-0-0-S", "1"), "0-2-2-0-4-0-N");
}

#[test]
fn only_empty_capture_banks_a_stone_that_faces_nothing() {
    let position = "1-0-2-1-0-2-0-0-S";
    assert_eq!(after("kalah:3x1", position, "1"), "0-1-2-1-0-2-0-0-N");
    assert_eq!(after("kalah:3x1:empty-capture", position, "1"), "0-0-2-1-0-2-1-0-N");
}

#[test]
fn letters_name_only_the_movers_pits() {
    let game = parsed::<Kalah>("kalah:6x4");
    assert_eq!(game.parse_move(&game.start(), "C").unwrap(), Move::new(2));
    assert!(game.parse_move(&game.start(), "c").is_err());
}

#[test]
fn ids_and_positions_forgive_typing() {
    assert_eq!(parsed::<Kalah>(" Kalah : 6 X 4 : Empty_Capture ").id(), "kalah:6x4:empty-capture");
    assert_eq!(parsed::<Nim>("NIM:1, 3, 5:Misère").id(), "nim:1,3,5:misere");
    let game = parsed::<Kalah>("kalah:2x1");
    assert_eq!(game.parse_position(" 1 - 1 1,1-0-0-s").unwrap(), game.start());
    assert!(game.parse_position("1-1-1--1-0-0-S").is_err());
}

#[test]
fn the_largest_games_conform() {
    for id in ["kalah:16x7", "kalah:1x127"] {
        check_conformance(&parsed::<Kalah>(id)).unwrap();
    }
    for heaps in [vec!["1"; 128], vec!["1", "300", "16"]] {
        check_conformance(&parsed::<Nim>(&format!("nim:{}", heaps.join(",")))).unwrap();
    }
}

#[test]
fn a_subtraction_set_is_sorted_and_must_allow_a_move() {
    assert_eq!(parsed::<Nim>("nim:9,9:misere:take = 4, 1,3,3").id(), "nim:9,9:take=1,3,4:misere");
    for id in ["nim:3:take=0,1", "nim:3:take=4", "nim:3:take=", "nim:3:take=1:take=2"] {
        assert!(id.parse::<Nim>().is_err(), "{id}");
    }
}

/// Kalah with an encoding that leaves out the opponent's row.
#[derive(Clone)]
struct Blind(Kalah);

impl Game for Blind {
    type State = Board;

    fn encode(&self, board: &Board, cells: &mut [i16]) {
        self.0.encode(board, cells);
        cells[3..6].fill(0);
    }
    fn play(&self, board: &Board, mv: Move) -> Board {
        self.0.play(board, mv)
    }
    other_rules_as_kalah!();
}

#[test]
fn conformance_catches_an_encoding_that_loses_the_board() {
    let error = check_conformance(&Blind(parsed::<Kalah>("kalah:3x2"))).unwrap_err();
    assert!(error.to_string().contains("same encoding"), "{error}");
}

#[test]
fn equal_encodings_have_equal_exact_values() {
    let game = parsed::<Kalah>("kalah:3x3");
    let mut by_encoding = std::collections::HashMap::new();
    for (state, margin) in brute_force(&game) {
        let mut cells = [0; 7];
        game.encode(&state, &mut cells);
        let value = (margin, game.moves(&state));
        assert_eq!(*by_encoding.entry(cells).or_insert(value.clone()), value);
    }
}

proptest! {
    #![proptest_config(cases(12))]

    #[test]
    fn any_kalah_conforms(pits in 1..=9, seeds in 1..=12, option in "(:empty-capture)?") {
        check_conformance(&parsed::<Kalah>(&format!("kalah:{pits}x{seeds}{option}")))?;
    }

    #[test]
    fn any_nim_conforms(id in "nim:[1-9](,[0-2]?[0-9]){0,5}(:take=1(,[2-9]){0,3})?(:misere)?") {
        check_conformance(&parsed::<Nim>(&id))?;
    }
}

proptest! {
    #![proptest_config(cases(3000))]

    #[test]
    fn an_id_is_refused_or_reads_back(id in "(nim|kalah|oware|halusa|\\PC{0,3})([: ]((take=)?[-0-9x, ]{0,12}|misere|empty-capture|\\PC{0,3})){0,3}") {
        if let Ok(game) = id.parse::<Mancala>() {
            prop_assert_eq!(game.id().parse::<Mancala>()?.id(), game.id());
        }
        match (id.parse::<Nim>(), id.parse::<Kalah>()) {
            (Ok(game), _) => prop_assert_eq!(game.id().parse::<Nim>()?.id(), game.id()),
            (_, Ok(game)) => prop_assert_eq!(game.id().parse::<Kalah>()?.id(), game.id()),
            (Err(nim), Err(kalah)) => prop_assert!(nim.is_bad_input() && kalah.is_bad_input()),
        }
    }

    #[test]
    fn a_position_is_refused_or_reads_back(text in "([0-2][-, ]){1,6}[SN0-3]|[-0-9,SN ]{0,24}|\\PC{0,8}") {
        fn check<G: Game>(game: G, text: &str) {
            match game.parse_position(text) {
                Ok(state) => assert_eq!(game.parse_position(&game.format_position(&state)).unwrap(), state),
                Err(error) => assert!(error.is_bad_input()),
            }
        }
        check(parsed::<Kalah>("kalah:2x1"), &text);
        check(parsed::<Nim>("nim:2,3,300"), &text);
    }
}
