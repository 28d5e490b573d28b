//! Top-p sampling over rows of logits in cudarc's buffers, recorded once and replayed as a graph.
//!
//! A row's nucleus is its likeliest tokens, just enough to hold `P` of the probability. To sample
//! from it, divide each weight by an exponential random number, and take the largest.

use parprim::cuda::cudarc::driver::CudaContext;
use parprim::cuda::{Cudarc, Snippet};
use parprim::op::{Add, Max};
use parprim::prelude::*;
use parprim::{Cpu, Rows};

const SEQUENCES: usize = 16;
const VOCABULARY: usize = 32_000;
const LEN: usize = SEQUENCES * VOCABULARY;
const P: f64 = 0.9;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stream = CudaContext::new(0)?.new_stream()?;
    let mut logits = stream.alloc_zeros::<f32>(LEN)?;
    let mut winners = stream.alloc_zeros::<u64>(SEQUENCES)?;

    let cudarc = Cudarc::new(&stream)?;
    let (gpu, rows) = (cudarc.backend(), Rows::packed(VOCABULARY));
    let floats = || gpu.zeros::<f32>(LEN);
    let (mut weights, mut tails, mut spread, mut noise) =
        (floats()?, floats()?, floats()?, floats()?);
    let (mut tokens, mut entrants) = (gpu.zeros::<u32>(LEN)?, gpu.zeros(LEN)?);

    // SAFETY: every body below only computes with its arguments.
    let zip = |body: &str| Plan::new(gpu, Config::zip(unsafe { Snippet::binary(body) }), LEN);
    let mut exponentiate = zip("return expf(left - right);")?;
    let mut in_nucleus = zip(&format!("return left > {} * right;", 1.0 - P))?;
    let mut multiply = zip("return left * right;")?;
    let mut race = zip("return left / -logf(right);")?;
    // SAFETY: as above. A score is not negative, so its bits order as it does.
    let score_and_token =
        unsafe { Snippet::binary("return u64(__float_as_uint(left)) << 32 | right;") };
    let mut pack = Plan::new(gpu, Config::zip(score_and_token), LEN)?;
    let mut sort = Plan::new(gpu, Config::argsort().descending().segmented(), LEN)?;
    // In a descending row, the running maximum is the first item at every position.
    let mut spread_first = Plan::new(gpu, Config::scan(Max).segmented(), LEN)?;
    let mut sum_tails = Plan::new(gpu, Config::scan(Add).backward().segmented(), LEN)?;
    let mut best = Plan::new(gpu, Config::reduce(Max).segmented(), LEN)?;

    let graph = {
        // cudarc's events cannot be waited for within a capture, so the slices are lent before it.
        let (logits, mut winners) = (cudarc.input(&logits), cudarc.output(&mut winners));
        let sample = || {
            sort.run(&logits, rows, &mut weights, &mut tokens)?;
            spread_first.run(&weights, rows, &mut spread)?;
            exponentiate.run_in_place(&mut weights, &spread)?;
            sum_tails.run(&weights, rows, &mut tails)?;
            spread_first.run(&tails, rows, &mut spread)?;
            in_nucleus.run_in_place(&mut tails, &spread)?;
            multiply.run_in_place(&mut weights, &tails)?;
            race.run_in_place(&mut weights, &noise)?;
            pack.run(&weights, &tokens, &mut entrants)?;
            best.run(&entrants, rows, &mut winners).map(drop)
        };
        // SAFETY: the plans and buffers outlive the graph, and only this thread has the stream.
        unsafe { gpu.capture(sample)? }
    };

    for step in 0..4 {
        let mut model_output = vec![0f32; LEN];
        Cpu::new().random(step, 0, &mut model_output)?;
        model_output.iter_mut().for_each(|logit| *logit = -1.2 * (1.0 - *logit).ln());
        stream.memcpy_htod(&model_output, &mut logits)?;

        // A graph would repeat its seed, so the noise is drawn outside it.
        gpu.random(1000 + step, 0, &mut noise)?;
        let lent = (cudarc.input(&logits), cudarc.output(&mut winners));
        graph.replay()?;
        drop(lent);

        let sampled = Vec::from_iter(stream.clone_dtoh(&winners)?.iter().map(|&best| best as u32));
        let noise = gpu.download(&noise)?;
        let rows = model_output.chunks(VOCABULARY).zip(noise.chunks(VOCABULARY));
        assert_eq!(
            sampled,
            Vec::from_iter(rows.map(|(logits, noise)| sample_on_host(logits, noise)))
        );
        println!("step {step}: {sampled:?}");
    }
    Ok(())
}

fn sample_on_host(logits: &[f32], noise: &[f32]) -> u32 {
    let mut tokens = Vec::from_iter(0..logits.len());
    tokens.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
    let weight = |token: usize| f64::from(logits[token]).exp();
    let mut wanted = P * tokens.iter().map(|&token| weight(token)).sum::<f64>();
    let mut best = (0.0, 0);
    for (&token, &noise) in tokens.iter().zip(noise) {
        let score = weight(token) / -f64::from(noise).ln();
        if wanted > 0.0 && score > best.0 {
            best = (score, token as u32);
        }
        wanted -= weight(token);
    }
    best.1
}
