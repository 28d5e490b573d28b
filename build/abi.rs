//! Translates `kernels/abi/*.cuh` to Rust, so that what both languages need is defined once.
//!
//! Those headers keep to two forms, with Rust's names for the number types:
//!
//! ```text
//! constexpr u32 NAME = 4 * OTHER;
//! struct Name { u64 number; const u32* pointer; Other nested; u32 array[4]; };
//! ```
//!
//! A pointer becomes a `u64`. Each header is a module, and sees the headers that it includes.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use crate::{Result, stem};

pub fn translate(headers: &[PathBuf]) -> Result<String> {
    let mut rust = String::new();
    for header in headers {
        writeln!(rust, "pub mod {} {{", stem(header))?;
        let mut code = String::new();
        for line in fs::read_to_string(header)?.lines() {
            if let Some(included) = line.strip_prefix("#include \"abi/") {
                writeln!(
                    rust,
                    "#[allow(unused_imports)] use super::{}::*;",
                    stem(Path::new(included))
                )?;
            } else if !line.starts_with('#') {
                writeln!(code, "{}", line.split("//").next().unwrap_or_default())?;
            }
        }
        for statement in code.split([';', '{']).map(str::trim).filter(|text| !text.is_empty()) {
            let unreadable = || format!("{}: cannot translate `{statement}`", header.display());
            writeln!(rust, "{}", translate_statement(statement).ok_or_else(unreadable)?)?;
        }
        writeln!(rust, "}}")?;
    }
    Ok(rust)
}

fn translate_statement(statement: &str) -> Option<String> {
    if let Some(name) = statement.strip_prefix("struct ") {
        return Some(format!(
            "impl Default for {name} {{ fn default() -> Self {{ bytemuck::Zeroable::zeroed() }} }}\n\
             #[repr(C)] #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Zeroable)] pub struct {name} {{"
        ));
    }
    if let Some(constant) = statement.strip_prefix("constexpr ") {
        let (declaration, value) = constant.split_once('=')?;
        return Some(format!(
            "pub const {} = {value};",
            translate_declaration(declaration.trim())?
        ));
    }
    match statement {
        "}" => Some(statement.to_owned()),
        field => Some(format!("pub {},", translate_declaration(field)?)),
    }
}

fn translate_declaration(declaration: &str) -> Option<String> {
    let (declaration, len) = match declaration.split_once('[') {
        Some((declaration, len)) => (declaration, Some(len.strip_suffix(']')?)),
        None => (declaration, None),
    };
    let (kind, name) = declaration.rsplit_once(' ')?;
    let kind = if kind.ends_with('*') { "u64" } else { kind };
    Some(match len {
        Some(len) => format!("{name}: [{kind}; ({len}) as usize]"),
        None => format!("{name}: {kind}"),
    })
}
