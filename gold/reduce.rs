use crate::op::Combine;

/// All of the items, combined from the left. No items give the identity.
pub fn reduce<T: Copy>(op: &impl Combine<T>, items: &[T]) -> T {
    items.iter().fold(op.identity(), |left, &right| op.combine(left, right))
}
