//! Map and zip.

use super::abi::glue::MapParams;
use super::glue::launch_tiles;
use super::kernel::Kernel;
use super::snippet::Code;
use crate::engine::{Engine, Job, Length};
use crate::primitive::{Map, Zip};
use crate::view::InOut;
use crate::{Binary, Cuda, Item, Result, Unary};

/// How many items make a tile, where one position's inputs and output have `position_bytes`.
fn tile_items(position_bytes: usize) -> u64 {
    // Small enough that shared memory never limits the number of resident blocks.
    const TILE_BYTES: usize = 20 << 10;
    1 << (TILE_BYTES / position_bytes.max(1)).max(1).ilog2()
}

/// The kernel of one map or zip.
pub struct Mapper {
    kernel: Kernel,
    tile_items: u64,
}

impl Mapper {
    /// `template` names a function of `kernels/glue/map.cuh`.
    fn compile(gpu: &Cuda, code: &Code, template: &str, position_bytes: usize) -> Result<Self> {
        let tile_items = tile_items(position_bytes);
        let definition = format!(
            "extern \"C\" __global__ __launch_bounds__(GLUE_THREADS) void run(MapParams p) {{ \
             {template}<Snippet, {tile_items}>(p); }}"
        );
        let kernel = code.function().kernel(gpu, "glue/map.cuh", &definition)?;
        Ok(Self { kernel, tile_items })
    }

    fn launch(&self, gpu: &Cuda, params: MapParams) -> Result<()> {
        let tiles = params.len.most.div_ceil(self.tile_items);
        // SAFETY: the buffers were checked against the length, and the snippet's types against theirs.
        unsafe { launch_tiles(gpu, self.kernel, params.len, tiles, &params) }
    }
}

fn params<T: Item, U: Item>(len: Length<Cuda>, data: InOut<Cuda, T, U>) -> MapParams {
    let output = data.output.address();
    let left = data.input.map_or(output, |input| input.address());
    MapParams { len: len.into(), left, output, ..Default::default() }
}

impl<T: Item, U: Item, F: Unary<Cuda, T, U>> Engine<Cuda, Map<T, U, F>> for Mapper {
    fn new(gpu: &Cuda, job: &Map<T, U, F>, _: bool, _: usize) -> Result<Self> {
        Self::compile(gpu, &job.function.code(), "map_tiles", size_of::<T>() + size_of::<U>())
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    fn soil(&mut self, _: &Cuda) -> Result<()> {
        Ok(())
    }

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &Map<T, U, F>,
        len: Length<Cuda>,
        data: InOut<Cuda, T, U>,
    ) -> Result<()> {
        self.launch(gpu, params(len, data))
    }
}

impl<T: Item, V: Item, U: Item, F: Binary<Cuda, T, V, U>> Engine<Cuda, Zip<T, V, U, F>> for Mapper {
    fn new(gpu: &Cuda, job: &Zip<T, V, U, F>, _: bool, _: usize) -> Result<Self> {
        let position_bytes = size_of::<T>() + size_of::<V>() + size_of::<U>();
        Self::compile(gpu, &job.function.code(), "zip_tiles", position_bytes)
    }

    fn scratch_bytes(&self) -> usize {
        0
    }

    fn soil(&mut self, _: &Cuda) -> Result<()> {
        Ok(())
    }

    fn run(
        &mut self,
        gpu: &Cuda,
        _: &Zip<T, V, U, F>,
        len: Length<Cuda>,
        args: <Zip<T, V, U, F> as Job<Cuda>>::Args<'_>,
    ) -> Result<()> {
        let (right, right_step) = (args.right.address(), (args.right.len() > 1).into());
        self.launch(gpu, MapParams { right, right_step, ..params(len, args.data) })
    }
}
