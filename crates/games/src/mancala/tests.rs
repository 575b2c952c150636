use cairn_core::{Game, GameExt, Position, Purpose, Seat, Stream, check_conformance, perft};
use cairn_testkit::{cases, parsed};
use proptest::prelude::*;

use super::game::{FAMILY, Mancala};

/// The position, and any final score, after moves from a position or from the start.
fn after(id: &str, position: &str, moves: &str) -> (String, Option<[f32; 2]>) {
    let game = parsed::<Mancala>(id);
    let start =
        if position.is_empty() { game.start() } else { game.parse_position(position).unwrap() };
    let mut position = Position::new(&game, start);
    moves.split_whitespace().for_each(|mv| position = position.play(mv).unwrap());
    (game.format_position(position.state()), position.ending().and_then(|ending| ending.score()))
}

fn legal(id: &str, position: &str) -> String {
    let game = parsed::<Mancala>(id);
    let board = game.parse_position(position).unwrap();
    game.moves(&board).iter().map(|&mv| game.format_move(&board, mv)).collect()
}

#[test]
fn perft_agrees_with_other_programs() {
    let count = |id, depth| perft(&Position::start(&parsed::<Mancala>(id)), depth);
    assert_eq!(count("oware", 8), 711_414);
    assert_eq!(count("oware:4x3", 11), 765_843);
    assert_eq!(count("oware:4x6", 10), 476_926);
    assert_eq!(count("oware:3x2", 18), 797_998);
    assert_eq!(count("togyzkumalak", 6), 360_035);
}

#[test]
fn every_game_conforms() {
    for rules in FAMILY {
        check_conformance(&parsed::<Mancala>(rules.profile().name)).unwrap();
    }
}

#[test]
fn the_three_owares_part_over_a_grand_slam() {
    let position = "1-0-2-1-2-0-3-3-S";
    assert_eq!(after("oware:3x2", position, "3"), ("1-0-0-2-3-0-3-3-N".into(), None));
    assert_eq!(legal("awari:3x2", position), "1");
    assert_eq!(after("wari:3x2", position, "3").1, Some([9.0, 3.0]));
    // With no other move, Awari's captures too.
    assert_eq!(after("awari:3x2", "0-0-2-1-2-0-4-3-S", "3").1, Some([9.0, 3.0]));
}

#[test]
fn a_bare_opponent_is_fed_except_in_wari() {
    let (can, cannot) = ("1-2-0-0-0-0-4-5-S", "1-1-0-0-0-0-5-5-S");
    assert_eq!(["oware:3x2", "awari:3x2", "wari:3x2"].map(|id| legal(id, can)), ["2", "2", "12"]);
    assert_eq!(after("oware:3x2", cannot, "").1, Some([7.0, 5.0]));
    assert_eq!(after("awari:3x2", cannot, "").1, None);
    assert_eq!(after("awari:3x2", cannot, "1").1, Some([7.0, 5.0]));
}

#[test]
fn a_majority_ends_oware_but_not_awari() {
    let position = "2-0-0-1-1-1-7-0-S";
    assert_eq!(after("oware:3x2", position, "").1, Some([9.0, 3.0]));
    assert_eq!(after("awari:3x2", position, "").1, None);
}

#[test]
fn a_repetition_is_settled_by_rows_but_split_in_awari() {
    let mut random = Stream::new(1, Purpose::Players, &[]);
    for id in ["oware:4x3", "wari:4x3", "awari:4x3"] {
        let (game, mut uneven) = (parsed::<Mancala>(id), 0);
        for _ in 0..2000 {
            let mut position = Position::start(&game);
            while position.ending().is_none() {
                position.push(random.pick(&position.legal_moves()));
            }
            let [earlier @ .., last] = position.states() else { unreachable!() };
            if game.ending(last).is_none() {
                assert_eq!(earlier.iter().filter(|&state| state == last).count(), 1);
                let rows =
                    Seat::BOTH.map(|seat| f32::from(game.size.row(last, seat).iter().sum::<u8>()));
                let shares =
                    if id.starts_with("awari") { [(rows[0] + rows[1]) / 2.0; 2] } else { rows };
                let score =
                    [0, 1].map(|seat| f32::from(game.size.score(last)[seat]) + shares[seat]);
                assert_eq!(position.ending().unwrap().score(), Some(score));
                uneven += (rows[0] + rows[1]) as u32 % 2;
            }
        }
        assert!(uneven > 0, "{id}");
    }
}

#[test]
fn an_endless_relay_ends_pallanguzhi() {
    // After 1,000 lifts the rows hold 8 each.
    let (position, score) = after("pallanguzhi", "3-1-0-2-1-0-2-1-0-2-1-0-2-1-35-33-S", "1");
    assert_eq!(score, Some([43.0, 41.0]), "{position}");
}

#[test]
fn the_wari_endgame_of_its_source() {
    let position = "1-1-5-2-2-2-1-2-3-3-0-4-0-22-S";
    let (captured, _) = after("wari", position, "3");
    assert_eq!(captured, "1-1-0-3-3-3-0-0-0-0-0-4-11-22-N");
    assert!(after("oware", position, "3").0.ends_with("-5-22-N"));
    assert_eq!(legal("wari", &captured), "6");
    assert_eq!(after("wari", position, "3 6 2").1, Some([26.0, 22.0]));
}

#[test]
fn south_wins_congkak_on_the_first_turn() {
    let (position, _) = after("congkak", "", "1 2 7 7 1 3 1 6 2 1 7 5");
    assert_eq!(position.split('-').rev().nth(2), Some("51"), "{position}");
    assert!(after("congkak", "", "1 2 7 7 1 3 1 6 2 1 7").0.ends_with("-0-S"));
}

