//! The behaviour signature: one hash of what Cairn computes. A change that only moves or speeds up
//! code keeps it. `docs/architecture.md` says how to compare two builds.

use crc32fast::Hasher;

use crate::Sandbox;

/// The part that every processor shares. A commit that means to change it says so.
const PORTABLE: u32 = 0xe1c8_3c76;

/// Rules, solvers, minimax and random streams, which use whole numbers alone.
const EXACT: &[&str] = &[
    "perft kalah:6x4 7",
    "perft togyzkumalak 4",
    "perft chisolo 5",
    "solve kalah:5x3 --moves",
    "solve kalah:6x6 --nodes 50000",
    "solve awari:3x2 --moves",
    "solve oware:2x3 --nodes 200000",
    "solve nim:7,9,9:take=2,5,6:misere --moves",
    "analyse oware minimax:9",
    "analyse kalah:4x4 perfect",
    "exploit kalah:4x3 minimax:5 --seat first",
    "exploit nim:1,3,5,7 perfect --seat second",
];
const EXACT_MATCHES: &[&str] = &[
    "kalah:4x3 minimax:3 perfect random",
    "oware minimax:4 minimax:2 random",
    "togyzkumalak minimax:2 random",
    "congkak minimax:2 random",
];

/// Networks and tree search, which round as the processor's instructions do.
const TRAINED: [&str; 3] = ["kalah:4x3", "oware:4x3", "nim:1,3,5,7"];
const SHORT_RUN: &str = "--iterations 3 --set selfplay.games=200 --set evaluation.pairs=6 \
    --set evaluation.positions=60";
const ROUNDED: &[&str] = &[
    "analyse kalah:6x4 builtin@0",
    "analyse kalah:6x6 builtin@800",
    "analyse oware builtin@800",
    "analyse togyzkumalak builtin@200",
    "analyse nim:3,5,9,13 builtin@100",
    "analyse halusa mcts:200",
    "eval kalah:6x4 builtin@30 --count 200 --stones 16",
];
const ROUNDED_MATCHES: &[&str] = &["oware builtin@20 builtin@0 mcts:20"];

fn add_answers(hasher: &mut Hasher, commands: &[&str]) {
    let cairn = Sandbox::new();
    for command in commands {
        hasher.update(cairn.json(&format!("{command} --threads 1")).to_string().as_bytes());
    }
}

fn add_matches(hasher: &mut Hasher, matches: &[&str]) {
    for players in matches {
        let cairn = Sandbox::new();
        cairn.run(&format!("arena {players} --pairs 10 --out t"), "");
        hasher.update((cairn.read("t/games.csv") + &cairn.read("t/matches.csv")).as_bytes());
    }
}

#[test]
fn the_signature_is_unchanged() {
    let mut hasher = Hasher::new();
    add_answers(&mut hasher, EXACT);
    add_matches(&mut hasher, EXACT_MATCHES);
    let portable = hasher.clone().finalize();

    add_answers(&mut hasher, ROUNDED);
    add_matches(&mut hasher, ROUNDED_MATCHES);
    for game in TRAINED {
        let cairn = Sandbox::new();
        cairn.run(&format!("train {game} --out run {SHORT_RUN}"), "");
        let (weights, logs) = crate::training::outcome(&cairn, "run");
        hasher.update(&weights);
        hasher.update(logs.as_bytes());
    }
    println!("Signature {:08x}, portable part {portable:08x}", hasher.finalize());
    assert_eq!(portable, PORTABLE, "the rules, a solver or minimax now answer differently");
}
