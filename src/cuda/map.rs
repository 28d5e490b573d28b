//! Map and zip.

use super::abi::glue::MapParams;
use super::abi::units::VECTOR_BYTES;
use super::glue::{is_short, launch_tiles, shared_out};
use super::kernel::Kernel;
use super::snippet::Code;
use crate::engine::{Engine, Job, Length};
use crate::primitive::{Map, Zip};
use crate::view::InOut;
use crate::{Binary, Cuda, Item, Result, Unary};

/// The most items for each multiprocessor that go in packs. Tiles keep more bytes on their way.
const MOST_PACKED: u64 = 1 << 15;

/// The kernel of one map or zip.
pub struct Mapper {
    kernel: Kernel,
    /// Of the left, right and output items. A map counts its input twice.
    sizes: [usize; 3],
    /// Zero unless every size divides that of a vector.
    pack_items: usize,
    tile_items: usize,
}

impl Mapper {
    /// `position_bytes` are those of one position's inputs and output.
    fn compile(gpu: &Cuda, code: &Code, sizes: [usize; 3], position_bytes: usize) -> Result<Self> {
        // Small enough that shared memory never limits the number of resident blocks.
        const TILE_BYTES: usize = 20 << 10;
        let tile_items = 1 << (TILE_BYTES / position_bytes.max(1)).max(1).ilog2();
        let in_vector = |size| match (VECTOR_BYTES as usize).is_multiple_of(size) {
            true => VECTOR_BYTES as usize / size,
            false => 0,
        };
        let pack_items = sizes.map(in_vector).into_iter().fold(usize::MAX, usize::min);
        let definition = format!("MAP_KERNEL(run, Snippet, {pack_items}, {tile_items})");
        let kernel = code.function().kernel(gpu, "glue/map.cuh", &definition)?;
        Ok(Self { kernel, sizes, pack_items, tile_items })
    }

    fn launch(&self, gpu: &Cuda, params: MapParams) -> Result<()> {
        let MapParams { len, left, right, output, right_step, .. } = params;
        let right_items = if right_step == 0 { 1 } else { self.pack_items };
        let places = [(left, self.pack_items), (right, right_items), (output, self.pack_items)];
        let packed = self.pack_items > 0
            && is_short(gpu, len, len.most, MOST_PACKED)
            && (places.into_iter().zip(self.sizes))
                .all(|((address, items), size)| address.is_multiple_of((items * size) as u64));
        let tiles = match packed {
            true => shared_out(len.most.div_ceil(self.pack_items as u64)),
            false => len.most.div_ceil(self.tile_items as u64),
        };
        let params = MapParams { packed: packed.into(), ..params };
        // SAFETY: the buffers were checked against the length, and the snippet's types against theirs.
        unsafe { launch_tiles(gpu, self.kernel, len, tiles, &params) }
    }
}

fn params<T: Item, U: Item>(len: Length<Cuda>, data: InOut<Cuda, T, U>) -> MapParams {
    let output = data.output.address();
    let left = data.input.map_or(output, |input| input.address());
    MapParams { len: len.into(), left, output, ..Default::default() }
}

impl<T: Item, U: Item, F: Unary<Cuda, T, U>> Engine<Cuda, Map<T, U, F>> for Mapper {
    fn new(gpu: &Cuda, job: &Map<T, U, F>, _: bool, _: usize) -> Result<Self> {
        let (input, output) = (size_of::<T>(), size_of::<U>());
        Self::compile(gpu, &job.function.code(), [input, input, output], input + output)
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
        let sizes = [size_of::<T>(), size_of::<V>(), size_of::<U>()];
        Self::compile(gpu, &job.function.code(), sizes, sizes.iter().sum())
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
