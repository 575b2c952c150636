use std::collections::BTreeSet;
use std::fs;

use crate::{Sandbox, TINY};

pub fn train(cairn: &Sandbox, arguments: &str) -> String {
    cairn.run(&format!("train {TINY} {arguments}"), "").1
}

/// A run's model and logs, without the columns that measure the machine.
pub fn outcome(cairn: &Sandbox, run: &str) -> (Vec<u8>, String) {
    let mut metrics = cairn.rows(&format!("{run}/metrics.csv"));
    metrics
        .iter_mut()
        .for_each(|row| row.retain(|name, _| !name.contains("second") && !name.contains("memory")));
    let [arena, accuracy] =
        ["arena", "accuracy"].map(|log| cairn.read(&format!("{run}/{log}.csv")));
    (
        fs::read(cairn.path(run).join("model.safetensors")).unwrap(),
        format!("{metrics:?}{arena}{accuracy}"),
    )
}

#[test]
fn threads_and_resuming_change_nothing_but_the_seed_does() {
    for game in ["kalah:4x2", "nim:1,3,5"] {
        let cairn = Sandbox::new();
        train(&cairn, &format!("{game} --iterations 5 --threads 1 --out whole"));
        train(&cairn, &format!("{game} --iterations 5 --threads 2 --out reseeded --seed 2"));
        for (total, threads) in [(0, 2), (2, 3), (3, 64), (5, 2), (3, 1)] {
            train(&cairn, &format!("{game} --iterations {total} --threads {threads} --out parts"));
        }
        assert!(outcome(&cairn, "whole") == outcome(&cairn, "parts"));
        assert!(outcome(&cairn, "whole").0 != outcome(&cairn, "reseeded").0);
        train(&cairn, "whole/config.toml --iterations 5 --out copy");
        assert!(outcome(&cairn, "whole") == outcome(&cairn, "copy"));
    }
}

#[test]
fn nim_is_learned_and_then_certified() {
    let cairn = Sandbox::new();
    let (game, run) = ("nim:1,3,5,7,9", "runs/nim-1-3-5-7-9");
    cairn.run(&format!("train {game} --iterations 0"), "");
    let refuted = cairn.json(&format!("exploit {game} {run}@0 --seat first"));
    assert_eq!(refuted["verdict"], "exploitable");
    assert_eq!(
        cairn.lines(&format!("replay {game} -"), refuted["line"].as_str().unwrap())[0]["winner"],
        "second"
    );

    cairn.run(&format!("train {game} --iterations 4"), "");
    assert_eq!(cairn.json(&format!("exploit {game} {run}@0 --seat first"))["verdict"], "optimal");
    let evaluation = cairn.json(&format!("eval {game} {run}@0"));
    assert!(
        evaluation["positions"] == 3839 && evaluation["accuracy"].as_f64() > Some(0.995),
        "{evaluation}"
    );
    let matches = cairn.rows(&format!("{run}/arena.csv"));
    let last = matches.iter().rfind(|row| row["opponent"] == "perfect").unwrap();
    assert_eq!((&matches[0]["iteration"][..], &last["converted"]), ("0", &last["won_starts"]));
    assert!(matches.iter().any(|row| row["opponent"].starts_with("iteration ")));
    for chart in [
        "accuracy",
        "elo",
        "strength",
        "seats",
        "conversion",
        "losses",
        "speed",
        "heap-vectors",
        "value-map",
    ] {
        assert!(
            ["svg", "png", "csv"]
                .iter()
                .all(|form| cairn.path(&format!("{run}/charts/{chart}.{form}")).exists()),
            "{chart}"
        );
    }
}

#[test]
fn kalah_is_learned_alike_in_both_seats() {
    let cairn = Sandbox::new();
    cairn.run("train kalah:4x3 --iterations 20 --out run --set net.width=64 --set train.batch=256 --set evaluation.positions=0", "");
    let evaluation = cairn.json("eval kalah:4x3 run@0 --count 3000");
    let accuracy = |seat: usize| evaluation["seats"][seat]["accuracy"].as_f64().unwrap();
    assert!(accuracy(0) > 0.85 && (accuracy(0) - accuracy(1)).abs() < 0.06, "{evaluation}");
}

#[test]
fn oware_and_togyzkumalak_are_learned() {
    let small = "--set net.width=64 --set net.depth=1 --set selfplay.games=64 \
        --set train.batch=128 --set train.shards=2 --set evaluation.pairs=0";
    for game in ["oware", "togyzkumalak"] {
        let cairn = Sandbox::new();
        let wins_after = |iterations: u32| {
            cairn.run(&format!("train {game} {small} --iterations {iterations} --out run"), "");
            let result = cairn.json(&format!("arena {game} run@0 random --pairs 100"));
            result["matches"][0]["wins"].as_u64().unwrap()
        };
        let (before, after) = (wins_after(0), wins_after(16));
        assert!(after >= 165 && after >= before + 30, "{game}: {before}, then {after} of 200");
    }
}

#[test]
fn evaluation_changes_no_weight() {
    let without = "--set evaluation.pairs=0 --set evaluation.positions=0";
    for game in ["kalah:4x2", "nim:1,3,5"] {
        let cairn = Sandbox::new();
        train(&cairn, &format!("{game} --iterations 4 --out watched"));
        train(&cairn, &format!("{game} --iterations 4 --out alone {without}"));
        for log in ["arena.csv", "accuracy.csv"] {
            assert!(!cairn.rows(&format!("watched/{log}")).is_empty());
            assert!(cairn.rows(&format!("alone/{log}")).is_empty());
        }
        assert!(outcome(&cairn, "watched").0 == outcome(&cairn, "alone").0);
    }
}

