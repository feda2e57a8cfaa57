//! The cells grouped by the levels of the features that the sieve has chosen so far.

use super::family::Family;

#[derive(Default)]
pub(super) struct Layer {
    /// The last of those features.
    pub family: usize,
    /// The group of each cell. Groups are numbered level by level.
    pub groups: Vec<u32>,
    /// For each group, the group of the layer before that holds it.
    pub parents: Vec<u32>,
    /// One cell of each group.
    pub members: Vec<u32>,
    /// The first group of each level, and the number of groups.
    pub starts: Vec<usize>,
    /// For each group of the layer before, one more than its latest part.
    latest: Vec<u32>,
}

impl Layer {
    /// All cells in one group.
    pub fn whole(cells: usize) -> Self {
        Self { groups: vec![0; cells], parents: vec![0], members: vec![0], ..Self::default() }
    }

    /// The number of groups.
    pub fn len(&self) -> usize {
        self.parents.len()
    }

    /// Becomes the groups of `before`, split by the levels of a feature.
    pub fn split(&mut self, before: &Self, family: &Family) {
        let Self { groups, parents, members, starts, latest, .. } = self;
        groups.resize(before.groups.len(), 0);
        parents.clear();
        members.clear();
        starts.clear();
        latest.clear();
        latest.resize(before.len(), 0);
        let (groups, latest) = (&mut groups[..], &mut latest[..]);
        for level in family.starts.windows(2) {
            let start = parents.len();
            starts.push(start);
            for &cell in &family.cells[level[0]..level[1]] {
                let parent = before.groups[cell as usize];
                let part = &mut latest[parent as usize];
                if *part as usize <= start {
                    parents.push(parent);
                    members.push(cell);
                    *part = parents.len() as u32;
                }
                groups[cell as usize] = *part - 1;
            }
        }
        starts.push(parents.len());
    }
}
