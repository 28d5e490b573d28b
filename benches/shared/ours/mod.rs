//! Each case through parprim's public API.

/// A contender that makes a plan of `$config`, and for each run evaluates `$whole`, or if the case
/// has segments `$segmented`.
macro_rules! planned {
    ($backend:expr, $case:ident, $config:expr, |$plan:ident, $buffers:ident| $whole:expr, $segmented:expr) => {{
        let $case = $case.clone();
        Ok(if $case.is_segmented() {
            let mut $plan = Plan::new($backend, $config.segmented(), $case.len())?;
            Contender::simple(NAME, move |$buffers| Ok($segmented?))
        } else {
            let mut $plan = Plan::new($backend, $config, $case.len())?;
            Contender::simple(NAME, move |$buffers| Ok($whole?))
        })
    }};
}

mod elementwise;
mod select;
mod sort;

use parprim::op::{Add, Max, Operator};
use parprim::prelude::*;
use parprim::{Flags, Item, Offsets, Rows, Segments, Spans, View};

use super::Result;
use super::bench::Bench;
use super::buffers::{Block, Buffers};
use super::case::{Case, Marks, Op, Primitive, Timed, Yield};
use super::contender::Contender;
use super::rig::{self, Rig, Target};
use super::types::Number;

const NAME: &str = "parprim";

type Ours = Result<Contender<Target>>;

/// Makes the plan for `case`, which must have been set up.
pub fn contender(bench: &Bench, case: &Case) -> Ours {
    let ours = planned(&bench.rig, case)?;
    match case.cudarc {
        false => Ok(ours),
        #[cfg(feature = "cudarc")]
        true => rig::through_cudarc(&bench.rig.backend, &bench.buffers, ours),
        #[cfg(not(feature = "cudarc"))]
        true => Err("this benchmark needs the `cudarc` feature".into()),
    }
}

fn planned(rig: &Rig, case: &Case) -> Ours {
    let (backend, item, n) = (&rig.backend_for(case)?, case.item, case.len());
    if case.timed == Timed::OneOff {
        return one_off(rig.backend_for(case)?, case);
    }
    match (case.primitive, case.op, case.other) {
        (Primitive::Scan, _, Some(wide)) => {
            with_type!(item, T in [u8] => with_type!(wide, U in [u32] => widening_scan::<T, U>(backend, case)))
        }
        (Primitive::Scan, Op::Custom, _) => scan(backend, case, rig::custom_sum()),
        (Primitive::Scan, Op::Max, _) => {
            with_type!(item, T in [f32] => scan::<T>(backend, case, Max))
        }
        (Primitive::Scan, ..) => with_type!(item, T => scan::<T>(backend, case, Add)),
        (Primitive::Reduce, Op::ArgMax, _) => {
            with_type!(item, K in [f32] => arg_max::<K>(backend, n))
        }
        (Primitive::Reduce, Op::Max, _) => {
            with_type!(item, T in [f32] => reduce::<T>(backend, case, Max))
        }
        (Primitive::Reduce, ..) => {
            with_type!(item, T in [u32, u64, f32] => reduce::<T>(backend, case, Add))
        }
        (Primitive::Compact, ..) if case.yields == Yield::First => select::find(backend, case),
        (Primitive::Compact, ..) if case.yields == Yield::Indices => {
            select::flag_indices(backend, case)
        }
        (Primitive::Compact, ..) if case.marks == Marks::Predicate => select::filter(backend, case),
        (Primitive::Compact, ..) => {
            with_type!(item, T in [u8, u16, u32, u64] => select::compact::<T>(backend, case))
        }
        (Primitive::Unique | Primitive::RunLengths | Primitive::ReduceByKey, ..) => {
            with_type!(item, K in [u32, u64] => select::runs::<K>(backend, case))
        }
        (Primitive::Map, ..) => with_type!(item, _T in [f32] => elementwise::map(backend, n)),
        (Primitive::Zip, ..) => with_type!(item, _T in [f32] => elementwise::zip(backend, n)),
        (Primitive::Glue(step), ..) => {
            with_type!(item, T in [u8, u32, u64] => elementwise::glue::<T>(rig.backend_for(case)?, step))
        }
        (Primitive::Sort, _, None) => with_key!(item, K => sort::sort::<K>(backend, case)),
        (Primitive::Sort, _, Some(value)) => {
            with_pair!(item, value, K, V => sort::sort_pairs::<K, V>(backend, case))
        }
        (Primitive::Argsort, ..) => {
            with_type!(item, K in [u32, f32] => sort::argsort::<K>(backend, case))
        }
        (Primitive::TopK, ..) => with_type!(item, K in [f32] => sort::top_k::<K>(backend, case)),
    }
}

