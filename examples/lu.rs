//! LU factorisation with partial pivoting, then a solve, with cuBLAS on the same buffers and stream.
//!
//! parprim picks each pivot, swaps rows and scales the column. cuBLAS does the dense products.
//! The host never waits for a pivot: its index stays on the device.

use parprim::Cpu;
use parprim::cuda::cudarc::cublas::sys::cublasDiagType_t::*;
use parprim::cuda::cudarc::cublas::sys::cublasFillMode_t::*;
use parprim::cuda::cudarc::cublas::sys::cublasOperation_t::CUBLAS_OP_N;
use parprim::cuda::cudarc::cublas::sys::{cublasDger_v2, cublasDtrsv_v2};
use parprim::cuda::cudarc::cublas::{CudaBlas, Gemv, GemvConfig};
use parprim::cuda::cudarc::driver::{CudaContext, CudaSlice};
use parprim::cuda::{Cudarc, Snippet};
use parprim::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const N: usize = 300;
const PITCH: i32 = N as i32;

/// `system` is the columns of A, then b. This replaces A with L and U, and b with the x of Ax = b.
fn solve(cudarc: &Cudarc, blas: &CudaBlas, system: &mut CudaSlice<f64>) -> Result<()> {
    let (gpu, blas, mut system) = (cudarc.backend(), *blas.handle(), cudarc.output(system));
    let address = system.view_mut().address();
    let at = |row: usize, column: usize| (address as *mut f64).wrapping_add(column * N + row);

    // SAFETY: the bodies only compute with their arguments.
    let (magnitude, sum, quotient) = unsafe {
        let magnitude = Snippet::unary("return fabs(item);");
        (
            magnitude,
            Snippet::binary("return left + right;"),
            Snippet::binary("return left / right;"),
        )
    };
    let mut measure = Plan::new(gpu, Config::map(magnitude), N)?;
    let mut largest = Plan::new(gpu, Config::arg_max(), N)?;
    let mut move_down = Plan::new(gpu, Config::zip(sum), N + 1)?;
    let mut divide = Plan::new(gpu, Config::zip(quotient), N)?;

    // A row is a list of its entries' indices. It takes in b, which is thus permuted with A.
    let mut row = gpu.upload(&Vec::from_iter((0..=N).map(|column| (column * N) as u64)))?;
    let (mut pivot_row, one) = (gpu.zeros(N + 1)?, gpu.upload(&[1])?);
    let (mut upper, mut lower) = (gpu.zeros(N + 1)?, gpu.zeros(N + 1)?);
    let mut magnitudes = gpu.zeros::<f64>(N)?;

    for k in 0..N - 1 {
        let column = k * N + k..(k + 1) * N;
        measure.run(&system.slice(column.clone()), &mut magnitudes.slice_mut(k..))?;
        let pivot = largest.run(&magnitudes.slice(k..))?;

        move_down.run(&row, &pivot.index, &mut pivot_row)?;
        gpu.gather(&system, &row, &mut upper)?;
        gpu.gather(&system, &pivot_row, &mut lower)?;
        gpu.scatter(&lower, &row, &mut system)?;
        gpu.scatter(&upper, &pivot_row, &mut system)?;
        move_down.run_in_place(&mut row, &one)?;

        let (diagonal, mut below) = system.slice_mut(column).split_at(1);
        divide.run_in_place(&mut below, &diagonal)?;
        let (rest, left, top, corner) =
            ((N - k - 1) as i32, at(k + 1, k), at(k, k + 1), at(k + 1, k + 1));
        // SAFETY: the column, the row and the square between them are apart, and within `system`.
        unsafe { cublasDger_v2(blas, rest, rest, &-1.0, left, 1, top, PITCH, corner, PITCH) }
            .result()?;
    }

    let triangles = [
        (CUBLAS_FILL_MODE_LOWER, CUBLAS_DIAG_UNIT),
        (CUBLAS_FILL_MODE_UPPER, CUBLAS_DIAG_NON_UNIT),
    ];
    for (half, diagonal) in triangles {
        // SAFETY: the matrix and the column after it are within `system`.
        unsafe {
            cublasDtrsv_v2(blas, half, CUBLAS_OP_N, diagonal, PITCH, at(0, 0), PITCH, at(0, N), 1)
        }
        .result()?;
    }
    Ok(gpu.wait()?)
}

fn main() -> Result<()> {
    // The diagonal is zero, so this cannot be solved without pivoting.
    let mut a = vec![0f64; N * N];
    Cpu::new().random(1, 0, &mut a)?;
    a.iter_mut().step_by(N + 1).for_each(|entry| *entry = 0.0);
    let answer = Vec::from_iter((0..N).map(|i| (i % 10) as f64));
    let b = Vec::from_iter((0..N).map(|i| (0..N).map(|j| a[j * N + i] * answer[j]).sum::<f64>()));

    let stream = CudaContext::new(0)?.new_stream()?;
    let blas = CudaBlas::new(stream.clone())?;
    let mut system = stream.clone_htod(&[&a[..], &b[..]].concat())?;
    solve(&Cudarc::new(&stream)?, &blas, &mut system)?;

    let (a, x, mut residual) =
        (stream.clone_htod(&a)?, system.slice(N * N..), stream.clone_htod(&b)?);
    let (trans, m, n, lda) = (CUBLAS_OP_N, PITCH, PITCH, PITCH);
    let b_minus_ax = GemvConfig { trans, m, n, lda, alpha: -1.0, beta: 1.0, incx: 1, incy: 1 };
    // SAFETY: the matrix and the vectors have the sizes that the config gives.
    unsafe { blas.gemv(b_minus_ax, &a, &x, &mut residual)? };

    let residual: f64 = stream.clone_dtoh(&residual)?.iter().map(|entry| entry.abs()).sum();
    let error: f64 = stream.clone_dtoh(&x)?.iter().zip(answer).map(|(x, y)| (x - y).abs()).sum();
    println!("{N} unknowns: the residual sums to {residual:.1e}, and the error to {error:.1e}");
    assert!(residual < 1e-8 && error < 1e-6, "the solution is wrong");
    Ok(())
}