#[test]
fn stages_keep_their_bounds_as_the_test_set_grows() {
    // A part of the shipped set, and a sample that doubles at iteration 64.
    for (game, iterations, stages) in [("kalah:6x4", 0, 5), ("nim:9,9,9,9,9,9,9", 64, 3)] {
        let cairn = Sandbox::new();
        train(&cairn, &format!("{game} --iterations {iterations} --out run"));
        let groups = cairn.rows("run/accuracy.csv").into_iter().map(|row| row["group"].clone());
        let names: BTreeSet<String> = groups.filter(|group| group.ends_with("stones")).collect();
        assert!((2..=stages).contains(&names.len()), "{names:?}");
    }
}

#[test]
fn no_run_or_other_folder_is_overwritten() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 1 --out run");
    let before = (outcome(&cairn, "run"), cairn.read("run/config.toml"));
    cairn.refuses("train kalah:3x3 --iterations 2 --out run", "game = \"kalah:3x2\"");
    cairn.refuses(
        "train kalah:3x2 --iterations 2 --out run --seed 5 --set net.width=8",
        "net.width = 16, not 8; seed = 1, not 5",
    );
    cairn.refuses("train kalah:3x2 --iterations 2 --out run/charts", "will not overwrite");
    fs::remove_dir_all(cairn.path("run/checkpoints")).unwrap();
    cairn.refuses("train kalah:3x2 --iterations 2 --out run", "will not overwrite");
    assert!(before == (outcome(&cairn, "run"), cairn.read("run/config.toml")));
    fs::remove_file(cairn.path("run/metrics.csv")).unwrap();
    cairn.refuses("train kalah:3x2 --iterations 2 --out run", "will not overwrite");
}

#[test]
fn a_damaged_checkpoint_and_a_torn_line_cost_one_checkpoint() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 4 --out whole");
    train(&cairn, "kalah:3x2 --iterations 2 --out hurt");
    train(&cairn, "kalah:3x2 --iterations 3 --out hurt");
    cairn.write("hurt/checkpoints/state-000003.bin", "cairnrun");
    cairn.write("hurt/metrics.csv", cairn.read("hurt/metrics.csv") + "4,0.2,13");
    assert!(
        train(&cairn, "kalah:3x2 --iterations 4 --out hurt")
            .contains("falling back to iteration 2")
    );
    assert!(outcome(&cairn, "whole") == outcome(&cairn, "hurt"));
}

#[test]
fn a_changed_setting_is_applied_and_logged() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 1 --out run");
    cairn.run("train kalah:3x2 --iterations 2 --out run --set selfplay.games=7", "");
    assert_eq!(cairn.rows("run/metrics.csv")[2]["games"], "7");
    assert_eq!(
        cairn.read("run/changes.csv"),
        "iteration,setting,from,to\n1,selfplay.games,130,7\n"
    );
}

#[test]
fn a_failed_chart_does_not_stop_training() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 0 --out run");
    fs::remove_dir_all(cairn.path("run/charts")).unwrap();
    cairn.write("run/charts", "a file where the folder belongs");
    assert!(
        train(&cairn, "kalah:3x2 --iterations 3 --out run").contains("the charts were not drawn")
    );
    assert_eq!(cairn.rows("run/metrics.csv").len(), 4);
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_and_the_same_command_resumes() {
    use std::io::{BufRead, BufReader};

    let cairn = Sandbox::new();
    let mut child =
        cairn.command(&format!("train kalah:4x2 --out stopped {TINY}")).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(progress.any(|line| line.starts_with("iteration 2 ") && line.contains("sims/s")));
    cairn.refuses("train kalah:4x2 --out stopped", "another cairn is training");
    crate::interrupt(&child);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"Stopped and saved"));

    let total = cairn.rows("stopped/metrics.csv").len() + 1;
    for run in ["stopped", "whole"] {
        train(&cairn, &format!("kalah:4x2 --iterations {total} --out {run}"));
    }
    assert!(outcome(&cairn, "whole") == outcome(&cairn, "stopped"));
}

#[test]
fn a_sweep_resumes_and_each_of_its_runs_is_what_train_makes() {
    let cairn = Sandbox::new();
    let sweep = format!("sweep kalah:3x2 {TINY} --vary net.depth=0,1 --out s");
    cairn.refuses(&format!("{sweep} --vary train.reuse=1,0 --iterations 1"), "train.reuse");
    assert!(!cairn.path("s").exists());
    cairn.run(&format!("{sweep} --seeds 1 --iterations 1"), "");
    let runs = cairn.lines(&format!("{sweep} --iterations 2 --jobs 3"), "");
    assert!(
        runs.len() == 4 && runs.iter().all(|run| run["iteration"] == 2 && run["accuracy"].is_f64())
    );
    assert!(cairn.read("s/report.html").contains("net.depth=1 (2 seeds)"));
    train(&cairn, "kalah:3x2 --set net.depth=0 --iterations 2 --out alone");
    assert!(outcome(&cairn, "alone") == outcome(&cairn, "s/net-depth-0"));
    let (table, notes) = cairn.run(&format!("{sweep} --for 1ms"), "");
    assert!(table.contains("net.depth=1") && !notes.contains("Run "), "{notes}");
}

#[test]
fn a_run_that_fails_stops_the_other_jobs_of_its_sweep() {
    let cairn = Sandbox::new();
    let sweep = format!("sweep kalah:3x2 {TINY} --out s --jobs 2");
    cairn.run(&format!("{sweep} --iterations 1"), "");
    let lock = fs::File::open(cairn.path("s/base-seed-2/.lock")).unwrap();
    lock.lock().unwrap();
    let output = cairn.feed(&format!("{sweep} --for 1h"), "");
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("base-seed-2"));
}
