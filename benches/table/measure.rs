//! Checks one case, then times it beside its peers and the copy.

use std::time::{Duration, Instant};

use parprim::Backend;

use crate::peers::{MOST_SAMPLES, Peers, SAMPLING_TIME, SPREAD};
use crate::shared::bench::{Bench, uniform};
use crate::shared::case::{Case, Marks, Primitive, Timed, Yield};
use crate::shared::contender::{Contender, Scalars, Unsuited};
use crate::shared::rig::Target;
use crate::shared::types::Type;
use crate::shared::{Result, ours};

const FEWEST_SAMPLES: usize = 5;

/// Median times in microseconds.
pub struct Row {
    pub ours: Result<f64>,
    /// With the name of its fastest route.
    pub peer: Option<(f64, String)>,
    pub copy: Option<f64>,
}

pub struct Table {
    bench: Bench,
    peers: Peers,
    time_peers: bool,
    print_routes: bool,
}

/// A contender in the race, with its samples so far.
struct Entrant {
    contender: Contender<Target>,
    samples: Vec<Duration>,
}

impl Entrant {
    fn best(&self) -> Duration {
        self.samples.iter().copied().min().unwrap_or_default()
    }
}

pub fn run_once(cases: &[Case]) -> Result {
    let mut bench = Bench::new()?;
    cases.iter().try_for_each(|case| {
        bench.set_up(case)?;
        println!("{}@{}: {:.1?} to plan and run", case.name, case.n, first_run(&mut bench, case)?);
        Ok(())
    })
}

fn first_run(bench: &mut Bench, case: &Case) -> Result<Duration> {
    bench.rig.backend.wait()?;
    let start = Instant::now();
    let mut ours = ours::contender(bench, case)?;
    bench.restore(case, &mut ours)?;
    ours.job.run(&mut bench.buffers, false)?;
    bench.rig.backend.wait()?;
    Ok(start.elapsed())
}

fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}

/// The least median, and whose it is.
fn fastest(entrants: Vec<Entrant>) -> Option<(f64, String)> {
    let medians = entrants.into_iter().map(|Entrant { contender, mut samples }| {
        samples.sort();
        (samples[samples.len() / 2], contender.name)
    });
    medians.min().map(|(median, name)| (microseconds(median), name))
}

impl Table {
    pub fn new(time_peers: bool, print_routes: bool) -> Result<Self> {
        let bench = Bench::new()?;
        Ok(Self { peers: Peers::new(&bench.rig)?, bench, time_peers, print_routes })
    }

    /// Where only our own run fails, the peer and the copy are still timed.
    pub fn measure(&mut self, case: &Case) -> Row {
        self.try_measure(case).unwrap_or_else(|error| Row {
            ours: Err(error),
            peer: None,
            copy: None,
        })
    }

    fn try_measure(&mut self, case: &Case) -> Result<Row> {
        self.bench.set_up(case)?;
        let first_run = (case.timed == Timed::FirstRun).then(|| first_run(&mut self.bench, case));
        let (expected, peers) = self.checked_peers(case, self.time_peers && first_run.is_none())?;
        let ours = ours::contender(&self.bench, case)
            .and_then(|mut ours| self.bench.check(case, &mut ours, expected).map(|()| ours));
        if let Some(time) = first_run {
            return Ok(Row { ours: ours.and(time).map(microseconds), peer: None, copy: None });
        }
        let (ours, failure) = match ours {
            Ok(ours) => (vec![ours], None),
            Err(error) => (vec![], Some(error)),
        };
        let copies = self.copies(bytes_moved(case, &self.bench, expected[0] as usize) / 2)?;
        let [ours, peer, copy] = self.race(case, [ours, peers, copies])?.map(fastest);
        let ours = ours.map(|ours| ours.0).ok_or_else(|| failure.unwrap_or("not timed".into()));
        Ok(Row { ours, peer, copy: copy.map(|copy| copy.0) })
    }

