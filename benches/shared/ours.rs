//! Each case through parprim's public API.

use parprim::op::{Add, Max, Operator};
use parprim::prelude::*;
use parprim::{Count, Flags, Item, Key, Offsets, Rows, Segments, Spans, View};

use super::Result;
use super::buffers::{Block, Buffers};
use super::case::{Case, Marks, Op, Primitive, Timed};
use super::contender::{Contender, Scalars};
use super::rig::{self, Rig, Target};
use super::types::Number;

const NAME: &str = "parprim";

type Ours = Result<Contender<Target>>;

/// Makes the plan for `case`.
pub fn contender(rig: &Rig, case: &Case) -> Ours {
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
        (Primitive::Compact, ..) if case.marks == Marks::Predicate => filter(backend, case),
        (Primitive::Compact, ..) => {
            with_type!(item, T in [u8, u16, u32, u64] => compact::<T>(backend, case))
        }
        (Primitive::Unique | Primitive::RunLengths | Primitive::ReduceByKey, ..) => {
            with_type!(item, K in [u32, u64] => runs::<K>(backend, case))
        }
        (Primitive::Map, ..) => with_type!(item, _T in [f32] => map(backend, n)),
        (Primitive::Sort, _, None) => with_type!(item, K => sort::<K>(backend, case)),
        (Primitive::Sort, _, Some(value)) => {
            with_pair!(item, value, K, V => sort_pairs::<K, V>(backend, case))
        }
        (Primitive::Argsort, ..) => {
            with_type!(item, K in [u32, f32] => argsort::<K>(backend, case))
        }
        (Primitive::TopK, ..) => with_type!(item, K in [f32] => top_k::<K>(backend, case)),
    }
}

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

fn count(count: Count<Target>, collect: bool) -> Result<Scalars> {
    Ok([if collect { count.get()? as u64 } else { 0 }, 0])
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

fn compact<T: Item>(backend: &Target, case: &Case) -> Ours {
    let config = if case.backward { Config::compact().backward() } else { Config::compact() };
    let (mut plan, case) = (Plan::new(backend, config, case.len())?, case.clone());
    Ok(Contender::new(NAME, move |b, collect| {
        let marked = Marked::new(&case, &b.flags, &b.offsets);
        count(plan.run(&b.input.view::<T>(), marked.flags(), &mut b.output.view_mut())?, collect)
    }))
}

fn filter(backend: &Target, case: &Case) -> Ours {
    let mut plan = Plan::new(backend, Config::filter(rig::below(case.threshold())), case.len())?;
    Ok(Contender::new(NAME, move |b, collect| {
        count(plan.run(&b.input.view(), &mut b.output.view_mut())?, collect)
    }))
}

fn map(backend: &Target, n: usize) -> Ours {
    let mut plan = Plan::new(backend, Config::map(rig::twice_and_one()), n)?;
    Ok(Contender::simple(NAME, move |b| Ok(plan.run(&b.input.view(), &mut b.output.view_mut())?)))
}

fn runs<K: Key>(backend: &Target, case: &Case) -> Ours {
    Ok(match case.primitive {
        Primitive::Unique => {
            let mut plan = Plan::new(backend, Config::unique(), case.len())?;
            Contender::new(NAME, move |b, collect| {
                count(plan.run(&b.input.view::<K>(), &mut b.output.view_mut())?, collect)
            })
        }
        Primitive::RunLengths => {
            let mut plan = Plan::new(backend, Config::run_lengths(), case.len())?;
            Contender::new(NAME, move |b, collect| {
                let (mut unique, mut lengths) =
                    (b.output.view_mut::<K>(), b.second.view_mut::<u32>());
                count(plan.run(&b.input.view(), &mut unique, &mut lengths)?, collect)
            })
        }
        _ => {
            let mut plan = Plan::new(backend, Config::reduce_by_key(Add), case.len())?;
            Contender::new(NAME, move |b, collect| {
                let (mut unique, mut sums) = (b.output.view_mut::<K>(), b.second.view_mut::<u32>());
                count(plan.run(&b.input.view(), &b.values.view(), &mut unique, &mut sums)?, collect)
            })
        }
    })
}

fn sort<K: Key>(backend: &Target, case: &Case) -> Ours {
    planned!(
        backend,
        case,
        Config::<parprim::primitive::Sort<K>>::sort(),
        |plan, b| match case.in_place {
            true => plan.run_in_place(&mut b.output.view_mut()),
            false => plan.run(&b.input.view(), &mut b.output.view_mut()),
        },
        {
            let (marked, mut keys) =
                (Marked::new(&case, &b.flags, &b.offsets), b.output.view_mut());
            match case.in_place {
                true => plan.run_in_place(&mut keys, marked.spans()),
                false => plan.run(&b.input.view(), marked.spans(), &mut keys),
            }
        }
    )
}

fn sort_pairs<K: Key, V: Item>(backend: &Target, case: &Case) -> Ours {
    planned!(
        backend,
        case,
        Config::sort_pairs(),
        |plan, b| {
            let (mut keys, mut values) = (b.output.view_mut::<K>(), b.second.view_mut::<V>());
            match case.in_place {
                true => plan.run_in_place(&mut keys, &mut values),
                false => plan.run(&b.input.view(), &b.values.view(), &mut keys, &mut values),
            }
        },
        {
            let (mut keys, mut values) = (b.output.view_mut::<K>(), b.second.view_mut::<V>());
            let marked = Marked::new(&case, &b.flags, &b.offsets);
            match case.in_place {
                true => plan.run_in_place(&mut keys, &mut values, marked.spans()),
                false => plan.run(
                    &b.input.view(),
                    &b.values.view(),
                    marked.spans(),
                    &mut keys,
                    &mut values,
                ),
            }
        }
    )
}

fn argsort<K: Key>(backend: &Target, case: &Case) -> Ours {
    planned!(
        backend,
        case,
        Config::argsort(),
        |plan, b| {
            let (mut keys, mut indices) = (b.output.view_mut::<K>(), b.second.view_mut::<u32>());
            match case.in_place {
                true => plan.run_in_place(&mut keys, &mut indices),
                false => plan.run(&b.input.view(), &mut keys, &mut indices),
            }
        },
        {
            let (mut keys, mut indices) = (b.output.view_mut::<K>(), b.second.view_mut::<u32>());
            let marked = Marked::new(&case, &b.flags, &b.offsets);
            match case.in_place {
                true => plan.run_in_place(&mut keys, marked.spans(), &mut indices),
                false => plan.run(&b.input.view(), marked.spans(), &mut keys, &mut indices),
            }
        }
    )
}

fn top_k<K: Key>(backend: &Target, case: &Case) -> Ours {
    planned!(
        backend,
        case,
        Config::argsort().descending().top(case.k),
        |plan, b| plan.run(
            &b.input.view::<K>(),
            &mut b.output.view_mut(),
            &mut b.second.view_mut::<u32>()
        ),
        {
            let (mut keys, mut columns) = (b.output.view_mut::<K>(), b.second.view_mut::<u32>());
            plan.run(&b.input.view(), Rows::packed(case.row_length()), &mut keys, &mut columns)
        }
    )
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
