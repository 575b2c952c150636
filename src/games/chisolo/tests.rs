use super::*;
use crate::game::{GameExt, History, check_conformance};

fn history(text: &str) -> History<'static, Chisolo> {
    History::new(&Chisolo, Chisolo.parse_position(text).unwrap())
}

fn legal(history: &History<'_, Chisolo>) -> String {
    let names =
        history.legal_moves().into_iter().map(|mv| Chisolo.format_move(history.state(), mv));
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn chisolo_conforms() {
    check_conformance(&Chisolo).unwrap();
}

#[test]
fn the_direction_is_picked_before_the_second_move_and_kept() {
    let mut history = History::from_start(&Chisolo);
    let mut choices = Vec::new();
    while history.ending().is_none() {
        if legal(&history) == "cw ccw" {
            choices.push(history.mover());
        }
        history.play(*history.legal_moves().last().unwrap());
    }
    assert_eq!(choices, Seat::BOTH);
    assert_eq!(history.state().headings, [Heading::Anticlockwise; 2]);
}

#[test]
fn a_capture_takes_the_facing_column_and_then_any_pit() {
    // South's 9 is the second column from South's left, which holds North's 2 and 13.
    let mut history = history("0-0-0-0-0-0-2-0-0-0-0-0-0-0-1-5-0-0-0-0-0-0-7-0-0-0-3-0-S-cw-cw");
    history.play_text("7").unwrap();
    assert_eq!((legal(&history).as_str(), history.mover()), ("x1 x9", Seat::First));
    history.play_text("x9").unwrap();
    assert_eq!((history.mover(), Chisolo.advantage(history.state())), (Seat::Second, -1));
}

#[test]
fn a_single_stone_waits_for_larger_pits_and_an_empty_neighbour() {
    let north = "2-0-0-0-0-0-0-0-0-0-0-0-0-0";
    let moves = |south: &str, way: &str| legal(&history(&format!("{south}-{north}-S-{way}-cw")));
    assert_eq!(moves("1-1-0-2-0-0-0-0-0-0-0-0-0-0", "cw"), "4");
    assert_eq!(moves("1-1-0-1-0-0-0-0-0-0-0-0-0-0", "cw"), "2 4");
    assert_eq!(moves("1-1-0-1-0-0-0-0-0-0-0-0-0-0", "ccw"), "1 4");
    let blocked = history(&format!("{}{north}-S-cw-cw", "1-".repeat(14)));
    assert_eq!(blocked.ending().unwrap().winner(), Some(Seat::Second));
}

#[test]
fn an_endless_relay_is_illegal() {
    let history = history("3-3-0-1-2-3-2-3-0-1-2-3-1-2-2-0-0-0-0-0-0-0-0-0-0-0-0-0-S-cw-cw");
    assert!(Chisolo.parse_move(history.state(), "1").is_err());
    assert!(Chisolo.parse_move(history.state(), "2").is_ok());
}

#[test]
fn a_repetition_is_a_draw() {
    // The two stones circle without ever facing each other.
    let mut history = history("1-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-0-1-0-0-0-S-cw-ccw");
    while history.ending().is_none() {
        history.play(history.legal_moves()[0]);
    }
    assert_eq!((history.plies(), history.ending().unwrap().winner()), (28, None));
}
