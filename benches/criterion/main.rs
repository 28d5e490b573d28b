//! The default cases under criterion: the CPU's, or with the `cuda` feature the GPU's.

#[macro_use]
#[path = "../shared/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the table's peers use the rest")]
mod shared;

use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};

use shared::bench::Bench;
use shared::case::{Case, Timed};
use shared::contender::Contender;
use shared::rig::Target;
use shared::{Result, list, ours};

/// Sets `case` up and returns our plan for it, once that has given the right results.
fn checked_plan(bench: &mut Bench, case: &Case) -> Result<Contender<Target>> {
    bench.set_up(case)?;
    let expected = bench.expect(case, &mut bench.rig.reference(case)?)?;
    let mut ours = ours::contender(bench, case)?;
    bench.check(case, &mut ours, expected)?;
    Ok(ours)
}

fn cases(criterion: &mut Criterion) {
    let mut bench = Bench::new().expect("the back end should start");
    let cases = list::cases().expect("the default cases should parse");
    // A first run cannot be repeated, and a peer is not timed here.
    for case in cases.iter().filter(|case| case.timed != Timed::FirstRun && !case.composed_peer) {
        let mut group = criterion.benchmark_group(&case.name);
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        group.throughput(Throughput::Elements(case.len() as u64));
        // Made on first use, so that a case which is filtered out costs nothing.
        let mut ours = None;
        group.bench_function(BenchmarkId::from_parameter(case.n), |bencher| {
            let ours = ours.get_or_insert_with(|| {
                checked_plan(&mut bench, case).expect("the result should be right")
            });
            bencher.iter_custom(|runs| {
                (0..runs).map(|_| bench.sample(case, ours).expect("a run failed")).sum()
            });
        });
    }
}

criterion_group!(benches, cases);
criterion_main!(benches);
