//! The types that snippets work on.

/// A type that [`Snippet`](super::Snippet)s can take and return: the numbers, `bool`, or your own.
///
/// A snippet fails to compile if the C++ type differs in size or needs more alignment. That the
/// fields agree is up to you.
///
/// ```
/// #[repr(C)]
/// #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
/// struct Affine {
///     scale: f32,
///     shift: f32,
/// }
///
/// impl parprim::cuda::CppType for Affine {
///     const NAME: &str = "Affine";
///     const DEFINITION: &str = "struct Affine { f32 scale, shift; };";
/// }
/// ```
pub trait CppType: Copy + 'static {
    /// The type's name in C++.
    const NAME: &str;

    /// C++ that defines the type, and any functions that snippets on it may call.
    const DEFINITION: &str;
}

macro_rules! same_name_in_cpp {
    ($($type:ty),*) => {$(
        impl CppType for $type {
            const NAME: &str = stringify!($type);
            const DEFINITION: &str = "";
        }
    )*};
}

same_name_in_cpp!(bool, u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);
