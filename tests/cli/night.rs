//! What can happen to a run while nobody watches.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::Duration;

use rand::{RngExt, SeedableRng};
use rustix::process::{Pid, Signal, kill_process};

use crate::training::{outcome, train};
use crate::{CAIRN, Sandbox, TINY};

/// The newest iteration that has a state file.
fn committed(cairn: &Sandbox, run: &str) -> Option<u64> {
    let files =
        std::fs::read_dir(cairn.path(run).join("checkpoints")).into_iter().flatten().flatten();
    files
        .filter_map(|file| {
            file.file_name().to_str()?.strip_prefix("state-")?.strip_suffix(".bin")?.parse().ok()
        })
        .max()
}

fn wait_for(cairn: &Sandbox, run: &str, iteration: u64, child: &mut Child) {
    while committed(cairn, run) < Some(iteration) {
        assert!(child.try_wait().unwrap().is_none(), "the run ended early");
        std::thread::sleep(Duration::from_millis(1));
    }
}

/// `CAIRN_KILLS=100` makes this the full trial.
#[test]
fn a_run_that_is_killed_at_random_moments_ends_as_an_unbroken_one() {
    let kills = std::env::var("CAIRN_KILLS").map_or(8, |kills| kills.parse().unwrap());
    let (cairn, mut random) = (Sandbox::new(), rand::rngs::StdRng::seed_from_u64(1));
    let game = "kalah:4x2 --set train.buffer=9000 --set evaluation.interval=3 \
        --set growth.start=3000 --set growth.steps=2 --set growth.width=4 --set growth.layers=1";
    let mut vouched = String::new();
    for _ in 0..kills {
        let mut child =
            cairn.command(&format!("train {TINY} {game} --out killed")).spawn().unwrap();
        // The first commit of a call is followed by slow charts, so some kills wait past those.
        let commits = random.random_range(0..3);
        if commits > 0 {
            wait_for(
                &cairn,
                "killed",
                committed(&cairn, "killed").unwrap_or(0) + commits,
                &mut child,
            );
        }
        std::thread::sleep(Duration::from_micros(random.random_range(0..60_000)));
        child.kill().unwrap();
        child.wait().unwrap();
        // A repeated iteration would have other times in its row.
        if let Some(iteration) = committed(&cairn, "killed") {
            let log = cairn.read("killed/metrics.csv");
            assert!(log.starts_with(&vouched));
            vouched = log.split_inclusive('\n').take(iteration as usize + 2).collect();
        }
    }
    let total = committed(&cairn, "killed").unwrap() + 2;
    for run in ["killed", "whole"] {
        train(&cairn, &format!("{game} --iterations {total} --out {run}"));
    }
    assert!(cairn.read("killed/metrics.csv").starts_with(&vouched));
    assert!(outcome(&cairn, "whole") == outcome(&cairn, "killed"));
}

#[test]
fn term_and_hangup_stop_cleanly_even_after_the_output_has_closed() {
    let cairn = Sandbox::new();
    for (signal, iteration) in [(Signal::TERM, 3), (Signal::HUP, 1)] {
        let run = format!("run-{iteration}");
        let mut child =
            cairn.command(&format!("train kalah:4x2 {TINY} --out {run}")).spawn().unwrap();
        BufReader::new(child.stderr.take().unwrap()).lines().next();
        drop(child.stdout.take());
        wait_for(&cairn, &run, iteration, &mut child);
        kill_process(Pid::from_child(&child), signal).unwrap();
        assert!(child.wait().unwrap().success());
        let last = committed(&cairn, &run).unwrap();
        assert_eq!(cairn.rows(&format!("{run}/metrics.csv")).len() as u64, last + 1);
    }
}

