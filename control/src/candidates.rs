//! The smallest trees that produce a trajectory.
//!
//! A node does not have one threshold, but the interval of all those that route the trajectory's states
//! alike. Invariant: every choice of thresholds from the intervals produces the trajectory.

use paretree_model::{Graph, Label, Model, Node, NodeId, Target};

use crate::task::{Actions, Rank, Task};

/// Marks a branch that leads to an action. Any other leads so many nodes further on.
pub const LEAF: u8 = 0x80;

/// No more trees are kept, which bounds the memory and the time of a step.
pub const MOST_TREES: usize = 256;

/// A node, whose second branch is for the ranks from some threshold in `low..=high` up.
#[derive(Clone, Copy, Debug)]
pub struct Fork {
    pub column: u8,
    pub low: Rank,
    pub high: Rank,
    pub branches: [u8; 2],
}

/// Trees of one size, each as its nodes in preorder.
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    pub size: u32,
    pub forks: Vec<Fork>,
    /// Whether no tree of this size that produces the trajectory was left out.
    pub is_whole: bool,
}

impl Candidates {
    /// A constant is stored as one node that every rank passes.
    pub fn constant(action: u8) -> Self {
        let fork = Fork { column: 0, low: 0, high: 0, branches: [LEAF | action; 2] };
        Self { size: 0, forks: vec![fork], is_whole: true }
    }

    fn stride(&self) -> usize {
        self.size.max(1) as usize
    }

    /// The actions that some candidate can take in a cell.
    #[inline]
    pub fn actions(&self, cell: &[Rank]) -> Actions {
        self.forks.chunks_exact(self.stride()).fold(0, |all, tree| all | actions(tree, 0, cell))
    }

    /// Those that take this action in a cell.
    pub fn taking(&self, action: u8, cell: &[Rank]) -> Self {
        let mut kept = Self { forks: Vec::with_capacity(self.forks.len()), ..*self };
        let mut room = [self.forks[0]; Task::MOST_SIZE as usize];
        for tree in self.forks.chunks_exact(self.stride()) {
            let copy = &mut room[..tree.len()];
            copy.copy_from_slice(tree);
            narrow(copy, 0, (cell, action), &mut kept.forks);
        }
        kept.cap();
        kept
    }

    /// Drops the trees beyond [`MOST_TREES`].
    pub fn cap(&mut self) {
        self.is_whole &= self.forks.len() <= MOST_TREES * self.stride();
        self.forks.truncate(MOST_TREES * self.stride());
    }

    /// The first tree. Each threshold is the middle one of its interval, which leaves it the most margin.
    pub fn model(&self) -> Model {
        let target = |at: usize, branch: u8| match branch & LEAF {
            0 => Target::Node(NodeId::new(at + usize::from(branch))),
            _ => Target::Label(Label((branch ^ LEAF).into())),
        };
        let node = |(at, fork): (usize, &Fork)| Node {
            predicate: Task::predicate(fork.column.into(), usize::from(fork.low.midpoint(fork.high)) - 1),
            branches: fork.branches.map(|branch| target(at, branch)).to_vec(),
        };
        let nodes: Vec<_> = self.forks[..self.size as usize].iter().enumerate().map(node).collect();
        let root = target(0, if nodes.is_empty() { self.forks[0].branches[0] } else { 0 });
        Model::Tree(Graph { root, nodes })
    }
}

/// The actions that the subtree at a node can take in a cell.
#[inline]
fn actions(tree: &[Fork], mut at: usize, cell: &[Rank]) -> Actions {
    loop {
        let fork = &tree[at];
        let rank = cell[usize::from(fork.column)];
        if (fork.low..fork.high).contains(&rank) {
            return either_way(tree, at, cell);
        }
        let branch = fork.branches[usize::from(rank >= fork.high)];
        if branch & LEAF != 0 {
            return 1 << (branch ^ LEAF);
        }
        at += usize::from(branch);
    }
}

#[inline(never)]
fn either_way(tree: &[Fork], at: usize, cell: &[Rank]) -> Actions {
    tree[at].branches.iter().fold(0, |all, &branch| match branch & LEAF {
        0 => all | actions(tree, at + usize::from(branch), cell),
        _ => all | 1 << (branch ^ LEAF),
    })
}

/// Appends the ways to narrow the intervals from a node down so that the cell gets the action. An interval
/// stays whole where the action does not depend on it.
fn narrow(tree: &mut [Fork], at: usize, (cell, action): (&[Rank], u8), kept: &mut Vec<Fork>) {
    match actions(tree, at, cell) {
        possible if possible == 1 << action => return kept.extend_from_slice(tree),
        possible if possible & 1 << action == 0 => return,
        _ => {}
    }
    let fork = tree[at];
    let rank = cell[usize::from(fork.column)];
    let ways = [Fork { low: fork.low.max(rank + 1), ..fork }, Fork { high: fork.high.min(rank), ..fork }];
    for (way, branch) in ways.into_iter().zip(fork.branches).filter(|(way, _)| way.low <= way.high) {
        tree[at] = way;
        if branch == LEAF | action {
            kept.extend_from_slice(tree);
        } else if branch & LEAF == 0 {
            narrow(tree, at + usize::from(branch), (cell, action), kept);
        }
    }
    tree[at] = fork;
}
