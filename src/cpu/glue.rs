//! TEMPORARY: not written yet.
#![allow(unused_variables)]
use crate::engine::Length;
use crate::{Element, Index, Item, Result, View, ViewMut};

impl crate::glue::GlueEngine for crate::Cpu {
    fn run_fill<T: Item>(
        &self,
        len: Length<Self>,
        value: T,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        Err(crate::Error::Driver { call: "glue", name: "not written yet".into(), code: -1 })
    }
    fn run_iota<I: Index>(
        &self,
        len: Length<Self>,
        start: I,
        output: ViewMut<Self, I>,
    ) -> Result<()> {
        Err(crate::Error::Driver { call: "glue", name: "not written yet".into(), code: -1 })
    }
    fn run_copy<T: Item>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        Err(crate::Error::Driver { call: "glue", name: "not written yet".into(), code: -1 })
    }
    fn run_gather<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        table: View<Self, T>,
        indices: View<Self, I>,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        Err(crate::Error::Driver { call: "glue", name: "not written yet".into(), code: -1 })
    }
    fn run_scatter<T: Item, I: Index>(
        &self,
        len: Length<Self>,
        input: View<Self, T>,
        indices: View<Self, I>,
        table: ViewMut<Self, T>,
    ) -> Result<()> {
        Err(crate::Error::Driver { call: "glue", name: "not written yet".into(), code: -1 })
    }
    fn run_random<T: Element>(
        &self,
        len: Length<Self>,
        seed: u64,
        counter: u128,
        output: ViewMut<Self, T>,
    ) -> Result<()> {
        Err(crate::Error::Driver { call: "glue", name: "not written yet".into(), code: -1 })
    }
}