#[test]
fn a_three_makes_a_tuzdyk_but_for_three_exceptions() {
    let play = |tuzdyks: &str, south: &str, north: &str, mv: &str| {
        after("togyzkumalak", &format!("{south}-{north}-70-70-S-{tuzdyks}"), mv).0
    };
    let (south, north) = ("0-0-5-0-0-0-0-0-3", "0-2-0-0-0-0-0-0-12");
    assert_eq!(play("0-0", south, north, "9"), "0-0-5-0-0-0-0-0-1-1-0-0-0-0-0-0-0-12-73-70-N-2-0");
    assert_eq!(play("1-0", south, north, "9"), "0-0-5-0-0-0-0-0-1-0-3-0-0-0-0-0-0-12-71-70-N-1-0");
    assert_eq!(play("0-2", south, north, "9"), "0-0-5-0-0-0-0-0-1-1-3-0-0-0-0-0-0-12-70-70-N-0-2");
    let ninth = play("0-0", "10-0-0-0-0-0-0-0-10", "0-0-0-0-0-0-0-0-2", "9");
    assert!(ninth.ends_with("-1-3-70-70-N-0-0"), "{ninth}");
}

#[test]
fn togyzkumalak_ends_at_82_or_by_atsyrau() {
    let end = |position| after("togyzkumalak", position, "9").1;
    assert_eq!(end("5-0-0-0-0-0-0-0-1-1-3-0-0-0-0-0-0-0-80-72-S-0-0"), Some([82.0, 72.0]));
    assert_eq!(end("5-0-0-0-0-0-0-0-1-1-0-0-0-0-0-0-0-0-74-81-S-0-0"), Some([81.0, 81.0]));
}

#[test]
fn togyzkumalak_that_circles_ends_at_the_ply_cap() {
    let game = parsed::<Mancala>("togyzkumalak");
    let start = game.parse_position("1-0-0-0-0-0-0-0-0-1-0-0-0-0-0-0-0-0-81-79-S").unwrap();
    let mut position = Position::new(&game, start);
    while position.ending().is_none() {
        position.push(*position.legal_moves().last().unwrap());
    }
    assert!(position.is_capped());
    assert_eq!(position.ending().unwrap().score(), Some([82.0, 80.0]));
}

#[test]
fn toguz_ad_opens_from_the_first_pit() {
    let count = |depth| perft(&Position::start(&parsed::<Mancala>("toguz-ad")), depth);
    assert_eq!([1, 2, 3].map(count), [1, 1, 9]);
    assert_eq!(after("toguz-ad", "", "1 1"), after("togyzkumalak", "", "1 1"));
}

#[test]
fn pallanguzhi_relays_and_gives_fours_to_their_row() {
    // Pit 6 ends in the occupied 7, whose 3 make a four for North and end before North's 5.
    let position = "1-0-0-0-0-1-2-3-1-0-5-0-0-1-35-35-S";
    assert_eq!(after("pallanguzhi", position, "6").0, "1-0-0-0-0-0-0-0-2-1-0-0-0-1-40-39-N");
    let four = after("pallanguzhi", "1-3-2-0-0-0-0-0-0-0-0-0-0-8-35-35-S", "1");
    assert_eq!(four.0, "0-0-2-0-0-0-0-0-0-0-0-0-0-8-39-35-N");
}

#[test]
fn halusa_takes_the_even_run_in_its_own_row() {
    let position = "3-1-3-1-0-2-0-0-0-0-0-2-30-30-S";
    assert_eq!(after("halusa", position, "1").0, "0-0-0-0-0-2-0-0-0-0-0-2-38-30-N");
    assert_eq!(
        after("halusa", "0-0-0-0-0-1-1-0-0-0-0-0-35-35-S", "6").0,
        "0-0-0-0-0-0-2-0-0-0-0-0-35-35-N"
    );
    assert_eq!(legal("halusa", "1-0-0-0-2-1-0-0-0-0-0-0-34-34-S"), "56");
}

#[test]
fn ids_forgive_typing_and_fixed_boards_refuse_a_size() {
    let ids = ["Oware", "oware 4 x 3", "Togyz Kumalak", "toguz_ad", "congkak:7x7"];
    let read = ids.map(|id| parsed::<Mancala>(id).id());
    assert_eq!(read, ["oware:6x4", "oware:4x3", "togyzkumalak", "toguz-ad", "congkak"]);
    assert!("halusa:5x5".parse::<Mancala>().unwrap_err().to_string().contains("6x6 alone"));
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn any_oware_conforms(name in "oware|awari|wari", pits in 1..=8, seeds in 1..=7) {
        check_conformance(&parsed::<Mancala>(&format!("{name}:{pits}x{seeds}")))?;
    }
}

proptest! {
    #![proptest_config(cases(1000))]

    #[test]
    fn tuzdyks_are_refused_or_read_back(tail in "[SN](-[0-9]{1,3}){0,3}") {
        let game = parsed::<Mancala>("togyzkumalak");
        match game.parse_position(&format!("0-0-9-9-9-9-9-9-0-0-0-9-9-9-9-9-9-0-27-27-{tail}")) {
            Ok(board) => {
                prop_assert!(board.tuzdyks.iter().all(|&pit| pit <= 2));
                prop_assert_eq!(game.parse_position(&game.format_position(&board))?, board);
            }
            Err(error) => prop_assert!(error.is_bad_input()),
        }
    }
}
