//! Map, zip and the glue.

use parprim::prelude::*;

use super::{NAME, Ours};
use crate::shared::case::Step;
use crate::shared::contender::Contender;
use crate::shared::elementwise::{FILLED, SEED};
use crate::shared::rig::{self, Target};
use crate::shared::types::Number;

pub fn map(backend: &Target, n: usize) -> Ours {
    let mut plan = Plan::new(backend, Config::map(rig::twice_and_one()), n)?;
    Ok(Contender::simple(NAME, move |b| Ok(plan.run(&b.input.view(), &mut b.output.view_mut())?)))
}

pub fn zip(backend: &Target, n: usize) -> Ours {
    let mut plan = Plan::new(backend, Config::zip(rig::sum_of_two()), n)?;
    Ok(Contender::simple(NAME, move |b| {
        Ok(plan.run(&b.input.view(), &b.values.view(), &mut b.output.view_mut())?)
    }))
}

pub fn glue<T: Number + From<u8>>(backend: Target, step: Step) -> Ours {
    Ok(Contender::simple(NAME, move |b| {
        let (input, indices) = (b.input.view::<T>(), b.values.view::<u32>());
        let output = &mut b.output.view_mut::<T>();
        Ok(match step {
            Step::Fill => backend.fill(FILLED.into(), output),
            Step::Iota => backend.iota(0u32, &mut b.output.view_mut()),
            Step::Copy => backend.copy(&input, output),
            Step::Gather => backend.gather(&input, &indices, output),
            Step::Scatter => backend.scatter(&input, &indices, output),
            Step::Random => backend.random(SEED, 0, output),
        }?)
    }))
}
