//! The sorts and top-k.

use parprim::prelude::*;
use parprim::primitive::Sort;
use parprim::{Item, Key, Rows};

use super::{Marked, NAME, Ours};
use crate::shared::case::Case;
use crate::shared::contender::Contender;
use crate::shared::rig::Target;

fn ordered<K, P>(case: &Case, mut config: Config<Sort<K, P>>) -> Config<Sort<K, P>> {
    if let Some(bits) = case.bits {
        config = config.bits(0..bits);
    }
    if case.descending { config.descending() } else { config }
}

pub fn sort<K: Key>(backend: &Target, case: &Case) -> Ours {
    planned!(
        backend,
        case,
        ordered(&case, Config::<Sort<K>>::sort()),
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

pub fn sort_pairs<K: Key, V: Item>(backend: &Target, case: &Case) -> Ours {
    planned!(
        backend,
        case,
        ordered(&case, Config::sort_pairs()),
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

pub fn argsort<K: Key>(backend: &Target, case: &Case) -> Ours {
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

pub fn top_k<K: Key>(backend: &Target, case: &Case) -> Ours {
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
