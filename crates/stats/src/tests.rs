use cairn_core::Outcome::{Draw, Loss, Win};
use cairn_core::{Outcome, Purpose, Stream};

use crate::interval::{ELO, Interval, logistic};
use crate::pairs::Pairs;
use crate::ratings::{Meeting, Ratings};
use crate::sprt::{Decision, Sprt};

fn names(count: usize) -> Vec<String> {
    (0..count).map(|index| format!("p{index}")).collect()
}

/// Pairs between players `elo` apart. A `rigged` share of openings decides both games for one seat
/// and a `tied` share for one player, which is what makes a pair's games dependent.
fn simulate(
    elo: f64,
    first: f64,
    count: usize,
    [rigged, tied]: [f32; 2],
    random: &mut Stream,
) -> Pairs {
    let mut pairs = Pairs::default();
    for _ in 0..count {
        let (kind, luck) = (random.unit(), random.unit());
        let second_luck = if kind < rigged {
            1.0 - luck
        } else if kind < rigged + tied {
            luck
        } else {
            random.unit()
        };
        let game = |luck: f32, seat: f64| -> Outcome {
            let expected = logistic((elo + seat * first) / ELO);
            let draws = 0.2 * expected.min(1.0 - expected);
            match f64::from(luck) - expected {
                gap if gap < -draws => Win,
                gap if gap < draws => Draw,
                _ => Loss,
            }
        };
        pairs.record([game(luck, 1.0), game(second_luck, -1.0)]);
    }
    pairs
}

fn rate(pairs: Pairs) -> Interval {
    Ratings::fit(&names(2), &[Meeting { a: 0, b: 1, pairs }], 1).unwrap().elo[0]
}

#[test]
fn whitewashes_draws_and_single_pairs_have_finite_bounds() {
    for text in ["WW:50", "LL:500000", "DD:50", "WL:50", "WW:1", "DD:1", "LW:1"] {
        let pairs: Pairs = text.parse().unwrap();
        let Interval { value, low, high } = rate(pairs);
        assert!(
            low < value && value < high && high - low < 10_000.0,
            "{text}: {low} {value} {high}"
        );
        assert!(Sprt { elo: 20.0 }.log_likelihood_ratio(&pairs).is_finite());
        assert_eq!(pairs.to_string(), text);
    }
    assert!(rate("WW:50".parse().unwrap()).low > 0.0);
    assert!(rate("DD:50".parse().unwrap()).value.abs() < 1e-6);
}

#[test]
fn intervals_cover_the_truth_however_the_games_of_a_pair_are_tied() {
    let mut random = Stream::new(1, Purpose::Players, &[]);
    for dependence in [[0.0, 0.0], [0.7, 0.0], [0.0, 0.9]] {
        let intervals = (0..2000).map(|_| rate(simulate(70.0, 50.0, 100, dependence, &mut random)));
        let coverage =
            intervals.filter(|elo| (elo.low..elo.high).contains(&70.0)).count() as f64 / 2000.0;
        assert!((0.93..0.97).contains(&coverage), "{dependence:?}: {coverage}");
    }
}

#[test]
fn a_joint_fit_recovers_ratings_from_an_uneven_schedule() {
    let truth = [0.0, 150.0, 420.0, 500.0, 800.0];
    let mut random = Stream::new(2, Purpose::Players, &[]);
    let schedule =
        [(1, 0, 20_000), (1, 2, 4000), (2, 3, 9000), (4, 3, 6000), (0, 4, 30), (3, 1, 200)];
    let meetings = schedule.map(|(a, b, count)| Meeting {
        a,
        b,
        pairs: simulate(truth[a] - truth[b], 60.0, count, [0.3, 0.0], &mut random),
    });
    let ratings = Ratings::fit(&names(5), &meetings, 1).unwrap();
    for (elo, truth) in ratings.elo.iter().zip(truth) {
        assert!((elo.value - (truth - 150.0)).abs() < 15.0, "{elo:?} for {truth}");
    }
    assert!((ratings.first_player.value - 60.0).abs() < 5.0);
}

#[test]
fn intervals_cover_the_truth_in_a_large_and_widely_spread_field() {
    let mut random = Stream::new(4, Purpose::Players, &[]);
    let truth = |player: usize| 80.0 * player as f64;
    let mut covered = 0;
    for _ in 0..200 {
        let schedule = (0..15).flat_map(|a| (0..a).map(move |b| (a, b)));
        let meetings = schedule.map(|(a, b)| Meeting {
            a,
            b,
            pairs: simulate(truth(a) - truth(b), 30.0, 30, [0.3, 0.0], &mut random),
        });
        let elo = Ratings::fit(&names(15), &meetings.collect::<Vec<_>>(), 0).unwrap().elo;
        covered += (1..15)
            .filter(|&player| (elo[player].low..elo[player].high).contains(&truth(player)))
            .count();
    }
    let coverage = covered as f64 / (200.0 * 14.0);
    assert!((0.91..0.98).contains(&coverage), "{coverage}");
}

