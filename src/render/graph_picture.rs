//! Draws a tree or diagram.
//!
//! Layers of tests and leaves alternate with layers of branch labels. A branch that skips layers
//! passes through an empty item in each, which keeps its lane clear.

use paretree_model::{Graph, NodeId, Target};

use super::layout::{self, Item};
use super::picture::{BRANCH, Canvas, Card, Pair};
use super::put;
use crate::report::{Edge, Place, Point, edges};

/// A top-down picture that is wider than this is drawn from left to right, if that is narrower.
const WIDEST_TOP_DOWN: i32 = 980;
const WIDEST_TEST: i32 = 220;
const WIDEST_BRANCH: i32 = 220;
const GAP: i32 = 14;
/// The last stretch of a line into a box is straight, so that its arrowhead sits square.
const APPROACH: i32 = 7;

/// Returns the picture's size.
pub(super) fn draw(canvas: &mut Canvas, point: &Point, graph: &Graph<String>) -> Pair {
    let figure = Figure::new(canvas, point, graph);
    let mut placed = figure.place(false);
    if placed.size.0 > WIDEST_TOP_DOWN {
        placed = std::cmp::min_by_key(placed, figure.place(true), |placed| placed.size.0);
    }
    placed.draw(canvas);
    placed.size
}

/// The items to lay out, each with its card. The graph's nodes come first, in their order.
struct Figure {
    items: Vec<Item>,
    cards: Vec<Card>,
}

impl Figure {
    fn new(canvas: &Canvas, point: &Point, graph: &Graph<String>) -> Self {
        let mut figure = Self { items: vec![Item::default(); graph.nodes.len()], cards: Vec::new() };
        figure.cards.resize_with(graph.nodes.len(), Card::default);
        // A shared node hangs under the first of its deepest parents.
        let mut parents = vec![0; graph.nodes.len()];
        for (index, node) in graph.nodes.iter().enumerate() {
            let below = figure.items[index].layer + 2;
            for child in node.children().map(NodeId::index) {
                if figure.items[child].layer < below {
                    (figure.items[child].layer, parents[child]) = (below, index);
                }
            }
        }
        for (index, node) in graph.nodes.iter().enumerate() {
            let (test, branches) = wording(canvas, node);
            figure.cards[index] = Card::test(&test, WIDEST_TEST);
            for (edge, words) in branches {
                let mut end = figure.hang(index, Card::plain(&words, BRANCH, WIDEST_BRANCH));
                match edge.target {
                    Target::Label(label) => {
                        figure.hang(end, canvas.leaf(point.leaf(Place::Node(NodeId::new(index)), label)));
                    }
                    Target::Node(child) if parents[child.index()] == index => {
                        figure.items[end].children.push(child.index());
                    }
                    Target::Node(child) => {
                        while figure.items[end].layer + 1 < figure.items[child.index()].layer {
                            end = figure.hang(end, Card::default());
                        }
                        figure.items[end].link = Some(child.index());
                    }
                }
            }
        }
        figure
    }

    fn hang(&mut self, parent: usize, card: Card) -> usize {
        let index = self.items.len();
        self.items.push(Item { layer: self.items[parent].layer + 1, ..Item::default() });
        self.items[parent].children.push(index);
        self.cards.push(card);
        index
    }

    fn place(&self, sideways: bool) -> Placed<'_> {
        let (breadths, lengths): (Vec<_>, Vec<_>) =
            self.cards.iter().map(|card| turn(card.size, sideways)).unzip();
        let mut items = self.items.clone();
        layout::untangle(&mut items, &breadths, GAP);
        let (centres, breadth) = layout::across(&items, &breadths, GAP);
        let layers = layout::along(&items, &lengths, &centres);
        let size = turn((breadth, layers.last().map_or(0, |layer| layer.1)), sideways);
        Placed { figure: self, sideways, centres, layers, size }
    }
}

/// A node's text and the text of each edge: a question with yes and no where one reads well, and else
/// the column with a condition on each edge.
fn wording<'a>(canvas: &Canvas, node: &'a paretree_model::Node<String>) -> (String, Vec<(Edge<'a>, String)>) {
    let condition = |edge: &Edge| canvas.words.condition(node.predicate, &edge.branches);
    let mut edges = edges(node);
    let plain = edges.iter().take(2).map(condition).enumerate().find(|(_, condition)| condition.is_plain());
    if let (Some((yes, question)), 2) = (plain, edges.len()) {
        edges.swap(0, yes);
        let missing = canvas.words.0.meet_missing.contains(&node.predicate) && !question.takes_missing();
        let answers = ["yes", if missing { "no, or missing" } else { "no" }];
        return (question.to_string(), edges.into_iter().zip(answers.map(String::from)).collect());
    }
    let texts: Vec<_> = edges.iter().map(|edge| condition(edge).to_string()).collect();
    (canvas.words.0.predicates[node.predicate.index()].column.clone(), edges.into_iter().zip(texts).collect())
}

/// From across and along to x and y, or back.
fn turn((first, second): Pair, sideways: bool) -> Pair {
    if sideways { (second, first) } else { (first, second) }
}

struct Placed<'a> {
    figure: &'a Figure,
    sideways: bool,
    centres: Vec<i32>,
    layers: Vec<(i32, i32)>,
    size: Pair,
}

impl Placed<'_> {
    fn draw(&self, canvas: &mut Canvas) {
        for (index, (item, card)) in self.figure.items.iter().zip(&self.figure.cards).enumerate() {
            if card.size != (0, 0) {
                let breadth = turn(card.size, self.sideways).0;
                canvas.card(
                    card,
                    turn((self.centres[index] - breadth / 2, self.extent(index).0), self.sideways),
                );
            }
            for &next in item.children.iter().chain(&item.link) {
                self.join(canvas, index, next);
            }
        }
    }

    /// Where an item starts and ends. Boxes start with their layer, and labels are centred in it.
    fn extent(&self, index: usize) -> (i32, i32) {
        let layer = self.figure.items[index].layer;
        let (start, end) = self.layers[layer];
        let length = turn(self.figure.cards[index].size, self.sideways).1;
        let start = if layer.is_multiple_of(2) { start } else { (start + end - length) / 2 };
        (start, start + length)
    }

    /// A line leaves its own layer straight, and bends only in the space between two layers.
    fn join(&self, canvas: &mut Canvas, from: usize, to: usize) {
        let layer = self.figure.items[from].layer;
        let into_box = layer % 2 == 1 && self.figure.cards[to].size != (0, 0);
        let (here, there) = (self.centres[from], self.centres[to]);
        let (leave, arrive) =
            (self.layers[layer].1, self.layers[layer + 1].0 - if into_box { APPROACH } else { 0 });
        let mut step = |command: char, place: Pair| {
            let (x, y) = turn(place, self.sideways);
            put!(&mut canvas.lines, "{command}{x} {y}");
        };
        step('M', (here, self.extent(from).1));
        if here != there {
            let middle = (leave + arrive) / 2;
            step('L', (here, leave));
            step('C', (here, middle));
            step(' ', (there, middle));
            step(' ', (there, arrive));
        }
        step('L', (there, self.extent(to).0 - i32::from(into_box)));
        if into_box {
            canvas.arrowhead(self.sideways);
        }
    }
}
