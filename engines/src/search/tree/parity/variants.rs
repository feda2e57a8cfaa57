//! Lists the trees below a ceiling on priced errors, keeping the best for each balance.

use std::rc::Rc;

use paretree_model::{Graph, Label, Model, Node, NodeId, PredicateId, Stopped, Target};
use smallvec::SmallVec;

use super::super::Search;
use super::super::cache::Path;
use super::super::measure::accuracy::Margin;
use super::super::node::Worker;
use super::super::stairs::{Join, Stairs};
use super::super::subtree::Price;
use super::super::survey::Survey;
use super::Groups;
use super::fair::{Fair, Kept};
use super::priced::Priced;
use super::sums::{self, Sums};
use crate::search::space::CellSet;

#[derive(Clone)]
enum Sketch {
    Leaf(Label),
    /// A test with its first few branches; each step adds the next.
    Test(PredicateId),
    Step(Rc<[Sketch; 2]>),
}

#[derive(Clone)]
struct Variant {
    price: Price,
    loss: i64,
    balance: i64,
    sketch: Sketch,
}

/// The variants of a test over all its branches but the last, and those of the last branch.
type Halves = [Vec<Variant>; 2];

pub(super) struct Lister<'a, 'g> {
    worker: Worker<'a, Margin<i64>>,
    groups: &'g Groups,
    /// With more variants in one list than this, the search stops short of a proof.
    capacity: usize,
}

/// A set of cells with the depth that is left.
struct Place {
    path: Path,
    cells: CellSet,
    depth: u32,
}

impl<'a, 'g> Lister<'a, 'g> {
    pub(super) fn new(search: &'a Search<'a, Margin<i64>>, groups: &'g Groups, memory_limit: usize) -> Self {
        Self { worker: Worker::new(search), groups, capacity: (memory_limit / 2048).max(1 << 16) }
    }

    /// Offers every wanted fair tree below the ceiling, which falls as they are found.
    pub(super) fn list_fair<K: Kept>(
        &mut self,
        fair: &mut Fair<K>,
        priced: &Priced,
        ceiling: &dyn Fn(&Fair<K>) -> Stairs,
    ) -> Result<(), Stopped> {
        let search = self.worker.search;
        let cells = CellSet::from_fn(self.groups.balances.len(), |_| true);
        let root = Place { path: Path::default(), cells, depth: search.grading.max_depth };
        let unprice = priced.unprice();
        self.each_split(&root, ceiling(fair), &mut |[heads, mut tails], below| {
            tails.sort_by_key(|tail| tail.balance);
            for head in &heads {
                search.budget.check()?;
                let (first, limit) =
                    (tails.partition_point(|tail| head.balance + tail.balance < -fair.limit), fair.limit);
                for tail in tails[first..].iter().take_while(|tail| head.balance + tail.balance <= limit) {
                    let (price, loss, balance) =
                        (head.price + tail.price, head.loss + tail.loss, head.balance + tail.balance);
                    if loss < below.at(price.grade)
                        && fits(search, price, 0)
                        && fair.wants(price.cost, unprice(loss, balance), balance)
                    {
                        fair.offer(model(&join(head, tail).sketch));
                        *below = ceiling(fair);
                    }
                }
            }
            Ok(())
        })
    }

    fn list(&mut self, place: Place, sums: Sums, ceiling: Stairs) -> Result<Vec<Variant>, Stopped> {
        let (search, capacity) = (self.worker.search, self.capacity);
        let min_leaf = search.questions.problem.limits.min_leaf as i64;
        let leaf = |label: u32| Variant {
            price: Price::default(),
            loss: sums.losses[label as usize],
            balance: sums.balance * i64::from(label),
            sketch: Sketch::Leaf(Label(label)),
        };
        let is_allowed =
            |leaf: &Variant| leaf.loss < ceiling.at(0) && (sums.samples == 0 || sums.samples >= min_leaf);
        let mut variants: Vec<_> = [leaf(0), leaf(1)].into_iter().filter(is_allowed).collect();
        let mut tidy_length = 1024;
        self.each_split(&place, ceiling, &mut |halves, ceiling| {
            variants.extend(product(search, halves, (ceiling, place.path.len()), capacity)?);
            if variants.len() > 2 * tidy_length {
                tidy_length = drop_dominated(&mut variants).max(1024);
            }
            if variants.len() > capacity { Err(Stopped) } else { Ok(()) }
        })?;
        drop_dominated(&mut variants);
        Ok(variants)
    }

