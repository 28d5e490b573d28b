use crate::op::Combine;

/// The options of a scan. The default is forward and inclusive, from the identity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ScanMode<T> {
    /// As [`Config::backward`](crate::Config::backward).
    pub backward: bool,
    /// As [`Config::exclusive`](crate::Config::exclusive).
    pub exclusive: bool,
    /// As [`Config::initial`](crate::Config::initial).
    pub initial: Option<T>,
}

/// The scan of `items`, which are first widened if `U` is not `T`.
pub fn scan<T: Copy + Into<U>, U: Copy>(
    op: &impl Combine<U>,
    items: &[T],
    mode: ScanMode<U>,
) -> Vec<U> {
    scan_with_total(op, items, mode).0
}

/// As [`scan`], with the combination of the initial value and all the items.
///
/// The initial value stands before the first item, or in a backward scan after the last.
pub fn scan_with_total<T: Copy + Into<U>, U: Copy>(
    op: &impl Combine<U>,
    items: &[T],
    mode: ScanMode<U>,
) -> (Vec<U>, U) {
    let mut running = mode.initial.unwrap_or_else(|| op.identity());
    let mut output = vec![running; items.len()];
    for step in 0..items.len() {
        let index = if mode.backward { items.len() - 1 - step } else { step };
        let (before, item) = (running, items[index].into());
        running = if mode.backward { op.combine(item, before) } else { op.combine(before, item) };
        output[index] = if mode.exclusive { before } else { running };
    }
    (output, running)
}
