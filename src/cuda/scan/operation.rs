//! Operators as kernels and masks: `kernels/scan/operators.cuh` is the other half.

use super::pipeline::ShortKernels;
use crate::cuda::abi::scan::*;
use crate::cuda::abi::units::VECTOR_BYTES;
use crate::cuda::kernel::{Kernel, Module};
use crate::cuda::snippet::Code;
use crate::element::{Encoding, NumberType};
use crate::op::{BuiltIn, Kind};
use crate::{Cuda, Result};

/// The C++ type of a user's operator. It is an alias because macros split arguments at commas.
const CUSTOM: &str = "using UserOperator = Custom<Snippet::Item, Snippet>;";

/// The kernels that apply an operator in one way.
pub struct Kernels {
    /// Has a kernel `any_BITS` for each width, and `sum_32` and `float_sum_32`.
    pub built_in: &'static Module,
    pub header: &'static str,
    /// Defines the kernel `run` for `UserOperator`.
    pub custom: &'static str,
}

impl Kernels {
    pub fn load(&self, gpu: &Cuda, code: &Code) -> Result<(Kernel, Operation)> {
        match code {
            Code::BuiltIn(built_in) => {
                let operation = Operation::of(*built_in);
                let bits = 8 * built_in.number.bytes;
                let name = match (operation.kind, bits) {
                    (OP_SUM, 32) => "sum",
                    (OP_FLOAT_SUM, 32) => "float_sum",
                    _ => "any",
                };
                Ok((Kernel::load(gpu, self.built_in, &format!("{name}_{bits}"))?, operation))
            }
            Code::Snippet(source) => {
                let definition = format!("{CUSTOM}\n{}", self.custom);
                Ok((source.kernel(gpu, self.header, &definition)?, Operation::default()))
            }
        }
    }
}

/// The kernels of `module` for short inputs, which sums of 32 and 64 bits have.
pub fn short_sums(gpu: &Cuda, module: &Module, code: &Code) -> Result<Option<ShortKernels>> {
    let Code::BuiltIn(BuiltIn {
        kind: Kind::Add,
        number: NumberType { encoding, bytes: bytes @ 4.. },
    }) = code
    else {
        return Ok(None);
    };
    let name = if *encoding == Encoding::Float { "float_sum" } else { "sum" };
    let (name, pack) = (format!("{name}_{}", 8 * bytes), VECTOR_BYTES / *bytes as u32);
    ShortKernels::load(gpu, module, &name, pack).map(Some)
}

pub fn sign_bit(number: NumberType) -> u64 {
    match number.encoding {
        Encoding::Unsigned => 0,
        Encoding::Signed | Encoding::Float => 1 << (8 * number.bytes - 1),
    }
}

impl Operation {
    fn of(BuiltIn { kind, number }: BuiltIn) -> Self {
        let sign = sign_bit(number);
        let (kind, [mask, other_mask]) = match (kind, number.encoding == Encoding::Float) {
            (Kind::Add, false) => (OP_SUM, [0, 0]),
            (Kind::Add, true) => (OP_FLOAT_SUM, [0, 0]),
            (Kind::Mul, false) => (OP_PRODUCT, [0, 0]),
            (Kind::Mul, true) => (OP_FLOAT_PRODUCT, [0, 0]),
            (Kind::Max, false) => (OP_EXTREME, [sign, 0]),
            (Kind::Min, false) => (OP_EXTREME, [!sign, 0]),
            (Kind::Max, true) => (OP_FLOAT_EXTREME, [0, 0]),
            (Kind::Min, true) => (OP_FLOAT_EXTREME, [sign, 0]),
            (Kind::And, _) => (OP_BITWISE, [!0, 0]),
            (Kind::Or, _) => (OP_BITWISE, [!0, !0]),
            (Kind::Xor, _) => (OP_BITWISE, [0, !0]),
        };
        Self { kind, mask, other_mask }
    }

    /// The masks with which `FirstExtreme` gives the wanted key the greatest rank.
    pub(super) fn ranking(number: NumberType, greatest: bool) -> Self {
        let sign = sign_bit(number);
        let if_negative = if number.encoding == Encoding::Float { sign - 1 } else { 0 };
        Self {
            kind: OP_EXTREME,
            mask: if greatest { sign } else { !sign },
            other_mask: if_negative,
        }
    }
}