#[test]
fn a_write_that_the_system_refuses_is_explained_and_costs_nothing() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:4x2 --iterations 3 --out whole");
    train(&cairn, "kalah:4x2 --iterations 1 --out full");
    let script = format!("ulimit -f 40; exec '{CAIRN}' train kalah:4x2 --iterations 3 --out full");
    let mut shell = cairn_testkit::command("sh");
    shell
        .args(["-c", &script])
        .current_dir(cairn.path(""))
        .env("XDG_CACHE_HOME", cairn.path("cache"));
    let output = shell.stdin(Stdio::null()).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.code() == Some(1) && message.contains("error: cannot write full/"),
        "{message}"
    );
    train(&cairn, "kalah:4x2 --iterations 3 --out full");
    assert!(outcome(&cairn, "whole") == outcome(&cairn, "full"));
}

#[test]
fn a_committed_row_that_is_torn_and_lost_settings_come_back_from_the_checkpoint() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 4 --out whole");
    train(&cairn, "kalah:3x2 --iterations 2 --out hurt");
    for log in ["hurt/metrics.csv", "hurt/arena.csv"] {
        let text = cairn.read(log);
        cairn.write(log, format!("{}\0\0\0", &text[..text.len() - 25]));
    }
    std::fs::remove_file(cairn.path("hurt/config.toml")).unwrap();
    cairn.run("train kalah:3x2 --iterations 4 --out hurt", "");
    assert!(outcome(&cairn, "whole") == outcome(&cairn, "hurt"));
}

#[test]
fn a_log_that_is_saved_over_during_a_run_loses_no_row_and_no_edit() {
    let cairn = Sandbox::new();
    let mut child = cairn.command(&format!("train kalah:3x2 {TINY} --out run")).spawn().unwrap();
    wait_for(&cairn, "run", 1, &mut child);
    let edited = "Iteration;Seconds;my note\r\n0;0,1;hello\r\nAverage;0,1\r\n";
    cairn.write("saved", edited);
    std::fs::rename(cairn.path("saved"), cairn.path("run/metrics.csv")).unwrap();
    wait_for(&cairn, "run", committed(&cairn, "run").unwrap() + 3, &mut child);
    crate::interrupt(&child);
    assert!(child.wait().unwrap().success());
    let rows = cairn.rows("run/metrics.csv");
    assert!(
        rows.len() > 4
            && (0..).zip(&rows).all(|(iteration, row)| row["iteration"] == iteration.to_string())
    );
    assert!(cairn.read("run/metrics.edited-1.csv").starts_with(edited));
}

#[test]
fn a_run_whose_samples_were_deleted_goes_on_from_its_weights() {
    let cairn = Sandbox::new();
    train(&cairn, "kalah:3x2 --iterations 2 --out run");
    (1..=2).for_each(|n| {
        std::fs::remove_file(cairn.path(&format!("run/checkpoints/samples-00000{n}.bin"))).unwrap()
    });
    assert!(
        train(&cairn, "kalah:3x2 --iterations 3 --out run").contains("the weights of iteration 2")
    );
    assert_eq!(cairn.rows("run/metrics.csv").len(), 4);
}

#[test]
fn a_new_run_starts_from_a_model_and_resumes_without_it() {
    let cairn = Sandbox::new();
    train(&cairn, "nim:3,5 --iterations 2 --out old");
    cairn.run("train nim:3,5,9 --from old --iterations 0 --out new", "");
    let opinion = |game: &str, run: &str, position: &str| {
        cairn.json(&format!("analyse {game} {run}@0 {position}"))["value"].clone()
    };
    assert_eq!(opinion("nim:3,5", "old", "2,5"), opinion("nim:3,5,9", "new", "2,5,0"));
    cairn.refuses(
        "train nim:3,5 --from old --set net.width=8 --out x",
        "can grow from the model's 16, but not fall to 8",
    );
    cairn.refuses("train oware --from old --out x", "heaps");
    cairn.refuses("train nim:3,5:misere --from old --out x", "trained on nim:3,5");
    cairn.refuses("train nim:3,5,9 --from new --out new", "initial_model");
    std::fs::remove_dir_all(cairn.path("old")).unwrap();
    train(&cairn, "nim:3,5,9 --from old --iterations 1 --out new");
    assert!(cairn.read("new/config.toml").contains("initial_model = \"old\""));
}
