//! The size and depth that a model may take up.

/// Where the depth is at least the size, it is no limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct Room {
    pub size: u32,
    pub depth: u32,
}

impl Room {
    /// For a single two-way tree, whose depth bounds its size.
    #[inline(always)]
    pub fn new(size: u32, depth: u32) -> Self {
        Self { size: size.min(full_tree(depth)), depth }
    }

    #[inline(always)]
    pub fn is_depth_free(self) -> bool {
        self.depth >= self.size
    }

    /// What one side of a root has, if it gets so many nodes.
    #[inline(always)]
    pub fn light(self, nodes: u32) -> Self {
        Self::new(nodes, self.depth - 1)
    }

    /// What the other side has then.
    #[inline(always)]
    pub fn heavy(self, nodes: u32) -> Self {
        self.light(self.size - 1 - nodes)
    }
}

/// The nodes of a full tree, as far as they can be counted.
#[inline(always)]
pub(super) fn full_tree(depth: u32) -> u32 {
    1u32.checked_shl(depth).map_or(u32::MAX, |leaves| leaves - 1)
}
