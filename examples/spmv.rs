//! A sparse matrix times a vector: gather, multiply, and sum each row, on either back end.
//!
//! The cost follows the number of entries, however unevenly the rows share them.

use parprim::op::Add;
use parprim::prelude::*;
use parprim::{Binary, Offsets, Result};

/// A matrix in CSR form: row `r` has the entries `offsets[r]..offsets[r + 1]`.
struct Matrix {
    offsets: Vec<u32>,
    columns: Vec<u32>,
    values: Vec<f32>,
}

fn product<B: Backend>(
    backend: &B,
    multiply: impl Binary<B, f32, f32, f32>,
    matrix: &Matrix,
    vector: &[f32],
) -> Result<Vec<f32>> {
    let (rows, entries) = (matrix.offsets.len() - 1, matrix.values.len());
    let (offsets, columns) = (backend.upload(&matrix.offsets)?, backend.upload(&matrix.columns)?);
    let (values, vector) = (backend.upload(&matrix.values)?, backend.upload(vector)?);
    let (mut terms, mut result) = (backend.zeros(entries)?, backend.zeros(rows)?);
    let mut scale = Plan::new(backend, Config::zip(multiply), entries)?;
    let mut sum = Plan::new(backend, Config::reduce(Add).segmented(), entries.max(rows))?;

    backend.gather(&vector, &columns, &mut terms)?;
    scale.run_in_place(&mut terms, &values)?;
    sum.run(&terms, Offsets::new(&offsets), &mut result)?;
    backend.download(&result)
}

fn main() -> Result<()> {
    const SIZE: u32 = 50_000;
    // One row is full and a fifth are empty. Small whole numbers make every order of sums exact.
    let mut matrix = Matrix { offsets: vec![0], columns: Vec::new(), values: Vec::new() };
    let vector = Vec::from_iter((0..SIZE).map(|column| (column % 7) as f32));
    let mut expected = vec![0.0; SIZE as usize];
    for row in 0..SIZE {
        for entry in 0..if row == 7 { SIZE } else { row % 5 * 4 } {
            let (column, value) = ((row + entry * 101) % SIZE, ((row + entry) % 9) as f32 - 4.0);
            matrix.columns.push(column);
            matrix.values.push(value);
            expected[row as usize] += value * vector[column as usize];
        }
        matrix.offsets.push(matrix.values.len() as u32);
    }

    #[cfg(feature = "cuda")]
    let (backend, multiply) = (
        parprim::Cuda::new(0)?,
        // SAFETY: the body only computes with its arguments.
        unsafe { parprim::cuda::Snippet::binary("return left * right;") },
    );
    #[cfg(not(feature = "cuda"))]
    let (backend, multiply) = (parprim::Cpu::new(), |left: f32, right: f32| left * right);

    let result = product(&backend, multiply, &matrix, &vector)?;
    assert!(result == expected, "the product differs from a plain loop's");
    println!("{} entries; the product starts {:?}", matrix.values.len(), &result[..8]);
    Ok(())
}
