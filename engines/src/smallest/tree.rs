//! Two-way trees as nested values, which are easy to take apart and put together.

use paretree_model::{Graph, Label, Node, NodeId, PredicateId, Target};

#[derive(Clone, Debug)]
pub(super) enum Tree {
    Leaf(Label),
    Test { predicate: PredicateId, sides: Box<[Tree; 2]>, size: u32, depth: u32 },
}

impl Tree {
    pub fn test(predicate: PredicateId, sides: [Self; 2]) -> Self {
        let (size, depth) =
            (1 + sides[0].size() + sides[1].size(), 1 + sides[0].depth().max(sides[1].depth()));
        Self::Test { predicate, sides: Box::new(sides), size, depth }
    }

    pub fn size(&self) -> u32 {
        if let Self::Test { size, .. } = self { *size } else { 0 }
    }

    pub fn depth(&self) -> u32 {
        if let Self::Test { depth, .. } = self { *depth } else { 0 }
    }

    pub fn renumbered(&self, new: &impl Fn(PredicateId) -> PredicateId) -> Self {
        match self {
            Self::Leaf(_) => self.clone(),
            Self::Test { predicate, sides, .. } => {
                Self::test(new(*predicate), sides.each_ref().map(|side| side.renumbered(new)))
            }
        }
    }

    pub fn graph(&self) -> Graph {
        let mut nodes = Vec::new();
        Graph { root: self.append_to(&mut nodes), nodes }
    }

    fn append_to(&self, nodes: &mut Vec<Node>) -> Target {
        match self {
            Self::Leaf(label) => Target::Label(*label),
            Self::Test { predicate, sides, .. } => {
                let id = NodeId::new(nodes.len());
                nodes.push(Node { predicate: *predicate, branches: Vec::new() });
                nodes[id.index()].branches = sides.iter().map(|side| side.append_to(nodes)).collect();
                Target::Node(id)
            }
        }
    }
}
