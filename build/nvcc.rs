//! Runs nvcc: one fat binary, of PTX and machine code, for each source file and kernel path.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs, thread};

use crate::{Result, setting, stem};

/// The architectures that get machine code, unless `PARPRIM_ARCHS` lists others.
const DEFAULT_ARCHS: &str = "80,90";

/// The architectures that have the shared memory for the tuned path.
const TUNED_ARCHS: [&str; 4] = ["90", "100", "103", "110"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelPath {
    Tuned,
    Portable,
}

pub const PATHS: [KernelPath; 2] = [KernelPath::Tuned, KernelPath::Portable];

pub fn image_file(source: &Path, path: KernelPath, out: &Path) -> PathBuf {
    out.join(format!("{}.{path:?}.fatbin", stem(source)))
}

/// For builds that make only documentation, and have no toolkit.
pub fn write_empty_images(sources: &[PathBuf], out: &Path) -> Result<u32> {
    for source in sources {
        PATHS.iter().try_for_each(|&path| fs::write(image_file(source, path, out), []))?;
    }
    Ok(0)
}

/// Compiles every source in parallel, and returns the toolkit's version in the driver's form.
pub fn compile(sources: &[PathBuf], out: &Path) -> Result<u32> {
    let nvcc = Nvcc::find(out)?;
    // The portable images take longest, so the others are left to even out the end.
    let for_path = |path| sources.iter().map(move |source| (source, path));
    let jobs = Mutex::new(for_path(KernelPath::Portable).chain(for_path(KernelPath::Tuned)));
    let next_job = || jobs.lock().expect("taking a job cannot panic").next();
    let work = || -> Result<()> {
        while let Some((source, path)) = next_job() {
            nvcc.compile(source, path, &image_file(source, path, out))?;
        }
        Ok(())
    };
    let threads: usize = env::var("NUM_JOBS")?.parse()?;
    thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
    })?;
    nvcc.version().ok_or_else(|| format!("cannot find a version in: {}", nvcc.banner).into())
}

struct Nvcc {
    program: PathBuf,
    banner: String,
    archs: String,
    /// Holds finished images by a hash of all that went into them.
    cache: PathBuf,
}

impl Nvcc {
    /// Looks where cust looks for the toolkit, then on the `PATH`.
    fn find(out: &Path) -> Result<Self> {
        let roots = [
            setting("CUDA_LIBRARY_PATH"),
            Some("/usr/local/cuda".into()),
            Some("/opt/cuda".into()),
        ];
        let in_roots = roots.into_iter().flatten().map(|root| Path::new(&root).join("bin/nvcc"));
        let (program, output) = in_roots
            .chain(["nvcc".into()])
            .find_map(|program| Some((program.clone(), Command::new(program).arg("--version").output().ok()?)))
            .ok_or(
                "parprim's `cuda` feature needs nvcc. Install the CUDA toolkit, 13.0 or later, and set \
                 CUDA_LIBRARY_PATH to its root unless that is /usr/local/cuda. See docs/building.md.",
            )?;
        let cache = setting("PARPRIM_KERNEL_CACHE").map_or(out.join("cache"), PathBuf::from);
        fs::create_dir_all(&cache)?;
        let archs = setting("PARPRIM_ARCHS").unwrap_or(DEFAULT_ARCHS.into());
        Ok(Self { program, banner: String::from_utf8(output.stdout)?, archs, cache })
    }

    fn version(&self) -> Option<u32> {
        let (major, minor) =
            self.banner.split_once("release ")?.1.split_once(',')?.0.split_once('.')?;
        Some(major.parse::<u32>().ok()? * 1000 + minor.parse::<u32>().ok()? * 10)
    }

    fn flags(&self, path: KernelPath) -> Vec<String> {
        let tuned = path == KernelPath::Tuned;
        let ptx = if tuned { "compute_90" } else { "compute_75" };
        let archs = self
            .archs
            .split(',')
            .map(str::trim)
            .filter(|arch| !tuned || TUNED_ARCHS.contains(arch));
        let machine_code: String = archs.map(|arch| format!(",sm_{arch}")).collect();
        let flags = format!(
            "-fatbin -std=c++20 -Ikernels -Werror=all-warnings -Xfatbin=-compress-all \
             -DPARPRIM_TUNED={} -gencode=arch={ptx},code=[{ptx}{machine_code}]",
            u8::from(tuned)
        );
        flags.split(' ').map(String::from).collect()
    }

    fn compile(&self, source: &Path, path: KernelPath, image: &Path) -> Result<()> {
        let (flags, mut texts, mut hasher) =
            (self.flags(path), BTreeMap::new(), DefaultHasher::new());
        read_with_includes(source, &mut texts)?;
        (&self.banner, &flags, texts).hash(&mut hasher);
        let cached = self.cache.join(format!("{}-{:016x}.fatbin", stem(source), hasher.finish()));
        if fs::copy(&cached, image).is_ok() {
            return Ok(());
        }
        let output =
            Command::new(&self.program).args(flags).arg(source).arg("-o").arg(image).output()?;
        if !output.status.success() {
            let log = [output.stdout, output.stderr].concat();
            return Err(format!(
                "nvcc failed on {} ({path:?}):\n{}",
                source.display(),
                String::from_utf8_lossy(&log)
            )
            .into());
        }
        // Other builds may share the cache, so an entry appears whole or not at all.
        let partial = cached.with_extension(std::process::id().to_string());
        fs::copy(image, &partial)?;
        Ok(fs::rename(partial, cached)?)
    }
}

/// Reads a file and all that it includes. Every include is written relative to `kernels/`.
fn read_with_includes(file: &Path, texts: &mut BTreeMap<PathBuf, String>) -> Result<()> {
    if texts.contains_key(file) {
        return Ok(());
    }
    let text = fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    texts.insert(file.to_owned(), text.clone());
    let mut includes =
        text.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next());
    includes.try_for_each(|name| read_with_includes(&Path::new("kernels").join(name), texts))
}
