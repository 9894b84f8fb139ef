//! Stable sorts that share one copy of the algorithm. Each use of `slice::sort` compiles another, and the build adds them up.

use std::cmp::Ordering;

pub(crate) trait Arrange<T> {
    fn arrange_by(&mut self, order: impl Fn(&T, &T) -> Ordering);

    /// Each key is worked out once.
    fn arrange_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn arrange(&mut self)
    where
        T: Ord,
    {
        self.arrange_by(T::cmp);
    }
}

impl<T> Arrange<T> for [T] {
    fn arrange_by(&mut self, order: impl Fn(&T, &T) -> Ordering) {
        let at = |left, right| self.get(left).zip(self.get(right)).map_or(Ordering::Equal, |(a, b)| order(a, b));
        for (place, source) in swaps(self.len(), &at).into_iter().enumerate() {
            self.swap(place, source);
        }
    }

    fn arrange_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        if self.len() < 2 {
            return;
        }
        let keys: Vec<K> = self.iter().map(key).collect();
        for (place, source) in
            swaps(keys.len(), &|left, right| keys.get(left).cmp(&keys.get(right))).into_iter().enumerate()
        {
            self.swap(place, source);
        }
    }
}

/// Each item once, in order. Collecting into a `BTreeSet` would compile a sort and a tree for the type.
pub(crate) fn ordered<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.arrange();
    items.dedup();
    items
}

/// For each place in turn, the one to swap it with. None if they are in order.
fn swaps(length: usize, order: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..length).all(|place| order(place - 1, place).is_le()) {
        return Vec::new();
    }
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|left, right| order(*left, *right));
    for place in 0..length {
        // An item of an earlier place has been swapped away since.
        let mut moves = std::iter::successors(sources.get(place), |source| sources.get(**source));
        if let Some((source, slot)) = moves.find(|source| **source >= place).copied().zip(sources.get_mut(place)) {
            *slot = source;
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..60 {
            let items: Vec<_> = (0..length).map(|place| (random.u8(..8), place)).collect();
            let [mut wanted, mut by_key, mut by_order] = [(); 3].map(|()| items.clone());
            wanted.sort_by_key(|item| item.0);
            by_key.arrange_by_key(|item| item.0);
            by_order.arrange_by(|left, right| left.0.cmp(&right.0));
            assert_eq!([&by_key, &by_order], [&wanted; 2]);
        }
    }
}