    /// Takes the expected results from the reference, or for a large case from the first peer that
    /// gives them. Returns too, if they are `wanted`, the peers that agree.
    fn checked_peers(
        &mut self,
        case: &Case,
        wanted: bool,
    ) -> Result<(Scalars, Vec<Contender<Target>>)> {
        let by_reference = |bench: &mut Bench| bench.expect(case, &mut bench.rig.reference(case)?);
        let mut expected =
            (case.n <= 1 << 18).then(|| by_reference(&mut self.bench)).transpose()?;
        let mut agreeing = Vec::new();
        for mut peer in self.peers.contenders(case, &self.bench)? {
            let outcome = match expected {
                Some(_) if !wanted => break,
                Some(expected) => self.bench.check(case, &mut peer, expected),
                None => self.bench.expect(case, &mut peer).map(|scalars| expected = Some(scalars)),
            };
            match outcome {
                Ok(()) => agreeing.extend(wanted.then_some(peer)),
                Err(error) if error.is::<Unsuited>() => {}
                Err(error) => return Err(format!("the peer {}: {error}", peer.name).into()),
            }
        }
        Ok((expected.map_or_else(|| by_reference(&mut self.bench), Ok)?, agreeing))
    }

    fn copies(&mut self, bytes: usize) -> Result<Vec<Contender<Target>>> {
        let (Bench { rig, buffers }, words) = (&mut self.bench, bytes.div_ceil(4));
        for side in &mut buffers.spare {
            side.resize(&rig.backend, 0..4 * words)?;
            rig.generate(side, &uniform(Type::U32, words))?;
        }
        Ok(self.peers.copies())
    }

    /// Samples each team's members in turn, so that drift and noise touch all alike.
    fn race(
        &mut self,
        case: &Case,
        teams: [Vec<Contender<Target>>; 3],
    ) -> Result<[Vec<Entrant>; 3]> {
        let [ours, peers, copies] = teams.map(|team| self.shortlist(case, team));
        let mut teams = [ours?, peers?, copies?];
        let round: Duration = teams.iter().flatten().map(Entrant::best).sum();
        let samples = (SAMPLING_TIME.div_duration_f64(round) as usize)
            .clamp(FEWEST_SAMPLES, MOST_SAMPLES)
            | 1;
        for taken in 1..samples {
            for entrant in
                teams.iter_mut().flatten().filter(|entrant| entrant.samples.len() == taken)
            {
                entrant.samples.push(self.bench.sample(case, &mut entrant.contender)?);
            }
        }
        Ok(teams)
    }

    /// Takes the first samples of each, and drops those too far behind to be the fastest.
    fn shortlist(&mut self, case: &Case, team: Vec<Contender<Target>>) -> Result<Vec<Entrant>> {
        const JITTER: Duration = Duration::from_micros(5);
        let mut entrants = Vec::new();
        for mut contender in team {
            let mut samples = vec![self.bench.sample(case, &mut contender)?];
            // One stall could lose a short run its place.
            while samples.len() < 3 && samples[0] < SAMPLING_TIME / 4 {
                samples.push(self.bench.sample(case, &mut contender)?);
            }
            let entrant = Entrant { contender, samples };
            if self.print_routes {
                println!(
                    "    {:<43}{:>10.1}",
                    entrant.contender.name,
                    microseconds(entrant.best())
                );
            }
            entrants.push(entrant);
        }
        let best = entrants.iter().map(Entrant::best).min().unwrap_or_default();
        entrants.retain(|entrant| entrant.best() <= best.mul_f64(SPREAD) + JITTER);
        Ok(entrants)
    }
}

/// The bytes that any way of doing the job must read and write, where it yields `count` items.
fn bytes_moved(case: &Case, bench: &Bench, count: usize) -> usize {
    /// The least that memory gives at a time.
    const SECTOR_BYTES: usize = 32;
    let b = &bench.buffers;
    let (mut read, mut written) =
        (b.input.bytes.len() + b.values.bytes.len(), b.output.bytes.len() + b.second.bytes.len());
    match (case.primitive, case.marks) {
        _ if case.yields == Yield::Partition => written /= 2,
        _ if case.yields == Yield::Indices => (read, written) = (0, count * case.item.bytes),
        _ if case.yields == Yield::First => (read, written) = (count * case.item.bytes, 0),
        (Primitive::Compact, Marks::Flags(_)) => {
            let skipped =
                (1.0 - case.percent as f64 / 100.0).powi((SECTOR_BYTES / case.item.bytes) as i32);
            (read, written) = ((read as f64 * (1.0 - skipped)) as usize, count * case.item.bytes);
        }
        (
            Primitive::Compact | Primitive::Unique | Primitive::RunLengths | Primitive::ReduceByKey,
            _,
        ) => {
            written = written / case.len() * count;
        }
        (Primitive::Reduce, _) => written = b.segments() * case.item.bytes,
        _ => {}
    }
    let offsets = if case.marks == Marks::Offsets { b.offsets.bytes.len() } else { 0 };
    read + written + b.flags.bytes.len() + offsets
}
