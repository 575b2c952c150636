//! `--device`. `.ci/gpu` runs the tests that need a build with a GPU backend.

use crate::{Sandbox, TINY};

#[test]
fn a_missing_device_is_refused_before_anything_is_written() {
    let sandbox = Sandbox::new();
    for device in ["cuda:99", "wgpu:99"] {
        let command = format!("train kalah:4x3 --iterations 1 {TINY} --out run --device {device}");
        sandbox.refuses(&command, &format!("cannot train on {device}"));
    }
    sandbox.refuses("train kalah:4x3 --out run --device tpu", "is not cpu, cuda or wgpu");
    assert!(!sandbox.path("run").exists());
}

#[test]
#[cfg(feature = "wgpu")]
#[ignore = "needs a GPU, or Mesa's software Vulkan"]
fn wgpu_learns_what_the_processor_does_and_runs_move_between_them() {
    let sandbox = Sandbox::new();
    // Kalah has its default network and batch, and grows during the run.
    let kalah = "kalah:6x4 --set selfplay.games=130 --set growth.start=5000 \
        --set evaluation.pairs=4 --set evaluation.positions=40";
    let nim = format!("nim:1,3,5 {TINY} --set train.induction=false");
    for (settings, name) in [(kalah, "kalah"), (&nim, "nim")] {
        let train = |folder: &str, iterations: u32, device: &str| {
            let options =
                format!("--out {name}-{folder} --iterations {iterations} --device {device}");
            sandbox.run(&format!("train {settings} {options}"), "");
        };
        let loss = |folder: &str, iteration: usize| -> f64 {
            sandbox.rows(&format!("{name}-{folder}/metrics.csv"))[iteration]["loss"]
                .parse()
                .unwrap()
        };
        train("cpu", 3, "cpu");
        for (iterations, device) in [(1, "wgpu"), (2, "cpu"), (3, "wgpu")] {
            train("moved", iterations, device);
        }
        // The first games are the same, so only rounding differs. Later ones drift apart.
        assert!((loss("moved", 1) / loss("cpu", 1) - 1.0).abs() < 2e-3);
        assert!((loss("moved", 3) / loss("cpu", 3) - 1.0).abs() < 0.15);
    }
}
