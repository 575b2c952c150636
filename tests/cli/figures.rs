//! Figures that say what they were measured on.

use std::fs;
use std::path::Path;

use crate::fixtures::copy;
use crate::training::train;
use crate::{Sandbox, TINY};

pub fn with_cases() -> Sandbox {
    let cairn = Sandbox::new();
    copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases"), &cairn.path(""));
    cairn
}

#[test]
fn the_positions_that_happen_to_be_solved_give_no_figure() {
    let cairn = Sandbox::new();
    let output =
        cairn.feed("eval congkak minimax:1 --count 60 --stones 40 --nodes 5000 --json", "");
    assert!(output.status.code() == Some(1) && output.stdout.is_empty());
    assert!(String::from_utf8_lossy(&output.stderr).contains("the rest are the easy ones"));

    let insisting = "--set evaluation.stones=98 --set evaluation.nodes=5000";
    train(&cairn, &format!("congkak --iterations 0 {insisting} --out run"));
    assert!(cairn.json("status run")["accuracy"].is_null());
}

#[test]
fn a_checkpoint_meets_the_one_before_it_and_the_bands_cover_a_direct_match() {
    let cairn = Sandbox::new();
    let small = "--set net.width=64 --set net.depth=1 --set selfplay.games=64 \
        --set train.batch=128 --set evaluation.simulations=4 --set evaluation.opponents=random";
    cairn.run(&format!("train oware {small} --iterations 16 --out run"), "");
    let (matches, chart) = (cairn.rows("run/arena.csv"), cairn.rows("run/charts/elo.csv"));
    let band = |iteration: u32| -> [f64; 3] {
        let point = chart.iter().find(|row| row["iterations"] == format!("{iteration}.0")).unwrap();
        ["low", "high", "value"].map(|end| point[end].parse().unwrap())
    };
    for (earlier, later) in [(8, 12), (12, 16)] {
        let opponent = format!("iteration {earlier}");
        let mut own = matches.iter().filter(|row| row["iteration"] == later.to_string());
        assert!(own.any(|row| row["opponent"] == opponent));

        let [a, b] =
            [later, earlier].map(|n| format!("run/checkpoints/model-{n:06}.safetensors@4"));
        let direct = &cairn.json(&format!("arena oware {a} {b} --pairs 100"))["matches"][0];
        let [wins, draws, losses] =
            ["wins", "draws", "losses"].map(|count| direct[count].as_f64().unwrap());
        let gain = 400.0 * ((wins + draws / 2.0) / (losses + draws / 2.0)).log10();
        let (from, to) = (band(earlier), band(later));
        assert!((to[0] - from[1]..to[1] - from[0]).contains(&gain), "{from:?} {to:?} {gain}");
        // Each of the two estimates has a standard error of about 30.
        assert!((to[2] - from[2] - gain).abs() < 120.0, "{from:?} {to:?} {gain}");
    }
}

#[test]
fn a_test_sets_margins_are_used_and_a_later_format_is_refused() {
    let cairn = with_cases();
    cairn.run("testset kalah:4x3 --count 50 --out set.csv", "");
    let eval = "eval kalah:4x3 perfect --positions";
    assert_eq!(cairn.json(&format!("{eval} set.csv"))["accuracy"], 1.0);
    // With every margin reversed, the best moves look like the worst.
    let mut reversed = Vec::new();
    for line in cairn.read("set.csv").lines() {
        reversed.push(match line.split_once("S,").or(line.split_once("N,")) {
            Some((_, margins)) => {
                let negated = |margin: &str| (-margin.parse::<i32>().unwrap()).to_string();
                let negated: Vec<String> = margins.split(' ').map(negated).collect();
                format!("{}{}", line.strip_suffix(margins).unwrap(), negated.join(" "))
            }
            None => line.to_owned(),
        });
    }
    cairn.write("reversed.csv", reversed.join("\n"));
    assert_eq!(cairn.json(&format!("{eval} reversed.csv"))["accuracy"], 0.0);
    cairn.refuses(&format!("{eval} later-testset.csv"), "format version 2");
}

