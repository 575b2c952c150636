//! The behaviour signature: one hash of what Cairn computes. A change that only moves or speeds up
//! code keeps it. `CONTRIBUTING.md` says how to compare two builds.

use crc32fast::Hasher;

use crate::Sandbox;

/// The parts that every processor shares. A commit that means to change one says so.
const RULES: u32 = 0x91b0_34de;
const NETWORKS: u32 = 0xe787_e810;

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

/// Networks and tree search, with two of the players that the manual certifies. `.ci/arm` also
/// runs these on ARM.
const SEARCHES: &[&str] = &[
    "analyse kalah:6x4 builtin@0 --moves",
    "analyse kalah:6x6 builtin@800 --moves",
    "analyse oware builtin@800 --moves",
    "analyse togyzkumalak builtin@200 --moves",
    "analyse nim:3,5,9,13 builtin@100 --moves",
    "analyse halusa mcts:200 --moves",
    "exploit kalah:6x4 builtin@0 --seat first",
    "exploit nim:1,3,5,7,9,11,13 builtin@0 --seat first",
];
const SEARCH_MATCHES: &[&str] =
    &["oware builtin@20 builtin@0 mcts:20", "togyzkumalak builtin@8 level:3"];

/// burn's matrix products round as the processor's instructions do, so these have no pin.
const TRAINED: [&str; 4] =
    ["kalah:4x3", "oware:4x3", "nim:1,3,5,7", "kalah:3x3 --set search.kind=puct"];
const SHORT_RUN: &str = "--iterations 3 --set selfplay.games=200 --set evaluation.pairs=6 \
    --set evaluation.positions=60";

fn signature(simd: &'static str, commands: &[&str], matches: &[&str]) -> u32 {
    let (mut hasher, cairn) = (Hasher::new(), Sandbox::new().with_simd(simd));
    for command in commands {
        let answer = cairn.json(&format!("{command} --threads 1"));
        if command.contains("--seat first") && command.contains('@') {
            assert!(answer["verdict"] == "optimal" && answer["theory"] == "win", "{answer}");
        }
        hasher.update(answer.to_string().as_bytes());
    }
    for players in matches {
        let cairn = Sandbox::new().with_simd(simd);
        cairn.run(&format!("arena {players} --pairs 10 --out t"), "");
        hasher.update((cairn.read("t/games.csv") + &cairn.read("t/matches.csv")).as_bytes());
    }
    hasher.finalize()
}

#[test]
fn the_rules_and_solvers_answer_as_before() {
    let found = signature("", EXACT, EXACT_MATCHES);
    assert_eq!(found, RULES, "the signature is now {found:#010x}");
}

/// Each cap gives the best instructions that this processor has within it.
#[test]
fn networks_give_the_same_bits_with_any_instructions() {
    let is_emulated = std::env::var_os("CAIRN_EMULATED").is_some();
    for simd in &["avx512", "avx2", "sse2"][..if is_emulated { 1 } else { 3 }] {
        let found = signature(simd, SEARCHES, SEARCH_MATCHES);
        assert_eq!(found, NETWORKS, "with {simd} the signature is now {found:#010x}");
    }
}

#[test]
#[ignore = "slow"]
fn the_third_certified_player_holds_with_any_instructions() {
    let model = concat!(env!("CARGO_MANIFEST_DIR"), "/models/kalah-6x3.safetensors");
    for simulations in [0, 800] {
        let command = format!("exploit kalah:6x3 '{model}@{simulations}' --seat first");
        assert_eq!(signature("", &[&command], &[]), signature("sse2", &[&command], &[]));
    }
}

#[test]
fn a_run_is_the_same_with_any_instructions() {
    let [best, least] = ["", "sse2"].map(|simd| {
        let mut hasher = Hasher::new();
        for game in TRAINED {
            let cairn = Sandbox::new().with_simd(simd);
            cairn.run(&format!("train {game} --out run {SHORT_RUN}"), "");
            let (weights, logs) = crate::training::outcome(&cairn, "run");
            hasher.update(&weights);
            hasher.update(logs.as_bytes());
        }
        hasher.finalize()
    });
    println!("The signature of training is {best:08x}");
    assert_eq!(best, least);
}

#[test]
fn an_unknown_cap_is_refused() {
    Sandbox::new()
        .with_simd("avx")
        .refuses("games", "CAIRN_SIMD is sse2, avx2 or avx512, not `avx`");
}
