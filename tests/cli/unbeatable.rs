//! `train --until unbeatable`, and `exploit`, which judges it.

use std::collections::HashSet;
use std::time::Duration;

use cairn::game::{Game, Outcome, Seat};
use cairn::games::Kalah;
use cairn::{Limits, Model, Player, Position};

use crate::Sandbox;

const QUIET: &str = "--set evaluation.pairs=0 --set evaluation.positions=0";
/// A network that has learned next to nothing when the adversary begins.
const YOUNG: &str = "--from young --set adversary.effort=100";

fn train_young(cairn: &Sandbox, game: &str) {
    let small = "--set net.width=160 --set net.neck=32 --set selfplay.games=256";
    cairn.run(&format!("train {game} {small} {QUIET} --iterations 4 --out young"), "");
}

/// Whether the player gets `result` against every defence, by plain recursion.
fn holds(
    player: &Player<Kalah>,
    position: &mut Position<Kalah>,
    (seat, result): (Seat, Outcome),
    seen: &mut HashSet<<Kalah as Game>::State>,
) -> bool {
    if let Some(ending) = position.ending() {
        return ending.outcome(seat).sign() >= result.sign();
    }
    if !seen.insert(*position.state()) {
        return true;
    }
    if position.mover() == seat {
        let mv = player.search(position, &Limits::NONE).unwrap().best_move;
        return holds(player, &mut position.play(&mv).unwrap(), (seat, result), seen);
    }
    position.legal_moves().into_iter().all(|mv| {
        position.push(mv);
        let holds = holds(player, position, (seat, result), seen);
        position.pop();
        holds
    })
}

#[test]
fn a_won_a_drawn_and_a_lost_board_end_unbeatable_by_plain_recursion() {
    for (id, seats) in [
        ("kalah:4x3", &[(Seat::First, Outcome::Win)][..]),
        ("kalah:5x2:empty-capture", &[(Seat::First, Outcome::Draw), (Seat::Second, Outcome::Draw)]),
        ("kalah:3x6", &[(Seat::Second, Outcome::Win)]),
    ] {
        let cairn = Sandbox::new();
        train_young(&cairn, id);
        let run = cairn
            .json(&format!("train {id} {YOUNG} {QUIET} --until unbeatable --out run --for 5m"));
        assert_eq!(run["unbeatable"], true, "{id}");
        assert_eq!(cairn.rows("run/adversary.csv").last().unwrap()["verdict"], "unbeatable");

        let game: Kalah = id.parse().unwrap();
        let model = Model::load(cairn.path("run")).unwrap();
        let player = Player::model(&game, &model, Limits::simulations(0)).unwrap();
        for &goal in seats {
            assert!(holds(&player, &mut Position::start(&game), goal, &mut HashSet::new()), "{id}");
        }
    }
}

#[test]
#[ignore = "slow"]
fn other_games_end_unbeatable_from_both_seats() {
    for game in ["kalah:4x4", "oware:3x2", "nim:1,3,5,7:misere", "kayles:4,5,6"] {
        let cairn = Sandbox::new();
        let run =
            cairn.json(&format!("train {game} --until unbeatable {QUIET} --out run --for 5m"));
        assert_eq!(run["unbeatable"], true, "{game}");
        for seat in ["first", "second"] {
            let found = cairn.json(&format!("exploit {game} run@0 --seat {seat}"));
            assert_eq!(found["verdict"], "optimal", "{found}");
        }
    }
}

#[test]
fn openings_are_counted_and_trained_for() {
    let cairn = Sandbox::new();
    train_young(&cairn, "kalah:4x3");
    let exploit = |run: &str, seat: &str| {
        let found = cairn.json(&format!("exploit kalah:4x3 {run}@0 --seat {seat} --openings 2"));
        ["openings", "held"].map(|count| found[count].as_u64().unwrap())
    };
    let [openings, held] = exploit("young", "first");
    assert!(held < openings);
    let train =
        format!("train kalah:4x3 {YOUNG} {QUIET} --until unbeatable --openings 2 --out run");
    assert_eq!(cairn.json(&train)["unbeatable"], true);
    assert_eq!(exploit("run", "first"), [openings, openings]);
    let [openings, held] = exploit("run", "second");
    assert!(held == openings && openings > 0);
    assert!(cairn.path("run/charts/adversary.svg").exists());
}

