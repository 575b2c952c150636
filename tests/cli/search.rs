//! The search of a model that plays.

use cairn::game::{Game, Stream};
use cairn::{Limits, Player, Position, Solver, SolverConfig, load_player};
use cairn_core::Purpose;
use cairn_testkit::{kalah, mancala, nim};

use crate::Sandbox;

/// About the nodes that a timed search visits in 5 ms. With a count, the test is not timed.
const NODES_IN_5_MS: u64 = 1000;

fn solver<G: Game>(game: &G) -> Solver<G> {
    Solver::with_config(game, SolverConfig::with_memory(1 << 26))
}

/// A position with the final margin after each of its moves.
struct Ending<G: Game> {
    position: Position<G>,
    margins: Vec<(String, i32)>,
}

impl<G: Game> Ending<G> {
    /// The margin after the best move, and after the player's.
    fn best_and_kept(&self, player: &Player<G>, limits: &Limits) -> (i32, i32) {
        let played = player.search(&self.position, limits).unwrap().best_move;
        let best = self.margins.iter().map(|(_, margin)| *margin).max().unwrap();
        (best, self.margins.iter().find(|(name, _)| *name == played).unwrap().1)
    }
}

/// Solved positions from random games, with at most `stones` left and moves that differ.
fn endings<G: Game>(solver: &Solver<G>, stones: u32, count: usize, seed: u64) -> Vec<Ending<G>> {
    let game = solver.game();
    let mut random = Stream::new(seed, Purpose::Openings, &[]);
    let mut endings = Vec::new();
    while endings.len() < count {
        let mut line = Position::start(game);
        while line.ending().is_none() && game.stones_in_play(line.state()) > stones {
            line.push(random.pick(&line.legal_moves()));
        }
        if line.ending().is_some() {
            continue;
        }
        let position = Position::new(game, *line.state());
        let moves = solver.solve_moves(&position, &Limits::nodes(20_000)).unwrap().moves.unwrap();
        let mut margins = Vec::new();
        for solved in &moves {
            let result = solved.value.result.map(|result| result.sign());
            let margin =
                if game.score(line.state()).is_some() { solved.value.margin } else { result };
            margins.extend(margin.map(|margin| (solved.name.clone(), margin)));
        }
        if margins.len() == moves.len() && margins.iter().any(|other| other.1 != margins[0].1) {
            endings.push(Ending { position, margins });
        }
    }
    endings
}

fn gives_away_no_more_than_the_network_alone<G: Game>(game: &G, stones: u32, seed: u64) {
    let solver = solver(game);
    let endings = endings(&solver, stones, 300, seed);
    let given_away = |spec: &str, limits: Limits| -> i32 {
        let player = load_player(&solver, spec).unwrap();
        let margins = endings.iter().map(|ending| ending.best_and_kept(&player, &limits));
        margins.map(|(best, kept)| best - kept).sum()
    };
    let alone = given_away("builtin@0", Limits::NONE);
    let searched = [
        given_away("builtin@100", Limits::NONE),
        given_away("builtin@2000", Limits::NONE),
        given_away("builtin@1h", Limits::nodes(NODES_IN_5_MS)),
    ];
    assert!(searched.iter().all(|&lost| lost <= alone), "{}: {searched:?} {alone}", game.id());
}

#[test]
fn search_gives_away_no_more_stones_than_the_network_alone() {
    gives_away_no_more_than_the_network_alone(&kalah("kalah:6x4"), 8, 1);
    gives_away_no_more_than_the_network_alone(&kalah("kalah:6x4"), 12, 2);
    gives_away_no_more_than_the_network_alone(&kalah("kalah:6x6"), 10, 3);
    gives_away_no_more_than_the_network_alone(&mancala("oware"), 4, 4);
}

fn keeps_won_positions<G: Game>(game: &G, stones: u32) {
    let solver = solver(game);
    let player = load_player(&solver, "builtin@1h").unwrap();
    let mut at_stake = 0;
    for ending in endings(&solver, stones, 200, 5) {
        let (best, kept) = ending.best_and_kept(&player, &Limits::nodes(NODES_IN_5_MS));
        assert!(best <= 0 || kept > 0, "{:?}", ending.position);
        at_stake += usize::from(best > 0 && ending.margins.iter().any(|other| other.1 <= 0));
    }
    assert!(at_stake >= 20, "{}: {at_stake}", game.id());
}

#[test]
fn the_timed_search_keeps_won_positions() {
    keeps_won_positions(&kalah("kalah:6x4"), 14);
    keeps_won_positions(&nim("nim:3,5,7,9"), 14);
}

