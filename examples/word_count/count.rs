//! Counts tokens with compaction, sort, scan and segmented scan, on any back end.

use parprim::op::{Add, Min};
use parprim::prelude::*;
use parprim::{Result, Runs};

use crate::tokens::Tokens;

pub struct Tally {
    pub words: usize,
    pub distinct: usize,
    /// The commonest words. `counts` and `ranks` have an item for each.
    pub keys: Vec<u64>,
    pub counts: Vec<u32>,
    pub ranks: Vec<u32>,
}

pub fn count<B: Backend>(backend: &B, tokens: &Tokens, top: usize) -> Result<Tally> {
    let n = tokens.keys.len();
    let (keys, is_word) = (backend.upload(&tokens.keys)?, backend.upload(&tokens.is_word)?);

    // Compaction drops the numbers. The count that it returns stays on the device, where `up_to`
    // makes it the length of the next steps, so the host does not wait between them.
    let mut words = backend.zeros::<u64>(n)?;
    let mut compact = Plan::new(backend, Config::compact(), n)?;
    let kept = compact.run(&keys, &is_word, &mut words)?;

    // A sort brings equal words together, and says where in the text each one was.
    let mut places = backend.zeros::<u32>(n)?;
    backend.argsort(&mut words.up_to_mut(&kept), &mut places)?;

    // Each run of equal keys is now a distinct word, and its length is the word's count. The next
    // buffers are sized by the number of runs, so here the host does wait.
    let (mut unique, mut lengths) = (backend.zeros::<u64>(n)?, backend.zeros::<u32>(n)?);
    let mut encode = Plan::new(backend, Config::run_lengths(), n)?;
    let distinct = encode.run(&words.up_to(&kept), &mut unique, &mut lengths)?.get()?;
    let lengths = lengths.slice(..distinct);

    // An exclusive scan turns the lengths of the runs into their starts. The sort was stable, so a
    // run starts with the word's first appearance.
    let (mut starts, mut firsts) =
        (backend.zeros::<u32>(distinct)?, backend.zeros::<u32>(distinct)?);
    Plan::new(backend, Config::scan(Add).exclusive(), distinct)?.run(&lengths, &mut starts)?;
    backend.gather(&places, &starts, &mut firsts)?;

    // To order by two things, sort by the lesser first: here by first appearance, then by count.
    let (mut order, mut counts) =
        (backend.zeros::<u32>(distinct)?, backend.zeros::<u32>(distinct)?);
    backend.argsort(&mut firsts, &mut order)?;
    backend.gather(&lengths, &order, &mut counts)?;
    Plan::new(backend, Config::sort_pairs().descending(), distinct)?
        .run_in_place(&mut counts, &mut order)?;

    let top = top.min(distinct);
    let (mut commonest, counts) = (backend.zeros::<u64>(top)?, counts.slice(..top));
    backend.gather(&unique, &order.slice(..top), &mut commonest)?;

    // Words that tie share a rank. A segmented scan spreads the least position over each run of
    // equal counts: 1 2 3 4 5 becomes 1 2 2 2 5.
    let mut ranks = backend.zeros::<u32>(top)?;
    backend.iota(1, &mut ranks)?;
    Plan::new(backend, Config::scan(Min).segmented(), top)?
        .run_in_place(&mut ranks, Runs::new(&counts))?;

    Ok(Tally {
        words: kept.get()?,
        distinct,
        keys: backend.download(&commonest)?,
        counts: backend.download(&counts)?,
        ranks: backend.download(&ranks)?,
    })
}
