//! A partial tree: the final one, cut down to the paths of its witnesses.
//!
//! A cell that the final tree answers differently leaves its present path somewhere: at a node whose
//! threshold is still open, or at a new node on an edge, which parts it from all the witnesses below.

use paretree_model::{Label, Model, Stopped};

use super::literals::Literals;
use super::member::{Change, Member, Visit};
use crate::anytime::bits::Bits;
use crate::smallest::tree::Tree;

#[derive(Clone)]
pub(super) struct PartialTree {
    /// The root is first.
    places: Vec<Place>,
}

#[derive(Clone)]
struct Place {
    /// The literals that hold on every cell that is known to get here. A node above may test only these.
    allowed: Bits,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Leaf(Label),
    /// The final literal is one of this span of a chain. Until that is settled, the first stands for it.
    Node {
        span: (usize, usize),
        fails: usize,
        holds: usize,
    },
}

impl PartialTree {
    fn depth_below(&self, at: usize) -> u32 {
        match self.places[at].content {
            Content::Leaf(_) => 0,
            Content::Node { fails, holds, .. } => 1 + self.depth_below(fails).max(self.depth_below(holds)),
        }
    }

    fn tree(&self, at: usize, literals: &Literals) -> Tree {
        match self.places[at].content {
            Content::Leaf(label) => Tree::Leaf(label),
            Content::Node { span, fails, holds } => {
                let literal = literals.literals[span.0];
                let sides = if literal.branch == 1 { [fails, holds] } else { [holds, fails] };
                Tree::test(literal.predicate, sides.map(|side| self.tree(side, literals)))
            }
        }
    }

    /// Puts a node above a place, with a leaf for the cell on its other side.
    fn with_node(&self, at: usize, span: (usize, usize), leaf: Place) -> Self {
        let (mut new, holds) = (self.clone(), self.places.len());
        new.places[at].allowed.keep(&leaf.allowed, true);
        new.places[at].content = Content::Node { span, fails: holds + 1, holds };
        new.places.extend([self.places[at].clone(), leaf]);
        new
    }
}

impl Member for PartialTree {
    const STARTS_FROM_FIRST_CELL: bool = true;

    fn new(label: Label, literals: &Literals) -> Self {
        Self { places: vec![Place { allowed: literals.holding[0].clone(), content: Content::Leaf(label) }] }
    }

    fn size(&self) -> u32 {
        self.places.len() as u32 / 2
    }

    fn regions(&self, literals: &Literals) -> Vec<(Label, Bits)> {
        let (mut regions, mut open) = (Vec::new(), vec![(0, literals.all_cells.clone())]);
        while let Some((at, cells)) = open.pop() {
            match self.places[at].content {
                Content::Leaf(label) => regions.push((label, cells)),
                Content::Node { span, fails, holds } => {
                    let holding = &literals.cells[span.0];
                    open.extend([(fails, cells.minus(holding)), (holds, cells.and(holding))]);
                }
            }
        }
        regions
    }

    fn ways(&self, cell: usize, may_grow: bool, literals: &Literals) -> usize {
        let (mut at, mut ways, holding) = (0, 0, &literals.holding[cell]);
        loop {
            ways += if may_grow { literals.count_failing(&self.places[at].allowed, cell) } else { 0 };
            let Content::Node { span, fails, holds } = self.places[at].content else { return ways };
            ways += usize::from(holding.contains(span.0) && !holding.contains(span.1));
            at = if holding.contains(span.0) { holds } else { fails };
        }
    }

    fn extend(mut self, change: &Change, visit: Visit<Self>) -> Result<bool, Stopped> {
        let Change { cell, literals, .. } = *change;
        let (mut at, mut above, holding) = (0, 0, &literals.holding[cell]);
        loop {
            if change.may_grow && above + self.depth_below(at) < change.depth {
                let spans = literals.failing(&self.places[at].allowed, cell);
                for span in spans.into_iter().filter(|span| change.admits(span.1)) {
                    for &label in change.labels {
                        let leaf = Place { allowed: holding.clone(), content: Content::Leaf(label) };
                        if visit(self.with_node(at, span, leaf))? {
                            return Ok(true);
                        }
                    }
                }
            }
            // In the cases that are left, the cell gets here.
            self.places[at].allowed.keep(holding, true);
            let Content::Node { span, fails, holds } = self.places[at].content else { return Ok(false) };
            let failing = (span.0..=span.1).find(|&literal| !holding.contains(literal));
            if let Some(failing) = failing.filter(|&failing| failing > span.0) {
                let mut turned = self.clone();
                turned.places[at].content = Content::Node { span: (failing, span.1), fails, holds };
                if visit(turned)? {
                    return Ok(true);
                }
                self.places[at].content = Content::Node { span: (span.0, failing - 1), fails, holds };
            }
            (at, above) = (if failing == Some(span.0) { fails } else { holds }, above + 1);
        }
    }

    fn has_open_threshold(&self, _: &Literals) -> bool {
        self.places.iter().any(|place| matches!(place.content, Content::Node { span, .. } if span.0 < span.1))
    }

    fn model(&self, literals: &Literals) -> Model {
        Model::Tree(self.tree(0, literals).graph())
    }
}