#[test]
fn the_margin_decides_among_moves_with_one_result() {
    let cairn = Sandbox::new();
    let positions = include_str!("../cases/lost-ending.txt");
    for player in ["builtin@0", "builtin@100", "builtin@800", "builtin@50ms"] {
        let answers = cairn.lines(&format!("analyse kalah:6x4 {player} --positions -"), positions);
        assert_eq!([&answers[0]["move"], &answers[1]["move"]], ["1", "5"], "{player}");
    }
}

#[test]
fn a_short_timed_search_finds_the_move_that_the_network_misses() {
    let solver = solver(&kalah("kalah:6x4"));
    let search = |spec: &str, position: &str| {
        let position = Position::parse(solver.game(), position).unwrap();
        let player = load_player(&solver, spec).unwrap();
        player.search(&position, &Limits::nodes(20_000)).unwrap().best_move
    };
    let missed = "1-1-0-0-7-0-2-1-0-4-9-3-10-10-S";
    assert_eq!([search("builtin@0", missed), search("builtin@1h", missed)], ["5", "2"]);
    assert_eq!(search("builtin@1h", "4-1-2-4-6-7-1-3-2-1-0-0-12-5-S"), "5");
}

/// The most memory that an engine has had by the time that it answers `go`.
#[cfg(target_os = "linux")]
fn peak_megabytes(game_and_player: &str, go: &str) -> u64 {
    use std::io::{BufRead, BufReader, Write};

    let cairn = Sandbox::new();
    let mut engine = cairn.command(&format!("engine {game_and_player}")).spawn().unwrap();
    writeln!(engine.stdin.as_ref().unwrap(), "{go}").unwrap();
    let output = BufReader::new(engine.stdout.take().unwrap());
    let (answered, answer) = std::sync::mpsc::channel();
    std::thread::spawn(move || answered.send(output.lines().next()));
    let line = answer.recv_timeout(std::time::Duration::from_secs(120));
    let status = std::fs::read_to_string(format!("/proc/{}/status", engine.id()));
    engine.kill().unwrap();
    engine.wait().unwrap();
    assert!(line.unwrap().unwrap().unwrap().starts_with("info depth"));
    let status = status.unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() / 1000
}

#[test]
#[cfg(target_os = "linux")]
fn memory_follows_the_search_and_not_the_time_allowed() {
    let alone = peak_megabytes("oware builtin@0", "go");
    assert!(peak_megabytes("oware builtin@1h", "go nodes 10") < alone + 20);
}

#[test]
fn an_option_with_no_effect_is_refused_with_the_reason() {
    let cairn = Sandbox::new();
    for (arguments, reason) in [
        ("nim:1,2,3 builtin@5ms,temperature=1", "a timed search always plays its best move"),
        ("kalah:6x4 level:8,temperature=1", "a timed search always plays its best move"),
        ("kalah:6x4 builtin@100,threads=2", "only a timed model"),
        ("kalah:6x4 builtin@0,cpuct=2", "the network alone does not search"),
        ("kalah:6x4 builtin@level3,Margin-Weight=2", "the network alone does not search"),
        ("kalah:6x4 builtin@1,temperature=1", "one simulation"),
        ("kalah:6x4 builtin@9,greed=1,mixmax=0", "mixmax is given twice"),
        ("nim:1,2,3 builtin@100,margin_weight=2", "keeps no score"),
        ("kalah:6x4 minimax:2,temperature=1", "only a model takes options"),
        ("kalah:6x4 mcts:20,cpuct=1", "only a model takes options"),
        ("kalah:6x4 random,blunders=1", "only a model takes options"),
        ("kalah:6x4 builtin,cpuct=1", "they follow its effort"),
        ("kalah:6x4 minimax:2 --engine-time 1s", "without a uci: player"),
        ("kalah:6x4 minimax:2 --engine-depth 3", "without a uci: player"),
    ] {
        cairn.refuses(&format!("arena {arguments} minimax:1"), reason);
    }
    for player in ["builtin@0,temperature=1", "builtin@1ms,threads=1,cpuct=2", "level:2,blunders=0"]
    {
        assert!(cairn.json(&format!("analyse kalah:6x4 {player}"))["move"].is_string());
    }
}

#[test]
fn an_engine_offers_only_the_options_that_have_an_effect() {
    let script = "uci\nsetoption name temperature value 1\n";
    let (output, _) = Sandbox::new().run("engine kalah:6x4 builtin@1h", script);
    assert!(output.contains("option name threads") && !output.contains("option name temperature"));
    assert!(output.contains("error: temperature has no effect"), "{output}");
}
