//! Compaction in all its forms, and runs of equal keys.

use parprim::op::Add;
use parprim::prelude::*;
use parprim::{Count, Item, Key};

use super::{Marked, NAME, Ours};
use crate::shared::Result;
use crate::shared::case::{Case, Primitive, Yield};
use crate::shared::contender::{Contender, Scalars};
use crate::shared::rig::{self, Target};

fn count(count: Count<Target>, collect: bool) -> Result<Scalars> {
    Ok([if collect { count.get()? as u64 } else { 0 }, 0])
}

pub fn compact<T: Item>(backend: &Target, case: &Case) -> Ours {
    let config = if case.backward { Config::compact().backward() } else { Config::compact() };
    let (mut plan, case) = (Plan::new(backend, config, case.len())?, case.clone());
    Ok(Contender::new(NAME, move |b, collect| {
        let marked = Marked::new(&case, &b.flags, &b.offsets);
        let (input, mut kept) = (b.input.view::<T>(), b.output.view_mut());
        let run = match case.yields {
            Yield::Partition => {
                plan.run_partition(&input, marked.flags(), &mut kept, &mut b.second.view_mut())
            }
            _ => plan.run(&input, marked.flags(), &mut kept),
        };
        count(run?, collect)
    }))
}

pub fn flag_indices(backend: &Target, case: &Case) -> Ours {
    let (mut plan, case) = (Plan::new(backend, Config::flag_indices(), case.len())?, case.clone());
    Ok(Contender::new(NAME, move |b, collect| {
        let marked = Marked::new(&case, &b.flags, &b.offsets);
        count(plan.run(marked.flags(), &mut b.output.view_mut::<u32>())?, collect)
    }))
}

pub fn filter(backend: &Target, case: &Case) -> Ours {
    let mut plan = Plan::new(backend, Config::filter(rig::below(case.threshold())), case.len())?;
    Ok(Contender::new(NAME, move |b, collect| {
        count(plan.run(&b.input.view(), &mut b.output.view_mut())?, collect)
    }))
}

pub fn find(backend: &Target, case: &Case) -> Ours {
    let (n, config) = (case.len(), Config::find(rig::below(case.threshold())));
    let mut plan = Plan::new(backend, config, n)?;
    Ok(Contender::new(NAME, move |b, collect| {
        let found = plan.run(&b.input.view())?;
        Ok([if collect { found.index.get()?.min(n as u64) } else { 0 }, 0])
    }))
}

pub fn runs<K: Key>(backend: &Target, case: &Case) -> Ours {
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
