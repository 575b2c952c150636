//! Results as people write them, and whether they fit the board.

use cairn_core::{Ending, Game, Position, Result, Seat, excerpt, require};

const LABELS: [&str; 9] =
    ["result", "score", "résultat", "resultado", "ergebnis", "результат", "итог", "счёт", "счет"];

/// `1-0`, `0-1` or `1/2-1/2`.
pub fn written_points(ending: &Ending) -> String {
    String::from(ending.winner().map_or("1/2-1/2", |winner| ["1-0", "0-1"][winner.index()]))
}

/// The two sides of a result such as `1-0`, `1 : 0`, `1/2-1/2`, `0,5-0,5` or `25-23`.
pub fn points(text: &str) -> Option<[f32; 2]> {
    let side = |text: &str| -> Option<f32> {
        let text = text.trim();
        if ["1/2", "½"].contains(&text) {
            return Some(0.5);
        }
        let half = [".5", ",5"].into_iter().find_map(|half| text.strip_suffix(half));
        let whole = half.or(text.strip_suffix(".0")).unwrap_or(text);
        let whole: u16 = whole.parse().ok().filter(|_| !whole.starts_with('+'))?;
        Some(f32::from(whole) + half.map_or(0.0, |_| 0.5))
    };
    let (first, second) = text.split_once(['-', '–', '—', ':'])?;
    Some([side(first)?, side(second)?])
}

/// A result as PGN writes it. Other text stays as it is.
pub fn plain(text: &str) -> String {
    match points(text) {
        Some([0.5, 0.5]) => String::from("1/2-1/2"),
        Some([first, second]) => format!("{first}-{second}"),
        None => text.to_owned(),
    }
}

/// The result, if that is all that `text` is, with or without a word such as "Result" before it.
pub fn phrase(text: &str) -> Option<String> {
    let rest = text.trim_start_matches(char::is_alphabetic);
    let label = text[..text.len() - rest.len()].to_lowercase();
    let rest = rest.trim_matches(|c: char| c.is_whitespace() || ":,;\"".contains(c));
    ((label.is_empty() || LABELS.contains(&label.as_str())) && points(rest).is_some())
        .then(|| plain(rest))
}

/// Whether a word after the moves can be the game's result: points, the stores as they stand, or a
/// final score. Anything else is likelier to be moves with a hyphen between them.
pub fn is_possible<G: Game>(position: &Position<G>, word: &str) -> bool {
    let game = position.game();
    let banked = game.score(position.state()).map(|score| score.map(f32::from));
    let stones = game.stones_in_play(position.state()) as f32;
    points(word).is_some_and(|claimed @ [first, second]| {
        let is_final = |[south, north]: [f32; 2]| {
            first >= south && second >= north && first + second == south + north + stones
        };
        position.ending().is_some()
            || first + second <= 1.0
            || banked == Some(claimed)
            || banked.is_some_and(is_final)
    })
}

/// Checks the results that a record gives against the board, if the game was played out.
/// `is_bare` is PlayOK's claim that the mover has no stones.
pub fn check_end<G: Game>(position: &Position<G>, results: &[&str], is_bare: bool) -> Result<()> {
    let Some(ending) = position.ending() else {
        let mut winners = results
            .iter()
            .filter_map(|result| points(result))
            .map(|[first, second]| first.total_cmp(&second));
        require!(
            winners.next().is_none_or(|first| winners.all(|other| other == first)),
            "the results {} disagree",
            excerpt(&results.join(" and "))
        );
        require!(!is_bare, "{{zero}} says that the mover has no stones, which is not so");
        return Ok(());
    };
    for result in results {
        let actual = match (ending.score(), ending.winner()) {
            (Some([first, second]), _) => format!("{first}-{second}"),
            (None, Some(winner)) => format!("in a win for the {} player", winner.name()),
            (None, None) => String::from("in a draw"),
        };
        let agrees = points(result).is_none_or(|claimed| agrees(claimed, &ending));
        require!(agrees, "the result is given as {}, but the game ends {actual}", excerpt(result));
    }
    Ok(())
}

/// Points, and scores from before the last stones were gathered, need only name the right winner.
fn agrees([first, second]: [f32; 2], ending: &Ending) -> bool {
    match ending.score() {
        Some(score) if score[0] + score[1] == first + second => score == [first, second],
        _ => first.total_cmp(&second) == ending.margin(Seat::First).cmp(&0),
    }
}