#[test]
fn a_disconnected_schedule_is_reported() {
    let pairs = "WL:5".parse().unwrap();
    let error =
        Ratings::fit(&names(4), &[Meeting { a: 0, b: 1, pairs }, Meeting { a: 2, b: 3, pairs }], 0)
            .unwrap_err();
    assert!(error.to_string().contains("no games link p2, p3 to the anchor p0"), "{error}");
}

#[test]
fn the_sequential_test_errs_about_as_often_as_it_says() {
    let (test, mut random) = (Sprt { elo: 40.0 }, Stream::new(3, Purpose::Players, &[]));
    for (elo, wrong) in [(0.0, Decision::Stronger), (40.0, Decision::NotStronger)] {
        let mut run = || {
            let mut pairs = Pairs::default();
            while test.decide(&pairs) == Decision::Undecided {
                pairs += simulate(elo, 0.0, 1, [0.4, 0.0], &mut random);
            }
            test.decide(&pairs)
        };
        let errors = (0..1000).filter(|_| run() == wrong).count();
        assert!((20..75).contains(&errors), "{errors} errors at {elo}");
    }
}

#[test]
fn the_sequential_test_ends_when_every_pair_is_the_same() {
    for (text, decision) in [
        ("WW:60", Decision::Stronger),
        ("DD:50", Decision::NotStronger),
        ("WL:50", Decision::NotStronger),
    ] {
        assert_eq!(Sprt { elo: 20.0 }.decide(&text.parse().unwrap()), decision);
    }
}

#[test]
fn wilsons_interval_matches_a_worked_example() {
    let Interval { low, high, .. } = Interval::of_share(81.0, 263.0);
    assert!((low - 0.2553).abs() < 1e-4 && (high - 0.3662).abs() < 1e-4);
}

#[test]
fn the_sequential_test_keeps_both_error_rates_however_many_pairs_are_level() {
    const TESTS: usize = 2000;
    let mut random = Stream::new(5, Purpose::Players, &[]);
    // With 95% of the pairs level, nobody can be more than 17 Elo stronger.
    for (level, elo) in [(0.5, 20.0), (0.85, 20.0), (0.95, 10.0)] {
        let test = Sprt { elo };
        for (elo, wrong) in [(0.0, Decision::Stronger), (elo, Decision::NotStronger)] {
            // Of the other pairs, half are a win and a draw or a loss and a draw where that can
            // give the score, and the rest go to one player.
            let gain = logistic(elo / ELO) - 0.5;
            let split = if level > 0.9 { 0.0 } else { 0.5 };
            let won = 0.5 + gain / (1.0 - level) / (1.0 - split / 2.0);

            let mut run = || {
                let mut pairs = Pairs::default();
                while test.decide(&pairs) == Decision::Undecided {
                    let result = if f64::from(random.unit()) < won { Win } else { Loss };
                    let other = if f64::from(random.unit()) < split { Draw } else { result };
                    let is_level = f64::from(random.unit()) < level;
                    pairs.record(if is_level { [Win, Loss] } else { [result, other] });
                }
                test.decide(&pairs)
            };
            let rate = (0..TESTS).filter(|_| run() == wrong).count() as f64 / TESTS as f64;
            println!("{level} level, {elo} Elo: {rate}");
            assert!((0.03..0.07).contains(&rate), "{rate} at {elo} Elo with {level} level");
        }
    }
}

#[test]
fn a_whitewash_does_not_measure_the_first_seat() {
    let meeting = Meeting { a: 0, b: 1, pairs: "WW:20".parse().unwrap() };
    let seat = Ratings::fit(&names(2), &[meeting], 1).unwrap().first_player;
    assert!(seat.low < -200.0 && seat.high > 200.0, "{seat:?}");
}

#[test]
fn a_share_of_moves_is_covered_though_the_moves_of_a_game_go_together() {
    let random = &mut Stream::new(1, Purpose::Players, &[]);
    let mut covered = 0;
    for _ in 0..500 {
        let mut game = || {
            let (own, moves) = (0.4 + 0.6 * random.unit(), 10 + random.below(40));
            [(0..moves).filter(|_| random.unit() < own).count() as f64, moves as f64]
        };
        let games: Vec<[f64; 2]> = (0..60).map(|_| game()).collect();
        let Interval { low, high, .. } = Interval::of_grouped_share(&games).unwrap();
        covered += u32::from((low..high).contains(&0.7));
    }
    assert!((460..=490).contains(&covered), "{covered}");
    assert!(Interval::of_grouped_share(&[[0.0, 0.0]]).is_none());
    assert!(Interval::of_grouped_share(&[[40.0, 40.0]]).unwrap().low < 0.5);
}
