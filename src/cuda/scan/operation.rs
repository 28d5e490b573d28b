//! Operators as kernels and masks: `kernels/scan/operators.cuh` is the other half.

use super::shortcut::Shortcut;
use crate::cuda::abi::scan::*;
use crate::cuda::abi::units::VECTOR_BYTES;
use crate::cuda::kernel::{Kernel, Module, modules};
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
                let kernel = Kernel::load(gpu, self.built_in, &kernel_name(*built_in))?;
                Ok((kernel, Operation::of(*built_in)))
            }
            Code::Snippet(source) => {
                let definition = format!("{CUSTOM}\n{}", self.custom);
                Ok((source.kernel(gpu, self.header, &definition)?, Operation::default()))
            }
        }
    }
}

/// The kernel of `FOR_EACH_BUILT_IN` that serves an operator.
fn kernel_name(built_in: BuiltIn) -> String {
    match (Operation::of(built_in).kind, 8 * built_in.number.bytes) {
        (OP_SUM, 32) => "sum_32".into(),
        (OP_FLOAT_SUM, 32) => "float_sum_32".into(),
        (_, bits) => format!("any_{bits}"),
    }
}

/// Only built-in operators on items of 32 and 64 bits have shortcuts.
fn wide_built_in(code: &Code) -> Option<BuiltIn> {
    match code {
        Code::BuiltIn(built_in) if built_in.number.bytes >= 4 => Some(*built_in),
        _ => None,
    }
}

/// The shortcut of a whole scan, if it is a sum, a minimum or a maximum.
pub fn short_scan(gpu: &Cuda, code: &Code) -> Result<Option<Shortcut>> {
    let Some(BuiltIn { kind, number }) = wide_built_in(code) else { return Ok(None) };
    let name = match Operation::of(BuiltIn { kind, number }).kind {
        OP_SUM => "sum",
        OP_FLOAT_SUM => "float_sum",
        OP_EXTREME => "extreme",
        OP_FLOAT_EXTREME => "float_extreme",
        _ => return Ok(None),
    };
    let (name, pack) = (format!("{name}_{}", 8 * number.bytes), VECTOR_BYTES / number.bytes as u32);
    Shortcut::short(gpu, &modules::SHORT_SCAN, &name, pack).map(Some)
}

/// The kernel of `module` that gives each segment a block, if the operator has one.
pub fn per_segment(gpu: &Cuda, module: &Module, code: &Code) -> Result<Option<Kernel>> {
    wide_built_in(code).map(|op| Kernel::load(gpu, module, &kernel_name(op))).transpose()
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
