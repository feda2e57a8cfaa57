//! Extends a tree: each leaf gives way to the most accurate small tree on its own samples.

use std::collections::BTreeMap;

use paretree_engines::measures::Setting;
use paretree_engines::{Options, explore};
use paretree_model::{Cells, Class, Feature, Graph, Limits, Model, Node, NodeId, Point, Problem, Target};

use crate::{Result, limits};

/// The hybrid of each point. The trees inside the leaves have at most this depth.
pub(super) fn extend(points: &[Point], depth: u32, setting: Setting) -> Result<Vec<Point>> {
    let problem = setting.problem;
    let options = Options { max_loss: None, ..setting.options.clone() };
    let mut solved = BTreeMap::new();
    let mut hybrids = Vec::new();
    for point in points {
        let Model::Tree(mut tree) = point.model.clone() else { unreachable!("only trees have this measure") };
        let mut leaves = BTreeMap::<_, Vec<usize>>::new();
        for cell in 0..problem.cells.len() {
            let mut place = None;
            tree.walk(|id| problem.branch(id, cell), |node, branch| place = Some((node, branch)));
            leaves.entry(place).or_default().push(cell);
        }
        let size = (limits::SIZE - point.model.size()) / leaves.len() as u32;
        let limits = Limits { max_depth: Some(depth), ..Limits::new(Class::Tree, size) };
        for (place, cells) in leaves {
            let key = (cells, size.min(1 << depth));
            if !solved.contains_key(&key) {
                let inside = within(problem, &key.0, limits.clone());
                let front = explore(&inside, &options, setting.budget, &|_| ())?;
                solved.insert(key.clone(), front.best(front.max_cost()).model.clone());
            }
            let Model::Tree(inner) = &solved[&key] else { unreachable!("the problem is about trees") };
            if inner.nodes.len() <= size as usize {
                let root = graft(&mut tree, inner);
                *place.map_or(&mut tree.root, |(node, branch)| {
                    &mut tree.nodes[node.index()].branches[branch as usize]
                }) = root;
            }
        }
        hybrids.push(problem.score(Model::Tree(Graph::reachable(tree.root, &tree.nodes))));
    }
    Ok(hybrids)
}

/// The problem of some cells, with the same predicates.
fn within(problem: &Problem, kept: &[usize], limits: Limits) -> Problem {
    let select = |feature: &Feature| Feature {
        codes: kept.iter().map(|&cell| feature.codes[cell]).collect(),
        ..*feature
    };
    let (all, mut cells) = (&problem.cells, Cells::new(problem.cells.labels()));
    kept.iter().for_each(|&cell| cells.push(all.samples(cell), all.weight(cell), all.votes(cell)));
    let mut inside = Problem::new(problem.features().iter().map(select).collect(), cells, limits);
    inside.limits.max_size = inside.max_size();
    inside
}

/// Adds another tree's nodes, and returns its root among them.
fn graft(tree: &mut Graph, inner: &Graph) -> Target {
    let offset = tree.nodes.len();
    let moved = |target: &Target| match target {
        Target::Node(id) => Target::Node(NodeId::new(offset + id.index())),
        label => *label,
    };
    let nodes = inner.nodes.iter();
    tree.nodes.extend(
        nodes.map(|node| Node {
            predicate: node.predicate,
            branches: node.branches.iter().map(moved).collect(),
        }),
    );
    moved(&inner.root)
}
