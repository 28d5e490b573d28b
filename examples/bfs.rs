//! Breadth-first search by frontier compaction, written once for both back ends.
//!
//! Each level does work in proportion to its frontier's edges. The lengths of its steps pass from
//! one to the next on the device, and the host waits only to learn whether the frontier is empty.

use std::collections::VecDeque;

use parprim::op::Add;
use parprim::prelude::*;
use parprim::{Count, Cpu, Result};

const UNREACHED: u32 = u32::MAX;

/// The distance of each vertex from `source`, in an undirected graph where `source` has an edge.
fn search<B: Backend>(backend: &B, graph: &[Vec<u32>], source: u32) -> Result<Vec<u32>> {
    // The graph in CSR form.
    let targets = backend.upload(&graph.concat())?;
    let degrees = backend.upload(&Vec::from_iter(graph.iter().map(|edges| edges.len() as u32)))?;
    let mut first_edges = backend.zeros(graph.len())?;
    Plan::new(backend, Config::scan(Add).exclusive(), graph.len())?
        .run(&degrees, &mut first_edges)?;

    // No list below outgrows the list of all edges.
    let most = targets.view().len();
    let list = || backend.zeros::<u32>(most);
    let (mut found, mut frontier, mut values) = (list()?, list()?, list()?);
    let (mut edges, mut neighbours, mut flags) = (list()?, list()?, list()?);
    let (mut starts, mut total) = (backend.zeros(most)?, backend.upload(&[1])?);
    let mut unseen = backend.upload(&vec![1; graph.len()])?;
    let mut distances = backend.upload(&vec![UNREACHED; graph.len()])?;

    let mut sort = Plan::new(backend, Config::sort(), most)?;
    let mut unique = Plan::new(backend, Config::unique(), most)?;
    let mut lay_out = Plan::new(backend, Config::scan(Add).exclusive().widen::<u64>(), most)?;
    let mut count_up = Plan::new(backend, Config::scan(Add).segmented(), most)?;
    let mut compact = Plan::new(backend, Config::compact(), most)?;

    backend.write(&[source], &mut found.slice_mut(..1))?;
    let mut finds = Count::new(backend, &total)?;
    for level in 0.. {
        // The frontier is what the last level found, each vertex once.
        sort.run_in_place(&mut found.up_to_mut(&finds))?;
        let size = unique.run(&found.up_to(&finds), &mut frontier)?;
        if size.get()? == 0 {
            break;
        }
        let frontier = frontier.up_to(&size);
        for (value, table) in [(level, &mut distances), (0, &mut unseen)] {
            backend.fill(value, &mut values.up_to_mut(&size))?;
            backend.scatter(&values, &frontier, table)?;
        }

        // List its edges: a segment for each vertex, which counts up from its first edge.
        backend.gather(&degrees, &frontier, &mut values)?;
        lay_out.run_with_total(&values.up_to(&size), &mut starts, &mut total)?;
        let (starts, edge_count) = (starts.up_to(&size), Count::new(backend, &total)?);
        backend.fill(0, &mut flags.up_to_mut(&edge_count))?;
        backend.scatter(&values, &starts, &mut flags)?;
        backend.fill(1, &mut edges.up_to_mut(&edge_count))?;
        backend.gather(&first_edges, &frontier, &mut values)?;
        backend.scatter(&values, &starts, &mut edges)?;
        count_up.run_in_place(&mut edges.up_to_mut(&edge_count), &flags)?;

        // Follow them, and keep the vertices not seen before.
        backend.gather(&targets, &edges.up_to(&edge_count), &mut neighbours)?;
        backend.gather(&unseen, &neighbours.up_to(&edge_count), &mut flags)?;
        finds = compact.run(&neighbours.up_to(&edge_count), &flags, &mut found)?;
    }
    backend.download(&distances)
}

fn search_with_queue(graph: &[Vec<u32>], source: u32) -> Vec<u32> {
    let mut distances = vec![UNREACHED; graph.len()];
    let mut queue = VecDeque::from([(source as usize, 0)]);
    while let Some((vertex, distance)) = queue.pop_front() {
        if distances[vertex] == UNREACHED {
            distances[vertex] = distance;
            queue.extend(graph[vertex].iter().map(|&next| (next as usize, distance + 1)));
        }
    }
    distances
}

fn main() -> Result<()> {
    const VERTICES: u32 = 100_000;
    let mut ends = vec![0u32; 3 * VERTICES as usize];
    Cpu::new().random(1, 0, &mut ends)?;
    let mut graph = vec![Vec::new(); VERTICES as usize];
    for ends in ends.chunks(2) {
        let (from, to) = (ends[0] % VERTICES, ends[1] % VERTICES);
        graph[from as usize].push(to);
        graph[to as usize].push(from);
    }
    let source = ends[0] % VERTICES;

    #[cfg(feature = "cuda")]
    let backend = parprim::Cuda::new(0)?;
    #[cfg(not(feature = "cuda"))]
    let backend = Cpu::new();

    let mut distances = search(&backend, &graph, source)?;
    assert!(distances == search_with_queue(&graph, source), "the two searches disagree");
    distances.retain(|&distance| distance != UNREACHED);
    let furthest = distances.iter().max().unwrap_or(&0);
    println!("{} of {VERTICES} vertices lie within {furthest} steps", distances.len());
    Ok(())
}
