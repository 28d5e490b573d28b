//! Random calls against `gold`, from several threads, streams and processes at once.
//!
//! A call follows from its seed alone. To repeat one, set `PARPRIM_SOAK_CALL` to the seed that its failure prints.

use std::ops::Range;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use parprim::Result;

use crate::harness::{Case, Effort, Kind, Rng, Tester, mix, primitives, variable};
use crate::heap;
use crate::machine::Machine;

const CALLS: usize = 100_000;
/// Other processes, which each make a tenth of the calls.
const CHILDREN: u64 = 2;
/// No call takes this long, even on a busy machine, unless it hangs.
const PATIENCE: Duration = Duration::from_secs(60);

pub fn check<B: Machine>() -> Result<()> {
    // Snippets are left out on a GPU: compiling them in each process would take longer than the soak.
    let families = if B::QUEUED { primitives::built_in_families() } else { primitives::families() };
    let (calls, threads) = (Effort::get().scale(CALLS) as u64, if B::QUEUED { 10 } else { 3 });
    let (first, tenth) = (mix(Effort::get().seed) >> 24 << 20, calls / 10);
    let share = |index: u64| first + index * tenth..first + (index + 1) * tenth;
    if let Some(seed) = variable::<u64>("PARPRIM_SOAK_CALL") {
        run::<B>(&families, seed..seed + 1, 1);
        return Ok(());
    }
    if let Some(child) = variable("PARPRIM_SOAK_CHILD") {
        run::<B>(&families, share(child), threads / 3);
        return Ok(());
    }

    // The first calls load the kernels and start the threads, which is no leak.
    let backend = B::open(0);
    run::<B>(&families, share(CHILDREN), threads);
    let before = [heap::in_use(), backend.memory_in_use()];
    let children = Vec::from_iter((0..CHILDREN).map(|child| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--exact", "soak", "--quiet", "--include-ignored"])
            .env("PARPRIM_SOAK_CHILD", child.to_string());
        command.spawn().unwrap()
    }));
    run::<B>(&families, share(CHILDREN).end..first + calls, threads);
    for mut child in children {
        assert!(child.wait().unwrap().success(), "a call failed in another process");
    }
    let after = [heap::in_use(), backend.memory_in_use()];
    // The host's allocator keeps what is freed, in arenas of 64 MiB for each thread.
    let allowed = [1 << 20, if B::QUEUED { 16 << 20 } else { 512 << 20 }];
    let steady = (0..2).all(|memory| after[memory] <= before[memory] + allowed[memory]);
    assert!(steady, "the heap and the back end's memory grew from {before:?} to {after:?} bytes");
    Ok(())
}

fn run<B: Machine>(families: &[Vec<Kind<B>>], seeds: Range<u64>, threads: usize) {
    let next = AtomicU64::new(seeds.start);
    let running = Vec::from_iter((0..threads).map(|_| AtomicU64::new(0)));
    let (alive, ended) = channel::<()>();
    std::thread::scope(|scope| {
        for running in &running {
            let (alive, next) = (alive.clone(), &next);
            scope.spawn(move || {
                let _alive = alive;
                let mut testers = [0, 1].map(|path| Tester::new(&B::open(path), "soak"));
                for seed in std::iter::repeat_with(|| next.fetch_add(1, Relaxed))
                    .take_while(|&seed| seed < seeds.end)
                {
                    running.store(seed, Relaxed);
                    if let Err(failure) = call(&mut testers[seed as usize % 2], families, seed) {
                        panic!("PARPRIM_SOAK_CALL={seed} repeats this: {failure}");
                    }
                }
            });
        }
        drop(alive);
        let mut last = next.load(Relaxed);
        while ended.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
            if std::mem::replace(&mut last, next.load(Relaxed)) == last {
                // A panic would wait for the threads, and the test's own output is held back until it ends.
                let message =
                    format!("a call hangs: try each of {running:?} as PARPRIM_SOAK_CALL\n");
                std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes()).unwrap();
                std::process::abort();
            }
        }
    });
}

fn call<B: Machine>(
    tester: &mut Tester<B>,
    families: &[Vec<Kind<B>>],
    seed: u64,
) -> Result<(), String> {
    let mut rng = Rng::new(seed, "soak");
    let family = rng.choose(families);
    let (usual, rare) = if B::QUEUED { (1 << 16, 1 << 22) } else { (1 << 12, 1 << 20) };
    let most = if rng.one_in(100) { rare } else { usual };
    let (kind, case) = (rng.choose(family), Case::new(seed, rng.magnitude(most)));
    tester.attempt(kind, &case).map_err(|failure| format!("{}: {failure}\n  {case:?}", kind.name))
}
