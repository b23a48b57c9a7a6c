//! Stable sorting with one copy of the algorithm. std's sort is compiled anew for each element type and closure,
//! at several kilobytes of wasm each. Use std's only in a hot loop.

use std::cmp::Ordering;

/// Up to this length, insertion is quicker than allocating a permutation.
const SHORT: usize = 12;

/// The methods of std's `sort` family, under other names.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        sort(self.len(), &mut |action, a, b| match action {
            Action::Compare => compare(&self[a], &self[b]),
            Action::Swap => {
                self.swap(a, b);
                Ordering::Equal
            }
        });
    }

    fn order_by_cached_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        let keys: Vec<K> = self.iter().map(key).collect();
        let sources = ranking(keys.len(), &mut |a, b| keys[a].cmp(&keys[b]));
        permute(sources, &mut |a, b| self.swap(a, b));
    }
}

/// `collect` for B-trees, whose own sorts its items first, with yet another copy of std's sort.
pub fn gather<T, Tree: Default + Extend<T>>(items: impl IntoIterator<Item = T>) -> Tree {
    let mut tree = Tree::default();
    tree.extend(items);
    tree
}

/// What the sort asks of a slice, about two positions. One closure does both, since only one may borrow it.
#[derive(Clone, Copy)]
enum Action {
    Compare,
    Swap,
}

#[inline(never)]
fn sort(length: usize, slice: &mut dyn FnMut(Action, usize, usize) -> Ordering) {
    if length > SHORT {
        let sources = ranking(length, &mut |a, b| slice(Action::Compare, a, b));
        return permute(sources, &mut |a, b| _ = slice(Action::Swap, a, b));
    }
    for mut at in 1..length {
        while at > 0 && slice(Action::Compare, at - 1, at).is_gt() {
            slice(Action::Swap, at - 1, at);
            at -= 1;
        }
    }
}

/// For each place in the sorted order, the position from which its element comes.
#[inline(never)]
fn ranking(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&a, &b| compare(a, b));
    sources
}

/// Follows each cycle of the permutation, and marks what is in place by making it its own source.
#[inline(never)]
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for start in 0..sources.len() {
        let mut at = start;
        loop {
            let source = std::mem::replace(&mut sources[at], at);
            if source == start {
                break;
            }
            swap(at, source);
            at = source;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn it_agrees_with_the_stable_sort_of_std() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..60 {
            let items: Vec<(u8, usize)> = (0..length).map(|index| (random.u8(..8), index)).collect();
            let [mut expected, mut plain, mut cached] = [items.clone(), items.clone(), items];
            expected.sort_by_key(|item| item.0);
            plain.order_by_key(|item| item.0);
            cached.order_by_cached_key(|item| item.0);
            assert_eq!((&plain, &cached), (&expected, &expected));
        }
    }
}
