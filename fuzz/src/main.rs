//! libFuzzer on the parser that `TARGET` names. `fuzz/run` builds and starts it.

#![no_main]

use std::sync::LazyLock;

use cairn_fuzz::{TARGETS, Target};

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let name = std::env::var("TARGET").expect("fuzz/run sets TARGET");
    TARGETS.iter().find(|target| target.name == name).expect("TARGET names a parser")
});

fn write_seeds() {
    let corpus = std::env::var("CORPUS").expect("fuzz/run sets CORPUS");
    for (index, seed) in (TARGET.seeds)().into_iter().enumerate() {
        std::fs::write(format!("{corpus}/seed-{index}"), seed).expect("the corpus is writable");
    }
}

libfuzzer_sys::fuzz_target!(init: write_seeds(), |bytes: &[u8]| (TARGET.check)(bytes));
