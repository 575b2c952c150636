//! Moves, inference, search and a training step, on one thread.

use std::time::Duration;

use criterion::{Criterion, Throughput};

fn main() -> cairn::Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("there is no pool yet");
    let mut criterion = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(2))
        .configure_from_args();
    for (name, id) in [("kalah", "kalah:6x4"), ("nim", "nim:1,3,5,7,9,11,13")] {
        let mut group = criterion.benchmark_group(name);
        cairn::workloads::time_all(id, &mut |workload, items, work| {
            group.throughput(Throughput::Elements(items));
            group.bench_function(workload, |bencher| bencher.iter(&mut *work));
        })?;
    }
    criterion.final_summary();
    Ok(())
}
