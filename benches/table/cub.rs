//! The GPU's peers: the routes in ../cub, over two versions of CUB.

use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::rc::Rc;
use std::time::Duration;

use parprim::{Backend, Cuda};

use crate::shared::Result;
use crate::shared::bench::Bench;
use crate::shared::buffers::{Block, Buffers};
use crate::shared::case::{Case, Primitive};
use crate::shared::contender::{Contender, Scalars, Unsuited};
use crate::shared::rig::{Rig, Tools, check, load};

/// A route that starts this many times slower than the best is timed no further.
pub const SPREAD: f64 = 1.02;
pub const SAMPLING_TIME: Duration = Duration::from_millis(10);
pub const MOST_SAMPLES: usize = 25;

const NOT_SUPPORTED: c_int = 801;

/// Mirrors `Call` in ../cub/route.cuh.
#[repr(C)]
struct Call {
    input: u64,
    values: u64,
    flags: u64,
    offsets: u64,
    output: u64,
    second: u64,
    scalars: u64,
    scratch: u64,
    scratch_bytes: usize,
    stream: *mut c_void,
    n: c_int,
    segments: c_int,
    row_length: c_int,
    /// Top-k's k, or how many low bits a sort compares.
    k: c_int,
    threshold: u32,
    in_place: bool,
}

/// Mirrors `Route` in ../cub/route.cuh.
#[repr(C)]
struct RawRoute {
    job: *const c_char,
    name: *const c_char,
    run: *const c_void,
    kind: c_int,
}

// The values of `Kind` in ../cub/route.cuh, but for the exact one.
const ANY_TIES: c_int = 1;
const COMPOSED: c_int = 2;

struct Route {
    job: &'static str,
    name: String,
    raw: &'static RawRoute,
    run: unsafe extern "C" fn(&RawRoute, &Call) -> c_int,
}

/// What routes write to, besides the case's outputs.
struct Workspace {
    scratch: Block<Cuda>,
    scalars: Block<Cuda>,
}

pub struct Peers {
    tools: Tools,
    /// The exact routes come first.
    routes: Vec<Route>,
    workspace: Rc<RefCell<Workspace>>,
}

fn load_routes(file: &str) -> Result<Vec<Route>> {
    let library = load(file)?;
    // SAFETY: the signatures are those of ../cub/route.cu, and the library is never unloaded.
    unsafe {
        let route_at =
            library.get::<extern "C" fn(usize) -> Option<&'static RawRoute>>("route_at")?;
        let version = library.get::<extern "C" fn() -> c_int>("cub_version")?();
        let (major, minor, run) =
            (version / 100_000, version / 100 % 1000, *library.get("run_route")?);
        let routes = (0..).map_while(|index| route_at(index)).map(|raw| {
            let name = format!("CUB {major}.{minor} {}", CStr::from_ptr(raw.name).to_str()?);
            Ok(Route { job: CStr::from_ptr(raw.job).to_str()?, name, raw, run })
        });
        routes.collect()
    }
}

/// Enough for any route. CUB checks its own part.
fn scratch_bytes(case: &Case) -> usize {
    let record = case.item.bytes + case.other.map_or(0, |other| other.bytes);
    let per_item = match case.primitive {
        Primitive::Sort if !case.is_segmented() => record + record.div_ceil(4),
        Primitive::Argsort => 2 * record,
        Primitive::Sort | Primitive::TopK => 32,
        _ => 8,
    };
    case.len() * per_item + (64 << 20)
}

impl Peers {
    pub fn new(rig: &Rig) -> Result<Self> {
        let mut routes = load_routes("cub-toolkit.so")?;
        routes.extend(load_routes("cub-3.5.so")?);
        routes.sort_by_key(|route| route.raw.kind);
        let workspace =
            Workspace { scratch: Block::new(&rig.backend)?, scalars: Block::new(&rig.backend)? };
        Ok(Self { tools: rig.tools.clone(), routes, workspace: Rc::new(RefCell::new(workspace)) })
    }

    pub fn contenders(&self, case: &Case, bench: &Bench) -> Result<Vec<Contender<Cuda>>> {
        // The routes count with `int`, at which CUB is fastest.
        if c_int::try_from(case.len()).is_err() {
            return Ok(vec![]);
        }
        let (gpu, job, mut workspace) =
            (&bench.rig.backend, case.job(), self.workspace.borrow_mut());
        workspace.scratch.resize(gpu, 0..scratch_bytes(case))?;
        workspace.scalars.resize(gpu, 0..size_of::<Scalars>())?;
        bench.rig.fill(&mut workspace.scalars, 0)?;
        let allowed =
            |route: &&Route| route.job == job && (route.raw.kind != COMPOSED || case.composed_peer);
        Ok(self
            .routes
            .iter()
            .filter(allowed)
            .map(|route| self.contender(gpu, case, route))
            .collect())
    }

    fn contender(&self, gpu: &Cuda, case: &Case, route: &Route) -> Contender<Cuda> {
        let (gpu, case, workspace) = (gpu.clone(), case.clone(), self.workspace.clone());
        let (raw, run) = (route.raw, route.run);
        let has_scalars = !case.sorts() && case.primitive != Primitive::Scan;
        let contender = Contender::new(&route.name, move |buffers, collect| {
            let workspace = workspace.borrow_mut();
            // SAFETY: the route is for this case's job, for which the buffers were sized.
            match unsafe { run(raw, &call(&gpu, &case, buffers, &workspace)) } {
                NOT_SUPPORTED => return Err(Unsuited.into()),
                code => check("CUB", code)?,
            }
            Ok(if collect && has_scalars {
                gpu.download(&workspace.scalars.view())?[0]
            } else {
                [0, 0]
            })
        });
        Contender { keeps_ties: raw.kind != ANY_TIES, ..contender }
    }

    pub fn copies(&self) -> Vec<Contender<Cuda>> {
        let tools = self.tools.clone();
        vec![Contender::simple("copy", move |buffers| {
            let [from, to] = &mut buffers.spare;
            tools.copy_block(to, from)
        })]
    }
}

fn call(gpu: &Cuda, case: &Case, b: &Buffers<Cuda>, workspace: &Workspace) -> Call {
    let (input, values) =
        if case.in_place { (&b.output, &b.second) } else { (&b.input, &b.values) };
    let sorted_bits = case.bits.map_or(8 * case.item.bytes, |bits| bits as usize);
    Call {
        input: input.address(),
        values: values.address(),
        flags: b.flags.address(),
        offsets: b.offsets.address(),
        output: b.output.address(),
        second: b.second.address(),
        scalars: workspace.scalars.address(),
        scratch: workspace.scratch.address(),
        scratch_bytes: workspace.scratch.bytes.len(),
        stream: gpu.raw_stream(),
        n: case.len() as c_int,
        segments: case.len().checked_div(case.row_length()).unwrap_or(b.segments()) as c_int,
        row_length: case.row_length() as c_int,
        k: if case.sorts() { sorted_bits } else { case.k } as c_int,
        threshold: case.threshold(),
        in_place: case.in_place,
    }
}