#[test]
fn eval_and_testset_replace_no_file_of_another_kind() {
    let cairn = Sandbox::new();
    cairn.run("testset kalah:4x3 --count 50 --out set.csv", "");
    train(&cairn, "kalah:4x3 --iterations 0 --out run");
    let files =
        || ["set.csv", "run/model.safetensors"].map(|name| fs::read(cairn.path(name)).unwrap());
    let before = files();
    let eval = "eval kalah:4x3 random --positions";
    cairn.refuses(&format!("{eval} set.csv --mistakes ./set.csv"), "is an input");
    let eval = format!("{eval} set.csv --mistakes");
    cairn.refuses(&format!("{eval} run/model.safetensors"), "not a file of mistakes");
    cairn.refuses("eval kalah:4x3 random --mistakes set.csv", "will not overwrite it");
    cairn.refuses("testset kalah:4x3 --out set.csv", "will not overwrite");
    assert!(files() == before);

    for _ in 0..2 {
        cairn.run(&format!("{eval} mistakes.csv"), "");
        assert!(!cairn.rows("mistakes.csv").is_empty());
    }
    // The work would fail for want of nodes, so these are found before it.
    for command in ["eval congkak random --nodes 1 --mistakes", "testset congkak --nodes 1 --out"] {
        let output = cairn.feed(&format!("{command} set.csv/below.csv"), "");
        assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"), "{command}");
    }
}

#[test]
fn options_with_no_effect_are_refused() {
    let cairn = Sandbox::new();
    cairn.run("testset kalah:4x3 --count 5 --out set.csv", "");
    for (arguments, reason) in [
        ("eval kalah:6x4 random --time 1s", "come with their margins"),
        ("eval kalah:4x3 random --positions set.csv --nodes 9", "come with their margins"),
        ("sweep kalah:3x2 --iterations 1 --one-at-a-time", "--vary"),
        ("sweep kalah:3x2 --iterations 1 --methods default --preset alphazero", "--preset"),
    ] {
        cairn.refuses(arguments, reason);
    }
}

#[test]
fn status_reads_logs_in_any_order() {
    let cairn = with_cases();
    let status = cairn.json("status sorted-log");
    assert!(status["iteration"] == 3 && status["seconds"] == 0.651, "{status}");
    let rows = cairn.rows("sorted-log/accuracy.csv");
    let mut last = rows.iter().filter(|row| row["iteration"] == "3" && row["group"] == "all");
    let alone = last.find(|row| row["simulations"] == "0").unwrap();
    assert_eq!(status["accuracy"], alone["accuracy"].parse::<f64>().unwrap());
}

#[test]
fn status_and_the_report_show_the_adversarys_rounds() {
    let cairn = with_cases();
    assert!(cairn.json("status sorted-log")["adversary"].is_null());
    let mut log = String::from("iteration,verdict,examined,positions,corrections\n");
    for (row, sentence) in [
        ("1,too_large,9000,,\n", "iteration 1, the adversary found no strategy within 9,000"),
        ("2,corrected,4000,700,12\n", "corrected 12 moves in a strategy of 700 positions"),
        ("3,unbeatable,3000,650,0\n", "iteration 3, no defence beat the network"),
    ] {
        log += row;
        cairn.write("sorted-log/adversary.csv", &log);
        let (shown, _) = cairn.run("status sorted-log", "");
        assert!(shown.contains(sentence), "{shown}");
    }
    assert_eq!(cairn.json("status sorted-log")["adversary"]["verdict"], "unbeatable");
    cairn.run("report sorted-log --out page", "");
    assert_eq!(cairn.rows("page/charts/adversary.csv").len(), 7);
}

#[test]
fn the_time_for_a_run_covers_its_evaluations() {
    // Neither evaluation would end within a day: one is slow to play, and the other to solve.
    let slow = [
        "kalah:6x6 --set evaluation.opponents=random,minimax:40 --set evaluation.nodes=1e15",
        "kalah:6x6 --set evaluation.stones=72 --set evaluation.nodes=1e15 --set evaluation.pairs=0",
    ];
    for settings in slow {
        let cairn = Sandbox::new();
        let (_, notes) = cairn.run(&format!("train {TINY} {settings} --for 200ms --out run"), "");
        assert!(notes.contains("no time to finish evaluating iteration 0"), "{notes}");
        assert!(cairn.path("run/checkpoints/model-000000.safetensors").exists());
        assert!(cairn.path("run/model.safetensors").exists());
        assert!(
            cairn.rows("run/arena.csv").is_empty() && cairn.rows("run/accuracy.csv").is_empty()
        );
    }
}