    /// Shows `visit` the variants of each split that could get below the ceiling.
    fn each_split(
        &mut self,
        place: &Place,
        mut ceiling: Stairs,
        visit: &mut dyn FnMut(Halves, &mut Stairs) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        let search = self.worker.search;
        let Some(depth) = search.grading.depth_within(ceiling.reach(), place.depth).checked_sub(1) else {
            return Ok(());
        };
        search.budget.check()?;
        let bench = self.worker.bench.as_mut().filter(|_| depth == 1);
        let survey =
            bench.map(|bench| Survey::new(search, Some(bench), &place.cells, search.budget)).transpose()?;
        let members = sums::members(search.questions.problem, self.groups, place.cells.iter());
        for split in sums::splits(search.questions, &members) {
            let price = search.grading.price(search.questions.problem.predicate(split.predicate).cost, 1);
            let below = |side: &sums::Side| Place {
                path: place.path.then(side.question, side.holds),
                cells: if depth == 0 {
                    CellSet::default()
                } else {
                    search.side(&place.cells, side.question, side.holds)
                },
                depth: if depth == 0 { 0 } else { place.depth - 1 },
            };
            let last = search.grading.highest(place.depth - 1);
            let mut bounds = SmallVec::<[Stairs; 2]>::new();
            for side in &split.sides {
                bounds.push(match &survey {
                    _ if depth == 0 => Stairs::flat(side.sums.losses[0].min(side.sums.losses[1])),
                    Some(survey) => survey.side(search, (side.question, side.holds), 1).bound(),
                    None => {
                        let (Place { path, cells, depth }, room) =
                            (below(side), ceiling.room(price.grade, &Stairs::flat(0), last, Join::Sum));
                        self.worker.solve(path, cells, depth, room)?.bound()
                    }
                });
            }
            let others = |own: usize| {
                let others = bounds.iter().enumerate().filter(|(index, _)| *index != own);
                others.fold(Stairs::flat(0), |sum, (_, bound)| sum.joined(bound, Join::Sum))
            };
            if !ceiling.admits(price.grade, [&bounds[0], &others(0)], Join::Sum) {
                continue;
            }
            let mut halves = [
                vec![Variant { price, loss: 0, balance: 0, sketch: Sketch::Test(split.predicate) }],
                Vec::new(),
            ];
            for (index, side) in split.sides.iter().enumerate() {
                if index > 0 {
                    halves[0] = product(
                        search,
                        std::mem::take(&mut halves),
                        (&ceiling, place.path.len()),
                        self.capacity,
                    )?;
                    drop_dominated(&mut halves[0]);
                }
                halves[1] = self.list(
                    below(side),
                    side.sums,
                    ceiling.room(price.grade, &others(index), last, Join::Sum),
                )?;
            }
            visit(halves, &mut ceiling)?;
        }
        Ok(())
    }
}

fn fits(search: &Search<Margin<i64>>, price: Price, tests_above: u32) -> bool {
    price.cost <= search.grading.max_cost && price.size + tests_above <= search.grading.max_size
}

fn join(head: &Variant, tail: &Variant) -> Variant {
    let sketch = Sketch::Step(Rc::new([head.sketch.clone(), tail.sketch.clone()]));
    Variant {
        price: head.price + tail.price,
        loss: head.loss + tail.loss,
        balance: head.balance + tail.balance,
        sketch,
    }
}

fn product(
    search: &Search<Margin<i64>>,
    [heads, mut tails]: Halves,
    (ceiling, tests_above): (&Stairs, u32),
    capacity: usize,
) -> Result<Vec<Variant>, Stopped> {
    tails.sort_by_key(|tail| (tail.price.grade, tail.loss));
    let mut variants = Vec::new();
    for tails in tails.chunk_by(|a, b| a.price.grade == b.price.grade) {
        for head in &heads {
            let room = ceiling.at(head.price.grade + tails[0].price.grade) - head.loss;
            let fitting = tails.iter().take_while(|tail| tail.loss < room);
            variants.extend(
                fitting
                    .filter(|tail| fits(search, head.price + tail.price, tests_above))
                    .map(|tail| join(head, tail)),
            );
            if variants.len() > capacity && drop_dominated(&mut variants) > capacity / 2 {
                return Err(Stopped);
            }
            if tails.len() > 256 {
                search.budget.check()?;
            }
        }
    }
    Ok(variants)
}

/// Among variants with one balance, drops those that are no cheaper, smaller or better than another.
/// Returns how many are left.
fn drop_dominated(variants: &mut Vec<Variant>) -> usize {
    variants.sort_by_key(|variant| (variant.balance, variant.price.cost, variant.price.size, variant.loss));
    let mut kept = SmallVec::<[(i64, Price, i64); 8]>::new();
    variants.retain(|&Variant { price, loss, balance, .. }| {
        kept.retain(|old| old.0 == balance);
        let is_new = !kept.iter().any(|&(_, old, old_loss)| {
            old.size <= price.size && old.grade <= price.grade && old_loss <= loss
        });
        kept.extend(is_new.then_some((balance, price, loss)));
        is_new
    });
    variants.len()
}

fn model(sketch: &Sketch) -> Model {
    fn target(sketch: &Sketch, nodes: &mut Vec<Node>) -> Target {
        match sketch {
            Sketch::Leaf(label) => Target::Label(*label),
            Sketch::Test(predicate) => {
                nodes.push(Node { predicate: *predicate, branches: Vec::new() });
                Target::Node(NodeId::new(nodes.len() - 1))
            }
            Sketch::Step(parts) => {
                let id = nodes.len();
                let (test, branch) = (target(&parts[0], nodes), target(&parts[1], nodes));
                nodes[id].branches.push(branch);
                test
            }
        }
    }
    let mut nodes = Vec::new();
    let root = target(sketch, &mut nodes);
    Model::Tree(Graph { root, nodes })
}
