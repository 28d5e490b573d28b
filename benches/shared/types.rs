//! The item types that cases can name, and the way from a name to generic code.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Type {
    pub name: &'static str,
    pub bytes: usize,
}

impl Type {
    pub const U32: Self = Self { name: "u32", bytes: 4 };

    pub fn parse(name: &str) -> Option<Self> {
        let all =
            [("u8", 1), ("u16", 2), ("u32", 4), ("u64", 8), ("f16", 2), ("f32", 4), ("f64", 8)];
        all.into_iter().find(|known| known.0 == name).map(|(name, bytes)| Self { name, bytes })
    }

    pub fn is_float(self) -> bool {
        self.name.starts_with('f')
    }
}

pub trait Number: parprim::Element {
    fn order(&self, other: &Self) -> Ordering;

    fn bits(self) -> u64 {
        let mut bytes = [0; 8];
        bytes[..size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&self));
        u64::from_le_bytes(bytes)
    }
}

macro_rules! numbers {
    ($($type:ty: $order:ident),*) => {$(
        impl Number for $type {
            #[inline(always)]
            fn order(&self, other: &Self) -> Ordering {
                self.$order(other)
            }
        }
    )*};
}

numbers!(u8: cmp, u16: cmp, u32: cmp, u64: cmp, f32: total_cmp, f64: total_cmp);

/// Evaluates `$body` with `$alias` as the type that `$named` names, which must be in the list.
///
/// Each entry is compiled for every back end and peer, so the lists are short.
macro_rules! with_type {
    ($named:expr, $alias:ident => $body:expr) => {
        with_type!($named, $alias in [u8, u16, u32, u64, f32, f64] => $body)
    };
    ($named:expr, $alias:ident in [$($type:ident),*] => $body:expr) => {
        match $named.name {
            $(stringify!($type) => {
                type $alias = $type;
                $body
            })*
            other => return Err(format!("this benchmark is not built for {other}").into()),
        }
    };
}

/// As `with_type`, for the keys of a sort without values.
macro_rules! with_key {
    ($named:expr, $alias:ident => $body:expr) => {
        match $named.name {
            #[cfg(feature = "half")]
            "f16" => {
                type $alias = half::f16;
                $body
            }
            _ => with_type!($named, $alias => $body),
        }
    };
}

/// As `with_type`, for the keys and values of a sort.
macro_rules! with_pair {
    ($key:expr, $value:expr, $k:ident, $v:ident => $body:expr) => {
        match $value.name {
            "u64" => with_type!($key, $k in [u64] => with_type!($value, $v in [u64] => $body)),
            _ => with_type!($key, $k in [u16, u32, u64, f32] => with_type!($value, $v in [u32] => $body)),
        }
    };
}
