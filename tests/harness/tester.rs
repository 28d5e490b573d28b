//! Runs cases, and gathers their failures.

use std::mem::discriminant;

use parprim::{Error, Result};

use super::{Args, Case, Due, Effort, Kind, Rng, Runner, Script, Stage, Target};

/// A test goes on past a failure, since the next few often show what the failing cases share.
const MOST_FAILURES: usize = 3;

/// Panics on drop if any case failed.
pub struct Tester<B: Target> {
    pub backend: B,
    pub rng: Rng,
    pub stage: Stage<B>,
    failures: Vec<String>,
}

impl<B: Target> Tester<B> {
    /// Testers of one name make the same cases.
    pub fn new(backend: &B, name: &str) -> Self {
        let (rng, stage) = (Rng::new(Effort::get().seed, name), Stage::new(backend));
        Self { backend: backend.clone(), rng, stage, failures: Vec::new() }
    }

    pub fn case(&mut self, len: usize) -> Case {
        Case::new(self.rng.bits(), len)
    }

    /// Runs the case on a new plan.
    pub fn check(&mut self, kind: &Kind<B>, case: &Case) {
        let outcome = self.attempt(kind, case);
        self.record(kind, case, outcome);
    }

    /// As [`check`](Self::check), but returns the failure.
    pub fn attempt(&mut self, kind: &Kind<B>, case: &Case) -> Result<(), String> {
        let (script, mut rng) = ((kind.script)(case), case.layout("plan"));
        let spare = if rng.one_in(3) { rng.magnitude(1 << 20) } else { 0 };
        let plan = (kind.plan)(&self.backend, &case.options, script.capacity + spare);
        let mut plan = plan.map_err(|error| format!("no plan: {error}"))?;
        if rng.one_in(4) {
            plan.soil();
        }
        self.perform(kind, case, &script, |args| plan.run(args))
    }

    pub fn plan(&self, kind: &Kind<B>, case: &Case, capacity: usize) -> Runner<B> {
        let plan = (kind.plan)(&self.backend, &case.options, capacity);
        plan.unwrap_or_else(|error| panic!("{}: no plan for {capacity}: {error}", kind.name))
    }

    /// Loads the script, calls `run`, and compares.
    pub fn check_with(
        &mut self,
        kind: &Kind<B>,
        case: &Case,
        script: &Script,
        run: impl FnOnce(&mut Args<B>) -> Result<()>,
    ) {
        let outcome = self.perform(kind, case, script, run);
        self.record(kind, case, outcome);
    }

    fn perform(
        &mut self,
        kind: &Kind<B>,
        case: &Case,
        script: &Script,
        run: impl FnOnce(&mut Args<B>) -> Result<()>,
    ) -> Result<(), String> {
        if Effort::get().trace {
            eprintln!("{}: {case:?}", kind.name);
        }
        let addresses = self.stage.load(case, script);
        let ran = run(&mut Args::new(&self.backend, script, addresses));
        let waited = self.backend.wait();
        let late = B::QUEUED && matches!(script.error, Some(Error::BadOffsets | Error::BadIndex));
        let due = match (&script.error, ran, waited) {
            (None, Ok(()), Ok(())) => Due::Gold,
            (Some(due), Ok(()), Err(error)) if late && *due == error => Due::Anything,
            (Some(due), Err(error), Ok(())) if discriminant(due) == discriminant(&error) => {
                Due::Nothing
            }
            (due, ran, waited) => {
                return Err(format!(
                    "expected error {due:?}; the run gave {ran:?}, the wait {waited:?}"
                ));
            }
        };
        self.stage.compare(script, due).map_err(|failure| match script.rows {
            Some(rows) => format!("{failure}\n  {rows:?}"),
            None => failure,
        })
    }

    fn record(&mut self, kind: &Kind<B>, case: &Case, outcome: Result<(), String>) {
        if let Err(failure) = outcome {
            self.failures.push(format!("{}: {failure}\n  {case:?}", kind.name));
        }
        if self.failures.len() == MOST_FAILURES {
            self.report();
        }
    }

    fn report(&mut self) {
        assert!(self.failures.is_empty(), "\n{}", std::mem::take(&mut self.failures).join("\n"));
    }
}

impl<B: Target> Drop for Tester<B> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.report();
        }
    }
}
