//! One model as lines of text.

use paretree_model::{Graph, Model, NodeId, Rules, Target};
use unicode_width::UnicodeWidthStr;

use super::{Style, Words, put, terminal};
use crate::report::{Leaf, Place, Point, Report, edges};

/// Lines wider than this do not push the figures of the others to the right.
const WIDEST_ALIGNED: usize = 72;

/// A model in full, with the share and agreement of each leaf or rule. It is safe for a terminal.
pub fn model_text(report: &Report, point: &Point, style: Style) -> String {
    let members: Vec<_> = if point.model.ties().is_empty() { Vec::new() } else { point.members().collect() };
    let outline = Outline::new(Words(report), point, &members);
    let width = |(text, leaf): &(String, Option<&Leaf>)| {
        leaf.map_or(0, |leaf| terminal(text).width() + terminal(&leaf.label).width())
    };
    let widest = outline.lines.iter().map(width).filter(|&width| width <= WIDEST_ALIGNED).max().unwrap_or(0);
    let out = &mut String::new();
    for line @ (text, leaf) in &outline.lines {
        out.push_str(&terminal(text));
        if let Some(leaf) = leaf {
            let [share, agreement] = outline.words.support(leaf);
            let support = format!("{share:>17}  {agreement:>12}");
            let padding = widest.saturating_sub(width(line));
            put!(
                out,
                " → {}{:padding$}  {}",
                style.bold(&terminal(&leaf.label)),
                "",
                style.dim(support.trim_end())
            );
        }
        out.push('\n');
    }
    for formula in outline.words.formulas(&point.model) {
        put!(out, "where {}\n", terminal(&formula));
    }
    std::mem::take(out)
}

struct Outline<'a> {
    words: Words<'a>,
    point: &'a Point,
    lines: Vec<(String, Option<&'a Leaf>)>,
}

impl<'a> Outline<'a> {
    /// `members` are those of the point, if it is an ensemble.
    fn new(words: Words<'a>, point: &'a Point, members: &'a [Point]) -> Self {
        let mut outline = Self { words, point, lines: Vec::new() };
        match &point.model {
            _ if point.size == 0 => outline.lines.push(("always".to_owned(), point.leaves.first())),
            Model::Tree(graph) | Model::Diagram(graph) => outline.graph(graph),
            Model::List(rules) | Model::Set(rules) => outline.rules(rules),
            Model::Ensemble(ensemble) => {
                for (at, member) in members.iter().enumerate() {
                    let lines = Self::new(words, member, &[]).lines.into_iter();
                    outline.lines.push((Words::member(at), None));
                    outline.lines.extend(lines.map(|(text, leaf)| (format!("  {text}"), leaf)));
                }
                outline.lines.push((Words::vote(ensemble), None));
            }
        }
        outline
    }

    /// Each shared node starts a step of its own, so that nothing is printed twice.
    fn graph(&mut self, graph: &Graph<String>) {
        let shared = Words::shared_nodes(graph);
        if !shared.is_empty() {
            self.lines.push(("step 1".to_owned(), None));
        }
        self.node(graph, &shared, NodeId(0), "");
        for &node in &shared {
            self.lines.push((Words::step(graph, node), None));
            self.node(graph, &shared, node, "");
        }
    }

    fn node(&mut self, graph: &Graph<String>, shared: &[NodeId], id: NodeId, indent: &str) {
        let node = &graph.nodes[id.index()];
        let edges = edges(node);
        for (index, edge) in edges.iter().enumerate() {
            let (fork, stem) =
                if index + 1 == edges.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            let text = format!("{indent}{fork}{}", self.words.condition(node.predicate, &edge.branches));
            match edge.target {
                Target::Label(label) => {
                    self.lines.push((text, Some(self.point.leaf(Place::Node(id), label))))
                }
                Target::Node(child) if shared.contains(child) => {
                    self.lines.push((format!("{text}: go to {}", Words::step(graph, *child)), None));
                }
                Target::Node(child) => {
                    self.lines.push((text, None));
                    self.node(graph, shared, *child, &format!("{indent}{stem}"));
                }
            }
        }
    }

    fn rules(&mut self, rules: &Rules<String>) {
        let ordered = matches!(self.point.model, Model::List(_));
        for (index, leaf) in self.point.leaves.iter().enumerate() {
            let text = match rules.rules.get(index) {
                Some(rule) if ordered && index > 0 => format!("else if {}", self.words.rule(rule)),
                Some(rule) => format!("if {}", self.words.rule(rule)),
                None if ordered => "else".to_owned(),
                None => format!("if {}", Words::default(&self.point.model)),
            };
            self.lines.push((text, Some(leaf)));
        }
    }
}
