use crate::Sandbox;

#[test]
fn a_typo_asks_again_and_the_end_of_input_saves_the_game() {
    let cairn = Sandbox::new();
    let (text, _) = cairn.run("play kalah:4x3 --against minimax:2", "9\nundo\nhint\n2\nundo\n2\n");
    for expected in [
        "the legal moves are 1, 2, 3, 4",
        "no move to take back",
        "would play",
        "exact: win, margin +6",
        "earns an extra turn",
    ] {
        assert!(text.contains(expected), "{expected} in {text}");
    }
    assert_eq!(cairn.lines("replay kalah:4x3 runs/played-kalah-4x3.txt", "")[0]["plies"], 1);
}

#[test]
fn the_agent_opens_when_the_person_sits_second() {
    let (text, _) = Sandbox::new().run("play nim:1,2 --against perfect --seat second", "h1-1\n");
    assert!(text.contains("perfect plays h2-1") && text.contains("You lose"), "{text}");
}

#[test]
fn captures_are_told_and_games_are_added_to_their_file() {
    let cairn = Sandbox::new();
    for _ in 0..2 {
        let (text, _) = cairn.run("play kalah:2x1 --against random --save mine.txt", "2\n1\n");
        assert!(
            text.contains("You play 1, which captures 2") && text.contains("You win, 3 to 1"),
            "{text}"
        );
    }
    assert_eq!(cairn.lines("replay kalah:2x1 mine.txt", "").len(), 2);
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_a_game_with_the_position_that_it_began_in() {
    use std::io::{BufRead, BufReader, Write};

    let cairn = Sandbox::new();
    let mut child =
        cairn.command("play nim:3,4 --against perfect --from 2,2 --save g.txt").spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(b"h1-1\nmoves\n").unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(output.any(|line| line == "h1-1 h2-1"));
    let input = child.stdin.take();
    crate::interrupt(&child);
    child.wait().unwrap();
    drop(input);
    assert_eq!(cairn.lines("replay nim:3,4 g.txt", "")[0]["position"], "1,1");
}

#[test]
fn a_shipped_model_is_the_default_opponent_and_beats_shallow_minimax() {
    let cairn = Sandbox::new();
    for game in ["nim:3,5,7,9,11", "kalah:6x4", "kalah", "oware", "togyzkumalak"] {
        assert!(cairn.run(&format!("play {game}"), "").0.contains("against builtin@800"));
        let result = cairn.json(&format!("arena {game} builtin@50 minimax:2 --pairs 10"));
        assert!(result["matches"][0]["wins"].as_u64() >= Some(15), "{result}");
    }
    cairn.refuses("analyse nim:14 builtin", "only for nim with heaps of up to 13, kalah:6x4");
}
