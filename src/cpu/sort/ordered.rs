//! Input that is already in order, or in reverse order.

use std::ops::Range;

use super::columns::{Part, Sink};
use crate::Item;
use crate::cpu::order::Order;
use crate::cpu::simd::vectorized;
use crate::cpu::tiles::{self, LIGHT, MOST_ITEMS};
use crate::element::Word;

#[derive(Clone, Copy, PartialEq)]
pub enum Trend {
    Rising,
    /// Without ties, unless nothing could tell their items apart.
    Falling,
}

impl Trend {
    /// The trend that holds all through `keys`, whose values are `V`.
    #[inline(always)]
    pub fn of<W: Word, V>(order: Order<W>, keys: &[W]) -> Option<Self> {
        // Most keys are turned down here, by one branch that is easy to predict.
        let ranks = keys.first_chunk::<6>()?.map(|key| order.rank(key));
        let (rises, falls) = ranks.windows(2).fold((false, false), |(rises, falls), pair| {
            (rises | (pair[0] < pair[1]), falls | (pair[0] > pair[1]))
        });
        if rises & falls { None } else { Self::of_keys(order, keys, order.orders_all::<V>()) }
    }

    fn of_keys<W: Word>(order: Order<W>, keys: &[W], any_tie_order: bool) -> Option<Self> {
        let (&first, &last) = (keys.first()?, keys.last()?);
        let falls = order.rank(first) > order.rank(last);
        // Reversed ranks must rise.
        let (rising, strictly) =
            (if falls { order.reversed() } else { order }, falls && !any_tie_order);
        let holds = |Range { start, end }| {
            let pairs = keys[start..end].iter().zip(&keys[start + 1..]);
            vectorized!(_ => pairs.fold(true, move |holds, (&a, &b)| {
                let (a, b) = (rising.rank(a), rising.rank(b));
                holds & ((a < b) | (a == b) & !strictly)
            }))
        };
        let trend = if falls { Self::Falling } else { Self::Rising };
        let (pairs, early) = (keys.len() - 1, keys.len().min(256) - 1);
        (holds(0..early) && (early == pairs || tiles::all::<W>(pairs, &holds))).then_some(trend)
    }

    /// Sorts a part that has this trend.
    pub fn sort<W: Word, V: Item>(self, mut part: Part<W, V>) {
        let len = part.len();
        if len <= MOST_ITEMS {
            part.reborrow().keep_order(0);
            if self == Self::Falling {
                part.sink.keys.reverse();
                part.sink.values.reverse();
            }
            return;
        }
        let workers = &mut vec![(); tiles::workers(len / (LIGHT * MOST_ITEMS))];
        let mut rest = part.reborrow();
        let tasks = (0..len).step_by(MOST_ITEMS).map(|first| (rest.take(MOST_ITEMS), first));
        tiles::for_tasks(workers, tasks, |(), (tile, first)| tile.keep_order(first));
        if self == Self::Falling {
            let Sink { keys, values } = part.sink;
            reverse(workers, keys);
            reverse(workers, values);
        }
    }
}

fn reverse<T: Send>(workers: &mut [()], items: &mut [T]) {
    let half = items.len() / 2;
    let (front, back) = items.split_at_mut(items.len() - half);
    let tasks = front[..half].chunks_mut(MOST_ITEMS).zip(back.rchunks_mut(MOST_ITEMS));
    tiles::for_tasks(workers, tasks, |(), (front, back)| {
        front.iter_mut().zip(back.iter_mut().rev()).for_each(|(a, b)| std::mem::swap(a, b));
    });
}
