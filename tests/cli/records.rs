//! Game records as people write them.

use serde_json::json;

use crate::faults::with_cases;

#[test]
fn numbers_glyphs_and_lists_are_not_taken_for_moves() {
    let cairn = with_cases();
    for file in ["spaced-ellipsis.pgn", "closing-stop.txt", "glued-glyph.pgn"] {
        let game = cairn.json(&format!("replay togyzkumalak {file}"));
        assert_eq!([&game["plies"], &game["score"]], [&json!(4), &json!([10, 4])], "{file}");
    }
    assert_eq!(cairn.json("replay kalah:6x4 listed-moves.csv")["plies"], 4);
    cairn.refuses("replay togyzkumalak skipped-move.txt", "line 3, move 4: number 3");
    cairn.refuses("replay togyzkumalak dotless-numbers.txt", "could be move numbers or moves");
}

#[test]
fn a_review_keeps_what_the_record_holds() {
    let cairn = with_cases();
    cairn.run("review togyzkumalak minimax:1 lost-comments.pgn --nodes 10 --pgn out.pgn", "");
    let written = cairn.read("out.pgn").replace('\n', " ");
    for kept in [
        r#"[Event "Club \"Open\""]"#,
        r#"[WhiteElo "2100"] [Count "10-4"]"#,
        "{Played on board 1} 1. 76(10)!",
        "{my coach's line} (1. 98 11)",
        "$2 {[%clk 0:09:00]}",
        "{White lost on time}",
    ] {
        assert!(written.contains(kept), "{kept} in {written}");
    }
    let game = cairn.json("replay togyzkumalak out.pgn");
    assert_eq!([&game["plies"], &game["recorded_result"]], [&json!(4), &json!("0-1")]);
}
