//! With the `cuda` feature, compiles `kernels/*.cu` and writes the Rust that embeds them.

#[path = "build/abi.rs"]
mod abi;
#[path = "build/nvcc.rs"]
mod nvcc;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=kernels");
    if env::var_os("CARGO_FEATURE_CUDA").is_some()
        && let Err(error) = generate()
    {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn generate() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let kernels = Path::new("kernels");
    fs::write(out.join("abi.rs"), abi::translate(&files(&kernels.join("abi"), "cuh")?)?)?;
    fs::write(out.join("headers.rs"), header_list(kernels)?)?;

    let sources = files(kernels, "cu")?;
    let version = match setting("DOCS_RS") {
        Some(_) => nvcc::write_empty_images(&sources, &out)?,
        None => nvcc::compile(&sources, &out)?,
    };
    let mut modules = format!("pub const TOOLKIT_VERSION: i32 = {version};\n");
    for source in &sources {
        let image = |path| {
            let file = nvcc::image_file(source, path, &out);
            format!(
                "{{ const IMAGE: &Aligned<[u8]> = &Aligned(*include_bytes!({file:?})); &IMAGE.0 }}"
            )
        };
        let (name, [tuned, portable]) = (stem(source).to_uppercase(), nvcc::PATHS.map(image));
        writeln!(
            modules,
            "pub static {name}: super::Module = super::Module {{ tuned: {tuned}, portable: {portable} }};"
        )?;
    }
    Ok(fs::write(out.join("modules.rs"), modules)?)
}

/// An array of every header's name and text, for compiling users' snippets at run time.
fn header_list(kernels: &Path) -> Result<String> {
    let mut list = String::new();
    for header in files(kernels, "cuh")? {
        let name = header.strip_prefix(kernels)?.to_string_lossy().replace('\\', "/");
        writeln!(list, "({name:?}, include_str!({:?})),", std::path::absolute(&header)?)?;
    }
    Ok(format!("[{list}]"))
}

/// The files with this extension in `folder` and below, in order.
fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(files(&path, extension)?);
        } else if path.extension().is_some_and(|found| found == extension) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}

fn stem(file: &Path) -> String {
    file.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// An environment variable that the build depends on.
fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok()
}
