use cairn_core::{Game, Limits, Position, Purpose, Stream};
use cairn_games::{Octal, SplitHeaps};
use cairn_testkit::{brute_force, nim, parsed};

use crate::oracle::{OracleExt, Question};
use crate::solver::Solver;

#[test]
fn nims_formulas_equal_brute_force() {
    for id in [
        "nim:1,3,5,7",
        "nim:1,3,5,7:misere",
        "nim:1,1,1,1,2:misere",
        "nim:17,20",
        "nim:7,9,9:take=2,5,6",
        "nim:7,9,9:take=2,5,6:misere",
        "nim:5,6,7:take=1,3,4:misere",
    ] {
        let solver = Solver::new(&nim(id));
        for (state, margin) in brute_force(solver.game()) {
            let bounds = solver.oracle().solve(
                &Position::new(solver.game(), state),
                Question::Margin,
                &mut Limits::NONE.start(),
            );
            assert_eq!(
                bounds.margin(),
                Some(margin),
                "{id} {}",
                solver.game().format_position(&state)
            );
        }
    }
}

#[test]
fn subtraction_games_have_their_published_grundy_numbers() {
    for (takes, prefix, period) in
        [("1,3,4", "", "0101232"), ("2,5,6", "", "00110213021"), ("2,4,7", "00112203", "102")]
    {
        let solver = Solver::new(&nim(&format!("nim:99:take={takes}")));
        let number = |heap: usize| {
            solver.oracle().grundy(&solver.game().parse_position(&heap.to_string()).unwrap())
        };
        let numbers: String = (0..100).map(|heap| number(heap).unwrap().to_string()).collect();
        assert_eq!(numbers, (prefix.to_owned() + &period.repeat(40))[..100]);
    }
}

fn single_heaps(id: &str) -> impl Iterator<Item = (usize, Option<u32>, bool)> {
    let game: Octal = parsed(id);
    let solver = Solver::new(&game);
    (0..=game.largest()).map(move |size| {
        let position = Position::new(&game, SplitHeaps::new([size]));
        let bounds = solver.oracle().solve(&position, Question::Margin, &mut Limits::NONE.start());
        (size, solver.oracle().grundy(position.state()), bounds.margin().unwrap() > 0)
    })
}

/// OEIS A002186, A002187 and A002188.
#[test]
fn grundy_numbers_are_the_published_ones() {
    let kayles =
        "012314321426412714321467412854721867412314721827412814721427412814721867412814721827";
    let dawson = "011203110332240522330113021104527401120311033224455233011302110453748112031103322445593301130211045374";
    let grundy = "000102102102132132430430430412312412412415415415410";
    for (id, published, period) in [
        ("kayles:500", kayles, Some((12, 70))),
        ("dawson:500", dawson, Some((34, 51))),
        ("grundy:60", grundy, None),
    ] {
        let numbers: String =
            single_heaps(id).map(|(_, number, _)| number.unwrap().to_string()).collect();
        assert!(numbers.starts_with(published), "{id}: {numbers}");
        if let Some((period, last)) = period {
            assert_eq!(
                (0..=500 - period)
                    .rfind(|&size| numbers.as_bytes()[size] != numbers.as_bytes()[size + period]),
                Some(last)
            );
        }
    }
}

#[test]
fn single_heaps_that_lose_in_misere_play_are_the_known_ones() {
    let losing = |id: &str| -> Vec<usize> {
        single_heaps(id).filter(|(.., wins)| !wins).map(|(size, ..)| size).collect()
    };
    assert_eq!(losing("kayles:25:misere"), [1, 4, 9, 12, 20]);
    assert_eq!(losing("dawson:29:misere"), [1, 2, 6, 7, 11, 15, 16, 20, 21, 25, 29]);
}

#[test]
fn both_octal_oracles_equal_brute_force_for_random_codes() {
    let mut random = Stream::new(1, Purpose::Conformance, &[]);
    let codes = (0..60).map(|_| format!("octal:0.{:03o}", 1 + random.below(511)));
    let ids = codes
        .chain(["grundy".into()])
        .flat_map(|name| ["", ":misere"].map(|play| format!("{name}:7,4{play}")));
    let games: Vec<Octal> = ids.filter_map(|id| id.parse().ok()).collect();
    assert!(games.len() > 100);
    for game in games {
        cairn_core::check_conformance(&game).unwrap();
        let solver = Solver::new(&game);
        for (state, margin) in brute_force(&game) {
            let bounds = solver.oracle().solve(
                &Position::new(&game, state),
                Question::Margin,
                &mut Limits::NONE.start(),
            );
            assert_eq!(bounds.margin(), Some(margin), "{:?}", Position::new(&game, state));
        }
    }
}
