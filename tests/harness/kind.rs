//! A primitive with its types, which are erased so that one test serves them all.

use parprim::Result;

use super::{Args, Case, Options, Script, Target};

/// Which limit a plan's scratch has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scratch {
    /// Under 1% of the input, plus 1 MB.
    Small,
    /// At most a copy of the keys and values, plus 5%, plus 16 MB.
    OneCopy,
    /// The primitive has no plan, and so no capacity.
    NoPlan,
}

type MakeScript = dyn Fn(&Case) -> Script + Send + Sync;
type MakePlan<B> = dyn Fn(&B, &Options, usize) -> Result<Runner<B>> + Send + Sync;
type Call<B> = dyn FnMut(Option<&Args<B>>) -> Result<()> + Send;

pub struct Kind<B: Target> {
    pub name: String,
    /// The bytes that move for each item, which decide the size of a tile.
    pub item_bytes: usize,
    pub scratch: Scratch,
    pub script: Box<MakeScript>,
    /// Makes a plan of some capacity.
    pub plan: Box<MakePlan<B>>,
}

impl<B: Target> Kind<B> {
    /// `Types` lists the type parameters, for the name.
    pub fn new<Types>(
        primitive: &str,
        item_bytes: usize,
        script: impl Fn(&Case) -> Script + Send + Sync + 'static,
        plan: impl Fn(&B, &Options, usize) -> Result<Runner<B>> + Send + Sync + 'static,
    ) -> Self {
        let name = format!("{primitive} {}", std::any::type_name::<Types>());
        let (script, plan) = (Box::new(script), Box::new(plan));
        Self { name, item_bytes, scratch: Scratch::Small, script, plan }
    }

    pub fn with(self, scratch: Scratch) -> Self {
        Self { scratch, ..self }
    }
}

/// A plan of any type.
pub struct Runner<B: Target> {
    pub scratch_bytes: usize,
    /// Runs the plan, or with no arguments soils it.
    call: Box<Call<B>>,
}

impl<B: Target> Runner<B> {
    pub fn new(
        scratch_bytes: usize,
        call: impl FnMut(Option<&Args<B>>) -> Result<()> + Send + 'static,
    ) -> Self {
        Self { scratch_bytes, call: Box::new(call) }
    }

    pub fn run(&mut self, args: &Args<B>) -> Result<()> {
        (self.call)(Some(args))
    }

    pub fn soil(&mut self) {
        (self.call)(None).unwrap();
    }
}

/// Makes a plan, and a [`Runner`] that runs it by the given closure. No function can do this, since
/// the bounds of `Plan` have no public names.
macro_rules! runner {
    ($backend:expr, $config:expr, $capacity:expr, |$plan:ident, $args:ident| $run:expr) => {{
        let mut $plan = parprim::Plan::new($backend, $config, $capacity)?;
        Ok($crate::harness::Runner::new($plan.scratch_bytes(), move |args| match args {
            Some($args) => $run,
            None => $plan.soil(),
        }))
    }};
}
pub(super) use runner;
