use std::panic::catch_unwind;

use fearless_simd::Level;
use rayon::prelude::*;

use super::{pool, random};
use crate::op::{Add, Closure};
use crate::prelude::*;
use crate::{Cpu, gold};

const LEN: usize = 700_001;

#[test]
fn runs_nest_in_other_parallel_jobs() {
    let items = random::<u32>(1, LEN);
    let sums = gold::scan(&Add, &items, gold::ScanMode::<u32>::default());
    let sorted = gold::sort(&items, &Default::default());
    let run = |_| {
        let mut output = vec![0; LEN];
        Cpu::new().scan(Add, &items, &mut output).unwrap();
        assert!(output == sums);
        output.copy_from_slice(&items);
        Cpu::new().sort(&mut output).unwrap();
        assert!(output == sorted);
    };
    for threads in [1, 2, 7] {
        pool(Level::new(), threads).install(|| (0..8).into_par_iter().for_each(run));
    }
}

#[test]
fn a_predicate_may_use_the_pool() {
    let items: Vec<u32> = (0..LEN as u32).collect();
    let predicate = |item: u32| {
        if item.is_multiple_of(1000) {
            rayon::yield_now();
        }
        item.is_multiple_of(3)
    };
    for threads in [1, 2, 7] {
        let mut kept = vec![0; LEN];
        let mut plan = Plan::new(&Cpu::new(), Config::filter(predicate), LEN).unwrap();
        let count = pool(Level::new(), threads).install(|| plan.run(&items, &mut kept)?.get());
        assert!(kept[..count.unwrap()].iter().copied().eq((0..LEN as u32).step_by(3)));
    }
}

#[test]
fn a_panic_in_an_operator_reaches_the_caller() {
    let mut items = vec![0u32; LEN];
    items[LEN / 2] = 1;
    let op = Closure::new(0, |left: u32, right| if right == 0 { left } else { panic!("planted") });
    let scan = || Cpu::new().scan(op, &items, &mut vec![0; LEN]);
    assert!(pool(Level::new(), 4).install(|| catch_unwind(scan)).is_err());
}
