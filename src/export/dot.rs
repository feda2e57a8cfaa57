//! A model as a Graphviz graph.

use paretree_model::{Class, Graph, Model, NodeId, Rules, Target};

use crate::render::{Palette, Words, put, terminal};
use crate::report::{Leaf, Place, Point, Report, edges};

pub(super) fn graph(report: &Report, point: &Point) -> String {
    let font = "fontname=\"Helvetica\"";
    format!(
        "// {}\ndigraph model {{\n  node [shape=box, {font}];\n  edge [{font}];\n{}}}\n",
        Words::title(point),
        statements(report, point, String::new())
    )
}

/// The names of its nodes all start with `prefix`.
fn statements(report: &Report, point: &Point, prefix: String) -> String {
    let mut dot =
        Dot { words: Words(report), palette: Palette::new(report), point, prefix, out: String::new() };
    match &point.model {
        _ if point.size == 0 => dot.leaf("answer", &point.leaves[0]),
        Model::Tree(graph) | Model::Diagram(graph) => dot.graph(graph),
        Model::List(rules) | Model::Set(rules) => dot.rules(rules),
        Model::Ensemble(ensemble) => {
            put!(
                &mut dot.out,
                "  label=\"{}\";\n  fontname=\"Helvetica\";\n",
                literal(&Words::vote(ensemble))
            );
            dot.out.push_str(if point.model.class() == Class::Set { "  rankdir=LR;\n" } else { "" });
            for (at, member) in point.members().enumerate() {
                let (name, own) = (Words::member(at), statements(report, &member, format!("member{at}_")));
                put!(&mut dot.out, "  subgraph cluster{at} {{\n  label=\"{name}\";\n{own}  }}\n");
            }
        }
    }
    dot.out
}

/// The inside of a quoted label, where Graphviz reads backslashes and HTML entities.
fn literal(text: &str) -> String {
    terminal(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}

struct Dot<'a> {
    words: Words<'a>,
    palette: Palette<'a>,
    point: &'a Point,
    prefix: String,
    out: String,
}

impl Dot<'_> {
    fn test(&mut self, name: &str, text: &str) {
        put!(&mut self.out, "  {}{name} [label=\"{}\"];\n", self.prefix, literal(text));
    }

    fn leaf(&mut self, name: &str, leaf: &Leaf) {
        let ([share, agreement], colour) = (self.words.support(leaf), self.palette.colour(&leaf.label));
        put!(
            &mut self.out,
            "  {}{name} [label=\"{}\\n{share}\\n{agreement}\", style=\"rounded,filled\", color=\"{}\", fillcolor=\"{}\"];\n",
            self.prefix,
            literal(&leaf.label),
            colour.strong,
            colour.tint
        );
    }

    fn edge(&mut self, from: &str, to: &str, text: &str) {
        put!(&mut self.out, "  {0}{from} -> {0}{to} [label=\"{1}\"];\n", self.prefix, literal(text));
    }

    fn graph(&mut self, graph: &Graph<String>) {
        for (index, node) in graph.nodes.iter().enumerate() {
            let name = format!("node{index}");
            self.test(&name, &self.words.0.predicates[node.predicate.index()].column);
            for edge in edges(node) {
                let to = match edge.target {
                    Target::Node(child) => format!("node{}", child.0),
                    Target::Label(label) => {
                        let leaf = format!("leaf{index}_{}", edge.branches[0]);
                        self.leaf(&leaf, self.point.leaf(Place::Node(NodeId::new(index)), label));
                        leaf
                    }
                };
                self.edge(&name, &to, &self.words.branches(node.predicate, &edge.branches));
            }
        }
    }

    fn rules(&mut self, rules: &Rules<String>) {
        let (point, ordered) = (self.point, matches!(self.point.model, Model::List(_)));
        self.out.push_str(if ordered { "" } else { "  rankdir=LR;\n" });
        for (index, (leaf, condition)) in point.leaves.iter().zip(self.words.leaves(&point.model)).enumerate()
        {
            let (rule, answer) = (format!("rule{index}"), format!("answer{index}"));
            let is_tested = !ordered || index < rules.rules.len();
            self.leaf(&answer, leaf);
            if is_tested {
                self.test(&rule, &condition);
                self.edge(&rule, &answer, "yes");
            }
            if ordered && index > 0 {
                self.edge(&format!("rule{}", index - 1), if is_tested { &rule } else { &answer }, "no");
            }
        }
    }
}
