//! Several streams at once.

use parprim::op::Add;
use parprim::{Backend, Config, Cuda, Input, Output, Plan, Result, gold};

use crate::harness::Effort;

const STREAMS: usize = 4;
/// The runs that a stream has queued at once, so that the device is never short of rivals.
const BATCH: usize = 10;

/// One float sum scan, 1,000 times over several streams, gives the same bits.
pub fn float_sums_repeat(gpu: &Cuda, choose_path: fn(&Cuda) -> Cuda) -> Result<()> {
    let len = Effort::get().shorten(600_000);
    let (input, mut first) = (gpu.upload(&gold::random::<f32>(3, 0, len))?, gpu.zeros(len)?);
    Plan::new(gpu, Config::scan(Add), len)?.run(&input, &mut first)?;
    let first = gpu.download(&first.view().cast::<u32>())?;

    let repeat = || -> Result<()> {
        let gpu = choose_path(&Cuda::new(0)?);
        let (mut plan, mut outputs) =
            (Plan::new(&gpu, Config::scan(Add), len)?, gpu.zeros(BATCH * len)?);
        for batch in 0..Effort::get().scale(1000 / STREAMS / BATCH) {
            for run in 0..BATCH {
                plan.run(&input, &mut outputs.slice_mut(run * len..(run + 1) * len))?;
            }
            let sums = gpu.download(&outputs.view().cast::<u32>())?;
            assert!(sums.chunks(len).all(|sums| sums == first), "the bits differ in batch {batch}");
        }
        Ok(())
    };
    std::thread::scope(|scope| {
        let streams = [(); STREAMS].map(|()| scope.spawn(repeat));
        streams.into_iter().try_for_each(|stream| stream.join().unwrap())
    })
}