#[test]
fn a_run_that_ends_early_says_that_it_is_not_unbeatable() {
    let cairn = Sandbox::new();
    let train = format!("train kalah:6x4 --until unbeatable {QUIET} --iterations 1");
    assert_eq!(cairn.json(&train)["unbeatable"], false);
    assert!(cairn.run(&train, "").0.contains("Not unbeatable yet"));
    cairn.refuses("train kalah:4x3 --openings 1", "--until");
}

#[test]
fn then_unbeatable_is_self_play_and_then_until_unbeatable() {
    let cairn = Sandbox::new();
    let train = format!("train kalah:4x3 --set net.width=160 --set net.neck=32 {QUIET}");
    cairn.run(&format!("{train} --iterations 20 --out two"), "");
    let two = cairn.json(&format!("{train} --until unbeatable --out two"));
    // The same command again finds nothing left to do.
    for _ in 0..2 {
        let one = cairn.json(&format!("{train} --iterations 20 --then unbeatable --out one"));
        assert_eq!((&one["unbeatable"], &one["iteration"]), (&true.into(), &two["iteration"]));
    }
    let weights = |run: &str| Model::load(cairn.path(run)).unwrap().to_bytes();
    assert!(weights("one") == weights("two"));
    assert_eq!(cairn.rows("one/adversary.csv")[0]["iteration"], "21");
    cairn.refuses("train kalah:4x3 --then unbeatable", "--iterations");
}

#[test]
fn a_run_that_is_killed_again_and_again_ends_with_the_same_network() {
    let cairn = Sandbox::new();
    train_young(&cairn, "kalah:4x3");
    let train = |run: &str, threads: u64| {
        format!(
            "train kalah:4x3 {YOUNG} {QUIET} --until unbeatable --openings 1 --out {run} \
             --threads {threads}"
        )
    };
    for kill in 1..=5 {
        let mut child = cairn.command(&train("killed", 1 + kill % 3)).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(110 * kill));
        child.kill().unwrap();
        child.wait().unwrap();
    }
    let [killed, whole] = [("killed", 3), ("whole", 1)].map(|(run, threads)| {
        assert_eq!(cairn.json(&train(run, threads))["unbeatable"], true);
        std::fs::read(cairn.path(run).join("model.safetensors")).unwrap()
    });
    assert!(killed == whole && cairn.rows("whole/adversary.csv").len() > 1);
}

#[test]
fn a_walk_in_many_calls_ends_as_one_in_a_single_call() {
    let exploit = "exploit kalah:5x3 perfect --seat first";
    let whole = Sandbox::new().json(exploit);
    let (cairn, nodes) = (Sandbox::new(), whole["positions"].as_u64().unwrap() / 4);
    for calls in 1.. {
        let found = cairn.json(&format!("{exploit} --nodes {nodes} --threads {}", 1 + calls % 3));
        if found["verdict"] != "unknown" {
            assert!(found == whole && calls > 2);
            break;
        }
    }
}

#[test]
fn a_lost_line_is_a_record_with_the_losing_move_marked() {
    let cairn = Sandbox::new();
    let found = cairn.json("exploit kalah:4x3 minimax:2 --seat first");
    let marked = found["marked_line"].as_str().unwrap();
    assert_eq!(marked.replace("??", ""), found["line"]);
    let replayed = cairn.lines("replay kalah:4x3 -", marked);
    assert!(replayed[0]["plies"] == marked.split(' ').count() && replayed[0]["winner"] == "second");

    let (through, _) = marked.split_once("??").unwrap();
    let (before, mv) = through.rsplit_once(' ').unwrap_or(("startpos", through));
    let solved = cairn.json(&format!("solve kalah:4x3 '{before}' --moves"));
    let moves = solved["moves"].as_array().unwrap();
    let played = moves.iter().find(|value| value["move"] == mv).unwrap();
    assert!(solved["result"] == "win" && played["result"] != "win");
}
