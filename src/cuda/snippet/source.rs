//! A snippet as the C++ that kernels are instantiated with.

use std::sync::Arc;

use super::{CppType, nvrtc};
use crate::cuda::kernel::Kernel;
use crate::{Cuda, Result};

/// C++ that defines the empty struct `Snippet`, with these members:
///
/// | | Types | Functions |
/// |---|---|---|
/// | unary | `Item`, `Output` | `operator()(item)` |
/// | binary, or an operator | `Item`, `Right`, `Output` | `operator()(left, right)` |
#[derive(Clone, Debug)]
pub struct Source(Arc<str>);

/// An argument or result of a snippet.
struct Slot {
    /// What `Snippet` calls its type.
    alias: &'static str,
    name: &'static str,
    definition: &'static str,
    bytes: usize,
    alignment: usize,
}

impl Slot {
    fn of<T: CppType>(alias: &'static str) -> Self {
        let (bytes, alignment) = (size_of::<T>(), align_of::<T>());
        Self { alias, name: T::NAME, definition: T::DEFINITION, bytes, alignment }
    }

    fn declaration(&self) -> String {
        let Self { alias, name, bytes, alignment, .. } = self;
        format!(
            "using parprim_{alias} = {name};\n\
             static_assert(sizeof({name}) == {bytes}, \"the Rust type has {bytes} bytes\");\n\
             static_assert(alignof({name}) <= {alignment}, \"the Rust type is aligned to {alignment}\");\n\
             static_assert(__is_trivially_copyable({name}), \"the type must be plain data\");\n"
        )
    }
}

impl Source {
    pub(super) fn unary<T: CppType, U: CppType>(body: &str) -> Self {
        Self::new(&[Slot::of::<T>("Item"), Slot::of::<U>("Output")], &["item"], body)
    }

    pub(super) fn binary<T: CppType, V: CppType, U: CppType>(body: &str) -> Self {
        let slots = [Slot::of::<T>("Item"), Slot::of::<V>("Right"), Slot::of::<U>("Output")];
        Self::new(&slots, &["left", "right"], body)
    }

    /// The user's code has a namespace of its own, so that its names cannot clash with the kernels'.
    fn new(slots: &[Slot], arguments: &[&str], body: &str) -> Self {
        let (mut types, mut aliases) = (String::new(), String::new());
        for (index, slot @ Slot { alias, definition, .. }) in slots.iter().enumerate() {
            if slots[..index].iter().all(|earlier| earlier.definition != *definition) {
                types += &format!("#line 1 \"definition\"\n{definition}\n");
            }
            types += &slot.declaration();
            aliases += &format!("using {alias} = user::parprim_{alias};\n");
        }
        let parameters: Vec<_> = (slots.iter().zip(arguments))
            .map(|(slot, argument)| format!("user::parprim_{} {argument}", slot.alias))
            .collect();
        let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
        let text = format!(
            "namespace user {{\n{types}\
             DEVICE parprim_Output parprim_function({parameters}) {{\n\
             #line 1 \"snippet\"\n{body}\n}}\n}}\n\
             #line 1 \"parprim\"\n\
             struct Snippet {{\n{aliases}\
             DEVICE Output operator()({parameters}) const {{\n\
             return user::parprim_function({arguments});\n}}\n}};\n"
        );
        Self(text.into())
    }

    /// The `extern "C"` kernel `run`, which `definition` makes from `Snippet` and from `header`, a
    /// path within `kernels/`. The same text is compiled once for each kind of device and path.
    pub fn kernel(&self, gpu: &Cuda, header: &str, definition: &str) -> Result<Kernel> {
        let image = nvrtc::cubin(nvrtc::Request {
            text: format!(
                "#include \"common.cuh\"\n#include \"{header}\"\n{}{definition}\n",
                self.0
            ),
            capability: gpu.device().capability,
            path: gpu.kernel_path(),
        })?;
        Kernel::from_image(gpu, image, "run")
    }
}
