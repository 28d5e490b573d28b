//! NVIDIA's run-time compiler, loaded on first use, and the cache of what it has compiled.

use std::collections::HashMap;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ptr::null_mut;
use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use libloading::Library;

use crate::cuda::KernelPath;
use crate::cuda::kernel::modules::TOOLKIT_VERSION;
use crate::{Error, Result};

/// The name and text of every header in `kernels/`.
const HEADERS: &[(&str, &str)] = &include!(concat!(env!("OUT_DIR"), "/headers.rs"));

/// All that a compilation depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Request {
    pub text: String,
    pub capability: (u32, u32),
    pub path: KernelPath,
}

impl Request {
    fn options(&self) -> [String; 6] {
        let (major, minor) = self.capability;
        [
            "--std=c++20".into(),
            format!("--gpu-architecture=sm_{major}{minor}"),
            format!("--define-macro=PARPRIM_TUNED={}", u8::from(self.path == KernelPath::Tuned)),
            "--device-as-default-execution-space".into(),
            // Fusing could round one operator differently at each place where it is inlined.
            "--fmad=false".into(),
            // A missing result, which is otherwise only a warning.
            "--diag-error=117,940".into(),
        ]
    }
}

/// Machine code for `request`. Threads that ask for the same at once share one compilation.
pub fn cubin(request: Request) -> Result<&'static [u8]> {
    type Entry = Arc<OnceLock<Result<&'static [u8]>>>;
    static CACHE: LazyLock<Mutex<HashMap<Request, Entry>>> = LazyLock::new(Mutex::default);
    static NVRTC: LazyLock<Result<Nvrtc>> = LazyLock::new(Nvrtc::load);

    let nvrtc = NVRTC.as_ref().map_err(Error::clone)?;
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    let entry = cache.entry(request.clone()).or_default().clone();
    drop(cache);
    entry.get_or_init(|| nvrtc.compile(&request)).clone()
}

type Program = *mut c_void;
type Strings = *const *const c_char;

/// The two calls that fetch one product of a compilation.
struct Getter {
    size: unsafe extern "C" fn(Program, *mut usize) -> c_int,
    bytes: unsafe extern "C" fn(Program, *mut u8) -> c_int,
}

struct Nvrtc {
    create: unsafe extern "C" fn(
        *mut Program,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> c_int,
    compile: unsafe extern "C" fn(Program, c_int, Strings) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    describe: unsafe extern "C" fn(c_int) -> *const c_char,
    log: Getter,
    cubin: Getter,
    _library: Library,
}

impl Nvrtc {
    /// Takes the major version that built the other kernels, which the driver is known to run.
    fn load() -> Result<Self> {
        let major = TOOLKIT_VERSION / 1000;
        let name = match cfg!(windows) {
            true => format!("nvrtc64_{major}0_0.dll"),
            false => format!("libnvrtc.so.{major}"),
        };
        Self::open(&name).map_err(|error| {
            let cause = std::error::Error::source(&error).unwrap_or(&error);
            Error::NoCompiler { reason: cause.to_string() }
        })
    }

    fn open(name: &str) -> Result<Self, libloading::Error> {
        // SAFETY: NVRTC may be loaded at any time, the types are those of nvrtc.h, and the
        // functions are kept with their library.
        unsafe {
            let library = Library::new(name)?;
            Ok(Self {
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                describe: *library.get("nvrtcGetErrorString")?,
                log: Getter {
                    size: *library.get("nvrtcGetProgramLogSize")?,
                    bytes: *library.get("nvrtcGetProgramLog")?,
                },
                cubin: Getter {
                    size: *library.get("nvrtcGetCUBINSize")?,
                    bytes: *library.get("nvrtcGetCUBIN")?,
                },
                _library: library,
            })
        }
    }

    fn compile(&self, request: &Request) -> Result<&'static [u8]> {
        let text = CStrings::new([&*request.text])?;
        let names = CStrings::new(HEADERS.iter().map(|header| header.0))?;
        let headers = CStrings::new(HEADERS.iter().map(|header| header.1))?;
        let options = CStrings::new(request.options())?;
        let mut program = null_mut();
        // SAFETY: the strings outlive the program, which is destroyed after its last use.
        let cubin = unsafe {
            self.check((self.create)(
                &mut program,
                text.pointers[0],
                c"parprim".as_ptr(),
                headers.len(),
                headers.pointers.as_ptr(),
                names.pointers.as_ptr(),
            ))?;
            let cubin = self.build(program, &options);
            (self.destroy)(&mut program);
            cubin?
        };
        // The driver reads the image's headers in place, so it needs their alignment.
        let words: Vec<u64> = bytemuck::pod_collect_to_vec(&cubin);
        Ok(bytemuck::cast_slice(words.leak()))
    }

    /// # Safety
    /// `program` must be alive.
    unsafe fn build(&self, program: Program, options: &CStrings) -> Result<Vec<u8>> {
        // SAFETY: the caller's promise.
        unsafe {
            let code = (self.compile)(program, options.len(), options.pointers.as_ptr());
            if code == 0 {
                return self.get(program, &self.cubin);
            }
            let log = self.get(program, &self.log)?;
            match String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']) {
                "" => Err(self.error(code)),
                log => Err(Error::Compile { log: log.into() }),
            }
        }
    }

    /// # Safety
    /// `program` must be alive.
    unsafe fn get(&self, program: Program, getter: &Getter) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the caller's promise, and the buffer has the size that NVRTC asked for.
        unsafe {
            self.check((getter.size)(program, &mut size))?;
            let mut bytes = vec![0; size];
            self.check((getter.bytes)(program, bytes.as_mut_ptr()))?;
            Ok(bytes)
        }
    }

    fn check(&self, code: c_int) -> Result<()> {
        if code == 0 { Ok(()) } else { Err(self.error(code)) }
    }

    fn error(&self, code: c_int) -> Error {
        // SAFETY: NVRTC gives a static C string for any code.
        let name = unsafe { CStr::from_ptr((self.describe)(code)) };
        Error::Compile { log: name.to_string_lossy().into_owned() }
    }
}

/// An array of C strings.
struct CStrings {
    pointers: Vec<*const c_char>,
    _owned: Vec<CString>,
}

impl CStrings {
    fn new(strings: impl IntoIterator<Item = impl Into<Vec<u8>>>) -> Result<Self> {
        let owned: Result<Vec<_>, _> = strings.into_iter().map(CString::new).collect();
        let owned = owned.map_err(|_| Error::Compile { log: "it holds a NUL character".into() })?;
        Ok(Self { pointers: owned.iter().map(|string| string.as_ptr()).collect(), _owned: owned })
    }

    fn len(&self) -> c_int {
        self.pointers.len() as c_int
    }
}
