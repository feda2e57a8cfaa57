//! Places boxes in layers: a tidy tree, plus links between its subtrees for a diagram's shared nodes.
//!
//! A subtree's contour is its extent in each layer. Siblings are pushed together until their contours
//! touch, and a parent is centred over its first and last child. Lines join only neighbouring layers,
//! so none passes through a box. "Across" is along a layer and "along" is from layer to layer, which
//! lets one layout serve for top-down and left-to-right pictures.

use itertools::Itertools;

/// A search for fewer crossings takes cubic time, so larger diagrams keep their order.
const MOST_ITEMS_TO_UNTANGLE: usize = 150;
const MOST_PAIRS: usize = 100;
/// Links must get this much shorter to be worth upsetting the natural order of the branches.
const WORTH_A_SWAP: i32 = 60;

/// A box. Item 0 is the root.
#[derive(Clone, Default)]
pub(super) struct Item {
    pub layer: usize,
    /// The items in the next layer that hang under it.
    pub children: Vec<usize>,
    /// An item in the next layer that it leads to, and that hangs under another.
    pub link: Option<usize>,
}

/// The centre of each item across its layer, the leftmost edge being at 0, and the whole breadth.
pub(super) fn across(items: &[Item], breadths: &[i32], gap: i32) -> (Vec<i32>, i32) {
    let mut offsets = vec![0; items.len()];
    let contour = contour(items, breadths, gap, 0, &mut offsets);
    let start = contour.iter().map(|extent| extent.0).min().unwrap_or(0);
    let end = contour.iter().map(|extent| extent.1).max().unwrap_or(0);
    offsets[0] = -start;
    let mut open = vec![0];
    while let Some(parent) = open.pop() {
        for &child in &items[parent].children {
            offsets[child] += offsets[parent];
            open.push(child);
        }
    }
    (offsets, end - start)
}

/// Sets the offset of each item below `root` from its parent. The contour has the deepest layer first.
fn contour(items: &[Item], breadths: &[i32], gap: i32, root: usize, offsets: &mut [i32]) -> Vec<(i32, i32)> {
    let children = &items[root].children;
    let mut joint: Vec<(i32, i32)> = Vec::new();
    for &child in children {
        let mut own = contour(items, breadths, gap, child, offsets);
        let layers = joint.iter().rev().zip(own.iter().rev());
        offsets[child] = layers.map(|(left, right)| left.1 + gap - right.0).max().unwrap_or(0);
        shift(&mut own, offsets[child]);
        if own.len() > joint.len() {
            std::mem::swap(&mut own, &mut joint);
        }
        for (kept, added) in joint.iter_mut().rev().zip(own.iter().rev()) {
            *kept = (kept.0.min(added.0), kept.1.max(added.1));
        }
    }
    let middle = children.last().map_or(0, |&last| offsets[last] / 2);
    children.iter().for_each(|&child| offsets[child] -= middle);
    shift(&mut joint, -middle);
    joint.push((-breadths[root] / 2, (breadths[root] + 1) / 2));
    joint
}

fn shift(contour: &mut [(i32, i32)], by: i32) {
    contour.iter_mut().for_each(|extent| *extent = (extent.0 + by, extent.1 + by));
}

/// Swaps siblings for as long as that makes links shorter or cross fewer lines.
pub(super) fn untangle(items: &mut [Item], breadths: &[i32], gap: i32) {
    if items.len() > MOST_ITEMS_TO_UNTANGLE || items.iter().all(|item| item.link.is_none()) {
        return;
    }
    let swaps = (items.iter().enumerate())
        .flat_map(|(parent, item)| {
            (1..item.children.len()).flat_map(move |b| (0..b).map(move |a| (parent, a, b)))
        })
        .collect_vec();
    let mut least = tangle(items, breadths, gap);
    let mut improves = |moves: &[(usize, usize, usize)], least: &mut Tangle| {
        moves.iter().for_each(|&(parent, a, b)| items[parent].children.swap(a, b));
        let new = tangle(items, breadths, gap);
        let is_better = new.crossings < least.crossings
            || (new.crossings == least.crossings && new.length + WORTH_A_SWAP < least.length);
        if is_better {
            *least = new;
        } else {
            moves.iter().rev().for_each(|&(parent, a, b)| items[parent].children.swap(a, b));
        }
        is_better
    };
    // Two lines that cross the same third often get past it only together.
    let pairs = || swaps.iter().cartesian_product(&swaps).filter(|(a, b)| a < b).take(MOST_PAIRS);
    while swaps.iter().any(|&swap| improves(&[swap], &mut least))
        || (least.crossings > 0 && pairs().any(|(&a, &b)| improves(&[a, b], &mut least)))
    {}
}

/// How often the links cross a line, and how far they go sideways.
#[derive(Default)]
struct Tangle {
    crossings: usize,
    length: i32,
}

fn tangle(items: &[Item], breadths: &[i32], gap: i32) -> Tangle {
    let (centres, _) = across(items, breadths, gap);
    let side = |a: usize, b: usize| (centres[a] - centres[b]).signum();
    let mut tangle = Tangle::default();
    for (from, item) in items.iter().enumerate() {
        let Some(to) = item.link else { continue };
        for (start, beside) in items.iter().enumerate().filter(|(_, other)| other.layer == item.layer) {
            let ends = beside.children.iter().chain(&beside.link);
            tangle.crossings += ends.filter(|&&end| side(start, from) * side(end, to) < 0).count();
        }
        tangle.length += (centres[from] - centres[to]).abs();
    }
    tangle
}

/// The start and end of each layer. The space after a layer grows with how far its lines go sideways.
pub(super) fn along(items: &[Item], lengths: &[i32], centres: &[i32]) -> Vec<(i32, i32)> {
    let layers = items.iter().map(|item| item.layer + 1).max().unwrap_or(0);
    let (mut longest, mut sideways) = (vec![0; layers], vec![0; layers]);
    for (index, item) in items.iter().enumerate() {
        longest[item.layer] = lengths[index].max(longest[item.layer]);
        for &next in item.children.iter().chain(&item.link) {
            sideways[item.layer] = (centres[next] - centres[index]).abs().max(sideways[item.layer]);
        }
    }
    let mut start = 0;
    let extent = |(length, sideways): (i32, i32)| {
        let extent = (start, start + length);
        start = extent.1 + if sideways == 0 { 16 } else { (24 + sideways / 10).min(64) };
        extent
    };
    longest.into_iter().zip(sideways).map(extent).collect()
}
