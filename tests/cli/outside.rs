//! Values from other programs that need no outside files. The games' own tests hold perft counts,
//! and the solvers' hold published results.

use crate::Sandbox;

#[test]
fn the_margin_of_each_move_is_that_of_a_separate_solver() {
    let cairn = Sandbox::new();
    let known: [(&str, &[i64]); 6] = [
        ("kalah:6x4 0-2-1-2-0-2-0-0-3-3-4-0-16-15-N", &[-6, -4, -2]),
        ("kalah:6x4 1-1-1-1-5-3-1-0-1-1-1-1-19-12-S", &[0, 0, 2, 0, 0, 2]),
        ("kalah:6x4:empty-capture 3-3-0-5-1-0-2-0-5-0-1-0-11-17-S", &[0, -16, -6, 0]),
        ("kalah:6x4:empty-capture 0-2-0-0-0-0-4-3-0-2-5-3-15-14-N", &[10, 10, 12, -2, 4]),
        ("kalah:6x6 1-1-4-1-0-6-4-0-0-2-2-0-35-16-S", &[12, 10, 20, 18, 10]),
        ("kalah:6x6 1-0-1-0-1-0-1-2-1-0-3-2-33-27-S", &[6, 8, 6]),
    ];
    for (position, margins) in known {
        let solved = cairn.json(&format!("solve {position} --moves --memory 64MB"));
        let mut moves = solved["moves"].as_array().unwrap().clone();
        moves.sort_by_key(|mv| mv["move"].to_string());
        let found: Vec<i64> = moves.iter().map(|mv| mv["margin"].as_i64().unwrap()).collect();
        assert_eq!(found, margins, "{position}");
    }
}
