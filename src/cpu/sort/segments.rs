//! Sorts each segment: short ones many to a leaf, middling ones a worker each, and giants together.

use std::ops::Range;

use super::columns::Part;
use super::crew::{Crew, Soloist};
use super::leaf::{self, SHORT_SEGMENT};
use super::local::Local;
use crate::Item;
use crate::cpu::cuts::Cuts;
use crate::cpu::tiles::MOST_ITEMS;
use crate::element::Word;

pub fn sort<W: Word, V: Item>(mut crew: Crew<W, V>, mut part: Part<W, V>, cuts: Cuts) {
    const WORK: usize = MOST_ITEMS / 4;
    part.take(cuts.extent().start);
    // A task has the segments that end in its tile.
    let tasks = (0..cuts.tiles(WORK)).map(|index| {
        let tile = cuts.tile(index, WORK);
        (part.take(cuts.span(tile.last).start - cuts.span(tile.first).start), tile.first..tile.last)
    });
    crew.share(cuts.extent().len(), tasks, |soloist, (part, segments)| {
        sort_some(soloist, part, cuts, segments)
    });
}

/// `part` starts where `segments` do.
fn sort_some<'a, W: Word, V: Item>(
    soloist: &mut Soloist<'_, '_, 'a, W, V>,
    mut part: Part<'a, W, V>,
    cuts: Cuts,
    mut segments: Range<usize>,
) {
    let mut local = Local::new();
    let mut starts = [0; leaf::MOST_SEGMENTS];
    while !segments.is_empty() {
        let (first, mut count, mut len) = (cuts.span(segments.start), 0, 0);
        for (start, segment) in starts.iter_mut().zip(segments.clone()) {
            let span = cuts.span(segment);
            if span.len() > SHORT_SEGMENT || len + span.len() > local.leaf || cuts.padded() {
                break;
            }
            (*start, count, len) = (len, count + 1, len + span.len());
        }
        if count > 1 {
            let (order, desk) = (soloist.crew.order, &mut soloist.crew.desks[0]);
            leaf::sort_segments(
                order,
                part.take(len),
                &starts[..count],
                desk.records,
                &mut local.words,
            );
        } else {
            let with_padding = cuts.span(segments.start + 1).start - first.start;
            soloist.sort(part.take(with_padding).take(first.len()), &mut local);
        }
        segments.start += count.max(1);
    }
}
