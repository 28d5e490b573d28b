//! What can go wrong.

/// The result of every fallible call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
///
/// A bad argument is reported before anything is written, and the plan stays usable. The
/// exceptions are [`BadOffsets`](Self::BadOffsets) and [`BadIndex`](Self::BadIndex) on a GPU, which
/// only the device can see: the next wait reports them.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    /// A buffer is not as long as the other arguments require.
    #[error(
        "`{argument}` has {actual} items but must have {expected}; pass a slice of that length"
    )]
    Length { argument: &'static str, expected: usize, actual: usize },

    /// There are more items, or more segments, than the plan was made for.
    #[error(
        "`{argument}` needs a capacity of {needed} but the plan has {capacity}; make a larger plan"
    )]
    Capacity { argument: &'static str, needed: usize, capacity: usize },

    /// An output shares memory with another argument.
    #[error("`{output}` overlaps `{other}`; use separate buffers or the in-place call")]
    Overlap { output: &'static str, other: &'static str },

    /// A buffer is not memory that the plan's device can use.
    #[error("`{argument}` is not in the primary context of device {device}; allocate it there")]
    ForeignBuffer { argument: &'static str, device: usize },

    /// [`up_to`](crate::Input::up_to) was used where it has no meaning, or with two counts.
    #[error(
        "`{argument}` cannot take this count; a run takes one, on an argument that has an entry per item"
    )]
    MisplacedCount { argument: &'static str },

    /// The rows do not tile the buffer.
    #[error(
        "rows of length {length} at pitch {pitch} do not fit {len} items; the pitch must be \
         positive and at least the length, and the last row must be whole"
    )]
    Rows { length: usize, pitch: usize, len: usize },

    /// Bit flags reach past the end of their bytes.
    #[error("{len} flags from bit {offset} do not fit in {bytes} bytes")]
    BitFlags { offset: usize, len: usize, bytes: usize },

    /// A sort's bit range is reversed or reaches past the key.
    #[error("bits {start}..{end} are not a range within a key of {key_bits} bits")]
    BitRange { start: u32, end: u32, key_bits: u32 },

    /// Top-k was asked for more items than there are.
    #[error("k is {k} but there are only {len} items to choose from")]
    KTooLarge { k: usize, len: usize },

    /// An index or length might not fit the output's type.
    #[error("`{argument}` holds u32, which cannot count to {largest}; use u64")]
    IndexTooNarrow { argument: &'static str, largest: usize },

    /// Offsets are missing, decrease, or reach past the items.
    #[error(
        "offsets must have one entry more than there are segments, never decrease, and not exceed the number of items"
    )]
    BadOffsets,

    /// An index is outside the buffer that it refers to.
    #[error("an index is outside the buffer that it refers to")]
    BadIndex,

    /// Memory could not be allocated. `bytes` is `usize::MAX` where the size overflows.
    #[error("cannot allocate {bytes} bytes; free some memory or ask for less")]
    OutOfMemory { bytes: usize },

    /// There is no GPU of that number.
    #[error("there is no CUDA device {device}: this machine has {count}, numbered from 0")]
    NoSuchDevice { device: usize, count: usize },

    /// The GPU is older than any that the kernels were built for.
    #[error("the GPU has compute capability {major}.{minor}, and parprim needs 7.5 or later")]
    DeviceTooOld { major: u32, minor: u32 },

    /// The driver cannot load the kernels.
    #[error(
        "the driver supports CUDA {driver}, but the kernels were built with {toolkit}; update the \
         driver or build with an older toolkit"
    )]
    DriverTooOld { driver: String, toolkit: String },

    /// A snippet of CUDA C++ did not compile.
    #[error("the snippet does not compile:\n{log}")]
    Compile { log: String },

    /// NVRTC, which compiles snippets, could not be loaded.
    #[error("cannot load NVRTC ({reason}); install it, or add its folder to the library path")]
    NoCompiler { reason: String },

    /// Any other failure of the CUDA driver, under the driver's own name for it.
    #[error("{call} failed with {name} ({code})")]
    Driver { call: &'static str, name: String, code: i32 },
}