/// The arguments that mark items or segments. Those that the case does not use are empty.
struct Marked<'a> {
    case: &'a Case,
    bytes: View<'a, Target, u8>,
    words: View<'a, Target, u32>,
}

impl<'a> Marked<'a> {
    fn new(case: &'a Case, flags: &'a Block<Target>, offsets: &'a Block<Target>) -> Self {
        let words = if case.marks == Marks::Flags(32) { flags.view() } else { offsets.view() };
        Self { case, bytes: flags.view(), words }
    }

    fn flags(&self) -> Flags<'_, Target> {
        match self.case.marks {
            Marks::Flags(1) => Flags::bits(&self.bytes, 0, self.case.len()),
            Marks::Flags(8) => (&self.bytes).into(),
            _ => (&self.words).into(),
        }
    }

    fn spans(&self) -> Spans<'_, Target> {
        match self.case.marks {
            Marks::Rows => Rows::packed(self.case.row_length()).into(),
            _ => Offsets::new(&self.words).into(),
        }
    }

    fn segments(&self) -> Segments<'_, Target> {
        match self.case.marks {
            Marks::Flags(_) => self.flags().into(),
            _ => self.spans().into(),
        }
    }
}

fn scan_config<T, O>(case: &Case, op: O) -> Config<parprim::primitive::Scan<T, T, O>> {
    let config = if case.backward { Config::scan(op).backward() } else { Config::scan(op) };
    if case.exclusive { config.exclusive() } else { config }
}

fn scan<T: Item>(backend: &Target, case: &Case, op: impl Operator<Target, T>) -> Ours {
    planned!(
        backend,
        case,
        scan_config(&case, op),
        |plan, b| match case.in_place {
            true => plan.run_in_place(&mut b.output.view_mut()),
            false => plan.run(&b.input.view(), &mut b.output.view_mut()),
        },
        {
            let (marked, mut output) =
                (Marked::new(&case, &b.flags, &b.offsets), b.output.view_mut());
            match case.in_place {
                true => plan.run_in_place(&mut output, marked.segments()),
                false => plan.run(&b.input.view(), marked.segments(), &mut output),
            }
        }
    )
}

fn widening_scan<T: parprim::WidensTo<U>, U: Number>(backend: &Target, case: &Case) -> Ours
where
    Add: Operator<Target, U>,
{
    let mut plan = Plan::new(backend, scan_config::<T, _>(case, Add).widen::<U>(), case.len())?;
    Ok(Contender::simple(NAME, move |b| Ok(plan.run(&b.input.view(), &mut b.output.view_mut())?)))
}

fn reduce<T: Number>(backend: &Target, case: &Case, op: impl Operator<Target, T>) -> Ours {
    if case.is_segmented() {
        let mut plan = Plan::new(backend, Config::reduce(op).segmented(), case.len())?;
        let case = case.clone();
        return Ok(Contender::simple(NAME, move |b| {
            let marked = Marked::new(&case, &b.flags, &b.offsets);
            plan.run(&b.input.view(), marked.segments(), &mut b.output.view_mut())?;
            Ok(())
        }));
    }
    let mut plan = Plan::new(backend, Config::reduce(op), case.len())?;
    Ok(Contender::new(NAME, move |b, collect| {
        let value = plan.run(&b.input.view::<T>())?;
        Ok([0, if collect { value.get()?.bits() } else { 0 }])
    }))
}

fn arg_max<K: Number>(backend: &Target, n: usize) -> Ours {
    let mut plan = Plan::new(backend, Config::arg_max(), n)?;
    Ok(Contender::new(NAME, move |b, collect| {
        let found = plan.run(&b.input.view::<K>())?;
        Ok(if collect { [found.index.get()?, found.item.get()?.bits()] } else { [0, 0] })
    }))
}

fn one_off(backend: Target, case: &Case) -> Ours {
    let case = case.clone();
    if [Some(case.item), case.other].into_iter().flatten().any(|used| used.name != "u32") {
        return Err("the one-off benchmarks are built only for u32".into());
    }
    Ok(Contender::new(NAME, move |b: &mut Buffers<Target>, _| {
        let (input, mut output) = (b.input.view::<u32>(), b.output.view_mut::<u32>());
        let mut second = b.second.view_mut::<u32>();
        match case.primitive {
            Primitive::Reduce => return Ok([0, backend.reduce(Add, &input)?.into()]),
            Primitive::Compact => {
                let marked = Marked::new(&case, &b.flags, &b.offsets);
                return Ok([backend.compact(&input, marked.flags(), &mut output)? as u64, 0]);
            }
            Primitive::Scan => backend.scan(Add, &input, &mut output)?,
            Primitive::Argsort => backend.argsort(&mut output, &mut second)?,
            _ if case.other.is_some() => backend.sort_pairs(&mut output, &mut second)?,
            _ => backend.sort(&mut output)?,
        }
        Ok([0, 0])
    }))
}
